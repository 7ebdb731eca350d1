/* Takes the elements of solid regions that do not conduct out of a draft, and deals the others to the ranks
 * anew. */
#include "mesh/draft.h"

#include <string.h>

enum { LEFT_OUT = -1 };

typedef struct {
  wh_element element;
  int64_t vertex[8], partner[6];
} parcel;

/* Leaves in each zone the number of its faces on solids, by which wh_settle_zones knows the dry ones. */
static void count_dry_faces(const wh_draft *draft) {
  const wh_mesh *mesh = draft->mesh;
  int64_t faces[WH_MAX_ZONES + 1] = {0};
  for (const wh_element *element = mesh->element; element < mesh->element + mesh->count; element++)
    for (int face = 0; face < 6 && !wh_keeps_region(draft, element->region); face++)
      if (element->zone[face] != WH_NO_ZONE) faces[element->zone[face]]++;
  MPI_Allreduce(MPI_IN_PLACE, faces, mesh->zone_count, MPI_INT64_T, MPI_SUM, mesh->ctx->comm);
  for (int32_t z = 0; z < mesh->zone_count; z++) mesh->zone[z].faces = faces[z];
}

static void number_kept(const wh_draft *draft, int64_t *new_id) {
  const wh_mesh *mesh = draft->mesh;
  int64_t own = 0, next;
  for (int32_t e = 0; e < mesh->count; e++) own += wh_keeps_region(draft, mesh->element[e].region);
  MPI_Scan(&own, &next, 1, MPI_INT64_T, MPI_SUM, mesh->ctx->comm);
  next -= own;
  for (int32_t e = 0; e < mesh->count; e++)
    new_id[e] = wh_keeps_region(draft, mesh->element[e].region) ? next++ : LEFT_OUT;
}

/* wh_name_faces has left no periodic pair with such a solid in it. */
static whorl_status renumber_partners(wh_draft *draft, const int64_t *new_id) {
  int64_t *partner = (int64_t *)draft->partner;
  const int32_t faces = 6 * draft->mesh->count;
  int32_t count = 0;
  for (int32_t f = 0; f < faces; f++) count += partner[f] != WH_NO_PARTNER;
  int64_t *old = wh_pool_host(&draft->scratch, count, sizeof *old, "periodic partners");
  int64_t *fetched = wh_pool_host(&draft->scratch, count, sizeof *fetched, "periodic partners");
  WH_CHECK(wh_agree(draft->ctx, draft->scratch.status));
  for (int32_t f = 0, i = 0; f < faces; f++)
    if (partner[f] != WH_NO_PARTNER) old[i++] = partner[f] / 6;
  WH_CHECK(wh_draft_fetch(draft, count, old, new_id, sizeof *new_id, fetched));
  for (int32_t f = 0, i = 0; f < faces; f++)
    if (partner[f] != WH_NO_PARTNER) partner[f] = 6 * fetched[i++] + partner[f] % 6;
  return WHORL_OK;
}

static whorl_status move_curves(wh_draft *draft, const int64_t *new_id, int64_t fluid) {
  wh_mesh *mesh = draft->mesh;
  int *to = wh_pool_host(&draft->scratch, mesh->curve_count, sizeof *to, "owners of curves");
  WH_CHECK(wh_agree(draft->ctx, draft->scratch.status));
  int32_t kept = 0;
  for (int32_t c = 0; c < mesh->curve_count; c++) {
    wh_curve curve = mesh->curve[c];
    curve.element = new_id[curve.element - draft->first];
    if (curve.element == LEFT_OUT) continue;
    to[kept] = wh_slice_owner(fluid, draft->ctx->ranks, curve.element);
    mesh->curve[kept++] = curve;
  }
  void *arrived;
  WH_CHECK(wh_draft_send(draft, kept, to, mesh->curve, sizeof *mesh->curve, &mesh->pool, &arrived));
  wh_pool_drop(&mesh->pool, mesh->curve);
  mesh->curve = arrived;
  mesh->curve_count = draft->route.received;
  return WHORL_OK;
}

