/* With a preconditioner of its own this is the flexible method: each direction is made conjugate to the last
 * one. The host sees only the norms, once an iteration, and an iteration replays as a graph. */
#include "solve/cg_parts.h"

#include <math.h>
#include <string.h>

static bool is_direct(const wh_cg *cg) {
  return cg->problem.preconditioner.is_exact && cg->problem.type == WHORL_FLOAT32;
}
static bool is_laplacian(const wh_cg *cg) {
  return cg->problem.is_laplacian || (cg->problem.op->fields == 1 && !wh_operator_varies(cg->problem.op) &&
                                      cg->stiffness == 1 && cg->mass == 0);
}
static const double *rz(const wh_cg *cg) { return cg->scalars + (is_jacobi(cg) ? 0 : FLEXIBLE_RZ); }

/* The Laplacian's residual outlasts the solve. */
static void allocate_vectors(wh_workspace *work, wh_cg *cg) {
  const wh_cg_problem *problem = &cg->problem;
  const int fields = problem->op->fields;
  wh_cg_args *a = &cg->args;
  a->r32 = problem->preconditioner.r;
  a->z = problem->preconditioner.z;
  a->z64 = problem->preconditioner.z64;
  a->r = problem->type == WHORL_FLOAT32 ? (void *)a->r32 : problem->preconditioner.r64;
  if (!a->r)
    a->r = problem->is_laplacian ? wh_new_vector(work->space, work->pool, problem->type, fields, "residual")
                                 : wh_work_vector(work, problem->type, fields, "residual");
  if (is_direct(cg)) return;
  a->p = wh_work_vector(work, problem->type, fields, "search direction");
  a->x = wh_work_vector(work, problem->type, fields, "correction");
  if (!is_jacobi(cg)) a->q = wh_work_vector(work, problem->type, fields, "image of the search direction");
}

wh_cg *wh_cg_create(wh_workspace *work, const wh_cg_problem *problem) {
  const wh_operator *op = problem->op;
  const wh_space *space = op->space;
  wh_pool *pool = work->pool;
  const double scalars[SCALARS] = {[NODES] = (double)space->numbering.global_count, [ONE] = 1};
  wh_cg *cg = wh_pool_host(pool, 1, sizeof *cg, "conjugate gradients");
  if (!cg) return NULL;
  cg->problem = *problem;
  cg->scalars = wh_pool_upload(pool, scalars, SCALARS, sizeof(double), "scalars of conjugate gradients");
  cg->first_sums = wh_pool_pinned(pool, WH_MOST_UNWATCHED, READ_BY_HOST * sizeof(double), "first norms");
  cg->falls = wh_pool_pinned(pool, WH_MOST_UNWATCHED - 1, sizeof(double), "falls of norms");
  cg->last_sums = wh_pool_pinned(pool, READ_BY_HOST, sizeof(double), "last norms");
  cg->coefficients = wh_pool_pinned(pool, SCALARS - COEFFICIENTS, sizeof(double), "coefficients");
  cg->args = (wh_cg_args){.on = space->on_nodes, .constraint = op->constraint, .product = space->split};
  cg->args.on.variant = (op->fields == 3 ? WH_THREE_FIELDS : 0) | (is_jacobi(cg) ? WH_JACOBI : 0);
  cg->args.on.sums = cg->scalars;
  allocate_vectors(work, cg);
  if (pool->status != WHORL_OK) return NULL;
  cg->work = *work;
  /* A power of two near a node's mass keeps its inverse in FP32's range. */
  cg->args.diagonal =
      (wh_diagonal){.c = (const float *)(cg->scalars + COEFFICIENTS + 2),
                    .stiffness = problem->is_laplacian && !is_jacobi(cg) ? NULL : op->diagonal,
                    .mass = op->mass32,
                    .plain_mass = space->mass32,
                    .norm_mass = op->media ? op->media->norm_mass : space->norm_mass,
                    .unit_mass = ldexpf(1, ilogb(space->volume / scalars[NODES]))};
  wh_cg_set_operator(cg, 1, 0);
  return cg;
}

void wh_cg_release(wh_cg *cg) {
  for (int kind = 0; cg && kind < GRAPHS; kind++) wh_graph_reset(&cg->graphs[kind]);
}

