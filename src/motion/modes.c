#include "motion/modes.h"

#include "backend/formula.h"
#include "base/random.h"
#include "sem/vector.h"

enum { SAMPLES = 2 * WH_MOST_MODES, THOROUGH_SAMPLES = 3 };
enum { USUAL_STEPS = 4096, SHRINKING = 4 }; /* of a span */
enum { RESERVED = 2 };                      /* shapes, which serve most motions */

/* Shares of the largest value. The gap between them keeps rounding from asking for new shapes. */
static const double sampled_within = 1e-9, checked_within = 1e-7;

static whorl_status need_mode(wh_modes *m, int k) {
  if (!m->mode[k]) m->mode[k] = wh_new_vector(m->space, m->pool, WHORL_FLOAT64, 3, "shapes of the motion");
  return wh_agree(m->pool->ctx, m->pool->status);
}

whorl_status wh_modes_create(wh_modes *m, int32_t groups) {
  const wh_space *space = m->space;
  wh_pool *pool = m->pool;
  const void **formula = (const void **)wh_pool_host(pool, groups, 3 * sizeof *formula, "formulas");
  for (int32_t n = 0; formula && n < 3 * groups; n++)
    if (!m->driver[n / 3]->is_body)
      formula[n] = wh_formula_upload(pool, m->driver[n / 3]->displacement[n % 3]);
  m->args = (wh_trace_args){
      .on = wh_sweep_over(space, m->count),
      .node = m->node ? wh_pool_upload(pool, m->node, m->count, sizeof *m->node, "moving nodes") : NULL,
      .group = m->node ? wh_pool_upload(pool, m->group, m->count, sizeof *m->group, "moving nodes") : NULL,
      .formula = (const wh_formula *const *)wh_pool_upload(pool, (const void *)formula, groups,
                                                           3 * sizeof *formula, "formulas"),
      .first = space->first_position};
  for (size_t n = 0; n < 3 * (size_t)space->count; n++) m->size = fmax(m->size, fabs(m->first[n]));
  MPI_Allreduce(MPI_IN_PLACE, &m->size, 1, MPI_DOUBLE, MPI_MAX, pool->ctx->comm);
  for (int k = 0; k < RESERVED; k++) WH_CHECK(need_mode(m, k));
  return WHORL_OK;
}

/* A step that ends on a kink, such as a table's last row, must see the velocity that it has had. The margin
 * outlasts the rounding of an offset to the time. */
static double just_before(const wh_modes *m, double time) {
  return fmax(fmin(time, m->start), time - 16 * DBL_EPSILON * fabs(time) - 1e-11 * (time - m->start));
}

wh_mode_sum wh_modes_at(const wh_modes *m, double time) {
  wh_mode_sum sum = {.count = m->modes};
  const double before = just_before(m, time);
  for (int k = 0; k < m->modes; k++) {
    const struct wh_pivot *pivot = m->pivot + k;
    double course[2];
    wh_formula_course(m->driver[(int)pivot->group]->displacement[(int)pivot->axis], pivot->at, before,
                      course);
    course[0] += (time - before) * course[1];
    for (int n = 0; n < 2; n++) {
      for (int j = 0; j < k; j++) course[n] -= sum.weight[n][j] * pivot->value[j];
      sum.weight[n][k] = course[n] / pivot->value[k];
    }
    sum.mode[k] = m->mode[k];
  }
  return sum;
}

static wh_trace_args trace_at(const wh_modes *m, double time, bool is_thorough) {
  wh_trace_args args = m->args;
  args.sum = wh_modes_at(m, time);
  args.time = just_before(m, time);
  args.lag = time - args.time;
  if (!m->node && !is_thorough) args.on.first = m->space->numbering.nodes.list_start;
  return args;
}

void wh_modes_check(const wh_modes *m, double time, bool is_thorough, double *sums) {
  wh_trace_args args = trace_at(m, time, is_thorough);
  args.on.sums = sums;
  WH_SWEEP(m->space, WHORL_FLOAT64, trace, args);
}

