/* A channel in which elements meet the periodic sides with no face on them. On eight ranks each is alone. */
#include "flow/problem.h"

#include "mesh/samples.h"
#include <stdlib.h>

static void wall_nodes_on_a_periodic_seam_stay_zero(void **state) {
  enum { NQ = 5, NODES = NQ * NQ * NQ };
  run r = {.ctx = *state, .mesh = turned_fan(*state), .order = NQ - 1};
  wh_condition walls[6];
  for (int n = 0; n < 6; n++) walls[n] = (wh_condition){.type = &wh_no_slip_condition};
  wh_flow_settings settings = tight_settings(r.order, 0.1);
  REQUIRE_OK(r.ctx, wh_formula_compile(r.ctx, "1 + y/4", NULL, 0, r.start));
  settings.velocity.initial[0] = r.start[0];
  settings.velocity.boundary = walls;
  REQUIRE_OK(r.ctx, wh_flow_create(r.mesh, &settings, &r.flow));
  advance(&r, 0.01, 2);
  double *u = field_of(&r, WH_FIELD_U), xyz[3][NODES], on_walls = 0;
  for (int32_t e = 0; e < r.mesh->count; e++) {
    wh_mesh_nodes(r.mesh, e, NQ, xyz[0]);
    for (int n = 0; n < NODES; n++) {
      const bool on_wall = fabs(xyz[1][n]) > 1 - 1e-9 || fabs(xyz[2][n] - 0.5) > 0.5 - 1e-9;
      REQUIRE((u[e * NODES + n] == 0) == on_wall);
      on_walls += on_wall;
    }
  }
  REQUIRE(sum_over_ranks(r.ctx, on_walls) > 0);
  free(u);
  finish(&r);
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(wall_nodes_on_a_periodic_seam_stay_zero)};
  return TEST_RUN(argc, argv, tests);
}
