#include "motion/movement.h"

#include "mesh/shift.h"
#include "motion/drive.h"
#include "motion/extension.h"
#include <string.h>

_Static_assert(WH_SHAPE_EXTRA + WH_TRACE_SUMS <= WH_SHAPE_SUMS,
               "the check of the modes goes with the shape's sums");

static size_t shape_bytes(const wh_movement *m) { return 3 * m->space->stride * sizeof(double); }

whorl_status wh_movement_show(wh_movement *m) {
  const wh_mesh *mesh = m->space->mesh;
  const bool is_stale = m->shown_moves != mesh->shift->moves;
  if (is_stale)
    WH_CHECK(wh_agree(mesh->ctx, whorl_copy(mesh->ctx, m->shown, m->space->displacement, shape_bytes(m))));
  if (is_stale || mesh->shift->values != m->shown) wh_shift_mesh(mesh, m->shown);
  m->shown_moves = mesh->shift->moves;
  return WHORL_OK;
}

void wh_movement_show_solvers(const wh_movement *m) {
  if (m->space->mesh->shift->values != m->for_solvers) wh_shift_mesh(m->space->mesh, m->for_solvers);
}

whorl_status wh_movement_keep_shape(wh_movement *m) {
  WH_CHECK(wh_movement_show(m));
  memcpy(m->for_solvers, m->shown, shape_bytes(m));
  wh_shift_mesh(m->space->mesh, m->for_solvers);
  return WHORL_OK;
}

whorl_status wh_movement_recall_shape(wh_movement *m) {
  whorl_context *ctx = m->pool->ctx;
  wh_movement_show_solvers(m);
  WH_CHECK(wh_agree(ctx, whorl_copy(ctx, m->reshaper.displacement, m->for_solvers, shape_bytes(m))));
  return wh_reshape(&m->reshaper);
}

static void append(wh_mode_sum *to, const wh_mode_sum *from) {
  for (int k = 0; k < from->count; k++, to->count++) {
    to->mode[to->count] = from->mode[k];
    for (int n = 0; n < 2; n++) to->weight[n][to->count] = from->weight[n][k];
  }
}

static void superpose(const wh_movement *m, double time) {
  const wh_space *space = m->space;
  wh_superpose_args args = {.on = wh_sweep_over(space, space->count),
                            .sum = wh_modes_at(&m->modes, time),
                            .is_narrow = wh_is_single(space),
                            .displacement = m->reshaper.displacement,
                            .velocity = m->reshaper.velocity};
  for (int32_t i = 0; i < m->bodies.count && !m->is_model; i++) {
    const wh_body_freedom *freedom = m->bodies.freedom + i;
    const wh_mode_sum own = wh_body_sum(freedom, freedom->history.velocity[0]);
    if (args.sum.count + own.count > WH_MOST_MODES) {
      WH_SWEEP(space, WHORL_FLOAT64, superpose, args);
      args.adds = true;
      args.sum.count = 0;
    }
    append(&args.sum, &own);
  }
  WH_SWEEP(space, WHORL_FLOAT64, superpose, args);
}

static whorl_status extend_formulas(const wh_movement *m) {
  return m->driver_of ? wh_extend_modes(m->space, m->driver_of, m->drivers, m->modes.modes, m->modes.mode)
                      : WHORL_OK;
}

/* Finds the node at which the Jacobian has fallen most. */
static whorl_status name_tangle(wh_movement *m, double time) {
  const wh_space *space = m->space;
  const wh_mesh *mesh = space->mesh, rest = wh_mesh_at_rest(mesh);
  const int nq = space->reference.nq, nodes = nq * nq * nq;
  struct {
    double share;
    int rank;
  } least = {INFINITY, mesh->ctx->rank};
  int32_t worst = 0, node = 0;
  WH_CHECK(wh_movement_show(m));
  for (int32_t e = 0; e < mesh->count; e++) {
    wh_metrics now[WH_MAX_NODES], first[WH_MAX_NODES];
    wh_element_metrics(mesh, e, &space->reference, now);
    wh_element_metrics(&rest, e, &space->reference, first);
    for (int n = 0; n < nodes; n++)
      if (now[n].jacobian / first[n].jacobian < least.share)
        least.share = now[n].jacobian / first[n].jacobian, worst = e, node = n;
  }
  MPI_Allreduce(MPI_IN_PLACE, &least, 1, MPI_DOUBLE_INT, MPI_MINLOC, mesh->ctx->comm);
  double xyz[3 * WH_MAX_NODES], where[4] = {0};
  if (least.rank == mesh->ctx->rank && mesh->count > 0) {
    wh_mesh_nodes(mesh, worst, nq, xyz);
    for (int x = 0; x < 4; x++) where[x] = x < 3 ? xyz[x * nodes + node] : (double)mesh->element[worst].id;
  }
  MPI_Bcast(where, 4, MPI_DOUBLE, least.rank, mesh->ctx->comm);
  m->is_tangled = true;
  return wh_fail(
      mesh->ctx, WHORL_ERR_DIVERGED,
      "element %.0f is about to tangle: at time %g its Jacobian would be %.2g times that at rest, at (%.6g, %.6g, %.6g)",
      where[3] + 1, time, least.share, where[0], where[1], where[2]);
}