/* Returns 0 or 1 if the displacement or its derivative is missed, and else -1. A formula may take one
 * position from another, and then has their rounding. */
static int find_miss(const wh_modes *m, const double *sums, double step, double share) {
  const double rounding = share / sampled_within * 16 * DBL_EPSILON * m->size;
  for (int n = 0; n < 2; n++) {
    const double noise = n == 0 ? rounding : step > 0 ? rounding / step : 0;
    if (!(sums[n] <= share * sums[2 + n] + noise && isfinite(sums[n]))) return n;
  }
  return -1;
}

bool wh_modes_fit(const wh_modes *m, const double sums[WH_TRACE_SUMS], double step) {
  return find_miss(m, sums, step, checked_within) < 0;
}

/* Simpson's rule misses the way by less than the velocities differ, even at a kink. */
whorl_status wh_modes_check_course(const wh_modes *m, double time, double step) {
  for (const struct wh_pivot *p = m->pivot; p < m->pivot + m->modes; p++) {
    const wh_driver *driver = m->driver[(int)p->group];
    double c[3][2];
    for (int n = 0; n < 3; n++)
      wh_formula_course(driver->displacement[(int)p->axis], p->at, time - step * n / 2, c[n]);
    const double jump = c[0][0] - c[2][0] - step * (c[0][1] + 4 * c[1][1] + c[2][1]) / 6;
    const double doubt = step * (fabs(c[0][1] - c[1][1]) + fabs(c[1][1] - c[2][1]) + 0.01 * fabs(c[1][1]));
    if (fabs(jump) > doubt + sampled_within * m->size)
      return wh_fail(
          m->pool->ctx, WHORL_ERR_INPUT,
          "%s.displacement[%d]: jumps by %.3g at (%g, %g, %g) between t = %g and %g. It must be continuous, and the steps short enough to follow it",
          driver->key, (int)p->axis, jump, p->at[0], p->at[1], p->at[2], time - step, time);
  }
  return WHORL_OK;
}

static void position_of(const wh_modes *m, int32_t node, double at[3]) {
  for (size_t x = 0; x < 3; x++) at[x] = m->first[x * m->space->count + node];
}

/* Gives the place in the newest shape of its largest value on this rank. */
static whorl_status find_pivot(wh_pool *work, const wh_modes *m, struct wh_pivot *pivot, size_t *place) {
  const size_t stride = m->space->stride;
  double *values = wh_pool_host(work, 3 * stride, sizeof *values, "shapes of the motion");
  WH_CHECK(work->status);
  WH_CHECK(whorl_copy(work->ctx, values, m->mode[m->modes], 3 * stride * sizeof *values));
  for (int32_t n = 0; n < m->count; n++)
    for (int x = 0; x < 3; x++) {
      const int32_t node = m->node ? m->node[n] : n;
      if (!(fabs(values[x * stride + node]) > fabs(pivot->value[m->modes]))) continue;
      *place = x * stride + node;
      pivot->value[m->modes] = values[*place];
      pivot->group = m->node ? m->group[n] : 0;
      pivot->axis = x;
      position_of(m, node, pivot->at);
    }
  for (int k = 0; k < m->modes; k++)
    WH_CHECK(whorl_copy(work->ctx, pivot->value + k, m->mode[k] + *place, sizeof(double)));
  return WHORL_OK;
}

static whorl_status add_mode(wh_modes *m, double time, int missed) {
  const wh_space wide = wh_in_fp64(m->space, NULL);
  whorl_context *ctx = m->pool->ctx;
  WH_CHECK(need_mode(m, m->modes));
  wh_trace_args args = trace_at(m, time, true);
  args.kept = missed;
  args.rest = m->mode[m->modes];
  wh_zero_vector(&wide, 3, (wh_real *)args.rest);
  WH_SWEEP(&wide, WHORL_FLOAT64, trace, args);
  struct wh_pivot *pivot = m->pivot + m->modes;
  *pivot = (struct wh_pivot){0};
  wh_pool work = {.ctx = ctx};
  const whorl_status st = find_pivot(&work, m, pivot, &(size_t){0});
  wh_pool_free(&work);
  WH_CHECK(wh_agree(ctx, st));
  struct {
    double value;
    int rank;
  } largest = {fabs(pivot->value[m->modes]), ctx->rank};
  MPI_Allreduce(MPI_IN_PLACE, &largest, 1, MPI_DOUBLE_INT, MPI_MAXLOC, ctx->comm);
  MPI_Bcast(pivot, sizeof *pivot, MPI_BYTE, largest.rank, ctx->comm);
  m->modes++;
  return WHORL_OK;
}

