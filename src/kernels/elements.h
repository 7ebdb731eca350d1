/* The kernels that work element by element: they gather from vectors and write split vectors (see nodes.h).
 * Their bodies, in element/, are written once for both back ends. */
#ifndef WH_KERNELS_ELEMENTS_H
#define WH_KERNELS_ELEMENTS_H

#include "device/stream.h"
#include "kernels/basis.h"
#include "kernels/nodes.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Elements come in groups that share a class of geometry. A group holds whole batches on every back end. */
enum { WH_GROUP = 16 };
enum { WH_GROUP_AFFINE = -1, WH_GROUP_TRILINEAR = -2, WH_GROUP_EXTRUDED = -3 };

/* Values in the geometry tables. Cofactor 3a + x is J dr_a/dx, and the factors are w J grad r_a . grad r_b in
 * the order rr, ss, tt, rs, rt, st, followed by the mass w J. */
enum {
  WH_COFACTORS = 9,
  WH_METRICS = WH_COFACTORS + 1, /* and J */
  WH_FACTORS = 7,
  /* Affine: the metrics, then the factors without w. Trilinear: the vectors that multiply r, s, rs, t, rt, st
   * and rst in the element's map. Extruded: the length of dx/dt, and its inverse. */
  WH_LINEAR = 21
};

/* A batch is `lanes` elements, whose values lie side by side: table[batch][value][point][lane].
 * After the curved elements, a table has the *sections* of extruded ones, as [section][value][point of the
 * plane]: the values for a dx/dt of length 1, and without w. */
typedef struct {
  /* [element]: a WH_GROUP_ class, or WH_GROUP_EXTRUDED less its section, or its place among the curved ones.
   */
  const int32_t *group;
  int32_t curved; /* elements in curved groups */
  const void *linear;
  const void *factors, *metrics; /* of curved elements, at the nodes */
} wh_geometry;

/* What every element kernel is told. Several fields lie `stride` apart,
 * or `split_stride` in a split vector. */
typedef struct {
  int32_t first, end; /* `first` starts a group */
  int nq;
  const wh_part *read, *write;
  size_t stride, split_stride;
  wh_basis basis;
  wh_geometry geometry;
  void *scratch; /* scratch_bytes for each worker */
  size_t scratch_bytes;
  int workers;
} wh_elements;

/* y = (c[0] A + c[1] B) x. If `rows` is set, it gets nq terms an element that add up to x . y. */
typedef struct {
  wh_elements on;
  int fields;
  const double *coefficients;
  const void *x;
  void *y, *rows;
} wh_helmholtz_args;

/* How the Schwarz smoother sees an element: as a box, with a one-dimensional eigenproblem along each axis. */
typedef struct {
  int32_t problem[3];
  float scale[3], shift; /* an eigenvalue of the box is the sum of scale * eigenvalue, plus shift */
} wh_schwarz_box;

/* y = the solution on each element grown by a node a side, without those nodes. */
typedef struct {
  wh_elements on;
  const int32_t *overlap; /* as in mesh/overlap.h */
  const wh_schwarz_box *boxes;
  const float *problems; /* each: the matrix [nq + 2][mode] of eigenvectors, then the eigenvalues */
  const float *r;
  float *y;
} wh_schwarz_args;

/* Interpolation from nq to m nodes, or its transpose. `read` and `write` belong to different orders. */
typedef struct {
  wh_elements on;
  const float *x;
  float *y;
} wh_transfer_args;

/* A sum of tables of curved elements. Each holds a velocity's weighted fluxes along r, s and t. */
typedef struct {
  int count;
  const void *table[3];
  double weight[3];
} wh_flux_sum;

/* y = -C(carrier) u - filter_weight B (u - F u) for up to three fields,
 * with C integrated on the basis's m points. */
typedef struct {
  wh_elements on;
  int fields;
  const void *cofactors; /* of curved elements, at those points */
  const void *carrier;   /* NULL for the filter alone */
  wh_flux_sum fluxes;    /* if it has terms, curved elements take it in place of the carrier */
  void *new_fluxes;      /* if set, with no fields: such a table to fill from the carrier */
  const void *u;
  double filter_weight;
  void *y;
} wh_advect_args;

/* y = B curl u, or B grad u for one field. */
typedef struct {
  wh_elements on;
  const double *u;
  double *y;
} wh_curl_args;

/* y = the integral of grad q . (g - grad p), for each basis function q. */
typedef struct {
  wh_elements on;
  const double *g, *p;
  double *y;
} wh_divergence_args;

/* y = -(viscosity A + mass B) u - B grad p. */
typedef struct {
  wh_elements on;
  double viscosity, mass;
  const double *u, *p;
  double *y;
} wh_momentum_args;

