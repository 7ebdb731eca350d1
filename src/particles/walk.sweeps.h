/* Finds particles again, by a walk along the line of their move; and moves the terrain with its mesh. */
#ifndef WH_PARTICLES_WALK_SWEEPS_H
#define WH_PARTICLES_WALK_SWEEPS_H

#include "particles/motion.h"

enum { WH_MOST_HOPS = 250 };

/* Goes over [element][node]. All elements are curved. */
typedef struct {
  wh_sweep on;
  int32_t nq, nodes;
  const double *first, *displacement;
  wh_carrier mesh_velocity;
  double *coordinates, *velocity;
} wh_deform_args;

#ifdef WH_BITS

#include "particles/contact.h"

/* A bit for each axis along which r lies beyond a face. Elements may miss each other a little, so a particle
 * that goes to and fro is soon let stay. */
WH_BODY int axes_passed(const wh_terrain *t, wh_berth berth, const double r[3]) {
  const double square = berth.hops * berth.hops / (128.0 * 128.0), slack = t->cell[berth.element].slack;
  int axes = 0;
  for (int d = 0; d < 3; d++) {
    const int face = 2 * d + (r[d] > 0);
    const bool is_boundary = t->gate[6 * (size_t)berth.element + face].element < 0;
    if (fabs(r[d]) - 1 > slack + (is_boundary ? 0 : 0.01 * square * square)) axes |= 1 << d;
  }
  return axes;
}

/* A true path may lead along a wall that its line cuts. That of a tracer always does, and that of a heavy
 * particle if the wall curves away from under its end. Such faces come last. */
WH_SEARCH_APART int without_grazed(const wh_motion_args *a, int32_t element, int axes, const double x[3],
                                   const double r[3]) {
  const wh_terrain *t = &a->terrain;
  int kept = axes;
  WH_LOOP
  for (int d = 0; d < 3; d++) {
    const int face = 2 * d + (r[d] > 0);
    if (!(axes >> d & 1) || t->gate[6 * (size_t)element + face].element >= 0) continue;
    if (a->law.rate == 0) {
      if (wh_rule_at(a, element, face, r) != WH_LETS_OUT) kept ^= 1 << d;
    } else if (t->cell[element].is_curved) {
      const wh_foot wall = wh_foot_on(t, element, face, r);
      if (wh_depth_beyond(&wall, x) <= 0) kept ^= 1 << d;
    }
  }
  return kept ? kept : axes;
}

/* A point of the line. */
typedef struct {
  double x[3], r[3];
} waypoint;

WH_BODY waypoint point_between(const waypoint *from, const waypoint *to, double s) {
  waypoint p;
  for (int d = 0; d < 3; d++)
    p.x[d] = from->x[d] + s * (to->x[d] - from->x[d]), p.r[d] = from->r[d] + s * (to->r[d] - from->r[d]);
  return p;
}

/* Of the faces that `to` lies beyond, the one that the line crosses first; `at` moves on to there. Unless the
 * element is affine, the line is cut shorter while it crosses several. */
WH_SEARCH_APART int way_out(const wh_terrain *t, int32_t element, int axes, waypoint *at, waypoint to) {
  enum { MOST_CUTS = 8 };
  WH_SEARCH_ROLLED
  for (int cuts = 0;; cuts++) {
    double first = 2, second = 2;
    int face = -1;
    for (int d = 0; d < 3; d++) {
      if (!(axes >> d & 1)) continue;
      const double side = copysign(1.0, to.r[d]), before = side * at->r[d] - 1, after = side * to.r[d] - 1;
      const double s = before < after ? before / (before - after) : -1e9;
      second = fmin(second, fmax(first, s));
      if (face < 0 || s < first) first = s, face = 2 * d + (side > 0);
    }
    if (t->cell[element].is_affine || second > 1 || second <= 0 || cuts == MOST_CUTS) {
      *at = point_between(at, &to, fmax(first, 0.0));
      return face;
    }
    waypoint middle = point_between(at, &to, (fmax(first, 0.0) + second) / 2);
    wh_locate_in(t, element, middle.x, middle.r);
    int passed = 0;
    for (int d = 0; d < 3; d++) passed |= axes & (copysign(1.0, to.r[d]) * middle.r[d] > 1) << d;
    if (passed)
      to = middle, axes = passed;
    else
      *at = middle;
  }
}

WH_BODY void jump(const wh_columns *c, int32_t row, const wh_jump *by, double from[3], double x[3]) {
  double old[3] = {x[0], x[1], x[2]};
  for (int d = 0; d < 3; d++) x[d] = wh_dot3(by->turn[d], old) + by->shift[d];
  for (int d = 0; d < 3; d++) old[d] = from[d];
  for (int d = 0; d < 3; d++) from[d] = wh_dot3(by->turn[d], old) + by->shift[d];
  wh_set3(c, WH_POSITION, row, x);
  WH_LOOP
  for (int first = WH_FLUID; first < c->count - 2; first += 3) {
    wh_get3(c, first, row, old);
    for (int d = 0; d < 3; d++) c->of[first + d][row] = wh_dot3(by->turn[d], old);
  }
}

