/* Meshes for point searches: a block of elements on the unit cube, moved by a map. */
#ifndef TEST_BLOCKS_H
#define TEST_BLOCKS_H

#include "device/pool.h"
#include <whorl/points.h>

typedef struct {
  int side[3], order;
  void (*map)(const double unit[3], double x[3]); /* NULL leaves the cube as it is */
  int without_last;                               /* elements left out at the end */
  double tolerance;
} block_shape;

/* Elements are dealt in turn to all ranks, but with three or more, rank 1 gets none. */
typedef struct {
  block_shape shape;
  wh_pool pool;
  int32_t total, elements, cube; /* of all ranks; of this one; nodes of one */
  double *x;                     /* host: [coordinate][element][node] */
  whorl_locator *locator;
} block_mesh;

/* Collective. The first leaves the locator NULL. */
block_mesh block_coordinates(whorl_context *ctx, block_shape shape);
block_mesh block_create(whorl_context *ctx, block_shape shape);
void block_destroy(block_mesh *mesh);

whorl_locator_mesh block_description(const block_mesh *mesh);
int32_t block_global_element(const block_mesh *mesh, int rank, int32_t element);

/* The polynomial through the nodal values u at r, by a plain loop. */
double block_interpolate(int order, const double *u, const double r[3]);

/* x(r) in any element of the whole mesh. */
void block_position(const block_mesh *mesh, int32_t global, const double r[3], double x[3]);

/* Collective. */
whorl_points *block_find(const block_mesh *mesh, int32_t count, const double *position, double reach);

/* Collective. The mesh's own coordinates at the points: [coordinate][point]. */
double *block_evaluate_coordinates(block_mesh *mesh, whorl_points *points, int32_t count);

#endif
