#include "support/scratch.h"

#include "io/mesh_file.h"
#include "physics/lists.h"
#include "sim/first_step.h"
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define SETTINGS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* In these texts ` stands for a double quote. */
#define MESH                                                                                                 \
  "`mesh`: {`box`: {`x`: [0, 2], `y`: [0, 1], `z`: [0, 1], `elements`: [2, 1, 1], `periodic`: [false, false, true]}}"
static const char channel[] =
    "{`case`: {" MESH ", `time`: {`end_time`: 2}, `fluid`: {`Re`: 50, `boundary_conditions`: ["
    "{`type`: `velocity_value`, `value`: [1, 2, 3], `zone_indices`: [`xmin`]},"
    "{`type`: `outflow+dong`, `velocity_scale`: 3, `zone_indices`: [2]},"
    "{`type`: `no_slip`, `zone_indices`: [3, `ymax`]}]}}}";

static char warnings[8192];

static void keep_warning(void *user, whorl_log_level level, const char *message) {
  (void)user;
  const size_t used = strlen(warnings);
  if (level == WHORL_LOG_WARNING) snprintf(warnings + used, sizeof warnings - used, "%s\n", message);
}

static char *with_quotes(const char *text, char copy[1024]) {
  snprintf(copy, 1024, "%s", text);
  for (char *tick = copy; (tick = strchr(tick, '`'));) *tick = '"';
  return copy;
}

static whorl_status try_case(whorl_context *ctx, const char *text, const char *const *settings, wh_case **c) {
  char copy[8][1024];
  const char *quoted[8];
  int count = 0;
  scratch_write(ctx, "a.json", with_quotes(text, copy[0]));
  for (; settings && settings[count]; count++) quoted[count] = with_quotes(settings[count], copy[count]);
  ctx->log = keep_warning;
  *warnings = '\0';
  return wh_case_read(ctx, "a.json", quoted, count, c);
}

static wh_case *read_case(whorl_context *ctx, const char *text, const char *const *settings) {
  wh_case *c;
  REQUIRE_OK(ctx, try_case(ctx, text, settings, &c));
  return c;
}

static double value_at(const wh_formula *formula, double x, double y, double z) {
  return wh_formula_value(formula, (double[]){x, y, z}, 0);
}

static void fills_in_defaults(void **state) {
  wh_case *c = read_case(*state, channel, NULL);
  const wh_flow_settings *flow = &c->flow;
  REQUIRE(flow->order == 7 && flow->time_order == 3 && flow->dealias_points == 12 && flow->substep_cfl == 0);
  REQUIRE(flow->velocity.diffusivity == 0.02 && !flow->velocity.initial[0] && !flow->velocity.filter.modes &&
          !flow->flow_rate.direction);
  REQUIRE(flow->pressure_solver.max_iterations == 800 && flow->velocity.solver.max_iterations == 1000);
  REQUIRE(flow->pressure_solver.absolute_tolerance == 0 && flow->pressure_solver.weighted_tolerance == 0);
  REQUIRE(flow->pressure_solver.projection_size < 0 && !flow->pressure_solver.iterative);
  REQUIRE(c->clock.fixed_step == 0 && c->clock.target_cfl == 0.4 && isinf(c->clock.max_step));
  REQUIRE(c->output.schedule.kind == WH_ONCE && c->output.at_end && !c->output.is_double && !*warnings);
  wh_case_destroy(c);
}

static void takes_lenient_json(void **state) {
  wh_case *c = read_case(
      *state,
      "\xEF\xBB\xBF// it's a `title\r\n{`version`: 1.0, `case`: { # one\r\n" MESH ", ! two\r\n"
      "`output_directory`: `a//b#c!\\``, / three\n /* four\n */"
      "`time`: {`start_time`: -.5, `end_time`: 5., `timestep`: 1d-3,},"
      "`numerics`: {`polynomial_order`: 4.0, `time_order`: +2},"
      "`fluid`: {`rho`: 1.0, `mu`: `0.25`, `initial_condition`: {`type`: `uniform`, `value`: [1, `2.5`, 3.D0,],},},}} // end",
      NULL);
  REQUIRE(c->clock.start == -0.5 && c->clock.end == 5 && c->clock.fixed_step == 1e-3);
  REQUIRE(c->flow.order == 4 && c->flow.time_order == 2 && c->flow.dealias_points == 7 &&
          c->flow.velocity.diffusivity == 0.25);
  REQUIRE(value_at(c->flow.velocity.initial[1], 0, 0, 0) == 2.5 &&
          value_at(c->flow.velocity.initial[2], 0, 0, 0) == 3);
  REQUIRE(strcmp(c->output.folder, "a//b#c!\"") == 0 && !*warnings);
  wh_case_destroy(c);
}

