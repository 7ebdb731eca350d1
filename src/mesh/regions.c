/* The table of regions, which every rank holds, and the choice of the solid ones. */
#include "mesh/naming.h"

#include "base/plain_text.h"
#include "mesh/geometry.h"
#include <stdio.h>
#include <string.h>

bool wh_is_listed_solid(const wh_mesh_source *source, int32_t label, const char *name) {
  for (int32_t s = 0; s < source->solid_count; s++)
    if (wh_name_fit(label, name, source->solid[s]) != WH_NO_FIT) return true;
  return false;
}

int32_t wh_draft_region(wh_draft *draft, int32_t label, const char *name, bool solid) {
  wh_mesh *mesh = draft->mesh;
  wh_region region = {.label = label};
  snprintf(region.name, sizeof region.name, "%s", name);
  wh_make_plain_text(region.name);
  region.solid = solid || wh_is_listed_solid(draft->source, label, region.name);
  for (int32_t r = 0; r < mesh->region_count; r++) {
    const wh_region *old = &mesh->region[r];
    if (old->label == label && old->solid == region.solid && strcmp(old->name, region.name) == 0) return r;
  }
  mesh->region[mesh->region_count] = region;
  return mesh->region_count++;
}

enum { FLUID = 1, LEFT_OUT = 2, CONDUCTING = 4 };

static int kind_of(const wh_region *region) {
  return region->conducts ? CONDUCTING : region->solid ? LEFT_OUT : FLUID;
}

static wh_region_text describe(const wh_mesh *mesh, int kinds) {
  wh_region_text list = {"none"};
  size_t used = 0;
  for (const wh_region *r = mesh->region; r < mesh->region + mesh->region_count && used < sizeof list.text;
       r++)
    if (kind_of(r) & kinds && (r->label || mesh->region_count > 1))
      used += snprintf(list.text + used, sizeof list.text - used, *r->name ? "%s%d (\"%s\")" : "%s%d%s",
                       used ? ", " : "", r->label, r->name);
  return list;
}

wh_region_text wh_describe_regions(const wh_mesh *mesh, bool fluid, bool solid) {
  return describe(mesh, fluid * FLUID | solid * (LEFT_OUT | CONDUCTING));
}

void wh_log_regions(const wh_mesh *mesh) {
  int count[CONDUCTING + 1] = {0};
  for (int32_t r = 0; r < mesh->region_count; r++) count[kind_of(&mesh->region[r])]++;
  const long long left_out = (mesh->whole ? mesh->whole : mesh)->left_out,
                  kept = mesh->whole ? mesh->whole->entities[3] - mesh->entities[3] : 0;
  if (kept > 0)
    wh_info(mesh->ctx, "heat is conducted in %lld solid element%s: region%s %s", kept, kept > 1 ? "s" : "",
            count[CONDUCTING] > 1 ? "s" : "", describe(mesh, CONDUCTING).text);
  if (left_out > 0)
    wh_info(mesh->ctx, "%lld solid element%s left out, and no heat is conducted there: region%s %s", left_out,
            left_out > 1 ? "s are" : " is", count[LEFT_OUT] > 1 ? "s" : "", describe(mesh, LEFT_OUT).text);
  if (count[FLUID] > 1)
    wh_info(mesh->ctx, "the regions %s all run as fluid; mesh.solid names those without flow",
            describe(mesh, FLUID).text);
}

/* That of a region with this name, or else a new one. */
static int32_t label_for(const wh_mesh *mesh, const char *name) {
  int32_t largest = 0;
  for (const wh_region *r = mesh->region; r < mesh->region + mesh->region_count; r++) {
    if (strcmp(r->name, name) == 0) return r->label;
    if (r->label > largest) largest = r->label;
  }
  return largest + (largest < INT32_MAX);
}

