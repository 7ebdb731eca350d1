/* The source terms of one equation at work. All calls are collective. */
#ifndef WH_EQUATION_SOURCES_H
#define WH_EQUATION_SOURCES_H

#include "equation/source.h"

/* One over the time in which the explicit terms of each kind act, and the title of the fastest. */
typedef struct {
  double rate[WH_STIFFNESS_KINDS];
  const char *title[WH_STIFFNESS_KINDS];
} wh_source_rates;

typedef struct wh_sources {
  wh_system *system;
  int32_t count;
  wh_active_source *active;
} wh_sources;

/* Each is made from `pattern`, which has the members that tell of the equation. */
whorl_status wh_sources_create(wh_active_source pattern, int32_t count, const wh_source *source,
                               wh_sources *sources);
void wh_sources_release(const wh_sources *sources); /* Accepts a zeroed one. */

/* For the step that ends at `time`, of the terms that go with advection. The first sums their decay_per_cfl.
 */
double wh_sources_decay_per_cfl(const wh_sources *sources, double time);
void wh_sources_add_to_advection(const wh_sources *sources, double time, const wh_real *velocity,
                                 const wh_real *u);

/* For the step that ends at `time`. The fields of `to` are `stride` apart. */
bool wh_sources_act_at_start(const wh_sources *sources, double time);
void wh_sources_add_at_start(const wh_sources *sources, double time, size_t stride, wh_real *to);
bool wh_sources_act_at_end(const wh_sources *sources, double time);
void wh_sources_add_at_end(const wh_sources *sources, double time, wh_real *rhs);

/* Between steps. Renews the rates that may have changed; that of waves only if `all`, or if a term has
 * switched. */
whorl_status wh_sources_rate(const wh_sources *sources, bool all, wh_source_rates *rates);

#endif
