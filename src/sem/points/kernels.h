/* Kernels of the point search and evaluation in <whorl/points.h>. No kernel is called with a count of 0. */
#ifndef WH_SEM_POINTS_KERNELS_H
#define WH_SEM_POINTS_KERNELS_H

#include "base/polynomial.h"
#include "device/stream.h"
#include "sem/points/box_walk.h"
#include <whorl/points.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Lagrange polynomial j is weight[j] times the product of r - node[m] over all m but j. */
typedef struct {
  int nq;
  double node[WH_MAX_NQ], weight[WH_MAX_NQ];
} wh_lagrange;

/* An element lies between three pairs of planes, parallel to its own mid-planes. */
typedef struct {
  double normal[3][3], low[3], high[3];
} wh_slabs;

/* Face 2d lies at r[d] = -1, and face 2d + 1 at r[d] = 1. */
typedef struct {
  double centre[3], outward[3]; /* a unit vector, or zero where the face has collapsed */
  double depth;                 /* half the element's thickness there */
} wh_face_centre;

/* One rank's elements. All arrays are on the device. */
typedef struct {
  wh_lagrange basis;
  int32_t elements, rank;
  double tolerance;
  const double *coordinates[3];
  wh_slabs *slabs;
  const wh_box *tree;
  const uint8_t *exposed; /* for each element, a bit for each face with no element behind it */
} wh_search_mesh;

enum { WH_CHUNK_POINTS = 32 };

/* Up to WH_CHUNK_POINTS points in one element. */
typedef struct {
  int32_t element, first, count;
} wh_chunk;

typedef struct {
  wh_lagrange basis;
  int32_t chunk_count, fields;
  const wh_chunk *chunks;
  const double *r[3];
  const int32_t *target; /* a point of v, or the complement (~) of a point of `answers` */
  const void *u;
  void *v, *answers; /* `answers` is for other ranks: [point][field] */
  size_t u_stride, v_stride;
} wh_evaluate_args;

/* Point target[i] of v becomes replies[i][field] for i < replied, and NaN from there to `count`. */
typedef struct {
  int32_t replied, count, fields;
  const int32_t *target;
  const void *replies;
  void *v;
  size_t v_stride;
} wh_place_args;

typedef struct {
  /* Fills mesh->slabs, and gives each element's box and six faces.
   * The box of a broken element has item -1. */
  void (*bound)(whorl_stream *stream, const wh_search_mesh *mesh, wh_box *boxes, wh_face_centre *faces);
  /* Finds the mesh's nearest point within `radius` of each position. */
  void (*search)(whorl_stream *stream, const wh_search_mesh *mesh, int32_t count, const double *position,
                 double radius, whorl_location *found);
  void (*evaluate[2])(whorl_stream *stream, const wh_evaluate_args *args); /* by whorl_type */
  void (*place[2])(whorl_stream *stream, const wh_place_args *args);
} wh_points_kernels;

extern const wh_points_kernels wh_points_kernels_cpu, wh_points_kernels_cuda;

#ifdef __cplusplus
}
#endif
#endif
