#include "solve/solver.h"

#include "base/random.h"
#include "mesh/pieces.h"
#include "sem/vector.h"
#include <math.h>
#include <stdlib.h>

static const wh_mesh *mesh_of(const wh_solver *solver) { return solver->op.space->mesh; }

static bool may_extrude(const wh_solver *solver) {
  return !solver->options.iterative && mesh_of(solver)->product.axes > 0;
}

/* Leaves *out NULL, and says why, if a method that another can stand in for does not suit or does not fit. */
static whorl_status try_method(const wh_solver *solver, wh_method_request request, wh_method **out) {
  whorl_context *ctx = mesh_of(solver)->ctx;
  request.op = &solver->op;
  request.box = solver->options.box;
  const whorl_status st = wh_method_create(&request, out);
  const char *name = solver->options.name;
  const char *method = request.kind == WH_BY_LOW_ORDER ? "low-order multigrid" : "the direct solver";
  if (request.kind == WH_BY_JACOBI || request.kind == WH_BY_MULTIGRID) return st;
  if (request.kind == WH_BY_BOX) return st == WHORL_ERR_UNSUPPORTED ? WHORL_OK : st;
  if (st == WHORL_ERR_UNSUPPORTED)
    wh_info(ctx, "%s: %s does not suit this mesh: %s", name, method, whorl_last_error(ctx));
  else if (st == WHORL_ERR_MEMORY)
    wh_warn(ctx, "%s: %s does not fit into memory, so a slower one iterates (%s)", name, method,
            whorl_last_error(ctx));
  else
    return st;
  return WHORL_OK;
}

static void announce(const wh_solver *solver) {
  wh_info(mesh_of(solver)->ctx, "%s solver: %s", solver->options.name,
          wh_method_name(solver->method->request.kind, mesh_of(solver)));
}

void wh_solver_release(wh_solver *solver) {
  wh_method_destroy(solver->method);
  solver->method = NULL;
}

/* ---- The Laplacian ---- */

/* Counts are of the iterations that reduce the trial's residual by 1e-8. */
enum { MOST_ITERATIONS = 45 };

typedef struct {
  wh_method_kind kind;
  double cost;   /* of an iteration, against one of multigrid */
  double enough; /* a score at which this method is not worth its set-up */
} contender;

static const contender for_extruded_mesh[] = {
    {WH_BY_EXTRUSION, 1, 0}, {WH_BY_MULTIGRID, 1, 15}, {WH_BY_LOW_ORDER, 1.5, MOST_ITERATIONS}};
static const contender for_other_mesh[] = {
    {WH_BY_MULTIGRID, 1, 0}, {WH_BY_EXTRUSION, 1, 25}, {WH_BY_LOW_ORDER, 1.5, MOST_ITERATIONS}};

/* Noise with no sum, if the equation needs that. Ranks agree on the ids of listed nodes. */
static whorl_status make_trial(const wh_operator *op, double *source) {
  const wh_space *space = op->space;
  const wh_nodes *nodes = &space->numbering.nodes;
  wh_pool pool = {.ctx = space->pool.ctx};
  double *noise = wh_pool_host(&pool, space->count, sizeof *noise, "trial problem"), integral;
  whorl_status st;
  WH_TRY(wh_agree(pool.ctx, pool.status));
  for (int32_t i = 0; i < space->count; i++)
    noise[i] = wh_random(i < nodes->list_start ? (uint64_t)(pool.ctx->rank + 1) << 40 | (uint64_t)i
                                               : (uint64_t)space->numbering.id[i - nodes->list_start]);
  WH_TRY(wh_agree(pool.ctx, whorl_copy(pool.ctx, source, noise, space->count * sizeof *noise)));
  WH_TRY(wh_agree(pool.ctx, wh_integral(space, source, &integral)));
  wh_affine_set(space, (wh_affine_args){.constant = op->has_fixed_faces ? 0 : -integral / space->volume,
                                        .c = {1},
                                        .x = {source},
                                        .weight = space->mass,
                                        .y = source});
done:
  wh_pool_free(&pool);
  return st;
}

