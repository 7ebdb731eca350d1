/* The fluid's velocity at the particles in the bins. Each element is read once into a tile, which all its
 * particles then share: this is where the time goes, and no sweep could do that. */
#ifndef WH_PARTICLES_SAMPLE_H
#define WH_PARTICLES_SAMPLE_H

#include "particles/rows.h"
#include "sem/points/element_map.h"

typedef struct {
  wh_lagrange basis;
  int32_t layers;
  int32_t most; /* particles in the bins, or more */
  wh_row_bins bins;
  wh_columns columns;
  int into; /* the first of three columns */
  wh_carrier carrier;
} wh_sample_args;

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
  void (*sample)(whorl_stream *stream, const wh_sample_args *a);
} wh_particle_kernels;

extern const wh_particle_kernels wh_particle_kernels_cpu, wh_particle_kernels_cuda;

#ifdef __cplusplus
}
#endif

enum { WH_MOST_TOGETHER = 2 };

/* A tile is [k][j][field][i], with zeros from nq to `width` along i and j. This sets its point n, of
 * layers width^2, for the fields from `first` on. */
WH_BODY void wh_fill_tile(const wh_sample_args *a, const wh_part *parts, int width, int first, int fields,
                          int n, double *tile) {
  const int nq = a->basis.nq, i = n % width, j = n / width % width;
  const int32_t node = i < nq && j < nq ? wh_node_at(parts, nq, i, j, n / width / width) : -1;
  WH_UNROLL_FIXED
  for (int f = 0; f < fields; f++)
    tile[(n / width * fields + f) * width + i] = node < 0 ? 0 : wh_carrier_at(&a->carrier, node, first + f);
}

/* For several particles together, so that each value of the tile is loaded once for them all. They are those
 * at `place`, and on by `step`, that lie before `end`. */
WH_BODY void wh_sample_tile(const wh_sample_args *a, const double *tile, int width, int first, int fields,
                            int together, int32_t place, int32_t step, int32_t end) {
  double along[WH_MOST_TOGETHER][2][2][WH_MAX_NQ], t[WH_MOST_TOGETHER], u[3][WH_MOST_TOGETHER] = {{0}};
  int32_t row[WH_MOST_TOGETHER];
  wh_horner across[WH_MOST_TOGETHER];
  WH_UNROLL_FIXED
  for (int m = 0; m < together; m++) {
    const wh_horner start = {0, 0, 0, 1, 0};
    row[m] = a->bins.order[place + m * step < end ? place + m * step : place];
    WH_UNROLL_FIXED
    for (int d = 0; d < 2; d++)
      wh_line_weights(width, &a->basis, a->columns.of[WH_REFERENCE + d][row[m]], along[m][d]);
    t[m] = a->columns.of[WH_REFERENCE + 2][row[m]];
    across[m] = start;
  }
  WH_LOOP
  for (int k = 0; k < a->layers; k++) {
    double layer[3][WH_MOST_TOGETHER] = {{0}};
    WH_UNROLL
    for (int j = 0; j < width; j++) {
      WH_UNROLL_FIXED
      for (int f = 0; f < fields; f++, tile += width) {
        double line[WH_MOST_TOGETHER] = {0};
        WH_UNROLL_FIXED
        for (int i = 0; i < width; i++) {
          WH_UNROLL_FIXED
          for (int m = 0; m < together; m++) line[m] += along[m][0][0][i] * tile[i];
        }
        WH_UNROLL_FIXED
        for (int m = 0; m < together; m++) layer[f][m] += along[m][1][0][j] * line[m];
      }
    }
    WH_UNROLL_FIXED
    for (int m = 0; m < together; m++) {
      wh_horner_next(across + m, &a->basis, k, t[m]);
      if (a->layers == 1) across[m].weight = 1;
      WH_UNROLL_FIXED
      for (int f = 0; f < fields; f++) wh_horner_add(across + m, layer[f][m], &u[f][m]);
    }
  }
  WH_UNROLL_FIXED
  for (int m = 0; m < together; m++) {
    WH_UNROLL_FIXED
    for (int f = 0; f < fields; f++)
      if (place + m * step < end) a->columns.of[a->into + first + f][row[m]] = u[f][m];
  }
}

enum { WH_BATCH = 512 };

/* A batch is the first particles of each element, or those from a multiple of WH_BATCH on in a crowded one.
 */
static inline int32_t wh_batches(const wh_sample_args *a) {
  return a->bins.elements + a->most / WH_BATCH + 1;
}

/* Returns its element, or -1 if it is empty. */
WH_BODY int32_t wh_find_batch(const wh_sample_args *a, int32_t batch, int32_t *from, int32_t *to) {
  const wh_row_bins *bins = &a->bins;
  int32_t element = batch;
  if (batch < bins->elements) {
    *from = bins->start[element];
    *to = (*from + 2 * WH_BATCH - 1) / WH_BATCH * WH_BATCH;
  } else {
    *from = (batch - bins->elements) * WH_BATCH;
    *to = *from + WH_BATCH;
    if (*from >= *bins->total) return -1;
    const wh_berth berth = *wh_berth_of(&a->columns, bins->order[*from]);
    element = berth.element;
    if (berth.state == WH_STUCK || *from < bins->start[element] + WH_BATCH) return -1;
  }
  if (*to > bins->end[element]) *to = bins->end[element];
  return *from < *to ? element : -1;
}

#endif
