#include "sim/components/averages.h"

#include "results/layers.h"
#include "sem/vector.h"
#include "sim/sampling.h"
#include "sim/solid_fields.h"
#include <math.h>
#include <string.h>

enum { MAX_STATION_POINTS = 1 << 27 };
enum { P, U, V, W, S = 11 };

const wh_central_moment wh_central_moments[] = {
    {.name = "p"},        {.name = "u"},        {.name = "v"},        {.name = "w"},
    {"pp", true, {P, P}}, {"uu", true, {U, U}}, {"vv", true, {V, V}}, {"ww", true, {W, W}},
    {"uv", true, {U, V}}, {"uw", true, {U, W}}, {"vw", true, {V, W}}, {.name = "s"},
    {"us", true, {U, S}}, {"vs", true, {V, S}}, {"ws", true, {W, S}}, {"ss", true, {S, S}}};

/* The inputs whose means a set begins with: from the first up to the second. */
static const int own_inputs[][2] = {[WH_FLUID_BASIC] = {WH_IN_U, WH_IN_S},
                                    [WH_SCALAR_BASIC] = {WH_IN_S, WH_IN_GRAD_U},
                                    [WH_WITH_GRADIENT] = {WH_IN_GRAD_U, WH_IN_F},
                                    [WH_WITH_VECTOR] = {WH_IN_F, WH_MOMENT_INPUTS},
                                    [WH_PRODUCT_SLOPES] = {0, 0}};

/* Each input that is not the group's own takes the origin that it has in an earlier group. */
static void number_means(wh_averages *a, wh_moment_group *group) {
  const int *own = own_inputs[group->set];
  if (group > a->group) memcpy(group->origin, group[-1].origin, sizeof group->origin);
  group->means = own[1] - own[0];
  for (int n = own[0]; n < own[1]; n++) {
    group->origin[n] = a->mean_count;
    a->mean[a->mean_count++] = group->first + (group->set == WH_FLUID_BASIC ? (n + 1) % 4 : n - own[0]);
  }
}

static wh_moment_group *new_group(wh_averages *a, wh_moment_set set) {
  wh_moment_group *group = a->group + a->group_count++;
  *group = (wh_moment_group){.set = set, .first = a->moments};
  a->moments += wh_moment_count(set);
  if (a->central) number_means(a, group);
  return group;
}

/* Round an axis, that comes first in every vector. */
void wh_averages_add_inputs(wh_averages *a, wh_moment_set set, wh_field *const input[WH_MOMENT_INPUTS]) {
  wh_field **to = new_group(a, set)->input;
  const int first = a->around ? a->rings.axis : 0;
  to[WH_IN_P] = input[WH_IN_P];
  to[WH_IN_S] = input[WH_IN_S];
  for (int n = 0; n < 3; n++) {
    const int from = (first + n) % 3;
    to[WH_IN_U + n] = input[WH_IN_U + from];
    to[WH_IN_F + n] = input[WH_IN_F + from];
    for (int k = 0; k < 3; k++)
      to[WH_IN_GRAD_U + 3 * n + k] = input[WH_IN_GRAD_U + 3 * from + (first + k) % 3];
  }
}

whorl_status wh_averages_add_set(wh_component *self, wh_averages *a, wh_moment_set set, const char *scalar) {
  wh_field *input[WH_MOMENT_INPUTS] = {0};
  for (int n = 0; n < WH_IN_S; n++)
    WH_CHECK(wh_fields_find(self->fields, "type", wh_flow_field_name(self->flow, n), input + n));
  if (scalar) WH_CHECK(wh_fields_find(self->fields, "field", scalar, input + WH_IN_S));
  if (set == WH_FLUID_GRADIENTS || set == WH_SCALAR_GRADIENTS) {
    for (int n = 0; n < 9; n++) input[WH_IN_GRAD_U + n] = wh_field_slope(input[n / 3], n % 3);
    for (int n = 0; n < 3; n++) input[WH_IN_GRAD_S + n] = wh_field_slope(input[WH_IN_S], n);
  }
  wh_averages_add_inputs(a, set, input);
  return wh_agree(self->ctx, self->fields->pool.status);
}

