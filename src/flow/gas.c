#include "flow/gas.h"

#include "flow/gas.sweeps.h"
#include "gs/collective.h"
#include "sem/scratch.h"

static bool is_closed(const wh_gas *gas) { return gas->temperature && !gas->boundaries->has_outflow; }

static void show_pressure(const wh_gas *gas, double pressure) {
  wh_affine_set(gas->temperature->system->space,
                (wh_affine_args){.constant = pressure, .y = wh_newest(gas->p0)});
}

whorl_status wh_gas_create(wh_gas_settings settings, wh_equation *scalars, const wh_boundaries *boundaries,
                           wh_gas *gas) {
  if (settings.gas_constant == 0) return WHORL_OK;
  wh_system *system = scalars->system;
  const wh_space *space = system->space;
  *gas = (wh_gas){.temperature = scalars + settings.temperature,
                  .boundaries = boundaries,
                  .p0 = wh_find_variable(system, "p0"),
                  .gas_constant = settings.gas_constant,
                  .pressure = {settings.p0, settings.p0, settings.p0},
                  .expansion = wh_new_vector(space, system->pool, space->type, 1, "expansion"),
                  .source = wh_new_vector(space, system->pool, space->type, 1, "expansion")};
  gas->temperature->material.history = gas->source;
  wh_state_enter(&system->state, "gas");
  wh_state_reals(&system->state, "p0", gas->pressure, 3);
  wh_state_reals(&system->state, "rise", gas->rise, 3);
  wh_state_reals(&system->state, "amount", gas->amount, 3);
  wh_state_reals(&system->state, "first_amount", &gas->first_amount, 1);
  wh_state_leave(&system->state);
  WH_CHECK(wh_agree(system->pool->ctx, system->pool->status));
  show_pressure(gas, settings.p0);
  return WHORL_OK;
}

whorl_status wh_gas_start(wh_gas *gas, bool keeps_mass) {
  if (!is_closed(gas)) return WHORL_OK;
  const wh_space *space = gas->temperature->system->space;
  wh_real *inverse = wh_borrow(space, 1);
  double coldness = 0;
  wh_invert(space, wh_newest(gas->temperature->u), inverse);
  const whorl_status st = wh_integral(space, inverse, &coldness);
  wh_return(space, inverse);
  WH_CHECK(st);
  if (!(coldness > 0 && isfinite(coldness))) return WHORL_OK; /* the density's check will say where */
  const double pressure = keeps_mass ? gas->first_amount / coldness : gas->pressure[0];
  if (!keeps_mass) gas->first_amount = pressure * coldness;
  for (int j = 0; j < 3; j++)
    gas->pressure[j] = pressure, gas->rise[j] = 0, gas->amount[j] = gas->first_amount;
  if (keeps_mass) show_pressure(gas, pressure);
  return WHORL_OK;
}

void wh_gas_expect_jump(const wh_gas *gas, double time) {
  if (gas->temperature) wh_equation_hold_dirichlet(gas->temperature, time);
}

static double extrapolate(const double weight[3], const double history[3]) {
  return history[0] + weight[1] * (history[1] - history[0]) + weight[2] * (history[2] - history[0]);
}

static void push(double history[3], double newest) {
  for (int j = 2; j >= 0; j--) history[j] = j > 0 ? history[j - 1] : newest;
}

/* The rise is not known at the start, and in the first steps holds the start's impulse. */
void wh_gas_before_step(wh_gas *gas) {
  if (!is_closed(gas)) return;
  const wh_system *system = gas->temperature->system;
  double weight[3];
  wh_scheme_interpolate(&system->scheme, (int)fmin(system->scheme.order, fmax(1, (double)system->steps - 1)),
                        0, weight);
  gas->temperature->material.uniform[0] = extrapolate(weight, gas->rise) / gas->temperature->settings.inertia;
  show_pressure(gas, extrapolate(system->scheme.ext, gas->pressure));
  gas->p0->is_guessed = true;
}

