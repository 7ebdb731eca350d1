/* The distance to the nearest wall, as a field. */
#include "physics/models/rans.h"

#include "equation/equation.h"
#include "equation/follow.h"
#include "sem/distance.h"
#include "sem/scratch.h"
#include "sem/vector.h"

static whorl_status find_distance(wh_pool *pool, const wh_model *self) {
  const wh_space *space = self->system->space;
  bool *is_wall = wh_pool_host(pool, space->mesh->zone_count, sizeof *is_wall, "walls");
  double *distance = wh_pool_host(pool, space->count, sizeof *distance, "wall distance");
  WH_CHECK(wh_agree(pool->ctx, pool->status));
  for (int32_t zone = 0; zone < space->mesh->zone_count; zone++)
    is_wall[zone] = wh_is_wall(&self->equation->settings.boundary[zone]);
  WH_CHECK(wh_wall_distance(space, is_wall, distance));
  const void *on_device = wh_pool_upload_as(pool, space->type, distance, space->count, "wall distance");
  WH_CHECK(wh_agree(pool->ctx, pool->status));
  wh_copy_vector(space, on_device, wh_newest(self->values));
  return wh_agree(pool->ctx, whorl_stream_synchronize(space->stream));
}

/* On a mesh that moves, the first distance is divided by its present slope, and multiplied by its first. That
 * is exact where the mesh is strained evenly between a node and its wall. The offset is for ridges, which
 * have no slope. */
typedef struct {
  wh_real *first, *base, *values;
} carried;

static void scale_by_slope(const wh_space *space, const wh_real *first, const wh_real *base, double power,
                           wh_real *y) {
  wh_real *slope = wh_borrow(space, 3);
  wh_gradient_of(space, first, slope);
  wh_lengths(space, slope, slope);
  wh_rescale(space, base, slope, 1e-2, power, y);
  wh_return(space, slope);
}

static void follow(const wh_system *system, const void *data) {
  const carried *c = data;
  scale_by_slope(system->space, c->first, c->base, -1, c->values);
}

static whorl_status carry(const wh_model *self) {
  const wh_space *space = self->system->space;
  const carried c = {wh_new_vector(space, self->system->pool, space->type, 1, "wall distance"),
                     wh_new_vector(space, self->system->pool, space->type, 1, "wall distance"),
                     wh_newest(self->values)};
  WH_CHECK(wh_follow_mesh(self->system, follow, &c, sizeof c));
  wh_copy_vector(space, c.values, c.first);
  scale_by_slope(space, c.first, c.first, 1, c.base);
  return WHORL_OK;
}

static whorl_status create(wh_model *self) {
  wh_pool pool = {.ctx = self->system->pool->ctx};
  const whorl_status st = find_distance(&pool, self);
  wh_pool_free(&pool);
  return st == WHORL_OK && wh_mesh_is_moving(self->system) ? carry(self) : st;
}

const wh_model_type wh_distance_model = {.is_fixed = true, .create = create};
