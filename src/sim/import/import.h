/* Translates a case of another code. What cannot be translated becomes a gap, and what is left out a note.
 * The first failure stays in the pool's status, so a run of these calls needs one check. */
#ifndef WH_SIM_IMPORT_IMPORT_H
#define WH_SIM_IMPORT_IMPORT_H

#include "config/json_text.h"
#include "mesh/mesh.h"

typedef struct {
  whorl_context *ctx;
  wh_pool pool;
  const char *path, *name, *stem; /* then without its folder, and without its ending too */
  json_object *root;              /* becomes "case" */
  json_object *gaps;              /* those that have no place of their own in it */
  json_object *notes;
  wh_mesh_source source;
  wh_mesh *mesh; /* NULL if it could not be read */
} wh_import;

/* Collective. */
whorl_status wh_import_par(wh_import *im);
whorl_status wh_import_neko(wh_import *im);

/* Collective, and agrees on the pool's status. Sets im->mesh, or else says in *fault why it cannot. */
whorl_status wh_import_mesh(wh_import *im, const char *name, const char **fault);

/* What user code is seen to do, or may do if it cannot be read. */
enum {
  WH_SETS_START = 1,
  WH_SETS_SOURCE = 2, /* of a scalar */
  WH_SETS_PROPERTIES = 4,
  WH_SETS_PRESSURE = 8, /* at an outflow */
  WH_SETS_ALL = 15,
  WH_USES_LOW_MACH = 16,
  WH_USES_RANS = 32,
  WH_NAMES_K_TAU = 64,
  WH_NAMES_SST = 128,
  WH_NAMES_DDES = 256,
  WH_NAMES_OTHER_MODEL = 512
};

/* Leaves a gap for each routine of a file of user code that does something, and adds to `deeds`. False if
 * there is no such file. */
bool wh_import_code(wh_import *im, const char *name, int *deeds);

/* These live in the pool, and are empty after a failure. The second is the path of a file beside the case. */
WH_PRINTF(2) const char *wh_import_text(wh_import *im, const char *format, ...);
const char *wh_import_beside(wh_import *im, const char *name);

WH_PRINTF(2) json_object *wh_new_gap(wh_import *im, const char *format, ...);
#define wh_add_gap(im, ...) json_object_array_add((im)->gaps, wh_new_gap(im, __VA_ARGS__))
#define wh_add_note(im, ...)                                                                                 \
  json_object_array_add((im)->notes, json_object_new_string(wh_import_text(im, __VA_ARGS__)))

/* `key` is a path such as "time.end_time", whose objects and lists are made as needed. These take the value
 * over, and return it. */
json_object *wh_put(json_object *object, const char *key, json_object *value);
json_object *wh_append(json_object *object, const char *key, json_object *value);

json_object *wh_new_number(double value); /* printed with the fewest digits that keep it */
#define wh_put_number(object, key, value) wh_put(object, key, wh_new_number(value))
#define wh_put_text(object, key, text) wh_put(object, key, json_object_new_string(text))
#define wh_put_flag(object, key, flag) wh_put(object, key, json_object_new_boolean(flag))

json_object *wh_new_typed(const char *type); /* {"type": type} */

/* Adds a condition on one zone to the fluid or a scalar, and returns it. Takes `type` and `zone` over. */
json_object *wh_add_condition(json_object *owner, json_object *type, json_object *zone);

#endif
