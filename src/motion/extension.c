#include "motion/extension.h"

#include "mesh/parts.h"
#include "mesh/shift.h"
#include "sem/assemble.h"
#include "sem/directions.h"
#include "solve/method.h"

static const double most_contrast = 1e5; /* of the stiffness */

typedef struct {
  wh_pool pool;
  wh_space *space;
  const bool *is_driven;
  double *axes; /* [9][listed node]: a sum of outer products of the directions in which it may not move */
  double *highest, *lowest; /* of its zones, the second counted from the end */
  wh_real *excess;          /* of the stiffness over 1 */
  wh_medium *medium;
  wh_operator op;
  wh_method *method;
} extension;

/* Adds to a node the directions that a sum of outer products has at all. */
static void hold(const extension *x, int32_t node, const double outer[9]) {
  double free[9];
  wh_free_directions(outer, 1e-10, free);
  for (int n = 0; n < 9; n++) x->axes[(size_t)n * x->space->listed + node] += (n % 4 == 0) - free[n];
}

/* Where zones meet, nodes may only slide along that line, or else one zone would grow at the other's cost. */
static void hold_borders(const extension *x, int32_t e, int face) {
  const wh_space *space = x->space;
  const int nq = space->reference.nq, nodes = nq * nq * nq;
  double xyz[3 * WH_MAX_NODES];
  wh_mesh_nodes(space->mesh, e, nq, xyz);
  for (int side = 0; side < 4; side++) {
    const int step = side < 2 ? 1 : nq, first = side % 2 * (nq - 1) * (side < 2 ? nq : 1);
    const int32_t inner = wh_listed_at(space, e, face, first + step);
    if (x->highest[inner] + x->lowest[inner] == space->mesh->zone_count + 1) continue;
    double across[9] = {0}, leg[3];
    for (int i = 1; i < nq; i++) {
      const int from = wh_face_node(nq, face, first, (int[3]){0}),
                to = wh_face_node(nq, face, first + i * step, (int[3]){0});
      for (int a = 0; a < 3; a++) leg[a] = xyz[a * nodes + to] - xyz[a * nodes + from];
      for (int n = 0; n < 9; n++) across[n] += (n % 4 == 0) - leg[n / 3] * leg[n % 3] / wh_dot(leg, leg);
    }
    for (int i = 0; i < nq; i++) hold(x, wh_listed_at(space, e, face, first + i * step), across);
  }
}

static void hold_face(const extension *x, int32_t e, int face) {
  const wh_space *space = x->space;
  const int nq = space->reference.nq;
  const bool is_driven = x->is_driven[space->mesh->element[e].zone[face]];
  wh_metrics metrics[WH_MAX_NODES];
  double normals[9] = {0}, area[3];
  wh_slab_metrics(space->mesh, e, &space->reference, metrics);
  for (int p = 0; p < nq * nq; p++) {
    wh_face_area(&space->reference, metrics, face, p, area);
    for (int n = 0; n < 9; n++)
      normals[n] += is_driven ? n % 4 == 0 : area[n / 3] * area[n % 3] / wh_dot(area, area);
  }
  for (int p = 0; p < nq * nq; p++) hold(x, wh_listed_at(space, e, face, p), normals);
  if (!is_driven) hold_borders(x, e, face);
}

static whorl_status find_zones(extension *x) {
  const int32_t zones = x->space->mesh->zone_count;
  double *number = wh_pool_host(&x->pool, zones, sizeof *number, "zones of nodes");
  x->highest = wh_pool_host(&x->pool, x->space->listed, sizeof *x->highest, "zones of nodes");
  x->lowest = wh_pool_host(&x->pool, x->space->listed, sizeof *x->lowest, "zones of nodes");
  WH_CHECK(wh_agree(x->pool.ctx, x->pool.status));
  for (int32_t z = 0; z < zones; z++) number[z] = z + 1;
  WH_CHECK(wh_largest_on_zones(x->space, number, x->highest));
  for (int32_t z = 0; z < zones; z++) number[z] = zones - z;
  return wh_largest_on_zones(x->space, number, x->lowest);
}

