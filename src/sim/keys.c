/* The keys of the case file. docs/case.md explains them. */
#include "sim/keys.h"

#include "base/polynomial.h"
#include "picture/colours.h"
#include <float.h>

#define KEYS(...) ((const wh_key[]){__VA_ARGS__, {0}})
#define FROM(low) .least = (low), .most = DBL_MAX
#define RANGE(low, high) .least = (low), .most = (high)
#define CONTROLS "simulationtime, nsamples, tsteps, never"

/* Rows begin with the name and the type, and name only the further fields that they need. */
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"

static const wh_key mesh[] = {
    {"box", WH_OBJECT,
     .keys =
         KEYS({"x", WH_NUMBER, 2, .required = true}, {"y", WH_NUMBER, 2, .required = true},
              {"z", WH_NUMBER, 2, .required = true}, {"elements", WH_INTEGER, 3, .required = true, FROM(1)},
              {"periodic", WH_FLAG, 3, .preset = "[false, false, false]"})},
    {"map", WH_FORMULA, 3},
    {"map_nodes", WH_FLAG, .preset = "false"},
    {"periodic", WH_ZONE_PAIR, WH_LIST},
    {0}};

static const wh_key time_keys[] = {
    {"start_time", WH_NUMBER, .preset = "0"},
    {"end_time", WH_NUMBER, .role = WH_STEERS, .required = true},
    {"timestep", WH_POSITIVE, .role = WH_STEERS},
    {"variable_timestep", WH_FLAG, .role = WH_STEERS},
    {"target_cfl", WH_POSITIVE, .role = WH_STEERS, .preset = "0.4"},
    {"max_timestep", WH_POSITIVE, .role = WH_STEERS},
    {"min_timestep", WH_NUMBER, .role = WH_STEERS, .preset = "0", FROM(0)},
    {"cfl_running_avg_coeff", WH_POSITIVE, .role = WH_STEERS, .preset = "0.5", RANGE(0, 1)},
    {"cfl_deviation_tolerance", WH_NUMBER, .role = WH_STEERS, .preset = "0.2", FROM(0)},
    {"max_dt_increase_factor", WH_NUMBER, .role = WH_STEERS, .preset = "1.2", FROM(1)},
    {"min_dt_decrease_factor", WH_POSITIVE, .role = WH_STEERS, .preset = "0.5", RANGE(0, 1)},
    {"max_update_frequency", WH_INTEGER, .role = WH_STEERS, .preset = "0", FROM(0)},
    {"min_update_frequency", WH_INTEGER, .role = WH_STEERS, .preset = "2147483647", FROM(0)},
    {0}};

static const wh_key numerics[] = {{"polynomial_order", WH_INTEGER, .preset = "7", RANGE(2, WH_MAX_NQ - 1)},
                                  {"time_order", WH_INTEGER, .preset = "3", RANGE(1, 3)},
                                  {"dealias", WH_FLAG, .preset = "true"},
                                  {"dealiased_polynomial_order", WH_INTEGER, RANGE(1, WH_MAX_FINE)},
                                  {"oifs", WH_FLAG, .preset = "false"},
                                  {"oifs_target_cfl", WH_POSITIVE, .role = WH_STEERS, .preset = "1.9"},
                                  {0}};

static const wh_key solver[] = {
    {"type", WH_TEXT, .preset = "\"auto\"",
     .choices =
         "auto, iterative, cg, pipecg, cacg, fused_cg, coupled_cg, fused_coupled_cg, gmres, bicgstab, cheby"},
    {"absolute_tolerance", WH_POSITIVE},
    {"weighted_tolerance", WH_POSITIVE},
    {"max_iterations", WH_INTEGER, FROM(1)},
    {"projection_space_size", WH_INTEGER, FROM(0)},
    {"projection_hold_steps", WH_INTEGER, .preset = "5", FROM(0)},
    {"projection_reorthogonalize_basis", .role = WH_IGNORED},
    {"preconditioner", .role = WH_IGNORED},
    {"monitor", .role = WH_LACKED_OUTPUT},
    {0}};

