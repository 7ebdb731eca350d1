/* Triangles that edges join. All calls are local. */
#ifndef WH_SEM_HULL_PIECES_H
#define WH_SEM_HULL_PIECES_H

#include "sem/hull/hull.h"

typedef struct {
  int32_t count;
  int32_t *first;    /* [count + 1]: where each starts in `triangle` */
  int32_t *triangle; /* patch by patch */
} wh_patches;

/* A piece ends at each edge that has one triangle, or more than two. */
typedef struct {
  wh_patches all;
  /* [triangle][side]: the one beyond the side from that corner to the next, or -1. Triangles with two equal
   * corners are in no piece. */
  int32_t (*beyond)[3];
  bool *is_against; /* [triangle]: it faces the other way from the first of its piece */
} wh_hull_pieces;

/* Corners are the same if their numbers are. The arrays belong to the pool. Fails for a piece that has only
 * one side, and gives the place. */
whorl_status wh_find_hull_pieces(wh_pool *pool, wh_triangles triangles, wh_hull_pieces *pieces);

#endif
