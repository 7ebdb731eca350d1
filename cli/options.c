/* Options that subcommands have in common. */
#include "cli.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

int cli_next_option(int argc, char **argv, const struct option *options) {
  opterr = 0;
  const int option = getopt_long(argc, argv, ":", options, NULL);
  if (option != ':' && option != '?') return option;
  if (option == ':')
    cli_fail(CLI_BAD_INPUT, "%s needs a value", argv[optind - 1]);
  else if (optopt && strncmp(argv[optind - 1], "--", 2) != 0)
    cli_fail(CLI_BAD_INPUT, "unknown option -%c; options begin with two dashes", optopt);
  else
    cli_fail(CLI_BAD_INPUT, "unknown option %s; `whorl %s --help` lists the options", argv[optind - 1],
             argv[0]);
  return '?';
}

static bool find_name(const char *text, const char *const *names, int32_t *index) {
  for (*index = 0; names[*index]; ++*index)
    if (strcmp(text, names[*index]) == 0) return true;
  return false;
}

bool cli_parse_device(const char *text, int32_t *backend) {
  static const char *const names[] = {"auto", "cpu", "cuda", NULL}; /* by whorl_backend */
  if (find_name(text, names, backend)) return true;
  cli_fail(CLI_BAD_INPUT, "--device is auto, cpu or cuda, not \"%s\"", text);
  return false;
}

bool cli_parse_transport(const char *text, int32_t *transport) {
  for (*transport = 0; whorl_transport_name(*transport); ++*transport)
    if (strcmp(text, whorl_transport_name(*transport)) == 0) return true;
  cli_fail(CLI_BAD_INPUT, "--transport is auto, mpi, gpu-mpi, nccl or nvshmem, not \"%s\"", text);
  return false;
}

bool cli_parse_count(const char *option, const char *text, int64_t *count) {
  char *end;
  errno = 0;
  *count = strtoll(text, &end, 10);
  if (end != text && !*end && !errno && *count >= 0) return true;
  cli_fail(CLI_BAD_INPUT, "%s takes a whole number from 0 up, not \"%s\"", option, text);
  return false;
}
