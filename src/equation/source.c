#include "equation/source.h"

#include "equation/inputs.h"
#include "sem/vector.h"
#include <math.h>

void wh_add_source_values(const wh_active_source *self, size_t stride, wh_real *to) {
  const wh_space *space = self->system->space;
  for (int c = 0; c < self->u->components; c++) {
    const wh_nodal *value = &self->value[c];
    if (value->values || value->constant != 0)
      wh_affine_add(space, (wh_affine_args){.constant = self->scale * value->constant,
                                            .c = {self->scale},
                                            .x = {value->values},
                                            .weight = space->mass,
                                            .y = wh_from(space, to, c * stride)});
  }
  if (self->sink)
    wh_affine_add(space, (wh_affine_args){.c = {self->scale}, .x = {self->own_sink}, .y = self->sink});
}

void wh_follow_flow(const wh_active_source *self, double time, bool with_values) {
  const wh_system *system = self->system;
  if (self->own_sink) wh_zero_vector(system->space, 1, self->own_sink);
  for (int c = 0; c < self->u->components; c++)
    if (self->value[c].given.follows_flow)
      wh_evaluate_with_inputs(
          &self->value[c].given, wh_all_points(system), time,
          (wh_formula_results){.value = with_values ? self->value[c].values : NULL,
                               .sink = self->own_sink,
                               .by = self->own_sink ? wh_component_name(self->u, c) : NULL,
                               .keeps_larger = true});
}

void wh_add_source_sink(const wh_active_source *self, wh_real *rate) {
  wh_follow_flow(self, self->system->time, false);
  wh_affine_add(self->system->space, (wh_affine_args){.c = {self->scale}, .x = {self->own_sink}, .y = rate});
}

void wh_add_drag_rate(const wh_active_source *self, wh_real *rate) {
  const wh_immersion *b = &self->bodies;
  wh_affine_add(
      self->system->space,
      (wh_affine_args){.constant = b->outside, .c = {b->inside - b->outside}, .x = {b->share}, .y = rate});
}

bool wh_has_drag(int32_t count, const wh_source *source) {
  for (int32_t n = 0; n < count; n++)
    if (source[n].type->is_drag) return true;
  return false;
}

whorl_status wh_read_source(const wh_key *const *kinds, const wh_entry *entry, wh_source *source,
                            wh_filter *filter) {
  json_object *json = entry->json;
  const wh_key *kind;
  WH_CHECK(wh_entry_kind(kinds, entry, &kind));
  const wh_source_type *type = (const wh_source_type *)kind;
  *source =
      (wh_source){.start_time = wh_member(json, "start_time") ? wh_number(json, "start_time") : -INFINITY,
                  .end_time = wh_member(json, "end_time") ? wh_number(json, "end_time") : INFINITY};
  if (type->read_filter) {
    WH_CHECK(type->read_filter(entry, filter));
    filter->start_time = source->start_time;
    filter->end_time = source->end_time;
    return WHORL_OK;
  }
  source->type = type;
  if (type->size > 0) source->own = wh_pool_host(entry->reader->pool, 1, type->size, "source term");
  WH_CHECK(entry->reader->pool->status);
  return type->read ? type->read(entry, source) : WHORL_OK;
}
