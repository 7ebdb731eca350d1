/* Particles in a shear flow that is not solved for, on a mesh that may be displaced. */
#include "io/mesh_file.h"
#include "particles/reaction.h"
#include "particles/roll.h"
#include "particles/sample.h"
#include "selftest/trial.h"
#include "sem/assemble.h"
#include "sem/positions.h"
#include "sem/vector.h"

WH_COVERS(wh_particle_kernels, 1);

enum { AMOUNT = 1100, STEPS = 3, ZONES = 6 }; /* so many that an element has several batches */
static const double dt = 0.125, response = 0.3, mass = 1e-7;

static double speed_at(const wh_trial *t, double y, double z) {
  return 1 + pow(0.3 + 0.4 * y + 0.2 * z, t->order);
}

/* Sets two vectors: the velocity, and in FP64 the displacement. */
static whorl_status make_fields(wh_trial *t, const wh_space *space, wh_swarm_flow *flow) {
  double *xyz, *u = wh_trial_zeros(t, 3 * space->stride), *moved = wh_trial_zeros(t, 3 * space->stride);
  WH_CHECK(wh_node_positions(space, &t->pool, 0, &xyz));
  for (size_t n = 0, count = space->count; n < count; n++) {
    u[n] = speed_at(t, xyz[count + n], xyz[2 * count + n]);
    moved[n] = 0.1 * xyz[count + n];
  }
  flow->velocity[0] = wh_trial_upload(t, space->type, u, 3 * space->stride);
  flow->mesh_velocity = wh_trial_upload(t, space->type, NULL, 3 * space->stride);
  flow->displacement = wh_trial_upload(t, WHORL_FLOAT64, moved, 3 * space->stride);
  return t->pool.status;
}

/* As [column][particle], for x, y, z and u. */
static whorl_status read_particles(const wh_swarm *swarm, double *values) {
  wh_roll roll;
  whorl_status st = wh_roll_create(&swarm->store, true, &roll);
  if (st == WHORL_OK && roll.count != AMOUNT)
    st = wh_fail(roll.pool.ctx, WHORL_ERR_DEVICE, "there are %d particles, not %d", roll.count, AMOUNT);
  for (int c = 0; c < 4 && st == WHORL_OK; c++)
    st = wh_roll_column(&roll, swarm->store.columns.of[c < 3 ? WH_POSITION + c : WH_VELOCITY], 1,
                        values + c * AMOUNT);
  wh_roll_free(&roll);
  return st;
}

/* They start from rest within the first step, and take from the fluid all the momentum that they have. */
static whorl_status fly(wh_trial *t, const wh_space *space, bool moves) {
  const wh_swarm_settings settings = {.law = {.rate = 1 / response},
                                      .releases = {.first = dt / 2, .amount = AMOUNT},
                                      .has_velocity = true,
                                      .reacts = true,
                                      .mesh_moves = moves,
                                      .rule = (uint8_t[ZONES]){0}};
  wh_swarm swarm;
  wh_reaction reaction;
  wh_swarm_flow flow = {.levels = 1};
  double *expected = wh_trial_zeros(t, (size_t)4 * AMOUNT), *values = wh_trial_zeros(t, (size_t)4 * AMOUNT);
  wh_real *force = wh_new_vector(space, &t->pool, space->type, 3, "force");
  wh_reaction_create(space, &t->pool, &swarm, mass, &reaction);
  WH_CHECK(make_fields(t, space, &flow));
  WH_CHECK(wh_swarm_create(space, &settings, &t->pool, &swarm));
  WH_CHECK(wh_seeds_at_random(&swarm.tracks, &t->pool, NULL, NULL, &swarm.seeds));
  WH_CHECK(wh_swarm_step(&swarm, &flow));
  for (int step = 1; step <= STEPS; step++) {
    flow.time = step * (flow.dt = dt);
    WH_CHECK(wh_swarm_step(&swarm, &flow));
    wh_reaction_renew(&reaction);
    if (step == 1) WH_CHECK(read_particles(&swarm, expected));
  }
  WH_CHECK(read_particles(&swarm, values));
  double momentum = 0;
  for (int n = 0; n < AMOUNT; n++) {
    const double u = speed_at(t, expected[AMOUNT + n], expected[2 * AMOUNT + n]),
                 v = -u * expm1((dt / 2 - flow.time) / response);
    expected[n] += u * (flow.time - dt) - response * (v - expected[3 * AMOUNT + n]);
    expected[n] += round(values[n] - expected[n]);
    expected[3 * AMOUNT + n] = v;
    momentum -= mass * v;
  }
  WH_CHECK(wh_trial_compare(t, "the paths of particles", values, expected, (size_t)4 * AMOUNT,
                            wh_rounding(space->type)));
  const wh_source source = wh_reaction_source(&reaction);
  wh_system system = {.scheme = {.rate = 1, .bdf = {0, 0, 1}}}; /* which adds up the three impulses */
  source.type->add_at_end(&(wh_active_source){.system = &system, .own = source.own}, space->stride, force);
  wh_total(space, force, space->sums);
  WH_CHECK(wh_read_sums(space, 1));
  return wh_trial_compare(t, "the drag on the fluid", space->host_sums, &momentum, 1,
                          wh_rounding(space->type));
}

whorl_status wh_check_particles(wh_trial *t) {
  const wh_mesh_source source = {.box = {.to = {1, 1, 1}, .elements = {2, 1, 1}, .periodic = {true}}};
  wh_mesh *mesh = NULL;
  whorl_status st = wh_mesh_load(t->ctx, &source, &mesh);
  for (int is_single = 0; is_single < 2 && st == WHORL_OK; is_single++) {
    wh_space *space = NULL;
    st = wh_space_create(mesh, t->order + 1, is_single ? WH_SINGLE_SPACE : WH_FULL_SPACE, &space);
    if (st == WHORL_OK) st = fly(t, space, !is_single);
    wh_space_destroy(space);
  }
  wh_mesh_destroy(mesh);
  return st;
}
