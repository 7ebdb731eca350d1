/* Solves for the change of the pressure, from A p = the integral of grad q . g, less the surface terms. All
 * calls are collective. */
#ifndef WH_FLOW_PRESSURE_H
#define WH_FLOW_PRESSURE_H

#include "flow/boundary.h"
#include "flow/flow.h"
#include "solve/projection.h"

typedef struct {
  wh_system *system;
  const wh_boundaries *boundaries;
  wh_solver_settings settings;
  double density;
  wh_real *lightness;       /* if set, the operator has the coefficient 1 + this */
  const wh_real *expansion; /* if set: the divergence that the velocity is to have, */
  wh_real *effective;       /* and room for a pressure that includes its viscous terms */
  wh_real *p;               /* divided by the density */
  wh_real *earlier;         /* if the operator varies: p a step before; */
  double lightest,
      contrast; /* with a lightness: the largest coefficient, and its ratio to the least, as last measured */
  wh_patches dirichlet;
  wh_solver solver;
  wh_projection projection;

  double *volume; /* on the device */
  wh_gain gain;   /* that may be taken for granted */
  bool has_warned;
  bool has_own_constant; /* as a file gave it, and needs no offset */
  double noise;          /* the acceleration that the rounding of p gives */
} wh_pressure;

/* Completes one whose members up to `effective` are set, and registers its state. Release its solver in any
 * case. */
whorl_status wh_pressure_create(wh_pressure *pressure, const wh_condition *of_zone, wh_stand_in stand_in);

/* Puts the boundary values into impose.u and impose.p. Given pressures count as zero unless the time is a
 * number. */
void wh_pressure_impose(const wh_pressure *pressure, wh_impose_args impose, double time);

/* After that, gives the residual for impose.p and the source impose.g, which holds while the split vector
 * does. With no boundary, the source may be yet to be divided by the mass. */
wh_residual wh_pressure_residual(const wh_pressure *pressure, wh_impose_args impose, bool times_mass);

/* Before a step's residual. If the operator varies the solver iterates, and this makes p a better guess. */
whorl_status wh_pressure_predict(wh_pressure *pressure);

/* Sets a vector to the pressure as the user sees it. */
whorl_status wh_pressure_show(const wh_pressure *pressure, wh_real *shown);

/* From such a residual for its own p. `speed` is 0 at rest, and `change` is as in wh_implicit. */
whorl_status wh_pressure_step(wh_pressure *pressure, wh_residual residual, double speed, double change,
                              wh_solve_report *report);

/* With no outflow the pressure has a free constant, which is chosen to make its volume mean zero. */
whorl_status wh_pressure_offset(const wh_pressure *pressure, double *offset);

#endif
