#include "sim/signals.h"

#include "base/random.h"
#include <math.h>
#include <stdio.h>

enum { SCANNED = 20000 }; /* times in a run; a pulse that fits between two may go unseen */

static double value_at(const wh_signal *s, const double position[3], double time) {
  double course[2];
  if (!s->is_rate) return wh_formula_guess(s->formula, position, time, s->guess);
  wh_formula_course(s->formula, position, time, course);
  return course[1];
}

static double value_of(const wh_signal *s, int point, double time) {
  if (!s->formula) return time >= s->window[0] && time <= s->window[1];
  return value_at(s, s->point[point], fmax(s->window[0], fmin(time, s->window[1])));
}

static double span_of(const wh_case *c) { return c->clock.end - c->clock.start; }

/* At uneven intervals, so that no period hides between them. */
static double scanned_time(const wh_case *c, int n, int count) {
  return c->clock.start + span_of(c) * (n + 0.5 + 0.5 * wh_random(n)) / count;
}

typedef struct {
  double change, lot; /* the lot breaks ties */
  double position[3];
} candidate;

static void consider(const wh_case *c, const wh_signal *s, const double position[3], uint64_t key,
                     candidate *best) {
  double before = value_at(s, position, scanned_time(c, 0, WH_SIGNAL_POINTS + 1));
  for (int n = 0; n < WH_SIGNAL_POINTS; n++) {
    const double now = value_at(s, position, scanned_time(c, n + 1, WH_SIGNAL_POINTS + 1));
    const candidate here = {
        fabs(now - before), wh_random(key * WH_SIGNAL_POINTS + n), {position[0], position[1], position[2]}};
    if (here.change > best[n].change || (here.change == best[n].change && here.lot > best[n].lot))
      best[n] = here;
    before = now;
  }
}

/* For each of some intervals of time, takes the point of the zone, or else of the volume, at which the
 * formula changes most. Small meshes are searched more finely. */
static void choose_points(const wh_case *c, const wh_mesh *mesh, int32_t zone, wh_signal *s) {
  const int nq = mesh->entities[3] < 2000 ? 5 : zone != WH_NO_ZONE ? 4 : 2, nodes = nq * nq * nq;
  candidate best[WH_SIGNAL_POINTS];
  for (int n = 0; n < WH_SIGNAL_POINTS; n++) best[n] = (candidate){.change = -1};
  for (int32_t e = 0; e < mesh->count; e++)
    for (int face = 0; face < (zone == WH_NO_ZONE ? 1 : 6); face++) {
      if (zone != WH_NO_ZONE && mesh->element[e].zone[face] != zone) continue;
      const int stride[3] = {1, nq, nq * nq};
      double xyz[3 * WH_MAX_NODES];
      wh_mesh_nodes(mesh, e, nq, xyz);
      for (int n = 0; n < nq * nq * wh_layers(mesh, nq); n++)
        if (zone == WH_NO_ZONE || n / stride[face / 2] % nq == face % 2 * (nq - 1))
          consider(c, s, (double[]){xyz[n], xyz[nodes + n], xyz[2 * nodes + n]},
                   mesh->element[e].id * nodes + n, best);
    }
  for (int n = 0; n < WH_SIGNAL_POINTS; n++) {
    double most;
    MPI_Allreduce(&best[n].change, &most, 1, MPI_DOUBLE, MPI_MAX, c->ctx->comm);
    struct {
      double lot;
      int rank;
    } winner = {best[n].change == most ? best[n].lot : -2, c->ctx->rank};
    MPI_Allreduce(MPI_IN_PLACE, &winner, 1, MPI_DOUBLE_INT, MPI_MAXLOC, c->ctx->comm);
    MPI_Bcast(best[n].position, 3, MPI_DOUBLE, winner.rank, c->ctx->comm);
    for (int d = 0; d < 3; d++) s->point[n][d] = best[n].position[d];
  }
  s->points = WH_SIGNAL_POINTS;
}

static void find_range(const wh_case *c, wh_signal *s) {
  for (int p = 0; p < s->points; p++) {
    double low = INFINITY, high = -INFINITY;
    for (int n = 0; n < SCANNED; n++) {
      const double value = value_of(s, p, scanned_time(c, n, SCANNED));
      if (isfinite(value)) low = fmin(low, value), high = fmax(high, value);
    }
    s->range = fmax(s->range, high - low);
    s->largest = fmax(s->largest, fmax(high, -low));
  }
}

typedef struct {
  wh_case *c;
  const wh_mesh *mesh;
  wh_signals *signals; /* with no array, they are only counted */
} collector;

static void add_one(const collector *k, wh_signal s, int32_t zone) {
  wh_signal *to = k->signals->signal ? &k->signals->signal[k->signals->count] : NULL;
  k->signals->count++;
  if (!to) return;
  *to = s;
  to->points = 1;
  if (wh_formula_uses_position(s.formula)) choose_points(k->c, k->mesh, zone, to);
  find_range(k->c, to);
  k->signals->count -= !(to->range > 1e-9 * to->largest);
}

