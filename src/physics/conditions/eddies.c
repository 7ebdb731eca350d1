/* The synthetic eddies of Jarrin, Benhamadouche, Laurence and Prosser (Int. J. Heat Fluid Flow 27, 2006). */
#include "config/tables.h"
#include "equation/inlet.h"
#include "equation/inputs.h"
#include "mesh/parts.h"
#include "physics/conditions/eddies.sweeps.h"
#include <string.h>

static const wh_key keys[] = {{"value", WH_FORMULA, 3, .required = true, .sees_flow = true},
                              {"stresses", WH_FORMULA, 6, .required = true, .sees_flow = true},
                              {"size", WH_FORMULA, .required = true, .sees_flow = true},
                              {"seed", WH_INTEGER, .preset = "0", RANGE(0, 1000000)},
                              {0}};

typedef struct {
  const wh_formula *formula[WH_EDDY_FORMULAS];
  wh_given given[WH_EDDY_FORMULAS];
  wh_points points;
  double *values, *means; /* on the device */
  bool has_begun;         /* in this job */
  wh_eddy_args args;
} eddies;

static whorl_status read_eddies(const wh_entry *entry, wh_condition *condition) {
  eddies *e = condition->own;
  WH_CHECK(wh_read_dirichlet_values(entry, condition));
  memcpy(e->formula + WH_EDDY_MEAN, condition->value, sizeof condition->value);
  for (int n = 0; n < 6; n++)
    e->formula[WH_EDDY_STRESS + n] = wh_reader_formula(entry->reader, wh_text_at(entry->json, "stresses", n));
  e->formula[WH_EDDY_SIZE] = wh_reader_formula(entry->reader, wh_text(entry->json, "size"));
  e->args.seed = wh_integer(entry->json, "seed");
  WH_CHECK(wh_reader_note(entry->reader, "noise(0)")); /* they vary along z as that does */
  return wh_read_inlet(entry, condition);
}

enum { SOUND, BAD_MEAN, BAD_STRESS, BAD_SIZE };

/* The stresses must have no eigenvalue below -margin, which allows for the digits of a table. */
static int fault_at(const double *values, size_t stride, double margin) {
  double v[WH_EDDY_FORMULAS];
  for (int f = 0; f < WH_EDDY_FORMULAS; f++) v[f] = values[f * stride];
  if (!isfinite(wh_dot(v + WH_EDDY_MEAN, v + WH_EDDY_MEAN))) return BAD_MEAN;
  const double *r = v + WH_EDDY_STRESS, uu = r[0] + margin;
  const double vv = r[1] + margin - r[3] / uu * r[3], vw = r[5] - r[3] / uu * r[4];
  const double ww = r[2] + margin - r[4] / uu * r[4] - vw / vv * vw;
  if (!(uu > 0 && vv > 0 && ww > 0 && isfinite(uu + vv + ww))) return BAD_STRESS;
  return v[WH_EDDY_SIZE] >= 0 && isfinite(v[WH_EDDY_SIZE]) ? SOUND : BAD_SIZE;
}

/* `values` is [formula][point], on the host. */
static whorl_status judge(wh_pool *pool, const wh_site *site, const double *values, double time) {
  static const char *const complaints[] = {
      [BAD_MEAN] = "value: is not finite",
      [BAD_STRESS] =
          "stresses: no flow has these as uu, vv, ww, uv, uw and vw, since they are not positive semidefinite,",
      [BAD_SIZE] = "size: is negative or not finite"};
  const size_t count = site->count;
  uint8_t *fault = wh_pool_host(pool, count, 1, "faults of eddies");
  WH_CHECK(wh_agree(pool->ctx, pool->status));
  double largest[2] = {DBL_MIN, 0}, at[3];
  for (size_t n = 0; n < 3 * count; n++)
    if (isfinite(values[WH_EDDY_STRESS * count + n]))
      largest[0] = fmax(largest[0], values[WH_EDDY_STRESS * count + n]);
  for (size_t n = 0; n < count; n++) largest[1] = fmax(largest[1], values[WH_EDDY_SIZE * count + n]);
  MPI_Allreduce(MPI_IN_PLACE, largest, 2, MPI_DOUBLE, MPI_MAX, pool->ctx->comm);
  for (size_t n = 0; n < count; n++) {
    fault[n] = (uint8_t)fault_at(values + n, count, 1e-4 * largest[0]);
    if (fault[n] == BAD_SIZE && fabs(values[WH_EDDY_SIZE * count + n]) < 1e-4 * largest[1]) fault[n] = SOUND;
  }
  const int first = wh_site_first_fault(site, fault, at);
  if (first != SOUND)
    return WH_SITE_FAULT(site, ".%s at (%g, %g, %g) and t = %g", complaints[first], at[0], at[1], at[2],
                         time);
  return largest[1] > 0
             ? WHORL_OK
             : WH_SITE_FAULT(site, ".size: must be positive, but is 0 all over the zone at t = %g", time);
}

