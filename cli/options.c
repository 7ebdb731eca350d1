/* Options that subcommands have in common. */
#include "cli.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_OPTIONS = 32 };

int cli_next_option(int argc, char **argv, const cli_command *command) {
  struct option known[MOST_OPTIONS + 1] = {0}, *next = known;
  CLI_EACH_OPTION (option, command)
    if (next < known + MOST_OPTIONS)
      *next++ = (struct option){option->name, option->value.name ? required_argument : no_argument, NULL,
                                option->key};
  opterr = 0;
  const int option = getopt_long(argc, argv, ":", known, NULL);
  if (option != ':' && option != '?') return option;
  if (option == ':')
    cli_fail(CLI_BAD_INPUT, "%s needs a value", argv[optind - 1]);
  else if (optopt && strncmp(argv[optind - 1], "--", 2) != 0)
    cli_fail(CLI_BAD_INPUT, "unknown option -%c; options begin with two dashes", optopt);
  else if (optopt && strchr(argv[optind - 1], '='))
    cli_fail(CLI_BAD_INPUT, "%.*s takes no value", (int)strcspn(argv[optind - 1], "="), argv[optind - 1]);
  else
    cli_fail(CLI_BAD_INPUT, "unknown option %s; `whorl %s --help` lists the options", argv[optind - 1],
             argv[0]);
  return '?';
}

const char *cli_device_name(int32_t index) {
  static const char *const names[] = {"auto", "cpu", "cuda"}; /* by whorl_backend */
  return index <= WHORL_BACKEND_CUDA ? names[index] : NULL;
}

const char *cli_transport_name(int32_t index) { return whorl_transport_name(index); }

static bool parse_choice(const char *option, cli_names *names, const char *text, int32_t *index) {
  for (*index = 0; names(*index); ++*index)
    if (strcmp(text, names(*index)) == 0) return true;
  cli_fail(CLI_BAD_INPUT, "%s is %s, not \"%s\"", option, cli_list_names(names), text);
  return false;
}

bool cli_parse_device(const char *text, int32_t *backend) {
  return parse_choice("--device", cli_device_name, text, backend);
}

bool cli_parse_transport(const char *text, int32_t *transport) {
  return parse_choice("--transport", cli_transport_name, text, transport);
}

bool cli_parse_count(const char *option, const char *text, int64_t *count) {
  char *end;
  errno = 0;
  *count = strtoll(text, &end, 10);
  if (end != text && !*end && !errno && *count >= 0) return true;
  cli_fail(CLI_BAD_INPUT, "%s takes a whole number from 0 up, not \"%s\"", option, text);
  return false;
}
