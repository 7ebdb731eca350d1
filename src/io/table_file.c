#include "io/table_file.h"

#include "io/point_list.h"
#include "io/sheet.h"
#include <stdio.h>
#include <string.h>
#include <strings.h>

typedef struct {
  long line; /* or 0 */
  bool is_comment, lacks_first;
  const char *repeated; /* a name that several columns have */
  int repeats;
} header;

typedef struct {
  const wh_column_choice *choice;
  wh_point_list rows; /* the argument, and then the value */
  int column[2];      /* from 0; -1 until a header has named it */
  int cells;          /* of the header that did, or else of the first row of data */
  header header;
  int matched;        /* the most names that one header has had, in order */
  long doubtful;      /* the line of the last title, if that has a value, */
  int doubtful_cells; /* and its cells */
} reader;

/* "U" names the columns "U [m/s]" and "u" too, but less well. */
static int fit_of(const char *cell, const char *name) {
  const size_t length = strlen(name);
  if (strncasecmp(cell, name, length) != 0) return 0;
  const char next = cell[length + strspn(cell + length, " \t\"'")];
  if (!strchr("[(", next)) return 0;
  return 1 + !next + 2 * (strncmp(cell, name, length) == 0);
}

/* Between blanks, a unit belongs to the name before it, and between tabs so does any word. The sign that
 * begins a comment in MATLAB is no column. */
static void join_names(wh_sheet_row *row) {
  const int first = strcmp(row->cell[0], "%") == 0;
  bool at_tabs = false;
  for (int i = first + 1; i < row->count; i++) at_tabs |= row->follows_tab[i];
  int kept = 0;
  for (int i = first; i < row->count; i++)
    if (kept > 0 && (at_tabs ? !row->follows_tab[i] : strchr("[(", *row->cell[i]) != NULL))
      row->cell[kept - 1][strlen(row->cell[kept - 1])] = ' ';
    else
      row->cell[kept++] = row->cell[i];
  row->count = kept;
}

/* Returns how many columns have this name. */
static int find_column(const wh_sheet_row *row, const char *name, int *column) {
  int best = 0, count = 0;
  for (int i = 0; i < row->count; i++) {
    const int fit = fit_of(row->cell[i], name);
    if (fit > best) best = fit, count = 0, *column = i;
    count += fit > 0 && fit == best;
  }
  return count;
}

/* The last title that has both names is the header. A comment does not outdo a proper one. */
static void read_header(reader *r, wh_sheet_row *row) {
  if (!r->choice || !(r->choice[0].name || r->choice[1].name)) return;
  if (row->is_comment && r->header.line && !r->header.is_comment) return;
  header found = {.line = row->line,
                  .is_comment = row->is_comment,
                  .lacks_first = !row->at_commas && row->follows_tab[0]};
  if (!row->at_commas) join_names(row);
  int column[2] = {r->column[0], r->column[1]};
  for (int n = 0; n < 2; n++) {
    const int count = r->choice[n].name ? find_column(row, r->choice[n].name, &column[n]) : 1;
    if (count == 0) return;
    if (count > 1) found.repeated = r->choice[n].name, found.repeats = count;
    if (r->matched <= n) r->matched = n + 1;
  }
  memcpy(r->column, column, sizeof column);
  r->cells = row->count;
  r->header = found;
}

/* At the first row of data. A header that begins with a tab may have left the rows' index without a name. */
static whorl_status settle_header(reader *r, const wh_sheet_row *row) {
  if (r->header.repeated)
    return wh_fail(row->ctx, WHORL_ERR_INPUT, "%s, line %ld: %d columns are named \"%.80s\"; give a number",
                   row->path, r->header.line, r->header.repeats, r->header.repeated);
  if (!r->header.lacks_first || row->count != r->cells + 1) return WHORL_OK;
  r->cells++;
  for (int n = 0; n < 2; n++) r->column[n] += r->choice[n].name != NULL;
  return WHORL_OK;
}

static bool is_data(const reader *r, const wh_sheet_row *row) {
  if (r->column[0] < 0 || r->column[1] < 0) return false;
  if (r->rows.count > 0 || !wh_sheet_is_title(row)) return true;
  if (!row->at_commas && row->count > 2 && row->count != r->cells) return false;
  return wh_sheet_number(row, r->column[0], &(double){0});
}

