#include "flow/drag.h"

#include "flow/drag.sweeps.h"
#include "flow/load.h"
#include "sem/scratch.h"
#include <math.h>

static const double usual_contrast = 32; /* the limit over the rate of the scheme */
static const double most_seepage = 0.01; /* over the speed of the flow */

static const wh_sources *sources_of(const wh_equation *velocity) { return &velocity->explicit_part.sources; }

whorl_status wh_drag_create(wh_equation *velocity, bool is_linear, wh_drag *drag) {
  wh_system *system = velocity->system;
  *drag = (wh_drag){.velocity = velocity, .is_linear = is_linear};
  if (!wh_has_drag(velocity->settings.source_count, velocity->settings.source)) return WHORL_OK;
  drag->drag = wh_new_vector(system->space, system->pool, system->space->type, 1, "drag of bodies");
  wh_state_reals(&system->state, "limit_of_drag", &drag->limit, 1);
  return wh_agree(system->pool->ctx, system->pool->status);
}

static void gather(wh_drag *drag, double time) {
  const wh_sources *sources = sources_of(drag->velocity);
  bool has_switched = false;
  for (wh_active_source *s = sources->active; s < sources->active + sources->count; s++) {
    if (!s->type->is_drag) continue;
    has_switched |= s->was_on != wh_source_acts(s, time);
    s->was_on = wh_source_acts(s, time);
  }
  if (!has_switched) return;
  wh_zero_vector(sources->system->space, 1, drag->drag);
  drag->fastest = 0;
  for (const wh_active_source *s = sources->active; s < sources->active + sources->count; s++) {
    if (!s->type->is_drag || !s->was_on) continue;
    wh_add_drag_rate(s, drag->drag);
    drag->fastest += fmax(s->bodies.outside, s->bodies.inside);
  }
}

static wh_brake_args arguments_of(const wh_drag *drag) {
  const wh_system *system = drag->velocity->system;
  const wh_material *m = &drag->velocity->material;
  return (wh_brake_args){.on = system->space->on_nodes,
                         .mass = system->space->mass,
                         .inertia = m->inertia,
                         .delay = m->delay,
                         .drag = drag->drag,
                         .rate = system->scheme.rate,
                         .limit = drag->limit,
                         .extra_mass = m->extra_mass,
                         .lightness = m->lightness};
}

static void brake(const wh_drag *drag, double held) {
  const wh_space *space = drag->velocity->system->space;
  wh_brake_args args = arguments_of(drag);
  args.held = held;
  WH_SWEEP(space, space->type, brake, args);
}

void wh_drag_apply(wh_drag *drag, double time) {
  if (drag->drag) gather(drag, time);
  if (drag->fastest == 0) return;
  if (drag->limit == 0) drag->limit = usual_contrast * drag->velocity->system->scheme.rate;
  brake(drag, 0);
}

static double least_stiff(const wh_drag *drag) {
  return fmin(drag->limit, usual_contrast * drag->velocity->system->scheme.rate);
}

/* The speed that the pressure expects at the nodes whose drag is beyond that, over that of the flow. Without
 * the viscous term that sum overrates a creeping flow, so the last step's speed holds unless it is tiny.
 * A slow seepage through a wide baffle may still carry much of the flow: about twice its share of the
 * pressure's work. */
static whorl_status find_seepage(const wh_drag *drag, const wh_real *rhs, const wh_real *p, double speed,
                                 double *seepage) {
  const wh_space *space = drag->velocity->system->space;
  wh_real *slope = wh_borrow(space, 3);
  wh_gradient_of(space, p, slope);
  wh_brake_args args = arguments_of(drag);
  args.limit = least_stiff(drag);
  args.rhs = rhs;
  args.slope = slope;
  args.u = wh_at_start(drag->velocity->u);
  WH_SWEEP(space, space->type, seepage, args);
  wh_return(space, slope);
  wh_allreduce(space->stream, space->sums, WH_SEEPAGE_SUMS, WHORL_OP_ADD);
  WH_CHECK(wh_agree(space->pool.ctx, wh_read_sums(space, WH_SEEPAGE_SUMS)));
  const double *sum = space->host_sums, expected = sqrt(sum[WH_ALL_FLOW] / space->volume);
  *seepage = sum[WH_STIFF_FLOW] > 0 ? sqrt(sum[WH_STIFF_FLOW] / sum[WH_STIFF_MASS]) /
                                          fmin(expected, fmax(args.rate * speed, expected / 10))
                                    : 0;
  const double work = sum[WH_STIFF_WORK] / args.rate;
  if (work > 0 && drag->velocity->system->steps > 0)
    *seepage = fmax(*seepage, 2 * work / (work + sum[WH_ALL_WORK]));
  return WHORL_OK;
}

