/* Small meshes whose elements are turned every way, and loops over their nodes. All calls are collective. */
#ifndef TEST_NODES_SAMPLES_H
#define TEST_NODES_SAMPLES_H

#include "io/mesh_file.h"
#include "mesh/numbering.h"
#include "support/harness.h"

typedef struct {
  int elements[3];
  int periodic;                  /* a bit for each axis */
  void (*move)(double point[3]); /* applied to the vertices of the unit cube; may be NULL */
  const wh_formula *bend_y;      /* then applied to every node; may be NULL */
} sample_box;

wh_mesh *turned_box(whorl_context *ctx, sample_box box);

/* Five blocks in the section and three layers. */
wh_mesh *turned_pipe(whorl_context *ctx);

/* One layer, periodic in x. Three elements fan out from the middle of each periodic side. */
wh_mesh *turned_fan(whorl_context *ctx);

/* Two unit cubes side by side along x, with a gap between them. They touch if it is zero, but are not joined.
 */
wh_mesh *separate_cubes(whorl_context *ctx, double gap);

/* The places of an element's nq^3 nodes, r running fastest. */
void element_places(const wh_part *parts, int32_t element, int nq, int32_t *place);

/* Combines the values that ranks have for the same nodes of a host vector. */
void combine_nodes(whorl_context *ctx, const wh_numbering *numbering, whorl_op op, double *vector);

double sum_over_ranks(const whorl_context *ctx, double value);

enum { MOST_POINTS = WH_MAX_NQ * WH_MAX_NQ * WH_MAX_NQ };

#endif
