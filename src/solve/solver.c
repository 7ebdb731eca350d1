#include "solve/solver.h"

#include "base/random.h"
#include "mesh/pieces.h"
#include "sem/vector.h"
#include "solve/separable/line.h"
#include <math.h>

static const wh_mesh *mesh_of(const wh_solver *solver) { return solver->op.space->mesh; }

/* The set-up of the solver for whole volumes may take some minutes of a few cores where iterations are slow,
 * and an hour where they fail. */
static const double cheap_operations = 2e13, dear_operations = 5e14;

enum { SPARE_VECTORS = 16 }; /* that a method leaves for the projection and for output */

static bool may_use(const wh_solver *solver, wh_method_kind kind) {
  if (mesh_of(solver)->is_plane && (kind == WH_BY_MULTIGRID || kind == WH_BY_EXTRUSION)) return false;
  if (kind != WH_BY_BOX && kind != WH_BY_EXTRUSION && kind != WH_BY_VOLUME) return true;
  return !solver->options.iterative &&
         (kind == WH_BY_BOX ? solver->options.box != NULL
                            : kind == WH_BY_VOLUME || mesh_of(solver)->product.axes > 0);
}

/* Leaves *out NULL, and says why, if a method that another can stand in for does not suit or does not fit. */
static whorl_status try_method(const wh_solver *solver, wh_method_request request, wh_method **out) {
  static const char *const title[] = {[WH_BY_EXTRUSION] = "the direct solver for extruded meshes",
                                      [WH_BY_MULTIGRID] = "multigrid",
                                      [WH_BY_LOW_ORDER] = "low-order multigrid",
                                      [WH_BY_VOLUME] = "the direct solver for whole volumes"};
  whorl_context *ctx = mesh_of(solver)->ctx;
  size_t used = 0;
  *out = NULL;
  if (!may_use(solver, request.kind)) return WHORL_OK;
  whorl_memory_used(ctx, WHORL_MEMORY_DEVICE, &used, NULL);
  request.op = &solver->op;
  request.box = solver->options.box;
  request.reserve =
      fmax(solver->options.least_bytes - (double)used,
           (double)(SPARE_VECTORS * wh_type_size(solver->op.space->type) * solver->op.space->stride));
  const whorl_status st = wh_method_create(&request, out);
  const char *name = solver->options.name, *method = title[request.kind], *cause = whorl_last_error(ctx);
  if (!method) return st == WHORL_ERR_UNSUPPORTED && request.kind == WH_BY_BOX ? WHORL_OK : st;
  if (st == WHORL_ERR_UNSUPPORTED || st == WHORL_ERR_DIVERGED)
    wh_info(ctx, "%s: %s does not suit this mesh: %s", name, method, cause);
  else if (st == WHORL_ERR_MEMORY && request.kind != WH_BY_MULTIGRID)
    wh_warn(ctx, "%s: %s does not fit into memory, so a slower one iterates: %s", name, method, cause);
  else
    return st;
  return WHORL_OK;
}

static void announce(const wh_solver *solver) {
  // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): the last resort gives a method or a fault
  const wh_method_request request = solver->method->request;
  wh_info(mesh_of(solver)->ctx, "%s solver: %s", solver->options.name,
          wh_method_name(request.kind, mesh_of(solver)));
  if (solver->method->wide)
    wh_info(mesh_of(solver)->ctx, "%s solver: this one works in double precision", solver->options.name);
}

void wh_solver_release(wh_solver *solver) {
  wh_method_destroy(solver->method);
  solver->method = NULL;
}

/* ---- The Laplacian ---- */

/* Counts are of the iterations that reduce the trial's residual by 1e-8. */
enum { MOST_ITERATIONS = 45, PENALTY = 10, HOPELESS = 300 };

/* A method's score is its count, weighed by the cost of an iteration, and by the penalty if they are too
 * many. */
typedef struct {
  wh_method_kind kind;
  double cost;
  double enough; /* a score at which this method is not worth its set-up */
  whorl_type factors;
} contender;

