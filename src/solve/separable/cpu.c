#include "base/blas_threads.h"
#include "solve/separable/kernel_point.h"
#include <cblas.h>
#include <omp.h>

/* Threads share out pieces of a fixed size, so that their number changes no bit. */
enum { PIECE_LINES = 256 };

static whorl_status open_library(wh_pool *pool, void **library) {
  (void)pool;
  *library = NULL;
  return WHORL_OK;
}

static void close_library(void *library) { (void)library; }

static void fold(whorl_stream *stream, const wh_fold *shared, const float *vector, float *grid) {
  (void)stream;
  const wh_fold f = *shared;
#pragma omp parallel for collapse(2) firstprivate(f)
  for (int k = 0; k < f.axis[2].size; k++)
    for (int j = 0; j < f.axis[1].size; j++)
      for (int i = 0; i < f.axis[0].size; i++) fold_point(&f, false, i, j, k, vector, grid);
}

static void unfold(whorl_stream *stream, const wh_fold *shared, const float *grid, float *vector) {
  (void)stream;
  const wh_fold f = *shared;
#pragma omp parallel for collapse(2) firstprivate(f)
  for (int k = 0; k < f.axis[2].folded; k++)
    for (int j = 0; j < f.axis[1].folded; j++)
      for (int i = 0; i < f.axis[0].folded; i++) fold_point(&f, true, i, j, k, grid, vector);
}

static void transform_piece(const wh_transform *t, int block, int32_t first) {
  const int size = t->axis.size, length = t->axis.blocks * size;
  const int lines = t->lines - first < PIECE_LINES ? t->lines - first : PIECE_LINES;
  const float *basis = t->axis.basis + (size_t)block * size * size;
  const size_t places = (size_t)first * length + (size_t)block * size,
               modes = (size_t)block * size * t->lines + first;
  if (t->backwards)
    cblas_sgemm(CblasColMajor, CblasNoTrans, CblasTrans, size, lines, size, 1, basis, size, t->in + modes,
                t->lines, 0, t->out + places, length);
  else
    cblas_sgemm(CblasColMajor, CblasTrans, CblasNoTrans, lines, size, size, 1, t->in + places, length, basis,
                size, 0, t->out + modes, t->lines);
}

static void transform(whorl_stream *stream, void *library, const wh_transform *t) {
  (void)stream, (void)library;
  const int threads = omp_get_max_threads(); /* NOLINT(*DeadStores): the pragma reads it */
  const int blas_threads = wh_set_blas_threads(1);
#pragma omp parallel for num_threads(threads)
  for (int32_t first = 0; first < t->lines; first += PIECE_LINES)
    for (int block = 0; block < t->axis.blocks; block++) transform_piece(t, block, first);
  wh_set_blas_threads(blas_threads);
}

static void divide(whorl_stream *stream, const wh_fold *f, const double *coefficient, float *modes) {
  (void)stream;
  const int nx = f->axis[0].blocks * f->axis[0].size, ny = f->axis[1].blocks * f->axis[1].size;
  const float stiffness = (float)coefficient[0], mass = (float)coefficient[1];
#pragma omp parallel for
  for (int line = 0; line < ny * f->axis[2].blocks * f->axis[2].size; line++) {
    float *mode = modes + (size_t)line * nx * f->fields;
    for (int x = 0; x < nx; x++) {
      const float factor = mode_factor(f, x, line % ny, line / ny, stiffness, mass);
      for (int field = 0; field < f->fields; field++) *mode++ *= factor;
    }
  }
}

// NOLINTBEGIN(bugprone-macro-parentheses): a type is an argument
#define TRANSFORM_POINTS(gemm, real)                                                                         \
  do {                                                                                                       \
    real *values = (real *)t->values + first,                                                                \
         *amplitudes = (real *)t->amplitudes + (size_t)first * t->width;                                     \
    if (t->backwards)                                                                                        \
      gemm(CblasColMajor, CblasTrans, CblasNoTrans, points, t->modes, t->modes, 1, amplitudes, t->width,     \
           t->basis, t->width, 0, values, t->stride);                                                        \
    else                                                                                                     \
      gemm(CblasColMajor, CblasNoTrans, CblasTrans, t->modes, points, t->modes, 1, t->basis, t->width,       \
           values, t->stride, 0, amplitudes, t->width);                                                      \
  } while (0)
// NOLINTEND(bugprone-macro-parentheses)

static void transform_points(const wh_line_transform *t, int32_t first) {
  const int points = t->points - first < PIECE_LINES ? t->points - first : PIECE_LINES;
  if (t->type == WHORL_FLOAT32)
    TRANSFORM_POINTS(cblas_sgemm, float);
  else
    TRANSFORM_POINTS(cblas_dgemm, double);
}

static void transform_line(whorl_stream *stream, void *library, const wh_line_transform *t) {
  (void)stream, (void)library;
  const int threads = omp_get_max_threads(); /* NOLINT(*DeadStores): the pragma reads it */
  const int blas_threads = wh_set_blas_threads(1);
#pragma omp parallel for num_threads(threads)
  for (int32_t first = 0; first < t->points; first += PIECE_LINES) transform_points(t, first);
  wh_set_blas_threads(blas_threads);
}

const wh_direct_kernels wh_direct_cpu = {.open = open_library,
                                         .close = close_library,
                                         .fold = fold,
                                         .unfold = unfold,
                                         .transform = transform,
                                         .divide = divide,
                                         .transform_line = transform_line};
