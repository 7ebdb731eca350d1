/* What kernels take from the C library. The compiler that a run calls has no headers. */
#ifndef WH_BACKEND_STANDARD_H
#define WH_BACKEND_STANDARD_H

#ifdef __CUDACC_RTC__
typedef signed char int8_t;
typedef unsigned char uint8_t;
typedef short int16_t;
typedef int int32_t;
#else
#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#endif

#endif
