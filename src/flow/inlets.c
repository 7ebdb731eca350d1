#include "flow/inlets.h"

#include "flow/parts.h"

static bool has_inlets(const wh_equation *eq) {
  for (int32_t zone = 0; zone < eq->system->space->mesh->zone_count; zone++)
    if (eq->settings.boundary[zone].type->supplier)
      return !eq->settings.frozen && !eq->settings.takes_no_steps;
  return false;
}

static whorl_status create(wh_pool *work, wh_flow *flow, wh_equation *eq) {
  const wh_boundaries *b = &flow->boundaries;
  const wh_equation *velocity = flow->velocity;
  int32_t *slot = wh_pool_host(work, flow->space->listed, sizeof *slot, "boundary nodes");
  wh_boundary_node *nodes;
  double *values;
  WH_CHECK(wh_boundaries_download(b, work, &nodes, &values));
  for (int32_t n = 0; n < flow->space->listed; n++) slot[n] = nodes[n].slot;
  const wh_inlet_velocity carrier = {velocity->u, velocity->settings.boundary, slot,
                                     velocity->settings.frozen ? NULL : b->values, b->args.slots};
  return wh_inlets_create(eq->system, eq->u, eq->settings.boundary, &carrier, &eq->inlets);
}

whorl_status wh_flow_create_inlets(wh_flow *flow) {
  whorl_status st = WHORL_OK;
  for (wh_equation *eq = flow->velocity; st == WHORL_OK && eq < flow->scalar + flow->scalar_count; eq++) {
    wh_pool work = {.ctx = flow->pool.ctx};
    if (has_inlets(eq)) st = create(&work, flow, eq);
    wh_pool_free(&work);
  }
  return st;
}

whorl_status wh_flow_supply_inlets(wh_flow *flow, double time) {
  int32_t count = 0;
  for (const wh_equation *eq = flow->velocity; eq < flow->scalar + flow->scalar_count; eq++)
    count += eq->inlets.count;
  if (count == 0 || flow->velocity->settings.frozen) return WHORL_OK;
  wh_profile_phase(flow->pool.ctx->profile, "inlets");
  wh_boundaries_evaluate(&flow->boundaries, time, flow->system.steps == 0);
  return wh_inlets_impose(&flow->velocity->inlets, time);
}
