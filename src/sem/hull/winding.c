/* The winding number is the solid angle of the surface over 4 pi. Distant boxes of the tree count as dipoles
 * (Barill, Dickson, Schmidt, Levin and Jacobson, ACM Trans. Graph. 37, 2018). */
#include "sem/hull/hull.h"

#include "mesh/parts.h"
#include "sem/points/box_tree.h"
#include <string.h>

void wh_triangles_extent(wh_triangles triangles, double low[3], double high[3]) {
  for (int d = 0; d < 3; d++) low[d] = INFINITY, high[d] = -INFINITY;
  for (int32_t t = 0; t < triangles.count; t++)
    for (int c = 0; c < 3; c++)
      for (int d = 0; d < 3; d++) {
        low[d] = wh_smaller(low[d], triangles.corner[t][c][d]);
        high[d] = wh_larger(high[d], triangles.corner[t][c][d]);
      }
}

void wh_triangle_area(double corner[3][3], double area[3]) {
  double side[2][3];
  for (int d = 0; d < 3; d++)
    side[0][d] = (corner[1][d] - corner[0][d]) / 2, side[1][d] = corner[2][d] - corner[0][d];
  wh_cross(side[0], side[1], area);
}

void wh_triangle_centre(double corner[3][3], double centre[3]) {
  for (int d = 0; d < 3; d++) centre[d] = (corner[0][d] + corner[1][d] + corner[2][d]) / 3;
}

whorl_status wh_plant_hull(wh_pool *pool, wh_hull *s) {
  const int32_t count = s->triangles.count;
  s->tree = wh_pool_host(pool, 2 * (size_t)count - 1, sizeof *s->tree, "boxes round triangles");
  wh_box *leaves = wh_pool_host(pool, count, sizeof *leaves, "boxes round triangles");
  double(*sorted)[3][3] = wh_pool_host(pool, count, sizeof *sorted, "triangles");
  WH_CHECK(pool->status);
  for (int32_t t = 0; t < count; t++) {
    wh_triangles_extent((wh_triangles){1, s->triangles.corner + t}, leaves[t].low, leaves[t].high);
    leaves[t].item = t;
  }
  wh_build_box_tree(count, leaves, s->tree);
  for (int32_t node = 0, t = 0; t < count; node++) {
    if (s->tree[node].second) continue;
    memcpy(sorted[t], s->triangles.corner[s->tree[node].item], sizeof *sorted);
    s->tree[node].item = t++;
  }
  wh_pool_drop(pool, leaves);
  wh_pool_drop(pool, s->triangles.corner);
  s->triangles.corner = sorted;
  s->dipole = wh_pool_host(pool, 2 * (size_t)count - 1, sizeof *s->dipole, "boxes round triangles");
  s->weight = wh_pool_host(pool, count, sizeof *s->weight, "triangles");
  return pool->status;
}

/* Returns the size of the area. */
static double find_dipole(const wh_hull *s, int32_t node) {
  const wh_box *box = &s->tree[node];
  wh_dipole *own = &s->dipole[node];
  if (!box->second) {
    wh_triangle_area(s->triangles.corner[box->item], own->area);
    wh_triangle_centre(s->triangles.corner[box->item], own->centre);
    for (int d = 0; d < 3; d++) own->area[d] *= s->weight[box->item];
  }
  double size = sqrt(wh_dot(own->area, own->area));
  if (box->second) {
    const double first = find_dipole(s, node + 1);
    size = first + find_dipole(s, box->second);
    const wh_dipole *a = own + 1, *b = &s->dipole[box->second];
    for (int d = 0; d < 3; d++) {
      own->area[d] = a->area[d] + b->area[d];
      own->centre[d] = b->centre[d] + (size > 0 ? first / size : 0.5) * (a->centre[d] - b->centre[d]);
    }
  }
  double far[3];
  for (int d = 0; d < 3; d++) far[d] = wh_larger(own->centre[d] - box->low[d], box->high[d] - own->centre[d]);
  own->reach = size > 0 ? wh_dot(far, far) : 0;
  return size;
}

void wh_find_dipoles(const wh_hull *hull) { find_dipole(hull, 0); }

/* Van Oosterom and Strackee, IEEE Trans. Biomed. Eng. 30, 1983. */
static double solid_angle(double corner[3][3], const double point[3]) {
  double to[3][3], length[3], across[3];
  for (int c = 0; c < 3; c++) {
    for (int d = 0; d < 3; d++) to[c][d] = corner[c][d] - point[d];
    length[c] = sqrt(wh_dot(to[c], to[c]));
  }
  double along = length[0] * length[1] * length[2];
  for (int c = 0; c < 3; c++) along += length[c] * wh_dot(to[(c + 1) % 3], to[(c + 2) % 3]);
  wh_cross(to[1], to[2], across);
  return 2 * atan2(wh_dot(to[0], across), along);
}

/* A box is distant from `far` times its reach on. */
static double winding(const wh_hull *s, const double point[3], double far) {
  double sum = 0;
  for (wh_walk walk = {.depth = 1}; walk.depth > 0;) {
    const int32_t node = walk.pending[--walk.depth];
    const wh_dipole *dipole = &s->dipole[node];
    const double to[3] = {dipole->centre[0] - point[0], dipole->centre[1] - point[1],
                          dipole->centre[2] - point[2]},
                 square = wh_dot(to, to);
    if (square > far * far * dipole->reach) {
      sum += wh_dot(to, dipole->area) / (square * sqrt(square));
    } else if (s->tree[node].second) {
      walk.pending[walk.depth++] = s->tree[node].second;
      walk.pending[walk.depth++] = node + 1;
    } else {
      sum += s->weight[s->tree[node].item] * solid_angle(s->triangles.corner[s->tree[node].item], point);
    }
  }
  return sum / (4 * M_PI);
}

double wh_winding_number(const wh_hull *hull, const double point[3]) {
  const double rough = winding(hull, point, 2);
  return fabs(rough - round(rough)) < 0.2 ? rough : winding(hull, point, 6);
}
