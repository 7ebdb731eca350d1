/* The progress of a run: one line that changes on a terminal, and a line now and then elsewhere. */
#ifndef CLI_PROGRESS_H
#define CLI_PROGRESS_H

#include "cli.h"

typedef struct {
  bool on_terminal;
  int64_t last_step;       /* that the run may take */
  double began, shown;     /* by MPI_Wtime */
  double seconds_per_step; /* a running mean */
} cli_progress;

cli_progress cli_progress_begin(int64_t last_step);

/* To be called after each step. */
void cli_progress_show(cli_progress *progress, const whorl_progress *now);

void cli_progress_end(const cli_progress *progress, const whorl_progress *now);

#endif
