#include "solve/polar.h"

#include "mesh/parts.h"
#include "sem/positions.h"
#include "solve/polar.sweeps.h"

/* Angles count from the direction of the coordinate that is furthest from the axis. */
static void find_angles(const wh_space *space, const double *position, float *angles) {
  const double *axis = space->mesh->axis;
  double first[3], second[3], start[3] = {0};
  int least = 0;
  for (int d = 1; d < 3; d++)
    if (fabs(axis[d]) < fabs(axis[least])) least = d;
  start[least] = 1;
  wh_cross(axis, start, second);
  wh_cross(second, axis, first);
  for (size_t n = 0; n < (size_t)space->count; n++) {
    double arm[3];
    for (size_t d = 0; d < 3; d++) arm[d] = position[d * space->count + n] - space->mesh->centre[d];
    const double angle = atan2(wh_dot(arm, second), wh_dot(arm, first));
    angles[n] = (float)cos(angle);
    angles[space->stride + n] = (float)sin(angle);
  }
}

whorl_status wh_polar_angles(const wh_space *space, wh_pool *pool, const float **angles) {
  wh_pool work = {.ctx = pool->ctx};
  float *host = wh_pool_host(&work, 2 * space->stride, sizeof *host, "angles of nodes");
  double *position;
  whorl_status st;
  WH_TRY(wh_node_positions(space, &work, 0, &position));
  find_angles(space, position, host);
  *angles = wh_pool_upload(pool, host, 2 * space->stride, sizeof *host, "angles of nodes");
  st = wh_agree(pool->ctx, pool->status);
done:
  wh_pool_free(&work);
  return st;
}

static void spin(const wh_space *space, const float *angles, whorl_type type, wh_polar_args args) {
  args.on = wh_sweep_over(space, space->count);
  for (int d = 0; d < 3; d++) args.axis[d] = space->mesh->axis[d];
  args.cosine = angles;
  args.sine = angles + space->stride;
  WH_SWEEP(space, type, polar, args);
}

void wh_to_polar(const wh_space *space, const float *angles, whorl_type type, const void *x, void *y) {
  spin(space, angles, type, (wh_polar_args){.sign = -1, .x = x, .y = y});
}

void wh_from_polar(const wh_space *space, const float *angles, whorl_type type, const void *x, void *y) {
  spin(space, angles, type, (wh_polar_args){.sign = 1, .x = x, .y = y});
}
