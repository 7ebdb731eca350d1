/* The time and memory that loading a mesh takes, for docs/performance.md. This is no test.
 *
 *   measure_mesh_load FILE N           writes a cube of N^3 elements, periodic in x and z, as .nmsh or .re2
 *   mpirun -n P measure_mesh_load FILE loads it */
#include "support/mesh_maker.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

static double peak_mebibytes(void) {
  struct rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  return (double)usage.ru_maxrss / 1024;
}

static int measure(const char *path) {
  whorl_context *ctx;
  wh_mesh *mesh;
  const whorl_context_options options = {.size = sizeof options, .backend = WHORL_BACKEND_CPU};
  if (whorl_context_create(MPI_COMM_WORLD, &options, &ctx) != WHORL_OK) return EXIT_FAILURE;
  const double before = peak_mebibytes(), start = MPI_Wtime();
  const whorl_status status = wh_mesh_load(ctx, &(wh_mesh_source){.path = path}, &mesh);
  double most[4] = {MPI_Wtime() - start, peak_mebibytes(), before, mesh ? mesh->count : 0};
  MPI_Allreduce(MPI_IN_PLACE, most, 4, MPI_DOUBLE, MPI_MAX, ctx->comm);
  if (ctx->rank == 0 && status != WHORL_OK) puts(whorl_last_error(ctx));
  if (ctx->rank == 0 && status == WHORL_OK)
    printf("%d ranks, at most: %.2f s, %.0f MiB (%.0f before loading), %.0f elements\n", ctx->ranks, most[0],
           most[1], most[2], most[3]);
  wh_mesh_destroy(mesh);
  whorl_context_destroy(ctx);
  return status == WHORL_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}

int main(int argc, char **argv) {
  if (argc == 3) {
    const int n = (int)strtol(argv[2], NULL, 10);
    test_mesh cube = test_box(3, n, n, n, 5);
    test_write_mesh(&cube, (test_format){.re2_version = strstr(argv[1], ".re2") ? 4 : 0}, argv[1]);
    test_free_mesh(&cube);
    return EXIT_SUCCESS;
  }
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &(int){0});
  const int result = argc == 2 ? measure(argv[1]) : EXIT_FAILURE;
  MPI_Finalize();
  return result;
}
