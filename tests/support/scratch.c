#include "support/scratch.h"

#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static char folder[PATH_MAX], home[PATH_MAX];

int scratch_enter(void **state) {
  const whorl_context *ctx = *state;
  REQUIRE(getcwd(home, sizeof home));
  snprintf(folder, sizeof folder, "scratch-XXXXXX");
  REQUIRE(ctx->rank != 0 || mkdtemp(folder));
  MPI_Bcast(folder, sizeof folder, MPI_CHAR, 0, ctx->comm);
  return chdir(folder);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
  (void)status, (void)kind, (void)walk;
  return remove(path);
}

int scratch_leave(void **state) {
  const whorl_context *ctx = *state;
  REQUIRE(chdir(home) == 0);
  MPI_Barrier(ctx->comm);
  return ctx->rank == 0 ? nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS) : 0;
}

void scratch_write(whorl_context *ctx, const char *path, const char *text) {
  MPI_Barrier(ctx->comm);
  if (ctx->rank == 0) {
    FILE *file = fopen(path, "w");
    REQUIRE(file && fputs(text, file) != EOF && fclose(file) == 0);
  }
  MPI_Barrier(ctx->comm);
}
