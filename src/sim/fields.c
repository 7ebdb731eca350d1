#include "sim/fields.h"

struct wh_field {
  wh_flow *flow;
  wh_flow_field own;
};

struct wh_fields {
  wh_pool pool;
  wh_flow *flow;
};

whorl_status wh_fields_create(wh_case *c, wh_flow *flow, wh_fields **out) {
  wh_pool pool = {.ctx = c->ctx};
  *out = wh_pool_host(&pool, 1, sizeof **out, "fields");
  if (*out) **out = (wh_fields){pool, flow};
  return wh_agree(c->ctx, pool.status);
}

void wh_fields_destroy(wh_fields *fields) {
  if (fields) wh_pool_free(&fields->pool);
}

void wh_fields_expire(wh_fields *fields) { (void)fields; }

whorl_status wh_fields_find(wh_fields *fields, const char *key, const char *name, wh_field **out) {
  const wh_flow_field own = wh_flow_find_field(fields->flow, name);
  if (own < 0)
    return wh_fail(fields->pool.ctx, WHORL_ERR_INPUT, "%s: there is no field \"%.80s\"", key, name);
  *out = wh_pool_host(&fields->pool, 1, sizeof **out, "field");
  if (*out) **out = (wh_field){fields->flow, own};
  return fields->pool.status;
}

const char *wh_field_name(const wh_field *field) { return wh_flow_field_name(field->flow, field->own); }

whorl_status wh_field_values(wh_field *field, const double **values) {
  return wh_flow_values(field->flow, field->own, values);
}

wh_field *wh_fields_added(const wh_fields *fields, int index) {
  (void)fields, (void)index;
  return NULL;
}
