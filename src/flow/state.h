/* The inside of a flow, for the files of this folder. All functions are collective. */
#ifndef WH_FLOW_STATE_H
#define WH_FLOW_STATE_H

#include "flow/boundary.h"
#include "flow/scheme.h"
#include "solve/box_inverse.h"
#include "solve/multigrid.h"
#include "solve/projection.h"

typedef struct {
  wh_advect_args args;
  double *carried, *carrier; /* if sub-stepped */
} wh_advection;

typedef struct {
  wh_multigrid *multigrid;
  wh_cg *cg;
  wh_projection projection;
  double *residual; /* of the last step's pressure in this step's equation */
  double *volume;   /* on the device */
} wh_pressure_solver;

/* The response of one step to a unit force along the direction of the flow rate. */
typedef struct {
  double *u, *p;
  double rate;     /* of the scheme that it holds for */
  double integral; /* of its velocity along that direction, */
  double target;   /* and the one that the flow must have */
} wh_flow_rate;

/* The points of one zone, for its load; made when that is first asked for. */
typedef struct {
  const wh_surface_point *points;
  int32_t count;
} wh_surface;

struct wh_flow {
  wh_pool pool;
  wh_flow_settings settings; /* without the formulas and the boundaries */
  wh_space *space;
  wh_box *box; /* if the direct solver may serve */
  wh_flow_state now;
  int64_t steps;
  wh_scheme scheme;
  double *u[3];    /* newest first; once a step has extrapolated, u[0] is the velocity that it solves for */
  double *term[2]; /* the explicit terms of earlier steps, times the mass */
  double *p;       /* divided by the density */
  double *shown_p;
  double *force;              /* all that is known of the momentum equation, times the mass */
  double *work;               /* three fields */
  double extrapolation_error; /* the weighted first residual of the last velocity solve */
  wh_boundaries boundaries;
  wh_advection advection;
  wh_pressure_solver pressure;
  wh_cg *velocity;
  wh_flow_rate flow_rate;
  wh_surface *surface; /* for each zone */
  const double *derivative;
};

/* A speed that is typical of the flow: its root mean square, or 1 at rest. */
double wh_flow_speed(const wh_flow *flow);

/* Sets the CFL rate and the energy, and waits for the stream. */
whorl_status wh_flow_measure(wh_flow *flow);

wh_solve_report wh_report_solve(const wh_cg_result *result, const wh_solver_settings *settings);

/* Sets `force`, and makes the extrapolated velocity u[0]. The pool's status says whether creation worked. */
void wh_advection_create(wh_flow *flow);
void wh_advance_explicit_terms(wh_flow *flow, double time);

/* Solves for p with the source `work`, after putting the boundary values into u[0] and p. */
whorl_status wh_pressure_create(wh_flow *flow);
void wh_pressure_release(wh_pressure_solver *solver);
whorl_status wh_pressure_step(wh_flow *flow);

/* The same for the response: from zero, with no boundary values. */
whorl_status wh_pressure_respond(wh_flow *flow, const wh_cg_task *accuracy);

/* Improves u for the source `force` - grad p, until `accuracy` is met. */
whorl_status wh_velocity_create(wh_flow *flow, const wh_boundary *of_zone);
whorl_status wh_velocity_solve(wh_flow *flow, const wh_cg_task *accuracy, const double *p, double *u,
                               wh_cg_result *result);
whorl_status wh_velocity_step(wh_flow *flow);

/* Adds the multiple of the response that gives the flow rate. Uses `force` and `work`. */
whorl_status wh_flow_rate_create(wh_flow *flow);
whorl_status wh_flow_rate_impose(wh_flow *flow);

#endif