static void uses_constants(void **state) {
  wh_case *c =
      read_case(*state, channel,
                SETTINGS("constants=[{`name`: `U`, `value`: 4}, {`name`: `wind`, `value`: [`U/2`, 0, 1]}]",
                         "fluid.Re=U", "fluid.boundary_conditions[0].value=wind", "mesh.box.x=[`-pi`, `U`]",
                         "fluid.initial_condition={`type`: `expression`, `value`: [`U*y`, 0, `z`]}"));
  REQUIRE(c->flow.velocity.diffusivity == 0.25 && c->mesh.box.from[0] == -M_PI && c->mesh.box.to[0] == 4);
  REQUIRE(value_at(c->condition[0].value[0], 0, 0, 0) == 2 &&
          value_at(c->flow.velocity.initial[0], 0, 3, 0) == 12);
  wh_case_destroy(c);
}

static void applies_settings(void **state) {
  wh_case *c =
      read_case(*state, channel,
                SETTINGS("fluid.pressure_solver.type=iterative",
                         "fluid.pressure_solver.weighted_tolerance=1e-4", "fluid.Re=null", "fluid.mu=1/8",
                         "output_directory=2024/run=1", "mesh.box.elements.1=5", "numerics.dealias=false"));
  REQUIRE(c->flow.pressure_solver.iterative && c->flow.pressure_solver.weighted_tolerance == 1e-4);
  REQUIRE(c->flow.velocity.diffusivity == 0.125 && c->mesh.box.elements[1] == 5 &&
          c->flow.dealias_points == 0);
  REQUIRE(strcmp(c->output.folder, "2024/run=1") == 0);
  wh_case_destroy(c);
}

static void reads_forcing_and_schedules(void **state) {
  wh_case *c = read_case(
      *state, channel,
      SETTINGS(
          "numerics.oifs=true",
          "fluid.source_terms=[{`type`: `hpfrt`, `filter_modes`: 2, `filter_weight`: 8, `start_time`: 1}]",
          "fluid.flow_rate_force={`direction`: 3, `value`: 1.5, `use_averaged_flow`: true}", "nsamples=8",
          "simulation_components=[{`type`: `curl`}, {`type`: `force_torque`, `zone_id`: 3, `compute_value`: 10}]"));
  REQUIRE(c->flow.substep_cfl == 1.9 && c->flow.velocity.filter.modes == 2 &&
          c->flow.velocity.filter.weight == 8);
  REQUIRE(c->flow.velocity.filter.start_time == 1 && isinf(c->flow.velocity.filter.end_time));
  REQUIRE(c->flow.flow_rate.direction == 3 && c->flow.flow_rate.value == 1.5 &&
          c->flow.flow_rate.is_bulk_velocity);
  REQUIRE(c->output.schedule.kind == WH_BY_TIME && c->output.schedule.interval == 0.25);
  wh_case_destroy(c);
}

static void makes_blasius_profiles(void **state) {
  const struct {
    const char *name;
    double at_half;
  } rows[] = {{"linear", 0.5},    {"quadratic", 0.75},
              {"cubic", 0.6875},  {"quartic", 0.8125},
              {"sin", sqrt(0.5)}, {"tanh", pow(tanh(pow(0.33245 * 5.075 / 2, 5 / 3.0)), 0.6)}};
  for (size_t i = 0; i < COUNT(rows); i++) {
    const int along = (int)i % 3, across = (along + 2) % 3;
    char setting[256];
    snprintf(
        setting, sizeof setting,
        "fluid.initial_condition={`type`: `blasius`, `delta`: 0.6, `approximation`: `%s`, `freestream_velocity`: [%d, %d, %d]}",
        rows[i].name, 2 * (along == 0), 2 * (along == 1), 2 * (along == 2));
    wh_case *c = read_case(*state, channel, SETTINGS(setting));
    const double heights[3][2] = {{0, 0}, {0.3, 2 * rows[i].at_half}, {6, 2}};
    for (int h = 0; h < 3; h++) {
      double at[3] = {7, 7, 7};
      at[across] = heights[h][0];
      for (int k = 0; k < 3; k++)
        REQUIRE_NEAR(wh_formula_value(c->flow.velocity.initial[k], at, 0), k == along ? heights[h][1] : 0,
                     1e-14);
    }
    wh_case_destroy(c);
  }
}

