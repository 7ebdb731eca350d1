/* Which devices there are, and the choice of one for each rank. */
#include "device/memory.h"

#include "base/sized.h"

static const wh_runtime *gpu_runtime(void) {
#if WH_CUDA
  return &wh_runtime_cuda;
#else
  return NULL;
#endif
}

int32_t whorl_device_count(void) {
  int count = 0;
  return gpu_runtime() && !gpu_runtime()->count(&count) ? count : 0;
}

int32_t whorl_cuda_version(whorl_cuda_part part) { return gpu_runtime() ? gpu_runtime()->version(part) : 0; }

whorl_status whorl_device_describe(int32_t device, whorl_device_info *info) {
  const wh_runtime *runtime = device == WHORL_DEVICE_HOST ? &wh_runtime_cpu : gpu_runtime();
  whorl_device_info all = {0};
  if (!runtime || runtime->describe(device, &all)) return WHORL_ERR_DEVICE;
  return wh_write_sized(info, &all, sizeof all) ? WHORL_OK : WHORL_ERR_ARGUMENT;
}

int32_t whorl_context_device(const whorl_context *ctx) { return ctx->device->number; }

whorl_status wh_device_status(whorl_context *ctx, const char *action, const char *failure) {
  return failure ? wh_fail(ctx, WHORL_ERR_DEVICE, "the device failed to %s: %s", action, failure) : WHORL_OK;
}

whorl_status whorl_context_bind(whorl_context *ctx) {
  return wh_device_status(ctx, "bind a thread", ctx->device->runtime->bind(ctx->device->number));
}

const wh_runtime *wh_bound_runtime(const whorl_context *ctx) {
  ctx->device->runtime->bind(ctx->device->number); /* a device that cannot be bound fails the next call too */
  return ctx->device->runtime;
}

static whorl_status open_gpu(whorl_context *ctx, const int32_t *wanted, int node_rank, int *number) {
  const wh_runtime *runtime = gpu_runtime();
  if (!runtime) return wh_fail(ctx, WHORL_ERR_UNSUPPORTED, "this build of Whorl has no CUDA back end");
  int count = 0;
  const char *failure = runtime->count(&count);
  if (failure || count == 0)
    return wh_fail(ctx, WHORL_ERR_DEVICE, "rank %d finds no GPU: %s", ctx->rank,
                   failure ? failure : "the driver lists none");
  *number = wanted ? *wanted : node_rank % count;
  if (*number < 0 || *number >= count)
    return wh_fail(ctx, WHORL_ERR_DEVICE, "rank %d asks for GPU %d, but has only 0 to %d", ctx->rank, *number,
                   count - 1);
  failure = runtime->open(*number);
  if (failure)
    return wh_fail(ctx, WHORL_ERR_DEVICE, "rank %d cannot use GPU %d: %s", ctx->rank, *number, failure);
  return WHORL_OK;
}

/* Goes by the place on the bus, since a launcher may show each rank its own GPU as number 0. */
static bool any_gpu_is_shared(const whorl_context *ctx, MPI_Comm node) {
  MPI_Comm users;
  int count;
  MPI_Comm_split(node, ctx->device->runtime->bus_address(ctx->device->number), 0, &users);
  MPI_Comm_size(users, &count);
  MPI_Comm_free(&users);
  MPI_Allreduce(MPI_IN_PLACE, &count, 1, MPI_INT, MPI_MAX, ctx->comm);
  return count > 1;
}

static whorl_status choose_device(whorl_context *ctx, const whorl_context_options *options, MPI_Comm node) {
  if (options->backend == WHORL_BACKEND_CPU) return WHORL_OK;
  int node_rank, number = 0;
  MPI_Comm_rank(node, &node_rank);
  const whorl_status status = wh_agree(ctx, open_gpu(ctx, options->device, node_rank, &number));
  if (status != WHORL_OK) {
    int any[2] = {options->device != NULL, whorl_device_count() > 0}; /* GPU named, GPU seen */
    MPI_Allreduce(MPI_IN_PLACE, any, 2, MPI_INT, MPI_MAX, ctx->comm);
    if (options->backend == WHORL_BACKEND_CUDA || any[0]) return status;
    if (any[1]) wh_warn(ctx, "running on the CPU, since %s", ctx->error);
    ctx->error[0] = '\0';
    return WHORL_OK;
  }
  ctx->backend = WHORL_BACKEND_CUDA;
  ctx->device->runtime = gpu_runtime();
  ctx->device->number = number;
  ctx->device->shared = any_gpu_is_shared(ctx, node);
#pragma omp parallel
  wh_bound_runtime(ctx);
  return WHORL_OK;
}

whorl_status wh_device_open(whorl_context *ctx, const whorl_context_options *options) {
  ctx->backend = WHORL_BACKEND_CPU;
  *ctx->device = (struct wh_device){.runtime = &wh_runtime_cpu, .number = WHORL_DEVICE_HOST};
  MPI_Comm node;
  MPI_Comm_split_type(ctx->comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
  MPI_Comm_size(node, &ctx->device->node_ranks);
  const whorl_status status = choose_device(ctx, options, node);
  MPI_Comm_free(&node);
  WH_CHECK(status);
  return wh_agree(ctx, whorl_stream_create(ctx, WHORL_PRIORITY_NORMAL, &ctx->stream));
}

void wh_device_close(whorl_context *ctx) {
  if (!ctx->stream) return;
  whorl_stream_synchronize(ctx->stream);
  if (ctx->device->compiled) ctx->device->release_compiled(ctx->device->compiled);
  wh_allocation *own_stream = wh_find_allocation(ctx, ctx->stream); /* the oldest of all */
  wh_release_leaks(ctx, own_stream);
  wh_release(ctx, own_stream);
}

whorl_status whorl_profiler_start(whorl_context *ctx) {
  return wh_device_status(ctx, "start the profiler", wh_bound_runtime(ctx)->profile(true));
}

whorl_status whorl_profiler_stop(whorl_context *ctx) {
  return wh_device_status(ctx, "stop the profiler", wh_bound_runtime(ctx)->profile(false));
}

void whorl_range_push(whorl_context *ctx, const char *name) { ctx->device->runtime->range(name ? name : ""); }
void whorl_range_pop(whorl_context *ctx) { ctx->device->runtime->range(NULL); }
