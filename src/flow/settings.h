/* What defines a flow. Its formulas and arrays serve only for creation. */
#ifndef WH_FLOW_SETTINGS_H
#define WH_FLOW_SETTINGS_H

#include "equation/equation.h"
#include "equation/model.h"

typedef struct {
  int32_t direction; /* 1, 2 or 3 for x, y or z; 0 for none */
  double value;
  bool is_bulk_velocity; /* else a flow rate */
} wh_flow_rate_settings;

/* The flow must have the fields "rho" and "p0", and a formula for the first. */
typedef struct {
  double gas_constant; /* 0 if the fluid is no gas */
  double p0;           /* at the start */
  int32_t temperature; /* among the scalars */
} wh_gas_settings;

/* For a flow that only counts memory: the pressure takes the box solver if it may, or else this method,
 * untried. */
typedef enum { WH_NO_STAND_IN, WH_MULTIGRID_STANDS_IN, WH_JACOBI_STANDS_IN } wh_stand_in;

typedef struct {
  int32_t order, time_order;
  bool is_single;         /* the step is in FP32 */
  int32_t dealias_points; /* Gauss points a direction, from order + 1 to WH_MAX_FINE; 0 for no dealiasing */
  double substep_cfl;     /* the target CFL number of sub-stepped advection, or 0 for extrapolation */
  double start_time;
  wh_equation_settings velocity; /* its inertia is the density, and its diffusivity the kinematic viscosity */
  const double *start_velocity[3]; /* if set, for wh_flow_place, in place of its formulas */
  const wh_real
      *advecting; /* if set, borrowed: it takes the velocity's place in advection, which is then linear */
  wh_solver_settings pressure_solver;
  wh_flow_rate_settings flow_rate;
  const wh_formula *density; /* if it varies: of the field "rho", and the inertias lack that factor */
  wh_gas_settings gas;
  int32_t scalar_count, model_count;
  const wh_equation_settings *scalar;
  const wh_model *model;
  struct {                       /* if the mesh moves */
    const wh_driver *everywhere; /* borrowed, as are those of walls; NULL if they drive it */
    double last_time;            /* as in wh_movement_settings, */
    bool is_model;               /* and so is this */
  } motion;
  wh_callbacks callbacks;
  double least_bytes; /* of a device that the whole run needs with its plainest solvers, if that is known */
  wh_stand_in stand_in;
} wh_flow_settings;

#endif
