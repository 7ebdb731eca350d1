/* A wall whose friction comes from a law of the wall, for the velocity some nodes off it. That of
 * Monin and Obukhov gives a scalar's flux too. */
#include "config/tables.h"
#include "equation/condition.h"
#include "mesh/parts.h"
#include "physics/conditions/wall_model.sweeps.h"
#include "sem/assemble.h"
#include "sem/rotate.h"
#include <math.h>

static const wh_key keys[] = {
    {"model", WH_TEXT, .required = true, .choices = "spalding, rough_log_law, most"},
    {"h_index", WH_INTEGER, .required = true, FROM(1)},
    {"kappa", WH_POSITIVE, .preset = "0.41", .stays_unset = true},
    {"B", WH_NUMBER},
    {"z0", WH_POSITIVE},
    {"time_dependent_temp_bc", WH_FLAG, .role = WH_LACKED, .preset = "false"},
    /* From here on they are for "most" alone, which requires the first four. */
    {"scalar_field", WH_TEXT},
    {"type_of_temp_bc", WH_TEXT, .choices = "neumann, dirichlet"},
    {"bottom_bc_flux_or_temp", WH_FORMULA},
    {"g", WH_NUMBER, 3},
    {"z0h", WH_NUMBER},
    {"Pr", WH_POSITIVE},
    {"beta", WH_NUMBER},
    {0}};

typedef struct {
  int32_t off_wall; /* nodes */
  wh_wall_args args;
  /* Of a stratified layer. */
  const char *key, *scalar;
  const wh_formula *formula; /* of the surface's values */
  wh_given given;
  wh_points points;
  double *surface;
  const wh_variable *temperature;
} wall_model;

static const wh_condition_type heated_wall;

static double number_or(json_object *json, const char *key, double otherwise) {
  return wh_member(json, key) ? wh_number(json, key) : otherwise;
}

static whorl_status check_layer_keys(const wh_entry *entry, bool is_stratified) {
  const wh_key *first = wh_find_key(keys, "scalar_field"), *optional = wh_find_key(keys, "z0h");
  for (const wh_key *key = first; key->name; key++) {
    if (is_stratified && key < optional && !wh_member(entry->json, key->name))
      return WH_ENTRY_FAULT(entry, ".%s: the model most requires this key", key->name);
    if (!is_stratified && wh_member(entry->json, key->name))
      return WH_ENTRY_FAULT(entry, ".%s: only the model most has a use for this key", key->name);
  }
  return WHORL_OK;
}

static whorl_status read_layer(const wh_entry *entry, wh_condition *condition) {
  json_object *json = entry->json;
  wall_model *wall = condition->own;
  wh_stratification *layer = &wall->args.layer;
  *layer = (wh_stratification){.roughness = number_or(json, "z0h", wall->args.law.roughness),
                               .prandtl = number_or(json, "Pr", 1),
                               .expansion = wh_number(json, "beta"),
                               .has_flux = wh_text_is(json, "type_of_temp_bc", "neumann")};
  wh_triple(json, "g", layer->gravity);
  if (wh_member(json, "B")) return WH_ENTRY_FAULT(entry, ".B: %s", "the model most has no use for this key");
  if (layer->roughness == 0) return WH_ENTRY_FAULT(entry, ".z0h: %s", "must not be 0");
  if (wh_member(json, "beta") && layer->expansion == 0) { /* the scalar is passive */
    layer->expansion = 1;
    layer->gravity[0] = layer->gravity[1] = layer->gravity[2] = 0;
  }
  wall->key = entry->key;
  condition->scalar = wall->scalar = wh_text(json, "scalar_field");
  condition->for_scalar = &heated_wall;
  condition->scalar_value = wall->formula =
      wh_reader_formula(entry->reader, wh_text(json, "bottom_bc_flux_or_temp"));
  return entry->reader->pool->status;
}

static whorl_status read_model(const wh_entry *entry, wh_condition *condition) {
  json_object *json = entry->json;
  wall_model *wall = condition->own;
  const bool rough = !wh_text_is(json, "model", "spalding"),
             is_stratified = wh_text_is(json, "model", "most");
  wall->off_wall = wh_integer(json, "h_index");
  wall->args.law = (wh_wall_law){.kappa = number_or(json, "kappa", is_stratified ? 0.4 : 0.41),
                                 .b = number_or(json, "B", rough ? 0 : 5.2),
                                 .roughness = wh_number(json, "z0")};
  if (rough != (wall->args.law.roughness > 0))
    return WH_ENTRY_FAULT(entry, ".z0: %s requires this key, and spalding has no use for it",
                          is_stratified ? "most" : "rough_log_law");
  if (wall->off_wall > entry->order)
    return WH_ENTRY_FAULT(entry, ".h_index: may not exceed the polynomial order, %d", entry->order);
  WH_CHECK(check_layer_keys(entry, is_stratified));
  return is_stratified ? read_layer(entry, condition) : WHORL_OK;
}

