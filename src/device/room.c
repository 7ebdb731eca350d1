#include "device/room.h"

#include "device/host_room.h"
#include "device/runtime.h"
#include <math.h>

static wh_room room_of(whorl_context *ctx, int kind) {
  if (kind != WH_IN_GPU)
    return kind == WH_IN_NODE     ? wh_room_on_node()
           : kind == WH_IN_CGROUP ? wh_room_in_cgroup()
                                  : wh_room_in_address_space();
  if (ctx->backend != WHORL_BACKEND_CUDA) return (wh_room){INFINITY, 0};
  size_t bytes;
  return (wh_room){whorl_memory_available(ctx, &bytes) == WHORL_OK ? (double)bytes : INFINITY,
                   ctx->device->runtime->bus_address(ctx->device->number)};
}

void wh_find_stores(whorl_context *ctx, double on_device, double on_host, wh_store stores[WH_STORES]) {
  static const char *const name[WH_STORES] = {"its GPU", "its address space (ulimit -v)",
                                              "its job's limit (cgroup)", "its node"};
  MPI_Comm node, users;
  MPI_Comm_split_type(ctx->comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
  if (ctx->backend != WHORL_BACKEND_CUDA) on_host += on_device;
  for (int kind = 0; kind < WH_STORES; kind++) {
    const wh_room room = room_of(ctx, kind);
    stores[kind].name = name[kind];
    MPI_Comm_split(node, room.shared_by, 0, &users);
    MPI_Comm_size(users, &stores[kind].ranks);
    MPI_Allreduce(&room.bytes, &stores[kind].free, 1, MPI_DOUBLE, MPI_MIN, users);
    MPI_Allreduce(kind == WH_IN_GPU ? &on_device : &on_host, &stores[kind].need, 1, MPI_DOUBLE, MPI_SUM,
                  users);
    MPI_Comm_free(&users);
  }
  MPI_Comm_free(&node);
}

whorl_status wh_require_room(whorl_context *ctx, double on_device, double on_host) {
  wh_store stores[WH_STORES];
  whorl_status st = WHORL_OK;
  wh_find_stores(ctx, on_device, on_host, stores);
  for (const wh_store *s = stores; s < stores + WH_STORES && st == WHORL_OK; s++)
    if (s->need > s->free)
      st = wh_fail(ctx, WHORL_ERR_MEMORY,
                   "with it rank %d%s would need %.3g GiB more, and %s has %.3g GiB free", ctx->rank,
                   s->ranks > 1 ? ", with the ranks that share it," : "", s->need / 0x1p30, s->name,
                   fmax(s->free, 0) / 0x1p30);
  return wh_agree(ctx, st);
}
