/* What the checks of the self-test share. To add one, declare it below and list it in selftest.c. */
#ifndef WH_SELFTEST_TRIAL_H
#define WH_SELFTEST_TRIAL_H

#include "io/mesh_file.h"

enum { WH_LOWEST_ORDER = 2, WH_HIGHEST_ORDER = WH_MAX_NQ - 1 };

/* One run of a check. That returns WHORL_ERR_UNSUPPORTED only if the machine lacks what it is to check. */
typedef struct {
  whorl_context *ctx;
  wh_pool pool; /* freed when the check returns */
  int order;
  int variant; /* a class of elements, a transport or a wh_flow_variant, for the checks that take one */
} wh_trial;

/* Stops the build when a table of kernels grows, until the check beside this line covers the new entry. */
#define WH_COVERS(table, entries)                                                                            \
  _Static_assert(sizeof(table) == (entries) * sizeof(void (*)(void)),                                        \
                 "the self-test must cover all of " #table)

/* These allocate from the trial's pool, and give NULL once that has failed. */
double *wh_trial_zeros(wh_trial *t, size_t count);
double *wh_trial_noise(wh_trial *t, size_t count, uint64_t seed);                        /* in [-1, 1) */
void *wh_trial_upload(wh_trial *t, whorl_type type, const double *values, size_t count); /* NULL: zeros */

/* Fails unless each value is within tolerance times the largest expected one. NaN matches only NaN. */
whorl_status wh_trial_compare(wh_trial *t, const char *name, const double *values, const double *expected,
                              size_t count, double tolerance);

/* The same for values on the device, after the work on the context's stream. */
whorl_status wh_trial_expect(wh_trial *t, const char *name, whorl_type type, const void *values,
                             const double *expected, size_t count, double tolerance);

/* A field of a flow against a formula, in the first element. */
struct wh_flow;
whorl_status wh_trial_expect_field(wh_trial *t, struct wh_flow *flow, const char *name, const char *text,
                                   double tolerance);

/* Runs a check on a mesh in FP64 and then in FP32, and destroys each flow that it has made. */
typedef whorl_status wh_flow_check(wh_trial *t, const wh_mesh *mesh, bool is_single, struct wh_flow **flow);
whorl_status wh_trial_both_precisions(wh_trial *t, const wh_mesh_source *source, wh_flow_check *check);

/* For sums of some hundred terms. */
static inline double wh_rounding(whorl_type type) { return type == WHORL_FLOAT32 ? 2e-5 : 1e-12; }

/* A formula that lives as long as the pool. */
const wh_formula *wh_trial_formula(wh_trial *t, const char *text, const wh_constant *constants, int count);

enum { WH_EXTRUDED = WH_AFFINE + 1 }; /* curved, and along r, so that the kernels turn them */

/* Eight skewed elements of one class, or of that one, whose cofactors and Jacobian are of degree 1 along each
 * axis. */
whorl_status wh_trial_mesh(wh_trial *t, int shape, wh_mesh **out);

/* On a context of one rank: */
whorl_status wh_check_elements(wh_trial *t);
whorl_status wh_check_transfer(wh_trial *t);
whorl_status wh_check_seam(wh_trial *t);
whorl_status wh_check_vectors(wh_trial *t);
whorl_status wh_check_multigrid_flow(wh_trial *t);
whorl_status wh_check_direct_flow(wh_trial *t);
whorl_status wh_check_extruded_flow(wh_trial *t);
whorl_status wh_check_substepped_flow(wh_trial *t);
whorl_status wh_check_modelled_flow(wh_trial *t);
whorl_status wh_check_plane_flow(wh_trial *t);
whorl_status wh_check_modelled_plane(wh_trial *t);
whorl_status wh_check_axisymmetric_flow(wh_trial *t);
whorl_status wh_check_inflow_kernels(wh_trial *t);
whorl_status wh_check_materials(wh_trial *t);
whorl_status wh_check_stabilised_flows(wh_trial *t);
whorl_status wh_check_stratified_flows(wh_trial *t);
whorl_status wh_check_solids(wh_trial *t);
whorl_status wh_check_moving(wh_trial *t);
whorl_status wh_check_immersed(wh_trial *t);
whorl_status wh_check_open_ends(wh_trial *t);
whorl_status wh_check_particles(wh_trial *t);
whorl_status wh_check_single_flows(wh_trial *t);
whorl_status wh_check_flows_against_cpu(wh_trial *t);
whorl_status wh_check_census(wh_trial *t);
whorl_status wh_check_tensor(wh_trial *t);
whorl_status wh_check_matvec(wh_trial *t);
whorl_status wh_check_formula(wh_trial *t);
whorl_status wh_check_results(wh_trial *t);

/* Collective: */
whorl_status wh_check_points(wh_trial *t);
whorl_status wh_check_gather_scatter(wh_trial *t);
whorl_status wh_check_transport(wh_trial *t);

#endif
