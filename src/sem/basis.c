#include "sem/basis.h"

#include "base/polynomial.h"
#include "base/typed.h"

enum { MOST_ENTRIES = WH_MAX_FINE * WH_MAX_NQ };

typedef struct {
  whorl_type type;
  void *values;
} table;

static void put(table t, int start, int count, const double *values) {
  for (int n = 0; n < count; n++) wh_set_value(t.type, t.values, (size_t)start + n, values[n]);
}

/* Entry (i, j) of the matrix is matrix[i * row_step + j * column_step]. */
static void put_folded(table t, int start, int rows, int columns, const double *matrix, int row_step,
                       int column_step) {
  const int half_rows = (rows + 1) / 2, half_columns = (columns + 1) / 2;
  for (int i = 0; i < half_rows; i++)
    for (int j = 0; j < half_columns; j++) {
      const double near = matrix[i * row_step + j * column_step];
      const double far = matrix[i * row_step + (columns - 1 - j) * column_step];
      /* The middle of a line counts twice in its even part. */
      const double even = (near + far) / (2 * j + 1 == columns ? 4 : 2), odd = (near - far) / 2;
      put(t, start + i * half_columns + j, 1, &even);
      put(t, start + (half_rows + i) * half_columns + j, 1, &odd);
    }
}

wh_damping wh_parabolic_damping(int nq, int modes, double share, bool keeps_ends) {
  wh_damping damping = {.keeps_ends = keeps_ends};
  for (int k = nq - modes; k < nq; k++) {
    const double depth = (double)(k + modes + 1 - nq) / modes;
    damping.loss[k] = share * depth * depth;
  }
  return damping;
}

/* A line holds <L_k, .> / <L_k, L_k> of L_k, in the inner product of the nodes' rule. If the modes keep the
 * ends, L_k is the sum of those of the degrees k, k - 2, ... */
void wh_filter_matrix(int nq, const wh_damping *damping, double *filter) {
  double node[WH_MAX_NQ], weight[WH_MAX_NQ];
  wh_lobatto_rule(nq, node, weight);
  for (int n = 0; n < nq * nq; n++) filter[n] = n / nq == n % nq;
  for (int k = 0; k < nq; k++) {
    double mode[WH_MAX_NQ], lost[WH_MAX_NQ], square = 0;
    for (int i = 0; i < nq; i++) {
      mode[i] = wh_legendre(k, node[i]);
      square += weight[i] * mode[i] * mode[i];
      lost[i] = damping->loss[k] * mode[i];
      for (int below = k - 2; damping->keeps_ends && below >= 0; below -= 2)
        lost[i] += (damping->loss[below] - damping->loss[below + 2]) * wh_legendre(below, node[i]);
    }
    for (int i = 0; i < nq; i++)
      for (int j = 0; j < nq; j++) filter[i * nq + j] -= lost[i] * mode[j] * weight[j] / square;
  }
}

static void put_filter(table t, int start, int nq, const wh_damping *damping) {
  double matrix[MOST_ENTRIES];
  wh_filter_matrix(nq, damping, matrix);
  put_folded(t, start, nq, nq, matrix, nq, 1);
}

void wh_fold_filter(whorl_type type, int nq, const wh_damping *damping, void *folded) {
  put_filter((table){type, folded}, 0, nq, damping);
}

void wh_fold_squared_slopes(int nq, const double *derivative, double *folded) {
  double squares[WH_MAX_NQ * WH_MAX_NQ] = {0};
  for (int n = 0; n < nq * nq; n++) squares[n] = derivative[n] * derivative[n];
  put_folded((table){WHORL_FLOAT64, folded}, 0, nq, nq, squares, 1, nq);
}

void wh_second_rule(wh_second_grid grid, double *point, double *weight) {
  (grid.is_gauss ? wh_gauss_rule : wh_lobatto_rule)(grid.m, point, weight);
}

static void put_second_grid(table t, int nq, const double *node, const double *derivative,
                            wh_second_grid grid) {
  const int m = grid.m;
  const wh_basis_layout at = wh_basis_at(nq, m);
  double point[WH_MAX_FINE], weight[WH_MAX_FINE], interpolation[MOST_ENTRIES], slope[MOST_ENTRIES] = {0};
  wh_second_rule(grid, point, weight);
  wh_interpolation_matrix(m, point, nq, node, interpolation);
  for (int i = 0; i < m; i++)
    for (int k = 0; k < nq; k++)
      for (int j = 0; j < nq; j++) slope[i * nq + j] += interpolation[i * nq + k] * derivative[k * nq + j];
  put(t, at.point, m, point);
  put(t, at.point_weight, m, weight);
  put_folded(t, at.interpolation, m, nq, interpolation, nq, 1);
  put_folded(t, at.interpolation_transposed, nq, m, interpolation, 1, nq);
  put_folded(t, at.point_derivative, m, nq, slope, nq, 1);
}

wh_basis wh_make_basis(wh_pool *pool, whorl_type type, int nq, wh_second_grid grid) {
  const wh_basis_layout at = wh_basis_at(nq, grid.m);
  const table t = {type, wh_pool_host(pool, at.size, wh_type_size(type), "basis")};
  if (!t.values) return (wh_basis){0};
  double node[WH_MAX_NQ], weight[WH_MAX_NQ], matrix[MOST_ENTRIES];
  wh_lobatto_rule(nq, node, weight);
  put(t, at.node, nq, node);
  put(t, at.weight, nq, weight);
  for (int i = 0; i < nq; i++) {
    const int before = i > 0 ? i - 1 : i, after = i < nq - 1 ? i + 1 : i;
    const double inverse_spacing = (after - before) / (node[after] - node[before]);
    put(t, at.inverse_spacing + i, 1, &inverse_spacing);
  }
  wh_derivative_matrix(nq, node, matrix);
  put_folded(t, at.derivative, nq, nq, matrix, nq, 1);
  put_folded(t, at.derivative_transposed, nq, nq, matrix, 1, nq);
  if (grid.m > 0) {
    put_second_grid(t, nq, node, matrix, grid);
    put_filter(t, at.filter, nq, &grid.filter);
  }
  return (wh_basis){grid.m, t.values, wh_pool_upload(pool, t.values, at.size, wh_type_size(type), "basis")};
}
