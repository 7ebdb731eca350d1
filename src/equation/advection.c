#include "equation/advection.h"

#include "equation/advect.elements.h"
#include "equation/advection.sweeps.h"
#include "mesh/frames.h"
#include "sem/rotate.h"
#include "sem/scratch.h"
#include "sem/vector.h"
#include <math.h>

static wh_second_grid grid_of(const wh_advection *a, const wh_filter *filter) {
  const int points = a->dealias_points, nq = a->system->space->reference.nq;
  return (wh_second_grid){points ? points : nq, points > 0, wh_damping_of(filter, nq)};
}

void wh_advection_create(wh_advection *a, const wh_filter *filter, bool velocity_is_frozen, int32_t scalars) {
  const wh_space *space = a->system->space;
  wh_pool *pool = a->system->pool;
  a->advecting = (wh_advecting){.system = a->system,
                                .given = a->advecting.given,
                                .is_frozen = velocity_is_frozen,
                                .has_substeps = a->substep_cfl > 0};
  wh_advecting_create(&a->advecting, grid_of(a, filter));
  if (a->substep_cfl > 0) a->carried = wh_new_vector(space, pool, space->type, 3, "advected history");
  /* Exchanges and rotated seams work on the space's own split vector. */
  if (scalars == 0 || a->substep_cfl > 0 || velocity_is_frozen || a->advecting.given ||
      pool->ctx->ranks > 1 || wh_has_frames(space->mesh))
    return;
  a->riders = scalars < WH_MOST_RIDERS ? scalars : WH_MOST_RIDERS;
  a->ahead = wh_pool_device(pool, (3 + a->riders) * space->on_nodes.split_stride, wh_type_size(space->type),
                            "advection terms");
}

void wh_explicit_create(const wh_advection *a, wh_explicit *part) {
  const wh_space *space = a->system->space;
  wh_pool *pool = a->system->pool;
  const int fields = part->u->components;
  for (int j = 0; j < 2; j++) {
    part->u->level[j + 1] =
        wh_new_vector(space, pool, space->type, fields, fields > 1 ? "velocity" : "scalar");
    part->earlier[j] = wh_new_vector(space, pool, space->type, fields, "explicit terms");
  }
  if (space->mesh->shift) part->held = wh_new_vector(space, pool, space->type, fields, "explicit terms");
  for (whorl_type type = space->type; type <= WHORL_FLOAT32; type++)
    part->basis[type] = wh_make_basis(pool, type, space->reference.nq, grid_of(a, &part->filter));
}

static wh_advect_args arguments_of(const wh_advection *a, const wh_explicit *part, whorl_type type) {
  wh_advect_args args = {.on = a->advecting.on[type],
                         .fields = part->u->components,
                         .cofactors = a->advecting.cofactors[type],
                         .frame = a->system->space->mesh_velocity,
                         .y = a->system->space->split};
  args.on.basis = part->basis[type];
  return args;
}

/* Advection, and the sources that go with it in the step that ends at `time`. */
typedef struct {
  wh_advect_args args;
  const wh_sources *sources; /* NULL if there are none */
  double time;
} transport;

static transport transport_of(const wh_advection *a, const wh_explicit *part, double time) {
  return (transport){arguments_of(a, part, a->advecting.type),
                     wh_sources_decay_per_cfl(&part->sources, time) > 0 ? &part->sources : NULL, time};
}