void wh_cg_set_operator(wh_cg *cg, double stiffness, double mass) {
  const wh_space *space = cg->problem.op->space;
  if (stiffness == cg->stiffness && mass == cg->mass) return;
  const bool was_laplacian = is_laplacian(cg);
  wh_stream_note(space->stream,
                 whorl_stream_synchronize(space->stream)); /* the last copy of the coefficients */
  cg->stiffness = stiffness;
  cg->mass = mass;
  cg->size = is_laplacian(cg) ? 1 : wh_usual_entry(space, stiffness, mass);
  cg->coefficients[0] = stiffness / cg->size;
  cg->coefficients[1] = mass / cg->size;
  memcpy(cg->coefficients + 2, (float[]){(float)cg->coefficients[0], (float)cg->coefficients[1]},
         sizeof(double));
  wh_stream_note(space->stream, whorl_copy_async(space->stream, cg->scalars + COEFFICIENTS, cg->coefficients,
                                                 (SCALARS - COEFFICIENTS) * sizeof(double)));
  if (was_laplacian != is_laplacian(cg)) wh_cg_release(cg);
}

void wh_cg_expect(wh_cg *cg, double factor) { cg->usual_factor = fmin(factor, 0.999); }

static void read_sums(const wh_cg *cg, double *host) {
  whorl_stream *stream = cg->problem.op->space->stream;
  wh_stream_note(stream, whorl_copy_async(stream, host, cg->scalars, READ_BY_HOST * sizeof(double)));
}

static void share_sums(const wh_cg *cg, double *host) {
  wh_allreduce(cg->problem.op->space->stream, cg->scalars, WH_CG_SUMS, WHORL_OP_ADD);
  read_sums(cg, host);
}

/* The same, once the solution is there. */
static void share_with_rider(const wh_cg *cg, const wh_cg_rider *rider, double *host) {
  whorl_stream *stream = cg->problem.op->space->stream;
  wh_reduced run[WH_MOST_RUNS] = {{cg->scalars, WH_CG_SUMS, false}};
  for (int n = 1; n < WH_MOST_RUNS; n++) run[n] = rider->run[n - 1];
  if (rider->enqueue) rider->enqueue(rider->data);
  wh_allreduce_runs(stream, run);
  read_sums(cg, host);
  wh_stream_note(stream,
                 whorl_copy_async(stream, rider->host, rider->run->values, rider->count * sizeof(double)));
}

/* Rounding leaves a singular equation a part that no solution can meet. It must count in no product either:
 * the directions have arbitrary means, and the steps along them would be wrong and grow. */
static wh_ratio mean_to_remove(const wh_cg *cg) {
  return cg->problem.singular ? (wh_ratio){cg->scalars + WH_SUM_RESIDUAL, cg->scalars + NODES}
                              : (wh_ratio){0};
}

/* Under Jacobi, `fall` may stand in for the ratio of r . z to its last value. */
static void choose_direction(const wh_cg *cg, const double *fall) {
  const wh_space *space = cg->problem.op->space;
  wh_cg_args a = cg->args;
  a.has_p = cg->kind > 0;
  a.has_x = cg->kind > 1;
  if (!is_jacobi(cg)) {
    const wh_preconditioner *m = &cg->problem.preconditioner;
    if (cg->strength != USUAL)
      (cg->strength == LIGHT ? m->apply_lightly : m->apply_heavily)(m->data);
    else
      m->apply(m->data, cg->scalars + COEFFICIENTS);
    a.on.sums = cg->scalars + FLEXIBLE_RZ;
    a.on.kept = cg->scalars + EARLIER_RZ;
    a.on.ratio[1] = mean_to_remove(cg);
    WH_SWEEP(space, cg->problem.type, cg_dots, a);
    if (a.has_p) wh_allreduce(space->stream, a.on.sums, 2, WHORL_OP_ADD);
    a.on.kept = NULL;
    a.on.ratio[1] = (wh_ratio){0};
  }
  if (a.has_p) {
    a.on.ratio[0] = (wh_ratio){cg->scalars + EARLIER_RZ, cg->scalars + PQ};
    a.on.ratio[1] = fall            ? (wh_ratio){fall, cg->scalars + ONE}
                    : is_jacobi(cg) ? (wh_ratio){rz(cg), cg->scalars + EARLIER_RZ}
                                    : (wh_ratio){cg->scalars + MINUS_QZ, cg->scalars + PQ};
  }
  if (a.has_p || !is_jacobi(cg)) WH_SWEEP(space, cg->problem.type, cg_direction, a);
}

