#include "particles/sample.h"

/* A constant width unrolls. */
WH_BODY void sample_batch(const wh_sample_args *a, int32_t batch, int width) {
  double tile[3 * WH_MAX_NQ * WH_MAX_NQ * WH_MAX_NQ];
  int32_t from, to;
  const int32_t element = wh_find_batch(a, batch, &from, &to);
  if (element < 0) return;
  for (int n = 0; n < a->layers * width * width; n++)
    wh_fill_tile(a, a->carrier.parts + 27 * (size_t)element, width, 0, 3, n, tile);
  for (int32_t place = from; place < to; place += WH_MOST_TOGETHER)
    wh_sample_tile(a, tile, width, 0, 3, WH_MOST_TOGETHER, place, 1, to);
}

static void sample(whorl_stream *stream, const wh_sample_args *a) {
  (void)stream;
#pragma omp parallel for schedule(dynamic, 4) if (a->most > WH_BATCH)
  for (int32_t batch = 0; batch < wh_batches(a); batch++)
    if (a->basis.nq == 8)
      sample_batch(a, batch, 8);
    else
      sample_batch(a, batch, a->basis.nq);
}

const wh_particle_kernels wh_particle_kernels_cpu = {sample};
