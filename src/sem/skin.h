/* The areas and normals of the boundary of a mesh that moves, from the device's tables. */
#ifndef WH_SEM_SKIN_H
#define WH_SEM_SKIN_H

#include "sem/reshape.sweeps.h"
#include "sem/space.h"

wh_metrics_table wh_metrics_table_of(const wh_space *space);
wh_face_entry wh_face_entry_at(const wh_space *space, int32_t element, int face, int p);

/* What the faces of some zones add up to at each listed node, on all ranks, is in args.y. */
typedef struct wh_skin {
  const wh_space *space;
  wh_skin_args args;
} wh_skin;

/* Collective. It takes the zones whose factor is not zero. All belongs to the pool. */
whorl_status wh_skin_create(const wh_space *space, wh_pool *pool, const double *factor, wh_skin *skin);
void wh_skin_renew(const wh_skin *skin); /* Collective. */

#endif
