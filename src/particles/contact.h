/* What happens to a particle that has passed a face of the boundary. For C and CUDA. */
#ifndef WH_PARTICLES_CONTACT_H
#define WH_PARTICLES_CONTACT_H

#include "particles/motion.h"

/* With the velocity of the wall, which lacks that of nodes that slide along it. */
WH_BODY wh_foot wh_wall_at(const wh_motion_args *a, int32_t element, int face, const double r[3]) {
  wh_foot wall = wh_foot_on(&a->terrain, element, face, r);
  if (!a->terrain.velocity || wh_travels(a, element, face)) return wall;
  const double across = wh_dot3(wall.velocity, wall.normal);
  for (int d = 0; d < 3; d++) wall.velocity[d] = across * wall.normal[d];
  return wall;
}

/* The fluid's velocity through a face, and its speed. A given velocity that stands for a moving wall may miss
 * the speed at which the face advances by a fifth, which is the slack. */
typedef struct {
  double out, speed, slack, normal[3];
} wh_passage;

WH_SEARCH_APART wh_passage wh_passage_at(const wh_motion_args *a, int32_t element, int face,
                                         const int index[3]) {
  const wh_lagrange *basis = &a->terrain.basis;
  const double node[3] = {basis->node[index[0]], basis->node[index[1]], basis->node[index[2]]};
  const wh_foot foot = wh_wall_at(a, element, face, node);
  const int32_t at =
      wh_node_at(a->carrier.parts + 27 * (size_t)element, basis->nq, index[0], index[1], index[2]);
  double u[3];
  for (int d = 0; d < 3; d++) u[d] = wh_carrier_at(&a->carrier, at, d) - foot.velocity[d];
  const wh_passage passage = {wh_dot3(u, foot.normal),
                              sqrt(wh_dot3(u, u)) + sqrt(wh_dot3(foot.velocity, foot.velocity)),
                              0.2 * fabs(wh_dot3(foot.velocity, foot.normal)),
                              {foot.normal[0], foot.normal[1], foot.normal[2]}};
  return passage;
}

/* By the nearest node inside the face. A tracer leaves only where the fluid does. A wall that slides along a
 * curve grazes a face that is only near that curve: out through one half, and in through the other. */
WH_SEARCH_APART bool wh_is_open(const wh_motion_args *a, int32_t element, int face, const double r[3]) {
  const wh_lagrange *basis = &a->terrain.basis;
  int index[3], opposite[3];
  for (int d = 0; d < 3; d++) {
    index[d] = 1;
    while (index[d] < basis->nq - 2 && 2 * r[d] > basis->node[index[d]] + basis->node[index[d] + 1])
      index[d]++;
    opposite[d] = basis->nq - 1 - index[d];
    if (d == face / 2) index[d] = opposite[d] = face % 2 * (basis->nq - 1);
  }
  const wh_passage here = wh_passage_at(a, element, face, index);
  const double beyond = (a->law.rate > 0 ? fabs(here.out) : here.out) - here.slack;
  if (!(beyond > 1e-3 * here.speed)) return false;
  if (beyond > 0.05 * here.speed) return true;
  const wh_passage there = wh_passage_at(a, element, face, opposite);
  const bool is_curved =
      2 * (1 - wh_dot3(here.normal, there.normal)) * here.speed * here.speed > here.out * here.out;
  return !is_curved || fabs(here.out + there.out) > 0.5 * fabs(here.out);
}

