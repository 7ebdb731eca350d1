#include "sim/case/names.h"

#include "base/random.h"
#include "config/spelling.h"
#include "io/spline.h"
#include "io/table_file.h"
#include <inttypes.h>
#include <string.h>
#include <strings.h>

static const wh_constant *find_name(const wh_case *c, const char *name) {
  for (int i = 0; i < c->checked.constant_count; i++)
    if (strcmp(c->checked.constant[i].name, name) == 0) return &c->checked.constant[i];
  return NULL;
}

bool wh_case_defines(const wh_case *c, const char *name) {
  const wh_constant *found = find_name(c, name);
  return found && found->text;
}

/* A table may have the name of a field, since only a table is called. */
static whorl_status add_name(wh_case *c, const char *key, wh_constant named) {
  const char *name = named.name;
  if (!wh_formula_is_name(name))
    return WH_CASE_FAULT(c, "%s.name: expected a letter and then letters, digits or _, not \"%.80s\"", key,
                         name);
  if (wh_formula_is_built_in(name) || find_name(c, name) || wh_member(c->checked.named, name) ||
      (named.text && !name[1] && strchr("uvwp", *name)))
    return WH_CASE_FAULT(c, "%s: the name \"%.80s\" is taken", key, name);
  c->checked.constant[c->checked.constant_count++] = named;
  return WHORL_OK;
}

static whorl_status read_column(wh_case *c, const char *key, json_object *given, wh_column_choice *column) {
  *column = (wh_column_choice){0};
  if (json_object_is_type(given, json_type_string)) column->name = json_object_get_string(given);
  if (json_object_is_type(given, json_type_int)) column->number = json_object_get_int(given);
  if (column->name ? *column->name : column->number > 0) return WHORL_OK;
  return WH_CASE_FAULT(c, "%s.columns: expected the name of a column or its number from 1, not %.80s", key,
                       json_object_to_json_string(given));
}

/* The numbers define the case, whatever their file is called. */
static whorl_status add_to_identity(wh_case *c, const char *key, const double *table) {
  uint64_t sum = 0;
  for (size_t i = 0; i < wh_table_length(table); i++) {
    uint64_t bits;
    memcpy(&bits, &(double){table[i] + 0.0}, sizeof bits); /* -0 becomes 0 */
    sum = (uint64_t)(0x1p52 * (1 + wh_random(sum + bits)));
  }
  const char *path = wh_case_text(c, "%s.value", key), *text = wh_case_text(c, "%014" PRIx64, sum);
  WH_CHECK(c->pool.status);
  json_object_object_add(c->checked.identity, path, json_object_new_string(text));
  return WHORL_OK;
}

static whorl_status define_table(wh_case *c, const char *key, json_object *entry) {
  json_object *given = wh_member(entry, "columns");
  wh_column_choice columns[2];
  for (int n = 0; n < 2 && given; n++) WH_CHECK(read_column(c, key, wh_item(given, n), &columns[n]));
  const char *path = wh_case_input_path(c, wh_text(entry, "value"));
  WH_CHECK(c->pool.status);
  double *table;
  const whorl_status st = wh_table_file_read(&c->pool, path, given ? columns : NULL, &table);
  if (st != WHORL_OK) return wh_fail(c->ctx, st, "%s: %s", key, whorl_last_error(c->ctx));
  if (wh_text_is(entry, "interpolation", "cubic")) WH_CHECK(wh_fit_spline(&c->pool, table));
  WH_CHECK(add_name(c, key, (wh_constant){.name = wh_text(entry, "name"), .table = table}));
  return add_to_identity(c, key, table);
}

whorl_status wh_case_define_tables(void *user, json_object *list) {
  wh_case *c = user;
  for (int i = 0; i < wh_length(list); i++) {
    const char *key = wh_case_text(c, "case.tables[%d]", i);
    WH_CHECK(key ? define_table(c, key, wh_item(list, i)) : c->pool.status);
  }
  return WHORL_OK;
}

