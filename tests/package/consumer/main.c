/* Sums two points of one id, and prints the sum. This is C and C++ alike. */
#include <stdio.h>
#include <whorl/whorl.h>

static whorl_status sum_points(whorl_context *ctx, double *values) {
  const int64_t ids[2] = {7, 7};
  const whorl_gs_data data = {sizeof data, values, 2, 1, WHORL_FLOAT64, WHORL_OP_ADD, 0};
  whorl_gs *gs;
  whorl_status status = whorl_gs_create(ctx, 2, ids, NULL, &gs);
  if (status == WHORL_OK) status = whorl_gs_apply(gs, whorl_context_stream(ctx), &data);
  whorl_gs_destroy(gs);
  return status;
}

int main(void) {
  MPI_Init(NULL, NULL);
  const whorl_context_options options = {sizeof options, WHORL_BACKEND_CPU, 0, NULL, NULL, NULL};
  double values[2] = {1, 2};
  whorl_context *ctx;
  whorl_status status = whorl_context_create(MPI_COMM_WORLD, &options, &ctx);
  if (status == WHORL_OK) status = sum_points(ctx, values);
  printf("%g\n", values[0]);
  whorl_context_destroy(ctx);
  MPI_Finalize();
  return status != WHORL_OK;
}
