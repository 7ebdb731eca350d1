#include "gs/kernels/kernels.h"

/* Less work than this is not worth waking the threads for. */
enum { THREADED_GROUPS = 8192, THREADED_TILES = 16 };

#define GS_KERNELS "gs/kernels/cpu_typed.h"
#include "gs/kernels/types.h"

const wh_gs_kernels_by_type wh_gs_kernels_cpu = {&kernels_f64, &kernels_f32, &kernels_i32, &kernels_i64};
