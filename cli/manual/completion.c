/* The subcommands in the completions for bash, zsh and fish. The templates define their functions. */
#include "manual.h"

#include <stdio.h>
#include <string.h>

static void print_words(cli_names *names) {
  for (int32_t i = 0; names(i); i++) printf("%s%s", i ? " " : "", names(i));
}

/* The first clause of a help text, for a menu, inside double quotes. */
static void print_brief(const char *help) {
  char brief[128];
  snprintf(brief, sizeof brief, "%.*s", (int)strcspn(help, ";,.:["), help);
  cli_print_escaped(brief, "\"$\\");
}

/* A branch that offers what may follow `option`; the empty option stands for the argument. */
static void print_bash_value(const char *command, const char *option, const cli_value *value) {
  if (!value->name) return;
  printf("    \"%s %s%s\") ", command, *option ? "--" : "", option);
  if (value->choices) {
    printf("_whorl_words ");
    print_words(value->choices);
  }
  if (value->endings) printf("_whorl_files '%s'", value->endings);
  if (value->folder) printf("_whorl_folders");
  if (value->case_key) printf("_whorl_keys");
  puts(" ;;");
}

void cli_bash_cases(const cli_command *command) {
  printf("    \"%s -\") _whorl_words", command->name);
  CLI_EACH_OPTION (option, command) printf(" --%s", option->name);
  puts(" --help ;;");
  print_bash_value(command->name, "", &command->argument);
  CLI_EACH_OPTION (option, command) print_bash_value(command->name, option->name, &option->value);
}

void cli_zsh_summary(const cli_command *command) {
  printf("    \"%s:", command->name);
  cli_print_escaped(command->summary, "\"$\\");
  puts("\"");
}

static void print_zsh_value(const cli_value *value) {
  if (!value->name) return;
  printf(":%s:", value->name);
  if (value->choices) {
    putchar('(');
    print_words(value->choices);
    putchar(')');
  }
  if (value->endings) printf("_files -g '*.(%s)'", value->endings);
  if (value->folder) printf("_files -/");
  if (value->case_key) printf("_whorl_keys");
}

void cli_zsh_case(const cli_command *command) {
  printf("    %s) _arguments \"--help[show the help]\"", command->name);
  CLI_EACH_OPTION (option, command) {
    printf(" \\\n      \"%s--%s%s[", option->value.case_key ? "*" : "", option->name,
           option->value.name ? "=" : "");
    print_brief(option->help);
    putchar(']');
    print_zsh_value(&option->value);
    putchar('"');
  }
  if (command->argument.name) {
    printf(" \\\n      \"1");
    print_zsh_value(&command->argument);
    putchar('"');
  }
  puts(" ;;");
}

static void print_fish_value(const cli_value *value) {
  if (value->choices) {
    printf(" -a \"");
    print_words(value->choices);
    putchar('"');
  }
  if (value->endings) printf(" -a \"(__whorl_files '%s')\"", value->endings);
  if (value->folder) printf(" -a \"(__fish_complete_directories)\"");
  if (value->case_key) printf(" -a \"(__whorl_keys)\"");
  putchar('\n');
}

void cli_fish_rules(const cli_command *command) {
  printf("complete -c whorl -n __fish_use_subcommand -a %s -d \"", command->name);
  cli_print_escaped(command->summary, "\"$\\");
  puts("\"");
  if (command->argument.name) {
    printf("complete -c whorl -n \"__whorl_in %s\"", command->name);
    print_fish_value(&command->argument);
  }
  CLI_EACH_OPTION (option, command) {
    printf("complete -c whorl -n \"__whorl_in %s\" -l %s%s -d \"", command->name, option->name,
           option->value.name ? " -x" : "");
    print_brief(option->help);
    putchar('"');
    print_fish_value(&option->value);
  }
}
