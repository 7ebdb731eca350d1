#include "io/point_list.h"

#include "base/c_locale.h"
#include "io/input_file.h"
#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_LINE = 4096, MAX_CELLS = MAX_LINE };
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
  int columns, column[3];         /* how many the header has, and which are x, y and z */
  bool may_be_prose;              /* the header, as "x [m] y [m] z [m]": then rows have only three cells */
  bool has_commas, has_thousands; /* in a point so far */
} reader;

typedef struct {
  int count;
  bool at_commas;
  char *text[MAX_CELLS];
} cells;

/* What a spreadsheet leaves in a cell, such as #N/A or #DIV/0!, begins no comment. */
static void drop_comment(char *line) {
  for (char *mark = line; (mark = strchr(mark, '#')); mark++) {
    const size_t length = strspn(mark + 1, "ABCDEFGHIJKLMNOPQRSTUVWXYZ/0!?");
    if (length < 2 || mark[1] == '0' || !mark[1 + length] || !strchr(",;\t", mark[1 + length])) {
      *mark = '\0';
      return;
    }
  }
}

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

/* At commas, or else at blanks. Empty cells at the end do not count. */
static void split(char *line, cells *row) {
  row->at_commas = strchr(line, ',');
  const char *separators = row->at_commas ? "," : BLANKS;
  for (row->count = 0; line[strspn(line, BLANKS ",")];) {
    line += strspn(line, BLANKS);
    row->text[row->count++] = line;
    line += strcspn(line, separators);
    if (*line) *line++ = '\0';
  }
}

static bool read_number(const char *cell, double *value) {
  char *end;
  *value = strtod(cell, &end);
  return end > cell && !end[strspn(end, BLANKS)];
}

/* A row that is mostly numbers is a faulty point, which must not be dropped as a title. */
static bool is_title(const cells *row) {
  int numbers = 0, words = 0;
  for (int i = 0; i < row->count; i++) {
    const char *cell = row->text[i] + strspn(row->text[i], "([");
    char *end;
    (void)strtod(cell, &end);
    const bool is_number = *cell == '#' || (end > cell && strchr(BLANKS ")]", *end));
    numbers += is_number;
    words += *cell && !is_number;
  }
  return numbers < 2 || numbers <= words;
}

/* A header counts if it names each of x, y and z once, as in "id,Z [m],Y [m],X [m]". */
static void read_header(reader *r, const cells *row) {
  int column[3], found[3] = {0};
  for (int i = 0; i < row->count; i++) {
    const int axis = tolower((unsigned char)*row->text[i]) - 'x';
    if (axis < 0 || axis > 2 || isalpha((unsigned char)row->text[i][1])) continue;
    column[axis] = i;
    found[axis]++;
  }
  if (found[0] != 1 || found[1] != 1 || found[2] != 1) return;
  memcpy(r->column, column, sizeof column);
  r->columns = row->count;
  r->may_be_prose = !row->at_commas;
}

static bool read_point(const reader *r, const cells *row, double position[3]) {
  const bool by_order = r->may_be_prose && row->count == 3;
  if (row->count > r->columns) return false;
  for (int a = 0; a < 3; a++) {
    const int own = r->column[a], rank = (own > r->column[0]) + (own > r->column[1]) + (own > r->column[2]);
    const int cell = by_order ? rank : own;
    if (cell >= row->count || !read_number(row->text[cell], &position[a]) || !isfinite(position[a]))
      return false;
  }
  return true;
}

static whorl_status refuse_line(const reader *r, const char *expected, const char *shown) {
  return wh_fail(r->list->pool->ctx, WHORL_ERR_INPUT, "%s, line %ld: expected %s, not \"%s\"", r->path,
                 r->line, expected, shown);
}

static whorl_status read_line(reader *r, char *line) {
  drop_comment(line);
  char shown[61];
  snprintf(shown, sizeof shown, "%.60s", line);
  const bool commas = has_decimal_commas(line), thousands = may_group_thousands(line);
  normalise(line, commas);
  cells row;
  split(line, &row);
  if (row.count == 0) return WHORL_OK;
  if (r->list->count == r->earlier && is_title(&row) && !read_point(r, &row, (double[3]){0})) {
    read_header(r, &row);
    return WHORL_OK;
  }
  double position[3];
  if (!read_point(r, &row, position))
    return refuse_line(
        r,
        "three finite numbers, x, y and z (further columns need a header, and decimal commas need semicolons)",
        shown);
  r->may_be_prose &= row.count == 3;
  r->has_commas |= commas;
  r->has_thousands |= thousands;
  if (r->has_commas && r->has_thousands)
    return refuse_line(r, "decimal commas or decimal points throughout the file", shown);
  return wh_point_list_add(r->list, position);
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
  reader r = {list, path, .earlier = list->count, .line = 1, .columns = 3, .column = {0, 1, 2}};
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
