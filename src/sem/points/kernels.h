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

/* Points are sorted into a bin for each element, and then these. */
enum { WH_BIN_NO_VALUE, WH_BIN_NOT_FINITE, WH_FURTHER_BINS };

/* Each point advances its bin's entry of `next`, and takes the place that this had. The order within a bin is
 * left to chance, so nothing computed for a point may depend on its neighbours. */
typedef struct {
  int32_t count, elements, rank;
  int32_t own; /* the first points; the rest are other ranks', and number n of them is listed as ~n */
  double reach;
  const whorl_location *found;
  int32_t *next;  /* [bin] */
  int32_t *order; /* [place]; NULL to count only */
  double *r[3];   /* [place], for points in elements; may be NULL */
} wh_deal_args;

/* The rank that evaluates a point, or -1 for none. */
WH_SEARCH int wh_evaluator(const whorl_location *location, double reach) {
  return location->status != WHORL_POINT_OUTSIDE || location->distance <= reach ? location->rank : -1;
}

WH_SEARCH int32_t wh_bin_of(const wh_deal_args *a, int32_t point) {
  const whorl_location *at = &a->found[point];
  if (point >= a->own) return at->element; /* the reach of the rank that asked has decided */
  if (isnan(at->distance)) return a->elements + WH_BIN_NOT_FINITE;
  return wh_evaluator(at, a->reach) == a->rank ? at->element : a->elements + WH_BIN_NO_VALUE;
}

WH_SEARCH void wh_take_place(const wh_deal_args *a, int32_t point, int32_t bin, int32_t place) {
  if (a->order) a->order[place] = point < a->own ? point : ~(point - a->own);
  if (!a->r[0] || bin >= a->elements) return;
  for (int d = 0; d < 3; d++) a->r[d][place] = a->found[point].r[d];
}

/* A point that has nothing within the tolerance can get the mesh's nearest point in a second round. */
typedef enum { WH_FIND_HELD = 1, WH_FIND_NEAREST = 2 } wh_find_rounds;

typedef struct {
  int32_t count;
  unsigned rounds;
  const int32_t *order; /* the points to search for */
  const double *position;
  whorl_location *found;
} wh_search_args;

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
  /* Names a likely element for each of the first `count` points, or a distance of NaN if it is not finite. */
  void (*guess)(whorl_stream *stream, const wh_search_mesh *mesh, const wh_search_args *args);
  void (*deal)(whorl_stream *stream, const wh_deal_args *args);
  void (*search)(whorl_stream *stream, const wh_search_mesh *mesh, const wh_search_args *args);
  void (*evaluate[2])(whorl_stream *stream, const wh_evaluate_args *args); /* by whorl_type */
  void (*place[2])(whorl_stream *stream, const wh_place_args *args);
} wh_points_kernels;

extern const wh_points_kernels wh_points_kernels_cpu, wh_points_kernels_cuda;

#ifdef __cplusplus
}
#endif
#endif
