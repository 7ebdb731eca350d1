/* Eddy viscosities. Each element applies the model to its own gradient, and a node takes the mean by mass. */
#include "config/tables.h"
#include "equation/follow.h"
#include "equation/model.h"
#include "physics/models/les.elements.h"
#include "physics/models/les.sweeps.h"
#include "physics/models/les_dynamic.h"
#include "sem/assemble.h"
#include "sem/rotate.h"
#include "sem/scratch.h"
#include "sem/vector.h"
#include <math.h>
#include <string.h>

/* A model acts at every step. */
static const wh_key keys[] = {
    {"model", WH_TEXT, .required = true, .choices = "smagorinsky, vreman, wale, sigma, dynamic_smagorinsky"},
    {"nut_field", WH_TEXT, .preset = "\"nut\""},
    {"delta_type", WH_TEXT, .preset = "\"pointwise\"",
     .choices = "pointwise, elementwise_average, elementwise_max"},
    {"extrapolation", WH_FLAG, .preset = "false"},
    {"c", WH_NUMBER, FROM(0)},
    {"c_s", WH_NUMBER, FROM(0)},
    {"c_w", WH_NUMBER, FROM(0)},
    {"test_filter", .type = WH_ANYTHING},
    {"buoyancy_correction", .role = WH_LACKED},
    {"preprocess_control", WH_TEXT, .role = WH_LACKED, .preset = "\"tsteps\""},
    {"preprocess_value", WH_NUMBER, .role = WH_LACKED, .preset = "1"},
    {"compute_control", .role = WH_IGNORED},
    {"compute_value", .role = WH_IGNORED},
    {"output_control", .role = WH_IGNORED},
    {"output_value", .role = WH_IGNORED},
    {0}};

static const struct {
  const char *name, *key;
  double constant;
} models[] = {[WH_SMAGORINSKY] = {"smagorinsky", "c_s", 0.17},
              [WH_VREMAN] = {"vreman", "c", 0.07},
              [WH_WALE] = {"wale", "c_w", 0.55},
              [WH_SIGMA] = {"sigma", "c", 1.35}};

typedef struct {
  wh_eddy_model model;
  double constant; /* as in the model's formula */
  enum { POINTWISE, AVERAGE, LARGEST } width;
  bool extrapolates; /* the velocity to the end of the step */
  wh_real *weight;   /* the constant and the squared filter width, over the mass */
  bool is_dynamic;   /* its constant and width then only limit it */
  wh_dynamic_model dynamic;
} les;

/* Where the strain vanishes, the model divides by next to nothing. No mixing length exceeds the element. */
static whorl_status read_dynamic(const wh_entry *entry, wh_model *self) {
  les *own = self->own;
  for (int other = 0; other <= WH_SIGMA; other++)
    if (wh_member(entry->json, models[other].key))
      return WH_ENTRY_FAULT(entry, ".%s: dynamic_smagorinsky finds its own constant", models[other].key);
  own->is_dynamic = self->has_history = true;
  own->constant = entry->order;
  own->width = AVERAGE;
  WH_CHECK(wh_dynamic_read(entry, &own->dynamic));
  self->identity = wh_reader_text(entry->reader, "dynamic_smagorinsky, Boyd %d, extrapolation %d",
                                  own->dynamic.keeps_ends, own->extrapolates);
  return entry->reader->pool->status;
}

static whorl_status read_model(const wh_entry *entry, wh_model *self) {
  json_object *json = entry->json;
  les *own = self->own;
  own->extrapolates = wh_flag(json, "extrapolation");
  self->field_key = "nut_field";
  self->field = wh_text(json, self->field_key);
  if (wh_text_is(json, "model", "dynamic_smagorinsky")) return read_dynamic(entry, self);
  while (own->model < WH_SIGMA && !wh_text_is(json, "model", models[own->model].name)) own->model++;
  const char *constant = models[own->model].key;
  for (int other = 0; other <= WH_SIGMA; other++)
    if (wh_member(json, models[other].key) && strcmp(models[other].key, constant) != 0)
      return WH_ENTRY_FAULT(entry, ".%s: the constant of %s is %s", models[other].key,
                            models[own->model].name, constant);
  own->constant = wh_member(json, constant) ? wh_number(json, constant) : models[own->model].constant;
  own->width = wh_text_is(json, "delta_type", "pointwise")         ? POINTWISE
               : wh_text_is(json, "delta_type", "elementwise_max") ? LARGEST
                                                                   : AVERAGE;
  self->identity = wh_reader_text(entry->reader, "%s, constant %.15g, width %d, extrapolation %d",
                                  models[own->model].name, own->constant, own->width, own->extrapolates);
  return entry->reader->pool->status;
}

static double distance(const double *xyz, int nodes, int a, int b) {
  double square = 0;
  for (int x = 0; x < 3; x++) square += pow(xyz[x * nodes + a] - xyz[x * nodes + b], 2);
  return sqrt(square);
}

/* Each of these sets an element's filter widths, and then ones to count the copies of a node. */
static void set_widths(int nodes, double width, double *values) {
  for (int n = 0; n < 3 * nodes; n++) values[n] = n < nodes ? width : 1;
}

/* Of a volume, or in a plane of an area. */
static double side_of(const wh_space *space, double size) {
  return space->mesh->is_plane ? sqrt(size) : cbrt(size);
}

