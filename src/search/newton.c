/* Newton's method for the change that the map makes. Its derivative is a difference, so it serves for all
 * physics. */
#include "search/steady.h"

#include <cblas.h>
#include <math.h>
#include <string.h>

enum { MOST_CUTS = 5, MOST_POOR_STEPS = 3, LONGEST_HORIZON = 1 << 15 };

/* A residual below this is rounding, beside a state of size 1. */
static const double rounding = 1e-13;

static whorl_status find_change(wh_steady *s, const double *x, double *change) {
  WH_CHECK(wh_map_apply(&s->map, s->horizon, x, change));
  cblas_daxpy((int)s->map.length, -1, x, 1, change, 1);
  return WHORL_OK;
}

/* A state that the steps cannot follow has an infinite residual. */
static whorl_status try_state(wh_steady *s, const double *x, double *change, double *residual) {
  const whorl_status st = find_change(s, x, change);
  *residual = st == WHORL_OK ? wh_state_norm(&s->map, change) : INFINITY;
  return st == WHORL_ERR_DIVERGED ? WHORL_OK : st;
}

/* The length of the differences: their errors are about as much of themselves, or the steps' errors over it.
 */
static double nudge_for(double residual) { return fmin(fmax(residual, 1e-7), 1e-5); }

static void ask_for(wh_steady *s, double residual) {
  s->map.error = fmin(1e-5 * nudge_for(residual), fmax(1e-4 * residual, 1e-14));
}

/* For a step that lowers the residual to `goal`. */
static whorl_status build_space(wh_steady *s, double residual, double goal) {
  wh_krylov *k = s->krylov;
  const int length = (int)s->map.length;
  const double nudge = nudge_for(residual);
  wh_krylov_begin(k, s->change);
  for (double left = residual;
       left > goal && k->count < k->most && (k->count == 0 || !wh_search_is_spent(s->search));) {
    double *image = k->basis[k->count + 1];
    cblas_daxpy(length, nudge, k->basis[k->count], 1, memcpy(s->trial, s->x, length * sizeof *s->x), 1);
    WH_CHECK(find_change(s, s->trial, image));
    for (int n = 0; n < length; n++) image[n] = (s->change[n] - image[n]) / nudge;
    left = s->search->residual = wh_krylov_extend(k);
    WH_CHECK(wh_search_count(s->search));
  }
  return WHORL_OK;
}

typedef struct {
  double residual, radius;
  double error; /* of the state, as estimated */
  double
      miss; /* by which the last step's residual exceeded the linear one, over the square of the one before */
} progress;

/* Shortens the step until it lowers the residual. Leaves all as it was if none does. */
static whorl_status take_step(wh_steady *s, progress *p) {
  const size_t bytes = s->map.length * sizeof *s->x;
  for (int cut = 0; cut < MOST_CUTS; cut++) {
    double length, hoped, found;
    WH_CHECK(wh_krylov_solve(s->krylov, p->radius, memcpy(s->trial, s->x, bytes), &length, &hoped));
    ask_for(s, hoped);
    WH_CHECK(try_state(s, s->trial, s->other, &found));
    const double earned = (p->residual - found) / (p->residual - hoped);
    if (earned < 0.3) p->radius = length / 2.5;
    if (earned > 0.7) p->radius = fmax(p->radius, 2 * length);
    if (earned > 0.05) {
      s->amplification = fmax(isinf(s->amplification) ? 1 : s->amplification / 2, length / p->residual);
      p->miss = fmax(found - hoped, 0.1 * hoped) / (p->residual * p->residual);
      p->residual = found;
      memcpy(s->x, s->trial, bytes);
      memcpy(s->change, s->other, bytes);
    }
    s->search->residual = p->residual;
    WH_CHECK(wh_search_count(s->search));
    if (earned > 0.05) break;
  }
  return WHORL_OK;
}

whorl_status wh_newton(wh_steady *s, bool *has_converged) {
  wh_search *search = s->search;
  const double floor = rounding * fmax(1, wh_state_norm(&s->map, s->x));
  progress p = {.radius = 0.5, .miss = INFINITY};
  bool is_stale = true;
  *has_converged = false;
  search->method = "Newton";
  ask_for(s, isnan(search->residual) ? 0 : search->residual);
  for (int poor = 0; poor < MOST_POOR_STEPS && !wh_search_is_spent(search);) {
    if (is_stale) WH_CHECK(try_state(s, s->x, s->change, &p.residual));
    const double before = search->residual = p.residual,
                 needed = fmax(search->tolerance / fmax(s->amplification, wh_hidden_amplification(s)), floor);
    if (before <= needed) return wh_rests_meanwhile(s, before, has_converged);
    if (isinf(before)) break;
    const double goal = fmax(0.5 * needed, before * fmax(1e-4, fmin(0.1, p.miss * before)));
    const whorl_status st = build_space(s, before, goal);
    if (st == WHORL_ERR_DIVERGED) break;
    WH_CHECK(st);
    const bool was_short = search->residual > goal && s->horizon < LONGEST_HORIZON;
    WH_CHECK(take_step(s, &p));
    poor = p.residual == before ? MOST_POOR_STEPS : p.residual > 0.7 * before ? poor + 1 : 0;
    if (poor == MOST_POOR_STEPS && before < 100 * floor) return wh_rests_meanwhile(s, before, has_converged);
    const double dt = s->map.dt;
    if (p.residual < before) wh_steady_follow(s);
    if (was_short) s->horizon *= 3, s->amplification /= 3;
    is_stale = was_short || s->map.dt != dt;
  }
  s->amplification = INFINITY;
  return WHORL_OK;
}
