/* The kernels of turbulent inflow. */
#include "selftest/trial.h"

#include "equation/inlet.sweeps.h"
#include "physics/conditions/eddies.sweeps.h"
#include "physics/conditions/planes.sweeps.h"
#include "physics/sources/trip.sweeps.h"
#include "sem/assemble.h"
#include "sem/taps.h"

#define UPLOAD(t, array) wh_pool_upload(&(t)->pool, array, sizeof(array), 1, "input of a check")

/* The coordinates, as a vector, at a point within each element. */
static whorl_status check_taps(wh_trial *t, const wh_space *space, wh_taps *taps) {
  const int nq = space->reference.nq;
  const size_t count = space->mesh->count, nodes = (size_t)nq * nq * nq, heavy = nodes / 3;
  double *vector = wh_trial_zeros(t, 3 * space->stride), *position = wh_trial_zeros(t, 3 * count);
  double *expected = wh_trial_zeros(t, 3 * count),
         *values = wh_trial_upload(t, WHORL_FLOAT64, NULL, 3 * count);
  WH_CHECK(t->pool.status);
  for (int32_t e = 0; e < space->mesh->count; e++) {
    double xyz[3 * WH_MAX_NODES];
    wh_mesh_nodes(space->mesh, e, nq, xyz);
    for (size_t n = 0; n < 3 * nodes; n++) {
      vector[n / nodes * space->stride + wh_node_of(&space->numbering, e, (int)(n % nodes))] = xyz[n];
      position[3 * e + n / nodes] += (n % nodes < heavy ? 2 : 1) * xyz[n] / (double)(nodes + heavy);
    }
    for (size_t x = 0; x < 3; x++) expected[x * count + e] = position[3 * e + x];
  }
  const wh_real *field = wh_trial_upload(t, space->type, vector, 3 * space->stride);
  WH_CHECK(wh_taps_create(space, &t->pool, 3, (int32_t)count, position, taps));
  wh_taps_read(taps, field, values);
  return wh_trial_expect(t, "taps", WHORL_FLOAT64, values, expected, 3 * count,
                         1e-9 + wh_rounding(space->type));
}

static void impose(const wh_space *space, wh_inlet_args args, int variant) {
  args.on = wh_sweep_over(space, (int32_t)args.count);
  args.on.variant = variant;
  args.found = args.on.sums;
  WH_SWEEP(space, space->type, inlet_sums, args);
  WH_SWEEP(space, space->type, inlet_set, args);
}

/* Two nodes and one of a wall. The velocity is doubled, and the scalar's difference from the wall halved. */
static whorl_status check_bulk(wh_trial *t, const wh_space *space) {
  const wh_inlet_node nodes[] = {{{1, 0, 0}, 0, 0, true}, {{2, 0, 0}, 1, 1, true}, {{1, 0, 0}, 2, -1, false}};
  wh_inlet_args args = {.nodes = UPLOAD(t, nodes),
                        .supplied =
                            wh_trial_upload(t, WHORL_FLOAT64, (double[]){1, 2, 7, 3, 4, 7, 5, 6, 7}, 9),
                        .count = 3,
                        .slots = 2,
                        .velocity = wh_trial_upload(t, WHORL_FLOAT64, NULL, 6),
                        .scalar = wh_trial_upload(t, space->type, (double[]){0, 0, 3}, 3),
                        .bulk = 2.5};
  WH_CHECK(t->pool.status);
  impose(space, args, 0);
  WH_CHECK(wh_trial_expect(t, "an inlet's velocity", WHORL_FLOAT64, args.velocity,
                           (double[]){2, 4, 6, 8, 10, 12}, 6, 1e-14));
  args.bulk = 2.4;
  impose(space, args, WH_INLET_SCALAR);
  return wh_trial_expect(t, "an inlet's scalar", space->type, args.scalar, (double[]){2, 2.5, 3}, 3,
                         wh_rounding(space->type));
}

/* At points so far apart that they are independent. */
static whorl_status check_eddies(wh_trial *t, const wh_space *space) {
  enum { COUNT = 20000 };
  static const double given[WH_EDDY_FORMULAS] = {1, 2, 3, 1, 0.8, 0.6, -0.5, 0.3, 0.2, 0.003};
  static const int pair[6][2] = {{0, 0}, {1, 1}, {2, 2}, {0, 1}, {0, 2}, {1, 2}};
  wh_inlet_node *nodes = wh_pool_host(&t->pool, COUNT, sizeof *nodes, "input of a check");
  double *values = wh_trial_zeros(t, (size_t)WH_EDDY_FORMULAS * COUNT), found[WH_EDDY_SIZE] = {0};
  WH_CHECK(t->pool.status);
  for (int n = 0; n < WH_EDDY_FORMULAS * COUNT; n++) values[n] = given[n / COUNT];
  for (int n = 0; n < COUNT; n++) nodes[n] = (wh_inlet_node){{1, 0, 0}, .is_held = true};
  wh_eddy_args args = {.on = wh_sweep_over(space, COUNT),
                       .nodes = wh_pool_upload(&t->pool, nodes, COUNT, sizeof *nodes, "input of a check"),
                       .count = COUNT,
                       .position = wh_trial_upload(t, WHORL_FLOAT64, wh_trial_noise(t, (size_t)3 * COUNT, 1),
                                                   (size_t)3 * COUNT),
                       .given = wh_trial_upload(t, WHORL_FLOAT64, values, (size_t)WH_EDDY_FORMULAS * COUNT),
                       .spacing = wh_trial_upload(t, WHORL_FLOAT64, NULL, COUNT),
                       .means = space->on_nodes.sums,
                       .drift = wh_trial_upload(t, WHORL_FLOAT64, NULL, 3),
                       .elapsed = 2,
                       .unit = 1,
                       .period = {0, 0, 2},
                       .axes = 3,
                       .velocity = wh_trial_upload(t, WHORL_FLOAT64, NULL, (size_t)3 * COUNT)};
  WH_CHECK(t->pool.status);
  WH_SWEEP(space, WHORL_FLOAT64, eddy_means, args);
  WH_SWEEP(space, WHORL_FLOAT64, eddies, args);
  args.on = wh_sweep_over(space, 3);
  WH_SWEEP(space, WHORL_FLOAT64, eddy_drift, args);
  WH_CHECK(
      wh_trial_expect(t, "the drift of eddies", WHORL_FLOAT64, args.drift, (double[]){2, 4, 6}, 3, 1e-14));
  WH_CHECK(whorl_copy(t->ctx, values, args.velocity, sizeof *values * 3 * COUNT));
  for (int n = 0; n < 3 * COUNT; n++) found[n / COUNT] += (values[n] -= given[n / COUNT]) / COUNT;
  for (int n = 0; n < 6 * COUNT; n++)
    found[WH_EDDY_STRESS + n / COUNT] += values[pair[n / COUNT][0] * COUNT + n % COUNT] *
                                         values[pair[n / COUNT][1] * COUNT + n % COUNT] / COUNT;
  double expected[WH_EDDY_SIZE] = {0};
  for (int f = WH_EDDY_STRESS; f < WH_EDDY_SIZE; f++) expected[f] = given[f];
  return wh_trial_compare(t, "the moments of eddies", found, expected, WH_EDDY_SIZE, 0.04);
}

