/* Loads a case file, and reads its mesh and time. */
#include "sim/case.h"

#include "base/c_locale.h"
#include "io/input_file.h"
#include "io/mesh_file.h"
#include <errno.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { MAX_CASE_BYTES = 1 << 23 };

const char *wh_case_text(wh_case *c, const char *format, ...) {
  locale_t previous = wh_enter_c_locale();
  va_list arguments;
  va_start(arguments, format);
  const size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
  va_end(arguments);
  char *text = wh_pool_host(&c->pool, size, 1, "text of the case");
  va_start(arguments, format);
  if (text) vsnprintf(text, size, format, arguments);
  va_end(arguments);
  wh_leave_c_locale(previous);
  return text;
}

const wh_formula *wh_case_formula(wh_case *c, const char *text) {
  wh_formula *formula = NULL;
  if (c->pool.status == WHORL_OK)
    c->pool.status =
        wh_formula_compile(c->ctx, text, c->checked.constant, c->checked.constant_count, &formula);
  void *kept = formula ? wh_pool_host(&c->pool, wh_formula_bytes(formula), 1, "formula") : NULL;
  if (kept) memcpy(kept, formula, wh_formula_bytes(formula));
  wh_formula_destroy(formula);
  return kept;
}

whorl_status wh_case_agree(const wh_case *c, whorl_status status) {
  if (status != WHORL_OK) wh_set_error(c->ctx, "%s: %s", c->path, whorl_last_error(c->ctx));
  return wh_agree(c->ctx, status);
}

static whorl_status read_text(wh_case *c, char *text, int *length) {
  const char *fault = wh_input_file_fault(c->path);
  FILE *file = fault ? NULL : fopen(c->path, "rb");
  if (!file) return WH_CASE_FAULT(c, "cannot open the case file: %s", fault ? fault : strerror(errno));
  *length = (int)fread(text, 1, MAX_CASE_BYTES + 1, file);
  const int error = ferror(file) ? errno : 0;
  fclose(file);
  if (error) return WH_CASE_FAULT(c, "cannot read the case file: %s", strerror(error));
  if (*length > MAX_CASE_BYTES)
    return WH_CASE_FAULT(c, "a case file may have %d MiB at most", MAX_CASE_BYTES >> 20);
  if (text[strspn(text, " \t\r\n")] == '&')
    return WH_CASE_FAULT(c, "this is a Fortran namelist, as Neko took until 2023; a case must be JSON");
  return WHORL_OK;
}

/* Collective. Only one rank reads the file. */
static whorl_status load_json(wh_case *c, json_object **file) {
  char *text = wh_pool_host(&c->pool, MAX_CASE_BYTES + 1, 1, "case file");
  int length = 0;
  WH_CHECK(wh_case_agree(c, text && c->ctx->rank == 0 ? read_text(c, text, &length) : c->pool.status));
  MPI_Bcast(&length, 1, MPI_INT, 0, c->ctx->comm);
  MPI_Bcast(text, length, MPI_CHAR, 0, c->ctx->comm);
  const whorl_status st = wh_json_parse(c->ctx, text, length, file);
  wh_pool_drop(&c->pool, text);
  return wh_case_agree(c, st);
}

const char *wh_case_input_path(wh_case *c, const char *name) {
  const char *slash = strrchr(c->path, '/');
  const int folder = slash && name[0] != '/' ? (int)(slash + 1 - c->path) : 0;
  const char *beside = wh_case_text(c, "%.*s%s", folder, c->path, name);
  return beside && *name && access(beside, F_OK) == 0 ? beside : name;
}

static whorl_status find_mesh_file(wh_case *c, const char *name) {
  c->mesh.path = wh_case_input_path(c, name);
  WH_CHECK(c->pool.status);
  if (access(c->mesh.path, F_OK) == 0) return WHORL_OK;
  return WH_CASE_FAULT(c, "case.mesh_file: there is no \"%s\"%s", name,
                       name[0] == '/' ? "" : ", beside the case file or in the working folder");
}

static whorl_status read_box(wh_case *c, json_object *box) {
  for (int axis = 0; axis < 3; axis++) {
    const char name[] = {"xyz"[axis], '\0'};
    c->mesh.box.from[axis] = json_object_get_double(wh_item(wh_member(box, name), 0));
    c->mesh.box.to[axis] = json_object_get_double(wh_item(wh_member(box, name), 1));
    c->mesh.box.elements[axis] = json_object_get_int(wh_item(wh_member(box, "elements"), axis));
    c->mesh.box.periodic[axis] = json_object_get_boolean(wh_item(wh_member(box, "periodic"), axis));
    if (c->mesh.box.from[axis] >= c->mesh.box.to[axis])
      return WH_CASE_FAULT(c, "case.mesh.box.%s: the second value must exceed the first", name);
  }
  return WHORL_OK;
}

static whorl_status read_periodic_pairs(wh_case *c, json_object *pairs) {
  c->mesh.periodic = wh_pool_host(&c->pool, wh_length(pairs), sizeof *c->mesh.periodic, "periodic zones");
  WH_CHECK(c->pool.status);
  c->mesh.periodic_count = wh_length(pairs);
  for (int i = 0; i < 2 * wh_length(pairs); i++)
    c->mesh.periodic[i / 2][i % 2] = json_object_get_string(wh_item(wh_item(pairs, i / 2), i % 2));
  return WHORL_OK;
}

