#include "mesh/draft.h"

#include "mesh/geometry.h"
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void wh_blame_element(whorl_context *ctx, const wh_element *element, int part, const char *format, ...) {
  char cause[WH_MESSAGE_SIZE];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(cause, sizeof cause, format, arguments);
  va_end(arguments);
  double at[3];
  wh_part_centre(element, part, at);
  wh_set_error(ctx, "element %" PRId64 " near (%g, %g, %g) %s", element->id + 1, at[0], at[1], at[2], cause);
}

whorl_status wh_draft_create(whorl_context *ctx, const wh_mesh_source *source, wh_draft *draft) {
  *draft = (wh_draft){.ctx = ctx, .source = source, .pool = {.ctx = ctx}, .scratch = {.ctx = ctx}};
  wh_pool pool = {.ctx = ctx};
  wh_mesh *mesh = draft->mesh = wh_pool_host(&pool, 1, sizeof *mesh, "mesh");
  if (mesh) {
    mesh->zone = wh_pool_host(&pool, WH_MAX_ZONES + 1, sizeof *mesh->zone, "mesh zones");
    mesh->region = wh_pool_host(&pool, WH_MAX_ZONES + 1 + 2 * (size_t)source->region_count,
                                sizeof *mesh->region, "mesh regions");
    mesh->ctx = ctx;
    mesh->pool = pool;
    memcpy(mesh->map, source->map, sizeof mesh->map);
    mesh->map_nodes = source->map_nodes && wh_mesh_has_map(mesh);
    for (int nq = 2; nq <= WH_MAX_NQ; nq++) wh_lobatto_rule(nq, mesh->lobatto[nq], NULL);
  }
  WH_CHECK(wh_agree(ctx, pool.status));
  wh_draft_region(draft, 0, "", false);
  return WHORL_OK;
}

whorl_status wh_draft_check_size(const wh_draft *draft, double elements) {
  if (elements < (double)(INT32_MAX >> 6) * draft->ctx->ranks) return WHORL_OK;
  return wh_fail(draft->ctx, WHORL_ERR_UNSUPPORTED, "%.0f elements are too many for %d ranks", elements,
                 draft->ctx->ranks);
}

whorl_status wh_draft_start(wh_draft *draft, int dimension, int64_t elements) {
  whorl_context *ctx = draft->ctx;
  wh_mesh *mesh = draft->mesh;
  WH_CHECK(wh_draft_check_size(draft, (double)elements));
  mesh->dimension = dimension;
  mesh->entities[3] = elements;
  draft->first = wh_slice_start(elements, ctx->ranks, ctx->rank);
  mesh->count = (int32_t)wh_slice_length(elements, ctx->ranks, ctx->rank);
  mesh->element = wh_pool_host(&mesh->pool, mesh->count, sizeof *mesh->element, "mesh elements");
  draft->vertex = wh_pool_host(&draft->pool, mesh->count, sizeof *draft->vertex, "mesh vertices");
  draft->partner = wh_pool_host(&draft->pool, mesh->count, sizeof *draft->partner, "periodic faces");
  WH_CHECK(wh_agree(ctx, mesh->pool.status ? mesh->pool.status : draft->pool.status));
  for (int32_t e = 0; e < mesh->count; e++) {
    mesh->element[e].id = mesh->element[e].file_id = mesh->element[e].entity[WH_INTERIOR] = draft->first + e;
    for (int face = 0; face < 6; face++) {
      mesh->element[e].zone[face] = WH_NO_ZONE;
      draft->partner[e][face] = WH_NO_PARTNER;
    }
  }
  return WHORL_OK;
}

whorl_status wh_draft_send(wh_draft *draft, int32_t count, const int *to, const void *records, size_t size,
                           wh_pool *pool, void **arrived) {
  wh_route_free(&draft->route);
  WH_CHECK(wh_route_plan(draft->ctx, count, to, &draft->route));
  *arrived = wh_pool_host(pool, draft->route.received, size, "mesh records");
  WH_CHECK(wh_agree(draft->ctx, pool->status));
  return wh_route_send(&draft->route, records, size, *arrived);
}

whorl_status wh_draft_fetch(wh_draft *draft, int32_t count, const int64_t *ids, const void *own, size_t size,
                            void *fetched) {
  wh_pool pool = {.ctx = draft->ctx};
  whorl_status st;
  void *asked;
  int *to = wh_pool_host(&pool, count, sizeof *to, "owners of elements");
  WH_TRY(wh_agree(draft->ctx, pool.status));
  for (int32_t i = 0; i < count; i++) to[i] = wh_draft_owner(draft, ids[i]);
  WH_TRY(wh_draft_send(draft, count, to, ids, sizeof *ids, &pool, &asked));
  char *answers = wh_pool_host(&pool, draft->route.received, size, "mesh records");
  WH_TRY(wh_agree(draft->ctx, pool.status));
  for (int32_t i = 0; i < draft->route.received; i++)
    memcpy(answers + i * size, (const char *)own + (((const int64_t *)asked)[i] - draft->first) * size, size);
  st = wh_route_reply(&draft->route, answers, size, fetched);
done:
  wh_pool_free(&pool);
  return st;
}

