/* Writes a subcommand's --help from its declaration. */
#include "cli.h"

#include <stdio.h>
#include <string.h>

enum { WIDTH = 79, HELP_COLUMN = 20 };

const char *cli_list_names(cli_names *names) {
  static char list[512];
  list[0] = '\0';
  for (int32_t i = 0; names(i); i++) {
    const size_t used = strlen(list);
    snprintf(list + used, sizeof list - used, "%s%s", i == 0 ? "" : names(i + 1) ? ", " : " or ", names(i));
  }
  return list;
}

/* Goes on from `column`, starts further lines at `indent`, and ends the last. */
static void print_wrapped(const char *text, int column, int indent) {
  while (*text) {
    const int length = (int)strcspn(text, " ");
    if (column > indent && column + 1 + length > WIDTH) {
      putchar('\n');
      column = 0;
    }
    const int gap = column < indent ? indent - column : column > 0;
    column += printf("%*s%.*s", gap, "", length, text);
    text += length + strspn(text + length, " ");
  }
  putchar('\n');
}

static void print_choices(const cli_value *value, int indent) {
  if (!value->name || !value->choices) return;
  const char *name = value->name + strspn(value->name, "[");
  const int column = printf("%*s%.*s is", indent, "", (int)strcspn(name, "]"), name);
  print_wrapped(cli_list_names(value->choices), column, indent);
}

void cli_print_arguments(const cli_command *command) {
  if (command->argument.name) printf(" %s", command->argument.name);
  if (command->options) printf(" [OPTIONS]");
}

void cli_print_help(const cli_command *command) {
  printf("Usage: whorl %s", command->name);
  cli_print_arguments(command);
  printf("\n\n%s\n", command->summary);
  if (command->details) print_wrapped(command->details, 0, 0);
  print_choices(&command->argument, 0);
  if (command->options) puts("\nOptions:");
  CLI_EACH_OPTION (option, command) {
    int column = printf("  --%s", option->name);
    if (option->value.name) column += printf(" %s", option->value.name);
    print_wrapped(option->help, column, HELP_COLUMN);
    print_choices(&option->value, HELP_COLUMN);
  }
}
