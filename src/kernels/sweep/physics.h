/* The node-by-node work of sources, scalars, eddy viscosity and wall models. */
#ifndef WH_KERNELS_SWEEP_PHYSICS_H
#define WH_KERNELS_SWEEP_PHYSICS_H

#include "kernels/sweep/boundary.h"

WH_BODY void affine_point(wh_point p, const wh_affine_args *a) {
  double value = a->constant + a->c[0] * a->x[0][p.i] + a->c[1] * a->x[1][p.i];
  if (p.variant & WH_WEIGHTED) value *= a->weight[p.i];
  a->y[p.i] = p.variant & WH_ADDS ? a->y[p.i] + value : value;
}

WH_BODY void patch_point(wh_point p, const wh_patch_args *a) {
  double *y = a->y + a->node[p.i];
  const double value = a->scale * a->values[p.i];
  *y = p.variant & WH_ADDS ? *y + a->area[p.i] * value : value;
}

WH_BODY void eddy_mean_point(wh_point p, const wh_eddy_mean_args *a) {
  a->y[p.i] = a->weight[p.i] * wh_sum(p, &a->on, a->split, 0);
}

WH_BODY void eddy_source_point(wh_point p, const wh_eddy_source_args *a) {
  const double inverse = 1 / a->mass[p.i],
               by = p.variant & WH_ADDS ? a->scale : -(a->viscosity + a->eddy[p.i]);
  double sum[3];
  for (int c = 0; c < 3; c++) {
    const size_t at = c * a->on.stride + p.i;
    sum[c] = (p.variant & WH_ADDS ? a->y[at] : inverse * a->source[at]) +
             inverse * by * wh_sum(p, &a->on, a->split, c);
  }
  for (int c = 0; c < 3; c++) a->y[c * a->on.stride + p.i] = sum[c];
}

WH_BODY void eddy_diagonal_point(wh_point p, const wh_eddy_diagonal_args *a) {
  const double ratio = a->eddy_scale * a->eddy[p.i];
  const double diagonal =
      a->coefficients[0] * a->excess * (1 + ratio) * a->stiffness[p.i] + a->coefficients[1] * a->mass[p.i];
  a->ratio[p.i] = (float)ratio;
  a->inverse[p.i] = 1 / (float)diagonal;
}

/* Solves u+ y+(u+) = reynolds. The left side is convex and rises, so Newton's method converges. */
WH_BODY double spalding_velocity(double kappa, double b, double reynolds) {
  const double damping = exp(-kappa * b);
  double u = fmin(sqrt(reynolds), fmax(b, 0.0) + log1p(reynolds) / kappa + 1);
  WH_LOOP
  for (int iteration = 0; iteration < 100; iteration++) {
    const double x = kappa * u, tail = expm1(x) - x - x * x / 2, y = u + damping * (tail - x * x * x / 6);
    const double change = (u * y - reynolds) / (y + u * (1 + damping * kappa * tail));
    u -= change;
    if (fabs(change) <= 1e-9 * u) break;
  }
  return u;
}

WH_BODY double friction_velocity(const wh_wall_law *law, double viscosity, double height, double speed) {
  if (law->roughness == 0) return speed / spalding_velocity(law->kappa, law->b, speed * height / viscosity);
  return height > law->roughness ? (speed - law->b) * law->kappa / log(height / law->roughness) : 0;
}

/* Adds the friction on the i-th node of the list, and returns the area that it acts on. */
WH_BODY double add_wall_friction(const wh_wall_args *a, int32_t i, double *force) {
  double area = 0;
  WH_LOOP
  for (const wh_wall_sample *s = a->samples + a->start[i]; s < a->samples + a->start[i + 1]; s++) {
    area += s->area;
    double u[3];
    for (int c = 0; c < 3; c++) u[c] = a->u[c * a->on.stride + s->node];
    const double through = dot3(u, s->normal);
    for (int c = 0; c < 3; c++) u[c] -= through * s->normal[c];
    const double speed = sqrt(dot3(u, u));
    if (speed == 0) continue;
    const double friction = friction_velocity(&a->law, a->viscosity, s->height, speed);
    for (int c = 0; c < 3; c++) force[c] -= s->area * friction * friction / speed * u[c];
  }
  return area;
}

WH_BODY void wall_point(wh_point p, const wh_wall_args *a) {
  if (p.region != WH_SINGLE) return;
  double force[3] = {0, 0, 0};
  add_wall_friction(a, p.i, force);
  for (int c = 0; c < 3; c++) a->split[c * a->on.split_stride + a->node[p.i]] += force[c];
}

#endif
