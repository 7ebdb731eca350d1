#include "support/harness.h"

double test_random(uint64_t key) {
  for (int round = 0; round < 3; round++) {
    key = (key + 1) * UINT64_C(0x9e3779b97f4a7c15);
    key ^= key >> 29;
  }
  return ldexp((double)(key >> 11), -52) - 1;
}
