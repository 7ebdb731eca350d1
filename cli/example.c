/* whorl example: lists the built-in cases, or writes one and its mesh into the working folder. */
#include "cli.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

typedef struct {
  const char *name, *text;
} example_file;

typedef struct {
  const char *name;
  /* The case, whose first line says what it is; its mesh and Gmsh script, or its surface, if any; then NULL.
   */
  const example_file *files[4];
} example;

#include "examples.inc"
enum { EXAMPLES = sizeof examples / sizeof *examples };

static const char *example_name(int32_t index) { return index < EXAMPLES ? examples[index].name : NULL; }

static void list_examples(void) {
  for (int i = 0; i < EXAMPLES; i++) {
    const char *text = examples[i].files[0]->text, *title = text + strspn(text, "/ ");
    printf("%-18s %.*s\n", examples[i].name, (int)strcspn(title, "\n"), title);
  }
}

static bool exists_and_differs(const example_file *wanted) {
  FILE *file = fopen(wanted->name, "r");
  if (!file) return false;
  const char *text = wanted->text;
  while (*text && fgetc(file) == (unsigned char)*text) text++;
  const bool differs = *text || fgetc(file) != EOF;
  fclose(file);
  return differs;
}

static int write_if_absent(const example_file *wanted) {
  FILE *file = fopen(wanted->name, "wx");
  if (!file)
    return errno == EEXIST ? CLI_DONE
                           : cli_fail(CLI_FAILED, "cannot write %s: %s", wanted->name, strerror(errno));
  const bool written = fputs(wanted->text, file) != EOF;
  if (fclose(file) == 0 && written) return CLI_DONE;
  cli_fail(CLI_FAILED, "cannot write %s: %s", wanted->name, strerror(errno));
  remove(wanted->name);
  return CLI_FAILED;
}

static int write_example(const example_file *const *files) {
  const char *name = files[0]->name;
  for (int i = 0; files[i]; i++)
    if (exists_and_differs(files[i]))
      return cli_fail(CLI_BAD_INPUT, "%s exists and differs from the example; move it first", files[i]->name);
  for (int i = 0; files[i]; i++)
    if (write_if_absent(files[i]) != CLI_DONE) return CLI_FAILED;
  if (files[1] && files[2])
    printf("The mesh is in %s, which Gmsh made from %s.\n", files[1]->name, files[2]->name);
  printf("The case is in %s. Run it with: whorl run %s\n", name, name);
  return CLI_DONE;
}

static int example_main(int argc, char **argv) {
  if (cli_next_option(argc, argv, &cli_example) != -1) return CLI_BAD_INPUT;
  if (argc - optind > 1) return cli_fail(CLI_BAD_INPUT, "example takes one name at most");
  if (optind == argc) {
    list_examples();
    return CLI_DONE;
  }
  for (int i = 0; i < EXAMPLES; i++)
    if (strcmp(argv[optind], examples[i].name) == 0) return write_example(examples[i].files);
  return cli_fail(CLI_BAD_INPUT, "there is no example \"%s\"; `whorl example` lists them", argv[optind]);
}

const cli_command cli_example = {
    .name = "example",
    .summary = "List the built-in cases, or write one and its mesh.",
    .details =
        "The files go into the working folder. A file that differs from the example is never replaced.",
    .argument = {"[NAME]", .choices = example_name},
    .main = example_main};
