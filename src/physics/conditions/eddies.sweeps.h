/* The velocity of synthetic eddies. They fill all space, one at a random place in each cell of a lattice, and
 * drift through the inlet together. So a node looks only at the cells round it, and nothing is stored. */
#ifndef WH_PHYSICS_CONDITIONS_EDDIES_SWEEPS_H
#define WH_PHYSICS_CONDITIONS_EDDIES_SWEEPS_H

#include "backend/sweep.h"
#include "equation/inlet_node.h"

/* What the formulas give at each node. The stresses are uu, vv, ww, uv, uw and vw. */
enum { WH_EDDY_MEAN = 0, WH_EDDY_STRESS = 3, WH_EDDY_SIZE = 9, WH_EDDY_FORMULAS };

/* Over the held nodes: the flux of the mean, and the integrals of 1 and of the mean. */
enum { WH_MEAN_FLUX, WH_HELD_AREA, WH_MEAN_INTEGRAL, WH_EDDY_SUMS = WH_MEAN_INTEGRAL + 3 };

/* `eddy_means` goes over the nodes that the rank owns, `eddy_drift` over the three axes, and `eddies` over
 * all nodes. */
typedef struct {
  wh_sweep on;
  const wh_inlet_node *nodes;
  size_t count;
  const double *position, *given; /* [axis][node] and [formula][node] */
  const double *spacing;          /* no eddy is narrower */
  const double *means;            /* the sums */
  double *drift;                  /* how far the eddies have come */
  double kept, elapsed;           /* the share of that which stays, and the time to add */
  double unit;                    /* lattices are for this size times the powers of 2 */
  double period[3];
  int32_t axes, seed;
  double *velocity; /* [component][node] */
} wh_eddy_args;

#ifdef WH_BITS
#include "physics/dice.h"

WH_BODY void eddy_means_point(wh_point p, const wh_eddy_args *a) {
  if (p.region != WH_SINGLE || !a->nodes[p.i].is_held) return;
  const double *area = a->nodes[p.i].area, size = sqrt(wh_dot3(area, area));
  double mean[3];
  for (int c = 0; c < 3; c++) mean[c] = a->given[(WH_EDDY_MEAN + c) * a->count + p.i];
  wh_add(p, &a->on, WH_MEAN_FLUX, wh_dot3(area, mean));
  wh_add(p, &a->on, WH_HELD_AREA, size);
  for (int c = 0; c < 3; c++) wh_add(p, &a->on, WH_MEAN_INTEGRAL + c, size * mean[c]);
}

WH_BODY void eddy_drift_point(wh_point p, const wh_eddy_args *a) {
  if (p.region != WH_SINGLE || a->means[WH_HELD_AREA] == 0) return;
  a->drift[p.i] =
      a->kept * a->drift[p.i] + a->elapsed * a->means[WH_MEAN_INTEGRAL + p.i] / a->means[WH_HELD_AREA];
}

/* A lattice along one axis, from the first of the three cells whose eddies may reach a point. */
typedef struct {
  int64_t first, cells; /* the second in a period, or 0 */
  double place;         /* of the point, in cells from the start of the first */
  double sharpness;     /* the length of a cell over the radius of an eddy */
} eddy_line;

WH_BODY eddy_line eddy_line_at(double x, double period, double radius) {
  if (period > 0) radius = fmin(radius, period / 2); /* so that no eddy meets itself */
  const double cells = floor(period / radius + 1e-6), length = period > 0 ? period / cells : radius;
  const double first = floor(x / length) - 1;
  eddy_line line = {(int64_t)first, (int64_t)cells, x / length - first, fmax(length / radius, 1.0)};
  if (period > 0) line.first = (line.first % line.cells + line.cells) % line.cells;
  return line;
}

WH_BODY int64_t eddy_cell(eddy_line line, int n) {
  return line.first + n - (line.cells > 0 && line.first + n >= line.cells ? line.cells : 0);
}

