#include "flow/pressure.h"

#include "flow/splitting.elements.h"
#include "flow/splitting.sweeps.h"
#include "sem/helmholtz.elements.h"
#include "sem/rotate.h"
#include "sem/scratch.h"

#include "equation/property.h"
#include <math.h>

enum { DEFAULT_PROJECTION = 8 };
enum { PRESSURE_SLACK = 100 }; /* its errors do not add up, since the next step takes them out again */

/* The space may have another size now, and then keeps the newest solutions. */
static void describe_projection(void *data, wh_archive *archive) {
  wh_projection *projection = data;
  wh_archive_enter(archive, "projection");
  wh_archive_int32(archive, "count", &projection->count);
  if (projection->count > projection->size || projection->count < 0) projection->count = projection->size;
  if (projection->count > 0)
    wh_archive_weak_vector(archive, "image", projection->space, 1, projection->image);
  for (int j = 0; j < projection->count; j++) {
    wh_archive_enter(archive, "%d", j);
    wh_archive_vector(archive, "solution", projection->space, 1, projection->x[j]);
    wh_archive_reals(archive, "products", projection->gram[j], j + 1);
    wh_archive_leave(archive);
  }
  wh_archive_leave(archive);
}

static void register_state(wh_pressure *pressure) {
  wh_state *state = &pressure->system->state;
  wh_state_vector(state, "pressure", pressure->system->space, 1, &pressure->p);
  if (pressure->projection.size > 0) wh_state_part(state, describe_projection, &pressure->projection);
  if (pressure->earlier)
    wh_state_vector(state, "earlier_pressure", pressure->system->space, 1, &pressure->earlier);
  wh_state_enter(state, "measured");
  if (pressure->lightness) wh_state_reals(state, "lightest", &pressure->lightest, 1);
  if (pressure->lightness) wh_state_reals(state, "contrast", &pressure->contrast, 1);
  wh_state_reals(state, "residual_gain", &pressure->gain.residual, 1);
  wh_state_reals(state, "error_gain", &pressure->gain.error, 1);
  wh_state_reals(state, "pressure_noise", &pressure->noise, 1);
  wh_state_leave(state);
}

static whorl_status choose_solver(wh_pressure *pressure, wh_stand_in stand_in) {
  const wh_system *system = pressure->system;
  const wh_space *space = system->space;
  pressure->solver = (wh_solver){.op = {.space = space,
                                        .fields = 1,
                                        .constraint = pressure->boundaries->args.pressure,
                                        .eddy = pressure->lightness ? &pressure->lightness : NULL,
                                        .eddy_scale = 1},
                                 .options = {.name = "pressure",
                                             .iterative = pressure->settings.iterative,
                                             .box = system->box,
                                             .least_bytes = system->least_bytes}};
  if (stand_in)
    return wh_take_for_laplacian(&pressure->solver, system->pool,
                                 stand_in == WH_JACOBI_STANDS_IN ? WH_BY_JACOBI : WH_BY_MULTIGRID);
  wh_real *scratch = wh_borrow(space, 2);
  wh_zero_vector(space, 2, scratch);
  const whorl_status st = wh_choose_for_laplacian(&pressure->solver, system->pool, scratch);
  wh_return(space, scratch);
  return st;
}

whorl_status wh_pressure_create(wh_pressure *pressure, const wh_condition *of_zone, wh_stand_in stand_in) {
  const wh_space *space = pressure->system->space;
  wh_pool *pool = pressure->system->pool;
  const int32_t asked = pressure->settings.projection_size;
  pressure->p = wh_new_vector(space, pool, space->type, 1, "pressure");
  if (pressure->lightness || space->mesh->shift)
    pressure->earlier = wh_new_vector(space, pool, space->type, 1, "pressure");
  for (int32_t zone = 0; zone < space->mesh->zone_count; zone++)
    if (of_zone[zone].type->has_pressure)
      WH_CHECK(wh_patches_join(pressure->system, &pressure->dirichlet, zone, of_zone[zone].priority,
                               of_zone[zone].pressure, "p"));
  WH_CHECK(choose_solver(pressure, stand_in));
  const bool direct = wh_is_direct(pressure->solver.method->request.kind, space->mesh);

  pressure->volume = wh_pool_upload(pool, &space->volume, 1, sizeof(double), "volume");
  const int size = direct || pressure->earlier ? 0
                   : asked < 0                 ? DEFAULT_PROJECTION
                   : asked < WH_MAX_DOTS       ? asked
                                               : WH_MAX_DOTS;
  wh_projection_create(pool, space, size, &pressure->projection);
  register_state(pressure);
  return wh_agree(pool->ctx, pool->status);
}

