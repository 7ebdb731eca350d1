#include "picture/ticks.h"

#include <math.h>
#include <stdio.h>

double wh_round_step(double length) {
  const double power = pow(10, floor(log10(length))), leading = length / power / (1 + 1e-9);
  return power * (leading <= 1 ? 1 : leading <= 2 ? 2 : leading <= 5 ? 5 : 10);
}

wh_ticks wh_choose_ticks(double low, double high, double room) {
  wh_ticks ticks = {0};
  double step = wh_round_step((high - low) / fmin(fmax(room, 1), WH_MAX_TICKS - 2));
  if (!isnormal(step)) return ticks;
  while (floor(high / step + 1e-9) <= ceil(low / step - 1e-9)) step = wh_round_step(0.3 * step);
  const double largest = fmax(fabs(low), fabs(high)), first = ceil(low / step - 1e-9);
  const int digits = (int)fmin(fmax(ceil(log10(largest / step)) + 1, largest < 1e5 ? 5 : 1), 17);
  for (; ticks.count < WH_MAX_TICKS && first + ticks.count <= high / step + 1e-9; ticks.count++) {
    ticks.value[ticks.count] = (first + ticks.count) * step + 0.0; /* never -0 */
    snprintf(ticks.label[ticks.count], sizeof *ticks.label, "%.*g", digits, ticks.value[ticks.count]);
  }
  return ticks;
}
