#include "sem/points/element_bounds.h"
#include "sem/points/find_point.h"

#define INLINE static inline __attribute__((always_inline))

enum { BATCH = 64 }; /* items that a thread takes at a time */

static void bound(whorl_stream *stream, const wh_search_mesh *mesh, wh_box *boxes, wh_face_centre *faces) {
  (void)stream;
#pragma omp parallel for schedule(static) if (mesh->elements > BATCH)
  for (int32_t element = 0; element < mesh->elements; element++)
    wh_bound_element(mesh, element, boxes, faces);
}

static void guess(whorl_stream *stream, const wh_search_mesh *mesh, const wh_search_args *a) {
  (void)stream;
#pragma omp parallel for schedule(static) if (a->count > BATCH)
  for (int32_t i = 0; i < a->count; i++) wh_guess_point(mesh, a, i);
}

static void deal(whorl_stream *stream, const wh_deal_args *a) {
  (void)stream;
  for (int32_t i = 0; i < a->count; i++) {
    const int32_t bin = wh_bin_of(a, i);
    wh_take_place(a, i, bin, a->next[bin]++);
  }
}

static void search(whorl_stream *stream, const wh_search_mesh *mesh, const wh_search_args *a) {
  (void)stream;
#pragma omp parallel for schedule(dynamic, BATCH) if (a->count > BATCH)
  for (int32_t i = 0; i < a->count; i++) a->found[a->order[i]] = wh_find_point(mesh, a, a->order[i]);
}

INLINE double get(bool single, const void *array, size_t i) {
  return single ? ((const float *)array)[i] : ((const double *)array)[i];
}

INLINE void set(bool single, void *array, size_t i, double value) {
  if (single)
    ((float *)array)[i] = (float)value;
  else
    ((double *)array)[i] = value;
}

INLINE double interpolate(bool single, int nq, const wh_shape_values *shape, const void *u, size_t first) {
  double plane[WH_MAX_NQ * WH_MAX_NQ], value = 0;
  for (int p = 0; p < nq * nq; p++) plane[p] = 0;
  for (int k = 0; k < nq; k++, first += nq * nq) {
    const double weight = shape->of[2][0][k];
#pragma omp simd
    for (int p = 0; p < nq * nq; p++) plane[p] += weight * get(single, u, first + p);
  }
  for (int j = 0; j < nq; j++) {
    double line = 0;
    for (int i = 0; i < nq; i++) line += shape->of[0][0][i] * plane[j * nq + i];
    value += shape->of[1][0][j] * line;
  }
  return value;
}

INLINE void evaluate_chunk(bool single, const wh_evaluate_args *a, wh_chunk chunk) {
  const int nq = a->basis.nq;
  const size_t first = (size_t)chunk.element * nq * nq * nq;
  for (int32_t point = chunk.first; point < chunk.first + chunk.count; point++) {
    const int32_t target = a->target[point];
    wh_shape_values shape;
    for (int d = 0; d < 3; d++) wh_lagrange_values(&a->basis, a->r[d][point], shape.of[d]);
    for (size_t f = 0; f < (size_t)a->fields; f++) {
      const double value = interpolate(single, nq, &shape, a->u, f * a->u_stride + first);
      if (target >= 0)
        set(single, a->v, f * a->v_stride + target, value);
      else
        set(single, a->answers, (size_t)~target * a->fields + f, value);
    }
  }
}

static void evaluate_f64(whorl_stream *stream, const wh_evaluate_args *a) {
  (void)stream;
#pragma omp parallel for schedule(dynamic, BATCH) if (a->chunk_count > BATCH)
  for (int32_t c = 0; c < a->chunk_count; c++) evaluate_chunk(false, a, a->chunks[c]);
}

static void evaluate_f32(whorl_stream *stream, const wh_evaluate_args *a) {
  (void)stream;
#pragma omp parallel for schedule(dynamic, BATCH) if (a->chunk_count > BATCH)
  for (int32_t c = 0; c < a->chunk_count; c++) evaluate_chunk(true, a, a->chunks[c]);
}

INLINE void place(bool single, const wh_place_args *a) {
  for (size_t i = 0; i < (size_t)a->count; i++)
    for (size_t f = 0; f < (size_t)a->fields; f++)
      set(single, a->v, f * a->v_stride + a->target[i],
          i < (size_t)a->replied ? get(single, a->replies, i * a->fields + f) : NAN);
}

static void place_f64(whorl_stream *stream, const wh_place_args *a) {
  (void)stream;
  place(false, a);
}

static void place_f32(whorl_stream *stream, const wh_place_args *a) {
  (void)stream;
  place(true, a);
}

const wh_points_kernels wh_points_kernels_cpu = {.bound = bound,
                                                 .guess = guess,
                                                 .deal = deal,
                                                 .search = search,
                                                 .evaluate = {evaluate_f64, evaluate_f32},
                                                 .place = {place_f64, place_f32}};