whorl_status wh_draft_add_sides(wh_draft *draft, int32_t count, const wh_side *sides, const int32_t *zone) {
  int *to = wh_pool_host(&draft->scratch, count, sizeof *to, "owners of sides");
  WH_CHECK(wh_agree(draft->ctx, draft->scratch.status));
  for (int32_t i = 0; i < count; i++) to[i] = wh_draft_owner(draft, sides[i].face / 6);
  void *arrived;
  WH_CHECK(wh_draft_send(draft, count, to, sides, sizeof *sides, &draft->scratch, &arrived));
  for (int32_t i = 0; i < draft->route.received; i++) {
    const wh_side side = ((const wh_side *)arrived)[i];
    const int64_t e = side.face / 6 - draft->first, face = side.face % 6;
    if (side.partner != WH_NO_PARTNER) draft->partner[e][face] = side.partner;
    if (side.zone != WH_NO_ZONE) draft->mesh->element[e].zone[face] = zone[side.zone];
  }
  return WHORL_OK;
}

whorl_status wh_draft_set_curves(wh_draft *draft, int32_t count, const wh_curve *curves) {
  wh_mesh *mesh = draft->mesh;
  const int layers = mesh->dimension == 2 ? 2 : 1;
  wh_curve *all = wh_pool_host(&draft->scratch, count, layers * sizeof *all, "curves");
  int *to = wh_pool_host(&draft->scratch, count, layers * sizeof *to, "owners of curves");
  WH_CHECK(wh_agree(draft->ctx, draft->scratch.status));
  for (int32_t i = 0; i < layers * count; i++) {
    all[i] = curves[i / layers];
    all[i].part += 18 * (i % layers);
    if (layers == 2) all[i].point[2] = i % layers;
    to[i] = wh_draft_owner(draft, all[i].element);
  }
  void *arrived;
  WH_CHECK(wh_draft_send(draft, layers * count, to, all, sizeof *all, &mesh->pool, &arrived));
  mesh->curve = arrived;
  mesh->curve_count = draft->route.received;
  return WHORL_OK;
}

/* Makes a 2D mesh one periodic layer, from z = 0 to 1. */
static whorl_status thicken(wh_draft *draft) {
  for (int32_t e = 0; e < draft->mesh->count && draft->mesh->dimension == 2; e++) {
    wh_element *element = &draft->mesh->element[e];
    for (int c = 0; c < 4; c++) {
      element->corner[c][2] = 0;
      memcpy(element->corner[c + 4], element->corner[c], sizeof element->corner[c]);
      element->corner[c + 4][2] = 1;
      draft->vertex[e][c] *= 2;
      draft->vertex[e][c + 4] = draft->vertex[e][c] + 1;
    }
    draft->partner[e][4] = 6 * element->id + 5;
    draft->partner[e][5] = 6 * element->id + 4;
  }
  return WHORL_OK;
}

static void free_scratch(wh_draft *draft) {
  wh_route_free(&draft->route);
  wh_pool_free(&draft->scratch);
}

whorl_status wh_draft_finish(wh_draft *draft, wh_mesh **out) {
  static whorl_status (*const phases[])(wh_draft *) = {
      thicken,          wh_find_vertices,    wh_close_cracks,    wh_extrude,         wh_choose_regions,
      wh_name_faces,    wh_leave_out_solids, wh_align_corners,   wh_settle_curves,   wh_shape_elements,
      wh_join_zones,    wh_find_seams,       wh_trace_rotations, wh_number_entities, wh_part_at_walls,
      wh_settle_frames, wh_settle_zones,     wh_look_for_gaps,   wh_refine,          wh_find_product,
      wh_partition,     wh_order_elements,   wh_share_sections,  wh_loosen_elements};
  for (size_t i = 0; i < sizeof phases / sizeof *phases; i++) {
    free_scratch(draft);
    WH_CHECK(phases[i](draft));
  }
  *out = draft->mesh;
  draft->mesh = NULL;
  return WHORL_OK;
}

void wh_draft_free(wh_draft *draft) {
  free_scratch(draft);
  wh_pool_free(&draft->pool);
  wh_mesh_destroy(draft->mesh);
}

void wh_mesh_destroy(wh_mesh *mesh) {
  if (!mesh) return;
  wh_mesh_destroy(mesh->parted);
  wh_mesh_destroy(mesh->whole);
  wh_pool_free(&mesh->pool);
}
