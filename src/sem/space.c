#include "sem/space.h"

#include "base/round_up.h"

#include "sem/assemble.h"
#include "sem/rotate.h"
#include "sem/vector.sweeps.h"

enum { MOST_NODES = 700000000 }; /* so that three fields can be swept as one */

/* Aligned, and no multiple of a page, which would put a node's three values into one set of a CPU's cache. */
static size_t stride_for(int32_t count) { return wh_round_up(count, 64) | 64; }

void *wh_new_vector(const wh_space *space, wh_pool *pool, whorl_type type, int fields, const char *name) {
  return wh_pool_device(pool, fields * space->stride, wh_type_size(type), name);
}

static void upload_nodes(wh_space *s, wh_space_use use, const wh_space *like) {
  const wh_nodes *nodes = &s->numbering.nodes;
  const size_t split_stride = stride_for(nodes->split_count),
               rows = wh_round_up(s->mesh->count, WH_GROUP) * s->reference.nq;
  s->count = nodes->count;
  s->listed = nodes->count - nodes->list_start;
  s->stride = stride_for(nodes->count + s->ghosts.count);
  s->split = like ? like->split
                  : wh_pool_device(&s->pool,
                                   (use == WH_LEVEL_SPACE && s->pool.ctx->ranks == 1 ? 1 : 3) * split_stride,
                                   wh_type_size(s->type), "split vector");
  for (int n = 0; n < 2; n++)
    s->rows[n] = wh_pool_device(&s->pool, rows, sizeof(double), "terms of elements");
  s->scratch = like ? like->scratch : wh_pool_host(&s->pool, 1, sizeof *s->scratch, "scratch");
  s->sums = wh_pool_device(&s->pool, WH_MAX_REDUCED, sizeof(double), "sums");
  s->host_sums = wh_pool_pinned(&s->pool, WH_MAX_REDUCED, sizeof(double), "sums");
  s->on_nodes =
      (wh_sweep){.nodes = *nodes, .stride = s->stride, .split_stride = split_stride, .sums = s->sums};
  s->on_nodes.scratch = wh_pool_device(&s->pool, 1, sizeof(wh_sum_scratch), "partial sums");
  s->on_nodes.nodes.copies =
      wh_pool_upload(&s->pool, nodes->copies, s->listed, sizeof(wh_copies), "copies of nodes");
}

static const wh_part *upload_turned(wh_space *s, const wh_part *own, const char *name) {
  const size_t count = s->mesh->count;
  wh_part *turned = wh_pool_host(&s->pool, 27 * count, sizeof *turned, name);
  for (size_t e = 0; turned && e < count; e++)
    wh_turn_parts(&s->mesh->element[e], own + 27 * e, turned + 27 * e);
  const wh_part *device = wh_pool_upload(&s->pool, turned, 27 * count, sizeof *turned, name);
  wh_pool_drop(&s->pool, turned);
  return device;
}

void wh_upload_parts(wh_space *s, const wh_part *own, const wh_part **for_kernels, const wh_part **plain) {
  bool any_turned = false;
  for (int32_t e = 0; e < s->mesh->count; e++) any_turned |= wh_own_axis(&s->mesh->element[e], 0) != 0;
  *plain = *for_kernels = upload_turned(s, own, "parts to read");
  if (any_turned)
    *plain = wh_pool_upload(&s->pool, own, 27 * (size_t)s->mesh->count, sizeof *own, "parts to read");
}

static void prepare_kernels(wh_space *s, wh_space_use use, const wh_space *like) {
  const int nq = s->reference.nq;
  wh_elements on = {.end = s->mesh->count,
                    .nq = nq,
                    .stride = s->stride,
                    .split_stride = s->on_nodes.split_stride,
                    .is_plane = s->mesh->is_plane,
                    .wave = wh_wave_of(s->mesh),
                    .turn = wh_is_axisymmetric(s->mesh) ? M_PI : 0};
  wh_upload_parts(s, s->numbering.read, &on.read, &s->parts);
  on.write = upload_turned(s, s->numbering.write, "parts to write");
  for (whorl_type type = s->type; type <= WHORL_FLOAT32; type++) {
    wh_elements *typed = &s->on_elements[type];
    *typed = on;
    typed->basis = wh_make_basis(&s->pool, type, nq, (wh_second_grid){0});
    typed->geometry = like ? like->on_elements[type].geometry
                           : wh_make_geometry(&s->pool, s->mesh, &s->reference, type, use != WH_LEVEL_SPACE);
    wh_give_tiles(&s->pool, type, 0, typed);
  }
}

void wh_give_tiles(wh_pool *pool, whorl_type type, int m, wh_elements *on) {
  const wh_teams teams = wh_teams_for(pool->ctx, type, on->nq, m);
  on->workers = teams.workers;
  on->scratch_bytes = teams.scratch_bytes;
  /* That of a CPU's threads is kept apart, since `whorl check` counts a GPU's memory on a CPU. */
  on->scratch = pool->ctx->backend == WHORL_BACKEND_CPU
                    ? wh_pool_pinned(pool, on->workers, on->scratch_bytes, "scratch of element kernels")
                    : wh_pool_device(pool, on->workers, on->scratch_bytes, "scratch of element kernels");
}

