/* Writes averages that are no profile. They come to the host as [moment][place], where a place is a node of
 * an element, or a bin on rank 0. */
#include "sem/assemble.h"
#include "sim/components/budget.h"

static const wh_central_moment *const stress = wh_central_moments + 5;

/* Collective. A vector, or its means in the bins. */
static whorl_status read_vector(const wh_space *space, wh_averages *a, const double *vector, size_t length,
                                double *values) {
  if (a->kept == 3)
    return wh_agree(space->pool.ctx, wh_read_elementwise(space, (const wh_real *)vector, 0, values));
  const wh_moments of = wh_plain_values(vector);
  WH_CHECK(wh_bins_sum(&a->bins, &of));
  for (size_t n = 0; n < length; n++) values[n] = a->bins.host_sums[n] / a->bins.weight[n];
  return WHORL_OK;
}

static whorl_status read_group(const wh_space *space, wh_averages *a, const wh_moment_group *group,
                               size_t length, double *means) {
  for (int m = group->first; m < group->first + wh_moment_count(group->set); m++) {
    WH_CHECK(read_vector(space, a, a->sums + m * space->stride, length, means + m * length));
    for (size_t n = 0; n < length && m >= group->first + group->means; n++)
      means[m * length + n] /= a->weight;
  }
  return WHORL_OK;
}

/* Adds a multiple of the last sums of the bins, from one moment up to another, to as many rows. */
static void add_bins(const wh_bins *bins, int from, int count, double scale, size_t length, double *rows) {
  for (int m = from; m < count; m++, rows += length)
    for (size_t bin = 0; bin < length; bin++)
      rows[bin] += scale * bins->host_sums[bin * count + m] / bins->weight[bin];
}

/* Collective. Along a line, the means of its nodes scatter too, which adds to their own covariances. */
static whorl_status add_scatter(const wh_space *space, wh_averages *a, const wh_moment_group *group,
                                size_t length, double *means) {
  wh_moments of = {.set = group->set};
  for (int n = 0; n < WH_MOMENT_INPUTS; n++) of.in[n] = a->sums + a->mean[group->origin[n]] * space->stride;
  WH_CHECK(wh_averages_find_origin(a, group, &of));
  WH_CHECK(wh_averages_sum_about(a, group, of));
  add_bins(&a->bins, group->means, wh_moment_count(of.set), 1, length,
           means + (group->first + group->means) * length);
  return WHORL_OK;
}

/* Collective. These add a multiple of the stresses of one velocity to the rates. The first needs the origins
 * that add_scatter leaves, and the second room for three more rows. */
static whorl_status add_end_in_bins(const wh_space *space, wh_averages *a, const double *velocity,
                                    double scale, size_t length, double *means) {
  wh_moments of = wh_plain_values(velocity);
  of.set = WH_FLUID_BASIC;
  for (int n = 0; n < 3; n++) of.in[n] = velocity + n * space->stride;
  WH_CHECK(wh_averages_sum_about(a, a->group, of));
  const int count = wh_moment_count(of.set);
  add_bins(&a->bins, count - WH_STRESSES, count, scale, length, means + a->moments * length);
  return WHORL_OK;
}

static whorl_status add_end_at_nodes(const wh_space *space, wh_averages *a, const double *velocity,
                                     double scale, size_t length, double *means) {
  double *rates = means + a->moments * length, *part = rates + WH_STRESSES * length;
  for (int i = 0; i < 3; i++) {
    WH_CHECK(read_vector(space, a, velocity + i * space->stride, length, part + i * length));
    for (size_t n = 0; n < length; n++) part[i * length + n] -= means[a->mean[i] * length + n];
  }
  for (int m = 0; m < WH_STRESSES; m++) {
    const double *first = part + (stress[m].of[0] - a->mean[0]) * length,
                 *second = part + (stress[m].of[1] - a->mean[0]) * length;
    for (size_t n = 0; n < length; n++) rates[m * length + n] += scale * first[n] * second[n];
  }
  return WHORL_OK;
}

/* Collective. Replaces the budget's moments by its terms. */
static whorl_status find_budget(wh_component *self, wh_averages *a, size_t length, double *means) {
  const wh_space *space = wh_fields_space(self->fields);
  for (int end = 0; end < 2; end++) {
    const double scale = (2 * end - 1) * wh_averages_per_span(a);
    WH_CHECK(
        (a->kept == 2 ? add_end_in_bins : add_end_at_nodes)(space, a, a->ends[end], scale, length, means));
  }
  const int plain = wh_averages_plain_moments(a);
#pragma omp parallel for schedule(static)
  for (size_t n = 0; n < length; n++) {
    double row[WH_MAX_SERIES_FIELDS], terms[WH_BUDGET_VALUES];
    for (int m = 0; m < a->moments + WH_STRESSES; m++) row[m] = means[m * length + n];
    wh_budget_of(self, a, row, terms);
    for (int m = 0; m < WH_BUDGET_VALUES; m++) means[(plain + m) * length + n] = terms[m];
  }
  return WHORL_OK;
}

whorl_status wh_averages_write_fields(wh_component *self, wh_averages *a, const whorl_progress *now) {
  const wh_space *space = wh_fields_space(self->fields);
  const size_t nq = space->reference.nq;
  const size_t length = a->kept == 3           ? nq * nq * nq * self->mesh->count
                        : self->ctx->rank == 0 ? (size_t)a->bins.count
                                               : 0;
  const int rows = a->moments + (a->budget ? WH_STRESSES + 3 : 0);
  const int count = wh_averages_plain_moments(a) + (a->budget ? WH_BUDGET_VALUES : 0);
  wh_pool work = {.ctx = self->ctx};
  double *means = wh_pool_host(&work, length, rows * sizeof *means, "means");
  whorl_status st;
  WH_TRY(wh_agree(self->ctx, work.status));
  for (const wh_moment_group *group = a->group; group < a->group + a->group_count; group++) {
    WH_TRY(read_group(space, a, group, length, means));
    if (a->central && a->kept == 2) WH_TRY(add_scatter(space, a, group, length, means));
  }
  if (a->budget) WH_TRY(find_budget(self, a, length, means));
  st = a->kept == 3 ? wh_series_write(self, &a->series, now, count, means)
                    : wh_series_write_2d(self, &a->series, now, count, length, a->position, means);
done:
  wh_pool_free(&work);
  return st;
}