/* The cost of the trial, or what its rate so far would make of that. Too many iterations weigh tenfold. */
static whorl_status score(const wh_method *method, double cost, double *scratch, double *out) {
  const wh_space *space = method->request.op->space;
  wh_cg_task task = {.rhs = scratch, .reduction = 1e-8, .max_iterations = MOST_ITERATIONS};
  wh_cg_result r;
  task.solution = scratch + space->stride;
  WH_CHECK(wh_agree(space->pool.ctx, wh_cg_solve(method->cg, &task, &r)));
  const double digits = log10(r.first.weighted / r.last.weighted);
  *out = cost * r.iterations * (r.outcome == WH_CG_FAILED ? 10 * 8 / fmax(digits, 1e-3) : 1);
  if (getenv("K_SHOW"))
    wh_info(space->pool.ctx, "trial %d: %d iterations, %.1f digits", method->request.kind, r.iterations,
            digits);
  return WHORL_OK;
}

static whorl_status hold_trials(wh_solver *solver, double *scratch) {
  const contender *list = mesh_of(solver)->product.is_extruded ? for_extruded_mesh : for_other_mesh;
  double best = INFINITY;
  WH_CHECK(make_trial(&solver->op, scratch));
  for (const contender *c = list; c < list + 3; c++) {
    if (getenv("K_ONLY") && atoi(getenv("K_ONLY")) != (int)c->kind) continue;
    if (best <= c->enough || (c->kind == WH_BY_EXTRUSION && !may_extrude(solver))) continue;
    wh_method *method;
    double its_score = INFINITY;
    WH_CHECK(try_method(solver, (wh_method_request){.kind = c->kind, .is_laplacian = true}, &method));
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

whorl_status wh_choose_for_laplacian(wh_solver *solver, wh_pool *pool, double *scratch) {
  bool is_determined;
  WH_CHECK(wh_operator_complete(&solver->op, pool));
  WH_CHECK(wh_all_reach_marks(mesh_of(solver), solver->op.fixed_faces[0], &is_determined));
  if (!is_determined)
    return wh_fail(pool->ctx, WHORL_ERR_INPUT,
                   "the %s is not determined: the mesh has a separate piece with no outflow",
                   solver->options.name);
  if (solver->options.box && !solver->options.iterative)
    WH_CHECK(
        try_method(solver, (wh_method_request){.kind = WH_BY_BOX, .is_laplacian = true}, &solver->method));
  if (!solver->method) WH_CHECK(hold_trials(solver, scratch));
  announce(solver);
  return WHORL_OK;
}

/* ---- Helmholtz operators ---- */

/* Jacobi's iterations are in FP32, and about a tenth as dear as the others. It stands in for what does not
 * suit. */
static const struct {
  wh_method_kind kind;
  int32_t patience;
} ladder[] = {{WH_BY_BOX, INT32_MAX}, {WH_BY_JACOBI, 25},           {WH_BY_EXTRUSION, 50},
              {WH_BY_JACOBI, 150},    {WH_BY_LOW_ORDER, INT32_MAX}, {WH_BY_JACOBI, INT32_MAX}};
enum { BOX_RUNG, BEFORE_EXTRUSION, EXTRUSION_RUNG, BEFORE_LOW_ORDER, RUNGS = sizeof ladder / sizeof *ladder };

static bool may_take(const wh_solver *solver, int32_t rung) {
  if (rung == BOX_RUNG) return solver->options.box && !solver->options.iterative;
  return rung > EXTRUSION_RUNG || may_extrude(solver);
}

/* An operator that varies or couples its fields is further from what the direct solver inverts. */
int32_t wh_solver_patience(const wh_solver *solver) {
  const bool is_far = wh_operator_varies(&solver->op) || solver->op.couples_fields;
  return ladder[solver->rung == BEFORE_EXTRUSION && is_far ? BEFORE_LOW_ORDER : solver->rung].patience;
}

whorl_status wh_solver_climb(wh_solver *solver, int32_t rung, double shift) {
  const int before = solver->method ? (int)solver->method->request.kind : -1;
  if (rung == BEFORE_LOW_ORDER && before == WH_BY_EXTRUSION) rung++;
  wh_solver_release(solver);
  for (rung = rung < 0 ? 0 : rung < RUNGS ? rung : RUNGS - 1; !solver->method; rung++) {
    solver->rung = rung;
    if (may_take(solver, rung))
      WH_CHECK(try_method(solver, (wh_method_request){.kind = ladder[rung].kind, .shift = shift},
                          &solver->method));
  }
  if ((int)solver->method->request.kind != before) announce(solver);
  return WHORL_OK;
}

whorl_status wh_choose_for_helmholtz(wh_solver *solver, wh_pool *pool) {
  WH_CHECK(wh_operator_complete(&solver->op, pool));
  return wh_solver_climb(solver, BOX_RUNG, 0);
}
