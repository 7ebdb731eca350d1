#include "gs/transport/module/nvshmem.h"

#include <cstring>
#include <nvshmem.h>
#include <nvshmemx.h>

enum { THREADS = 256 };
static_assert(sizeof(wh_nvshmem_id) == sizeof(nvshmemx_uniqueid_t), "NVSHMEM's id has another size");

/* Reads past the multiprocessor's cache, which does not see what other GPUs write. */
static __device__ void copy_words(char *to, const char *from, size_t bytes) {
#pragma unroll 8
  for (size_t i = threadIdx.x; i < bytes / sizeof(int); i += THREADS)
    ((int *)to)[i] = __ldcv((const int *)from + i);
}

static __global__ void __launch_bounds__(THREADS) put_kernel(wh_mailbox box, const char *send, size_t item) {
  const wh_lane lane = box.lane[blockIdx.x];
  const uint64_t round = lane.round + 1;
  const size_t half = round % 2 * box.half, bytes = lane.send_count * item;
  uint64_t *signal = box.signal + 2 * lane.remote_lane + round % 2;
  if (bytes == 0) {
    if (threadIdx.x == 0) nvshmemx_signal_op(signal, round, NVSHMEM_SIGNAL_SET, lane.rank);
    return;
  }
  const char *from = send + lane.send_start * item;
  if (!nvshmem_ptr(box.inbox,
                   lane.rank)) { /* a network card reads only symmetric memory, and does so later */
    char *staged = box.outbox + half + lane.send_start * item;
    copy_words(staged, from, bytes);
    __threadfence_system();
    __syncthreads();
    from = staged;
  }
  nvshmemx_putmem_signal_nbi_block(box.inbox + half + lane.remote_start * item, from, bytes, signal, round,
                                   NVSHMEM_SIGNAL_SET, lane.rank);
}

/* NVSHMEM's manual asks for nvshmemx_collective_launch here, which makes all blocks resident at once. But all
 * ranks must join that call, and one with no peers takes no part in an exchange. A plain launch cannot
 * deadlock: a block waits only for a put, which is earlier in its peer's stream and never waits itself. */
static __global__ void __launch_bounds__(THREADS) wait_kernel(wh_mailbox box, char *receive, size_t item) {
  const wh_lane lane = box.lane[blockIdx.x];
  const uint64_t round = lane.round + 1;
  if (threadIdx.x == 0)
    nvshmem_signal_wait_until(box.signal + 2 * blockIdx.x + round % 2, NVSHMEM_CMP_GE, round);
  __syncthreads();
  const size_t start = lane.receive_start * item;
  copy_words(receive + start, box.inbox + round % 2 * box.half + start, lane.receive_count * item);
  if (threadIdx.x == 0) box.lane[blockIdx.x].round = round;
}

static const char *text(cudaError_t error) {
  return error == cudaSuccess ? nullptr : cudaGetErrorString(error);
}

static const char *put(void *stream, wh_mailbox mailbox, const char *send, size_t item) {
  put_kernel<<<mailbox.lanes, THREADS, 0, (cudaStream_t)stream>>>(mailbox, send, item);
  return text(cudaGetLastError());
}

static const char *wait(void *stream, wh_mailbox mailbox, char *receive, size_t item) {
  wait_kernel<<<mailbox.lanes, THREADS, 0, (cudaStream_t)stream>>>(mailbox, receive, item);
  return text(cudaGetLastError());
}

/* A process has one NVSHMEM, which its contexts share. */
static int users;

static const char *make_id(wh_nvshmem_id *id) {
  nvshmemx_uniqueid_t unique = NVSHMEMX_UNIQUEID_INITIALIZER;
  if (nvshmemx_init_status() == NVSHMEM_STATUS_NOT_INITIALIZED && nvshmemx_get_uniqueid(&unique) != 0)
    return "NVSHMEM finds no network interface to start on";
  memcpy(id, &unique, sizeof unique);
  return nullptr;
}

/* This is nvshmemx_init_attr, but for that function's ending the program on a failure. */
static int initialise(const wh_nvshmem_id *id, int rank, int ranks) {
  nvshmemx_uniqueid_t unique;
  memcpy(&unique, id, sizeof unique);
  nvshmemx_init_attr_t attributes = NVSHMEMX_INIT_ATTR_INITIALIZER;
  if (const int result = nvshmemx_set_attr_uniqueid_args(rank, ranks, &unique, &attributes)) return result;
  int provided;
  return nvshmemi_init_thread(
      NVSHMEM_THREAD_SERIALIZED, &provided, NVSHMEMX_INIT_WITH_UNIQUEID, &attributes,
      {NVSHMEM_VENDOR_MAJOR_VERSION, NVSHMEM_VENDOR_MINOR_VERSION, NVSHMEM_VENDOR_PATCH_VERSION});
}

static void close_nvshmem(void) {
  if (--users == 0) nvshmem_finalize();
}

static const char *open_nvshmem(const wh_nvshmem_id *id, int rank, int ranks) {
  /* Up to 3.4 a failed start gives zero too, and ends the process at the first allocation. */
  if (users == 0 &&
      (initialise(id, rank, ranks) != 0 || nvshmemx_init_status() < NVSHMEM_STATUS_IS_INITIALIZED))
    return "NVSHMEM failed to start; NVSHMEM_DEBUG=INFO shows why";
  users++;
  if (nvshmem_my_pe() == rank && nvshmem_n_pes() == ranks) return nullptr;
  close_nvshmem();
  return "NVSHMEM already runs in this process, on other ranks";
}

static void *allocate(size_t bytes) { return nvshmem_malloc(bytes); }
static void release(void *memory) { nvshmem_free(memory); }

const wh_nvshmem_module whorl_nvshmem_module = {.version = WH_VERSION,
                                                .make_id = make_id,
                                                .open = open_nvshmem,
                                                .close = close_nvshmem,
                                                .allocate = allocate,
                                                .release = release,
                                                .put = put,
                                                .wait = wait};
