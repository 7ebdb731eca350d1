/* Particles that the flow carries. */
#include "sim/components/particles.h"

#include "sim/case/immersed.h"

#define MOST_PARTICLES 1e15 /* whose ids a double tells apart */

/* On a mesh that moves, this is done again for each release. */
static whorl_status find_points(wh_component *self, int32_t outside[2]) {
  wh_particles *p = self->state;
  WH_CHECK(wh_flow_show_mesh(self->flow));
  wh_pool_free(&self->shaped);
  return wh_seeds_at_points(&p->swarm.tracks, &self->shaped, p->points.count,
                            (const double *)p->points.position, outside, &p->swarm.seeds);
}

static whorl_status place_at_points(wh_component *self) {
  wh_particles *p = self->state;
  int32_t outside[2];
  WH_CHECK(wh_read_probe_points(self, &p->points));
  WH_CHECK(find_points(self, outside));
  p->swarm.settings.releases.amount = (double)p->swarm.seeds.amount;
  if (p->settings.mesh_moves) return WHORL_OK;
  whorl_status st = WHORL_OK;
  if (outside[0] > 0 && outside[0] == p->points.count) {
    st = WH_CASE_FAULT(self->c, "points: all lie outside the fluid");
  } else if (outside[0] > 0) {
    const double *at = p->points.position[outside[1]];
    wh_warn(self->ctx,
            "%s: %d of %d points lie outside the fluid, and release nothing. The first is (%g, %g, %g)",
            self->file, outside[0], p->points.count, at[0], at[1], at[2]);
  }
  wh_pool_drop(&self->pool, p->points.position);
  p->known_outside = outside[0];
  MPI_Bcast(&p->known_outside, 1, MPI_DOUBLE, 0, self->ctx->comm);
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
    wh_reaction_create(space, &self->pool, &p->swarm,
                       wh_number(self->entry, "mass") * wh_mesh_depth(self->mesh) / c->flow.velocity.inertia,
                       &p->reaction);
  WH_CHECK(wh_swarm_create(space, &p->settings, &self->pool, &p->swarm));
  wh_obstacles_create(&p->swarm.tracks, wh_flow_sources(self->flow), p->bodies, p->is_solid,
                      p->settings.bodies > 0, &self->pool, &p->obstacles);
  WH_CHECK(wh_agree(self->ctx, self->pool.status));
  if (c->on_model) return WHORL_OK;
  WH_CHECK(p->has_points ? place_at_points(self) : place_at_random(self));
  const wh_releases *all = &p->swarm.settings.releases;
  const double span =
      fmin(p->settings.end_time, c->clock.end) - (isnan(all->first) ? c->clock.start : all->first);
  if (all->interval > 0 && all->amount * span / all->interval > MOST_PARTICLES)
    return WH_CASE_FAULT(c, "interval: %g would release more than %g particles", all->interval,
                         MOST_PARTICLES);
  return wh_store_reserve(&p->swarm.store, (int64_t)all->amount / self->ctx->ranks);
}

static whorl_status follow_bodies(wh_component *self, const wh_swarm_flow *flow) {
  wh_particles *p = self->state;
  WH_CHECK(wh_obstacles_renew(&p->obstacles, flow->velocity[0], flow->time, flow->dt));
  for (int32_t b = 0; b < p->bodies; b++) {
    const char *name = wh_case_immersed(self->c, b)->name;
    if (!p->obstacles.body[b].has_opened) continue;
    if (p->obstacles.steps > 1 && p->swarm.released > 0)
      wh_warn(
          self->ctx,
          "%s: fluid passes through %s, so from time %g on it is no longer solid to particles. solid_bodies settles that from the start",
          self->file, name, flow->time);
    else
      wh_info(self->ctx, "%s: %s is porous, so particles pass through it", self->file, name);
  }
  return WHORL_OK;
}

static whorl_status move(wh_component *self, const wh_swarm_flow *flow) {
  wh_particles *p = self->state;
  const bool is_first = isnan(p->swarm.settings.releases.first);
  WH_CHECK(follow_bodies(self, flow));
  if (p->has_points && p->settings.mesh_moves && wh_swarm_releases(&p->swarm, flow))
    WH_CHECK(find_points(self, (int32_t[2]){0}));
  WH_CHECK(wh_swarm_step(&p->swarm, flow));
  if (is_first && p->swarm.next_release == 0)
    wh_warn(self->ctx, "%s: end_time has passed at time %g, so no particles are released", self->file,
            flow->time);
  if (p->swarm.withheld > p->known_outside) {
    wh_warn(
        self->ctx,
        "%s: at time %g, %.0f points lie in a solid body or outside the mesh. They release nothing while they do",
        self->file, flow->time, p->swarm.withheld);
    p->known_outside = INFINITY;
  }
  return WHORL_OK;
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
  const whorl_status st = move(self, &flow);
  if (st != WHORL_OK)
    return wh_fail(self->ctx, st, "case.simulation_components[%d]%s%s", self->index,
                   st == WHORL_ERR_INPUT ? "." : ": ", whorl_last_error(self->ctx));
  if (p->settings.reacts && now->step > 0) wh_reaction_renew(&p->reaction);
  if ((due.output || now->step == 0 || now->finished) && !p->is_muted)
    WH_CHECK(wh_particles_write(self, now->time));
  WH_CHECK(wh_particles_count(self, now->time));
  return now->finished ? wh_printer_wait(&p->printer) : WHORL_OK;
}

static void describe(wh_component *self, wh_archive *archive) {
  wh_particles *p = self->state;
  wh_archive_note(archive, wh_agree(self->ctx, wh_printer_wait(&p->printer)));
  wh_archive_int32(archive, "files", &p->files);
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
