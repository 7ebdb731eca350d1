/* The kernels that work node by node. Many also finish a split vector (see nodes.h), and sum over the nodes.
 * Their bodies, in sweep/, are written once for both back ends. */
#ifndef WH_KERNELS_SWEEPS_H
#define WH_KERNELS_SWEEPS_H

#include "device/stream.h"
#include "kernels/nodes.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { WH_MAX_SUMS = 12, WH_MAX_PARTIALS = 2048, WH_TERMS = 4 };

/* A scalar that the host never sees: *top / *bottom, or 0 if there is no top or the bottom is 0. */
typedef struct {
  const double *top, *bottom;
} wh_ratio;

typedef struct {
  double partial[WH_MAX_SUMS][WH_MAX_PARTIALS];
  unsigned finished; /* zero between kernels */
} wh_sum_scratch;

/* What every sweep is told. Sums cover the nodes that this rank owns,
 * in an order that depends only on their number. */
typedef struct {
  wh_nodes nodes;
  int32_t first; /* the sweep goes from here to nodes.count */
  int variant;   /* flags that the kernel is specialised for */
  size_t stride, split_stride;
  wh_ratio ratio[2];
  double *sums;
  double *kept; /* if set, it gets sums[0] before that is replaced */
  wh_sum_scratch *scratch;
} wh_sweep;

/* What the boundary conditions leave free at each listed node. */
enum { WH_FREE, WH_FIXED, WH_FIRST_PROJECTOR };
typedef struct {
  const int32_t *rule;     /* [i - list_start]; NULL if every node is free */
  const double *projector; /* [rule - WH_FIRST_PROJECTOR][3][3], onto the free directions of a velocity */
} wh_constraint;

/* --- Vectors, in the precision of the table --- */

/* y = sum of c[j] x[j]. y may be one of them. */
typedef struct {
  wh_sweep on;
  double c[WH_TERMS];
  const void *x[WH_TERMS];
  void *y;
} wh_combine_args;

/* Sums 0 to 3 are a . x[j], and 4 to 7 are b . x[j]. */
typedef struct {
  wh_sweep on;
  const void *a, *b, *x[WH_TERMS];
} wh_dots_args;

/* Three sums: of x^2, mass x and mass x^2. */
typedef struct {
  wh_sweep on;
  const double *x, *mass;
} wh_means_args;

/* The sum of the values, or the largest. */
typedef struct {
  wh_sweep on;
  const void *values;
} wh_total_args;

/* Adds up the copies of each node in a split vector, in place. */
typedef struct {
  wh_sweep on;
  int fields;
  void *y;
} wh_collapse_args;

/* y[i] = x[index[i]]; or zero, or other[n], where the index is WH_PICK_ZERO or WH_PICK_OTHER - n. */
enum { WH_PICK_ZERO = -1, WH_PICK_OTHER = -2 };
typedef struct {
  wh_sweep on;
  const int32_t *index;
  const void *x, *other;
  void *y;
} wh_pick_args;

/* y = 1 / (c[0] x[0] + c[1] x[1]), from FP64. */
typedef struct {
  wh_sweep on;
  double c[2];
  const double *x[2];
  void *y;
} wh_invert_args;

/* --- Conjugate gradients: solve/cg.c shows how these fit together --- */

enum { WH_THREE_FIELDS = 1, WH_JACOBI = 2 };
enum { WH_SUM_PLAIN = 1, WH_SUM_WEIGHTED, WH_SUM_RESIDUAL, WH_CG_SUMS }; /* after r . z */

typedef struct {
  wh_sweep on;
  wh_constraint constraint;
  const float *inverse_mass;
  const void *inverse_diagonal; /* with WH_JACOBI */
  float *r32;                   /* otherwise the preconditioner reads this, */
  const float *z;               /* and writes this; */
  const double *z64;            /* or, if this is set, it reads r and writes this */
  void *r, *p, *q, *x;
  bool has_p, has_x;   /* they count as zero until they are first written */
  const void *product; /* the split vector of the operator applied to p */
  /* To start: r = scale (rhs + sign split). To finish: solution += x / scale, and the sum is of x^2 times
   * weight / inverse_mass. */
  const double *rhs, *split;
  double scale, sign, weight;
  double *solution;
} wh_cg_args;

/* --- Multigrid, in FP32 --- */

enum { WH_HAS_SOURCE = 1, WH_WEIGHTED = 2 }; /* variants of `residual` */
enum { WH_HAS_X = 1, WH_HAS_D = 2 };         /* variants of `smooth` */

/* `share` is 1 / (number of copies) at each listed node, or 0 where it is fixed.
 * residual: r = source - split, or r = split if there is no source; if weighted, times the share.
 * smooth: d = keep source + take share split, and x += step d. With a NULL d, that is not stored. */
typedef struct {
  wh_sweep on;
  const float *share, *split, *source;
  float *r, *d, *x;
  float keep, take, step;
} wh_level_args;

