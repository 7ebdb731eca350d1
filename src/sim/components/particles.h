/* The component `particles`, for the files that make it up. */
#ifndef WH_SIM_COMPONENTS_PARTICLES_H
#define WH_SIM_COMPONENTS_PARTICLES_H

#include "config/tables.h"
#include "io/printer.h"
#include "particles/reaction.h"
#include "sim/component.h"

typedef struct {
  wh_swarm_settings settings;
  bool has_points, is_table, is_muted;
  bool *zones; /* that release them, or NULL */
  const wh_formula *where;
  wh_swarm swarm;
  wh_reaction reaction;
  const char *counts_file;
  wh_csv counts;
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

/* Of the device, for a rank's share of the first release of each such component of the case. */
double wh_particles_bytes(const wh_case *c);

#endif
