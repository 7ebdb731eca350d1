/* A solid's formulas are evaluated at the points of each of its elements, and summed with the mass only then.
 */
#include "equation/solid.h"

#include "base/round_up.h"
#include "equation/inputs.h"
#include "equation/solid.sweeps.h"
#include "sem/assemble.h"
#include "sem/scratch.h"
#include "sem/vector.h"

const char *const wh_solid_keys[WH_SOLID_FORMULAS] = {"lambda", "rho", "cp", "source"};

/* The arrays are on the device. */
typedef struct wh_active_solid {
  const char *key;
  wh_given given[WH_SOLID_QUANTITIES];
  wh_points points;
  const int32_t *copy;
  const double *mass;
} active_solid;

#define EACH(s, solids)                                                                                      \
  for (active_solid * (s) = (solids)->active; (s) < (solids)->active + (solids)->count; (s)++)

static int points_of(const wh_space *space) {
  const int nq = space->reference.nq;
  return nq * nq * wh_layers(space->mesh, nq);
}

/* ---- Set-up ---- */

static whorl_status list_points(wh_solids *all, const bool *regions, wh_pool *scratch, active_solid *solid) {
  const wh_space *space = all->system->space;
  const wh_mesh *mesh = space->mesh;
  const size_t nq = space->reference.nq, nodes = nq * nq * nq, points = points_of(space);
  int32_t *element = wh_pool_host(scratch, mesh->count, sizeof *element, "elements of a solid"), elements = 0;
  for (int32_t e = 0; element && e < mesh->count; e++)
    if (regions[mesh->element[e].region]) element[elements++] = e;
  const size_t count = elements * points;
  double *position = wh_pool_host(scratch, count, 3 * sizeof *position, "points of a solid");
  double *mass = wh_pool_host(scratch, count, sizeof *mass, "points of a solid");
  int32_t *node = wh_pool_host(scratch, count, sizeof *node, "points of a solid");
  int32_t *copy = wh_pool_host(scratch, count, sizeof *copy, "points of a solid");
  WH_CHECK(scratch->status);
#pragma omp parallel for
  for (int32_t i = 0; i < elements; i++) {
    double xyz[3 * WH_MAX_NODES], diagonals[3 * WH_MAX_NODES];
    wh_mesh_nodes(mesh, element[i], (int)nq, xyz);
    wh_mass_and_diagonal(space, element[i], diagonals);
    for (size_t n = 0, at = i * points; n < points; n++, at++) {
      for (size_t x = 0; x < 3; x++) position[x * count + at] = xyz[x * nodes + n];
      mass[at] = diagonals[n];
      node[at] = wh_node_of(&space->numbering, element[i], (int)n);
      copy[at] = wh_copy_of(&space->numbering, element[i], (int)n);
    }
  }
  wh_pool *pool = &all->points;
  solid->points = (wh_points){
      .position = wh_pool_upload(pool, position, count, 3 * sizeof *position, "points of a solid"),
      .count = count,
      .stride = count,
      .system = all->system,
      .node = wh_pool_upload(pool, node, count, sizeof *node, "points of a solid")};
  solid->copy = wh_pool_upload(pool, copy, count, sizeof *copy, "points of a solid");
  solid->mass = wh_pool_upload(pool, mass, count, sizeof *mass, "points of a solid");
  return pool->status;
}

static whorl_status list_copies(wh_solids *all, wh_pool *scratch) {
  const wh_space *space = all->system->space, *fluid = all->embedding->part;
  const int nq = space->reference.nq, points = points_of(space);
  const int32_t copies = space->numbering.nodes.split_count;
  int32_t *of_fluid = wh_pool_host(scratch, copies, sizeof *of_fluid, "copies of the fluid");
  float *stiffness = wh_pool_host(scratch, copies, sizeof *stiffness, "diagonals of elements");
  WH_CHECK(scratch->status);
  for (int32_t n = 0; n < copies; n++) of_fluid[n] = -1;
  for (int32_t e = 0; e < fluid->mesh->count; e++)
    for (int n = 0; n < points; n++)
      of_fluid[wh_copy_of(&space->numbering, fluid->mesh->in_whole[e], n)] =
          wh_node_of(&fluid->numbering, e, n);
#pragma omp parallel for
  for (int32_t e = 0; e < space->mesh->count; e++) {
    double diagonals[3 * WH_MAX_NODES];
    wh_mass_and_diagonal(space, e, diagonals);
    for (int n = 0; n < points; n++)
      stiffness[wh_copy_of(&space->numbering, e, n)] = (float)diagonals[nq * nq * nq + n];
  }
  all->of_fluid = wh_pool_upload(&all->points, of_fluid, copies, sizeof *of_fluid, "copies of the fluid");
  all->stiffness =
      wh_pool_upload(&all->points, stiffness, copies, sizeof *stiffness, "diagonals of elements");
  return all->points.status;
}

