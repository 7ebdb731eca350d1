/* What a flow shows: its fields, and its loads on the boundary. */
#include "flow/state.h"

#include "sem/assemble.h"
#include <string.h>

/* With no outflow the pressure has a free constant, which is chosen to make its volume mean zero. */
static whorl_status pressure_offset(const wh_flow *flow, double *offset) {
  *offset = 0;
  if (flow->boundaries.has_outflow) return WHORL_OK;
  WH_CHECK(wh_agree(flow->pool.ctx, wh_integral(flow->space, flow->p, offset)));
  *offset /= -flow->space->volume;
  return WHORL_OK;
}

const wh_space *wh_flow_space(const wh_flow *flow) { return flow->space; }

int32_t wh_flow_scalar_count(const wh_flow *flow) {
  (void)flow;
  return 0;
}

int32_t wh_flow_field_count(const wh_flow *flow) { return WH_FIRST_SCALAR + wh_flow_scalar_count(flow); }

const char *wh_flow_field_name(const wh_flow *flow, wh_flow_field field) {
  static const char *const names[] = {"u", "v", "w", "p"};
  (void)flow;
  return names[field];
}

wh_flow_field wh_flow_find_field(const wh_flow *flow, const char *name) {
  for (wh_flow_field field = 0; field < wh_flow_field_count(flow); field++)
    if (!strcmp(name, wh_flow_field_name(flow, field))) return field;
  return -1;
}

/* The vector after the shown pressure holds ones. */
static whorl_status make_shown_pressure(wh_flow *flow) {
  const size_t stride = flow->space->stride;
  double *start = wh_pool_host(&flow->pool, 2 * stride, sizeof *start, "shown pressure");
  for (size_t n = 0; start && n < stride; n++) start[stride + n] = 1;
  flow->shown_p = wh_pool_upload(&flow->pool, start, 2 * stride, sizeof *start, "shown pressure");
  wh_pool_drop(&flow->pool, start);
  return wh_agree(flow->pool.ctx, flow->pool.status);
}

whorl_status wh_flow_values(wh_flow *flow, wh_flow_field field, const double **values) {
  if (field != WH_FIELD_P) {
    *values = flow->u[0] + field * flow->space->stride;
    return WHORL_OK;
  }
  double c[2] = {1};
  if (!flow->shown_p) WH_CHECK(make_shown_pressure(flow));
  WH_CHECK(pressure_offset(flow, c + 1));
  const void *const terms[] = {flow->p, flow->shown_p + flow->space->stride};
  wh_combine(flow->space, WHORL_FLOAT64, 1, 2, c, terms, flow->shown_p);
  *values = flow->shown_p;
  return WHORL_OK;
}

whorl_status wh_flow_read(wh_flow *flow, wh_flow_field field, double *values) {
  const double *vector;
  WH_CHECK(wh_flow_values(flow, field, &vector));
  return wh_agree(flow->pool.ctx, wh_read_elementwise(flow->space, vector, 0, values));
}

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
                       .read = space->typed[WHORL_FLOAT64].on.read,
                       .derivative = flow->derivative,
                       .u = flow->u[0],
                       .p = flow->p,
                       .viscosity = flow->settings.viscosity,
                       .centre = {centre[0], centre[1], centre[2]}};
  WH_CHECK(pressure_offset(flow, &args.pressure_offset));
  WH_SWEEP(space, WHORL_FLOAT64, load, args);
  const int sums = sizeof *load / sizeof(double);
  wh_allreduce(space->stream, space->sums, sums, WHORL_ADD);
  WH_CHECK(wh_agree(flow->pool.ctx, wh_read_sums(space, sums)));
  memcpy(load, space->host_sums, sizeof *load);
  return WHORL_OK;
}