static whorl_status constrain(extension *x) {
  const wh_space *space = x->space;
  const size_t listed = space->listed;
  int32_t *rule = wh_pool_host(&x->pool, listed, sizeof *rule, "constraint of the mesh"), count = 0;
  double *projectors = wh_pool_host(&x->pool, listed, 9 * sizeof *projectors, "constraint of the mesh");
  x->axes = wh_pool_host(&x->pool, listed, 9 * sizeof *x->axes, "constraint of the mesh");
  WH_CHECK(find_zones(x));
  for (int32_t f = 0; f < 6 * space->mesh->count; f++)
    if (space->mesh->element[f / 6].zone[f % 6] != WH_NO_ZONE) hold_face(x, f / 6, f % 6);
  for (size_t n = 0; n < 9; n++) WH_CHECK(wh_combine_listed(space, WHORL_OP_ADD, x->axes + n * listed));
  for (size_t node = 0; node < listed; node++) {
    double axes[9];
    for (size_t n = 0; n < 9; n++) axes[n] = x->axes[n * listed + node];
    if (axes[0] + axes[4] + axes[8] == 0) continue;
    rule[node] = wh_free_directions(axes, 1e-9, projectors + 9 * (size_t)count) ? WH_FIRST_PROJECTOR + count++
                                                                                : WH_FIXED;
  }
  x->op.constraint = (wh_constraint){
      wh_pool_upload(&x->pool, rule, listed, sizeof *rule, "constraint of the mesh"),
      wh_pool_upload(&x->pool, projectors, count, 9 * sizeof *projectors, "constraint of the mesh")};
  return wh_agree(x->pool.ctx, x->pool.status);
}

/* Its logarithm, from the two shortest of the element's three sides. Mild stretching does not count, so a
 * piston squeezes such a mesh evenly. */
static double stiffness_of(const wh_mesh *mesh, const wh_element *element) {
  double shortest = INFINITY, second = INFINITY;
  for (int axis = 0; axis < mesh->dimension; axis++) {
    double side = 0;
    for (int c = 0; c < 8; c++) side += wh_distance(element->corner[c], element->corner[c ^ 1 << axis]) / 8;
    second = fmin(second, fmax(shortest, side));
    shortest = fmin(shortest, side);
  }
  return -log(second * fmin(second, 3 * shortest));
}

static int32_t vertex_of(const wh_space *space, int32_t e, int c) {
  const int nq = space->reference.nq;
  return wh_node_of(&space->numbering, e, (nq - 1) * ((c & 1) + nq * ((c >> 1 & 1) + nq * (c >> 2)))) -
         space->numbering.nodes.list_start;
}

/* Sets `level` to the mean of those logarithms round each vertex, from 0 on. It has room for their counts
 * too. */
static whorl_status level_vertices(const wh_space *space, double *level) {
  const wh_mesh *mesh = space->mesh;
  double *count = level + space->listed, least = INFINITY;
  for (int32_t e = 0; e < mesh->count; e++) {
    const double own = stiffness_of(mesh, mesh->element + e);
    least = fmin(least, own);
    for (int c = 0; c < 8; c++) level[vertex_of(space, e, c)] += own, count[vertex_of(space, e, c)]++;
  }
  MPI_Allreduce(MPI_IN_PLACE, &least, 1, MPI_DOUBLE, MPI_MIN, mesh->ctx->comm);
  WH_CHECK(wh_combine_listed(space, WHORL_OP_ADD, level));
  WH_CHECK(wh_combine_listed(space, WHORL_OP_ADD, count));
  for (int32_t n = 0; n < space->listed; n++)
    if (count[n] > 0) level[n] = fmin(level[n] / count[n] - least, log(most_contrast));
  return WHORL_OK;
}

