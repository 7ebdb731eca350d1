/* The pixels of a picture, as points on a plane through a mesh. */
#ifndef WH_PICTURE_PLANE_H
#define WH_PICTURE_PLANE_H

#include "mesh/mesh.h"

typedef struct {
  double normal[3];    /* zero for the default */
  double point[3];     /* NaN for the default */
  double window[2][2]; /* from and to, along each axis; equal for the default */
  int size;            /* pixels along the longer side */
  /* What wh_plane_fit adds. */
  double axis[2][3]; /* to the right and up */
  int width, height;
  double pixel; /* its longer side */
} wh_plane;

/* Collective. Completes the plane, and makes its normal a unit vector. False if it misses the mesh. */
bool wh_plane_fit(const wh_mesh *mesh, wh_plane *plane);

/* The centre of each pixel, row by row from the top. */
void wh_plane_pixels(const wh_plane *plane, double (*position)[3]);

/* 0, 1 or 2 if the vector lies along x, y or z, and else -1. */
int wh_axis_of(const double vector[3]);

#endif
