#ifndef WH_BASE_RANDOM_H
#define WH_BASE_RANDOM_H

#include <stdint.h>

/* A value in [-1, 1) that depends on the key alone. */
static inline double wh_random(uint64_t key) {
  key = (key + 1) * UINT64_C(0x9e3779b97f4a7c15);
  key = (key ^ key >> 32) * UINT64_C(0xd6e8feb86659fd93);
  key = (key ^ key >> 32) * UINT64_C(0xd6e8feb86659fd93);
  return (double)(key >> 11) * 0x1p-52 - 1;
}

#endif
