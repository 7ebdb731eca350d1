/* The component `particles`, for the files that make it up. */
#ifndef WH_SIM_COMPONENTS_PARTICLES_H
#define WH_SIM_COMPONENTS_PARTICLES_H

#include "config/tables.h"
#include "io/printer.h"
#include "particles/obstacles.h"
#include "particles/reaction.h"
#include "sim/component.h"
#include "sim/components/probe_points.h"

typedef struct {
  wh_swarm_settings settings;
  bool has_points, is_table, is_muted, is_loaded;
  bool *zones; /* that release them, or NULL */
  const wh_formula *where;
  wh_point_list points;
  double known_outside; /* points of which a warning has told */
  int32_t bodies;       /* of the case */
  bool *is_solid;       /* for each, or NULL */
  const char *columns;  /* of the counts */
  wh_swarm swarm;
  wh_obstacles obstacles;
  wh_reaction reaction;
  const char *counts_file;
  wh_csv counts;
  double *row; /* of those */
  wh_printer printer;
  int32_t files; /* of VTKHDF, so far */
} wh_particles;

extern const wh_key wh_particle_keys[];

/* With other values of these keys, they are other particles. NULL ends the list. */
extern const char *const wh_particle_identity[];

whorl_status wh_particles_read(wh_component *self);

/* Collective. */
whorl_status wh_particles_open(wh_component *self);
whorl_status wh_particles_write(wh_component *self, double time);

/* Local. */
whorl_status wh_particles_count(wh_component *self, double time);

/* Collective, for all such components of a case, once they are created. The first saves or loads their
 * particles, and the second takes them from the restart file, if there is one. */
void wh_particles_archive(wh_case *c, wh_archive *archive);
whorl_status wh_particles_restart(wh_case *c, const wh_mesh *mesh);

/* Of the device, for a rank's share of the first release of each such component of the case. */
double wh_particles_bytes(const wh_case *c);

#endif