static void warns_by_name(void **state) {
  whorl_context *ctx = *state;
  static const char *const rows[][2] = {
      {"time.time_step=1",
       "a.json: case.time.time_step: unknown key, ignored; the nearest known one is `timestep`"},
      {"joblimit=1", "nearest known one is `job_timelimit`"},
      {"load_balance=true", "nearest known one is `load_balancing`"},
      {"fluid.re=1", "nearest known one is `Re`"},
      {"fluid.boundary_conditions[1].detla=1",
       "[1].detla: unknown key, ignored; the nearest known one is `delta`"},
      {"fluid.output_format=adios2", "does not support `adios2`"},
      {"job_timelimit=00:00:00", NULL},
      {"scalar={`enabled`: false}", NULL},
      {"fluid.freeze=false", NULL},
      {"fluid.scheme=pnpn", NULL},
      {"fluid.velocity_solver={`type`: `cg`, `preconditioner`: {`type`: `jacobi`}}", NULL}};
  for (size_t i = 0; i < COUNT(rows); i++) {
    char text[1024];
    const int before = ctx->warnings;
    wh_case_destroy(read_case(ctx, channel, SETTINGS(rows[i][0])));
    if (ctx->warnings - before != (rows[i][1] != NULL) ||
        (rows[i][1] && ctx->rank == 0 && !strstr(warnings, with_quotes(rows[i][1], text))))
      test_fail(__FILE__, __LINE__, "%s gave: %s", rows[i][0], warnings);
  }
}

static void require_fault(whorl_context *ctx, const char *text, const char *setting, whorl_status status,
                          const char *message) {
  wh_case *c;
  char quoted[1024];
  REQUIRE_ERROR(ctx, try_case(ctx, text, SETTINGS(setting), &c), status, with_quotes(message, quoted));
  REQUIRE(!c && strncmp(whorl_last_error(ctx), "a.json: ", 8) == 0);
}

static void names_the_line_of_bad_json(void **state) {
  static const char *const rows[][2] = {{"", "it is empty"},
                                        {" ", "line 1: bad JSON"},
                                        {"// a\n{`case`: {\n`a`: 1\n`b`: 2}}", "line 4: bad JSON"},
                                        {"{`case`: {}\n", "line 2: bad JSON"},
                                        {"{`case`: {}}\n}", "line 2: bad JSON: more follows"},
                                        {"{\n`case: {}\n}", "line 2: a string lacks its closing"},
                                        {"{`case`: {\n`a`: 1.2.3}}", "line 2: 1.2.3 is not a finite number"},
                                        {"{`case`: {`a`: 1e999}}", "1e999 is not a finite"},
                                        {"{`case`: {`a`: {`a`: 1},\n`a`: 2}}", "line 2: `a` is given twice"},
                                        {"{'case': {}}", "takes double quotes"},
                                        {"/* open", "line 1: a comment lacks"},
                                        {"[1]", "has the form"},
                                        {"&NEKO_CASE\nlx = 10\n/", "Fortran namelist"},
                                        {"{`case`: {`end_time`: 1}}", "before Neko 1.0"}};
  for (size_t i = 0; i < COUNT(rows); i++)
    require_fault(*state, rows[i][0], NULL, WHORL_ERR_INPUT, rows[i][1]);
  wh_case *c;
  REQUIRE_ERROR(*state, wh_case_read(*state, "none.json", NULL, 0, &c), WHORL_ERR_INPUT,
                "none.json: cannot open");
  REQUIRE_ERROR(*state, wh_case_read(*state, ".", NULL, 0, &c), WHORL_ERR_INPUT, "it is a folder");
}

