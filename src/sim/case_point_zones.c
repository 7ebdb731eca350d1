/* Turns a point zone into the text of a formula that is 1 inside it and 0 outside. */
#include "sim/case_physics.h"

#include "base/c_locale.h"
#include <math.h>
#include <string.h>

enum { MAX_DEPTH = 16, MAX_LENGTH = 60000 };

/* Nodes on the surface are inside, whichever way their positions have been rounded. */
static const double MARGIN = 1e-10;

static whorl_status require(wh_case *c, json_object *zone, const char *first, const char *second,
                            const char *third) {
  const char *const keys[] = {first, second, third};
  for (int i = 0; i < 3 && keys[i]; i++)
    if (!wh_member(zone, keys[i]))
      return WH_CASE_FAULT(c, "the geometry \"%s\" requires the key %s", wh_text(zone, "geometry"), keys[i]);
  return WHORL_OK;
}

static whorl_status box(wh_case *c, json_object *zone, const char **text) {
  static const char *const keys[] = {"x_bounds", "y_bounds", "z_bounds"};
  WH_CHECK(require(c, zone, keys[0], keys[1], keys[2]));
  *text = "1";
  for (int x = 0; x < 3 && *text; x++) {
    const double from = wh_number_at(zone, keys[x], 0), to = wh_number_at(zone, keys[x], 1);
    if (from > to) return WH_CASE_FAULT(c, "the second value of %s lies below the first", keys[x]);
    *text = wh_case_text(c, "%s*(%c >= %.17g)*(%c <= %.17g)", *text, "xyz"[x], from - MARGIN * fabs(from),
                         "xyz"[x], to + MARGIN * fabs(to));
  }
  return c->pool.status;
}

static const char *squared_distance(wh_case *c, json_object *zone, const char *key) {
  return wh_case_text(c, "(x - (%.17g))^2 + (y - (%.17g))^2 + (z - (%.17g))^2", wh_number_at(zone, key, 0),
                      wh_number_at(zone, key, 1), wh_number_at(zone, key, 2));
}

static double squared_radius(json_object *zone) { return pow(wh_number(zone, "radius") * (1 + MARGIN), 2); }

static whorl_status sphere(wh_case *c, json_object *zone, const char **text) {
  WH_CHECK(require(c, zone, "center", "radius", NULL));
  const char *distance = squared_distance(c, zone, "center");
  if (distance) *text = wh_case_text(c, "%s <= %.17g", distance, squared_radius(zone));
  return c->pool.status;
}

static whorl_status cylinder(wh_case *c, json_object *zone, const char **text) {
  WH_CHECK(require(c, zone, "start", "end", "radius"));
  double axis[3], length = 0;
  for (int x = 0; x < 3; x++) {
    axis[x] = wh_number_at(zone, "end", x) - wh_number_at(zone, "start", x);
    length = hypot(length, axis[x]);
  }
  if (length == 0) return WH_CASE_FAULT(c, "a cylinder's start and end must differ");
  const char *along = "0", *distance = squared_distance(c, zone, "start");
  for (int x = 0; x < 3 && along; x++)
    along = wh_case_text(c, "%s + (%c - (%.17g))*(%.17g)", along, "xyz"[x], wh_number_at(zone, "start", x),
                         axis[x] / length);
  WH_CHECK(c->pool.status);
  *text = wh_case_text(c, "(abs(%s - %.17g) <= %.17g)*(%s - (%s)^2 <= %.17g)", along, length / 2,
                       length * (0.5 + MARGIN), distance, along, squared_radius(zone));
  return c->pool.status;
}

static whorl_status describe(wh_case *c, json_object *zone, int depth, const char **text);

static whorl_status combination(wh_case *c, json_object *zone, int depth, const char **text) {
  WH_CHECK(require(c, zone, "operator", "subsets", NULL));
  json_object *subsets = wh_member(zone, "subsets");
  const char *sum = "0";
  for (int i = 0; i < wh_length(subsets); i++) {
    const char *part;
    WH_CHECK(describe(c, wh_item(subsets, i), depth + 1, &part));
    sum = wh_case_text(c, "%s + %s", sum, part);
    WH_CHECK(c->pool.status);
    if (strlen(sum) > MAX_LENGTH) return WH_CASE_FAULT(c, "it combines too many zones");
  }
  if (wh_text_is(zone, "operator", "XOR"))
    *text = wh_case_text(c, "mod(%s, 2)", sum);
  else
    *text = wh_case_text(c, "%s >= %d", sum, wh_text_is(zone, "operator", "AND") ? wh_length(subsets) : 1);
  return c->pool.status;
}

static whorl_status find(wh_case *c, const char *name, json_object **zone) {
  json_object *list = wh_member(c->checked.root, "point_zones");
  for (int i = 0; i < wh_length(list); i++) {
    *zone = wh_item(list, i);
    if (wh_text_is(*zone, "name", name)) return WHORL_OK;
  }
  return WH_CASE_FAULT(c, "case.point_zones has no zone named \"%.80s\"", name);
}

/* A subset without a geometry names another zone. */
static whorl_status describe(wh_case *c, json_object *zone, int depth, const char **text) {
  if (depth > MAX_DEPTH)
    return WH_CASE_FAULT(c, "it is a subset of itself, or over %d zones deep", MAX_DEPTH);
  const char *inside = NULL, *name = wh_text(zone, "name");
  json_object *named;
  if (wh_text_is(zone, "geometry", "box")) WH_CHECK(box(c, zone, &inside));
  if (wh_text_is(zone, "geometry", "sphere")) WH_CHECK(sphere(c, zone, &inside));
  if (wh_text_is(zone, "geometry", "cylinder")) WH_CHECK(cylinder(c, zone, &inside));
  if (wh_text_is(zone, "geometry", "combine")) WH_CHECK(combination(c, zone, depth, &inside));
  if (!inside) {
    if (!name || depth == 0)
      return WH_CASE_FAULT(c, "a zone requires a geometry; a subset may have a name instead");
    WH_CHECK(find(c, name, &named));
    WH_CHECK(describe(c, named, depth + 1, &inside));
  }
  *text = wh_case_text(c, wh_flag(zone, "invert") ? "(1 - (%s))" : "(%s)", inside);
  return c->pool.status;
}

whorl_status wh_case_point_zone(wh_case *c, const char *key, const char *name, const char **text) {
  json_object *zone;
  locale_t previous = wh_enter_c_locale();
  whorl_status st = find(c, name, &zone);
  if (st == WHORL_OK) st = describe(c, zone, 0, text);
  wh_leave_c_locale(previous);
  return st == WHORL_OK ? st : wh_fail(c->ctx, st, "%s: %s", key, whorl_last_error(c->ctx));
}

whorl_status wh_case_check_point_zones(wh_case *c) {
  json_object *list = wh_member(c->checked.root, "point_zones"), *first;
  for (int i = 0; i < wh_length(list); i++) {
    const char *name = wh_text(wh_item(list, i), "name"), *key = wh_case_text(c, "case.point_zones[%d]", i),
               *text;
    WH_CHECK(c->pool.status);
    if (!name) return WH_CASE_FAULT(c, "%s.name: this key is required", key);
    WH_CHECK(find(c, name, &first));
    if (first != wh_item(list, i)) return WH_CASE_FAULT(c, "%s.name: \"%.80s\" is taken", key, name);
    WH_CHECK(wh_case_point_zone(c, key, name, &text));
  }
  return WHORL_OK;
}
