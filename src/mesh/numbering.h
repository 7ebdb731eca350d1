/* Numbers a rank's nodes at one order, as backend/nodes.h lays them out. All arrays are on the host. */
#ifndef WH_MESH_NUMBERING_H
#define WH_MESH_NUMBERING_H

#include "backend/nodes.h"
#include "mesh/mesh.h"

typedef struct {
  int nq; /* nodes along an element: the order plus one */
  wh_nodes nodes;
  wh_part *read;  /* [element][27], into a vector */
  wh_part *write; /* [element][27], into a split vector; every copy is written by exactly one part */
  /* Of node i: id[i - list_start], from 1 and the same on every rank. At order 1 it is the vertex plus 1. */
  int64_t *id;
  int64_t global_count; /* distinct nodes on all ranks */
} wh_numbering;

/* The place in a vector of an element's node number n, of nq^3 with r running fastest. */
static inline int32_t wh_node_of(const wh_numbering *numbering, int32_t element, int n) {
  const int nq = numbering->nq;
  return wh_node_at(numbering->read + 27 * (size_t)element, nq, n % nq, n / nq % nq, n / nq / nq);
}

/* The same in a split vector. */
static inline int32_t wh_copy_of(const wh_numbering *numbering, int32_t element, int n) {
  const int nq = numbering->nq;
  return wh_node_at(numbering->write + 27 * (size_t)element, nq, n % nq, n / nq % nq, n / nq / nq);
}

/* An element's 27 parts as its kernels see them; see wh_own_axis. */
void wh_turn_parts(const wh_element *element, const wh_part *own, wh_part *turned);

/* Collective. The arrays belong to `pool`. */
whorl_status wh_number_nodes(const wh_mesh *mesh, int nq, wh_pool *pool, wh_numbering *out);

#endif
