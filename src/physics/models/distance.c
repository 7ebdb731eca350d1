/* The distance to the nearest wall, as a field. */
#include "physics/models/rans.h"

#include "equation/equation.h"
#include "sem/distance.h"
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

static whorl_status create(wh_model *self) {
  wh_pool pool = {.ctx = self->system->pool->ctx};
  const whorl_status st = find_distance(&pool, self);
  wh_pool_free(&pool);
  return st;
}

const wh_model_type wh_distance_model = {.is_fixed = true, .create = create};
