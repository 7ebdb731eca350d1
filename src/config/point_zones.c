/* Turns a point zone into the text of a formula that is 1 inside it and 0 outside. */
#include "config/reader.h"

#include "base/c_locale.h"
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { MAX_DEPTH = 16 };

typedef struct {
  wh_reader *reader;
  size_t length; /* it reaches WH_MAX_ZONE_TEXT if the text does not fit */
  char text[WH_MAX_ZONE_TEXT];
} writer;

WH_PRINTF(2) static void put(writer *w, const char *format, ...) {
  if (w->length >= sizeof w->text) return;
  va_list arguments;
  va_start(arguments, format);
  w->length += vsnprintf(w->text + w->length, sizeof w->text - w->length, format, arguments);
  va_end(arguments);
}

/* Nodes on the surface are inside, whichever way their positions have been rounded. */
static const double MARGIN = 1e-10;

static whorl_status require(wh_reader *reader, json_object *zone, const char *first, const char *second,
                            const char *third) {
  const char *const keys[] = {first, second, third};
  for (int i = 0; i < 3 && keys[i]; i++)
    if (!wh_member(zone, keys[i]))
      return WH_READER_FAULT(reader, "the geometry \"%s\" requires the key %s", wh_text(zone, "geometry"),
                             keys[i]);
  return WHORL_OK;
}

/* In a plane, a shape whose middle lies at z = 0 stands for its section there. */
static const char *name_of_z(const writer *w, double middle) {
  return w->reader->is_plane && middle == 0 ? "0" : "z";
}

static whorl_status box(writer *w, json_object *zone) {
  static const char *const keys[] = {"x_bounds", "y_bounds", "z_bounds"};
  WH_CHECK(require(w->reader, zone, keys[0], keys[1], w->reader->is_plane ? NULL : keys[2]));
  for (int x = 0; x < 3 && wh_member(zone, keys[x]); x++) {
    const double from = wh_number_at(zone, keys[x], 0), to = wh_number_at(zone, keys[x], 1);
    if (from > to) return WH_READER_FAULT(w->reader, "the second value of %s lies below the first", keys[x]);
    const char *name = (const char *[]){"x", "y", name_of_z(w, from + to)}[x];
    put(w, "%s(%s >= %.17g)*(%s <= %.17g)", x ? "*" : "", name, from - MARGIN * fabs(from), name,
        to + MARGIN * fabs(to));
  }
  return WHORL_OK;
}

static double squared_radius(json_object *zone) { return pow(wh_number(zone, "radius") * (1 + MARGIN), 2); }

static whorl_status sphere(writer *w, json_object *zone) {
  WH_CHECK(require(w->reader, zone, "center", "radius", NULL));
  const double z = wh_number_at(zone, "center", 2);
  put(w, "(x - (%.17g))^2 + (y - (%.17g))^2 + (%s - (%.17g))^2 <= %.17g", wh_number_at(zone, "center", 0),
      wh_number_at(zone, "center", 1), name_of_z(w, z), z, squared_radius(zone));
  return WHORL_OK;
}

/* From a cylinder's start, along a unit vector. */
static void put_distance(writer *w, json_object *zone, const double along[3]) {
  double offset = 0;
  for (int x = 0; x < 3; x++) offset += wh_number_at(zone, "start", x) * along[x];
  put(w, "(x*(%.17g) + y*(%.17g) + %s*(%.17g) - (%.17g))", along[0], along[1],
      name_of_z(w, wh_number_at(zone, "start", 2) + wh_number_at(zone, "end", 2)), along[2], offset);
}

/* The radius is taken along two normals of the axis: by Pythagoras, rounding would swamp a slender one. */
static whorl_status cylinder(writer *w, json_object *zone) {
  WH_CHECK(require(w->reader, zone, "start", "end", "radius"));
  double a[3], length = 0;
  for (int x = 0; x < 3; x++) {
    a[x] = wh_number_at(zone, "end", x) - wh_number_at(zone, "start", x);
    length = hypot(length, a[x]);
  }
  if (length == 0) return WH_READER_FAULT(w->reader, "a cylinder's start and end must differ");
  for (int x = 0; x < 3; x++) a[x] /= length;
  const double flat = hypot(a[0], a[1]), cosine = flat > 0 ? a[0] / flat : 1,
               sine = flat > 0 ? a[1] / flat : 0;
  put(w, "(abs(");
  put_distance(w, zone, a);
  put(w, " - %.17g) <= %.17g)*(", length / 2, length * (0.5 + MARGIN));
  put_distance(w, zone, (double[]){-sine, cosine, 0});
  put(w, "^2 + ");
  put_distance(w, zone, (double[]){a[2] * cosine, a[2] * sine, -flat});
  put(w, "^2 <= %.17g)", squared_radius(zone));
  return WHORL_OK;
}

