#include "io/point_list.h"

#include "base/c_locale.h"
#include "io/input_file.h"
#include <ctype.h>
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
    const int32_t room = list->room ? 2 * list->room : 64;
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

typedef struct {
  wh_point_list *list;
  const char *path;
  int32_t earlier; /* points in the list */
  long line;
  int column[3];                  /* of x, y and z */
  bool has_commas, has_thousands; /* in a point so far */
} reader;

static bool has_decimal_commas(const char *line) {
  if (!strchr(line, ',')) return false;
  return strchr(line, ';') || (strchr(line, '\t') && !strchr(line, '.') && !strstr(line, ",\t"));
}

/* Beside decimal commas, 1.234 could mean a thousand and more. */
static bool may_group_thousands(const char *line) {
  for (const char *dot = line; (dot = strchr(dot, '.')); dot++)
    if (strspn(dot + 1, "0123456789") == 3) return true;
  return false;
}

/* Leaves commas only as separators, and signs and exponents as C writes them. */
static void normalise(char *line, bool decimal_commas) {
  static const char minus[] = "\xE2\x88\x92";
  for (const char *c = line; (*line = *c); c++, line++) {
    if (*c == ',' && decimal_commas)
      *line = '.';
    else if (*c == ';')
      *line = ',';
    else if (*c == 'd' || *c == 'D')
      *line = 'e';
    else if (strncmp(c, minus, strlen(minus)) == 0) {
      *line = '-';
      c += strlen(minus) - 1;
    }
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

/* A line that is mostly numbers is a faulty point, which must not be dropped as a title. */
static bool is_title(const char *text) {
  int numbers = 0, words = 0;
  for (size_t length; *(text += strspn(text, BLANKS ",()[]")); text += length) {
    char *end;
    length = strcspn(text, BLANKS ",()[]");
    (void)strtod(text, &end);
    const bool is_number = end == text + length;
    numbers += is_number;
    words += !is_number;
  }
  return numbers < 2 || numbers <= words;
}

/* A header may give x, y and z in another order. */
static void read_header(reader *r, const char *text) {
  int column[3] = {-1, -1, -1}, count = 0;
  for (; *(text += strspn(text, BLANKS ","));
       text += strcspn(text, strchr(text, ',') ? "," : BLANKS), count++) {
    const int axis = tolower((unsigned char)*text) - 'x';
    if (axis >= 0 && axis < 3 && !isalpha((unsigned char)text[1])) column[axis] = count;
  }
  if (count == 3 && column[0] >= 0 && column[1] >= 0 && column[2] >= 0)
    memcpy(r->column, column, sizeof column);
}

static whorl_status refuse_line(const reader *r, const char *expected, const char *shown) {
  return wh_fail(r->list->pool->ctx, WHORL_ERR_INPUT, "%s, line %ld: expected %s, not \"%s\"", r->path,
                 r->line, expected, shown);
}

static whorl_status read_line(reader *r, char *line) {
  line[strcspn(line, "#")] = '\0';
  char shown[61];
  snprintf(shown, sizeof shown, "%.60s", line);
  const bool commas = has_decimal_commas(line), thousands = may_group_thousands(line);
  normalise(line, commas);
  double value[3];
  const int count = parse(line, value);
  if (count == 0) return WHORL_OK;
  if (count < 0 && r->list->count == r->earlier && is_title(line)) {
    read_header(r, line);
    return WHORL_OK;
  }
  if (count != 3)
    return refuse_line(
        r, "three finite numbers, x, y and z (with decimal commas, put semicolons between them)", shown);
  r->has_commas |= commas;
  r->has_thousands |= thousands;
  if (r->has_commas && r->has_thousands)
    return refuse_line(r, "decimal commas or decimal points throughout the file", shown);
  return wh_point_list_add(r->list,
                           (double[3]){value[r->column[0]], value[r->column[1]], value[r->column[2]]});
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
  reader r = {list, path, .earlier = list->count, .line = 1, .column = {0, 1, 2}};
  char line[MAX_LINE + 1];
  for (int length; (length = next_line(file, line)) >= 0; r.line++) {
    if (length == MAX_LINE || strlen(line) < (size_t)length)
      return wh_fail(ctx, WHORL_ERR_INPUT, "%s, line %ld: this is no UTF-8 text with a point a line", path,
                     r.line);
    const int mark = r.line == 1 && strncmp(line, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
    WH_CHECK(read_line(&r, line + mark));
  }
  if (ferror(file)) return wh_fail(ctx, WHORL_ERR_INPUT, "cannot read %s: %s", path, strerror(errno));
  return list->count > r.earlier ? WHORL_OK
                                 : wh_fail(ctx, WHORL_ERR_INPUT, "%s has no line with three numbers", path);
}

whorl_status wh_point_list_read(wh_point_list *list, const char *path) {
  const char *fault = wh_input_file_fault(path);
  FILE *file = fault ? NULL : fopen(path, "rb");
  if (!file)
    return wh_fail(list->pool->ctx, WHORL_ERR_INPUT, "cannot open %s: %s", path,
                   fault ? fault : strerror(errno));
  locale_t previous = wh_enter_c_locale();
  const whorl_status st = read_lines(list, path, file);
  wh_leave_c_locale(previous);
  fclose(file);
  return st;
}