enum { CONTENDERS = 4 };
static const contender for_extruded_mesh[CONTENDERS] = {
    {WH_BY_EXTRUSION, 1, 0, WHORL_FLOAT64},
    {WH_BY_MULTIGRID, 1, 15, WHORL_FLOAT64},
    {WH_BY_LOW_ORDER, 1.5, MOST_ITERATIONS, WHORL_FLOAT64},
    {WH_BY_VOLUME, 20, 2 * MOST_ITERATIONS, WHORL_FLOAT64}};
static const contender for_other_mesh[CONTENDERS] = {{WH_BY_MULTIGRID, 1, 0, WHORL_FLOAT64},
                                                     {WH_BY_EXTRUSION, 1, 25, WHORL_FLOAT64},
                                                     {WH_BY_LOW_ORDER, 1.5, MOST_ITERATIONS, WHORL_FLOAT64},
                                                     {WH_BY_VOLUME, 20, 2 * MOST_ITERATIONS, WHORL_FLOAT64}};
static const contender for_plane[CONTENDERS] = {{WH_BY_VOLUME, 1, 0, WHORL_FLOAT32},
                                                {WH_BY_VOLUME, 2, 2.5, WHORL_FLOAT64},
                                                {WH_BY_LOW_ORDER, 1, 15, WHORL_FLOAT64}};

/* Noise with no sum, if the equation needs that. Ranks agree on the ids of listed nodes. */
static whorl_status make_trial(const wh_operator *op, wh_real *source) {
  const wh_space *space = op->space;
  const wh_nodes *nodes = &space->numbering.nodes;
  wh_pool pool = {.ctx = space->pool.ctx};
  double *noise = wh_pool_host(&pool, space->count, sizeof *noise, "trial problem"), integral;
  whorl_status st;
  WH_TRY(wh_agree(pool.ctx, pool.status));
  for (int32_t i = 0; i < space->count; i++)
    noise[i] = wh_random(i < nodes->list_start ? (uint64_t)(pool.ctx->rank + 1) << 40 | (uint64_t)i
                                               : (uint64_t)space->numbering.id[i - nodes->list_start]);
  const void *on_device = wh_pool_upload_as(&pool, space->type, noise, space->count, "trial problem");
  WH_TRY(wh_agree(pool.ctx, pool.status));
  wh_copy_vector(space, on_device, source);
  WH_TRY(wh_agree(pool.ctx, wh_integral(space, source, &integral)));
  wh_affine_set(space, (wh_affine_args){.constant = wh_has_free_constant(op) ? -integral / space->volume : 0,
                                        .c = {1},
                                        .x = {source},
                                        .weight = space->mass,
                                        .y = source});
done:
  wh_pool_free(&pool);
  return st;
}

/* A trial that is cut short, as any is in FP32, counts for what its rate so far would make of it. */
static whorl_status score(const wh_method *method, double cost, wh_real *scratch, double *out) {
  const wh_space *space = method->request.op->space;
  wh_cg_task task = {.residual.rhs = scratch, .reduction = 1e-8, .max_iterations = MOST_ITERATIONS};
  wh_cg_result r;
  task.solution = wh_field_of(space, scratch, 1);
  WH_CHECK(wh_agree(space->pool.ctx, wh_cg_solve(method->cg, &task, &r)));
  const double digits = log10(r.first.weighted / r.last.weighted);
  wh_cg_expect(method->cg, pow(10, -digits / r.iterations));
  *out = cost * (r.iterations + 0.3 * r.heavy) *
         (r.outcome == WH_CG_FAILED ? PENALTY * 8 / fmax(digits, 1e-3)
          : wh_is_single(space)     ? 8 / fmax(digits, 5)
                                    : 1);
  return WHORL_OK;
}

