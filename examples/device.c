/* Fills device memory on a stream of its own, times that, and reads the last byte back. */
#include <stdio.h>
#include <whorl/whorl.h>

int main(int argc, char **argv) {
  int threading;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &threading);
  whorl_context *ctx; /* on a GPU if there is one */
  if (whorl_context_create(MPI_COMM_WORLD, NULL, &ctx)) MPI_Abort(MPI_COMM_WORLD, 1);
  const size_t bytes = 1 << 24;
  void *field = NULL;
  whorl_stream *stream = NULL;
  whorl_event *start = NULL, *stop = NULL;
  char last = 0;
  double seconds = 0;

  if (whorl_malloc(ctx, WHORL_MEMORY_DEVICE, bytes, "field", &field) ||
      whorl_stream_create(ctx, WHORL_PRIORITY_HIGH, &stream) || whorl_event_create(ctx, &start) ||
      whorl_event_create(ctx, &stop) || whorl_event_record(start, stream) ||
      whorl_memset_async(stream, field, 7, bytes) || whorl_event_record(stop, stream) ||
      whorl_event_elapsed(start, stop, &seconds) || whorl_copy(ctx, &last, (char *)field + bytes - 1, 1))
    fprintf(stderr, "%s\n", whorl_last_error(ctx));
  printf("device %d set %zu bytes to %d in %.0f us\n", whorl_context_device(ctx), bytes, last, 1e6 * seconds);

  whorl_event_destroy(start);
  whorl_event_destroy(stop);
  whorl_stream_destroy(stream);
  whorl_free(ctx, field);
  whorl_context_destroy(ctx);
  MPI_Finalize();
  return last != 7;
}
