#include "sem/sides.h"

#include "base/round_up.h"
#include "mesh/parts.h"

/* The number of a face's point on which both its elements agree. `index` is by the element's own axes. */
static int agreed_point(const wh_space *space, const wh_element *element, int face, const int index[3]) {
  const int nq = space->reference.nq, orientation = element->orientation[wh_face_part(face)];
  int a = index[wh_other_axis(face / 2, 0)], b = index[wh_other_axis(face / 2, 1)];
  if (orientation & WH_REVERSE_A) a = nq - 1 - a;
  if (space->mesh->is_plane) return a;
  if (orientation & WH_REVERSE_B) b = nq - 1 - b;
  return orientation & WH_SWAP ? b + nq * a : a + nq * b;
}

int wh_side_point(const wh_space *space, const wh_sides *sides, int32_t element, int n, int index[3]) {
  const wh_element *own = &space->mesh->element[element];
  const int face = n / sides->points;
  int seen[3];
  wh_face_node(space->reference.nq, face, n % sides->points, seen);
  for (int axis = 0; axis < 3; axis++) index[wh_own_axis(own, axis)] = seen[axis];
  return 2 * wh_own_axis(own, face / 2) + face % 2;
}

static void name_points(const wh_space *space, const wh_sides *sides, int64_t *id) {
  for (int32_t e = 0; e < space->mesh->count; e++)
    for (int n = 0; n < sides->faces * sides->points; n++, id++) {
      const wh_element *element = &space->mesh->element[e];
      int index[3] = {0};
      const int face = wh_side_point(space, sides, e, n, index);
      if (element->zone[face] == WH_NO_ZONE)
        *id = element->entity[wh_face_part(face)] * sides->points +
              agreed_point(space, element, face, index) + 1;
    }
}

whorl_status wh_sides_create(const wh_space *space, wh_sides *sides) {
  const wh_mesh *mesh = space->mesh;
  const int nq = space->reference.nq;
  *sides = (wh_sides){.faces = mesh->is_plane ? 4 : 6, .points = nq * wh_layers(mesh, nq)};
  sides->count = (size_t)mesh->count * sides->faces * sides->points;
  sides->stride = wh_round_up(sides->count + 1, 64);
  wh_pool pool = {.ctx = mesh->ctx};
  int64_t *id = wh_pool_host(&pool, sides->count, sizeof *id, "points of faces");
  whorl_status st = pool.status;
  if (sides->count > INT32_MAX)
    st = wh_fail(pool.ctx, WHORL_ERR_UNSUPPORTED, "one rank has too many points on faces; use more ranks");
  WH_TRY(wh_agree(pool.ctx, st));
  name_points(space, sides, id);
  st = whorl_gs_create(pool.ctx, (int32_t)sides->count, id, NULL, &sides->plan);
done:
  wh_pool_free(&pool);
  return st;
}

void wh_sides_release(wh_sides *sides) {
  whorl_gs_destroy(sides->plan);
  sides->plan = NULL;
}

void wh_sides_add(const wh_space *space, const wh_sides *sides, int fields, void *values) {
  const whorl_gs_data data = {sizeof data, values, sides->stride, fields, .type = space->type};
  wh_stream_note(space->stream, whorl_gs_apply(sides->plan, space->stream, &data));
}
