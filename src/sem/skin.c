#include "sem/skin.h"

#include "sem/assemble.h"

static int lanes_of(const wh_space *space) { return wh_teams_for(space->pool.ctx, space->type, 2, 0).lanes; }

static int points_of(const wh_space *space) {
  const int nq = space->reference.nq;
  return nq * nq * wh_layers(space->mesh, nq);
}

wh_metrics_table wh_metrics_table_of(const wh_space *space) {
  return (wh_metrics_table){space->on_elements[space->type].geometry.metrics,
                            (int64_t)points_of(space) * lanes_of(space), wh_is_single(space),
                            space->mesh->is_plane};
}

wh_face_entry wh_face_entry_at(const wh_space *space, int32_t element, int face, int p) {
  const int nq = space->reference.nq, lanes = lanes_of(space), points = points_of(space);
  const int point = wh_face_node(nq, face, p, (int[3]){0}) % points;
  const double *weight = space->reference.weight;
  return (wh_face_entry){((int64_t)(element / lanes) * WH_METRICS * points + point) * lanes + element % lanes,
                         (face % 2 ? 1 : -1) * weight[p % nq] * weight[p / nq], face / 2};
}

/* Without entries it counts those of each node, in the place of the next. With them it moves each start on to
 * that. */
static void list_entries(const wh_space *space, const double *of_zone, int32_t *start, wh_face_entry *entry,
                         double *factor) {
  for (int32_t f = 0; f < 6 * space->mesh->count; f++) {
    const int32_t zone = space->mesh->element[f / 6].zone[f % 6];
    for (int p = 0; zone != WH_NO_ZONE && of_zone[zone] != 0 && p < space->reference.nq * space->reference.nq;
         p++) {
      const int32_t place = start[wh_listed_at(space, f / 6, f % 6, p) + !entry]++;
      if (!entry) continue;
      entry[place] = wh_face_entry_at(space, f / 6, f % 6, p);
      factor[place] = of_zone[zone];
    }
  }
}

static whorl_status upload(wh_pool *work, wh_pool *pool, const double *of_zone, wh_skin *skin) {
  const wh_space *space = skin->space;
  const int32_t listed = space->listed;
  int32_t *start = wh_pool_host(work, listed + 1, sizeof *start, "faces of nodes");
  WH_CHECK(work->status);
  list_entries(space, of_zone, start, NULL, NULL);
  for (int32_t n = 0; n < listed; n++) start[n + 1] += start[n];
  const int32_t count = start[listed];
  wh_face_entry *entry = wh_pool_host(work, count + 1, sizeof *entry, "faces of nodes");
  double *factor = wh_pool_host(work, count + 1, sizeof *factor, "faces of nodes");
  WH_CHECK(work->status);
  skin->args.start = wh_pool_upload(pool, start, listed + 1, sizeof *start, "faces of nodes");
  list_entries(space, of_zone, start, entry, factor);
  skin->args.entry = wh_pool_upload(pool, entry, count, sizeof *entry, "faces of nodes");
  skin->args.factor = wh_pool_upload(pool, factor, count, sizeof *factor, "faces of nodes");
  skin->args.y = wh_pool_device(pool, listed, 4 * sizeof(double), "areas of nodes");
  return pool->status;
}

whorl_status wh_skin_create(const wh_space *space, wh_pool *pool, const double *factor, wh_skin *skin) {
  *skin = (wh_skin){space, {.on = wh_sweep_over(space, space->listed), .table = wh_metrics_table_of(space)}};
  wh_pool work = {.ctx = pool->ctx};
  const whorl_status st = upload(&work, pool, factor, skin);
  wh_pool_free(&work);
  return wh_agree(pool->ctx, st);
}

void wh_skin_renew(const wh_skin *skin) {
  const wh_space *space = skin->space;
  const wh_nodes *nodes = &space->numbering.nodes;
  WH_SWEEP(space, WHORL_FLOAT64, skin, skin->args);
  if (!space->halo) return;
  const whorl_gs_data data = {.size = sizeof data,
                              .values = skin->args.y + (nodes->halo_start - nodes->list_start),
                              .stride = space->listed,
                              .fields = 4};
  wh_stream_note(space->stream, whorl_gs_apply(space->halo, space->stream, &data));
}