/* `like` may be NULL. */
static whorl_status create(const wh_mesh *mesh, int nq, wh_space_use use, const wh_space *like,
                           wh_space **out) {
  whorl_context *ctx = mesh->ctx;
  wh_pool pool = {.ctx = ctx};
  wh_space *s = wh_pool_host(&pool, 1, sizeof *s, "space");
  const whorl_type type = use == WH_FULL_SPACE ? WHORL_FLOAT64 : WHORL_FLOAT32;
  if (s) *s = (wh_space){.pool = pool, .mesh = mesh, .stream = ctx->stream, .type = type};
  whorl_status st;
  *out = NULL;
  WH_TRY(wh_agree(ctx, pool.status));
  wh_make_reference(nq, &s->reference);
  WH_TRY(wh_number_nodes(mesh, nq, &s->pool, &s->numbering));
  WH_TRY(wh_agree(ctx,
                  s->numbering.nodes.count < MOST_NODES
                      ? WHORL_OK
                      : wh_fail(ctx, WHORL_ERR_UNSUPPORTED,
                                "%d nodes are too many for one rank, which holds %d at most; use more ranks",
                                s->numbering.nodes.count, MOST_NODES)));
  const bool has_ghosts = mesh->frames > 0 && use != WH_LEVEL_SPACE;
  if (has_ghosts) s->ghosts.count = wh_count_ghosts(s);
  upload_nodes(s, use, like);
  prepare_kernels(s, use, like);
  WH_TRY(wh_agree(ctx, s->pool.status));
  WH_TRY(wh_plan_halo(s));
  if (has_ghosts) wh_make_ghosts(s);
  if (use != WH_LEVEL_SPACE) WH_TRY(wh_assemble_diagonals(s));
  *out = s;
  s = NULL;
done:
  wh_space_destroy(s);
  return st;
}

whorl_status wh_space_create(const wh_mesh *mesh, int nq, wh_space_use use, wh_space **out) {
  return create(mesh, nq, use, NULL, out);
}

whorl_status wh_space_renumber(const wh_space *like, const wh_mesh *mesh, wh_space **out) {
  return create(mesh, like->reference.nq, wh_is_single(like) ? WH_SINGLE_SPACE : WH_FULL_SPACE, like, out);
}

void wh_space_destroy(wh_space *space) {
  if (!space) return;
  whorl_gs_destroy(space->halo);
  whorl_gs_destroy(space->copies);
  wh_pool_free(&space->pool);
}

wh_space wh_in_fp64(const wh_space *space, wh_pool *pool) {
  wh_space wide = *space;
  if (!wh_is_single(space)) return wide;
  wide.type = WHORL_FLOAT64;
  wide.mass = NULL;
  wide.split =
      pool ? wh_pool_device(pool, 3 * space->on_nodes.split_stride, sizeof(double), "split vector") : NULL;
  return wide;
}

wh_space wh_in_fp32(const wh_space *space) {
  wh_space narrow = *space;
  narrow.type = WHORL_FLOAT32;
  narrow.mass = (wh_real *)space->mass32;
  return narrow;
}

void wh_mark_traffic(const wh_space *space, whorl_type type, const char *kernel, wh_traffic traffic,
                     int32_t nodes) {
  if (!space->pool.ctx->profile) return;
  const int nq = space->reference.nq;
  const double copies = space->numbering.nodes.split_count - space->count, share = nodes == space->count;
  const double values = traffic.vectors * nodes + traffic.splits * (nodes + share * copies) +
                        traffic.per_curved_node * space->on_elements[WHORL_FLOAT32].geometry.curved * nq *
                            nq * wh_layers(space->mesh, nq);
  wh_profile_mark(space->pool.ctx->profile, kernel, type, nq - 1, values * (double)wh_type_size(type));
}

void wh_mark(const wh_space *space, whorl_type type, const char *kernel) {
  wh_mark_traffic(space, type, kernel, (wh_traffic){0}, 0);
}

wh_sweep wh_sweep_over(const wh_space *space, int32_t count) {
  wh_sweep on = space->on_nodes;
  on.nodes = wh_plain_nodes(count);
  return on;
}

void wh_reduce_rows(const wh_space *space, whorl_type type, const void *rows, whorl_op op, double *result) {
  const size_t elements = wh_round_up(space->mesh->count, wh_teams_for(space->pool.ctx, type, 2, 0).lanes);
  wh_total_args total = {.on = wh_sweep_over(space, (int32_t)elements * space->reference.nq), .values = rows};
  total.on.sums = result;
  if (op == WHORL_OP_MAX)
    WH_SWEEP(space, type, largest, total);
  else
    WH_SWEEP(space, type, total, total);
}

whorl_status wh_read_sums(const wh_space *space, int count) {
  wh_stream_note(space->stream,
                 whorl_copy_async(space->stream, space->host_sums, space->sums, count * sizeof(double)));
  return whorl_stream_synchronize(space->stream);
}
