/* The Brinkman term: a drag whose rate is high inside bodies. flow/drag.h applies it, unless it is explicit.
 */
#include "physics/sources/brinkman.h"

#include "config/tables.h"
#include "sem/vector.h"
#include <string.h>

static const wh_key no_filter[] = {{"type", WH_TEXT, .role = WH_LACKED, .preset = "\"none\""}, {0}};

static const wh_key distance_transform[] = {
    {"type", WH_TEXT, .preset = "\"step\"", .choices = "step, smooth_step"},
    {"value", WH_NUMBER, .preset = "0"},
    {0}};

static const wh_key mesh_transform[] = {
    {"type", WH_TEXT, .preset = "\"none\"", .choices = "none, bounding_box"},
    {"box_min", WH_NUMBER, 3, RANGE(-FLT_MAX, FLT_MAX)},
    {"box_max", WH_NUMBER, 3, RANGE(-FLT_MAX, FLT_MAX)},
    {"keep_aspect_ratio", WH_FLAG, .preset = "true"},
    {0}};

static const wh_key *const objects[] = {
    KIND("point_zone",
         .keys = KEYS({"name", WH_TEXT, .required = true}, {"filter", WH_OBJECT, .keys = no_filter})),
    KIND("boundary_mesh", .keys = KEYS({"name", WH_TEXT, .required = true},
                                       {"distance_transform", WH_OBJECT, .keys = distance_transform},
                                       {"mesh_transform", WH_OBJECT, .keys = mesh_transform},
                                       {"filter", WH_OBJECT, .keys = no_filter},
                                       {"cache", .role = WH_IGNORED}, {"cache_file", .role = WH_IGNORED})),
    KIND("file", .role = WH_LACKED), NULL};

static const wh_key filter[] = {{"type", WH_TEXT, .preset = "\"none\"", .choices = "none, PDE"},
                                {"radius", WH_NUMBER, RANGE(0, SQUARABLE)},
                                {"tolerance", .role = WH_IGNORED},
                                {"max_iter", .role = WH_IGNORED},
                                {"solver", .role = WH_IGNORED},
                                {"preconditioner", .role = WH_IGNORED},
                                {0}};

/* The penalty is part of a case's identity only where it has an effect. */
static const wh_key keys[] = {{"brinkman", WH_OBJECT, .required = true,
                               .keys = KEYS({"limits", WH_NUMBER, 2, .required = true, FROM(0)},
                                            {"penalty", WH_NUMBER, .role = WH_STEERS, .preset = "1", FROM(0)},
                                            {"implicit", WH_FLAG, .role = WH_STEERS, .preset = "true"})},
                              {"objects", WH_OBJECT, WH_LIST, .required = true, .kinds = objects},
                              {"filter", WH_OBJECT, .keys = filter},
                              {0}};

static whorl_status create(wh_active_source *self) {
  wh_brinkman *term = self->own;
  const wh_space *space = self->system->space;
  wh_pool *pool = self->system->pool;
  WH_CHECK(wh_immerse_bodies(term, self));
  if (self->type->is_drag) return WHORL_OK;
  term->weight = wh_new_vector(space, pool, space->type, 1, "rate of relaxation");
  WH_CHECK(wh_agree(pool->ctx, pool->status));
  wh_add_drag_rate(self, term->weight);
  wh_affine_set(space,
                (wh_affine_args){.c = {1}, .x = {term->weight}, .weight = space->mass, .y = term->weight});
  return WHORL_OK;
}

static void add_force(const wh_active_source *self, size_t stride, wh_real *to) {
  const wh_space *space = self->system->space;
  for (int c = 0; c < 3; c++)
    wh_affine_add(space, (wh_affine_args){.c = {-1},
                                          .x = {wh_field_of(space, wh_at_start(self->u), c)},
                                          .weight = ((const wh_brinkman *)self->own)->weight,
                                          .y = wh_from(space, to, c * stride)});
}

#define BODIES .has_bodies = true, .needs_fixed_mesh = true, .size = sizeof(wh_brinkman), .create = create

static const wh_source_type explicit_source = {.key = {"brinkman"},
                                               BODIES,
                                               .add_at_start = add_force,
                                               .stiffness = WH_DECAY,
                                               .title = "the Brinkman term",
                                               .add_decay = wh_add_drag_rate};