static whorl_status define_formula(wh_case *c, int i, json_object *entry) {
  json_object *value = wh_member(entry, "value");
  const char *key = wh_case_text(c, "case.definitions[%d]", i),
             *text = wh_case_text(c, "%s", json_object_get_string(value));
  WH_CHECK(c->pool.status);
  if (!json_object_is_type(value, json_type_string) && !json_object_is_type(value, json_type_int) &&
      !json_object_is_type(value, json_type_double))
    return WH_CASE_FAULT(c, "%s.value: expected a formula, not %.80s", key, text);
  return add_name(c, key, (wh_constant){.name = wh_text(entry, "name"), .text = text});
}

/* Which fields there are is known only where a definition is used. */
static whorl_status check_definition(wh_case *c, int i, const wh_constant *named) {
  wh_formula *formula;
  const whorl_status st = wh_formula_compile_named(c->ctx, named->text, c->checked.constant,
                                                   c->checked.constant_count, wh_any_field(), "", &formula);
  wh_formula_destroy(formula);
  if (st == WHORL_OK) return st;
  return wh_fail(c->ctx, st, "case.definitions[%d].value: bad formula \"%.200s\": %s", i, named->text,
                 whorl_last_error(c->ctx));
}

whorl_status wh_case_define_formulas(void *user, json_object *list) {
  wh_case *c = user;
  const wh_constant *first = c->checked.constant + c->checked.constant_count;
  for (int i = 0; i < wh_length(list); i++) WH_CHECK(define_formula(c, i, wh_item(list, i)));
  for (int i = 0; i < wh_length(list); i++) WH_CHECK(check_definition(c, i, first + i));
  return WHORL_OK;
}

static bool begins_with(const char *setting, const char *name, const char *followers) {
  const size_t length = strlen(name);
  return strncmp(setting, name, length) == 0 && setting[length] && strchr(followers, setting[length]);
}

static bool begins_with_key(const char *setting, const wh_key *keys) {
  for (const wh_key *key = keys; key->name; key++)
    if (begins_with(setting, key->name, "=.[")) return true;
  return false;
}

/* The case has not been checked yet, so the list may be anything. */
static const char *name_at(json_object *list, int i) { return wh_text(wh_item(list, i), "name"); }

static bool has_other_case(json_object *list, const char *setting) {
  const size_t length = strcspn(setting, "=[");
  for (int i = 0; i < wh_length(list); i++)
    if (name_at(list, i) && strncasecmp(name_at(list, i), setting, length) == 0 && !name_at(list, i)[length])
      return true;
  return false;
}

static whorl_status refuse_name(wh_case *c, json_object *list, const char *setting, const char *rest) {
  wh_spelling spelling = {.word = wh_case_text(c, "%.*s", (int)strcspn(rest, "=["), rest)};
  WH_CHECK(c->pool.status);
  for (int i = 0; i < wh_length(list); i++)
    if (name_at(list, i)) wh_spelling_offer(&spelling, name_at(list, i));
  if (!spelling.nearest) return WH_CASE_FAULT(c, "setting \"%.200s\": the case has no such list", setting);
  return WH_CASE_FAULT(c, "setting \"%.200s\": no entry has this name; the nearest one is \"%.80s\"", setting,
                       spelling.nearest);
}

whorl_status wh_case_apply_setting(wh_case *c, const wh_key *keys, json_object *root, const char *setting) {
  static const char *const lists[] = {"constants", "definitions", "tables"};
  for (size_t k = 0; k < sizeof lists / sizeof *lists; k++) {
    const bool is_within = begins_with(setting, lists[k], ".");
    if (!is_within && begins_with_key(setting, keys)) continue;
    const char *rest = is_within ? setting + strlen(lists[k]) + 1 : setting;
    json_object *list = wh_member(root, lists[k]);
    if (is_within && strspn(rest, "0123456789")) break; /* an index */
    for (int i = 0; i < wh_length(list); i++) {
      if (!name_at(list, i) || !begins_with(rest, name_at(list, i), "=[")) continue;
      const char *by_index = wh_case_text(c, "%s[%d].value%s", lists[k], i, rest + strlen(name_at(list, i)));
      return by_index ? wh_json_set(c->ctx, root, by_index) : c->pool.status;
    }
    if (is_within || has_other_case(list, rest)) return refuse_name(c, list, setting, rest);
  }
  return wh_json_set(c->ctx, root, setting);
}