/* Goes along p. The sum of its product takes along those that are `pending`, and `host` then gets all, if it
 * is set. */
static void descend(const wh_cg *cg, wh_reduced pending, double *host) {
  const wh_space *space = cg->problem.op->space;
  const whorl_type type = cg->problem.type;
  const double *coefficients = is_laplacian(cg) ? NULL : cg->scalars + COEFFICIENTS;
  wh_operator_apply(cg->problem.op, (wh_application){.type = type,
                                                     .coefficients = coefficients,
                                                     .x = cg->args.p,
                                                     .product = cg->scalars + PQ});
  wh_allreduce_runs(space->stream, (wh_reduced[WH_MOST_RUNS]){{cg->scalars + PQ, 1, false}, pending});
  if (host) read_sums(cg, host);
  wh_cg_args update = cg->args;
  update.on.ratio[0] = (wh_ratio){rz(cg), cg->scalars + PQ};
  update.on.ratio[1] = mean_to_remove(cg);
  if (is_jacobi(cg)) update.on.kept = cg->scalars + EARLIER_RZ;
  WH_SWEEP(space, type, cg_update, update);
}

static void iterate(void *data) {
  const wh_cg *cg = data;
  if (cg->applies_once) {
    cg->problem.preconditioner.apply(cg->problem.preconditioner.data, cg->scalars + COEFFICIENTS);
    return;
  }
  choose_direction(cg, NULL);
  descend(cg, (wh_reduced){cg->scalars + FLEXIBLE_RZ, !is_jacobi(cg) && cg->kind == 0, false}, NULL);
  share_sums(cg, cg->last_sums);
}

/* The residual is orthogonal to the last direction, so each step is the best along its line, whatever the
 * falls are. Leaves the last sums on each rank. */
static void iterate_unwatched(void *data) {
  wh_cg *cg = data;
  whorl_stream *stream = cg->problem.op->space->stream;
  wh_stream_note(
      stream, whorl_copy_async(stream, cg->scalars + FALLS, cg->falls, (cg->unwatched - 1) * sizeof(double)));
  for (int n = 0; n < cg->unwatched; n++) {
    cg->kind = n < KINDS ? n : KINDS - 1;
    choose_direction(cg, cg->scalars + FALLS + n - 1);
    descend(cg, (wh_reduced){cg->scalars, WH_CG_SUMS, false}, cg->first_sums + n * READ_BY_HOST);
  }
}

static void run(wh_cg *cg, int graph, void (*enqueue)(void *data)) {
  const wh_space *space = cg->problem.op->space;
  if (!space->pool.ctx->profile && wh_network_can_record(space->pool.ctx))
    wh_graph_run(&cg->graphs[graph], space->stream, enqueue, cg);
  else
    enqueue(cg);
}

static wh_either either(whorl_type type, const void *vector) {
  return type == WHORL_FLOAT64 ? (wh_either){.wide = (double *)vector}
                               : (wh_either){.narrow = (float *)vector};
}

static wh_ends_args ends_of(const wh_cg *cg, wh_residual residual) {
  const wh_space *space = cg->problem.op->space;
  WH_ASSERT(residual.rate == 0 || wh_is_single(space));
  wh_ends_args a = {.on = cg->args.on,
                    .constraint = cg->args.constraint,
                    .diagonal = cg->args.diagonal,
                    .residual = residual,
                    .mass = residual.rate != 0 || residual.uniform.top ? space->mass : NULL,
                    .scale = 1 / cg->size,
                    .r = either(cg->problem.type, cg->args.r),
                    .p = either(cg->problem.type, cg->args.p)};
  if (a.mass && cg->problem.op->media) a.mass = cg->problem.op->media->mass[space->type];
  a.on.ratio[0] = residual.uniform;
  if (cg->args.r32) a.r.narrow = cg->args.r32;
  return a;
}

void wh_cg_form_residual(const wh_cg *cg, wh_residual residual, wh_real *r) {
  const wh_space *space = cg->problem.op->space;
  wh_ends_args a = ends_of(cg, residual);
  a.on.variant = 0;
  a.scale = 1;
  a.r = either(space->type, r);
  WH_SWEEP(space, space->type, cg_start, a);
}

