#include "physics/models/rans.h"

#include "base/c_locale.h"
#include "equation/equation.h"
#include "equation/follow.h"
#include "equation/inputs.h"
#include "mesh/parts.h"
#include "physics/models/rans.elements.h"
#include "physics/models/rans.sweeps.h"
#include "sem/assemble.h"
#include "sem/rotate.h"
#include "sem/scratch.h"
#include <stdio.h>

typedef struct {
  int closure;
  double intensity, viscosity_ratio, bulk_velocity; /* for the start */
  wh_equation *equation[2];                         /* of k and tau */
  wh_variable diffusion[2];
  wh_real *width;
} rans;

static whorl_status read_model(const wh_entry *entry, wh_model *self) {
  json_object *held = wh_member(wh_member(entry->reader->checked->root, "fluid"), "flow_rate_force");
  *(rans *)self->own =
      (rans){.closure = wh_text_is(entry->json, "model", "k-tau") ? WH_K_TAU
                        : wh_text_is(entry->json, "model", "sst") ? WH_SST
                                                                  : WH_DDES,
             .intensity = wh_number(entry->json, "intensity"),
             .viscosity_ratio = wh_number(entry->json, "viscosity_ratio"),
             .bulk_velocity = wh_flag(held, "use_averaged_flow") ? wh_number(held, "value") : 0};
  self->field = "nut";
  return WHORL_OK;
}

/* The longest edge over the order, and then ones to count the copies of a node. */
static void largest_spacing(const wh_space *space, int32_t element, double *values) {
  const wh_element *e = &space->mesh->element[element];
  const int nq = space->reference.nq, nodes = nq * nq * nq;
  double longest = 0;
  for (int n = 0; n < 8 * (3 - space->mesh->is_plane); n++)
    longest = fmax(longest, wh_distance(e->corner[n % 8], e->corner[n % 8 ^ 1 << n / 8]));
  for (int n = 0; n < 3 * nodes; n++) values[n] = n < nodes ? longest / (nq - 1) : 1;
}

static whorl_status create(wh_model *self) {
  wh_system *system = self->system;
  const wh_space *space = system->space;
  rans *own = self->own;
  for (int n = 0; n < 2; n++) {
    wh_equation *eq = own->equation[n] =
        self->equation + (wh_find_variable(system, n ? "tau" : "k") - system->variable);
    wh_real **const vector[] = {own->diffusion[n].level, &eq->material.supply, &eq->material.sink};
    own->diffusion[n] = (wh_variable){.name = self->field, .components = 1};
    for (int v = 0; v < 3; v++)
      *vector[v] = wh_new_vector(space, system->pool, space->type, 1, "terms of k and tau");
    eq->eddy = &own->diffusion[n];
  }
  if (own->closure == WH_DDES)
    own->width = wh_new_vector(space, system->pool, space->type, 1, "filter width");
  WH_CHECK(wh_agree(system->pool->ctx, system->pool->status));
  if (!own->width) return WHORL_OK;
  WH_CHECK(wh_mean_of_elements(space, largest_spacing, own->width));
  return wh_follow_mass(system, space->mesh->is_plane ? 0.5 : 1.0 / 3, own->width);
}

static wh_closed_equation closed(const rans *own, int n) {
  const wh_equation *eq = own->equation[n];
  return (wh_closed_equation){wh_newest(eq->u), eq->material.supply, eq->material.sink,
                              wh_newest(&own->diffusion[n])};
}

static void before_step(const wh_model *self, bool velocity_is_frozen) {
  const wh_space *space = self->system->space;
  const rans *own = self->own;
  const wh_equation *velocity = self->equation;
  const wh_elements on = space->on_elements[space->type];
  (void)velocity_is_frozen;
  wh_profile_phase(space->pool.ctx->profile, "eddy viscosity");
  const int shears = own->width ? 2 : 1;
  wh_real *sums = wh_borrow(space, shears);
  wh_shear_args shear = {.on = on, .u = wh_newest(velocity->u), .y = space->split};
  WH_ASSEMBLE_FROM(space, space->type, shears, shear, shear, {shear.u, 3});
  wh_add_copies(space, shears, sums);
  wh_closure_args args = {.on = space->on_nodes,
                          .split = space->split,
                          .mass = space->mass,
                          .distance = wh_newest(wh_find_variable(self->system, "wall_distance")),
                          .shear = sums,
                          .width = own->width,
                          .viscosity = velocity->settings.diffusivity,
                          .dynamic = wh_property_values(&velocity->material.conductivity),
                          .density = velocity->settings.inertia,
                          .inertia = velocity->material.inertia,
                          .k = closed(own, 0),
                          .tau = closed(own, 1),
                          .eddy = wh_newest(self->values)};
  args.on.variant = own->closure;
  args.pace = self->system->is_stepping ? 0.3 / self->system->scheme.dt[0] : 0;
  wh_fronts_args fronts = {.on = on, .k = args.k.s, .tau = args.tau.s, .y = space->split};
  WH_ASSEMBLE_SCALARS(space, space->type, fronts, fronts);
  WH_SWEEP(space, space->type, closure, args);
  wh_return(space, sums);
}