/* The stored values are their own index, so each node gets its mean index. */
static whorl_status check_planes(wh_trial *t, const wh_space *space) {
  double stored[WH_KEPT_PLANES * 16];
  for (int n = 0; n < WH_KEPT_PLANES * 16; n++) stored[n] = n;
  const int32_t face[] = {1, 0};
  const double weight[] = {0.5, 1, 0.5, 0, 0.25, 0, 0.75, 1};
  const wh_planes_args args = {wh_sweep_over(space, 4),
                               2,
                               2,
                               2,
                               UPLOAD(t, face),
                               UPLOAD(t, weight),
                               UPLOAD(t, stored),
                               8,
                               16,
                               {0.125, 0.25, 0.125, 0.5},
                               wh_trial_upload(t, WHORL_FLOAT64, NULL, 4)};
  WH_CHECK(t->pool.status);
  WH_SWEEP(space, WHORL_FLOAT64, stored_planes, args);
  return wh_trial_expect(t, "stored planes", WHORL_FLOAT64, args.values, (double[]){38, 34, 46, 42}, 4,
                         1e-14);
}

/* Evenly spaced points give a series its exact mean and mean square. */
static whorl_status check_trip(wh_trial *t, const wh_space *space) {
  enum { COUNT = 16 };
  int32_t node[COUNT];
  double along[COUNT], envelope[COUNT], mass[COUNT], force[COUNT], moments[2] = {0};
  for (int n = 0; n < COUNT; n++)
    node[n] = COUNT - 1 - n, along[n] = (double)n / COUNT, envelope[n] = 0.5, mass[n] = 3;
  const wh_trip_args args = {.on = wh_sweep_over(space, COUNT),
                             .node = UPLOAD(t, node),
                             .along = UPLOAD(t, along),
                             .envelope = UPLOAD(t, envelope),
                             .series =
                                 wh_trial_upload(t, WHORL_FLOAT64, NULL, (size_t)WH_TRIP_SERIES * COUNT),
                             .modes = 5,
                             .drawn = 1,
                             .weight = {7, 2, 7},
                             .direction = {0, 1, 0},
                             .mass = wh_trial_upload(t, space->type, mass, COUNT),
                             .y = wh_trial_upload(t, space->type, NULL, 3 * space->stride)};
  WH_CHECK(t->pool.status);
  WH_SWEEP(space, WHORL_FLOAT64, trip_series, args);
  WH_SWEEP(space, space->type, trip, args);
  WH_CHECK(wh_download(space, wh_field_of(space, args.y, 1), COUNT, force));
  for (int n = 0; n < COUNT; n++) moments[0] += force[n] / COUNT, moments[1] += force[n] * force[n] / COUNT;
  return wh_trial_compare(t, "the moments of a trip", moments, (double[]){0, 9}, 2, wh_rounding(space->type));
}

static whorl_status check_in(wh_trial *t, const wh_mesh *mesh, wh_space_use use) {
  wh_space *space = NULL;
  wh_taps taps = {0};
  whorl_status st;
  WH_TRY(wh_space_create(mesh, t->order + 1, use, &space));
  WH_TRY(check_taps(t, space, &taps));
  WH_TRY(check_bulk(t, space));
  WH_TRY(check_trip(t, space));
  if (use == WH_SINGLE_SPACE) goto done;
  WH_TRY(check_eddies(t, space));
  st = check_planes(t, space);
done:
  wh_taps_release(&taps);
  wh_space_destroy(space);
  return st;
}

whorl_status wh_check_inflow_kernels(wh_trial *t) {
  wh_mesh *mesh = NULL;
  whorl_status st;
  WH_TRY(wh_trial_mesh(t, WH_TRILINEAR, &mesh));
  WH_TRY(check_in(t, mesh, WH_FULL_SPACE));
  st = check_in(t, mesh, WH_SINGLE_SPACE);
done:
  wh_mesh_destroy(mesh);
  return st;
}
