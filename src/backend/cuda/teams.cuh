// Compiled for each precision.
#ifndef WH_BACKEND_CUDA_TEAMS_CUH
#define WH_BACKEND_CUDA_TEAMS_CUH

#include "backend/cuda/team.cuh"

extern "C" wh_teams WH_BUILT(teams)(int nq, int m) {
  const size_t bytes = (WH_MOST_TILES(nq, m) + 15) / 16 * 16 * sizeof(wh_lanes);
  return {WH_LANES, WORKERS, bytes > MAX_SHARED ? bytes : 0};
}

#endif
