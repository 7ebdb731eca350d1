/* A displacement that formulas give, as a sum of a few fixed shapes with weights that follow time.
 *
 * The shapes are what is left of the formulas at sampled times, and the weights come from their values at one
 * node for each shape (empirical interpolation: Barrault, Maday, Nguyen and Patera, C. R. Math. 339, 2004).
 * So a step evaluates no formula in the volume, and each shape of a wall is extended into it only once. Every
 * step checks the sum, and new shapes are found when it no longer fits. Calls are collective. */
#ifndef WH_MOTION_MODES_H
#define WH_MOTION_MODES_H

#include "motion/driver.h"
#include "motion/modes.sweeps.h"
#include "sem/space.h"

/* From which the shapes are found. */
typedef struct {
  double time, span; /* that are sampled */
  double step;       /* or 0 if it is not known */
  double is_tight;   /* not 0 if a longer span had too many shapes */
} wh_mode_plan;

typedef struct {
  const wh_space *space;
  wh_pool *pool;
  const wh_driver *const *driver; /* by group */
  const double *first;            /* on the host, as wh_node_positions gives them */
  int32_t count;                  /* of the nodes that the formulas move, */
  const int32_t *node, *group;    /* which are all if these are NULL; on the host */
  double start;                   /* of the run */
  /* The rest is set by wh_modes_create. */
  wh_trace_args args;
  double size; /* the largest coordinate */
  wh_mode_plan plan;
  int modes;
  double *mode[WH_MOST_MODES];
  struct wh_pivot {
    double at[3], group, axis;
    double value[WH_MOST_MODES]; /* of the shapes up to its own */
  } pivot[WH_MOST_MODES];
} wh_modes;

whorl_status wh_modes_create(wh_modes *modes, int32_t groups);

wh_mode_sum wh_modes_at(const wh_modes *modes, double time); /* Local. */

/* Local. Leaves this rank's WH_TRACE_SUMS on the device. Unless it is thorough, it tries only the listed
 * nodes. */
void wh_modes_check(const wh_modes *modes, double time, bool is_thorough, double *sums);
bool wh_modes_fit(const wh_modes *modes, const double sums[WH_TRACE_SUMS],
                  double step); /* from those of all ranks */

/* Local, and alike on all ranks. Fails if the displacement has jumped in the step up to this time. */
whorl_status wh_modes_check_course(const wh_modes *modes, double time, double step);

/* Tries for all the shapes that the run will need, at far times. */
whorl_status wh_modes_foresee(wh_modes *modes, double time);

/* These find new shapes, which are zero at other nodes: for the steps from this time on, or as a plan says.
 */
whorl_status wh_modes_renew(wh_modes *modes, double time, double step);
whorl_status wh_modes_follow(wh_modes *modes, wh_mode_plan plan);

#endif
