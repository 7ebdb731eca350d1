/* Holds the flow rate. A step is linear in the force, so the right multiple of the response to a unit force
 * can be added afterwards. The step itself takes an extrapolated force, so that the default tolerances see
 * only the true change of the flow. */
#ifndef WH_FLOW_FLOW_RATE_H
#define WH_FLOW_FLOW_RATE_H

#include "flow/length.h"
#include "flow/pressure.h"

typedef struct {
  wh_flow_rate_settings settings;
  int axis; /* -1 if there is no flow rate */
  wh_equation *velocity;
  wh_pressure *pressure;
  wh_flow_way way;
  wh_real *u, *p;  /* the response of one step to a unit force, */
  double rate;     /* the scheme's for which it holds, */
  double integral; /* and that of its velocity that way */
  int32_t idle;    /* a bit for each of u, v, w and p that is zero in it, as most are in a pipe */
  double force[3]; /* of the last steps, newest first */
} wh_flow_rate;

/* Collective. Registers its state. */
whorl_status wh_flow_rate_create(wh_flow_rate_settings settings, wh_equation *velocity, wh_pressure *pressure,
                                 wh_flow_rate *held);

double wh_flow_rate_guess(const wh_flow_rate *held); /* the force that this step is to apply */

/* The integrals of the new velocity, for its solve to take along. */
wh_cg_rider wh_flow_rate_gauge(wh_flow_rate *held);

/* Collective. After the step's solves, adds the multiple of the response that gives the flow rate. */
whorl_status wh_flow_rate_impose(wh_flow_rate *held, bool is_gauged);

#endif