/* Formulas that need the flow wait for the first step. */
static whorl_status check(const wh_site *site, double start, double end) {
  if (site->mesh->frames > 0)
    return WH_SITE_FAULT(site, ".type: %s",
                         "synthetic eddies do not repeat between periodic sides that differ by a rotation");
  const eddies *e = site->condition->own;
  const size_t count = site->count;
  for (int f = 0; f < WH_EDDY_FORMULAS; f++)
    if (wh_formula_inputs(e->formula[f]) > 0) return WHORL_OK;
  (void)start;
  wh_pool pool = {.ctx = site->mesh->ctx};
  double *values = wh_pool_host(&pool, count, WH_EDDY_FORMULAS * sizeof *values, "formulas of eddies");
  for (size_t n = 0; values && n < WH_EDDY_FORMULAS * count; n++)
    values[n] = wh_formula_value(e->formula[n / count], site->position[n % count], end);
  const whorl_status st = judge(&pool, site, values, end);
  wh_pool_free(&pool);
  return st;
}

static void describe(void *inlet, wh_archive *archive) {
  const wh_inlet *self = inlet;
  whorl_context *ctx = self->system->pool->ctx;
  double drift[3], *on_device = ((const eddies *)self->own)->args.drift;
  wh_archive_note(archive, wh_agree(ctx, whorl_copy(ctx, drift, on_device, sizeof drift)));
  wh_archive_enter(archive, "eddies %d", self->site.zone);
  if (wh_archive_reals(archive, "drift", drift, 3) && wh_archive_loads(archive))
    wh_archive_note(archive, wh_agree(ctx, whorl_copy(ctx, on_device, drift, sizeof drift)));
  wh_archive_leave(archive);
}

static whorl_status create(wh_inlet *self) {
  const wh_site *site = &self->site;
  const size_t count = site->count;
  wh_pool *pool = self->system->pool;
  eddies *e = self->own;
  wh_eddy_args *a = &e->args;
  double *position = wh_pool_host(pool, 3 * count, sizeof *position, "nodes of an inlet");
  for (size_t n = 0; position && n < 3 * count; n++) position[n] = site->position[n % count][n / count];
  a->position = wh_pool_upload(pool, position, 3 * count, sizeof *position, "nodes of an inlet");
  wh_pool_drop(pool, position);
  for (int f = 0; f < WH_EDDY_FORMULAS; f++)
    e->given[f] = wh_make_given(pool, e->formula[f], NULL, NULL, NULL, NULL);
  a->given = e->values = wh_pool_device(pool, count, WH_EDDY_FORMULAS * sizeof(double), "formulas of eddies");
  a->means = e->means = wh_pool_device(pool, WH_EDDY_SUMS, sizeof(double), "sums of an inlet");
  a->drift = wh_pool_device(pool, 3, sizeof(double), "drift of eddies");
  a->spacing = wh_pool_upload(pool, self->spacing, count, sizeof(double), "nodes of an inlet");
  a->nodes = self->args.nodes;
  a->count = count;
  a->velocity = self->supplied;
  a->axes = 3 - site->mesh->is_plane;
  a->seed = a->seed * 1024 + site->zone;
  const wh_formula *size = e->formula[WH_EDDY_SIZE];
  a->unit = wh_formula_is_constant(size) ? wh_formula_value(size, (double[3]){0}, 0) : site->width;
  memcpy(a->period, self->period, a->axes * sizeof *a->period);
  self->args.flux = e->means + WH_MEAN_FLUX;
  wh_state_part(&self->system->state, describe, self);
  WH_CHECK(wh_agree(pool->ctx, pool->status));
  for (int f = 0; f < WH_EDDY_FORMULAS; f++) WH_CHECK(wh_prepare_inputs(self->system, e->formula[f]));
  e->points = (wh_points){.position = a->position, .count = count, .stride = count};
  return wh_attach_points(self->system, site->zone, self->listed, &e->points);
}