/* Takes `at` along the line to where that leaves the element, and returns the face. Returns -1 if the line
 * ends inside, or the particle has stuck to a body. The line starts at the particle's old r, so on a mesh
 * that moves it is that which the mesh sees. */
WH_SEARCH_APART int cross(const wh_motion_args *a, int32_t row, wh_berth *berth, int axes, waypoint *at,
                          const waypoint *end) {
  const wh_terrain *t = &a->terrain;
  if (berth->hops == 0 && berth->strikes == 0) {
    const wh_mapped old = wh_cell_map(t, t->coordinates, berth->element, at->r);
    for (int d = 0; d < 3; d++) at->x[d] = old.x[d];
  } else {
    wh_locate_in(t, berth->element, at->x, at->r);
  }
  const waypoint entry = *at;
  if (axes & (axes - 1)) axes = without_grazed(a, berth->element, axes, end->x, end->r);
  const int face = axes ? way_out(t, berth->element, axes, at, *end) : -1;
  if (!axes) *at = *end;
  return wh_is_near_body(t, berth->element) && wh_meet_body(a, row, berth, entry.r, at->r) ? -1 : face;
}

WH_SEARCH_APART void walk(const wh_motion_args *a, int32_t row) {
  const wh_columns *c = &a->columns;
  const wh_terrain *t = &a->terrain;
  wh_berth berth = *wh_berth_of(c, row);
  waypoint at = {{0, 0, 0}, {0, 0, 0}}, end;
  if (berth.hops > 0)
    wh_get3(c, WH_SET_OUT, row, at.x);
  else
    wh_get3(c, WH_REFERENCE, row, at.r);
  end = at;
  wh_get3(c, WH_POSITION, row, end.x);
  WH_LOOP
  while (berth.state & WH_ASTRAY) {
    const bool has_settled = wh_locate_in(t, berth.element, end.x, end.r);
    const int axes = axes_passed(t, berth, end.r);
    if (!isfinite(end.r[0] + end.r[1] + end.r[2]) || (axes ? berth.hops == WH_MOST_HOPS : !has_settled)) {
      berth.state = WH_GONE;
      WH_ATOMIC_ADD(a->counter + WH_LOST, 1);
      break;
    }
    const int face = axes || wh_is_near_body(t, berth.element) ? cross(a, row, &berth, axes, &at, &end) : -1;
    if (berth.state == WH_STUCK) break;
    if (face < 0) {
      berth.state ^= WH_ASTRAY | WH_FLYING;
      wh_set3(c, WH_REFERENCE, row, end.r);
      break;
    }
    const wh_gate gate = t->gate[6 * (size_t)berth.element + face];
    if (gate.element < 0) {
      wh_meet_boundary(a, row, &berth, face, gate.index, at.x, end.x, end.r);
      continue;
    }
    if (gate.index >= 0) jump(c, row, t->jump + gate.index, at.x, end.x);
    for (int d = 0; d < 3; d++) at.r[d] = end.r[d] = 0;
    berth.hops++;
    if (gate.rank == t->rank) {
      berth.element = gate.element;
      continue;
    }
    berth.face = face;
    berth.state ^= WH_ASTRAY | WH_LEAVING;
    wh_set3(c, WH_SET_OUT, row, at.x);
    wh_take_ticket(a->counter + WH_LEAVERS);
  }
  *wh_berth_of(c, row) = berth;
}

WH_BODY void particle_walk_point(wh_point p, const wh_motion_args *a) {
  if (p.region == WH_SINGLE) walk(a, a->rows[p.i]);
}

WH_BODY void particle_terrain_point(wh_point p, const wh_deform_args *a) {
  if (p.region != WH_SINGLE) return;
  const size_t element = p.i / a->nodes;
  const int n = p.i % a->nodes, nq = a->nq;
  const int32_t node =
      wh_node_at(a->mesh_velocity.parts + 27 * element, nq, n % nq, n / nq % nq, n / nq / nq);
  for (int d = 0; d < 3; d++) {
    const size_t at = (3 * element + d) * a->nodes + n;
    a->coordinates[at] = a->first[at] + a->displacement[node + d * a->on.stride];
    a->velocity[at] = wh_carrier_at(&a->mesh_velocity, node, d);
  }
}

#endif

WH_SWEEP_KERNEL(particle_walk, wh_motion_args, WH_FP64, 1, 0, WH_SUM, .vectors = 12)
WH_SWEEP_KERNEL(particle_terrain, wh_deform_args, WH_FP64, 1, 0, WH_SUM, .vectors = 15)

#endif
