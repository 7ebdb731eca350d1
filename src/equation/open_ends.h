/* Where fluid enters through an open boundary, advection carries in what only ds/dn = 0 defines. That
 * condition is weak, and once the Peclet number of a node on the boundary passes 1, it no longer holds the
 * solution: a mode grows. So such a node gets no advection along the normal, which the condition makes zero
 * anyway. All calls are collective. */
#ifndef WH_EQUATION_OPEN_ENDS_H
#define WH_EQUATION_OPEN_ENDS_H

#include "equation/condition.h"
#include "equation/open_ends.sweeps.h"
#include "equation/system.h"

typedef struct {
  const wh_space *space; /* NULL if no zone is open */
  wh_enter_args args;
  bool is_on;     /* from the start if pressures or forces drive the flow, and else once much has entered */
  bool is_barred; /* substeps are too long for an explicit term */
} wh_open_ends;

/* Registers the state. Open zones must stay where they are. */
whorl_status wh_open_ends_create(wh_system *system, const wh_condition *of_zone, bool has_substeps,
                                 wh_open_ends *ends);

/* What the term must know of an equation. */
typedef struct {
  double diffusivity;
  const bool *has_flux; /* as in wh_enter_args */
} wh_open_field;

/* Local. Gives the second for a scalar with these conditions. The pool's status says whether that worked. */
const bool *wh_open_ends_fluxes(const wh_open_ends *ends, wh_pool *pool, const wh_condition *of_zone);

/* Adds the term for the extrapolation `s`, if it is on; three fields are the velocity itself. Uses the split
 * vector. */
void wh_open_ends_add(const wh_open_ends *ends, const wh_real *velocity, const wh_real *s, int fields,
                      wh_open_field field, wh_real *rhs);

static inline bool wh_enters_much(const double sums[WH_OPEN_SUMS]) {
  return sums[WH_OPEN_SWIFT] > 0.1 * sums[WH_OPEN_GROSS];
}

/* Gives the sums of open_ends.sweeps.h, and sets the term on if they call for it. `diffusivity` is the least
 * of any field. */
whorl_status wh_open_ends_measure(wh_open_ends *ends, const wh_real *velocity, double diffusivity,
                                  double sums[WH_OPEN_SUMS]);

#endif
