/* whorl schema: prints the JSON Schema of the case file. */
#include "cli.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int schema_main(int argc, char **argv) {
  if (argc > 1) return cli_fail(CLI_BAD_INPUT, "schema takes no argument, but got \"%s\"", argv[1]);
  char *schema = whorl_case_schema();
  const bool written = schema && puts(schema) != EOF && fflush(stdout) == 0;
  const int result =
      written ? CLI_DONE : cli_fail(CLI_FAILED, "cannot write the schema: %s", strerror(errno));
  free(schema);
  return result;
}

const cli_command cli_schema = {.name = "schema",
                                .summary = "Print the JSON Schema of the case file.",
                                .details = "Editors use it to complete and check a case.",
                                .main = schema_main};
