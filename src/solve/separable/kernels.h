/* The steps of the direct solver for boxes, in FP32, and the dense products of that for extruded meshes.
 *
 * Where an axis has a symmetry, sums and differences of partner nodes decouple, which halves the work. So the
 * *folded grid* has one or two blocks along each axis, padded with zeros,
 * and is laid out [field][z][y][x]. */
#ifndef WH_SOLVE_SEPARABLE_KERNELS_H
#define WH_SOLVE_SEPARABLE_KERNELS_H

#include "device/pool.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { WH_BLOCK_UNIT = 4 };

enum { WH_CUBLAS_WORKSPACE = 8 << 20 }; /* bytes that the GPU takes when it opens its library */

typedef struct {
  int32_t nodes, first_free, end_free;
  int32_t blocks, size;                 /* a block's size is a multiple of WH_BLOCK_UNIT */
  int32_t folded;                       /* nodes below this have a place in each block */
  int32_t partner_origin, partner_step; /* node i's partner is origin + i step, unless that is i itself */
  const float *basis;                   /* [block][mode][place] */
  const float *eigenvalue;              /* [block][mode] */
} wh_fold_axis;

typedef struct {
  wh_fold_axis axis[3];
  const int32_t *node; /* [z][y][x]: the place in a vector */
  int fields;
  size_t stride;
} wh_fold;

/* Forwards, [line][place] becomes [mode][line], so that the next axis runs fastest. Backwards undoes that. */
typedef struct {
  wh_fold_axis axis;
  int32_t lines;
  bool backwards;
  const float *in;
  float *out;
} wh_transform;

/* Between values[level][point] and amplitudes[point][mode], with basis[level][mode]. There are as many levels
 * as modes. */
typedef struct {
  whorl_type type;
  int32_t points, modes;
  int32_t stride, width; /* between levels of the values; and between points, or levels of the basis */
  bool backwards;
  const void *basis;
  void *values, *amplitudes;
} wh_line_transform;

typedef struct {
  /* WHORL_ERR_UNSUPPORTED if the library of matrix products is missing. `close` accepts NULL. */
  whorl_status (*open)(wh_pool *pool, void **library);
  void (*close)(void *library);
  void (*fold)(whorl_stream *stream, const wh_fold *fold, const float *vector, float *grid);
  void (*unfold)(whorl_stream *stream, const wh_fold *fold, const float *grid, float *vector);
  void (*transform)(whorl_stream *stream, void *library, const wh_transform *t);
  /* Divides modes[z][y][x][field] by their eigenvalues. */
  void (*divide)(whorl_stream *stream, const wh_fold *fold, const double *coefficient, float *modes);
  void (*transform_line)(whorl_stream *stream, void *library, const wh_line_transform *t);
} wh_direct_kernels;

extern const wh_direct_kernels wh_direct_cpu, wh_direct_cuda;

#ifdef __cplusplus
}
#endif
#endif
