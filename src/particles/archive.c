/* A swarm in a checkpoint: an item for each column, in the order of the ids. In place of its berth a particle
 * has a code: 8 times its element's id, plus 4 if it is stuck, plus its levels. */
#include "particles/roll.h"

#include "archive/file.h"
#include "mesh/slices.h"
#include <string.h>

static const char *const names[WH_HEAVY_COLUMNS] = {"code", "id", "x",  "y",  "z",  "r",  "s",
                                                    "t",    "u0", "v0", "w0", "u1", "v1", "w1",
                                                    "u2",   "v2", "w2", "u",  "v",  "w"};

static int lasting_columns(const wh_particle_store *store) {
  return store->columns.count < WH_HEAVY_COLUMNS ? store->columns.count : WH_HEAVY_COLUMNS;
}

static whorl_status save(const wh_particle_store *store, wh_roll *roll, wh_archive *archive) {
  WH_CHECK(wh_roll_create(store, false, roll));
  double *code = wh_pool_host(&roll->pool, store->count, sizeof *code, "particles to write");
  double *run = wh_pool_host(&roll->pool, roll->count, sizeof *run, "particles to write");
  WH_CHECK(wh_agree(roll->pool.ctx, roll->pool.status));
  for (int32_t n = 0; n < store->count; n++) {
    const wh_berth *b = roll->berth + n;
    if (b->state == WH_GONE) continue;
    code[n] =
        (double)(8 * store->space->mesh->element[b->element].id + (b->state == WH_STUCK ? 4 : 0) + b->levels);
  }
  wh_archive_int64(archive, "count", &roll->total);
  for (int c = 0; c < lasting_columns(store) && roll->total > 0; c++) {
    WH_CHECK(wh_roll_column(roll, c == WH_BERTH ? code : store->columns.of[c], 1, run));
    wh_archive_column(archive, names[c], roll->total, roll->first, roll->count, run);
  }
  return WHORL_OK;
}

typedef struct {
  wh_pool pool;
  wh_slices slices;
  wh_route question, route;
  int64_t total, first;
  int32_t count;
  const wh_tracks *tracks; /* in which they must be found again, or NULL */
  whorl_location *found;
  double *position;       /* as [particle][axis] */
  bool *is_stuck;         /* these keep their positions */
  double outside, flying; /* then, on all ranks */
} loader;

static whorl_status refuse(whorl_context *ctx) {
  return wh_fail(ctx, WHORL_ERR_INPUT, "the particles in the checkpoint are damaged");
}

static whorl_status read_column(loader *l, wh_archive *archive, int column, double *run) {
  if (wh_archive_column(archive, names[column], l->total, l->first, l->count, run)) return WHORL_OK;
  WH_CHECK(wh_archive_status(archive));
  return refuse(l->pool.ctx);
}

/* Turns the codes into berths, and plans the way to their ranks. The ranks that read an element know its
 * home. */
static whorl_status find_homes(loader *l, const wh_mesh *mesh, double *code) {
  whorl_context *ctx = mesh->ctx;
  WH_CHECK(wh_slices_plan(mesh, &l->slices));
  double *own = wh_pool_host(&l->pool, mesh->count, sizeof *own, "homes of elements");
  double *known = wh_pool_host(&l->pool, l->slices.count, sizeof *known, "homes of elements");
  double *home = wh_pool_host(&l->pool, l->count, sizeof *home, "homes of particles");
  int *to = wh_pool_host(&l->pool, l->count, sizeof *to, "ranks of particles");
  whorl_status st = l->pool.status;
  for (int32_t n = 0; n < l->count && st == WHORL_OK; n++)
    if (code[n] >= 0 && code[n] < 8 * (double)mesh->entities[3])
      to[n] = wh_slice_owner(mesh->entities[3], ctx->ranks, (int64_t)code[n] / 8);
    else
      st = refuse(ctx);
  WH_CHECK(wh_agree(ctx, st));
  for (int32_t e = 0; e < mesh->count; e++) own[e] = (double)e * ctx->ranks + ctx->rank;
  WH_CHECK(wh_slices_gather(&l->slices, 1, own, known));
  WH_CHECK(wh_route_plan(ctx, l->count, to, &l->question));
  double *asked = wh_pool_host(&l->pool, l->question.received, sizeof *asked, "homes of particles");
  WH_CHECK(wh_agree(ctx, l->pool.status));
  WH_CHECK(wh_route_send(&l->question, code, sizeof *code, asked));
  for (int32_t n = 0; n < l->question.received; n++)
    asked[n] = known[(int64_t)asked[n] / 8 - l->slices.first];
  WH_CHECK(wh_route_reply(&l->question, asked, sizeof *asked, home));
  for (int32_t n = 0; n < l->count; n++) {
    const int64_t bits = (int64_t)code[n];
    const wh_berth berth = {.element = (int32_t)((int64_t)home[n] / ctx->ranks),
                            .state = bits & 4 ? WH_STUCK : WH_FLYING,
                            .levels = bits & 3};
    memcpy(code + n, &berth, sizeof berth);
    to[n] = (int)((int64_t)home[n] % ctx->ranks);
  }
  return wh_route_plan(ctx, l->count, to, &l->route);
}

