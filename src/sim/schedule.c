#include "sim/schedule.h"

static bool is_due(const wh_schedule *schedule, int64_t step, double elapsed, double dt) {
  switch (schedule->kind) {
  case WH_ONCE: return schedule->firings == 0;
  case WH_BY_STEPS: return step % (int64_t)schedule->interval == 0;
  case WH_BY_TIME: return elapsed >= (double)schedule->firings * schedule->interval - 0.1 * dt;
  default: return false;
  }
}

bool wh_schedule_fires(wh_schedule *schedule, int64_t step, double elapsed, double dt) {
  const bool due = is_due(schedule, step, elapsed, dt);
  schedule->firings += due;
  return due;
}
