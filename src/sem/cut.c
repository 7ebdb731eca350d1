#include "sem/cut.h"

#include "mesh/frames.h"
#include "sem/assemble.h"
#include "sem/scratch.h"

enum { TENSOR_FIELDS = 9 };

static whorl_status map_nodes(wh_cut *cut) {
  const wh_mesh *mesh = cut->whole->mesh;
  const int nq = cut->space->reference.nq;
  const size_t count = cut->space->count;
  cut->host_node = wh_pool_host(&cut->pool, count, sizeof *cut->host_node, "nodes of the cut");
  cut->host_frame = wh_pool_host(&cut->pool, count, sizeof *cut->host_frame, "frames of nodes");
  WH_CHECK(cut->pool.status);
  for (int32_t e = 0; e < mesh->count; e++)
    for (int n = 0; n < nq * nq * wh_layers(mesh, nq); n++) {
      const int32_t own = wh_node_of(&cut->space->numbering, e, n);
      const wh_seam_frame *frame = wh_frame_at(mesh, e, nq, n);
      cut->host_node[own] = wh_node_of(&cut->whole->numbering, e, n);
      cut->host_frame[own] = (uint8_t)(frame ? frame - mesh->frame + 1 : 0);
    }
  cut->node = wh_pool_upload(&cut->pool, cut->host_node, count, sizeof *cut->node, "nodes of the cut");
  cut->frame = wh_pool_upload(&cut->pool, cut->host_frame, count, sizeof *cut->frame, "frames of nodes");
  for (size_t n = 0; n < count; n++) cut->seam_count += cut->host_frame[n] != 0;
  return cut->pool.status;
}

/* Nodes that are not listed have no id, and are on this rank alone. */
static int64_t id_of(const wh_space *space, int32_t node) {
  const int32_t listed = node - space->numbering.nodes.list_start;
  return listed >= 0 ? space->numbering.id[listed] : (int64_t)(space->pool.ctx->rank + 1) << 42 | node;
}

static whorl_status list_seams(wh_cut *cut, wh_pool *work, int64_t **id) {
  const wh_space *open = cut->space, *whole = cut->whole;
  const size_t count = cut->seam_count;
  int32_t *node = wh_pool_host(work, count, sizeof *node, "nodes of seams");
  uint8_t *frame = wh_pool_host(work, count, sizeof *frame, "frames of nodes");
  double *share = wh_pool_host(work, count, sizeof *share, "masses of seams");
  double *mass = wh_pool_host(work, (size_t)open->count + whole->count, sizeof *mass, "mass matrix");
  *id = wh_pool_host(work, count, sizeof **id, "node ids");
  WH_CHECK(work->status);
  WH_CHECK(wh_download(open, open->mass, open->count, mass));
  WH_CHECK(wh_download(whole, whole->mass, whole->count, mass + open->count));
  for (int32_t n = 0, next = 0; n < open->count; n++) {
    if (!cut->host_frame[n]) continue;
    node[next] = n;
    frame[next] = cut->host_frame[n];
    share[next] = n < open->numbering.nodes.owned ? mass[n] / mass[open->count + cut->host_node[n]] : 0;
    (*id)[next++] = id_of(whole, cut->host_node[n]);
  }
  cut->seam_node = wh_pool_upload(&cut->pool, node, count, sizeof *node, "nodes of seams");
  cut->seam_frame = wh_pool_upload(&cut->pool, frame, count, sizeof *frame, "frames of nodes");
  cut->share = wh_pool_upload(&cut->pool, share, count, sizeof *share, "masses of seams");
  cut->sums = wh_pool_device(&cut->pool, count, TENSOR_FIELDS * sizeof(double), "sums over seams");
  return cut->pool.status;
}

whorl_status wh_cut_create(const wh_space *whole, wh_cut **out) {
  whorl_context *ctx = whole->pool.ctx;
  wh_pool pool = {.ctx = ctx}, work = {.ctx = ctx};
  wh_cut *cut = wh_pool_host(&pool, 1, sizeof *cut, "cut space");
  if (cut) *cut = (wh_cut){.pool = pool, .whole = whole};
  const whorl_gs_options options = {.size = sizeof options, .max_fields = TENSOR_FIELDS};
  const wh_mesh *mesh;
  int64_t *id = NULL;
  whorl_status st;
  *out = NULL;
  WH_TRY(wh_agree(ctx, pool.status));
  WH_TRY(wh_mesh_cut_open(whole->mesh, &cut->pool, &mesh));
  WH_TRY(wh_space_renumber(whole, mesh, &cut->space));
  WH_TRY(wh_agree(ctx, map_nodes(cut)));
  WH_TRY(wh_agree(ctx, list_seams(cut, &work, &id)));
  WH_TRY(whorl_gs_create(ctx, cut->seam_count, id, &options, &cut->sides));
  *out = cut;
  cut = NULL;
done:
  wh_pool_free(&work);
  wh_cut_destroy(cut);
  return st;
}

void wh_cut_destroy(wh_cut *cut) {
  if (!cut) return;
  whorl_gs_destroy(cut->sides);
  wh_space_destroy(cut->space);
  wh_pool_free(&cut->pool);
}

const wh_real *wh_cut_borrow(const wh_cut *cut, wh_operand x, int component) {
  wh_real *y = wh_borrow(cut->space, 1);
  wh_rotate(cut->whole, cut->whole->stream, cut->whole->type, x.fields == 3, cut->space->count,
            (wh_rotate_args){.from = cut->node,
                             .frame = cut->frame,
                             .first_row = component,
                             .rows = 1,
                             .x = x.values,
                             .y = y,
                             .x_stride = cut->whole->stride});
  return y;
}

whorl_status wh_cut_take_homes(const wh_cut *cut, const double *values, double *whole) {
  const wh_seam_frame *frames = cut->whole->mesh->frame;
  for (int32_t n = 0; n < cut->whole->count; n++) whole[n] = -INFINITY;
  for (int32_t n = 0; n < cut->space->numbering.nodes.owned; n++)
    if (!cut->host_frame[n] || !wh_is_away(&frames[cut->host_frame[n] - 1]))
      whole[cut->host_node[n]] = values[n];
  return wh_combine_listed(cut->whole, WHORL_OP_MAX, whole + cut->whole->numbering.nodes.list_start);
}

void wh_cut_average(const wh_cut *cut, int variant, double *values) {
  whorl_stream *stream = cut->whole->stream;
  const size_t count = cut->seam_count, stride = cut->space->stride;
  const whorl_gs_data data = {
      .size = sizeof data, .values = cut->sums, .fields = variant == WH_OF_TENSOR ? TENSOR_FIELDS : 3};
  wh_rotate(cut->whole, stream, WHORL_FLOAT64, variant, cut->seam_count,
            (wh_rotate_args){.from = cut->seam_node,
                             .frame = cut->seam_frame,
                             .transposes = true,
                             .weight = cut->share,
                             .x = values,
                             .y = cut->sums,
                             .x_stride = stride,
                             .y_stride = count});
  wh_stream_note(stream, whorl_gs_apply(cut->sides, stream, &data));
  wh_rotate(cut->whole, stream, WHORL_FLOAT64, variant, cut->seam_count,
            (wh_rotate_args){.to = cut->seam_node,
                             .frame = cut->seam_frame,
                             .x = cut->sums,
                             .y = values,
                             .x_stride = count,
                             .y_stride = stride});
}
