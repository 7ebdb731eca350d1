/* When something that recurs in a run is due. */
#ifndef WH_SIM_SCHEDULE_H
#define WH_SIM_SCHEDULE_H

#include <stdbool.h>
#include <stdint.h>

typedef enum { WH_NEVER, WH_ONCE, WH_BY_STEPS, WH_BY_TIME } wh_schedule_kind;

typedef struct {
  wh_schedule_kind kind;
  double interval; /* in steps or in time */
  int64_t firings;
  double reached; /* the multiples of the interval up to this time have had their turn */
} wh_schedule;

/* Whether it is due after this step of length dt, at `elapsed` from the start. If so, that is counted. */
bool wh_schedule_fires(wh_schedule *schedule, int64_t step, double elapsed, double dt);

/* Saves or loads how far it has come. Its kind and interval may change in between. */
struct wh_archive;
void wh_schedule_archive(wh_schedule *schedule, struct wh_archive *archive, const char *name);

#endif
