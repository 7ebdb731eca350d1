/* The keys of the component `particles`. */
#include "sim/components/particles.h"

#include "io/vtkhdf.h"
#include "mesh/frames.h"
#include "mesh/parts.h"
#include "sim/case/immersed.h"
#include "sim/components/keys.h"
#include "sim/components/probe_points.h"
#include <string.h>

const wh_key wh_particle_keys[] = {
    {"points", WH_OBJECT, WH_LIST, .kinds = wh_probe_point_sets},
    {"points_file", WH_TEXT},
    {"amount", WH_INTEGER, RANGE(1, INT32_MAX)},
    ZONE_KEYS,
    {"where", WH_FORMULA},
    {"start_time", WH_NUMBER},
    {"end_time", WH_NUMBER},
    {"interval", WH_POSITIVE},
    {"velocity", WH_NUMBER, 3},
    {"response_time", WH_NUMBER, FROM(0)},
    {"diameter", WH_POSITIVE},
    {"density", WH_POSITIVE},
    {"drag", WH_TEXT, .preset = "\"stokes\"", .choices = "stokes, schiller_naumann"},
    {"gravity", WH_NUMBER, 3},
    {"walls", WH_TEXT, .preset = "\"stick\"", .choices = "stick, bounce"},
    {"restitution", WH_NUMBER, RANGE(0, 1)},
    {"sticky_zones", WH_ZONE, WH_LIST},
    {"solid_bodies", WH_ZONE, WH_LIST},
    {"mass", WH_POSITIVE},
    {"output_file", WH_TEXT, .preset = "\"particles.vtkhdf\""},
    OUTPUT_SCHEDULE,
    {"compute_control", WH_TEXT, .choices = TRIGGERS},
    {"compute_value", WH_NUMBER},
    {0}};

const char *const wh_particle_identity[] = {"points",        "points_file", "amount",     "zone_id",
                                            "zone_indices",  "where",       "start_time", "interval",
                                            "response_time", "diameter",    "density",    NULL};

static bool has(const wh_component *self, const char *key) { return wh_member(self->entry, key); }

/* The first of these keys that the entry has, or NULL, which also ends the list. */
static const char *first_given(const wh_component *self, const char *const *keys) {
  while (*keys && !has(self, *keys)) keys++;
  return *keys;
}
#define FIRST_GIVEN(self, ...) first_given(self, (const char *const[]){__VA_ARGS__, NULL})

static whorl_status read_places(wh_component *self) {
  wh_particles *p = self->state;
  const char *random = FIRST_GIVEN(self, "amount", "zone_id", "zone_indices", "where");
  p->has_points = FIRST_GIVEN(self, "points", "points_file");
  if (p->has_points && random)
    return WH_CASE_FAULT(self->c, "%s: is for random places, so it cannot go with points", random);
  if (p->has_points) return wh_check_probe_points(self);
  if (!has(self, "amount"))
    return WH_CASE_FAULT(self->c, "amount: is required for particles at random places, or else give points");
  p->settings.releases.amount = wh_number(self->entry, "amount");
  if (FIRST_GIVEN(self, "zone_id", "zone_indices")) WH_CHECK(wh_component_zones(self, &p->zones));
  if (has(self, "where")) p->where = wh_case_formula(self->c, wh_text(self->entry, "where"));
  WH_CHECK(self->c->pool.status);
  return p->where && wh_formula_uses_time(p->where) ? WH_CASE_FAULT(self->c, "where: must not depend on t")
                                                    : WHORL_OK;
}

static whorl_status read_times(wh_component *self) {
  wh_swarm_settings *s = &((wh_particles *)self->state)->settings;
  wh_releases *all = &s->releases;
  all->first = has(self, "start_time") ? wh_number(self->entry, "start_time") : NAN;
  all->interval = wh_number(self->entry, "interval");
  s->end_time = has(self, "end_time") ? wh_number(self->entry, "end_time") : INFINITY;
  const double first = isnan(all->first) ? self->c->clock.start : all->first;
  if (has(self, "end_time") && all->interval == 0)
    return WH_CASE_FAULT(self->c, "end_time: is that of the last release, so it needs an interval");
  if (s->end_time < first)
    return WH_CASE_FAULT(self->c, "end_time: %g lies before the first release, at %g", s->end_time, first);
  return WHORL_OK;
}

