/* Runs gather-scatter on given ids, and compares it bit for bit with a serial loop over all ranks' points. */
#ifndef TEST_GS_TRIAL_H
#define TEST_GS_TRIAL_H

#include "device/pool.h"
#include "support/harness.h"

typedef enum { WHOLE, IN_HALVES, THROUGH_ASSEMBLED } trial_route;

/* The value of a field at a point, which is numbered through all ranks. */
typedef double trial_values(uint64_t point, int field);

typedef struct {
  wh_pool pool;
  whorl_gs *gs;
  int32_t n;
  int32_t total, first; /* points of all ranks, and of those before this one */
  int64_t *all_ids;
  int *rank_of;
  int32_t *by_id; /* all points, sorted by the size of their id and then by number */
} trial;

enum { TRIAL_FIELDS = 7 };

void trial_create(whorl_context *ctx, int32_t n, const int64_t *ids, trial *t);
void trial_destroy(trial *t);

/* Takes all but `values` from `data`. Marks the space between and around the fields, which must stay as it
 * is. */
void trial_run(trial *t, whorl_gs_data data, trial_values *values, trial_route route);

/* The ids of this rank's run of the elements of a box, of the given order. */
int64_t *trial_box(wh_pool *pool, const int elements[3], int order, int32_t *n);

#endif
