/* The table of one-dimensional data that element kernels read, for nq nodes and, if m > 0, m other points.
 *
 * Nodes and points are symmetric about 0, so each matrix M has M[R-1-i][C-1-j] = +-M[i][j]. It is stored
 * *folded*: for the first half of the rows, the half that acts on the even part of a line, and then for the
 * same rows the half that acts on its odd part. That saves nearly half of the multiplications. */
#ifndef WH_BACKEND_BASIS_H
#define WH_BACKEND_BASIS_H

#ifdef __CUDACC__
#define WH_SIZES static constexpr __host__ __device__
#else
#define WH_SIZES static inline __attribute__((always_inline))
#endif

/* Where each item starts. */
typedef struct {
  int node, weight, inverse_spacing; /* the spacing is that of the CFL number */
  int derivative, derivative_transposed;
  int point, point_weight;
  int interpolation, interpolation_transposed; /* from the nodes to the points */
  int point_derivative;                        /* from values at the nodes to slopes at the points */
  int filter;
  int size;
} wh_basis_layout;

WH_SIZES int wh_folded_size(int rows, int columns) { return 2 * ((rows + 1) / 2) * ((columns + 1) / 2); }

WH_SIZES wh_basis_layout wh_basis_at(int nq, int m) {
  const int square = wh_folded_size(nq, nq), oblong = wh_folded_size(m, nq);
  const int points = 3 * nq + 2 * square, maps = points + 2 * m, filter = maps + 3 * oblong;
  const wh_basis_layout at = {0,
                              nq,
                              2 * nq,
                              3 * nq,
                              3 * nq + square,
                              points,
                              points + m,
                              maps,
                              maps + oblong,
                              maps + 2 * oblong,
                              filter,
                              filter + (m ? square : 0)};
  return at;
}

typedef struct {
  int m;
  const void *host, *device; /* the same table, in the kernel's precision */
} wh_basis;

#endif