whorl_status wh_averages_add_field(wh_component *self, wh_averages *a, const char *name) {
  if (a->group_count == WH_MAX_SERIES_FIELDS)
    return WH_CASE_FAULT(self->c, "fields: there may be %d at most", WH_MAX_SERIES_FIELDS);
  return wh_fields_find(self->fields, "fields", name, new_group(a, WH_VALUE)->input);
}

/* The most that one group has. */
static void count_room(const wh_averages *a, int *inputs, int *moments) {
  *inputs = *moments = 0;
  for (const wh_moment_group *group = a->group; group < a->group + a->group_count; group++) {
    int used = 0;
    for (int n = 0; n < WH_MOMENT_INPUTS; n++) used += group->input[n] != NULL;
    if (used > *inputs) *inputs = used;
    if (wh_moment_count(group->set) > *moments) *moments = wh_moment_count(group->set);
  }
}

static whorl_status create_stations(wh_component *self, wh_averages *a, int inputs) {
  wh_stations *s = &a->stations;
  s->spread = wh_spread_over(self->mesh, self->c->flow.order, wh_text(self->entry, "avg_direction"),
                             wh_integer(self->entry, "avg_amount"));
  double points = 0;
  for (int32_t n = 0; n < s->count; n++)
    points += (double)s->line[n].amount * (double)wh_spread_copies(&s->spread);
  if (points > MAX_STATION_POINTS)
    return WH_CASE_FAULT(
        self->c, "avg_amount: the lines and their copies would have %.0f points, and may have 2^27", points);
  WH_CHECK(
      wh_stations_create(wh_fields_space(self->fields), &self->pool, inputs, s, &a->rings.sampler, &a->bins));
  for (const wh_station *line = s->line; line < s->line + s->count && !self->c->on_model; line++)
    if (isnan(line->to - line->from))
      return WH_CASE_FAULT(self->c,
                           "lines: station %d, from (%g, %g, %g) to (%g, %g, %g), lies outside the mesh",
                           (int)(line - s->line) + 1, line->start[0], line->start[1], line->start[2],
                           line->end[0], line->end[1], line->end[2]);
  return WHORL_OK;
}

static whorl_status create_bins(wh_component *self, wh_averages *a) {
  const wh_space *space = wh_fields_space(self->fields);
  int inputs, moments;
  count_room(a, &inputs, &moments);
  if (a->stations.count) return create_stations(self, a, inputs);
  if (a->kept == 3) return WHORL_OK;
  if (a->kept == 2 && !a->central) moments = 1;
  return wh_averages_name_direction(
      self, a->around
                ? wh_rings_create(space, &self->pool, inputs, moments, &a->rings, &a->bins, &a->position)
                : wh_layers_create(space, &self->pool, a->kept, a->axis, moments, &a->bins, &a->position));
}

/* So many for each bin of a profile, or else so many vectors. */
static double *new_sums(wh_component *self, const wh_averages *a, int in_profile, int vectors) {
  return a->kept == 1
             ? wh_pool_host(&self->pool, a->bins.count, in_profile * sizeof(double), "sums of a profile")
             : wh_new_vector(wh_fields_space(self->fields), &self->pool, WHORL_FLOAT64, vectors,
                             "sums of statistics");
}

static whorl_status reach_solids(wh_component *self, wh_averages *a) {
  bool any = false;
  for (int n = 0; n < a->group_count * WH_MOMENT_INPUTS; n++)
    any |= wh_field_has_solids(a->group[n / WH_MOMENT_INPUTS].input[n % WH_MOMENT_INPUTS]);
  if (!any || a->around || a->stations.count) return WHORL_OK;
  if (a->kept < 3 && wh_agree(self->ctx, wh_layers_check(self->mesh->parted, self->c->flow.order + 1, a->kept,
                                                         a->axis)) != WHORL_OK) {
    wh_info(self->ctx, "%s: the solids are left out, since their mesh does not suit this avg_direction",
            self->file);
    return WHORL_OK;
  }
  WH_CHECK(wh_component_take_solids(self));
  for (int n = 0; n < a->group_count; n++)
    WH_CHECK(wh_component_follow_solids(self, WH_MOMENT_INPUTS, a->group[n].input));
  return WHORL_OK;
}

