/* Gives the nodes what the drag has taken from the particles, by the transpose of the interpolation. Terms
 * are added as whole multiples of a unit, so their order does not matter.
 *
 * Particles that follow the fluid within a step add to its inertia, and explicit drag is unstable where they
 * outweigh it. So a node takes its impulses from a store, and no faster than it can bear. A particle's *grip*
 * is the share of a change in the fluid's velocity that it follows in a step, times the sum of the magnitudes
 * of its weights. Spread by those, it bounds the particles' mass matrix, as in Gershgorin's theorem. */
#ifndef WH_PARTICLES_REACTION_SWEEPS_H
#define WH_PARTICLES_REACTION_SWEEPS_H

#include "backend/sweep.h"
#include "particles/columns.h"
#include "particles/law.h"
#include "particles/terrain.h"

enum { WH_SPREAD_RUN = 32, WH_SPREAD_FIELDS = 4, WH_MOST_GRIP = 32 }; /* the last field is the grip */

/* The first kernel goes over the rows, the second over [run of places in the bins][line of nodes], and the
 * third over the nodes. */
typedef struct {
  wh_sweep on;
  wh_columns columns;
  wh_row_bins bins;
  wh_lagrange basis;
  int32_t lines, first_run;
  const wh_part *parts;
  const double *largest; /* loss of velocity */
  double units, mass;    /* in that; and of a particle, over the fluid's density */
  wh_particle_law law;
  double dt;
  unsigned long long *sum;
  int first_field, fields; /* that go to the split vector */
  wh_real *split;
} wh_spread_args;

/* Adds the impulse to the store, and replaces it by what the node takes now. */
typedef struct {
  wh_sweep on;
  const wh_real *mass, *grip;
  wh_real *impulse, *store;
} wh_ration_args;

/* to += the sum of c[j] impulse[j] */
typedef struct {
  wh_sweep on;
  double c[3];
  const wh_real *impulse[3];
  size_t to_stride;
  wh_real *to;
} wh_push_args;

#ifdef WH_BITS

#include "particles/flight.h"
#include "particles/rows.h"

WH_BODY double loss_of(const wh_columns *c, int32_t row, int d) {
  return c->of[WH_UNDRAGGED + d][row] - c->of[WH_VELOCITY + d][row];
}

WH_BODY double lagrange_at(const wh_lagrange *basis, int j, double r) {
  double product = basis->weight[j];
  for (int m = 0; m < basis->nq; m++) product *= m == j ? 1 : r - basis->node[m];
  return product;
}

WH_BODY void particle_loss_point(wh_point p, const wh_spread_args *a) {
  const wh_columns *c = &a->columns;
  if (p.region != WH_SINGLE || !(wh_berth_of(c, p.i)->state & WH_FLYING)) return;
  wh_stream_ahead u = {{{0}}};
  double v[3];
  wh_get3(c, WH_FLUID, p.i, u.a[0]);
  wh_get3(c, WH_VELOCITY, p.i, v);
  double grip = fmin(1.0, a->dt * (a->law.reynolds > 0 ? wh_drag_rate(&a->law, &u, 0, v) : a->law.rate));
  for (int d = 0; d < 3; d++) {
    double sum = 0;
    for (int j = 0; j < a->basis.nq; j++)
      sum += fabs(lagrange_at(&a->basis, j, c->of[WH_REFERENCE + d][p.i]));
    if (d < 2 || a->lines > a->basis.nq) grip *= sum;
    p.sums[0] = wh_reduce(WH_LARGEST, p.sums[0], fabs(loss_of(c, p.i, d)));
  }
  c->of[WH_GRIP][p.i] = grip;
}

