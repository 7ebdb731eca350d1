/* What a flow is made of, for the files that carry out flow.h. The parts themselves do not see this. */
#ifndef WH_FLOW_PARTS_H
#define WH_FLOW_PARTS_H

#include "flow/drag.h"
#include "flow/flow_rate.h"
#include "flow/gas.h"
#include "flow/load.h"
#include "sem/cut.h"

/* What a step leaves on the device, to be summed and read at once. */
enum {
  WH_CFL_RATE,
  WH_ENERGY,
  WH_CHANGE,
  WH_BOUNDARY_SUMS,
  WH_STEP_SUMS = WH_BOUNDARY_SUMS + WH_IMPOSE_SUMS
};

struct wh_flow {
  wh_pool pool;
  wh_space *space;
  wh_system system;
  wh_advection advection;
  int32_t scalar_count, model_count;
  wh_equation *velocity, *scalar; /* in one array */
  wh_model *model;
  wh_boundaries boundaries;
  wh_pressure pressure;
  wh_flow_rate flow_rate;
  wh_drag drag;
  wh_property density;
  wh_gas gas;
  struct wh_moving *moving; /* if the mesh moves: see flow/moving.h */
  bool is_stale;            /* fields have been replaced, and the properties have not followed */
  bool expects_jump;
  wh_loads loads;
  wh_flow_state now;
  double eddy_stiffness; /* with an eddy viscosity or a mesh that moves: the largest (viscosity + eddy) diag A
                            / B at listed nodes */
  bool viscous_bears_fp32; /* as in wh_system, for the viscous term of the pressure */
  double *sums;
  struct { /* in FP64, for others; the vectors are made when they are first asked for */
    wh_space space;
    wh_cut *cut;     /* if the mesh has a rotated seam */
    double **values; /* [variable], and then the excess of each equation, if they are in FP32 or cut */
    double *pressure;
    bool *lacks;        /* [field], in a flow of flow/show.h; else NULL */
    const char *source; /* of its state */
  } shown;
  bool has_warned; /* of the rounding of the pressure */
};

/* Of any field but the pressure. */
static inline wh_variable *wh_variable_of(const wh_flow *flow, wh_flow_field field) {
  WH_ASSERT(field != WH_FIELD_P);
  return flow->system.variable + (field < WH_FIELD_P ? 0 : field - WH_FIELD_P);
}

static inline wh_real *wh_vector_of(const wh_flow *flow, wh_flow_field field) {
  if (field == WH_FIELD_P) return flow->pressure.p;
  return wh_field_of(flow->space, wh_newest(wh_variable_of(flow, field)), field < WH_FIELD_P ? field : 0);
}

/* The nodes that others see, in the precision of the step. */
static inline const wh_space *wh_shown_in_step(const wh_flow *flow) {
  return flow->shown.cut ? flow->shown.cut->space : flow->space;
}

/* Refuses a field that a flow of flow/show.h lacks. */
whorl_status wh_flow_require(const wh_flow *flow, wh_flow_field field);

/* The same for all that an equation's diffusivity needs. Properties that vary need every scalar. */
whorl_status wh_flow_require_excess(const wh_flow *flow, const wh_equation *equation);

/* These are collective, and wait for the stream. The first sets the CFL rate and the energy. The second also
 * takes in what else a step has summed, and the third renews the rates if that is due. */
whorl_status wh_flow_measure(wh_flow *flow);
whorl_status wh_flow_measure_step(wh_flow *flow);
whorl_status wh_flow_measure_rates(wh_flow *flow);
whorl_status wh_flow_rate_exchange(wh_flow *flow); /* one of those */

/* The sums of wh_flow_measure_step, for the velocity's solve to take along if no flow rate follows it. */
wh_cg_rider wh_flow_monitor(wh_flow *flow);

/* These follow the fields with the properties: before the scalars' steps, after those, and after the
 * velocity's. */
whorl_status wh_flow_guess_properties(wh_flow *flow, double time);
whorl_status wh_flow_settle_fluid(wh_flow *flow, double time);
whorl_status wh_flow_settle_properties(wh_flow *flow);

/* After a step, decides which terms of the next may be in FP32. */
void wh_flow_choose_precisions(wh_flow *flow);

#endif
