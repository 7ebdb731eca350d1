/* Checks a case or a mesh, and gathers the report. */
#include <whorl/check.h>

#include "base/c_locale.h"
#include "base/sized.h"
#include "io/mesh_file.h"
#include "sim/case/immersed.h"
#include "sim/dimension.h"
#include "sim/first_step.h"
#include "sim/footprint.h"
#include "sim/inflow.h"
#include "sim/inlets.h"
#include "sim/pace.h"
#include "sim/start.h"
#include "solve/low_order/low_order.h"
#include <stdio.h>
#include <string.h>

enum { DEFAULT_ORDER = 7 };

typedef struct {
  whorl_context *ctx;
  wh_pool pool;
  whorl_check_options options;
  wh_case *c;
  wh_mesh *mesh;
  wh_survey survey;
  json_object *report;
} checker;

static void put_count(json_object *object, const char *key, int64_t value) {
  json_object_object_add(object, key, json_object_new_int64(value));
}

static void put_number(json_object *object, const char *key, double value) {
  json_object_object_add(object, key, json_object_new_double(value));
}

static json_object *put_list(json_object *object, const char *key) {
  json_object *list = json_object_new_array();
  json_object_object_add(object, key, list);
  return list;
}

static void put_point(json_object *object, const char *key, const double *first, int stride) {
  json_object *list = put_list(object, key);
  for (int d = 0; d < 3; d++) json_object_array_add(list, json_object_new_double(first[d * stride]));
}

/* A zone or a region. Without a name it goes by its label. */
static json_object *add_entry(json_object *list, int32_t label, const char *name) {
  char digits[16];
  snprintf(digits, sizeof digits, "%d", label);
  json_object *entry = json_object_new_object();
  put_count(entry, "label", label);
  json_object_object_add(entry, "name", json_object_new_string(*name ? name : digits));
  json_object_array_add(list, entry);
  return entry;
}

static void report_zones(checker *k, const char *key, const wh_mesh *mesh, const wh_survey *survey) {
  json_object *list = put_list(k->report, key);
  for (int32_t z = 0; z < mesh->zone_count; z++) {
    const wh_zone *zone = &mesh->zone[z];
    json_object *entry = add_entry(list, zone->label, zone->name);
    if (*zone->code) json_object_object_add(entry, "code", json_object_new_string(zone->code));
    put_count(entry, "faces", zone->faces);
    put_number(entry, "area", survey->area[z]);
  }
}

static void report_regions(checker *k) {
  json_object *list = put_list(k->report, "regions");
  for (int32_t r = 0; r < k->mesh->region_count; r++) {
    const wh_region *region = &k->mesh->region[r];
    if (region->label == 0 && k->mesh->region_count == 1) break;
    json_object *entry = add_entry(list, region->label, region->name);
    put_count(entry, "elements", region->elements);
    json_object_object_add(entry, "solid", json_object_new_boolean(region->solid));
    if (region->conducts) json_object_object_add(entry, "conducts", json_object_new_boolean(true));
  }
  wh_log_regions(k->mesh);
}

static void report_quality(checker *k) {
  const wh_survey *s = &k->survey;
  put_number(k->report, "shortest_edge", s->shortest_edge);
  put_number(k->report, "min_scaled_jacobian", s->worst->scaled_jacobian);
  json_object *list = put_list(k->report, "worst_elements");
  for (const wh_quality *q = s->worst; q < s->worst + s->worst_count; q++) {
    json_object *entry = json_object_new_object();
    put_count(entry, "element", q->element + 1);
    put_number(entry, "scaled_jacobian", q->scaled_jacobian);
    put_number(entry, "aspect_ratio", q->aspect_ratio);
    put_point(entry, "position", q->position, 1);
    json_object_array_add(list, entry);
  }
}

/* A plane has a vertex for each upright edge, and an edge for each upright face. */
static void report_flow(checker *k, int order) {
  const int64_t *entities = k->mesh->entities, inner = order - 1;
  const bool is_plane = k->mesh->is_plane;
  json_object_object_add(k->report, "flow", json_object_new_string(wh_flow_kind(k->mesh)));
  put_count(k->report, "nodes",
            is_plane ? entities[0] + inner * (entities[2] - entities[3] + inner * entities[3])
                     : entities[0] + inner * (entities[1] + inner * (entities[2] + inner * entities[3])));
  if (is_plane) json_object_object_del(k->report, "extruded_along");
  if (k->c && k->c->why_slab)
    json_object_object_add(k->report, "why_slab", json_object_new_string(k->c->why_slab));
}

