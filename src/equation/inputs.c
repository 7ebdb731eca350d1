#include "equation/inputs.h"

#include "equation/follow.h"
#include "equation/inputs.sweeps.h"
#include "gs/collective.h"
#include "mesh/parts.h"
#include "sem/assemble.h"

whorl_status wh_prepare_inputs(wh_system *system, const wh_formula *formula) {
  wh_pool *pool = system->pool;
  system->sees_viscosity |= wh_formula_find_input(formula, "mu") >= 0;
  if (!system->pressure && wh_formula_find_input(formula, "p") >= 0) {
    system->pressure = wh_new_vector(system->space, pool, system->space->type, 1, "pressure");
    WH_CHECK(wh_agree(pool->ctx, pool->status));
  }
  const bool has_mean = wh_formula_find_input(formula, "") >= 0;
  return has_mean && wh_formula_uses_position(formula) ? wh_need_points(system) : WHORL_OK;
}

/* Where faces of the zone meet at an angle, the normal is their mean by area. */
static whorl_status attach(wh_pool *pool, wh_system *system, int32_t zone, const int32_t *listed,
                           wh_points *points) {
  const wh_space *space = system->space;
  const size_t count = points->count;
  double *area = wh_pool_host(pool, 3 * (size_t)space->listed, sizeof *area, "normals");
  double *normal = wh_pool_host(pool, 3 * count, sizeof *normal, "normals");
  int32_t *node = wh_pool_host(pool, count, sizeof *node, "nodes of a zone");
  WH_CHECK(wh_agree(pool->ctx, pool->status));
  for (int32_t f = 0; f < 6 * space->mesh->count; f++) {
    if (space->mesh->element[f / 6].zone[f % 6] != zone) continue;
    wh_metrics metrics[WH_MAX_NODES];
    wh_element_metrics(space->mesh, f / 6, &space->reference, metrics);
    for (int p = 0; p < space->reference.nq * space->reference.nq; p++) {
      double part[3];
      wh_face_area(&space->reference, metrics, f % 6, p, part);
      wh_bring_face_home(space, f / 6, f % 6, p, part);
      for (int x = 0; x < 3; x++) area[x * space->listed + wh_listed_at(space, f / 6, f % 6, p)] += part[x];
    }
  }
  for (size_t x = 0; x < 3; x++) WH_CHECK(wh_combine_listed(space, WHORL_OP_ADD, area + x * space->listed));
  for (size_t i = 0; i < count; i++) {
    const double *sum = area + listed[i], own[3] = {sum[0], sum[space->listed], sum[2 * space->listed]};
    const double length = sqrt(wh_dot(own, own));
    for (int x = 0; x < 3 && length > 0; x++) normal[x * count + i] = own[x] / length;
    node[i] = space->numbering.nodes.list_start + listed[i];
  }
  points->system = system;
  points->node = wh_pool_upload(system->pool, node, count, sizeof *node, "nodes of a zone");
  points->normal = wh_pool_upload(system->pool, normal, 3 * count, sizeof *normal, "normals");
  WH_CHECK(wh_agree(pool->ctx, system->pool->status));
  return wh_follow_nodes(system, zone, count,
                         (wh_place_args){.node = points->node, .normal = (double *)points->normal});
}

whorl_status wh_attach_points(wh_system *system, int32_t zone, const int32_t *listed, wh_points *points) {
  wh_pool pool = {.ctx = system->pool->ctx};
  const whorl_status st = attach(&pool, system, zone, listed, points);
  wh_pool_free(&pool);
  return st;
}

static const wh_variable *variable_named(const wh_system *system, const char *name, int *component) {
  for (*component = 2; *component >= 0; --*component)
    if (strcmp(name, wh_component_name(system->variable, *component)) == 0) return system->variable;
  *component = 0;
  return wh_find_variable(system, name);
}

/* A frozen velocity has earlier levels too, which are never set. */
static bool is_extrapolated(const wh_system *system, const wh_variable *v) {
  return system->is_stepping && v->moves && !v->is_advanced;
}

bool wh_sees_guess(const wh_system *system, const wh_formula *formula, const wh_variable *own) {
  for (int n = 0, component; system->is_stepping && n < wh_formula_inputs(formula); n++) {
    const wh_variable *v = variable_named(system, wh_formula_input(formula, n), &component);
    if (v && (v == own || v->is_guessed || is_extrapolated(system, v))) return true;
  }
  return false;
}

static wh_input find_input(const wh_given *given, int n, wh_points points) {
  const wh_system *system = points.system;
  const char *name = wh_formula_input(given->host, n);
  int component;
  const wh_variable *v = variable_named(system, name, &component);
  wh_input input = {0};
  for (int j = 0; v && j < (is_extrapolated(system, v) ? 3 : 1); j++)
    input.level[j] = wh_field_of(system->space, v->level[j], component);
  if (v) return input;
  if (!*name) return (wh_input){.values = given->integrals + n, .scale = 1 / system->space->volume};
  if (strcmp(name, "p") == 0) return (wh_input){.level = {system->pressure}};
  if (wh_normal_axis(name) < 0 || !points.normal) return input;
  return (wh_input){.values = points.normal + wh_normal_axis(name) * points.count, .scale = 1, .pitch = 1};
}

static wh_formula_args arguments_of(const wh_given *given, wh_points points, double time) {
  const wh_system *system = points.system;
  wh_formula_args args = {.on = wh_sweep_over(system->space, (int32_t)points.count),
                          .formula = (const wh_formula *)given->formula,
                          .position = wh_formula_uses_position(given->host) ? points.position : NULL,
                          .stride = points.stride,
                          .time = time,
                          .node = points.node,
                          .inputs = wh_formula_inputs(given->host),
                          .mass = system->space->mass};
  for (int j = 0; j < 3; j++) args.ext[j] = system->scheme.ext[j];
  if (points.node && system->steps < 3) /* the start need not meet the boundary conditions */
    wh_scheme_interpolate(&system->scheme, system->steps > 1 && system->scheme.order > 1 ? 2 : 1, 0,
                          args.ext);
  for (int n = 0; n < args.inputs; n++) args.input[n] = find_input(given, n, points);
  return args;
}

/* From the last on, so that a mean within another comes first. */
static void find_means(const wh_given *given, const wh_system *system, double time) {
  const wh_space *space = system->space;
  const wh_instruction *program = wh_formula_program(given->host);
  for (size_t i = given->host->count; i-- > 0;) {
    if (program[i].length == 0) continue;
    wh_points owned = wh_all_points(system);
    owned.count = space->numbering.nodes.owned;
    wh_formula_args args = arguments_of(given, owned, time);
    args.first = i + 1;
    args.end = args.first + program[i].length;
    args.on.sums = given->integrals + (int)program[i].number;
    WH_SWEEP(space, space->type, formula_mean, args);
    wh_allreduce(space->stream, args.on.sums, 1, WHORL_OP_ADD);
  }
}

void wh_evaluate_with_inputs(const wh_given *given, wh_points points, double time,
                             wh_formula_results results) {
  const wh_space *space = points.system->space;
  find_means(given, points.system, time);
  wh_formula_args args = arguments_of(given, points, time);
  args.by = results.by ? wh_formula_find_input(given->host, results.by) : -1;
  args.on.variant = args.by < 0 ? 0 : WH_WITH_SINK;
  args.value = results.value;
  args.sink = results.sink;
  args.is_wide = results.is_wide;
  args.at_zero = results.at_zero;
  args.keeps_larger = results.keeps_larger;
  if (args.value || args.by >= 0) WH_SWEEP(space, space->type, formula, args);
}