/* A factor that depends on the fields may hide a signal at some of their values, so several are tried. */
static void add(const collector *k, wh_signal s, int32_t zone, int count, const wh_formula *const *formula) {
  static const double guess[] = {0.37, -3.1, 57, 330, 2900};
  for (int n = 0; n < count; n++) {
    if (!formula[n] || !wh_formula_uses_time(formula[n])) continue;
    const bool sees_flow = wh_formula_uses_fields(formula[n]);
    wh_signal own = s;
    own.formula = formula[n];
    if (sees_flow) own.field = -1;
    for (size_t g = 0; g < (sees_flow ? sizeof guess / sizeof *guess : 1); g++) {
      own.guess = guess[g];
      add_one(k, own, zone);
    }
  }
}

static void add_boundary(const collector *k, const char *what, wh_flow_field field, int32_t zone, int count,
                         const wh_formula *const *formula) {
  wh_signal s = {.window = {-INFINITY, INFINITY}, .field = field};
  snprintf(s.name, sizeof s.name, "%.50s on zone %.90s", what,
           wh_describe_zones(k->mesh->zone + zone, 1).text);
  add(k, s, zone, count, formula);
}

static void add_sources(const collector *k, const char *field, const wh_equation_settings *eq) {
  for (const wh_source *from = eq->source; from < eq->source + eq->source_count; from++) {
    wh_signal s = {.window = {from->start_time, from->end_time}, .field = -1};
    snprintf(s.name, sizeof s.name, "a source term of %.100s", field);
    add(k, s, WH_NO_ZONE, 3, from->value);
    add(k, s, WH_NO_ZONE, 1, &from->rate);
    s.is_random = true;
    add(k, s, WH_NO_ZONE, 1, &from->pace);
    if (from->start_time <= k->c->clock.start && from->end_time >= k->c->clock.end) continue;
    s.points = 1;
    s.range = 1;
    if (k->signals->signal) k->signals->signal[k->signals->count] = s;
    k->signals->count++;
  }
}

static void add_solids(const collector *k, const wh_equation_settings *eq) {
  for (const wh_solid *solid = eq->solid; solid - eq->solid < eq->solid_count; solid++) {
    wh_signal s = {.window = {-INFINITY, INFINITY}, .field = -1};
    snprintf(s.name, sizeof s.name, "%.100s", solid->key);
    add(k, s, WH_NO_ZONE, WH_SOLID_FORMULAS, solid->formula);
  }
}

static void add_properties(const collector *k, const wh_equation_settings *eq, bool is_velocity) {
  const wh_formula *const formula[] = {eq->varying_conductivity,
                                       is_velocity ? k->c->flow.density : eq->varying_capacity};
  for (int n = 0; n < 2; n++) {
    wh_signal s = {.window = {-INFINITY, INFINITY}, .field = -1};
    if (formula[n]) snprintf(s.name, sizeof s.name, "%.100s", wh_formula_key(formula[n]));
    add(k, s, WH_NO_ZONE, 1, formula + n);
  }
}

static void add_equation(const collector *k, const wh_equation_settings *eq, wh_flow_field field) {
  const bool is_velocity = field == WH_FIELD_U;
  char what[64] = "the velocity";
  add_properties(k, eq, is_velocity);
  if (eq->frozen) return;
  if (!is_velocity) snprintf(what, sizeof what, "the scalar \"%.36s\"", eq->name);
  const collector *all = eq->solid_count > 0 ? &(collector){k->c, k->mesh->whole, k->signals} : k;
  for (int32_t zone = 0; zone < all->mesh->zone_count; zone++) {
    const wh_condition *b = &(eq->solid_count > 0 ? eq->whole_boundary : eq->boundary)[zone];
    add_boundary(all, what, field, zone, 3, b->value);
    add_boundary(all, what, field, zone, 1, &b->bulk);
    add_boundary(all, "the pressure", -1, zone, 1, &b->pressure);
    add_boundary(all, is_velocity ? "the shear stress" : what, -1, zone, 3, b->flux);
    add_boundary(all, what, -1, zone, 1, &b->transfer);
  }
  add_solids(all, eq);
  add_sources(k, what, eq);
}

/* Bodies are pushed by the changes of a wall's velocity. */
static void add_driver(const collector *k, const wh_driver *driver, int32_t zone) {
  wh_signal s = {.window = {-INFINITY, INFINITY}, .field = -1};
  if (!driver) return;
  snprintf(s.name, sizeof s.name, "%.100s", driver->key);
  add(k, s, zone, 3, driver->displacement);
  for (int n = 0; n < WH_BODY_FREEDOMS; n++) add(k, s, zone, 1, &driver->freedom[n].force);
  s.is_rate = true;
  if (wh_case_body(k->c, 0)) add(k, s, zone, 3, driver->displacement);
}

static void collect(const collector *k) {
  const wh_flow_settings *flow = &k->c->flow;
  k->signals->count = 0;
  add_equation(k, &flow->velocity, WH_FIELD_U);
  add_driver(k, flow->motion.everywhere, WH_NO_ZONE);
  for (int32_t zone = 0; zone < k->mesh->zone_count; zone++)
    add_driver(k, wh_driver_of(&flow->velocity.boundary[zone]), zone);
  for (int32_t n = 0; n < flow->scalar_count; n++) add_equation(k, &flow->scalar[n], WH_FIRST_SCALAR + n);
}

