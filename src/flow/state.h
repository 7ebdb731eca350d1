/* The inside of a flow, for the files of this folder. All functions are collective. */
#ifndef WH_FLOW_STATE_H
#define WH_FLOW_STATE_H

#include "flow/boundary.h"
#include "flow/scheme.h"
#include "sem/vector.h"
#include "solve/projection.h"
#include "solve/solver.h"

typedef struct {
  wh_advect_args args;
  double *carried; /* if sub-stepped */
} wh_advection;

/* What substeps keep of the velocity that advects. */
typedef struct {
  double *between;   /* the velocity at a time that is no level's */
  double *fluxes[3]; /* of curved elements, for each level, newest first */
  int current;       /* how many of those were made from what their levels hold */
} wh_carrier;

typedef struct wh_active_source wh_active_source;
typedef struct {
  int32_t count;
  int fields;
  double scale;
  wh_active_source *source;
} wh_sources;

typedef struct wh_patch wh_patch;
typedef struct {
  int32_t count;
  wh_patch *patch; /* the highest priority last */
} wh_patches;

/* What the explicit part of a step needs of the velocity or of a scalar. */
typedef struct {
  int fields;
  double **u, **term;
  bool advects;
  const wh_filter *filter;
  wh_basis basis;
  const wh_sources *sources;
} wh_equation;

/* The solver of the implicit part of such an equation. */
typedef struct {
  int fields;
  wh_solver_settings settings;
  double inertia;     /* the user's equation is this multiple of ours, and so are its residuals */
  double diffusivity; /* to which eddy_share times the vector *eddy is added, if there is one */
  double *const *eddy;
  double eddy_share;
  bool full_stress;
  /* The rest is its own. */
  wh_solver solver;
  double change;   /* as in wh_motion; 0 if it is not known */
  bool is_doubted; /* a solve has left more than it said, so each is checked */
} wh_implicit;

typedef struct {
  wh_scalar_settings settings; /* its formulas and arrays serve only for creation */
  double *u[3], *term[2];      /* like the velocity's; a frozen scalar has only u[0] */
  wh_basis basis;
  wh_sources sources;
  wh_patches fixed, fluxes;
  wh_implicit solver;
  wh_means means; /* at the start of the last step */
} wh_scalar;

typedef struct {
  wh_eddy_settings settings;
  double *values;
  double *weight; /* the model's constant and squared filter width, over the mass */
} wh_eddy;

typedef struct {
  wh_solver solver;
  wh_projection projection;
  double *residual; /* of the last step's pressure in this step's equation */
  double *volume;   /* on the device */
  wh_gain gain;     /* that may be taken for granted */
  double noise;     /* the acceleration that the rounding of p gives */
} wh_pressure_solver;

/* The response of one step to a unit force along the direction of the flow rate. */
typedef struct {
  double *u, *p;
  double rate;     /* of the scheme that it holds for */
  double integral; /* of its velocity along that direction, */
  double target;   /* and the one that the flow must have */
  double force[3]; /* of the last steps, newest first */
} wh_flow_rate;

/* The points of one zone, for its load; made when that is first asked for. */
typedef struct {
  const wh_surface_point *points;
  int32_t count;
} wh_surface;

/* What a step leaves on the device for wh_flow_measure. */
enum {
  WH_CFL_RATE,
  WH_ENERGY,
  WH_CHANGE,
  WH_BOUNDARY_SUMS,
  WH_STEP_SUMS = WH_BOUNDARY_SUMS + WH_IMPOSE_SUMS
};

struct wh_flow {
  wh_pool pool;
  wh_flow_settings settings; /* its formulas and arrays serve only for creation */
  wh_space *space;
  wh_box_mesh *box; /* if the direct solver may serve */
  wh_flow_state now;
  int64_t steps;
  wh_scheme scheme;
  double *u[3];    /* newest first; once a step has extrapolated, u[0] is the velocity that it solves for */
  double *term[2]; /* the explicit terms of earlier steps, times the mass */
  double *p;       /* divided by the density */
  double *shown_p;
  double *force; /* all that is known of the momentum equation, times the mass */
  double *work;  /* three fields */
  wh_boundaries boundaries;
  wh_advection advection;
  wh_carrier carrier;
  wh_pressure_solver pressure;
  wh_implicit velocity;
  wh_sources sources;
  wh_patches given_pressure, traction[3];
  int32_t wall_count, *wall_zone;
  wh_wall_args *wall; /* for each zone with a wall model */
  wh_scalar *scalar;
  wh_eddy *eddy;
  wh_user user;
  wh_points points; /* of all nodes, if a source needs them */
  wh_flow_rate flow_rate;
  wh_surface *surface; /* for each zone */
  const double *derivative;
  double *sums;
  double stiffness; /* the volume mean of diag A / B, about 6 over the square of the node spacing */
  double
      eddy_stiffness; /* with an eddy viscosity: the largest (viscosity + eddy) diag A / B at listed nodes */
};

/* A speed that is typical of the flow: its root mean square, or 1 at rest. */
double wh_flow_speed(const wh_flow *flow);

/* Sets the CFL rate and the energy, and waits for the stream. */
whorl_status wh_flow_measure(wh_flow *flow);

/* After the start and each step: renews now.rates and eddy_stiffness, if that is due. Overwrites `work`. */
whorl_status wh_renew_rates(wh_flow *flow);

/* The first steps have no extrapolation to go by. In those, and in every 32nd, solves measure their errors.
 */
bool wh_is_starting(const wh_flow *flow);
bool wh_is_checked(const wh_flow *flow);

/* What a solve of this step must reach. The share is the part of its change that an implicit one may miss. */
wh_cg_task wh_pressure_accuracy(const wh_flow *flow);
wh_cg_task wh_implicit_accuracy(const wh_flow *flow, const wh_implicit *implicit, double magnitude,
                                double *share);

