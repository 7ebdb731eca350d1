/* Translates a JSON case of Neko from before 1.0. Keys that have not changed stay as they are. */
#include "sim/import/neko.h"

#include "sim/case.h"
#include <string.h>

static bool is_object(json_object *value) { return json_object_is_type(value, json_type_object); }

static void move(json_object *from, const char *key, json_object *to, const char *new_key) {
  if (!wh_member(from, key)) return;
  wh_put(to, new_key, json_object_get(wh_member(from, key)));
  json_object_object_del(from, key);
}

static void move_time(wh_import *im) {
  static const char *const keys[] = {"end_time",
                                     "timestep",
                                     "variable_timestep",
                                     "target_cfl",
                                     "max_timestep",
                                     "cfl_running_avg_coeff",
                                     "cfl_deviation_tolerance",
                                     "max_dt_increase_factor",
                                     "min_dt_decrease_factor"};
  json_object *time = wh_put(im->root, "time", json_object_new_object());
  for (size_t i = 0; i < sizeof keys / sizeof *keys; i++) move(im->root, keys[i], time, keys[i]);
  move(im->root, "cfl_max_update_frequency", time, "max_update_frequency");
}

static void nest_preconditioner(json_object *solver) {
  if (json_object_is_type(wh_member(solver, "preconditioner"), json_type_string))
    wh_put(solver, "preconditioner", wh_new_typed(wh_text(solver, "preconditioner")));
}

/* Makes an entry whose type is one of the user's into one of formulas. */
static void replace_user(wh_import *im, json_object *entry, const char *formulas, const char *what) {
  const char *type = wh_text(entry, "type");
  if (!type || strncmp(type, "user", strlen("user")) != 0) return;
  wh_put_text(entry, "type", "expression");
  wh_put(entry, "value", wh_new_gap(im, "%s for the %s, from user code", formulas, what));
}

static void turn_gravity(wh_import *im, json_object *source) {
  json_object *g = wh_member(source, "g");
  for (int i = 0; i < wh_length(g); i++)
    json_object_array_put_idx(g, i, wh_new_number(-json_object_get_double(wh_item(g, i))));
  wh_add_note(im, "boussinesq: g is reversed, since it pointed up and now points down");
}

static void move_penalty(wh_import *im, json_object *owner) {
  static const char key[] = "gradient_jump_penalty";
  json_object *old = wh_member(owner, key);
  if (!is_object(old)) return;
  if (wh_flag(old, "enabled")) {
    json_object_object_del(old, "enabled");
    wh_neko_copy_members(old, wh_append(owner, "source_terms", wh_new_typed(key)));
  } else {
    wh_add_note(im, "%s is left out, since it is not enabled", key);
  }
  json_object_object_del(owner, key);
}

static void translate_terms(wh_import *im, json_object *owner, const char *formulas) {
  json_object *single = wh_member(owner, "source_term");
  if (single && !wh_text_is(single, "type", "noforce"))
    wh_append(owner, "source_terms", json_object_get(single));
  json_object_object_del(owner, "source_term");
  json_object *sources = wh_member(owner, "source_terms");
  for (int i = 0; i < wh_length(sources); i++) {
    replace_user(im, wh_item(sources, i), formulas, "source");
    if (wh_text_is(wh_item(sources, i), "type", "boussinesq")) turn_gravity(im, wh_item(sources, i));
  }
  move_penalty(im, owner);
  replace_user(im, wh_member(owner, "initial_condition"), formulas, "start");
}

/* Those that the conditions and the start have taken over. */
static void drop_shared_objects(wh_import *im, json_object *fluid) {
  static const char *const keys[] = {"inflow_condition", "outflow_condition", "blasius", "shear_stress",
                                     "wall_modelling"};
  for (size_t i = 0; i < sizeof keys / sizeof *keys; i++) {
    if (wh_member(fluid, keys[i]))
      wh_add_note(im, "fluid.%s is now part of the conditions that use it, if any do; it was %s", keys[i],
                  json_object_to_json_string(wh_member(fluid, keys[i])));
    json_object_object_del(fluid, keys[i]);
  }
}

static void translate_fluid(wh_import *im, json_object *fluid) {
  json_object *start = wh_member(fluid, "initial_condition");
  if (wh_text_is(start, "type", "blasius")) wh_neko_copy_members(wh_member(fluid, "blasius"), start);
  translate_terms(im, fluid, "three formulas");
  wh_neko_velocity_zones(im, fluid);
  drop_shared_objects(im, fluid);
  nest_preconditioner(wh_member(fluid, "velocity_solver"));
  nest_preconditioner(wh_member(fluid, "pressure_solver"));
  if (!wh_member(fluid, "Re") && !wh_member(fluid, "mu"))
    wh_put(fluid, "mu", wh_new_gap(im, "a number or a formula for the viscosity, from user code"));
  if (wh_member(fluid, "nut_field")) wh_put_flag(fluid, "full_stress_formulation", true);
  if (wh_text_is(fluid, "output_control", "org")) { /* case.nsamples says when */
    json_object_object_del(fluid, "output_control");
    json_object_object_del(fluid, "output_value");
  }
}

