/* The search for the point of a mesh that is nearest to a given one, for C and CUDA. Boxes and slabs leave
 * few elements, and in each Newton's method with a trust region minimises |x(r) - p| over the cube
 * [-1, 1]^3. */
#ifndef WH_SEM_POINTS_POINT_SEARCH_H
#define WH_SEM_POINTS_POINT_SEARCH_H

#include "sem/points/element_surface.h"

enum { WH_MOST_NEWTON_STEPS = 60 };
#define WH_LAST_STEP 1e-8 /* the error that a shorter step leaves, its square, is rounding */

/* The change of |x - p|^2 / 2 by a step s is about s . hessian s / 2 - descent . s, for low <= s <= high. */
typedef struct {
  double hessian[3][3], descent[3], low[3], high[3];
} wh_step_model;

/* Solves by elimination, and fails unless the matrix is positive definite. */
WH_SEARCH bool wh_solve_definite(double a[3][3], double x[3]) {
  const double diagonal[3] = {a[0][0], a[1][1], a[2][2]};
  for (int d = 0; d < 3; d++) {
    if (!(a[d][d] > 1e-14 * fabs(diagonal[d]))) return false;
    for (int row = d + 1; row < 3; row++) {
      const double factor = a[row][d] / a[d][d];
      for (int column = d + 1; column < 3; column++) a[row][column] -= factor * a[d][column];
      x[row] -= factor * x[d];
    }
  }
  for (int d = 2; d >= 0; d--) {
    for (int column = d + 1; column < 3; column++) x[d] -= a[d][column] * x[column];
    x[d] /= a[d][d];
  }
  return true;
}

/* The model's minimum on one of the 27 parts of its box, if it has one there. Digit d of `part`, in base 3,
 * leaves step[d] free, or holds it at its low or its high end. */
WH_SEARCH bool wh_minimum_on_part(const wh_step_model *model, int part, double step[3]) {
  const int held[3] = {part % 3, part / 3 % 3, part / 9};
  double fixed[3], matrix[3][3];
  for (int d = 0; d < 3; d++) fixed[d] = held[d] == 0 ? 0 : held[d] == 1 ? model->low[d] : model->high[d];
  for (int d = 0; d < 3; d++) {
    step[d] = held[d] ? fixed[d] : model->descent[d] - wh_dot3(model->hessian[d], fixed);
    for (int e = 0; e < 3; e++) matrix[d][e] = held[d] || held[e] ? d == e : model->hessian[d][e];
  }
  bool valid = wh_solve_definite(matrix, step);
  for (int d = 0; d < 3; d++) valid &= step[d] >= model->low[d] && step[d] <= model->high[d];
  return valid;
}

/* Cutting a free step back to the box would stall in thin, skewed elements; trying every part cannot. */
WH_SEARCH_APART void wh_best_step(const wh_step_model *model, double best[3]) {
  double lowest = 0;
  for (int d = 0; d < 3; d++) best[d] = 0;
  WH_SEARCH_ROLLED
  for (int part = 0; part < 27; part++) {
    double step[3], change = 0;
    if (!wh_minimum_on_part(model, part, step)) continue;
    for (int d = 0; d < 3; d++)
      change += step[d] * (wh_dot3(model->hessian[d], step) / 2 - model->descent[d]);
    if (change >= lowest) continue;
    lowest = change;
    for (int d = 0; d < 3; d++) best[d] = step[d];
    if (part == 0) return;
  }
}

/* Inside an element the residual vanishes, and the Jacobian alone converges quadratically. Only a search that
 * is held against a face needs the face's curvature. */
WH_SEARCH void wh_newton_step(const wh_element_nodes *nodes, const wh_mapped *at, const double point[3],
                              double trust, double step[3]) {
  const double excess[3] = {at->x[0] - point[0], at->x[1] - point[1], at->x[2] - point[2]};
  wh_step_model model;
  for (int d = 0; d < 3; d++) {
    for (int e = 0; e < 3; e++) model.hessian[d][e] = wh_dot3(at->tangent[d], at->tangent[e]);
    model.descent[d] = -wh_dot3(at->tangent[d], excess);
    model.low[d] = wh_larger(-trust, -1 - at->r[d]);
    model.high[d] = wh_smaller(trust, 1 - at->r[d]);
  }
  wh_best_step(&model, step);
  bool held = false;
  for (int d = 0; d < 3; d++) held |= fabs(at->r[d]) == 1 && step[d] == 0;
  if (!held) return;
  wh_add_curvature(nodes, at->r, excess, model.hessian);
  wh_best_step(&model, step);
}

WH_SEARCH double wh_distance_squared(const double a[3], const double b[3]) {
  const double difference[3] = {a[0] - b[0], a[1] - b[1], a[2] - b[2]};
  return wh_dot3(difference, difference);
}

WH_SEARCH void wh_nearest_node(const wh_element_nodes *nodes, const double point[3], double r[3]) {
  const int nq = nodes->basis->nq;
  double least = INFINITY;
  int nearest = 0;
  for (int node = 0; node < nq * nq * nq; node++) {
    const double x[3] = {nodes->x[0][node], nodes->x[1][node], nodes->x[2][node]};
    const double squared = wh_distance_squared(x, point);
    if (squared < least) least = squared, nearest = node;
  }
  for (int d = 0; d < 3; d++, nearest /= nq) r[d] = nodes->basis->node[nearest % nq];
}

