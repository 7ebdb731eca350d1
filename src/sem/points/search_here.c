/* The search of one rank's elements. Points are first sorted by their likely elements, so that neighbouring
 * threads read the same nodes. */
#include "sem/points/locator.h"

#include <omp.h>
#include <string.h>

enum { STAGED = 1 << 17, RUN = 1 << 11 }; /* locations: of the stage, and that a thread copies at a time */

const int32_t *wh_count_bins(wh_pool *work, whorl_stream *stream, wh_deal_args *deal) {
  const size_t bins = (size_t)deal->elements + WH_FURTHER_BINS;
  int32_t *first = wh_pool_host(work, bins + 1, sizeof *first, "points in each element");
  deal->next = wh_pool_device(work, bins, sizeof *deal->next, "points in each element");
  if (!deal->next) return NULL;
  if (deal->count > 0) WH_BACKEND(stream->ctx, wh_points_kernels)->deal(stream, deal);
  whorl_copy_async(stream, first + 1, deal->next, bins * sizeof *first);
  work->status = whorl_stream_synchronize(stream);
  if (work->status != WHORL_OK) return NULL;
  for (size_t bin = 0; bin < bins; bin++) first[bin + 1] += first[bin];
  work->status = whorl_copy_async(stream, deal->next, first, bins * sizeof *first);
  return work->status == WHORL_OK ? first : NULL;
}

whorl_status wh_search_here(wh_pool *work, const whorl_locator *locator, whorl_stream *stream, int32_t count,
                            const double *position, unsigned rounds, whorl_location *found) {
  if (count == 0) return WHORL_OK;
  const wh_points_kernels *kernels = WH_BACKEND(stream->ctx, wh_points_kernels);
  const wh_search_mesh *mesh = &locator->mesh;
  double *asked = wh_pool_device(work, count, sizeof(double[3]), "points to search for");
  int32_t *order = wh_pool_device(work, count, sizeof *order, "the order of a search");
  WH_CHECK(work->status);
  whorl_copy_async(stream, asked, position, sizeof(double[3]) * count);
  wh_search_args search = {count, rounds, order, asked, found};
  kernels->guess(stream, mesh, &search);
  wh_deal_args deal = {count, mesh->elements, mesh->rank, .own = count, .found = found};
  const int32_t *first = wh_count_bins(work, stream, &deal);
  if (!first) return work->status;
  deal.order = order;
  kernels->deal(stream, &deal);
  search.count = first[mesh->elements]; /* for the rest, the guess is the answer */
  if (search.count > 0) kernels->search(stream, mesh, &search);
  return WHORL_OK;
}

/* CUDA's own copy to pageable memory runs at the pace of one thread. */
whorl_status wh_fetch_locations(whorl_locator *locator, whorl_stream *stream, int32_t count,
                                const whorl_location *found, whorl_location *host) {
  if (stream->ctx->backend != WHORL_BACKEND_CUDA || count <= STAGED || omp_get_max_threads() == 1) {
    whorl_copy_async(stream, host, found, sizeof *found * count);
    return whorl_stream_synchronize(stream);
  }
  if (!locator->stage) {
    wh_pool_free(&locator->pinned); /* forgets an earlier failure */
    locator->stage = wh_pool_pinned(&locator->pinned, STAGED, sizeof *found, "locations on their way");
    WH_CHECK(locator->pinned.status);
  }
  whorl_location *stage = locator->stage;
  for (int32_t left = count; left > 0; left -= STAGED, found += STAGED, host += STAGED) {
    const int32_t piece = left < STAGED ? left : STAGED;
    whorl_copy_async(stream, stage, found, sizeof *found * piece);
    WH_CHECK(whorl_stream_synchronize(stream));
#pragma omp parallel for schedule(static)
    for (int32_t i = 0; i < piece; i += RUN)
      memcpy(host + i, stage + i, sizeof *found * (piece - i < RUN ? piece - i : RUN));
  }
  return WHORL_OK;
}
