/* The keys of the case file. docs/case.md explains them. */
#include "sim/case/keys.h"

#include "base/polynomial.h"
#include "picture/colours.h"
#include <float.h>

#define KEYS(...) ((const wh_key[]){__VA_ARGS__, {0}})
#define FROM(low) .least = (low), .most = DBL_MAX
#define RANGE(low, high) .least = (low), .most = (high)
#define SQUARABLE 1e150
#define CONTROLS "simulationtime, nsamples, tsteps, never"

/* Rows begin with the name and the type, and name only the further fields that they need. */
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"

static const wh_key naming[] = {
    {"name", WH_TEXT, .required = true}, {"where", WH_FORMULA, .required = true}, {0}};

static const wh_key mesh[] = {
    {"box", WH_OBJECT,
     .keys =
         KEYS({"x", WH_NUMBER, 2, .required = true}, {"y", WH_NUMBER, 2, .required = true},
              {"z", WH_NUMBER, 2, .required = true}, {"elements", WH_INTEGER, 3, .required = true, FROM(1)},
              {"periodic", WH_FLAG, 3, .preset = "[false, false, false]"})},
    {"map", WH_FORMULA, 3},
    {"map_nodes", WH_FLAG, .preset = "false"},
    {"periodic", WH_ZONE_PAIR, WH_LIST},
    {"zones", WH_OBJECT, WH_LIST, .keys = naming},
    {"regions", WH_OBJECT, WH_LIST, .keys = naming},
    {"solid", WH_ZONE, WH_LIST},
    {"tolerance", WH_POSITIVE},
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
static const wh_key constant_value[] = {{"value", WH_NUMBER, .required = true}, {0}};
static const wh_key formula_value[] = {{"value", WH_FORMULA, .required = true}, {0}};
static const wh_key blasius[] = {
    {"delta", WH_POSITIVE, .required = true},
    {"freestream_velocity", WH_NUMBER, 3, .required = true},
    {"approximation", WH_TEXT, .required = true, .choices = "linear, quadratic, cubic, quartic, sin, tanh"},
    {0}};

/* A scalar takes them all, and the velocity all but the first. */
static const wh_key start_file[] = {{"target_index", WH_INTEGER, RANGE(0, 99)},
                                    {"file_name", WH_TEXT, .required = true},
                                    {"interpolate", WH_FLAG, .preset = "false"},
                                    {"mesh_file_name", WH_TEXT, .preset = "\"none\""},
                                    {"tolerance", WH_NUMBER, .preset = "1e-6", FROM(0)},
                                    {"interpolation", .role = WH_IGNORED},
                                    {0}};

static const wh_key starts[] = {{"uniform", .keys = constant_velocity},
                                {"expression", .keys = formula_velocity},
                                {"blasius", .keys = blasius},
                                {"point_zone", .keys = KEYS({"base_value", WH_NUMBER, 3, .required = true},
                                                            {"zone_name", WH_TEXT, .required = true},
                                                            {"zone_value", WH_NUMBER, 3, .required = true})},
                                {"field", .keys = start_file + 1},
                                {"user"},
                                {0}};

static const wh_key dong[] = {{"delta", WH_POSITIVE, .preset = "0.01"},
                              {"velocity_scale", WH_POSITIVE, .preset = "1"},
                              {"value", .role = WH_LACKED},
                              {0}};

static const wh_key wall_model[] = {
    {"model", WH_TEXT, .required = true, .choices = "spalding, rough_log_law"},
    {"h_index", WH_INTEGER, .required = true, FROM(1)},
    {"kappa", WH_POSITIVE, .preset = "0.41"},
    {"B", WH_NUMBER},
    {"z0", WH_POSITIVE},
    {0}};

static const wh_key zones[] = {
    {"zone_indices", WH_ZONE, WH_LIST, .required = true}, {"name", .role = WH_IGNORED}, {0}};

static const wh_key boundaries[] = {{"no_slip", .keys = KEYS({"moving", .role = WH_LACKED})},
                                    {"velocity_value", .keys = constant_velocity},
                                    {"expression_velocity", .keys = formula_velocity},
                                    {"blasius_profile", .keys = blasius},
                                    {"symmetry"},
                                    {"outflow"},
                                    {"outflow+dong", .keys = dong},
                                    {"normal_outflow", .keys = KEYS({"value", .role = WH_LACKED})},
                                    {"normal_outflow+dong", .keys = dong},
                                    {"outflow+user"},
                                    {"normal_outflow+user"},
                                    {"user_pressure"},
                                    {"user_velocity"},
                                    {"expression_pressure", .keys = formula_value},
                                    {"shear_stress", .keys = formula_velocity},
                                    {"wall_model", .keys = wall_model},
                                    {"overset_interface", .role = WH_LACKED},
                                    {0}};

static const wh_key duration[] = {
    {"start_time", WH_NUMBER, .preset = "0", .stays_unset = true}, {"end_time", WH_NUMBER}, {0}};

static const wh_key hpfrt[] = {{"filter_modes", WH_INTEGER, .required = true, FROM(1)},
                               {"filter_weight", WH_NUMBER, .required = true, FROM(0)},
                               {0}};

static const wh_key boussinesq[] = {{"g", WH_NUMBER, 3, .required = true},
                                    {"reference_value", WH_NUMBER, .required = true},
                                    {"beta", WH_NUMBER},
                                    {"scalar_field", WH_TEXT},
                                    {0}};

static const wh_key coriolis[] = {{"rotation_vector", WH_NUMBER, 3},
                                  {"omega", WH_NUMBER},
                                  {"phi", WH_NUMBER, RANGE(-90, 90)},
                                  {"f", WH_NUMBER},
                                  {"geostrophic_wind", WH_NUMBER, 3, .preset = "[0, 0, 0]"},
                                  {0}};

static const wh_key centrifugal[] = {
    {"rotation_vector", WH_NUMBER, 3, .required = true, RANGE(-SQUARABLE, SQUARABLE)},
    {"reference_point", WH_NUMBER, 3, .preset = "[0, 0, 0]"},
    {0}};

static const wh_key no_filter[] = {{"type", WH_TEXT, .role = WH_LACKED, .preset = "\"none\""}, {0}};

static const wh_key brinkman_objects[] = {
    {"point_zone",
     .keys = KEYS({"name", WH_TEXT, .required = true}, {"filter", WH_OBJECT, .keys = no_filter})},
    {"boundary_mesh", .role = WH_LACKED},
    {"file", .role = WH_LACKED},
    {0}};

static const wh_key brinkman[] = {
    {"brinkman", WH_OBJECT, .required = true,
     .keys = KEYS({"limits", WH_NUMBER, 2, .required = true, FROM(0)}, {"penalty", .role = WH_IGNORED})},
    {"objects", WH_OBJECT, WH_LIST, .required = true, .kinds = brinkman_objects},
    {"filter", WH_OBJECT, .keys = no_filter},
    {0}};

static const wh_key sponge[] = {
    {"amplitudes", WH_NUMBER, 3, .required = true, FROM(0)},
    {"fringe", WH_FORMULA},
    {"baseflow", WH_OBJECT, .required = true,
     .keys =
         KEYS({"method", WH_TEXT, .role = WH_LACKED, .preset = "\"constant\""}, {"value", WH_FORMULA, 3})},
    {"fringe_registry_name", .role = WH_IGNORED},
    {"baseflow_registry_prefix", .role = WH_IGNORED},
    {"dump_fields", .role = WH_LACKED_OUTPUT},
    {"dump_file_name", .role = WH_IGNORED},
    {0}};

static const wh_key sources[] = {{"hpfrt", .keys = hpfrt},
                                 {"constant", .keys = KEYS({"values", WH_NUMBER, 3, .required = true})},
                                 {"expression", .keys = formula_velocity},
                                 {"boussinesq", .keys = boussinesq},
                                 {"coriolis", .keys = coriolis},
                                 {"centrifugal", .keys = centrifugal},
                                 {"brinkman", .keys = brinkman},
                                 {"sponge", .keys = sponge},
                                 {"user"},
                                 {"gradient_jump_penalty", .role = WH_LACKED},
                                 {"field", .role = WH_LACKED},
                                 {0}};

static const wh_key scalar_starts[] = {
    {"uniform", .keys = constant_value},
    {"expression", .keys = formula_value},
    {"point_zone",
     .keys = KEYS({"base_value", WH_NUMBER, .required = true}, {"zone_name", WH_TEXT, .required = true},
                  {"zone_value", WH_NUMBER, .required = true})},
    {"field", .keys = start_file},
    {"user"},
    {0}};

static const wh_key scalar_boundaries[] = {{"dirichlet", .keys = constant_value},
                                           {"expression_dirichlet", .keys = formula_value},
                                           {"neumann", .keys = KEYS({"flux", WH_FORMULA, .required = true})},
                                           {"user"},
                                           {"user_dirichlet"},
                                           {"overset_interface", .role = WH_LACKED},
                                           {0}};

static const wh_key scalar_sources[] = {
    {"constant", .keys = KEYS({"values", WH_NUMBER, 1, .required = true})},
    {"expression", .keys = formula_value},
    {"hpfrt", .keys = hpfrt},
    {"user"},
    {"gradient_jump_penalty", .role = WH_LACKED},
    {"field", .role = WH_LACKED},
    {0}};

static const wh_key scalar[] = {
    {"enabled", WH_FLAG, .preset = "true"},
    {"name", WH_TEXT},
    {"field_name", WH_TEXT},
    {"Pe", WH_POSITIVE},
    {"lambda", WH_POSITIVE},
    {"cp", WH_POSITIVE},
    {"initial_condition", WH_OBJECT, .kinds = scalar_starts},
    {"boundary_conditions", WH_OBJECT, WH_LIST, .kinds = scalar_boundaries, .keys = zones},
    {"source_terms", WH_OBJECT, WH_LIST, .kinds = scalar_sources, .keys = duration},
    {"solver", WH_OBJECT, .role = WH_STEERS, .preset = "{}", .keys = solver},
    {"alphat", WH_OBJECT,
     .keys = KEYS({"nut_dependency", WH_FLAG, .required = true}, {"nut_field", WH_TEXT},
                  {"Pr_t", WH_POSITIVE}, {"alphat_field", WH_TEXT})},
    {"advection", WH_FLAG, .preset = "true"},
    {"freeze", WH_FLAG, .preset = "false"},
    /* Neko 1.0's form of alphat. Their reader adds them to the case's identity if they act. */
    {"nut_field", .role = WH_STEERS},
    {"Pr_t", .role = WH_STEERS},
    {0}};

#define SHAPE_KEYS                                                                                           \
  {"name", WH_TEXT}, {"geometry", WH_TEXT, .choices = "box, sphere, cylinder, combine"},                     \
      {"invert", WH_FLAG, .preset = "false"}, {"x_bounds", WH_NUMBER, 2}, {"y_bounds", WH_NUMBER, 2},        \
      {"z_bounds", WH_NUMBER, 2}, {"center", WH_NUMBER, 3}, {"radius", WH_POSITIVE, RANGE(0, SQUARABLE)},    \
      {"start", WH_NUMBER, 3}, {"end", WH_NUMBER, 3}, {                                                      \
    "operator", WH_TEXT, .choices = "OR, AND, XOR"                                                           \
  }

/* Deeper combinations refer to zones by name. */
static const wh_key inner_subset[] = {SHAPE_KEYS, {"subsets", .role = WH_LACKED}, {0}};
static const wh_key subset[] = {SHAPE_KEYS, {"subsets", WH_OBJECT, WH_LIST, .keys = inner_subset}, {0}};
static const wh_key point_zone[] = {SHAPE_KEYS, {"subsets", WH_OBJECT, WH_LIST, .keys = subset}, {0}};

/* A model acts at every step. */
static const wh_key les_model[] = {
    {"model", WH_TEXT, .required = true, .choices = "smagorinsky, vreman, wale, sigma, dynamic_smagorinsky"},
    {"nut_field", WH_TEXT, .preset = "\"nut\""},
    {"delta_type", WH_TEXT, .preset = "\"pointwise\"",
     .choices = "pointwise, elementwise_average, elementwise_max"},
    {"extrapolation", WH_FLAG, .preset = "false"},
    {"c", WH_NUMBER, FROM(0)},
    {"c_s", WH_NUMBER, FROM(0)},
    {"c_w", WH_NUMBER, FROM(0)},
    {"test_filter", .role = WH_IGNORED},
    {"buoyancy_correction", .role = WH_LACKED},
    {"preprocess_control", WH_TEXT, .role = WH_LACKED, .preset = "\"tsteps\""},
    {"preprocess_value", WH_NUMBER, .role = WH_LACKED, .preset = "1"},
    {"compute_control", .role = WH_IGNORED},
    {"compute_value", .role = WH_IGNORED},
    {"output_control", .role = WH_IGNORED},
    {"output_value", .role = WH_IGNORED},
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
    {"rho", WH_POSITIVE, .preset = "1"},
    {"initial_condition", WH_OBJECT, .kinds = starts},
    {"boundary_conditions", WH_OBJECT, WH_LIST, .kinds = boundaries, .keys = zones},
    {"source_terms", WH_OBJECT, WH_LIST, .kinds = sources, .keys = duration},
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
    {"advection", WH_FLAG, .preset = "true"},
    {"freeze", WH_FLAG, .preset = "false"},
    {"cyclic", .role = WH_LACKED},
    {"full_stress_formulation", WH_FLAG, .preset = "false"},
    {"nut_field", WH_TEXT},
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
                                      {"log", WH_FLAG, .preset = "true"},
                                      {"long_print", WH_FLAG, .preset = "false"},
                                      {"fluid_name", .role = WH_IGNORED},
                                      TABLE_KEYS,
                                      {0}};

static const wh_key heat_flux[] = {{"zone_id", WH_ZONE, .required = true},
                                   {"field", WH_TEXT},
                                   {"scale", WH_NUMBER, .preset = "1"},
                                   TABLE_KEYS,
                                   {0}};

static const wh_key probe_points[] = {
    {"points",
     .keys = KEYS({"coordinates", WH_NUMBER, WH_LIST, .required = true, .longest = WH_MAX_CASE_VALUES})},
    {"line", .keys = KEYS({"start", WH_NUMBER, 3, .required = true}, {"end", WH_NUMBER, 3, .required = true},
                          {"amount", WH_INTEGER, .required = true, RANGE(1, 1 << 24)})},
    {"circle",
     .keys = KEYS({"center", WH_NUMBER, 3, .required = true}, {"normal", WH_NUMBER, 3, .required = true},
                  {"radius", WH_POSITIVE, .required = true},
                  {"axis", WH_TEXT, .required = true, .choices = "x, y, z"},
                  {"amount", WH_INTEGER, .required = true, RANGE(1, 1 << 24)})},
    {"file", .keys = KEYS({"file_name", WH_TEXT, .required = true})},
    {"point_zone", .keys = KEYS({"name", WH_TEXT, .required = true})},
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
    {"heat_flux", .keys = heat_flux},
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
    {"les_model", .keys = les_model},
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
    {"point_zones", WH_OBJECT, WH_LIST, .keys = point_zone},
    {"output_partitions", .role = WH_LACKED_OUTPUT},
    {"runtime_statistics", .role = WH_LACKED_OUTPUT},
    {"job_timelimit", WH_TEXT, .role = WH_STEERS, .preset = "\"00:00:00\""},
    {"restart_file", WH_TEXT, .preset = "\"\""},
    {"scalar", WH_OBJECT, .keys = scalar},
    {"scalars", WH_OBJECT, WH_LIST, .longest = WH_MAX_SCALARS, .keys = scalar},
    {0}};

const wh_key wh_case_file_keys[] = {{"case", WH_OBJECT, .required = true, .keys = case_keys},
                                    {"version", .role = WH_IGNORED},
                                    {"$schema", .role = WH_IGNORED},
                                    {0}};