static void advect(const wh_advection *a, const transport *by, const wh_real *u) {
  const wh_space *space = wh_term_space(a->system);
  wh_advect_args args = by->args;
  args.u = u;
  if (!by->sources) {
    WH_ASSEMBLE_FROM(space, space->type, args.fields, advect, args, {u, args.fields}, {args.velocity, 3});
    return;
  }
  WH_RUN(space, space->type, advect, args);
  wh_sources_add_to_advection(by->sources, by->time, wh_advecting_level(&a->advecting, 0), u);
  wh_complete_halo(space, space->type, args.fields);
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
static void substep(const wh_advection *a, int j, int n, int count, transport *by, wh_substep_args args) {
  static const double weight[] = {1.0 / 6, 1.0 / 3, 1.0 / 3, 1.0 / 6}, reach[] = {0.5, 0.5, 1, 0};
  const wh_space *space = wh_term_space(a->system);
  const double length = a->system->scheme.dt[j] / count;
  const bool is_first = j == a->system->scheme.order - 1 && n == 0;
  for (int stage = 0; stage < 4; stage++) {
    if (stage % 2) move_on(a, j, (n + reach[stage - 1]) / count, &by->args);
    advect(a, by, stage == 0 ? args.start : args.stage);
    args.on.variant = stage == 3 ? WH_LAST_STAGE : stage == 0 && is_first ? WH_FIRST_STAGE : 0;
    args.weight = weight[stage] * length;
    args.reach = reach[stage] * length;
    if (by->args.fields == 3)
      WH_SWEEP(space, space->type, substep, args);
    else
      WH_SWEEP(space, space->type, substep_one, args);
  }
}

/* A level in the precision of the explicit terms. It may be borrowed. */
static const wh_real *level_of(const wh_advection *a, const wh_variable *u, int level) {
  const wh_space *space = a->system->space, *terms = wh_term_space(a->system);
  if (u == a->system->variable && !a->advecting.given) return wh_advecting_level(&a->advecting, level);
  if (terms->type == space->type) return u->level[level];
  wh_real *narrow = wh_borrow(terms, u->components);
  wh_convert(space, u->components, space->type, u->level[level], terms->type, narrow);
  return narrow;
}

/* Operator-integration-factor splitting (Maday, Patera and Ronquist, J. Sci. Comput. 5, 1990). Advection by a
 * given velocity is linear, so one field carries all levels: each joins it as its time is passed. Only what
 * the substeps add is kept, so their rounding is small beside that. `room` has the variable's fields. */
static void carry_history(const wh_advection *a, const wh_explicit *part, double time, wh_real *room) {
  enum { MOST_SUBSTEPS = 100 };           /* a flow that asks for more has diverged */
  static const double stable_decay = 2.5; /* times a substep; the limit is 2.78 */
  const wh_space *space = wh_term_space(a->system);
  const wh_scheme *scheme = &a->system->scheme;
  const int fields = part->u->components;
  wh_real *start = wh_borrow(space, fields);
  wh_substep_args stages = {.on = space->on_nodes,
                            .split = space->split,
                            .mass = space->mass,
                            .start = start,
                            .sum = a->carried,
                            .area = a->area,
                            .pitch = a->pitch,
                            .velocity = wh_advecting_level(&a->advecting, 0),
                            .dt = scheme->dt[0]};
  stages.stage = room;
  transport by = transport_of(a, part, time);
  const double cfl = fmin(a->substep_cfl, stable_decay / wh_sources_decay_per_cfl(&part->sources, time));
  const void *terms[4] = {a->carried};
  double c[4] = {1};
  move_on(a, scheme->order - 1, 0, &by.args);
  for (int j = scheme->order - 1; j >= 0; j--) {
    const int levels = scheme->order - j;
    const double wanted = ceil(a->system->cfl_rate * scheme->dt[j] / cfl);
    const int substeps = (int)fmax(1, fmin(wanted, MOST_SUBSTEPS));
    terms[levels] = level_of(a, part->u, j);
    c[levels] = scheme->bdf[j];
    for (int n = 0; n < substeps; n++) {
      const bool is_first = levels == 1 && n == 0;
      wh_combine(space, space->type, fields, 1 + levels - is_first, c + is_first, terms + is_first, start);
      substep(a, j, n, substeps, &by, stages);
    }
  }
  wh_return(space, start);
}

static double filter_weight_of(const wh_explicit *part, double time) {
  return wh_filter_acts(&part->filter, time) ? part->filter.weight : 0;
}

static bool can_ride(const wh_explicit *part, const wh_explicit *velocity, double time) {
  const double weight = filter_weight_of(part, time);
  return part->advects && wh_sources_decay_per_cfl(&part->sources, time) == 0 &&
         (weight == 0 ||
          (weight == filter_weight_of(velocity, time) && part->filter.modes == velocity->filter.modes));
}

/* Taking the velocity to the finer grid costs more than a field's own term. */
void wh_advect_ahead(const wh_advection *a, wh_explicit *const *part, int32_t count, double time) {
  const wh_space *space = a->system->space;
  if (!a->ahead || a->advecting.type != space->type || !can_ride(*part, *part, time)) return;
  wh_advect_args args = arguments_of(a, *part, space->type);
  args.u = args.velocity = wh_advecting_level(&a->advecting, 0);
  args.filter_weight = filter_weight_of(*part, time);
  args.y = a->ahead;
  for (int32_t n = 1; n < count && args.riders < a->riders; n++) {
    if (!can_ride(part[n], *part, time)) continue;
    const int field = 3 + args.riders;
    if (filter_weight_of(part[n], time) == 0) args.unfiltered |= 1U << field;
    part[n]->ahead = wh_from(space, a->ahead, field * space->on_nodes.split_stride);
    args.rider[args.riders++] = wh_newest(part[n]->u);
  }
  if (args.riders == 0) return;
  WH_RUN(space, space->type, advect, args);
  (*part)->ahead = a->ahead;
}

/* Leaves the newest explicit term in the split vector, or where it is already. Sources in another precision
 * go into `room`, which is then returned. */
static const wh_real *find_term(const wh_advection *a, const wh_explicit *part, double time, wh_real *room) {
  const wh_space *space = a->system->space, *terms = wh_term_space(a->system);
  transport by = transport_of(a, part, time);
  if (part->advects && a->substep_cfl == 0) by.args.velocity = wh_advecting_level(&a->advecting, 0);
  if (!part->advects) by.args.velocity = by.args.frame;
  if (part->advects && a->substep_cfl > 0) by.sources = NULL;
  by.args.filter_weight = filter_weight_of(part, time);
  const wh_real *mark = wh_borrow(terms, 0);
  if (!part->ahead) advect(a, &by, level_of(a, part->u, 0));
  wh_return(terms, mark);
  if (!wh_sources_act_at_start(&part->sources, time)) return NULL;
  if (terms->type == space->type) {
    wh_sources_add_at_start(&part->sources, time, space->on_nodes.split_stride,
                            part->ahead ? part->ahead : space->split);
    return NULL;
  }
  wh_zero_vector(space, by.args.fields, room);
  wh_sources_add_at_start(&part->sources, time, space->stride, room);
  return room;
}

void wh_explicit_recall(const wh_advection *a, const wh_explicit *part, double time, wh_real *term) {
  const wh_space *space = a->system->space;
  WH_ASSERT(a->advecting.type == space->type && !part->ahead);
  find_term(a, part, time, NULL);
  wh_add_copies(space, part->u->components, term);
}

void wh_explicit_hold(const wh_advection *a, wh_explicit *part, double time) {
  const wh_space *space = a->system->space;
  find_term(a, part, time, NULL);
  wh_hold_args args = {space->on_nodes, part->ahead ? part->ahead : space->split, space->mass, part->held};
  args.on.variant = part->u->components == 3 ? WH_HOLDS_THREE : 0;
  WH_SWEEP(space, space->type, hold_term, args);
  part->ahead = NULL;
}

/* Returns the vector that then has the newest term. */
static wh_real *extrapolate(const wh_advection *a, wh_explicit *part, double time, wh_extrapolate_args args) {
  const wh_space *space = a->system->space;
  wh_real *held = part->held;
  if (held) {
    args.on = wh_sweep_over(space, space->count);
    args.on.variant = part->u->components == 3 ? WH_HOLDS_THREE : 0;
    args.split = held;
    WH_SWEEP(space, space->type, extrapolate_held, args);
    part->held = args.term[1];
    return held;
  }
  args.sources = find_term(a, part, time, args.force);
  if (part->u->components == 3)
    WH_SWEEP(space, space->type, extrapolate, args);
  else
    WH_SWEEP(space, space->type, extrapolate_one, args);
  return args.term[1];
}

void wh_explicit_advance(const wh_advection *a, wh_explicit *part, double time, const double uniform[3],
                         const wh_conditions *fluxes, wh_real *rhs) {
  const wh_space *space = a->system->space;
  const wh_scheme *scheme = &a->system->scheme;
  wh_variable *u = part->u;
  WH_ASSERT(!u->is_advanced && !a->system->variable->is_advanced);
  /* In FP32 a weak source would be lost, if it were added to the large term of the newest level. */
  const bool defers =
      wh_is_single(space) && !part->leaves_sources && (fluxes || wh_sources_act_at_end(&part->sources, time));
  wh_extrapolate_args args = {.on = space->on_nodes,
                              .rate = defers ? 0 : scheme->rate,
                              .split = part->ahead ? part->ahead : space->split,
                              .mass = space->mass,
                              .force = rhs,
                              .term = {part->earlier[0], part->earlier[1]}};
  for (int j = 0; j < 3; j++) {
    args.ext[j] = scheme->ext[j];
    args.bdf[j] = scheme->bdf[j];
    args.u[j] = u->level[j];
    args.uniform[j] = uniform[j];
  }
  if (a->advecting.type != space->type) args.on.variant = WH_TERMS_IN_FP32;
  if (a->substep_cfl > 0 && part->advects) {
    carry_history(a, part, time, rhs); /* which is free until it is set */
    args.on.variant |= WH_SUBSTEPPED;
    args.carried = a->carried;
  }
  part->earlier[0] = extrapolate(a, part, time, args);
  part->earlier[1] = args.term[0];
  for (int j = 0; j < 3; j++) u->level[j] = args.u[(j + 2) % 3];
  u->is_advanced = true;
  part->ahead = NULL;
  if (part->advects)
    wh_open_ends_add(&a->open_ends, wh_newest(a->system->variable), wh_newest(u), u->components, part->open,
                     rhs);
  if (!part->leaves_sources) wh_sources_add_at_end(&part->sources, time, rhs);
  if (fluxes) wh_conditions_add_fluxes(fluxes, time, rhs);
  for (int c = 0; defers && c < u->components; c++)
    wh_affine_add(space, (wh_affine_args){.c = {scheme->rate},
                                          .x = {wh_field_of(space, wh_at_start(u), c)},
                                          .weight = space->mass,
                                          .y = wh_field_of(space, rhs, c)});
}

whorl_status wh_explicit_filter(const wh_advection *a, wh_explicit *part, double time) {
  const wh_space *space = a->system->space;
  part->jolt = 0;
  if (!part->filter.is_explicit || !wh_filter_acts(&part->filter, time)) return WHORL_OK;
  wh_advect_args args = arguments_of(a, part, space->type);
  args.u = wh_newest(part->u);
  args.filter_weight = 1;
  WH_ASSEMBLE_FROM(space, space->type, args.fields, advect, args, {args.u, args.fields});
  wh_filter_change_args change = {.on = space->on_nodes,
                                  .split = space->split,
                                  .mass = space->mass,
                                  .constraint = part->constraint,
                                  .u = wh_newest(part->u)};
  change.on.variant = args.fields == 3 ? WH_FILTERS_THREE : 0;
  WH_SWEEP(space, space->type, filter_change, change);
  wh_allreduce(space->stream, space->sums, 1, WHORL_OP_ADD);
  WH_CHECK(wh_read_sums(space, 1));
  part->jolt = sqrt(space->host_sums[0] / space->volume);
  return WHORL_OK;
}