static whorl_status read_mesh(wh_case *c) {
  json_object *mesh = wh_member(c->checked.root, "mesh"), *map = wh_member(mesh, "map");
  for (int axis = 0; axis < wh_length(map); axis++) {
    c->mesh.map[axis] = wh_case_formula(c, json_object_get_string(wh_item(map, axis)));
    WH_CHECK(c->pool.status);
    if (wh_formula_uses_time(c->mesh.map[axis]))
      return WH_CASE_FAULT(c, "case.mesh.map[%d]: the mesh cannot depend on t", axis);
  }
  c->mesh.map_nodes = map && wh_flag(mesh, "map_nodes");
  WH_CHECK(read_periodic_pairs(c, wh_member(mesh, "periodic")));
  const char *name = wh_text(c->checked.root, "mesh_file");
  json_object *box = wh_member(mesh, "box");
  if (name && box) return WH_CASE_FAULT(c, "case: give mesh_file or mesh.box, not both");
  if (!name && !box) return WH_CASE_FAULT(c, "case: mesh_file or mesh.box is required");
  return name ? find_mesh_file(c, name) : read_box(c, box);
}

static whorl_status read_time(wh_case *c) {
  json_object *time = wh_member(c->checked.root, "time");
  const bool has_step = wh_member(time, "timestep");
  const bool variable = wh_member(time, "variable_timestep") ? wh_flag(time, "variable_timestep") : !has_step;
  c->clock = (wh_clock_settings){.start = wh_number(time, "start_time"),
                                 .end = wh_number(time, "end_time"),
                                 .fixed_step = variable ? 0 : wh_number(time, "timestep"),
                                 .target_cfl = wh_number(time, "target_cfl"),
                                 .min_step = wh_number(time, "min_timestep"),
                                 .max_step = wh_member(time, "max_timestep") ? wh_number(time, "max_timestep")
                                                                             : INFINITY,
                                 .averaging = wh_number(time, "cfl_running_avg_coeff"),
                                 .tolerance = wh_number(time, "cfl_deviation_tolerance"),
                                 .max_increase = wh_number(time, "max_dt_increase_factor"),
                                 .min_decrease = wh_number(time, "min_dt_decrease_factor"),
                                 .hold_steps = wh_integer(time, "max_update_frequency"),
                                 .force_steps = wh_integer(time, "min_update_frequency")};
  if (!variable && !has_step) return WH_CASE_FAULT(c, "case.time.timestep: a fixed step requires this key");
  if (c->clock.end < c->clock.start)
    return WH_CASE_FAULT(c, "case.time.end_time: %g lies before the start, %g", c->clock.end, c->clock.start);
  if (!isfinite(c->clock.end - c->clock.start))
    return WH_CASE_FAULT(c, "case.time.end_time: %g lies too far from the start", c->clock.end);
  if (c->clock.min_step > c->clock.max_step)
    return WH_CASE_FAULT(c, "case.time.min_timestep: exceeds max_timestep");
  return WHORL_OK;
}

static whorl_status interpret(wh_case *c, json_object *file, const char *const *settings, int setting_count) {
  json_object *root = wh_member(file, "case");
  if (!json_object_is_type(root, json_type_object))
    return WH_CASE_FAULT(c, "a case file has the form {\"case\": {...}}");
  if (wh_member(root, "end_time") && !wh_member(root, "time"))
    return WH_CASE_FAULT(c, "case.end_time: this is the format before Neko 1.0; put the time keys under "
                            "case.time, and the boundary types under case.fluid.boundary_conditions");
  for (int i = 0; i < setting_count; i++) WH_CHECK(wh_json_set(c->ctx, root, settings[i]));
  WH_CHECK(wh_check_keys(c->ctx, c->path, file, &c->checked));
  WH_CHECK(read_time(c));
  WH_CHECK(wh_case_read_flow(c));
  WH_CHECK(wh_case_read_output(c));
  WH_CHECK(wh_case_read_checkpoints(c));
  WH_CHECK(read_mesh(c));
  return c->pool.status;
}

whorl_status wh_check_case_arguments(whorl_context *ctx, const char *path, const char *const *settings,
                                     int setting_count) {
  if (!path) return wh_fail(ctx, WHORL_ERR_ARGUMENT, "the name of the case file is NULL");
  for (int32_t i = 0; i < setting_count; i++)
    if (!settings || !settings[i]) return wh_fail(ctx, WHORL_ERR_ARGUMENT, "setting %d is NULL", i);
  return WHORL_OK;
}

whorl_status wh_case_read(whorl_context *ctx, const char *path, const char *const *settings,
                          int setting_count, wh_case **out) {
  *out = NULL;
  json_object *file = NULL;
  locale_t previous = wh_enter_c_locale();
  wh_pool pool = {.ctx = ctx};
  wh_case *c = wh_pool_host(&pool, 1, sizeof *c, "case");
  if (c) {
    *c = (wh_case){.ctx = ctx, .pool = pool};
    c->path = wh_case_text(c, "%s", path);
  }
  whorl_status st;
  WH_TRY(wh_agree(ctx, c ? c->pool.status : pool.status));
  WH_TRY(load_json(c, &file));
  WH_TRY(wh_case_agree(c, interpret(c, file, settings, setting_count)));
  *out = c;
  c = NULL;
done:
  json_object_put(file);
  wh_case_destroy(c);
  wh_leave_c_locale(previous);
  return st;
}

whorl_status wh_case_load_mesh(const wh_case *c, wh_mesh **mesh) {
  const whorl_status st = wh_mesh_load(c->ctx, &c->mesh, mesh);
  return c->mesh.path ? st : wh_case_agree(c, st);
}

void wh_case_destroy(wh_case *c) {
  if (!c) return;
  json_object_put(c->point_zones);
  wh_checked_case_free(&c->checked);
  wh_pool_free(&c->pool);
}
