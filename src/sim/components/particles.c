/* Particles that the flow carries. */
#include "sim/components/particles.h"

#include "archive/file.h"
#include "particles/roll.h"
#include "sim/components/probe_points.h"

#define MOST_PARTICLES 1e15 /* whose ids a double tells apart */

static whorl_status place_at_points(wh_component *self) {
  wh_particles *p = self->state;
  wh_point_list list;
  int32_t outside[2];
  WH_CHECK(wh_read_probe_points(self, &list));
  WH_CHECK(wh_seeds_at_points(&p->swarm.tracks, &self->pool, list.count, (const double *)list.position,
                              outside, &p->swarm.seeds));
  p->swarm.settings.releases.amount = (double)p->swarm.seeds.amount;
  whorl_status st = WHORL_OK;
  if (outside[0] > 0 && outside[0] == list.count) {
    st = WH_CASE_FAULT(self->c, "points: all lie outside the fluid");
  } else if (outside[0] > 0) {
    const double *at = list.position[outside[1]];
    wh_warn(self->ctx,
            "%s: %d of %d points lie outside the fluid, and release nothing. The first is (%g, %g, %g)",
            self->file, outside[0], list.count, at[0], at[1], at[2]);
  }
  wh_pool_drop(&self->pool, list.position);
  return wh_agree(self->ctx, st);
}

static whorl_status place_at_random(wh_component *self) {
  wh_particles *p = self->state;
  WH_CHECK(wh_seeds_at_random(&p->swarm.tracks, &self->pool, p->zones, p->where, &p->swarm.seeds));
  if (p->swarm.seeds.lots > 0) return WHORL_OK;
  return WH_CASE_FAULT(self->c, "%s",
                       p->where ? "where: it holds at no node" : "zone_id: the zone has no area");
}

static whorl_status create(wh_component *self) {
  wh_particles *p = self->state;
  const wh_case *c = self->c;
  const wh_space *space = wh_flow_step_space(self->flow);
  if (c->flow.velocity.takes_no_steps) {
    wh_warn(self->ctx, "%s: particles need every step of a run, so whorl post leaves them out", self->file);
    return WHORL_OK;
  }
  if (p->settings.reacts)
    wh_reaction_create(space, &self->pool, wh_number(self->entry, "mass") / c->flow.velocity.inertia,
                       &p->reaction);
  WH_CHECK(wh_swarm_create(space, &p->settings, &self->pool, &p->swarm));
  if (c->on_model) return WHORL_OK;
  WH_CHECK(p->has_points ? place_at_points(self) : place_at_random(self));
  const wh_releases *all = &p->swarm.settings.releases;
  if (all->interval > 0 &&
      all->amount * fmin(p->settings.last_release, (c->clock.end - all->first) / all->interval) >
          MOST_PARTICLES)
    return WH_CASE_FAULT(c, "interval: %g would release more than %g particles", all->interval,
                         MOST_PARTICLES);
  return wh_store_reserve(&p->swarm.store, (int64_t)all->amount / self->ctx->ranks);
}

static whorl_status step(wh_component *self, const whorl_progress *now, wh_due due) {
  wh_particles *p = self->state;
  if (!p->swarm.ended) return WHORL_OK;
  const wh_space *space = wh_flow_step_space(self->flow);
  wh_swarm_flow flow = {.time = now->time,
                        .dt = now->step > 0 ? now->dt : 0,

                        .displacement = space->displacement,
                        .mesh_velocity = space->mesh_velocity};
  flow.levels = wh_flow_velocity_levels(self->flow, flow.velocity, flow.ago);
  const whorl_status st = wh_swarm_step(&p->swarm, &flow);
  if (st != WHORL_OK)
    return wh_fail(self->ctx, st, "case.simulation_components[%d]%s%s", self->index,
                   st == WHORL_ERR_INPUT ? "." : ": ", whorl_last_error(self->ctx));
  if (p->settings.reacts && now->step > 0) wh_reaction_renew(&p->reaction, &p->swarm);
  if ((due.output || now->step == 0 || now->finished) && !p->is_muted)
    WH_CHECK(wh_particles_write(self, now->time));
  WH_CHECK(wh_particles_count(self, now->time));
  return now->finished ? wh_printer_wait(&p->printer) : WHORL_OK;
}

static void describe(wh_component *self, wh_archive *archive) {
  wh_particles *p = self->state;
  wh_archive_note(archive, wh_agree(self->ctx, wh_printer_wait(&p->printer)));
  wh_archive_int32(archive, "files", &p->files);
  const bool had_some = wh_archive_loads(archive) && wh_archive_count_groups(archive, "released") > 0;
  wh_component_enter_settings(self, archive, wh_particle_identity);
  if (!wh_swarm_archive(&p->swarm, archive) && had_some)
    wh_warn(self->ctx, "%s: the checkpoint has particles of another kind or release, which are dropped",
            self->file);
  if (p->settings.reacts) wh_reaction_archive(&p->reaction, archive);
  wh_archive_leave(archive);
}

static void release(wh_component *self) {
  wh_particles *p = self->state;
  wh_printer_close(&p->printer);
  wh_csv_close(&p->counts);
}

const wh_component_type wh_particles_component = {.key = {"particles", .keys = wh_particle_keys},
                                                  .size = sizeof(wh_particles),
                                                  .follows_mesh = true,
                                                  .read = wh_particles_read,
                                                  .create = create,
                                                  .open = wh_particles_open,
                                                  .step = step,
                                                  .archive = describe,
                                                  .destroy = release};

double wh_particles_bytes(const wh_case *c) {
  double bytes = 0;
  for (const wh_component *self = c->component; self - c->component < c->component_count; self++) {
    if (self->type != &wh_particles_component) continue;
    const wh_particles *p = self->state;
    json_object *points = wh_member(self->entry, "points");
    double amount = p->settings.releases.amount;
    for (int n = 0; n < wh_length(points); n++) amount += wh_number(wh_item(points, n), "amount");
    bytes += amount * wh_row_bytes(wh_swarm_columns(&p->settings)) / c->ctx->ranks;
  }
  return bytes;
}
