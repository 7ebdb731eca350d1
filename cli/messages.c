/* Turns the library's log and statuses into messages and exit statuses. */
#include "cli.h"

#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

/* On a terminal, a message takes the place of the progress line. */
static void begin_message(const char *label) {
  fprintf(stderr, "%s%s", isatty(STDOUT_FILENO) && isatty(STDERR_FILENO) ? "\r\033[K" : "", label);
}

int cli_fail(int status, const char *format, ...) {
  if (!cli_is_root()) return status;
  begin_message("whorl: error: ");
  va_list arguments;
  va_start(arguments, format);
  vfprintf(stderr, format, arguments);
  va_end(arguments);
  fputc('\n', stderr);
  return status;
}

/* While a context is made, an error reaches all ranks. Later, one is logged only by a rank that has failed
 * and cannot tell the others. */
static void log_message(void *context, whorl_log_level level, const char *message) {
  if (level == WHORL_LOG_ERROR && *(whorl_context **)context) {
    begin_message("whorl: error: ");
    fprintf(stderr, "%s\n", message);
    MPI_Abort(MPI_COMM_WORLD, CLI_FAILED);
  }
  if (level == WHORL_LOG_ERROR) {
    cli_fail(CLI_FAILED, "%s", message);
    return;
  }
  begin_message(level == WHORL_LOG_WARNING ? "whorl: warning: " : "");
  fprintf(stderr, "%s\n", message);
}

static int exit_status(whorl_status status) {
  switch (status) {
  case WHORL_OK: return CLI_DONE;
  case WHORL_ERR_ARGUMENT:
  case WHORL_ERR_INPUT:
  case WHORL_ERR_UNSUPPORTED: return CLI_BAD_INPUT;
  default: return CLI_FAILED;
  }
}

int cli_open_context(int32_t backend, int32_t transport, whorl_context **ctx) {
  const whorl_context_options options = {.size = sizeof options,
                                         .backend = backend,
                                         .transport = transport,
                                         .log = log_message,
                                         .log_user = ctx};
  return exit_status(whorl_context_create(MPI_COMM_WORLD, &options, ctx));
}

int cli_report(const whorl_context *ctx, whorl_status status) {
  return status == WHORL_OK ? CLI_DONE : cli_fail(exit_status(status), "%s", whorl_last_error(ctx));
}