static whorl_status check_mesh(checker *k, const char *name, int order) {
  WH_CHECK(wh_survey_mesh(k->mesh, name, order + 1, &k->survey));
  const int64_t *entities = k->mesh->entities;
  json_object *report = k->report = json_object_new_object();
  put_count(report, "dimension", k->mesh->dimension);
  put_count(report, "elements", entities[3]);
  put_count(report, "affine_elements", k->survey.in_class[WH_AFFINE]);
  put_count(report, "trilinear_elements", k->survey.in_class[WH_TRILINEAR]);
  put_count(report, "curved_elements", k->survey.in_class[WH_CURVED]);
  put_count(report, "vertices", entities[0]);
  put_count(report, "periodic_pairs", k->mesh->periodic_pairs);
  put_count(report, "order", order);
  put_number(report, "volume", k->survey.volume);
  put_point(report, "from", &k->survey.bounds[0][0], 2);
  put_point(report, "to", &k->survey.bounds[0][1], 2);
  if (k->mesh->product.is_extruded) put_point(report, "extruded_along", k->mesh->product.along[0].normal, 1);
  report_flow(k, order);
  report_quality(k);
  report_zones(k, "zones", k->mesh, &k->survey);
  report_regions(k);
  if (!k->mesh->whole) return WHORL_OK;
  wh_survey whole;
  WH_CHECK(wh_survey_mesh(k->mesh->whole, name, order + 1, &whole));
  report_zones(k, "scalar_zones", k->mesh->whole, &whole);
  return WHORL_OK;
}

static void report_solver(checker *k, const wh_footprint *f) {
  const double nodes = json_object_get_double(wh_member(k->report, "nodes")) / k->ctx->ranks;
  const double more = f->factor_bytes > 0 ? f->factor_bytes : WH_LOW_ORDER_BYTES_A_NODE * nodes;
  json_object *solver = json_object_new_object();
  json_object_object_add(k->report, "pressure_solver", solver);
  json_object_object_add(solver, "name", json_object_new_string(wh_method_name(f->method, k->mesh)));
  if (*f->obstacle) json_object_object_add(solver, "obstacle", json_object_new_string(f->obstacle));
  if ((f->method == WH_BY_EXTRUSION || k->mesh->is_plane) && f->factor_bytes > 0)
    put_count(solver, "factor_bytes", (int64_t)f->factor_bytes);
  if (!f->is_certain) put_count(solver, "fallback_bytes", (int64_t)more);
}

static whorl_status check_bare_mesh(checker *k, const char *path) {
  const int order = k->options.order ? k->options.order : DEFAULT_ORDER;
  if (k->options.setting_count > 0)
    return wh_fail(k->ctx, WHORL_ERR_ARGUMENT, "%s is a mesh, but settings change a case", path);
  if (order < 1 || order >= WH_MAX_NQ)
    return wh_fail(k->ctx, WHORL_ERR_ARGUMENT, "the order must be from 1 to %d, not %d", WH_MAX_NQ - 1,
                   order);
  WH_CHECK(wh_mesh_load(k->ctx, &(wh_mesh_source){.path = path}, &k->mesh));
  if (k->mesh->dimension == 2) wh_mesh_flatten(k->mesh);
  WH_CHECK(check_mesh(k, path, order));
  const wh_product *product = &k->mesh->product;
  wh_footprint unbound = {.method = product->is_extruded ? WH_BY_EXTRUSION : WH_BY_MULTIGRID,
                          .is_certain = product->is_extruded};
  memcpy(unbound.obstacle, product->obstacle, sizeof product->obstacle);
  if (k->mesh->is_plane) unbound = (wh_footprint){.method = WH_BY_VOLUME, .is_certain = true};
  report_solver(k, &unbound);
  return WHORL_OK;
}

/* Also after a failure, so that the report shows all zones that have no condition. */
static void report_conditions(checker *k) {
  json_object *list = wh_member(wh_member(k->c->checked.root, "fluid"), "boundary_conditions");
  for (int32_t z = 0; z < k->mesh->zone_count; z++) {
    const int entry = wh_case_entry_of_zone(list, &k->mesh->zone[z]);
    const char *type = entry >= 0                  ? wh_text(wh_item(list, entry), "type")
                       : k->mesh->zone[z].on_solid ? "no_slip"
                                                   : NULL;
    json_object_object_add(wh_item(wh_member(k->report, "zones"), z), "condition",
                           type ? json_object_new_string(type) : NULL);
  }
}

