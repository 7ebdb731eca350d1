/* Multiplies the elements of a draft, for mesh.extrude and mesh.refine. A rank fetches each original of its
 * new slice once, so none holds more than its share. */
#include "mesh/draft.h"

#include "mesh/geometry.h"
#include <string.h>

/* The originals of this rank's copies. The arrays belong to the draft's scratch. */
typedef struct {
  int64_t total, copies;
  bool in_layers;
  int32_t count;
  int64_t *id;
  wh_mesh mesh; /* only the elements, their unmapped corners, and the curves */
  int64_t (*vertex)[8], (*partner)[6];
} originals;

static int64_t original_of(const originals *o, int64_t copy) {
  return o->in_layers ? copy % o->total : copy / o->copies;
}

/* Their ids are consecutive, but may wrap round. */
static int32_t place_of(const originals *o, int64_t copy) {
  return (int32_t)((original_of(o, copy) - o->id[0] + o->total) % o->total);
}

static whorl_status list_originals(wh_draft *draft, originals *o) {
  whorl_context *ctx = draft->ctx;
  const int64_t first = wh_slice_start(o->total * o->copies, ctx->ranks, ctx->rank),
                count = wh_slice_length(o->total * o->copies, ctx->ranks, ctx->rank);
  const int64_t span =
      o->in_layers || count == 0 ? count : (first + count - 1) / o->copies - first / o->copies + 1;
  o->count = (int32_t)(span < o->total ? span : o->total);
  o->id = wh_pool_host(&draft->scratch, o->count, sizeof *o->id, "originals of elements");
  WH_CHECK(wh_agree(ctx, draft->scratch.status));
  for (int32_t i = 0; i < o->count; i++) o->id[i] = (original_of(o, first) + i) % o->total;
  return WHORL_OK;
}

/* Frees `own`, which has a record for each element of the old slice. */
static whorl_status fetch(wh_draft *draft, const originals *o, wh_pool *pool, void *own, size_t size,
                          void *out) {
  void *fetched = wh_pool_host(&draft->scratch, o->count, size, "originals of elements");
  WH_CHECK(wh_agree(draft->ctx, draft->scratch.status));
  WH_CHECK(wh_draft_fetch(draft, o->count, o->id, own, size, fetched));
  wh_pool_drop(pool, own);
  memcpy(out, &fetched, sizeof fetched);
  return WHORL_OK;
}

static whorl_status require_room(whorl_context *ctx, int64_t curves) {
  if (curves <= INT32_MAX) return WHORL_OK;
  return wh_fail(ctx, WHORL_ERR_UNSUPPORTED, "the mesh is too large for %d ranks", ctx->ranks);
}

typedef struct {
  int64_t id, rank;
} request;

/* Counts the curves that are asked for, and lists them if there is room. */
static int64_t answer(const wh_mesh *mesh, int32_t count, const request *asked, wh_curve *curves, int *to) {
  int64_t total = 0;
  for (int32_t i = 0, first; i < count; i++)
    for (int c = wh_element_curves(mesh, asked[i].id, &first); c > 0; c--, total++) {
      if (!curves) continue;
      curves[total] = mesh->curve[first++];
      to[total] = (int)asked[i].rank;
    }
  return total;
}

static whorl_status fetch_curves(wh_draft *draft, originals *o) {
  whorl_context *ctx = draft->ctx;
  wh_mesh *mesh = draft->mesh;
  request *own = wh_pool_host(&draft->scratch, o->count, sizeof *own, "requests for curves");
  int *to = wh_pool_host(&draft->scratch, o->count, sizeof *to, "owners of elements");
  WH_CHECK(wh_agree(ctx, draft->scratch.status));
  for (int32_t i = 0; i < o->count; i++) {
    own[i] = (request){o->id[i], ctx->rank};
    to[i] = wh_draft_owner(draft, o->id[i]);
  }
  void *asked, *arrived;
  WH_CHECK(wh_draft_send(draft, o->count, to, own, sizeof *own, &draft->scratch, &asked));
  wh_sort_curves(mesh);
  const int64_t count = answer(mesh, draft->route.received, asked, NULL, NULL);
  WH_CHECK(wh_agree(ctx, require_room(ctx, count)));
  wh_curve *curves = wh_pool_host(&draft->scratch, count, sizeof *curves, "curves");
  to = wh_pool_host(&draft->scratch, count, sizeof *to, "owners of curves");
  WH_CHECK(wh_agree(ctx, draft->scratch.status));
  answer(mesh, draft->route.received, asked, curves, to);
  WH_CHECK(wh_draft_send(draft, (int32_t)count, to, curves, sizeof *curves, &draft->scratch, &arrived));
  wh_pool_drop(&draft->scratch, curves);
  wh_pool_drop(&mesh->pool, mesh->curve);
  o->mesh.curve = arrived;
  o->mesh.curve_count = draft->route.received;
  wh_sort_curves(&o->mesh);
  return WHORL_OK;
}