static whorl_status hold_trials(wh_solver *solver, wh_real *scratch) {
  const contender *list = mesh_of(solver)->is_plane              ? for_plane
                          : mesh_of(solver)->product.is_extruded ? for_extruded_mesh
                                                                 : for_other_mesh;
  double best = INFINITY;
  WH_CHECK(make_trial(&solver->op, scratch));
  for (const contender *c = list; c < list + CONTENDERS && c->cost > 0; c++) {
    if (best <= c->enough) continue;
    wh_method *method;
    double its_score = INFINITY;
    const wh_method_request request = {.kind = c->kind,
                                       .factors = c->factors,
                                       .is_laplacian = true,
                                       .most_operations =
                                           best > PENALTY * HOPELESS ? dear_operations : cheap_operations};
    WH_CHECK(try_method(solver, request, &method));
    const whorl_status st = method ? score(method, c->cost, scratch, &its_score) : WHORL_OK;
    if (its_score < best) {
      wh_method *const loser = solver->method;
      solver->method = method;
      method = loser;
      best = its_score;
    }
    wh_method_destroy(method);
    WH_CHECK(st);
  }
  return WHORL_OK;
}

whorl_status wh_require_determined(const wh_mesh *mesh, const uint8_t *fixed_faces, const char *name) {
  bool is_determined;
  WH_CHECK(wh_all_reach_marks(mesh, fixed_faces, &is_determined));
  if (is_determined || mesh->wavenumber != 0) return WHORL_OK;
  return wh_fail(mesh->ctx, WHORL_ERR_INPUT,
                 "the %s is not determined: the mesh has a separate piece with no outflow", name);
}

static whorl_status begin_laplacian(wh_solver *solver, wh_pool *pool) {
  WH_CHECK(wh_operator_complete(&solver->op, pool));
  WH_CHECK(wh_require_determined(mesh_of(solver), solver->op.fixed_faces[0], solver->options.name));
  return try_method(solver, (wh_method_request){.kind = WH_BY_BOX, .is_laplacian = true}, &solver->method);
}

static whorl_status take_best(wh_solver *solver, wh_real *scratch) {
  WH_CHECK(hold_trials(solver, scratch));
  const wh_method_request jacobi = {.op = &solver->op, .is_laplacian = true};
  return solver->method ? WHORL_OK : wh_method_create(&jacobi, &solver->method);
}

whorl_status wh_choose_for_laplacian(wh_solver *solver, wh_pool *pool, wh_real *scratch) {
  WH_CHECK(begin_laplacian(solver, pool));
  if (!solver->method) WH_CHECK(take_best(solver, scratch));
  announce(solver);
  return WHORL_OK;
}

/* The trials leave out a coefficient that varies, as the first did. */
whorl_status wh_choose_again(wh_solver *solver, wh_real *scratch) {
  const wh_method_kind before = solver->method->request.kind;
  wh_real *const *eddy = solver->op.eddy;
  wh_solver_release(solver);
  solver->op.eddy = NULL;
  const whorl_status st = take_best(solver, scratch);
  solver->op.eddy = eddy;
  WH_CHECK(st);
  wh_cg_release(solver->method->cg);
  if (solver->method->request.kind != before) announce(solver);
  return WHORL_OK;
}

whorl_status wh_take_for_laplacian(wh_solver *solver, wh_pool *pool, wh_method_kind kind) {
  WH_CHECK(begin_laplacian(solver, pool));
  const wh_method_request request = {.kind = kind, .op = &solver->op, .is_laplacian = true};
  return solver->method ? WHORL_OK : wh_method_create(&request, &solver->method);
}

/* ---- Helmholtz operators ---- */

/* Jacobi's iterations are in FP32, and about a tenth as dear as the others. A rung that `stands_in` is only
 * for when the one before it does not suit. Checkpoints hold the numbers of rungs. */
