/* A run of points that no triangle comes near lies on one side, and takes one winding number. Other runs are
 * halved. */
#include "sem/hull/hull.h"

#include "mesh/parts.h"

enum { RUN = 512, SHORTEST_RUN = 4 };

typedef struct {
  const wh_hull *hull;
  size_t count;
  const double *position;
  double reach, *distance;
} survey;

double wh_square_to_edge(const double side[3], const double to[3]) {
  const double length = wh_dot(side, side),
               share = length > 0 ? wh_smaller(wh_larger(wh_dot(side, to) / length, 0), 1) : 0;
  const double gap[3] = {to[0] - share * side[0], to[1] - share * side[1], to[2] - share * side[2]};
  return wh_dot(gap, gap);
}

static double square_to_triangle(double corner[3][3], const double point[3]) {
  double area[3], side[3], to[3], turn[3], least = INFINITY;
  wh_triangle_area(corner, area);
  const double size = sqrt(wh_dot(area, area));
  for (int c = 0; c < 3; c++) {
    for (int d = 0; d < 3; d++)
      side[d] = corner[(c + 1) % 3][d] - corner[c][d], to[d] = point[d] - corner[c][d];
    wh_cross(side, to, turn);
    if (!(wh_dot(turn, area) > 0)) least = wh_smaller(least, wh_square_to_edge(side, to));
  }
  if (least < INFINITY) return least;
  const double height = wh_dot(to, area) / size;
  return height * height;
}

/* INFINITY if it is beyond the reach. It may stop at any triangle that is within `enough`. */
static double distance_to(const wh_hull *s, const double point[3], double reach, double enough) {
  double least = INFINITY;
  wh_walk walk = {.depth = 1};
  for (const wh_box *leaf; least > enough && (leaf = wh_next_leaf(s->tree, &walk, point, reach));) {
    const double square = square_to_triangle(s->triangles.corner[leaf->item], point);
    if (square <= reach * reach) reach = least = sqrt(square);
  }
  return least;
}

/* Returns whether the point lies in the mouth of a hole. Nothing is inside that is outside the bounds. */
static bool measure_point(const survey *v, size_t n) {
  const wh_hull *s = v->hull;
  const double point[3] = {v->position[n], v->position[v->count + n], v->position[2 * v->count + n]};
  const double winding = wh_box_distance_squared(s->tree, point) > 0 ? 0 : wh_winding_number(s, point);
  const bool is_doubtful = fabs(winding - 0.5) < 0.2;
  const double distance = winding > 0.7 ? 0 : distance_to(s, point, v->reach + s->margin, s->margin);
  v->distance[n] = winding > 0.5 ? 0 : wh_larger(distance - s->margin, 0);
  return is_doubtful && distance > s->margin;
}

/* Whether it could set them all alike. The winding number of an open surface changes between the triangles
 * too, but slowly if they are far. */
static bool measure_alike(const survey *v, size_t first, size_t end) {
  const wh_hull *s = v->hull;
  double centre[3], half[3];
  for (int d = 0; d < 3; d++) {
    double low = INFINITY, high = -INFINITY;
    for (const double *x = v->position + d * v->count + first; x < v->position + d * v->count + end; x++)
      low = wh_smaller(low, *x), high = wh_larger(high, *x);
    centre[d] = (low + high) / 2, half[d] = (high - low) / 2;
  }
  const double radius = sqrt(wh_dot(half, half)) + s->margin, near = radius + v->reach;
  double winding = 0;
  if (wh_box_distance_squared(s->tree, centre) <= near * near) {
    const double clear = s->open_edges > 0 ? 4 * radius : radius;
    if (distance_to(s, centre, clear, clear) <= clear) return false;
    winding = wh_winding_number(s, centre);
    if (fabs(winding - 0.5) < 0.4 || (winding < 0.5 && distance_to(s, centre, near, near) <= near))
      return false;
  }
  for (size_t n = first; n < end; n++) v->distance[n] = winding > 0.5 ? 0 : INFINITY;
  return true;
}

static size_t measure(const survey *v, size_t first, size_t end) {
  if (end - first >= SHORTEST_RUN) {
    const size_t middle = (first + end) / 2;
    return measure_alike(v, first, end) ? 0 : measure(v, first, middle) + measure(v, middle, end);
  }
  size_t doubtful = 0;
  for (size_t n = first; n < end; n++) doubtful += measure_point(v, n);
  return doubtful;
}

size_t wh_body_distances(const wh_hull *hull, size_t count, const double *position, double reach,
                         double *distance) {
  survey v = {hull, count, position, reach, NULL};
  v.distance = distance;
  size_t doubtful = 0;
#pragma omp parallel for schedule(dynamic) reduction(+ : doubtful)
  for (size_t run = 0; run < count; run += RUN)
    doubtful += measure(&v, run, run + RUN < count ? run + RUN : count);
  return doubtful;
}