WH_BODY wh_zone_rule wh_rule_at(const wh_motion_args *a, int32_t element, int face, const double r[3]) {
  const wh_zone_rule rule =
      (wh_zone_rule)(a->rule[a->terrain.gate[6 * (size_t)element + face].index] & ~WH_TRAVELS);
  return rule < WH_BOUNCES_UNLESS_OPEN     ? rule
         : wh_is_open(a, element, face, r) ? WH_LETS_OUT
         : rule == WH_HOLDS_UNLESS_OPEN    ? WH_HOLDS
                                           : WH_BOUNCES;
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
    wh_foot nearer = wh_wall_at(a, element, face, r);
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

/* An impact on the other wall may lie past this one, since a flight is no line. It goes back to their edge.
 */
WH_BODY void wh_keep_before(const wh_foot *wall, const double other[3], double impact[3]) {
  const double depth = wh_depth_beyond(wall, impact), cosine = wh_dot3(wall->normal, other);
  for (int d = 0; d < 3 && depth > 0 && cosine < 0.5 && cosine > -1 + 1e-9; d++)
    impact[d] -= depth * (wall->normal[d] - cosine * other[d]) / (1 - cosine * cosine);
}

/* Between two walls that meet sharply enough, bounces crowd without end. If they do, this leaves only the
 * part along the crease, of the velocity and of the way on from the impact. */
WH_BODY void wh_follow_crease(const wh_foot *wall, const double other[3], double restitution,
                              const double back[3], double way[3], double v[3], double kick[3]) {
  const double *normal = wall->normal, cosine = wh_dot3(normal, other);
  double across[3], slip[3];
  for (int d = 0; d < 3; d++) across[d] = other[d] - cosine * normal[d], slip[d] = v[d] - wall->velocity[d];
  const double square = wh_dot3(across, across);
  if (cosine >= 0 || square < 1e-12 || sqrt(square) * (1 + restitution) > 1 - restitution) return;
  for (int d = 0; d < 3; d++) {
    const double lost = wh_dot3(slip, normal) * normal[d] + wh_dot3(slip, across) / square * across[d];
    way[d] = wh_dot3(back, normal) * normal[d] + wh_dot3(back, across) / square * across[d];
    v[d] -= lost, kick[d] -= lost;
  }
}

/* A heavy particle flies on from its impact, and slides if that takes it into the wall again. Where its
 * flight is not known, as at a second wall, the line from `from` is mirrored. That becomes the impact. */
WH_SEARCH_APART void wh_strike(const wh_motion_args *a, int32_t row, wh_berth *berth, int face,
                               wh_zone_rule rule, double from[3], double x[3], double r[3]) {
  const wh_columns *c = &a->columns;
  const double restitution = rule == WH_MIRRORS ? 1 : rule == WH_HOLDS ? 0 : a->law.restitution;
  wh_foot wall = wh_wall_at(a, berth->element, face, r);
  double way[3], back[3], v[3], kick[3] = {0, 0, 0}; /* from x to the new end, and to the impact */
  wh_get3(c, WH_VELOCITY, row, v);
  if (a->knows_flight && berth->levels > 0) {
    wh_overshoot o = {wh_extrapolate_stream(a, row, berth->levels, 0),
                      wh_flight_time(a, row, berth->levels),
                      {v[0], v[1], v[2]},
                      {x[0], x[1], a->terrain.is_axisymmetric ? 0 : x[2]},
                      {{0, 0, 0}, {0, 0, 0}}};
    o.whole = wh_fly(&a->law, &o.u, 0, o.h, o.v);
    wh_leg first, rest = {{0, 0, 0}, {0, 0, 0}};
    const double s = wh_find_impact(a, &o, berth->element, face, &wall, &first);
    for (int d = 0; d < 3; d++) back[d] = first.way[d] - o.whole.way[d] + wall.velocity[d] * (o.h - s);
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
    double other[3];
    wh_get3(c, WH_LAST_WALL, row, other);
    if (berth->strikes > 0) wh_keep_before(&wall, other, from);
    const double depth = wh_depth_beyond(&wall, x);
    const double beyond = depth > 0 ? depth / (depth - fmin(wh_depth_beyond(&wall, from), 0.0)) : 0;
    for (int d = 0; d < 3; d++) {
      back[d] = d < 2 || !a->terrain.is_plane ? beyond * (from[d] - x[d]) : 0;
      way[d] = rule == WH_HOLDS ? back[d] : -(1 + restitution) * depth * wall.normal[d];
    }
    wh_rebound(&wall, restitution, v, kick);
    if (rule != WH_HOLDS && berth->strikes > 0 && beyond > 1 - 1e-6) {
      /* A crease goes with its nodes, even where this wall is at rest. */
      wh_mesh_velocity_at(&a->terrain, berth->element, wall.r, wall.velocity);
      wh_follow_crease(&wall, other, restitution, back, way, v, kick);
    }
  }
  for (int d = 0; d < 3; d++) from[d] = x[d] + back[d];
  if (a->terrain.is_axisymmetric) from[1] = hypot(from[1], back[2]);
  wh_set3(c, WH_LAST_WALL, row, wall.normal);
  wh_set3(c, WH_VELOCITY, row, rule == WH_HOLDS ? wall.velocity : v);
  for (int d = 0; d < 3 && c->count > WH_UNDRAGGED; d++) c->of[WH_UNDRAGGED + d][row] += kick[d];
  wh_displace(a, row, way, x);
  berth->levels = 0;
  berth->hops = 0;
  berth->strikes++;
}

/* Puts the particle on this face. Its flight is not the line by which it has walked, so the impact may lie
 * past the face's edge, but not through another wall. */
WH_BODY void wh_lay_down(const wh_motion_args *a, int32_t row, int32_t element, int face, const double x[3],
                         double r[3]) {
  wh_locate_in(&a->terrain, element, x, r);
  bool is_outside = fabs(r[face / 2]) > 1 + 1e-6;
  r[face / 2] = face % 2 ? 1 : -1;
  for (int d = 0; d < 3; d++) {
    const bool is_through =
        fabs(r[d]) > 1 && a->terrain.gate[6 * (size_t)element + 2 * (size_t)d + (r[d] > 0)].element < 0;
    r[d] = is_through ? wh_within_cell(r[d]) : wh_near_cell(r[d]);
    is_outside |= is_through;
  }
  wh_set3(&a->columns, WH_REFERENCE, row, r);
  if (is_outside) wh_place_at(a, row, element, r);
}

/* Leaves the particle astray if it has still to be found. One that has bounced so often is in the tip of a
 * corner, and rests there until the next step. */
WH_SEARCH_APART void wh_meet_boundary(const wh_motion_args *a, int32_t row, wh_berth *berth, int face,
                                      int32_t zone, double from[3], double x[3], double r[3]) {
  enum { MOST_STRIKES = 250 };
  const wh_zone_rule rule = wh_rule_at(a, berth->element, face, r);
  if (rule == WH_LETS_OUT) {
    berth->state = WH_GONE;
  } else if (a->law.rate == 0) { /* only an error takes a tracer there */
    for (int d = 0; d < 3; d++)
      if (fabs(r[d]) > 1) r[d] = copysign(fmax(2 - fabs(r[d]), 0.0), r[d]);
    wh_place_at(a, row, berth->element, r);
    berth->state ^= WH_ASTRAY | WH_FLYING;
  } else {
    const bool stops = rule == WH_HOLDS || berth->strikes == MOST_STRIKES;
    wh_strike(a, row, berth, face, stops ? WH_HOLDS : rule, from, x, r);
    if (!stops) return;
    wh_lay_down(a, row, berth->element, face, x, r);
    berth->state = rule == WH_HOLDS ? WH_STUCK : berth->state ^ (WH_ASTRAY | WH_FLYING);
  }
  if (berth->state & (WH_GONE | WH_STUCK)) WH_ATOMIC_ADD(a->counter + WH_FIRST_ZONE + zone, 1);
}

/* Whether it sticks to a body on its way between these places of its element. */
WH_BODY bool wh_meet_body(const wh_motion_args *a, int32_t row, wh_berth *berth, const double from[3],
                          double to[3]) {
  const double rest[3] = {0, 0, 0};
  const int32_t body = wh_body_on_way(&a->terrain, berth->element, from, to);
  if (body < 0) return false;
  wh_place_at(a, row, berth->element, to);
  wh_set3(&a->columns, WH_VELOCITY, row, rest);
  berth->state = WH_STUCK;
  WH_ATOMIC_ADD(a->counter + WH_FIRST_ZONE + a->zones + body, 1);
  return true;
}

#endif
