/* Finds the boundary of the fluid before periodic zones are joined, and gives each of its faces a zone: that
 * of mesh.zones, or else the file's, or else that of the solid behind it, or else the one without a label. */
#include "mesh/naming.h"

#include "mesh/geometry.h"
#include "mesh/match.h"
#include <string.h>

static void list_face_keys(const wh_draft *draft, int64_t (*key)[4]) {
  for (int32_t f = 0; f < 6 * draft->mesh->count; f++)
    for (int c = 0; c < 4; c++) {
      const int64_t vertex = draft->vertex[f / 6][wh_face_corner(f % 6, c)];
      int at = c;
      for (; at > 0 && key[f][at - 1] > vertex; at--) key[f][at] = key[f][at - 1];
      key[f][at] = vertex;
    }
}

whorl_status wh_look_behind_faces(wh_draft *draft, int32_t (**region)[6]) {
  const wh_mesh *mesh = draft->mesh;
  const int32_t faces = 6 * mesh->count;
  int64_t(*key)[4] = wh_pool_host(&draft->scratch, faces, sizeof *key, "face keys");
  *region = wh_pool_host(&draft->scratch, mesh->count, sizeof **region, "regions behind faces");
  WH_CHECK(wh_agree(draft->ctx, draft->scratch.status));
  list_face_keys(draft, key);
  wh_match same;
  whorl_status st;
  WH_TRY(wh_match_create(draft->ctx, faces, 4, (int64_t *)key, &same));
  int64_t(*sum)[2] = (int64_t(*)[2])key; /* of the elements, and of their regions */
  for (int32_t f = 0; f < faces; f++) {
    sum[f][0] = 1;
    sum[f][1] = mesh->element[f / 6].region;
  }
  WH_TRY(wh_match_reduce(&same, WH_MATCH_SUM, 2, (int64_t *)sum));
  for (int32_t f = 0; f < faces; f++) {
    const int32_t own = mesh->element[f / 6].region; /* wh_number_entities refuses more than two */
    (*region)[f / 6][f % 6] = sum[f][0] == 1 ? WH_NO_REGION : sum[f][0] == 2 ? (int32_t)sum[f][1] - own : own;
  }
done:
  wh_match_free(&same);
  wh_pool_drop(&draft->scratch, key);
  return st;
}

/* Face f of this rank is face f % 6 of its element f / 6. */
typedef struct {
  wh_draft *draft;
  const wh_mesh *mesh;
  int32_t faces;
  int64_t *partner;
  int32_t *behind; /* a region, or WH_NO_REGION */
  int64_t *parted; /* of a `whole`: the partners as they were before solids lost theirs */
} boundary;

static int32_t *zone_of(const boundary *b, int32_t f) { return &b->mesh->element[f / 6].zone[f % 6]; }

static bool is_solid(const wh_mesh *mesh, int32_t region) {
  return region != WH_NO_REGION && mesh->region[region].solid;
}

static bool is_wet(const boundary *b, int32_t f) {
  return !is_solid(b->mesh, b->mesh->element[f / 6].region);
}

static bool faces_solid(const boundary *b, int32_t f) {
  return is_wet(b, f) && is_solid(b->mesh, b->behind[f]);
}

static bool is_inner(const boundary *b, int32_t f) {
  return is_wet(b, f) && b->behind[f] != WH_NO_REGION && !is_solid(b->mesh, b->behind[f]);
}

/* Of a solid that conducts, to one that does not. */
static bool ends_whole(const boundary *b, int32_t f) {
  return b->mesh->region[b->mesh->element[f / 6].region].conducts && b->behind[f] != WH_NO_REGION &&
         !wh_keeps_region(b->draft, b->behind[f]);
}

/* A periodic pair with a solid in it becomes a face like any other between the two regions. */
static whorl_status part_periodic_solids(const boundary *b) {
  wh_draft *draft = b->draft;
  int32_t count = 0;
  for (int32_t f = 0; f < b->faces; f++) count += b->partner[f] != WH_NO_PARTNER;
  int32_t *own = wh_pool_host(&draft->scratch, b->mesh->count, sizeof *own, "regions of elements");
  int32_t *region = wh_pool_host(&draft->scratch, count, sizeof *region, "regions of partners");
  int64_t *id = wh_pool_host(&draft->scratch, count, sizeof *id, "periodic partners");
  WH_CHECK(wh_agree(draft->ctx, draft->scratch.status));
  for (int32_t e = 0; e < b->mesh->count; e++) own[e] = b->mesh->element[e].region;
  for (int32_t f = 0, i = 0; f < b->faces; f++)
    if (b->partner[f] != WH_NO_PARTNER) id[i++] = b->partner[f] / 6;
  WH_CHECK(wh_draft_fetch(draft, count, id, own, sizeof *own, region));
  for (int32_t f = 0, i = 0; f < b->faces; f++) {
    if (b->partner[f] == WH_NO_PARTNER) continue;
    const int32_t other = region[i++];
    if (is_wet(b, f) && !is_solid(b->mesh, other)) continue;
    if (b->parted) b->parted[f] = b->partner[f];
    b->behind[f] = other;
    b->partner[f] = WH_NO_PARTNER;
    *zone_of(b, f) = WH_NO_ZONE;
  }
  return WHORL_OK;
}

