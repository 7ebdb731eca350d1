#include "equation/patches.h"

#include "equation/follow.h"
#include "equation/inputs.h"
#include "equation/patches.sweeps.h"
#include "mesh/parts.h"
#include "sem/assemble.h"
#include "sem/positions.h"
#include <math.h>

/* This rank's nodes on one zone. The arrays are on the device. */
struct wh_patch {
  const wh_space *space;
  int32_t zone, priority;
  wh_given given;
  wh_points points;
  const int32_t *node;
  const double *area; /* the integral of the node's basis function over the zone, on all ranks */
  double *values;
};

static void add_areas(const wh_space *space, int32_t e, int face, double *area) {
  const int nq = space->reference.nq;
  wh_metrics metrics[WH_MAX_NODES];
  wh_element_metrics(space->mesh, e, &space->reference, metrics);
  for (int p = 0; p < nq * nq; p++) {
    double normal[3];
    wh_face_area(&space->reference, metrics, face, p, normal);
    area[wh_listed_at(space, e, face, p)] += sqrt(wh_dot(normal, normal));
  }
}

/* Keeps the listed nodes that have an area. */
static void upload_patch(wh_pool *pool, double *area, double *position, int32_t *node, wh_patch *patch) {
  const wh_space *space = patch->space;
  size_t count = 0;
  for (int32_t n = 0; n < space->listed; n++)
    if (area[n] > 0) node[count++] = n;
  for (size_t x = 0; x < 3; x++)
    for (size_t i = 0; i < count; i++) position[x * count + i] = position[x * space->listed + node[i]];
  for (size_t i = 0; i < count; i++) {
    area[i] = area[node[i]];
    node[i] += space->numbering.nodes.list_start;
  }
  patch->points = (wh_points){
      .position = wh_pool_upload(pool, position, 3 * count, sizeof *position, "boundary positions"),
      .count = count,
      .stride = count};
  patch->node = wh_pool_upload(pool, node, count, sizeof *node, "nodes of a zone");
  patch->area = wh_pool_upload(pool, area, count, sizeof *area, "areas of nodes");
  patch->values = wh_pool_device(pool, count, sizeof(double), "boundary values");
}

static whorl_status find_nodes(wh_system *system, int32_t zone, wh_patch *patch) {
  wh_pool *pool = system->pool;
  const wh_space *space = patch->space;
  wh_pool temporary = {.ctx = pool->ctx};
  double *area = wh_pool_host(&temporary, space->listed, sizeof *area, "areas of nodes"), *position;
  int32_t *node = wh_pool_host(&temporary, space->listed, sizeof *node, "nodes of a zone");
  whorl_status st;
  WH_TRY(wh_node_positions(space, &temporary, space->numbering.nodes.list_start, &position));
  for (int32_t e = 0; e < space->mesh->count; e++)
    for (int face = 0; face < 6; face++)
      if (space->mesh->element[e].zone[face] == zone) add_areas(space, e, face, area);
  WH_TRY(wh_combine_listed(space, WHORL_OP_ADD, area));
  upload_patch(pool, area, position, node, patch);
  WH_TRY(wh_agree(pool->ctx, pool->status));
  WH_TRY(wh_follow_nodes(system, zone, patch->points.count,
                         (wh_place_args){.node = patch->node,
                                         .position = (double *)patch->points.position,
                                         .area = (double *)patch->area}));
  for (size_t i = 0; i < patch->points.count; i++) node[i] -= space->numbering.nodes.list_start;
  if (patch->given.follows_flow) st = wh_attach_points(system, zone, node, &patch->points);
done:
  wh_pool_free(&temporary);
  return st;
}

whorl_status wh_patches_join(wh_system *system, wh_patches *patches, int32_t zone, int32_t priority,
                             const wh_formula *formula, const char *field) {
  const wh_mesh *mesh = system->space->mesh;
  wh_pool *pool = system->pool;
  wh_patch patch = {.space = system->space, .zone = zone, .priority = priority};
  patch.given =
      wh_make_given(pool, formula, &system->user, system->user.callbacks.boundary, field, &mesh->zone[zone]);
  wh_follow_formula(system, &patch.given);
  if (!patches->patch)
    patches->patch = wh_pool_host(pool, mesh->zone_count, sizeof patch, "boundary patches");
  WH_CHECK(wh_agree(pool->ctx, pool->status));
  WH_CHECK(wh_prepare_inputs(system, formula));
  WH_CHECK(find_nodes(system, zone, &patch));
  int32_t place = patches->count++;
  for (; place > 0 && patches->patch[place - 1].priority > priority; place--)
    patches->patch[place] = patches->patch[place - 1];
  patches->patch[place] = patch;
  return WHORL_OK;
}

