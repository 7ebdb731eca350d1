#include "sim/schedule.h"

#include "archive/archive.h"
#include <math.h>

static bool is_due(const wh_schedule *schedule, int64_t step, double reached) {
  switch (schedule->kind) {
  case WH_ONCE: return step == 0;
  case WH_BY_STEPS: return step % (int64_t)schedule->interval == 0;
  case WH_BY_TIME:
    return step == 0 || floor(reached / schedule->interval) > floor(schedule->reached / schedule->interval);
  default: return false;
  }
}

bool wh_schedule_fires(wh_schedule *schedule, int64_t step, double elapsed, double dt) {
  /* A restart file may lie before the start from which time is counted. */
  const double reached = fmax(step == 0 ? -INFINITY : schedule->reached, elapsed + 0.1 * dt);
  const bool due = is_due(schedule, step, reached);
  schedule->firings += due;
  schedule->reached = reached;
  return due;
}

void wh_schedule_archive(wh_schedule *schedule, wh_archive *archive, const char *name) {
  wh_archive_enter(archive, "%s", name);
  wh_archive_int64(archive, "firings", &schedule->firings);
  wh_archive_real(archive, "reached", &schedule->reached);
  wh_archive_leave(archive);
}
