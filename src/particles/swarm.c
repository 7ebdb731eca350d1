#include "particles/swarm.h"

#include "base/route.h"
#include "particles/fly.sweeps.h"
#include "particles/sample.h"
#include "particles/walk.sweeps.h"
#include "sem/rotate.h"
#include <string.h>

enum { STEPS_BETWEEN_SORTS = 16 };

int wh_swarm_columns(const wh_swarm_settings *s) {
  return s->reacts ? WH_MOST_COLUMNS : s->law.rate > 0 ? WH_HEAVY_COLUMNS : WH_TRACER_COLUMNS;
}

whorl_status wh_swarm_create(const wh_space *space, const wh_swarm_settings *settings, wh_pool *pool,
                             wh_swarm *swarm) {
  *swarm = (wh_swarm){.settings = *settings, .ends = space->mesh->zone_count + settings->bodies};
  wh_store_create(space, pool, wh_swarm_columns(settings), swarm->ends, &swarm->store);
  swarm->rule = wh_pool_upload(pool, settings->rule, space->mesh->zone_count, 1, "zones for particles");
  swarm->ended =
      wh_pool_host(pool, swarm->ends + swarm->store.counters, sizeof(double), "counts of particles");
  return wh_tracks_create(space, settings->mesh_moves, pool, &swarm->tracks);
}

static wh_carrier carrier_of(const wh_space *space, const wh_real *velocity) {
  return (wh_carrier){wh_vector_parts(space), velocity, space->stride, wh_is_single(space)};
}

/* For the rows from `first` on. */
static wh_motion_args motion_of(const wh_swarm *swarm, const wh_swarm_flow *flow, int32_t first) {
  const wh_swarm_settings *s = &swarm->settings;
  wh_motion_args args = {.on = wh_sweep_over(swarm->tracks.space, swarm->store.count),
                         .columns = swarm->store.columns,
                         .terrain = swarm->tracks.device,
                         .law = s->law,
                         .releases = s->releases,
                         .time = flow->time,
                         .dt = {flow->dt, swarm->dt[1], swarm->dt[2]},
                         .counter = swarm->store.counter,
                         .levels = flow->levels,
                         .earlier = {-flow->ago[0], -flow->ago[1]},
                         .has_velocity = s->has_velocity,
                         .is_at_points = !swarm->seeds.is_random,
                         .velocity = {s->velocity[0], s->velocity[1], s->velocity[2]},
                         .rows = swarm->store.bins.order,
                         .zones = swarm->tracks.space->mesh->zone_count,
                         .rule = swarm->rule,
                         .carrier = carrier_of(swarm->tracks.space, flow->velocity[0])};
  args.on.first = first;
  return args;
}

/* For the particles in the bins, which lie from the row `first` on. */
static void sample(const wh_swarm *swarm, int32_t first, const wh_real *velocity, int into) {
  const wh_space *space = swarm->tracks.space;
  const wh_particle_store *store = &swarm->store;
  const wh_sample_args args = {swarm->tracks.device.basis,
                               wh_layers(space->mesh, space->reference.nq),
                               store->count - first,
                               store->bins,
                               store->columns,
                               into,
                               carrier_of(space, velocity)};
  if (args.most == 0) return;
  WH_BACKEND(space->pool.ctx, wh_particle_kernels)->sample(space->stream, &args);
  wh_mark(space, WHORL_FLOAT64, "particle_sample");
}

/* Only those that leave pass through the host. They arrive astray, as the last rows. */
static whorl_status send_leavers(wh_swarm *swarm, int32_t first, wh_pool *work, wh_route *route) {
  wh_particle_store *store = &swarm->store;
  const int width = store->columns.count;
  int32_t count = store->host_counter[WH_LEAVERS];
  double *row = wh_pool_host(work, count, width * sizeof *row, "particles for other ranks");
  int *to = wh_pool_host(work, count, sizeof *to, "ranks of particles");
  whorl_status st = work->status;
  if (st == WHORL_OK && count > 0) st = wh_store_pick(store, first, WH_LEAVING, &count);
  WH_CHECK(wh_agree(work->ctx, st == WHORL_OK ? wh_store_take(store, count, row) : st));
  for (size_t n = 0; n < (size_t)count; n++) {
    wh_berth berth;
    memcpy(&berth, row + n * width + WH_BERTH, sizeof berth);
    const wh_gate gate = swarm->tracks.host.gate[6 * (size_t)berth.element + berth.face];
    berth.element = gate.element;
    berth.state ^= WH_LEAVING | WH_ASTRAY;
    to[n] = gate.rank;
    memcpy(row + n * width + WH_BERTH, &berth, sizeof berth);
  }
  WH_CHECK(wh_route_plan(work->ctx, count, to, route));
  double *arrived = wh_pool_host(work, route->received, width * sizeof *row, "particles of other ranks");
  WH_CHECK(wh_agree(work->ctx, work->status));
  WH_CHECK(wh_route_send(route, row, width * sizeof *row, arrived));
  return wh_agree(work->ctx, wh_store_append(store, route->received, width, arrived));
}

