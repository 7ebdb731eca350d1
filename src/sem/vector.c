#include "sem/vector.h"

#include "sem/gradient.elements.h"
#include "sem/helmholtz.elements.h"
#include "sem/rotate.h"
#include "sem/vector.sweeps.h"

void wh_copy_vector(const wh_space *space, const wh_real *from, wh_real *to) {
  wh_stream_note(space->stream,
                 whorl_copy_async(space->stream, to, from, space->count * wh_type_size(space->type)));
}

void wh_zero_vector(const wh_space *space, int fields, wh_real *vector) {
  wh_stream_note(space->stream, whorl_memset_async(space->stream, vector, 0,
                                                   fields * space->stride * wh_type_size(space->type)));
}

/* Fields are swept as one, with the gaps between them, whose values mean nothing. */
static wh_sweep over_fields(const wh_space *space, int fields) {
  return wh_sweep_over(space, (int32_t)((fields - 1) * space->stride + space->count));
}

/* Spare places repeat a vector that is read anyway. */
void wh_combine(const wh_space *space, whorl_type type, int fields, int count, const double *c,
                const void *const *x, void *y) {
  wh_combine_args args = {.on = over_fields(space, fields), .y = y};
  for (int next = 0; next < count;) {
    const bool continues = next > 0;
    const int terms = continues + count - next;
    args.on.variant = (terms > 1) + (terms > 2) + (terms > 4);
    args.c[0] = 1;
    args.x[0] = y;
    for (int j = continues; j < WH_TERMS; j++, next++) {
      args.c[j] = next < count ? c[next] : 0;
      args.x[j] = next < count ? x[next] : args.x[0];
    }
    WH_SWEEP(space, type, combine, args);
  }
}

void wh_combine_as(const wh_space *space, whorl_type type, int fields, int count, const double *c,
                   const wh_real *const *x, void *y) {
  wh_combine_args args = {
      .on = over_fields(space, fields), .c = {c[0], c[count - 1]}, .x = {x[0], x[count - 1]}, .y = y};
  args.on.variant = count - 1;
  if (type == space->type)
    WH_SWEEP(space, type, combine, args);
  else
    WH_SWEEP(space, space->type, convert, args);
}

void wh_convert(const wh_space *space, int fields, whorl_type from, const void *x, whorl_type to, void *y) {
  const wh_combine_args args = {.on = over_fields(space, fields), .c = {1}, .x = {x}, .y = y};
  if (from == to)
    WH_SWEEP(space, from, combine, args);
  else
    WH_SWEEP(space, from, convert, args);
}

void wh_average(const wh_space *space, whorl_type type, const wh_real *source, double scale, wh_real *y) {
  wh_average_args args = {
      .on = space->on_nodes, .split = space->split, .mass = space->mass, .source = source, .scale = scale};
  args.y = y;
  args.on.variant = (source ? WH_AVERAGE_HAS_SOURCE : 0) | (type != space->type ? WH_AVERAGE_OF_FP32 : 0);
  WH_SWEEP(space, space->type, average, args);
}

void wh_add_copies(const wh_space *space, int fields, wh_real *y) {
  const wh_collapse_args collapse = {.on = space->on_nodes, .fields = fields, .y = space->split};
  WH_SWEEP(space, space->type, collapse, collapse);
  for (int f = 0; f < fields; f++)
    wh_copy_vector(space, wh_from(space, space->split, f * space->on_nodes.split_stride),
                   wh_field_of(space, y, f));
}

void wh_gradient_of(const wh_space *space, const wh_real *x, wh_real *y) {
  wh_curl_args args = {.on = space->on_elements[space->type], .u = x, .y = space->split};
  WH_ASSEMBLE_FROM(space, space->type, 3, gradient, args, {x, 1});
  wh_average(space, space->type, NULL, 1, y);
}

void wh_divide_by_mass(const wh_space *space, const wh_real *x, wh_real *y) {
  wh_average_args args = {
      .on = wh_sweep_over(space, space->count), .split = x, .mass = space->mass, .scale = 1};
  args.y = y;
  args.on.split_stride = space->stride;
  WH_SWEEP(space, space->type, average, args);
}

void wh_invert(const wh_space *space, const wh_real *x, wh_real *y) {
  const wh_unary_args args = {.on = wh_sweep_over(space, space->count), .x = x, .y = y};
  WH_SWEEP(space, space->type, invert, args);
}

void wh_lengths(const wh_space *space, const wh_real *x, wh_real *y) {
  const wh_unary_args args = {.on = wh_sweep_over(space, space->count), .x = x, .y = y};
  WH_SWEEP(space, space->type, length, args);
}

