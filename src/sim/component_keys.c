/* Reads the keys that several components have. */
#include "sim/component.h"

#include <string.h>

/* NULL beyond the last. */
static const char *zone_at(const wh_component *self, int n) {
  json_object *list = wh_member(self->entry, "zone_indices");
  if (list) return n < wh_length(list) ? json_object_get_string(wh_item(list, n)) : NULL;
  return n == 0 ? wh_text(self->entry, "zone_id") : NULL;
}

whorl_status wh_component_zones(wh_component *self, bool **zones) {
  return wh_component_zones_of(self, self->mesh, zones);
}

whorl_status wh_component_zones_of(wh_component *self, const wh_mesh *mesh, bool **zones) {
  const bool is_list = wh_member(self->entry, "zone_indices");
  if (is_list && wh_member(self->entry, "zone_id"))
    return WH_CASE_FAULT(self->c, "zone_indices: give this or zone_id, not both");
  if (!zone_at(self, 0)) return WH_CASE_FAULT(self->c, "zone_id: is required, or else a list zone_indices");
  *zones = NULL;
  for (int n = 0; zone_at(self, n); n++) {
    bool *more;
    WH_CHECK(
        wh_case_find_zones(self->c, mesh, zone_at(self, n), is_list ? "zone_indices" : "zone_id", &more));
    for (int32_t z = 0; n > 0 && z < mesh->zone_count; z++) more[z] |= (*zones)[z];
    wh_pool_drop(&self->c->pool, *zones);
    *zones = more;
  }
  return WHORL_OK;
}

const char *wh_component_zone_text(const wh_component *self) {
  const char *text = zone_at(self, 0);
  for (int n = 1; text && zone_at(self, n); n++)
    text = wh_case_text(self->c, "%.200s+%s", text, zone_at(self, n));
  return text;
}

whorl_status wh_component_scalar(const wh_component *self, int32_t *scalar) {
  const wh_flow_settings *flow = &self->c->flow;
  const char *name = wh_text(self->entry, "field");
  for (*scalar = 0; *scalar < flow->scalar_count; ++*scalar)
    if (name ? strcmp(name, flow->scalar[*scalar].name) == 0 : wh_case_listed_scalars(self->c) > 0)
      return WHORL_OK;
  return WH_CASE_FAULT(self->c, "field: the case has no scalar%s%.80s", name ? " named " : "",
                       name ? name : "");
}

/* FNV-1a */
uint64_t wh_hash_item(uint64_t hash, uint64_t item) { return (hash ^ item) * UINT64_C(0x100000001b3); }

uint64_t wh_hash_keys(uint64_t hash, json_object *entry, const char *const *keys) {
  for (; *keys; keys++)
    for (const char *c = json_object_to_json_string_ext(wh_member(entry, *keys), JSON_C_TO_STRING_PLAIN); *c;
         c++)
      hash = wh_hash_item(hash, (unsigned char)*c);
  return hash;
}

void wh_component_enter_settings(const wh_component *self, wh_archive *archive, const char *const *keys) {
  wh_archive_enter(archive, "%016llx", (unsigned long long)wh_hash_keys(WH_FIRST_HASH, self->entry, keys));
}

void wh_component_follow_fields(wh_component *self) {
  self->output.with_fields |=
      !wh_member(self->entry, "output_control") && !wh_member(self->entry, "output_value");
}
