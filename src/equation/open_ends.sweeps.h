/* Fluid that enters through open boundaries: see equation/open_ends.h. */
#ifndef WH_EQUATION_OPEN_ENDS_SWEEPS_H
#define WH_EQUATION_OPEN_ENDS_SWEEPS_H

#include "backend/sweep.h"

/* A point of an open face. */
typedef struct {
  double area[3];
  double slope[3]; /* the mass times the normal derivative of r, s and t, over the area */
  double depth;    /* its share of the node's mass over the square of the area; 0 if the zone guards itself */
  const double *frame; /* on a rotated seam, if set: takes a vector from the node's home to the element */
  int32_t element, index[3], zone;
  bool is_free; /* its zone holds no tangential velocity */
} wh_open_point;

/* Volumes in unit time: the net outflow, all that crosses, what enters faster than it diffuses, and the
 * part of that which comes through free points. */
enum { WH_OPEN_NET, WH_OPEN_GROSS, WH_OPEN_SWIFT, WH_OPEN_SWIFT_FREE, WH_OPEN_SUMS };

/* Over the listed nodes: y is the mass times u . n ds/dn where fluid enters swiftly, for each field of s. */
typedef struct {
  wh_sweep on;
  const int32_t *start; /* of each node's points, and then their number */
  const wh_open_point *point;
  const double *derivative;
  int nq, axes, fields;
  const wh_part *u_parts, *s_parts;
  const wh_real *u, *s, *mass; /* the last from the first listed node on */
  double diffusivity;
  const bool *has_flux; /* [zone], if set: the field has a slope there, and gets no term */
  wh_real *y;           /* with the fields of a split vector */
} wh_enter_args;

#ifdef WH_BITS

WH_BODY double normal_slope(const wh_enter_args *a, const wh_open_point *at, const wh_real *s) {
  const wh_part *parts = a->s_parts + 27 * (size_t)at->element;
  const int i = at->index[0], j = at->index[1], k = at->index[2];
  const double own = s[wh_node_at(parts, a->nq, i, j, k)];
  double sum = 0;
  WH_LOOP
  for (int n = 0; n < a->axes * a->nq; n++) {
    const int axis = n / a->nq, m = n % a->nq;
    const int32_t node = wh_node_at(parts, a->nq, axis == 0 ? m : i, axis == 1 ? m : j, axis == 2 ? m : k);
    sum += at->slope[axis] * a->derivative[at->index[axis] * a->nq + m] * (s[node] - own);
  }
  return sum;
}

/* The term sets in between the Peclet numbers 0.5 and 0.75. */
WH_BODY void enter_point(wh_point p, const wh_enter_args *a) {
  if (p.region != WH_SINGLE) return;
  double term[3] = {0};
  WH_LOOP
  for (int32_t n = a->start[p.i]; n < a->start[p.i + 1]; n++) {
    const wh_open_point *at = a->point + n;
    const int32_t node =
        wh_node_at(a->u_parts + 27 * (size_t)at->element, a->nq, at->index[0], at->index[1], at->index[2]);
    double flux = 0;
    for (int x = 0; x < 3; x++) flux += at->area[x] * a->u[x * a->on.stride + node];
    const double share = fmin(1.0, -4 * flux * at->depth * a->mass[p.i] / a->diffusivity - 2);
    wh_add(p, &a->on, WH_OPEN_NET, flux);
    wh_add(p, &a->on, WH_OPEN_GROSS, fabs(flux));
    if (!(share > 0)) continue;
    wh_add(p, &a->on, WH_OPEN_SWIFT, -share * flux);
    if (at->is_free) wh_add(p, &a->on, WH_OPEN_SWIFT_FREE, -share * flux);
    const int fields = a->has_flux && a->has_flux[at->zone] ? 0 : a->fields;
    WH_LOOP
    for (int c = 0; c < fields; c++) {
      const double own = share * flux * normal_slope(a, at, a->s + c * a->on.stride);
      for (int x = 0; x < 3; x++)
        term[x] += own * (at->frame && a->fields == 3 ? at->frame[3 * c + x] : x == c);
    }
  }
  for (int c = 0; c < 3; c++)
    if (c < a->fields) a->y[c * a->on.split_stride + p.i] = (wh_real)term[c];
}

#endif

WH_SWEEP_KERNEL(enter, wh_enter_args, WH_BOTH, 1, WH_OPEN_SUMS, WH_SUM, .vectors = a->fields + 4 / size)

#endif
