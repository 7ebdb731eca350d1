#include "results/sampler.h"

#include "mesh/geometry.h"
#include "sem/points/points.h"
#include <stdlib.h>
#include <string.h>

/* Of these elements, or of the first so many if that is NULL. */
static whorl_status make_locator(const wh_space *space, int32_t count, const int32_t *element,
                                 whorl_locator **out) {
  const wh_mesh *mesh = space->mesh;
  const int nq = space->reference.nq;
  const size_t nodes = (size_t)nq * nq * nq;
  wh_pool work = {.ctx = mesh->ctx};
  double *x[3];
  for (int a = 0; a < 3; a++) x[a] = wh_pool_host(&work, count, nodes * sizeof(double), "coordinates");
  whorl_status st;
  WH_TRY(wh_agree(mesh->ctx, work.status));
#pragma omp parallel for schedule(static)
  for (int32_t e = 0; e < count; e++) {
    double xyz[3 * WH_MAX_NODES];
    wh_mesh_nodes(mesh, element ? element[e] : e, nq, xyz);
    for (int a = 0; a < 3; a++) memcpy(x[a] + e * nodes, xyz + a * nodes, nodes * sizeof *xyz);
  }
  const whorl_locator_mesh given = {sizeof given, count, nq - 1, x[0], x[1], x[2], 0};
  st = whorl_locator_create(mesh->ctx, &given, out);
done:
  wh_pool_free(&work);
  return st;
}

whorl_status wh_space_locator(const wh_space *space, whorl_locator **out) {
  return make_locator(space, space->mesh->count, NULL, out);
}

/* Lists the elements that hold points, and makes the evaluation number them by their place in that list. */
static whorl_status keep_used_elements(wh_pool *work, wh_pool *pool, const int32_t *element,
                                       wh_sampler *sampler) {
  whorl_points *points = sampler->points;
  const int32_t count = points->evaluate.chunk_count;
  wh_chunk *chunks = wh_pool_host(work, count, sizeof *chunks, "chunks");
  int32_t *used = wh_pool_host(work, count, sizeof *used, "elements with points"), kept = 0;
  WH_CHECK(work->status);
  WH_CHECK(whorl_copy(pool->ctx, chunks, points->evaluate.chunks, count * sizeof *chunks));
  for (int32_t n = 0; n < count; n++) {
    if (kept == 0 || used[kept - 1] != chunks[n].element) used[kept++] = chunks[n].element;
    chunks[n].element = kept - 1;
  }
  for (int32_t n = 0; element && n < kept; n++) used[n] = element[used[n]];
  points->elements = kept;
  points->evaluate.chunks = wh_pool_upload(&points->pool, chunks, count, sizeof *chunks, "chunks");
  WH_CHECK(points->pool.status);
  const int nq = sampler->space->reference.nq;
  wh_expand_args *expand = &sampler->expand;
  *expand = (wh_expand_args){.count = (size_t)kept * nq * nq * nq, .nq = nq, .read = sampler->space->parts};
  expand->element = wh_pool_upload(pool, used, kept, sizeof *used, "elements with points");
  expand->out = wh_pool_device(pool, expand->count, sampler->fields * sizeof(double), "elements with points");
  sampler->values =
      wh_pool_device(pool, sampler->count, sampler->fields * sizeof(double), "values at points");
  return pool->status;
}

static whorl_status find_in(const wh_space *space, int32_t count, const int32_t *element, wh_pool *pool,
                            const whorl_points_query *query, int fields, wh_sampler *sampler) {
  *sampler = (wh_sampler){space, .count = query->count, .fields = fields};
  wh_pool work = {.ctx = pool->ctx};
  whorl_locator *locator = NULL;
  whorl_status st;
  WH_TRY(make_locator(space, count, element, &locator));
  WH_TRY(whorl_points_find(locator, space->stream, query, &sampler->points));
  st = wh_agree(pool->ctx, keep_used_elements(&work, pool, element, sampler));
done:
  whorl_locator_destroy(locator);
  wh_pool_free(&work);
  return st;
}

whorl_status wh_sampler_create(const wh_space *space, wh_pool *pool, const whorl_points_query *query,
                               int fields, wh_sampler *sampler) {
  return find_in(space, space->mesh->count, NULL, pool, query, fields, sampler);
}

static int by_x(const void *a, const void *b) {
  return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* The points are sorted by x. */
static bool has_point_near(const wh_mesh *mesh, int32_t e, int32_t count, const double *point) {
  double low[3], high[3];
  wh_element_reach(mesh->element + e, mesh->is_plane, low, high);
  int32_t first = 0;
  for (int32_t end = count; first < end;) {
    const int32_t middle = first + (end - first) / 2;
    if (point[3 * (size_t)middle] < low[0])
      first = middle + 1;
    else
      end = middle;
  }
  for (const double *at = point + 3 * (size_t)first; at < point + 3 * (size_t)count && *at <= high[0];
       at += 3)
    if (at[1] >= low[1] && at[1] <= high[1] && at[2] >= low[2] && at[2] <= high[2]) return true;
  return false;
}

whorl_status wh_sampler_find_again(wh_sampler *sampler, wh_pool *pool, const whorl_points_query *query) {
  const wh_mesh *mesh = sampler->space->mesh;
  int32_t count = query->count, near = 0;
  MPI_Bcast(&count, 1, MPI_INT32_T, 0, mesh->ctx->comm);
  wh_sampler_release(sampler);
  double *point = wh_pool_host(pool, count, 3 * sizeof *point, "points to sample");
  int32_t *element = wh_pool_host(pool, mesh->count, sizeof *element, "elements near points");
  WH_CHECK(wh_agree(mesh->ctx, pool->status));
  if (query->count > 0) {
    memcpy(point, query->position, 3 * sizeof *point * count);
    qsort(point, count, 3 * sizeof *point, by_x);
  }
  MPI_Bcast(point, 3 * count, MPI_DOUBLE, 0, mesh->ctx->comm);
  for (int32_t e = 0; e < mesh->count; e++)
    if (has_point_near(mesh, e, count, point)) element[near++] = e;
  return find_in(sampler->space, near, element, pool, query, sampler->fields, sampler);
}

void wh_sampler_release(wh_sampler *sampler) {
  whorl_points_destroy(sampler->points);
  sampler->points = NULL;
}

whorl_status wh_sampler_run(wh_sampler *sampler, const double *const *vectors) {
  return wh_sampler_run_some(sampler, sampler->fields, vectors);
}

whorl_status wh_sampler_run_some(wh_sampler *sampler, int fields, const double *const *vectors) {
  whorl_stream *stream = sampler->space->stream;
  wh_expand_args expand = sampler->expand;
  for (int f = 0; f < fields && expand.count > 0; f++, expand.out += expand.count) {
    expand.vector = vectors[f];
    WH_BACKEND(stream->ctx, wh_results_kernels)->expand(stream, &expand);
  }
  const whorl_points_data data = {
      .size = sizeof data, .fields = fields, .u = sampler->expand.out, .v = sampler->values};
  const whorl_status st = whorl_points_evaluate(sampler->points, stream, &data);
  wh_mark(sampler->space, WHORL_FLOAT64, "sample");
  return st;
}