/* --- Flow, in FP64 --- */

enum { WH_SUBSTEPPED = 1 }; /* variant of `extrapolate` */

/* With the newest explicit term in `split` and the earlier ones in `term`:
 *   force = sum of ext[j] term + B (uniform + sum of bdf[j] u[j]),
 * where bdf[0] carried replaces the last sum if advection is sub-stepped.
 * Then the newest term replaces term[1], and the velocity extrapolated with `ext` replaces u[2]. */
typedef struct {
  wh_sweep on;
  double ext[3], bdf[3], uniform[3];
  const double *split, *mass, *carried;
  double *term[2], *u[3], *force;
} wh_extrapolate_args;

/* y = (source + scale split) / mass, for three fields. The source is there in the variant WH_HAS_SOURCE. */
typedef struct {
  wh_sweep on;
  const double *split, *mass, *source;
  double scale;
  double *y;
} wh_average_args;

/* What the boundary conditions say at a listed node. */
typedef struct {
  double given_area[3], symmetry_area[3]; /* integrals of the normal times the node's basis function */
  double dong[3];                         /* the unit normal divided by the width, or zero */
  int32_t slot;                           /* of its given values, or -1 if they are zero */
} wh_boundary_node;

enum { WH_FIRST_STAGE = 1, WH_LAST_STAGE = 2 }; /* variants of `substep` */

/* One stage of the classical Runge-Kutta method for du/dt = split / mass. */
typedef struct {
  wh_sweep on;
  const double *split, *mass;
  double weight, reach; /* sum += weight k, and stage = start + reach k; the last stage sets start = sum */
  double *start, *sum, *stage;
  const wh_boundary_node *nodes; /* NULL if there is no boundary */
  const double *velocity;        /* at the start of the time step, */
  double dt;                     /* and its length */
} wh_substep_args;

/* The sums of `impose`: the surface terms, and the integrals of u . n, |u . n| and |u| over given velocities.
 */
enum { WH_SUM_FLUX, WH_SUM_NET, WH_SUM_CROSSING, WH_SUM_MOVING, WH_IMPOSE_SUMS };

/* Over the listed nodes: puts the boundary values into u and p, and sets flux[i - list_start] to the surface
 * terms of the pressure equation. */
typedef struct {
  wh_sweep on;
  wh_constraint velocity, pressure;
  const wh_boundary_node *nodes;
  const double *values; /* [component][slot] */
  size_t slots;
  double rate;               /* the leading BDF coefficient over dt */
  const double *g, *earlier; /* the pressure equation's source, and the velocity of the last step */
  double *u, *p, *flux;
} wh_impose_args;

/* r = split - flux + ratio[0] mass, and zero where the pressure is fixed. */
typedef struct {
  wh_sweep on;
  wh_constraint constraint;
  const double *split, *flux, *mass;
  double *r;
} wh_pressure_residual_args;

/* p += change, and image = first_residual - last_residual, which is A change. */
typedef struct {
  wh_sweep on;
  const double *change, *first_residual, *last_residual;
  double *p, *image;
} wh_pressure_update_args;

/* --- Sources, scalars and turbulence models, in FP64 --- */

enum { WH_ADDS = 1 }; /* a variant that adds to y, where the other sets it */

/* y = constant + c[0] x[0] + c[1] x[1], times the weight in the variant WH_WEIGHTED. */
typedef struct {
  wh_sweep on;
  double constant, c[2];
  const double *x[2], *weight;
  double *y;
} wh_affine_args;

/* Over a list of distinct nodes: y[node] = scale values, or y[node] += area scale values. */
typedef struct {
  wh_sweep on;
  const int32_t *node;
  const double *values, *area;
  double scale;
  double *y;
} wh_patch_args;

/* y = weight split, for one field. */
typedef struct {
  wh_sweep on;
  const double *split, *weight;
  double *y;
} wh_eddy_mean_args;

/* For three fields: y = (source - (viscosity + eddy) split) / mass, or y += scale split / mass. */
typedef struct {
  wh_sweep on;
  const double *split, *mass, *source, *eddy;
  double viscosity, scale;
  double *y;
} wh_eddy_source_args;

/* ratio = eddy_scale eddy, and inverse = 1 / (c[0] excess (1 + ratio) stiffness + c[1] mass). */
typedef struct {
  wh_sweep on;
  const double *coefficients; /* c, on the device */
  const double *eddy, *stiffness, *mass;
  double eddy_scale, excess;
  float *ratio, *inverse;
} wh_eddy_diagonal_args;

/* Spalding's law, or the rough log law if there is a roughness. */
typedef struct {
  double kappa, b, roughness;
} wh_wall_law;

/* A point of a wall face, and the node off the wall whose velocity sets its friction. */
typedef struct {
  int32_t node;
  double height, area, normal[3];
} wh_wall_sample;

/* Over a list of distinct nodes, each with the samples from start[i] to start[i + 1]: adds their friction to
 * the first copy in `split`. */
