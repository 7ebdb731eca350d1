/* The friction that a law of the wall gives, and its flux of heat. */
#ifndef WH_PHYSICS_CONDITIONS_WALL_MODEL_SWEEPS_H
#define WH_PHYSICS_CONDITIONS_WALL_MODEL_SWEEPS_H

#include "backend/sweep.h"

/* Spalding's law, or the rough log law if there is a roughness. */
typedef struct {
  double kappa, b, roughness;
} wh_wall_law;

/* What makes that the law of Monin and Obukhov. Fluxes are over the density and the heat capacity. */
typedef struct {
  double roughness; /* for heat; or if negative, Zilitinkevich's constant */
  double prandtl, gravity[3];
  double expansion;           /* 0 for one over the temperature */
  bool has_flux;              /* which `surface` then gives, and else the wall's temperature */
  const double *surface;      /* [place] */
  const wh_real *temperature; /* NULL for the other laws */
} wh_stratification;

/* A point of a wall face, and the node off the wall whose velocity sets its friction. */
typedef struct {
  int32_t node, place; /* the second among the points of the zone's faces */
  double height, area, normal[3];
  const double *frame; /* of the point, on a rotated seam; or NULL */
} wh_wall_sample;

/* Over a list of distinct nodes, each with the samples from start[i] to start[i + 1]: adds their friction to
 * the first copy in `split`. If that is NULL, it gives each sample's stress. With one component, those are
 * the flux of heat. */
typedef struct {
  wh_sweep on;
  const int32_t *node, *start;
  const wh_wall_sample *samples;
  wh_wall_law law;
  wh_stratification layer;
  int components;
  double viscosity;
  const wh_real *u;
  wh_real *split;
  double *stress; /* [component][place] */
  int32_t sample_count;
} wh_wall_args;

#ifdef WH_BITS
#include "physics/conditions/similarity.h"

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

/* The friction velocity, and the flux of heat into the fluid. */
WH_BODY double stratified_friction(const wh_wall_args *a, const wh_wall_sample *s, double speed,
                                   double *flux) {
  const wh_stratification *layer = &a->layer;
  const double kappa = a->law.kappa, temperature = layer->temperature[s->node],
               given = layer->surface[s->place];
  const double lift = s->height * wh_dot3(layer->gravity, s->normal) *
                      (layer->expansion != 0 ? layer->expansion : 1 / temperature);
  double momentum = log(s->height / a->law.roughness);
  double heat =
      layer->roughness > 0
          ? log(s->height / layer->roughness)
          : momentum - layer->roughness * sqrt(kappa * speed / momentum * a->law.roughness / a->viscosity);
  const double number = layer->has_flux ? -lift * given / (kappa * kappa * speed)
                                        : lift * (temperature - given) / layer->prandtl;
  if (speed > 0) correct_for_stability(number / speed / speed, layer->has_flux, &momentum, &heat);
  const double friction = kappa * speed / momentum;
  *flux = layer->has_flux ? given : kappa * friction * (given - temperature) / (layer->prandtl * heat);
  return friction;
}

/* Adds the friction of a sample on this area, or its heat. */
WH_BODY void add_wall_friction(const wh_wall_args *a, const wh_wall_sample *s, double area, double *force) {
  double u[3];
  for (int c = 0; c < 3; c++) u[c] = a->u[c * a->on.stride + s->node];
  const double through = wh_dot3(u, s->normal);
  for (int c = 0; c < 3; c++) u[c] -= through * s->normal[c];
  const double speed = sqrt(wh_dot3(u, u));
  double flux = 0, friction = 0;
  if (a->layer.temperature)
    friction = stratified_friction(a, s, speed, &flux);
  else if (speed != 0)
    friction = friction_velocity(&a->law, a->viscosity, s->height, speed);
  if (a->components == 1) force[0] += area * flux;
  if (a->components == 1 || speed == 0) return;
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
    for (int c = 0; c < 3 && c < a->components && !a->split; c++) {
      a->stress[(size_t)c * a->sample_count + s->place] = force[c];
      force[c] = 0;
    }
  }
  for (int c = 0; c < 3 && c < a->components && a->split; c++)
    a->split[c * a->on.split_stride + a->node[p.i]] += (wh_real)force[c];
}

/* Over the samples: the integral of the first component of `stress`, and the number of temperatures that are
 * not above zero. */
WH_BODY void wall_totals_point(wh_point p, const wh_wall_args *a) {
  if (p.region != WH_SINGLE) return;
  const wh_wall_sample *s = a->samples + p.i;
  wh_add(p, &a->on, 0, s->area * a->stress[s->place]);
  wh_add(p, &a->on, 1, a->layer.temperature[s->node] <= 0);
}

#endif

WH_SWEEP_KERNEL(wall, wh_wall_args, WH_BOTH, 1, 0, WH_SUM, .vectors = 16)
WH_SWEEP_KERNEL(wall_totals, wh_wall_args, WH_BOTH, 1, 2, WH_SUM, .vectors = 8)

#endif
