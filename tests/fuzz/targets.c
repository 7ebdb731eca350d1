#include "targets.h"

#include "base/formula_code.h"
#include "device/memory.h"
#include "io/fld_names.h"
#include "io/point_list.h"
#include "io/snapshot_list.h"
#include "io/stl.h"
#include "io/table_file.h"
#include "mesh/overlap.h"
#include "sem/survey.h"
#include "sim/case.h"
#include <stdio.h>
#include <stdlib.h>
#include <whorl/check.h>

enum { NQ = 3, LONGEST = 1 << 17 };

wh_mesh *fuzz_mesh;

const char *fuzz_text_of(const char *path) {
  static char text[LONGEST];
  FILE *file = fopen(path, "rb");
  REQUIRE(file);
  text[fread(text, 1, sizeof text - 1, file)] = '\0';
  fclose(file);
  return text;
}

static void require_sound(const wh_mesh *mesh, const wh_survey *survey) {
  REQUIRE(isfinite(survey->volume) && survey->volume > 0);
  for (int32_t z = 0; z < mesh->zone_count; z++)
    REQUIRE(mesh->zone[z].faces > 0 && isfinite(survey->area[z]) && survey->area[z] > 0);
  for (int32_t e = 0; e < mesh->count; e++)
    for (int part = 0; part < 27; part++) {
      const int64_t entity = mesh->element[e].entity[part];
      REQUIRE(entity >= 0 && entity < mesh->entities[wh_part_dimension(part)]);
    }
}

static whorl_status read_mesh(whorl_context *ctx, const char *path) {
  wh_pool pool = {.ctx = ctx};
  wh_mesh *mesh;
  wh_survey survey;
  wh_numbering numbering;
  wh_overlap overlap;
  whorl_status st;
  WH_TRY(wh_mesh_load(ctx, &(wh_mesh_source){.path = path}, &mesh));
  WH_TRY(wh_survey_mesh(mesh, path, NQ, &survey));
  require_sound(mesh, &survey);
  REQUIRE_OK(ctx, wh_number_nodes(mesh, NQ, &pool, &numbering));
  REQUIRE_OK(ctx, wh_find_overlap(mesh, &numbering, &pool, &overlap));
done:
  REQUIRE(st == WHORL_OK || strstr(whorl_last_error(ctx), path));
  wh_pool_free(&pool);
  wh_mesh_destroy(mesh);
  return st;
}

static whorl_status carry(wh_snapshot *snapshot, const wh_mesh *mesh) {
  wh_fit fit;
  REQUIRE(isfinite(snapshot->time));
  REQUIRE(snapshot->levels == 1 || (snapshot->dt[0] > 0 && snapshot->dt[1] > 0));
  WH_CHECK(wh_snapshot_fit(snapshot, mesh, &fit));
  if (snapshot->xyz[0] && fit.is_elsewhere) return wh_snapshot_by_search(snapshot, mesh, NQ, 0.1);
  return fit.has_counterparts ? wh_snapshot_by_element(snapshot, mesh, NQ) : WHORL_OK;
}

static whorl_status read_snapshot(whorl_context *ctx, const char *path) {
  if (strncmp(fuzz_text_of(path), "\x89HDF", 4) == 0) return WHORL_OK; /* that parser is not ours */
  wh_snapshot snapshot;
  whorl_status st = wh_snapshot_read(fuzz_mesh, path, (const char *[]){NULL}, &snapshot);
  if (st == WHORL_OK) st = carry(&snapshot, fuzz_mesh);
  if (st != WHORL_OK && !strstr(whorl_last_error(ctx), path)) REQUIRE_OK(ctx, st);
  wh_pool_free(&snapshot.pool);
  return st;
}

static whorl_status read_index(whorl_context *ctx, const char *path) {
  wh_pool pool = {.ctx = ctx};
  wh_snapshot_list list;
  const whorl_status st = wh_list_snapshots(&pool, 1, &path, (wh_folder_choice){.series = "field"}, &list);
  for (int32_t n = 1; st == WHORL_OK && n < list.count; n++)
    REQUIRE(list.file[n - 1].time <= list.file[n].time);
  wh_pool_free(&pool);
  return st;
}

