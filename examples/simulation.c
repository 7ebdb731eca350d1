/* Drives a channel flow by a force that the program steers, until the mean speed is 1. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <whorl/whorl.h>

static const char channel[] =
    "{\"case\": {\"output_directory\": \"steered-channel\", \"time\": {\"end_time\": 3, \"timestep\": 0.02},"
    " \"mesh\": {\"box\": {\"x\": [0, 1], \"y\": [0, 1], \"z\": [0, 1], \"elements\": [1, 2, 1],"
    "                      \"periodic\": [true, false, true]}},"
    " \"fluid\": {\"mu\": 0.5, \"advection\": false, \"source_terms\": [{\"type\": \"user\"}],"
    "             \"boundary_conditions\": [{\"type\": \"no_slip\", \"zone_indices\": [\"ymin\", \"ymax\"]}]}}}";

static int push(void *force, const whorl_request *request, double *values) {
  if (strcmp(request->field, "u") == 0)
    for (size_t i = 0; i < request->count; i++) values[i] = *(double *)force;
  return 0;
}

static int steer(whorl_simulation *simulation, double *force) {
  const size_t count = whorl_simulation_point_count(simulation);
  double *u = malloc((2 * count + 1) * sizeof *u);
  if (!u) return MPI_Abort(MPI_COMM_WORLD, 1);
  double *weight = u + count;
  int failed = whorl_simulation_points(simulation, NULL, NULL, NULL, weight);
  while (!failed && !whorl_simulation_progress(simulation)->finished) {
    failed = whorl_simulation_step(simulation) || whorl_simulation_read(simulation, "u", u);
    double mean = 0;
    for (size_t i = 0; i < count && !failed; i++) mean += weight[i] * u[i];
    MPI_Allreduce(MPI_IN_PLACE, &mean, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    *force += 0.2 * (1 - mean);
  }
  free(u);
  return failed;
}

int main(int argc, char **argv) {
  int rank;
  int threading;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &threading);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  whorl_context *ctx;
  if (whorl_context_create(MPI_COMM_WORLD, NULL, &ctx)) MPI_Abort(MPI_COMM_WORLD, 1);
  FILE *file = rank == 0 ? fopen("steered-channel.json", "w") : NULL;
  if (rank == 0 && (!file || fputs(channel, file) < 0 || fclose(file) != 0)) MPI_Abort(MPI_COMM_WORLD, 1);

  double force = 0;
  const whorl_simulation_options options = {
      .size = sizeof options, .fresh = 1, .source = push, .callback_data = &force};
  whorl_simulation *simulation;
  const int failed = whorl_simulation_create(ctx, "steered-channel.json", &options, &simulation) ||
                     steer(simulation, &force);
  if (failed)
    fprintf(stderr, "%s\n", whorl_last_error(ctx));
  else if (rank == 0)
    printf("the force is %.3f, and Poiseuille's is 12 mu = 6\n", force);

  whorl_simulation_destroy(simulation);
  whorl_context_destroy(ctx);
  MPI_Finalize();
  return failed || !(fabs(force - 6) < 0.02);
}
