#include "support/harness.h"

#include "sim/clock.h"
#include "sim/schedule.h"

static const wh_clock_settings variable = {.end = 1e6,
                                           .target_cfl = 0.4,
                                           .max_step = INFINITY,
                                           .averaging = 0.5,
                                           .tolerance = 0.2,
                                           .max_increase = 1.2,
                                           .min_decrease = 0.5,
                                           .force_steps = INT32_MAX};

static void whole_steps_do_not_drift(void **state) {
  (void)state;
  const struct {
    double start, end, dt;
    int64_t steps;
  } rows[] = {{0, 0.1, 0.01, 10},
              {0, 19.95, 0.003, 6650},
              {0, 300, 1e-4, 3000000},
              {1e6, 1e6 + 0.7, 1e-3, 700},
              {-1, 0, 0.1, 10}};
  for (size_t i = 0; i < sizeof rows / sizeof *rows; i++) {
    const wh_clock_settings settings = {.start = rows[i].start, .end = rows[i].end, .fixed_step = rows[i].dt};
    wh_clock clock = {.time = settings.start};
    for (int64_t step = 1; step <= rows[i].steps; step++) {
      wh_clock_tick(&clock, &settings, 1, INFINITY);
      REQUIRE(clock.dt == rows[i].dt);
      REQUIRE(clock.time ==
              (step < rows[i].steps ? settings.start + (double)step * rows[i].dt : settings.end));
    }
  }
}

static void ends_exactly_with_no_tiny_step(void **state) {
  (void)state;
  for (uint64_t trial = 0; trial < 2000; trial++) {
    wh_clock_settings settings = variable;
    settings.end = trial < 30 ? 0.4 + ldexp(1, -(int)trial) : 1.2 + test_random(trial);
    settings.fixed_step = trial % 2 ? 0.1 : 0;
    wh_clock clock = {0};
    double sum = 0;
    while (clock.time < settings.end) {
      wh_clock_tick(&clock, &settings, 4, INFINITY);
      REQUIRE(clock.dt >= 0.05 && clock.dt <= 0.1);
      sum += clock.dt;
      REQUIRE_NEAR(clock.time, sum, 1e-14);
    }
    REQUIRE(clock.time == settings.end);
  }
}

/* Each row is a CFL rate, and the step that must follow from it. */
static void require_steps(wh_clock_settings settings, int count, const double rows[][2]) {
  wh_clock clock = {0};
  for (int i = 0; i < count; i++) {
    wh_clock_tick(&clock, &settings, rows[i][0], INFINITY);
    REQUIRE_NEAR(clock.dt, rows[i][1], 1e-15);
  }
}

static void steers_by_the_running_average(void **state) {
  (void)state;
  /* The averages are 0.44, 0.475 and 0.4925; the last is 20% off, so dt is scaled by 0.4/0.51. */
  require_steps(variable, 4, (const double[][2]){{4, 0.1}, {4.4, 0.1}, {5.1, 0.1}, {5.1, 0.4 / 5.1}});
  require_steps(variable, 4, (const double[][2]){{4, 0.1}, {40, 0.05}, {1, 0.06}, {0, 0.072}});
}

static void keeps_to_limits_and_frequencies(void **state) {
  (void)state;
  wh_clock_settings limited = variable, held = variable, forced = variable;
  limited.max_step = 0.05;
  limited.min_step = 0.04;
  require_steps(limited, 4, (const double[][2]){{0, 0.05}, {1, 0.05}, {100, 0.04}, {100, 0.04}});
  held.hold_steps = 2;
  require_steps(held, 5, (const double[][2]){{4, 0.1}, {40, 0.1}, {40, 0.1}, {40, 0.05}, {40, 0.05}});
  forced.force_steps = 1;
  require_steps(forced, 3, (const double[][2]){{4, 0.1}, {4.1, 0.1}, {4.1, 0.4 / 4.1}});
  require_steps(variable, 2, (const double[][2]){{0, 1}, {0, 1.2}}); /* from rest: a millionth of the run */
  require_steps(variable, 3, (const double[][2]){{0, 1}, {0, 1.2}, {40, 0.01}}); /* a flow sets in */
}

/* Bit k says whether it fires after step k of 12, each of length 0.1. */
static unsigned firings(wh_schedule_kind kind, double interval) {
  wh_schedule schedule = {.kind = kind, .interval = interval};
  unsigned bits = 0;
  for (int step = 0; step <= 12; step++)
    bits |= (unsigned)wh_schedule_fires(&schedule, step, step * 0.1, 0.1) << step;
  return bits;
}

static void schedules_fire_as_defined(void **state) {
  (void)state;
  REQUIRE(firings(WH_NEVER, 1) == 0 && firings(WH_ONCE, 1) == 1);
  REQUIRE(firings(WH_BY_STEPS, 5) == (1 | 1 << 5 | 1 << 10));
  REQUIRE(firings(WH_BY_TIME, 0.45) == (1 | 1 << 5 | 1 << 9));
  REQUIRE(firings(WH_BY_TIME, 0.408) == (1 | 1 << 4 | 1 << 9)); /* a tenth of a step early is in time */
  REQUIRE(firings(WH_BY_TIME, 0.01) == (1 << 13) - 1);
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(whole_steps_do_not_drift), cmocka_unit_test(ends_exactly_with_no_tiny_step),
      cmocka_unit_test(steers_by_the_running_average), cmocka_unit_test(keeps_to_limits_and_frequencies),
      cmocka_unit_test(schedules_fire_as_defined)};
  return TEST_RUN(argc, argv, tests);
}
