/* Halves the resolution of two cubes of 4 x 4 x 4 values by averaging, with one tensor product. */
#include <stdio.h>
#include <whorl/whorl.h>

int main(int argc, char **argv) {
  int threading;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &threading);
  whorl_context *ctx;
  if (whorl_context_create(MPI_COMM_WORLD, NULL, &ctx)) MPI_Abort(MPI_COMM_WORLD, 1);

  const double average[2][4] = {{0.5, 0.5, 0, 0}, {0, 0, 0.5, 0.5}};
  double fine[2 * 64], coarse[2 * 8] = {0};
  for (int i = 0; i < 2 * 64; i++) fine[i] = i;

  void *u = NULL, *v = NULL;
  int failed = whorl_malloc(ctx, WHORL_MEMORY_DEVICE, sizeof fine, "u", &u) ||
               whorl_malloc(ctx, WHORL_MEMORY_DEVICE, sizeof coarse, "v", &v);
  const whorl_tensor_data data = {.size = sizeof data,
                                  .elements = 2,
                                  .from = 4,
                                  .to = 2,
                                  .a = average,
                                  .b = average,
                                  .c = average,
                                  .u = u,
                                  .v = v};
  failed = failed || whorl_copy(ctx, u, fine, sizeof fine) ||
           whorl_tensor_apply(whorl_context_stream(ctx), &data) || whorl_copy(ctx, coarse, v, sizeof coarse);
  if (failed) fprintf(stderr, "%s\n", whorl_last_error(ctx));
  printf("the second cube starts with %g\n", coarse[8]);

  whorl_free(ctx, u);
  whorl_free(ctx, v);
  whorl_context_destroy(ctx);
  MPI_Finalize();
  return failed || coarse[8] != 74.5;
}
