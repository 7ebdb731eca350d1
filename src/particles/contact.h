/* What happens to a particle that has passed a face of the boundary. For C and CUDA. */
#ifndef WH_PARTICLES_CONTACT_H
#define WH_PARTICLES_CONTACT_H

#include "particles/motion.h"

/* By the nearest node inside the face. A tracer leaves only where the fluid does. */
WH_SEARCH_APART bool wh_is_open(const wh_motion_args *a, int32_t element, int face, const double r[3]) {
  const wh_lagrange *basis = &a->terrain.basis;
  int index[3];
  double node[3], u[3];
  for (int d = 0; d < 3; d++) {
    index[d] = 1;
    while (index[d] < basis->nq - 2 && 2 * r[d] > basis->node[index[d]] + basis->node[index[d] + 1])
      index[d]++;
    if (d == face / 2) index[d] = face % 2 * (basis->nq - 1);
    node[d] = basis->node[index[d]];
  }
  const wh_foot foot = wh_foot_on(&a->terrain, element, face, node);
  const int32_t at =
      wh_node_at(a->carrier.parts + 27 * (size_t)element, basis->nq, index[0], index[1], index[2]);
  for (int d = 0; d < 3; d++) u[d] = wh_carrier_at(&a->carrier, at, d) - foot.velocity[d];
  const double out = wh_dot3(u, foot.normal);
  return (a->law.rate > 0 ? fabs(out) : out) >
         1e-3 * sqrt(wh_dot3(u, u)) + 0.2 * sqrt(wh_dot3(foot.velocity, foot.velocity));
}

/* A flight that has ended at x, beyond a wall. */
typedef struct {
  wh_stream_ahead u;
  double h, v[3], x[3];
  wh_leg whole;
} wh_overshoot;

/* How far beyond the wall it was at the time s, after this leg. */
WH_BODY double wh_depth_at(const wh_overshoot *o, const wh_foot *wall, double s, const wh_leg *leg) {
  double x[3];
  for (int d = 0; d < 3; d++)
    x[d] = o->x[d] + (leg->way[d] - o->whole.way[d]) + wall->velocity[d] * (o->h - s);
  return wh_depth_beyond(wall, x);
}

WH_SEARCH_APART double wh_time_of_impact(const wh_particle_law *law, const wh_overshoot *o,
                                         const wh_foot *wall) {
  const wh_leg none = {{0, 0, 0}, {0, 0, 0}};
  double s[2] = {0, o->h}, depth[2] = {wh_depth_at(o, wall, 0, &none), wh_depth_beyond(wall, o->x)};
  WH_LOOP
  for (int n = 0; n < 16; n++) {
    const double middle = (s[0] + s[1]) / 2;
    const wh_leg leg = wh_fly(law, &o->u, 0, middle, o->v);
    const double there = wh_depth_at(o, wall, middle, &leg);
    s[there > 0] = middle;
    depth[there > 0] = there;
  }
  return depth[0] < 0 && depth[1] > 0 ? s[0] + (s[1] - s[0]) * depth[0] / (depth[0] - depth[1]) : s[0];
}

/* A curved wall counts as its tangent plane, so that is taken again where the particle has struck it. */
WH_SEARCH_APART double wh_find_impact(const wh_motion_args *a, const wh_overshoot *o, int32_t element,
                                      int face, wh_foot *wall, wh_leg *leg) {
  const wh_terrain *t = &a->terrain;
  for (int round = 0;; round++) {
    const double s = wh_time_of_impact(&a->law, o, wall);
    *leg = wh_fly(&a->law, &o->u, 0, s, o->v);
    if (round == 2 || (t->cell[element].is_affine && !t->is_axisymmetric)) return s;
    double x[3], r[3] = {wall->r[0], wall->r[1], wall->r[2]}, cosine = 1, sine = 0;
    for (int d = 0; d < 3; d++)
      x[d] = o->x[d] + (leg->way[d] - o->whole.way[d]) + wall->velocity[d] * (o->h - s);
    if (t->is_axisymmetric) {
      const double radius = hypot(x[1], x[2]);
      cosine = x[1] / radius, sine = x[2] / radius, x[1] = radius;
    }
    wh_locate_in(t, element, x, r);
    wh_foot nearer = wh_foot_on(t, element, face, r);
    if (t->is_axisymmetric) {
      nearer.x[2] = sine * nearer.x[1], nearer.x[1] *= cosine;
      nearer.normal[2] = sine * nearer.normal[1], nearer.normal[1] *= cosine;
    }
    if (!(wh_depth_beyond(&nearer, o->x) > 0)) return s;
    *wall = nearer;
  }
}

