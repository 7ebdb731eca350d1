/* The subcommands in the man page. */
#include "manual.h"

#include <stdio.h>

static void print_text(const char *text, const char *end) {
  cli_print_escaped(text, "-\\");
  fputs(end, stdout);
}

static void print_choices(const cli_value *value) {
  if (!value->choices) return;
  printf(".br\nOne of ");
  print_text(cli_list_names(value->choices), ".\n");
}

void cli_man_synopsis(const cli_command *command) {
  printf("\\fBwhorl %s\\fI", command->name);
  cli_print_arguments(command);
  puts("\\fR\n.br");
}

void cli_man_section(const cli_command *command) {
  printf(".SS whorl %s", command->name);
  cli_print_arguments(command);
  putchar('\n');
  print_text(command->summary, "\n");
  if (command->details) print_text(command->details, "\n");
  print_choices(&command->argument);
  CLI_EACH_OPTION (option, command) {
    printf(".TP\n\\fB\\-\\-");
    print_text(option->name, "\\fR");
    if (option->value.name) printf(" \\fI%s\\fR", option->value.name);
    putchar('\n');
    print_text(option->help, "\n");
    print_choices(&option->value);
  }
}
