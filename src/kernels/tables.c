/* Chooses among the builds of the element kernels and sweeps that cmake/kernels.cmake makes. */
#include "kernels/elements.h"
#include "kernels/modes.h"
#include "kernels/sweeps.h"

typedef struct {
  const wh_element_kernels *elements;
  const wh_sweep_kernels *sweeps;
  const wh_mode_kernels *modes;
} build;

#define RETURN_BUILD(target, type)                                                                           \
  do {                                                                                                       \
    extern const wh_element_kernels wh_elements_##target##_32, wh_elements_##target##_64;                    \
    extern const wh_sweep_kernels wh_sweeps_##target##_32, wh_sweeps_##target##_64;                          \
    extern const wh_mode_kernels wh_modes_##target;                                                          \
    return (type) == WHORL_FLOAT32                                                                           \
               ? (build){&wh_elements_##target##_32, &wh_sweeps_##target##_32, NULL}                         \
               : (build){&wh_elements_##target##_64, &wh_sweeps_##target##_64, &wh_modes_##target};          \
  } while (0)

static build build_for(const whorl_context *ctx, whorl_type type) {
  (void)ctx;
#if WH_CUDA
  if (ctx->backend == WHORL_BACKEND_CUDA) RETURN_BUILD(cuda, type);
#endif
#ifdef WH_HAS_AVX512
  if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") &&
      __builtin_cpu_supports("avx512dq"))
    RETURN_BUILD(avx512, type);
#endif
#ifdef WH_HAS_AVX2
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) RETURN_BUILD(avx2, type);
#endif
  RETURN_BUILD(plain, type);
}

const wh_element_kernels *wh_element_kernels_for(const whorl_context *ctx, whorl_type type) {
  return build_for(ctx, type).elements;
}

const wh_sweep_kernels *wh_sweep_kernels_for(const whorl_context *ctx, whorl_type type) {
  return build_for(ctx, type).sweeps;
}

const wh_mode_kernels *wh_mode_kernels_for(const whorl_context *ctx) {
  return build_for(ctx, WHORL_FLOAT64).modes;
}
