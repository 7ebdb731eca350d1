#include "equation/advection.h"

#include "equation/advect.elements.h"
#include "equation/advection.sweeps.h"
#include "sem/scratch.h"
#include "sem/vector.h"
#include <math.h>

static wh_second_grid grid_of(const wh_advection *a, const wh_filter *filter) {
  const int points = a->dealias_points;
  return (wh_second_grid){points ? points : a->system->space->reference.nq, points > 0, filter->modes};
}

void wh_advection_create(wh_advection *a, const wh_filter *filter, bool velocity_is_frozen) {
  const wh_space *space = a->system->space;
  wh_pool *pool = a->system->pool;
  const wh_second_grid grid = grid_of(a, filter);
  wh_advecting *by = &a->advecting;
  *by = (wh_advecting){
      .system = a->system, .is_frozen = velocity_is_frozen, .on = space->on_elements[WHORL_FLOAT64]};
  by->on.basis = wh_make_basis(pool, WHORL_FLOAT64, space->reference.nq, grid);
  by->cofactors = wh_make_cofactors(pool, space->mesh, &space->reference, WHORL_FLOAT64, grid);
  wh_give_tiles(pool, WHORL_FLOAT64, grid.m, &by->on);
  if (a->substep_cfl == 0) return;
  a->carried = wh_new_vector(space, pool, WHORL_FLOAT64, 3, "advected history");
  wh_advecting_create(by);
}

void wh_explicit_create(const wh_advection *a, wh_explicit *part) {
  const wh_space *space = a->system->space;
  wh_pool *pool = a->system->pool;
  const int fields = part->u->components;
  for (int j = 0; j < 2; j++) {
    part->u->level[j + 1] =
        wh_new_vector(space, pool, WHORL_FLOAT64, fields, fields > 1 ? "velocity" : "scalar");
    part->earlier[j] = wh_new_vector(space, pool, WHORL_FLOAT64, fields, "explicit terms");
  }
  part->basis = wh_make_basis(pool, WHORL_FLOAT64, space->reference.nq, grid_of(a, &part->filter));
}

static wh_advect_args arguments_of(const wh_advection *a, const wh_explicit *part) {
  wh_advect_args args = {.on = a->advecting.on,
                         .fields = part->u->components,
                         .cofactors = a->advecting.cofactors,
                         .y = a->system->space->split};
  args.on.basis = part->basis;
  return args;
}

static void advect(const wh_space *space, wh_advect_args args, const double *u) {
  args.u = u;
  WH_ASSEMBLE(space, WHORL_FLOAT64, args.fields, advect, args);
}

/* Sets the advecting velocity to that when this share of the time from level j to the next has passed. */
static void move_on(const wh_advection *a, int j, double share, wh_advect_args *args) {
  const wh_scheme *scheme = &a->system->scheme;
  double weight[3], ago = 0;
  for (int level = 0; level < j; level++) ago += scheme->dt[level];
  wh_scheme_interpolate(scheme, scheme->order, ago + (1 - share) * scheme->dt[j], weight);
  wh_advecting_at(&a->advecting, weight, args);
}

/* Step n of `count` from level j, by the classical Runge-Kutta method. The advecting velocity moves on to its
 * end. */
static void substep(const wh_advection *a, int j, int n, int count, wh_advect_args *by,
                    wh_substep_args args) {
  static const double weight[] = {1.0 / 6, 1.0 / 3, 1.0 / 3, 1.0 / 6}, reach[] = {0.5, 0.5, 1, 0};
  const wh_space *space = a->system->space;
  const double length = a->system->scheme.dt[j] / count;
  for (int stage = 0; stage < 4; stage++) {
    if (stage % 2) move_on(a, j, (n + reach[stage - 1]) / count, by);
    advect(space, *by, stage == 0 ? args.start : args.stage);
    args.on.variant = stage == 0 ? WH_FIRST_STAGE : stage == 3 ? WH_LAST_STAGE : 0;
    args.weight = weight[stage] * length;
    args.reach = reach[stage] * length;
    if (by->fields == 3)
      WH_SWEEP(space, WHORL_FLOAT64, substep, args);
    else
      WH_SWEEP(space, WHORL_FLOAT64, substep_one, args);
  }
}

