/* The table of zones, which every rank holds. */
#include "mesh/draft.h"

#include "base/plain_text.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool is_label(const char *id, long *label) {
  char *end;
  *label = strtol(id, &end, 10);
  return *id && !*end;
}

wh_closeness wh_name_fit(int32_t label, const char *name, const char *id) {
  long number;
  const bool numeric = is_label(id, &number);
  if (numeric && number == label) return WH_FITS_LABEL;
  if (!*id || strcmp(id, name) != 0) return WH_NO_FIT;
  return numeric ? WH_FITS_LOOSELY : WH_FITS_NAME;
}

wh_closeness wh_zone_fit(const wh_zone *zone, const char *id) {
  const wh_closeness fit = wh_name_fit(zone->label, zone->name, id);
  return fit == WH_NO_FIT && *id && strcmp(id, zone->code) == 0 ? WH_FITS_LOOSELY : fit;
}

bool wh_has_condition(const wh_mesh_source *source, const wh_zone *zone) {
  for (int32_t p = 0; p < source->pick_count; p++)
    if (source->pick[p].condition >= 0 && wh_zone_is(zone, source->pick[p].id)) return true;
  return false;
}

wh_zone_text wh_describe_zones(const wh_zone *zone, int32_t count) {
  wh_zone_text list = {"none"};
  size_t used = 0;
  for (int32_t z = 0; z < count && used < sizeof list.text; z++)
    used += snprintf(list.text + used, sizeof list.text - used, *zone[z].name ? "%s%d (\"%s\")" : "%s%d%s",
                     z ? ", " : "", zone[z].label, zone[z].name);
  return list;
}

int32_t wh_draft_zone(wh_draft *draft, int32_t label, const char *name) {
  wh_mesh *mesh = draft->mesh;
  wh_zone zone = {.label = label, .unrecorded = label == 0 && !*name};
  snprintf(zone.name, sizeof zone.name, "%s", name);
  wh_make_plain_text(zone.name);
  for (int32_t z = 0; z < mesh->zone_count; z++)
    if (mesh->zone[z].label == label && strcmp(mesh->zone[z].name, zone.name) == 0) return z;
  mesh->zone[mesh->zone_count] = zone;
  return mesh->zone_count++;
}

whorl_status wh_draft_new_zone(wh_draft *draft, int32_t label, const char *name, int32_t *zone) {
  if (draft->mesh->zone_count >= WH_MAX_ZONES)
    return wh_fail(draft->ctx, WHORL_ERR_INPUT, "there are more than %d boundary zones", WH_MAX_ZONES);
  *zone = wh_draft_zone(draft, label, name);
  return WHORL_OK;
}

int32_t wh_draft_free_label(const wh_draft *draft) {
  int32_t largest = 0;
  for (int32_t z = 0; z < draft->mesh->zone_count; z++)
    if (draft->mesh->zone[z].label > largest) largest = draft->mesh->zone[z].label;
  return largest + (largest < INT32_MAX);
}

/* The place of `code` in the list, to which it is added if new; WH_MAX_ZONES if there is no room. */
static int enlist(int64_t *codes, int *count, int64_t code) {
  int at = 0;
  while (at < *count && codes[at] != code) at++;
  if (at == *count && at < WH_MAX_ZONES) codes[(*count)++] = code;
  return at;
}

