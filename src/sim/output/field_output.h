/* The series of field files of a run. A file is written while the next steps run. Start from a zeroed one,
 * with its first four members set. */
#ifndef WH_SIM_OUTPUT_FIELD_OUTPUT_H
#define WH_SIM_OUTPUT_FIELD_OUTPUT_H

#include "io/field_file.h"
#include "sim/fields.h"
#include "sim/output/folder.h"
#include <whorl/simulation.h>

typedef struct {
  const wh_folder *folder;
  const wh_mesh *mesh;
  wh_flow *flow;
  wh_fields *named;
  int32_t files;  /* begun so far */
  double seconds; /* for which the run has been held up */
  wh_field_file *open;
  wh_pool pool;
  double *copy[WH_FIRST_SCALAR + WH_MAX_FURTHER_FIELDS]; /* what the open file is written from */
} wh_field_output;

/* Collective. Begins the next file, once the one before is done. */
whorl_status wh_field_output_write(wh_field_output *output, const whorl_progress *now);

/* Collective. If a file is open and all its bytes are written, gives it its name or reports its fault. */
whorl_status wh_field_output_poll(wh_field_output *output);

/* Collective. On return every file that was begun has its name. For a checkpoint, and the end of a run. */
whorl_status wh_field_output_wait(wh_field_output *output);

/* Collective. Waits too, but can only warn of a fault. Accepts a zeroed one. */
void wh_field_output_close(wh_field_output *output);

#endif