static const wh_key constant_velocity[] = {{"value", WH_NUMBER, 3, .required = true}, {0}};
static const wh_key formula_velocity[] = {{"value", WH_FORMULA, 3, .required = true}, {0}};
static const wh_key blasius[] = {
    {"delta", WH_POSITIVE, .required = true},
    {"freestream_velocity", WH_NUMBER, 3, .required = true},
    {"approximation", WH_TEXT, .required = true, .choices = "linear, quadratic, cubic, quartic, sin, tanh"},
    {0}};

static const wh_key start_file[] = {{"file_name", WH_TEXT, .required = true},
                                    {"interpolate", WH_FLAG, .preset = "false"},
                                    {"mesh_file_name", WH_TEXT, .preset = "\"none\""},
                                    {"tolerance", WH_NUMBER, .preset = "1e-6", FROM(0)},
                                    {"interpolation", .role = WH_IGNORED},
                                    {0}};

static const wh_key starts[] = {{"uniform", .keys = constant_velocity},
                                {"expression", .keys = formula_velocity},
                                {"blasius", .keys = blasius},
                                {"point_zone", .role = WH_LACKED},
                                {"field", .keys = start_file},
                                {"user", .role = WH_LACKED},
                                {0}};

static const wh_key dong[] = {{"delta", WH_POSITIVE, .preset = "0.01"},
                              {"velocity_scale", WH_POSITIVE, .preset = "1"},
                              {"value", .role = WH_LACKED},
                              {0}};

static const wh_key boundaries[] = {{"no_slip", .keys = KEYS({"moving", .role = WH_LACKED})},
                                    {"velocity_value", .keys = constant_velocity},
                                    {"expression_velocity", .keys = formula_velocity},
                                    {"blasius_profile", .keys = blasius},
                                    {"symmetry"},
                                    {"outflow"},
                                    {"outflow+dong", .keys = dong},
                                    {"normal_outflow", .keys = KEYS({"value", .role = WH_LACKED})},
                                    {"normal_outflow+dong", .keys = dong},
                                    {"outflow+user", .role = WH_LACKED},
                                    {"normal_outflow+user", .role = WH_LACKED},
                                    {"user_pressure", .role = WH_LACKED},
                                    {"user_velocity", .role = WH_LACKED},
                                    {"expression_pressure", .role = WH_LACKED},
                                    {"shear_stress", .role = WH_LACKED},
                                    {"wall_model", .role = WH_LACKED},
                                    {"overset_interface", .role = WH_LACKED},
                                    {0}};

static const wh_key sources[] = {
    {"hpfrt", .keys = KEYS({"filter_modes", WH_INTEGER, .required = true, FROM(1)},
                           {"filter_weight", WH_NUMBER, .required = true, FROM(0)})},
    {"constant", .role = WH_LACKED},
    {"expression", .role = WH_LACKED},
    {"boussinesq", .role = WH_LACKED},
    {"coriolis", .role = WH_LACKED},
    {"centrifugal", .role = WH_LACKED},
    {"brinkman", .role = WH_LACKED},
    {"sponge", .role = WH_LACKED},
    {"gradient_jump_penalty", .role = WH_LACKED},
    {"field", .role = WH_LACKED},
    {"user", .role = WH_LACKED},
    {0}};

static const wh_key flow_rate[] = {{"direction", WH_INTEGER, .required = true, RANGE(1, 3)},
                                   {"value", WH_NUMBER, .required = true},
                                   {"use_averaged_flow", WH_FLAG, .required = true},
                                   {"log", .role = WH_LACKED_OUTPUT},
                                   {0}};

