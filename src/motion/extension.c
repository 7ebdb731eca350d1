#include "motion/extension.h"

#include "mesh/parts.h"
#include "mesh/shift.h"
#include "motion/stiffness.h"
#include "motion/stretch.h"
#include "sem/assemble.h"
#include "sem/directions.h"
#include "sem/positions.h"
#include "solve/method.h"

typedef struct {
  wh_pool pool;
  wh_space *space;
  const double *driver_of; /* [zone] */
  int32_t drivers;
  wh_stretcher *wall;
  double *axes; /* [9][listed node]: a sum of outer products of the directions in which it may not move */
  double *highest, *lowest; /* of its zones, the second counted from the end */
  wh_real *excess;          /* of the stiffness over 1 */
  int *freedoms;            /* [listed node] */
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
  const bool is_driven = x->driver_of[space->mesh->element[e].zone[face]] > 0;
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

static void hold_faces(const extension *x, bool are_driven) {
  const wh_mesh *mesh = x->space->mesh;
  for (int32_t f = 0; f < 6 * mesh->count; f++) {
    const int32_t zone = mesh->element[f / 6].zone[f % 6];
    if (zone != WH_NO_ZONE && (x->driver_of[zone] > 0) == are_driven) hold_face(x, f / 6, f % 6);
  }
}

static whorl_status find_walls(extension *x) {
  double *first, *of_node = wh_pool_host(&x->pool, x->space->listed + 1, sizeof *of_node, "moving walls");
  x->wall = wh_pool_host(&x->pool, x->drivers, sizeof *x->wall, "moving walls");
  WH_CHECK(wh_node_positions(x->space, &x->pool, 0, &first));
  WH_CHECK(wh_largest_on_zones(x->space, x->driver_of, of_node));
  for (int32_t n = 0; n < x->drivers; n++) {
    x->wall[n] = (wh_stretcher){x->space, x->driver_of, of_node, first, .number = n + 1};
    wh_stretcher_prepare(x->wall + n, x->axes);
  }
  return WHORL_OK;
}

static whorl_status constrain(extension *x) {
  const wh_space *space = x->space;
  const size_t listed = space->listed;
  int32_t *rule = wh_pool_host(&x->pool, listed, sizeof *rule, "constraint of the mesh"), count = 0;
  double *projectors = wh_pool_host(&x->pool, listed, 9 * sizeof *projectors, "constraint of the mesh");
  x->axes = wh_pool_host(&x->pool, listed, 9 * sizeof *x->axes, "constraint of the mesh");
  x->freedoms = wh_pool_host(&x->pool, listed, sizeof *x->freedoms, "constraint of the mesh");
  WH_CHECK(find_zones(x));
  hold_faces(x, false);
  WH_CHECK(find_walls(x));
  hold_faces(x, true);
  for (size_t n = 0; n < 9; n++) WH_CHECK(wh_combine_listed(space, WHORL_OP_ADD, x->axes + n * listed));
  for (size_t node = 0; node < listed; node++) {
    double axes[9];
    for (size_t n = 0; n < 9; n++) axes[n] = x->axes[n * listed + node];
    if (axes[0] + axes[4] + axes[8] == 0) continue;
    x->freedoms[node] = wh_free_directions(axes, 1e-9, projectors + 9 * (size_t)count);
    rule[node] = x->freedoms[node] ? WH_FIRST_PROJECTOR + count++ : WH_FIXED;
  }
  x->op.constraint = (wh_constraint){
      wh_pool_upload(&x->pool, rule, listed, sizeof *rule, "constraint of the mesh"),
      wh_pool_upload(&x->pool, projectors, count, 9 * sizeof *projectors, "constraint of the mesh")};
  return wh_agree(x->pool.ctx, x->pool.status);
}

static whorl_status make_solver(extension *x) {
  const wh_mesh *mesh = x->space->mesh;
  x->op =
      (wh_operator){.space = x->space, .fields = 3, .full_stress = true, .eddy = &x->excess, .eddy_scale = 1};
  WH_CHECK(constrain(x));
  WH_CHECK(wh_stiffen_mesh(x->space, &x->pool, x->driver_of, x->freedoms, &x->excess, &x->medium));
  wh_reserve_scratch(x->space, &x->pool, 3);
  WH_CHECK(wh_operator_complete(&x->op, &x->pool));
  wh_method_request request = {.kind = mesh->is_plane ? WH_BY_VOLUME : WH_BY_EXTRUSION,
                               .op = &x->op,
                               .factors = WHORL_FLOAT64,
                               .most_operations = INFINITY,
                               .medium = x->medium};
  const whorl_status st = mesh->is_plane || mesh->product.is_extruded ? wh_method_create(&request, &x->method)
                                                                      : WHORL_ERR_UNSUPPORTED;
  if (st == WHORL_ERR_MEMORY)
    wh_warn(mesh->ctx,
            "there is no room for a direct solver by which the mesh follows its walls, so that takes longer");
  request.kind = WH_BY_LOW_ORDER;
  return st == WHORL_ERR_UNSUPPORTED || st == WHORL_ERR_MEMORY ? wh_method_create(&request, &x->method) : st;
}

/* The stiffest elements rule the first residual, so a second round sees to the others. It must stop short of
 * rounding, which at slanted walls has parts that no iteration can remove. */
static whorl_status extend(extension *x, const double *coefficients, double *mode) {
  const wh_space *space = x->space;
  double enough = 0;
  for (int round = 0; round < 2; round++) {
    wh_operator_apply(
        &x->op, (wh_application){
                    .type = WHORL_FLOAT64, .coefficients = coefficients, .x = mode, .product = space->sums});
    wh_cg_task task = {.residual = {.split = space->split, .sign = -1},
                       .reduction = round ? 1e-5 : 1e-7,
                       .least_residual = enough,
                       .skips_within = round,
                       .max_iterations = 2000};
    task.solution = (wh_real *)mode;
    wh_cg_result result;
    WH_CHECK(wh_cg_solve(x->method->cg, &task, &result));
    if (result.outcome == WH_CG_FAILED && (round == 0 || !(result.last.weighted < result.first.weighted)))
      return wh_fail(
          x->pool.ctx, WHORL_ERR_INPUT,
          "the mesh cannot follow its walls: %d iterations have not found how. Give case.mesh.motion",
          result.iterations);
    enough = 1e-13 * result.first.weighted;
  }
  return whorl_stream_synchronize(space->stream);
}

static whorl_status copy(const extension *x, double *to, const double *from) {
  return wh_agree(x->pool.ctx, whorl_copy(x->pool.ctx, to, from, 3 * x->space->stride * sizeof *to));
}

/* `strain` is [driver][mode][9]. */
static whorl_status restore_stretch(extension *x, const double *coefficients, const double *strain, int count,
                                    double *const *mode, double *values) {
  double *shift = values + 3 * x->space->stride,
         *room = wh_new_vector(x->space, &x->pool, WHORL_FLOAT64, 3, "shapes of the motion");
  WH_CHECK(wh_agree(x->pool.ctx, x->pool.status));
  for (int32_t n = 0; n < 3 * x->drivers; n++) {
    const double *row = strain + 9 * (size_t)count * (n / 3) + 3 * (n % 3);
    bool is_needed = false;
    for (int k = 0; k < count; k++) is_needed |= wh_dot(row + 9 * k, row + 9 * k) > 0;
    if (!is_needed) continue;
    wh_shift_wall(x->wall + n / 3, n % 3, shift);
    WH_CHECK(copy(x, room, shift));
    WH_CHECK(wh_agree(x->pool.ctx, extend(x, coefficients, room)));
    WH_CHECK(copy(x, shift, room));
    for (int k = 0; k < count; k++) {
      WH_CHECK(copy(x, values, mode[k]));
      wh_restore_stretch(x->wall + n / 3, row + 9 * k, shift, values);
      WH_CHECK(copy(x, mode[k], values));
    }
  }
  return WHORL_OK;
}

static whorl_status extend_all(extension *x, int count, double *const *mode) {
  const double *coefficients =
      wh_pool_upload(&x->pool, ((double[]){1, 0}), 2, sizeof(double), "coefficients");
  double *values = wh_pool_host(&x->pool, x->space->stride, 6 * sizeof *values, "shapes of the motion");
  double *strain =
      wh_pool_host(&x->pool, (size_t)x->drivers * count, 9 * sizeof *strain, "shapes of the motion");
  WH_CHECK(wh_agree(x->pool.ctx, x->pool.status));
  for (int k = 0; k < count; k++) {
    WH_CHECK(copy(x, values, mode[k]));
    for (size_t n = 0; n < (size_t)x->drivers; n++)
      wh_remove_stretch(x->wall + n, values, strain + 9 * (n * count + k));
    WH_CHECK(copy(x, mode[k], values));
    WH_CHECK(wh_agree(x->pool.ctx, extend(x, coefficients, mode[k])));
  }
  return restore_stretch(x, coefficients, strain, count, mode, values);
}

whorl_status wh_extend_modes(const wh_space *space, const double *driver_of, int32_t drivers, int count,
                             double *const *mode) {
  if (count == 0) return WHORL_OK;
  const wh_mesh rest = wh_mesh_at_rest(space->mesh);
  extension x = {.pool = {.ctx = rest.ctx}, .driver_of = driver_of, .drivers = drivers};
  whorl_status st;
  WH_TRY(wh_space_create(&rest, space->reference.nq, WH_FULL_SPACE, &x.space));
  WH_ASSERT(x.space->stride == space->stride);
  WH_TRY(make_solver(&x));
  st = extend_all(&x, count, mode);
done:
  wh_method_destroy(x.method);
  wh_space_destroy(x.space);
  wh_pool_free(&x.pool);
  return st;
}
