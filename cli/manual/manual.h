/* The parts of the man page and of the completions that come from the subcommands' declarations. */
#ifndef CLI_MANUAL_H
#define CLI_MANUAL_H

#include "../cli.h"

/* Each prints what its file says of one subcommand. */
typedef void cli_part(const cli_command *command);
cli_part cli_man_synopsis, cli_man_section, cli_bash_cases, cli_zsh_summary, cli_zsh_case, cli_fish_rules;

/* Prints text, with a backslash before each of the characters in `special`. */
void cli_print_escaped(const char *text, const char *special);

#endif