typedef struct {
  wh_sweep on;
  const int32_t *node, *start;
  const wh_wall_sample *samples;
  wh_wall_law law;
  double viscosity;
  const double *u;
  double *split;
} wh_wall_args;

/* A point of a face on which the load is wanted. */
typedef struct {
  int32_t element;
  uint8_t index[3];
  double area[3], position[3], inverse[3][3]; /* n dA, x, and dr_a/dx */
} wh_surface_point;

/* Over such points: twelve sums, as in wh_load of flow/flow.h. */
typedef struct {
  wh_sweep on;
  const wh_surface_point *points;
  int nq;
  const wh_part *read;
  const double *derivative, *u, *p;
  const double *eddy; /* is added to the viscosity, if it is set */
  double viscosity, pressure_offset, centre[3];
  /* If a stress is applied to the zone: its nodes, ascending, with either their wall model or the stress. */
  const int32_t *list;
  int32_t listed;
  wh_wall_args wall;
  const double *traction[3];
  double traction_scale;
} wh_load_args;

/* X(kernel, its arguments, variants, sums, how they are reduced) */
#define WH_SWEEPS_TYPED(X)                                                                                   \
  X(combine, wh_combine_args, 1, 0, WH_SUM)                                                                  \
  X(dots, wh_dots_args, 1, 2 * WH_TERMS, WH_SUM)                                                             \
  X(total, wh_total_args, 1, 1, WH_SUM)                                                                      \
  X(collapse, wh_collapse_args, 1, 0, WH_SUM)                                                                \
  X(pick, wh_pick_args, 1, 0, WH_SUM)                                                                        \
  X(invert, wh_invert_args, 1, 0, WH_SUM)                                                                    \
  X(cg_start, wh_cg_args, 4, WH_CG_SUMS, WH_SUM)                                                             \
  X(cg_dots, wh_cg_args, 2, 2, WH_SUM)                                                                       \
  X(cg_direction, wh_cg_args, 4, 0, WH_SUM)                                                                  \
  X(cg_update, wh_cg_args, 4, WH_CG_SUMS, WH_SUM)                                                            \
  X(cg_finish, wh_cg_args, 2, 1, WH_SUM)
#define WH_SWEEPS_32(X)                                                                                      \
  X(residual, wh_level_args, 4, 0, WH_SUM)                                                                   \
  X(smooth, wh_level_args, 4, 0, WH_SUM)
#define WH_SWEEPS_64(X)                                                                                      \
  X(largest, wh_total_args, 1, 1, WH_LARGEST)                                                                \
  X(means, wh_means_args, 1, 3, WH_SUM)                                                                      \
  X(extrapolate, wh_extrapolate_args, 2, 0, WH_SUM)                                                          \
  X(average, wh_average_args, 2, 0, WH_SUM)                                                                  \
  X(substep, wh_substep_args, 3, 0, WH_SUM)                                                                  \
  X(impose, wh_impose_args, 1, WH_IMPOSE_SUMS, WH_SUM)                                                       \
  X(pressure_residual, wh_pressure_residual_args, 2, 0, WH_SUM)                                              \
  X(pressure_update, wh_pressure_update_args, 1, 0, WH_SUM)                                                  \
  X(extrapolate_one, wh_extrapolate_args, 2, 0, WH_SUM) /* for one field */                                  \
  X(substep_one, wh_substep_args, 3, 0, WH_SUM)                                                              \
  X(affine, wh_affine_args, 4, 0, WH_SUM)                                                                    \
  X(patch, wh_patch_args, 2, 0, WH_SUM)                                                                      \
  X(eddy_mean, wh_eddy_mean_args, 1, 0, WH_SUM)                                                              \
  X(eddy_source, wh_eddy_source_args, 2, 0, WH_SUM)                                                          \
  X(eddy_diagonal, wh_eddy_diagonal_args, 1, 0, WH_SUM)                                                      \
  X(wall, wh_wall_args, 1, 0, WH_SUM)                                                                        \
  X(load, wh_load_args, 1, 12, WH_SUM)

/* One for each back end and precision. A kernel that the lists for that precision lack is NULL. */
// NOLINTBEGIN(bugprone-macro-parentheses): a name and a type are arguments
#define WH_SWEEP_MEMBER(name, arguments, variants, sums, reduction)                                          \
  void (*name)(whorl_stream *, const arguments *);
typedef struct {
  WH_SWEEPS_TYPED(WH_SWEEP_MEMBER)
  WH_SWEEPS_32(WH_SWEEP_MEMBER)
  WH_SWEEPS_64(WH_SWEEP_MEMBER)
} wh_sweep_kernels;
// NOLINTEND(bugprone-macro-parentheses)

const wh_sweep_kernels *wh_sweep_kernels_for(const whorl_context *ctx, whorl_type type);

#ifdef __cplusplus
}
#endif
#endif
