#include "flow/moving.h"

#include "equation/follow.h"
#include "flow/bodies.h"
#include "flow/moving.sweeps.h"
#include "sem/scratch.h"
#include <stdio.h>

enum { SETTLING_SOLVES = 8, COUNTED_SOLVES = 16 }; /* after a solver is made */

/* Those of the space's copies. */
static void share_volume(wh_flow *flow) {
  flow->system.narrow.volume = flow->shown.space.volume = flow->space->volume;
  flow->system.narrow.area = flow->shown.space.area = flow->space->area;
}

static whorl_status create_movement(wh_pool *work, wh_flow *flow, const wh_flow_settings *settings) {
  const int32_t zones = flow->space->mesh->zone_count;
  const wh_driver **of_zone = (const wh_driver **)wh_pool_host(work, zones, sizeof(void *), "moving walls");
  WH_CHECK(wh_agree(work->ctx, work->status));
  for (int32_t z = 0; z < zones; z++) of_zone[z] = wh_driver_of(&settings->velocity.boundary[z]);
  const wh_movement_settings own = {settings->motion.everywhere, of_zone, settings->start_time,
                                    settings->motion.last_time, settings->motion.is_model};
  return wh_movement_create(flow->space, &flow->pool, &flow->system.state, &own, &flow->moving->movement);
}

whorl_status wh_moving_create(wh_flow *flow, const wh_flow_settings *settings) {
  wh_state *state = &flow->system.state;
  wh_moving *m = flow->moving = wh_pool_host(&flow->pool, 1, sizeof *m, "moving mesh");
  wh_real *relative = wh_new_vector(flow->space, &flow->pool, flow->space->type, 3, "velocity of the mesh");
  WH_CHECK(wh_agree(flow->pool.ctx, flow->pool.status));
  m->relative = relative;
  m->depth = wh_mesh_depth(flow->space->mesh);
  wh_pool work = {.ctx = flow->pool.ctx};
  const whorl_status st = create_movement(&work, flow, settings);
  wh_pool_free(&work);
  WH_CHECK(st);
  flow->shown.space = wh_in_fp64(flow->space, NULL);
  flow->system.narrow = wh_in_fp32(flow->space);
  wh_state_enter(state, "motion");
  wh_state_reals(state, "solves", &m->solves, 1);
  wh_state_reals(state, "usual_iterations", &m->usual, 1);
  wh_state_reals(state, "wasted_iterations", &m->waste, 1);
  wh_state_reals(state, "stiffness", &flow->system.stiffness, 1);
  wh_state_leave(state);
  return WHORL_OK;
}

static void carry_boundary(const wh_system *system, const void *data) {
  WH_SWEEP(system->space, WHORL_FLOAT64, carry, *(const wh_carry_args *)data);
}

static double of_given(const wh_condition *b) { return b->type->has_values; }
static double of_backflow(const wh_condition *b) { return b->backflow_width > 0 ? 1 / b->backflow_width : 0; }
static double of_resting(const wh_condition *b) { return !b->type->has_values && !b->type->fixes_pressure; }

/* It is NULL if no zone has a factor. */
static whorl_status find_skin(wh_flow *flow, double (*factor_of)(const wh_condition *), const double **sums) {
  const int32_t zones = flow->space->mesh->zone_count;
  double *factor = wh_pool_host(&flow->pool, zones, sizeof *factor, "areas of nodes"), any = 0;
  WH_CHECK(wh_agree(flow->pool.ctx, flow->pool.status));
  for (int32_t z = 0; z < zones; z++) any += factor[z] = factor_of(flow->velocity->settings.boundary + z);
  wh_skin *skin = NULL;
  if (any > 0) WH_CHECK(wh_follow_skin(&flow->system, factor, &skin));
  *sums = skin ? skin->args.y : NULL;
  return WHORL_OK;
}

static whorl_status follow_boundary(wh_flow *flow) {
  const wh_space *space = flow->space;
  const wh_boundaries *b = &flow->boundaries;
  wh_carry_args args = {.on = wh_sweep_over(space, space->listed),
                        .first = space->first_position,
                        .displacement = space->displacement,
                        .velocity = space->mesh_velocity,
                        .is_narrow = wh_is_single(space),
                        .list_start = space->numbering.nodes.list_start,
                        .nodes = (wh_boundary_node *)b->args.nodes,
                        .positions = b->positions,
                        .values = b->values};
  WH_CHECK(find_skin(flow, of_given, &args.given));
  WH_CHECK(find_skin(flow, of_backflow, &args.dong));
  if (!flow->moving->movement.driver_of) WH_CHECK(find_skin(flow, of_resting, &flow->moving->resting));
  return wh_follow_mesh(&flow->system, carry_boundary, &args, sizeof args);
}

whorl_status wh_moving_complete(wh_flow *flow) {
  flow->pressure.volume = flow->moving->movement.reshaper.sums + WH_SHAPE_VOLUME;
  if (flow->boundaries.exists) WH_CHECK(follow_boundary(flow));
  wh_run_followers(&flow->system);
  return WHORL_OK;
}

void wh_moving_release(wh_flow *flow) {
  if (flow->moving) wh_movement_release(&flow->moving->movement);
}

static whorl_status place(wh_flow *flow, double time, bool is_thorough) {
  WH_CHECK(wh_movement_place(&flow->moving->movement, time, flow->system.scheme.dt[0], is_thorough));
  share_volume(flow);
  wh_run_followers(&flow->system);
  return WHORL_OK;
}