static void take_title(reader *r, wh_sheet_row *row) {
  if (!row->is_comment) {
    r->doubtful = r->column[1] >= 0 && wh_sheet_number(row, r->column[1], &(double){0}) ? row->line : 0;
    r->doubtful_cells = row->count;
  }
  read_header(r, row);
}

/* Between blanks, an empty cell would shift the others. So would a decimal comma between commas. */
static whorl_status check_cells(reader *r, const wh_sheet_row *row) {
  if (!r->choice && row->count > 2)
    return wh_sheet_refuse(
        row, "two numbers (choose among more with \"columns\"; decimal commas need semicolons)");
  if (r->cells == 0) r->cells = row->count;
  if (row->at_commas ? row->count <= r->cells : row->count == r->cells) return WHORL_OK;
  char expected[64];
  snprintf(expected, sizeof expected, "%d cells, as above", r->cells);
  return wh_sheet_refuse(row, expected);
}

static whorl_status add_row(reader *r, const wh_sheet_row *row, const double point[3]) {
  const int32_t count = r->rows.count;
  const double *last = count > 0 ? r->rows.position[count - 1] : NULL;
  if (last && point[0] == last[0])
    return point[1] == last[1] ? WHORL_OK : wh_sheet_refuse(row, "one value for each argument");
  if (count > 1 && (point[0] > last[0]) != (last[0] > r->rows.position[0][0]))
    return wh_sheet_refuse(row, "arguments that rise throughout, or fall throughout");
  return wh_point_list_add(&r->rows, point);
}

static whorl_status take_row(void *user, wh_sheet_row *row) {
  reader *r = user;
  if (row->is_comment || !is_data(r, row)) {
    if (r->rows.count == 0) take_title(r, row);
    return WHORL_OK;
  }
  if (r->rows.count == 0) WH_CHECK(settle_header(r, row));
  if (r->rows.count == 0 && r->doubtful && r->doubtful_cells == row->count) /* it was the first row */
    return wh_fail(row->ctx, WHORL_ERR_INPUT,
                   "%s, line %ld: expected a finite number in column %d, or # before a title", row->path,
                   r->doubtful, r->column[0] + 1);
  double point[3] = {0};
  for (int n = 0; n < 2; n++) {
    if (wh_sheet_number(row, r->column[n], &point[n])) continue;
    char expected[64];
    snprintf(expected, sizeof expected, "a finite number in column %d", r->column[n] + 1);
    return wh_sheet_refuse(row, expected);
  }
  WH_CHECK(check_cells(r, row));
  WH_CHECK(wh_sheet_accept(row));
  return add_row(r, row, point);
}

static whorl_status make_table(const reader *r, const char *path, double **out) {
  wh_pool *pool = r->rows.pool;
  const size_t count = r->rows.count;
  if (r->column[0] < 0 || r->column[1] < 0)
    return wh_fail(pool->ctx, WHORL_ERR_INPUT,
                   "%s has no header with a column \"%.80s\"; columns can also be given by number, from 1",
                   path, r->choice[r->matched].name);
  if (count < 2) return wh_fail(pool->ctx, WHORL_ERR_INPUT, "%s has fewer than two rows of numbers", path);
  double *table = wh_pool_host(pool, 1 + 3 * count, sizeof *table, "table");
  WH_CHECK(pool->status);
  const bool falls = r->rows.position[1][0] < r->rows.position[0][0];
  table[0] = (double)count;
  for (size_t i = 0; i < count; i++)
    for (int n = 0; n < 2; n++) table[1 + n * count + i] = r->rows.position[falls ? count - 1 - i : i][n];
  *out = table;
  return WHORL_OK;
}

whorl_status wh_table_file_read(wh_pool *pool, const char *path, const wh_column_choice *columns,
                                double **table) {
  reader r = {.choice = columns, .rows = {.pool = pool}, .column = {0, 1}};
  for (int n = 0; n < 2 && columns; n++) r.column[n] = columns[n].name ? -1 : columns[n].number - 1;
  whorl_status st = wh_sheet_read(pool->ctx, path, take_row, &r);
  if (st == WHORL_OK) st = make_table(&r, path, table);
  wh_pool_drop(pool, r.rows.position);
  return st;
}
