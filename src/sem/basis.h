/* Builds the tables of backend/basis.h. */
#ifndef WH_SEM_BASIS_H
#define WH_SEM_BASIS_H

#include "backend/basis.h"
#include "base/polynomial.h"
#include "device/pool.h"

/* What a filter takes from each mode along a line. A mode is a Legendre polynomial, or with `keeps_ends` one
 * less that of two degrees below, which vanishes at both ends (Boyd, J. Comput. Phys. 143, 1998). */
typedef struct {
  double loss[WH_MAX_NQ];
  bool keeps_ends;
} wh_damping;

/* The j-th of the highest `modes` modes loses share (j / modes)^2. */
wh_damping wh_parabolic_damping(int nq, int modes, double share, bool keeps_ends);

/* A second grid in the element. */
typedef struct {
  int m;         /* its points a direction, or 0 if there is none */
  bool is_gauss; /* else Gauss-Lobatto */
  wh_damping filter;
} wh_second_grid;

void wh_second_rule(wh_second_grid grid, double *point, double *weight);

/* The filter along a line of nq nodes: as a matrix, or folded and of this type. */
void wh_filter_matrix(int nq, const wh_damping *damping, double *filter);
void wh_fold_filter(whorl_type type, int nq, const wh_damping *damping, void *folded);

/* Folded, in FP64: the matrix that takes a factor along a line to its part of the stiffness matrix's
 * diagonal. */
void wh_fold_squared_slopes(int nq, const double *derivative, double *folded);

/* The tables belong to the pool, whose status says whether that worked. */
wh_basis wh_make_basis(wh_pool *pool, whorl_type type, int nq, wh_second_grid grid);

#endif
