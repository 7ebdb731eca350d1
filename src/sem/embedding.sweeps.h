/* From a part of a mesh to the whole. */
#ifndef WH_SEM_EMBEDDING_SWEEPS_H
#define WH_SEM_EMBEDDING_SWEEPS_H

#include "backend/sweep.h"

enum { WH_WITH_HISTORY = 1 }; /* a variant */

/* Over the nodes of the whole: y is this rank's share of the sum of x, with lists as in wh_embedding.
 * WH_WITH_HISTORY adds the rank's share of source + mass (sum of bdf[j] u[j]), and replaces u[2] by the
 * extrapolation with `ext`. Within the part's elements, that is its `guess`. */
typedef struct {
  wh_sweep on;
  const int32_t *to_part, *next;
  const wh_real *x;
  wh_real *y;
  int32_t interiors, owned;
  const wh_real *guess;
  double ext[3], bdf[3], rate;  /* the last is the sum of bdf */
  const wh_real *mass, *source; /* the second may be NULL */
  wh_real *u[3];
} wh_embed_args;

#ifdef WH_BITS

WH_BODY void embed_point(wh_point p, const wh_embed_args *a) {
  if (p.region != WH_SINGLE) return;
  int32_t node = a->to_part[p.i];
  wh_real sum = node >= 0 ? a->x[node] : 0;
  if (p.variant & WH_WITH_HISTORY && node >= 0 && p.i < a->interiors) {
    a->u[2][p.i] = a->guess[node];
    a->y[p.i] = sum;
    return;
  }
  if (a->next && node >= 0) {
    WH_LOOP
    while ((node = a->next[node]) >= 0) sum += a->x[node];
  }
  if (p.variant & WH_WITH_HISTORY) {
    const wh_real u = a->u[0][p.i], back[2] = {a->u[1][p.i] - u, a->u[2][p.i] - u}, mass = a->mass[p.i];
    const wh_real rest = mass * ((wh_real)a->bdf[1] * back[0] + (wh_real)a->bdf[2] * back[1]) +
                         (a->source ? a->source[p.i] : 0);
    if (p.i < a->owned) sum = (sum + rest) + mass * ((wh_real)a->rate * u);
    a->u[2][p.i] = u + ((wh_real)a->ext[1] * back[0] + (wh_real)a->ext[2] * back[1]);
  }
  a->y[p.i] = sum;
}

#endif

WH_SWEEP_KERNEL(embed, wh_embed_args, WH_BOTH, 2, 0, WH_SUM,
                .vectors = 1.5 + 4 / size + a->on.variant * (4 + 0.7 * !!a->source))

#endif
