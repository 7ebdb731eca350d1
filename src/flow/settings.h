/* What defines a flow. Where a formula is required and NULL, the user's callback gives the values. */
#ifndef WH_FLOW_SETTINGS_H
#define WH_FLOW_SETTINGS_H

#include "sem/space.h"
#include <whorl/simulation.h>

typedef enum {
  WH_NO_SLIP,
  WH_GIVEN_VELOCITY,
  WH_SYMMETRY,
  WH_OUTFLOW,
  WH_NORMAL_OUTFLOW,
  WH_SHEAR_STRESS,
  WH_WALL_MODEL
} wh_boundary_kind;

/* Whether only the normal velocity is fixed. */
static inline bool wh_slips(wh_boundary_kind kind) {
  return kind == WH_SYMMETRY || kind == WH_SHEAR_STRESS || kind == WH_WALL_MODEL;
}

/* Whether the pressure is fixed. */
static inline bool wh_is_outflow(wh_boundary_kind kind) {
  return kind == WH_OUTFLOW || kind == WH_NORMAL_OUTFLOW;
}

typedef struct {
  wh_boundary_kind kind;
  const wh_formula *velocity[3]; /* for WH_GIVEN_VELOCITY */
  int32_t priority;              /* where two given values meet, the higher one holds */
  double dong_width;             /* for outflows: velocity_scale times delta, or 0 */
  bool gives_pressure;           /* for outflows; otherwise it is zero, or Dong's */
  const wh_formula *pressure;
  const wh_formula *traction[3]; /* for WH_SHEAR_STRESS: the force on the fluid, per area */
  wh_wall_law law;               /* for WH_WALL_MODEL, */
  int32_t sample;                /* which takes the velocity this many nodes off the wall */
} wh_boundary;

typedef struct {
  /* A solve ends when it meets each tolerance that is not zero. If both are, the solver chooses. */
  double absolute_tolerance, weighted_tolerance;
  int32_t max_iterations;
  int32_t projection_size; /* earlier solutions kept for the first guess; negative: the solver chooses */
  int32_t projection_hold; /* steps before it starts to keep them */
  bool iterative;          /* forbids the direct solver */
} wh_solver_settings;

static inline bool wh_has_tolerance(const wh_solver_settings *settings) {
  return settings->absolute_tolerance > 0 || settings->weighted_tolerance > 0;
}

typedef struct {
  int32_t modes; /* 0 for no filter */
  double weight, start_time, end_time;
} wh_filter;

typedef enum {
  WH_GIVEN_SOURCE, /* value */
  WH_BUOYANCY,     /* vector (scalar - reference[0]) */
  WH_ROTATION,     /* vector x (u - reference) */
  WH_RELAXATION    /* rate vector (value - u), component by component */
} wh_source_kind;

typedef struct {
  wh_source_kind kind;
  double start_time, end_time;
  const wh_formula *value[3], *rate;
  double vector[3], reference[3];
  int32_t scalar; /* its place among the scalars */
} wh_source;

/* The explicit terms of a transport equation. */
typedef struct {
  bool frozen; /* the field does not change at all */
  bool no_advection;
  int32_t source_count;
  const wh_source *source;
} wh_terms;

typedef struct {
  enum { WH_INSULATED, WH_GIVEN_VALUE, WH_GIVEN_FLUX } kind;
  const wh_formula *value;
  int32_t priority;
} wh_scalar_boundary;

/* capacity (ds/dt + u . grad s) = div((conductivity + capacity eddy_share eddy) grad s) + sources */
typedef struct {
  const char *name;
  double capacity, conductivity;
  int32_t eddy_field; /* the number of a field, or 0 for none */
  double eddy_share;
  const wh_formula *initial;          /* NULL means zero, */
  bool user_start;                    /* unless this is set */
  const wh_scalar_boundary *boundary; /* one for each zone of the mesh */
  wh_terms terms;
  wh_filter filter;
  wh_solver_settings solver;
} wh_scalar_settings;

typedef enum { WH_POINTWISE_WIDTH, WH_AVERAGE_WIDTH, WH_LARGEST_WIDTH } wh_width_kind;

typedef struct {
  const char *name;
  wh_eddy_model model;
  double constant; /* as in the model's formula */
  wh_width_kind width;
  bool extrapolates; /* the velocity to the end of the step */
} wh_eddy_settings;

/* As in whorl_simulation_options. */
typedef struct {
  whorl_callback *start, *boundary, *source;
  void *data;
  bool on_device;
} wh_callbacks;

typedef struct {
  int32_t order, time_order;
  int32_t dealias_points; /* Gauss points a direction, from order + 1 to WH_MAX_FINE; 0 for no dealiasing */
  double substep_cfl;     /* the target CFL number of sub-stepped advection, or 0 for extrapolation */
  double viscosity;       /* kinematic */
  double density;         /* 0 means 1 */
  double start_time;
  const wh_formula *initial[3];    /* NULL means zero, */
  bool user_start;                 /* unless this is set */
  const double *start_velocity[3]; /* if set, for wh_flow_place, in place of the formulas */
  const wh_boundary *boundary;     /* one for each zone of the mesh */
  wh_terms terms;                  /* its sources are forces per mass */
  wh_filter filter;
  struct {
    int32_t direction; /* 1, 2 or 3 for x, y or z; 0 for none */
    double value;
    bool is_bulk_velocity; /* else a flow rate */
  } flow_rate;
  wh_solver_settings velocity_solver, pressure_solver;
  bool full_stress;
  int32_t eddy_field; /* with the full stress: the number of a field that adds to the viscosity, or 0 */
  int32_t scalar_count, eddy_count;
  const wh_scalar_settings *scalar;
  const wh_eddy_settings *eddy;
  wh_callbacks callbacks;
  double least_bytes; /* of a device that the whole run needs with its plainest solvers, if that is known */
  /* For a flow that only counts memory: the pressure takes the box solver if it may, or else this method,
   * untried. */
  enum { WH_NO_STAND_IN, WH_MULTIGRID_STANDS_IN, WH_JACOBI_STANDS_IN } stand_in;
} wh_flow_settings;

#endif