static whorl_status choose_pressure_solver(wh_flow *flow) {
  wh_real *scratch = wh_borrow(flow->space, 2);
  wh_zero_vector(flow->space, 2, scratch);
  const whorl_status st = wh_choose_again(&flow->pressure.solver, scratch);
  wh_return(flow->space, scratch);
  return st;
}

whorl_status wh_moving_resume(wh_flow *flow) {
  wh_movement *movement = &flow->moving->movement;
  if (movement->has_loaded_shape) {
    WH_CHECK(wh_movement_recall_shape(movement));
    WH_CHECK(choose_pressure_solver(flow));
  }
  return place(flow, flow->system.time, false);
}

static whorl_status renew_solvers(wh_flow *flow) {
  wh_moving *m = flow->moving;
  m->solves = m->usual = m->waste = 0;
  WH_CHECK(wh_movement_keep_shape(&m->movement));
  WH_CHECK(choose_pressure_solver(flow));
  for (wh_equation *eq = flow->velocity; eq < flow->scalar + flow->scalar_count; eq++) {
    wh_solver *solver = &eq->implicit.solver;
    if (solver->method && solver->method->inverse->apply)
      WH_CHECK(wh_solver_take_rung(solver, solver->rung, solver->method->request.shift));
  }
  return WHORL_OK;
}

/* Solvers are made for one shape. They are made anew when the iterations that they have lost on others would
 * have paid for that. It happens on the host, so it is dearer beside a GPU. */
whorl_status wh_moving_before_step(wh_flow *flow) {
  const double price = flow->pool.ctx->backend == WHORL_BACKEND_CPU ? 200 : 2000;
  if (flow->moving->waste > price) WH_CHECK(renew_solvers(flow));
  wh_movement_show_solvers(&flow->moving->movement);
  return WHORL_OK;
}

/* The case has judged the walls from samples, which can miss a short stroke. */
static whorl_status check_resting(const wh_flow *flow, double time) {
  const wh_space *space = flow->space;
  const wh_movement *m = &flow->moving->movement;
  wh_trespass_args args = {wh_sweep_over(space, space->listed),
                           flow->moving->resting,
                           space->mesh_velocity,
                           wh_is_single(space),
                           space->numbering.nodes.list_start,
                           1e-3 * wh_movement_speed(m) + 1e-11 * m->modes.size / flow->system.scheme.dt[0]};
  args.on.sums = space->sums;
  WH_SWEEP(space, WHORL_FLOAT64, trespass, args);
  WH_CHECK(wh_read_sums(space, 1));
  if (!(space->host_sums[0] > 0)) return WHORL_OK;
  const double *at = m->modes.first + args.list_start + (int32_t)space->host_sums[0] - 1;
  return wh_fail(
      flow->pool.ctx, WHORL_ERR_INPUT,
      "%s: at time %g it moves the boundary at (%g, %g, %g), which had seemed to stay. Give a wall that moves the type moving_wall",
      m->driver[0]->key, time, at[0], at[space->count], at[2 * (size_t)space->count]);
}

whorl_status wh_moving_step(wh_flow *flow, double time) {
  WH_CHECK(wh_flow_advance_bodies(flow, time));
  const whorl_status st = place(flow, time, wh_is_checked(&flow->system));
  flow->now.would_tangle = flow->moving->movement.is_tangled;
  WH_CHECK(st);
  WH_CHECK(wh_modes_check_course(&flow->moving->movement.modes, time, flow->system.scheme.dt[0]));
  return flow->moving->resting ? wh_agree(flow->pool.ctx, check_resting(flow, time)) : WHORL_OK;
}

whorl_status wh_moving_take_back(wh_flow *flow, const wh_scheme *scheme) {
  wh_system *system = &flow->system;
  char message[512];
  snprintf(message, sizeof message, "%s", whorl_last_error(flow->pool.ctx));
  wh_bodies_undo(&flow->moving->movement.bodies);
  system->scheme = *scheme;
  system->is_stepping = false;
  for (wh_equation *eq = flow->velocity; eq < flow->scalar + flow->scalar_count; eq++)
    eq->u->is_advanced = system->steps > 0 && !eq->settings.frozen;
  WH_CHECK(place(flow, system->time, false));
  wh_set_error(flow->pool.ctx, "%s", message);
  return WHORL_OK;
}

whorl_status wh_moving_after_step(wh_flow *flow) {
  wh_moving *m = flow->moving;
  const double iterations = flow->now.pressure.iterations;
  if (++m->solves > SETTLING_SOLVES + COUNTED_SOLVES)
    m->waste = fmax(0, m->waste + iterations - fmax(2, 1.5 * m->usual));
  else if (m->solves > SETTLING_SOLVES)
    m->usual += iterations / COUNTED_SOLVES;
  return isfinite(flow->now.energy) ? wh_flow_load_bodies(flow) : WHORL_OK;
}

const wh_real *wh_moving_relative(const wh_flow *flow, double *energy) {
  const wh_space *space = flow->space;
  wh_relative_args args = {space->on_nodes, wh_newest(flow->velocity->u), space->mesh_velocity, space->mass,
                           flow->moving->relative};
  args.on.sums = energy;
  WH_SWEEP(space, space->type, relative, args);
  return args.y;
}

whorl_status wh_flow_show_mesh(wh_flow *flow) {
  return flow->moving ? wh_movement_show(&flow->moving->movement) : WHORL_OK;
}

whorl_status wh_flow_move_mesh(wh_flow *flow, double time) {
  if (!flow->moving) return WHORL_OK;
  WH_CHECK(place(flow, time, true));
  return wh_flow_show_mesh(flow);
}
