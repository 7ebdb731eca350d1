/* Faults in the physics of a case are refused by name. */
#include "physics/study.h"

#define SOURCE(keys) "fluid.source_terms=[{" keys "}]"
#define MODEL(keys) "simulation_components=[{`type`: `les_model`, " keys "}]"
#define WALL(keys) "fluid.boundary_conditions=[{`type`: `wall_model`, `zone_indices`: [3, 4], " keys "}]"
#define ZONE(keys) "point_zones=[{`name`: `a`, " keys "}]"

static void require_faults(whorl_context *ctx, whorl_status status, size_t count,
                           const char *const rows[][2]) {
  for (size_t n = 0; n < count; n++) {
    const char *const *changes =
        CHANGES(CHANNEL, "numerics.polynomial_order=5",
                "fluid.boundary_conditions=[{`type`: `no_slip`, `zone_indices`: [3, 4]}]", rows[n][0]);
    whorl_simulation *simulation;
    REQUIRE_ERROR(ctx, study_create(ctx, (whorl_simulation_options){0}, changes, &simulation), status,
                  rows[n][1]);
  }
}

static void bad_input_is_named(void **state) {
  static const char *const rows[][2] = {
      {"fluid={`Re`: 10, `rho`: 2}", "case.fluid.rho: Re means a density of 1"},
      {"scalar={}", "case.scalar: the conductivity is required"},
      {"scalar={`Pe`: 1, `cp`: 2}", "case.scalar: give Pe, or lambda and cp"},
      {"scalar={`Pe`: 1, `name`: `p`}", "case.scalar.name: a field needs a name of its own"},
      {"scalars=[{`Pe`: 1}, {`Pe`: 1, `name`: `s_1`}]", "case.scalars[1].name"},
      {"scalar={`Pe`: 1, `initial_condition`: {`type`: `expression`, `value`: `log(y)`}}", "is not finite"},
      {"scalar={`Pe`: 1, `boundary_conditions`: [{`type`: `dirichlet`, `value`: 1, `zone_indices`: [1]}]}",
       "case.scalar.boundary_conditions[0].zone_indices: the mesh has no zone \"1\""},
      {"scalar={`Pe`: 1, `boundary_conditions`: [{`type`: `dirichlet`, `value`: 1, `zone_indices`: [3]},"
       "{`type`: `neumann`, `flux`: 1, `zone_indices`: [`ymin`]}]}",
       "[0].zone_indices: zone 3 (\"ymin\") already has a condition, in entry 1"},
      {"scalar={`Pe`: 1, `alphat`: {`nut_dependency`: true, `nut_field`: `nut`}}",
       "alphat.Pr_t: this key is required"},
      {"scalar={`Pe`: 1, `alphat`: {`nut_dependency`: false, `alphat_field`: `u`}}",
       "no les_model and no scalar"},
      {"fluid.nut_field=nut", "requires full_stress_formulation"},
      {MODEL("`model`: `wale`, `c_s`: 0.1"), "c_s: the constant of wale is c_w"},
      {SOURCE("`type`: `boussinesq`, `g`: [0, 0, 1], `reference_value`: 1"),
       "no scalar named \"temperature\""},
      {SOURCE("`type`: `coriolis`, `omega`: 1"), "source_terms[0]: give one of"},
      {SOURCE(
           "`type`: `brinkman`, `brinkman`: {`limits`: [0, 1]}, `objects`: [{`type`: `point_zone`, `name`: `b`}]"),
       "objects[0].name: case.point_zones has no zone named \"b\""},
      {WALL("`model`: `spalding`, `h_index`: 6"), "h_index: may not exceed the polynomial order, 5"},
      {WALL("`model`: `rough_log_law`, `h_index`: 1"), "z0: rough_log_law requires this key"},
      {WALL("`model`: `rough_log_law`, `h_index`: 1, `z0`: 0.2"), "stopped by 2 warnings"},
      {ZONE("`geometry`: `sphere`, `radius`: 1"),
       "point_zones[0]: the geometry \"sphere\" requires the key center"},
      {ZONE("`geometry`: `combine`, `operator`: `OR`, `subsets`: [{`name`: `a`}]"), "a subset of itself"}};
  require_faults(*state, WHORL_ERR_INPUT, sizeof rows / sizeof *rows, rows);
}

static void what_is_lacking_is_named(void **state) {
  static const char *const rows[][2] = {
      {SOURCE("`type`: `field`"), "does not support \"field\""},
      {SOURCE("`type`: `user`"), "source_terms[0].type: Whorl does not support \"user\""},
      {"fluid.initial_condition.type=user", "initial_condition.type: Whorl does not support \"user\""},
      {SOURCE("`type`: `sponge`, `amplitudes`: [1, 1, 1], `baseflow`: {`value`: [1, 0, 0]}"),
       "give it as a formula"},
      {SOURCE("`type`: `sponge`, `amplitudes`: [1, 1, 1], `baseflow`: {`method`: `field`}"),
       "does not support \"field\""},
      {SOURCE("`type`: `brinkman`, `brinkman`: {`limits`: [0, 1]}, `objects`: [{`type`: `file`}]"),
       "does not support \"file\""}};
  require_faults(*state, WHORL_ERR_UNSUPPORTED, sizeof rows / sizeof *rows, rows);
}

static void a_scalar_that_diverges_is_named(void **state) {
  study s = STUDY(*state, PERIODIC,
                  "scalar={`Pe`: 1, `source_terms`: [{`type`: `expression`, `value`: `log(0.015 - t)`}]}");
  REQUIRE_OK(s.ctx, whorl_simulation_step(s.simulation));
  REQUIRE_ERROR(s.ctx, whorl_simulation_step(s.simulation), WHORL_ERR_DIVERGED,
                "the scalar \"s\" is no longer finite");
  study_finish(&s);
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {SCRATCH_TEST(bad_input_is_named), SCRATCH_TEST(what_is_lacking_is_named),
                                     SCRATCH_TEST(a_scalar_that_diverges_is_named)};
  return TEST_RUN(argc, argv, tests);
}