/* Applies the draft's wh_inner_faces. */
static void settle_inner_faces(const boundary *b) {
  const wh_draft *draft = b->draft;
  int has[WH_MAX_ZONES + 1][2] = {{0}}; /* [zone][inner] */
  bool dropped[WH_MAX_ZONES + 1];
  for (int32_t f = 0; f < b->faces; f++)
    if (*zone_of(b, f) != WH_NO_ZONE && is_wet(b, f) && b->partner[f] == WH_NO_PARTNER)
      has[*zone_of(b, f)][is_inner(b, f)] = true;
  MPI_Allreduce(MPI_IN_PLACE, has, 2 * b->mesh->zone_count, MPI_INT, MPI_MAX, draft->ctx->comm);
  const wh_zone *doubted = NULL;
  for (int32_t z = 0; z < b->mesh->zone_count; z++) {
    const wh_zone *zone = &b->mesh->zone[z];
    const bool doubt =
        draft->inner[z] == WH_INNER_DOUBTED && (has[z][0] || !wh_has_condition(draft->source, zone));
    dropped[z] = doubt || draft->inner[z] == WH_INNER_IGNORED;
    if (doubt && has[z][1] && (!doubted || zone->label < doubted->label)) doubted = zone;
  }
  for (int32_t f = 0; f < b->faces; f++)
    if (*zone_of(b, f) != WH_NO_ZONE && dropped[*zone_of(b, f)] && is_inner(b, f))
      *zone_of(b, f) = WH_NO_ZONE;
  if (doubted)
    wh_warn(
        draft->ctx,
        "in the mesh, physical group %d (\"%s\") has faces that are not on the boundary; they are ignored",
        doubted->label, doubted->name);
}

/* Each solid region has a zone of its name. */
static whorl_status fill_gaps(const boundary *b) {
  wh_draft *draft = b->draft;
  const int32_t unlabelled = wh_draft_zone(draft, 0, "");
  int32_t *wall = wh_pool_host(&draft->scratch, b->mesh->region_count, sizeof *wall, "zones of solids");
  WH_CHECK(wh_agree(draft->ctx, draft->scratch.status));
  for (int32_t r = 0; r < b->mesh->region_count; r++) {
    if (!b->mesh->region[r].solid) continue;
    const bool own = draft->has_own_solids && strcmp(b->mesh->region[r].name, "solid") == 0;
    WH_CHECK(
        wh_draft_new_zone(draft, own ? 0 : wh_draft_free_label(draft), b->mesh->region[r].name, &wall[r]));
    b->mesh->zone[wall[r]].unrecorded = own;
  }
  for (int32_t f = 0; f < b->faces; f++) {
    int32_t *zone = zone_of(b, f);
    if (b->partner[f] != WH_NO_PARTNER || *zone != WH_NO_ZONE) continue;
    if (b->behind[f] == WH_NO_REGION) *zone = unlabelled;
    if (faces_solid(b, f) || ends_whole(b, f)) *zone = wall[b->behind[f]];
  }
  return WHORL_OK;
}

/* What the faces of the fluid that get one name were before. The largest of each is kept. */
typedef struct {
  int label, label_negated, unrecorded;
} origin;

/* The faces join a zone that has this name. A new one keeps their label if they have only one. */
static whorl_status zone_for(wh_draft *draft, const char *name, origin from, int32_t *zone) {
  wh_mesh *mesh = draft->mesh;
  *zone = 0;
  while (*zone < mesh->zone_count && strcmp(mesh->zone[*zone].name, name) != 0) ++*zone;
  if (*zone == mesh->zone_count)
    WH_CHECK(wh_draft_new_zone(
        draft, from.label == -from.label_negated ? from.label : wh_draft_free_label(draft), name, zone));
  mesh->zone[*zone].unrecorded |= from.unrecorded;
  return WHORL_OK;
}

