#include "solve/separable/box_inverse.h"

typedef struct {
  const wh_space *space;
  int fields, at_once; /* fields with the same sides fixed are solved together */
  wh_direct *direct[WH_DIRECT_FIELDS];
  float *r, *z, *grids;
} inverse;

static void apply(void *data, const double *coefficients) {
  const inverse *v = data;
  const size_t stride = v->space->stride;
  for (int f = 0; f < v->fields; f += v->at_once)
    wh_direct_solve(v->direct[f], v->space->stream, coefficients, v->at_once, stride, v->r + f * stride,
                    v->z + f * stride, v->grids);
  wh_mark(v->space, WHORL_FLOAT32, "direct solve");
}

whorl_status wh_box_inverse(wh_workspace *work, const wh_operator *op, wh_box_mesh *box, bool is_laplacian,
                            wh_preconditioner *out) {
  const wh_space *space = op->space;
  wh_pool *pool = work->pool;
  const int fields = op->fields;
  bool fixed[WH_DIRECT_FIELDS][6],
      alike = true, separates = (is_laplacian || !wh_operator_varies(op)) && !op->couples_fields;
  for (int f = 0; f < fields; f++) {
    separates = separates && wh_box_fixed_sides(box, space->mesh, op->fixed_faces[f], fixed[f]);
    alike = alike && wh_fields_are_alike(op, 0, f);
  }
  if (!separates)
    return wh_fail(pool->ctx, WHORL_ERR_UNSUPPORTED, "the operator does not separate on the box");
  inverse *v = wh_pool_host(pool, 1, sizeof *v, "direct solver");
  WH_CHECK(pool->status);
  *v = (inverse){.space = space, .fields = fields, .at_once = alike ? fields : 1};
  v->r = is_laplacian && wh_is_single(space) /* it is then the residual, which outlasts a solve */
             ? wh_new_vector(space, pool, WHORL_FLOAT32, fields, "residual")
             : wh_work_vector(work, WHORL_FLOAT32, fields, "source of the direct solver");
  v->z = wh_work_vector(work, WHORL_FLOAT32, fields, "result of the direct solver");
  const size_t values = wh_direct_work(box, v->at_once);
  v->grids = values * sizeof(float) <= 3 * space->on_nodes.split_stride * wh_type_size(space->type)
                 ? space->split
                 : wh_pool_device(pool, values, sizeof(float), "direct solver");
  for (int f = 0; f < fields; f += v->at_once) WH_CHECK(wh_direct_create(box, fixed[f], &v->direct[f]));
  *out = (wh_preconditioner){.apply = apply,
                             .data = v,
                             .r = v->r,
                             .z = v->z,

                             .is_steady = true,
                             .is_exact = !is_laplacian};
  return pool->status;
}