/* Where a source falls as the scalar rises, its tangent goes into the operator. */
static void make_implicit(wh_solids *all, active_solid *s) {
  const wh_space *space = all->system->space;
  s->given[WH_SOLID_SOURCE].by = all->name;
  s->given[WH_SOLID_SINK] = s->given[WH_SOLID_SOURCE];
  s->given[WH_SOLID_SINK].gives_sink = all->varies[WH_SOLID_SINK] = true;
  if (!all->sink) all->sink = wh_new_vector(space, all->system->pool, space->type, 1, "sink of solids");
}

static whorl_status activate(wh_solids *all, const wh_solid *given, wh_pool *scratch) {
  wh_system *system = all->system;
  size_t most = 0;
  EACH(s, all) {
    s->key = given->key;
    for (int f = 0; f < WH_SOLID_FORMULAS; f++) {
      if (!given->formula[f]) continue;
      s->given[f] = wh_make_given(system->pool, given->formula[f], NULL, NULL, NULL, NULL);
      all->varies[f] |= s->given[f].varies;
    }
    if (wh_formula_find_input(given->formula[WH_SOLID_SOURCE], all->name) >= 0) make_implicit(all, s);
    if (given->formula[WH_SOLID_SOURCE] && !all->source)
      all->source = wh_new_vector(system->space, system->pool, system->space->type, 1, "source of solids");
    WH_CHECK(list_points(all, given++->regions, scratch, s));
    wh_pool_free(scratch);
    if (s->points.count > most) most = s->points.count;
  }
  all->varies[WH_SOLID_RHO] |= all->varies[WH_SOLID_CP];
  for (int n = 0; n < 2; n++)
    all->values[n] = wh_pool_device(&all->points, most, sizeof(double), "values in a solid");
  WH_CHECK(system->pool->status);
  return list_copies(all, scratch);
}

static void allocate(wh_solids *all) {
  const wh_space *space = all->system->space;
  wh_pool *pool = all->system->pool;
  wh_media *media = &all->media;
  for (whorl_type type = space->type; type <= WHORL_FLOAT32; type++) {
    media->stiffness[type] =
        wh_pool_device(pool, space->on_nodes.split_stride, wh_type_size(type), "conductivity");
    media->ratio[type] = wh_new_vector(space, pool, type, 1, "capacity");
    media->mass[type] = wh_new_vector(space, pool, type, 1, "capacity");
  }
  media->diagonal = wh_new_vector(space, pool, WHORL_FLOAT32, 1, "diagonal of the stiffness matrix");
  media->norm_mass = wh_new_vector(space, pool, WHORL_FLOAT32, 1, "capacity");
  media->usual = wh_pool_host(pool, space->mesh->count, sizeof *media->usual, "coefficients of elements");
  all->mass = wh_new_vector(space, pool, space->type, 1, "capacity");
  all->active = wh_pool_host(pool, all->count, sizeof *all->active, "solids");
}

/* ---- Values ---- */

static whorl_status refuse_point(const wh_solids *all, const active_solid *s, int f, const double *values,
                                 size_t point, double time) {
  whorl_context *ctx = all->system->pool->ctx;
  double value, at[3];
  WH_CHECK(whorl_copy(ctx, &value, values + point, sizeof value));
  for (size_t x = 0; x < 3; x++)
    WH_CHECK(whorl_copy(ctx, at + x, s->points.position + x * s->points.stride + point, sizeof *at));
  return wh_fail(ctx, WHORL_ERR_INPUT, "%s.%s: must be %s, but is %g at (%g, %g, %g) and time %g", s->key,
                 wh_solid_keys[f], f == WH_SOLID_SOURCE ? "finite" : "positive", value, at[0], at[1], at[2],
                 time);
}

