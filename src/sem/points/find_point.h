/* The search for one point, for C and CUDA. Most points lie well inside an element that is nearly affine,
 * where three plain Newton steps find them. Only the others need sem/points/point_search.h. */
#ifndef WH_SEM_POINTS_FIND_POINT_H
#define WH_SEM_POINTS_FIND_POINT_H

#include "sem/points/point_search.h"

enum { WH_MOST_PLAIN_STEPS = 6 };

/* Solves tangent^T step = point - x by Cramer's rule, and returns the step's largest part. */
WH_SEARCH double wh_plain_step(const wh_mapped *at, const double point[3], double step[3]) {
  const double lack[3] = {point[0] - at->x[0], point[1] - at->x[1], point[2] - at->x[2]};
  double length = 0;
  for (int d = 0; d < 3; d++) {
    double normal[3];
    wh_cross(at->tangent[(d + 1) % 3], at->tangent[(d + 2) % 3], normal);
    step[d] = wh_dot3(normal, lack) / wh_dot3(normal, at->tangent[d]);
    length = wh_larger(length, fabs(step[d]));
  }
  return length;
}

/* The point's place between the slabs. */
WH_SEARCH void wh_first_guess(const wh_slabs *slabs, const double point[3], double r[3]) {
  for (int d = 0; d < 3; d++)
    r[d] = 2 * (wh_dot3(slabs->normal[d], point) - slabs->low[d]) / (slabs->high[d] - slabs->low[d]) - 1;
}

/* Whether any of the threads that search together is busy. It also brings them back into step. */
WH_SEARCH bool wh_any_busy(bool busy) {
#ifdef __CUDA_ARCH__
  return __any_sync(~0U, busy);
#else
  return busy;
#endif
}

/* Fails unless the point is so far inside an element that no other is near enough. An element is given up as
 * soon as the point seems to lie outside. Each turn of the loop is one step, in whichever element. */
WH_SEARCH bool wh_find_well_inside(const wh_search_mesh *mesh, const double point[3], whorl_location *found) {
  wh_walk walk;
  walk.depth = mesh->elements > 0;
  walk.pending[0] = 0;
  double r[3], step[3];
  int32_t element = -1, steps_left = 0;
  bool inside = false;
  for (bool busy = true;;) {
    if (busy && steps_left == 0) {
      const wh_box *leaf = wh_next_element(mesh, &walk, point, mesh->tolerance);
      busy = leaf;
      if (leaf) wh_first_guess(&mesh->slabs[element = leaf->item], point, r);
      steps_left = WH_MOST_PLAIN_STEPS;
    }
    if (!wh_any_busy(busy)) return inside;
    if (!busy) continue;
    const wh_element_nodes nodes = wh_nodes_of(mesh, element);
    wh_mapped at = wh_map_inline(&nodes, r);
    const double length = wh_plain_step(&at, point, step);
    bool hopeful = true;
    for (int d = 0; d < 3; d++) {
      r[d] = at.r[d] += step[d];
      hopeful &= fabs(r[d]) <= 1 + wh_smaller(length, 1) / 4;
    }
    steps_left = hopeful ? steps_left - 1 : 0;
    if (!hopeful || length >= WH_LAST_STEP) continue;
    for (int d = 0; d < 3; d++)
      for (int c = 0; c < 3; c++) at.x[c] += step[d] * at.tangent[d][c];
    const whorl_location here = {
        WHORL_POINT_INSIDE, mesh->rank, element, {r[0], r[1], r[2]}, sqrt(wh_distance_squared(at.x, point))};
    *found = here;
    inside = here.distance <= mesh->tolerance && !wh_faces_near(&at, 2 * mesh->tolerance);
    busy = false;
  }
}

/* On a GPU all threads of a warp must call this. */
WH_SEARCH whorl_location wh_find_point(const wh_search_mesh *mesh, const wh_search_args *a, size_t i) {
  const double point[3] = {a->position[3 * i], a->position[3 * i + 1], a->position[3 * i + 2]};
  whorl_location found = wh_nowhere();
  if (a->rounds & WH_FIND_HELD && !wh_find_well_inside(mesh, point, &found))
    found = wh_nearest_in_mesh(mesh, point, mesh->tolerance);
  if (a->rounds & WH_FIND_NEAREST && found.status == WHORL_POINT_OUTSIDE)
    found = wh_nearest_in_mesh(mesh, point, INFINITY);
  return found;
}

/* The element that the search will try first, or else one nearby. */
WH_SEARCH void wh_guess_point(const wh_search_mesh *mesh, const wh_search_args *a, size_t i) {
  const double point[3] = {a->position[3 * i], a->position[3 * i + 1], a->position[3 * i + 2]};
  whorl_location guess = wh_nowhere();
  if (!(isfinite(point[0]) && isfinite(point[1]) && isfinite(point[2]))) {
    guess.distance = NAN;
  } else if (mesh->elements > 0) {
    wh_walk walk = {1, {0}};
    const wh_box *leaf = wh_next_element(mesh, &walk, point, mesh->tolerance);
    guess.status = WHORL_POINT_INSIDE;
    guess.rank = mesh->rank;
    guess.element = (leaf ? leaf : wh_close_leaf(mesh->tree, point))->item;
  }
  a->found[i] = guess;
}

#endif