/* Gives a scalar that is nowhere positive the values of a formula. */
static whorl_status seed(wh_system *system, wh_variable *variable, const char *text) {
  wh_pool pool = {.ctx = system->pool->ctx};
  double largest;
  WH_CHECK(wh_largest_of(system->space, wh_newest(variable), 0, &largest));
  if (largest > 0) return WHORL_OK;
  wh_formula *formula;
  WH_CHECK(
      wh_agree(pool.ctx, wh_formula_compile_named(pool.ctx, text, NULL, 0, wh_any_field(), "", &formula)));
  const wh_given given = wh_make_given(&pool, formula, NULL, NULL, NULL, NULL);
  wh_formula_destroy(formula);
  whorl_status st;
  WH_TRY(wh_agree(pool.ctx, pool.status));
  wh_evaluate_with_inputs(&given, wh_all_points(system), system->time,
                          (wh_formula_results){.value = wh_newest(variable)});
  st = wh_agree(pool.ctx, whorl_stream_synchronize(system->space->stream));
done:
  wh_pool_free(&pool);
  return st;
}

static whorl_status square_force(const wh_model *self, double *square) {
  const wh_space *space = self->system->space;
  wh_real *force = wh_borrow(space, 3);
  wh_zero_vector(space, 3, force);
  wh_sources_add_at_end(&self->equation->explicit_part.sources, self->system->time, force);
  wh_divide_by_mass(space, force, force);
  const whorl_status st = wh_mean_square(space, force, square);
  wh_return(space, force);
  return st;
}

/* The speed that the flow has or is given. At rest it is that of a turbulent channel under its force, or
 * else that of a Reynolds number of 100. */
static whorl_status find_speed(const wh_model *self, double *speed) {
  const rans *own = self->own;
  const wh_space *space = self->system->space;
  double square, push = 0, depth;
  WH_CHECK(wh_mean_square(space, wh_newest(self->equation->u), &square));
  WH_CHECK(wh_largest_of(space, wh_newest(wh_find_variable(self->system, "wall_distance")), 0, &depth));
  depth = fmin(depth, wh_cell_size(space, 1));
  *speed = fmax(*speed, fmax(sqrt(square), fabs(own->bulk_velocity)));
  if (*speed == 0) WH_CHECK(square_force(self, &push));
  *speed =
      fmax(*speed, fmax(20 * sqrt(sqrt(push) * depth), 100 * self->equation->settings.diffusivity / depth));
  return WHORL_OK;
}

/* Any small seed grows where the flow is turbulent, but one far too small does so late, and behind a front.
 */
static whorl_status start(const wh_model *self, double speed) {
  const rans *own = self->own;
  const double viscosity = self->equation->settings.diffusivity;
  WH_CHECK(find_speed(self, &speed));
  const double k = 1.5 * pow(own->intensity * speed, 2), ambient = own->viscosity_ratio * viscosity;
  char text[2][160];
  locale_t previous = wh_enter_c_locale();
  snprintf(text[0], sizeof *text, "%.17g/(1 + %.17g/wall_distance^2)", k, 100 * viscosity * viscosity / k);
  snprintf(text[1], sizeof *text, "1/(%.17g + %.17g/wall_distance^2)", k / ambient, WH_WALL_TAU * viscosity);
  wh_leave_c_locale(previous);
  for (int n = 0; n < 2; n++) WH_CHECK(seed(self->system, own->equation[n]->u, text[n]));
  before_step(self, false);
  return WHORL_OK;
}

const wh_model_type wh_rans_model = {.key = {"rans"},
                                     .size = sizeof(rans),
                                     .is_written = true,
                                     .read = read_model,
                                     .create = create,
                                     .start = start,
                                     .before_step = before_step};
