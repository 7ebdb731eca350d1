/* An inverse of A + shift B for one field, exact or not. */
#ifndef WH_SOLVE_INVERSE_H
#define WH_SOLVE_INVERSE_H

#include "sem/space.h"
#include "solve/media.h"

typedef struct {
  const wh_space *space;
  const uint8_t *fixed_faces; /* [element]: a bit for each face on which the field is zero */
  double shift;               /* if it is zero and no face is fixed, solutions are good up to a constant */
  bool has_hoop;              /* A also has the space's `hoop` on its diagonal */
  whorl_type type;            /* of the factors of wh_volume_inverse */
  double reserve;             /* bytes of this rank's device that must stay free */
  double most_operations;     /* that the set-up of wh_volume_inverse may take */
  const wh_medium *medium;    /* [element]: factors of A and B, or NULL. */
} wh_field_problem;

static inline wh_medium wh_medium_of(const wh_field_problem *problem, int32_t element) {
  return problem->medium ? problem->medium[element] : (wh_medium){1, 1};
}

/* Collective. Gives a flag for each node, which belongs to the pool. */
whorl_status wh_find_fixed_nodes(const wh_field_problem *problem, wh_pool *pool, bool **is_fixed,
                                 bool *singular);

/* Both calls are collective. */
typedef struct {
  void (*apply)(void *data, const void *r, void *z); /* ignores r on fixed faces */
  void (*destroy)(void *data);
  void *data;
  whorl_type type; /* of r and z: the space's, or another that the method keeps to */
} wh_inverse;

/* Collective. WHORL_ERR_UNSUPPORTED if the method does not suit the problem: the message then says why.
 * WHORL_ERR_MEMORY if it does not fit. */
typedef whorl_status wh_make_inverse(const wh_field_problem *problem, wh_inverse *out);

#endif
