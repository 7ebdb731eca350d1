#include "backend/elements.h"

wh_target wh_target_of(const whorl_context *ctx) {
  (void)ctx;
#if WH_CUDA
  if (ctx->backend == WHORL_BACKEND_CUDA) return wh_target_cuda;
#endif
#ifdef WH_HAS_AVX512
  if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") &&
      __builtin_cpu_supports("avx512dq"))
    return wh_target_avx512;
#endif
#ifdef WH_HAS_AVX2
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) return wh_target_avx2;
#endif
  return wh_target_plain;
}

typedef wh_teams wh_teams_type(int nq, int m);
WH_DECLARE_FINDER(teams, WH_BOTH)

wh_teams wh_teams_for(const whorl_context *ctx, whorl_type type, int nq, int m) {
  return wh_find_teams(ctx, type)(nq, m > nq + 2 ? m : nq + 2);
}