/* A solid element stays one under its new name. */
static whorl_status name_elements(wh_draft *draft) {
  wh_mesh *mesh = draft->mesh;
  wh_namings list = {.key = "mesh.regions",
                     .things = "element",
                     .count = draft->source->region_count,
                     .naming = draft->source->region};
  int32_t region[WH_MAX_ZONES][2]; /* [naming][solid] */
  for (int32_t n = 0; n < list.count; n++)
    for (int solid = 0; solid < 2; solid++)
      region[n][solid] =
          wh_draft_region(draft, label_for(mesh, list.naming[n].name), list.naming[n].name, solid);
  wh_sort_curves(mesh);
  whorl_status st = WHORL_OK;
  for (int32_t e = 0, n; e < mesh->count && st == WHORL_OK; e++) {
    int32_t *own = &mesh->element[e].region;
    st = wh_find_name(mesh, &list, e, WH_INTERIOR, &n);
    if (n != WH_UNNAMED) *own = region[n][mesh->region[*own].solid];
  }
  return wh_require_all_met(draft->ctx, &list, st);
}

static bool comes_before(const wh_region *a, const wh_region *b) {
  return a->label != b->label ? a->label < b->label : a->solid != b->solid ? b->solid : a < b;
}

/* Counts their elements, sorts them, and drops the empty ones. */
static whorl_status settle_regions(wh_draft *draft) {
  wh_mesh *mesh = draft->mesh;
  const int32_t count = mesh->region_count;
  int64_t *elements = wh_pool_host(&draft->scratch, count, sizeof *elements, "sizes of regions");
  int32_t *place = wh_pool_host(&draft->scratch, count, sizeof *place, "order of regions");
  wh_region *sorted = wh_pool_host(&mesh->pool, count, sizeof *sorted, "mesh regions");
  WH_CHECK(wh_agree(draft->ctx, mesh->pool.status ? mesh->pool.status : draft->scratch.status));
  for (int32_t e = 0; e < mesh->count; e++) elements[mesh->element[e].region]++;
  MPI_Allreduce(MPI_IN_PLACE, elements, count, MPI_INT64_T, MPI_SUM, draft->ctx->comm);
  for (int32_t r = 0; r < count; r++) elements[r] += mesh->region[r].elements; /* that the source skipped */
  mesh->region_count = 0;
  for (int32_t r = 0; r < count; r++) {
    if (elements[r] == 0) continue;
    for (int32_t other = 0; other < count; other++)
      place[r] += elements[other] > 0 && comes_before(&mesh->region[other], &mesh->region[r]);
    sorted[place[r]] = mesh->region[r];
    sorted[place[r]].elements = elements[r];
    mesh->region_count++;
  }
  wh_pool_drop(&mesh->pool, mesh->region);
  mesh->region = sorted;
  for (int32_t e = 0; e < mesh->count; e++) mesh->element[e].region = place[mesh->element[e].region];
  return WHORL_OK;
}

/* The first entry of mesh.solid that names no region, or NULL. */
static const char *unknown_solid(const wh_draft *draft) {
  const wh_mesh *mesh = draft->mesh;
  for (int32_t s = 0; s < draft->source->solid_count; s++) {
    bool known = false;
    for (const wh_region *r = mesh->region; r < mesh->region + mesh->region_count; r++)
      known |= wh_name_fit(r->label, r->name, draft->source->solid[s]) != WH_NO_FIT;
    if (!known) return draft->source->solid[s];
  }
  return NULL;
}

whorl_status wh_choose_regions(wh_draft *draft) {
  const wh_mesh *mesh = draft->mesh;
  if (draft->source->region_count > 0) WH_CHECK(name_elements(draft));
  const char *unknown = unknown_solid(draft);
  WH_CHECK(settle_regions(draft));
  if (unknown)
    return wh_fail(draft->ctx, WHORL_ERR_INPUT, "mesh.solid: the mesh has no region \"%.80s\"; it has: %s",
                   unknown, wh_describe_regions(mesh, true, true).text);
  for (int32_t r = 0; draft->fluid && r < mesh->region_count && r < draft->fluid->region_count; r++)
    mesh->region[r].conducts = draft->fluid->region[r].conducts;
  for (int32_t r = 0; r < mesh->region_count; r++)
    if (!mesh->region[r].solid) return WHORL_OK;
  return wh_fail(draft->ctx, WHORL_ERR_INPUT, "mesh.solid: every element is solid, which leaves no fluid");
}
