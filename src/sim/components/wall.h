/* Between the files of the component "wall". Means are kept at the points of faces, on the device. Rank 0
 * turns them into files. */
#ifndef WH_SIM_COMPONENTS_WALL_H
#define WH_SIM_COMPONENTS_WALL_H

#include "results/sampler.h"
#include "results/wall_rows.h"
#include "sim/components/reference.h"

enum { WH_PROFILE_PRESSURE = 3, WH_PROFILE_SCALAR, WH_PROFILE_FIELDS }; /* after the velocity */

/* A line along a normal of the wall; in an average along the span, one at each node of that. */
typedef struct {
  wh_face_place place;
  double foot[3], normal[3];
  int32_t lines;
} wh_wall_station;

typedef struct {
  const char *file, *layers_file; /* NULL if no profiles are asked for */
  int32_t stations, amount, fields;
  double length;
  wh_field *field[WH_PROFILE_FIELDS];
  wh_sampler sampler;
  double *means; /* [station][point][field], on every rank for the checkpoint's sake */
  /* On rank 0. */
  wh_wall_station *station;
  double *weight, *values; /* of each line; and [field][line][point] */
} wh_profiles;

typedef struct {
  bool *zones, averaged[3];
  bool keeps_mean;
  wh_flow_field scalar; /* or -1 */
  wh_free_stream stream;
  const char *surface_file, *separation_file;
  wh_faces faces;
  wh_wall_rows rows;
  double *means; /* [point][WH_WALL_VALUES] */
  double start_time, last_time, weight;
  double resumed_at; /* until a step follows, the stresses and fluxes that the last one applied are gone */
  wh_profiles profiles;
  struct wh_dry_wall *dry; /* if its zones are those of solids */
} wh_wall;

/* On rank 0. `values` are the means at the points of the whole wall. `is_last` logs what they show. */
whorl_status wh_wall_write(const wh_component *self, const double *values, bool is_last);

/* On rank 0. As wh_face_locate, but with the table's coordinate along an axis of the average. */
void wh_wall_locate(const wh_wall *wall, wh_face_place place, double position[3], double normal[3]);

/* For a wall on the mesh with the solids, once it has its faces. It has neither pressure nor friction. */
whorl_status wh_dry_wall_create(wh_component *self);
whorl_status wh_dry_wall_sample(wh_component *self, double share);

/* These do nothing if no profiles are asked for. The first is for `read`, and the last for rank 0. */
whorl_status wh_profiles_read(wh_component *self);
whorl_status wh_profiles_create(wh_component *self);
whorl_status wh_profiles_sample(wh_component *self, double share);
whorl_status wh_profiles_write(const wh_component *self, wh_pool *work, const double *of_rows, bool is_last);

/* From the wall, of point n. */
static inline double wh_profile_distance(const wh_profiles *profiles, int32_t n) {
  const double share = n / (profiles->amount - 1.0);
  return profiles->length * share * share;
}

#endif