/* Of the values that have just been spread. */
static whorl_status check_values(const wh_solids *all, const active_solid *s, int f, double time) {
  const wh_space *space = all->system->space;
  whorl_status st = wh_read_sums(space, 2);
  for (int n = 0; n < 2 && st == WHORL_OK && s->points.count > 0; n++)
    if (space->host_sums[n] > 0)
      st = refuse_point(all, s, f + n, all->values[n], (size_t)space->host_sums[n] - 1, time);
  return wh_agree(space->pool.ctx, st);
}

/* Puts a quantity into a solid's copies of a split vector. The density stands for the capacity. A source is
 * checked only at first, since that costs a wait. */
static whorl_status spread_one(const wh_solids *all, const active_solid *s, int f, double time, wh_real *y) {
  const wh_space *space = all->system->space;
  wh_solid_values_args args = {.on = wh_sweep_over(space, (int32_t)s->points.count),
                               .copy = s->copy,
                               .mass = f == WH_SOLID_LAMBDA ? NULL : s->mass,
                               .scale = 1 / (f == WH_SOLID_LAMBDA ? all->conductivity : all->inertia),
                               .least = f < WH_SOLID_SOURCE ? 0 : -1e300};
  args.y = y;
  bool checks = !all->is_set[f] && f != WH_SOLID_SINK;
  for (int n = 0; n <= (f == WH_SOLID_RHO); n++) {
    wh_given_evaluate(space->pool.ctx, &s->given[f + n], s->points, time, all->values[n]);
    args.factor[n] = all->values[n];
    checks |= f < WH_SOLID_SOURCE && s->given[f + n].varies;
  }
  WH_SWEEP(space, space->type, solid_values, args);
  return checks ? check_values(all, s, f, time) : WHORL_OK;
}

/* The extrapolation of a sudden change can leave a property's range. The last values then serve. */
static whorl_status spread(const wh_solids *all, int f, double time, wh_real *y) {
  EACH(s, all) {
    whorl_status st = s->given[f].formula ? spread_one(all, s, f, time, y) : WHORL_OK;
    if (st == WHORL_ERR_INPUT && all->system->is_stepping) {
      all->system->is_stepping = false;
      st = spread_one(all, s, f, time, y);
      all->system->is_stepping = true;
    }
    WH_CHECK(st);
  }
  return WHORL_OK;
}

static bool is_stale(const wh_solids *all, int f) { return all->varies[f] || !all->is_set[f]; }

static void clear_split(const wh_space *space) {
  wh_stream_note(space->stream, whorl_memset_async(space->stream, space->split, 0,
                                                   space->on_nodes.split_stride * wh_type_size(space->type)));
}

static whorl_status assemble(wh_solids *all, int f, double time, wh_real *y) {
  const wh_space *space = all->system->space;
  if (!y || !is_stale(all, f)) return WHORL_OK;
  clear_split(space);
  WH_CHECK(spread(all, f, time, space->split));
  wh_collapse(space, 1);
  wh_copy_vector(space, space->split, y);
  all->is_set[f] = true;
  return WHORL_OK;
}

whorl_status wh_solids_renew_conductivity(wh_solids *all, double time, wh_fluid_medium fluid) {
  const wh_space *space = all->system->space;
  wh_media *media = &all->media;
  if (!is_stale(all, WH_SOLID_LAMBDA) && !all->fluid_conducts_unevenly) return WHORL_OK;
  if (is_stale(all, WH_SOLID_LAMBDA))
    WH_CHECK(spread(all, WH_SOLID_LAMBDA, time, media->stiffness[space->type]));
  all->is_set[WH_SOLID_LAMBDA] = true;
  const wh_conductivity_args args = {.on = wh_sweep_over(space, space->numbering.nodes.split_count),
                                     .of_fluid = all->of_fluid,
                                     .eddy = fluid.eddy,
                                     .eddy_scale = fluid.eddy_scale,
                                     .stiffness = all->stiffness,
                                     .conductivity = media->stiffness[space->type],
                                     .y = space->split,
                                     .narrow = media->stiffness[WHORL_FLOAT32]};
  WH_SWEEP(space, space->type, conductivity, args);
  wh_collapse(space, 1);
  wh_convert(space, 1, space->type, space->split, WHORL_FLOAT32, media->diagonal);
  return WHORL_OK;
}

