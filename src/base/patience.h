/* A bounded wait, for a rank that has failed and cannot know whether the others will come. */
#ifndef WH_BASE_PATIENCE_H
#define WH_BASE_PATIENCE_H

#include <mpi.h>
#include <stdbool.h>

static inline bool wh_completes_within(MPI_Request *request, double seconds) {
  int done = false;
  for (const double end = MPI_Wtime() + seconds; !done && MPI_Wtime() < end;)
    MPI_Test(request, &done, MPI_STATUS_IGNORE);
  return done;
}

#endif