static whorl_status read_surface(wh_reader *r, json_object *json, wh_immersed *body) {
  json_object *distance = wh_member(json, "distance_transform"), *fit = wh_member(json, "mesh_transform");
  body->path = wh_reader_input_path(r, body->name);
  body->is_smooth = wh_text_is(distance, "type", "smooth_step");
  body->reach = wh_number(distance, "value");
  if (body->reach < 0)
    return WH_READER_FAULT(r, "%s.distance_transform.value: must not be negative", body->key);
  if (body->is_smooth && body->reach == 0)
    return WH_READER_FAULT(r, "%s.distance_transform.value: a smooth_step needs a positive width", body->key);
  body->is_fitted = wh_text_is(fit, "type", "bounding_box");
  body->keeps_shape = wh_flag(fit, "keep_aspect_ratio");
  for (int d = 0; d < 3 && body->is_fitted; d++) {
    body->box[0][d] = wh_number_at(fit, "box_min", d);
    body->box[1][d] = wh_number_at(fit, "box_max", d);
    if (!wh_member(fit, "box_min") || !wh_member(fit, "box_max") || body->box[0][d] >= body->box[1][d])
      return WH_READER_FAULT(
          r, "%s.mesh_transform: a bounding_box needs box_min, and a box_max beyond it along each axis",
          body->key);
  }
  if (!body->is_fitted && (wh_member(fit, "box_min") || wh_member(fit, "box_max")))
    wh_warn(r->ctx, "%s: %s.mesh_transform: the box has no effect unless the type is bounding_box", r->path,
            body->key);
  return r->pool->status;
}

/* Adds the length of the zone's formula to that of the earlier ones. */
static whorl_status read_zone(const wh_entry *entry, wh_immersed *body, size_t *length) {
  wh_reader *r = entry->reader;
  const char *key = wh_reader_text(r, "%s.name", body->key), *inside;
  WH_CHECK(r->pool->status);
  WH_CHECK(wh_point_zone(r, key, body->name, &inside));
  if ((*length += strlen(inside)) > WH_MAX_ZONE_TEXT)
    return WH_ENTRY_FAULT(entry, ".objects: %s", "these are too many shapes for one term; use several");
  body->zone = wh_reader_formula(r, inside);
  return r->pool->status;
}

static whorl_status read_term(const wh_entry *entry, wh_source *source) {
  wh_reader *r = entry->reader;
  json_object *list = wh_member(entry->json, "objects"), *rates = wh_member(entry->json, "brinkman"),
              *smoothing = wh_member(entry->json, "filter");
  const bool is_filtered = wh_text_is(smoothing, "type", "PDE");
  if (is_filtered && !wh_member(smoothing, "radius"))
    return WH_ENTRY_FAULT(entry, ".filter.radius: %s", "this key is required");
  wh_brinkman *term = source->own;
  *term = (wh_brinkman){.key = entry->key,
                        .limits = {wh_number_at(rates, "limits", 0), wh_number_at(rates, "limits", 1)},
                        .penalty = wh_number(rates, "penalty"),
                        .radius = is_filtered ? wh_number(smoothing, "radius") : 0,
                        .count = wh_length(list),
                        .body = wh_pool_host(r->pool, wh_length(list), sizeof(wh_immersed), "bodies")};
  if (!wh_flag(rates, "implicit")) source->type = &explicit_source;
  size_t zones = 0;
  for (int32_t i = 0; i < term->count; i++) {
    json_object *json = wh_item(list, i);
    const char *key = wh_reader_text(r, "%s.objects[%d]", entry->key, i);
    WH_CHECK(r->pool->status);
    wh_immersed *body = &term->body[i];
    *body = (wh_immersed){.key = key, .name = wh_text(json, "name")};
    WH_CHECK(wh_text_is(json, "type", "point_zone") ? read_zone(entry, body, &zones)
                                                    : read_surface(r, json, body));
  }
  return r->pool->status;
}

const wh_source_type wh_brinkman_source = {
    .key = {"brinkman", .keys = keys}, .read = read_term, BODIES, .is_drag = true};