static whorl_status name_bad_value(const wh_modes *m, double time) {
  for (int32_t n = 0; n < m->count; n++) {
    const wh_driver *driver = m->driver[m->node ? m->group[n] : 0];
    double at[3], course[2];
    position_of(m, m->node ? m->node[n] : n, at);
    for (int x = 0; x < 3; x++) {
      wh_formula_course(driver->displacement[x], at, just_before(m, time), course);
      if (!isfinite(course[0] + course[1]))
        return wh_fail(m->pool->ctx, WHORL_ERR_INPUT,
                       "%s.displacement[%d]: is not finite at (%g, %g, %g) and t = %g", driver->key, x, at[0],
                       at[1], at[2], time);
    }
  }
  return WHORL_OK;
}

/* Adds the shapes that this time needs, or clears `fits`. A later time may lie beyond the run, where the
 * formulas need have no value. */
static whorl_status take_sample(wh_modes *m, double time, bool is_thorough, bool *fits) {
  const wh_space *space = m->space;
  for (int added = 0; added < 2; added++) {
    wh_modes_check(m, time, is_thorough, space->sums);
    wh_allreduce(space->stream, space->sums, WH_TRACE_SUMS, WHORL_OP_MAX);
    WH_CHECK(wh_agree(m->pool->ctx, wh_read_sums(space, WH_TRACE_SUMS)));
    if (!(space->host_sums[2] + space->host_sums[3] < 1e100))
      return time == m->plan.time ? wh_agree(m->pool->ctx, name_bad_value(m, time)) : WHORL_OK;
    const int missed = find_miss(m, space->host_sums, m->plan.step, sampled_within);
    if (missed < 0) return WHORL_OK;
    if (m->modes == WH_MOST_MODES) {
      *fits = false;
      return WHORL_OK;
    }
    WH_CHECK(add_mode(m, time, missed));
  }
  return WHORL_OK;
}

/* The present comes last: early in a motion it differs little from rest, and would give a noisy shape. */
static whorl_status sample_span(wh_modes *m, bool *fits) {
  m->modes = 0;
  *fits = true;
  for (int n = 0; n < SAMPLES && *fits && m->plan.span > 0; n++)
    WH_CHECK(
        take_sample(m, m->plan.time + m->plan.span * (1 + wh_random(n)) / 2, n < THOROUGH_SAMPLES, fits));
  return *fits ? take_sample(m, m->plan.time, true, fits) : WHORL_OK;
}

whorl_status wh_modes_follow(wh_modes *m, wh_mode_plan plan) {
  m->plan = plan;
  for (bool fits;;) {
    WH_CHECK(sample_span(m, &fits));
    if (fits) return WHORL_OK;
    m->plan.is_tight = 1;
    m->plan.span = plan.step == 0 || m->plan.span < SHRINKING * plan.step ? 0 : m->plan.span / SHRINKING;
  }
}

/* No span depends on the end of the run, so a run that is extended has the same bits. A rigid motion shows
 * its shapes at any times, whatever their unit. */
whorl_status wh_modes_foresee(wh_modes *m, double time) {
  return wh_modes_follow(m, (wh_mode_plan){time, 100, 0, 0});
}

whorl_status wh_modes_renew(wh_modes *m, double time, double step) {
  if (m->plan.step == 0) m->plan = (wh_mode_plan){0};
  const double grown = SHRINKING * fmax(m->plan.span, step);
  return wh_modes_follow(
      m, (wh_mode_plan){time, m->plan.is_tight != 0 ? grown : fmax(grown, USUAL_STEPS * step), step, 0});
}
