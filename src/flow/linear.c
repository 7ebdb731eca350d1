#include "flow/linear.h"

#include "flow/parts.h"
#include <math.h>

typedef struct {
  const wh_linear *linear;
  int half;
  wh_flow_field first; /* of the equation's fields */
  bool advects;
} linear_term;

static int index_of(wh_flow_field field) { return field - (field > WH_FIELD_P); }

/* Adds `factor` times the weight times a field, or i times that, as far as this half has it. */
static void add_product(const linear_term *own, wh_flow_field field, const wh_real *weight, double factor,
                        bool times_i, wh_real *to) {
  const wh_flow *from = own->linear->map.flow[own->half ^ times_i];
  if (!weight || !from) return;
  const wh_real *values =
      wh_field_of(from->space, wh_at_start(wh_variable_of(from, field)), field < WH_FIELD_P ? field : 0);
  wh_affine_add(from->space, (wh_affine_args){.c = {times_i && own->half == 0 ? -factor : factor},
                                              .x = {values},
                                              .weight = weight,
                                              .y = to});
}

static void add_row(const linear_term *own, wh_unknown row, wh_real *to) {
  const wh_linear *linear = own->linear;
  const bool adjoint = linear->is_adjoint;
  for (const wh_unknown *column = linear->map.unknown; column < linear->map.unknown + linear->map.count;
       column++) {
    const int i = index_of(row.field), j = index_of(column->field);
    const int turns = linear->mesh.wavenumber > 0 ? (i == WH_FIELD_W) - (j == WH_FIELD_W) : 0;
    const double factor = (turns < 0 ? -1 : 1) * (adjoint ? pow(row.unit / column->unit, 2) : 1);
    add_product(own, column->field, linear->entry[adjoint ? j * linear->fields + i : i * linear->fields + j],
                factor, turns != 0, to);
  }
  if (own->advects) add_product(own, row.field, linear->drift, adjoint ? 1 : -1, true, to);
  if (own->advects && adjoint) add_product(own, row.field, linear->outflow, -1, false, to);
}

static void add_terms(const wh_active_source *self, size_t stride, wh_real *to) {
  const linear_term *own = self->own;
  const wh_map *map = &own->linear->map;
  for (const wh_unknown *row = map->unknown; row < map->unknown + map->count; row++)
    if (row->field >= own->first && row->field < own->first + self->u->components)
      add_row(own, *row, wh_from(self->system->space, to, (row->field - own->first) * stride));
}

static const wh_source_type linear_source = {.size = sizeof(linear_term), .add_at_start = add_terms};

static void make_linear(wh_linear *linear, int half, wh_flow_field first, wh_equation_settings *eq) {
  wh_source *source = wh_pool_host(&linear->pool, 1 + eq->source_count, sizeof *source, "source terms");
  linear_term *own = wh_pool_host(&linear->pool, 1, sizeof *own, "source terms");
  if (!source || !own) return;
  *own = (linear_term){linear, half, first, !eq->no_advection};
  *source = (wh_source){.type = &linear_source, .start_time = -INFINITY, .end_time = INFINITY, .own = own};
  int32_t count = 1;
  for (int32_t n = 0; n < eq->source_count; n++)
    if (eq->source[n].type->is_drag) source[count++] = eq->source[n]; /* it is linear as it is */
  eq->source = source;
  eq->source_count = count;
  eq->frozen = true;
  for (int k = 0; k < linear->map.count; k++) eq->frozen &= linear->map.unknown[k].field != first;
}

static whorl_status make_half(wh_linear *linear, int half, wh_flow_settings settings) {
  wh_equation_settings *scalar =
      wh_pool_host(&linear->pool, settings.scalar_count, sizeof *scalar, "scalars");
  make_linear(linear, half, WH_FIELD_U, &settings.velocity);
  for (int32_t n = 0; scalar && n < settings.scalar_count; n++) {
    scalar[n] = settings.scalar[n];
    make_linear(linear, half, WH_FIRST_SCALAR + n, &scalar[n]);
  }
  WH_CHECK(wh_agree(linear->pool.ctx, linear->pool.status));
  settings.scalar = scalar;
  settings.advecting = linear->velocity;
  settings.flow_rate.value = 0;
  if (linear->mesh.wavenumber > 0) settings.flow_rate.direction = 0; /* a wave carries none */
  WH_CHECK(wh_flow_create(&linear->mesh, &settings, &linear->map.flow[half]));
  wh_flow *flow = linear->map.flow[half];
  for (int32_t n = 0; n < settings.scalar_count; n++)
    if (linear->frozen[n]) wh_copy_vector(flow->space, linear->frozen[n], wh_newest(flow->scalar[n].u));
  return WHORL_OK;
}

whorl_status wh_linear_start(wh_linear *linear, const wh_flow_settings *settings, wh_history history) {
  for (int half = 0; half < linear->map.halves; half++) WH_CHECK(make_half(linear, half, *settings));
  linear->map.history = history;
  return wh_map_complete(&linear->map);
}

void wh_linear_choose(wh_linear *linear, bool adjoint) {
  if (adjoint == linear->is_adjoint) return;
  linear->is_adjoint = adjoint;
  wh_combine(linear->map.flow[0]->space, WHORL_FLOAT64, 3, 1, &(double){-1},
             (const void *[]){linear->velocity}, linear->velocity);
}

void wh_linear_release(wh_linear *linear) {
  for (int half = 0; half < 2; half++) wh_flow_destroy(linear->map.flow[half]);
  wh_pool_free(&linear->map.pool);
  wh_pool_free(&linear->pool);
}
