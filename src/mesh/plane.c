/* A 2D mesh as a plane, which may turn about an axis. */
#include "mesh/draft.h"

void wh_mesh_flatten(wh_mesh *mesh) {
  mesh->is_plane = true;
  mesh->sections = 0;
  for (int32_t e = 0; e < mesh->count; e++) mesh->element[e].section = 0;
  if (!mesh->whole) return;
  wh_mesh_flatten(mesh->whole);
  wh_mesh_flatten(mesh->parted);
}

static whorl_status refuse_crossing(const wh_mesh *mesh) {
  enum { NQ = 6, NODES = NQ * NQ * NQ };
  for (int32_t e = 0; e < mesh->count; e++) {
    double xyz[3][NODES];
    wh_mesh_nodes(mesh, e, NQ, (double *)xyz);
    for (int n = 0; n < NQ * NQ; n++)
      if (!wh_is_on_axis(mesh, -xyz[1][n]))
        return wh_bad_element(mesh->ctx, &mesh->element[e], WH_INTERIOR,
                              "reaches y = %g, but y is the radius of an axisymmetric mesh", xyz[1][n]);
  }
  return WHORL_OK;
}

whorl_status wh_mesh_revolve(wh_mesh *mesh) {
  double low[3], high[3];
  wh_mesh_flatten(mesh);
  wh_mesh_extent(mesh, low, high);
  mesh->least_radius = 1e-13 * fmax(high[1], -low[1]);
  return wh_agree(mesh->ctx, refuse_crossing(mesh));
}
