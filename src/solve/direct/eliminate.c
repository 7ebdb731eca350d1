/* Goodnight's sweep (Am. Stat. 33, 1979), a block of pivots at a time. With K_kk = L L^T and C = K_.k L^-T,
 * it subtracts C C^T from the rest, and sets K_.k to C L^-1 and K_kk to -K_kk^-1. What remains to be
 * eliminated is thus what Cholesky's method would leave. */
#include "solve/direct/eliminate.h"

#include <cblas.h>
#include <lapacke.h>
#include <stddef.h>

enum { TILE = WH_PIVOT_BLOCK };

typedef struct {
  int n, first, width; /* of the matrix and of the block */
  double *matrix, *panel;
} block;

/* Tiles cover the nodes before the block, and then those after it. Returns the size of one, and its first
 * node. */
static int tile_of(const block *b, int tile, int *first) {
  *first = tile * TILE < b->first ? tile * TILE : tile * TILE + b->width;
  return b->n - *first < TILE ? b->n - *first : TILE;
}

static double *at(const block *b, int row, int column) { return b->matrix + (size_t)column * b->n + row; }

/* Only the lower triangle is there, so the rows before the block lie transposed. */
static void make_panel(const block *b, int tile) {
  int first;
  const int rows = tile_of(b, tile, &first), step = first < b->first ? b->n : 1;
  const double *factor = at(b, b->first, b->first);
  double *part = first < b->first ? at(b, b->first, first) : at(b, first, b->first), *c = b->panel + first;
  for (size_t j = 0; j < (size_t)b->width; j++)
    for (size_t i = 0; i < (size_t)rows; i++) c[j * b->n + i] = part[j * (b->n / step) + i * step];
  cblas_dtrsm(CblasColMajor, CblasRight, CblasLower, CblasTrans, CblasNonUnit, rows, b->width, 1, factor,
              b->n, c, b->n);
}

static void update(const block *b, int tile) {
  int first;
  const int columns = tile_of(b, tile, &first), n = b->n, after = b->first + b->width;
  const double *c = b->panel + first;
  const int below[2][2] = {{first + columns, b->first},
                           {first + columns > after ? first + columns : after, n}};
  cblas_dsyrk(CblasColMajor, CblasLower, CblasNoTrans, columns, b->width, -1, c, n, 1, at(b, first, first),
              n);
  for (const int(*rows)[2] = below; rows < below + 2; rows++)
    if ((*rows)[1] > (*rows)[0])
      cblas_dgemm(CblasColMajor, CblasNoTrans, CblasTrans, (*rows)[1] - (*rows)[0], columns, b->width, -1,
                  b->panel + (*rows)[0], n, c, n, 1, at(b, (*rows)[0], first), n);
}

static void store_panel(const block *b, int tile) {
  int first;
  const int rows = tile_of(b, tile, &first), step = first < b->first ? b->n : 1;
  const double *factor = at(b, b->first, b->first);
  double *part = first < b->first ? at(b, b->first, first) : at(b, first, b->first), *c = b->panel + first;
  cblas_dtrsm(CblasColMajor, CblasRight, CblasLower, CblasNoTrans, CblasNonUnit, rows, b->width, 1, factor,
              b->n, c, b->n);
  for (size_t j = 0; j < (size_t)b->width; j++)
    for (size_t i = 0; i < (size_t)rows; i++) part[j * (b->n / step) + i * step] = c[j * b->n + i];
}

static void each_tile(const block *b, int threads, void (*work)(const block *, int)) {
  const int tiles = b->first / TILE + (b->n - b->first - b->width + TILE - 1) / TILE;
  if (threads == 1 || tiles < 2) {
    for (int tile = 0; tile < tiles; tile++) work(b, tile);
    return;
  }
#pragma omp parallel for schedule(dynamic) num_threads(threads)
  for (int tile = 0; tile < tiles; tile++) work(b, tile);
}

bool wh_eliminate(int inner, int outer, double *matrix, double *work, int threads) {
  block b = {.n = inner + outer};
  b.matrix = matrix;
  b.panel = work;
  for (; b.first < inner; b.first += TILE) {
    double *pivots = at(&b, b.first, b.first);
    b.width = inner - b.first < TILE ? inner - b.first : TILE;
    if (LAPACKE_dpotrf_work(LAPACK_COL_MAJOR, 'L', b.width, pivots, b.n)) return false;
    each_tile(&b, threads, make_panel);
    each_tile(&b, threads, update);
    each_tile(&b, threads, store_panel);
    if (LAPACKE_dpotri_work(LAPACK_COL_MAJOR, 'L', b.width, pivots, b.n)) return false;
    for (int j = 0; j < b.width; j++)
      for (int i = j; i < b.width; i++) pivots[(size_t)j * b.n + i] *= -1;
  }
  for (int j = 0; j < inner; j++) {
    for (int i = j; i < b.n; i++) *at(&b, i, j) *= -1;
    for (int i = 0; i < j; i++) *at(&b, i, j) = *at(&b, j, i);
  }
  return true;
}
