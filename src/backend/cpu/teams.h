/* What all element kernels on the CPU share. Compiled for each target and precision. */
#ifndef WH_BACKEND_CPU_TEAMS_H
#define WH_BACKEND_CPU_TEAMS_H

#include "backend/cpu/team.h"
#include <omp.h>

/* Copies one element's values between a vector and a lane of the columns, part by part. */
WH_BODY void move_element(bool gathers, int nq, const wh_part *parts, wh_real *vector, wh_real *lane) {
  const int start[4] = {0, 1, nq - 1, nq};
#pragma GCC unroll 27
  for (int part = 0; part < 27; part++) {
    const int a = part % 3, b = part / 3 % 3, c = part / 9;
    const ptrdiff_t si = part == 13 ? 1 : parts[part].si, sj = parts[part].sj, sk = parts[part].sk;
    WH_LOOP
    for (int k = start[c]; k < start[c + 1]; k++)
      for (int j = start[b]; j < start[b + 1]; j++)
        for (int i = start[a]; i < start[a + 1]; i++) {
          wh_real *node = vector + (parts[part].base + i * si + j * sj + k * sk);
          wh_real *value = lane + ((j * nq + i) * nq + k) * WH_LANES;
          *(gathers ? value : node) = *(gathers ? node : value);
        }
  }
}

WH_BODY void move_batch(bool gathers, wh_team t, int nq, const wh_part *parts, wh_real *vector,
                        wh_lanes *columns) {
  const int busy = t.end - t.element < WH_LANES ? t.end - t.element : WH_LANES;
  parts += 27 * (size_t)t.element;
  WH_LOOP
  for (int lane = 0; lane < busy; lane++) {
#define WH_CASE(n, m)                                                                                        \
  case n: move_element(gathers, n, parts + 27 * lane, vector, wh_lane(columns, lane)); continue;
    switch (nq) { WH_LEVEL_SIZES(WH_CASE) }
#undef WH_CASE
    move_element(gathers, nq, parts + 27 * lane, vector, wh_lane(columns, lane));
  }
}

void wh_gather(wh_team t, int nq, const wh_part *parts, const wh_real *x, wh_lanes *columns, int field) {
  wh_lanes *to = wh_column(columns, field, nq, 0, 0);
  if (t.end - t.element < WH_LANES)
    for (int p = 0; p < nq * nq * nq; p++) to[p] = wh_splat(0);
  move_batch(true, t, nq, parts, (wh_real *)x, to);
}

void wh_scatter(wh_team t, int nq, const wh_part *parts, wh_lanes *columns, int field, wh_real *y) {
  move_batch(false, t, nq, parts, y, wh_column(columns, field, nq, 0, 0));
}

wh_teams WH_BUILT(teams)(int nq, int m) {
  const size_t values = WH_MOST_TILES(nq, m) + (size_t)WH_MOST_COLUMNS * m * m * m;
  return (wh_teams){.lanes = WH_LANES,
                    .workers = omp_get_max_threads(),
                    .scratch_bytes = values * sizeof(wh_lanes) / 64 * 64 + 64};
}

#endif