static const wh_key fluid[] = {
    {"scheme", WH_TEXT, .role = WH_LACKED, .preset = "\"pnpn\""},
    {"name", .role = WH_IGNORED},
    {"Re", WH_POSITIVE},
    {"mu", WH_POSITIVE},
    {"rho", WH_POSITIVE, .role = WH_LACKED, .preset = "1"},
    {"initial_condition", WH_OBJECT, .kinds = starts},
    {"boundary_conditions", WH_OBJECT, WH_LIST, .kinds = boundaries,
     .keys = KEYS({"zone_indices", WH_ZONE, WH_LIST, .required = true}, {"name", .role = WH_IGNORED})},
    {"source_terms", WH_OBJECT, WH_LIST, .kinds = sources,
     .keys = KEYS({"start_time", WH_NUMBER, .preset = "0"}, {"end_time", WH_NUMBER})},
    {"flow_rate_force", WH_OBJECT, .keys = flow_rate},
    {"velocity_solver", WH_OBJECT, .role = WH_STEERS, .preset = "{}", .keys = solver},
    {"pressure_solver", WH_OBJECT, .role = WH_STEERS, .preset = "{}", .keys = solver},
    {"strict_convergence", WH_FLAG, .role = WH_STEERS, .preset = "false"},
    {"allow_stabilization", WH_FLAG, .role = WH_STEERS, .preset = "false"},
    {"output_control", WH_TEXT, .role = WH_STEERS, .choices = CONTROLS},
    {"output_value", WH_NUMBER, .role = WH_STEERS},
    {"output_filename", WH_TEXT, .role = WH_STEERS, .preset = "\"field\""},
    {"output_mesh_in_all_files", WH_FLAG, .role = WH_STEERS, .preset = "false"},
    {"output_format", WH_TEXT, .role = WH_STEERS, .preset = "\"fld\"",
     .choices = "fld, nek5000, vtkhdf, adios2"},
    {"advection", .role = WH_LACKED, .preset = "true"},
    {"freeze", .role = WH_LACKED},
    {"cyclic", .role = WH_LACKED},
    {"full_stress_formulation", .role = WH_LACKED},
    {"nut_field", .role = WH_LACKED},
    {"ale", .role = WH_LACKED},
    {0}};

