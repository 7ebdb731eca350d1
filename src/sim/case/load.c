/* Loads a case file, and has the other files of this folder read their parts of it. */
#include "sim/case.h"

#include "base/c_locale.h"
#include "io/input_file.h"
#include "io/mesh_file.h"
#include "sim/case/gaps.h"
#include "sim/case/names.h"
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { MAX_CASE_BYTES = 1 << 23 };

#define FAULT(ctx, ...) wh_fail(ctx, WHORL_ERR_INPUT, __VA_ARGS__)

static whorl_status read_text(whorl_context *ctx, const char *path, char *text, int *length) {
  const char *fault = wh_input_file_fault(path);
  FILE *file = fault ? NULL : fopen(path, "rb");
  if (!file) return FAULT(ctx, "cannot open the case file: %s", fault ? fault : strerror(errno));
  *length = (int)fread(text, 1, MAX_CASE_BYTES + 1, file);
  const int error = ferror(file) ? errno : 0;
  fclose(file);
  if (error) return FAULT(ctx, "cannot read the case file: %s", strerror(error));
  if (*length > MAX_CASE_BYTES)
    return FAULT(ctx, "a case file may have %d MiB at most", MAX_CASE_BYTES >> 20);
  if (text[strspn(text, " \t\r\n")] == '&')
    return FAULT(ctx, "this is a Fortran namelist, as Neko took until 2023; a case must be JSON");
  return WHORL_OK;
}

/* Collective. A file that is no JSON may be something that its ending tells. */
static whorl_status agree_on_file(whorl_context *ctx, const char *path, whorl_status st) {
  const char *what = st == WHORL_ERR_INPUT && access(path, R_OK) == 0 ? wh_foreign_file(path) : NULL;
  if (st != WHORL_OK) wh_set_error(ctx, "%s: %s", path, what ? what : whorl_last_error(ctx));
  return wh_agree(ctx, st);
}

whorl_status wh_case_load_json(whorl_context *ctx, const char *path, json_object **file) {
  wh_pool pool = {.ctx = ctx};
  char *text = wh_pool_host(&pool, MAX_CASE_BYTES + 1, 1, "case file");
  int length = 0;
  whorl_status st;
  WH_TRY(
      agree_on_file(ctx, path, text && ctx->rank == 0 ? read_text(ctx, path, text, &length) : pool.status));
  MPI_Bcast(&length, 1, MPI_INT, 0, ctx->comm);
  MPI_Bcast(text, length, MPI_CHAR, 0, ctx->comm);
  st = agree_on_file(ctx, path, wh_json_parse(ctx, text, length, file));
done:
  wh_pool_free(&pool);
  return st;
}

static whorl_status end_at_start(const wh_case *c, json_object *root) {
  json_object *time = wh_member(root, "time"), *start = wh_member(time, "start_time");
  if (wh_member(time, "end_time")) return WHORL_OK;
  WH_CHECK(wh_json_set(c->ctx, root, "time.end_time=0"));
  if (start) json_object_object_add(time, "end_time", json_object_get(start));
  return WHORL_OK;
}

static void leave_to_search(wh_solver_settings *solver) {
  enum { ITERATIONS = 1000 };
  solver->absolute_tolerance = solver->weighted_tolerance = 0;
  if (solver->max_iterations < ITERATIONS) solver->max_iterations = ITERATIONS;
}

static void prepare_search(wh_case *c) {
  c->flow.is_single = false;
  const bool is_local = c->flow.velocity.has_local_steps = wh_case_rans(c);
  c->flow.time_order = is_local ? 2 : 3;
  for (int32_t n = 0; n < c->flow.scalar_count; n++) c->scalar[n].has_local_steps = is_local;
  c->flow.substep_cfl = 0;
  leave_to_search(&c->flow.velocity.solver);
  leave_to_search(&c->flow.pressure_solver);
  for (int32_t n = 0; n < c->flow.scalar_count; n++) leave_to_search(&c->scalar[n].solver);
  c->output.is_double = true;
}

static whorl_status interpret(wh_case *c, json_object *file, const char *const *settings, int setting_count) {
  json_object *root = wh_member(file, "case");
  if (!json_object_is_type(root, json_type_object))
    return WH_CASE_FAULT(c, "a case file has the form {\"case\": {...}}");
  if (wh_member(root, "end_time") && !wh_member(root, "time"))
    return WH_CASE_FAULT(c, "case.end_time: this is the format before Neko 1.0; whorl import translates it");
  for (int i = 0; i < setting_count; i++)
    WH_CHECK(wh_case_apply_setting(c, wh_case_file_keys[0].keys, root, settings[i]));
  WH_CHECK(wh_refuse_gaps(c->ctx, root));
  if (c->is_for_search) WH_CHECK(end_at_start(c, root));
  WH_CHECK(wh_check_keys(c->ctx, wh_case_file_keys, c->path, file, &c->checked));
  WH_CHECK(wh_case_read_time(c));
  WH_CHECK(wh_case_read_flow(c));
  WH_CHECK(wh_case_read_output(c));
  WH_CHECK(wh_case_read_checkpoints(c));
  WH_CHECK(wh_case_read_mesh(c));
  WH_CHECK(wh_case_read_motion(c));
  if (c->is_for_search) prepare_search(c);
  return c->pool.status;
}

whorl_status wh_check_case_arguments(whorl_context *ctx, const char *path, const char *const *settings,
                                     int setting_count) {
  if (!path) return wh_fail(ctx, WHORL_ERR_ARGUMENT, "the name of the case file is NULL");
  for (int32_t i = 0; i < setting_count; i++)
    if (!settings || !settings[i]) return wh_fail(ctx, WHORL_ERR_ARGUMENT, "setting %d is NULL", i);
  return WHORL_OK;
}

static whorl_status read_case(whorl_context *ctx, const char *path, const char *const *settings,
                              int setting_count, bool is_for_search, wh_case **out) {
  *out = NULL;
  json_object *file = NULL;
  locale_t previous = wh_enter_c_locale();
  wh_pool pool = {.ctx = ctx};
  wh_case *c = wh_pool_host(&pool, 1, sizeof *c, "case");
  if (c) {
    *c = (wh_case){.ctx = ctx, .pool = pool, .checked.user = c, .is_for_search = is_for_search};
    c->reader = (wh_reader){.ctx = ctx, .pool = &c->pool, .checked = &c->checked};
    c->path = c->reader.path = wh_case_text(c, "%s", path);
  }
  whorl_status st;
  WH_TRY(wh_agree(ctx, c ? c->pool.status : pool.status));
  WH_TRY(wh_case_load_json(ctx, path, &file));
  WH_TRY(wh_case_agree(c, interpret(c, file, settings, setting_count)));
  *out = c;
  c = NULL;
done:
  json_object_put(file);
  wh_case_destroy(c);
  wh_leave_c_locale(previous);
  return st;
}

whorl_status wh_case_read(whorl_context *ctx, const char *path, const char *const *settings,
                          int setting_count, wh_case **out) {
  return read_case(ctx, path, settings, setting_count, false, out);
}

whorl_status wh_case_read_for_search(whorl_context *ctx, const char *path, const char *const *settings,
                                     int setting_count, wh_case **out) {
  return read_case(ctx, path, settings, setting_count, true, out);
}

void wh_case_destroy(wh_case *c) {
  if (!c) return;
  json_object_put(c->reader.point_zones);
  wh_checked_case_free(&c->checked);
  wh_pool_free(&c->pool);
}
