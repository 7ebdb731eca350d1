/* The solids that a scalar lives in, and the coefficients of its equation on the fluid and those together.
 * All are in units of the fluid's. All calls are collective. */
#ifndef WH_EQUATION_SOLID_H
#define WH_EQUATION_SOLID_H

#include "equation/system.h"
#include "sem/embedding.h"
#include "solve/media.h"

enum { WH_SOLID_LAMBDA, WH_SOLID_RHO, WH_SOLID_CP, WH_SOLID_SOURCE, WH_SOLID_FORMULAS };

enum { WH_SOLID_SINK = WH_SOLID_FORMULAS, WH_SOLID_QUANTITIES }; /* the rate at which the source falls */

extern const char *const wh_solid_keys[WH_SOLID_FORMULAS];

/* As the case gives it. */
typedef struct {
  const char *key;
  const bool *regions;                          /* a flag for each of the mesh's */
  const wh_formula *formula[WH_SOLID_FORMULAS]; /* only the source may be NULL */
} wh_solid;

/* What the fluid has at its nodes. Any vector may be NULL. */
typedef struct {
  const wh_real *eddy; /* its conductivity is 1 + eddy_scale eddy */
  double eddy_scale;
  const wh_real *extra_mass; /* as in wh_operator */
} wh_fluid_medium;

typedef struct {
  wh_system *system; /* on the whole */
  const wh_embedding *embedding;
  const char *name;
  double conductivity, inertia; /* the units */
  wh_media media;
  wh_real *mass, *source; /* of the solids alone: their capacity, and their source or NULL, times the mass */
  /* The inside. */
  int32_t count;
  struct wh_active_solid *active;
  bool varies[WH_SOLID_QUANTITIES], is_set[WH_SOLID_QUANTITIES];
  bool fluid_conducts_unevenly, has_usual;
  wh_pool points;          /* holds those of the solids, until they are needed no more */
  double *values[2];       /* room for the largest solid */
  wh_real *sink;           /* times the mass, or NULL */
  const int32_t *of_fluid; /* [copy in a split vector]: the fluid's node, or -1 */
  const float *stiffness;  /* [copy]: the diagonal of an element's A */
} wh_solids;

/* Completes one whose members up to `inertia` are set, and registers its state. Release it in any case.
 * `fluid` says only which vectors there will be. */
whorl_status wh_solids_create(wh_solids *all, int32_t count, const wh_solid *given, wh_fluid_medium fluid);
void wh_solids_release(wh_solids *all);

/* Local. Takes other units, which only a fluid with varying properties may ask for. */
void wh_solids_refer(wh_solids *all, double conductivity, double inertia);

/* Brings all up to this time, and to the scalar as formulas see it. Fails if a property is not positive. */
whorl_status wh_solids_renew(wh_solids *all, double time, wh_fluid_medium fluid);

/* The same for the conductivity alone. */
whorl_status wh_solids_renew_conductivity(wh_solids *all, double time, wh_fluid_medium fluid);

#endif