static void names_the_key_of_a_bad_value(void **state) {
  static const char *const rows[][2] = {
      {"time=null", "case.time.end_time: this key is required"},
      {"time.end_time=-1", "end_time: -1 lies before the start"},
      {"time.timestep=0", "time.timestep: must be positive"},
      {"time.variable_timestep=false", "time.timestep: a fixed step requires"},
      {"time.end_time=NaN", "time.end_time: expected a finite value"},
      {"time.end_time=1/0", "expected a finite value"},
      {"fluid.Re=x", "fluid.Re: expected a number that is the same everywhere"},
      {"fluid.Re=[1]", "fluid.Re: expected a number, not [1]"},
      {"fluid.Re=null", "the viscosity is required"},
      {"fluid.mu=1", "give Re or mu, not both"},
      {"numerics.polynomial_order=16", "polynomial_order: must be from 2 to 15, not 16"},
      {"numerics.time_order=2.5", "expected a whole number"},
      {"numerics.dealiased_polynomial_order=7", "needs at least 8"},
      {"numerics.dealias=yes", "dealias: expected true or false"},
      {"numerics=3", "numerics: expected an object"},
      {"output_precision=half", "`half` is none of single, double"},
      {"mesh.box.elements=[1, 2]", "elements: expected 3 values, not 2"},
      {"mesh.box.elements[2]=0", "elements[2]: must be at least 1"},
      {"mesh.box.y=[1, 1]", "mesh.box.y: the second value must exceed"},
      {"mesh=null", "mesh_file or mesh.box is required"},
      {"mesh_file=a.json", "not both"},
      {"mesh.map=[`x`, `y + q`, `z`]", "mesh.map[1]: bad formula `y + q`: column 5: unknown name"},
      {"mesh.map=[`x`, `y`, `t`]", "mesh.map[2]: the mesh cannot depend on t"},
      {"fluid.boundary_conditions[2].type=noslip",
       "[2].type: unknown type `noslip`; the nearest known one is `no_slip`"},
      {"fluid.boundary_conditions[0].value=null", "boundary_conditions[0].value: this key is required"},
      {"fluid.boundary_conditions[0]=null", "boundary_conditions[0]: expected an object"},
      {"fluid.initial_condition={`type`: `blasius`, `delta`: 1, `approximation`: `sin`, `freestream_velocity`: [1, 1, 0]}",
       "along one axis"},
      {"fluid.output_control=tsteps", "output_value: tsteps requires a positive value"},
      {"fluid.output_value=1", "requires output_control"},
      {"fluid.output_filename=../up", "output_filename: must be"},
      {"constants=[{`name`: `t`, `value`: 1}]", "constants[0]: the name `t` is taken"},
      {"fluid", "the form is key=value"},
      {"fluid.Re.a=1", "`a` follows a plain value"},
      {"mesh.box.x[7]=1", "`7` is no index"}};
  for (size_t i = 0; i < COUNT(rows); i++)
    require_fault(*state, channel, rows[i][0], WHORL_ERR_INPUT, rows[i][1]);
}

static void refuses_other_physics(void **state) {
  static const char *const rows[][2] = {{"fluid.scheme=compressible", "`compressible`"},
                                        {"fluid.boundary_conditions[2].moving=true", "[2].moving"},
                                        {"fluid.source_terms=[{`type`: `field`}]", "`field`"}};
  for (size_t i = 0; i < COUNT(rows); i++)
    require_fault(*state, channel, rows[i][0], WHORL_ERR_UNSUPPORTED, rows[i][1]);
}

static void finds_the_mesh_beside_the_case_first(void **state) {
  whorl_context *ctx = *state;
  REQUIRE(ctx->rank != 0 || mkdir("in", 0777) == 0);
  scratch_write(
      ctx, "in/b.json",
      "{\"case\": {\"mesh_file\": \"m.re2\", \"time\": {\"end_time\": 1}, \"fluid\": {\"Re\": 1}}}");
  wh_case *c;
  REQUIRE_ERROR(ctx, wh_case_read(ctx, "in/b.json", NULL, 0, &c), WHORL_ERR_INPUT,
                "mesh_file: there is no \"m.re2\"");
  static const char *const places[] = {"m.re2", "in/m.re2"};
  for (int i = 0; i < 2; i++) {
    scratch_write(ctx, places[i], "");
    REQUIRE_OK(ctx, wh_case_read(ctx, "in/b.json", NULL, 0, &c));
    REQUIRE(strcmp(c->mesh.path, places[i]) == 0);
    wh_case_destroy(c);
  }
}

