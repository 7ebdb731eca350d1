/* Local steps for flow/map.h. The flow takes the longest, and a delay shortens it where the flow is fast. */
#include "flow/map.h"

#include "flow/parts.h"
#include "mesh/parts.h"
#include "sem/assemble.h"
#include <math.h>

/* The pressure's coefficient varies as widely as the steps do. */
static const double most_stretch = 100;

typedef struct {
  const wh_space *space;
  double *u; /* [component][element][node] */
  double speed, diffusivity;
} motion;

typedef struct {
  wh_space space; /* first, so that a function of the elements finds the rest */
  const double *pace;
  double least; /* which needs no delay */
} pacing;

bool wh_map_is_local(const wh_map *map) { return map->flow[0]->velocity->material.delay; }

/* Diffusion keeps advection stable between nodes that are close enough, as they are at a wall. Slow fluid
 * counts as if it moved along its element at the usual speed: it must not overtake the fluid beside it, and
 * may yet speed up. */
static double rate_of(const motion *m, int32_t element) {
  const wh_mesh *mesh = m->space->mesh;
  const int nq = m->space->reference.nq;
  const size_t nodes = (size_t)nq * nq * nq, stride = nodes * mesh->count;
  const double *at = m->space->reference.node, *u = m->u + element * nodes;
  wh_metrics metrics[WH_MAX_NODES];
  double largest = 0;
  wh_slab_metrics(mesh, element, &m->space->reference, metrics);
  for (int node = 0; node < nq * nq * wh_layers(mesh, nq); node++) {
    const double velocity[3] = {u[node], u[stride + node], u[2 * stride + node]};
    double rate = 0, widest = 0;
    for (int axis = 0, rest = node; axis < mesh->dimension; axis++, rest /= nq) {
      const int i = rest % nq, back = i > 0, ahead = i < nq - 1;
      const double *normal = metrics[node].cofactor[axis], area = sqrt(wh_dot(normal, normal));
      const double speed = fabs(wh_dot(normal, velocity)) / area,
                   spacing = metrics[node].jacobian / area * (at[i + ahead] - at[i - back]) / (back + ahead);
      rate += speed * fmin(1 / spacing, 4 * speed / m->diffusivity);
      widest = fmax(widest, spacing);
    }
    largest = fmax(largest, fmax(rate, m->speed / widest));
  }
  return largest;
}

/* The CFL number of a unit step in each element. */
static whorl_status find_rates(wh_flow *flow, wh_pool *pool, double *rate) {
  const wh_space *space = flow->space;
  const size_t nq = space->reference.nq, stride = nq * nq * nq * space->mesh->count;
  motion m = {space, wh_pool_host(pool, 3 * stride, sizeof *m.u, "local steps"), sqrt(2 * flow->now.energy),
              flow->velocity->settings.diffusivity};
  WH_CHECK(wh_agree(pool->ctx, pool->status));
  for (const wh_equation *eq = flow->scalar; eq < flow->scalar + flow->scalar_count; eq++)
    if (!eq->settings.frozen) m.diffusivity = fmin(m.diffusivity, eq->settings.diffusivity);
  for (int c = 0; c < 3; c++) WH_CHECK(wh_flow_read(flow, c, m.u + c * stride));
#pragma omp parallel for schedule(static, 64)
  for (int32_t e = 0; e < space->mesh->count; e++) rate[e] = rate_of(&m, e);
  return WHORL_OK;
}

/* And then ones, to count the copies of a node. */
static void delay_of(const wh_space *space, int32_t element, double *values) {
  const pacing *p = (const pacing *)space;
  const int nq = space->reference.nq, nodes = nq * nq * nq;
  for (int n = 0; n < 3 * nodes; n++) values[n] = n < nodes ? p->pace[element] / p->least - 1 : 1;
}

static whorl_status follow_pace(wh_map *map, double cfl) {
  wh_flow *flow = map->flow[0];
  const wh_space *space = flow->space;
  double most[2] = {0}; /* of the paces, and of their inverses */
  for (int32_t e = 0; e < space->mesh->count; e++)
    most[0] = fmax(most[0], map->pace[e]), most[1] = fmax(most[1], 1 / map->pace[e]);
  MPI_Allreduce(MPI_IN_PLACE, most, 2, MPI_DOUBLE, MPI_MAX, map->pool.ctx->comm);
  map->dt = cfl / most[0];
  map->stretch = fmin(most[0] * most[1], most_stretch);
  const pacing p = {*space, map->pace, most[0] / map->stretch};
  for (int32_t e = 0; e < space->mesh->count; e++) map->pace[e] = fmax(map->pace[e], p.least);
  wh_real *delay = flow->velocity->material.delay;
  WH_CHECK(wh_mean_of_elements(&p.space, delay_of, delay));
  for (int32_t n = 0; n < flow->scalar_count; n++)
    wh_copy_vector(space, delay, flow->scalar[n].material.delay);
  return WHORL_OK;
}

whorl_status wh_map_localise(wh_map *map, double cfl, double longest) {
  wh_pool pool = {.ctx = map->pool.ctx};
  const whorl_status st = find_rates(map->flow[0], &pool, map->pace);
  wh_pool_free(&pool);
  WH_CHECK(st);
  for (int32_t e = 0; e < map->flow[0]->space->mesh->count; e++)
    map->pace[e] = fmax(map->pace[e], cfl / longest);
  return follow_pace(map, cfl);
}

/* Each change sets the search back, so it leaves a margin. */
whorl_status wh_map_keep_up(wh_map *map, double cfl, bool *has_changed) {
  static const double margin = 1.3;
  const int32_t count = map->flow[0]->space->mesh->count;
  wh_pool pool = {.ctx = map->pool.ctx};
  double *rate = wh_pool_host(&pool, count, sizeof *rate, "local steps");
  const whorl_status st = find_rates(map->flow[0], &pool, rate);
  int is_outrun = 0;
  for (int32_t e = 0; e < count && st == WHORL_OK; e++) is_outrun |= rate[e] > margin * map->pace[e];
  MPI_Allreduce(MPI_IN_PLACE, &is_outrun, 1, MPI_INT, MPI_MAX, pool.ctx->comm);
  for (int32_t e = 0; e < count && is_outrun; e++)
    map->pace[e] = fmax(map->pace[e], rate[e] > margin * map->pace[e] ? margin * rate[e] : rate[e]);
  wh_pool_free(&pool);
  *has_changed = is_outrun;
  return is_outrun ? follow_pace(map, cfl) : st;
}
