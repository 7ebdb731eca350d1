/* The pieces of an element's geometry. Nodes are laid out as for wh_mesh_nodes. */
#ifndef WH_MESH_GEOMETRY_H
#define WH_MESH_GEOMETRY_H

#include "mesh/mesh.h"
#include "mesh/parts.h"

static inline bool wh_mesh_has_map(const wh_mesh *mesh) {
  return mesh->map[0] || mesh->map[1] || mesh->map[2];
}

static inline bool wh_keeps_unmapped(const wh_mesh *mesh) { return wh_mesh_has_map(mesh) || mesh->cuts > 1; }

/* nq^3 points in an element, by their coordinates along r, s and t. */
typedef struct {
  int nq;
  double node[3][WH_MAX_NQ];
} wh_grid;

/* Into how many parts mesh.refine has cut this axis. */
static inline int wh_cuts_along(const wh_mesh *mesh, int axis) {
  return axis < mesh->dimension && mesh->cuts > 1 ? mesh->cuts : 1;
}

/* Which of those parts the element with this id is. */
int wh_piece_index(const wh_mesh *mesh, int64_t id, int axis);

/* The Gauss-Lobatto nodes of a piece, in the coordinates of its whole. */
wh_grid wh_piece_grid(const wh_mesh *mesh, int64_t id, int nq);

/* As wh_mesh_nodes, for any grid. That of a curved piece lies in its whole. */
void wh_mesh_grid(const wh_mesh *mesh, int32_t element, const wh_grid *grid, double *xyz);

/* Moves a point by mesh.map. */
void wh_map_point(const wh_mesh *mesh, double point[3]);

/* The mean of the part's corners. */
void wh_part_centre(const wh_element *element, int part, double centre[3]);

/* A box that holds the element, though it may bulge beyond its corners. */
void wh_element_reach(const wh_element *element, bool is_plane, double low[3], double high[3]);

/* `corners` holds 8 points, and `node` the nq coordinates along an axis. */
void wh_trilinear_nodes(const double *corners, int nq, const double *node, double *xyz);

/* Returns how many curves the element with this id has, and where they start in mesh->curve. */
int wh_element_curves(const wh_mesh *mesh, int64_t id, int32_t *first);
void wh_sort_curves(wh_mesh *mesh);

/* Adds the curve's displacement to the nodes. */
void wh_apply_curve(const wh_curve *curve, const double *corners, const wh_grid *grid, double *xyz);

#endif
