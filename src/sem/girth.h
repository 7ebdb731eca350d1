/* For the bodies of element kernels round an axis, where all elements count as curved. */
#ifndef WH_SEM_GIRTH_H
#define WH_SEM_GIRTH_H

#include "backend/shape.h"

/* 2 pi r at a node. */
WH_BODY wh_lanes wh_girth_at(wh_team t, int nq, const wh_elements *on, int i, int j) {
  const wh_grid grid = wh_node_grid(nq, on->geometry.metrics, WH_METRICS);
  return wh_fetch((const wh_lanes *)grid.table + wh_column_start(t, grid, i, j) + WH_GIRTH * nq * nq);
}

#endif