/* The samples of a zone, by the listed node that they act on. */
typedef struct {
  int32_t *next; /* for each listed node: first the number of its samples, then the place of its next one */
  wh_wall_sample *samples;
  double *position; /* [axis][place] */
  const double *gravity;
  double lowest, lean; /* the second is the least of -g . n */
  int32_t count, taken;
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
      list->position[(size_t)x * list->count + s->place] = xyz[x * nodes + on_wall];
      s->height +=
          s->normal[x] * (xyz[x * nodes + on_wall] - xyz[x * nodes + (at[2] * nq + at[1]) * nq + at[0]]);
    }
    list->lowest = fmin(list->lowest, s->height);
    list->lean = fmin(list->lean, -wh_dot(list->gravity, s->normal));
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

static whorl_status take_samples(wh_system *system, wh_pool *temporary, int32_t zone, wall_model *model,
                                 double least[2]) {
  wh_wall_args *wall = &model->args;
  const wh_space *space = system->space;
  sample_list list = {.next = wh_pool_host(temporary, space->listed, sizeof(int32_t), "wall nodes"),
                      .gravity = wall->layer.gravity,
                      .lowest = INFINITY,
                      .lean = INFINITY};
  int32_t *node = wh_pool_host(temporary, space->listed, sizeof *node, "wall nodes");
  int32_t *start = wh_pool_host(temporary, space->listed + 1, sizeof *start, "wall nodes");
  WH_CHECK(temporary->status);
  const int32_t count = count_samples(space, zone, list.next, node, start);
  list.samples = wh_pool_host(temporary, start[count], sizeof *list.samples, "samples of a wall model");
  list.count = start[count];
  list.position = wh_pool_host(temporary, list.count, 3 * sizeof(double), "boundary positions");
  WH_CHECK(temporary->status);
  for (int32_t e = 0; e < space->mesh->count; e++)
    for (int face = 0; face < 6; face++)
      if (space->mesh->element[e].zone[face] == zone) sample_face(space, e, face, model->off_wall, &list);
  wall->on = wh_sweep_over(space, count);
  wall->node = wh_pool_upload(system->pool, node, count, sizeof *node, "wall nodes");
  wall->start = wh_pool_upload(system->pool, start, count + 1, sizeof *start, "wall nodes");
  wall->samples = wh_pool_upload(system->pool, list.samples, start[count], sizeof *list.samples,
                                 "samples of a wall model");
  wall->sample_count = start[count];
  wall->stress = wh_pool_device(system->pool, start[count], 3 * sizeof(double), "wall stress");
  least[0] = list.lowest;
  least[1] = list.lean;
  if (!model->scalar) return system->pool->status;
  model->points = (wh_points){
      wh_pool_upload(system->pool, list.position, list.count, 3 * sizeof(double), "boundary positions"),
      list.count, list.count};
  wall->layer.surface = model->surface =
      wh_pool_device(system->pool, list.count, sizeof(double), "boundary values");
  model->given = wh_make_given(system->pool, model->formula, NULL, NULL, NULL, NULL);
  return system->pool->status;
}

static whorl_status check_layer(const wh_active_condition *self, double lowest, double lean) {
  whorl_context *ctx = self->system->pool->ctx;
  const int label = self->system->space->mesh->zone[self->zone].label;
  wall_model *wall = self->own;
  const bool for_heat = wall->args.layer.roughness > wall->args.law.roughness;
  wall->temperature = wh_find_variable(self->system, wall->scalar);
  if (!wall->temperature)
    return wh_fail(ctx, WHORL_ERR_INPUT, "%s.scalar_field: the case has no scalar named \"%.80s\"", wall->key,
                   wall->scalar);
  if (lowest <= fmax(wall->args.law.roughness, wall->args.layer.roughness))
    return wh_fail(
        ctx, WHORL_ERR_INPUT,
        "%s.%s: must be below the sampling points, which on zone %d lie as low as %g; raise h_index",
        wall->key, for_heat ? "z0h" : "z0", label, lowest);
  if (lean > 0 && isfinite(lean) && self->u->components == 3)
    wh_warn(ctx, "%s.g: points away from zone %d, which so counts as a ceiling; g must point down", wall->key,
            label);
  return WHORL_OK;
}

