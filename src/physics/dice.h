/* Random numbers for kernels. Each follows from its labels alone, so ranks and resumed runs agree. */
#ifndef WH_PHYSICS_DICE_H
#define WH_PHYSICS_DICE_H

#include "backend/real.h"
#include "backend/standard.h"

/* Random bits from earlier ones, or a seed, and one more label. */
WH_BODY uint64_t wh_throw(uint64_t bits, int64_t label) {
  bits = (bits + 1) * 0x9e3779b97f4a7c15U + (uint64_t)label;
  for (int round = 0; round < 2; round++) bits = (bits ^ bits >> 32) * 0xd6e8feb86659fd93U;
  return bits ^ bits >> 32;
}

/* The first, second or third number in (0, 1) that the bits hold. That leaves their lowest four. */
WH_BODY double wh_share_of(uint64_t bits, int which) {
  return ((double)(int32_t)(bits >> (44 - 20 * which) & 0xfffff) + 0.5) / 0x100000;
}

#endif
