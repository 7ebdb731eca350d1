/* The public functions on fields, the callbacks, and the state that a resumed run needs. */
#include "physics/study.h"

#include <stdlib.h>
#include <string.h>

/* Poiseuille flow, half driven by the pressure and half by a force, that carries s = y^2 + t. */
#define BY_USER                                                                                              \
  "mesh.box.periodic=[false, false, true]", "fluid.initial_condition={`type`: `user`}",                      \
      "fluid.source_terms=[{`type`: `user`}]",                                                               \
      "fluid.boundary_conditions=[{`type`: `no_slip`, `zone_indices`: [3, 4]},"                              \
      "{`type`: `user_velocity`, `zone_indices`: [1]}, {`type`: `user_pressure`, `zone_indices`: [2]}]",     \
      "scalar={`Pe`: 10, " TIGHT                                                                             \
      ", `initial_condition`: {`type`: `user`}, `source_terms`: [{`type`: `user`}],"                         \
      "`boundary_conditions`: [{`type`: `user_dirichlet`, `zone_indices`: [1, 4]}]}"

typedef struct {
  whorl_context *ctx;
  double fails_from; /* on the rank that has the origin */
} user;

static int solution(void *data, const whorl_request *r, double *values) {
  const user *u = data;
  if (r->zone_name && !strcmp(r->field, "p")) REQUIRE(r->zone_label == 2 && !strcmp(r->zone_name, "xmax"));
  for (size_t i = 0; i < r->count; i++) {
    if (r->time >= u->fails_from && r->x[i] + r->y[i] < 0.1) return 7;
    if (*r->field == 'u') values[i] = r->y[i] * (1 - r->y[i]);
    if (*r->field == 'p') values[i] = 3 * r->time;
    if (*r->field == 's') values[i] = r->y[i] * r->y[i] + r->time;
  }
  return 0;
}

static int source(void *data, const whorl_request *r, double *values) {
  (void)data;
  for (size_t i = 0; i < r->count && strchr("us", *r->field); i++) values[i] = *r->field == 'u' ? 0.1 : 0.8;
  return 0;
}

static int source_on_device(void *data, const whorl_request *r, double *values) {
  whorl_context *ctx = ((const user *)data)->ctx;
  double *host = calloc(r->count, sizeof *host);
  REQUIRE(host && source(data, r, host) == 0);
  REQUIRE_OK(ctx, whorl_copy_async(r->stream, values, host, r->count * sizeof *host));
  REQUIRE_OK(ctx, whorl_stream_synchronize(r->stream));
  free(host);
  return 0;
}

static whorl_simulation_options options_of(user *u) {
  return (whorl_simulation_options){
      .start = solution, .boundary = solution, .source = source, .callback_data = u};
}

static void callbacks_give_the_start_the_boundaries_and_the_sources(void **state) {
  user u = {*state, INFINITY};
  study s = study_start(*state, options_of(&u), CHANGES(BY_USER));
  study_advance(&s, 4);
  REQUIRE_NEAR(study_velocity_error(&s, "y*(1 - y)", "0", "0"), 0, 1e-10);
  REQUIRE_NEAR(study_error(&s, "p", "3*t + 0.1*(1 - x)"), 0, 1e-9);
  REQUIRE_NEAR(study_error(&s, "s", "y^2 + t"), 0, 1e-10);
  study_finish(&s);
}

static void a_callback_may_work_on_the_device(void **state) {
  user u = {*state, INFINITY};
  const whorl_simulation_options options = {
      .source = source_on_device, .callback_data = &u, .callbacks_on_device = 1};
  study s = study_start(*state, options,
                        CHANGES(PERIODIC, "fluid.velocity_solver.weighted_tolerance=1e-13",
                                "fluid.source_terms=[{`type`: `user`}]"));
  study_advance(&s, 3);
  REQUIRE_NEAR(study_velocity_error(&s, "0.1*t", "0", "0"), 0, 1e-12);
  study_finish(&s);
}

static void a_missing_or_failing_callback_stops_all_ranks(void **state) {
  whorl_context *ctx = *state;
  user u = {ctx, 0};
  whorl_simulation_options options = options_of(&u);
  whorl_simulation *simulation;
  REQUIRE_ERROR(ctx, study_create(ctx, options, CHANGES(BY_USER), &simulation), WHORL_ERR_ARGUMENT,
                "the callback for \"u\" returned 7 at time 0");
  u.fails_from = 0.015;
  study s = study_start(ctx, options, CHANGES(BY_USER));
  study_advance(&s, 1);
  REQUIRE_ERROR(ctx, whorl_simulation_step(s.simulation), WHORL_ERR_ARGUMENT, "returned 7 at time 0.02");
  study_finish(&s);
  options.boundary = NULL;
  REQUIRE_ERROR(ctx, study_create(ctx, options, CHANGES(BY_USER), &simulation), WHORL_ERR_UNSUPPORTED,
                "boundary_conditions[1].type: Whorl does not support \"user_velocity\"");
}

