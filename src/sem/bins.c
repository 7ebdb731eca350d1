#include "sem/bins.h"

enum { CHUNK_TERMS = 512 };

/* Turns the number of terms in each bin into its first term's place. */
static void cut_into_chunks(wh_pool *work, wh_pool *pool, int64_t *next, size_t term_count,
                            wh_bin_args *args) {
  int32_t *first_chunk = wh_pool_host(work, args->bins + 1, sizeof *first_chunk, "chunks of bins");
  int64_t *first_term =
      wh_pool_host(work, args->bins + term_count / CHUNK_TERMS + 1, sizeof *first_term, "terms of chunks");
  if (work->status != WHORL_OK) return;
  int64_t end = 0;
  for (int32_t bin = 0; bin < args->bins; bin++) {
    const int64_t first = end;
    end += next[bin];
    next[bin] = first;
    for (int64_t n = first; n < end; n += CHUNK_TERMS) first_term[args->chunks++] = n;
    first_chunk[bin + 1] = args->chunks;
  }
  first_term[args->chunks] = end;
  args->first_chunk =
      wh_pool_upload(pool, first_chunk, args->bins + 1, sizeof *first_chunk, "chunks of bins");
  args->first_term =
      wh_pool_upload(pool, first_term, args->chunks + 1, sizeof *first_term, "terms of chunks");
}

static whorl_status sort_terms(wh_pool *work, wh_pool *pool, const wh_term *terms, size_t count,
                               wh_bins *bins) {
  int64_t *next = wh_pool_host(work, bins->count, sizeof *next, "terms in each bin");
  int32_t *point = wh_pool_host(work, count, sizeof *point, "points of bins");
  double *weight = wh_pool_host(work, count, sizeof *weight, "weights of bins");
  WH_CHECK(work->status);
  WH_CHECK(pool->status);
  for (size_t n = 0; n < count; n++) next[terms[n].bin]++;
  cut_into_chunks(work, pool, next, count, &bins->args);
  WH_CHECK(work->status);
  for (const wh_term *term = terms; term < terms + count; term++) {
    point[next[term->bin]] = term->point;
    weight[next[term->bin]++] = term->weight;
  }
  bins->args.point = wh_pool_upload(pool, point, count, sizeof *point, "points of bins");
  bins->args.weight = wh_pool_upload(pool, weight, count, sizeof *weight, "weights of bins");
  for (size_t n = 0; n < count; n++) bins->weight[terms[n].bin] += terms[n].weight;
  return pool->status;
}

whorl_status wh_bins_create(wh_pool *pool, int32_t count, int moments, const wh_term *terms,
                            size_t term_count, wh_bins *bins) {
  const size_t row = moments * sizeof(double);
  *bins = (wh_bins){pool->ctx, count, .args = {.bins = count}};
  if (count > INT32_MAX / moments) /* MPI counts them in an int */
    return wh_fail(pool->ctx, WHORL_ERR_UNSUPPORTED,
                   "%d averages at each of %d points are more than 2^31 values", moments, count);
  bins->weight = wh_pool_host(pool, count, sizeof *bins->weight, "weight of each bin");
  bins->host_sums = wh_pool_pinned(pool, count, row, "sums of bins");
  bins->args.sums = wh_pool_device(pool, count, row, "sums of bins");
  wh_pool work = {.ctx = pool->ctx};
  const whorl_status st = sort_terms(&work, pool, terms, term_count, bins);
  wh_pool_free(&work);
  bins->args.partial = wh_pool_device(pool, bins->args.chunks, row, "sums of chunks");
  WH_CHECK(wh_agree(pool->ctx, st != WHORL_OK ? st : pool->status));
  MPI_Allreduce(MPI_IN_PLACE, bins->weight, count, MPI_DOUBLE, MPI_SUM, pool->ctx->comm);
  return WHORL_OK;
}

wh_moments wh_plain_values(const double *values) {
  wh_moments of = {.set = WH_VALUE};
  for (int n = 0; n < WH_MOMENT_INPUTS; n++) of.in[n] = values;
  return of;
}

whorl_status wh_bins_sum(wh_bins *bins, const wh_moments *of) {
  whorl_context *ctx = bins->ctx;
  const int count = bins->count * wh_moment_count(of->set);
  bins->args.of = *of;
  WH_BACKEND(ctx, wh_results_kernels)->bin(ctx->stream, &bins->args);
  WH_CHECK(wh_agree(ctx, whorl_copy(ctx, bins->host_sums, bins->args.sums, count * sizeof(double))));
  MPI_Allreduce(MPI_IN_PLACE, bins->host_sums, count, MPI_DOUBLE, MPI_SUM, ctx->comm);
  return WHORL_OK;
}
