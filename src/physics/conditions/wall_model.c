/* A wall whose friction comes from a law of the wall, for the velocity some nodes off it. */
#include "config/tables.h"
#include "equation/condition.h"
#include "mesh/parts.h"
#include "physics/conditions/wall_model.sweeps.h"
#include "sem/assemble.h"
#include "sem/rotate.h"
#include <math.h>

static const wh_key keys[] = {{"model", WH_TEXT, .required = true, .choices = "spalding, rough_log_law"},
                              {"h_index", WH_INTEGER, .required = true, FROM(1)},
                              {"kappa", WH_POSITIVE, .preset = "0.41"},
                              {"B", WH_NUMBER},
                              {"z0", WH_POSITIVE},
                              {0}};

typedef struct {
  int32_t off_wall; /* nodes */
  wh_wall_args args;
} wall_model;

static whorl_status read_model(const wh_entry *entry, wh_condition *condition) {
  json_object *json = entry->json;
  wall_model *wall = condition->own;
  const bool rough = wh_text_is(json, "model", "rough_log_law");
  wall->off_wall = wh_integer(json, "h_index");
  wall->args.law = (wh_wall_law){.kappa = wh_number(json, "kappa"),
                                 .b = wh_member(json, "B") || rough ? wh_number(json, "B") : 5.2,
                                 .roughness = wh_number(json, "z0")};
  if (rough != (wall->args.law.roughness > 0))
    return WH_ENTRY_FAULT(entry, ".z0: %s",
                          "rough_log_law requires this key, and spalding has no use for it");
  if (wall->off_wall > entry->order)
    return WH_ENTRY_FAULT(entry, ".h_index: may not exceed the polynomial order, %d", entry->order);
  return WHORL_OK;
}

/* The samples of a zone, by the listed node that they act on. */
typedef struct {
  int32_t *next; /* for each listed node: first the number of its samples, then the place of its next one */
  wh_wall_sample *samples;
  double lowest;
  int32_t taken;
} sample_list;

static void sample_face(const wh_space *space, int32_t e, int face, int off_wall, sample_list *list) {
  const int nq = space->reference.nq, nodes = nq * nq * nq;
  wh_metrics metrics[WH_MAX_NODES];
  double xyz[3 * WH_MAX_NODES];
  wh_element_metrics(space->mesh, e, &space->reference, metrics);
  wh_mesh_nodes(space->mesh, e, nq, xyz);
  for (int p = 0; p < nq * nq; p++) {
    wh_wall_sample *s = &list->samples[list->next[wh_listed_at(space, e, face, p)]++];
    s->place = list->taken++;
    int at[3];
    const int on_wall = wh_face_node(nq, face, p, at);
    at[face / 2] += face % 2 ? -off_wall : off_wall;
    s->node = wh_vector_node(space, e, (at[2] * nq + at[1]) * nq + at[0]);
    s->frame = wh_frame_on_device(space, e, on_wall);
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

static whorl_status take_samples(wh_system *system, wh_pool *temporary, int32_t zone, int off_wall,
                                 wh_wall_args *wall, double *lowest) {
  const wh_space *space = system->space;
  sample_list list = {.next = wh_pool_host(temporary, space->listed, sizeof(int32_t), "wall nodes"),
                      .lowest = INFINITY};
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
  wall->node = wh_pool_upload(system->pool, node, count, sizeof *node, "wall nodes");
  wall->start = wh_pool_upload(system->pool, start, count + 1, sizeof *start, "wall nodes");
  wall->samples = wh_pool_upload(system->pool, list.samples, start[count], sizeof *list.samples,
                                 "samples of a wall model");
  wall->sample_count = start[count];
  wall->stress = wh_pool_device(system->pool, start[count], 3 * sizeof(double), "wall stress");
  *lowest = list.lowest;
  return system->pool->status;
}

static whorl_status create(wh_active_condition *self) {
  whorl_context *ctx = self->system->pool->ctx;
  const int label = self->system->space->mesh->zone[self->zone].label;
  wall_model *wall = self->own;
  wh_pool temporary = {.ctx = ctx};
  double lowest = INFINITY;
  wall->args.viscosity = self->diffusivity;
  const whorl_status st =
      take_samples(self->system, &temporary, self->zone, wall->off_wall, &wall->args, &lowest);
  wh_pool_free(&temporary);
  WH_CHECK(wh_agree(ctx, st));
  MPI_Allreduce(MPI_IN_PLACE, &lowest, 1, MPI_DOUBLE, MPI_MIN, ctx->comm);
  if (lowest <= 0)
    return wh_fail(ctx, WHORL_ERR_INPUT,
                   "wall_model on zone %d: a sampling point does not lie above its wall; lower h_index",
                   label);
  if (lowest <= wall->args.law.roughness)
    wh_warn(ctx,
            "wall_model on zone %d: sampling points lie as low as %g, and those below z0 feel no friction",
            label, lowest);
  return WHORL_OK;
}

static wh_stress apply(const wh_active_condition *self, wh_real *split) {
  wh_wall_args args = ((const wall_model *)self->own)->args;
  const size_t count = args.sample_count;
  args.u = wh_at_start(self->u);
  args.split = split;
  wh_fill_ghosts(self->system->space, args.u);
  WH_SWEEP(self->system->space, self->system->space->type, wall, args);
  return (wh_stress){.values = {args.stress, args.stress + count, args.stress + 2 * count}, .scale = 1};
}

const wh_condition_type wh_wall_model_condition = {.key = {"wall_model", .keys = keys},
                                                   .fixes = WH_FIXES_NORMAL,
                                                   .code = 10,
                                                   .needs_constant_fluid = true,
                                                   .size = sizeof(wall_model),
                                                   .read = read_model,
                                                   .create = create,
                                                   .apply = apply};