/* Values without a weight are wrong, and must be ignored. */
static void write_uniform(study *s, const char *field, double value) {
  for (size_t i = 0; i < s->count; i++) s->values[i] = s->weight[i] > 0 ? value : -99;
  REQUIRE_OK(s->ctx, whorl_simulation_write(s->simulation, field, s->values));
}

static void a_run_goes_on_from_the_fields_that_were_written(void **state) {
  study s =
      STUDY(*state, PERIODIC, "fluid.rho=2", "fluid.source_terms=[{`type`: `constant`, `values`: [0, 1, 0]}]",
            "scalar={`Pe`: 1}", "simulation_components=[{`type`: `les_model`, `model`: `vreman`}]");
  study_advance(&s, 3);
  write_uniform(&s, "v", 2);
  write_uniform(&s, "s", 5);
  REQUIRE_NEAR(study_integral(&s, "s"), 5, 1e-12);
  REQUIRE_ERROR(s.ctx, whorl_simulation_write(s.simulation, "nut", s.values), WHORL_ERR_ARGUMENT,
                "cannot be written");
  REQUIRE_ERROR(s.ctx, whorl_simulation_read(s.simulation, "T", s.values), WHORL_ERR_ARGUMENT,
                "no field named \"T\"");
  REQUIRE_ERROR(s.ctx, whorl_simulation_read(s.simulation, "u", NULL), WHORL_ERR_ARGUMENT, "is NULL");
  if (s.count > 0) s.values[0] = NAN;
  REQUIRE_ERROR(s.ctx, whorl_simulation_write(s.simulation, "v", s.values), WHORL_ERR_ARGUMENT,
                "not all finite");
  study_advance(&s, 3);
  REQUIRE_NEAR(study_velocity_error(&s, "0", "2 + t - 0.03", "0"), 0, 1e-11);
  REQUIRE_NEAR(study_error(&s, "s", "5"), 0, 1e-11);
  study_finish(&s);
}

#define LES                                                                                                            \
  CHANNEL, "numerics.polynomial_order=5", "fluid.full_stress_formulation=true", "fluid.nut_field=nut",                 \
      "fluid.velocity_solver=null", "fluid.pressure_solver=null",                                                      \
      START("`1 + sin(2*pi*z)`, 0, `sin(2*pi*x)*y`"),                                                                  \
      "simulation_components=[{`type`: `les_model`, `model`: `vreman`}]",                                              \
      "fluid.boundary_conditions=[{`type`: `wall_model`, `model`: `spalding`, `h_index`: 1, `zone_indices`: [3, 4]}]", \
      "fluid.source_terms=[{`type`: `boussinesq`, `g`: [0, -1, 0], `reference_value`: 1}]",                            \
      "scalar={`Pe`: 50, `initial_condition`: {`type`: `expression`, `value`: `cos(2*pi*x)`},"                         \
      "`boundary_conditions`: [{`type`: `dirichlet`, `zone_indices`: [3], `value`: 1}]}"

static void a_resumed_run_repeats_the_bits(void **state) {
  const whorl_simulation_options kept = {.output_directory = "."};
  study s = study_start(*state, kept, CHANGES(LES));
  study_advance(&s, 4);
  REQUIRE_OK(s.ctx, whorl_simulation_checkpoint(s.simulation, 1));
  const double nut = study_integral(&s, "nut");
  study_advance(&s, 2);
  const double scalar = study_integral(&s, "s"), energy = whorl_simulation_progress(s.simulation)->energy;
  study_finish(&s);
  s = study_start(*state, kept, CHANGES(LES));
  REQUIRE(whorl_simulation_progress(s.simulation)->step == 4 && study_integral(&s, "nut") == nut);
  study_advance(&s, 2);
  REQUIRE(study_integral(&s, "s") == scalar && whorl_simulation_progress(s.simulation)->energy == energy);
  study_finish(&s);
  REQUIRE_ERROR(s.ctx,
                study_create(s.ctx, kept, CHANGES(LES, "simulation_components[0].c=0.1"), &s.simulation),
                WHORL_ERR_INPUT, "les_model");
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {SCRATCH_TEST(callbacks_give_the_start_the_boundaries_and_the_sources),
                                     SCRATCH_TEST(a_callback_may_work_on_the_device),
                                     SCRATCH_TEST(a_missing_or_failing_callback_stops_all_ranks),
                                     SCRATCH_TEST(a_run_goes_on_from_the_fields_that_were_written),
                                     SCRATCH_TEST(a_resumed_run_repeats_the_bits)};
  return TEST_RUN(argc, argv, tests);
}