/* Adds `weight` times three independent signals, of mean 0 and variance 1. An eddy has the shape (1 - r^2)^2
 * along each axis, whose square has the integral 256/315. */
WH_BODY void add_eddies(const wh_eddy_args *a, const double *at, int level, double weight, double *signal) {
  const double radius = ldexp(a->unit, level);
  eddy_line line[3];
  for (int x = 0; x < 3; x++) {
    line[x] = eddy_line_at(at[x], a->period[x], radius);
    if (x < a->axes) weight *= sqrt(line[x].sharpness * 315 / 256);
  }
  const int cells = a->axes == 3 ? 27 : 9;
  WH_LOOP
  for (int n = 0; n < cells; n++) {
    const int index[3] = {n % 3, n / 3 % 3, n / 9};
    uint64_t bits = wh_throw(a->seed, level);
    for (int x = 0; x < 3; x++)
      if (x < a->axes) bits = wh_throw(bits, eddy_cell(line[x], index[x]));
    double shape = weight;
    for (int x = 0; x < 3; x++) {
      const double r = (line[x].place - index[x] - wh_share_of(bits, x)) * line[x].sharpness;
      if (x < a->axes) shape *= r * r < 1 ? (1 - r * r) * (1 - r * r) : 0;
    }
    for (int c = 0; c < 3; c++) signal[c] += bits >> c & 1 ? shape : -shape;
  }
}

/* An entry below the diagonal of Cholesky's factor, whose row has a square of at most `most`. */
WH_BODY double eddy_factor(double rest, double pivot, double most) {
  const double bound = sqrt(fmax(most, 0.0));
  return pivot > 0 ? fmax(-bound, fmin(bound, rest / pivot)) : 0;
}

/* A size between those of two lattices takes from both, so that the variance stays 1. */
WH_BODY void eddies_point(wh_point p, const wh_eddy_args *a) {
  if (p.region != WH_SINGLE || !a->nodes[p.i].is_held) return;
  double at[3], given[WH_EDDY_FORMULAS], signal[3] = {0, 0, 0};
  for (int x = 0; x < 3; x++) at[x] = x < a->axes ? a->position[x * a->count + p.i] - a->drift[x] : 0;
  for (int f = 0; f < WH_EDDY_FORMULAS; f++) given[f] = a->given[f * a->count + p.i];
  const double octaves = log2(fmax(given[WH_EDDY_SIZE], a->spacing[p.i] / 2) / a->unit),
               lower = floor(octaves);
  const double angle = (octaves - lower) * 1.5707963267948966;
  const int lattices = 1 + (angle > 0);
  WH_LOOP
  for (int n = 0; n < lattices; n++) add_eddies(a, at, (int)lower + n, n ? sin(angle) : cos(angle), signal);
  const double *r = given + WH_EDDY_STRESS;
  const double uu = sqrt(fmax(r[0], 0.0)), vu = eddy_factor(r[3], uu, r[1]), wu = eddy_factor(r[4], uu, r[2]);
  const double vv = sqrt(fmax(r[1] - vu * vu, 0.0)), wv = eddy_factor(r[5] - vu * wu, vv, r[2] - wu * wu);
  const double ww = sqrt(fmax(r[2] - wu * wu - wv * wv, 0.0));
  const double wave[3] = {uu * signal[0], vu * signal[0] + vv * signal[1],
                          wu * signal[0] + wv * signal[1] + ww * signal[2]};
  for (int c = 0; c < 3; c++) a->velocity[c * a->count + p.i] = given[WH_EDDY_MEAN + c] + wave[c];
}

#endif

WH_SWEEP_KERNEL(eddy_means, wh_eddy_args, WH_FP64, 1, WH_EDDY_SUMS, WH_SUM, .vectors = 8)
WH_SWEEP_KERNEL(eddy_drift, wh_eddy_args, WH_FP64, 1, 0, WH_SUM, .vectors = 3)
WH_SWEEP_KERNEL(eddies, wh_eddy_args, WH_FP64, 1, 0, WH_SUM, .vectors = 22)

#endif
