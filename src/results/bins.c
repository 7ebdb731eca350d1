#include "results/bins.h"

#include "device/profile.h"

enum { CHUNK_TERMS = 512 };

/* The host's copies of a kernel's arrays, while they are made. */
typedef struct {
  int32_t *first_chunk, *turn, *point;
  int64_t *first_term;
  double *weight;
  int64_t *next; /* of each bin: the number of its terms, then the place of its next one */
} draft;

static void cut_into_chunks(const draft *d, wh_bin_args *args) {
  int64_t end = 0;
  for (int32_t bin = 0; bin < args->bins; bin++) {
    const int64_t first = end;
    end += d->next[bin];
    d->next[bin] = first;
    for (int64_t n = first; n < end; n += CHUNK_TERMS) d->first_term[args->chunks++] = n;
    d->first_chunk[bin + 1] = args->chunks;
  }
  d->first_term[args->chunks] = end;
}

/* Chunks take their turns as their first terms come. Those of neighbouring planes then run together, and
 * share what they read. */
static void place_terms(const draft *d, const wh_term *terms, size_t count) {
  int32_t turns = 0;
  for (const wh_term *term = terms; term < terms + count; term++) {
    const int32_t first = d->first_chunk[term->bin];
    const int64_t place = d->next[term->bin]++, in_bin = place - d->first_term[first];
    if (in_bin % CHUNK_TERMS == 0) d->turn[turns++] = first + (int32_t)(in_bin / CHUNK_TERMS);
    d->point[place] = term->point;
    d->weight[place] = term->weight;
  }
}

static whorl_status sort_terms(wh_pool *work, wh_pool *pool, const wh_term *terms, size_t count,
                               wh_bins *bins) {
  wh_bin_args *a = &bins->args;
  const size_t most_chunks = a->bins + count / CHUNK_TERMS;
  const draft d = {.first_chunk = wh_pool_host(work, a->bins + 1, sizeof(int32_t), "chunks of bins"),
                   .turn = wh_pool_host(work, most_chunks, sizeof(int32_t), "order of chunks"),
                   .point = wh_pool_host(work, count, sizeof(int32_t), "points of bins"),
                   .first_term = wh_pool_host(work, most_chunks + 1, sizeof(int64_t), "terms of chunks"),
                   .weight = wh_pool_host(work, count, sizeof(double), "weights of bins"),
                   .next = wh_pool_host(work, a->bins, sizeof(int64_t), "terms in each bin")};
  WH_CHECK(work->status);
  WH_CHECK(pool->status);
  for (const wh_term *term = terms; term < terms + count; term++) {
    d.next[term->bin]++;
    bins->weight[term->bin] += term->weight;
  }
  cut_into_chunks(&d, a);
  place_terms(&d, terms, count);
  a->first_chunk = wh_pool_upload(pool, d.first_chunk, a->bins + 1, sizeof *d.first_chunk, "chunks of bins");
  a->turn = wh_pool_upload(pool, d.turn, a->chunks, sizeof *d.turn, "order of chunks");
  a->first_term = wh_pool_upload(pool, d.first_term, a->chunks + 1, sizeof *d.first_term, "terms of chunks");
  a->point = wh_pool_upload(pool, d.point, count, sizeof *d.point, "points of bins");
  a->weight = wh_pool_upload(pool, d.weight, count, sizeof *d.weight, "weights of bins");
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
  wh_profile_mark(ctx->profile, "bin", WHORL_FLOAT64, 0, 0);
  WH_CHECK(wh_agree(ctx, whorl_copy(ctx, bins->host_sums, bins->args.sums, count * sizeof(double))));
  MPI_Allreduce(MPI_IN_PLACE, bins->host_sums, count, MPI_DOUBLE, MPI_SUM, ctx->comm);
  return WHORL_OK;
}
