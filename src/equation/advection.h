/* The explicit part of a step: advection, the filter, the sources, and the history of the time derivative. */
#ifndef WH_EQUATION_ADVECTION_H
#define WH_EQUATION_ADVECTION_H

#include "equation/advecting.h"
#include "equation/conditions.h"
#include "equation/open_ends.h"
#include "equation/sources.h"

/* What all equations share. */
typedef struct {
  wh_system *system;
  int32_t dealias_points; /* as in wh_flow_settings, */
  double substep_cfl;     /* and so is this */
  const double *area;     /* as in wh_substep_args */
  size_t pitch;
  wh_open_ends open_ends;
  wh_advecting advecting;
  wh_real *carried; /* what substeps have added to the history */
  int riders;       /* so many scalars may share the velocity's kernel, */
  wh_real *ahead;   /* which then leaves its terms in this split vector */
} wh_advection;

/* What one equation has of its own. */
typedef struct {
  wh_variable *u;
  bool advects;
  wh_open_field open;
  wh_filter filter;
  bool leaves_sources; /* those of the end of the step, to its caller */
  wh_sources sources;
  wh_basis basis[2];        /* by whorl_type */
  wh_real *earlier[2];      /* the explicit terms of earlier steps, times the mass */
  wh_real *held;            /* on a mesh that moves: the newest one; all three are then for a unit mass */
  wh_real *ahead;           /* its split advection term, if that has been found for this step already */
  wh_constraint constraint; /* what an explicit filter may change, */
  double jolt;              /* and by how much it did in the last step, as a root mean square */
} wh_explicit;

/* These complete one whose members up to `substep_cfl`, or up to `sources`, are set. The pool's status says
 * whether that worked. The filter is the velocity's. */
void wh_advection_create(wh_advection *advection, const wh_filter *filter, bool velocity_is_frozen,
                         int32_t scalars);
void wh_explicit_create(const wh_advection *advection, wh_explicit *part);

/* Local. Before any of them advances to `time`: advects the velocity, which is first, with those of the
 * others that can share its kernel. */
void wh_advect_ahead(const wh_advection *advection, wh_explicit *const *part, int32_t count, double time);

/* Collective. On a mesh that moves, before it does so: finds the explicit term for the step to `time`. */
void wh_explicit_hold(const wh_advection *advection, wh_explicit *part, double time);

/* Collective. Sets `term` as `earlier` keeps it, for the newest levels. Not with terms in FP32. */
void wh_explicit_recall(const wh_advection *advection, const wh_explicit *part, double time, wh_real *term);

/* Collective. For the step that ends at `time`, sets all that is known of the right-hand side, times the
 * mass, with a uniform source and fluxes added. Advances the variable, whose newest level is then its
 * extrapolation. The velocity goes last. `fluxes` may be NULL. */
void wh_explicit_advance(const wh_advection *advection, wh_explicit *part, double time,
                         const double uniform[3], const wh_conditions *fluxes, wh_real *rhs);

/* Collective. Applies any explicit filter to the result of the step to `time`, and then waits. */
whorl_status wh_explicit_filter(const wh_advection *advection, wh_explicit *part, double time);

#endif
