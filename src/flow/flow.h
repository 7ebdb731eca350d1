/* Incompressible flow, advanced by the Pn-Pn splitting. Every function is collective, and every result is the
 * same on all ranks. */
#ifndef WH_FLOW_FLOW_H
#define WH_FLOW_FLOW_H

#include "flow/settings.h"
#include "flow/wall_values.h"
#include "solve/method.h"

typedef struct wh_flow wh_flow;

/* Fields are numbered: these four, then the scalars in the order of the case, then those of the models. */
enum { WH_FIELD_U, WH_FIELD_V, WH_FIELD_W, WH_FIELD_P, WH_FIRST_SCALAR };
typedef int32_t wh_flow_field;

/* Integrals over the boundary with Dirichlet velocities: of -u . n, |u . n| and |u|. */
typedef struct {
  double net, crossing, moving;
} wh_inflow;

/* The flow as it is now, and the solves of the step that led here. */
typedef struct {
  double time;
  double cfl_rate; /* the CFL number of a step of length 1 from here */
  double energy;   /* volume mean of |u|^2 / 2; not finite if the flow has diverged */
  wh_solve_report pressure, velocity;
  wh_solve_report scalar;     /* the first that failed, or else the longest */
  wh_flow_field scalar_field; /* whose solve that was, or which is no longer finite */
  wh_source_rates sources;
  double exchange;    /* the fastest sink in a source that couples scalars */
  double dissipation; /* viscosity |grad u|^2 / |u|^2 in the mean, renewed now and then; 0 with no boundary */
  wh_inflow inflow;   /* of a closed domain, else zero */
  bool has_light_body; /* on springs, whose viscous layer outweighs it */
  bool would_tangle;   /* the mesh would have, so the last step has failed and left all as it was */
} wh_flow_state;

/* Borrows the mesh and the names, and copies the settings with all else that they point to. */
whorl_status wh_flow_create(const wh_mesh *mesh, const wh_flow_settings *settings, wh_flow **out);
void wh_flow_destroy(wh_flow *flow); /* Accepts NULL. */

/* Takes one step, of length dt and to the time `time`, and waits for its end. */
whorl_status wh_flow_step(wh_flow *flow, double dt, double time);

/* After fields have been placed, finds the properties that vary, and fails if one is not positive. Before the
 * first step it also takes their reference values. A step does this if it has not been done. */
whorl_status wh_flow_follow_fields(wh_flow *flow);

/* Local. Says that the next step is a very short one, in which boundary values may jump. */
void wh_flow_expect_jump(wh_flow *flow);

/* Of the velocity or a scalar, as in its settings. Not collective. */
typedef struct {
  double inertia, diffusivity, conductivity, eddy_share;
} wh_references;
wh_references wh_flow_references(const wh_flow *flow, wh_flow_field field);

/* What eddies and properties that vary add to its diffusivity, over the eddy_share; or NULL. As
 * wh_flow_values. */
whorl_status wh_flow_excess(wh_flow *flow, wh_flow_field field, const double **values);

/* After fields or the time have been replaced, finds how fast the sources act. */
whorl_status wh_flow_renew_rates(wh_flow *flow);

const wh_flow_state *wh_flow_now(const wh_flow *flow);

/* How the velocity or a scalar moved in the last step. Sizes are root mean squares over the volume. */
typedef struct {
  double change;                    /* by which it differed from its extrapolation */
  double noise;                     /* a change that rounding alone may cause */
  double mean, spread;              /* a velocity's mean counts as zero */
  double diffusion, eddy_diffusion; /* the rates at which those act between nodes, in the mean */
} wh_motion;

wh_motion wh_flow_motion(const wh_flow *flow,
                         wh_flow_field field); /* Not collective. Zero if it is frozen. */

/* How well the last step has kept mass. */
typedef struct {
  double inflow, excess; /* the volume that crosses given velocities in unit time, and that which is lost */
  double unmatched; /* the same loss, as the nodes of the outflows show it; 0 unless the volume is fixed */
  bool enters_unguarded; /* much fluid comes in through an open zone, and may be unstable there */
  bool enters_freely;    /* or it may turn there, under the full stress or as it is sucked in */
  double divergent;      /* the speed of the part of the flow that is not free of divergence */
  double boundary_speed; /* the mean of the Dirichlet velocities */
  double noise;          /* a speed that means nothing beside the forces on the fluid */
} wh_balance;

/* After a step. It costs an iteration of the pressure solver. */
whorl_status wh_flow_weigh(wh_flow *flow, wh_balance *balance);

whorl_status wh_flow_given_speed(const wh_flow *flow, double *speed); /* the largest on any boundary */

/* Now and then, after a step. Warns, once, if the flow is in single precision and beyond that. */
whorl_status wh_flow_watch_rounding(wh_flow *flow);

wh_method_kind wh_flow_pressure_method(const wh_flow *flow);
bool wh_flow_multiplies_matrices(const wh_flow *flow); /* as some of its solvers do, by cuBLAS on a GPU */

/* Saves or loads all that the next steps depend on. */
struct wh_archive;
void wh_flow_archive(wh_flow *flow, struct wh_archive *archive);

/* That of the fields as others see them, which are in FP64. Its mass is set by wh_flow_need_mass, and it may
 * have no element kernels. A seam whose sides differ by a rotation is cut open in it. */
