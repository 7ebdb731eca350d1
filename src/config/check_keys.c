/* Walks a case file along the tables of keys, and builds a copy in which every value can be trusted. */
#include "config/keys.h"
#include "config/spelling.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

typedef struct {
  whorl_context *ctx;
  const char *file;
  wh_checked_case *checked;
  int items;        /* that the names of array constants have stood for so far */
  int unknown_keys; /* met so far */
} checker;

enum { NAMED_UNKNOWN_KEYS = 100 };

/* A place in the file. */
typedef struct {
  char path[256];
  bool defines; /* the case's identity */
} place;

#define FAULT(c, at, format, ...) wh_fail((c)->ctx, WHORL_ERR_INPUT, "%s: " format, (at)->path, __VA_ARGS__)

static const char *show(json_object *value) {
  return json_object_to_json_string_ext(value, JSON_C_TO_STRING_NOSLASHESCAPE);
}

static whorl_status expected(checker *c, const place *at, const char *what, json_object *value) {
  return FAULT(c, at, "expected %s, not %.80s", what, show(value));
}

static place member_place(const place *parent, const char *name, wh_key_role role) {
  place at = {.defines = parent->defines && role == WH_DEFINES};
  snprintf(at.path, sizeof at.path, "%.160s%s%.80s", parent->path, *parent->path ? "." : "", name);
  return at;
}

static place item_place(const place *parent, int index) {
  place at = {.defines = parent->defines};
  snprintf(at.path, sizeof at.path, "%.200s[%d]", parent->path, index);
  return at;
}

static bool is_number(json_object *value) {
  return json_object_is_type(value, json_type_int) || json_object_is_type(value, json_type_double);
}

/* Compiles a formula, given as a string or a number. With `constant`, it must have one value, unless it may
 * see the flow: one that varies then gives NaN. Which fields there are is known only later. */
static whorl_status try_formula(checker *c, const wh_key *key, const place *at, json_object *value,
                                double *constant) {
  if (!is_number(value) && !json_object_is_type(value, json_type_string))
    return expected(c, at, constant ? "a number" : "a formula", value);
  if (is_number(value) && !isfinite(json_object_get_double(value)))
    return expected(c, at, "a finite value", value);
  wh_formula *formula;
  const char *text = json_object_get_string(value);
  json_object *named = wh_member(c->checked->named, text); /* Neko allows any name, such as "U-in" */
  if (constant && !is_number(value) && is_number(named)) text = show(named);
  const whorl_status st =
      key->sees_flow
          ? wh_formula_compile_named(c->ctx, text, c->checked->constant, c->checked->constant_count,
                                     wh_any_field(), "", &formula)
          : wh_formula_compile(c->ctx, text, c->checked->constant, c->checked->constant_count, &formula);
  if (st != WHORL_OK)
    return wh_fail(c->ctx, st, "%s: bad %s %.200s: %s", at->path, constant ? "number" : "formula",
                   show(value), whorl_last_error(c->ctx));
  const bool is_constant = wh_formula_is_constant(formula);
  const double result = wh_formula_value(formula, (double[3]){0}, 0);
  wh_formula_destroy(formula);
  if (constant && !is_constant && !key->sees_flow)
    return expected(c, at, "a number that is the same everywhere and always", value);
  if (is_constant && !isfinite(result)) return expected(c, at, "a finite value", value);
  if (constant) *constant = is_constant ? result : NAN;
  return WHORL_OK;
}