WH_SEARCH_APART void spread_run(const wh_spread_args *a, int32_t first, int line) {
  const wh_columns *c = &a->columns;
  const int nq = a->basis.nq, j = line % nq, k = line / nq;
  const int32_t total = *a->bins.total, end = total - first < WH_SPREAD_RUN ? total : first + WH_SPREAD_RUN;
  const double largest = *a->largest > 0 ? *a->largest : 1;
  for (int32_t place = first; place < end;) {
    const int32_t element = wh_berth_of(c, a->bins.order[place])->element;
    long long sum[WH_MAX_NQ][WH_SPREAD_FIELDS] = {{0}};
    for (; place < end && place < a->bins.end[element]; place++) {
      const int32_t row = a->bins.order[place];
      double r[3], along[2][WH_MAX_NQ], term[3];
      wh_get3(c, WH_REFERENCE, row, r);
      wh_line_weights(nq, &a->basis, r[0], along);
      const double across =
          lagrange_at(&a->basis, j, r[1]) * (a->lines > nq ? lagrange_at(&a->basis, k, r[2]) : 1);
      for (int d = 0; d < 3; d++) term[d] = loss_of(c, row, d) / largest * (a->units * across);
      const double grip = c->of[WH_GRIP][row] * (a->units / WH_MOST_GRIP) * across;
      for (int i = 0; i < nq; i++) {
        for (int d = 0; d < 3; d++) sum[i][d] += (long long)(along[0][i] * term[d]);
        sum[i][3] += (long long)fabs(along[0][i] * grip);
      }
    }
    for (int i = 0; i < nq; i++) {
      unsigned long long *to = a->sum + wh_node_at(a->parts + 27 * (size_t)element, nq, i, j, k);
      for (int d = 0; d < WH_SPREAD_FIELDS; d++)
        WH_ATOMIC_ADD(to + d * a->on.stride, (unsigned long long)sum[i][d]);
    }
  }
}

WH_BODY void particle_spread_point(wh_point p, const wh_spread_args *a) {
  if (p.region == WH_SINGLE) spread_run(a, (a->first_run + p.i / a->lines) * WH_SPREAD_RUN, p.i % a->lines);
}

WH_BODY void particle_impulse_point(wh_point p, const wh_spread_args *a) {
  if (p.region != WH_SINGLE) return;
  const double unit = (a->first_field == 0 ? *a->largest : (double)WH_MOST_GRIP) / a->units * a->mass;
  for (int d = 0; d < a->fields; d++) {
    unsigned long long *sum = a->sum + (a->first_field + d) * a->on.stride + p.i;
    a->split[d * a->on.split_stride + p.i] = (wh_real)((double)(long long)*sum * unit);
    *sum = 0;
  }
}

WH_BODY void particle_ration_point(wh_point p, const wh_ration_args *a) {
  if (p.region != WH_SINGLE) return;
  const wh_real mass = a->mass[p.i], load = 2 * a->grip[p.i], share = load > mass ? mass / load : 1;
  for (int d = 0; d < 3; d++) {
    const size_t at = d * a->on.stride + p.i;
    const wh_real owed = a->store[at] + a->impulse[at];
    a->impulse[at] = share * owed;
    a->store[at] = (1 - share) * owed;
  }
}

WH_BODY void particle_push_point(wh_point p, const wh_push_args *a) {
  if (p.region != WH_SINGLE) return;
  for (int d = 0; d < 3; d++) {
    double force = 0;
    for (int j = 0; j < 3; j++) force += a->c[j] * a->impulse[j][d * a->on.stride + p.i];
    a->to[d * a->to_stride + p.i] += (wh_real)force;
  }
}

#endif

WH_SWEEP_KERNEL(particle_loss, wh_spread_args, WH_FP64, 1, 1, WH_LARGEST, .vectors = 14)
WH_SWEEP_KERNEL(particle_spread, wh_spread_args, WH_FP64, 1, 0, WH_SUM,
                .vectors = 10.0 * WH_SPREAD_RUN / a->lines)
WH_SWEEP_KERNEL(particle_impulse, wh_spread_args, WH_BOTH, 1, 0, WH_SUM,
                .vectors = a->fields * (1 + 16 / size))
WH_SWEEP_KERNEL(particle_ration, wh_ration_args, WH_BOTH, 1, 0, WH_SUM, .vectors = 14)
WH_SWEEP_KERNEL(particle_push, wh_push_args, WH_BOTH, 1, 0, WH_SUM, .vectors = 15)

#endif
