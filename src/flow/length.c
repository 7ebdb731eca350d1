#include "flow/length.h"

#include "mesh/parts.h"
#include "sem/assemble.h"

static void positions(const wh_space *space, int32_t element, double *xyz) {
  wh_mesh_nodes(space->mesh, element, space->reference.nq, xyz);
}

/* A node inside a face has two copies, whose positions differ by a translation if the face is periodic.
 * Raises best[0] to the cosine of that with the axis, and sets best[1] to its part along it. */
static void find_period(const wh_space *space, int32_t element, const double *sum, int axis, double best[2]) {
  const int nq = space->reference.nq, nodes = nq * nq * nq;
  const wh_element *e = &space->mesh->element[element];
  double xyz[3 * WH_MAX_NODES];
  positions(space, element, xyz);
  for (int face = 0; face < 6; face++) {
    int index[3];
    const int n = wh_face_node(nq, face, nq + 1, index);
    double shift[3], across[3];
    for (int d = 0; d < 3; d++) {
      shift[d] =
          2 * xyz[d * nodes + n] - sum[d * (size_t)space->count + wh_node_of(&space->numbering, element, n)];
      across[d] = e->corner[1 << face / 2][d] - e->corner[0][d];
    }
    const double square = wh_dot(shift, shift), cosine = fabs(shift[axis]) / sqrt(square);
    if (e->zone[face] != WH_NO_ZONE || square < 0.25 * wh_dot(across, across) || cosine <= best[0]) continue;
    best[0] = cosine;
    best[1] = fabs(shift[axis]);
  }
}

/* Of the translation that is most nearly along the axis, or 0. */
static whorl_status period_along(const wh_space *space, int axis, double *period) {
  wh_pool pool = {.ctx = space->pool.ctx};
  const size_t count = space->count;
  double *sum = wh_pool_host(&pool, 3 * count, sizeof *sum, "positions of nodes"), best[2] = {1e-6, 0},
         cosine;
  whorl_status st;
  WH_TRY(wh_agree(pool.ctx, pool.status));
  WH_TRY(wh_agree(pool.ctx, wh_fill_split(space, positions, space->split)));
  wh_collapse(space, 3);
  for (int d = 0; d < 3 && st == WHORL_OK; d++)
    st = whorl_copy(pool.ctx, sum + d * count, (double *)space->split + d * space->on_nodes.split_stride,
                    count * sizeof *sum);
  WH_TRY(wh_agree(pool.ctx, st));
  for (int32_t e = 0; e < space->mesh->count; e++) find_period(space, e, sum, axis, best);
  MPI_Allreduce(best, &cosine, 1, MPI_DOUBLE, MPI_MAX, pool.ctx->comm);
  *period = best[0] == cosine ? best[1] : 0;
  MPI_Allreduce(MPI_IN_PLACE, period, 1, MPI_DOUBLE, MPI_MAX, pool.ctx->comm);
done:
  wh_pool_free(&pool);
  return st;
}

/* Between the centroids of the outflows that face against the axis and along it, or 0. */
static double way_between_outflows(const wh_boundaries *boundaries, int axis) {
  const wh_space *space = boundaries->space;
  const int nq = space->reference.nq;
  double sum[2][2] = {{0}}; /* [side]: the area across the axis, and its moment */
  for (int32_t f = 0; f < 6 * space->mesh->count; f++) {
    const int32_t zone = space->mesh->element[f / 6].zone[f % 6];
    if (zone == WH_NO_ZONE || boundaries->is_outflow[zone] == 0) continue;
    wh_metrics metrics[WH_MAX_NODES];
    double xyz[3 * WH_MAX_NODES], area[3];
    wh_element_metrics(space->mesh, f / 6, &space->reference, metrics);
    positions(space, f / 6, xyz);
    for (int p = 0, index[3]; p < nq * nq; p++) {
      wh_face_area(&space->reference, metrics, f % 6, p, area);
      sum[area[axis] > 0][0] += area[axis];
      sum[area[axis] > 0][1] += area[axis] * xyz[axis * nq * nq * nq + wh_face_node(nq, f % 6, p, index)];
    }
  }
  MPI_Allreduce(MPI_IN_PLACE, sum, 4, MPI_DOUBLE, MPI_SUM, space->pool.ctx->comm);
  const bool has_both = fmin(-sum[0][0], sum[1][0]) > 1e-9 * fmax(-sum[0][0], sum[1][0]);
  return has_both ? sum[1][1] / sum[1][0] - sum[0][1] / sum[0][0] : 0;
}

whorl_status wh_flow_length(const wh_boundaries *boundaries, int axis, double *length) {
  WH_CHECK(period_along(boundaries->space, axis, length));
  double low[3], high[3];
  wh_mesh_extent(boundaries->space->mesh, low, high);
  if (*length == 0) *length = way_between_outflows(boundaries, axis);
  if (*length <= 0) *length = high[axis] - low[axis];
  return WHORL_OK;
}