/* The same by their positions. Those that lie outside stay on this rank, and are gone. But a mesh that moves
 * may have left one that has stuck, and any element serves for that. */
static whorl_status find_again(loader *l, wh_archive *archive, double *code) {
  const double reach = 1e-4; /* two meshes differ a little in a curved wall */
  whorl_context *ctx = l->pool.ctx;
  const wh_mesh *mesh = l->tracks->space->mesh;
  double *run = wh_pool_host(&l->pool, l->count, sizeof *run, "particles of a checkpoint");
  l->is_stuck = wh_pool_host(&l->pool, l->count, sizeof *l->is_stuck, "particles of a checkpoint");
  l->position = wh_pool_host(&l->pool, l->count, 3 * sizeof *l->position, "particles of a checkpoint");
  int *to = wh_pool_host(&l->pool, l->count, sizeof *to, "ranks of particles");
  l->found = wh_pool_host(&l->pool, l->count, sizeof *l->found, "places of particles");
  WH_CHECK(wh_agree(ctx, l->pool.status));
  for (int d = 0; d < 3; d++) {
    WH_CHECK(read_column(l, archive, WH_POSITION + d, run));
    for (size_t n = 0; n < (size_t)l->count; n++) l->position[3 * n + d] = run[n];
  }
  WH_CHECK(wh_tracks_find(l->tracks, &l->pool, l->count, l->position, reach, l->found));
  int keeper = mesh->count > 0 ? ctx->rank : ctx->ranks;
  MPI_Allreduce(MPI_IN_PLACE, &keeper, 1, MPI_INT, MPI_MIN, ctx->comm);
  for (int32_t n = 0; n < l->count; n++) {
    const bool is_stuck = l->is_stuck[n] = fmod(code[n], 8) >= 4;
    if (is_stuck && mesh->shift && l->found[n].rank < 0)
      l->found[n] = (whorl_location){.rank = keeper, .r = {WH_OFF_MESH}};
    const bool is_found = l->found[n].rank >= 0;
    const wh_berth berth = {.element = l->found[n].element,
                            .state = !is_found  ? WH_GONE
                                     : is_stuck ? WH_STUCK
                                                : WH_FLYING};
    memcpy(code + n, &berth, sizeof berth);
    to[n] = is_found ? l->found[n].rank : ctx->rank;
    l->outside += !is_found;
    l->flying += berth.state == WH_FLYING;
  }
  MPI_Allreduce(MPI_IN_PLACE, &l->outside, 1, MPI_DOUBLE, MPI_SUM, ctx->comm);
  MPI_Allreduce(MPI_IN_PLACE, &l->flying, 1, MPI_DOUBLE, MPI_SUM, ctx->comm);
  return wh_route_plan(ctx, l->count, to, &l->route);
}