const wh_space *wh_flow_space(const wh_flow *flow);
whorl_status wh_flow_need_mass(wh_flow *flow);

/* That of the step, where such a seam is joined. Not collective. */
const wh_space *wh_flow_step_space(const wh_flow *flow);

/* If the mesh moves, gives the host its present shape, which holds until the next step: see mesh/shift.h. */
whorl_status wh_flow_show_mesh(wh_flow *flow);

/* For a flow that takes no steps, whose mesh formulas may move: gives it the shape of this time, and shows
 * that. */
whorl_status wh_flow_move_mesh(wh_flow *flow, double time);

/* Not collective. Where a rigid body is and how fast it moves, by its freedoms. */
void wh_flow_body(const wh_flow *flow, const wh_driver *driver, double position[WH_BODY_FREEDOMS],
                  double velocity[WH_BODY_FREEDOMS]);

/* Not collective. The longest step that turns no body's swing by more than `angle`, nor changes its amplitude
 * by more than `share` in a run of this span. May be infinite. */
double wh_flow_swing_step(const wh_flow *flow, double angle, double share, double span);

/* The velocity in the space of the step: now, and as far as it has them, at two earlier times that are so
 * long ago. Returns the number of levels. Not collective. */
int wh_flow_velocity_levels(const wh_flow *flow, const wh_real *level[3], double ago[2]);

/* Those of the velocity, at work. Not collective. */
struct wh_sources;
const struct wh_sources *wh_flow_sources(const wh_flow *flow);

double wh_flow_epsilon(const wh_flow *flow); /* that of the precision of its step; not collective */

/* Of a field of that space, in the precision of the step. */
void wh_flow_gradient(wh_flow *flow, const double *field, double *gradient);

/* Averages such a gradient across rotated seams: that of a true scalar, or those of all three components. */
void wh_flow_join_gradient(wh_flow *flow, int components, double *gradient);

/* These are not collective. The names are "u", "v", "w", "p", and those that the case gives. */
int32_t wh_flow_field_count(const wh_flow *flow);
int32_t wh_flow_scalar_count(const wh_flow *flow);
const char *wh_flow_field_name(const wh_flow *flow, wh_flow_field field);
wh_flow_field wh_flow_find_field(const wh_flow *flow, const char *name); /* -1 if there is none */

bool wh_flow_moves(const wh_flow *flow, wh_flow_field field); /* the velocity or a scalar is not frozen */

/* That of a scalar with solids, for equation/conjugate.h; else NULL. Not collective. */
const wh_equation *wh_flow_conjugate(const wh_flow *flow, wh_flow_field field);

/* The root mean square of a scalar's nodal values, at the start of the last step. Not collective. */
double wh_flow_scalar_size(const wh_flow *flow, wh_flow_field field);

/* A field as the user should see it: a vector of the flow's space on the device, valid until the next step.
 * The pressure includes the density, and has zero mean if no boundary fixes it. u, v and w lie
 * space->stride apart. */
whorl_status wh_flow_values(wh_flow *flow, wh_flow_field field, const double **values);

/* Copies a field to the host, as [element][k][j][i] over this rank's elements. */
whorl_status wh_flow_read(wh_flow *flow, wh_flow_field field, double *values);

/* Replaces a field by values like those that wh_flow_read gives, and leaves its earlier levels alone. */
whorl_status wh_flow_place(wh_flow *flow, wh_flow_field field, const double *values);
void wh_flow_set_time(wh_flow *flow, double time);

/* Copies a field to a vector of the step's nodes, on the host or the device. */
whorl_status wh_flow_copy_out(wh_flow *flow, wh_flow_field field, double *values);

/* Replaces a field by such a vector.
 * Of a node that ranks share, the owner's value holds. */
whorl_status wh_flow_write(wh_flow *flow, wh_flow_field field, const double *values);

/* What the fluid exerts on a zone: the integrals of p n and -2 mu S n, with n out of the fluid. Along a
 * wall with a given or modelled stress, the reaction to what the last step applied replaces the second. */
typedef struct {
  double pressure_force[3], viscous_force[3], pressure_torque[3], viscous_torque[3];
} wh_load;

whorl_status wh_flow_load(wh_flow *flow, int32_t zone, const double centre[3], wh_load *load);

/* The same on a body of the Brinkman terms, counted from 0 through all. It has only the first parts. */
whorl_status wh_flow_immersed_load(wh_flow *flow, int32_t body, const double centre[3], wh_load *load);
whorl_status wh_flow_need_points(wh_flow *flow); /* takes the memory for that beforehand */

/* Moves running means by `share` of the way to the present values, so 1 sets them. They are on the device:
 * [point][WH_WALL_VALUES] over this rank's faces of the zone, by element, face and point. `scalar` may be -1.
 */
whorl_status wh_flow_wall_values(wh_flow *flow, int32_t zone, wh_flow_field scalar, double share,
                                 double *means);

/* On a unit volume, that which held the flow rate in the last step. Not collective. */
double wh_flow_holding_force(const wh_flow *flow);

/* The integral over a zone of the flux of a scalar that the last step applied; 0 if none is given there. It
 * is the first part less the second, which is in proportion to the scalar. With solids, the zone is the
 * whole's. */
whorl_status wh_flow_applied_flux(wh_flow *flow, wh_flow_field field, int32_t zone, double part[2]);

#endif