/* A change of the limit jolts the pressure, so the last of the way down is slow. A search cannot wait for
 * that. */
static void lower_limit(wh_drag *drag) {
  const wh_system *system = drag->velocity->system;
  const double usual = usual_contrast * system->scheme.rate, held = fmin(drag->limit, drag->fastest);
  if (held > usual)
    drag->limit = fmax(usual, held * (held > 4 * usual || system->allowed_error > 0 ? 0.5 : 0.995));
}

/* Beyond the last limit, the lightness is too near to -1 for its precision. */
whorl_status wh_drag_judge(wh_drag *drag, const wh_real *rhs, const wh_real *p, double speed, bool *again) {
  const wh_system *system = drag->velocity->system;
  const double held = drag->limit,
               last = (wh_is_single(system->space) ? 0x1p14 : 0x1p40) * system->scheme.rate;
  double seepage;
  *again = false;
  if (drag->fastest <= least_stiff(drag)) return WHORL_OK;
  WH_CHECK(find_seepage(drag, rhs, p, speed, &seepage));
  if (seepage < most_seepage / 2 && !drag->is_linear) lower_limit(drag);
  if (!(seepage > most_seepage) || held >= drag->fastest) return WHORL_OK;
  if (held >= last && !drag->has_warned)
    wh_warn(
        system->pool->ctx,
        "at time %g, fluid is forced through a Brinkman body whose rate is beyond the precision, so the pressure and the force are too low; at this step, keep the rate below %.3g",
        system->time, last);
  drag->has_warned |= held >= last;
  *again = held < last;
  if (!*again) return WHORL_OK;
  drag->limit = fmin(last, held * exp2(ceil(log2(seepage / most_seepage))));
  brake(drag, held);
  return WHORL_OK;
}

whorl_status wh_find_body_load(const wh_equation *velocity, int32_t body, const double centre[3],
                               double force[3], double torque[3]) {
  wh_system *system = velocity->system;
  const wh_space *space = system->space;
  const wh_active_source *s = sources_of(velocity)->active;
  for (; body >= s->bodies.count; s++) body -= s->bodies.count;
  WH_CHECK(wh_need_points(system));
  wh_body_load_args args = {.on = space->on_nodes,
                            .mass = space->mass,
                            .inertia = velocity->material.inertia,
                            .share = s->bodies.share,
                            .u = wh_newest(velocity->u),
                            .body = s->bodies.body,
                            .position = system->points.position,
                            .position_stride = system->points.stride,
                            .chosen = body,
                            .is_plane = space->mesh->is_plane};
  for (int c = 0; c < 3 && !wh_is_axisymmetric(space->mesh); c++) args.centre[c] = centre[c];
  WH_SWEEP(space, space->type, body_load, args);
  wh_allreduce(space->stream, space->sums, 6, WHORL_OP_ADD);
  WH_CHECK(wh_agree(space->pool.ctx, wh_read_sums(space, 6)));
  const double scale = wh_source_acts(s, system->time) ? velocity->settings.inertia * s->bodies.inside : 0;
  for (int c = 0; c < 3; c++)
    force[c] = scale * space->host_sums[c], torque[c] = scale * space->host_sums[3 + c];
  if (wh_is_axisymmetric(space->mesh)) wh_keep_axial(centre, force, torque);
  return WHORL_OK;
}
