/* Gives every key of the tables bad values, as --set does. */
#include "support/harness.h"

#include "sim/case.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

/* The numbers that may be negative. A schedule's value is judged with its control. */
static const char signed_keys[] =
    " h where x y z start_time end_time value values base_value zone_value freestream_velocity B g reference_value beta"
    " rotation_vector omega phi f geostrophic_wind reference_point fringe flux map x_bounds y_bounds z_bounds"
    " offset time_shift gravity position axis force displacement"
    " center start end scale coordinates normal point horizontal vertical range zone_id zone_indices"
    " output_value compute_value checkpoint_value nsamples where solid velocity pressure span points level view_from up"
    " z0h regions box_min box_max body sticky_zones solid_bodies ";

typedef struct {
  whorl_context *ctx;
  json_object *file;
  int keys;
} sweep;

static bool is_numeric(const wh_key *key) {
  return key->type == WH_INTEGER || key->type == WH_NUMBER || key->type == WH_POSITIVE ||
         key->type == WH_FORMULA || key->type == WH_ZONE;
}

static json_object *good_value(const wh_key *key, const wh_key *kind);

static void add_required(const wh_key *table, json_object *object) {
  for (; table && table->name; table++)
    if (table->required)
      json_object_object_add(object, table->name, good_value(table, table->kinds ? *table->kinds : NULL));
}

static json_object *good_single(const wh_key *key, const wh_key *kind) {
  if (key->type == WH_FLAG) return json_object_new_boolean(false);
  if (key->type == WH_ZONE_PAIR) return json_tokener_parse("[1, 2]");
  if (key->type == WH_TEXT) {
    const char *text = key->choices ? key->choices : "a";
    return json_object_new_string_len(text, (int)strcspn(text, ","));
  }
  if (key->type != WH_OBJECT) return json_object_new_int(key->least > 1 ? (int)key->least : 1);
  json_object *object = json_object_new_object();
  add_required(key->keys, object);
  if (kind) json_object_object_add(object, "type", json_object_new_string(kind->name));
  if (kind) add_required(kind->keys, object);
  return object;
}

static json_object *good_value(const wh_key *key, const wh_key *kind) {
  if (key->length == 0) return good_single(key, kind);
  json_object *array = json_object_new_array();
  for (int i = 0; i < abs(key->length); i++) json_object_array_add(array, good_single(key, kind));
  return array;
}

static whorl_status check(whorl_context *ctx, json_object *file) {
  wh_checked_case checked = {0};
  const whorl_status st = wh_check_keys(ctx, wh_case_file_keys, "a.json", file, &checked);
  wh_checked_case_free(&checked);
  return st;
}

static void set(const sweep *s, json_object *file, const char *path, const char *value) {
  char setting[300];
  snprintf(setting, sizeof setting, "%s=%s", path, value);
  REQUIRE_OK(s->ctx, wh_json_set(s->ctx, file, setting));
}

static whorl_status try_setting(const sweep *s, const char *path, const char *value) {
  json_object *file = NULL;
  REQUIRE(json_object_deep_copy(s->file, &file, NULL) == 0);
  set(s, file, path, value);
  const whorl_status st = check(s->ctx, file);
  json_object_put(file);
  return st;
}

static void require_refusal(const sweep *s, const char *path, const char *value) {
  const whorl_status st = try_setting(s, path, value);
  const char *message = whorl_last_error(s->ctx);
  if (st != WHORL_ERR_INPUT || strncmp(message, path, strlen(path)) != 0 || message[strlen(path)] != ':')
    test_fail(__FILE__, __LINE__, "%s=%s gave status %d: %s", path, value, st, st ? message : "");
}

static void try_numbers(const sweep *s, const wh_key *key, const char *path) {
  static const char *const not_finite[] = {"NaN", "Infinity", "\"1e999\"", "\"0/0\"", "-1/0", "\"log(0)\""};
  for (size_t i = 0; i < COUNT(not_finite) && key->type != WH_ZONE; i++)
    require_refusal(s, path, not_finite[i]);
  if (key->type == WH_INTEGER || key->type == WH_ZONE) {
    require_refusal(s, path, "1.5");
    require_refusal(s, path, "4294967297");
  }
  if (key->type == WH_POSITIVE) require_refusal(s, path, "0");
  if (key->type == WH_POSITIVE) require_refusal(s, path, "1e-320");
  char word[64];
  snprintf(word, sizeof word, " %s ", key->name);
  if (strstr(signed_keys, word) || key->type == WH_FORMULA) /* whose sign only the mesh can tell */
    REQUIRE_OK(s->ctx, try_setting(s, path, "-1"));
  else
    require_refusal(s, path, "-1");
}

static void try_types(const sweep *s, const wh_key *key, const char *path) {
  require_refusal(s, path, "[[]]");
  if (key->type != WH_OBJECT) require_refusal(s, path, "{}");
  if (key->type != WH_FLAG) require_refusal(s, path, "true");
  if (!is_numeric(key)) require_refusal(s, path, "1");
  if ((key->type != WH_TEXT && key->type != WH_ZONE) || key->choices) require_refusal(s, path, "\"no such\"");
}

static void walk(sweep *s, const wh_key *table, const char *parent, json_object *object);

static void try_key(sweep *s, const wh_key *key, const wh_key *kind, const char *parent,
                    json_object *object) {
  char path[256];
  snprintf(path, sizeof path, "%s%s%s%s", parent, *parent ? "." : "", key->name, key->length ? "[0]" : "");
  json_object *value = good_value(key, kind);
  json_object_object_add(object, key->name, value);
  REQUIRE_OK(s->ctx, check(s->ctx, s->file));
  s->keys++;
  if (key->type != WH_ZONE_PAIR) try_types(s, key, path);
  if (is_numeric(key)) try_numbers(s, key, path);
  if (key->type == WH_OBJECT) walk(s, key->keys, path, key->length ? wh_item(value, 0) : value);
  if (kind) walk(s, kind->keys, path, key->length ? wh_item(value, 0) : value);
  if (!key->required) json_object_object_del(object, key->name);
}

static void walk(sweep *s, const wh_key *table, const char *parent, json_object *object) {
  for (const wh_key *key = table; key && key->name; key++) {
    if (key->role >= WH_IGNORED || key->type == WH_ANYTHING) continue;
    if (!key->kinds) try_key(s, key, NULL, parent, object);
    for (const wh_key *const *kind = key->kinds; kind && *kind; kind++)
      if ((*kind)->role < WH_IGNORED) try_key(s, key, *kind, parent, object);
  }
}

static void every_key_refuses_bad_values_by_name(void **state) {
  sweep s = {.ctx = *state, .file = json_object_new_object()};
  add_required(wh_case_file_keys, s.file);
  set(&s, s.file, "case.time.end_time", "1");
  const wh_key *below_case = wh_case_file_keys->keys;
  for (const wh_key *key = below_case; key->name; key++) {
    walk(&s, (const wh_key[]){*key, {0}}, "case", wh_member(s.file, "case"));
    set(&s, s.file, "case.time.end_time", "1");
  }
  REQUIRE(s.keys > 500);
  json_object_put(s.file);
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(every_key_refuses_bad_values_by_name)};
  return TEST_RUN(argc, argv, tests);
}
