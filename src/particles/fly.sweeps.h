/* The step of a particle. Its position goes by the fluid's velocity as extrapolated along its path, and then
 * its velocity by that as interpolated. A first step has one level, and is corrected to second order, so that
 * the whole path is of third order. */
#ifndef WH_PARTICLES_FLY_SWEEPS_H
#define WH_PARTICLES_FLY_SWEEPS_H

#include "particles/motion.h"

/* Variants. The last is for particle_advance alone, and saves other tracers its registers. */
enum { WH_IS_HEAVY = 1, WH_IS_TRACER_ROUND_AXIS };

#ifdef WH_BITS

/* For one that has stuck. The nearest face of the boundary decides, and on an edge the one that travels.
 * After a restart it may lie an element away from a curved wall, and then goes with the mesh. */
WH_BODY bool rides(const wh_motion_args *a, int32_t element, const double r[3]) {
  if (!a->terrain.velocity || r[0] == WH_OFF_MESH) return false;
  double nearest[2] = {0, 0}; /* at rest, and travelling */
  for (int d = 0; d < 3; d++) {
    const int face = 2 * d + (r[d] > 0);
    if (a->terrain.gate[6 * (size_t)element + face].element >= 0) continue;
    const bool travels = wh_travels(a, element, face);
    nearest[travels] = fmax(nearest[travels], fabs(r[d]));
  }
  return nearest[1] >= nearest[0];
}

/* Takes those that have stuck along with walls that move. */
WH_BODY void particle_ride_point(wh_point p, const wh_motion_args *a) {
  if (p.region != WH_SINGLE) return;
  const wh_berth berth = *wh_berth_of(&a->columns, p.i);
  if (berth.state != WH_STUCK) return;
  double r[3], w[3] = {0, 0, 0};
  wh_get3(&a->columns, WH_REFERENCE, p.i, r);
  if (rides(a, berth.element, r)) {
    wh_place_at(a, p.i, berth.element, r);
    wh_mesh_velocity_at(&a->terrain, berth.element, r, w);
  }
  wh_set3(&a->columns, WH_VELOCITY, p.i, w);
}

/* Makes x and r fit the mesh as it was at the release. A point keeps the first, and a random place the
 * second. */
WH_BODY void particle_backdate_point(wh_point p, const wh_motion_args *a) {
  if (p.region != WH_SINGLE) return;
  const int32_t element = wh_berth_of(&a->columns, p.i)->element;
  const double aloft = wh_time_aloft(a, p.i);
  double r[3], w[3], cofactor[3][3];
  wh_get3(&a->columns, WH_REFERENCE, p.i, r);
  wh_mesh_velocity_at(&a->terrain, element, r, w);
  const wh_mapped at = wh_cell_map(&a->terrain, a->terrain.coordinates, element, r);
  const double jacobian = wh_cell_cofactors(&at, cofactor);
  for (int d = 0; d < 3; d++)
    if (a->is_at_points)
      a->columns.of[WH_REFERENCE + d][p.i] = wh_near_cell(r[d] + aloft * wh_dot3(cofactor[d], w) / jacobian);
    else if (d < 2 || !a->terrain.is_plane)
      a->columns.of[WH_POSITION + d][p.i] = at.x[d] - aloft * w[d];
}

/* The levels hold those of the flow at the particle's place. */
WH_BODY void particle_launch_point(wh_point p, const wh_motion_args *a) {
  if (p.region != WH_SINGLE || !(wh_berth_of(&a->columns, p.i)->state & WH_FLYING)) return;
  double level[3][3], u[3];
  for (int j = 0; j < 3; j++) wh_get3(&a->columns, WH_FLUID + 3 * j, p.i, level[j]);
  const wh_stream_ahead there = wh_fit_stream(a->levels, a->earlier, level);
  for (int d = 0; d < 3; d++) u[d] = wh_stream_at(&there, -wh_time_aloft(a, p.i), d);
  wh_set3(&a->columns, WH_FLUID, p.i, u);
  if (a->law.rate > 0) wh_set3(&a->columns, WH_VELOCITY, p.i, a->has_velocity ? a->velocity : u);
}

/* The rate at which both the particle and the fluid go round the axis. In a frame that turns so, a swirl is
 * steady. Any bounded rate keeps the order, and the fluid's is bounded on the axis, unlike a heavy
 * particle's. */
WH_BODY double shared_spin(const wh_motion_args *a, int32_t row, bool is_heavy) {
  double *const *of = a->columns.of;
  const double radius = of[WH_POSITION + 1][row], fluid = of[WH_FLUID + 2][row];
  const double own = is_heavy ? of[WH_VELOCITY + 2][row] : fluid;
  const double speed = fmin(fmax(own, fmin(fluid, 0.0)), fmax(fluid, 0.0));
  return fabs(speed) * a->dt[0] < 2 * radius ? speed / radius : 0;
}

