#include "sem/tensor/kernels.h"

#include <math.h>
#include <omp.h>
#include <string.h>

enum { MOST_ROWS = 8, MOST_VECTORS = 4, LINE = 64, LARGEST_CUBE = WH_MAX_NQ * WH_MAX_NQ * WH_MAX_NQ };
enum { THREADED_VALUES = 1 << 15 }; /* less work than this is not worth waking threads for */
enum { PACE_BITS = 8 };

#define INLINE static inline __attribute__((always_inline))
/* NOLINTNEXTLINE(bugprone-macro-parentheses): it declares i */
#define UNROLLED(i, count) _Pragma("GCC unroll 8") for (int i = 0; i < (count); i++)

/* Fetches a later cube of u and of v at an even pace during the arithmetic on this one. Without it the core
 * would take turns at waiting for memory and at computing. */
typedef struct {
  const char *u, *v;
  int u_bytes, v_bytes, cubes; /* of a cube, and how many cubes ahead */
  int pace, earned, fetched;   /* bytes due for each vector product and so far, in fixed point; bytes done */
} lookahead;

INLINE lookahead plan_lookahead(int from, int to, int value, int lanes) {
  const int row = (to + lanes - 1) / lanes, plane = (to * to + lanes - 1) / lanes;
  const int products = from * (from * from * row + from * to * row + to * plane);
  lookahead ahead = {.u_bytes = from * from * from * value, .v_bytes = to * to * to * value};
  ahead.pace = ((ahead.u_bytes + ahead.v_bytes) << PACE_BITS) / products + 1;
  ahead.cubes = 1 + 4096 / (ahead.u_bytes + ahead.v_bytes);
  return ahead;
}

/* A negative entry of the list becomes a very large one. */
INLINE size_t source_of(const wh_tensor_args *args, size_t entry) {
  return args->list ? (size_t)args->list[entry] : entry;
}

INLINE lookahead aim_lookahead(lookahead ahead, const wh_tensor_args *args, size_t entry, size_t end) {
  entry += ahead.cubes;
  if (entry >= end || source_of(args, entry) >= (size_t)args->elements) return (lookahead){0};
  ahead.u = (const char *)args->u + source_of(args, entry) * ahead.u_bytes;
  ahead.v = (const char *)args->v + entry * ahead.v_bytes;
  return ahead;
}

INLINE void fetch_ahead(lookahead *ahead, int products) {
  ahead->earned += products * ahead->pace;
  for (; ahead->fetched < ahead->earned >> PACE_BITS; ahead->fetched += LINE) {
    const int in_v = ahead->fetched - ahead->u_bytes;
    __builtin_prefetch(in_v < 0 ? ahead->u + ahead->fetched : ahead->v + in_v);
  }
}

#define VECTOR_BYTES 16
#define TARGET
#define REAL double
#define NAME(x) x##_f64
#include "sem/tensor/cpu_body.h"
#define REAL float
#define NAME(x) x##_f32
#include "sem/tensor/cpu_body.h" /* NOLINT(readability-duplicate-include) */
#undef VECTOR_BYTES
#undef TARGET

#ifdef __x86_64__
#define VECTOR_BYTES 32
#define TARGET __attribute__((target("avx2,fma")))
#define REAL double
#define NAME(x) x##_f64_avx2
#include "sem/tensor/cpu_body.h"
#define REAL float
#define NAME(x) x##_f32_avx2
#include "sem/tensor/cpu_body.h"
#undef VECTOR_BYTES
#undef TARGET

#define VECTOR_BYTES 64
#define TARGET __attribute__((target("avx512f")))
#define REAL double
#define NAME(x) x##_f64_avx512
#include "sem/tensor/cpu_body.h"
#define REAL float
#define NAME(x) x##_f32_avx512
#include "sem/tensor/cpu_body.h"
#endif

typedef void range_function(const wh_tensor_args *args, size_t begin, size_t end);

/* The widest vectors that this processor has, unless they would be half empty. */
static range_function *choose_range(bool single, int to) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512f") && to > (single ? 8 : 4))
    return single ? range_f32_avx512 : range_f64_avx512;
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
    return single ? range_f32_avx2 : range_f64_avx2;
#endif
  (void)to;
  return single ? range_f32 : range_f64;
}

static void share_out(range_function *range, const wh_tensor_args *args) {
  const size_t entries = (size_t)args->entries,
               longer = (size_t)(args->from > args->to ? args->from : args->to);
#pragma omp parallel if (entries * longer * longer * longer > THREADED_VALUES)
  {
    const size_t thread = (size_t)omp_get_thread_num(), threads = (size_t)omp_get_num_threads();
    range(args, entries * thread / threads, entries * (thread + 1) / threads);
  }
}

static void apply_f64(whorl_stream *stream, const wh_tensor_args *args) {
  (void)stream;
  share_out(choose_range(false, args->to), args);
}

static void apply_f32(whorl_stream *stream, const wh_tensor_args *args) {
  (void)stream;
  share_out(choose_range(true, args->to), args);
}

const wh_tensor_kernels wh_tensor_kernels_cpu = {{apply_f64, apply_f32}};
