/* What the subcommands of `whorl` share. Each is one file, with a row in the table of main.c. */
#ifndef CLI_H
#define CLI_H

#include <getopt.h>
#include <stdbool.h>
#include <whorl/whorl.h>

enum { CLI_DONE = 0, CLI_FAILED = 1, CLI_BAD_INPUT = 2 }; /* exit statuses */

typedef struct {
  const char *name, *arguments, *summary;
  const char *options; /* their help text, or NULL */
  bool parallel;       /* MPI runs while it does */
  /* argv[0] is the subcommand's name. Returns the exit status. */
  int (*main)(int argc, char **argv);
} cli_command;

extern const cli_command cli_bench, cli_check, cli_example, cli_info, cli_run, cli_schema;

/* Starts MPI, and gives each rank its share of the node's cores. */
void cli_start_ranks(void);

/* Whether this is the rank that speaks for all. */
bool cli_is_root(void);

/* Prints an error once for all ranks, and returns `status`. */
__attribute__((format(printf, 2, 3))) int cli_fail(int status, const char *format, ...);

/* getopt_long, which leaves other arguments from optind on. A bad option gets a message, and gives '?'. */
int cli_next_option(int argc, char **argv, const struct option *options);

/* These read an option's value. If it is bad they say why, and return false. */
bool cli_parse_device(const char *text, int32_t *backend);
bool cli_parse_transport(const char *text, int32_t *transport);
bool cli_parse_count(const char *option, const char *text, int64_t *count);

/* Makes a context over all ranks, which logs to standard error. Returns an exit status. */
int cli_open_context(int32_t backend, int32_t transport, whorl_context **ctx);

/* The exit status for a library status. A failure's message is printed. */
int cli_report(const whorl_context *ctx, whorl_status status);

#endif
