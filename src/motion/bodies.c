#include "motion/bodies.h"

#include "mesh/parts.h"
#include <lapacke.h>
#include <string.h>

/* Too little virtual mass is unstable, and too much only costs accuracy. */
static const double margin = 1.1;

#define GROUP "body%d %s"
static const char *const names[WH_BODY_FREEDOMS] = {"x", "y", "z", "rotation"};

void wh_body_recall(wh_archive *archive, wh_driver *driver) {
  for (int axis = 0; axis < WH_BODY_FREEDOMS; axis++) {
    double levels[3];
    if (!driver->freedom[axis].is_free) continue;
    wh_archive_enter(archive, GROUP, driver->number, names[axis]);
    if (wh_archive_reals(archive, "position", levels, 3)) driver->freedom[axis].position = levels[0];
    if (wh_archive_reals(archive, "velocity", levels, 3)) driver->freedom[axis].velocity = levels[0];
    wh_archive_leave(archive);
  }
}

static void add_freedom(wh_state *state, const wh_driver *driver, int axis, wh_bodies *b) {
  wh_body_freedom *f = b->freedom + b->count++;
  *f = (wh_body_freedom){driver, axis,
                         .history = {{driver->freedom[axis].position}, {driver->freedom[axis].velocity}}};
  wh_state_enter(state, GROUP, driver->number, names[axis]);
  wh_state_reals(state, "position", f->history.position, 3);
  wh_state_reals(state, "velocity", f->history.velocity, 3);
  wh_state_reals(state, "acceleration", f->history.acceleration, 3);
  wh_state_reals(state, "force", f->history.force, 3);
  wh_state_leave(state);
}

void wh_bodies_create(wh_pool *pool, wh_state *state, int32_t count, const wh_driver *const *driver,
                      wh_bodies *b) {
  *b = (wh_bodies){.freedom = wh_pool_host(pool, count, WH_BODY_FREEDOMS * sizeof *b->freedom, "bodies")};
  for (int32_t n = 0; b->freedom && n < WH_BODY_FREEDOMS * count; n++)
    if (driver[n / WH_BODY_FREEDOMS]->freedom[n % WH_BODY_FREEDOMS].is_free)
      add_freedom(state, driver[n / WH_BODY_FREEDOMS], n % WH_BODY_FREEDOMS, b);
  if (b->count == 0) return;
  b->virtual_mass = wh_pool_host(pool, b->count, b->count * sizeof(double), "bodies");
  b->friction = wh_pool_host(pool, b->count, sizeof(double), "bodies");
  b->work = wh_pool_host(pool, b->count + 1, b->count * sizeof(double), "bodies");
  wh_state_reals(state, "virtual_mass", b->virtual_mass, b->count * b->count);
  wh_state_reals(state, "friction", b->friction, b->count);
}

void wh_body_mode(const wh_driver *driver, int axis, int mode, const double at[3], double displacement[3]) {
  double arm[3];
  for (int x = 0; x < 3; x++) arm[x] = at[x] - driver->centre[x];
  for (int x = 0; x < 3; x++)
    displacement[x] = axis == WH_ANGLE ? arm[x] - wh_dot(arm, driver->axis) * driver->axis[x] : x == axis;
  if (axis == WH_ANGLE && mode == 0) wh_cross(driver->axis, arm, displacement);
}

wh_mode_sum wh_body_sum(const wh_body_freedom *f, double velocity) {
  const double q = f->history.position[0];
  if (f->axis != WH_ANGLE) return (wh_mode_sum){1, {f->mode[0]}, {{q}, {velocity}}};
  return (wh_mode_sum){
      2, {f->mode[0], f->mode[1]}, {{sin(q), cos(q) - 1}, {velocity * cos(q), -velocity * sin(q)}}};
}

wh_swing wh_body_swing(const wh_bodies *b, int32_t i) {
  const wh_freedom *given = &b->freedom[i].driver->freedom[b->freedom[i].axis];
  const double inertia = given->inertia + b->virtual_mass[i * b->count + i],
               decay = given->damping / (2 * inertia);
  return (wh_swing){sqrt(fmax(given->stiffness / inertia - decay * decay, 0)), decay};
}

static void move_levels(wh_bodies *b, int from) {
  for (int32_t i = 0; i < b->count; i++) {
    wh_body_history *h = &b->freedom[i].history;
    double *const all[] = {h->position, h->velocity, h->acceleration, h->force};
    for (int n = 0; n < 4; n++) memmove(all[n] + 1 - from, all[n] + from, 3 * sizeof(double));
  }
}

void wh_bodies_undo(wh_bodies *b) { move_levels(b, 1); }

static double past(const double weight[3], const double level[4]) { return wh_dot(weight, level + 1); }

static double virtual_mass(const wh_bodies *b, int32_t i, int32_t j, double dt) {
  return margin * b->virtual_mass[i * b->count + j] + (i == j ? b->friction[i] * sqrt(dt) : 0);
}

/* The unknown is the acceleration: the velocity is (that + its past) / rate, and the position likewise. */
bool wh_bodies_advance(wh_bodies *b, const wh_body_step *s) {
  const int32_t n = b->count;
  double *matrix = b->work, *known = matrix + n * n;
  move_levels(b, 0);
  b->has_light_one = false;
  for (int32_t i = 0; i < n; i++) {
    const wh_freedom *given = &b->freedom[i].driver->freedom[b->freedom[i].axis];
    const wh_body_history *h = &b->freedom[i].history;
    const double velocity = past(s->bdf, h->velocity) / s->rate,
                 position = (velocity + past(s->bdf, h->position)) / s->rate;
    const double lack = 3 * b->friction[i] / sqrt(s->dt) -
                        0.04 * (given->inertia + b->virtual_mass[i * n + i]) / s->dt,
                 drag = s->ext[0] != 0 ? fmax(0, lack) : 0;
    b->has_light_one |= drag > b->friction[i] / sqrt(s->dt);
    known[i] = drag * (past(s->ext, h->velocity) - velocity) +
               wh_formula_value(given->force, (double[3]){0}, s->time) + past(s->ext, h->force) -
               given->damping * velocity - given->stiffness * position;
    for (int32_t j = 0; j < n; j++) {
      matrix[i * n + j] = virtual_mass(b, i, j, s->dt);
      known[i] += matrix[i * n + j] * past(s->ext, b->freedom[j].history.acceleration);
    }
    matrix[i * n + i] += given->inertia + (drag + given->damping + given->stiffness / s->rate) / s->rate;
  }
  bool is_finite = n == 0 || LAPACKE_dposv_work(LAPACK_COL_MAJOR, 'U', n, 1, matrix, n, known, n) == 0;
  for (int32_t i = 0; i < n; i++) {
    wh_body_history *h = &b->freedom[i].history;
    h->acceleration[0] = known[i];
    h->velocity[0] = (known[i] + past(s->bdf, h->velocity)) / s->rate;
    h->position[0] = (h->velocity[0] + past(s->bdf, h->position)) / s->rate;
    is_finite &= isfinite(h->position[0]) != 0;
  }
  return is_finite;
}