whorl_status wh_averages_create(wh_component *self, wh_averages *a) {
  a->last_time = fmax(a->start_time, wh_flow_now(self->flow)->time); /* later, from a restart_file */
  WH_CHECK(reach_solids(self, a));
  WH_CHECK(create_bins(self, a));
  a->sums = new_sums(self, a, a->moments, a->moments);
  for (int end = 0; end < 2 && a->budget; end++)
    a->ends[end] = new_sums(self, a, wh_moment_count(WH_FLUID_BASIC), 3);
  if (a->central && a->kept < 3) {
    const size_t count = wh_averages_origin_values(a);
    a->origin = wh_pool_host(&self->pool, count, sizeof(double), "origins of averages");
    a->device_origin = wh_pool_device(&self->pool, count, sizeof(double), "origins of averages");
  }
  return wh_agree(self->ctx, self->pool.status);
}

void wh_averages_release(wh_averages *a) { wh_sampler_release(&a->rings.sampler); }

static whorl_status gather_inputs(wh_averages *a, const wh_moment_group *group, wh_moments *of) {
  *of = (wh_moments){.set = group->set, .angles = a->rings.angles, .turn = a->rings.turn};
  for (int n = 0; n < WH_MOMENT_INPUTS; n++)
    WH_CHECK(wh_field_values(group->input[group->input[n] ? n : 0], of->in + n));
  wh_sampler *sampler = &a->rings.sampler;
  if (!sampler->points) return WHORL_OK;
  const double *used[WH_MOMENT_INPUTS];
  int count = 0;
  for (int n = 0; n < WH_MOMENT_INPUTS; n++) {
    const int place = group->input[n] ? count++ : 0;
    if (group->input[n]) used[place] = of->in[n];
    of->in[n] = sampler->values + (size_t)place * sampler->count;
  }
  return wh_sampler_run_some(sampler, count, used);
}

whorl_status wh_averages_upload_origin(const wh_averages *a) {
  const size_t bytes = sizeof(double) * wh_averages_origin_values(a);
  return wh_agree(a->bins.ctx, whorl_copy(a->bins.ctx, a->device_origin, a->origin, bytes));
}

whorl_status wh_averages_find_origin(wh_averages *a, const wh_moment_group *group, const wh_moments *of) {
  const size_t bins = a->bins.count, count = wh_moment_count(of->set);
  WH_CHECK(wh_bins_sum(&a->bins, of));
  for (int n = own_inputs[of->set][0]; n < own_inputs[of->set][1]; n++) {
    const int mean = group->origin[n];
    for (size_t bin = 0; bin < bins; bin++)
      a->origin[mean * bins + bin] =
          a->bins.host_sums[bin * count + a->mean[mean] - group->first] / a->bins.weight[bin];
  }
  return wh_averages_upload_origin(a);
}

whorl_status wh_averages_sum_about(wh_averages *a, const wh_moment_group *group, wh_moments of) {
  for (int n = 0; n < WH_MOMENT_INPUTS && a->central; n++)
    if (group->input[n]) of.origin[n] = a->device_origin + (size_t)group->origin[n] * a->bins.count;
  return wh_bins_sum(&a->bins, &of);
}

/* With m the moments of one sample and d the mean, its stress is m_ij - m_i d_j - m_j d_i + d_i d_j. */
static void find_rates(const wh_averages *a, size_t bin, const double *mean, double *rate) {
  const size_t count = wh_moment_count(WH_FLUID_BASIC);
  const double *first = a->ends[0] + bin * count, *last = a->ends[1] + bin * count;
  for (size_t m = count - WH_STRESSES; m < count; m++) {
    const int i = wh_central_moments[m].of[0], j = wh_central_moments[m].of[1];
    *rate++ = wh_averages_per_span(a) *
              (last[m] - first[m] - (last[i] - first[i]) * mean[j] - (last[j] - first[j]) * mean[i]);
  }
}