/* In FP32 the residual is scaled so that the squares of corrections, which are a small part of the solution,
 * stay in range. */
static double scale_of(const wh_cg *cg, const wh_cg_task *task) {
  const wh_space *space = cg->problem.op->space;
  const double magnitude = task->magnitude > 0 ? task->magnitude : 1;
  double scale = 1 / cg->size;
  if (cg->problem.type == WHORL_FLOAT32)
    scale *= 1e6 / magnitude / (is_laplacian(cg) ? wh_usual_entry(space, 1, 0) : 1);
  return wh_is_single(space) ? fmin(scale, 1e30) : scale;
}

static bool is_in_range(const wh_cg *cg) {
  return cg->problem.type != WHORL_FLOAT32 || cg->first_sums[WH_SUM_PLAIN] < 1e30;
}

/* Forms the first residual, and waits for its sums. It is scaled again if the solution is about to grow
 * hugely. */
static whorl_status start(const wh_cg *cg, wh_ends_args *a) {
  const wh_space *space = cg->problem.op->space;
  for (int tries = 1;; tries++) {
    WH_SWEEP(space, space->type, cg_start, *a);
    share_sums(cg, cg->first_sums);
    WH_CHECK(whorl_stream_synchronize(space->stream));
    if (is_in_range(cg) || tries == MOST_RESCALINGS) return WHORL_OK;
    a->scale *= 1e-10;
  }
}

static whorl_status relax(const wh_cg *cg, const wh_cg_task *task, wh_ends_args a, wh_cg_result *result) {
  const wh_space *space = cg->problem.op->space;
  a.on.variant &= WH_THREE_FIELDS;
  a.weight = 1 / space->volume;
  WH_SWEEP(space, space->type, cg_relax, a);
  if (task->change)
    wh_stream_note(space->stream,
                   whorl_copy_async(space->stream, task->change, cg->scalars + WH_SUM_STEP, sizeof(double)));
  share_with_rider(cg, &task->rider, cg->first_sums);
  WH_CHECK(whorl_stream_synchronize(space->stream));
  *result = wh_cg_relaxed(cg, task, a.scale, 1);
  result->has_ridden = task->rider.enqueue;
  return WHORL_OK;
}

static void finish(const wh_cg *cg, const wh_cg_task *task, int iterations, bool relaxes, wh_ends_args a) {
  const wh_space *space = cg->problem.op->space;
  a.on.ratio[0] = (wh_ratio){is_jacobi(cg) ? cg->scalars + EARLIER_RZ : rz(cg), cg->scalars + PQ};
  if (iterations == 0) {
    a.on.ratio[0] = (wh_ratio){0};
    a.p = a.r;
  } else if (cg->applies_once) {
    a.on.ratio[0] = (wh_ratio){cg->scalars + ONE, cg->scalars + ONE};
    a.p = (wh_either){.wide = (double *)cg->args.z64, .narrow = (float *)cg->args.z};
  }
  if (iterations > 1) a.x = either(cg->problem.type, cg->args.x);
  if (!relaxes) a.on.variant &= WH_THREE_FIELDS;
  a.scale *= cg->size;
  a.total = task->total;
  a.image = task->image;
  a.weight = a.diagonal.unit_mass / space->volume / a.scale / a.scale;
  a.on.sums = task->change ? task->change : cg->scalars + UNREAD;
  WH_SWEEP(space, space->type, cg_finish, a);
}