static whorl_status read_law(wh_component *self) {
  wh_case *c = self->c;
  wh_swarm_settings *s = &((wh_particles *)self->state)->settings;
  const wh_equation_settings *fluid = &c->flow.velocity;
  const double diameter = wh_number(self->entry, "diameter"), density = wh_number(self->entry, "density");
  const char *weighed = FIRST_GIVEN(self, "diameter", "density", "mass");
  if (weighed && (c->flow.density || (diameter > 0 && fluid->varying_conductivity)))
    return WH_CASE_FAULT(c, "%s: needs a fluid of constant %s; give response_time alone", weighed,
                         c->flow.density ? "density" : "viscosity");
  if (diameter > 0 && has(self, "response_time") == (density > 0))
    return WH_CASE_FAULT(c, "diameter: needs either density or response_time");
  if (density > 0 && diameter == 0 && !has(self, "response_time"))
    return WH_CASE_FAULT(c, "density: needs either diameter or response_time");
  const double response = has(self, "response_time") || diameter == 0
                              ? wh_number(self->entry, "response_time")
                              : density * diameter * diameter / (18 * fluid->inertia * fluid->diffusivity);
  if (!isfinite(response)) return WH_CASE_FAULT(c, "diameter: gives no finite response time");
  s->law.rate = response > 0 ? fmin(1 / response, SQUARABLE) : 0;
  if (wh_text_is(self->entry, "drag", "schiller_naumann")) {
    if (diameter == 0) return WH_CASE_FAULT(c, "drag: schiller_naumann needs a diameter");
    s->law.reynolds = diameter / fluid->diffusivity;
  }
  for (int d = 0; d < 3; d++) {
    s->law.gravity[d] =
        wh_number_at(self->entry, "gravity", d) * (density > 0 ? 1 - fluid->inertia / density : 1);
    s->velocity[d] = wh_number_at(self->entry, "velocity", d);
  }
  s->has_velocity = has(self, "velocity");
  const char *heavy = FIRST_GIVEN(self, "velocity", "mass");
  if (heavy && response == 0)
    return WH_CASE_FAULT(c, "%s: a tracer has none of its own; give a response_time", heavy);
  if (wh_is_axisymmetric(self->mesh) && !wh_lies_along(s->law.gravity, (double[3]){1}))
    return WH_CASE_FAULT(c, "gravity: must lie along x, since the flow is axisymmetric");
  if (wh_has_frames(self->mesh) && !wh_lies_along(s->law.gravity, self->mesh->axis))
    return WH_CASE_FAULT(c, "gravity: must lie along the axis about which the periodic sides are rotated");
  return WHORL_OK;
}

static wh_zone_rule rule_of(const wh_condition *condition, bool holds) {
  if (condition->type->fixes_pressure) return WH_LETS_OUT;
  if (wh_is_wall(condition)) return holds ? WH_HOLDS : WH_BOUNCES;
  if (condition->type->fixes != WH_FIXES_ALL) return WH_MIRRORS;
  return holds ? WH_HOLDS_UNLESS_OPEN : WH_BOUNCES_UNLESS_OPEN;
}

