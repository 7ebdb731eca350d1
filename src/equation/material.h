/* An equation whose properties vary, or that has an implicit sink:
 *   inertia Du/Dt = div(conductivity grad u) + sources.
 * The inertia and the diffusivity of its settings are then reference values, the least of the start, and
 * vectors have what differs from those. All calls are collective. */
#ifndef WH_EQUATION_MATERIAL_H
#define WH_EQUATION_MATERIAL_H

#include "equation/property.h"

typedef struct {
  wh_property conductivity, capacity; /* the first is a velocity's viscosity */
  double fixed_inertia;               /* the factors that are constant */
  const wh_variable *eddy;            /* that the case names, */
  double eddy_share;                  /* and its factor */
  /* Each of these vectors is NULL where it would be trivial. */
  wh_real *inertia; /* over the reference */
  wh_variable
      excess; /* of the conductivity, with that of the eddies, as an eddy diffusivity of the reference */
  /* For a unit volume of the reference, the step gains sink (extrapolation - u). Where a model sets both
   * before each step, it gains supply - sink u. */
  wh_real *supply, *sink;
  /* For a steady search at second order: the time derivative counts 1 + delay times, so a node's own step is
   * that much shorter. */
  wh_real *delay;
  wh_real *extra_mass, *lightness, *history; /* as in wh_weigh_args */
  double uniform[3];                         /* likewise */
} wh_material;

struct wh_equation;

/* Before the equation's sources and its operator are made. It may replace the equation's eddy diffusivity. */
whorl_status wh_material_create(struct wh_equation *equation);

static inline bool wh_material_varies(const wh_material *m) { return m->inertia || m->conductivity.variable; }

/* Local. Finds what follows from the properties. */
void wh_material_combine(const struct wh_equation *equation);

/* Renews the properties, all or only those that were guessed, and what follows from them. */
whorl_status wh_material_update(struct wh_equation *equation, double time, bool only_guessed);

/* Takes new reference values from the properties as they are. */
whorl_status wh_material_refer(struct wh_equation *equation);

/* In a step, once the sources have acted: turns a right-hand side for a unit mass into the equation's.
 * `later` is for a unit volume, and may be NULL. */
void wh_material_weigh(const struct wh_equation *equation, const wh_real *later, wh_real *rhs);

#endif
