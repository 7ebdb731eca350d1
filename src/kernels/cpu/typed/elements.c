/* Runs the element kernels on the CPU. Compiled for each precision and instruction set. */
#include "kernels/cpu/team.h"

#include "kernels/element/all.h"
#include <omp.h>

static size_t scratch_bytes(int nq, int m) {
  return (wh_most_tiles(nq, m) + (size_t)WH_MOST_COLUMNS * m * m * m) * sizeof(wh_lanes) / 64 * 64 + 64;
}

typedef void batch_function(wh_team t, const void *args);

static inline int threads_for(const wh_elements *on) {
  if (on->end - on->first <= WH_LANES) return 1;
  return omp_get_max_threads() < on->workers ? omp_get_max_threads() : on->workers;
}

static void each_batch(const wh_elements *on, int tiles, batch_function *function, const void *args) {
#pragma omp parallel for schedule(static) num_threads(threads_for(on))
  for (int32_t element = on->first; element < on->end; element += WH_LANES) {
    wh_lanes *mine = (wh_lanes *)((char *)on->scratch + omp_get_thread_num() * on->scratch_bytes);
    function((wh_team){element, on->end, on->geometry.group[element], mine, mine + tiles}, args);
  }
}

#define SIZED(n, points)                                                                                     \
  if (nq == (n) && ((points) == 0 || m == (points))) {                                                       \
    body(t, n, points, a->on.basis.host, a);                                                                 \
    return;                                                                                                  \
  }

#define DEFINE(name, arguments, sizes)                                                                       \
  static void name##_batch(wh_team t, const void *args) {                                                    \
    const arguments *a = args;                                                                               \
    void (*const body)(wh_team, int, int, const wh_real *, const arguments *) = name##_body;                 \
    const int nq = a->on.nq, m = a->on.basis.m;                                                              \
    sizes(SIZED) body(t, nq, m, a->on.basis.host, a);                                                        \
  }                                                                                                          \
  static void name(whorl_stream *stream, const arguments *a) {                                               \
    (void)stream;                                                                                            \
    each_batch(&a->on, name##_needs(a->on.nq, a->on.basis.m).tiles, name##_batch, a);                        \
  }
WH_ELEMENT_KERNELS(DEFINE)

#define ENTRY(name, arguments, sizes) .name = (name),
const wh_element_kernels WH_ELEMENT_TABLE = {.lanes = WH_LANES,
                                             .workers = omp_get_max_threads,
                                             .scratch_bytes = scratch_bytes,
                                             WH_ELEMENT_KERNELS(ENTRY)};
