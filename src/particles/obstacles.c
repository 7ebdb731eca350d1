#include "particles/obstacles.h"

#include "particles/grain.h"
#include "sem/assemble.h"
#include <string.h>

void wh_obstacles_create(wh_tracks *tracks, const wh_sources *sources, int32_t count, const bool *is_solid,
                         bool hold, wh_pool *pool, wh_obstacles *obstacles) {
  const wh_space *space = tracks->space;
  const int32_t elements = space->mesh->count;
  *obstacles = (wh_obstacles){tracks, count, .is_given = is_solid};
  if (count == 0) return;
  obstacles->body = wh_pool_host(pool, count, sizeof *obstacles->body, "bodies");
  for (int32_t n = 0, b = 0; obstacles->body && n < sources->count; n++)
    for (int32_t own = 0; own < sources->active[n].bodies.count; own++, b++)
      obstacles->body[b] = (wh_obstacle){sources->active + n, .is_porous = is_solid && !is_solid[b]};
  tracks->host.solids =
      (wh_grains){space->numbering.read, wh_pool_host(pool, space->count, sizeof(uint32_t), "bodies"),
                  wh_pool_host(pool, elements, sizeof(bool), "bodies")};
  if (!hold) return;
  tracks->device.solids =
      (wh_grains){space->parts, wh_pool_device(pool, space->count, sizeof(uint32_t), "bodies for particles"),
                  wh_pool_device(pool, elements, sizeof(bool), "bodies for particles")};
}

/* A term's nodes, on the host. */
typedef struct {
  double *solidity;
  uint16_t *body;
} term_nodes;

static whorl_status fetch_term(const wh_space *space, const wh_immersion *bodies, term_nodes to) {
  if (space->count == 0) return WHORL_OK;
  WH_CHECK(wh_download(space, bodies->share, space->count, to.solidity));
  return whorl_copy(space->pool.ctx, to.body, bodies->body, space->count * sizeof *to.body);
}

static term_nodes make_nodes(const wh_space *space, wh_pool *work) {
  return (term_nodes){wh_pool_host(work, space->count, sizeof(double), "bodies"),
                      wh_pool_host(work, space->count, sizeof(uint16_t), "bodies")};
}

enum { VOLUME, SQUARE, SUMS };

/* This rank's integrals of 1 and |u|^2: over each body, and then over the mesh. */
static whorl_status integrate(const wh_obstacles *o, wh_pool *work, const wh_real *velocity,
                              double (*sum)[SUMS]) {
  const wh_space *space = o->tracks->space;
  const int32_t owned = space->numbering.nodes.owned;
  const term_nodes nodes = make_nodes(space, work);
  double *mass = wh_pool_host(work, owned, sizeof *mass, "bodies");
  double *square = wh_pool_host(work, owned, sizeof *square, "bodies"), *u = nodes.solidity;
  if (work->status != WHORL_OK || owned == 0) return work->status;
  WH_CHECK(wh_download(space, space->mass, owned, mass));
  for (int d = 0; d < 3; d++) {
    WH_CHECK(wh_download(space, wh_field_of(space, velocity, d), owned, u));
    for (int32_t n = 0; n < owned; n++) square[n] += mass[n] * u[n] * u[n];
  }
  for (int32_t n = 0; n < owned; n++) sum[o->count][VOLUME] += mass[n], sum[o->count][SQUARE] += square[n];
  for (int32_t first = 0; first < o->count; first += o->body[first].term->bodies.count) {
    WH_CHECK(fetch_term(space, &o->body[first].term->bodies, nodes));
    for (int32_t n = 0; n < owned; n++) {
      double *own = sum[first + nodes.body[n]];
      if (nodes.solidity[n] > WH_AT_IMPACT) own[VOLUME] += mass[n], own[SQUARE] += square[n];
    }
  }
  return WHORL_OK;
}

/* A body is porous if it has no solid node, or its drag is too weak to stop the flow within its size; or if,
 * once that drag has had time to act, fluid is still forced through it. */
static whorl_status judge(wh_obstacles *o, wh_pool *work, const wh_real *velocity, double time) {
  const wh_space *space = o->tracks->space;
  double(*sum)[SUMS] = wh_pool_host(work, o->count + 1, sizeof *sum, "bodies");
  WH_CHECK(wh_agree(work->ctx, sum ? integrate(o, work, velocity, sum) : work->status));
  MPI_Allreduce(MPI_IN_PLACE, sum, SUMS * (o->count + 1), MPI_DOUBLE, MPI_SUM, work->ctx->comm);
  const double speed = sqrt(sum[o->count][SQUARE] / sum[o->count][VOLUME]), elapsed = time - o->since;
  for (int32_t b = 0; b < o->count; b++) {
    const wh_active_source *term = o->body[b].term;
    if (o->body[b].is_porous || !wh_source_acts(term, time)) continue;
    const double rate = term->bodies.inside;
    const double size = wh_cell_size(space, sum[o->count][VOLUME] / sum[b][VOLUME]);
    const double seepage = sqrt(sum[b][SQUARE] / sum[b][VOLUME]);
    o->body[b].is_porous = o->body[b].has_opened =
        sum[b][VOLUME] == 0 || rate <= 3 * speed / size + 30 * term->diffusivity / (size * size) ||
        (o->steps >= 4 && rate * elapsed > 20 && seepage > 0.2 * speed && seepage * elapsed > 1e-3 * size);
  }
  return WHORL_OK;
}