/* nq terms an element: their maximum is the CFL number of a unit step,
 * and their sum the integral of |u|^2 / 2. */
typedef struct {
  wh_elements on;
  const double *u;
  double *cfl_rows, *energy_rows;
} wh_monitor_args;

/* y = (stiffness A + mass B) x, where A has the coefficient 1 + eddy_scale eddy. `diffusion` takes one field.
 * `stress` takes three, and its A is that of the full stress; in FP64 it adds B grad p, if p is set. */
typedef struct {
  wh_elements on;
  const double *coefficients; /* stiffness and mass on the device, or NULL for these two: */
  double stiffness, mass;
  double eddy_scale;
  const void *eddy, *x, *p;
  void *y, *rows;
} wh_diffusion_args;

typedef enum { WH_SMAGORINSKY, WH_VREMAN, WH_WALE, WH_SIGMA } wh_eddy_model;

/* y = B times the model's eddy viscosity, for a constant and a filter width of 1. */
typedef struct {
  wh_elements on;
  wh_eddy_model model;
  const double *u;
  double *y;
} wh_eddy_args;

/* y = B (grad u + its transpose) grad eddy. */
typedef struct {
  wh_elements on;
  const double *u, *eddy;
  double *y;
} wh_strain_args;

/* X(kernel, its arguments, the list in sizes.h of the sizes that it is specialised for) */
#define WH_ELEMENT_KERNELS_32(X)                                                                             \
  X(laplacian, wh_helmholtz_args, WH_LEVEL_SIZES)                                                            \
  X(helmholtz, wh_helmholtz_args, WH_LEVEL_SIZES)                                                            \
  X(schwarz, wh_schwarz_args, WH_LEVEL_SIZES)                                                                \
  X(diffusion, wh_diffusion_args, WH_LEVEL_SIZES)                                                            \
  X(stress, wh_diffusion_args, WH_LEVEL_SIZES)                                                               \
  X(refine, wh_transfer_args, WH_TRANSFER_SIZES)                                                             \
  X(coarsen, wh_transfer_args, WH_TRANSFER_SIZES)
#define WH_ELEMENT_KERNELS_64(X)                                                                             \
  X(laplacian, wh_helmholtz_args, WH_LEVEL_SIZES)                                                            \
  X(helmholtz, wh_helmholtz_args, WH_LEVEL_SIZES)                                                            \
  X(advect, wh_advect_args, WH_DEALIAS_SIZES)                                                                \
  X(curl, wh_curl_args, WH_LEVEL_SIZES)                                                                      \
  X(gradient, wh_curl_args, WH_LEVEL_SIZES)                                                                  \
  X(divergence, wh_divergence_args, WH_LEVEL_SIZES)                                                          \
  X(momentum, wh_momentum_args, WH_LEVEL_SIZES)                                                              \
  X(diffusion, wh_diffusion_args, WH_LEVEL_SIZES)                                                            \
  X(stress, wh_diffusion_args, WH_LEVEL_SIZES)                                                               \
  X(eddy, wh_eddy_args, WH_LEVEL_SIZES)                                                                      \
  X(strain, wh_strain_args, WH_LEVEL_SIZES)                                                                  \
  X(monitor, wh_monitor_args, WH_LEVEL_SIZES)

/* One for each back end and precision. A kernel that the list for that precision lacks is NULL. */
typedef struct {
  int lanes;
  int (*workers)(void);
  size_t (*scratch_bytes)(int nq, int m); /* a worker needs for any kernel, with m >= nq + 2 points at most */
  void (*laplacian)(whorl_stream *, const wh_helmholtz_args *); /* y = A x, for one field */
  void (*helmholtz)(whorl_stream *, const wh_helmholtz_args *);
  void (*schwarz)(whorl_stream *, const wh_schwarz_args *);
  void (*refine)(whorl_stream *, const wh_transfer_args *);
  void (*coarsen)(whorl_stream *, const wh_transfer_args *);
  void (*advect)(whorl_stream *, const wh_advect_args *);
  void (*curl)(whorl_stream *, const wh_curl_args *);
  void (*gradient)(whorl_stream *, const wh_curl_args *);
  void (*divergence)(whorl_stream *, const wh_divergence_args *);
  void (*momentum)(whorl_stream *, const wh_momentum_args *);
  void (*monitor)(whorl_stream *, const wh_monitor_args *);
  void (*diffusion)(whorl_stream *, const wh_diffusion_args *);
  void (*stress)(whorl_stream *, const wh_diffusion_args *);
  void (*eddy)(whorl_stream *, const wh_eddy_args *);
  void (*strain)(whorl_stream *, const wh_strain_args *);
} wh_element_kernels;

const wh_element_kernels *wh_element_kernels_for(const whorl_context *ctx, whorl_type type);

#ifdef __cplusplus
}
#endif
#endif