/* r + step, exactly on a face if the step goes there. */
WH_SEARCH double wh_advance(double r, double step) {
  return step >= 1 - r ? 1 : step <= -1 - r ? -1 : r + step;
}

WH_SEARCH wh_mapped wh_nearest_in_element(const wh_element_nodes *nodes, const double point[3]) {
  double r[3], step[3], trust = 1, least = INFINITY, length = 0;
  wh_nearest_node(nodes, point, r);
  wh_mapped at = {{0}, {INFINITY}, {{0}}};
  for (int n = 0; n < WH_MOST_NEWTON_STEPS; n++) {
    const wh_mapped trial = wh_map(nodes, r);
    const double squared = wh_distance_squared(trial.x, point);
    const bool better = squared <= least * (1 + 1e-14); /* near the minimum, rounding hides the gain */
    if (better) at = trial, least = squared;
    trust = better ? wh_larger(trust, 2 * length) : length / 4;
    wh_newton_step(nodes, &at, point, trust, step);
    length = wh_larger(fabs(step[0]), wh_larger(fabs(step[1]), fabs(step[2])));
    for (int d = 0; d < 3; d++) r[d] = wh_advance(at.r[d], step[d]);
    if (length < WH_LAST_STEP) break;
  }
  for (int d = 0; d < 3 && length < WH_LAST_STEP; d++) {
    at.r[d] = r[d];
    for (int c = 0; c < 3; c++) at.x[c] += step[d] * at.tangent[d][c];
  }
  return at;
}

WH_SEARCH bool wh_near_slabs(const wh_slabs *slabs, const double point[3], double radius) {
  bool near = true;
  for (int d = 0; d < 3; d++) {
    const double along = wh_dot3(slabs->normal[d], point);
    near &= along >= slabs->low[d] - radius && along <= slabs->high[d] + radius;
  }
  return near;
}

/* A bit for each face of the element within `distance` of the point. */
WH_SEARCH unsigned wh_faces_near(const wh_mapped *at, double distance) {
  unsigned faces = 0;
  for (int d = 0; d < 3; d++) {
    double normal[3];
    const double depth = wh_surface_normal(at, d, normal);
    if ((1 + at->r[d]) * depth <= distance) faces |= 1U << 2 * d;
    if ((1 - at->r[d]) * depth <= distance) faces |= 2U << 2 * d;
  }
  return faces;
}

WH_SEARCH whorl_location wh_nowhere(void) {
  const whorl_location nowhere = {WHORL_POINT_OUTSIDE, -1, -1, {0, 0, 0}, INFINITY};
  return nowhere;
}

/* Takes in another answer for the same point. The outcome does not depend on the order of the answers. */
WH_SEARCH void wh_merge_location(whorl_location *best, const whorl_location *other) {
  const bool boundary = best->status == WHORL_POINT_BOUNDARY || other->status == WHORL_POINT_BOUNDARY;
  const bool earlier = other->rank != best->rank ? other->rank < best->rank : other->element < best->element;
  if (other->distance < best->distance || (other->distance == best->distance && earlier)) *best = *other;
  if (boundary) best->status = WHORL_POINT_BOUNDARY;
}

/* The next element whose box and slabs come within `radius`, or NULL. This is a loop of its own, so that the
 * threads of a warp all bring an element to Newton's method. */
WH_SEARCH const wh_box *wh_next_element(const wh_search_mesh *mesh, wh_walk *walk, const double point[3],
                                        double radius) {
  for (;;) {
    const wh_box *leaf = wh_next_leaf(mesh->tree, walk, point, radius);
    if (!leaf || wh_near_slabs(&mesh->slabs[leaf->item], point, radius)) return leaf;
  }
}

WH_SEARCH_APART whorl_location wh_nearest_in_mesh(const wh_search_mesh *mesh, const double point[3],
                                                  double radius) {
  whorl_location best = wh_nowhere();
  wh_walk walk = {mesh->elements > 0, {0}};
  for (;;) {
    const wh_box *leaf = wh_next_element(mesh, &walk, point, radius);
    if (!leaf) return best;
    const wh_element_nodes nodes = wh_nodes_of(mesh, leaf->item);
    const wh_mapped at = wh_nearest_in_element(&nodes, point);
    whorl_location found = {WHORL_POINT_OUTSIDE,
                            mesh->rank,
                            leaf->item,
                            {at.r[0], at.r[1], at.r[2]},
                            sqrt(wh_distance_squared(at.x, point))};
    if (found.distance <= mesh->tolerance) {
      const bool exposed = wh_faces_near(&at, mesh->tolerance) & mesh->exposed[leaf->item];
      found.status = exposed ? WHORL_POINT_BOUNDARY : WHORL_POINT_INSIDE;
      if (!wh_faces_near(&at, 2 * mesh->tolerance)) return found; /* no other element is near enough */
    }
    if (found.distance <= radius) wh_merge_location(&best, &found);
    radius = wh_smaller(radius, best.distance + mesh->tolerance);
  }
}

#endif
