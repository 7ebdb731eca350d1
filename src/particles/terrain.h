/* The mesh as a particle sees it: the shape of each element, and what lies beyond each face. */
#ifndef WH_PARTICLES_TERRAIN_H
#define WH_PARTICLES_TERRAIN_H

#include "backend/nodes.h"
#include "sem/points/element_map.h"

typedef struct {
  double centre[3], inverse[3][3]; /* of an affine element: r = inverse (x - centre) */
  double slack;                    /* what rounding may add to r */
  int64_t first;                   /* its place among the coordinates */
  bool is_affine, is_curved;       /* unless it is curved, it has its corners alone */
} wh_cell;

typedef struct {
  int32_t element, rank; /* behind the face; on the boundary the element is -1 */
  int32_t index;         /* of the zone; else of the periodic jump, or -1 */
} wh_gate;

/* Takes x to turn x + shift. */
typedef struct {
  double turn[3][3], shift[3];
} wh_jump;

enum { WH_GRADES = 256 };

/* The immersed bodies that are walls: see grain.h. All is NULL without any. */
typedef struct {
  const wh_part *parts;
  uint32_t *grain; /* [node]: WH_GRADES times its body, plus how solid it is */
  bool *is_near;   /* [element]: a node of it is more solid than not */
} wh_grains;

typedef struct {
  wh_lagrange basis, linear;
  bool is_plane, is_axisymmetric;
  int32_t rank;
  const wh_cell *cell;
  const wh_gate *gate; /* [element][face] */
  const wh_jump *jump;
  const double *coordinates; /* [element][axis][node]; a plane has one layer of nodes */
  const double *velocity;    /* of those nodes, if the mesh moves */
  wh_grains solids;
} wh_terrain;

/* In a plane the map leaves z alone. */
WH_SEARCH_APART wh_mapped wh_cell_map(const wh_terrain *t, const double *coordinates, int32_t element,
                                      const double r[3]) {
  const wh_cell *cell = t->cell + element;
  const wh_lagrange *basis = cell->is_curved ? &t->basis : &t->linear;
  const int count = basis->nq * basis->nq * (t->is_plane ? 1 : basis->nq);
  const double *x = coordinates + cell->first;
  const wh_element_nodes nodes = {basis, {x, x + count, x + 2 * count}, t->is_plane};
  wh_mapped at = wh_map_inline(&nodes, r);
  for (int d = 0; d < 3 && t->is_plane; d++) at.tangent[d][2] = at.tangent[2][d] = d == 2;
  return at;
}

/* Sets J dr[d]/dx, and returns the Jacobian J. */
WH_SEARCH double wh_cell_cofactors(const wh_mapped *at, double cofactor[3][3]) {
  for (int d = 0; d < 3; d++) {
    const double *a = at->tangent[(d + 1) % 3], *b = at->tangent[(d + 2) % 3];
    for (int c = 0; c < 3; c++)
      cofactor[d][c] = a[(c + 1) % 3] * b[(c + 2) % 3] - a[(c + 2) % 3] * b[(c + 1) % 3];
  }
  return cofactor[0][0] * at->tangent[0][0] + cofactor[0][1] * at->tangent[0][1] +
         cofactor[0][2] * at->tangent[0][2];
}

#endif
