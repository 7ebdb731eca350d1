#include "results/spread.h"

#include "mesh/parts.h"
#include <math.h>
#include <string.h>

#define REACH 1e-6 /* as a share of the mesh's diagonal */
enum { MOST_NODES = 1024 };

static double thinnest_element(const wh_mesh *mesh, int axis) {
  double least = INFINITY;
  for (const wh_element *element = mesh->element; element - mesh->element < mesh->count; element++) {
    double low = INFINITY, high = -INFINITY;
    for (int corner = 0; corner < 8; corner++) {
      low = fmin(low, element->corner[corner][axis]);
      high = fmax(high, element->corner[corner][axis]);
    }
    least = fmin(least, high - low);
  }
  MPI_Allreduce(MPI_IN_PLACE, &least, 1, MPI_DOUBLE, MPI_MIN, mesh->ctx->comm);
  return least;
}

wh_spread wh_spread_over(const wh_mesh *mesh, int order, const char *axes, int32_t amount) {
  wh_spread s = {0};
  double high[3];
  wh_mesh_extent(mesh, s.low, high);
  for (int a = 0; a < 3; a++) {
    s.length[a] = high[a] - s.low[a];
    if (!strchr(axes, 'x' + a)) continue;
    s.count[a] =
        amount ? amount : (int32_t)fmin(MOST_NODES, order * round(s.length[a] / thinnest_element(mesh, a)));
  }
  if (mesh->is_plane) s.count[2] = 1;
  s.reach = REACH * hypot(s.length[0], hypot(s.length[1], mesh->is_plane ? 0 : s.length[2]));
  return s;
}

int64_t wh_spread_copies(const wh_spread *spread) {
  int64_t copies = 1;
  for (int a = 0; a < 3; a++) copies *= spread->count[a] ? spread->count[a] : 1;
  return copies;
}

void wh_spread_place(const wh_spread *spread, const double point[3], int fastest, int64_t copy,
                     double at[3]) {
  for (int n = 0; n < 3; n++) {
    const int a = (fastest + n) % 3;
    const int32_t count = spread->count[a];
    at[a] = count ? spread->low[a] + spread->length[a] * ((double)(copy % count) + 0.5) / count : point[a];
    if (count) copy /= count;
  }
}

bool wh_spread_is_periodic(const wh_spread *spread, const wh_mesh *mesh, int axis) {
  int has[3] = {0}; /* a face at the low end, one at the high end, and one at either that is a boundary */
  for (int32_t f = 0; f < 6 * mesh->count; f++) {
    const wh_element *element = mesh->element + f / 6;
    const int face = f % 6;
    for (int end = 0; end < 2; end++) {
      bool lies_there = true;
      for (int corner = 0; corner < 8; corner++)
        if ((corner >> face / 2 & 1) == face % 2)
          lies_there &= fabs(element->corner[corner][axis] - spread->low[axis] -
                             end * spread->length[axis]) <= spread->reach;
      has[end] |= lies_there;
      has[2] |= lies_there && (element->zone[face] != WH_NO_ZONE || element->frame[wh_face_part(face)]);
    }
  }
  MPI_Allreduce(MPI_IN_PLACE, has, 3, MPI_INT, MPI_MAX, mesh->ctx->comm);
  return has[0] && has[1] && !has[2];
}
