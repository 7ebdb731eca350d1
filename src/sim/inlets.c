#include "sim/inlets.h"

#include "sim/output/folder.h"
#include <math.h>

static whorl_status refuse_in_search(const wh_case *c, const char *key, const char *type) {
  return wh_fail(c->ctx, WHORL_ERR_UNSUPPORTED, "%s: a search for a steady state or for modes cannot have %s",
                 key, type);
}

static whorl_status check_site(wh_case *c, wh_site *site) {
  const wh_condition *b = site->condition;
  const wh_folder folder = {.c = c, .path = *c->output.folder ? c->output.folder : "."};
  const bool restarts = !wh_text_is(c->checked.root, "restart_file", "");
  if (c->is_for_search) return refuse_in_search(c, b->key, b->type->key.name);
  WH_CHECK(wh_agree(
      c->ctx, b->file && wh_folder_would_replace(&folder, b->file)
                  ? WH_SITE_FAULT(
                        site, ".file_name: %s is also a result of this case, which would replace it", b->file)
                  : WHORL_OK));
  wh_pool pool = {.ctx = c->ctx};
  whorl_status st;
  WH_TRY(wh_site_bulk(site, c->clock.end, &(double){0}));
  WH_TRY(wh_site_measure(&pool, site));
  st = b->type->supplier->check(site, restarts ? NAN : c->clock.start, c->clock.end);
done:
  wh_pool_free(&pool);
  return st;
}

static whorl_status check_equation(wh_case *c, const wh_mesh *mesh, const wh_equation_settings *eq,
                                   const char *field) {
  if (eq->frozen) return WHORL_OK;
  for (int32_t n = 0; n < eq->source_count && c->is_for_search; n++)
    if (eq->source[n].random_key)
      return refuse_in_search(c, eq->source[n].random_key, eq->source[n].type->key.name);
  for (int32_t zone = 0; zone < mesh->zone_count; zone++) {
    wh_site site = {.mesh = mesh,
                    .nq = c->flow.order + 1,
                    .zone = zone,
                    .field = field,
                    .condition = &eq->boundary[zone],
                    .velocity = &c->flow.velocity.boundary[zone]};
    if (site.condition->type->supplier) WH_CHECK(check_site(c, &site));
  }
  return WHORL_OK;
}

whorl_status wh_check_inlets(wh_case *c, const wh_mesh *mesh) {
  whorl_status st = check_equation(c, mesh, &c->flow.velocity, NULL);
  for (int32_t n = 0; n < c->flow.scalar_count && st == WHORL_OK; n++)
    st = check_equation(c, mesh, &c->flow.scalar[n], c->flow.scalar[n].name);
  return wh_case_agree(c, st);
}
