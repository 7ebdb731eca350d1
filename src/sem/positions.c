#include "sem/positions.h"

#include "mesh/frames.h"
#include "sem/assemble.h"
#include <math.h>

/* Of the positions of a node, the one with the highest rank is kept. No likely period leaves it the same. */
enum { RANK = 3 };

static void offer_positions(const wh_space *space, int32_t e, int32_t first, double *best) {
  const int nq = space->reference.nq, nodes = nq * nq * nq;
  const size_t count = space->count - first;
  double xyz[3 * WH_MAX_NODES];
  wh_mesh_nodes(space->mesh, e, nq, xyz);
  for (int n = 0; n < nodes; n++) {
    const int32_t node = wh_node_of(&space->numbering, e, n) - first;
    const double rank = -(xyz[n] + M_SQRT2 * xyz[nodes + n] + M_E * xyz[2 * nodes + n]);
    if (node < 0 || rank <= best[RANK * count + node] || wh_is_away(wh_frame_at(space->mesh, e, nq, n)))
      continue;
    best[RANK * count + node] = rank;
    for (int x = 0; x < 3; x++) best[x * count + node] = xyz[x * nodes + n];
  }
}

static bool is_at_an_edge(const wh_element *element) {
  for (int face = 0; face < 6; face++)
    if (element->zone[face] != WH_NO_ZONE) return true;
  return element->on_halo;
}

whorl_status wh_node_positions(const wh_space *space, wh_pool *pool, int32_t first, double **positions) {
  const size_t count = space->count - first, listed = space->listed, skipped = count - listed;
  double *best = *positions = wh_pool_host(pool, 4 * count + listed, sizeof *best, "positions of nodes");
  WH_CHECK(wh_agree(pool->ctx, pool->status));
  double *own_rank = best + RANK * count + skipped, *highest = own_rank + listed;
  for (size_t n = 0; n < count; n++) best[RANK * count + n] = -INFINITY;
  for (int32_t e = 0; e < space->mesh->count; e++)
    if (first == 0 || wh_has_frames(space->mesh) || is_at_an_edge(&space->mesh->element[e]))
      offer_positions(space, e, first, best);
  for (size_t n = 0; n < listed; n++) highest[n] = own_rank[n];
  WH_CHECK(wh_combine_listed(space, WHORL_OP_MAX, highest));
  for (int x = 0; x < 3; x++) {
    double *coordinate = best + x * count + skipped;
    for (size_t n = 0; n < listed; n++)
      if (own_rank[n] < highest[n]) coordinate[n] = -INFINITY;
    WH_CHECK(wh_combine_listed(space, WHORL_OP_MAX, coordinate));
  }
  return WHORL_OK;
}
