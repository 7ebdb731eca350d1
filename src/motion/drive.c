#include "motion/drive.h"

#include "base/random.h"
#include "mesh/parts.h"
#include "motion/extension.h"
#include "sem/assemble.h"

typedef struct {
  wh_pool work;
  wh_movement *m;
  const wh_movement_settings *settings;
  const double *first;
  double *number; /* of each listed node's driver, from 1, or 0; NULL if the first has all nodes */
} driving;

static int32_t driver_of(const driving *d, int32_t node) {
  const int32_t listed = node - d->m->space->numbering.nodes.list_start;
  return !d->number ? 0 : listed < 0 ? -1 : (int32_t)d->number[listed] - 1;
}

static void position_of(const driving *d, int32_t node, double at[3]) {
  for (size_t x = 0; x < 3; x++) at[x] = d->first[x * d->m->space->count + node];
}

/* Returns its number from 1. */
static int32_t enlist(wh_movement *m, const wh_driver *driver) {
  int32_t n = 0;
  while (n < m->drivers && m->driver[n] != driver) n++;
  m->driver[n] = driver;
  m->drivers += n == m->drivers;
  m->has_formulas |= !driver->is_body;
  return n + 1;
}

static whorl_status list_drivers(driving *d) {
  wh_movement *m = d->m;
  const int32_t zones = m->space->mesh->zone_count;
  m->driver = (const wh_driver **)wh_pool_host(m->pool, zones + 1, sizeof(void *), "moving walls");
  WH_CHECK(wh_agree(m->pool->ctx, m->pool->status));
  if (d->settings->everywhere) {
    enlist(m, d->settings->everywhere);
    return WHORL_OK;
  }
  m->driver_of = wh_pool_host(m->pool, zones, sizeof *m->driver_of, "moving walls");
  d->number = wh_pool_host(&d->work, m->space->listed + 1, sizeof *d->number, "moving walls");
  WH_CHECK(wh_agree(m->pool->ctx, m->pool->status ? m->pool->status : d->work.status));
  for (int32_t z = 0; z < zones; z++)
    if (d->settings->of_zone[z]) m->driver_of[z] = enlist(m, d->settings->of_zone[z]);
  return wh_largest_on_zones(m->space, m->driver_of, d->number);
}

/* Whether the driver would move two points apart. A body does if it turns them. */
static bool parts(const driving *d, const wh_driver *driver, const double a[3], const double b[3],
                  double *time) {
  enum { TIMES = 8 };
  for (int n = 0; n < (driver->is_body ? driver->freedom[WH_ANGLE].is_free : TIMES); n++) {
    double of_a[3], of_b[3];
    *time = d->settings->time +
            (d->settings->last_time - d->settings->time) * (n + 0.5 + 0.5 * wh_random(n)) / TIMES;
    if (driver->is_body)
      wh_body_mode(driver, WH_ANGLE, 0, a, of_a), wh_body_mode(driver, WH_ANGLE, 0, b, of_b);
    for (int x = 0; x < 3 && !driver->is_body; x++) {
      of_a[x] = wh_formula_value(driver->displacement[x], a, *time);
      of_b[x] = wh_formula_value(driver->displacement[x], b, *time);
    }
    if (wh_distance(of_a, of_b) > 1e-6 * wh_distance(a, b)) return true;
  }
  return false;
}

/* A node on a periodic seam has one displacement for its two places. */
static whorl_status check_seams(const driving *d, int32_t e) {
  const wh_space *space = d->m->space;
  const wh_element *element = space->mesh->element + e;
  const int nq = space->reference.nq, nodes = nq * nq * nq;
  const double apart = wh_shortest_edge(&element->corner[0][0], 0) / 2;
  double xyz[3 * WH_MAX_NODES], home[3], time;
  wh_mesh_nodes(space->mesh, e, nq, xyz);
  for (int n = 0; n < nq * nq * wh_layers(space->mesh, nq); n++) {
    const int32_t node = wh_node_of(&space->numbering, e, n), number = driver_of(d, node);
    const double own[3] = {xyz[n], xyz[nodes + n], xyz[2 * nodes + n]};
    position_of(d, node, home);
    if (number < 0 || wh_distance(own, home) < apart || !parts(d, d->m->driver[number], own, home, &time))
      continue;
    return wh_fail(
        d->work.ctx, WHORL_ERR_INPUT,
        "%s: the motion must be periodic as the mesh is, but differs between (%g, %g, %g) and (%g, %g, %g) at t = %g",
        d->m->driver[number]->key, home[0], home[1], home[2], own[0], own[1], own[2], time);
  }
  return WHORL_OK;
}