static whorl_status move_elements(wh_draft *draft, const int64_t *new_id, int64_t fluid) {
  wh_mesh *mesh = draft->mesh;
  parcel *sent = wh_pool_host(&draft->scratch, mesh->count, sizeof *sent, "elements of the fluid");
  int *to = wh_pool_host(&draft->scratch, mesh->count, sizeof *to, "owners of elements");
  WH_CHECK(wh_agree(draft->ctx, draft->scratch.status));
  int32_t kept = 0;
  for (int32_t e = 0; e < mesh->count; e++) {
    if (new_id[e] == LEFT_OUT) continue;
    parcel *p = &sent[kept];
    p->element = mesh->element[e];
    p->element.id = p->element.entity[WH_INTERIOR] = new_id[e];
    memcpy(p->vertex, draft->vertex[e], sizeof p->vertex);
    memcpy(p->partner, draft->partner[e], sizeof p->partner);
    to[kept++] = wh_slice_owner(fluid, draft->ctx->ranks, new_id[e]);
  }
  wh_pool_drop(&mesh->pool, mesh->element);
  wh_pool_drop(&draft->pool, draft->vertex);
  wh_pool_drop(&draft->pool, draft->partner);
  void *arrived;
  WH_CHECK(wh_draft_send(draft, kept, to, sent, sizeof *sent, &draft->scratch, &arrived));
  wh_pool_drop(&draft->scratch, sent);
  WH_CHECK(wh_draft_start(draft, mesh->dimension, fluid));
  for (int32_t i = 0; i < mesh->count; i++) {
    const parcel *p = (const parcel *)arrived + i;
    const int64_t e = p->element.id - draft->first;
    mesh->element[e] = p->element;
    memcpy(draft->vertex[e], p->vertex, sizeof p->vertex);
    memcpy(draft->partner[e], p->partner, sizeof p->partner);
  }
  return WHORL_OK;
}

static bool is_dry(const wh_mesh *mesh, const int *remains, const char *id) {
  bool any = false;
  for (int32_t z = 0; z < mesh->zone_count; z++) {
    if (!wh_zone_is(&mesh->zone[z], id)) continue;
    if (remains[z]) return false;
    any |= mesh->zone[z].faces > 0;
  }
  return any;
}

/* Pairs of mesh.periodic that lie wholly on what is left out have nothing to join. */
static whorl_status drop_dry_pairs(wh_draft *draft) {
  wh_mesh *mesh = draft->mesh;
  const wh_mesh_source *given = draft->source;
  if (given->periodic_count == 0) return WHORL_OK;
  int remains[WH_MAX_ZONES + 1] = {0};
  for (int32_t f = 0; f < 6 * mesh->count; f++)
    if (mesh->element[f / 6].zone[f % 6] != WH_NO_ZONE) remains[mesh->element[f / 6].zone[f % 6]] = true;
  MPI_Allreduce(MPI_IN_PLACE, remains, mesh->zone_count, MPI_INT, MPI_MAX, draft->ctx->comm);
  wh_mesh_source *source = wh_pool_host(&mesh->pool, 1, sizeof *source, "periodic zones");
  const char *(*pair)[2] = wh_pool_host(&mesh->pool, given->periodic_count, sizeof *pair, "periodic zones");
  WH_CHECK(wh_agree(draft->ctx, mesh->pool.status));
  *source = *given;
  source->periodic = pair;
  source->periodic_count = 0;
  for (int32_t p = 0; p < given->periodic_count; p++)
    if (!is_dry(mesh, remains, given->periodic[p][0]) || !is_dry(mesh, remains, given->periodic[p][1]))
      memcpy((void *)pair[source->periodic_count++], (const void *)given->periodic[p], sizeof *pair);
  draft->source = source;
  return WHORL_OK;
}

whorl_status wh_leave_out_solids(wh_draft *draft) {
  wh_mesh *mesh = draft->mesh;
  int64_t fluid = mesh->entities[3] + mesh->left_out; /* the regions also count what the source skipped */
  for (int32_t r = 0; r < mesh->region_count; r++)
    if (!wh_keeps_region(draft, r)) fluid -= mesh->region[r].elements;
  if (fluid == mesh->entities[3]) return WHORL_OK;
  mesh->left_out += mesh->entities[3] - fluid;
  int64_t *new_id = wh_pool_host(&draft->scratch, mesh->count, sizeof *new_id, "ids of the fluid");
  WH_CHECK(wh_agree(draft->ctx, draft->scratch.status));
  count_dry_faces(draft);
  number_kept(draft, new_id);
  WH_CHECK(renumber_partners(draft, new_id));
  WH_CHECK(move_curves(draft, new_id, fluid));
  WH_CHECK(move_elements(draft, new_id, fluid));
  return drop_dry_pairs(draft);
}
