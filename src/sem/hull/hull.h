/* A surface of triangles as the boundary of a body. All calls are local. */
#ifndef WH_SEM_HULL_HULL_H
#define WH_SEM_HULL_HULL_H

#include "device/pool.h"
#include "sem/points/box_walk.h"

enum { WH_MAX_TRIANGLES = 1 << 26 };

typedef struct {
  int32_t count;
  double (*corner)[3][3];
} wh_triangles;

/* How the triangles in a box look from afar. */
typedef struct {
  double centre[3], area[3];
  double reach; /* the square of the distance from the centre that holds them all */
} wh_dipole;

typedef struct {
  wh_triangles triangles; /* in the order of the tree's leaves */
  int32_t *weight;        /* of each in the winding number; negative if its corners run the wrong way round */
  wh_box *tree;
  wh_dipole *dipole;  /* for each of its boxes */
  double margin;      /* the rounding of the corners: points so near are on the surface */
  int32_t turned;     /* triangles that faced the other way */
  int32_t open_edges; /* that have one triangle, or more than two */
  double opening[3];  /* a point on the rim of the largest hole, or else on such an edge */
} wh_hull;

/* Takes over the triangles, of which there are some. Turns them to face out, and fails if the inside is in
 * doubt: the message then says where. What it keeps belongs to the pool. */
whorl_status wh_hull_create(wh_pool *pool, wh_triangles triangles, double margin, wh_hull *hull);

/* Its parts. The first reorders the triangles, and the second follows a change of their weights. */
whorl_status wh_plant_hull(wh_pool *pool, wh_hull *s);
void wh_find_dipoles(const wh_hull *hull);

void wh_triangles_extent(wh_triangles triangles, double low[3], double high[3]);
void wh_triangle_area(double corner[3][3], double area[3]); /* along its normal */
void wh_triangle_centre(double corner[3][3], double centre[3]);
double wh_square_to_edge(const double side[3], const double to[3]); /* both from the edge's start */

/* 1 inside and 0 outside, to about 0.1. Shells that overlap add up, and a hole blurs it. Near 1/2 it is more
 * exact. */
double wh_winding_number(const wh_hull *hull, const double point[3]);

/* Sets each point's distance from the body, which is 0 inside it, or INFINITY if that is beyond `reach`.
 * Positions are [axis][point], and neighbours should follow each other. Returns how many points lie in the
 * mouth of a hole. */
size_t wh_body_distances(const wh_hull *hull, size_t count, const double *position, double reach,
                         double *distance);

#endif
