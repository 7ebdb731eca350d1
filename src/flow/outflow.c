#include "flow/outflow.h"

#include "flow/outflow.sweeps.h"
#include "sem/face_sums.h"
#include "sem/rotate.h"

typedef struct wh_open_zone {
  int32_t zone;
  wh_zone_nodes list;
} open_zone;

static bool passes_shear(const wh_equation *velocity, int32_t zone) {
  const wh_equation_settings *settings = &velocity->settings;
  return settings->full_stress && velocity->conditions.of_zone[zone].type->fixes == WH_FIXES_NOTHING;
}

whorl_status wh_outflows_create(const wh_equation *velocity, const wh_real *expansion, wh_surfaces *surfaces,
                                wh_outflows *outflows) {
  const wh_system *system = velocity->system;
  const int32_t zones = system->space->mesh->zone_count;
  *outflows = (wh_outflows){.velocity = velocity, .surfaces = surfaces, .expansion = expansion};
  if (velocity->settings.frozen || velocity->settings.has_free_outflows) return WHORL_OK;
  outflows->zone = wh_pool_host(system->pool, zones, sizeof *outflows->zone, "outflow zones");
  WH_CHECK(wh_agree(system->pool->ctx, system->pool->status));
  for (int32_t zone = 0; zone < zones; zone++) {
    if (!velocity->conditions.of_zone[zone].type->fixes_pressure) continue;
    if (!expansion && !passes_shear(velocity, zone)) continue;
    open_zone *open = &outflows->zone[outflows->count++];
    open->zone = zone;
    WH_CHECK(wh_need_surface(surfaces, system, zone));
    WH_CHECK(wh_agree(system->pool->ctx, wh_list_zone_nodes(system->space, system->pool, zone, &open->list)));
  }
  return WHORL_OK;
}

/* Where viscosity is stiff, a solve answers this traction with up to -1/2 times the velocity that it came
 * from. That makes the usual extrapolations unstable, but not the one from every other level. The newest
 * level holds the scheme's extrapolation, and so stands in for the oldest. */
static void weigh_levels(const wh_equation *velocity, double stiffness, double weight[3]) {
  const wh_scheme *scheme = &velocity->system->scheme;
  const double *ext = scheme->ext;
  if (stiffness < 0.25) {
    weight[0] = 1;
  } else if (ext[2] == 0 || velocity->settings.lags_stress) {
    weight[1] = 1;
  } else {
    const double reach = scheme->dt[0] / (scheme->dt[1] + scheme->dt[2]);
    weight[0] = -reach / ext[2];
    weight[1] = 1 + reach - weight[0] * ext[0];
    weight[2] = -weight[0] * ext[1];
  }
}

void wh_outflows_add_traction(const wh_outflows *outflows, double stiffness, wh_real *rhs) {
  if (outflows->count == 0) return;
  const wh_equation *velocity = outflows->velocity;
  const wh_space *space = velocity->system->space;
  const bool is_full = velocity->settings.full_stress;
  wh_outflow_args args = {.eddy = velocity->eddy ? wh_newest(velocity->eddy) : NULL,
                          .expansion = outflows->expansion,
                          .viscosity = velocity->settings.diffusivity,
                          .expansion_share = is_full ? 2 : 1,
                          .wave = space->on_elements[space->type].wave,
                          .split = space->split};
  if (is_full) weigh_levels(velocity, stiffness, args.weight);
  for (int j = 0; j < 3; j++) {
    args.level[j] = velocity->u->level[j];
    if (args.weight[j] != 0) wh_fill_ghosts(space, args.level[j]);
  }
  wh_begin_faces(space, 3);
  for (const open_zone *open = outflows->zone; open < outflows->zone + outflows->count; open++) {
    args.on = wh_sweep_over(space, open->list.nodes);
    args.node = open->list.node;
    args.start = open->list.start;
    args.point = open->list.point;
    args.surface = wh_surface_now(outflows->surfaces, space, open->zone);
    WH_SWEEP(space, space->type, outflow, args);
  }
  wh_add_faces(space, 3, rhs);
}
