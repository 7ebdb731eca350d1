#include "solve/separable/box_inverse.h"

#include <string.h>

typedef struct {
  const wh_space *space;
  int fields, at_once; /* fields with the same sides fixed are solved together */
  wh_direct *direct[WH_DIRECT_FIELDS];
  float *r, *z;
} inverse;

static void apply(void *data, const double *coefficients) {
  const inverse *v = data;
  const size_t stride = v->space->stride;
  for (int f = 0; f < v->fields; f += v->at_once)
    wh_direct_solve(v->direct[f], v->space->stream, coefficients, v->at_once, stride, v->r + f * stride,
                    v->z + f * stride);
  wh_mark(v->space, WHORL_FLOAT32, "direct solve", NULL);
}

/* Returns whether every side has one kind of condition. */
static bool find_fixed_sides(const wh_mesh *mesh, const wh_box_mesh *box, int field, wh_is_fixed *is_fixed,
                             const void *data, bool fixed[6]) {
  for (int side = 0; side < 6; side++) {
    bool seen[2] = {false, false};
    for (int32_t zone = 0; zone < mesh->zone_count; zone++)
      if (wh_box_has_zone(box, side, zone)) seen[is_fixed(data, zone, side, field)] = true;
    if (seen[0] && seen[1]) return false;
    fixed[side] = seen[1];
  }
  return true;
}

whorl_status wh_box_inverse(wh_pool *pool, const wh_space *space, wh_box_mesh *box, int fields,
                            wh_is_fixed *is_fixed, const void *data, wh_preconditioner *out) {
  bool fixed[WH_DIRECT_FIELDS][6], alike = true;
  *out = (wh_preconditioner){0};
  if (!box) return WHORL_OK;
  for (int f = 0; f < fields; f++) {
    if (!find_fixed_sides(space->mesh, box, f, is_fixed, data, fixed[f])) return WHORL_OK;
    alike = alike && memcmp(fixed[f], fixed[0], sizeof fixed[0]) == 0;
  }
  inverse *v = wh_pool_host(pool, 1, sizeof *v, "direct solver");
  WH_CHECK(pool->status);
  *v = (inverse){.space = space, .fields = fields, .at_once = alike ? fields : 1};
  v->r = wh_new_vector(space, pool, WHORL_FLOAT32, fields, "source of the direct solver");
  v->z = wh_new_vector(space, pool, WHORL_FLOAT32, fields, "result of the direct solver");
  for (int f = 0; f < fields; f += v->at_once) WH_CHECK(wh_direct_create(box, fixed[f], &v->direct[f]));
  *out = (wh_preconditioner){
      .apply = apply, .data = v, .r = v->r, .z = v->z, .can_record = true, .is_exact = true};
  return pool->status;
}