static whorl_status apply_namings(const boundary *b) {
  wh_draft *draft = b->draft;
  wh_namings list = {.key = "mesh.zones",
                     .things = "boundary face",
                     .count = draft->source->zone_count,
                     .naming = draft->source->zone};
  int32_t *named = wh_pool_host(&draft->scratch, b->faces, sizeof *named, "names of faces"),
          zone[WH_MAX_ZONES];
  origin from[WH_MAX_ZONES];
  for (int32_t n = 0; n < list.count; n++) from[n] = (origin){.label = -1, .label_negated = -INT32_MAX};
  wh_sort_curves(draft->mesh);
  whorl_status st = draft->scratch.status;
  for (int32_t f = 0; f < b->faces && st == WHORL_OK; f++) {
    named[f] = WH_UNNAMED;
    if (*zone_of(b, f) == WH_NO_ZONE || b->partner[f] != WH_NO_PARTNER) continue;
    st = wh_find_name(b->mesh, &list, f / 6, wh_face_part(f % 6), &named[f]);
    if (named[f] == WH_UNNAMED || !is_wet(b, f)) continue;
    const wh_zone *old = &b->mesh->zone[*zone_of(b, f)];
    origin *o = &from[named[f]];
    if (old->label > o->label) o->label = old->label;
    if (-old->label > o->label_negated) o->label_negated = -old->label;
    o->unrecorded |= old->unrecorded;
  }
  WH_CHECK(wh_require_all_met(draft->ctx, &list, st));
  MPI_Allreduce(MPI_IN_PLACE, from, 3 * list.count, MPI_INT, MPI_MAX, draft->ctx->comm);
  for (int32_t n = 0; n < list.count; n++) WH_CHECK(zone_for(draft, list.naming[n].name, from[n], &zone[n]));
  for (int32_t f = 0; f < b->faces; f++)
    if (named[f] != WH_UNNAMED) *zone_of(b, f) = zone[named[f]];
  return WHORL_OK;
}

static void mark_zones_on_solids(const boundary *b) {
  int has[WH_MAX_ZONES + 1][2] = {{0}}; /* [zone][a solid is behind] */
  for (int32_t f = 0; f < b->faces; f++)
    if (*zone_of(b, f) != WH_NO_ZONE && is_wet(b, f) && b->partner[f] == WH_NO_PARTNER)
      has[*zone_of(b, f)][faces_solid(b, f)] = true;
  MPI_Allreduce(MPI_IN_PLACE, has, 2 * b->mesh->zone_count, MPI_INT, MPI_MAX, b->mesh->ctx->comm);
  for (int32_t z = 0; z < b->mesh->zone_count; z++) b->mesh->zone[z].on_solid = has[z][1] && !has[z][0];
}

/* A `whole` has been named as the fluid's mesh was, so that the labels agree. Now its solids join up. */
static void join_solids(const boundary *b) {
  for (int32_t f = 0; f < b->faces; f++) {
    if (is_inner(b, f) || !wh_keeps_region(b->draft, b->mesh->element[f / 6].region) ||
        !wh_keeps_region(b->draft, b->behind[f]))
      continue;
    *zone_of(b, f) = WH_NO_ZONE;
    b->partner[f] = b->parted[f];
  }
}

whorl_status wh_name_faces(wh_draft *draft) {
  const wh_mesh *mesh = draft->mesh;
  bool solids = false, needed = draft->source->zone_count > 0 || draft->source->periodic_count > 0;
  for (int32_t r = 0; r < mesh->region_count; r++) solids |= mesh->region[r].solid && mesh->left_out == 0;
  for (int32_t z = 0; z < mesh->zone_count; z++) needed |= draft->inner[z] != WH_INNER_WALLS;
  if (!needed && !solids) return WHORL_OK; /* wh_settle_zones does what is left */
  int32_t(*behind)[6];
  WH_CHECK(wh_look_behind_faces(draft, &behind));
  boundary b = {.draft = draft,
                .mesh = mesh,
                .faces = 6 * mesh->count,
                .partner = (int64_t *)draft->partner,
                .behind = (int32_t *)behind};
  if (draft->fluid) b.parted = wh_pool_host(&draft->scratch, b.faces, sizeof *b.parted, "periodic faces");
  WH_CHECK(wh_agree(draft->ctx, draft->scratch.status));
  for (int32_t f = 0; b.parted && f < b.faces; f++) b.parted[f] = WH_NO_PARTNER;
  if (solids) WH_CHECK(part_periodic_solids(&b));
  settle_inner_faces(&b);
  WH_CHECK(fill_gaps(&b));
  if (draft->source->zone_count > 0) WH_CHECK(apply_namings(&b));
  mark_zones_on_solids(&b);
  if (b.parted) join_solids(&b);
  return WHORL_OK;
}