static whorl_status renew_capacity(wh_solids *all, double time, wh_fluid_medium fluid) {
  const wh_space *space = all->system->space;
  wh_media *media = &all->media;
  if (!is_stale(all, WH_SOLID_RHO) && !fluid.extra_mass && !all->sink) return WHORL_OK;
  WH_CHECK(assemble(all, WH_SOLID_RHO, time, all->mass));
  const wh_space *part = all->embedding->part;
  wh_real *sum = wh_borrow(part, fluid.extra_mass != NULL);
  if (fluid.extra_mass)
    wh_affine_set(part, (wh_affine_args){.c = {1, 1}, .x = {part->mass, fluid.extra_mass}, .y = sum});
  wh_embed(all->embedding, fluid.extra_mass ? sum : part->mass, media->mass[space->type]);
  wh_return(part, sum);
  const wh_capacity_args args = {.on = wh_sweep_over(space, space->count),
                                 .solid = all->mass,
                                 .sink = all->sink,
                                 .mass = space->mass,
                                 .sink_scale = all->sink ? 1 / all->system->scheme.rate : 0,
                                 .plain_norm_mass = space->norm_mass,
                                 .weighted = media->mass[space->type],
                                 .ratio = media->ratio[space->type],
                                 .weighted32 = media->mass[WHORL_FLOAT32],
                                 .ratio32 = media->ratio[WHORL_FLOAT32],
                                 .norm_mass = media->norm_mass};
  WH_SWEEP(space, space->type, capacity, args);
  return WHORL_OK;
}

/* The capacity of an element is that of the nodes within it, which no other has a part in. */
static whorl_status find_usual(wh_solids *all, wh_pool *scratch) {
  const wh_space *space = all->system->space;
  const wh_media *media = &all->media;
  const int nq = space->reference.nq, points = points_of(space);
  const size_t copies = space->numbering.nodes.split_count;
  float *stiffness = wh_pool_host(scratch, copies, sizeof *stiffness, "conductivity");
  float *ratio = wh_pool_host(scratch, space->count, sizeof *ratio, "capacity");
  WH_CHECK(scratch->status);
  WH_CHECK(whorl_stream_synchronize(space->stream));
  WH_CHECK(whorl_copy(scratch->ctx, stiffness, media->stiffness[WHORL_FLOAT32], copies * sizeof *stiffness));
  WH_CHECK(whorl_copy(scratch->ctx, ratio, media->ratio[WHORL_FLOAT32], space->count * sizeof *ratio));
  for (int32_t e = 0; e < space->mesh->count; e++) {
    wh_medium *usual = &media->usual[e];
    *usual = (wh_medium){.mass = ratio[wh_node_of(&space->numbering, e, nq / 2 * (1 + nq + nq * nq))]};
    for (int n = 0; n < points; n++)
      usual->stiffness += stiffness[wh_copy_of(&space->numbering, e, n)] / (double)points;
  }
  return WHORL_OK;
}

void wh_solids_refer(wh_solids *all, double conductivity, double inertia) {
  if (conductivity == all->conductivity && inertia == all->inertia) return;
  all->conductivity = conductivity;
  all->inertia = inertia;
  for (int f = 0; f < WH_SOLID_QUANTITIES; f++) all->is_set[f] = false;
}

whorl_status wh_solids_renew(wh_solids *all, double time, wh_fluid_medium fluid) {
  WH_CHECK(assemble(all, WH_SOLID_SOURCE, time, all->source));
  WH_CHECK(assemble(all, WH_SOLID_SINK, time, all->sink));
  WH_CHECK(wh_solids_renew_conductivity(all, time, fluid));
  WH_CHECK(renew_capacity(all, time, fluid));
  if (all->has_usual) return WHORL_OK;
  wh_pool scratch = {.ctx = all->system->pool->ctx};
  const whorl_status st = wh_agree(scratch.ctx, find_usual(all, &scratch));
  wh_pool_free(&scratch);
  all->has_usual = true;
  return st;
}

