#include "sem/hull/patches.h"

#include "mesh/parts.h"

/* Of n triangles that face at random, the lead is about 1 over the root of n. */
wh_patch_shape wh_measure_patch(const wh_mender *m, const wh_patches *all, int32_t p) {
  const int32_t first = all->first[p], end = all->first[p + 1];
  const double *origin = m->hull->triangles.corner[all->triangle[first]][0];
  double size = 0, lead = 0, volume = 0, sum[3] = {0}, middle[3] = {0}, centre[3], area[3];
  for (int32_t at = first; at < end; at++) {
    const int32_t t = all->triangle[at];
    wh_triangle_area(m->hull->triangles.corner[t], area);
    wh_triangle_centre(m->hull->triangles.corner[t], centre);
    for (int d = 0; d < 3; d++) area[d] *= m->facing[t], centre[d] -= origin[d];
    const double own = sqrt(wh_dot(area, area));
    for (int d = 0; d < 3; d++) sum[d] += area[d], middle[d] += own * centre[d];
    size += own, lead += own * m->facing[t], volume += wh_dot(area, centre);
  }
  if (size == 0) return (wh_patch_shape){.lead = 1, .is_flat = true};
  return (wh_patch_shape){.volume = (volume - wh_dot(sum, middle) / size) / 3,
                          .lead = lead / size,
                          .is_mixed = fabs(lead) < size * fmin(0.99, 0.2 + 2 / sqrt(end - first)),
                          .is_flat = sqrt(wh_dot(sum, sum)) > 0.98 * size};
}

void wh_turn_patch(const wh_mender *m, const wh_patches *all, int32_t p, int factor) {
  for (int32_t at = all->first[p]; at < all->first[p + 1]; at++) m->facing[all->triangle[at]] *= factor;
}

void wh_weigh_patch(const wh_mender *m, const wh_patches *all, int32_t p, int32_t factor) {
  for (int32_t at = all->first[p]; at < all->first[p + 1]; at++)
    m->hull->weight[all->triangle[at]] = factor * m->facing[all->triangle[at]];
}

int32_t wh_patch_stride(const wh_patches *all, int32_t p) {
  return (all->first[p + 1] - all->first[p] - 1) / WH_PATCH_SAMPLES + 1;
}

double wh_winding_beside(const wh_mender *m, int32_t t, bool in_front) {
  const wh_hull *s = m->hull;
  double(*corner)[3] = s->triangles.corner[t], point[3], area[3];
  wh_triangle_centre(corner, point);
  wh_triangle_area(corner, area);
  const double size = sqrt(wh_dot(area, area)),
               width = size / (wh_distance(corner[0], corner[1]) + wh_distance(corner[0], corner[2]));
  if (!(width > s->margin)) return NAN;
  const double step = (in_front == (m->facing[t] >= 0) ? 1 : -1) * (1e-3 * width + s->margin);
  for (int d = 0; d < 3; d++) point[d] += step * area[d] / size;
  return wh_winding_number(s, point);
}

whorl_status wh_doubt(const wh_mender *m, int32_t t, const char *reason) {
  double at[3];
  wh_triangle_centre(m->hull->triangles.corner[t], at);
  return wh_fail(m->pool->ctx, WHORL_ERR_INPUT, "the inside is in doubt at (%g, %g, %g), where %s", at[0],
                 at[1], at[2], reason);
}
