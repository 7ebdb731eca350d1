#include "solve/method.h"

#include "sem/vector.h"
#include "solve/direct/extruded.h"
#include "solve/direct/volume.h"
#include "solve/low_order/low_order.h"
#include "solve/polar.h"
#include "solve/separable/box_inverse.h"

enum { VECTORS = 6 }; /* of conjugate gradients */

static void apply_inverses(void *data, const double *coefficients) {
  const wh_method *m = data;
  const wh_space *space = m->request.op->space;
  const whorl_type type = m->wide ? space->type : m->inverse->type;
  (void)coefficients;
  if (m->polar) wh_to_polar(space, m->angles, type, m->r, m->polar);
  for (int f = 0; f < m->request.op->fields; f++) {
    const wh_inverse *inverse = &m->inverse[f > 0 && m->inverse[f].apply ? f : 0];
    const size_t offset = f * space->stride * wh_type_size(type);
    void *r = (char *)(m->polar ? m->polar : m->r) + offset, *z = (char *)m->z + offset;
    if (!m->wide) {
      inverse->apply(inverse->data, r, z);
      continue;
    }
    wh_convert(space, 1, space->type, r, WHORL_FLOAT64, m->wide);
    inverse->apply(inverse->data, m->wide, m->wide + space->stride);
    wh_convert(space, 1, WHORL_FLOAT64, m->wide + space->stride, space->type, z);
  }
  if (m->polar) wh_from_polar(space, m->angles, type, m->z, m->z);
}

static whorl_status make_inverses(wh_method *m, wh_make_inverse *make, wh_preconditioner *out) {
  const wh_operator *op = m->request.op;
  for (int f = 0; f < op->fields; f++) {
    const wh_field_problem problem = {
        .space = op->space,
        .fixed_faces = op->fixed_faces[f],
        .shift = m->request.shift,
        .type = m->request.factors,
        .has_hoop = f > 0 && op->space->hoop,
        .reserve = m->request.reserve +
                   (double)(VECTORS * wh_type_size(op->space->type) * op->fields * op->space->stride),
        .most_operations = m->request.most_operations,
        .medium = op->media ? op->media->usual : m->request.medium};
    if (f == 0 || problem.has_hoop || !wh_fields_are_alike(op, 0, f))
      WH_CHECK(make(&problem, &m->inverse[f]));
  }
  const wh_space *space = op->space;
  const whorl_type type = wh_is_single(space) ? WHORL_FLOAT32 : m->inverse->type;
  m->r = wh_new_vector(space, &m->pool, type, op->fields, "residual");
  m->z = wh_new_vector(space, &m->pool, type, op->fields, "preconditioned residual");
  if (m->inverse->type != type)
    m->wide = wh_new_vector(space, &m->pool, WHORL_FLOAT64, 2, "residual in FP64");
  if (op->fields == 3 && space->mesh->frames > 0) {
    m->polar = wh_new_vector(space, &m->pool, type, 3, "residual");
    WH_CHECK(wh_polar_angles(space, &m->pool, &m->angles));
  }
  *out = (wh_preconditioner){.apply = apply_inverses, .data = m, .is_steady = true};
  if (type == WHORL_FLOAT32)
    out->r = m->r, out->z = m->z;
  else
    out->r64 = m->r, out->z64 = m->z;
  return WHORL_OK;
}

/* Its levels go by zones, on which a Laplacian has one kind of condition each. */
static whorl_status make_multigrid(wh_method *m, wh_preconditioner *out) {
  const wh_operator *op = m->request.op;
  const wh_mesh *mesh = op->space->mesh;
  double *fixed = wh_pool_host(&m->pool, mesh->zone_count + 1, sizeof *fixed, "fixed zones");
  WH_CHECK(wh_agree(mesh->ctx, m->pool.status));
  for (int32_t zone = 0; zone < mesh->zone_count; zone++) fixed[zone] = mesh->zone[zone].faces > 0;
  for (int32_t f = 0; f < 6 * mesh->count; f++) {
    const int32_t zone = mesh->element[f / 6].zone[f % 6];
    if (zone != WH_NO_ZONE && !(op->fixed_faces[0][f / 6] >> f % 6 & 1)) fixed[zone] = 0;
  }
  MPI_Allreduce(MPI_IN_PLACE, fixed, mesh->zone_count, MPI_DOUBLE, MPI_MIN, mesh->ctx->comm);
  WH_CHECK(wh_multigrid_create(op->space, fixed, &m->multigrid));
  *out = wh_multigrid_preconditioner(m->multigrid);
  return WHORL_OK;
}

static whorl_status make_preconditioner(wh_method *m, wh_preconditioner *out) {
  switch (m->request.kind) {
  case WH_BY_BOX:
    return wh_box_inverse(&m->work, m->request.op, m->request.box, m->request.is_laplacian, out);
  case WH_BY_EXTRUSION: return make_inverses(m, wh_extruded_inverse, out);
  case WH_BY_VOLUME: return make_inverses(m, wh_volume_inverse, out);
  case WH_BY_MULTIGRID: return make_multigrid(m, out);
  case WH_BY_LOW_ORDER: return make_inverses(m, wh_low_order_inverse, out);
  default: return WHORL_OK;
  }
}

whorl_status wh_method_create(const wh_method_request *request, wh_method **out) {
  whorl_context *ctx = request->op->space->pool.ctx;
  wh_pool pool = {.ctx = ctx};
  wh_method *m = wh_pool_host(&pool, 1, sizeof *m, "solver");
  if (m)
    *m = (wh_method){
        .pool = pool, .request = *request, .work = {.space = request->op->space, .pool = &m->pool}};
  wh_cg_problem problem = {.op = request->op,
                           .is_laplacian = request->is_laplacian,
                           .singular = request->is_laplacian && wh_has_free_constant(request->op)};
  whorl_status st;
  *out = NULL;
  WH_TRY(wh_agree(ctx, pool.status));
  WH_TRY(make_preconditioner(m, &problem.preconditioner));
  problem.type = request->is_laplacian || m->inverse->apply ? request->op->space->type : WHORL_FLOAT32;
  m->cg = wh_cg_create(&m->work, &problem);
  WH_TRY(wh_agree(ctx, m->pool.status));
  *out = m;
  m = NULL;
done:
  wh_method_destroy(m);
  return st;
}

void wh_method_destroy(wh_method *method) {
  if (!method) return;
  wh_cg_release(method->cg);
  wh_multigrid_destroy(method->multigrid);
  for (int f = 0; f < 3; f++)
    if (method->inverse[f].destroy) method->inverse[f].destroy(method->inverse[f].data);
  wh_pool_free(&method->pool);
}

bool wh_is_direct(wh_method_kind kind, const wh_mesh *mesh) {
  return kind == WH_BY_BOX || kind == WH_BY_VOLUME || (kind == WH_BY_EXTRUSION && mesh->product.miss < 1e-2);
}

const char *wh_method_name(wh_method_kind kind, const wh_mesh *mesh) {
  static const char *const name[] = {
      [WH_BY_JACOBI] = "conjugate gradients",
      [WH_BY_EXTRUSION] = "conjugate gradients with the solver of the nearest extruded mesh",
      [WH_BY_MULTIGRID] = "conjugate gradients with multigrid",
      [WH_BY_LOW_ORDER] = "conjugate gradients with low-order algebraic multigrid"};
  if (kind == WH_BY_VOLUME) return mesh->is_plane ? "direct" : "direct, by dissection of the whole mesh";
  return kind == WH_BY_BOX || (kind == WH_BY_EXTRUSION && mesh->product.is_extruded) ? "direct" : name[kind];
}