static whorl_status load(wh_particle_store *store, loader *l, wh_archive *archive) {
  whorl_context *ctx = l->pool.ctx;
  if (!wh_archive_int64(archive, "count", &l->total) || l->total == 0) return WHORL_OK;
  if (l->total < 0 || l->total / ctx->ranks >= INT32_MAX) return refuse(ctx);
  l->first = wh_slice_start(l->total, ctx->ranks, ctx->rank);
  l->count = (int32_t)wh_slice_length(l->total, ctx->ranks, ctx->rank);
  double *run = wh_pool_host(&l->pool, l->count, sizeof *run, "particles of a checkpoint");
  WH_CHECK(wh_agree(ctx, l->pool.status));
  WH_CHECK(read_column(l, archive, WH_BERTH, run));
  WH_CHECK(l->tracks ? find_again(l, archive, run) : find_homes(l, store->space->mesh, run));
  const int32_t count = l->route.received;
  double *own = wh_pool_host(&l->pool, count, sizeof *own, "particles of a checkpoint");
  WH_CHECK(wh_agree(ctx, own ? wh_store_reserve(store, count) : l->pool.status));
  for (int c = 0; c < lasting_columns(store); c++) {
    if (c != WH_BERTH) WH_CHECK(read_column(l, archive, c, run));
    for (size_t n = 0; n < (size_t)l->count && l->found && c >= WH_POSITION && c < WH_FLUID; n++)
      if (c >= WH_REFERENCE)
        run[n] = l->found[n].r[c - WH_REFERENCE];
      else if (!l->is_stuck[n])
        run[n] = l->position[3 * n + c - WH_POSITION];
    WH_CHECK(wh_route_send(&l->route, run, sizeof *run, own));
    WH_CHECK(wh_agree(ctx, count > 0 ? whorl_copy(ctx, store->columns.of[c], own, count * sizeof *own)
                                     : WHORL_OK));
  }
  store->count = store->unsorted = count;
  return WHORL_OK;
}

static void load_and_free(wh_particle_store *store, loader *l, wh_archive *archive) {
  wh_archive_note(archive, load(store, l, archive));
  wh_route_free(&l->route);
  wh_route_free(&l->question);
  wh_slices_free(&l->slices);
  wh_pool_free(&l->pool);
}

/* Returns whether the counts are those of these zones and bodies. */
static bool describe_releases(wh_swarm *swarm, wh_archive *archive) {
  int64_t names = swarm->settings.names;
  double first = swarm->settings.releases.first;
  wh_archive_real(archive, "released", &swarm->released);
  wh_archive_real(archive, "first_release", &first);
  if (isfinite(first)) swarm->settings.releases.first = first;
  wh_archive_real(archive, "next_release", &swarm->next_release);
  wh_archive_int64(archive, "draws", &swarm->seeds.draws);
  wh_archive_reals(archive, "steps", swarm->dt, 3);
  wh_archive_int64(archive, "names", &names);
  return names == swarm->settings.names;
}

static void describe_ends(wh_swarm *swarm, wh_archive *archive) {
  if (swarm->ends > 0) wh_archive_reals(archive, "ended", swarm->ended, swarm->ends);
}

void wh_swarm_archive(wh_swarm *swarm, wh_archive *archive) {
  wh_particle_store *store = &swarm->store;
  describe_releases(swarm, archive);
  describe_ends(swarm, archive);
  if (wh_archive_loads(archive)) {
    load_and_free(store, &(loader){.pool = {.ctx = store->pool->ctx}}, archive);
  } else {
    wh_roll roll;
    wh_archive_note(archive, save(store, &roll, archive));
    wh_roll_free(&roll);
  }
}

/* Those that are dropped in flight no longer count as released. */
void wh_swarm_carry(wh_swarm *swarm, wh_archive *archive, wh_carried *carried) {
  loader l = {.pool = {.ctx = swarm->store.pool->ctx}, .tracks = &swarm->tracks};
  const bool has_counts = describe_releases(swarm, archive);
  if (has_counts) describe_ends(swarm, archive);
  load_and_free(&swarm->store, &l, archive);
  *carried = (wh_carried){(double)l.total - l.outside, l.outside, has_counts};
  swarm->released = l.flying;
  for (int32_t n = 0; n < swarm->ends; n++) swarm->released += swarm->ended[n];
  swarm->is_carried = true;
}