static whorl_status check_plane(const wh_mesh *mesh, const wh_driver *driver) {
  const wh_freedom *freedom = driver->freedom;
  if (!driver->is_body)
    return wh_formula_is_zero(driver->displacement[2])
               ? WHORL_OK
               : wh_fail(mesh->ctx, WHORL_ERR_INPUT, "%s.displacement[2]: must be 0, since the flow is 2D",
                         driver->key);
  if (wh_is_axisymmetric(mesh) && (freedom[1].is_free || freedom[2].is_free || freedom[WH_ANGLE].is_free))
    return wh_fail(mesh->ctx, WHORL_ERR_INPUT, "%s.body: in an axisymmetric flow it can only move along x",
                   driver->key);
  if (freedom[2].is_free || (freedom[WH_ANGLE].is_free && (driver->axis[0] != 0 || driver->axis[1] != 0)))
    return wh_fail(mesh->ctx, WHORL_ERR_INPUT,
                   "%s.body: in a 2D flow it can only move along x and y, and turn about z", driver->key);
  return WHORL_OK;
}

static whorl_status check(const driving *d) {
  const wh_mesh *mesh = d->m->space->mesh;
  for (int32_t n = 0; n < d->m->drivers && mesh->is_plane; n++) WH_CHECK(check_plane(mesh, d->m->driver[n]));
  const bool has_seams = mesh->periodic_pairs > 0 || (mesh->dimension == 2 && !mesh->is_plane);
  for (int32_t e = 0; e < mesh->count && has_seams && !d->m->is_model; e++) WH_CHECK(check_seams(d, e));
  return WHORL_OK;
}

static whorl_status make_modes(const driving *d) {
  wh_movement *m = d->m;
  const wh_space *space = m->space;
  m->modes = (wh_modes){
      .space = space, .pool = m->pool, .driver = m->driver, .first = d->first, .count = space->count};
  if (!m->has_formulas) return WHORL_OK;
  if (d->number) {
    int32_t *node = wh_pool_host(m->pool, space->listed + 1, 2 * sizeof *node, "moving nodes"), count = 0;
    WH_CHECK(wh_agree(m->pool->ctx, m->pool->status));
    int32_t *group = node + space->listed;
    for (int32_t n = space->numbering.nodes.list_start; n < space->count; n++)
      if (driver_of(d, n) >= 0 && !m->driver[driver_of(d, n)]->is_body)
        node[count] = n, group[count++] = driver_of(d, n);
    m->modes.node = node, m->modes.group = group, m->modes.count = count;
  }
  return wh_modes_create(&m->modes, m->drivers);
}

/* `values` is room for it on the host. */
static double *make_body_mode(const driving *d, const wh_body_freedom *freedom, int k, double *values) {
  const wh_space *space = d->m->space;
  for (int32_t node = space->numbering.nodes.list_start; node < space->count; node++) {
    double at[3], own[3] = {0};
    position_of(d, node, at);
    if (driver_of(d, node) >= 0 && d->m->driver[driver_of(d, node)] == freedom->driver)
      wh_body_mode(freedom->driver, freedom->axis, k, at, own);
    for (size_t x = 0; x < 3; x++) values[x * space->stride + node] = own[x];
  }
  return wh_pool_upload(d->m->pool, values, space->stride, 3 * sizeof *values, "shapes of the motion");
}

static whorl_status make_bodies(driving *d, wh_state *state) {
  wh_movement *m = d->m;
  wh_bodies_create(m->pool, state, m->drivers, m->driver, &m->bodies);
  double *values = wh_pool_host(&d->work, m->bodies.count > 0 ? m->space->stride : 0, 3 * sizeof *values,
                                "shapes of the motion");
  double **mode =
      (double **)wh_pool_host(&d->work, m->bodies.count, 2 * sizeof *mode, "shapes of the motion");
  WH_CHECK(wh_agree(m->pool->ctx, m->pool->status ? m->pool->status : d->work.status));
  int count = 0;
  for (wh_body_freedom *f = m->bodies.freedom; f < m->bodies.freedom + m->bodies.count; f++)
    for (int k = 0; k <= (f->axis == WH_ANGLE); k++)
      mode[count++] = f->mode[k] = make_body_mode(d, f, k, values);
  WH_CHECK(wh_agree(m->pool->ctx, m->pool->status));
  return m->is_model ? WHORL_OK : wh_extend_modes(m->space, m->driver_of, m->drivers, count, mode);
}

whorl_status wh_drive_nodes(wh_movement *m, wh_state *state, const wh_movement_settings *settings,
                            const double *first) {
  driving d = {.work = {.ctx = m->pool->ctx}, m, settings, first};
  whorl_status st;
  WH_TRY(list_drivers(&d));
  WH_TRY(wh_agree(d.work.ctx, check(&d)));
  WH_TRY(make_modes(&d));
  st = make_bodies(&d, state);
done:
  wh_pool_free(&d.work);
  return st;
}