static void pointwise_width(const wh_space *space, int32_t element, double *values) {
  const int nq = space->reference.nq, nodes = nq * nq * nq;
  double xyz[3 * WH_MAX_NODES];
  wh_mesh_nodes(space->mesh, element, nq, xyz);
  set_widths(nodes, 1, values);
  for (int n = 0; n < nodes; n++) {
    for (int step = 1; step < nq * nq * wh_layers(space->mesh, nq); step *= nq) {
      const int back = n / step % nq > 0, ahead = n / step % nq < nq - 1;
      values[n] *= distance(xyz, nodes, n - back * step, n + ahead * step) / (back + ahead);
    }
    values[n] = side_of(space, values[n]);
  }
}

static void average_width(const wh_space *space, int32_t element, double *values) {
  const int nq = space->reference.nq, nodes = nq * nq * nq;
  wh_metrics metrics[WH_MAX_NODES];
  wh_slab_metrics(space->mesh, element, &space->reference, metrics);
  double volume = 0;
  for (int n = 0; n < nodes; n++)
    volume += wh_node_weight(&space->reference, n) *
              (space->mesh->is_plane ? fabs(metrics[n].cofactor[2][2]) / 2 : metrics[n].jacobian);
  set_widths(nodes, side_of(space, volume) / (nq - 1), values);
}

/* From the widest gaps between nodes, in the middle of the three edges at the element's first corner. */
static void largest_width(const wh_space *space, int32_t element, double *values) {
  const int nq = space->reference.nq, nodes = nq * nq * nq;
  double xyz[3 * WH_MAX_NODES], volume = 1;
  wh_mesh_nodes(space->mesh, element, nq, xyz);
  for (int step = 1; step < nq * nq * wh_layers(space->mesh, nq); step *= nq)
    volume *= distance(xyz, nodes, (nq / 2 - 1) * step, nq / 2 * step);
  set_widths(nodes, side_of(space, volume), values);
}

static void update(const wh_model *self, const wh_real *u) {
  const wh_space *space = self->system->space;
  const les *own = self->own;
  if (own->is_dynamic) {
    wh_dynamic_update(self->system, &own->dynamic, u, own->weight, wh_newest(self->values));
    return;
  }
  wh_eddy_args rate = {.on = space->on_elements[space->type], .model = own->model, .u = u, .y = space->split};
  WH_ASSEMBLE_FROM(space, space->type, 1, eddy, rate, {u, 3});
  const wh_eddy_mean_args mean = {
      .on = space->on_nodes, .split = space->split, .weight = own->weight, .y = wh_newest(self->values)};
  WH_SWEEP(space, space->type, eddy_mean, mean);
}

/* weight = factor (sum of widths / copies)^2 / mass */
static whorl_status set_weight(const wh_space *space, wh_element_values *widths, const les *own) {
  wh_pool pool = {.ctx = space->pool.ctx};
  const wh_space wide = wh_in_fp64(space, &pool);
  const double *sum = wide.split, c = own->constant;
  wh_real *width = wh_borrow(space, 1), *inverse = wh_borrow(space, 1);
  whorl_status st;
  WH_TRY(wh_agree(pool.ctx, pool.status ? pool.status : wh_fill_split(space, widths, wide.split)));
  wh_collapse(&wide, 2);
  wh_convert(space, 1, WHORL_FLOAT64, sum, space->type, width);
  wh_convert(space, 1, WHORL_FLOAT64, sum + space->on_nodes.split_stride, space->type, inverse);
  wh_invert(space, inverse, inverse);
  wh_affine_set(space, (wh_affine_args){.c = {1}, .x = {width}, .weight = inverse, .y = width});
  wh_invert(space, space->mass, inverse);
  wh_affine_set(space,
                (wh_affine_args){
                    .c = {own->model == WH_VREMAN ? c : c * c}, .x = {width}, .weight = width, .y = width});
  wh_affine_set(space, (wh_affine_args){.c = {1}, .x = {width}, .weight = inverse, .y = own->weight});
  st = wh_agree(pool.ctx, whorl_stream_synchronize(space->stream));
done:
  wh_return(space, width);
  wh_pool_free(&pool);
  return st;
}

static whorl_status create(wh_model *self) {
  static wh_element_values *const widths[] = {
      [POINTWISE] = pointwise_width, [AVERAGE] = average_width, [LARGEST] = largest_width};
  const wh_space *space = self->system->space;
  wh_pool *pool = self->system->pool;
  les *own = self->own;
  own->weight = wh_new_vector(space, pool, space->type, 1, "filter width");
  WH_CHECK(wh_agree(pool->ctx, pool->status));
  WH_CHECK(set_weight(space, widths[own->width], own));
  WH_CHECK(wh_follow_mass(self->system, (space->mesh->is_plane ? 1 : 2.0 / 3) - 1, own->weight));
  if (own->is_dynamic) WH_CHECK(wh_dynamic_create(self->system, &own->dynamic));
  update(self, wh_newest(self->system->variable));
  return WHORL_OK;
}

static void before_step(const wh_model *self, bool velocity_is_frozen) {
  const wh_space *space = self->system->space;
  const wh_variable *velocity = self->system->variable;
  wh_profile_phase(space->pool.ctx->profile, "eddy viscosity");
  if (!((const les *)self->own)->extrapolates || velocity_is_frozen) {
    update(self, wh_at_start(velocity));
    return;
  }
  const void *const history[] = {velocity->level[0], velocity->level[1], velocity->level[2]};
  wh_real *u = wh_borrow(space, 3);
  wh_combine(space, space->type, 3, 3, self->system->scheme.ext, history, u);
  update(self, u);
  wh_return(space, u);
}

const wh_model_type wh_les_model = {.key = {"les_model", .keys = keys},
                                    .size = sizeof(les),
                                    .read = read_model,
                                    .create = create,
                                    .before_step = before_step};