void wh_total(const wh_space *space, const wh_real *field, double *sum) {
  wh_total_args args = {.on = wh_sweep_over(space, space->numbering.nodes.owned), .values = field};
  args.on.sums = sum;
  WH_SWEEP(space, space->type, total, args);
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

void wh_own_integral(const wh_space *space, const wh_real *field, double *sum) {
  wh_dots_args args = {
      .on = wh_sweep_over(space, space->numbering.nodes.owned), .a = field, .b = space->mass};
  args.on.sums = sum;
  WH_SWEEP(space, space->type, dot, args);
}

static void integrate(const wh_space *space, const wh_real *field) {
  wh_own_integral(space, field, space->sums);
  wh_allreduce(space->stream, space->sums, 1, WHORL_OP_ADD);
}

void wh_remove_mean(const wh_space *space, const double *volume, wh_real *field) {
  integrate(space, field);
  wh_affine_set(space,
                (wh_affine_args){.on.ratio = {{space->sums, volume}}, .c = {1}, .x = {field}, .y = field});
}

whorl_status wh_integral(const wh_space *space, const wh_real *field, double *integral) {
  integrate(space, field);
  WH_CHECK(wh_read_sums(space, 1));
  *integral = space->host_sums[0];
  return WHORL_OK;
}

whorl_status wh_means_of(const wh_space *space, const wh_real *field, wh_means *means) {
  const wh_means_args args = {
      .on = wh_sweep_over(space, space->numbering.nodes.owned), .x = field, .mass = space->mass};
  WH_SWEEP(space, space->type, means, args);
  wh_allreduce(space->stream, space->sums, 3, WHORL_OP_ADD);
  WH_CHECK(wh_read_sums(space, 3));
  const double *sum = space->host_sums;
  *means = (wh_means){sum[0] / (double)space->numbering.global_count, sum[1] / space->volume,
                      sum[2] / space->volume};
  return WHORL_OK;
}

whorl_status wh_mean_square(const wh_space *space, const wh_real *u, double *square) {
  *square = 0;
  for (int c = 0; c < 3; c++) {
    wh_means means;
    WH_CHECK(wh_means_of(space, wh_field_of(space, u, c), &means));
    *square += means.square;
  }
  return WHORL_OK;
}

whorl_status wh_largest_of(const wh_space *space, const wh_real *field, int32_t first, double *largest) {
  const wh_total_args args = {.on = wh_sweep_over(space, space->count - first),
                              .values = wh_from(space, field, first)};
  WH_SWEEP(space, space->type, largest, args);
  wh_allreduce(space->stream, space->sums, 1, WHORL_OP_MAX);
  WH_CHECK(wh_read_sums(space, 1));
  *largest = space->host_sums[0];
  return WHORL_OK;
}

whorl_status wh_square_slope(const wh_space *space, int fields, const wh_real *vector, double *mean) {
  wh_helmholtz_args args = {.on = space->on_elements[space->type], .y = space->split, .rows = space->rows[0]};
  args.on.read = wh_parts_for(space, space->type, WH_OPERANDS({vector, fields}));
  for (int f = 0; f < fields; f++) {
    args.x = wh_field_of(space, vector, f);
    WH_ASSEMBLE(space, space->type, 1, laplacian, args);
    wh_reduce_rows(space, space->type, args.rows, WHORL_OP_ADD, space->sums + f);
  }
  wh_allreduce(space->stream, space->sums, fields, WHORL_OP_ADD);
  WH_CHECK(wh_read_sums(space, fields));
  *mean = 0;
  for (int f = 0; f < fields; f++) *mean += space->host_sums[f] / space->volume;
  return WHORL_OK;
}

/* A spare place repeats a vector that is read anyway. */
static void affine(const wh_space *space, wh_affine_args args, int variant) {
  const wh_real *spare = args.x[0] ? args.x[0] : args.x[1] ? args.x[1] : space->mass;
  const int32_t first = args.on.first;
  const wh_ratio ratio = args.on.ratio[0];
  for (int j = 0; j < 2; j++)
    if (!args.x[j]) args.x[j] = spare, args.c[j] = 0;
  args.on = wh_sweep_over(space, space->count);
  args.on.first = first;
  args.on.ratio[0] = ratio;
  args.on.variant = variant | (args.weight ? WH_AFFINE_WEIGHTED : 0);
  WH_SWEEP(space, space->type, affine, args);
}

void wh_affine_set(const wh_space *space, wh_affine_args args) { affine(space, args, 0); }
void wh_affine_add(const wh_space *space, wh_affine_args args) { affine(space, args, WH_AFFINE_ADDS); }