static whorl_status check_number(checker *c, const wh_key *key, const place *at, json_object *value,
                                 json_object **out) {
  double number;
  WH_CHECK(try_formula(c, key, at, value, &number));
  if (isnan(number)) {
    *out = json_object_get(value);
    return WHORL_OK;
  }
  const bool whole = key->type == WH_INTEGER || key->type == WH_ZONE;
  if (whole && (number != floor(number) || fabs(number) > INT32_MAX))
    return FAULT(c, at, "expected a whole number below 2^31, not %.15g", number);
  if (key->type == WH_POSITIVE && number <= 0) return FAULT(c, at, "must be positive, not %g", number);
  if (key->type == WH_POSITIVE && number < DBL_MIN)
    return FAULT(c, at, "%g is too small to divide by", number);
  if (key->most == DBL_MAX && number < key->least)
    return FAULT(c, at, "must be at least %g, not %g", key->least, number);
  if (key->least < key->most && (number < key->least || number > key->most))
    return FAULT(c, at, "must be from %.15g to %.15g, not %.15g", key->least, key->most, number);
  *out = whole ? json_object_new_int((int32_t)number) : json_object_new_double(number);
  return WHORL_OK;
}

static bool is_choice(const char *choices, const char *word) {
  for (size_t length; *choices; choices += length + strspn(choices + length, ", ")) {
    length = strcspn(choices, ",");
    if (strncmp(choices, word, length) == 0 && !word[length]) return true;
  }
  return false;
}

const wh_key *wh_find_key(const wh_key *table, const char *name) {
  for (; table && table->name; table++)
    if (strcmp(table->name, name) == 0) return table;
  return NULL;
}

const wh_key *wh_find_kind(const wh_key *const *kinds, const char *name) {
  while (*kinds && (!name || strcmp((*kinds)->name, name) != 0)) kinds++;
  return *kinds;
}

static void offer_names(const wh_key *table, wh_spelling *spelling) {
  for (; table && table->name; table++) wh_spelling_offer(spelling, table->name);
}

static whorl_status refuse(checker *c, const place *at, wh_key_role role, json_object *value) {
  const char *what =
      json_object_is_type(value, json_type_object) || json_object_is_type(value, json_type_array)
          ? "this"
          : show(value);
  if (role == WH_LACKED)
    return wh_fail(c->ctx, WHORL_ERR_UNSUPPORTED, "%s: Whorl does not support %.80s here", at->path, what);
  wh_warn(c->ctx, "%s: %s: Whorl does not support %.80s here, and runs without it", c->file, at->path, what);
  return WHORL_OK;
}

static whorl_status check_member(checker *c, const wh_key *key, const place *parent, json_object *object,
                                 json_object *copy);

static whorl_status check_members(checker *c, const wh_key *table, const place *at, json_object *object,
                                  json_object *copy) {
  for (; table && table->name; table++) WH_CHECK(check_member(c, table, at, object, copy));
  return WHORL_OK;
}

static void warn_of_unknown(checker *c, const wh_key *key, const wh_key *kind, const place *at,
                            json_object *object) {
  json_object_object_foreach (object, name, value) {
    if (!value || wh_find_key(key->keys, name)) continue;
    if (kind && (wh_find_key(kind->keys, name) || strcmp(name, "type") == 0)) continue;
    if (++c->unknown_keys > NAMED_UNKNOWN_KEYS) continue;
    wh_spelling spelling = {.word = name};
    offer_names(key->keys, &spelling);
    if (kind) offer_names(kind->keys, &spelling);
    if (kind) wh_spelling_offer(&spelling, "type");
    wh_warn(c->ctx, "%s: %s: unknown key, ignored; the nearest known one is \"%s\"", c->file,
            member_place(at, name, WH_IGNORED).path, spelling.nearest);
  }
}

static whorl_status find_kind(checker *c, const wh_key *key, const place *at, json_object *type,
                              const wh_key **kind) {
  if (!type) return FAULT(c, at, "%s", "this key is required");
  if (!json_object_is_type(type, json_type_string)) return expected(c, at, "a string", type);
  wh_spelling spelling = {.word = json_object_get_string(type)};
  *kind = wh_find_kind(key->kinds, spelling.word);
  if (*kind) return WHORL_OK;
  for (const wh_key *const *other = key->kinds; *other; other++) wh_spelling_offer(&spelling, (*other)->name);
  return FAULT(c, at, "unknown type %.80s; the nearest known one is \"%s\"", show(type), spelling.nearest);
}

