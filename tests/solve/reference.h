/* The spectral-element operator, written out plainly on the host. */
#ifndef TEST_COARSE_REFERENCE_H
#define TEST_COARSE_REFERENCE_H

#include "mesh/samples.h"

/* v = (stiffness A + mass B) u on one element. */
void apply_element(const wh_mesh *mesh, int32_t element, int nq, const double coefficient[2], const double *u,
                   double *v);

/* Collective. Flags the nodes on zones whose bit, by label less one, is set. The flags belong to the pool. */
uint8_t *flag_nodes(const wh_mesh *mesh, const wh_numbering *numbering, unsigned labels, wh_pool *pool);

#endif
