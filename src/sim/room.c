#include "sim/room.h"

#include "device/host_room.h"
#include "device/runtime.h"
#include <cblas.h>
#include <math.h>

enum { GPU, ADDRESS_SPACE, CGROUP, NODE, KINDS }; /* of memory that can run out */
static const double ERROR_OF_FOOTPRINT = 0.1, GIB = 0x1p30;

/* One kind of memory, as this rank shares it with others. */
typedef struct {
  double free, need; /* in bytes, for all of them */
  int ranks;
} store;

static wh_room room_of(whorl_context *ctx, int kind) {
  if (kind != GPU)
    return kind == NODE     ? wh_room_on_node()
           : kind == CGROUP ? wh_room_in_cgroup()
                            : wh_room_in_address_space();
  if (ctx->backend != WHORL_BACKEND_CUDA) return (wh_room){INFINITY, 0};
  size_t bytes;
  return (wh_room){whorl_memory_available(ctx, &bytes) == WHORL_OK ? (double)bytes : INFINITY,
                   ctx->device->runtime->bus_address(ctx->device->number)};
}

/* Collective. */
static void find_stores(whorl_context *ctx, store stores[KINDS]) {
  MPI_Comm node, users;
  MPI_Comm_split_type(ctx->comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
  for (int kind = 0; kind < KINDS; kind++) {
    const wh_room room = room_of(ctx, kind);
    MPI_Comm_split(node, room.shared_by, 0, &users);
    MPI_Comm_size(users, &stores[kind].ranks);
    MPI_Allreduce(&room.bytes, &stores[kind].free, 1, MPI_DOUBLE, MPI_MIN, users);
    MPI_Comm_free(&users);
  }
  MPI_Comm_free(&node);
}

/* Collective. Sets each store's need from that of a rank, and returns whether any rank has too little. */
static bool is_short(whorl_context *ctx, store stores[KINDS], double on_device, double on_host) {
  int lacks = false;
  if (ctx->backend != WHORL_BACKEND_CUDA) on_host += on_device;
  for (int kind = 0; kind < KINDS; kind++) {
    stores[kind].need = stores[kind].ranks * (kind == GPU ? on_device : on_host);
    lacks |= (1 - ERROR_OF_FOOTPRINT) * stores[kind].need > stores[kind].free;
  }
  MPI_Allreduce(MPI_IN_PLACE, &lacks, 1, MPI_INT, MPI_LOR, ctx->comm);
  return lacks;
}

static whorl_status refuse(whorl_context *ctx, int kind, const store *s) {
  static const char *const place[KINDS] = {"its GPU", "its address space (ulimit -v)",
                                           "its job's limit (cgroup)", "its node"};
  static const char *const unit[KINDS] = {"GPUs like this one", "ranks under this limit", "such allocations",
                                          "nodes like this one"};
  const double total = s->need / s->ranks * ctx->ranks;
  const double enough = ceil((1 + ERROR_OF_FOOTPRINT) * total / fmax(s->free, 1));
  return wh_fail(
      ctx, WHORL_ERR_MEMORY,
      "too little memory: rank %d%s would need about %.3g GiB, and %s has %.3g GiB free. The run needs "
      "about %.3g GiB in all, for which %.0f %s would do; or use a lower order or fewer elements",
      ctx->rank, s->ranks > 1 ? ", with the ranks that share it," : "", s->need / GIB, place[kind],
      fmax(s->free, 0) / GIB, total / GIB, enough, unit[kind]);
}

/* The bytes of one field with each element's own nodes, on the fullest rank. */
static double field_bytes(const wh_case *c, const wh_mesh *mesh) {
  double bytes = mesh->count * pow(c->flow.order + 1, 3) * sizeof(double);
  MPI_Allreduce(MPI_IN_PLACE, &bytes, 1, MPI_DOUBLE, MPI_MAX, c->ctx->comm);
  return bytes;
}

/* Collective. OpenBLAS maps a buffer at its first use, and under ulimit -v tries again for ever if that
 * fails. So it is made to take the buffer now, while there is known to be room. */
static whorl_status start_blas(whorl_context *ctx) {
  enum { BUFFER_MIB = 129 };
  const double room = wh_room_in_address_space().bytes;
  whorl_status st = WHORL_OK;
  if (room < BUFFER_MIB << 20)
    st = wh_fail(
        ctx, WHORL_ERR_MEMORY,
        "too little memory: the address space (ulimit -v) of rank %d has %.3g GiB free, and BLAS alone takes %d MiB",
        ctx->rank, fmax(room, 0) / GIB, BUFFER_MIB);
  else if (isfinite(room))
    cblas_dsymv(CblasColMajor, CblasLower, 1, 1, (double[]){1}, 1, (double[]){1}, 1, 0, (double[]){0}, 1);
  return wh_agree(ctx, st);
}

/* The footprint takes up to some seconds to find, so a run that is far from any limit goes without. */
whorl_status wh_check_room(const wh_case *c, const whorl_check_options *options, const wh_mesh *mesh,
                           const wh_survey *survey) {
  whorl_context *ctx = c->ctx;
  const double field = field_bytes(c, mesh);
  const double to_write =
      (ctx->ranks > 1 ? 2 : 1) * (WH_FIRST_SCALAR + c->flow.scalar_count) * field + 3 * field;
  const double generous = (250 + 25 * c->flow.scalar_count + 100 * c->component_count) * field;
  WH_CHECK(start_blas(ctx));
  store stores[KINDS];
  find_stores(ctx, stores);
  if (!is_short(ctx, stores, generous, to_write)) return WHORL_OK;
  double on_device;
  /* The real set-up will say better what is wrong. */
  if (wh_find_footprint(c, options, mesh, survey, &on_device) != WHORL_OK) return WHORL_OK;
  if (!is_short(ctx, stores, on_device, to_write)) return WHORL_OK;
  int kind = 0;
  while (kind < KINDS && (1 - ERROR_OF_FOOTPRINT) * stores[kind].need <= stores[kind].free) kind++;
  return wh_agree(ctx, kind < KINDS ? refuse(ctx, kind, &stores[kind]) : WHORL_OK);
}

void wh_advise_on_memory(whorl_context *ctx) {
  wh_set_error(ctx,
               "%s\n  Use more %s, a lower order or fewer elements; `whorl check` tells what a case needs",
               whorl_last_error(ctx), ctx->backend == WHORL_BACKEND_CUDA ? "GPUs" : "nodes");
}
