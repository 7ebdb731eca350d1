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
  int32_t node, place; /* the second among the points of the zone's faces */
  double height, area, normal[3];
  const double *frame; /* of the point, on a rotated seam; or NULL */
} wh_wall_sample;

/* Over a list of distinct nodes, each with the samples from start[i] to start[i + 1]: adds their friction to
 * the first copy in `split`. If that is NULL, it gives each sample's stress. */
typedef struct {
  wh_sweep on;
  const int32_t *node, *start;
  const wh_wall_sample *samples;
  wh_wall_law law;
  double viscosity;
  const wh_real *u;
  wh_real *split;
  double *stress; /* [component][place] */
  int32_t sample_count;
} wh_wall_args;

#ifdef WH_BITS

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

/* Adds the friction of a sample on this area. */
WH_BODY void add_wall_friction(const wh_wall_args *a, const wh_wall_sample *s, double area, double *force) {
  double u[3];
  for (int c = 0; c < 3; c++) u[c] = a->u[c * a->on.stride + s->node];
  const double through = wh_dot3(u, s->normal);
  for (int c = 0; c < 3; c++) u[c] -= through * s->normal[c];
  const double speed = sqrt(wh_dot3(u, u));
  if (speed == 0) return;
  const double friction = friction_velocity(&a->law, a->viscosity, s->height, speed);
  if (a->split && s->frame) {
    const double own[3] = {u[0], u[1], u[2]};
    for (int c = 0; c < 3; c++)
      u[c] = s->frame[c] * own[0] + s->frame[3 + c] * own[1] + s->frame[6 + c] * own[2];
  }
  for (int c = 0; c < 3; c++) force[c] -= area * friction * friction / speed * u[c];
}

WH_BODY void wall_point(wh_point p, const wh_wall_args *a) {
  if (p.region != WH_SINGLE) return;
  double force[3] = {0, 0, 0};
  WH_LOOP
  for (const wh_wall_sample *s = a->samples + a->start[p.i]; s < a->samples + a->start[p.i + 1]; s++) {
    add_wall_friction(a, s, a->split ? s->area : 1, force);
    for (int c = 0; c < 3 && !a->split; c++) {
      a->stress[(size_t)c * a->sample_count + s->place] = force[c];
      force[c] = 0;
    }
  }
  for (int c = 0; c < 3 && a->split; c++)
    a->split[c * a->on.split_stride + a->node[p.i]] += (wh_real)force[c];
}

#endif

WH_SWEEP_KERNEL(wall, wh_wall_args, WH_BOTH, 1, 0, WH_SUM, .vectors = 16)

#endif
