/* What the searches share. Their *iteration* is one application of the map, over a *horizon* of many steps.
 * All calls are collective. */
#ifndef WH_SEARCH_SEARCH_H
#define WH_SEARCH_SEARCH_H

#include "flow/map.h"

/* A status that only these functions pass on: the search has been asked to stop. */
#define WH_INTERRUPTED ((whorl_status)100)

#define WH_SAFE_CFL 0.45
#define WH_LOCAL_CFL 0.35 /* for local steps, which bring even the elements at an outflow to their limit */

typedef struct {
  wh_map *map;
  double tolerance;
  double cfl;         /* that is taken to be stable */
  double wave_change; /* the most that a wave which a source drives may turn in a step */
  double filter_rate;
  double longest_step;                /* that the case allows */
  double diffusivity, diffusion_rate; /* the highest of the fields; the second between nodes, in the mean */
  double least_diffusivity; /* of the fields that no flow through the domain renews; may be infinite */
  int32_t iterations, most_iterations;
  const char *method;
  double residual; /* NaN while there is none */
  /* Is called after each iteration. */
  whorl_status (*pulse)(void *data);
  void *data;
} wh_search;

/* Counts an iteration, and tells of it. */
whorl_status wh_search_count(wh_search *search);

static inline bool wh_search_is_spent(const wh_search *search) {
  return search->iterations >= search->most_iterations;
}

/* The longest step that suits the sources of a flow as it is now, and keeps its splitting accurate. */
double wh_accurate_step(const wh_search *search, const wh_flow *flow);

/* That, within the CFL number. */
double wh_stable_step(const wh_search *search, const wh_flow *flow);

/* That CFL number is far below the limit in many flows, so this tries longer steps from `state`, and leaves
 * the longest that has some margin in the map. `room` is three states. */
whorl_status wh_lengthen_step(wh_search *search, const double *state, double longest, double *const room[3]);

/* Takes three more steps, and fails with WHORL_ERR_DIVERGED if they show an unstable scheme, whose fields may
 * stay finite for long. */
whorl_status wh_check_smoothness(wh_map *map, double *const room[3]);

/* The time in which a flow, or else diffusion, crosses the domain. */
double wh_crossing_time(const wh_search *search, const wh_flow *flow);

/* The steps of a first horizon. */
int32_t wh_first_horizon(double crossing_time, double dt);

#endif
