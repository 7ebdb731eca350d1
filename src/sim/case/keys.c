/* The keys of the case file. Those of the mesh, conditions, sources, models and components are in their own
 * files. docs/case.md explains them. */
#include <whorl/check.h>

#include "base/polynomial.h"
#include "physics/conditions/blasius.h"
#include "physics/lists.h"
#include "sim/case/mesh_keys.h"
#include "sim/case/names.h"
#include "sim/components/keys.h"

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

static const wh_key numerics[] = {
    {"polynomial_order", WH_INTEGER, .preset = "7", RANGE(2, WH_MAX_NQ - 1)},
    {"time_order", WH_INTEGER, .preset = "3", RANGE(1, 3)},
    {"precision", WH_TEXT, .role = WH_STEERS, .preset = "\"double\"", .choices = "double, single"},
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

/* A scalar takes them all, and the velocity all but the first. */
static const wh_key start_file[] = {{"target_index", WH_INTEGER, RANGE(0, 99)},
                                    {"file_name", WH_TEXT, .required = true},
                                    {"interpolate", WH_FLAG, .preset = "false"},
                                    {"mesh_file_name", WH_TEXT, .preset = "\"none\""},
                                    {"tolerance", WH_NUMBER, .preset = "1e-6", FROM(0)},
                                    {"interpolation", .role = WH_IGNORED},
                                    {0}};

static const wh_key *const starts[] = {
    KIND("uniform", .keys = constant_velocity),
    KIND("expression", .keys = formula_velocity),
    KIND("blasius", .keys = wh_blasius_keys),
    KIND("point_zone", .keys = KEYS({"base_value", WH_NUMBER, 3, .required = true},
                                    {"zone_name", WH_TEXT, .required = true},
                                    {"zone_value", WH_NUMBER, 3, .required = true})),
    KIND("field", .keys = start_file + 1),
    KIND("user"),
    NULL};

static const wh_key zones[] = {
    {"zone_indices", WH_ZONE, WH_LIST, .required = true}, {"name", .role = WH_IGNORED}, {0}};

static const wh_key duration[] = {
    {"start_time", WH_NUMBER, .preset = "0", .stays_unset = true}, {"end_time", WH_NUMBER}, {0}};

static const wh_key *const scalar_starts[] = {
    KIND("uniform", .keys = constant_value),
    KIND("expression", .keys = formula_value),
    KIND("point_zone",
         .keys = KEYS({"base_value", WH_NUMBER, .required = true}, {"zone_name", WH_TEXT, .required = true},
                      {"zone_value", WH_NUMBER, .required = true})),
    KIND("field", .keys = start_file),
    KIND("user"),
    NULL};

static const wh_key solid[] = {{"regions", WH_ZONE, WH_LIST, .required = true},
                               {"lambda", WH_POSITIVE, .required = true, .sees_flow = true},
                               {"rho", WH_POSITIVE, .preset = "1", .sees_flow = true},
                               {"cp", WH_POSITIVE, .preset = "1", .sees_flow = true},
                               {"source", WH_FORMULA, .sees_flow = true},
                               {0}};

static const wh_key scalar[] = {
    {"enabled", WH_FLAG, .preset = "true"},
    {"name", WH_TEXT},
    {"field_name", WH_TEXT},
    {"Pe", WH_POSITIVE},
    {"lambda", WH_POSITIVE, .sees_flow = true},
    {"cp", WH_POSITIVE, .sees_flow = true},
    {"solids", WH_OBJECT, WH_LIST, .keys = solid},
    {"initial_condition", WH_OBJECT, .kinds = scalar_starts},
    {"boundary_conditions", WH_OBJECT, WH_LIST, .kinds = wh_scalar_conditions, .keys = zones},
    {"source_terms", WH_OBJECT, WH_LIST, .kinds = wh_scalar_sources, .keys = duration},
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

static const wh_key flow_rate[] = {{"direction", WH_INTEGER, .required = true, RANGE(1, 3)},
                                   {"value", WH_NUMBER, .required = true},
                                   {"use_averaged_flow", WH_FLAG, .required = true},
                                   {"log", .role = WH_LACKED_OUTPUT},
                                   {0}};

static const wh_key low_mach[] = {{"gas_constant", WH_POSITIVE, .required = true},
                                  {"p0", WH_POSITIVE, .required = true},
                                  {"gravity", WH_NUMBER, 3},
                                  {"ambient_density", WH_POSITIVE},
                                  {0}};

static const wh_key closed_scalar[] = {
    {"initial_condition", WH_OBJECT, .kinds = scalar_starts},
    {"boundary_conditions", WH_OBJECT, WH_LIST, .kinds = wh_scalar_conditions, .keys = zones},
    {"solver", WH_OBJECT, .role = WH_STEERS, .preset = "{}", .keys = solver},
    {0}};
static const wh_key rans[] = {{"model", WH_TEXT, .required = true, .choices = "k-tau, sst, ddes"},
                              {"intensity", WH_POSITIVE, .preset = "0.05", RANGE(1e-8, 10)},
                              {"viscosity_ratio", WH_POSITIVE, .preset = "10", RANGE(1e-8, 1e8)},
                              {"k", WH_OBJECT, .preset = "{}", .keys = closed_scalar},
                              {"tau", WH_OBJECT, .preset = "{}", .keys = closed_scalar},
                              {0}};

static const wh_key fluid[] = {
    {"scheme", WH_TEXT, .role = WH_LACKED, .preset = "\"pnpn\""},
    {"name", .role = WH_IGNORED},
    {"Re", WH_POSITIVE},
    {"mu", WH_POSITIVE, .sees_flow = true},
    {"rho", WH_POSITIVE, .preset = "1", .sees_flow = true},
    {"low_mach", WH_OBJECT, .keys = low_mach},
    {"rans", WH_OBJECT, .keys = rans},
    {"initial_condition", WH_OBJECT, .kinds = starts},
    {"boundary_conditions", WH_OBJECT, WH_LIST, .kinds = wh_velocity_conditions, .keys = zones},
    {"source_terms", WH_OBJECT, WH_LIST, .kinds = wh_velocity_sources, .keys = duration},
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
    {"cyclic", WH_FLAG, .role = WH_STEERS, .preset = "false"},
    {"full_stress_formulation", WH_FLAG, .preset = "false"},
    {"nut_field", WH_TEXT},
    {"ale", .role = WH_LACKED},
    {0}};

static const wh_key case_keys[] = {
    {"constants", WH_OBJECT, WH_LIST, /* first, since all other keys may use them */
     .keys = KEYS({"name", WH_TEXT, .required = true}, {"value", .required = true})},
    {"tables", WH_OBJECT, WH_LIST, .define = wh_case_define_tables,
     .keys =
         KEYS({"name", WH_TEXT, .required = true}, {"value", WH_TEXT, .role = WH_STEERS, .required = true},
              {"columns", WH_ANYTHING, 2, WH_STEERS},
              {"interpolation", WH_TEXT, .preset = "\"linear\"", .choices = "linear, cubic"})},
    {"definitions", WH_OBJECT, WH_LIST, .define = wh_case_define_formulas,
     .keys = KEYS({"name", WH_TEXT, .required = true}, {"value", .required = true})},
    {"mesh_file", WH_TEXT, .role = WH_STEERS}, /* what the file holds defines the case, not its name */
    {"mesh", WH_OBJECT, .keys = wh_mesh_keys},
    {"time", WH_OBJECT, .preset = "{}", .keys = time_keys},
    {"fluid", WH_OBJECT, .required = true, .keys = fluid},
    {"numerics", WH_OBJECT, .preset = "{}", .keys = numerics},
    {"simulation_components", WH_OBJECT, WH_LIST, WH_STEERS, .kinds = wh_component_kinds,
     .keys = KEYS({"name", .role = WH_IGNORED}, {"order", .role = WH_IGNORED})},
    {"output_directory", WH_TEXT, .role = WH_STEERS, .preset = "\"\""},
    {"output_precision", WH_TEXT, .role = WH_STEERS, .preset = "\"single\"", .choices = "single, double"},
    {"output_at_end", WH_FLAG, .role = WH_STEERS, .preset = "true"},
    {"output_boundary", WH_FLAG, .role = WH_STEERS, .preset = "false"},
    {"nsamples", WH_NUMBER, .role = WH_STEERS},
    {"output_checkpoints", WH_FLAG, .role = WH_STEERS, .preset = "true"},
    {"checkpoint_control", WH_TEXT, .role = WH_STEERS, .choices = CONTROLS},
    {"checkpoint_value", WH_NUMBER, .role = WH_STEERS},
    {"checkpoint_keep_control", WH_TEXT, .role = WH_STEERS, .choices = CONTROLS},
    {"checkpoint_keep_value", WH_NUMBER, .role = WH_STEERS, FROM(0)},
    {"checkpoint_walltime", WH_TEXT, .role = WH_STEERS, .preset = "\"00:30:00\""},
    {"checkpoint_filename", .role = WH_IGNORED},
    {"checkpoint_format", .role = WH_IGNORED},
    {"output_layout", .role = WH_IGNORED},
    {"load_balancing", .role = WH_IGNORED},
    {"gaps", .role = WH_IGNORED}, /* see gaps.h */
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
                                    {"notes", .role = WH_IGNORED},
                                    {"$schema", .role = WH_IGNORED},
                                    {0}};

char *whorl_case_schema(void) { return wh_schema_of(wh_case_file_keys); }
