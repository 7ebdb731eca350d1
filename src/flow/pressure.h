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
  double *p; /* divided by the density */
  wh_patches dirichlet;
  wh_solver solver;
  wh_projection projection;
  double *residual; /* of the last step's pressure in this step's equation */
  double *volume;   /* on the device */
  wh_gain gain;     /* that may be taken for granted */
  double noise;     /* the acceleration that the rounding of p gives */
} wh_pressure;

/* Completes one whose members up to `density` are set, and registers its state. Release its solver in any
 * case. */
whorl_status wh_pressure_create(wh_pressure *pressure, const wh_condition *of_zone, wh_stand_in stand_in);

/* Puts the boundary values into impose.u and impose.p, and sets `residual` for that p and the source
 * impose.g. Given pressures count as zero unless the time is a number. */
void wh_pressure_residual(const wh_pressure *pressure, wh_impose_args impose, double time);

/* For the velocity, which has been advanced and gets its boundary values. `speed` is 0 at rest. */
whorl_status wh_pressure_step(wh_pressure *pressure, const wh_equation *velocity, wh_impose_args impose,
                              double time, double speed, wh_solve_report *report);

/* With no outflow the pressure has a free constant, which is chosen to make its volume mean zero. */
whorl_status wh_pressure_offset(const wh_pressure *pressure, double *offset);

#endif