/* Operator-integration-factor splitting (Maday, Patera and Ronquist, J. Sci. Comput. 5, 1990). Advection by a
 * given velocity is linear, so one field carries all levels: each joins it as its time is passed. */
static void carry_history(const wh_advection *a, const wh_explicit *part, double *sum) {
  enum { MOST_SUBSTEPS = 100 }; /* a flow that asks for more has diverged */
  const wh_space *space = a->system->space;
  const wh_scheme *scheme = &a->system->scheme;
  const int fields = part->u->components;
  wh_substep_args stages = {.on = space->on_nodes,
                            .split = space->split,
                            .mass = space->mass,
                            .start = a->carried,
                            .stage = wh_borrow(space, fields),
                            .area = a->area,
                            .pitch = a->pitch,
                            .velocity = wh_at_start(a->system->variable),
                            .dt = scheme->dt[0]};
  stages.sum = sum;
  wh_advect_args by = arguments_of(a, part);
  move_on(a, scheme->order - 1, 0, &by);
  for (int j = scheme->order - 1; j >= 0; j--) {
    const bool oldest = j == scheme->order - 1;
    const void *const terms[] = {a->carried, part->u->level[j]};
    const double c[] = {1, scheme->bdf[j]};
    const double wanted = ceil(a->system->cfl_rate * scheme->dt[j] / a->substep_cfl);
    const int substeps = (int)fmax(1, fmin(wanted, MOST_SUBSTEPS));
    wh_combine(space, WHORL_FLOAT64, fields, 2 - oldest, c + oldest, terms + oldest, a->carried);
    for (int n = 0; n < substeps; n++) substep(a, j, n, substeps, &by, stages);
  }
  wh_return(space, fields, stages.stage);
}

void wh_explicit_advance(const wh_advection *a, wh_explicit *part, double time, const double uniform[3],
                         double *rhs) {
  const wh_space *space = a->system->space;
  const wh_scheme *scheme = &a->system->scheme;
  wh_variable *u = part->u;
  WH_ASSERT(!u->is_advanced && !a->system->variable->is_advanced);
  const bool substepped = a->substep_cfl > 0 && part->advects;
  const bool filters =
      part->filter.modes > 0 && time >= part->filter.start_time && time <= part->filter.end_time;
  wh_extrapolate_args args = {.on = space->on_nodes,
                              .split = space->split,
                              .mass = space->mass,
                              .force = rhs,
                              .term = {part->earlier[0], part->earlier[1]}};
  for (int j = 0; j < 3; j++) {
    args.ext[j] = scheme->ext[j];
    args.bdf[j] = substepped ? 1 : scheme->bdf[j];
    args.u[j] = u->level[j];
    args.uniform[j] = uniform[j];
  }
  if (substepped) {
    carry_history(a, part, rhs); /* which is free until it is set */
    args.on.variant = WH_SUBSTEPPED;
    args.carried = a->carried;
  }
  wh_advect_args rest = arguments_of(a, part);
  rest.velocity = part->advects && !substepped ? wh_at_start(a->system->variable) : NULL;
  rest.filter_weight = filters ? part->filter.weight : 0;
  advect(space, rest, wh_at_start(u));
  wh_sources_add_at_start(&part->sources, time);
  if (u->components == 3)
    WH_SWEEP(space, WHORL_FLOAT64, extrapolate, args);
  else
    WH_SWEEP(space, WHORL_FLOAT64, extrapolate_one, args);
  for (int j = 0; j < 3; j++) u->level[j] = args.u[(j + 2) % 3];
  for (int j = 0; j < 2; j++) part->earlier[j] = args.term[1 - j];
  u->is_advanced = true;
  wh_sources_add_at_end(&part->sources, time, rhs);
}