/* It had the velocity's solver, and at first no start but the user's. */
static void translate_scalar(wh_import *im, json_object *scalar, json_object *fluid) {
  if (!wh_member(scalar, "initial_condition")) wh_put(scalar, "initial_condition", wh_new_typed("user"));
  translate_terms(im, scalar, "a formula");
  wh_neko_scalar_zones(im, scalar);
  nest_preconditioner(wh_member(scalar, "solver"));
  if (!wh_member(scalar, "solver") && wh_member(fluid, "velocity_solver"))
    wh_put(scalar, "solver", json_object_get(wh_member(fluid, "velocity_solver")));
  if (!wh_member(scalar, "Pe") && !wh_member(scalar, "lambda"))
    wh_put(scalar, "lambda", wh_new_gap(im, "a number or a formula for the conductivity, from user code"));
  if ((wh_member(scalar, "cp") && wh_number(scalar, "cp") != 1) ||
      (wh_member(fluid, "rho") && wh_number(fluid, "rho") != 1))
    wh_add_note(im, "Neko scales a scalar's sources and fluxes in another way unless rho and cp are 1");
}

static void translate_components(wh_import *im) {
  json_object *list = wh_member(im->root, "simulation_components");
  for (int i = 0; i < wh_length(list); i++) {
    json_object *entry = wh_item(list, i);
    move(entry, "precision", entry, "output_precision");
    if (wh_flag(entry, "is_user") && wh_text(entry, "type"))
      wh_put(entry, "type", wh_new_gap(im, "the component \"%s\" is user code", wh_text(entry, "type")));
    if (!wh_text_is(entry, "type", "vorticity")) continue;
    wh_put_text(entry, "type", "curl");
    wh_put_text(entry, "computed_field", "omega");
  }
}

static void translate_statistics(wh_import *im) {
  json_object *old = wh_member(im->root, "statistics");
  if (!is_object(old)) return;
  if (wh_member(old, "enabled") && !wh_flag(old, "enabled")) {
    wh_add_note(im, "statistics is left out, since it is not enabled");
  } else {
    json_object *entry = wh_append(im->root, "simulation_components", wh_new_typed("fluid_stats"));
    wh_put_text(entry, "compute_control", "tsteps");
    wh_put_number(entry, "compute_value", 10);
    move(old, "sampling_interval", entry, "compute_value");
    json_object_object_del(old, "enabled");
    wh_neko_copy_members(old, entry);
    wh_add_note(im, "statistics is now the component fluid_stats, whose file has the means too");
  }
  json_object_object_del(im->root, "statistics");
}

/* The parser keeps 17 digits of each number. */
static void shorten_numbers(json_object *value) {
  if (is_object(value)) {
    json_object_object_foreach (value, key, member) {
      shorten_numbers(member);
      if (json_object_is_type(member, json_type_double))
        json_object_object_add(value, key, wh_new_number(json_object_get_double(member)));
    }
  }
  for (int i = 0; i < wh_length(value); i++) {
    json_object *item = wh_item(value, i);
    shorten_numbers(item);
    if (json_object_is_type(item, json_type_double))
      json_object_array_put_idx(value, i, wh_new_number(json_object_get_double(item)));
  }
}

static const char *fault_of(json_object *root) {
  if (!is_object(root) || !is_object(wh_member(root, "fluid")))
    return "a case of Neko has the form {\"case\": {\"fluid\": {...}, ...}}";
  if (wh_member(root, "time"))
    return "it has case.time, as cases have since Neko 1.0, and needs no translation";
  if (!wh_member(root, "end_time")) return "case.end_time: a case from before Neko 1.0 has this key";
  return wh_member(root, "mesh_file") ? NULL : "case.mesh_file: this key is required";
}

static whorl_status read_other_files(wh_import *im, json_object *fluid) {
  const char *fault = NULL;
  im->source.is_cyclic = wh_flag(fluid, "cyclic");
  WH_CHECK(wh_import_mesh(im, wh_text(im->root, "mesh_file"), &fault));
  if (fault && (wh_member(fluid, "boundary_types") || wh_member(fluid, "boundary_conditions")))
    wh_add_note(im, "the conditions are not checked against the mesh (%s)", fault);
  else if (fault)
    wh_add_gap(im, "import again with the mesh, which holds the boundary types (%s)", fault);
  if (!wh_import_code(im, wh_import_text(im, "%s.f90", im->stem), &(int){0}))
    wh_add_note(im, "%s.f90 is not beside the case; user code can also move the mesh and set properties",
                im->stem);
  return WHORL_OK;
}

whorl_status wh_import_neko(wh_import *im) {
  json_object *file = NULL;
  const whorl_status st = wh_case_load_json(im->ctx, im->path, &file);
  im->root = json_object_get(wh_member(file, "case"));
  json_object_put(file);
  WH_CHECK(st);
  if (fault_of(im->root)) return wh_fail(im->ctx, WHORL_ERR_INPUT, "%s: %s", im->path, fault_of(im->root));
  shorten_numbers(im->root);
  wh_add_note(im, "translated from %s, as a case of Neko before 1.0", im->name);
  json_object *fluid = wh_member(im->root, "fluid"), *scalar = wh_member(im->root, "scalar");
  WH_CHECK(read_other_files(im, fluid));
  move_time(im);
  translate_fluid(im, fluid);
  if (is_object(scalar) && wh_member(scalar, "enabled") && !wh_flag(scalar, "enabled")) {
    json_object_object_del(im->root, "scalar");
    wh_add_note(im, "the scalar is left out, since it is not enabled");
  } else if (is_object(scalar)) {
    translate_scalar(im, scalar, fluid);
  }
  translate_components(im);
  translate_statistics(im);
  return im->pool.status;
}