/* Most particles stay in their element. If that is affine, they are found at once. */
WH_BODY void particle_advance_point(wh_point p, const wh_motion_args *a) {
  if (p.region != WH_SINGLE) return;
  const wh_columns *c = &a->columns;
  wh_berth berth = *wh_berth_of(c, p.i);
  if (!(berth.state & WH_FLYING)) return;
  berth.levels += berth.levels < 3;
  berth.hops = berth.strikes = 0;
  const bool is_heavy = p.variant == WH_IS_HEAVY;
  const bool has_axis = is_heavy ? a->terrain.is_axisymmetric : p.variant == WH_IS_TRACER_ROUND_AXIS;
  const double spin = has_axis && berth.levels > 1 ? shared_spin(a, p.i, is_heavy) : 0;
  const wh_stream_ahead u = wh_extrapolate_stream(a, p.i, berth.levels, spin);
  const double h = wh_flight_time(a, p.i, berth.levels);
  const wh_cell *cell = a->terrain.cell + berth.element;
  double x[3], r[3], v[3];
  wh_leg leg;
  wh_get3(c, WH_POSITION, p.i, x);
  if (is_heavy) {
    wh_get3(c, WH_VELOCITY, p.i, v);
    leg = wh_fly(&a->law, &u, 0, h, v);
    for (int d = 0; d < 3 && c->count > WH_UNDRAGGED; d++)
      c->of[WH_UNDRAGGED + d][p.i] = v[d] + h * a->law.gravity[d];
  } else {
    wh_drift(&u, h, leg.way);
  }
  wh_displace(a, p.i, leg.way, x);
  wh_invert_affine(cell, x, r);
  const bool stays = cell->is_affine && fabs(r[0]) <= 1 && fabs(r[1]) <= 1 && fabs(r[2]) <= 1 &&
                     (!is_heavy || !wh_is_near_body(&a->terrain, berth.element));
  if (stays) wh_set3(c, WH_REFERENCE, p.i, r);
  berth.state = stays ? WH_FLYING : WH_ASTRAY;
  *wh_berth_of(c, p.i) = berth;
  if (berth.levels == 1) wh_take_ticket(a->counter + WH_STARTERS);
}

/* Once the newest level is that of the end of the step. */
WH_BODY void particle_correct_point(wh_point p, const wh_motion_args *a) {
  if (p.region != WH_SINGLE) return;
  const wh_columns *c = &a->columns;
  wh_berth *berth = wh_berth_of(c, p.i);
  const int levels = berth->levels;
  const double none[3] = {0, 0, 0};
  if (berth->state == WH_STUCK) wh_set3(c, WH_FLUID, p.i, none);
  if (berth->state != WH_FLYING || levels == 0 || (p.variant != WH_IS_HEAVY && levels > 1)) return;
  const double h = wh_flight_time(a, p.i, levels), s[2] = {h, -a->dt[1]};
  if (h < a->dt[0]) berth->levels = 0; /* the levels would not be a step apart */
  if (h == 0) return;
  double level[3][3], v[3], x[3];
  wh_get3(c, WH_EARLIER, p.i, level[0]);
  wh_get3(c, WH_FLUID, p.i, level[1]);
  wh_get3(c, WH_EARLIEST, p.i, level[2]);
  const wh_stream_ahead u = wh_fit_stream(levels + 1, s, level), guess = wh_fit_stream(1, s, level);
  wh_leg leg, taken;
  if (p.variant == WH_IS_HEAVY) {
    wh_get3(c, WH_VELOCITY, p.i, v);
    leg = wh_fly(&a->law, &u, 0, h, v);
    wh_set3(c, WH_VELOCITY, p.i, leg.v);
    if (levels > 1) return;
    taken = wh_fly(&a->law, &guess, 0, h, v);
  } else {
    wh_drift(&u, h, leg.way);
    wh_drift(&guess, h, taken.way);
  }
  for (int d = 0; d < 3; d++) leg.way[d] -= taken.way[d];
  wh_get3(c, WH_POSITION, p.i, x);
  wh_displace(a, p.i, leg.way, x);
  berth->state = WH_ASTRAY | WH_CORRECTED;
  berth->hops = berth->strikes = 0;
}

#endif

WH_SWEEP_KERNEL(particle_ride, wh_motion_args, WH_FP64, 1, 0, WH_SUM, .vectors = 7)
WH_SWEEP_KERNEL(particle_backdate, wh_motion_args, WH_FP64, 1, 0, WH_SUM, .vectors = 7)
WH_SWEEP_KERNEL(particle_launch, wh_motion_args, WH_FP64, 1, 0, WH_SUM, .vectors = 11)
WH_SWEEP_KERNEL(particle_advance, wh_motion_args, WH_FP64, 3, 0, WH_SUM, .vectors = a->columns.count + 3)
WH_SWEEP_KERNEL(particle_correct, wh_motion_args, WH_FP64, 2, 0, WH_SUM, .vectors = 1 + 15 * a->on.variant)

#endif