/* Finds all that are astray from the row `first` on. Adds to `starters` those that have taken a first step.
 */
static whorl_status settle(wh_swarm *swarm, const wh_swarm_flow *flow, int32_t first, bool knows_flight,
                           double *starters) {
  const wh_space *space = swarm->tracks.space;
  wh_particle_store *store = &swarm->store;
  whorl_context *ctx = space->pool.ctx;
  for (double *sum = swarm->ended + swarm->ends;;) {
    int32_t astray = 0;
    wh_stream_note(space->stream, wh_store_pick(store, first, WH_ASTRAY, &astray));
    wh_motion_args args = motion_of(swarm, flow, 0);
    args.on = wh_sweep_over(space, astray);
    args.knows_flight = knows_flight;
    WH_SWEEP(space, WHORL_FLOAT64, particle_walk, args);
    WH_CHECK(wh_agree(ctx, wh_store_read_counters(store)));
    for (int n = 0; n < store->counters; n++) sum[n] = store->host_counter[n];
    MPI_Allreduce(MPI_IN_PLACE, sum, store->counters, MPI_DOUBLE, MPI_SUM, ctx->comm);
    for (int32_t z = 0; z < swarm->ends; z++) swarm->ended[z] += sum[WH_FIRST_ZONE + z];
    if (starters) *starters += sum[WH_STARTERS];
    if (sum[WH_LOST] > 0)
      return wh_fail(
          ctx, WHORL_ERR_DIVERGED,
          "at time %g, %.0f particles cannot be found: they cross more than %d elements in a step. Take shorter steps",
          flow->time, sum[WH_LOST], WH_MOST_HOPS);
    if (sum[WH_LEAVERS] == 0) return WHORL_OK;
    wh_pool work = {.ctx = ctx};
    wh_route route = {0};
    const int32_t stayed = store->count;
    const whorl_status st = send_leavers(swarm, first, &work, &route);
    wh_route_free(&route);
    wh_pool_free(&work);
    WH_CHECK(st);
    first = stayed;
  }
}

static double first_release(const wh_swarm *swarm, const wh_swarm_flow *flow) {
  const double first = swarm->settings.releases.first;
  return isnan(first) ? flow->time - flow->dt : first;
}

/* Those from *from to *last. Steady releases before this step are passed over, and a single one is made up
 * for. */
static bool find_due(const wh_swarm *swarm, const wh_swarm_flow *flow, double *from, double *last) {
  const double interval = swarm->settings.releases.interval, first = first_release(swarm, flow);
  const double slack = 1e-9 * (flow->dt > 0 ? flow->dt : interval) + 4 * DBL_EPSILON * fabs(flow->time);
  const double since = flow->time - first;
  *from = swarm->next_release;
  *last = since + slack >= 0 ? 0 : -1;
  if (interval > 0) {
    *from = fmax(*from, ceil((since - flow->dt - slack) / interval));
    *last = floor(fmin((since + slack) / interval, (swarm->settings.end_time - first) / interval + 1e-9));
  }
  return *last >= *from;
}

bool wh_swarm_releases(const wh_swarm *swarm, const wh_swarm_flow *flow) {
  return find_due(swarm, flow, &(double){0}, &(double){0});
}

