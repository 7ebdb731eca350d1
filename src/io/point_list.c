#include "io/point_list.h"

#include "base/c_locale.h"
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_LINE = 4096 };
#define BLANKS " \t\r\"'"

whorl_status wh_point_list_add(wh_point_list *list, const double position[3]) {
  if (list->count == WH_MAX_LISTED_POINTS)
    return wh_fail(list->pool->ctx, WHORL_ERR_INPUT, "there may be %d points at most", WH_MAX_LISTED_POINTS);
  if (list->count == list->room) {
    const int32_t room = 2 * list->room + 64;
    double(*larger)[3] = wh_pool_host(list->pool, room, sizeof *larger, "list of points");
    WH_CHECK(list->pool->status);
    if (list->count > 0) memcpy(larger, list->position, list->count * sizeof *larger);
    wh_pool_drop(list->pool, list->position);
    list->position = larger;
    list->room = room;
  }
  memcpy(list->position[list->count++], position, sizeof *list->position);
  return WHORL_OK;
}

/* Leaves commas only as separators, and exponents as C writes them. */
static void normalise(char *line) {
  const bool decimal_commas =
      strchr(line, ';') || (strchr(line, '\t') && !strchr(line, '.') && !strstr(line, ",\t"));
  for (char *c = line; *c; c++) {
    if (*c == ',' && decimal_commas) *c = '.';
    if (*c == ';') *c = ',';
    if (*c == 'd' || *c == 'D') *c = 'e';
  }
}

/* The number of values, of which the first three are kept, or -1 if the line has anything else. */
static int parse(const char *text, double position[3]) {
  int count = 0;
  for (text += strspn(text, BLANKS); text[strspn(text, BLANKS ",")]; count++) {
    char *end;
    const double value = strtod(text, &end);
    if (end == text || !isfinite(value) || (*end && !strchr(BLANKS ",", *end))) return -1;
    if (count < 3) position[count] = value;
    text = end + strspn(end, BLANKS);
    if (*text == ',') text += 1 + strspn(text + 1, BLANKS);
  }
  return count;
}

/* Before the first point, a line that does not start like a number is a title or a header. */
static whorl_status read_line(wh_point_list *list, const char *path, long number, char *line,
                              bool may_be_title) {
  line[strcspn(line, "#")] = '\0';
  char shown[61];
  snprintf(shown, sizeof shown, "%.60s", line);
  const char first = line[strspn(line, BLANKS ",;")];
  normalise(line);
  double position[3];
  const int count = parse(line, position);
  if (count == 3) return wh_point_list_add(list, position);
  if (count == 0 || (may_be_title && count < 0 && !(strchr("+-.0123456789", first) && strchr(line, ','))))
    return WHORL_OK;
  return wh_fail(list->pool->ctx, WHORL_ERR_INPUT,
                 "%s, line %ld: expected three finite numbers, x, y and z, not \"%s\"", path, number, shown);
}

/* Takes LF, CRLF or CR as the end. Gives the length, or -1 at the end of the file. */
static int next_line(FILE *file, char line[MAX_LINE + 1]) {
  int length = 0, c = 0;
  while (length < MAX_LINE && (c = getc(file)) != EOF && c != '\n' && c != '\r') line[length++] = (char)c;
  line[length] = '\0';
  if (c == '\r' && (c = getc(file)) != '\n') ungetc(c, file);
  return c == EOF && length == 0 ? -1 : length;
}

static whorl_status read_lines(wh_point_list *list, const char *path, FILE *file) {
  whorl_context *ctx = list->pool->ctx;
  const int32_t earlier = list->count;
  char line[MAX_LINE + 1];
  long number = 1;
  for (int length; (length = next_line(file, line)) >= 0; number++) {
    if (length == MAX_LINE || strlen(line) < (size_t)length)
      return wh_fail(ctx, WHORL_ERR_INPUT, "%s, line %ld: this is no UTF-8 text with a point a line", path,
                     number);
    const int mark = number == 1 && strncmp(line, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
    WH_CHECK(read_line(list, path, number, line + mark, list->count == earlier));
  }
  if (ferror(file)) return wh_fail(ctx, WHORL_ERR_INPUT, "cannot read %s: %s", path, strerror(errno));
  return list->count > earlier ? WHORL_OK
                               : wh_fail(ctx, WHORL_ERR_INPUT, "%s has no line with three numbers", path);
}

whorl_status wh_point_list_read(wh_point_list *list, const char *path) {
  FILE *file = fopen(path, "rb");
  if (!file) return wh_fail(list->pool->ctx, WHORL_ERR_INPUT, "cannot open %s: %s", path, strerror(errno));
  locale_t previous = wh_enter_c_locale();
  const whorl_status st = read_lines(list, path, file);
  wh_leave_c_locale(previous);
  fclose(file);
  return st;
}