static whorl_status read_walls(wh_component *self) {
  wh_case *c = self->c;
  wh_swarm_settings *s = &((wh_particles *)self->state)->settings;
  const bool holds = wh_text_is(self->entry, "walls", "stick");
  const char *key = FIRST_GIVEN(self, "restitution", "sticky_zones");
  if (key && holds) return WH_CASE_FAULT(c, "%s: needs \"walls\": \"bounce\"", key);
  s->law.restitution = has(self, "restitution") ? wh_number(self->entry, "restitution") : 1;
  uint8_t *rule = wh_pool_host(&c->pool, self->mesh->zone_count, sizeof *rule, "zones for particles");
  WH_CHECK(c->pool.status);
  s->rule = rule;
  for (int32_t z = 0; z < self->mesh->zone_count; z++)
    rule[z] = rule_of(&c->flow.velocity.boundary[z], holds);
  for (int n = 0; n < wh_length(wh_member(self->entry, "sticky_zones")); n++) {
    bool *zones;
    WH_CHECK(wh_case_find_zones(c, self->mesh, wh_text_at(self->entry, "sticky_zones", n), "sticky_zones",
                                &zones));
    for (int32_t z = 0; z < self->mesh->zone_count; z++)
      if (zones[z] && rule[z] != WH_LETS_OUT) rule[z] = WH_HOLDS;
  }
  for (int32_t z = 0; z < self->mesh->zone_count; z++) {
    const wh_condition *condition = &c->flow.velocity.boundary[z];
    if (condition->type->follows_mesh || condition->is_displaced) rule[z] |= WH_TRAVELS;
  }
  return WHORL_OK;
}

static whorl_status read_bodies(wh_component *self) {
  wh_case *c = self->c;
  wh_particles *p = self->state;
  while (wh_case_immersed(c, p->bodies)) p->bodies++;
  p->settings.bodies = p->settings.law.rate > 0 ? p->bodies : 0;
  if (!has(self, "solid_bodies"))
    return p->settings.bodies > 0 && wh_text_is(self->entry, "walls", "bounce")
               ? WH_CASE_FAULT(
                     c,
                     "walls: particles cannot bounce off an immersed body, such as \"%.100s\". List those that they stick to in solid_bodies; they pass through the rest",
                     wh_case_immersed(c, 0)->name)
               : WHORL_OK;
  p->is_solid = wh_pool_host(&c->pool, p->bodies + 1, sizeof(bool), "bodies");
  WH_CHECK(c->pool.status);
  for (int n = 0; n < wh_length(wh_member(self->entry, "solid_bodies")); n++) {
    const char *name = wh_text_at(self->entry, "solid_bodies", n);
    bool is_known = false;
    for (int32_t b = 0; b < p->bodies; b++)
      if (wh_case_immersed_is(c, b, name)) is_known = p->is_solid[b] = true;
    if (!is_known)
      return WH_CASE_FAULT(c, "solid_bodies[%d]: no brinkman term has the object \"%.100s\"", n, name);
  }
  return WHORL_OK;
}

/* A body goes by its number if a zone or another body has its name. */
static const char *column_of_body(const wh_component *self, int32_t body) {
  const char *name = wh_case_immersed(self->c, body)->name;
  bool is_taken = false;
  for (int32_t b = 0; wh_case_immersed(self->c, b); b++)
    is_taken |= b != body && strcmp(wh_case_immersed(self->c, b)->name, name) == 0;
  for (int32_t z = 0; z < self->mesh->zone_count; z++) is_taken |= wh_zone_is(&self->mesh->zone[z], name);
  return is_taken ? wh_case_text(self->c, "body%d", body + 1) : name;
}

static whorl_status name_counts(wh_component *self) {
  wh_particles *p = self->state;
  const char *columns = wh_component_add_column(self, NULL, "time");
  columns = wh_component_add_column(self, columns, "released");
  columns = wh_component_add_column(self, columns, "flying");
  for (const wh_zone *zone = self->mesh->zone; zone - self->mesh->zone < self->mesh->zone_count; zone++) {
    char label[32];
    snprintf(label, sizeof label, "%d", zone->label);
    columns = wh_component_add_column(self, columns, *zone->name ? zone->name : label);
  }
  for (int32_t b = 0; b < p->settings.bodies; b++) {
    const char *name = column_of_body(self, b);
    WH_CHECK(self->c->pool.status);
    columns = wh_component_add_column(self, columns, name);
  }
  p->row = wh_pool_host(&self->c->pool, 3 + self->mesh->zone_count + p->settings.bodies, sizeof *p->row,
                        "counts of particles");
  WH_CHECK(self->c->pool.status);
  uint64_t hash = WH_FIRST_HASH;
  for (const char *c = p->columns = columns; *c; c++) hash = wh_hash_item(hash, (unsigned char)*c);
  p->settings.names = (int64_t)(hash >> 1);
  return WHORL_OK;
}