void wh_pressure_impose(const wh_pressure *pressure, wh_impose_args impose, double time) {
  const wh_space *space = pressure->system->space;
  if (pressure->boundaries->exists) WH_SWEEP(space, space->type, impose, impose);
  if (!isnan(time)) wh_patches_set(&pressure->dirichlet, time, 1 / pressure->density, impose.p);
}

/* In a closed domain, what the surface terms let in is taken out evenly, or the equation would have no
 * solution. A gas takes it in. */
wh_residual wh_pressure_residual(const wh_pressure *pressure, wh_impose_args impose, bool times_mass) {
  const wh_space *space = pressure->system->space;
  const wh_boundaries *boundaries = pressure->boundaries;
  WH_ASSERT(!times_mass || !boundaries->exists);
  wh_divergence_args divergence = {.on = space->on_elements[space->type],
                                   .g = impose.g,
                                   .mass = times_mass ? space->mass : NULL,
                                   .lightness = pressure->lightness,
                                   .p = impose.p,
                                   .y = space->split};
  wh_residual residual = {.split = space->split, .sign = 1, .surface = impose.flux};
  if (boundaries->exists && !boundaries->has_outflow && !boundaries->is_sealed && !pressure->expansion) {
    wh_allreduce(space->stream, impose.on.sums, WH_IMPOSE_SUMS, WHORL_OP_ADD);
    residual.uniform = (wh_ratio){impose.on.sums + WH_SUM_FLUX, pressure->volume};
  }
  WH_ASSEMBLE_FROM(space, space->type, 1, divergence, divergence, {impose.g, 3}, {impose.p, 1},
                   {divergence.mass, 1}, {divergence.lightness, 1});
  return residual;
}

static whorl_status find_contrast(wh_pressure *pressure) {
  const wh_space *space = pressure->system->space;
  wh_real *coefficient = wh_borrow(space, 1);
  double least = 1, most = 1;
  wh_affine_set(space,
                (wh_affine_args){.constant = 1, .c = {1}, .x = {pressure->lightness}, .y = coefficient});
  const whorl_status st = wh_find_bounds(space, coefficient, &least, &most);
  wh_return(space, coefficient);
  pressure->lightest = most;
  pressure->contrast = most / least;
  return st;
}

/* Extrapolation would repeat each change of a free constant for ever, until it drowned the pressure. */
static void remove_constants(const wh_pressure *pressure) {
  if (!wh_has_free_constant(&pressure->solver.op)) return;
  wh_remove_mean(pressure->system->space, pressure->volume, pressure->p);
  wh_remove_mean(pressure->system->space, pressure->volume, pressure->earlier);
}

/* The pressures of the first steps hold the impulse of the start. */
whorl_status wh_pressure_predict(wh_pressure *pressure) {
  const wh_system *system = pressure->system;
  const wh_space *space = system->space;
  if (!pressure->earlier) return WHORL_OK;
  const double share = system->steps < system->starting_steps + 2 || system->allowed_error > 0
                           ? 0
                           : system->scheme.dt[0] / system->scheme.dt[1];
  const bool is_due = wh_is_checked(system) || system->steps % 8 == 0;
  if (system->allowed_error == 0 && (is_due || system->steps <= system->starting_steps + 2))
    remove_constants(pressure);
  wh_real *const guess = pressure->earlier;
  wh_combine(space, space->type, 1, 2, (double[]){-share, 1 + share}, (const void *[]){guess, pressure->p},
             guess);
  pressure->earlier = pressure->p;
  pressure->p = guess;
  return pressure->lightness && is_due ? find_contrast(pressure) : WHORL_OK;
}

/* With no tolerance in the case: an error e in the pressure changes the velocity by at most grad e / rate,
 * which must be a small part of the change that the last step made to its extrapolation. The size of the
 * pressure itself, which may be all offset or hydrostatic, sets only the level of rounding. Where the fluid
 * has become lighter than the reference, the operator's norm holds only the root of the factor by which the
 * velocity answers more. */
static wh_cg_task accuracy_of(const wh_pressure *pressure, double speed, double change) {
  const wh_system *system = pressure->system;
  const wh_solver_settings *settings = &pressure->settings;
  const double rate = system->scheme.rate / sqrt(fmax(pressure->lightest, 1));
  wh_cg_task task = {.magnitude = speed * speed,
                     .goal = {settings->absolute_tolerance, settings->weighted_tolerance},
                     .length = wh_cell_size(system->space, (double)system->space->mesh->entities[3]),
                     .gain = wh_is_checked(system) || pressure->earlier ? (wh_gain){0} : pressure->gain,
                     .least_factor =
                         pressure->lightness ? fmin(1 - 2 / (1 + sqrt(pressure->contrast)), 0.9) : 0,
                     .max_iterations = settings->max_iterations};
  if (wh_is_single(system->space))
    task.least_error = fmax(rate * FLT_EPSILON / 4 * speed, pressure->noise / 4);
  if (wh_has_tolerance(settings)) return task;
  const double allowed = system->allowed_error > 0 ? PRESSURE_SLACK * system->allowed_error * speed
                         : wh_is_starting(system)  ? 1e-7 * speed
                                                   : fmax(1e-12 * speed, fmin(0.1 * change, 1e-4 * speed));
  if (speed == 0)
    task.reduction = 1e-12;
  else
    task.error = fmax(rate * allowed, pressure->noise);
  return task;
}

