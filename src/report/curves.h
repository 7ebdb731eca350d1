/* Columns of one of a run's tables against its time, thinned to a bounded number of points. */
#ifndef WH_REPORT_CURVES_H
#define WH_REPORT_CURVES_H

#include <stdbool.h>
#include <stdint.h>

enum { WH_MAX_STRETCHES = 512 };

/* Of some consecutive rows, the two with the least and the greatest value: no peak is lost. */
typedef struct {
  double time[2], value[2];
} wh_stretch;

typedef struct {
  const char *column;
  int64_t rows; /* those with a finite value */
  double sum, last;
  int count;
  int64_t rows_per_stretch;
  wh_stretch stretch[WH_MAX_STRETCHES];
} wh_curve_data;

/* Fills each curve from the column that it names. A missing one gives no rows. Needs the C locale. */
void wh_read_curves(const char *path, wh_curve_data *curves, int count);

#endif
