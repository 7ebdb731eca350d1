/* Boundaries that exert a stress: a given pressure or traction, or the friction of a wall model. */
#include "flow/state.h"

#include "mesh/parts.h"
#include "sem/assemble.h"
#include <math.h>

/* The samples of a zone, by the listed node that they act on. */
typedef struct {
  int32_t *next; /* for each listed node: first the number of its samples, then the place of its next one */
  wh_wall_sample *samples;
  double lowest;
} sample_list;

static void sample_face(const wh_space *space, int32_t e, int face, int off_wall, sample_list *list) {
  const int nq = space->reference.nq, nodes = nq * nq * nq;
  wh_metrics metrics[WH_MAX_NODES];
  double xyz[3 * WH_MAX_NODES];
  wh_element_metrics(space->mesh, e, &space->reference, metrics);
  wh_mesh_nodes(space->mesh, e, nq, xyz);
  for (int p = 0; p < nq * nq; p++) {
    wh_wall_sample *s = &list->samples[list->next[wh_listed_at(space, e, face, p)]++];
    int at[3];
    const int on_wall = wh_face_node(nq, face, p, at);
    at[face / 2] += face % 2 ? -off_wall : off_wall;
    s->node = wh_node_at(space->numbering.read + 27 * (size_t)e, nq, at[0], at[1], at[2]);
    wh_face_area(&space->reference, metrics, face, p, s->normal);
    s->area = sqrt(wh_dot(s->normal, s->normal));
    for (int x = 0; x < 3; x++) {
      s->normal[x] /= s->area;
      s->height +=
          s->normal[x] * (xyz[x * nodes + on_wall] - xyz[x * nodes + (at[2] * nq + at[1]) * nq + at[0]]);
    }
    list->lowest = fmin(list->lowest, s->height);
  }
}

/* Lists the nodes that have samples, with where those start, and returns how many the nodes are. */
static int32_t count_samples(const wh_space *space, int32_t zone, int32_t *next, int32_t *node,
                             int32_t *start) {
  const int per_face = space->reference.nq * space->reference.nq;
  for (int32_t e = 0; e < space->mesh->count; e++)
    for (int face = 0; face < 6; face++)
      for (int p = 0; p < per_face && space->mesh->element[e].zone[face] == zone; p++)
        next[wh_listed_at(space, e, face, p)]++;
  int32_t count = 0;
  for (int32_t n = 0; n < space->listed; n++) {
    if (next[n] == 0) continue;
    node[count] = space->numbering.nodes.list_start + n;
    start[count + 1] = start[count] + next[n];
    next[n] = start[count++];
  }
  return count;
}

static whorl_status take_samples(wh_flow *flow, wh_pool *temporary, int32_t zone, int off_wall,
                                 wh_wall_args *wall, double *lowest) {
  const wh_space *space = flow->space;
  sample_list list = {wh_pool_host(temporary, space->listed, sizeof(int32_t), "wall nodes"), NULL, INFINITY};
  int32_t *node = wh_pool_host(temporary, space->listed, sizeof *node, "wall nodes");
  int32_t *start = wh_pool_host(temporary, space->listed + 1, sizeof *start, "wall nodes");
  WH_CHECK(temporary->status);
  const int32_t count = count_samples(space, zone, list.next, node, start);
  list.samples = wh_pool_host(temporary, start[count], sizeof *list.samples, "samples of a wall model");
  WH_CHECK(temporary->status);
  for (int32_t e = 0; e < space->mesh->count; e++)
    for (int face = 0; face < 6; face++)
      if (space->mesh->element[e].zone[face] == zone) sample_face(space, e, face, off_wall, &list);
  wall->on = wh_sweep_over(space, count);
  wall->node = wh_pool_upload(&flow->pool, node, count, sizeof *node, "wall nodes");
  wall->start = wh_pool_upload(&flow->pool, start, count + 1, sizeof *start, "wall nodes");
  wall->samples = wh_pool_upload(&flow->pool, list.samples, start[count], sizeof *list.samples,
                                 "samples of a wall model");
  *lowest = list.lowest;
  return flow->pool.status;
}

