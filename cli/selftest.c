/* whorl selftest: checks the kernels and the transports on this machine. */
#include "cli.h"

#include <stdio.h>

typedef struct {
  int passed, skipped, failed;
  double seconds;
} tally;

static void print_row(void *user, const whorl_selftest_row *row) {
  tally *total = user;
  const bool passed = row->status == WHORL_OK, skipped = row->status == WHORL_ERR_UNSUPPORTED;
  ++*(passed ? &total->passed : skipped ? &total->skipped : &total->failed);
  total->seconds += row->seconds;
  if (!cli_is_root()) return;
  printf("%-7s %-20s %5.1f s  %s\n",
         passed    ? "ok"
         : skipped ? "skipped"
                   : "FAILED",
         row->name, row->seconds, row->note);
  fflush(stdout);
}

static int test(whorl_context *ctx) {
  int ranks;
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  whorl_device_info device = {.size = sizeof device};
  whorl_device_describe(whorl_context_device(ctx), &device);
  if (cli_is_root())
    printf("Whorl %s on %s, with %d rank%s\n", whorl_version(), device.name, ranks, ranks > 1 ? "s" : "");
  tally total = {0};
  const whorl_status status = whorl_selftest_run(ctx, print_row, &total);
  if (cli_is_root()) {
    printf("%d passed, %d skipped and %d failed, in %.0f s.\n", total.passed, total.skipped, total.failed,
           total.seconds);
    if (ranks == 1)
      puts("One rank cannot check exchanges between ranks. For those, start it as you start a run:\n"
           "  mpirun -n 2 whorl selftest");
    fflush(stdout);
  }
  return cli_report(ctx, status);
}

static int selftest_main(int argc, char **argv) {
  int32_t backend = WHORL_BACKEND_AUTO;
  for (int option; (option = cli_next_option(argc, argv, &cli_selftest)) != -1;)
    if (option == '?' || !cli_parse_device(optarg, &backend)) return CLI_BAD_INPUT;
  if (optind != argc)
    return cli_fail(CLI_BAD_INPUT, "selftest takes no argument, but got \"%s\"", argv[optind]);
  whorl_context *ctx;
  int status = cli_open_context(backend, WHORL_TRANSPORT_MPI, &ctx); /* the others may be what is broken */
  if (status != CLI_DONE) return status;
  status = test(ctx);
  whorl_context_destroy(ctx);
  return status;
}

static const cli_option selftest_options[] = {CLI_DEVICE_OPTION, {0}};

const cli_command cli_selftest = {
    .name = "selftest",
    .summary = "Check every kernel and transport on this machine.",
    .details =
        "Each rank checks its own device against known answers, at every order. Exchanges between ranks "
        "are checked only if it is started on several. A transport that is not available is no failure.",
    .options = selftest_options,
    .parallel = true,
    .main = selftest_main};
