/* A direct solver for meshes that are tensor-product boxes, stretched or not. With the 1D
 * eigenvectors A_d S_d = B_d S_d L_d, S_d^T B_d S_d = I, and S = S_z x S_y x S_x,
 *
 *   (stiffness A + mass B)^-1 = S (stiffness (L_x + L_y + L_z) + mass)^-1 S^T.
 *
 * Sides 0 to 5 of a box are xmin, xmax, ymin, ymax, zmin and zmax, or what is nearest to those. */
#ifndef WH_SOLVE_SEPARABLE_BOX_H
#define WH_SOLVE_SEPARABLE_BOX_H

#include "mesh/numbering.h"

enum { WH_DIRECT_FIELDS = 3 };

typedef struct wh_box_mesh wh_box_mesh;
typedef struct wh_direct wh_direct;

/* Succeeds with *out NULL unless wh_suits_box_solver, or if the GPU's library of
 * matrix products is missing, which is logged. Borrows neither argument. Takes no device memory to speak of
 * until the first solver is made. */
whorl_status wh_box_detect(const wh_mesh *mesh, const wh_numbering *numbering, wh_box_mesh **out);
void wh_box_destroy(wh_box_mesh *box); /* With its solvers. Accepts NULL. */

/* From a bit for each face of each element. Returns false if a side is fixed only in part. */
bool wh_box_fixed_sides(const wh_box_mesh *box, const wh_mesh *mesh, const uint8_t *fixed_faces,
                        bool fixed[6]);

/* A solver whose solutions are zero on the fixed sides; the flags of periodic sides are ignored. It belongs
 * to the box. */
whorl_status wh_direct_create(wh_box_mesh *box, const bool fixed_side[6], wh_direct **out);

size_t wh_direct_work(const wh_box_mesh *box, int fields); /* the number of values in a solve's `grids` */

/* x = (coefficient[0] A + coefficient[1] B)^-1 b for up to WH_DIRECT_FIELDS vectors that lie `stride` apart.
 * All arrays are on the device, and a graph may hold the call. b is ignored on fixed sides, and x may
 * be b. If the matrix is singular, the part of b along B 1 is dropped, and the volume mean of x is zero. */
void wh_direct_solve(const wh_direct *direct, whorl_stream *stream, const double *coefficient, int fields,
                     size_t stride, const float *b, float *x, float *grids);

#endif