static whorl_status add_reaction(wh_component *self) {
  wh_case *c = self->c;
  wh_particles *p = self->state;
  wh_equation_settings *fluid = &c->flow.velocity;
  p->settings.reacts = has(self, "mass") && !fluid->takes_no_steps;
  if (!p->settings.reacts) return WHORL_OK;
  const char *obstacle = fluid->frozen                    ? "is frozen"
                         : wh_is_axisymmetric(self->mesh) ? "is axisymmetric"
                         : wh_has_frames(self->mesh)      ? "has rotated periodic sides"
                                                          : NULL;
  if (obstacle) return WH_CASE_FAULT(c, "mass: particles cannot act on a flow that %s", obstacle);
  wh_source *longer = wh_pool_host(&c->pool, fluid->source_count + 1, sizeof *longer, "source terms");
  WH_CHECK(c->pool.status);
  for (int32_t n = 0; n < fluid->source_count; n++) longer[n] = fluid->source[n];
  longer[fluid->source_count++] = wh_reaction_source(&p->reaction);
  fluid->source = longer;
  if (p->settings.releases.interval > 0) c->driven_until = fmax(c->driven_until, p->settings.end_time);
  return WHORL_OK;
}

/* Particles move in every step, so either schedule is that of their files. */
static whorl_status read_output(wh_component *self) {
  wh_case *c = self->c;
  wh_particles *p = self->state;
  const char *name = wh_text(self->entry, "output_file"), *ending = strrchr(name, '.');
  const char *control = FIRST_GIVEN(self, "output_control", "compute_control");
  const char *value = FIRST_GIVEN(self, "output_value", "compute_value");
  if (!control && value) return WH_CASE_FAULT(c, "output_control: is required, to say what %s counts", value);
  self->output.with_fields |= !control;
  self->compute = (wh_trigger){.schedule = {.kind = WH_BY_STEPS, .interval = 1}};
  p->is_muted = control && wh_text_is(self->entry, control, "never");
  p->is_table = ending && strcmp(ending, ".csv") == 0;
  if (!p->is_table && (!ending || strcmp(ending, WH_VTKHDF_ENDING) != 0))
    return WH_CASE_FAULT(c, "output_file: must end in .csv or " WH_VTKHDF_ENDING ", unlike \"%.100s\"", name);
  WH_CHECK(wh_case_check_file_name(c, "output_file", name));
  const int stem = (int)(ending - name);
  WH_CHECK(
      wh_component_claim(self, "output_file", WH_TABLE_FILE, wh_case_text(c, "%.*s_counts.csv", stem, name)));
  p->counts_file = self->file;
  return p->is_table
             ? wh_component_claim(self, "output_file", WH_TABLE_FILE, name)
             : wh_component_claim(self, "output_file", WH_FIELD_FILES, wh_case_text(c, "%.*s", stem, name));
}

whorl_status wh_particles_read(wh_component *self) {
  if (self->c->is_for_search)
    return WH_CASE_FAULT(self->c,
                         "type: particles need a run in time, so whorl steady and whorl stability take none");
  ((wh_particles *)self->state)->settings.mesh_moves = self->mesh->shift;
  WH_CHECK(read_places(self));
  WH_CHECK(read_times(self));
  WH_CHECK(read_law(self));
  WH_CHECK(read_walls(self));
  WH_CHECK(read_bodies(self));
  WH_CHECK(name_counts(self));
  WH_CHECK(add_reaction(self));
  return read_output(self);
}