whorl_status wh_draft_list_codes(wh_draft *draft, int32_t count, wh_side *sides, int64_t codes[WH_MAX_ZONES],
                                 int *code_count) {
  whorl_context *ctx = draft->ctx;
  int64_t own[WH_MAX_ZONES];
  int own_count = 0, longest;
  bool full = false;
  for (int i = 0; i < WH_MAX_ZONES; i++) own[i] = WH_NO_ZONE;
  for (int32_t i = 0; i < count; i++)
    if (sides[i].zone != WH_NO_ZONE) full |= enlist(own, &own_count, sides[i].zone) == WH_MAX_ZONES;
  MPI_Allreduce(&own_count, &longest, 1, MPI_INT, MPI_MAX, ctx->comm);
  int64_t *all = wh_pool_host(&draft->scratch, ctx->ranks, (longest + 1) * sizeof *all, "zone codes");
  WH_CHECK(wh_agree(ctx, draft->scratch.status));
  MPI_Allgather(own, longest, MPI_INT64_T, all, longest, MPI_INT64_T, ctx->comm);
  *code_count = 0;
  for (size_t i = 0; i < (size_t)ctx->ranks * longest; i++)
    if (all[i] != WH_NO_ZONE) full |= enlist(codes, code_count, all[i]) == WH_MAX_ZONES;
  for (int32_t i = 0; i < count; i++)
    if (sides[i].zone != WH_NO_ZONE) sides[i].zone = enlist(codes, code_count, sides[i].zone);
  return wh_agree(ctx,
                  full ? wh_fail(ctx, WHORL_ERR_INPUT, "there are more than %d boundary zones", WH_MAX_ZONES)
                       : WHORL_OK);
}

/* Leaves exactly the boundary faces in zones, and counts this rank's. */
static void count_faces(wh_draft *draft, int64_t *faces) {
  const wh_mesh *mesh = draft->mesh;
  const int32_t unlabelled = wh_draft_zone(draft, 0, "");
  for (int32_t e = 0; e < mesh->count; e++)
    for (int face = 0; face < 6; face++) {
      int32_t *zone = &mesh->element[e].zone[face];
      if (draft->neighbour[e][face] >= 0) {
        *zone = WH_NO_ZONE;
        continue;
      }
      if (*zone == WH_NO_ZONE) *zone = unlabelled;
      faces[*zone]++;
    }
}

/* Among equal labels, those without a name come first, and then those that wh_mesh_checksum counts with them.
 */
static int precedence(const wh_zone *zone) {
  return !*zone->name ? 0 : zone->unrecorded && zone->on_solid ? 1 : 2;
}

static bool comes_before(const wh_zone *a, const wh_zone *b) {
  if (a->label != b->label) return a->label < b->label;
  return precedence(a) != precedence(b) ? precedence(a) < precedence(b) : strcmp(a->name, b->name) < 0;
}

/* Sorts the zones, and drops the empty ones. Those that had faces only on solids go to the end. */
whorl_status wh_settle_zones(wh_draft *draft) {
  wh_mesh *mesh = draft->mesh;
  int64_t faces[WH_MAX_ZONES + 1] = {0};
  int32_t place[WH_MAX_ZONES + 1] = {0}, kept = 0;
  count_faces(draft, faces);
  MPI_Allreduce(MPI_IN_PLACE, faces, mesh->zone_count, MPI_INT64_T, MPI_SUM, draft->ctx->comm);
  wh_zone *sorted = wh_pool_host(&mesh->pool, mesh->zone_count, sizeof *sorted, "mesh zones");
  WH_CHECK(wh_agree(draft->ctx, mesh->pool.status));
  for (int32_t z = 0; z < mesh->zone_count; z++) {
    if (faces[z] == 0) continue;
    for (int32_t other = 0; other < mesh->zone_count; other++)
      place[z] += faces[other] > 0 && comes_before(&mesh->zone[other], &mesh->zone[z]);
    sorted[place[z]] = mesh->zone[z];
    sorted[place[z]].faces = faces[z];
    kept++;
  }
  for (int32_t z = 0; z < mesh->zone_count; z++)
    if (faces[z] == 0 && mesh->zone[z].faces > 0) sorted[kept + mesh->dry_zones++] = mesh->zone[z];
  wh_pool_drop(&mesh->pool, mesh->zone);
  mesh->zone = sorted;
  mesh->zone_count = kept;
  for (int32_t e = 0; e < mesh->count; e++)
    for (int32_t *zone = mesh->element[e].zone; zone < mesh->element[e].zone + 6; zone++)
      if (*zone != WH_NO_ZONE) *zone = place[*zone];
  return WHORL_OK;
}
