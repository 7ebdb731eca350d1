/* Incompressible flow, advanced by the Pn-Pn splitting. Every function is collective, and every result is the
 * same on all ranks. */
#ifndef WH_FLOW_FLOW_H
#define WH_FLOW_FLOW_H

#include "sem/space.h"

typedef struct wh_flow wh_flow;

typedef enum { WH_NO_SLIP, WH_GIVEN_VELOCITY, WH_SYMMETRY, WH_OUTFLOW, WH_NORMAL_OUTFLOW } wh_boundary_kind;

typedef struct {
  wh_boundary_kind kind;
  const wh_formula *velocity[3]; /* for WH_GIVEN_VELOCITY */
  int32_t priority;              /* where two given velocities meet, the higher one holds */
  double dong_width;             /* for outflows: velocity_scale times delta, or 0 for zero pressure */
} wh_boundary;

typedef struct {
  /* A solve ends when it meets each tolerance that is not zero. If both are, the solver chooses. */
  double absolute_tolerance, weighted_tolerance;
  int32_t max_iterations;
  int32_t projection_size; /* earlier solutions kept for the first guess; negative: the solver chooses */
  int32_t projection_hold; /* steps before it starts to keep them */
  bool iterative;          /* forbids the direct solver */
} wh_solver_settings;

typedef struct {
  int32_t order, time_order;
  int32_t dealias_points; /* Gauss points a direction, from order + 1 to WH_MAX_FINE; 0 for no dealiasing */
  double substep_cfl;     /* the target CFL number of sub-stepped advection, or 0 for extrapolation */
  double viscosity;       /* kinematic; the density is 1 */
  double start_time;
  const wh_formula *initial[3];    /* NULL means zero */
  const double *start_velocity[3]; /* if set, for wh_flow_place, in place of the formulas */
  const wh_boundary *boundary;     /* one for each zone of the mesh */
  struct {
    int32_t modes; /* 0 for no filter */
    double weight, start_time, end_time;
  } filter;
  struct {
    int32_t direction; /* 1, 2 or 3 for x, y or z; 0 for none */
    double value;
    bool is_bulk_velocity; /* else a flow rate */
  } flow_rate;
  wh_solver_settings velocity_solver, pressure_solver;
} wh_flow_settings;

typedef struct {
  int32_t iterations;
  bool converged;
  double first_residual, last_residual; /* in the norm of the tolerance */
} wh_solve_report;

/* The flow as it is now, and the solves of the step that led here. */
typedef struct {
  double time;
  double cfl_rate; /* the CFL number of a step of length 1 from here */
  double energy;   /* volume mean of |u|^2 / 2; not finite if the flow has diverged */
  wh_solve_report pressure, velocity;
} wh_flow_state;

/* Borrows the mesh and copies the settings with all they point to. */
whorl_status wh_flow_create(const wh_mesh *mesh, const wh_flow_settings *settings, wh_flow **out);
void wh_flow_destroy(wh_flow *flow); /* Accepts NULL. */

/* Takes one step, of length dt and to the time `time`, and waits for its end. */
whorl_status wh_flow_step(wh_flow *flow, double dt, double time);

const wh_flow_state *wh_flow_now(const wh_flow *flow);

/* Saves or loads all that the next steps depend on. */
struct wh_archive;
void wh_flow_archive(wh_flow *flow, struct wh_archive *archive);

const wh_space *wh_flow_space(const wh_flow *flow);

/* Fields are numbered: these four, then the scalars in the order of the case, then the eddy viscosities. */
enum { WH_FIELD_U, WH_FIELD_V, WH_FIELD_W, WH_FIELD_P, WH_FIRST_SCALAR };
typedef int32_t wh_flow_field;

/* These are not collective. The names are "u", "v", "w", "p", and those that the case gives. */
int32_t wh_flow_field_count(const wh_flow *flow);
int32_t wh_flow_scalar_count(const wh_flow *flow);
const char *wh_flow_field_name(const wh_flow *flow, wh_flow_field field);
wh_flow_field wh_flow_find_field(const wh_flow *flow, const char *name); /* -1 if there is none */

/* A field as the user should see it: a vector of the flow's space on the device, valid until the next step.
 * The pressure includes the density, and has zero mean if no boundary fixes it. u, v and w lie
 * space->stride apart. Between steps, anyone may use the space's split vector, rows and sums, and so may
 * this. */
whorl_status wh_flow_values(wh_flow *flow, wh_flow_field field, const double **values);

/* Copies a field to the host, as [element][k][j][i] over this rank's elements. */
whorl_status wh_flow_read(wh_flow *flow, wh_flow_field field, double *values);

/* Replaces a field by values like those that wh_flow_read gives, and leaves its earlier levels alone. */
whorl_status wh_flow_place(wh_flow *flow, wh_flow_field field, const double *values);
void wh_flow_set_time(wh_flow *flow, double time);

/* What the fluid exerts on a zone: the integrals of p n and -2 mu S n, with n out of the fluid. */
typedef struct {
  double pressure_force[3], viscous_force[3], pressure_torque[3], viscous_torque[3];
} wh_load;

whorl_status wh_flow_load(wh_flow *flow, int32_t zone, const double centre[3], wh_load *load);

#endif
