/* The space on a mesh's `whole`, and the way between its vectors and those of the mesh's own space. */
#ifndef WH_SEM_EMBEDDING_H
#define WH_SEM_EMBEDDING_H

#include "sem/space.h"

/* The arrays are on the device. Several nodes of the part can be one of the whole, as where two of its pieces
 * touch only through a solid. */
typedef struct wh_embedding {
  const wh_space *part;
  wh_space *whole;
  const int32_t *to_whole; /* [node of the part] */
  const int32_t *to_part;  /* [node of the whole]: one that this rank owns, or -1 */
  const int32_t *next;     /* [node of the part]: a further one, or -1; NULL if there never is any */
} wh_embedding;

/* Collective. It belongs to the pool, but destroy it first, whether or not this fails. */
whorl_status wh_embedding_create(const wh_space *part, wh_pool *pool, wh_embedding **out);
void wh_embedding_destroy(wh_embedding *embedding); /* Collective. Accepts NULL. */

/* Sets y, of the part, to the values of x there. */
void wh_restrict(const wh_embedding *embedding, const wh_real *x, wh_real *y);

/* Collective. The transpose: each node of y gets the sum of x over the nodes that it is made of. */
void wh_embed(const wh_embedding *embedding, const wh_real *x, wh_real *y);

/* Collective. Adds up what the ranks have in a vector of the whole, where they share nodes. */
void wh_sum_shares(const wh_embedding *embedding, wh_real *y);

#endif