/* Over a step, as shares of the range: the change, the most by which the signal leaves the chord, and the
 * most by which it passes both ends. */
typedef struct {
  double change, bow, overshoot;
} course;

static course follow(const wh_case *c, const wh_signal *s, double time, double dt) {
  const int parts = (int)fmax(5, ceil(dt / span_of(c) * SCANNED));
  course k = {0};
  for (int p = 0; p < s->points; p++) {
    const double from = value_of(s, p, time), to = value_of(s, p, time + dt);
    if (!isfinite(from + to)) continue;
    k.change = fmax(k.change, fabs(to - from) / s->range);
    for (int n = 1; n < parts; n++) {
      const double share = (n + 0.3 * wh_random(n)) / parts, value = value_of(s, p, time + share * dt);
      k.bow = fmax(k.bow, fabs(value - from - share * (to - from)) / s->range);
      k.overshoot = fmax(k.overshoot, fmax(value - fmax(from, to), fmin(from, to) - value) / s->range);
    }
  }
  if (!s->formula && s->window[0] > time && s->window[1] < time + dt) k.bow = k.overshoot = 1;
  return k;
}

/* A sine overshoots by 6% of its range at 6 steps a period. A jump or a steep ramp does not, and a slight
 * ripple does no harm. The steps are also tried half a step later, in case they end just on the crests. */
static void check_fixed_step(const wh_case *c, const wh_signal *s) {
  const double dt = c->clock.fixed_step, halves = 2 * span_of(c) / dt;
  const int tried = (int)fmin(fmax(halves - 1, 1), SCANNED / 2.0);
  for (int n = 0; n < tried; n++) {
    const double time = c->clock.start + floor(n * fmax(1, (halves - 1) / tried)) * dt / 2;
    if (follow(c, s, time, fmin(dt, c->clock.end - time)).overshoot <
        fmax(0.06, 1e-3 * s->largest / s->range))
      continue;
    wh_warn(
        c->ctx,
        "%s: case.time.timestep: %g is too long for %s, which rises and falls within a step near time %g; shorten it, or leave it out",
        c->path, dt, s->name, time + dt / 2);
    return;
  }
}

/* Whether samples at the usual number of fixed steps follow it worse than 12 a period would a sine. */
static bool outruns_samples(const wh_case *c, const wh_signal *s) {
  const double gap = fmin(WH_STEPS_A_SAMPLE * c->clock.fixed_step, span_of(c));
  const int tried = (int)fmin(ceil(2 * span_of(c) / gap), SCANNED / 2.0);
  for (int n = 0; n < tried; n++)
    if (follow(c, s, fmin(scanned_time(c, n, tried), c->clock.end - gap), gap).bow >
        fmax(0.017, 1e-3 * s->largest / s->range))
      return true;
  return false;
}

/* The last time at which it is off its final value by a fiftieth of its size. */
static double settling_time(const wh_case *c, const wh_signal *s) {
  for (int n = SCANNED - 1; n >= 0 && s->formula && !s->is_random; n--)
    for (int p = 0; p < s->points; p++)
      if (fabs(value_of(s, p, scanned_time(c, n, SCANNED)) - value_of(s, p, c->clock.end)) >
          0.02 * s->largest)
        return scanned_time(c, n + 1, SCANNED);
  return -INFINITY;
}

whorl_status wh_signals_create(wh_case *c, const wh_mesh *mesh, wh_signals *signals) {
  const collector k = {c, mesh, signals};
  *signals = (wh_signals){.c = c};
  if (span_of(c) == 0) return WHORL_OK;
  collect(&k);
  signals->signal =
      wh_pool_host(&c->pool, signals->count, sizeof *signals->signal, "inputs that vary in time");
  WH_CHECK(wh_agree(c->ctx, c->pool.status));
  collect(&k);
  for (const wh_signal *s = signals->signal; s - signals->signal < signals->count; s++) {
    if (c->clock.fixed_step > 0) check_fixed_step(c, s);
    if (c->clock.fixed_step == 0 || outruns_samples(c, s))
      c->driven_until = fmax(c->driven_until, settling_time(c, s));
  }
  return WHORL_OK;
}

/* A sine changes by up to angle / 2 of its range, and leaves the chord by angle^2 / 16. */
const wh_signal *wh_signal_too_fast(const wh_signals *signals, double time, double dt, double angle) {
  for (const wh_signal *s = signals->signal; s < signals->signal + signals->count; s++) {
    const course k = follow(signals->c, s, time, dt);
    if (k.change > angle / 2 || k.bow > angle * angle / 16) return s;
  }
  return NULL;
}

double wh_signals_largest(const wh_signals *signals, wh_flow_field field) {
  double largest = 0;
  for (const wh_signal *s = signals->signal; s < signals->signal + signals->count; s++)
    if (s->field == field) largest = fmax(largest, s->largest);
  return largest;
}
