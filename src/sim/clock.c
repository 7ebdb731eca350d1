#include "sim/clock.h"

#include "archive/archive.h"
#include <float.h>
#include <math.h>

enum { JUMP = 5, FEWEST_IDLE_STEPS = 1000 };

static double clamp(double value, double low, double high) { return fmax(fmin(value, high), low); }

static double first_step(const wh_clock_settings *s, double cfl_rate) {
  if (s->first_step > 0 && s->first_step * cfl_rate < JUMP * s->target_cfl / 2)
    return clamp(s->first_step, s->min_step, s->max_step);
  /* With no speed and no limit to go by, start far too small: the step grows tenfold in 13 steps. */
  if (cfl_rate == 0 && isinf(s->max_step)) return fmax(1e-6 * (s->end - s->start), s->min_step);
  return clamp(s->target_cfl / cfl_rate, s->min_step, s->max_step);
}

static double controlled_step(wh_clock *clock, const wh_clock_settings *s, double cfl_rate) {
  if (clock->step == 0) {
    const double dt = first_step(s, cfl_rate);
    clock->average_cfl = dt * cfl_rate;
    return dt;
  }
  const double cfl = clock->dt * cfl_rate;
  const bool sets_in = clock->average_cfl < s->target_cfl / JUMP && cfl > JUMP * s->target_cfl;
  clock->average_cfl =
      clock->unchanged == 0 ? cfl : s->averaging * cfl + (1 - s->averaging) * clock->average_cfl;
  if (sets_in) { /* such as an inflow into fluid at rest: halving the step would come too late */
    clock->unchanged = 0;
    return clamp(s->target_cfl / cfl_rate, s->min_step, s->max_step);
  }
  const bool astray = fabs(clock->average_cfl - s->target_cfl) >= s->tolerance * s->target_cfl;
  if (!(astray && clock->unchanged >= s->hold_steps) && clock->unchanged < s->force_steps) {
    clock->unchanged++;
    return fmin(clock->dt, s->max_step); /* which a resumed run may have lowered */
  }
  clock->unchanged = 0;
  const double factor = clamp(s->target_cfl / cfl, s->min_decrease, s->max_increase);
  /* Nearly at rest, the CFL number sets no limit, and a long step could pass over what happens next. */
  const double span = s->end - s->start;
  const bool idle = isinf(s->max_step) && cfl_rate * span < s->target_cfl;
  return clamp(factor * clock->dt, s->min_step, idle ? span / FEWEST_IDLE_STEPS : s->max_step);
}

static double rounding_of(const wh_clock_settings *s, double dt) {
  return 1e-9 * dt + 8 * DBL_EPSILON * fmax(fabs(s->start), fabs(s->end));
}

bool wh_clock_has_ended(const wh_clock *clock, const wh_clock_settings *settings) {
  return settings->end - clock->time <= rounding_of(settings, clock->dt);
}

void wh_clock_tick(wh_clock *clock, const wh_clock_settings *settings, double cfl_rate, double limit) {
  double dt = settings->fixed_step > 0
                  ? settings->fixed_step
                  : fmin(controlled_step(clock, settings, cfl_rate), fmax(limit, settings->min_step));
  const double left = settings->end - clock->time;
  const double rounding = rounding_of(settings, dt);
  const bool last = left <= dt + rounding;
  if (left < dt - rounding) dt = left;
  if (!last && left < 1.5 * dt + rounding) dt = left / 2;
  if (dt != clock->dt) {
    clock->anchor_step = clock->step;
    clock->anchor_time = clock->time;
  }
  clock->step++;
  clock->dt = dt;
  clock->time = last ? settings->end : clock->anchor_time + (double)(clock->step - clock->anchor_step) * dt;
}

void wh_clock_archive(wh_clock *clock, wh_archive *archive) {
  wh_archive_enter(archive, "clock");
  wh_archive_int64(archive, "step", &clock->step);
  wh_archive_real(archive, "time", &clock->time);
  wh_archive_real(archive, "dt", &clock->dt);
  wh_archive_int64(archive, "anchor_step", &clock->anchor_step);
  wh_archive_real(archive, "anchor_time", &clock->anchor_time);
  wh_archive_real(archive, "average_cfl", &clock->average_cfl);
  wh_archive_int64(archive, "unchanged", &clock->unchanged);
  wh_archive_leave(archive);
}
