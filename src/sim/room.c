#include "sim/room.h"

#include "device/host_room.h"
#include "device/room.h"
#include "sim/components/particles.h"
#include <cblas.h>
#include <math.h>

static const double ERROR_OF_FOOTPRINT = 0.1, GIB = 0x1p30;

/* The first store that this rank clearly has too little of, or WH_STORES. */
static int find_shortage(const wh_store *stores) {
  int kind = 0;
  while (kind < WH_STORES && (1 - ERROR_OF_FOOTPRINT) * stores[kind].need <= stores[kind].free) kind++;
  return kind;
}

static whorl_status refuse(whorl_context *ctx, int kind, const wh_store *s) {
  static const char *const unit[WH_STORES] = {"GPUs like this one", "ranks under this limit",
                                              "such allocations", "nodes like this one"};
  const double total = s->need / s->ranks * ctx->ranks;
  const double enough = ceil((1 + ERROR_OF_FOOTPRINT) * total / fmax(s->free, 1));
  return wh_fail(
      ctx, WHORL_ERR_MEMORY,
      "too little memory: rank %d%s would need about %.3g GiB, and %s has %.3g GiB free. The run needs "
      "about %.3g GiB in all, for which %.0f %s would do; or use a lower order or fewer elements",
      ctx->rank, s->ranks > 1 ? ", with the ranks that share it," : "", s->need / GIB, s->name,
      fmax(s->free, 0) / GIB, total / GIB, enough, unit[kind]);
}

/* The bytes of one field with each element's own nodes, on the fullest rank. */
static double field_bytes(const wh_case *c, const wh_mesh *mesh) {
  double bytes = (mesh->whole ? mesh->whole : mesh)->count * pow(c->flow.order + 1, 3) * sizeof(double);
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
whorl_status wh_check_room(wh_case *c, const whorl_check_options *options, const wh_mesh *mesh,
                           const wh_survey *survey) {
  whorl_context *ctx = c->ctx;
  const double field = field_bytes(c, mesh);
  const double to_write =
      (ctx->ranks > 1 ? 2 : 1) * (WH_FIRST_SCALAR + c->flow.scalar_count) * field + 3 * field;
  const double generous = (250 + 25 * c->flow.scalar_count + 100 * c->component_count) * field /
                              (mesh->is_plane ? c->flow.order + 1 : 1) +
                          wh_particles_bytes(c);
  WH_CHECK(start_blas(ctx));
  wh_store stores[WH_STORES];
  wh_find_stores(ctx, generous, to_write, stores);
  int any = find_shortage(stores) < WH_STORES;
  MPI_Allreduce(MPI_IN_PLACE, &any, 1, MPI_INT, MPI_LOR, ctx->comm);
  /* If the footprint is not found, the real set-up will say better what is wrong. */
  if (!any || wh_find_least_footprint(c, options, mesh, survey, &c->flow.least_bytes) != WHORL_OK)
    return WHORL_OK;
  wh_store now[WH_STORES]; /* the models have left less free, which the run will use again */
  wh_find_stores(ctx, c->flow.least_bytes, to_write, now);
  for (int kind = 0; kind < WH_STORES; kind++) stores[kind].need = now[kind].need;
  const int kind = find_shortage(stores);
  return wh_agree(ctx, kind < WH_STORES ? refuse(ctx, kind, &stores[kind]) : WHORL_OK);
}

void wh_advise_on_memory(whorl_context *ctx) {
  wh_set_error(ctx,
               "%s\n  Use more %s, a lower order or fewer elements; `whorl check` tells what a case needs",
               whorl_last_error(ctx), ctx->backend == WHORL_BACKEND_CUDA ? "GPUs" : "nodes");
}
