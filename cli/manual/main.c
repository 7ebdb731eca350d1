/* Usage: whorl_manual_writer TEMPLATE OUTPUT. Part of the build, and not installed.
 * Copies the template, and fills in the lines that are one of the marks below. */
#include "manual.h"

#include <json.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void print_name(const cli_command *command) { printf("    %s\n", command->name); }

static const struct {
  const char *mark;
  cli_part *print;
} parts[] = {{"@NAMES@\n", print_name},
             {"@MAN_SYNOPSIS@\n", cli_man_synopsis},
             {"@MAN_SECTIONS@\n", cli_man_section},
             {"@BASH_CASES@\n", cli_bash_cases},
             {"@ZSH_SUMMARIES@\n", cli_zsh_summary},
             {"@ZSH_CASES@\n", cli_zsh_case},
             {"@FISH_RULES@\n", cli_fish_rules}};

void cli_print_escaped(const char *text, const char *special) {
  for (; *text; text++) printf("%s%c", strchr(special, *text) ? "\\" : "", *text);
}

/* A line for each key below `node` of the schema that takes a value. Lists count as values. */
static void print_keys(json_object *node, const char *path) {
  json_object *members = json_object_object_get(node, "properties");
  if (!members) {
    printf("    %s=\n", path);
    return;
  }
  json_object_object_foreach (members, key, member) {
    char inner[256];
    snprintf(inner, sizeof inner, "%s%s%s", path, *path ? "." : "", key);
    print_keys(member, inner);
  }
}

static void print_case_keys(void) {
  char *text = whorl_case_schema();
  json_object *schema = json_tokener_parse(text);
  print_keys(json_object_object_get(json_object_object_get(schema, "properties"), "case"), "");
  json_object_put(schema);
  free(text);
}

static void print_line(const char *line) {
  for (size_t p = 0; p < sizeof parts / sizeof *parts; p++) {
    if (strcmp(line, parts[p].mark) != 0) continue;
    for (int i = 0; cli_commands[i]; i++) parts[p].print(cli_commands[i]);
    return;
  }
  if (strcmp(line, "@CASE_KEYS@\n") == 0)
    print_case_keys();
  else if (strcmp(line, "@MAN_TITLE@\n") == 0)
    printf(".TH WHORL 1 \"\" \"Whorl %s\" \"User Commands\"\n", whorl_version());
  else
    fputs(line, stdout);
}

int main(int argc, char **argv) {
  if (argc != 3) return cli_fail(CLI_BAD_INPUT, "give a template and an output file");
  if (!freopen(argv[1], "r", stdin)) return cli_fail(CLI_FAILED, "cannot read %s", argv[1]);
  if (!freopen(argv[2], "w", stdout)) return cli_fail(CLI_FAILED, "cannot write %s", argv[2]);
  for (char line[1024]; fgets(line, sizeof line, stdin);) print_line(line);
  return fflush(stdout) == 0 && !ferror(stdout) ? CLI_DONE : cli_fail(CLI_FAILED, "cannot write %s", argv[2]);
}
