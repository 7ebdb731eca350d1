#include "sem/vector.h"

#include "sem/helmholtz.elements.h"
#include "sem/vector.sweeps.h"

void wh_copy_vector(const wh_space *space, const double *from, double *to) {
  wh_stream_note(space->stream, whorl_copy_async(space->stream, to, from, space->count * sizeof *to));
}

void wh_zero_vector(const wh_space *space, int fields, double *vector) {
  wh_stream_note(space->stream,
                 whorl_memset_async(space->stream, vector, 0, fields * space->stride * sizeof *vector));
}

/* A kernel takes WH_TERMS vectors. Spare places repeat one that is read anyway. */
void wh_combine(const wh_space *space, whorl_type type, int fields, int count, const double *c,
                const void *const *x, void *y) {
  const size_t length = (fields - 1) * space->stride + space->count; /* the gaps between fields hold zeros */
  wh_combine_args args = {.on = wh_sweep_over(space, (int32_t)length), .y = y};
  for (int next = 0; next < count;) {
    const bool continues = next > 0;
    args.c[0] = 1;
    args.x[0] = y;
    for (int j = continues; j < WH_TERMS; j++, next++) {
      args.c[j] = next < count ? c[next] : 0;
      args.x[j] = next < count ? x[next] : args.x[0];
    }
    WH_SWEEP(space, type, combine, args);
  }
}

void wh_average(const wh_space *space, const double *source, double scale, double *y) {
  wh_average_args args = {
      .on = space->on_nodes, .split = space->split, .mass = space->mass, .source = source, .scale = scale};
  args.y = y;
  args.on.variant = source ? WH_AVERAGE_HAS_SOURCE : 0;
  WH_SWEEP(space, WHORL_FLOAT64, average, args);
}

void wh_divide_by_mass(const wh_space *space, const double *x, double *y) {
  wh_average_args args = {
      .on = wh_sweep_over(space, space->count), .split = x, .mass = space->mass, .scale = 1};
  args.y = y;
  args.on.split_stride = space->stride;
  WH_SWEEP(space, WHORL_FLOAT64, average, args);
}

void wh_invert(const wh_space *space, const double *x, double *y) {
  const wh_invert_args args = {.on = wh_sweep_over(space, space->count), .c = {1, 0}, .x = {x, x}, .y = y};
  WH_SWEEP(space, WHORL_FLOAT64, invert, args);
}

void wh_lengths(const wh_space *space, const double *x, double *y) {
  const wh_length_args args = {.on = wh_sweep_over(space, space->count), .x = x, .y = y};
  WH_SWEEP(space, WHORL_FLOAT64, length, args);
}

void wh_total(const wh_space *space, const double *field, double *sum) {
  wh_total_args args = {.on = wh_sweep_over(space, space->numbering.nodes.owned), .values = field};
  args.on.sums = sum;
  WH_SWEEP(space, WHORL_FLOAT64, total, args);
}

whorl_status wh_dots(const wh_space *space, whorl_type type, const void *a, const void *b, int count,
                     const void *const *x, double *with_a, double *with_b) {
  wh_dots_args args = {.on = wh_sweep_over(space, space->numbering.nodes.owned), .a = a, .b = b};
  int sums = 0;
  for (int first = 0; first < count; first += WH_TERMS, sums += 2 * WH_TERMS) {
    for (int j = 0; j < WH_TERMS; j++) args.x[j] = x[first + j < count ? first + j : first];
    args.on.sums = space->sums + sums;
    WH_SWEEP(space, type, dots, args);
  }
  wh_allreduce(space->stream, space->sums, sums, WHORL_OP_ADD);
  WH_CHECK(wh_read_sums(space, sums));
  for (int j = 0; j < count; j++) {
    const double *sum = space->host_sums + j / WH_TERMS * 2 * WH_TERMS + j % WH_TERMS;
    with_a[j] = sum[0];
    if (with_b) with_b[j] = sum[WH_TERMS];
  }
  return WHORL_OK;
}

whorl_status wh_integral(const wh_space *space, const double *field, double *integral) {
  const void *const mass = space->mass;
  return wh_dots(space, WHORL_FLOAT64, field, field, 1, &mass, integral, NULL);
}

whorl_status wh_means_of(const wh_space *space, const double *field, wh_means *means) {
  const wh_means_args args = {
      .on = wh_sweep_over(space, space->numbering.nodes.owned), .x = field, .mass = space->mass};
  WH_SWEEP(space, WHORL_FLOAT64, means, args);
  wh_allreduce(space->stream, space->sums, 3, WHORL_OP_ADD);
  WH_CHECK(wh_read_sums(space, 3));
  const double *sum = space->host_sums;
  *means = (wh_means){sum[0] / (double)space->numbering.global_count, sum[1] / space->volume,
                      sum[2] / space->volume};
  return WHORL_OK;
}

whorl_status wh_largest_of(const wh_space *space, const double *field, int32_t first, double *largest) {
  const wh_total_args args = {.on = wh_sweep_over(space, space->count - first), .values = field + first};
  WH_SWEEP(space, WHORL_FLOAT64, largest, args);
  wh_allreduce(space->stream, space->sums, 1, WHORL_OP_MAX);
  WH_CHECK(wh_read_sums(space, 1));
  *largest = space->host_sums[0];
  return WHORL_OK;
}

whorl_status wh_square_slope(const wh_space *space, int fields, const double *vector, double *mean) {
  wh_helmholtz_args args = {
      .on = space->on_elements[WHORL_FLOAT64], .y = space->split, .rows = space->rows[0]};
  for (int f = 0; f < fields; f++) {
    args.x = vector + f * space->stride;
    WH_ASSEMBLE(space, WHORL_FLOAT64, 1, laplacian, args);
    wh_reduce_rows(space, WHORL_FLOAT64, args.rows, WHORL_OP_ADD, space->sums + f);
  }
  wh_allreduce(space->stream, space->sums, fields, WHORL_OP_ADD);
  WH_CHECK(wh_read_sums(space, fields));
  *mean = 0;
  for (int f = 0; f < fields; f++) *mean += space->host_sums[f] / space->volume;
  return WHORL_OK;
}

/* A spare place repeats a vector that is read anyway. */
static void affine(const wh_space *space, wh_affine_args args, int variant) {
  const double *spare = args.x[0] ? args.x[0] : args.x[1] ? args.x[1] : space->mass;
  const int32_t first = args.on.first;
  for (int j = 0; j < 2; j++)
    if (!args.x[j]) args.x[j] = spare, args.c[j] = 0;
  args.on = wh_sweep_over(space, space->count);
  args.on.first = first;
  args.on.variant = variant | (args.weight ? WH_AFFINE_WEIGHTED : 0);
  WH_SWEEP(space, WHORL_FLOAT64, affine, args);
}

void wh_affine_set(const wh_space *space, wh_affine_args args) { affine(space, args, 0); }
void wh_affine_add(const wh_space *space, wh_affine_args args) { affine(space, args, WH_AFFINE_ADDS); }