static whorl_status check_object(checker *c, const wh_key *key, const place *at, json_object *object,
                                 json_object **out) {
  if (!json_object_is_type(object, json_type_object)) return expected(c, at, "an object", object);
  const wh_key *kind = NULL;
  if (key->kinds) {
    const place type_place = member_place(at, "type", WH_DEFINES);
    WH_CHECK(find_kind(c, key, &type_place, wh_member(object, "type"), &kind));
    if (kind->role >= WH_LACKED) return refuse(c, &type_place, kind->role, wh_member(object, "type"));
  }
  warn_of_unknown(c, key, kind, at, object);
  *out = json_object_new_object();
  WH_CHECK(check_members(c, key->keys, at, object, *out));
  if (!kind) return WHORL_OK;
  WH_CHECK(check_member(c, &(wh_key){.name = "type", .type = WH_TEXT}, at, object, *out));
  return check_members(c, kind->keys, at, object, *out);
}

static whorl_status check_value(checker *c, const wh_key *key, const place *at, json_object *value,
                                json_object **out);

static whorl_status check_single(checker *c, const wh_key *key, const place *at, json_object *value,
                                 json_object **out) {
  const bool is_text = json_object_is_type(value, json_type_string);
  switch (key->type) {
  case WH_OBJECT: return check_object(c, key, at, value, out);
  case WH_INTEGER:
  case WH_NUMBER:
  case WH_POSITIVE: return check_number(c, key, at, value, out);
  case WH_ZONE:
    if (!is_text || wh_member(c->checked->named, json_object_get_string(value)))
      return check_number(c, key, at, value, out);
    break;
  case WH_ZONE_PAIR: return check_value(c, &(wh_key){.type = WH_ZONE, .length = 2}, at, value, out);
  case WH_FORMULA: WH_CHECK(try_formula(c, key, at, value, NULL)); break;
  case WH_FLAG:
    if (!json_object_is_type(value, json_type_boolean)) return expected(c, at, "true or false", value);
    break;
  case WH_TEXT:
    if (!is_text) return expected(c, at, "a string", value);
    if (key->choices && !is_choice(key->choices, json_object_get_string(value)))
      return FAULT(c, at, "%.80s is none of %s", show(value), key->choices);
    break;
  case WH_ANYTHING: break;
  }
  *out = json_object_get(value);
  return WHORL_OK;
}

/* Whatever *out holds after a failure is the caller's to free. */
static whorl_status check_value(checker *c, const wh_key *key, const place *at, json_object *value,
                                json_object **out) {
  if (key->length == 0) return check_single(c, key, at, value, out);
  json_object *array = value;
  if (json_object_is_type(value, json_type_string))
    array = wh_member(c->checked->named, json_object_get_string(value));
  if (!json_object_is_type(array, json_type_array)) return expected(c, at, "an array", value);
  if (key->length != WH_LIST && wh_length(array) != key->length &&
      !(key->may_lack_last && wh_length(array) == key->length - 1))
    return FAULT(c, at, "expected %d values, not %d", key->length, wh_length(array));
  if (wh_length(array) > wh_longest_list(key))
    return FAULT(c, at, "there may be %d at most, not %d", wh_longest_list(key), wh_length(array));
  c->items += array != value ? wh_length(array) : 0;
  if (c->items > WH_MAX_CASE_VALUES)
    return FAULT(c, at, "the constants of a case may stand for %d values at most", WH_MAX_CASE_VALUES);
  *out = json_object_new_array();
  for (int i = 0; i < wh_length(array); i++) {
    const place item = item_place(at, i);
    json_object *copy = NULL;
    const whorl_status st = check_single(c, key, &item, wh_item(array, i), &copy);
    json_object_array_add(*out, copy);
    WH_CHECK(st);
  }
  return WHORL_OK;
}

