#include "blocks.h"

#include "support/harness.h"

#include "base/polynomial.h"
#include "guarded.h"

enum { LARGEST_CUBE = WH_MAX_NQ * WH_MAX_NQ * WH_MAX_NQ };

int32_t block_global_element(const block_mesh *mesh, int rank, int32_t element) {
  const int ranks = mesh->pool.ctx->ranks;
  if (ranks < 3) return element * ranks + rank;
  return rank == 1 ? INT32_MAX : element * (ranks - 1) + (rank ? rank - 1 : 0);
}

static void element_nodes(const block_shape *shape, int32_t global, size_t stride, double *x) {
  const int nq = shape->order + 1, *side = shape->side;
  const int cell[3] = {global % side[0], global / side[0] % side[1], global / side[0] / side[1]};
  double node[WH_MAX_NQ];
  wh_lobatto_rule(nq, node, NULL);
  for (int n = 0; n < nq * nq * nq; n++) {
    const int index[3] = {n % nq, n / nq % nq, n / nq / nq};
    double unit[3], moved[3];
    for (int d = 0; d < 3; d++) moved[d] = unit[d] = (cell[d] + (node[index[d]] + 1) / 2) / side[d];
    if (shape->map) shape->map(unit, moved);
    for (int d = 0; d < 3; d++) x[d * stride + n] = moved[d];
  }
}

block_mesh block_coordinates(whorl_context *ctx, block_shape shape) {
  block_mesh mesh = {.shape = shape, .pool = {.ctx = ctx}};
  mesh.total = shape.side[0] * shape.side[1] * shape.side[2] - shape.without_last;
  mesh.cube = (shape.order + 1) * (shape.order + 1) * (shape.order + 1);
  while (block_global_element(&mesh, ctx->rank, mesh.elements) < mesh.total) mesh.elements++;
  const size_t nodes = (size_t)mesh.elements * mesh.cube;
  mesh.x = wh_pool_host(&mesh.pool, nodes, sizeof(double[3]), "coordinates");
  for (int32_t e = 0; e < mesh.elements; e++)
    element_nodes(&shape, block_global_element(&mesh, ctx->rank, e), nodes, mesh.x + e * mesh.cube);
  return mesh;
}

whorl_locator_mesh block_description(const block_mesh *mesh) {
  const size_t nodes = (size_t)mesh->elements * mesh->cube;
  return (whorl_locator_mesh){
      sizeof(whorl_locator_mesh), mesh->elements,       mesh->shape.order, mesh->x, mesh->x + nodes,
      mesh->x + 2 * nodes,        mesh->shape.tolerance};
}

block_mesh block_create(whorl_context *ctx, block_shape shape) {
  block_mesh mesh = block_coordinates(ctx, shape);
  const whorl_locator_mesh description = block_description(&mesh);
  REQUIRE_OK(ctx, whorl_locator_create(ctx, &description, &mesh.locator));
  return mesh;
}

void block_destroy(block_mesh *mesh) {
  whorl_locator_destroy(mesh->locator);
  wh_pool_free(&mesh->pool);
}

double block_interpolate(int order, const double *u, const double r[3]) {
  const int nq = order + 1;
  double node[WH_MAX_NQ], shape[3 * WH_MAX_NQ], sum = 0;
  wh_lobatto_rule(nq, node, NULL);
  wh_interpolation_matrix(3, r, nq, node, shape);
  for (int k = 0; k < nq; k++)
    for (int j = 0; j < nq; j++)
      for (int i = 0; i < nq; i++) sum += shape[i] * shape[nq + j] * shape[2 * nq + k] * *u++;
  return sum;
}

void block_position(const block_mesh *mesh, int32_t global, const double r[3], double x[3]) {
  static double nodes[3 * LARGEST_CUBE];
  element_nodes(&mesh->shape, global, LARGEST_CUBE, nodes);
  for (int d = 0; d < 3; d++) x[d] = block_interpolate(mesh->shape.order, nodes + d * LARGEST_CUBE, r);
}

whorl_points *block_find(const block_mesh *mesh, int32_t count, const double *position, double reach) {
  whorl_context *ctx = mesh->pool.ctx;
  const whorl_points_query query = {
      .size = sizeof query, .count = count, .position = position, .reach = reach};
  whorl_points *points;
  REQUIRE_OK(ctx, whorl_points_find(mesh->locator, whorl_context_stream(ctx), &query, &points));
  return points;
}

double *block_evaluate_coordinates(block_mesh *mesh, whorl_points *points, int32_t count) {
  whorl_context *ctx = mesh->pool.ctx;
  whorl_points_data data = {.size = sizeof data, .fields = 3};
  data.u = guarded_upload(&mesh->pool, WHORL_FLOAT64, mesh->x, 3 * (size_t)mesh->elements * mesh->cube);
  data.v = guarded_upload(&mesh->pool, WHORL_FLOAT64, NULL, 3 * (size_t)count);
  REQUIRE_OK(ctx, whorl_points_evaluate(points, whorl_context_stream(ctx), &data));
  return guarded_download(&mesh->pool, WHORL_FLOAT64, data.v, 3 * (size_t)count);
}
