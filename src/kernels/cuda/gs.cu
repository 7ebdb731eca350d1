#include "kernels/gs.h"

enum { THREADS = 128, MOST_FIELD_BLOCKS = 65535 };

static unsigned blocks_for(size_t threads) { return (unsigned)((threads + THREADS - 1) / THREADS); }

#define GS_KERNELS "kernels/cuda/gs_kernels.cuh"
#include "kernels/gs_types.h"

const wh_gs_kernels_by_type wh_gs_kernels_cuda = {&kernels_f64, &kernels_f32, &kernels_i32, &kernels_i64};
