/* Every field that a case can name: the flow's own, and those derived from them, which are computed when they
 * are asked for, once a step. docs/results.md lists the names. Each is a vector of the flow's space;
 * sim/solid_fields.h takes them on into solids. */
#ifndef WH_SIM_FIELDS_H
#define WH_SIM_FIELDS_H

#include "io/field_file.h"
#include "results/kernels.h"
#include "sim/case.h"

typedef struct wh_fields wh_fields;
typedef struct wh_field wh_field;

whorl_status wh_fields_create(wh_case *c, wh_flow *flow, wh_fields **out); /* Collective. */
void wh_fields_destroy(wh_fields *fields);                                 /* Accepts NULL. */

const wh_space *wh_fields_space(const wh_fields *fields);
whorl_status wh_fields_need_mass(wh_fields *fields); /* Collective. That of this space. */

/* The flow has changed. */
void wh_fields_expire(wh_fields *fields);

/* Collective. `name` may also be a formula of position, time and fields. A message begins with `key`. */
whorl_status wh_fields_find(wh_fields *fields, const char *key, const char *name, wh_field **out);

/* The same for a field of the flow, whatever the case defines. */
whorl_status wh_fields_find_own(wh_fields *fields, const char *name, wh_field **out);

/* The same for faces, where a formula may also use their normal: nx, ny and nz. The result is a formula whose
 * values only sim/face_fields.h can give. */
whorl_status wh_fields_find_on_faces(wh_fields *fields, const char *key, const char *name, wh_field **out);

const char *wh_field_name(const wh_field *field);

/* Collective. Device memory, valid until the next step. Uses the space's split vector and sums. */
whorl_status wh_field_values(wh_field *field, const double **values);

/* Collective. Copies them to the host, as [element][k][j][i] over this rank's elements. */
whorl_status wh_field_read(wh_field *field, double *values);

/* The fields that components add to the main field output, after the flow's own. NULL beyond the last. */
wh_field *wh_fields_added(const wh_fields *fields, int index);

/* These make fields with no name. They are local, and give NULL if memory runs out or an input is NULL. */
wh_field *wh_field_slope(wh_field *field,
                         int axis); /* Round an axis, v and w turn along z; other fields do not. */
wh_field *wh_field_curl(wh_field *const vector[3], int axis);
wh_field *wh_field_divergence(wh_field *const vector[3]);
wh_field *wh_field_times_mass(wh_field *field);

/* Collective. Gives *field, which may be NULL, a name that hides any derived field's. */
whorl_status wh_fields_define(wh_fields *fields, const char *key, const char *name, wh_field **field);

/* Local. Adds it to the main field output, unless that has it already. */
whorl_status wh_fields_add(wh_fields *fields, const char *key, wh_field *field);

/* The inside, for fields.c, which computes them, and field_names.c. */

typedef enum {
  WH_OWN_FIELD,
  WH_PART_FIELD,
  WH_FIXED_FIELD,
  WH_MASS_FIELD,
  WH_POSITION_FIELD,
  WH_NORMAL_FIELD,
  WH_GRADIENT_FIELD,
  WH_EXTENDED_FIELD,
  WH_CONDUCTIVITY_FIELD,
  WH_DERIVED_FIELD
} wh_field_kind;

struct wh_field {
  wh_fields *all;
  wh_field_kind kind;
  int index; /* among the flow's own, the axes, or the vectors of input[0] */
  wh_field *input[WH_MAX_INPUTS];
  wh_derive_args derive; /* `out` is the field's memory, if it has any */
  const double *values;
  int64_t version;           /* of the values */
  wh_field *slope[3], *hoop; /* the second in place of slope[2] */
  wh_field *lifted;          /* the same with the solids */
  const char *name;
  wh_field *older; /* in the list of names */
};

struct wh_fields {
  wh_pool pool;
  wh_case *c;
  wh_flow *flow;
  int64_t version;
  bool on_faces; /* for the formula that is being read */
  wh_field *newest, *position[3], *normal[3], *own[WH_FIRST_SCALAR];
  wh_field *added[WH_MAX_FURTHER_FIELDS];
  int added_count;
  wh_fields *with_solids, *fluid; /* each is set in the other */
  struct wh_parts *parts;         /* in the first */
};

/* Copies `like`, and gives it memory for that many vectors. */
wh_field *wh_field_new(wh_fields *fields, wh_field like, int vectors);
wh_field *wh_field_own(wh_fields *fields, wh_flow_field index);
wh_field *wh_field_position(wh_fields *fields, int axis);
wh_field *wh_field_part(wh_field *whole, int index);
wh_field *wh_field_derive(wh_derivation how, double scale, int count, wh_field *const *input);

#endif