/* Turns back what goes into the wall, and adds the change to `kick`. */
WH_BODY void wh_rebound(const wh_foot *wall, double restitution, double v[3], double kick[3]) {
  const double into = fmax(0.0, wh_dot3(v, wall->normal) - wh_dot3(wall->velocity, wall->normal));
  for (int d = 0; d < 3; d++) {
    const double change = -(1 + restitution) * into * wall->normal[d];
    v[d] += change, kick[d] += change;
  }
}

/* A heavy particle flies on from its impact, and slides if that takes it into the wall again. Where its
 * flight is not known, as at a second wall, its end is mirrored. */
WH_SEARCH_APART void wh_strike(const wh_motion_args *a, int32_t row, wh_berth *berth, int face,
                               wh_zone_rule rule, double x[3], double r[3]) {
  const wh_columns *c = &a->columns;
  const double restitution = rule == WH_MIRRORS ? 1 : rule == WH_HOLDS ? 0 : a->law.restitution;
  wh_foot wall = wh_foot_on(&a->terrain, berth->element, face, r);
  double way[3], v[3], kick[3] = {0, 0, 0};
  wh_get3(c, WH_VELOCITY, row, v);
  if (a->knows_flight && berth->levels > 0) {
    wh_overshoot o = {wh_extrapolate_stream(a, row, berth->levels),
                      wh_flight_time(a, row, berth->levels),
                      {v[0], v[1], v[2]},
                      {x[0], x[1], a->terrain.is_axisymmetric ? 0 : x[2]},
                      {{0, 0, 0}, {0, 0, 0}}};
    o.whole = wh_fly(&a->law, &o.u, 0, o.h, o.v);
    wh_leg first, rest = {{0, 0, 0}, {0, 0, 0}};
    const double s = wh_find_impact(a, &o, berth->element, face, &wall, &first);
    wh_rebound(&wall, restitution, first.v, kick);
    if (rule == WH_HOLDS)
      for (int d = 0; d < 3; d++) rest.way[d] = wall.velocity[d] * (o.h - s);
    else
      rest = wh_fly(&a->law, &o.u, s, o.h - s, first.v);
    for (int d = 0; d < 3; d++) way[d] = first.way[d] + rest.way[d] - o.whole.way[d], v[d] = rest.v[d];
    const double again = wh_depth_beyond(&wall, o.x) + wh_dot3(wall.normal, way);
    if (again > 0) wh_rebound(&wall, 0, v, kick);
    for (int d = 0; d < 3; d++) way[d] -= fmax(again, 0.0) * wall.normal[d];
  } else {
    const double depth = wh_depth_beyond(&wall, x);
    for (int d = 0; d < 3; d++) way[d] = -(1 + restitution) * depth * wall.normal[d];
    wh_rebound(&wall, restitution, v, kick);
  }
  wh_set3(c, WH_VELOCITY, row, rule == WH_HOLDS ? wall.velocity : v);
  for (int d = 0; d < 3 && c->count > WH_UNDRAGGED; d++) c->of[WH_UNDRAGGED + d][row] += kick[d];
  wh_displace(a, row, way, x);
  berth->levels = 0;
}

/* Leaves the particle astray if it has still to be found. */
WH_SEARCH_APART void wh_meet_boundary(const wh_motion_args *a, int32_t row, wh_berth *berth, int face,
                                      int32_t zone, double x[3], double r[3]) {
  wh_zone_rule rule = (wh_zone_rule)a->rule[zone];
  if (rule >= WH_BOUNCES_UNLESS_OPEN)
    rule = wh_is_open(a, berth->element, face, r) ? WH_LETS_OUT
           : rule == WH_HOLDS_UNLESS_OPEN         ? WH_HOLDS
                                                  : WH_BOUNCES;
  if (rule == WH_LETS_OUT) {
    berth->state = WH_GONE;
  } else if (a->law.rate == 0) { /* only an error takes a tracer there */
    for (int d = 0; d < 3; d++)
      if (fabs(r[d]) > 1) r[d] = copysign(fmax(2 - fabs(r[d]), 0.0), r[d]);
    wh_place_at(a, row, berth->element, r);
    berth->state ^= WH_ASTRAY | WH_FLYING;
  } else {
    wh_strike(a, row, berth, face, rule, x, r);
    if (rule != WH_HOLDS) return;
    wh_locate_in(&a->terrain, berth->element, x, r);
    for (int d = 0; d < 3; d++) r[d] = wh_near_cell(r[d]);
    r[face / 2] = face % 2 ? 1 : -1;
    wh_set3(&a->columns, WH_REFERENCE, row, r);
    berth->state = WH_STUCK;
  }
  if (berth->state & (WH_GONE | WH_STUCK)) WH_ATOMIC_ADD(a->counter + WH_FIRST_ZONE + zone, 1);
}

#endif
