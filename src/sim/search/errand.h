/* A call of whorl_search. All functions are collective. */
#ifndef WH_SIM_SEARCH_ERRAND_H
#define WH_SIM_SEARCH_ERRAND_H

#include "search/search.h"
#include "sim/run.h"
#include <whorl/search.h>

typedef struct {
  whorl_simulation sim;
  whorl_search_options options;
  wh_search search;
  whorl_search_progress progress;
  double time; /* at which the case's formulas are taken */
} wh_errand;

whorl_status wh_find_steady_state(wh_errand *errand);
whorl_status wh_find_stability(wh_errand *errand);

/* Makes sim.flow from the initial condition. `folder` may be NULL. */
whorl_status wh_errand_start(wh_errand *errand, const wh_folder *folder);

/* Tells the search how fast the case's fields diffuse. */
void wh_errand_take_diffusivities(wh_errand *errand);

/* Once it has its folder. */
void wh_errand_begin(wh_errand *errand);

/* After an iteration: tells the caller, and gives WH_INTERRUPTED if the search is to stop. Has `keep` save
 * the search then, and whenever a checkpoint is due. */
whorl_status wh_errand_pulse(wh_errand *errand, whorl_status (*keep)(void *data), void *data);

void wh_errand_finish(wh_errand *errand); /* tells the caller */

/* Collective. For a base flow that enters through an open boundary. */
whorl_status wh_warn_of_backflow(const wh_errand *e);

#endif
