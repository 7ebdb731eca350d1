/* An ideal gas at a low Mach number: its expansion, and its thermodynamic pressure p0. docs/numerics.md has
 * the equations. All calls are collective, and do nothing if the flow is no gas. */
#ifndef WH_FLOW_GAS_H
#define WH_FLOW_GAS_H

#include "flow/boundary.h"
#include "flow/settings.h"

typedef struct {
  wh_equation *temperature; /* NULL if there is no gas */
  const wh_boundaries *boundaries;
  wh_variable *p0; /* the same at all nodes */
  double gas_constant;
  /* Of the last steps, newest first: p0, its rate of change, and the mass times the gas constant. */
  double pressure[3], rise[3], amount[3];
  double first_amount;
  wh_real *expansion;
  wh_real *source; /* after the temperature's step: the expansion's term in the pressure equation */
} wh_gas;

/* Once the temperature is complete. Registers the state. */
whorl_status wh_gas_create(wh_gas_settings settings, wh_equation *scalars, const wh_boundaries *boundaries,
                           wh_gas *gas);

/* Forgets the past. With `keeps_mass` a closed domain takes the p0 at which it holds its first mass. */
whorl_status wh_gas_start(wh_gas *gas, bool keeps_mass);

/* Before a step in which the temperature's Dirichlet values jump to those of this time. Else the gas at their
 * nodes would expand within the step, however short, and leave vorticity that grows as 1 / dt. */
void wh_gas_expect_jump(const wh_gas *gas, double time);

/* Extrapolates p0 and its work to the end of the step. */
void wh_gas_before_step(wh_gas *gas);

/* After the temperature's step, once the Dirichlet velocities are those of its end. */
whorl_status wh_gas_expand(wh_gas *gas, double time);

#endif
