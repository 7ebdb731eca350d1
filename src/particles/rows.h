/* What kernels do with a particle's row. For C and CUDA. */
#ifndef WH_PARTICLES_ROWS_H
#define WH_PARTICLES_ROWS_H

#include "backend/real.h"
#include "particles/columns.h"

#include "backend/either.h"

WH_BODY wh_berth *wh_berth_of(const wh_columns *c, int32_t row) { return (wh_berth *)c->of[WH_BERTH] + row; }

WH_BODY void wh_get3(const wh_columns *c, int first, int32_t row, double v[3]) {
  for (int d = 0; d < 3; d++) v[d] = c->of[first + d][row];
}

WH_BODY void wh_set3(const wh_columns *c, int first, int32_t row, const double v[3]) {
  for (int d = 0; d < 3; d++) c->of[first + d][row] = v[d];
}

WH_BODY double wh_carrier_at(const wh_carrier *u, int32_t node, int field) {
  return wh_read_either(u->values, u->is_single, node + field * u->stride);
}

/* Adds 1, and returns what was there. The lanes of a warp that share a counter go to it together. */
WH_BODY int32_t wh_take_ticket(int32_t *counter) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 700
  const unsigned peers = __match_any_sync(__activemask(), (unsigned long long)counter);
  const int before = __popc(peers & ((1U << threadIdx.x % 32) - 1));
  const int32_t first = before == 0 ? atomicAdd(counter, __popc(peers)) : 0;
  return __shfl_sync(peers, first, __ffs((int)peers) - 1) + before;
#elif defined(__CUDACC__)
  return atomicAdd(counter, 1);
#else
  return __atomic_fetch_add(counter, 1, __ATOMIC_RELAXED);
#endif
}

#ifdef __CUDACC__
#define WH_ATOMIC_ADD(to, value) atomicAdd(to, value)
#else
#define WH_ATOMIC_ADD(to, value) __atomic_fetch_add(to, value, __ATOMIC_RELAXED)
#endif

#endif
