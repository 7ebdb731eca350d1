#include "flow/length.h"

#include "mesh/parts.h"
#include "sem/assemble.h"

static void positions(const wh_space *space, int32_t element, double *xyz) {
  wh_mesh_nodes(space->mesh, element, space->reference.nq, xyz);
}

/* How nearly a translation lies along `to`, or if `across`, at right angles to it. */
typedef struct {
  const double *to;
  bool across;
  double score, shift[3];
} search;

/* A node inside a face has two copies, whose positions differ by a translation if the face is periodic. */
static void try_element(const wh_space *space, int32_t element, const double *sum, search *best) {
  const int nq = space->reference.nq, nodes = nq * nq * nq;
  const wh_element *e = &space->mesh->element[element];
  double xyz[3 * WH_MAX_NODES];
  positions(space, element, xyz);
  for (int face = 0; face < (space->mesh->is_plane ? 4 : 6); face++) {
    int index[3];
    const int n = wh_face_node(nq, face, space->mesh->is_plane ? 1 : nq + 1, index);
    double shift[3], edge[3], cross[3];
    for (int d = 0; d < 3; d++) {
      shift[d] =
          2 * xyz[d * nodes + n] - sum[d * (size_t)space->count + wh_node_of(&space->numbering, element, n)];
      edge[d] = e->corner[1 << face / 2][d] - e->corner[0][d];
    }
    const double square = wh_dot(shift, shift);
    if (e->zone[face] != WH_NO_ZONE || square < 0.25 * wh_dot(edge, edge)) continue;
    wh_cross(shift, best->to, cross);
    const double part = best->across ? sqrt(wh_dot(cross, cross)) : fabs(wh_dot(shift, best->to));
    const double score = part / sqrt(square * wh_dot(best->to, best->to));
    if (score <= best->score) continue;
    best->score = score;
    for (int d = 0; d < 3; d++) best->shift[d] = shift[d];
  }
}

/* Collective. Leaves `shift` as it is, and returns false, if no translation has a part that way. */
static bool find_period(const wh_space *space, const double *sum, const double to[3], bool across,
                        double shift[3]) {
  search best = {.to = to, .across = across, .score = 1e-5};
  for (int32_t e = 0; e < space->mesh->count; e++) try_element(space, e, sum, &best);
  struct {
    double score;
    int rank;
  } winner = {best.score, space->pool.ctx->rank};
  MPI_Allreduce(MPI_IN_PLACE, &winner, 1, MPI_DOUBLE_INT, MPI_MAXLOC, space->pool.ctx->comm);
  MPI_Bcast(best.shift, 3, MPI_DOUBLE, winner.rank, space->pool.ctx->comm);
  for (int d = 0; d < 3 && winner.score > 1e-5; d++) shift[d] = best.shift[d];
  return winner.score > 1e-5;
}

/* The integral of u is the sum of each period times the flow rate through its sides. So the weights are at
 * right angles to the other periods; where those are missing, the other axes stand in. */
static void weigh_periods(const wh_space *space, const double *sum, int axis, wh_flow_way *way) {
  double along[3] = {0}, first[3], second[3] = {0}, third[3] = {0}, normal[3];
  along[axis] = 1;
  if (!find_period(space, sum, along, false, first)) return;
  way->length = fabs(first[axis]);
  if (space->mesh->frames > 0) return; /* the flow goes along their axis */
  if (!find_period(space, sum, first, true, second)) return;
  wh_cross(first, second, normal);
  third[fabs(normal[(axis + 1) % 3]) > fabs(normal[(axis + 2) % 3]) ? (axis + 1) % 3 : (axis + 2) % 3] = 1;
  find_period(space, sum, normal, false, third);
  wh_cross(second, third, normal);
  if (fabs(normal[axis]) < 1e-5 * sqrt(wh_dot(normal, normal))) return;
  for (int d = 0; d < 3; d++)
    way->weight[d] = fabs(normal[d]) > 1e-9 * fabs(normal[axis]) ? normal[d] / normal[axis] : 0;
  way->length = fabs(wh_dot(way->weight, first));
}

static whorl_status go_by_periods(const wh_space *space, int axis, wh_flow_way *way) {
  wh_pool pool = {.ctx = space->pool.ctx};
  const size_t count = space->count;
  double *sum = wh_pool_host(&pool, 3 * count, sizeof *sum, "positions of nodes");
  const wh_space wide = wh_in_fp64(space, &pool);
  whorl_status st;
  WH_TRY(wh_agree(pool.ctx, pool.status));
  WH_TRY(wh_agree(pool.ctx, wh_fill_split(space, positions, wide.split)));
  wh_collapse(&wide, 3);
  for (int d = 0; d < 3 && st == WHORL_OK; d++)
    st = whorl_copy(pool.ctx, sum + d * count, (double *)wide.split + d * space->on_nodes.split_stride,
                    count * sizeof *sum);
  WH_TRY(wh_agree(pool.ctx, st));
  weigh_periods(space, sum, axis, way);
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

whorl_status wh_find_flow_way(const wh_boundaries *boundaries, int axis, wh_flow_way *way) {
  *way = (wh_flow_way){0};
  way->weight[axis] = 1;
  WH_CHECK(go_by_periods(boundaries->space, axis, way));
  double low[3], high[3];
  wh_mesh_extent(boundaries->space->mesh, low, high);
  if (way->length == 0) way->length = way_between_outflows(boundaries, axis);
  if (way->length <= 0) way->length = high[axis] - low[axis];
  return WHORL_OK;
}