static whorl_status release(wh_swarm *swarm, const wh_swarm_flow *flow) {
  const wh_releases *all = &swarm->settings.releases;
  double from, last;
  if (!find_due(swarm, flow, &from, &last)) return WHORL_OK;
  const int32_t first = swarm->store.count;
  swarm->next_release = last + 1;
  WH_CHECK(wh_sow(&swarm->seeds, (int64_t)(from * all->amount), (int64_t)((last + 1) * all->amount),
                  &swarm->store));
  double added = swarm->store.count - first;
  MPI_Allreduce(MPI_IN_PLACE, &added, 1, MPI_DOUBLE, MPI_SUM, swarm->store.pool->ctx->comm);
  swarm->released += added;
  swarm->withheld = all->amount - added / (last + 1 - from);
  wh_store_bin(&swarm->store, first, WH_FLYING);
  const wh_motion_args args = motion_of(swarm, flow, first);
  if (swarm->settings.mesh_moves) WH_SWEEP(swarm->tracks.space, WHORL_FLOAT64, particle_backdate, args);
  for (int j = 0; j < flow->levels; j++) {
    if (j > 0) wh_fill_ghosts(swarm->tracks.space, flow->velocity[j]);
    sample(swarm, first, flow->velocity[j], WH_FLUID + 3 * j);
  }
  WH_SWEEP(swarm->tracks.space, WHORL_FLOAT64, particle_launch, args);
  return WHORL_OK;
}

/* The earliest level gives its place to the newest. */
static void shift_levels(wh_columns *c) {
  for (int d = 0; d < 3; d++) {
    double *spare = c->of[WH_EARLIEST + d];
    c->of[WH_EARLIEST + d] = c->of[WH_EARLIER + d];
    c->of[WH_EARLIER + d] = c->of[WH_FLUID + d];
    c->of[WH_FLUID + d] = spare;
  }
}

static whorl_status advance(wh_swarm *swarm, const wh_swarm_flow *flow) {
  const wh_space *space = swarm->tracks.space;
  wh_particle_store *store = &swarm->store;
  const int variant = swarm->settings.law.rate > 0 ? WH_IS_HEAVY : 0;
  double starters = 0;
  wh_motion_args args = motion_of(swarm, flow, 0);
  args.on.variant = variant == 0 && args.terrain.is_axisymmetric ? WH_IS_TRACER_ROUND_AXIS : variant;
  WH_SWEEP(space, WHORL_FLOAT64, particle_advance, args);
  WH_CHECK(settle(swarm, flow, 0, true, &starters));
  if (++swarm->steps % STEPS_BETWEEN_SORTS == 0 || store->unsorted > store->count / 8)
    wh_stream_note(space->stream, wh_store_sort(store));
  shift_levels(&store->columns);
  wh_store_bin(store, 0, WH_FLYING);
  sample(swarm, 0, flow->velocity[0], WH_FLUID);
  args = motion_of(swarm, flow, 0);
  args.on.variant = variant;
  if (variant == WH_IS_HEAVY || starters > 0) WH_SWEEP(space, WHORL_FLOAT64, particle_correct, args);
  if (starters == 0) return WHORL_OK;
  WH_CHECK(settle(swarm, flow, 0, false, NULL));
  wh_store_bin(store, 0, WH_CORRECTED);
  sample(swarm, 0, flow->velocity[0], WH_FLUID);
  return WHORL_OK;
}

whorl_status wh_swarm_step(wh_swarm *swarm, const wh_swarm_flow *flow) {
  memmove(swarm->dt + 1, swarm->dt, 2 * sizeof *swarm->dt);
  swarm->dt[0] = flow->dt;
  swarm->settings.releases.first = first_release(swarm, flow);
  wh_fill_ghosts(swarm->tracks.space, flow->velocity[0]);
  if (swarm->settings.mesh_moves) wh_tracks_follow(&swarm->tracks, flow->displacement, flow->mesh_velocity);
  if (swarm->settings.mesh_moves || swarm->is_carried) {
    const wh_motion_args args = motion_of(swarm, flow, 0);
    WH_SWEEP(swarm->tracks.space, WHORL_FLOAT64, particle_ride, args);
  }
  if (swarm->is_carried) {
    wh_store_bin(&swarm->store, 0, WH_FLYING);
    sample(swarm, 0, flow->velocity[0], WH_FLUID);
    swarm->is_carried = false;
  }
  WH_CHECK(release(swarm, flow));
  return flow->dt > 0 && swarm->released > 0 ? advance(swarm, flow) : WHORL_OK;
}