/* It is continuous, since jumps would leave kinks at the vertices. */
static whorl_status stiffen(extension *x) {
  const wh_space *space = x->space;
  const int nq = space->reference.nq;
  double *level = wh_pool_host(&x->pool, space->listed, 2 * sizeof *level, "stiffness of the mesh");
  double *excess = wh_pool_host(&x->pool, space->stride, sizeof *excess, "stiffness of the mesh");
  x->medium = wh_pool_host(&x->pool, space->mesh->count, sizeof *x->medium, "stiffness of the mesh");
  WH_CHECK(wh_agree(x->pool.ctx, x->pool.status));
  WH_CHECK(level_vertices(space, level));
  double matrix[2 * WH_MAX_NQ], corner[8], nodal[WH_MAX_NODES];
  wh_interpolation_matrix(nq, space->reference.node, 2, (double[]){-1, 1}, matrix);
  for (int32_t e = 0; e < space->mesh->count; e++) {
    double mean = 0;
    for (int c = 0; c < 8; c++) mean += (corner[c] = level[vertex_of(space, e, c)]) / 8;
    x->medium[e] = (wh_medium){exp(mean), 1};
    wh_apply_cubed(nq, 2, matrix, corner, nodal);
    for (int n = 0; n < nq * nq * wh_layers(space->mesh, nq); n++)
      excess[wh_node_of(&space->numbering, e, n)] = expm1(nodal[n]);
  }
  x->excess = wh_pool_upload(&x->pool, excess, space->stride, sizeof *excess, "stiffness of the mesh");
  return wh_agree(x->pool.ctx, x->pool.status);
}

static whorl_status make_solver(extension *x) {
  const wh_mesh *mesh = x->space->mesh;
  x->op =
      (wh_operator){.space = x->space, .fields = 3, .full_stress = true, .eddy = &x->excess, .eddy_scale = 1};
  WH_CHECK(constrain(x));
  WH_CHECK(stiffen(x));
  wh_reserve_scratch(x->space, &x->pool, 3);
  WH_CHECK(wh_operator_complete(&x->op, &x->pool));
  wh_method_request request = {.kind = mesh->is_plane ? WH_BY_VOLUME : WH_BY_EXTRUSION,
                               .op = &x->op,
                               .factors = WHORL_FLOAT64,
                               .most_operations = INFINITY,
                               .medium = x->medium};
  const whorl_status st = mesh->is_plane || mesh->product.is_extruded ? wh_method_create(&request, &x->method)
                                                                      : WHORL_ERR_UNSUPPORTED;
  request.kind = WH_BY_LOW_ORDER;
  return st == WHORL_ERR_UNSUPPORTED || st == WHORL_ERR_MEMORY ? wh_method_create(&request, &x->method) : st;
}

/* The stiffest elements rule the first residual, so a second round sees to the others. */
static whorl_status extend(extension *x, const double *coefficients, double *mode) {
  const wh_space *space = x->space;
  for (int round = 0; round < 2; round++) {
    wh_operator_apply(
        &x->op, (wh_application){
                    .type = WHORL_FLOAT64, .coefficients = coefficients, .x = mode, .product = space->sums});
    wh_cg_task task = {.residual = {.split = space->split, .sign = -1},
                       .reduction = round ? 1e-5 : 1e-7,
                       .max_iterations = 2000};
    task.solution = (wh_real *)mode;
    wh_cg_result result;
    WH_CHECK(wh_cg_solve(x->method->cg, &task, &result));
    if (result.outcome == WH_CG_FAILED && (round == 0 || !isfinite(result.last.weighted)))
      return wh_fail(
          x->pool.ctx, WHORL_ERR_INPUT,
          "the mesh cannot follow its walls: %d iterations have not found how. Give case.mesh.motion",
          result.iterations);
  }
  return whorl_stream_synchronize(space->stream);
}

whorl_status wh_extend_modes(const wh_space *space, const bool *is_driven, int count, double *const *mode) {
  if (count == 0) return WHORL_OK;
  const wh_mesh rest = wh_mesh_at_rest(space->mesh);
  extension x = {.pool = {.ctx = rest.ctx}, .is_driven = is_driven};
  const double *coefficients = wh_pool_upload(&x.pool, ((double[]){1, 0}), 2, sizeof(double), "coefficients");
  whorl_status st;
  WH_TRY(wh_space_create(&rest, space->reference.nq, WH_FULL_SPACE, &x.space));
  WH_ASSERT(x.space->stride == space->stride);
  WH_TRY(make_solver(&x));
  for (int k = 0; k < count; k++) WH_TRY(wh_agree(rest.ctx, extend(&x, coefficients, mode[k])));
done:
  wh_method_destroy(x.method);
  wh_space_destroy(x.space);
  wh_pool_free(&x.pool);
  return st;
}