static void warn_of_size(const wh_inlet *self, const double *size) {
  whorl_context *ctx = self->system->pool->ctx;
  double sum[2] = {0}; /* of the nodes, and of those whose eddies are widened */
  for (int32_t n = 0; n < self->owned; n++) sum[0]++, sum[1] += size[n] < self->spacing[n] / 2;
  MPI_Allreduce(MPI_IN_PLACE, sum, 2, MPI_DOUBLE, MPI_SUM, ctx->comm);
  if (sum[1] > 0.75 * sum[0])
    wh_warn(
        ctx,
        "%s.size: at %.0f%% of the inlet's nodes the mesh cannot carry eddies so small, and they are made as wide as the nodes are apart",
        self->site.condition->key, 100 * sum[1] / sum[0]);
}

/* Waits. */
static whorl_status judge_values(const wh_inlet *self, double time) {
  const eddies *e = self->own;
  const size_t count = self->site.count, bytes = WH_EDDY_FORMULAS * count * sizeof(double);
  wh_pool pool = {.ctx = self->system->pool->ctx};
  double *values = wh_pool_host(&pool, bytes, 1, "formulas of eddies");
  whorl_status st;
  WH_TRY(wh_agree(pool.ctx,
                  pool.status != WHORL_OK ? pool.status : whorl_copy(pool.ctx, values, e->values, bytes)));
  WH_TRY(judge(&pool, &self->site, values, time));
  if (self->system->steps == 0) warn_of_size(self, values + WH_EDDY_SIZE * count);
done:
  wh_pool_free(&pool);
  return st;
}

static whorl_status evaluate(wh_inlet *self, double time) {
  const wh_space *space = self->system->space;
  eddies *e = self->own;
  wh_eddy_args args = e->args;
  bool has_changed = false;
  for (int f = 0; f < WH_EDDY_FORMULAS; f++) {
    has_changed |= wh_given_is_stale(&e->given[f], time);
    wh_given_update(space->pool.ctx, &e->given[f], e->points, time, e->values + f * args.count);
  }
  if (!has_changed) return WHORL_OK;
  if (!e->has_begun || wh_is_checked(self->system)) WH_CHECK(judge_values(self, time));
  e->has_begun = true;
  args.on = wh_sweep_over(space, self->owned);
  args.on.sums = e->means;
  WH_SWEEP(space, WHORL_FLOAT64, eddy_means, args);
  wh_allreduce(space->stream, e->means, WH_EDDY_SUMS, WHORL_OP_ADD);
  return WHORL_OK;
}

/* The drift starts as if the mean had always been so, so that a restart from a file goes on with the same
 * eddies. */
static whorl_status supply(wh_inlet *self, const wh_real *earlier, double time) {
  const wh_system *system = self->system;
  (void)earlier;
  WH_CHECK(evaluate(self, time));
  wh_eddy_args args = ((const eddies *)self->own)->args;
  args.kept = system->steps > 0;
  args.elapsed = system->steps > 0 ? system->scheme.dt[0] : time;
  args.on = wh_sweep_over(system->space, 3);
  WH_SWEEP(system->space, WHORL_FLOAT64, eddy_drift, args);
  args.on = wh_sweep_over(system->space, self->site.count);
  WH_SWEEP(system->space, WHORL_FLOAT64, eddies, args);
  return WHORL_OK;
}

static const wh_supplier supplier = {check, create, supply, NULL};

const wh_condition_type wh_synthetic_eddies_condition = {.key = {"synthetic_eddies", .keys = keys},
                                                         WH_INLET_TYPE(eddies, read_eddies, supplier)};
