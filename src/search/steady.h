/* Finds a state that the map leaves as it is. It takes turns between marching towards one, and Newton's
 * method, unless the map has local steps. docs/stability.md says how. All calls are collective. */
#ifndef WH_SEARCH_STEADY_H
#define WH_SEARCH_STEADY_H

#include "search/krylov.h"
#include "search/search.h"

typedef struct {
  wh_search *search;
  wh_map map;
  wh_pool pool;
  wh_krylov *krylov;
  double *x, *change; /* the state, and what the map adds to it */
  double *trial, *other, *mean;
  /* With x, this is what a checkpoint keeps. */
  int32_t horizon;      /* in steps; 0 before the start */
  int32_t rounds;       /* of marching that Newton's method has ended in vain */
  bool is_near;         /* enough for Newton's method, or to keep the local steps */
  double amplification; /* of the residual to the error, as the steps of that have shown */
} wh_steady;

/* Borrows both. Release it whether or not this fails. */
whorl_status wh_steady_create(wh_search *search, wh_flow *flow, double time, wh_steady *steady);
void wh_steady_release(wh_steady *steady); /* Accepts a zeroed one. */

/* Leaves the flow in the steady state. `first_step` is for the initial condition, which may be rough. Fails
 * with WHORL_ERR_DIVERGED if the iterations are spent. */
whorl_status wh_steady_find(wh_steady *steady, double first_step);

/* In place of that: the share by which the flow would change, at its present rate, while it crosses the
 * domain. Of the scalars, only those in `relevant` count. */
whorl_status wh_steady_drift(wh_steady *steady, const wh_map *relevant, double *drift);

void wh_steady_archive(wh_steady *steady, struct wh_archive *archive);

/* For the methods. */

/* Keeps the step, and the duration of the horizon, unless the flow as it is now calls for another. */
void wh_steady_follow(wh_steady *steady);

/* Gives the fields new units if they have grown, and converts the states. */
void wh_steady_rescale(wh_steady *steady);

/* An error that only diffusion removes may hide under the residual of faster ones. It is then up to this many
 * times as large. */
double wh_hidden_amplification(const wh_steady *steady);

/* A horizon may be a whole period of an oscillation. Spoils `other`. */
whorl_status wh_rests_meanwhile(wh_steady *steady, double residual, bool *rests);

whorl_status wh_settle(wh_steady *steady, bool *has_converged); /* with local steps, in place of the others */
whorl_status wh_march(wh_steady *steady);
whorl_status wh_newton(wh_steady *steady, bool *has_converged);

#endif
