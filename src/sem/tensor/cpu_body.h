/* The CPU's tensor product for one precision and one vector width. The file that includes this one sets
 * REAL, VECTOR_BYTES, TARGET (function attributes) and NAME(x). Each of the three passes is a matrix product,
 * made of tiles that stay in registers. */

typedef REAL NAME(vector) __attribute__((vector_size(VECTOR_BYTES), aligned(sizeof(REAL)), may_alias));
#define VECTOR NAME(vector)
#define LANES ((int)(VECTOR_BYTES / sizeof(REAL)))

/* out = left right. `left` is dense; rows of `right` and `out` are read and written in whole vectors. */
typedef struct {
  const REAL *left, *right;
  REAL *out;
  int rows, columns, depth, right_stride, out_stride;
} NAME(product);

TARGET INLINE void NAME(tile)(int rows, int vectors, const NAME(product) * p, int row, int column) {
  const REAL *left = p->left + row * p->depth, *right = p->right + column;
  VECTOR sum[MOST_ROWS][MOST_VECTORS];
  UNROLLED(r, rows) UNROLLED(c, vectors) sum[r][c] = (VECTOR){0};
  int m = 0;
  do {
    UNROLLED(r, rows) UNROLLED(c, vectors) sum[r][c] += left[r * p->depth + m] * ((const VECTOR *)right)[c];
    right += p->right_stride;
  } while (++m < p->depth);
  REAL *out = p->out + row * p->out_stride + column;
  const int stride = p->out_stride;
  UNROLLED(r, rows) UNROLLED(c, vectors)((VECTOR *)(out + r * stride))[c] = sum[r][c];
}

TARGET INLINE void NAME(strip)(int rows, int vectors, const NAME(product) * p, int column, lookahead *ahead) {
  int row = 0;
  for (; row + rows <= p->rows; row += rows) {
    fetch_ahead(ahead, rows * vectors * p->depth);
    NAME(tile)(rows, vectors, p, row, column);
  }
  fetch_ahead(ahead, (p->rows - row) * vectors * p->depth);
  if (rows > 4 && row + 4 <= p->rows) NAME(tile)(4, vectors, p, row, column), row += 4;
  if (row + 2 <= p->rows) NAME(tile)(2, vectors, p, row, column), row += 2;
  if (row < p->rows) NAME(tile)(1, vectors, p, row, column);
}

/* The last vector of a row may spill into the next row. Going from the last strip to the first, and down
 * each, overwrites all that spills but the last row's. */
TARGET INLINE void NAME(multiply)(NAME(product) p, lookahead *ahead) {
  int vectors = (p.columns + LANES - 1) / LANES;
  for (; vectors >= 3 && vectors != 4; vectors -= 3) NAME(strip)(4, 3, &p, (vectors - 3) * LANES, ahead);
  if (vectors == 4) NAME(strip)(3, 4, &p, 0, ahead);
  if (vectors == 2) NAME(strip)(4, 2, &p, 0, ahead);
  if (vectors == 1) NAME(strip)(8, 1, &p, 0, ahead);
}

/* `a` is transposed, with rows of WH_MAX_NQ values. Writes up to a vector beyond the cube v. */
TARGET INLINE void NAME(cube)(int from, int to, const REAL *a, const REAL *b, const REAL *c, const REAL *u,
                              REAL *v, REAL *work, lookahead ahead) {
  const int row = (to + LANES - 1) / LANES * LANES, plane = to * to;
  REAL *const first = work, *const second = work + from * from * row;
  NAME(multiply)((NAME(product)){u, a, first, from * from, to, from, WH_MAX_NQ, row}, &ahead);
  for (int k = 0; k < from; k++) {
    const NAME(product) along_j = {b, first + k * from * row, second + k * plane, to, to, from, row, to};
    NAME(multiply)(along_j, &ahead);
  }
  *(VECTOR *)(second + from * plane) = (VECTOR){0};
  NAME(multiply)((NAME(product)){c, second, v, to, plane, from, plane, plane}, &ahead);
}

TARGET static void NAME(range)(const wh_tensor_args *args, size_t begin, size_t end) {
  const int from = args->from, to = args->to;
  const REAL *given_a = args->matrix[0], *b = args->matrix[1], *c = args->matrix[2], *u = args->u;
  const size_t in = (size_t)from * from * from, out = (size_t)to * to * to;
  _Alignas(LINE) REAL a[WH_MAX_NQ * WH_MAX_NQ] = {0};
  _Alignas(LINE) REAL work[2 * LARGEST_CUBE + LANES], last[LARGEST_CUBE + LANES];
  const lookahead pace = plan_lookahead(from, to, sizeof(REAL), LANES);
  for (size_t entry = begin; entry < end; entry++) {
    REAL *const v = (REAL *)args->v + entry * out;
    const size_t element = source_of(args, entry), start = args->list ? entry * to * from : 0;
    if (element >= (size_t)args->elements) {
      for (size_t i = 0; i < out; i++) v[i] = NAN;
      continue;
    }
    if (args->list || entry == begin)
      for (int i = 0; i < to; i++)
        for (int m = 0; m < from; m++) a[m * WH_MAX_NQ + i] = given_a[start + i * from + m];
    const bool spills_out = (end - entry - 1) * out < (size_t)LANES;
    const lookahead ahead = aim_lookahead(pace, args, entry, end);
    NAME(cube)(from, to, a, b + start, c + start, u + element * in, spills_out ? last : v, work, ahead);
    if (spills_out) memcpy(v, last, out * sizeof(REAL));
  }
}

#undef LANES
#undef VECTOR
#undef NAME
#undef REAL