/* Later steps may do with a hundredth of the gain that this one has shown. */
static whorl_status learn(wh_pressure *pressure, const wh_cg_result *result) {
  enum { MARGIN = 100 };
  wh_means p;
  if (result->gain.residual > 0)
    pressure->gain =
        (wh_gain){.residual = MARGIN * result->gain.residual, .error = MARGIN * result->gain.error};
  if (!wh_is_checked(pressure->system)) return WHORL_OK;
  WH_CHECK(wh_means_of(pressure->system->space, pressure->p, &p));
  pressure->noise = wh_epsilon(pressure->system->space) * sqrt(p.square * pressure->system->stiffness);
  return WHORL_OK;
}

/* Turns a task into one for the change from the best combination of earlier changes. `room` is one field. */
static whorl_status project(wh_pressure *pressure, wh_real *room, wh_cg_task *task) {
  const wh_space *space = pressure->system->space;
  bool from_zero;
  wh_profile_phase(space->pool.ctx->profile, "pressure: first guess");
  wh_cg_form_residual(pressure->solver.method->cg, task->residual, room);
  WH_CHECK(wh_projection_guess(&pressure->projection, room, &from_zero));
  /* The weights of the guess are rough in FP32, and would make its free constant grow from step to step. */
  if (wh_is_single(space) && !pressure->boundaries->has_outflow)
    wh_remove_mean(space, pressure->volume, pressure->projection.x[0]);
  task->gain = (wh_gain){0}; /* the projection needs the last residual */
  task->residual = (wh_residual){.rhs = room, .split = from_zero ? NULL : space->split, .sign = -1};
  task->skips_within = wh_is_checked(pressure->system)         ? 0
                       : wh_has_tolerance(&pressure->settings) ? 0.3
                                                               : 0.01;
  task->solution = pressure->projection.x[0];
  task->total = pressure->p;
  task->image = pressure->projection.image;
  wh_helmholtz_args product = {.on = space->on_elements[space->type], .x = task->solution, .y = space->split};
  if (!from_zero) WH_ASSEMBLE(space, space->type, 1, laplacian, product);
  return WHORL_OK;
}

whorl_status wh_pressure_step(wh_pressure *pressure, wh_residual residual, double speed, double change,
                              wh_solve_report *report) {
  const wh_system *system = pressure->system;
  const wh_space *space = system->space;
  const bool projects = pressure->projection.size > 0 && system->steps >= pressure->settings.projection_hold;
  wh_cg_task task = accuracy_of(pressure, speed, change);
  task.residual = residual;
  task.solution = pressure->p;
  wh_real *room = wh_borrow(space, projects);
  wh_cg_result result;
  whorl_status st = projects ? project(pressure, room, &task) : WHORL_OK;
  wh_profile_phase(space->pool.ctx->profile, "pressure: solve");
  if (st == WHORL_OK) st = wh_cg_solve(pressure->solver.method->cg, &task, &result);
  wh_return(space, room);
  WH_CHECK(st);
  *report = wh_report_solve(&result, &pressure->settings);
  wh_warn_of_tolerance(space, "pressure", &pressure->settings, task.least_error / task.length,
                       &pressure->has_warned);
  return learn(pressure, &result);
}

whorl_status wh_pressure_offset(const wh_pressure *pressure, double *offset) {
  const wh_space *space = pressure->system->space;
  *offset = 0;
  if (pressure->has_own_constant || !wh_has_free_constant(&pressure->solver.op)) return WHORL_OK;
  WH_CHECK(wh_agree(space->pool.ctx, wh_integral(space, pressure->p, offset)));
  *offset /= -space->volume;
  return WHORL_OK;
}

whorl_status wh_pressure_show(const wh_pressure *pressure, wh_real *shown) {
  double offset;
  WH_CHECK(wh_pressure_offset(pressure, &offset));
  wh_affine_set(pressure->system->space, (wh_affine_args){.constant = pressure->density * offset,
                                                          .c = {pressure->density},
                                                          .x = {pressure->p},
                                                          .y = shown});
  return WHORL_OK;
}