void wh_patches_linearise(wh_patches *patches, int32_t zone, const char *by, bool gives_sink) {
  for (wh_patch *patch = patches->patch; patch - patches->patch < patches->count; patch++)
    if (patch->zone == zone) patch->given.by = by, patch->given.gives_sink = gives_sink;
}

static void apply(const wh_patches *patches, double time, int variant, wh_patch_args args) {
  for (int32_t n = 0; n < patches->count; n++) {
    wh_patch *patch = &patches->patch[n];
    const wh_space *space = patch->space;
    wh_given_update(space->pool.ctx, &patch->given, patch->points, time, patch->values);
    args.on = wh_sweep_over(space, (int32_t)patch->points.count);
    args.on.variant = variant;
    args.node = patch->node;
    args.values = patch->values;
    args.area = patch->area;
    WH_SWEEP(space, space->type, patch, args);
  }
}

bool wh_patches_applied(const wh_patches *patches, int32_t zone, wh_applied *applied) {
  for (int32_t n = 0; n < patches->count; n++) {
    const wh_patch *patch = &patches->patch[n];
    if (patch->zone != zone) continue;
    *applied = (wh_applied){.count = (int32_t)patch->points.count,
                            .node = patch->node,
                            .area = patch->area,
                            .values = patch->values};
    return true;
  }
  return false;
}

whorl_status wh_patches_refuse_negative(const wh_patches *patches, int32_t zone, const char *key,
                                        double time) {
  for (wh_patch *patch = patches->patch; patch - patches->patch < patches->count; patch++) {
    if (patch->zone != zone || !wh_given_is_stale(&patch->given, time)) continue;
    wh_given_update(patch->space->pool.ctx, &patch->given, patch->points, time, patch->values);
    WH_CHECK(wh_refuse_negative(patch->space, key, WHORL_FLOAT64, patch->values, patch->points.count, time));
  }
  return WHORL_OK;
}

void wh_patches_set(const wh_patches *patches, double time, double scale, wh_real *y) {
  apply(patches, time, 0, (wh_patch_args){.scale = scale, .y = y});
}

void wh_patches_add(const wh_patches *patches, double time, double scale, wh_real *y) {
  apply(patches, time, WH_PATCH_ADDS, (wh_patch_args){.scale = scale, .y = y});
}

static whorl_status integrate(wh_pool *pool, const wh_space *space, const wh_applied *applied,
                              const wh_real *factor, double *sum) {
  const wh_nodes *nodes = &space->numbering.nodes;
  const size_t count = applied->count;
  int32_t *node = wh_pool_host(pool, count, sizeof *node, "nodes of a zone");
  double *area = wh_pool_host(pool, count, sizeof *area, "areas of nodes");
  double *values = wh_pool_host(pool, count, sizeof *values, "boundary values");
  double *listed = wh_pool_host(pool, factor ? space->listed : 0, sizeof *listed, "boundary values");
  WH_CHECK(pool->status);
  WH_CHECK(whorl_copy(pool->ctx, node, applied->node, count * sizeof *node));
  WH_CHECK(whorl_copy(pool->ctx, area, applied->area, count * sizeof *area));
  WH_CHECK(whorl_copy(pool->ctx, values, applied->values, count * sizeof *values));
  if (factor) WH_CHECK(wh_download(space, wh_from(space, factor, nodes->list_start), space->listed, listed));
  for (size_t n = 0; n < count && node[n] < nodes->owned; n++)
    *sum += area[n] * values[n] * (factor ? listed[node[n] - nodes->list_start] : 1);
  return WHORL_OK;
}

whorl_status wh_patches_integral(const wh_space *space, const wh_patches *patches, int32_t zone,
                                 const wh_real *factor, double *integral) {
  wh_applied applied;
  *integral = 0;
  if (!wh_patches_applied(patches, zone, &applied)) return WHORL_OK;
  wh_pool pool = {.ctx = space->pool.ctx};
  const whorl_status st = wh_agree(pool.ctx, integrate(&pool, space, &applied, factor, integral));
  wh_pool_free(&pool);
  MPI_Allreduce(MPI_IN_PLACE, integral, 1, MPI_DOUBLE, MPI_SUM, space->pool.ctx->comm);
  return st;
}
