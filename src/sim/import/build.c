/* The pieces from which a translation builds its case. */
#include "sim/import/import.h"

#include "io/mesh_file.h"
#include "sim/case/gaps.h"
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *format_text(wh_import *im, const char *format, va_list arguments) {
  va_list again;
  va_copy(again, arguments);
  const size_t size = (size_t)vsnprintf(NULL, 0, format, again) + 1;
  va_end(again);
  char *text = wh_pool_host(&im->pool, size, 1, "text of the case");
  if (text) vsnprintf(text, size, format, arguments);
  return text ? text : "";
}

const char *wh_import_text(wh_import *im, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const char *text = format_text(im, format, arguments);
  va_end(arguments);
  return text;
}

json_object *wh_new_gap(wh_import *im, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const char *text = format_text(im, format, arguments);
  va_end(arguments);
  return json_object_new_string(wh_import_text(im, WH_GAP "%s", text));
}

const char *wh_import_beside(wh_import *im, const char *name) {
  const char *slash = strrchr(im->path, '/');
  return wh_import_text(im, "%.*s%s", slash && *name != '/' ? (int)(slash + 1 - im->path) : 0, im->path,
                        name);
}

whorl_status wh_import_mesh(wh_import *im, const char *name, const char **fault) {
  const char *beside = wh_import_beside(im, name), *path = access(beside, F_OK) == 0 ? beside : name;
  WH_CHECK(wh_agree(im->ctx, im->pool.status));
  im->source.path = path;
  const whorl_status st = wh_mesh_load(im->ctx, &im->source, &im->mesh);
  if (st != WHORL_ERR_INPUT && st != WHORL_ERR_UNSUPPORTED) return st;
  *fault = wh_import_text(im, "%s", whorl_last_error(im->ctx));
  return WHORL_OK;
}

/* The object that is to hold the last part of the key, which is left in *key. */
static json_object *parent_of(json_object *object, const char **key) {
  for (const char *dot; (dot = strchr(*key, '.')); *key = dot + 1) {
    char name[64];
    snprintf(name, sizeof name, "%.*s", (int)(dot - *key), *key);
    if (!json_object_is_type(wh_member(object, name), json_type_object))
      json_object_object_add(object, name, json_object_new_object());
    object = wh_member(object, name);
  }
  return object;
}

json_object *wh_put(json_object *object, const char *key, json_object *value) {
  object = parent_of(object, &key);
  json_object_object_add(object, key, value);
  return value;
}

json_object *wh_append(json_object *object, const char *key, json_object *value) {
  object = parent_of(object, &key);
  if (!json_object_is_type(wh_member(object, key), json_type_array))
    wh_put(object, key, json_object_new_array());
  json_object_array_add(wh_member(object, key), value);
  return value;
}

json_object *wh_new_number(double value) {
  if (value == floor(value) && fabs(value) < 1e15) return json_object_new_int64((int64_t)value);
  char text[32];
  for (int digits = 15; digits <= 17; digits++) {
    snprintf(text, sizeof text, "%.*g", digits, value);
    if (strtod(text, NULL) == value) break;
  }
  return isfinite(value) ? json_object_new_double_s(value, text) : json_object_new_string(text);
}

json_object *wh_new_typed(const char *type) {
  json_object *entry = json_object_new_object();
  wh_put_text(entry, "type", type);
  return entry;
}

json_object *wh_add_condition(json_object *owner, json_object *type, json_object *zone) {
  json_object *entry = wh_append(owner, "boundary_conditions", json_object_new_object());
  wh_put(entry, "type", type);
  wh_append(entry, "zone_indices", zone);
  return entry;
}
