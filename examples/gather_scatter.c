/* A ring of line elements, two on each rank.
 * Summing ones counts the elements at each point: 2 at their ends. */
#include <stdio.h>
#include <whorl/whorl.h>

int main(int argc, char **argv) {
  int rank, ranks;
  int threading;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &threading);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  whorl_context *ctx;
  if (whorl_context_create(MPI_COMM_WORLD, NULL, &ctx)) MPI_Abort(MPI_COMM_WORLD, 1);

  const int64_t first = 4 * rank + 1, next = 4 * ((rank + 1) % ranks) + 1;
  const int64_t ids[6] = {first, first + 1, first + 2, first + 2, first + 3, next};
  double v[6] = {1, 1, 1, 1, 1, 1};
  whorl_gs *gs = NULL;
  whorl_gs_data data = {.size = sizeof data, .type = WHORL_FLOAT64, .op = WHORL_OP_ADD};
  if (whorl_gs_create(ctx, 6, ids, NULL, &gs) ||
      whorl_malloc(ctx, WHORL_MEMORY_DEVICE, sizeof v, "v", &data.values) ||
      whorl_copy(ctx, data.values, v, sizeof v) || whorl_gs_apply(gs, whorl_context_stream(ctx), &data) ||
      whorl_copy(ctx, v, data.values, sizeof v))
    fprintf(stderr, "%s\n", whorl_last_error(ctx));
  printf("rank %d: %g %g %g, %g %g %g\n", rank, v[0], v[1], v[2], v[3], v[4], v[5]);

  whorl_free(ctx, data.values);
  whorl_gs_destroy(gs);
  whorl_context_destroy(ctx);
  MPI_Finalize();
  return v[0] != 2 || v[1] != 1 || v[2] != 2 || v[3] != 2 || v[4] != 1 || v[5] != 2;
}
