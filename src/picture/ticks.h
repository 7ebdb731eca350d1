/* Round numbers along an axis. */
#ifndef WH_PICTURE_TICKS_H
#define WH_PICTURE_TICKS_H

enum { WH_MAX_TICKS = 24 };

typedef struct {
  int count;
  double value[WH_MAX_TICKS];
  char label[WH_MAX_TICKS][32];
} wh_ticks;

/* The least of 1, 2 and 5 times a power of ten that is at least `length`. */
double wh_round_step(double length);

/* Ticks from `low` to `high`, no closer than a share 1 / `room` of that range, unless fewer than two would
 * remain. The labels follow the thread's locale. */
wh_ticks wh_choose_ticks(double low, double high, double room);

#endif