static void gives_each_zone_one_condition(void **state) {
  whorl_context *ctx = *state;
  wh_case *c = read_case(ctx, channel, SETTINGS("numerics.polynomial_order=2"));
  wh_mesh *mesh;
  REQUIRE_OK(ctx, wh_mesh_load(ctx, &c->mesh, &mesh));
  REQUIRE_OK(ctx, wh_case_bind_zones(c, mesh));
  const wh_condition *boundary = c->flow.velocity.boundary;
  REQUIRE(mesh->zone_count == 4 && boundary[0].type->has_values &&
          value_at(boundary[0].value[2], 0, 0, 0) == 3);
  REQUIRE(boundary[1].type->fixes_pressure && boundary[1].backflow_width == 3 * 0.01 &&
          boundary[3].type == &wh_no_slip_condition);
  REQUIRE_NEAR(wh_first_cfl_rate(c, mesh, 0), (1 + 2 + 3) / 0.5, 1e-12); /* the nodes are 0.5 apart */
  REQUIRE(wh_first_cfl_rate(c, mesh, 7) == 7);
  static const char *const rows[][2] = {
      {"fluid.boundary_conditions[2].zone_indices=[3]",
       "a.json: case.fluid.boundary_conditions: zone 4 (\"ymax\"), of 2 faces, has no condition"},
      {"fluid.boundary_conditions[2].zone_indices=[1, 3, 4]",
       "zone 1 (\"xmin\") already has a condition, in entry 0"},
      {"fluid.boundary_conditions[2].zone_indices=[3, 4, `zmin`]",
       "[2].zone_indices: the mesh has no zone \"zmin\""},
      {"simulation_components=[{`type`: `force_torque`, `zone_id`: 9}]",
       "[0].zone_id: the mesh has no zone \"9\""}};
  for (size_t i = 0; i < COUNT(rows); i++) {
    wh_case *bad = read_case(ctx, channel, SETTINGS(rows[i][0]));
    REQUIRE_ERROR(ctx, wh_case_bind_zones(bad, mesh), WHORL_ERR_INPUT, rows[i][1]);
    wh_case_destroy(bad);
  }
  wh_mesh_destroy(mesh);
  wh_case_destroy(c);
}

static void reads_or_refuses_the_cases_of_neko(void **state) {
  static const char *const rows[][2] = {{"neko/hemi/hemi.case", NULL},
                                        {"neko/cylinder/cylinder.case", NULL},
                                        {"neko/2d_cylinder/2d_cylinder.case", NULL},
                                        {"neko/test_cylinder/cylinder_part1.case", NULL},
                                        {"neko/lid/lid.case", "\"user_velocity\""},
                                        {"neko/tgv/tgv.case", "\"user\""},
                                        {"neko/turb_channel/turb_channel.case", "\"user\""},
                                        {"neko/immersed_zones/block.case", "there is no \"box.nmsh\""},
                                        {"neko/legacy/hemi_0.7.case", "before Neko 1.0"},
                                        {"neko/legacy/hemi_namelist.case", "namelist"}};
  for (size_t i = 0; i < COUNT(rows); i++) {
    wh_case *c;
    whorl_status st = wh_case_read(*state, test_data(rows[i][0]), NULL, 0, &c);
    if (st == WHORL_OK) st = wh_case_require_callbacks(c);
    if (rows[i][1] ? st == WHORL_OK || !strstr(whorl_last_error(*state), rows[i][1]) : st != WHORL_OK)
      test_fail(__FILE__, __LINE__, "%s: status %d, %s", rows[i][0], st, whorl_last_error(*state));
    wh_case_destroy(c);
  }
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {SCRATCH_TEST(fills_in_defaults),
                                     SCRATCH_TEST(takes_lenient_json),
                                     SCRATCH_TEST(uses_constants),
                                     SCRATCH_TEST(applies_settings),
                                     SCRATCH_TEST(reads_forcing_and_schedules),
                                     SCRATCH_TEST(makes_blasius_profiles),
                                     SCRATCH_TEST(warns_by_name),
                                     SCRATCH_TEST(names_the_line_of_bad_json),
                                     SCRATCH_TEST(names_the_key_of_a_bad_value),
                                     SCRATCH_TEST(refuses_other_physics),
                                     SCRATCH_TEST(finds_the_mesh_beside_the_case_first),
                                     SCRATCH_TEST(gives_each_zone_one_condition),
                                     cmocka_unit_test(reads_or_refuses_the_cases_of_neko)};
  return TEST_RUN(argc, argv, tests);
}
