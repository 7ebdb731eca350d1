/* Benchmarks of the library's parts. Each checks its own result, and times a plain copy in the same run. */
#ifndef WHORL_BENCH_H
#define WHORL_BENCH_H

#include <whorl/core.h>

#ifdef __cplusplus
extern "C" {
#endif

/** One measurement. It is valid until the report function returns. New fields go last. */
typedef struct {
  const char *name;
  const char *note;             /**< Further results, in words; may be empty. */
  double seconds;               /**< The median of one call, on the slowest rank. */
  double bytes;                 /**< Of all ranks: each field read once and written once. */
  double copy_bytes_per_second; /**< Of all ranks copying at once: read plus written. */
} whorl_bench_row;

typedef void whorl_bench_function(void *user, const whorl_bench_row *row);

typedef struct {
  size_t size;      /**< sizeof this struct. New fields go last, and zero always means "default". */
  int32_t all;      /**< Nonzero adds the rows that have no stated target. */
  int32_t elements; /**< The size of the problem, rounded to what the benchmark can use. */
} whorl_bench_options;

/** The names of the benchmarks, for index 0, 1, ...; then NULL. */
const char *whorl_bench_name(int32_t index);

/** Collective. Every rank's `report` gets the same rows. `options` may be NULL.
 *  A wrong result is WHORL_ERR_DEVICE. */
whorl_status whorl_bench_run(whorl_context *ctx, const char *name, const whorl_bench_options *options,
                             whorl_bench_function *report, void *user);

#ifdef __cplusplus
}
#endif
#endif