/* clang-format off */
#define TRIGGERS CONTROLS ", fluid_output, global"
#define COMPUTED_EVERY(steps) \
    {"compute_control", WH_TEXT, .preset = "\"tsteps\"", .choices = TRIGGERS}, \
    {"compute_value", WH_NUMBER, .preset = #steps}, \
    {"preprocess_control", .role = WH_IGNORED}, {"preprocess_value", .role = WH_IGNORED}
#define OUTPUT_SCHEDULE {"output_control", WH_TEXT, .choices = TRIGGERS}, {"output_value", WH_NUMBER}
#define TABLE_KEYS COMPUTED_EVERY(1), {"output_control", .role = WH_IGNORED}, {"output_value", .role = WH_IGNORED}
#define PRECISION {"output_precision", WH_TEXT, .choices = "single, double"}
#define SERIES_KEYS COMPUTED_EVERY(1), OUTPUT_SCHEDULE, PRECISION, {"output_filename", WH_TEXT}
#define DERIVED_KEYS SERIES_KEYS, {"computed_field", WH_TEXT}
#define AVERAGE_KEYS(steps, more_directions) \
    COMPUTED_EVERY(steps), OUTPUT_SCHEDULE, PRECISION, {"start_time", WH_NUMBER}, \
    {"avg_direction", WH_TEXT, .preset = "\"none\"", .choices = "none, x, y, z, xy, xz, yz, yx, zx, zy" more_directions}
#define SET_OF_STATS {"set_of_stats", WH_TEXT, .preset = "\"full\"", .choices = "basic, full"}
/* clang-format on */

static const wh_key force_torque[] = {{"zone_id", WH_ZONE, .required = true},
                                      {"zone_name", WH_TEXT},
                                      {"center", WH_NUMBER, 3, .preset = "[0, 0, 0]"},
                                      {"scale", WH_NUMBER, .preset = "1"},
                                      {"long_print", WH_FLAG, .preset = "false"},
                                      {"fluid_name", .role = WH_IGNORED},
                                      TABLE_KEYS,
                                      {0}};

static const wh_key probe_points[] = {
    {"points", .keys = KEYS({"coordinates", WH_NUMBER, WH_LIST, .required = true})},
    {"line", .keys = KEYS({"start", WH_NUMBER, 3, .required = true}, {"end", WH_NUMBER, 3, .required = true},
                          {"amount", WH_INTEGER, .required = true, RANGE(1, 1 << 24)})},
    {"circle",
     .keys = KEYS({"center", WH_NUMBER, 3, .required = true}, {"normal", WH_NUMBER, 3, .required = true},
                  {"radius", WH_POSITIVE, .required = true},
                  {"axis", WH_TEXT, .required = true, .choices = "x, y, z"},
                  {"amount", WH_INTEGER, .required = true, RANGE(1, 1 << 24)})},
    {"file", .keys = KEYS({"file_name", WH_TEXT, .required = true})},
    {"point_zone", .role = WH_LACKED},
    {0}};

static const wh_key probes[] = {{"fields", WH_TEXT, WH_LIST, .required = true},
                                {"points", WH_OBJECT, WH_LIST, .kinds = probe_points},
                                {"points_file", WH_TEXT},
                                {"output_file", WH_TEXT, .preset = "\"probes.csv\""},
                                {"start_time", WH_NUMBER},
                                TABLE_KEYS,
                                {0}};

static const wh_key integrals[] = {
    {"fields", WH_TEXT, WH_LIST},
    {"formulas", WH_OBJECT, WH_LIST,
     .keys = KEYS({"name", WH_TEXT, .required = true}, {"value", WH_TEXT, .required = true})},
    {"mean", WH_FLAG, .preset = "false"},
    {"output_file", WH_TEXT, .preset = "\"integrals.csv\""},
    TABLE_KEYS,
    {0}};

static const wh_key of_vector[] = {
    {"fields", WH_TEXT, 3, .preset = "[\"u\", \"v\", \"w\"]"}, DERIVED_KEYS, {0}};
static const wh_key of_field[] = {{"field", WH_TEXT, .required = true}, DERIVED_KEYS, {0}};
static const wh_key derivative[] = {{"field", WH_TEXT, .required = true},
                                    {"direction", WH_TEXT, .required = true, .choices = "x, y, z"},
                                    DERIVED_KEYS,
                                    {0}};

static const wh_key statistics[] = {AVERAGE_KEYS(10, ", around_x, around_y, around_z"),
                                    {"field", WH_TEXT},
                                    {"output_filename", WH_TEXT, .preset = "\"statistics\""},
                                    {"center", WH_NUMBER, 3, .preset = "[0, 0, 0]"},
                                    {"amount", WH_INTEGER, 3, .preset = "[65, 64, 64]", FROM(1)},
                                    {0}};

static const wh_key fluid_stats[] = {
    AVERAGE_KEYS(1, ""), SET_OF_STATS, {"output_filename", WH_TEXT, .preset = "\"fluid_stats0\""}, {0}};
static const wh_key scalar_stats[] = {AVERAGE_KEYS(1, ""),
                                      SET_OF_STATS,
                                      {"field", WH_TEXT, .preset = "\"s\""},
                                      {"output_filename", WH_TEXT, .preset = "\"scalar_stats0\""},
                                      {0}};
static const wh_key user_stats[] = {AVERAGE_KEYS(1, ""),
                                    {"fields", WH_TEXT, WH_LIST, .required = true},
                                    {"output_file", WH_TEXT, .preset = "\"user_stats\""},
                                    {0}};

static const wh_key slice[] = {{"field", WH_TEXT, .preset = "\"speed\""},
                               {"normal", WH_NUMBER, 3},
                               {"point", WH_NUMBER, 3},
                               {"horizontal", WH_NUMBER, 2},
                               {"vertical", WH_NUMBER, 2},
                               {"range", WH_NUMBER, 2},
                               {"colormap", WH_TEXT, .preset = "\"auto\"", .choices = WH_COLOUR_MAP_NAMES},
                               {"size", WH_INTEGER, .preset = "800", RANGE(64, 4096)},
                               {"title", WH_TEXT},
                               {"output_filename", WH_TEXT},
                               OUTPUT_SCHEDULE,
                               {0}};

static const wh_key components[] = {
    {"force_torque", .keys = force_torque},
    {"probes", .keys = probes},
    {"integrals", .keys = integrals},
    {"slice", .keys = slice},
    {"lambda2", .keys = KEYS(DERIVED_KEYS)},
    {"q_criterion", .keys = KEYS(DERIVED_KEYS)},
    {"curl", .keys = of_vector},
    {"div", .keys = of_vector},
    {"divergence", .keys = of_vector},
    {"grad", .keys = of_field},
    {"gradient", .keys = of_field},
    {"weak_grad", .keys = of_field},
    {"weak_gradient", .keys = of_field},
    {"derivative", .keys = derivative},
    {"field_writer", .keys = KEYS({"fields", WH_TEXT, WH_LIST, .required = true}, SERIES_KEYS)},
    {"statistics", .keys = statistics},
    {"fluid_stats", .keys = fluid_stats},
    {"scalar_stats", .keys = scalar_stats},
    {"user_stats", .keys = user_stats},
    {"spectral_error", .role = WH_LACKED_OUTPUT},
    {"les_model", .role = WH_LACKED_OUTPUT}, /* acts only through nut_field */
    {0}};

static const wh_key case_keys[] = {
    {"constants", WH_OBJECT, WH_LIST, /* first, since all other keys may use them */
     .keys = KEYS({"name", WH_TEXT, .required = true}, {"value", .required = true})},
    {"mesh_file", WH_TEXT, .role = WH_STEERS}, /* what the file holds defines the case, not its name */
    {"mesh", WH_OBJECT, .keys = mesh},
    {"time", WH_OBJECT, .preset = "{}", .keys = time_keys},
    {"fluid", WH_OBJECT, .required = true, .keys = fluid},
    {"numerics", WH_OBJECT, .preset = "{}", .keys = numerics},
    {"simulation_components", WH_OBJECT, WH_LIST, WH_STEERS, .kinds = components,
     .keys = KEYS({"name", .role = WH_IGNORED}, {"order", .role = WH_IGNORED})},
    {"output_directory", WH_TEXT, .role = WH_STEERS, .preset = "\"\""},
    {"output_precision", WH_TEXT, .role = WH_STEERS, .preset = "\"single\"", .choices = "single, double"},
    {"output_at_end", WH_FLAG, .role = WH_STEERS, .preset = "true"},
    {"output_boundary", WH_FLAG, .role = WH_STEERS, .preset = "false"},
    {"nsamples", WH_NUMBER, .role = WH_STEERS},
    {"output_checkpoints", WH_FLAG, .role = WH_STEERS, .preset = "true"},
    {"checkpoint_control", WH_TEXT, .role = WH_STEERS, .choices = CONTROLS},
    {"checkpoint_value", WH_NUMBER, .role = WH_STEERS},
    {"checkpoint_walltime", WH_TEXT, .role = WH_STEERS, .preset = "\"00:30:00\""},
    {"checkpoint_filename", .role = WH_IGNORED},
    {"checkpoint_format", .role = WH_IGNORED},
    {"output_layout", .role = WH_IGNORED},
    {"load_balancing", .role = WH_IGNORED},
    {"no_defaults", .role = WH_IGNORED},
    {"restart_mesh_file", WH_TEXT},
    {"mesh2mesh_tolerance", WH_NUMBER, .preset = "1e-6", FROM(0)},
    {"point_zones", .role = WH_IGNORED}, /* all that could use them is lacked */
    {"output_partitions", .role = WH_LACKED_OUTPUT},
    {"runtime_statistics", .role = WH_LACKED_OUTPUT},
    {"job_timelimit", WH_TEXT, .role = WH_STEERS, .preset = "\"00:00:00\""},
    {"restart_file", WH_TEXT, .preset = "\"\""},
    {"scalar", .role = WH_LACKED},
    {"scalars", .role = WH_LACKED},
    {0}};

const wh_key wh_case_file_keys[] = {{"case", WH_OBJECT, .required = true, .keys = case_keys},
                                    {"version", .role = WH_IGNORED},
                                    {"$schema", .role = WH_IGNORED},
                                    {0}};