static whorl_status describe(writer *w, json_object *zone, int depth);

static whorl_status combination(writer *w, json_object *zone, int depth) {
  WH_CHECK(require(w->reader, zone, "operator", "subsets", NULL));
  json_object *subsets = wh_member(zone, "subsets");
  const bool odd = wh_text_is(zone, "operator", "XOR");
  put(w, "%s0", odd ? "mod(" : "");
  for (int i = 0; i < wh_length(subsets); i++) {
    put(w, " + ");
    WH_CHECK(describe(w, wh_item(subsets, i), depth + 1));
  }
  if (odd)
    put(w, ", 2)");
  else
    put(w, " >= %d", wh_text_is(zone, "operator", "AND") ? wh_length(subsets) : 1);
  return WHORL_OK;
}

static whorl_status find(wh_reader *reader, const char *name, json_object **zone) {
  *zone = wh_member(reader->point_zones, name);
  return *zone ? WHORL_OK : WH_READER_FAULT(reader, "case.point_zones has no zone named \"%.80s\"", name);
}

/* A subset without a geometry names another zone. */
static whorl_status put_inside(writer *w, json_object *zone, int depth) {
  if (wh_text_is(zone, "geometry", "box")) return box(w, zone);
  if (wh_text_is(zone, "geometry", "sphere")) return sphere(w, zone);
  if (wh_text_is(zone, "geometry", "cylinder")) return cylinder(w, zone);
  if (wh_text_is(zone, "geometry", "combine")) return combination(w, zone, depth);
  if (!wh_member(zone, "name") || depth == 0)
    return WH_READER_FAULT(w->reader, "a zone requires a geometry; a subset may have a name instead");
  WH_CHECK(find(w->reader, wh_text(zone, "name"), &zone));
  return describe(w, zone, depth + 1);
}

static whorl_status describe(writer *w, json_object *zone, int depth) {
  if (depth > MAX_DEPTH)
    return WH_READER_FAULT(w->reader, "it is a subset of itself, or over %d zones deep", MAX_DEPTH);
  const bool inverted = wh_flag(zone, "invert");
  put(w, "%s", inverted ? "(1 - (" : "(");
  WH_CHECK(put_inside(w, zone, depth));
  put(w, "%s", inverted ? "))" : ")");
  return w->length < sizeof w->text ? WHORL_OK : WH_READER_FAULT(w->reader, "it combines too many shapes");
}

static whorl_status write_zone(writer *w, const char *key, const char *name) {
  json_object *zone;
  w->length = 0;
  locale_t previous = wh_enter_c_locale();
  whorl_status st = find(w->reader, name, &zone);
  if (st == WHORL_OK) st = describe(w, zone, 0);
  wh_leave_c_locale(previous);
  return st == WHORL_OK ? st : wh_fail(w->reader->ctx, st, "%s: %s", key, whorl_last_error(w->reader->ctx));
}

whorl_status wh_point_zone(wh_reader *reader, const char *key, const char *name, const char **text) {
  writer w = {.reader = reader};
  WH_CHECK(write_zone(&w, key, name));
  *text = wh_reader_text(reader, "%s", w.text);
  return reader->pool->status;
}

static whorl_status enlist(wh_reader *reader, const char *key, json_object *zone) {
  const char *name = wh_text(zone, "name");
  if (!name) return WH_READER_FAULT(reader, "%s.name: this key is required", key);
  if (wh_member(reader->point_zones, name))
    return WH_READER_FAULT(reader, "%s.name: \"%.80s\" is taken", key, name);
  if (!reader->point_zones) reader->point_zones = json_object_new_object();
  if (!reader->point_zones || json_object_object_add(reader->point_zones, name, zone) != 0)
    return wh_fail(reader->ctx, WHORL_ERR_MEMORY, "out of memory for point zones");
  json_object_get(zone);
  return WHORL_OK;
}

/* A zone may name a later one, so all are listed first. */
whorl_status wh_read_point_zones(wh_reader *reader) {
  json_object *list = wh_member(reader->checked->root, "point_zones");
  writer w = {.reader = reader};
  for (int pass = 0; pass < 2; pass++)
    for (int i = 0; i < wh_length(list); i++) {
      char key[64];
      snprintf(key, sizeof key, "case.point_zones[%d]", i);
      json_object *zone = wh_item(list, i);
      WH_CHECK(pass == 0 ? enlist(reader, key, zone) : write_zone(&w, key, wh_text(zone, "name")));
    }
  return WHORL_OK;
}
