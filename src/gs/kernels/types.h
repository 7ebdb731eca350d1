/* Includes the arithmetic of gather-scatter, and then the file GS_KERNELS, once for each whorl_type. They see
 * GS_VALUE, the type; GS_WRAPPING, its twin whose overflow is defined; its bounds; and GS_NAME(name). */
#include <math.h>

#ifdef __CUDACC__
#define GS_INLINE static __device__ __forceinline__
#else
#define GS_INLINE static inline __attribute__((always_inline))
#endif

#define GS_VALUE double
#define GS_WRAPPING double
#define GS_LEAST (-INFINITY)
#define GS_MOST INFINITY
#define GS_NAME(name) name##_f64
#include "gs/kernels/typed.h"

#define GS_VALUE float
#define GS_WRAPPING float
#define GS_LEAST (-INFINITY)
#define GS_MOST INFINITY
#define GS_NAME(name) name##_f32
#include "gs/kernels/typed.h"

#define GS_VALUE int32_t
#define GS_WRAPPING uint32_t
#define GS_LEAST INT32_MIN
#define GS_MOST INT32_MAX
#define GS_NAME(name) name##_i32
#include "gs/kernels/typed.h"

#define GS_VALUE int64_t
#define GS_WRAPPING uint64_t
#define GS_LEAST INT64_MIN
#define GS_MOST INT64_MAX
#define GS_NAME(name) name##_i64
#include "gs/kernels/typed.h"
