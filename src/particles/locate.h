/* Where a point lies in an element, or beyond it. For C and CUDA. */
#ifndef WH_PARTICLES_LOCATE_H
#define WH_PARTICLES_LOCATE_H

#include "backend/point.h"
#include "particles/terrain.h"

WH_BODY double wh_within_cell(double r) { return r < -1 ? -1 : r > 1 ? 1 : r; }

/* A particle may have struck a wall just before this element, whose polynomials then stand for the wall. */
WH_BODY double wh_near_cell(double r) { return 1.25 * wh_within_cell(r / 1.25); }

WH_BODY void wh_invert_affine(const wh_cell *cell, const double x[3], double r[3]) {
  const double off[3] = {x[0] - cell->centre[0], x[1] - cell->centre[1], x[2] - cell->centre[2]};
  for (int d = 0; d < 3; d++) r[d] = wh_dot3(cell->inverse[d], off);
}

/* By Newton's method, from the r that is given. Beyond the element the map goes on along its tangents, since
 * the polynomials soon fold there. Returns whether it has settled. */
WH_SEARCH_APART bool wh_locate_in(const wh_terrain *t, int32_t element, const double x[3], double r[3]) {
  enum { FULL_STEPS = 8, MOST_STEPS = 40 };
  const wh_cell *cell = t->cell + element;
  if (cell->is_affine) {
    wh_invert_affine(cell, x, r);
    return true;
  }
  double from[3] = {wh_within_cell(r[0]), wh_within_cell(r[1]), wh_within_cell(r[2])};
  WH_LOOP
  for (int step = 0; step < MOST_STEPS; step++) {
    const wh_mapped at = wh_cell_map(t, t->coordinates, element, from);
    const double off[3] = {x[0] - at.x[0], x[1] - at.x[1], t->is_plane ? 0 : x[2] - at.x[2]};
    double cofactor[3][3], change = 0;
    const double jacobian = wh_cell_cofactors(&at, cofactor);
    for (int d = 0; d < 3; d++) {
      r[d] = from[d] + wh_dot3(cofactor[d], off) / jacobian;
      const double move = wh_within_cell(r[d]) - from[d];
      change += fabs(move);
      from[d] += step < FULL_STEPS ? move : move / 2;
    }
    if (change < 1e-7 + cell->slack) return true;
  }
  return false;
}

WH_BODY void wh_mesh_velocity_at(const wh_terrain *t, int32_t element, const double r[3], double w[3]) {
  w[0] = w[1] = w[2] = 0;
  if (!t->velocity) return;
  const wh_mapped at = wh_cell_map(t, t->velocity, element, r);
  for (int d = 0; d < 3; d++) w[d] = at.x[d];
}

/* A point of a face, with the unit normal out of the element, and the velocity of the mesh. */
typedef struct {
  double r[3], x[3], normal[3], velocity[3];
} wh_foot;

WH_SEARCH_APART wh_foot wh_foot_on(const wh_terrain *t, int32_t element, int face, const double r[3]) {
  const double side = face % 2 ? 1 : -1;
  wh_foot foot;
  for (int d = 0; d < 3; d++) foot.r[d] = d == face / 2 ? side : wh_near_cell(r[d]);
  const wh_mapped at = wh_cell_map(t, t->coordinates, element, foot.r);
  wh_mesh_velocity_at(t, element, foot.r, foot.velocity);
  double cofactor[3][3];
  const double jacobian = wh_cell_cofactors(&at, cofactor), *across = cofactor[face / 2];
  const double scale = copysign(1 / sqrt(wh_dot3(across, across)), side * jacobian);
  for (int d = 0; d < 3; d++) {
    foot.x[d] = at.x[d];
    foot.normal[d] = scale * across[d];
  }
  return foot;
}

/* How far a point lies beyond the plane that touches the face there. */
WH_BODY double wh_depth_beyond(const wh_foot *foot, const double x[3]) {
  const double off[3] = {x[0] - foot->x[0], x[1] - foot->x[1], x[2] - foot->x[2]};
  return wh_dot3(foot->normal, off);
}

#endif
