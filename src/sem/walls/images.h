/* The rigid motions that carry a periodic mesh onto the copies of it that lie round it. */
#ifndef WH_SEM_WALLS_IMAGES_H
#define WH_SEM_WALLS_IMAGES_H

#include "mesh/mesh.h"
#include "mesh/parts.h"

typedef struct {
  double turn[3][3], shift[3];
} wh_image;

static inline void wh_image_of(const wh_image *image, const double point[3], double moved[3]) {
  for (int d = 0; d < 3; d++) moved[d] = wh_dot(image->turn[d], point) + image->shift[d];
}

/* Collective. Lists those that can hold the nearest copy of one point of the mesh to another. The first moves
 * nothing. The list belongs to the pool. */
whorl_status wh_find_images(const wh_mesh *mesh, wh_pool *pool, int32_t *count, wh_image **images);

#endif
