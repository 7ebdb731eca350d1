#include "sem/face_sums.h"

#include "sem/assemble.h"
#include "sem/halo.h"
#include "sem/vector.h"

/* Without `point` it counts those of each listed node in `next`. Returns how many they are in all. */
static int32_t place_points(const wh_space *space, int32_t zone, int32_t *next, int32_t *point) {
  const int per_face = space->reference.nq * space->reference.nq;
  int32_t count = 0;
  for (int32_t f = 0; f < 6 * space->mesh->count; f++)
    for (int p = 0; p < per_face && space->mesh->element[f / 6].zone[f % 6] == zone; p++, count++) {
      const int32_t place = next[wh_listed_at(space, f / 6, f % 6, p)]++;
      if (point) point[place] = count;
    }
  return count;
}

static whorl_status list_nodes(const wh_space *space, wh_pool *work, wh_pool *pool, int32_t zone,
                               wh_zone_nodes *list) {
  int32_t *next = wh_pool_host(work, space->listed, sizeof *next, "nodes of a zone");
  int32_t *node = wh_pool_host(work, space->listed, sizeof *node, "nodes of a zone");
  int32_t *start = wh_pool_host(work, space->listed + 1, sizeof *start, "nodes of a zone");
  WH_CHECK(work->status);
  const int32_t points = place_points(space, zone, next, NULL);
  int32_t *point = wh_pool_host(work, points, sizeof *point, "points of a zone"), count = 0;
  WH_CHECK(work->status);
  for (int32_t n = 0; n < space->listed; n++) {
    if (next[n] == 0) continue;
    node[count] = space->numbering.nodes.list_start + n;
    start[count + 1] = start[count] + next[n];
    next[n] = start[count++];
  }
  place_points(space, zone, next, point);
  *list = (wh_zone_nodes){.nodes = count, .points = points};
  list->node = wh_pool_upload(pool, node, count, sizeof *node, "nodes of a zone");
  list->start = wh_pool_upload(pool, start, count + 1, sizeof *start, "nodes of a zone");
  list->point = wh_pool_upload(pool, point, points, sizeof *point, "points of a zone");
  return pool->status;
}

whorl_status wh_list_zone_nodes(const wh_space *space, wh_pool *pool, int32_t zone, wh_zone_nodes *list) {
  wh_pool work = {.ctx = pool->ctx};
  const whorl_status st = list_nodes(space, &work, pool, zone, list);
  wh_pool_free(&work);
  return st;
}

static wh_real *split_field(const wh_space *space, int field) {
  return wh_from(space, space->split, field * space->on_nodes.split_stride);
}

void wh_begin_faces(const wh_space *space, int fields) {
  const wh_nodes *nodes = &space->on_nodes.nodes;
  const size_t bytes = (nodes->split_count - nodes->list_start) * wh_type_size(space->type);
  for (int c = 0; c < fields; c++)
    wh_stream_note(space->stream,
                   whorl_memset_async(space->stream, wh_from(space, split_field(space, c), nodes->list_start),
                                      0, bytes));
}

void wh_add_faces(const wh_space *space, int fields, wh_real *y) {
  wh_complete_halo(space, space->type, fields);
  for (int c = 0; c < fields; c++)
    wh_affine_add(space, (wh_affine_args){.on.first = space->on_nodes.nodes.list_start,
                                          .c = {1},
                                          .x = {split_field(space, c)},
                                          .y = wh_field_of(space, y, c)});
}
