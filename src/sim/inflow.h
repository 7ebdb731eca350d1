/* An incompressible fluid cannot collect anywhere. These look for that before a run and during it. */
#ifndef WH_SIM_INFLOW_H
#define WH_SIM_INFLOW_H

#include "archive/archive.h"
#include "sim/case.h"

/* Collective. The volume that the given velocities let in per unit time, at the start. Warns if that is not
 * zero at some time of the run although no boundary is open, and then sets *warned. */
double wh_check_inflow(const wh_case *c, const wh_mesh *mesh, bool *warned);

/* Each warning is given once by a process. */
typedef struct {
  bool of_inflow, of_balance, of_entry, of_guard;
  double most_crossing, most_speed; /* so far, since a flow that pulses passes through zero */
  double limit;                     /* on a variable step, which a viscous flow may need to keep its mass */
  double weighed;                   /* the step when that was last measured */
} wh_mass_watch;

/* Collective. After each step. `splitting` is the estimate of that error, and only names a cause. */
whorl_status wh_watch_mass(wh_mass_watch *watch, const wh_case *c, wh_flow *flow, const wh_clock *clock,
                           double splitting);

void wh_mass_watch_archive(wh_mass_watch *watch, wh_archive *archive);

#endif
