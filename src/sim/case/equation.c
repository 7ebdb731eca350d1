/* Reads what the fluid and a scalar have alike. */
#include "sim/case/physics.h"

#include "physics/conditions/blasius.h"
#include <math.h>

wh_entry wh_case_entry(wh_case *c, const char *key, json_object *json, int components) {
  return (wh_entry){.reader = &c->reader,
                    .json = json,
                    .key = key,
                    .components = components,
                    .order = c->flow.order,
                    .scalar_count = c->flow.scalar_count,
                    .scalar = c->scalar_name};
}

/* A member of the owner, or item i of one if that is not negative. Its key is NULL if the pool has failed.
 * The formulas that follow are its own. */
static wh_entry part_of(const wh_entry *owner, const char *member, int i) {
  wh_entry part = *owner;
  part.json = i < 0 ? wh_member(owner->json, member) : wh_item(wh_member(owner->json, member), i);
  part.key = i < 0 ? wh_reader_text(owner->reader, "%s.%s", owner->key, member)
                   : wh_reader_text(owner->reader, "%s.%s[%d]", owner->key, member, i);
  owner->reader->key = part.key;
  return part;
}

wh_solver_settings wh_case_read_solver(json_object *solver, int32_t max_iterations) {
  return (wh_solver_settings){
      .absolute_tolerance = wh_number(solver, "absolute_tolerance"),
      .weighted_tolerance = wh_number(solver, "weighted_tolerance"),
      .max_iterations =
          wh_member(solver, "max_iterations") ? wh_integer(solver, "max_iterations") : max_iterations,
      .projection_size =
          wh_member(solver, "projection_space_size") ? wh_integer(solver, "projection_space_size") : -1,
      .projection_hold = wh_integer(solver, "projection_hold_steps"),
      .iterative = wh_text_is(solver, "type", "iterative")};
}

whorl_status wh_case_read_start(const wh_entry *owner, wh_equation_settings *settings) {
  wh_reader *r = owner->reader;
  const wh_entry start = part_of(owner, "initial_condition", -1);
  const char *zone = wh_text(start.json, "zone_name");
  WH_CHECK(r->pool->status);
  settings->user_start = wh_text_is(start.json, "type", "user");
  if (settings->user_start) return wh_need_callback(&start, WH_FOR_START);
  if (wh_text_is(start.json, "type", "blasius")) return wh_read_blasius(&start, settings->initial);
  if (wh_member(start.json, "value")) return wh_read_formulas(&start, start.json, "value", settings->initial);
  if (zone) WH_CHECK(wh_point_zone(r, start.key, zone, &zone));
  for (int i = 0; zone && i < owner->components; i++)
    settings->initial[i] = wh_reader_formula(r, wh_reader_text(r, "if(%s, %s, %s)", zone,
                                                               wh_text_at(start.json, "zone_value", i),
                                                               wh_text_at(start.json, "base_value", i)));
  return r->pool->status;
}

whorl_status wh_case_read_terms(const wh_case *c, const wh_entry *owner, const wh_key *const *kinds,
                                wh_equation_settings *settings) {
  const int count = wh_length(wh_member(owner->json, "source_terms"));
  const bool restarts =
      !wh_text_is(c->checked.root, "restart_file", ""); /* at a time that is not known yet */
  wh_source *sources =
      wh_pool_host(owner->reader->pool, count + 1, sizeof *sources, "source terms"); /* and gravity */
  settings->frozen = wh_flag(owner->json, "freeze");
  settings->no_advection = !wh_flag(owner->json, "advection");
  settings->source = sources;
  for (int i = 0; i < count; i++) {
    const wh_entry entry = part_of(owner, "source_terms", i);
    WH_CHECK(c->pool.status);
    wh_source *source = &sources[settings->source_count];
    WH_CHECK(wh_read_source(kinds, &entry, source, &settings->filter));
    if (source->end_time < fmax(source->start_time, restarts ? -INFINITY : fmin(0, c->clock.start)))
      wh_warn(c->ctx, "%s: %s.end_time: lies before start_time, so the term never acts", c->path, entry.key);
    settings->source_count += source->type != NULL;
  }
  return c->pool.status;
}

whorl_status wh_case_read_conditions(const wh_entry *owner, const wh_key *const *kinds,
                                     const wh_condition_type *by_default, wh_condition **conditions) {
  wh_pool *pool = owner->reader->pool;
  const int count = wh_length(wh_member(owner->json, "boundary_conditions"));
  *conditions = wh_pool_host(pool, count + 1, sizeof **conditions, "boundary conditions");
  for (int i = 0; i <= count; i++) {
    const wh_entry entry = i < count ? part_of(owner, "boundary_conditions", i) : *owner;
    WH_CHECK(pool->status);
    (*conditions)[i] = (wh_condition){.type = by_default, .priority = i};
    if (i < count) WH_CHECK(wh_read_condition(kinds, &entry, &(*conditions)[i]));
  }
  return WHORL_OK;
}
