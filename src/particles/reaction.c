#include "particles/reaction.h"

#include "mesh/parts.h"
#include "particles/reaction.sweeps.h"
#include "sem/halo.h"
#include "sem/vector.h"

/* The force is the scheme's own derivative of the sum of all impulses, so that the fluid gains exactly those,
 * whatever the steps. */
static void push(const wh_active_source *self, size_t stride, wh_real *to) {
  const wh_reaction *reaction = *(wh_reaction **)self->own;
  const wh_space *space = reaction->space;
  if (!space) return;
  const wh_scheme *scheme = &self->system->scheme;
  wh_push_args args = {.on = wh_sweep_over(space, space->count),
                       .c = {scheme->rate, scheme->bdf[1] + scheme->bdf[2], scheme->bdf[2]},
                       .impulse = {reaction->impulse[0], reaction->impulse[1], reaction->impulse[2]},
                       .to_stride = stride};
  args.to = to;
  WH_SWEEP(space, space->type, particle_push, args);
}

/* The first that is not before this time. */
static double next_release(const wh_swarm *swarm, double time) {
  const wh_releases *all = &swarm->settings.releases;
  if (isnan(all->first)) return time;
  if (all->interval == 0) return all->first >= time || swarm->next_release == 0 ? all->first : INFINITY;
  const double next = all->first + fmax(0, ceil((time - all->first) / all->interval)) * all->interval;
  return next <= swarm->settings.end_time + 1e-9 * all->interval ? next : INFINITY;
}

/* The drag comes a step late. So at each release that would change the flow by a twentieth, the step is short
 * beside the time in which the slip decays. It shrinks slowly, since the force is off by the ratio of two
 * steps. */
static double longest_step(const wh_source *source, double time, double speed, double least) {
  const wh_reaction *reaction = *(wh_reaction **)source->own;
  if (!reaction->space) return INFINITY;
  const wh_swarm_settings *s = &reaction->swarm->settings;
  const double loading = reaction->mass * s->releases.amount / reaction->space->volume;
  const double slip = (s->has_velocity ? sqrt(wh_dot(s->velocity, s->velocity)) + speed : 0) +
                      sqrt(wh_dot(s->law.gravity, s->law.gravity)) / s->law.rate;
  if (!(loading * slip > 0.05 * speed)) return INFINITY;
  const double brief = fmax(0.02 / (s->law.rate * (1 + loading)), fmax(1e-4 * s->releases.interval, least));
  return fmax(brief, 0.15 * (next_release(reaction->swarm, time - brief / 2) - time));
}

wh_source wh_reaction_source(wh_reaction *reaction) {
  static const wh_source_type type = {.key = {.name = "particles"},
                                      .size = sizeof(wh_reaction *),
                                      .longest_step = longest_step,
                                      .add_at_end = push};
  reaction->self = reaction;
  return (wh_source){
      .type = &type, .start_time = -INFINITY, .end_time = INFINITY, .own = (void *)&reaction->self};
}

void wh_reaction_create(const wh_space *space, wh_pool *pool, const wh_swarm *swarm, double mass,
                        wh_reaction *reaction) {
  reaction->space = space;
  reaction->swarm = swarm;
  reaction->mass = mass;
  reaction->sum =
      wh_pool_device(pool, WH_SPREAD_FIELDS * space->stride, sizeof *reaction->sum, "drag of particles");
  reaction->store = wh_new_vector(space, pool, space->type, 3, "drag of particles");
  reaction->grip = wh_new_vector(space, pool, space->type, 1, "drag of particles");
  for (int j = 0; j < 3; j++)
    reaction->impulse[j] = wh_new_vector(space, pool, space->type, 3, "drag of particles");
}

/* Empties these fields of the sums into a vector, with those of other ranks. */
static void assemble(const wh_space *space, wh_spread_args args, int first, int fields, wh_real *vector) {
  const size_t bytes = fields * space->on_nodes.split_stride * wh_type_size(space->type);
  wh_stream_note(space->stream, whorl_memset_async(space->stream, space->split, 0, bytes));
  args.on = wh_sweep_over(space, space->count);
  args.first_field = first;
  args.fields = fields;
  WH_SWEEP(space, space->type, particle_impulse, args);
  wh_complete_halo(space, space->type, fields);
  wh_add_copies(space, fields, vector);
}

/* The unit is as fine as it can be if all particles add to one node. */
void wh_reaction_renew(wh_reaction *reaction) {
  const wh_swarm *swarm = reaction->swarm;
  const wh_space *space = reaction->space;
  const wh_particle_store *store = &swarm->store;
  const int nq = space->reference.nq;
  wh_spread_args args = {.on = wh_sweep_over(space, store->count),
                         .columns = store->columns,
                         .bins = store->bins,
                         .basis = swarm->tracks.device.basis,
                         .lines = nq * wh_layers(space->mesh, nq),
                         .parts = space->parts,
                         .largest = space->sums,
                         .units = 0x1p59 / fmax(swarm->released, 1),
                         .mass = reaction->mass,
                         .law = swarm->settings.law,
                         .dt = swarm->dt[0],
                         .sum = reaction->sum,
                         .split = space->split};
  WH_SWEEP(space, WHORL_FLOAT64, particle_loss, args);
  wh_allreduce(space->stream, space->sums, 1, WHORL_OP_MAX);
  wh_store_bin(store, 0, WH_FLYING);
  const int32_t runs = store->count / WH_SPREAD_RUN + 1, most = INT32_MAX / 2 / args.lines;
  for (args.first_run = 0; args.first_run < runs; args.first_run += most) {
    args.on =
        wh_sweep_over(space, (runs - args.first_run < most ? runs - args.first_run : most) * args.lines);
    WH_SWEEP(space, WHORL_FLOAT64, particle_spread, args);
  }
  wh_real *newest = reaction->impulse[2];
  assemble(space, args, 0, 3, newest);
  assemble(space, args, 3, 1, reaction->grip);
  const wh_ration_args ration = {wh_sweep_over(space, space->count), space->mass, reaction->grip, newest,
                                 reaction->store};
  WH_SWEEP(space, space->type, particle_ration, ration);
  for (int j = 2; j >= 0; j--) reaction->impulse[j] = j > 0 ? reaction->impulse[j - 1] : newest;
}

void wh_reaction_archive(wh_reaction *reaction, wh_archive *archive) {
  static const char *const name[] = {"impulse0", "impulse1", "impulse2"};
  wh_archive_weak_vector(archive, "impulse_owed", reaction->space, 3, reaction->store);
  for (int j = 0; j < 3; j++)
    wh_archive_weak_vector(archive, name[j], reaction->space, 3, reaction->impulse[j]);
}