wh_solve_report wh_report_solve(const wh_cg_result *result, const wh_solver_settings *settings);

whorl_status wh_flow_need_points(wh_flow *flow);

/* Where the newest vector of a scalar or an eddy viscosity is kept from step to step;
 * NULL for other fields. */
double *const *wh_flow_holder(const wh_flow *flow, wh_flow_field field);

/* With no outflow the pressure has a free constant, which is chosen to make its volume mean zero. */
whorl_status wh_pressure_offset(const wh_flow *flow, double *offset);

/* Sets the three fields of `to` to the start of the velocity,
 * or the first of them to that of a scalar. Uses `work`. */
whorl_status wh_evaluate_start(wh_flow *flow, wh_flow_field first, const wh_formula *const *formula,
                               bool by_user, double *to);

/* The pool's status says whether creation worked. Advancing sets `force`, and extrapolates into u[0]. */
void wh_advection_create(wh_flow *flow);
wh_basis wh_advection_basis(wh_flow *flow, const wh_filter *filter);
void wh_advance_explicit_terms(const wh_flow *flow, const wh_equation *equation, double time);

/* For substeps. A step first calls `update`. `at` gives the arguments for advection by the levels with these
 * weights, which hold until the next call. */
void wh_carrier_create(wh_flow *flow);
void wh_carrier_update(wh_flow *flow);
wh_advect_args wh_carrier_at(const wh_flow *flow, const double weight[3]);

/* The sources of the velocity, or of the scalar `first`, times `scale`. Those that depend on the flow are
 * added to the split vector by `react`, and the others to `force`. */
whorl_status wh_sources_create(wh_flow *flow, const wh_terms *terms, wh_flow_field first, double scale,
                               wh_sources *out);
void wh_sources_react(const wh_flow *flow, const wh_sources *sources, double time);
void wh_sources_force(const wh_flow *flow, const wh_sources *sources, double time);

/* Sets the rates of relaxation and rotation, and that of buoyancy too if `all`. Overwrites `work`. */
whorl_status wh_sources_rate(wh_flow *flow, bool all);

/* Adds a zone, on which the formula gives the values, or else the callback for `field`. `set` puts scale
 * times them into y, and `add` adds the surface integral of that. */
whorl_status wh_patches_join(wh_flow *flow, wh_patches *patches, int32_t zone, int32_t priority,
                             const wh_formula *formula, const char *field);
void wh_patches_set(const wh_patches *patches, double time, double scale, double *y);
void wh_patches_add(const wh_patches *patches, double time, double scale, double *y);

/* This rank's nodes of a zone, ascending, with their areas on all ranks and the values that were last
 * applied. The arrays are on the device. Not collective; false if the zone has not joined. */
typedef struct {
  int32_t count;
  const int32_t *node;
  const double *area, *values;
} wh_applied;
bool wh_patches_applied(const wh_patches *patches, int32_t zone, wh_applied *applied);

whorl_status wh_walls_create(wh_flow *flow, const wh_boundary *of_zone);
void wh_walls_add_traction(const wh_flow *flow, double time);                  /* to `force` */
void wh_walls_describe(const wh_flow *flow, int32_t zone, wh_load_args *load); /* the last step's stress */

whorl_status wh_scalar_create(wh_flow *flow, int32_t index);
whorl_status wh_scalars_step(wh_flow *flow, double time); /* Creating and updating overwrite `work`. */
whorl_status wh_eddy_create(wh_flow *flow, wh_eddy *eddy);
void wh_eddies_update(wh_flow *flow);

/* Turns the vorticity in `work` into that source. It is of the sum of weight[j] u[j]. */
void wh_eddy_pressure_source(const wh_flow *flow, const double weight[3]);

/* Creation overwrites `work`. A step solves for p with the source `work`, after putting the boundary values
 * into u[0] and p. */
whorl_status wh_pressure_create(wh_flow *flow);
whorl_status wh_pressure_step(wh_flow *flow, double time);

/* Imposes the boundary values, and sets pressure.residual for impose.p and the source `work`. */
void wh_pressure_residual(const wh_flow *flow, wh_impose_args impose, const wh_patches *given, double time);

/* A step for the response: from zero, with no boundary values. */
whorl_status wh_pressure_respond(wh_flow *flow, const wh_cg_task *accuracy);

/* Completes a solver whose first members are set. `solve` improves u for the source `force` - grad p until
 * `accuracy` is met; a scalar has no p. Unless it `is_usual`, many iterations are no sign of a poor method.
 * `step` does so to the accuracy of the settings. */
whorl_status wh_implicit_create(wh_flow *flow, const char *title, wh_constraint constraint,
                                wh_implicit *implicit);
whorl_status wh_implicit_solve(const wh_flow *flow, wh_implicit *implicit, const wh_cg_task *accuracy,
                               bool is_usual, const double *p, double *u, wh_cg_result *result);
whorl_status wh_implicit_step(const wh_flow *flow, wh_implicit *implicit, double magnitude, double *u,
                              wh_solve_report *report);

whorl_status wh_velocity_create(wh_flow *flow);
whorl_status wh_velocity_step(wh_flow *flow, double time);

/* The integral of the velocity along an axis over the volume, for a flow rate of 1 that way. */
whorl_status wh_flow_length(const wh_flow *flow, int axis, double *length);

/* A step applies the guess of the force. Imposing then adds the multiple of the response that gives the flow
 * rate, and overwrites `force` and `work`. */
whorl_status wh_flow_rate_create(wh_flow *flow);
double wh_flow_rate_guess(const wh_flow *flow);
whorl_status wh_flow_rate_impose(wh_flow *flow);

#endif
