/* All that a run writes: fields, the history, and forces. */
#ifndef WH_SIM_OUTPUTS_H
#define WH_SIM_OUTPUTS_H

#include "io/csv.h"
#include "sim/field_output.h"
#include <whorl/simulation.h>

typedef struct {
  const wh_force_settings *settings;
  wh_schedule schedule;
  char zone[64]; /* as it stands in the name of the table */
  wh_csv table;
} wh_force_output;

typedef struct {
  const wh_folder *folder;
  const wh_mesh *mesh;
  wh_flow *flow;
  wh_pool pool;
  wh_schedule field_schedule;
  wh_field_output fields;
  wh_csv history;
  wh_force_output *force;
  int32_t force_count;
} wh_outputs;

/* Collective. Starts the tables, and writes the boundary file. Close the outputs whether or not this fails.
 */
whorl_status wh_outputs_open(const wh_folder *folder, const wh_mesh *mesh, wh_flow *flow,
                             wh_outputs *outputs);

/* Collective. Writes what is due at the start, which is step 0, or after a step. */
whorl_status wh_outputs_write(wh_outputs *outputs, const whorl_progress *now);

void wh_outputs_close(wh_outputs *outputs); /* Accepts zeroed ones. */

#endif
