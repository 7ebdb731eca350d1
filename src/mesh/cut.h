/* Cuts graphs into balanced parts with Scotch. Every run gives the same cut. */
#ifndef WH_MESH_CUT_H
#define WH_MESH_CUT_H

#include "base/context.h"

#include <stdio.h> /* before Scotch, which needs it */

#include <ptscotch.h>

/* Start from `count` and `start[0]` zero, with room in the arrays. */
typedef struct {
  SCOTCH_Num count, *start, *edge;
} wh_cut_graph;

/* Adds the vertex that goes by the number `self`. Negative neighbours are none. */
void wh_add_vertex(wh_cut_graph *graph, int64_t self, int neighbours, const int64_t *neighbour);

/* On this rank alone. The parts may differ from their mean size by the share `imbalance`. */
whorl_status wh_cut_here(whorl_context *ctx, const wh_cut_graph *graph, int parts, double imbalance,
                         SCOTCH_Num *part);

/* Collective. Cuts a graph of which each rank has a run of vertices into a part for each rank. */
whorl_status wh_cut_across(whorl_context *ctx, const wh_cut_graph *graph, SCOTCH_Num *part);

#endif