enum { ENDLESS = INT32_MAX };
static const struct {
  wh_method_kind kind;
  int32_t patience,
      if_far; /* the second for an operator that varies or couples its fields, as no inverse does */
  bool stands_in;
} ladder[] = {{WH_BY_JACOBI, 25, 25, false},           {WH_BY_BOX, ENDLESS, ENDLESS, false},
              {WH_BY_JACOBI, 25, 150, false},          {WH_BY_EXTRUSION, 50, 400, false},
              {WH_BY_JACOBI, 150, 150, true},          {WH_BY_LOW_ORDER, 100, 400, false},
              {WH_BY_VOLUME, ENDLESS, ENDLESS, false}, {WH_BY_LOW_ORDER, ENDLESS, ENDLESS, true},
              {WH_BY_JACOBI, ENDLESS, ENDLESS, true}};
enum { BEFORE_BOX, BOX, BEFORE_EXTRUSION, RUNGS = sizeof ladder / sizeof *ladder };

/* A node's share of the box solver's transforms grows with the length of the axes. */
int32_t wh_patience_before_box(const wh_mesh *mesh, int nq) {
  enum { NODES_AN_ITERATION = 200, LEAST = 3 };
  int32_t nodes = 0;
  for (int axis = 0; axis < 3; axis++) nodes += wh_line_nodes(&mesh->product.along[axis], nq);
  return nodes < LEAST * NODES_AN_ITERATION
             ? 0
             : (int32_t)fmin(nodes / (double)NODES_AN_ITERATION, ladder[BEFORE_BOX].patience);
}

static bool is_far(const wh_solver *solver) {
  if (solver->op.media) return solver->op.media->is_rough || solver->op.surface;
  return wh_operator_varies(&solver->op) || solver->op.couples_fields;
}

static int32_t patience_before_box(const wh_solver *solver) {
  if (!may_use(solver, WH_BY_BOX) || is_far(solver)) return 0;
  return wh_patience_before_box(mesh_of(solver), solver->op.space->reference.nq);
}

int32_t wh_solver_patience(const wh_solver *solver) {
  if (solver->rung == BEFORE_BOX) return patience_before_box(solver);
  return is_far(solver) ? ladder[solver->rung].if_far : ladder[solver->rung].patience;
}

/* A plane is as cheap to dissect as an extrusion. */
static wh_method_kind kind_on(const wh_solver *solver, int32_t rung) {
  return ladder[rung].kind == WH_BY_EXTRUSION && mesh_of(solver)->is_plane ? WH_BY_VOLUME : ladder[rung].kind;
}

static bool is_passed_over(const wh_solver *solver, int32_t rung) {
  if (rung == BEFORE_BOX) return patience_before_box(solver) == 0;
  return rung == BEFORE_EXTRUSION && !may_use(solver, kind_on(solver, rung + 1));
}

whorl_status wh_solver_take_rung(wh_solver *solver, int32_t rung, double shift) {
  const int before = solver->method ? (int)solver->method->request.kind : -1;
  wh_solver_release(solver);
  for (rung = rung < 0 ? 0 : rung < RUNGS ? rung : RUNGS - 1; !solver->method; rung++) {
    const wh_method_request request = {.kind = kind_on(solver, rung),
                                       .factors =
                                           ladder[rung].kind == WH_BY_VOLUME ? WHORL_FLOAT64 : WHORL_FLOAT32,
                                       .shift = shift,
                                       .most_operations = cheap_operations};
    solver->rung = rung;
    if (!is_passed_over(solver, rung)) WH_CHECK(try_method(solver, request, &solver->method));
  }
  if ((int)solver->method->request.kind != before) announce(solver);
  return WHORL_OK;
}

bool wh_solver_can_climb(const wh_solver *solver) {
  return solver->rung == BOX || wh_solver_patience(solver) < ENDLESS;
}

whorl_status wh_solver_climb(wh_solver *solver, double shift) {
  WH_ASSERT(wh_solver_can_climb(solver));
  return wh_solver_take_rung(solver, solver->rung + 1 + ladder[solver->rung + 1].stands_in, shift);
}

whorl_status wh_choose_for_helmholtz(wh_solver *solver, wh_pool *pool) {
  WH_CHECK(wh_operator_complete(&solver->op, pool));
  return wh_solver_take_rung(solver, 0, 0);
}
