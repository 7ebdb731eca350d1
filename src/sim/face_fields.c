#include "sim/face_fields.h"

#include "gs/pick.sweeps.h"
#include "results/faces.h"

static whorl_status upload(wh_pool *work, wh_pool *pool, const wh_faces *from, wh_face_fields *faces) {
  const wh_space *space = from->space;
  const int nq = space->reference.nq;
  const size_t count = faces->count;
  int32_t *node = wh_pool_host(work, count, sizeof *node, "nodes of faces");
  double *geometry = wh_pool_host(work, count, 6 * sizeof *geometry, "geometry of faces");
  wh_term *terms = wh_pool_host(work, count, sizeof *terms, "terms of an integral");
  WH_CHECK(wh_agree(pool->ctx, work->status));
  for (int32_t p = 0; p < faces->count; p++) {
    const wh_zone_face face = from->face[p / from->per_face];
    int at[3];
    wh_face_node(nq, face.face, p % from->per_face, at);
    node[p] = wh_node_at(space->numbering.read + 27 * (size_t)face.element, nq, at[0], at[1], at[2]);
    terms[p] = (wh_term){0, p, from->point[p].area};
    for (int x = 0; x < 3; x++) {
      geometry[x * count + p] = from->point[p].position[x];
      geometry[(3 + x) * count + p] = from->point[p].normal[x];
    }
  }
  faces->node = wh_pool_upload(pool, node, count, sizeof *node, "nodes of faces");
  faces->geometry = wh_pool_upload(pool, geometry, count, 6 * sizeof *geometry, "geometry of faces");
  return wh_bins_create(pool, 1, 1, terms, count, &faces->sum);
}

whorl_status wh_face_fields_create(wh_pool *pool, const bool *zones, int count, wh_field *const *formula,
                                   const wh_space *space, wh_face_fields *faces) {
  int vectors = 1;
  for (int n = 0; n < count; n++)
    if (formula[n]->derive.inputs - 2 > vectors) vectors = formula[n]->derive.inputs - 2;
  wh_pool work = {.ctx = pool->ctx};
  wh_faces from;
  whorl_status st;
  WH_TRY(wh_faces_create(space, &work, zones, &from));
  faces->count = from.count * from.per_face;
  faces->work = wh_pool_device(pool, faces->count, vectors * sizeof *faces->work, "fields on faces");
  st = upload(&work, pool, &from, faces);
done:
  wh_pool_free(&work);
  return st;
}

whorl_status wh_face_integral(wh_face_fields *faces, wh_field *formula, double *integral) {
  const wh_space *space = wh_fields_space(formula->all);
  const size_t count = faces->count;
  wh_derive_args args = formula->derive;
  args.count = faces->count;
  args.time = wh_flow_now(formula->all->flow)->time;
  args.out = faces->work;
  for (int n = 0; n < args.inputs; n++) {
    wh_field *input = formula->input[n];
    if (n < 3 || input->kind == WH_NORMAL_FIELD) {
      args.in[n] = faces->geometry + (n < 3 ? n : 3 + input->index) * count;
      continue;
    }
    const double *values;
    WH_CHECK(wh_field_values(input, &values));
    wh_pick_args pick = {
        .on = wh_sweep_over(space, faces->count), .index = faces->node, .x = values, .y = args.out};
    WH_SWEEP(space, WHORL_FLOAT64, pick, pick);
    args.in[n] = args.out;
    args.out += count;
  }
  if (count > 0) WH_BACKEND(space->pool.ctx, wh_results_kernels)->derive(space->stream, &args);
  wh_mark(space, WHORL_FLOAT64, "derive");
  const wh_moments of = wh_plain_values(args.out);
  WH_CHECK(wh_bins_sum(&faces->sum, &of));
  *integral = faces->sum.host_sums[0];
  return WHORL_OK;
}
