/* Runs the checks, and makes the ranks agree on each outcome. */
#include "selftest/trial.h"

#include "base/sibling.h"
#include "device/runtime.h"
#include <stdio.h>
#include <whorl/selftest.h>

enum {
  EACH_ORDER = 1,
  TOGETHER = 2, /* on all ranks at once, where otherwise each works alone */
  ONLY_GPU = 4,
  COMPILES =
      8 /* kernels for its order. All orders would take many minutes, so the others take the general ones. */
};
enum { ANY_ORDER = 4 }; /* for kernels that know nothing of the order */

typedef struct {
  const char *name;
  whorl_status (*run)(wh_trial *t);
  int flags, variant;
  const char *note; /* NULL for a transport */
} check;

static const check checks[] = {
    {"affine elements", wh_check_elements, EACH_ORDER, WH_AFFINE, "operators on polynomials"},
    {"trilinear elements", wh_check_elements, EACH_ORDER, WH_TRILINEAR, "operators on polynomials"},
    {"curved elements", wh_check_elements, EACH_ORDER, WH_CURVED, "operators on polynomials"},
    {"extruded elements", wh_check_elements, EACH_ORDER, WH_EXTRUDED, "operators on polynomials"},
    {"compiled kernels", wh_check_elements, ONLY_GPU | COMPILES, WH_CURVED,
     "the same, at an order that is not built in"},
    {"multigrid transfers", wh_check_transfer, EACH_ORDER, 0, "interpolation and its transpose"},
    {"vectors", wh_check_vectors, 0, 0, "combinations and reductions"},
    {"rotated seam", wh_check_seam, 0, 0, "scalars, vectors and tensors across it"},
    {"multigrid", wh_check_multigrid_flow, EACH_ORDER, 0, "an exact flow, and its iterations"},
    {"direct solver", wh_check_direct_flow, EACH_ORDER, 0, "an exact flow, and its forces"},
    {"extruded solver", wh_check_extruded_flow, EACH_ORDER, 0, "an exact flow, and its iterations"},
    {"sub-stepping", wh_check_substepped_flow, 0, 0, "an exact flow"},
    {"turbulence models", wh_check_modelled_flow, 0, 0, "an exact flow along a wall"},
    {"2D flow", wh_check_plane_flow, EACH_ORDER, 0, "an exact flow, and its iterations"},
    {"2D turbulence models", wh_check_modelled_plane, 0, 0, "an exact flow along a wall"},
    {"axisymmetric flow", wh_check_axisymmetric_flow, 0, 0, "an exact flow with swirl"},
    {"turbulent inflow", wh_check_inflow_kernels, 0, 0, "recycling, eddies, stored planes and the trip"},
    {"gases and RANS", wh_check_materials, 0, 0, "a heated gas, and a step of SST"},
    {"penalty and filter", wh_check_stabilised_flows, 0, 0, "exact flows, which they leave alone"},
    {"stratified wall", wh_check_stratified_flows, 0, 0, "exact flows, with the dynamic model"},
    {"solids", wh_check_solids, 0, 0, "exact conduction through a wall, in both precisions"},
    {"moving meshes", wh_check_moving, 0, 0, "exact flows, in both precisions"},
    {"immersed bodies", wh_check_immersed, 0, 0, "the force on a porous block, in both precisions"},
    {"open boundaries", wh_check_open_ends, 0, 0, "a stream that enters, in both precisions"},
    {"particles", wh_check_particles, EACH_ORDER, 0, "exact paths, and the momentum that drag passes on"},
    {"single precision", wh_check_single_flows, 0, 0, "those flows"},
    {"GPU against CPU", wh_check_flows_against_cpu, ONLY_GPU, 0, "the same, disturbed, in both precisions"},
    {"census", wh_check_census, 0, 0, "the checks above launch every element kernel and sweep"},
    {"coarse-grid products", wh_check_matvec, 0, 0, "sparse and dense, and relaxation"},
    {"formulas", wh_check_formula, 0, 0, "against the host's mathematics library"},
    {"results", wh_check_results, EACH_ORDER, 0, "derived fields and moments"},
    {"tensor products", wh_check_tensor, 0, 0, "between all sizes from 1 to 16"},
    {"points", wh_check_points, EACH_ORDER | TOGETHER, 0, "search, and values of polynomials"},
    {"gather-scatter", wh_check_gather_scatter, TOGETHER, 0, "every type and operation"},
    {"transport mpi", wh_check_transport, TOGETHER, WHORL_TRANSPORT_MPI, NULL},
    {"transport gpu-mpi", wh_check_transport, TOGETHER, WHORL_TRANSPORT_GPU_MPI, NULL},
    {"transport nccl", wh_check_transport, TOGETHER, WHORL_TRANSPORT_NCCL, NULL},
    {"transport nvshmem", wh_check_transport, TOGETHER, WHORL_TRANSPORT_NVSHMEM, NULL},
};

