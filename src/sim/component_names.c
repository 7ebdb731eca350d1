/* The names that components give to files and columns. They come from the case, so they are kept from leaving
 * the output folder, from meeting other files there, and from acting in a spreadsheet. */
#include "sim/component.h"

#include "base/plain_text.h"
#include "io/fld.h"
#include "io/vtkhdf.h"
#include "io/vtp.h"
#include <fnmatch.h>
#include <string.h>

typedef struct wh_claim {
  const char *name;
  wh_result_kind kind;
  struct wh_claim *next;
} wh_claim;

/* NAME.00000.png and so on. */
static bool is_picture_of(const char *file, const char *name) {
  if (strncmp(file, name, strlen(name)) != 0) return false;
  const char *rest = file + strlen(name);
  const size_t digits = *rest == '.' ? strspn(rest + 1, "0123456789") : 0;
  return digits >= 5 && wh_is_file_ending(rest + 1 + digits, ".png");
}

static bool covers(const wh_claim *claim, const char *file) {
  switch (claim->kind) {
  case WH_FIELD_FILES:
    return wh_fld_is_of_series(file, claim->name) || wh_vtkhdf_is_of_series(file, claim->name);
  case WH_PICTURE_FILES: return is_picture_of(file, claim->name);
  default: return wh_is_file_ending(file, claim->name);
  }
}

bool wh_components_write(const wh_case *c, const char *file) {
  for (const wh_claim *claim = c->claims; claim; claim = claim->next)
    if (covers(claim, file)) return true;
  return false;
}

/* The index of the series "a_00001" would be a file of the series "a". */
static bool has_index_among(const wh_claim *series, const wh_claim *other) {
  char index[WH_MAX_NAME + sizeof WH_VTKHDF_ENDING];
  snprintf(index, sizeof index, "%s" WH_VTKHDF_ENDING, series->name);
  return series->kind == WH_FIELD_FILES && covers(other, index);
}

/* The kinds have different endings, so only claims of one kind can meet. */
static bool meet(const wh_claim *a, const wh_claim *b) {
  return a->kind == b->kind &&
         (strcmp(a->name, b->name) == 0 || has_index_among(a, b) || has_index_among(b, a));
}

static bool is_taken(const wh_case *c, const wh_claim *wanted) {
  wh_claim history = {WH_HISTORY_FILE, WH_TABLE_FILE, c->claims},
           boundary = {WH_BOUNDARY_SERIES, WH_FIELD_FILES, &history},
           fields = {c->output.name, WH_FIELD_FILES, &boundary};
  for (const wh_claim *claim = &fields; claim; claim = claim->next)
    if (meet(claim, wanted)) return true;
  return false;
}

whorl_status wh_component_claim(wh_component *self, const char *key, wh_result_kind kind, const char *name) {
  wh_case *c = self->c;
  WH_CHECK(c->pool.status);
  WH_CHECK(wh_case_check_file_name(c, key, name));
  const char *ending = strrchr(name, '.');
  if (kind == WH_TABLE_FILE && (!ending || strcmp(ending, ".csv") != 0))
    return WH_CASE_FAULT(c, "%s: the name of a table must end in .csv, unlike \"%s\"", key, name);
  if (kind == WH_FIELD_FILES && strpbrk(name, "% "))
    return WH_CASE_FAULT(c, "%s: the name of field files may have no %% or blank", key);
  if (is_taken(c, &(wh_claim){.name = name, .kind = kind}))
    return WH_CASE_FAULT(c, "%s: another output is also named \"%s\"", key, name);
  wh_claim *claim = wh_pool_host(&c->pool, 1, sizeof *claim, "name of a result");
  const char *kept = wh_case_text(c, "%s", name);
  self->file = kind == WH_PICTURE_FILES ? wh_case_text(c, "%s.*.png", name) : kept;
  WH_CHECK(c->pool.status);
  *claim = (wh_claim){kept, kind, c->claims};
  c->claims = claim;
  return WHORL_OK;
}

whorl_status wh_component_claim_beside(wh_component *self, const char *key, wh_result_kind kind,
                                       const char *ending, const char **name) {
  const char *table = self->file;
  const whorl_status st = wh_component_claim(
      self, key, kind, wh_case_text(self->c, "%.*s%s", (int)strlen(table) - 4, table, ending));
  *name = self->file;
  self->file = table;
  return st;
}

whorl_status wh_component_claim_zone(wh_component *self, const char *prefix, bool **zones) {
  WH_CHECK(wh_component_zones(self, zones));
  return wh_component_claim_for(self, "zone_id", prefix, wh_component_zone_text(self));
}

whorl_status wh_component_claim_for(wh_component *self, const char *key, const char *prefix, const char *id) {
  static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-";
  WH_CHECK(self->c->pool.status);
  char zone[64], name[NAME_MAX];
  snprintf(zone, sizeof zone, "%s", id);
  for (char *odd = zone; *(odd += strspn(odd, plain));) *odd = '_';
  const int stem = snprintf(name, sizeof name, "%s%s.", prefix, zone);
  snprintf(name + stem, sizeof name - stem, "csv");
  for (int number = 2; wh_components_write(self->c, name); number++)
    snprintf(name + stem, sizeof name - stem, "%d.csv", number);
  return wh_component_claim(self, key, WH_TABLE_FILE, name);
}

/* Readers of Neko's tables split at every comma, so nothing is quoted. Some spreadsheets split at semicolons,
 * and all take a cell that begins with one of = + - @ for a formula, unless an apostrophe comes first. */
const char *wh_component_add_column(wh_component *self, const char *columns, const char *name) {
  char given[201], safe[2 * sizeof given], *next = safe;
  snprintf(given, sizeof given, "%s", name);
  for (char *odd = given; (odd = strpbrk(odd, ",\"\t\r\n"));) *odd = *odd == ',' ? ';' : ' ';
  wh_make_plain_text(given);
  bool begins_cell = true;
  for (const char *c = given; *c; c++) {
    if (begins_cell && strchr("=+-@", *c)) *next++ = '\'';
    begins_cell = *c == ';' || (begins_cell && *c == ' ');
    *next++ = *c;
  }
  *next = '\0';
  const char *line = wh_case_text(self->c, "%s%s%s", columns ? columns : "", columns ? "," : "", safe);
  wh_pool_drop(&self->c->pool, (char *)columns);
  return line;
}

void wh_components_list_files(const wh_case *c, json_object *names) {
  for (const wh_claim *claim = c->claims; claim; claim = claim->next)
    if (claim->kind != WH_FIELD_FILES) json_object_object_add(names, claim->name, NULL);
}

/* The list's word alone covers nothing but tables, surfaces and pictures. */
bool wh_components_listed(json_object *names, const char *file) {
  json_object_object_foreach (names, name, nothing) {
    if (is_picture_of(file, name) || (strcmp(file, name) == 0 && (fnmatch("*.csv", file, 0) == 0 ||
                                                                  fnmatch("*" WH_VTP_ENDING, file, 0) == 0)))
      return true;
    (void)nothing;
  }
  return false;
}
