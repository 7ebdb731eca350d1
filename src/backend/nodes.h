/* How the nodes of a rank lie in memory.
 *
 * A *vector* holds each node once. An element kernel cannot add into one in a fixed order, so it writes a
 * *split vector*: the first copy of each node in that node's place, and further copies behind the last node.
 * The pointwise kernel that follows adds the copies as it reads them. Nodes come in this order:
 *
 *   [0, pair_start)           element interiors, with one copy
 *   [pair_start, list_start)  faces between two elements of this rank, with a second copy at + pair_shift
 *   [list_start, halo_start)  boundary faces, edges and vertices; their further copies are listed
 *   [halo_start, count)       nodes that other ranks have too, also listed; those below `owned` count as ours
 *
 * So only nodes from list_start on can lie on the boundary of the domain. */
#ifndef WH_BACKEND_NODES_H
#define WH_BACKEND_NODES_H

#include "backend/standard.h"

/* Where one of an element's 27 parts lies: its node (i, j, k) is at base + i si + j sj + k sk. The strides of
 * the interior are positive, and its first two count as unsigned. */
typedef struct __attribute__((aligned(8))) {
  int32_t base;
  int8_t si, sj;
  int16_t sk;
} wh_part;

/* The copies of a listed node beyond the first are at first, first + step, ... */
typedef struct __attribute__((aligned(8))) {
  int32_t first;
  int16_t count, step;
} wh_copies;

typedef struct {
  int32_t pair_start, list_start, halo_start, owned, count;
  int32_t pair_shift;
  int32_t split_count;     /* length of a split vector */
  const wh_copies *copies; /* of node i: copies[i - list_start] */
} wh_nodes;

/* Items that have one copy each, and are all this rank's own. */
static inline wh_nodes wh_plain_nodes(int32_t count) {
  const wh_nodes nodes = {count, count, count, count, count, 0, 0, NULL};
  return nodes;
}

/* The place of node (i, j, k), given the element's 27 parts. */
#ifdef __CUDACC__
__device__
#endif
    static inline int32_t
    wh_node_at(const wh_part *parts, int nq, int i, int j, int k) {
  const int last = nq - 1;
  const int part = (i > 0) + (i == last) + 3 * ((j > 0) + (j == last)) + 9 * ((k > 0) + (k == last));
  const wh_part p = parts[part];
  const int mask = part == 13 ? 0xff : -1;
  return p.base + i * (p.si & mask) + j * (p.sj & mask) + k * p.sk;
}

#endif