/* For the fourth file of a 2D series, which has two scalars. */
static whorl_status read_names(whorl_context *ctx, const char *path) {
  char file[PATH_MAX];
  snprintf(file, sizeof file, "%.*s.f00003", (int)(strlen(path) - strlen(WH_NAMES_ENDING)), path);
  double value = 0;
  wh_snapshot snapshot = {.pool = {.ctx = ctx},
                          .path = file,
                          .elements = 8,
                          .first = 1,
                          .count = 4,
                          .is_flat = true,
                          .scalars = 2};
  for (int field = 0; field < WH_SNAPSHOT_SCALARS + 2; field++) snapshot.values[0][field] = &value;
  const whorl_status st = wh_fld_find_names(&snapshot);
  REQUIRE(st == WHORL_OK || strstr(whorl_last_error(ctx), path));
  wh_pool_free(&snapshot.pool);
  return st;
}

static int find_field(void *user, const char *name, size_t length) {
  (void)user;
  return length == 1 && *name >= 'u' && *name <= 'w' ? *name - 'u' : -1;
}

/* A program may not take more from the stack than is there, and leaves one value. */
static void require_balanced(const wh_formula *formula) {
  int height = 0;
  for (size_t i = 0; i < formula->count; i++) {
    height += 1 - wh_code_operands(wh_formula_program(formula)[i].code);
    REQUIRE(height >= 1 && height <= WH_FORMULA_STACK);
  }
  REQUIRE(height == 1);
}

static whorl_status read_formula(whorl_context *ctx, const char *path) {
  char *text = strdup(fuzz_text_of(path)); /* of just its length, so that a read past the end shows */
  REQUIRE(text);
  const wh_constant constants[] = {{"Re", .value = 100},
                                   {"u_0", .value = -0.5},
                                   {"r", .text = "hypot(x, U(y))"},
                                   {"loop", .text = "r + loop"},
                                   {"U", .table = (const double[]){3, 0, 1, 2, 5, 7, -1, -10, -10, -10}}};
  wh_formula *formula;
  const whorl_status st =
      wh_formula_compile_with(ctx, text, constants, 5, (wh_formula_fields){.find = find_field}, &formula);
  const char *message = whorl_last_error(ctx);
  if (st == WHORL_OK) {
    require_balanced(formula);
    const double here = wh_formula_run(formula, (double[]){0.5, -2, 1e3, 0, 1, 2, 3});
    const double there = wh_formula_run(formula, (double[]){0, 1e300, -1, 7, 1, 2, 3});
    if (!wh_formula_uses_position(formula) && !wh_formula_uses_time(formula))
      REQUIRE(here == there || (isnan(here) && isnan(there)));
  } else if (!strstr(message, "a formula may have")) {
    REQUIRE(strncmp(message, "column ", 7) == 0);
    REQUIRE(strtoul(message + 7, NULL, 10) - 1 <= strlen(text) || strstr(message, "of the definition"));
  }
  wh_formula_destroy(formula);
  free(text);
  return st;
}

static whorl_status read_case(whorl_context *ctx, const char *path) {
  wh_case *c;
  whorl_status st = wh_case_read(ctx, path, NULL, 0, &c);
  if (st == WHORL_OK) st = wh_case_bind_zones(c, fuzz_mesh);
  wh_case_destroy(c);
  return st;
}

static whorl_status read_points(whorl_context *ctx, const char *path) {
  wh_pool pool = {.ctx = ctx};
  wh_point_list list = {.pool = &pool};
  const whorl_status st = wh_point_list_read(&list, path);
  REQUIRE(st == WHORL_OK ? list.count > 0 : strstr(whorl_last_error(ctx), path) != NULL);
  for (int32_t n = 0; n < 3 * list.count; n++) REQUIRE(isfinite(list.position[n / 3][n % 3]));
  wh_pool_free(&pool);
  return st;
}

