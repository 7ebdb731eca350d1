/* The loads of a flow on its boundary, and the fluxes through it. */
#include "flow/state.h"

#include "sem/assemble.h"
#include <string.h>

static void describe_face(const wh_space *space, int32_t element, int face, wh_surface_point *points) {
  const int nq = space->reference.nq;
  wh_metrics metrics[WH_MAX_NODES];
  double xyz[3 * WH_MAX_NODES];
  wh_element_metrics(space->mesh, element, &space->reference, metrics);
  wh_mesh_nodes(space->mesh, element, nq, xyz);
  for (int p = 0; p < nq * nq; p++) {
    int index[3];
    const int node = wh_face_node(nq, face, p, index);
    points[p].element = element;
    wh_face_area(&space->reference, metrics, face, p, points[p].area);
    for (int a = 0; a < 3; a++) {
      points[p].index[a] = (uint8_t)index[a];
      points[p].position[a] = xyz[a * nq * nq * nq + node];
      for (int x = 0; x < 3; x++)
        points[p].inverse[a][x] = metrics[node].cofactor[a][x] / metrics[node].jacobian;
    }
  }
}

static whorl_status make_surface(wh_flow *flow, int32_t zone) {
  const wh_space *space = flow->space;
  const wh_mesh *mesh = space->mesh;
  const int per_face = space->reference.nq * space->reference.nq;
  int32_t count = 0;
  for (int32_t e = 0; e < mesh->count; e++)
    for (int face = 0; face < 6; face++) count += mesh->element[e].zone[face] == zone ? per_face : 0;
  wh_surface_point *points = wh_pool_host(&flow->pool, count, sizeof *points, "surface points");
  WH_CHECK(flow->pool.status);
  for (int32_t e = 0, next = 0; e < mesh->count; e++)
    for (int face = 0; face < 6; face++)
      if (mesh->element[e].zone[face] == zone) {
        describe_face(space, e, face, points + next);
        next += per_face;
      }
  flow->surface[zone] =
      (wh_surface){wh_pool_upload(&flow->pool, points, count, sizeof *points, "surface points"), count};
  wh_pool_drop(&flow->pool, points);
  return flow->pool.status;
}

whorl_status wh_flow_load(wh_flow *flow, int32_t zone, const double centre[3], wh_load *load) {
  const wh_space *space = flow->space;
  const wh_surface *surface = flow->surface + zone;
  if (!surface->points) WH_CHECK(wh_agree(flow->pool.ctx, make_surface(flow, zone)));
  wh_load_args args = {.on = wh_sweep_over(space, surface->count),
                       .points = surface->points,
                       .nq = space->reference.nq,
                       .read = space->parts,
                       .derivative = flow->derivative,
                       .u = flow->u[0],
                       .p = flow->p,
                       .eddy = flow->velocity.eddy ? *flow->velocity.eddy : NULL,
                       .viscosity = flow->settings.viscosity,
                       .centre = {centre[0], centre[1], centre[2]}};
  wh_walls_describe(flow, zone, &args);
  WH_CHECK(wh_pressure_offset(flow, &args.pressure_offset));
  WH_SWEEP(space, WHORL_FLOAT64, load, args);
  const int sums = sizeof *load / sizeof(double);
  wh_allreduce(space->stream, space->sums, sums, WHORL_OP_ADD);
  WH_CHECK(wh_agree(flow->pool.ctx, wh_read_sums(space, sums)));
  for (int n = 0; n < sums; n++) space->host_sums[n] *= flow->settings.density;
  memcpy(load, space->host_sums, sizeof *load);
  return WHORL_OK;
}

static whorl_status integrate(wh_pool *pool, const wh_space *space, const wh_applied *applied, double *sum) {
  const size_t count = applied->count;
  int32_t *node = wh_pool_host(pool, count, sizeof *node, "nodes of a zone");
  double *area = wh_pool_host(pool, count, sizeof *area, "areas of nodes");
  double *values = wh_pool_host(pool, count, sizeof *values, "boundary values");
  WH_CHECK(pool->status);
  WH_CHECK(whorl_copy(pool->ctx, node, applied->node, count * sizeof *node));
  WH_CHECK(whorl_copy(pool->ctx, area, applied->area, count * sizeof *area));
  WH_CHECK(whorl_copy(pool->ctx, values, applied->values, count * sizeof *values));
  for (size_t n = 0; n < count && node[n] < space->numbering.nodes.owned; n++) *sum += area[n] * values[n];
  return WHORL_OK;
}

whorl_status wh_flow_applied_flux(wh_flow *flow, wh_flow_field field, int32_t zone, double *flux) {
  wh_applied applied;
  *flux = 0;
  if (!wh_patches_applied(&flow->scalar[field - WH_FIRST_SCALAR].fluxes, zone, &applied)) return WHORL_OK;
  wh_pool pool = {.ctx = flow->pool.ctx};
  const whorl_status st = wh_agree(pool.ctx, integrate(&pool, flow->space, &applied, flux));
  wh_pool_free(&pool);
  MPI_Allreduce(MPI_IN_PLACE, flux, 1, MPI_DOUBLE, MPI_SUM, flow->pool.ctx->comm);
  return st;
}