static whorl_status lay_out(const wh_obstacles *o, wh_pool *work) {
  const wh_space *space = o->tracks->space;
  const wh_grains *host = &o->tracks->host.solids, *device = &o->tracks->device.solids;
  const int32_t elements = space->mesh->count, nq = space->reference.nq;
  const term_nodes nodes = make_nodes(space, work);
  if (work->status != WHORL_OK || elements == 0) return work->status;
  memset(host->grain, 0, space->count * sizeof *host->grain);
  for (int32_t first = 0; first < o->count; first += o->body[first].term->bodies.count) {
    WH_CHECK(fetch_term(space, &o->body[first].term->bodies, nodes));
    for (int32_t n = 0; n < space->count; n++) {
      const uint32_t body = first + nodes.body[n], grade = lround(nodes.solidity[n] * (WH_GRADES - 1));
      if (o->body[body].is_wall && grade > host->grain[n] % WH_GRADES)
        host->grain[n] = body * WH_GRADES + grade;
    }
  }
  for (int32_t e = 0; e < elements; e++) {
    host->is_near[e] = false;
    for (int n = 0; n < nq * nq * wh_layers(space->mesh, nq); n++) {
      const int32_t node = wh_node_at(host->parts + 27 * (size_t)e, nq, n % nq, n / nq % nq, n / nq / nq);
      host->is_near[e] |= host->grain[node] % WH_GRADES > WH_AT_SURFACE * (WH_GRADES - 1);
    }
  }
  if (!device->grain) return WHORL_OK;
  WH_CHECK(whorl_copy(work->ctx, device->grain, host->grain, space->count * sizeof *host->grain));
  return whorl_copy(work->ctx, device->is_near, host->is_near, elements * sizeof *host->is_near);
}

/* The flow is looked at on the host, so only after 0, 1, 2, 4 and so on steps. */
static whorl_status renew(wh_obstacles *o, wh_pool *work, const wh_real *velocity, double time, double dt) {
  for (wh_obstacle *b = o->body; b < o->body + o->count; b++) {
    b->has_opened = false;
    if (wh_source_acts(b->term, time) && !wh_source_acts(b->term, time - dt)) o->steps = 0;
  }
  if (o->steps == 0) o->since = time;
  if (!o->is_given && (o->steps & (o->steps - 1)) == 0) WH_CHECK(judge(o, work, velocity, time));
  o->steps++;
  bool has_changed = false;
  for (wh_obstacle *b = o->body; b < o->body + o->count; b++) {
    const bool is_wall = !b->is_porous && wh_source_acts(b->term, time);
    has_changed |= is_wall != b->is_wall;
    b->is_wall = is_wall;
  }
  return has_changed ? wh_agree(work->ctx, lay_out(o, work)) : WHORL_OK;
}

whorl_status wh_obstacles_renew(wh_obstacles *obstacles, const wh_real *velocity, double time, double dt) {
  if (obstacles->count == 0) return WHORL_OK;
  wh_pool work = {.ctx = obstacles->tracks->space->pool.ctx};
  const whorl_status st = renew(obstacles, &work, velocity, time, dt);
  wh_pool_free(&work);
  return st;
}

void wh_obstacles_archive(wh_obstacles *obstacles, wh_archive *archive) {
  if (obstacles->count == 0 || obstacles->is_given) return;
  wh_pool work = {.ctx = obstacles->tracks->space->pool.ctx};
  double *is_porous = wh_pool_host(&work, obstacles->count, sizeof *is_porous, "bodies");
  wh_archive_note(archive, wh_agree(work.ctx, work.status));
  wh_archive_int64(archive, "steps_of_bodies", &obstacles->steps);
  wh_archive_real(archive, "start_of_bodies", &obstacles->since);
  for (int32_t b = 0; is_porous && b < obstacles->count; b++) is_porous[b] = obstacles->body[b].is_porous;
  wh_archive_reals(archive, "is_porous", is_porous, obstacles->count);
  for (int32_t b = 0; is_porous && b < obstacles->count; b++)
    obstacles->body[b].is_porous = is_porous[b] != 0;
  wh_pool_free(&work);
}