static whorl_status make_model(wh_flow *flow, int32_t zone, const wh_boundary *boundary) {
  whorl_context *ctx = flow->pool.ctx;
  const int label = flow->space->mesh->zone[zone].label;
  wh_pool temporary = {.ctx = ctx};
  double lowest = INFINITY;
  flow->wall_zone[flow->wall_count] = zone;
  wh_wall_args *wall = &flow->wall[flow->wall_count++];
  *wall = (wh_wall_args){
      .law = boundary->law, .viscosity = flow->settings.viscosity, .split = flow->space->split};
  const whorl_status st = take_samples(flow, &temporary, zone, boundary->sample, wall, &lowest);
  wh_pool_free(&temporary);
  WH_CHECK(wh_agree(ctx, st));
  MPI_Allreduce(MPI_IN_PLACE, &lowest, 1, MPI_DOUBLE, MPI_MIN, ctx->comm);
  if (lowest <= 0)
    return wh_fail(ctx, WHORL_ERR_INPUT,
                   "wall_model on zone %d: a sampling point does not lie above its wall; lower h_index",
                   label);
  if (lowest <= boundary->law.roughness)
    wh_warn(ctx,
            "wall_model on zone %d: sampling points lie as low as %g, and those below z0 feel no friction",
            label, lowest);
  return WHORL_OK;
}

whorl_status wh_walls_create(wh_flow *flow, const wh_boundary *of_zone) {
  const int32_t zones = flow->space->mesh->zone_count;
  flow->wall = wh_pool_host(&flow->pool, zones, sizeof *flow->wall, "walls");
  flow->wall_zone = wh_pool_host(&flow->pool, zones, sizeof *flow->wall_zone, "walls");
  WH_CHECK(wh_agree(flow->pool.ctx, flow->pool.status));
  for (int32_t zone = 0; zone < zones; zone++) {
    const wh_boundary *b = &of_zone[zone];
    if (b->kind == WH_WALL_MODEL) WH_CHECK(make_model(flow, zone, b));
    for (int c = 0; c < 3 && b->kind == WH_SHEAR_STRESS; c++)
      WH_CHECK(wh_patches_join(flow, &flow->traction[c], zone, b->priority, b->traction[c], NULL));
    if (b->gives_pressure)
      WH_CHECK(wh_patches_join(flow, &flow->given_pressure, zone, b->priority, b->pressure, "p"));
  }
  return WHORL_OK;
}

/* A rank knows only its own faces, so the friction goes through the split vector. */
static void add_friction(const wh_flow *flow) {
  const wh_space *space = flow->space;
  const wh_nodes *nodes = &space->on_nodes.nodes;
  const size_t split_stride = space->on_nodes.split_stride;
  double *split = space->split;
  for (int c = 0; c < 3; c++)
    wh_stream_note(space->stream,
                   whorl_memset_async(space->stream, split + c * split_stride + nodes->list_start, 0,
                                      (nodes->split_count - nodes->list_start) * sizeof *split));
  for (int32_t n = 0; n < flow->wall_count; n++) {
    wh_wall_args args = flow->wall[n];
    args.u = flow->u[1];
    WH_SWEEP(space, WHORL_FLOAT64, wall, args);
  }
  wh_halo_begin(space, WHORL_FLOAT64, 3);
  wh_halo_end(space, WHORL_FLOAT64, 3);
  for (int c = 0; c < 3; c++)
    wh_affine_add(space, (wh_affine_args){.on.first = nodes->list_start,
                                          .c = {1},
                                          .x = {split + c * split_stride},
                                          .y = flow->force + c * space->stride});
}

void wh_walls_add_traction(const wh_flow *flow, double time) {
  for (int c = 0; c < 3; c++)
    wh_patches_add(&flow->traction[c], time, 1 / flow->settings.density,
                   flow->force + c * flow->space->stride);
  if (flow->wall_count > 0) add_friction(flow);
}

void wh_walls_describe(const wh_flow *flow, int32_t zone, wh_load_args *load) {
  if (flow->steps == 0 || flow->settings.terms.frozen) return; /* nothing has been applied */
  for (int32_t n = 0; n < flow->wall_count; n++) {
    if (flow->wall_zone[n] != zone) continue;
    load->wall = flow->wall[n];
    load->wall.u = flow->u[1];
    load->list = load->wall.node;
    load->listed = load->wall.on.nodes.count;
  }
  wh_applied applied;
  for (int c = 0; c < 3 && wh_patches_applied(&flow->traction[c], zone, &applied); c++) {
    load->list = applied.node;
    load->listed = applied.count;
    load->traction[c] = applied.values;
    load->traction_scale = 1 / flow->settings.density;
  }
}
