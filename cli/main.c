/* Picks the subcommand, and answers --help and --version. */
#include "cli.h"

#include <stdio.h>
#include <string.h>

static void print_overview(FILE *stream) {
  fputs("Whorl simulates incompressible flow with spectral elements, on GPUs and CPUs.\n\n"
        "Usage: whorl COMMAND [ARGUMENTS]\n"
        "       whorl [COMMAND] --help\n"
        "       whorl --version\n\nCommands:\n",
        stream);
  for (int i = 0; cli_commands[i]; i++)
    fprintf(stream, "  %-9s %s\n", cli_commands[i]->name, cli_commands[i]->summary);
  fputs("\nExit status: 0 done, 1 the run failed, 2 bad input or usage.\n", stream);
}

static bool is_help(const char *argument) {
  return strcmp(argument, "--help") == 0 || strcmp(argument, "-h") == 0;
}

static int run_command(const cli_command *command, int argc, char **argv) {
  for (int i = 1; i < argc; i++) {
    if (!is_help(argv[i])) continue;
    cli_print_help(command);
    return CLI_DONE;
  }
  if (command->parallel) cli_start_ranks();
  const int status = command->main(argc, argv);
  fflush(stdout);
  if (command->parallel) MPI_Finalize();
  return status;
}

int main(int argc, char **argv) {
  if (argc < 2) {
    print_overview(stderr);
    return CLI_BAD_INPUT;
  }
  for (int i = 0; cli_commands[i]; i++)
    if (strcmp(argv[1], cli_commands[i]->name) == 0) return run_command(cli_commands[i], argc - 1, argv + 1);
  if (is_help(argv[1]))
    print_overview(stdout);
  else if (strcmp(argv[1], "--version") == 0)
    printf("whorl %s\n", whorl_version());
  else
    return cli_fail(CLI_BAD_INPUT, "unknown command \"%s\"; `whorl --help` lists the commands", argv[1]);
  return CLI_DONE;
}
