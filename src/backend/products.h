/* A small matrix times a line of values, which lie `step` apart.
 *
 * A line must be held in registers, so the number of columns must be a constant. Where a kernel's sizes are
 * not, a CPU calls a copy of the product for that number. So it is fast at every order. */
#ifndef WH_BACKEND_PRODUCTS_H
#define WH_BACKEND_PRODUCTS_H

typedef enum { WH_EVEN, WH_ODD } wh_parity; /* interpolation is even under reflection, a derivative odd */

/* For a folded matrix (see basis.h). `out` may be `in`. */
WH_BODY void wh_folded_product(const wh_real *folded, wh_parity parity, int rows, int columns,
                               const wh_lanes *in, int in_step, wh_lanes *out, int out_step) {
  const int half_rows = (rows + 1) / 2, half_columns = (columns + 1) / 2;
  wh_lanes even[WH_MAX_FINE], odd[WH_MAX_FINE];
  even[0] = in[0] + in[(columns - 1) * in_step];
  odd[0] = in[0] - in[(columns - 1) * in_step];
  WH_UNROLL
  for (int j = 1; j < half_columns; j++) {
    even[j] = in[j * in_step] + in[(columns - 1 - j) * in_step];
    odd[j] = in[j * in_step] - in[(columns - 1 - j) * in_step];
  }
  WH_UNROLL
  for (int i = 0; i < half_rows; i++) {
    const wh_real *on_even = folded + i * half_columns, *on_odd = on_even + half_rows * half_columns;
    wh_lanes e = on_even[0] * even[0], o = on_odd[0] * odd[0];
    WH_UNROLL
    for (int j = 1; j < half_columns; j++) {
      e += on_even[j] * even[j];
      o += on_odd[j] * odd[j];
    }
    out[(rows - 1 - i) * out_step] = parity == WH_EVEN ? e - o : o - e;
    out[i * out_step] = e + o;
  }
}

/* For a matrix that differs from element to element, whose entry (i, j) is at i row_step + j column_step. */
WH_BODY void wh_dense_product(const wh_lanes *matrix, int row_step, int column_step, int rows, int columns,
                              const wh_lanes *in, int in_step, wh_lanes *out, int out_step) {
  wh_lanes line[WH_MAX_FINE];
  WH_UNROLL
  for (int j = 0; j < columns; j++) line[j] = in[j * in_step];
  WH_UNROLL
  for (int i = 0; i < rows; i++) {
    wh_lanes sum = matrix[i * row_step] * line[0];
    WH_UNROLL
    for (int j = 1; j < columns; j++) sum += matrix[i * row_step + j * column_step] * line[j];
    out[i * out_step] = sum;
  }
}

#ifdef __CUDACC__
#define wh_is_inlined(size) true
#define wh_call_folded_product wh_folded_product
#define wh_call_dense_product wh_dense_product
#else /* teams.h has these */
#define wh_is_inlined(size) __builtin_constant_p(size)
#define wh_call_folded_product(folded, parity, rows, columns, ...)                                           \
  WH_BUILT(folded_products)[parity][columns](folded, rows, __VA_ARGS__)
#define wh_call_dense_product(matrix, row_step, column_step, rows, columns, ...)                             \
  WH_BUILT(dense_products)[columns](matrix, row_step, column_step, rows, __VA_ARGS__)
typedef void wh_folded_function(const wh_real *folded, int rows, const wh_lanes *in, int in_step,
                                wh_lanes *out, int out_step);
typedef void wh_dense_function(const wh_lanes *matrix, int row_step, int column_step, int rows,
                               const wh_lanes *in, int in_step, wh_lanes *out, int out_step);
extern wh_folded_function *const WH_BUILT(folded_products)[2][WH_MAX_FINE + 1];
extern wh_dense_function *const WH_BUILT(dense_products)[WH_MAX_FINE + 1];
#endif

#endif