/* Iterates on from `result` until that is enough, and finishes. */
static whorl_status watch(wh_cg *cg, const wh_cg_task *task, wh_ends_args a, bool trusts,
                          wh_cg_result *result) {
  const wh_space *space = cg->problem.op->space;
  bool may_be_light = cg->problem.preconditioner.apply_lightly; /* once: if that fails, it is too weak here */
  bool relaxes = false;
  while (result->iterations == 0 || !(wh_cg_judge(cg, task, result) ||
                                      (relaxes = wh_cg_ends_by_relaxing(cg, task, cg->last_sums, result)))) {
    cg->strength = may_be_light && wh_cg_is_within(LIGHT_REDUCTION, task, result) ? LIGHT
                   : wh_cg_is_slow(cg, task, result)                              ? HEAVY
                                                                                  : USUAL;
    may_be_light = may_be_light && cg->strength != LIGHT;
    result->heavy += cg->strength == HEAVY;
    cg->kind = result->iterations < KINDS ? result->iterations : KINDS - 1;
    run(cg, trusts ? ONCE : STRENGTHS * cg->kind + cg->strength, iterate);
    if (!cg->applies_once) WH_CHECK(whorl_stream_synchronize(space->stream));
    result->iterations++;
    if (!trusts) wh_cg_take_stock(cg, task, a.scale, result);
    wh_cg_learn(cg, task, a.scale, cg->last_sums, cg->last_sums[EARLIER_RZ], *result);
  }
  finish(cg, task, result->iterations, relaxes, a);
  return WHORL_OK;
}

/* With a rider it also finishes unwatched, and takes that back if it was too soon. */
static whorl_status follow_habit(wh_cg *cg, const wh_cg_task *task, wh_ends_args a, wh_cg_habit habit,
                                 wh_cg_result *result) {
  const wh_space *space = cg->problem.op->space;
  const bool relaxes = habit.relaxes && task->may_relax, rides = task->rider.enqueue;
  cg->unwatched = habit.iterations;
  memcpy(cg->falls, habit.fall, sizeof habit.fall);
  WH_SWEEP(space, space->type, cg_start, a);
  run(cg, UNWATCHED + habit.iterations - 1, iterate_unwatched);
  if (!rides) share_sums(cg, cg->last_sums);
  WH_CHECK(whorl_stream_synchronize(space->stream));
  *result = (wh_cg_result){.outcome = WH_CG_OUT_OF_RANGE};
  if (!is_in_range(cg)) return WHORL_OK;
  if (rides) {
    finish(cg, task, habit.iterations, relaxes, a);
    share_with_rider(cg, &task->rider, cg->last_sums);
    WH_CHECK(whorl_stream_synchronize(space->stream));
  }
  *result = wh_cg_first_result(cg, task, a.scale);
  for (const double *sums = cg->first_sums; result->iterations < habit.iterations; sums += READ_BY_HOST) {
    const bool is_last = ++result->iterations == habit.iterations;
    wh_cg_learn(cg, task, a.scale, is_last ? cg->last_sums : sums + READ_BY_HOST, sums[0], *result);
  }
  result->last = wh_cg_norms(cg, cg->last_sums, a.scale);
  if (rides) {
    const bool is_over = wh_cg_judge(cg, task, result);
    result->has_ridden = relaxes ? wh_cg_ends_by_relaxing(cg, task, cg->last_sums, result) : is_over;
    if (result->has_ridden) return WHORL_OK;
    wh_ends_args back = a;
    back.scale = -a.scale;
    finish(cg, task, habit.iterations, relaxes, back);
  }
  return watch(cg, task, a, false, result);
}

whorl_status wh_cg_solve(wh_cg *cg, const wh_cg_task *task, wh_cg_result *result) {
  WH_ASSERT(wh_workspace_is_free(&cg->work));
  wh_ends_args a = ends_of(cg, task->residual);
  a.solution = task->solution;
  if (wh_operator_varies(cg->problem.op)) wh_operator_renew(cg->problem.op);
  if (task->relaxes) return relax(cg, task, a, result);
  a.scale = scale_of(cg, task);
  const wh_cg_habit habit = task->habit ? *task->habit : (wh_cg_habit){0};
  if (task->habit) task->habit->iterations = 0;
  if (is_jacobi(cg) && habit.iterations > 0 &&
      habit.iterations <= fmin(task->max_iterations, WH_MOST_UNWATCHED))
    return follow_habit(cg, task, a, habit, result);
  WH_CHECK(start(cg, &a));
  *result = wh_cg_first_result(cg, task, a.scale);
  if (task->skips_within > 0 && wh_cg_is_within(task->skips_within, task, result)) {
    if (task->total) finish(cg, task, 0, false, a);
    return WHORL_OK;
  }
  const bool trusts = wh_cg_is_trusted(cg, task, result);
  cg->applies_once = trusts || is_direct(cg);
  return watch(cg, task, a, trusts, result);
}

const wh_real *wh_cg_residual(const wh_cg *cg) { return cg->args.r; }