static whorl_status fetch_originals(wh_draft *draft, originals *o) {
  wh_mesh *mesh = draft->mesh;
  WH_CHECK(list_originals(draft, o));
  WH_CHECK(fetch_curves(draft, o));
  WH_CHECK(fetch(draft, o, &mesh->pool, mesh->element, sizeof *mesh->element, &o->mesh.element));
  if (o->in_layers) {
    WH_CHECK(fetch(draft, o, &draft->pool, draft->vertex, sizeof *draft->vertex, &o->vertex));
    return fetch(draft, o, &draft->pool, draft->partner, sizeof *draft->partner, &o->partner);
  }
  if (!wh_mesh_has_map(mesh)) return WHORL_OK;
  return fetch(draft, o, &mesh->pool, mesh->unmapped, sizeof *mesh->unmapped, &o->mesh.unmapped);
}

static whorl_status copy_curves(wh_draft *draft, const originals *o) {
  wh_mesh *mesh = draft->mesh;
  int64_t count = 0;
  int32_t first;
  for (int32_t e = 0; e < mesh->count; e++)
    count += wh_element_curves(&o->mesh, original_of(o, draft->first + e), &first);
  WH_CHECK(wh_agree(draft->ctx, require_room(draft->ctx, count)));
  mesh->curve = wh_pool_host(&mesh->pool, count, sizeof *mesh->curve, "curves");
  WH_CHECK(wh_agree(draft->ctx, mesh->pool.status));
  mesh->curve_count = 0;
  for (int32_t e = 0; e < mesh->count; e++)
    for (int c = wh_element_curves(&o->mesh, original_of(o, draft->first + e), &first); c > 0; c--) {
      mesh->curve[mesh->curve_count] = o->mesh.curve[first++];
      mesh->curve[mesh->curve_count++].element = draft->first + e;
    }
  return WHORL_OK;
}

static void copy_element(wh_draft *draft, const originals *o, int32_t e) {
  wh_mesh *mesh = draft->mesh;
  const int32_t from = place_of(o, draft->first + e);
  wh_element *element = &mesh->element[e];
  *element = o->mesh.element[from];
  const int64_t id = draft->first + e, original = element->file_id;
  element->id = element->file_id = element->entity[WH_INTERIOR] = id;
  if (mesh->left_out > 0) /* as in a file that has the copies of the solids too */
    element->file_id = o->in_layers ? id / o->total * (o->total + mesh->left_out) + original
                                    : original * o->copies + id % o->copies;
  if (o->in_layers) {
    memcpy(draft->vertex[e], o->vertex[from], sizeof *draft->vertex);
    memcpy(draft->partner[e], o->partner[from], sizeof *draft->partner);
  } else {
    memcpy(mesh->unmapped[e], o->mesh.unmapped ? o->mesh.unmapped[from] : element->corner,
           sizeof element->corner);
  }
}

whorl_status wh_copy_elements(wh_draft *draft, int64_t copies, bool in_layers) {
  wh_mesh *mesh = draft->mesh;
  originals o = {.total = mesh->entities[3], .copies = copies, .in_layers = in_layers};
  WH_CHECK(wh_draft_check_size(draft, (double)o.total * (double)copies));
  WH_CHECK(fetch_originals(draft, &o));
  WH_CHECK(wh_draft_start(draft, mesh->dimension, o.total * copies));
  if (!in_layers)
    mesh->unmapped = wh_pool_host(&mesh->pool, mesh->count, sizeof *mesh->unmapped, "unmapped corners");
  WH_CHECK(wh_agree(draft->ctx, mesh->pool.status));
  for (int32_t e = 0; e < mesh->count; e++) copy_element(draft, &o, e);
  mesh->left_out *= copies;
  for (int32_t r = 0; r < mesh->region_count; r++) mesh->region[r].elements *= copies;
  WH_CHECK(copy_curves(draft, &o));
  wh_pool_free(&draft->scratch);
  return WHORL_OK;
}
