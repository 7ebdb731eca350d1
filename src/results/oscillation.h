/* The mean, the swing and the main frequency of a signal that was sampled at any times. Each is taken from a
 * time within the samples to their end. */
#ifndef WH_RESULTS_OSCILLATION_H
#define WH_RESULTS_OSCILLATION_H

#include "device/pool.h"

typedef struct {
  size_t count;
  int width;
  const double *rows; /* [sample][width], with the ascending time first */
} wh_signals;

typedef struct {
  double mean, rms; /* the second is about the first */
} wh_moments_in_time;

wh_moments_in_time wh_signal_moments(const wh_signals *signals, int column, double from);

/* That of the highest peak of the spectrum, in cycles; NaN if it makes fewer than three. Then the lowest
 * strong one of which that is a harmonic, or else the same. */
whorl_status wh_signal_frequency(wh_pool *work, const wh_signals *signals, int column, double from,
                                 double frequency[2]);

#endif
