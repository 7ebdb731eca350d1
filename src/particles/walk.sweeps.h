/* Finds particles again, by a walk from face to face; and moves the terrain with its mesh. */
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

/* The face to take, or -1. The boundary comes last, since the way may lead along it. Elements may miss each
 * other a little, so a particle that goes to and fro is soon let stay. */
WH_BODY int way_out(const wh_terrain *t, wh_berth berth, const double r[3]) {
  const double square = berth.hops * berth.hops / (128.0 * 128.0), slack = t->cell[berth.element].slack;
  int face[2] = {-1, -1};
  double furthest[2] = {slack + 0.01 * square * square, slack};
  for (int d = 0; d < 3; d++) {
    const int beyond = 2 * d + (r[d] > 0),
              is_boundary = t->gate[6 * (size_t)berth.element + beyond].element < 0;
    if (fabs(r[d]) - 1 > furthest[is_boundary])
      furthest[is_boundary] = fabs(r[d]) - 1, face[is_boundary] = beyond;
  }
  return face[face[0] < 0];
}

WH_BODY void jump(const wh_columns *c, int32_t row, const wh_jump *by, double x[3]) {
  double old[3] = {x[0], x[1], x[2]};
  for (int d = 0; d < 3; d++) x[d] = wh_dot3(by->turn[d], old) + by->shift[d];
  wh_set3(c, WH_POSITION, row, x);
  WH_LOOP
  for (int first = WH_FLUID; first < c->count - 2; first += 3) {
    wh_get3(c, first, row, old);
    for (int d = 0; d < 3; d++) c->of[first + d][row] = wh_dot3(by->turn[d], old);
  }
}

WH_SEARCH_APART void walk(const wh_motion_args *a, int32_t row) {
  const wh_columns *c = &a->columns;
  const wh_terrain *t = &a->terrain;
  wh_berth berth = *wh_berth_of(c, row);
  double x[3], r[3];
  wh_get3(c, WH_POSITION, row, x);
  wh_get3(c, WH_REFERENCE, row, r);
  WH_LOOP
  while (berth.state & WH_ASTRAY) {
    const bool has_settled = wh_locate_in(t, berth.element, x, r);
    const int face = way_out(t, berth, r);
    if (!isfinite(r[0] + r[1] + r[2]) || (face < 0 && !has_settled) || berth.hops++ == WH_MOST_HOPS) {
      berth.state = WH_GONE;
      WH_ATOMIC_ADD(a->counter + WH_LOST, 1);
    } else if (face < 0) {
      berth.state ^= WH_ASTRAY | WH_FLYING;
      wh_set3(c, WH_REFERENCE, row, r);
    } else {
      const wh_gate gate = t->gate[6 * (size_t)berth.element + face];
      if (gate.element < 0) {
        wh_meet_boundary(a, row, &berth, face, gate.index, x, r);
        continue;
      }
      if (gate.index >= 0) jump(c, row, t->jump + gate.index, x);
      r[0] = r[1] = r[2] = 0;
      if (gate.rank == t->rank) {
        berth.element = gate.element;
        continue;
      }
      berth.face = (uint8_t)face;
      berth.state ^= WH_ASTRAY | WH_LEAVING;
      wh_set3(c, WH_REFERENCE, row, r);
      wh_take_ticket(a->counter + WH_LEAVERS);
    }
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
