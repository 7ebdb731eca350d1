/* Each rank has one element of a row of unit cubes, and asks for a field's value in the first of them. */
#include <stdio.h>
#include <whorl/whorl.h>

int main(int argc, char **argv) {
  int rank;
  int threading;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &threading);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  whorl_context *ctx;
  if (whorl_context_create(MPI_COMM_WORLD, NULL, &ctx)) MPI_Abort(MPI_COMM_WORLD, 1);

  double x[8], y[8], z[8], field[8], value = 0;
  for (int n = 0; n < 8; n++)
    x[n] = rank + (n & 1), y[n] = n >> 1 & 1, z[n] = n >> 2, field[n] = x[n] + 2 * y[n];
  const whorl_locator_mesh mesh = {.size = sizeof mesh, .elements = 1, .order = 1, .x = x, .y = y, .z = z};
  const whorl_points_query query = {.size = sizeof query, .count = 1, .position = (double[]){0.25, 0.5, 0.5}};

  whorl_stream *stream = whorl_context_stream(ctx);
  whorl_locator *locator = NULL;
  whorl_points *points = NULL;
  void *u = NULL, *v = NULL;
  const int failed =
      whorl_locator_create(ctx, &mesh, &locator) || whorl_points_find(locator, stream, &query, &points) ||
      whorl_malloc(ctx, WHORL_MEMORY_DEVICE, sizeof field, "u", &u) ||
      whorl_malloc(ctx, WHORL_MEMORY_DEVICE, sizeof value, "v", &v) ||
      whorl_copy(ctx, u, field, sizeof field) ||
      whorl_points_evaluate(points, stream,
                            &(whorl_points_data){.size = sizeof(whorl_points_data), .u = u, .v = v}) ||
      whorl_copy(ctx, &value, v, sizeof value);
  if (failed)
    fprintf(stderr, "%s\n", whorl_last_error(ctx));
  else
    printf("rank %d found %g on rank %d\n", rank, value, whorl_points_locations(points)[0].rank);

  whorl_free(ctx, u);
  whorl_free(ctx, v);
  whorl_points_destroy(points);
  whorl_locator_destroy(locator);
  whorl_context_destroy(ctx);
  MPI_Finalize();
  return failed || !(value > 1.25 - 1e-14 && value < 1.25 + 1e-14);
}
