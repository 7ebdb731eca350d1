/* whorl example: lists the built-in cases, or writes one into the working folder. */
#include "cli.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

/* A case begins with a comment line that says what it is. */
static const struct {
  const char *name, *text;
} examples[] = {
#include "examples.inc"
};
enum { EXAMPLES = sizeof examples / sizeof *examples };

static void list_examples(void) {
  for (int i = 0; i < EXAMPLES; i++) {
    const char *title = examples[i].text + strspn(examples[i].text, "/ ");
    printf("%-14s %.*s\n", examples[i].name, (int)strcspn(title, "\n"), title);
  }
}

static bool holds_exactly(FILE *file, const char *text) {
  for (; *text; text++)
    if (fgetc(file) != (unsigned char)*text) return false;
  return fgetc(file) == EOF;
}

static int write_example(const char *name, const char *text) {
  char path[FILENAME_MAX];
  snprintf(path, sizeof path, "%s.json", name);
  FILE *file = fopen(path, "r");
  if (file) {
    const bool same = holds_exactly(file, text);
    fclose(file);
    if (!same) return cli_fail(CLI_BAD_INPUT, "%s exists and differs from the example; move it first", path);
  } else {
    file = fopen(path, "wx");
    if (!file) return cli_fail(CLI_FAILED, "cannot write %s: %s", path, strerror(errno));
    const bool written = fputs(text, file) != EOF;
    if (fclose(file) != 0 || !written) {
      cli_fail(CLI_FAILED, "cannot write %s: %s", path, strerror(errno));
      remove(path);
      return CLI_FAILED;
    }
  }
  printf("The case is in %s. Run it with: whorl run %s\n", path, path);
  return CLI_DONE;
}

static int example_main(int argc, char **argv) {
  if (cli_next_option(argc, argv, (const struct option[]){{0}}) != -1) return CLI_BAD_INPUT;
  if (argc - optind > 1) return cli_fail(CLI_BAD_INPUT, "example takes one name at most");
  if (optind == argc) {
    list_examples();
    return CLI_DONE;
  }
  for (int i = 0; i < EXAMPLES; i++)
    if (strcmp(argv[optind], examples[i].name) == 0) return write_example(examples[i].name, examples[i].text);
  return cli_fail(CLI_BAD_INPUT, "there is no example \"%s\"; `whorl example` lists them", argv[optind]);
}

const cli_command cli_example = {.name = "example",
                                 .arguments = "[NAME]",
                                 .summary = "List the built-in cases, or write one into the working folder.",
                                 .main = example_main};
