#include "results/oscillation.h"

#include <math.h>

enum { MOST_BINS = 1 << 14, FEWEST_CYCLES = 3, HIGHEST_HARMONIC = 8 };

static double time_of(const wh_signals *s, size_t n) { return s->rows[n * s->width]; }
static double value_of(const wh_signals *s, size_t n, int column) { return s->rows[n * s->width + column]; }

/* The integrals of (value - origin) and of its square, as each is linear between samples. *n is a sample at
 * or before `from`, and moves on. */
static void integrate(const wh_signals *s, int column, double origin, const double range[2], size_t *n,
                      double sum[2]) {
  sum[0] = sum[1] = 0;
  for (; *n + 1 < s->count; ++*n) {
    const double early = time_of(s, *n), late = time_of(s, *n + 1), from = fmax(range[0], early),
                 to = fmin(range[1], late);
    if (to > from) {
      const double share = ((from - early) + (to - early)) / 2 / (late - early);
      const double a = value_of(s, *n, column) - origin, b = value_of(s, *n + 1, column) - origin;
      sum[0] += (to - from) * (a + share * (b - a));
      sum[1] += (to - from) * (a * a + share * (b * b - a * a));
    }
    if (late >= range[1]) break;
  }
}

wh_moments_in_time wh_signal_moments(const wh_signals *s, int column, double from) {
  const double range[] = {from, time_of(s, s->count - 1)}, length = range[1] - from;
  wh_moments_in_time moments = {value_of(s, s->count - 1, column), 0};
  for (int pass = 0; pass < 2 && length > 0; pass++) { /* the second is about the mean */
    double sum[2];
    integrate(s, column, moments.mean, range, &(size_t){0}, sum);
    moments = (wh_moments_in_time){moments.mean + sum[0] / length, sqrt(sum[1] / length)};
  }
  return moments;
}

/* Of a wave with so many cycles in all, by Goertzel's recurrence. */
static double power_at(const double *value, size_t bins, double cycles) {
  const double twice = 2 * cos(2 * M_PI * cycles / (double)bins);
  double last = 0, before = 0;
  for (size_t n = 0; n < bins; n++) {
    const double next = value[n] + twice * last - before;
    before = last;
    last = next;
  }
  return last * last + before * before - twice * last * before;
}

static double find_peak(const double *value, size_t bins) {
  double peak = 0, highest = 0;
  for (size_t half = 1; half < bins; half++) {
    const double power = power_at(value, bins, (double)half / 2);
    if (power > highest) highest = power, peak = (double)half / 2;
  }
  for (int halving = 2; halving < 20; halving++) {
    const double step = ldexp(1, -halving);
    peak += power_at(value, bins, peak + step) > power_at(value, bins, peak - step) ? step : -step;
  }
  return peak;
}

/* The signal is averaged in equal bins, under Hann's window. */
whorl_status wh_signal_frequency(wh_pool *work, const wh_signals *s, int column, double from,
                                 double frequency[2]) {
  const double length = time_of(s, s->count - 1) - from, mean = wh_signal_moments(s, column, from).mean;
  size_t bins = 0, at = 0;
  while (bins < s->count && bins < MOST_BINS && time_of(s, s->count - 1 - bins) > from) bins++;
  double *value = wh_pool_host(work, bins, sizeof *value, "bins of a signal");
  WH_CHECK(work->status);
  for (size_t n = 0; n < bins; n++) {
    const double width = length / (double)bins, begin = from + (double)n * width,
                 window = sin(M_PI * ((double)n + 0.5) / (double)bins);
    double sum[2];
    integrate(s, column, mean, (double[]){begin, begin + width}, &at, sum);
    value[n] = window * window * sum[0] / width;
  }
  const double cycles = bins > 2 * (size_t)FEWEST_CYCLES ? find_peak(value, bins) : 0;
  frequency[0] = frequency[1] = cycles >= FEWEST_CYCLES ? cycles / length : NAN;
  for (int harmonic = 2; harmonic <= HIGHEST_HARMONIC && cycles >= harmonic * FEWEST_CYCLES; harmonic++)
    if (power_at(value, bins, cycles / harmonic) > 0.02 * power_at(value, bins, cycles))
      frequency[1] = frequency[0] / harmonic;
  return WHORL_OK;
}