static bool is_failure(whorl_status status) { return status != WHORL_OK && status != WHORL_ERR_UNSUPPORTED; }

static whorl_status run_orders(whorl_context *ctx, const check *c) {
  const bool each = c->flags & EACH_ORDER;
  for (int order = each ? WH_LOWEST_ORDER : ANY_ORDER; order <= (each ? WH_HIGHEST_ORDER : ANY_ORDER);
       order++) {
    wh_trial t = {ctx, {.ctx = ctx}, order, c->variant};
    ctx->device->takes_general_kernels = !(c->flags & COMPILES);
    const whorl_status status = c->run(&t);
    ctx->device->takes_general_kernels = false;
    wh_pool_free(&t.pool);
    if (each && is_failure(status)) return wh_fail(ctx, status, "at order %d: %s", order, ctx->error);
    WH_CHECK(status);
  }
  return WHORL_OK;
}

/* A failure on one rank counts before a gap on another. */
static whorl_status run_alone(whorl_context *ctx, whorl_context *alone, const check *c) {
  const whorl_status status = run_orders(alone, c);
  if (status != WHORL_OK && ctx->ranks > 1)
    wh_set_error(ctx, "on rank %d: %s", ctx->rank, alone->error);
  else if (status != WHORL_OK)
    wh_set_error(ctx, "%s", alone->error);
  WH_CHECK(wh_agree(ctx, is_failure(status) ? status : WHORL_OK));
  return wh_agree(ctx, status);
}

static void describe(const whorl_context *ctx, const check *c, char *note, size_t size) {
  if (c->flags & EACH_ORDER)
    snprintf(note, size, "%s, at orders %d to %d", c->note, WH_LOWEST_ORDER, WH_HIGHEST_ORDER);
  else if (c->note)
    snprintf(note, size, "%s", c->note);
  else if (ctx->ranks > 1)
    snprintf(note, size, "exchanges, sums and gathers among %d ranks", ctx->ranks);
  else
    snprintf(note, size, "it starts, and a rank reaches itself; nothing went between ranks");
}

whorl_status whorl_selftest_run(whorl_context *ctx, whorl_selftest_function *report, void *user) {
  whorl_context *alone;
  int failed = 0, run = 0;
  whorl_status st;
  WH_TRY(wh_agree(ctx, wh_open_sibling(ctx, MPI_COMM_SELF, ctx->backend, WHORL_TRANSPORT_MPI, &alone)));
  for (const check *c = checks; c < checks + sizeof checks / sizeof *checks; c++) {
    if (c->flags & ONLY_GPU && ctx->backend == WHORL_BACKEND_CPU) continue;
    const double start = MPI_Wtime();
    const whorl_status status = c->flags & TOGETHER ? run_orders(ctx, c) : run_alone(ctx, alone, c);
    char note[128];
    describe(ctx, c, note, sizeof note);
    const whorl_selftest_row row = {c->name, status == WHORL_OK ? note : ctx->error, status,
                                    MPI_Wtime() - start};
    if (report) report(user, &row);
    failed += is_failure(status);
    run += status != WHORL_ERR_UNSUPPORTED;
  }
  if (failed) st = wh_fail(ctx, WHORL_ERR_DEVICE, "%d of %d checks failed", failed, run);
done:
  whorl_context_destroy(alone);
  return st;
}