/* Else it would cool as it is compressed. */
static whorl_status require_capacity(const wh_gas *gas) {
  const wh_material *m = &gas->temperature->material;
  const double cp = m->capacity.variable ? m->capacity.least : m->fixed_inertia;
  if (cp > gas->gas_constant) return WHORL_OK;
  return wh_fail(
      gas->temperature->system->pool->ctx, WHORL_ERR_INPUT,
      "case.fluid.low_mach.gas_constant: in a closed domain it must be less than the temperature's cp, but %g is not less than %g",
      gas->gas_constant, cp);
}

/* The volume fixes how fast p0 rises, and the mass fixes p0 itself. */
static whorl_status find_pressure(const wh_gas *gas, double *pressure, double *rise) {
  const wh_system *system = gas->temperature->system;
  const wh_space *space = system->space;
  const double *sum = space->host_sums, *bdf = system->scheme.bdf;
  wh_allreduce(space->stream, space->sums, WH_GAS_SUMS, WHORL_OP_ADD);
  WH_CHECK(wh_read_sums(space, WH_GAS_SUMS));
  const double rate = system->scheme.rate, weight[3] = {0, bdf[1] / rate, bdf[2] / rate};
  *pressure = extrapolate(weight, gas->amount) / (sum[WH_GAS_COLDNESS] + sum[WH_GAS_COLD_OUTFLOW] / rate);
  const double softness = space->volume / *pressure - sum[WH_GAS_YIELD] / gas->temperature->settings.inertia;
  *rise = (sum[WH_GAS_EXPANSION] - sum[WH_GAS_OUTFLOW]) / softness;
  return WHORL_OK;
}

/* The first steps have no rise to extrapolate, so the temperature gets the work that they have missed. */
static void make_up_work(const wh_gas *gas, double rise, double time) {
  wh_equation *eq = gas->temperature;
  const wh_space *space = eq->system->space;
  wh_real *inverse = wh_borrow(space, 1);
  wh_invert(space, eq->material.inertia, inverse);
  wh_affine_add(space, (wh_affine_args){.c = {(rise - eq->material.uniform[0]) / eq->system->scheme.rate},
                                        .x = {inverse},
                                        .y = wh_newest(eq->u)});
  wh_return(space, inverse);
  wh_patches_set(&eq->conditions.dirichlet, time, 1, wh_newest(eq->u));
}

static whorl_status compress(wh_gas *gas, double time, wh_gas_args *args) {
  const wh_system *system = gas->temperature->system;
  const wh_space *space = system->space;
  const double inertia = gas->temperature->settings.inertia;
  double pressure, rise;
  WH_CHECK(require_capacity(gas));
  WH_CHECK(find_pressure(gas, &pressure, &rise));
  if (system->steps < 4) {
    make_up_work(gas, args->rise = rise / inertia, time);
    WH_SWEEP(space, WHORL_FLOAT64, heating, *args);
    WH_CHECK(find_pressure(gas, &pressure, &rise));
  }
  push(gas->pressure, pressure);
  push(gas->amount, pressure * space->host_sums[WH_GAS_COLDNESS]);
  push(gas->rise, rise);
  args->rise = rise / inertia;
  args->squeeze = rise / pressure;
  show_pressure(gas, pressure);
  gas->p0->is_guessed = false;
  return WHORL_OK;
}

/* The material derivative that the temperature's step has found is the heat that it has taken in, with all
 * its sources and fluxes. So no second derivative is needed. */
whorl_status wh_gas_expand(wh_gas *gas, double time) {
  if (!gas->temperature) return WHORL_OK;
  const wh_equation *eq = gas->temperature;
  const wh_space *space = eq->system->space;
  const wh_impose_args *boundary = &gas->boundaries->args;
  wh_gas_args args = {.on = space->on_nodes,
                      .temperature = wh_newest(eq->u),
                      .inertia = eq->material.inertia,
                      .mass = space->mass,
                      .rate = eq->system->scheme.rate,
                      .rise = eq->material.uniform[0],
                      .nodes = is_closed(gas) ? boundary->nodes : NULL,
                      .values = boundary->values,
                      .slots = boundary->slots,
                      .frame = space->mesh_velocity,
                      .history = gas->source,
                      .expansion = gas->expansion};
  WH_SWEEP(space, WHORL_FLOAT64, heating, args);
  if (is_closed(gas)) WH_CHECK(compress(gas, time, &args));
  WH_SWEEP(space, WHORL_FLOAT64, compression, args);
  return WHORL_OK;
}