/* Every product is of two inputs, so its covariance is its mean less its value at the inputs' means. */
void wh_averages_row(const wh_averages *a, size_t bin, double *row) {
  for (int m = 0; m < a->moments; m++) row[m] = a->sums[bin * a->moments + m] / a->weight;
  for (const wh_moment_group *group = a->group; group < a->group + a->group_count; group++) {
    double in[WH_MOMENT_INPUTS], products[WH_MAX_MOMENTS];
    for (int n = 0; n < WH_MOMENT_INPUTS; n++) in[n] = row[a->mean[group->origin[n]]];
    wh_moments_at(group->set, in, products);
    for (int m = group->means; m < wh_moment_count(group->set); m++) row[group->first + m] -= products[m];
  }
  if (a->budget) find_rates(a, bin, row, row + a->moments);
  for (int n = 0; n < a->mean_count; n++) row[a->mean[n]] += a->origin[(size_t)n * a->bins.count + bin];
}

static whorl_status add_to_profile(wh_averages *a, const wh_moment_group *group, const wh_moments *of,
                                   double weight) {
  const int count = wh_moment_count(of->set);
  if (group->means && a->weight == 0) WH_CHECK(wh_averages_find_origin(a, group, of));
  WH_CHECK(wh_averages_sum_about(a, group, *of));
  const bool keeps_ends = a->budget && of->set == WH_FLUID_BASIC;
  for (size_t bin = 0; bin < (size_t)a->bins.count; bin++)
    for (int m = 0; m < count; m++) {
      const double sum = a->bins.host_sums[bin * count + m];
      a->sums[bin * a->moments + group->first + m] += weight * sum / a->bins.weight[bin];
      for (int end = a->weight > 0; end < 2 && keeps_ends; end++)
        a->ends[end][bin * count + m] = sum / a->bins.weight[bin];
    }
  return WHORL_OK;
}

static void add_to_fields(const wh_space *space, wh_averages *a, const wh_moment_group *group,
                          const wh_moments *of, double weight) {
  wh_accumulate_args args = {.count = space->count,
                             .of = *of,
                             .weight = weight,
                             .stride = space->stride,
                             .sums = a->sums + group->first * space->stride};
  if (a->central) {
    for (int n = 0; n < WH_MOMENT_INPUTS; n++)
      if (group->input[n]) args.of.origin[n] = a->sums + a->mean[group->origin[n]] * space->stride;
    args.means = group->means;
    args.mean_weight = weight / (a->weight + weight);
    args.weight = a->weight * args.mean_weight;
  }
  if (args.count > 0) WH_BACKEND(space->pool.ctx, wh_results_kernels)->accumulate(space->stream, &args);
  wh_mark(space, WHORL_FLOAT64, "accumulate");
  for (int end = a->weight > 0; end < 2 && a->budget && of->set == WH_FLUID_BASIC; end++)
    for (int n = 0; n < 3; n++)
      wh_copy_vector(space, (const wh_real *)of->in[n], (wh_real *)(a->ends[end] + n * space->stride));
}

whorl_status wh_averages_sample(wh_component *self, wh_averages *a, const whorl_progress *now) {
  const double weight = wh_sample_weight(self, now, a->start_time, &a->last_time);
  if (!(weight > 1e-6 * now->dt))
    return WHORL_OK; /* also where rounding has put the step just past the start */
  /* In central fields the later groups go first: their products need the earlier means as they were. */
  const bool backwards = a->central && a->kept > 1;
  for (int n = 0; n < a->group_count; n++) {
    const wh_moment_group *group = a->group + (backwards ? a->group_count - 1 - n : n);
    wh_moments of;
    WH_CHECK(gather_inputs(a, group, &of));
    if (a->kept == 1)
      WH_CHECK(add_to_profile(a, group, &of, weight));
    else
      add_to_fields(wh_fields_space(self->fields), a, group, &of, weight);
  }
  if (a->weight == 0) a->first_time = now->time;
  a->weight += weight;
  a->last_time = now->time;
  return WHORL_OK;
}

void wh_averages_reset(wh_component *self, wh_averages *a) {
  if (a->kept == 1)
    memset(a->sums, 0, sizeof *a->sums * a->bins.count * a->moments);
  else
    wh_zero_vector(wh_fields_space(self->fields), a->moments, (wh_real *)a->sums);

  a->weight = 0;
}
