/* The series of field files of a run. A file is written while the next steps run. */
#ifndef WH_SIM_FIELD_OUTPUT_H
#define WH_SIM_FIELD_OUTPUT_H

#include "sim/folder.h"
#include <whorl/simulation.h>

typedef struct {
  const wh_folder *folder;
  const wh_mesh *mesh;
  wh_flow *flow;
  int32_t files; /* begun so far */
} wh_field_output;

/* Collective. Begins the next file. */
whorl_status wh_field_output_write(wh_field_output *output, const whorl_progress *now);

/* Collective. On return every file that was begun has its name. For a checkpoint, and the end of a run. */
whorl_status wh_field_output_wait(wh_field_output *output);

#endif