/* A piston may squeeze all elements alike, but not without end. */
static bool is_sound(const wh_reshaper *r) {
  const double squeezed = fmin(r->host_sums[WH_SHAPE_VOLUME] / r->first_volume, 1);
  return squeezed > 0 && 1 - r->host_sums[WH_SHAPE_FALL] > fmax(0.02 * squeezed, 1e-3);
}

whorl_status wh_movement_place(wh_movement *m, double time, double step, bool is_thorough) {
  const bool checks = m->has_formulas && !m->is_model;
  m->is_tangled = false;
  if (checks) wh_modes_check(&m->modes, time, is_thorough, m->reshaper.sums + WH_SHAPE_EXTRA);
  superpose(m, time);
  WH_CHECK(wh_reshape(&m->reshaper));
  if (checks && !wh_modes_fit(&m->modes, m->reshaper.host_sums + WH_SHAPE_EXTRA, step)) {
    WH_CHECK(wh_modes_renew(&m->modes, time, step));
    WH_CHECK(extend_formulas(m));
    superpose(m, time);
    WH_CHECK(wh_reshape(&m->reshaper));
  }
  return is_sound(&m->reshaper) ? WHORL_OK : name_tangle(m, time);
}

static whorl_status load_plan(wh_movement *m, const double *plan) {
  const wh_mode_plan *own = &m->modes.plan;
  if (!m->has_formulas || (plan[0] == own->time && plan[1] == own->span && plan[2] == own->step))
    return WHORL_OK;
  WH_CHECK(wh_modes_follow(&m->modes, (wh_mode_plan){plan[0], plan[1], plan[2], plan[3]}));
  return extend_formulas(m);
}

static void load_shape(wh_movement *m) {
  int differs = 0;
  for (size_t n = 0; n < 3 * m->space->stride; n++)
    differs |= n % m->space->stride < (size_t)m->space->count && m->shown[n] != m->for_solvers[n];
  MPI_Allreduce(MPI_IN_PLACE, &differs, 1, MPI_INT, MPI_LOR, m->pool->ctx->comm);
  m->has_loaded_shape = differs;
  m->shown_moves = -1;
  memcpy(m->for_solvers, m->shown, shape_bytes(m));
  wh_shift_mesh(m->space->mesh, m->for_solvers);
}

static void describe(void *data, wh_archive *archive) {
  wh_movement *m = data;
  const bool loads = wh_archive_loads(archive);
  wh_archive_real(archive, "start", &m->modes.start);
  double plan[] = {m->modes.plan.time, m->modes.plan.span, m->modes.plan.step, m->modes.plan.is_tight};
  if (wh_archive_reals(archive, "plan", plan, 4) && loads) wh_archive_note(archive, load_plan(m, plan));
  if (wh_archive_vector(archive, "shape_of_solvers", &m->reshaper.wide, 3,
                        (wh_real *)(loads ? m->shown : m->for_solvers)) &&
      loads)
    load_shape(m);
}

whorl_status wh_movement_create(wh_space *space, wh_pool *pool, wh_state *state,
                                const wh_movement_settings *settings, wh_movement *m) {
  wh_shift *shift = space->mesh->shift;
  double *first;
  *m = (wh_movement){.space = space,
                     .pool = pool,
                     .is_model = settings->is_model,
                     .shown = wh_pool_pinned(pool, space->stride, 3 * sizeof(double), "displacement"),
                     .for_solvers = wh_pool_host(pool, space->stride, 3 * sizeof(double), "displacement"),
                     .shown_moves = -1};
  WH_ASSERT(!shift->values);
  shift->numbering = &space->numbering;
  shift->stride = space->stride;
  WH_CHECK(wh_reshaper_create(space, pool, &first, &m->reshaper));
  wh_state_enter(state, "motion");
  wh_state_part(state, describe, m);
  const whorl_status st = wh_drive_nodes(m, state, settings, first);
  wh_state_leave(state);
  WH_CHECK(st);
  m->modes.start = settings->time;
  if (m->driver_of && m->has_formulas && !m->is_model) { /* since each extension makes a solver */
    WH_CHECK(wh_modes_foresee(&m->modes, settings->time));
    WH_CHECK(extend_formulas(m));
  }
  const whorl_status placed = wh_movement_place(m, settings->time, 0, true);
  if (m->is_tangled)
    return wh_fail(pool->ctx, WHORL_ERR_INPUT, "%s: at the start, %s", m->driver[0]->key,
                   whorl_last_error(pool->ctx));
  WH_CHECK(placed);
  return wh_movement_keep_shape(m);
}

void wh_movement_release(wh_movement *m) {
  if (m->space) wh_shift_mesh(m->space->mesh, NULL);
}
