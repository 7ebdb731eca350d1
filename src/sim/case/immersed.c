#include "sim/case/immersed.h"

#include "io/stl.h"
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { MOST_IMPLIED = 16 }; /* bodies, since each force is a sum of its own in every step */

#define EACH_TERM(s, c)                                                                                      \
  for (const wh_source *(s) = (c)->flow.velocity.source;                                                     \
       (s) < (c)->flow.velocity.source + (c)->flow.velocity.source_count; (s)++)                             \
    if ((s)->type->has_bodies)

const wh_immersed *wh_case_immersed(const wh_case *c, int32_t body) {
  EACH_TERM(s, c) {
    const wh_brinkman *term = s->own;
    if (body < term->count) return &term->body[body];
    body -= term->count;
  }
  return NULL;
}

static bool has_name(const wh_case *c, const char *name, int32_t but) {
  for (int32_t b = 0; wh_case_immersed(c, b); b++)
    if (b != but && strcmp(wh_case_immersed(c, b)->name, name) == 0) return true;
  return false;
}

bool wh_case_immersed_is(const wh_case *c, int32_t body, const char *text) {
  char number[16];
  snprintf(number, sizeof number, "%d", body + 1);
  return strcmp(wh_case_immersed(c, body)->name, text) == 0 ||
         (strcmp(number, text) == 0 && !has_name(c, text, body));
}

static whorl_status identify(wh_case *c, const char *key, const char *member, const char *value) {
  const char *path = wh_case_text(c, "%s.%s", key, member);
  WH_CHECK(c->pool.status);
  json_object_object_add(c->checked.identity, path, json_object_new_string(value));
  return WHORL_OK;
}

static whorl_status bind_term(wh_case *c, wh_brinkman *term) {
  term->read_triangles = wh_stl_read;
  term->is_on_model = &c->on_model;
  bool is_blurred = term->radius > 0;
  for (const wh_immersed *body = term->body; body < term->body + term->count; body++) {
    uint64_t checksum;
    if (!body->path) continue;
    const whorl_status st = wh_stl_checksum(c->ctx, body->path, &checksum);
    if (st != WHORL_OK) return wh_fail(c->ctx, st, "%s.name: %s", body->key, whorl_last_error(c->ctx));
    WH_CHECK(identify(c, body->key, "contents", wh_case_text(c, "%016" PRIx64, checksum)));
    is_blurred |= body->is_smooth;
  }
  return is_blurred ? identify(c, term->key, "brinkman.penalty", wh_case_text(c, "%.17g", term->penalty))
                    : WHORL_OK;
}

static bool has_component(const wh_case *c, int32_t body) {
  json_object *list = wh_member(c->checked.root, "simulation_components");
  for (int i = 0; i < wh_length(list); i++) {
    const char *text = wh_text(wh_item(list, i), "body");
    if (text && wh_case_immersed_is(c, body, text)) return true;
  }
  return false;
}

static whorl_status imply_component(wh_case *c, int32_t b) {
  static const char key[] = "simulation_components";
  const char *name = wh_case_immersed(c, b)->name;
  if (!wh_member(c->checked.root, key)) json_object_object_add(c->checked.root, key, json_object_new_array());
  json_object *
      list = wh_member(c->checked.root, key),
     *entry = json_tokener_parse(
         "{\"type\": \"force_torque\", \"compute_control\": \"tsteps\", \"compute_value\": 1, \"center\": [0, 0, 0], \"scale\": 1}");
  if (!list || !entry || json_object_array_add(list, entry) != 0) {
    json_object_put(entry);
    return wh_fail(c->ctx, WHORL_ERR_MEMORY, "out of memory for components");
  }
  json_object_object_add(entry, "body",
                         has_name(c, name, b) ? json_object_new_int(b + 1) : json_object_new_string(name));
  return WHORL_OK;
}

whorl_status wh_case_read_immersed(wh_case *c) {
  EACH_TERM(s, c) {
    if (wh_case_rans(c))
      return wh_fail(
          c->ctx, WHORL_ERR_UNSUPPORTED,
          "%s: brinkman does not go with case.fluid.rans, whose model knows only the walls of the mesh",
          ((const wh_brinkman *)s->own)->key);
    WH_CHECK(bind_term(c, s->own));
  }
  int32_t b = 0;
  EACH_TERM(s, c) {
    const wh_brinkman *term = s->own;
    for (const wh_immersed *body = term->body; body < term->body + term->count; body++, b++) {
      const bool has_force = body == term->body || !wh_is_hollow(term);
      if (!has_force && has_component(c, b))
        return wh_fail(
            c->ctx, WHORL_ERR_INPUT,
            "%s: with the first of the limits the larger, the solid round all objects is one body; ask for the force on the first, not on %s",
            body->key, body->name);
      if (has_force && body->path && !wh_case_immersed(c, MOST_IMPLIED) && !has_component(c, b))
        WH_CHECK(imply_component(c, b));
    }
  }
  return WHORL_OK;
}

whorl_status wh_case_check_immersed(const wh_case *c) {
  EACH_TERM(s, c) {
    const wh_brinkman *term = s->own;
    for (const wh_immersed *body = term->body; body < term->body + term->count; body++) {
      wh_pool pool = {.ctx = c->ctx};
      wh_hull hull;
      const whorl_status st = body->path ? wh_load_body(&pool, term, body, &hull) : WHORL_OK;
      wh_pool_free(&pool);
      WH_CHECK(st);
    }
  }
  return WHORL_OK;
}