/* A preconditioner must be made as it was. */
static void describe_usual(void *data, wh_archive *archive) {
  wh_solids *all = data;
  if (!all->has_usual && !wh_archive_loads(archive)) return;
  all->has_usual =
      wh_archive_elementwise_on(archive, all->system->space->mesh, "usual_coefficients",
                                sizeof(wh_medium) / sizeof(double), &all->media.usual->stiffness);
}

/* If all properties are numbers, the kernels need only two for each element. */
static whorl_status take_numbers(wh_solids *all, const wh_solid *given, wh_pool *scratch) {
  const wh_space *space = all->system->space;
  const wh_mesh *mesh = space->mesh;
  const size_t count = wh_round_up(mesh->count, WH_GROUP);
  double *values = wh_pool_host(scratch, 2 * count, sizeof *values, "coefficients of elements");
  WH_CHECK(scratch->status);
  for (size_t n = 0; n < 2 * count; n++) values[n] = 1;
  for (const wh_solid *solid = given; solid < given + all->count; solid++) {
    double number[WH_SOLID_SOURCE];
    for (int f = 0; f < WH_SOLID_SOURCE; f++) {
      if (!wh_formula_is_constant(solid->formula[f])) return WHORL_OK;
      number[f] = wh_formula_value(solid->formula[f], (double[3]){0}, 0);
    }
    for (int32_t e = 0; e < mesh->count; e++) {
      if (!solid->regions[mesh->element[e].region]) continue;
      values[e] = number[WH_SOLID_LAMBDA] / all->conductivity;
      values[count + e] = number[WH_SOLID_RHO] * number[WH_SOLID_CP] / all->inertia;
    }
  }
  for (whorl_type type = space->type; type <= WHORL_FLOAT32; type++)
    for (size_t n = 0; n < 2; n++)
      all->media.of_elements[type][n] =
          wh_pool_upload_as(all->system->pool, type, values + n * count, count, "coefficients of elements");
  return all->system->pool->status;
}

/* What varies waits for the first step, since the scalar may yet come from a file. */
static whorl_status set_what_is_steady(wh_solids *all) {
  const double time = all->system->time;
  if (!all->varies[WH_SOLID_SOURCE]) WH_CHECK(assemble(all, WH_SOLID_SOURCE, time, all->source));
  if (!all->varies[WH_SOLID_LAMBDA]) WH_CHECK(wh_solids_renew_conductivity(all, time, (wh_fluid_medium){0}));
  if (!all->varies[WH_SOLID_RHO] && !all->sink) WH_CHECK(renew_capacity(all, time, (wh_fluid_medium){0}));
  return wh_agree(all->points.ctx, whorl_stream_synchronize(all->system->space->stream));
}

whorl_status wh_solids_create(wh_solids *all, int32_t count, const wh_solid *given, wh_fluid_medium fluid) {
  wh_pool *pool = all->system->pool, scratch = {.ctx = pool->ctx};
  all->points.ctx = pool->ctx;
  all->count = count;
  all->fluid_conducts_unevenly = fluid.eddy;
  allocate(all);
  whorl_status st = wh_agree(pool->ctx, pool->status ? pool->status : activate(all, given, &scratch));
  wh_pool_free(&scratch);
  WH_CHECK(st);
  wh_state_part(&all->system->state, describe_usual, all);
  WH_CHECK(set_what_is_steady(all));
  all->media.is_rough = fluid.eddy || fluid.extra_mass || all->sink || all->varies[WH_SOLID_LAMBDA] ||
                        all->varies[WH_SOLID_RHO];
  if (!all->media.is_rough && !all->varies[WH_SOLID_SOURCE]) wh_pool_free(&all->points);
  if (!all->media.is_rough) st = wh_agree(pool->ctx, take_numbers(all, given, &scratch));
  wh_pool_free(&scratch);
  return st;
}

void wh_solids_release(wh_solids *all) {
  if (all->points.ctx) wh_pool_free(&all->points);
}