static whorl_status check_start(checker *k) {
  const wh_case *c = k->c;
  bool warned;
  wh_signals signals;
  WH_CHECK(wh_check_inlets(k->c, k->mesh));
  const double rate = wh_initial_cfl_rate(c, k->mesh), inflow = wh_check_inflow(c, k->mesh, &warned);
  if (!isfinite(rate + inflow))
    return WH_CASE_FAULT(c, "%s: case.fluid.%s: the velocity is not finite everywhere", c->path,
                         isfinite(rate) ? "boundary_conditions" : "initial_condition");
  put_number(k->report, "net_inflow", inflow);
  WH_CHECK(wh_signals_create(k->c, k->mesh, &signals));
  if (wh_starts_from_file(c)) return wh_start_check(k->c, k->mesh);
  const double driven_rate = wh_first_cfl_rate(c, k->mesh, rate);
  wh_clock clock = {.time = c->clock.start};
  wh_pace pace;
  WH_CHECK(wh_pace_create(k->c, k->mesh, NULL, &clock, &signals, &pace));
  wh_clock_tick(&clock, &c->clock, driven_rate, wh_pace_limit(&pace, driven_rate));
  put_number(k->report, "first_timestep", clock.dt);
  put_number(k->report, "first_cfl", fmax(rate, driven_rate) * clock.dt);
  return WHORL_OK;
}

static whorl_status add_order_to_settings(checker *k) {
  enum { ROOM = 48 };
  whorl_check_options *options = &k->options;
  const char **settings = wh_pool_host(&k->pool, options->setting_count + 1, sizeof *settings, "settings");
  char *order = wh_pool_host(&k->pool, ROOM, 1, "settings");
  WH_CHECK(wh_agree(k->ctx, k->pool.status));
  snprintf(order, ROOM, "numerics.polynomial_order=%d", options->order);
  for (int32_t i = 0; i < options->setting_count; i++) settings[i] = options->settings[i];
  settings[options->setting_count++] = order;
  options->settings = settings;
  return WHORL_OK;
}

static whorl_status check_case(checker *k, const char *path) {
  if (k->options.order) WH_CHECK(add_order_to_settings(k));
  WH_CHECK(wh_case_read(k->ctx, path, k->options.settings, k->options.setting_count, &k->c));
  wh_case *c = k->c;
  WH_CHECK(wh_case_load_mesh(c, &k->mesh));
  WH_CHECK(check_mesh(k, wh_case_mesh_name(c), c->flow.order));
  report_conditions(k);
  WH_CHECK(wh_case_bind_zones(c, k->mesh));
  WH_CHECK(wh_settle_dimension(c, k->mesh, false));
  report_flow(k, c->flow.order);
  WH_CHECK(check_start(k));
  WH_CHECK(wh_case_agree(c, wh_case_check_immersed(c)));
  wh_footprint footprint;
  WH_CHECK(wh_find_footprint(c, &k->options, k->mesh, &k->survey, &footprint));
  report_solver(k, &footprint);
  put_count(k->report, "ranks", k->ctx->ranks);
  put_count(k->report, "memory_bytes", (int64_t)footprint.bytes);
  return WHORL_OK;
}

static whorl_status read_options(checker *k, const char *path, const whorl_check_options *given) {
  WH_CHECK(wh_read_sized(k->ctx, "whorl_check_options", given, &k->options, sizeof k->options));
  if (k->options.setting_count < 0) k->options.setting_count = 0;
  return wh_check_case_arguments(k->ctx, path, k->options.settings, k->options.setting_count);
}

static whorl_status write_report(const checker *k, char **report) {
  *report = wh_json_text(k->report);
  return wh_agree(k->ctx, *report ? WHORL_OK : wh_fail(k->ctx, WHORL_ERR_MEMORY, "no memory for the report"));
}

whorl_status whorl_check(whorl_context *ctx, const char *path, const whorl_check_options *options,
                         char **report) {
  *report = NULL;
  checker k = {.ctx = ctx, .pool = {.ctx = ctx}};
  WH_CHECK(wh_agree(ctx, read_options(&k, path, options)));
  const int earlier_warnings = ctx->warnings;
  locale_t previous = wh_enter_c_locale();
  whorl_status st = wh_is_mesh_file(path) ? check_bare_mesh(&k, path) : check_case(&k, path);
  if (st == WHORL_OK)
    st = wh_agree(ctx, k.options.strict && ctx->warnings > earlier_warnings
                           ? wh_fail(ctx, WHORL_ERR_INPUT, "%s: warnings are errors, as --strict asks", path)
                           : WHORL_OK);
  if (k.report && write_report(&k, report) != WHORL_OK) st = WHORL_ERR_MEMORY;
  json_object_put(k.report);
  wh_mesh_destroy(k.mesh);
  wh_case_destroy(k.c);
  wh_pool_free(&k.pool);
  wh_leave_c_locale(previous);
  return st;
}
