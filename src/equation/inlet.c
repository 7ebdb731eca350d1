#include "equation/inlet.h"

#include "mesh/parts.h"
#include "sem/assemble.h"
#include "sem/positions.h"
#include <string.h>

/* No-slip ranks highest, and other values follow in the order of their priority. */
double wh_dirichlet_rank(const wh_condition *of_zone, int32_t zones, int32_t zone) {
  if (!of_zone[zone].type->has_values) return of_zone[zone].type->fixes == WH_FIXES_ALL ? zones + 1 : 0;
  int32_t rank = 1;
  for (int32_t other = 0; other < zones; other++) {
    const int by_kind =
        of_zone[zone].type->follows_mesh - of_zone[other].type->follows_mesh; /* walls hold over the rest */
    const int32_t lead = by_kind ? by_kind : of_zone[zone].priority - of_zone[other].priority;
    rank += lead > 0 || (lead == 0 && other < zone);
  }
  return rank;
}

/* At the listed nodes, on the host. */
typedef struct {
  double *rank_of_zone, *rank, *position; /* the last is [axis][node] */
  double *area, *spacing;                 /* of one zone: [axis][node], and 0 off it */
  double gap[6]; /* the longest way along each axis between two places of a node, and less the shortest */
} survey;

static double longest_edge(const wh_mesh *mesh, const wh_element *element) {
  double longest = 0;
  for (int c = 0; c < 8; c++)
    for (int axis = 0; axis < 3 - mesh->is_plane; axis++)
      longest = fmax(longest, wh_distance(element->corner[c], element->corner[c ^ 1 << axis]));
  return longest;
}

static void add_face(const wh_inlet *self, int32_t e, int face, survey *s) {
  const wh_space *space = self->system->space;
  const int nq = space->reference.nq, nodes = nq * nq * nq;
  const double spacing = longest_edge(space->mesh, &space->mesh->element[e]) / (nq - 1);
  wh_metrics metrics[WH_MAX_NODES];
  double xyz[3 * WH_MAX_NODES];
  wh_element_metrics(space->mesh, e, &space->reference, metrics);
  wh_mesh_nodes(space->mesh, e, nq, xyz);
  for (int p = 0; p < nq * nq; p++) {
    const size_t node = wh_listed_at(space, e, face, p);
    double area[3];
    wh_face_area(&space->reference, metrics, face, p, area);
    wh_bring_face_home(space, e, face, p, area);
    s->spacing[node] = fmax(s->spacing[node], spacing);
    for (size_t x = 0; x < 3; x++) {
      const size_t at = x * space->listed + node;
      const double gap = fabs(xyz[x * nodes + wh_face_node(nq, face, p, (int[3]){0})] - s->position[at]);
      s->area[at] -= area[x];
      if (gap < 1e-3 * self->site.width) continue;
      s->gap[x] = fmax(s->gap[x], gap);
      s->gap[3 + x] = fmax(s->gap[3 + x], -gap);
    }
  }
}

static whorl_status survey_zone(wh_inlet *self, survey *s) {
  const wh_space *space = self->system->space;
  const size_t listed = space->listed;
  for (size_t n = 0; n < 3 * listed; n++) s->area[n] = s->spacing[n / 3] = 0;
  for (int x = 0; x < 6; x++) s->gap[x] = -INFINITY;
  for (int32_t f = 0; f < 6 * space->mesh->count; f++)
    if (space->mesh->element[f / 6].zone[f % 6] == self->site.zone) add_face(self, f / 6, f % 6, s);
  MPI_Allreduce(MPI_IN_PLACE, s->gap, 6, MPI_DOUBLE, MPI_MAX, space->pool.ctx->comm);
  for (int x = 0; x < 3; x++) {
    const bool repeats = s->gap[x] > 0 && s->gap[x] + s->gap[3 + x] < 1e-3 * s->gap[x];
    self->period[x] = repeats ? s->gap[x] : 0;
    WH_CHECK(wh_combine_listed(space, WHORL_OP_ADD, s->area + x * listed));
  }
  return wh_combine_listed(space, WHORL_OP_MAX, s->spacing);
}

static whorl_status list_nodes(wh_pool *work, const survey *s, const wh_inlet_velocity *carrier,
                               wh_inlet *self) {
  const wh_space *space = self->system->space;
  const wh_nodes *all = &space->numbering.nodes;
  const size_t listed = space->listed;
  wh_pool *pool = self->system->pool;
  wh_site *site = &self->site;
  site->count = 0;
  for (size_t n = 0; n < listed; n++) site->count += s->spacing[n] > 0;
  wh_inlet_node *nodes = wh_pool_host(work, site->count, sizeof *nodes, "nodes of an inlet");
  site->position = wh_pool_host(pool, site->count, sizeof *site->position, "nodes of an inlet");
  self->listed = wh_pool_host(pool, site->count, sizeof *self->listed, "nodes of an inlet");
  self->spacing = wh_pool_host(pool, site->count, sizeof *self->spacing, "nodes of an inlet");
  WH_CHECK(work->status != WHORL_OK ? work->status : pool->status);
  for (int32_t n = 0, i = 0; n < space->listed; n++) {
    if (s->spacing[n] == 0) continue;
    nodes[i] = (wh_inlet_node){.node = all->list_start + n,
                               .slot = carrier->slot[n],
                               .is_held = s->rank[n] == s->rank_of_zone[site->zone]};
    for (size_t x = 0; x < 3; x++) {
      nodes[i].area[x] = s->area[x * listed + n];
      site->position[i][x] = s->position[x * listed + n];
    }
    self->owned += nodes[i].node < all->owned;
    self->listed[i] = n;
    self->spacing[i++] = s->spacing[n];
  }
  self->supplied =
      wh_pool_device(pool, site->count, self->u->components * sizeof(double), "values of an inlet");
  self->sums = wh_pool_device(pool, WH_INLET_SUMS, sizeof(double), "sums of an inlet");
  self->args =
      (wh_inlet_args){.nodes = wh_pool_upload(pool, nodes, site->count, sizeof *nodes, "nodes of an inlet"),
                      .supplied = self->supplied,
                      .count = site->count,
                      .slots = carrier->slots,
                      .velocity = site->velocity->type->fixes == WH_FIXES_ALL ? carrier->values : NULL};
  return pool->status;
}

