#include "flow/bodies.h"

#include "flow/moving.h"
#include "flow/moving.sweeps.h"
#include "mesh/parts.h"
#include "sem/scratch.h"

enum { IMPULSIVE_STEPS = 5 }; /* whose forces hold the impulse of the start, and move no body */
enum { STEPS_BETWEEN = 128 }; /* for the added mass */

/* Leaves the sums of wh_push_args on the host, for a unit velocity of this freedom. */
static whorl_status push(const wh_flow *flow, const wh_body_freedom *freedom, const wh_real *x, wh_real *y) {
  const wh_space *space = flow->space;
  const wh_mode_sum unit = wh_body_sum(freedom, 1);
  wh_push_args args = {space->on_nodes,
                       flow->boundaries.args.nodes,
                       {unit.mode[0], unit.mode[unit.count - 1]},
                       {unit.weight[1][0], unit.weight[1][1]},
                       wh_is_single(space),
                       x,
                       y};
  args.on.first = args.on.nodes.list_start;
  WH_SWEEP(space, WHORL_FLOAT64, push, args);
  wh_allreduce(space->stream, space->sums, WH_PUSH_SUMS, WHORL_OP_ADD);
  return wh_read_sums(space, WH_PUSH_SUMS);
}

/* A row of the added mass, from the potential flow of one freedom. */
static whorl_status weigh_freedom(wh_flow *flow, int32_t i, wh_real *flux, wh_real *potential) {
  const wh_space *space = flow->space;
  const wh_bodies *b = &flow->moving->movement.bodies;
  const double *sums = space->host_sums, density = flow->pressure.density / flow->moving->depth;
  wh_zero_vector(space, 1, flux);
  wh_zero_vector(space, 1, potential);
  WH_CHECK(push(flow, b->freedom + i, NULL, flux));
  if (!flow->boundaries.has_outflow && fabs(sums[WH_PUSH_NET]) > 1e-3 * sums[WH_PUSH_GROSS])
    return wh_fail(
        space->pool.ctx, WHORL_ERR_INPUT,
        "%s.body: its motion would change the volume of a closed domain; give the displacement, or make a zone an outflow",
        b->freedom[i].driver->key);
  b->friction[i] = density * sums[WH_PUSH_SQUARE] * sqrt(flow->velocity->settings.diffusivity);
  const wh_cg_task task = {.residual.rhs = flux,
                           .solution = potential,
                           .magnitude = wh_cell_size(space, 1),
                           .reduction = 1e-4,
                           .max_iterations = flow->pressure.settings.max_iterations};
  WH_CHECK(wh_cg_solve(flow->pressure.solver.method->cg, &task, &(wh_cg_result){0}));
  for (int32_t j = 0; j <= i; j++) {
    WH_CHECK(push(flow, b->freedom + j, potential, NULL));
    b->virtual_mass[i * b->count + j] = b->virtual_mass[j * b->count + i] = density * sums[WH_PUSH_PRODUCT];
  }
  return WHORL_OK;
}

static whorl_status weigh_fluid(wh_flow *flow) {
  wh_real *flux = wh_borrow(flow->space, 1), *potential = wh_borrow(flow->space, 1);
  whorl_status st = WHORL_OK;
  for (int32_t i = 0; i < flow->moving->movement.bodies.count && st == WHORL_OK; i++)
    st = weigh_freedom(flow, i, flux, potential);
  wh_return(flow->space, flux);
  return st;
}

whorl_status wh_flow_advance_bodies(wh_flow *flow, double time) {
  const wh_system *system = &flow->system;
  const wh_scheme *scheme = &system->scheme;
  wh_bodies *b = &flow->moving->movement.bodies;
  if (b->count == 0) return WHORL_OK;
  if (system->steps % STEPS_BETWEEN == 0 || system->steps == IMPULSIVE_STEPS) WH_CHECK(weigh_fluid(flow));
  wh_body_step step = {time, scheme->dt[0], scheme->rate,
                       .bdf = {scheme->bdf[0], scheme->bdf[1], scheme->bdf[2]}};
  wh_scheme_interpolate(scheme, (int)fmin((double)(system->steps - IMPULSIVE_STEPS), fmin(scheme->order, 2)),
                        0, step.ext);
  const bool is_finite = wh_bodies_advance(b, &step);
  flow->now.has_light_body = b->has_light_one;
  if (is_finite) return WHORL_OK;
  return wh_fail(flow->pool.ctx, WHORL_ERR_INPUT, "%s.body: its motion is not finite at time %g",
                 b->freedom->driver->key, time);
}

/* For the freedoms of one body, which lie together. */
static whorl_status load_body(wh_flow *flow, wh_body_freedom *first, const wh_body_freedom *end) {
  const wh_driver *driver = first->driver;
  double centre[3] = {driver->centre[0], driver->centre[1], driver->centre[2]};
  for (wh_body_freedom *f = first; f < end; f++) {
    f->history.force[0] = 0;
    if (f->axis != WH_ANGLE) centre[f->axis] += f->history.position[0];
  }
  for (int32_t zone = 0; zone < flow->space->mesh->zone_count; zone++) {
    wh_load load;
    if (wh_driver_of(&flow->velocity->settings.boundary[zone]) != driver) continue;
    WH_CHECK(wh_find_load(&flow->loads, flow->velocity, &flow->pressure, zone, centre, &load));
    for (wh_body_freedom *f = first; f < end; f++)
      f->history.force[0] += f->axis == WH_ANGLE ? wh_dot(load.pressure_torque, driver->axis) +
                                                       wh_dot(load.viscous_torque, driver->axis)
                                                 : load.pressure_force[f->axis] + load.viscous_force[f->axis];
  }
  for (wh_body_freedom *f = first; f < end; f++) f->history.force[0] /= flow->moving->depth;
  return WHORL_OK;
}

static wh_body_freedom *next_body(const wh_bodies *b, wh_body_freedom *first) {
  wh_body_freedom *end = first;
  while (end < b->freedom + b->count && end->driver == first->driver) end++;
  return end;
}

whorl_status wh_flow_load_bodies(wh_flow *flow) {
  const wh_bodies *b = &flow->moving->movement.bodies;
  for (wh_body_freedom *f = b->freedom; f < b->freedom + b->count; f = next_body(b, f))
    WH_CHECK(load_body(flow, f, next_body(b, f)));
  return WHORL_OK;
}

void wh_flow_body(const wh_flow *flow, const wh_driver *driver, double position[WH_BODY_FREEDOMS],
                  double velocity[WH_BODY_FREEDOMS]) {
  const wh_bodies *b = &flow->moving->movement.bodies;
  for (int n = 0; n < WH_BODY_FREEDOMS; n++) position[n] = velocity[n] = 0;
  for (const wh_body_freedom *f = b->freedom; f < b->freedom + b->count; f++)
    if (f->driver == driver)
      position[f->axis] = f->history.position[0], velocity[f->axis] = f->history.velocity[0];
}

/* A step through the angle a changes the amplitude by a^4 / 4: upwards at third order. */
double wh_flow_swing_step(const wh_flow *flow, double angle, double share, double span) {
  double step = INFINITY;
  for (int32_t i = 0; flow->moving && i < flow->moving->movement.bodies.count; i++) {
    const wh_swing s = wh_body_swing(&flow->moving->movement.bodies, i);
    if (!(s.frequency > 0)) continue;
    const double remembered = s.frequency * fmin(span, 1 / s.decay);
    step = fmin(step, fmin(angle, cbrt(4 * share / remembered)) / s.frequency);
  }
  return step;
}
