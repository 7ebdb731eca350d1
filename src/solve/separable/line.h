/* The line through the layers of a product mesh. */
#ifndef WH_SOLVE_SEPARABLE_LINE_H
#define WH_SOLVE_SEPARABLE_LINE_H

#include "mesh/product/product.h"

/* Beyond this many nodes along a line, its dense matrices cost more than iterating does. */
enum { WH_MOST_LINE_NODES = 4096 };

typedef struct {
  int nq;
  bool periodic;
  int32_t cells, nodes;
  double *jacobian; /* [cell][nq]: dx/dr */
} wh_line;

static inline int32_t wh_line_nodes(const wh_layering *layering, int nq) {
  return layering->layers * (nq - 1) + !layering->periodic;
}

/* The place on the line of an element's node. */
static inline int32_t wh_line_node(const wh_line *line, wh_placing placing, int node) {
  return (placing.layer * (line->nq - 1) + wh_layer_step(placing, line->nq, node)) % line->nodes;
}

/* Collective. The line of mesh->product.along[axis]. Its array belongs to the pool. */
whorl_status wh_measure_line(const wh_mesh *mesh, int axis, int nq, wh_pool *pool, wh_line *out);

/* Collective. `fixed_faces` has a bit for each face of each element. Finds which ends of that line are fixed,
 * and returns false if one is only in part. */
bool wh_find_fixed_ends(const wh_mesh *mesh, int axis, const uint8_t *fixed_faces, bool fixed[2]);

#endif