static whorl_status create(wh_active_condition *self) {
  whorl_context *ctx = self->system->pool->ctx;
  const int label = self->system->space->mesh->zone[self->zone].label;
  wall_model *wall = self->own;
  wh_pool temporary = {.ctx = ctx};
  double least[2] = {INFINITY, INFINITY};
  wall->args.components = self->u->components;
  const whorl_status st = take_samples(self->system, &temporary, self->zone, wall, least);
  wh_pool_free(&temporary);
  WH_CHECK(wh_agree(ctx, st));
  MPI_Allreduce(MPI_IN_PLACE, least, 2, MPI_DOUBLE, MPI_MIN, ctx->comm);
  if (least[0] <= 0)
    return wh_fail(ctx, WHORL_ERR_INPUT,
                   "wall_model on zone %d: a sampling point does not lie above its wall; lower h_index",
                   label);
  if (wall->scalar) return check_layer(self, least[0], least[1]);
  if (least[0] <= wall->args.law.roughness)
    wh_warn(ctx,
            "wall_model on zone %d: sampling points lie as low as %g, and those below z0 feel no friction",
            label, least[0]);
  return WHORL_OK;
}

static wh_wall_args arguments_of(const wh_active_condition *self) {
  const wall_model *wall = self->own;
  wh_wall_args args = wall->args;
  args.viscosity = self->system->viscosity;
  args.u = wh_at_start(self->system->variable);
  if (wall->temperature) args.layer.temperature = wh_at_start(wall->temperature);
  const wh_space *space = self->system->space;
  wh_parts_for(space, space->type,
               WH_OPERANDS({args.u, 3}, {args.layer.temperature, 1})); /* for its ghosts */
  return args;
}

static wh_stress apply(const wh_active_condition *self, wh_real *split) {
  const wh_space *space = self->system->space;
  wall_model *wall = self->own;
  wh_wall_args args = arguments_of(self);
  const size_t count = args.sample_count;
  if (wall->scalar)
    wh_given_update(space->pool.ctx, &wall->given, wall->points, split ? self->time : self->system->time,
                    wall->surface);
  args.split = split;
  WH_SWEEP(space, space->type, wall, args);
  return (wh_stress){.values = {args.stress, args.stress + count, args.stress + 2 * count}, .scale = 1};
}

/* Leaves the sums of wall_totals in space->host_sums. */
static whorl_status find_totals(const wh_active_condition *self) {
  const wh_space *space = self->system->space;
  wh_wall_args args = arguments_of(self);
  args.on = wh_sweep_over(space, args.sample_count);
  WH_SWEEP(space, space->type, wall_totals, args);
  wh_allreduce(space->stream, space->sums, 2, WHORL_OP_ADD);
  return wh_agree(space->pool.ctx, wh_read_sums(space, 2));
}

static whorl_status integrate(const wh_active_condition *self, double *integral) {
  apply(self, NULL);
  WH_CHECK(find_totals(self));
  *integral = self->system->space->host_sums[0];
  return WHORL_OK;
}

static whorl_status check_temperature(const wh_active_condition *self) {
  const wall_model *wall = self->own;
  const wh_system *system = self->system;
  if (!wall->scalar || wall->args.layer.expansion != 0 || !wh_is_checked(system)) return WHORL_OK;
  WH_CHECK(find_totals(self));
  if (system->space->host_sums[1] == 0) return WHORL_OK;
  return wh_fail(
      system->pool->ctx, WHORL_ERR_INPUT,
      "%s.beta: is required unless \"%.80s\" is an absolute temperature, but at time %g that is not "
      "positive above zone %d",
      wall->key, wall->scalar, system->time, system->space->mesh->zone[self->zone].label);
}

static const wh_condition_type heated_wall = {.key = {"wall_model"},
                                              .size = sizeof(wall_model),
                                              .create = create,
                                              .check = check_temperature,
                                              .apply = apply,
                                              .integrate = integrate};

const wh_condition_type wh_wall_model_condition = {.key = {"wall_model", .keys = keys},
                                                   .fixes = WH_FIXES_NORMAL,
                                                   .code = 10,
                                                   .needs_constant_fluid = true,
                                                   .needs_fixed_mesh = true,
                                                   .size = sizeof(wall_model),
                                                   .read = read_model,
                                                   .create = create,
                                                   .check = check_temperature,
                                                   .apply = apply};
