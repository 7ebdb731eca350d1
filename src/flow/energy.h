/* What only the flow knows of its budget of kinetic energy. These calls come between steps, take no memory of
 * the device, and change nothing that a step depends on. */
#ifndef WH_FLOW_ENERGY_H
#define WH_FLOW_ENERGY_H

#include "flow/flow.h"

/* Means over the volume, for a unit of mass. */
typedef struct {
  bool is_known;       /* it is not until steps have left the start behind */
  double change;       /* of |u|^2 / 2, in unit time, */
  double doubt;        /* and how far that may be off */
  double work;         /* of the sources, and of the force that holds a flow rate */
  double acceleration; /* the root mean square of du/dt */
} wh_energy_rates;

/* Collective. A flow that `is_steady` needs no earlier levels. */
whorl_status wh_flow_energy_rates(wh_flow *flow, bool is_steady, wh_energy_rates *rates);

/* The rest is local. */

/* Copies a field's vector to the host. The pressure is divided by the density, and may differ by a constant
 * from what others see. */
whorl_status wh_flow_download(const wh_flow *flow, wh_flow_field field, double *values);

/* Whether the kinematic viscosity varies, or has an eddy viscosity beside it; and then those two, on the
 * host. */
bool wh_flow_has_viscosities(const wh_flow *flow);
whorl_status wh_flow_download_viscosities(const wh_flow *flow, double *own, double *eddy);

bool wh_flow_has_model(const wh_flow *flow); /* that gives the eddy viscosity */

#endif
