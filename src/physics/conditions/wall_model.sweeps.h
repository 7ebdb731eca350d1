/* The friction that a law of the wall gives. */
#ifndef WH_PHYSICS_CONDITIONS_WALL_MODEL_SWEEPS_H
#define WH_PHYSICS_CONDITIONS_WALL_MODEL_SWEEPS_H

#include "backend/sweep.h"

/* Spalding's law, or the rough log law if there is a roughness. */
typedef struct {
  double kappa, b, roughness;
} wh_wall_law;

/* A point of a wall face, and the node off the wall whose velocity sets its friction. */
typedef struct {
  int32_t node;
  double height, area, normal[3];
} wh_wall_sample;

/* Over a list of distinct nodes, each with the samples from start[i] to start[i + 1]: adds their friction to
 * the first copy in `split`, and keeps it as a stress. */
typedef struct {
  wh_sweep on;
  const int32_t *node, *start;
  const wh_wall_sample *samples;
  wh_wall_law law;
  double viscosity;
  const double *u;
  double *split;  /* may be NULL */
  double *stress; /* [component][i] */
} wh_wall_args;

#if WH_BITS == 64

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
    const double through = wh_dot3(u, s->normal);
    for (int c = 0; c < 3; c++) u[c] -= through * s->normal[c];
    const double speed = sqrt(wh_dot3(u, u));
    if (speed == 0) continue;
    const double friction = friction_velocity(&a->law, a->viscosity, s->height, speed);
    for (int c = 0; c < 3; c++) force[c] -= s->area * friction * friction / speed * u[c];
  }
  return area;
}

WH_BODY void wall_point(wh_point p, const wh_wall_args *a) {
  if (p.region != WH_SINGLE) return;
  double force[3] = {0, 0, 0};
  const double area = add_wall_friction(a, p.i, force);
  for (int c = 0; c < 3; c++) {
    if (a->split) a->split[c * a->on.split_stride + a->node[p.i]] += force[c];
    a->stress[(size_t)c * a->on.nodes.count + p.i] = force[c] / area;
  }
}

#endif

WH_SWEEP_KERNEL(wall, wh_wall_args, WH_FP64, 1, 0, WH_SUM, .vectors = 19)

#endif