/* With each way to choose its columns. One of them must do for a seed. */
static whorl_status read_table(whorl_context *ctx, const char *path) {
  const wh_column_choice by_name[] = {{.name = "y"}, {.name = "U"}},
                         by_number[] = {{.number = 3}, {.number = 1}};
  const wh_column_choice *const choices[] = {NULL, by_name, by_number};
  whorl_status best = WHORL_ERR_INPUT;
  for (int n = 0; n < 3; n++) {
    wh_pool pool = {.ctx = ctx};
    double *table;
    const whorl_status st = wh_table_file_read(&pool, path, choices[n], &table);
    REQUIRE(st == WHORL_OK ? table[0] >= 2 : st == WHORL_ERR_INPUT && strstr(whorl_last_error(ctx), path));
    for (size_t i = 1; st == WHORL_OK && i < wh_table_length(table); i++)
      REQUIRE(isfinite(table[i]) && (i >= (size_t)table[0] || table[i] < table[i + 1]));
    if (st == WHORL_OK) best = st;
    wh_pool_free(&pool);
  }
  return best;
}

/* At some of its corners, and at a point beyond it. */
static whorl_status measure_hull(wh_pool *pool, wh_triangles triangles) {
  enum { POINTS = 9 };
  double position[3][POINTS], distance[POINTS];
  wh_hull hull;
  WH_CHECK(wh_hull_create(pool, triangles, 0, &hull));
  for (int d = 0; d < 3; d++)
    for (int n = 0; n < POINTS; n++)
      position[d][n] =
          n ? hull.triangles.corner[n % triangles.count][n % 3][d] : 2 * fabs(hull.tree->high[d]) + 1;
  wh_body_distances(&hull, POINTS, (double *)position, 0.5, distance);
  REQUIRE(distance[0] == INFINITY);
  for (int n = 1; n < POINTS; n++) REQUIRE(distance[n] >= 0);
  return WHORL_OK;
}

static whorl_status read_surface(whorl_context *ctx, const char *path) {
  wh_pool pool = {.ctx = ctx};
  wh_triangles triangles;
  whorl_status st = wh_stl_read(&pool, path, &triangles);
  REQUIRE(st == WHORL_OK ? triangles.count > 0 : strstr(whorl_last_error(ctx), path) != NULL);
  if (st == WHORL_OK) st = measure_hull(&pool, triangles);
  wh_pool_free(&pool);
  return st;
}

static whorl_status import_case(whorl_context *ctx, const char *path) {
  char *text;
  const whorl_status st = whorl_import(ctx, path, &text);
  json_object *file = text ? json_tokener_parse(text) : NULL;
  REQUIRE(st == WHORL_OK ? wh_member(wh_member(file, "case"), "fluid") != NULL
                         : strstr(whorl_last_error(ctx), path) != NULL);
  json_object_put(file);
  free(text);
  return st;
}

const fuzz_target fuzz_targets[] = {{"nmsh", ".nmsh", read_mesh},      {"re2", ".re2", read_mesh},
                                    {"msh", ".msh", read_mesh},        {"field", ".f00000", read_snapshot},
                                    {"chkp", ".chkp", read_snapshot},  {"formula", ".txt", read_formula},
                                    {"case", ".json", read_case},      {"points", ".csv", read_points},
                                    {"table", ".dat", read_table},     {"par", ".par", import_case},
                                    {"neko", ".case", import_case},    {"rea", ".rea", read_mesh},
                                    {"index", ".nek5000", read_index}, {"names", WH_NAMES_ENDING, read_names},
                                    {"stl", ".stl", read_surface},     {0}};

void fuzz_start(whorl_context *ctx) {
  const wh_mesh_source source = {.box = {.to = {2, 1, 1}, .elements = {2, 1, 1}}};
  REQUIRE_OK(ctx, wh_mesh_load(ctx, &source, &fuzz_mesh));
}

void fuzz_end(void) { wh_mesh_destroy(fuzz_mesh); }

whorl_status fuzz_read(whorl_context *ctx, const fuzz_target *target, const char *path) {
  const wh_allocation *before = ctx->device->newest;
  const whorl_status st = target->read(ctx, path);
  if (st != WHORL_ERR_INPUT && st != WHORL_ERR_UNSUPPORTED) REQUIRE_OK(ctx, st);
  if (ctx->device->newest != before)
    test_fail(__FILE__, __LINE__, "%s is not freed", ctx->device->newest->label);
  return st;
}