static whorl_status activate(wh_pool *work, survey *s, const wh_inlet_velocity *carrier, wh_inlet *self) {
  const wh_condition *condition = self->site.condition;
  wh_pool *pool = self->system->pool;
  self->own = wh_pool_host(pool, 1, condition->type->size, "boundary condition");
  WH_CHECK(wh_agree(pool->ctx, pool->status));
  memcpy(self->own, condition->own, condition->type->size);
  WH_CHECK(wh_site_measure(work, &self->site));
  WH_CHECK(survey_zone(self, s));
  WH_CHECK(wh_agree(pool->ctx, list_nodes(work, s, carrier, self)));
  return condition->type->supplier->create(self);
}

static whorl_status create(wh_pool *work, wh_inlet pattern, const wh_condition *of_zone,
                           const wh_inlet_velocity *carrier, wh_inlets *inlets) {
  const wh_space *space = pattern.system->space;
  const int32_t zones = space->mesh->zone_count;
  survey s = {.rank_of_zone = wh_pool_host(work, zones, sizeof(double), "ranks of zones"),
              .rank = wh_pool_host(work, space->listed, sizeof(double), "ranks of boundary nodes"),
              .area = wh_pool_host(work, space->listed, 3 * sizeof(double), "areas of nodes"),
              .spacing = wh_pool_host(work, space->listed, sizeof(double), "spacings of nodes")};
  WH_CHECK(wh_node_positions(space, work, space->numbering.nodes.list_start, &s.position));
  for (int32_t zone = 0; zone < zones; zone++) s.rank_of_zone[zone] = wh_dirichlet_rank(of_zone, zones, zone);
  WH_CHECK(wh_largest_on_zones(space, s.rank_of_zone, s.rank));
  for (int32_t rank = zones; rank > 0; rank--)
    for (int32_t zone = 0; zone < zones; zone++) {
      if (s.rank_of_zone[zone] != rank || !of_zone[zone].type->supplier) continue;
      wh_inlet *self = &inlets->inlet[inlets->count++];
      *self = pattern;
      self->site.zone = zone;
      self->site.condition = &of_zone[zone];
      self->site.velocity = &carrier->of_zone[zone];
      WH_CHECK(activate(work, &s, carrier, self));
    }
  return WHORL_OK;
}

whorl_status wh_inlets_create(wh_system *system, const wh_variable *u, const wh_condition *of_zone,
                              const wh_inlet_velocity *carrier, wh_inlets *inlets) {
  const wh_space *space = system->space;
  int32_t count = 0;
  *inlets = (wh_inlets){0};
  for (int32_t zone = 0; zone < space->mesh->zone_count; zone++)
    count += of_zone[zone].type->supplier != NULL;
  if (count == 0) return WHORL_OK;
  inlets->inlet = wh_pool_host(system->pool, count, sizeof *inlets->inlet, "inlets");
  WH_CHECK(wh_agree(system->pool->ctx, system->pool->status));
  const wh_inlet pattern = {
      .site = {.mesh = space->mesh, .nq = space->reference.nq, .field = u->components == 1 ? u->name : NULL},
      .system = system,
      .u = u,
      .carrier = carrier->u};
  wh_pool work = {.ctx = system->pool->ctx};
  const whorl_status st = create(&work, pattern, of_zone, carrier, inlets);
  wh_pool_free(&work);
  return st;
}

void wh_inlets_release(wh_inlets *inlets) {
  for (wh_inlet *self = inlets->inlet; self - inlets->inlet < inlets->count; self++) {
    const wh_supplier *supplier = self->site.condition->type->supplier;
    if (self->own && supplier->release) supplier->release(self);
  }
  inlets->count = 0;
}

static whorl_status impose(wh_inlet *self, double time) {
  const wh_space *space = self->system->space;
  const wh_condition *condition = self->site.condition;
  const int variant = self->site.field ? WH_INLET_SCALAR : 0;
  WH_CHECK(wh_site_bulk(&self->site, time, &self->args.bulk));
  WH_CHECK(condition->type->supplier->supply(self, wh_at_start(self->u), time));
  wh_inlet_args args = self->args;
  args.u = wh_at_start(self->carrier);
  args.scalar = wh_newest(self->u);
  if (condition->bulk || args.flux) {
    args.on = wh_sweep_over(space, self->owned);
    args.on.variant = variant;
    args.on.sums = self->sums;
    WH_SWEEP(space, space->type, inlet_sums, args);
    wh_allreduce(space->stream, self->sums, WH_INLET_SUMS, WHORL_OP_ADD);
    args.found = self->sums;
  }
  args.on = wh_sweep_over(space, self->site.count);
  args.on.variant = variant;
  WH_SWEEP(space, space->type, inlet_set, args);
  return WHORL_OK;
}

whorl_status wh_inlets_impose(const wh_inlets *inlets, double time) {
  for (int32_t n = 0; n < inlets->count; n++) WH_CHECK(impose(&inlets->inlet[n], time));
  return WHORL_OK;
}