/* False, empty, or an object with "enabled": false. */
static bool is_off(json_object *value) {
  switch (json_object_get_type(value)) {
  case json_type_boolean: return !json_object_get_boolean(value);
  case json_type_string: return json_object_get_string_len(value) == 0;
  case json_type_array: return wh_length(value) == 0;
  case json_type_object: return wh_member(value, "enabled") && is_off(wh_member(value, "enabled"));
  default: return false;
  }
}

static bool is_preset(json_object *value, json_object *preset) {
  if (is_number(value) && is_number(preset))
    return json_object_get_double(value) == json_object_get_double(preset);
  return json_object_equal(value, preset);
}

/* A constant is a number or an array of them, and may use those before it. */
static whorl_status define_constants(checker *c, const place *at, json_object *list) {
  wh_checked_case *checked = c->checked;
  for (int i = 0; i < wh_length(list); i++) {
    const place item = item_place(at, i), value_place = member_place(&item, "value", WH_DEFINES);
    const char *name = wh_text(wh_item(list, i), "name");
    if (is_choice("x, y, z, t", name) || wh_member(checked->named, name))
      return FAULT(c, &item, "the name \"%.80s\" is taken", name);
    json_object *given = wh_member(wh_item(list, i), "value"), *value = NULL;
    const wh_key key = {.type = WH_NUMBER,
                        .length = json_object_is_type(given, json_type_array) ? WH_LIST : 0,
                        .longest = WH_MAX_CASE_VALUES};
    const whorl_status st = check_value(c, &key, &value_place, given, &value);
    json_object_object_add(checked->named, name, value);
    WH_CHECK(st);
    if (!key.length)
      checked->constant[checked->constant_count++] =
          (wh_constant){.name = name, .value = json_object_get_double(value)};
  }
  return WHORL_OK;
}

static whorl_status check_member(checker *c, const wh_key *key, const place *parent, json_object *object,
                                 json_object *copy) {
  const place at = member_place(parent, key->name, key->role);
  json_object *given = wh_member(object, key->name), *value = NULL;
  if (!given && key->required) return FAULT(c, &at, "%s", "this key is required");
  if (key->role == WH_IGNORED || (!given && !key->preset)) return WHORL_OK;
  json_object *preset = key->preset ? json_tokener_parse(key->preset) : NULL;
  whorl_status st;
  WH_TRY(check_value(c, key, &at, given ? given : preset, &value));
  if (key->role >= WH_LACKED) {
    if (preset ? !is_preset(value, preset) : !is_off(value)) st = refuse(c, &at, key->role, value);
    goto done;
  }
  if (given || !key->stays_unset) json_object_object_add(copy, key->name, json_object_get(value));
  if (at.defines && key->type != WH_OBJECT && !is_preset(value, preset))
    json_object_object_add(c->checked->identity, at.path, json_object_new_string(show(value)));
  if (strcmp(at.path, "case.constants") == 0) st = define_constants(c, &at, value);
  if (key->define && c->checked->user) st = key->define(c->checked->user, value);
done:
  json_object_put(value);
  json_object_put(preset);
  return st;
}

whorl_status wh_check_keys(whorl_context *ctx, const wh_key *table, const char *path, json_object *file,
                           wh_checked_case *checked) {
  checker c = {ctx, path, .checked = checked};
  checked->identity = json_object_new_object();
  checked->named = json_object_new_object();
  json_object *copy = NULL;
  const whorl_status st = check_object(&c, &(wh_key){.keys = table}, &(place){.defines = true}, file, &copy);
  if (c.unknown_keys > NAMED_UNKNOWN_KEYS)
    wh_warn(ctx, "%s: %d more unknown keys are ignored", path, c.unknown_keys - NAMED_UNKNOWN_KEYS);
  checked->root = json_object_get(wh_member(copy, "case"));
  json_object_put(copy);
  return st;
}

void wh_checked_case_free(wh_checked_case *checked) {
  json_object_put(checked->root);
  json_object_put(checked->identity);
  json_object_put(checked->named);
}
