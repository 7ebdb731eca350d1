#include "mesh/whole.h"

#include "mesh/draft.h"
#include "mesh/match.h"
#include <stdlib.h>
#include <string.h>

static int by_key(const void *left, const void *right) {
  const uint64_t a = ((const wh_ranking *)left)->key, b = ((const wh_ranking *)right)->key;
  return (a > b) - (a < b);
}

/* NULL if the pool fails. */
static wh_ranking *list_fluid(const wh_mesh *mesh, wh_pool *pool, int32_t *count) {
  wh_ranking *list = wh_pool_host(pool, mesh->count + 1, sizeof *list, "elements of the fluid");
  *count = 0;
  for (int32_t e = 0; list && e < mesh->count; e++)
    if (!wh_is_solid(mesh, e)) list[(*count)++] = (wh_ranking){(uint64_t)mesh->element[e].id, e};
  if (list) qsort(list, *count, sizeof *list, by_key);
  return list;
}

/* The ids of both keep the order of the file. */
static whorl_status find_counterparts(wh_mesh *fluid, wh_pool *scratch) {
  int32_t count[2];
  const wh_ranking *own = list_fluid(fluid, scratch, &count[0]),
                   *other = list_fluid(fluid->whole, scratch, &count[1]);
  fluid->in_whole =
      wh_pool_host(&fluid->pool, fluid->count, sizeof *fluid->in_whole, "elements of the fluid");
  WH_CHECK(scratch->status ? scratch->status : fluid->pool.status);
  if (count[0] != count[1])
    return wh_fail(fluid->ctx, WHORL_ERR_INPUT, "the file has changed as it was read");
  for (int32_t i = 0; i < count[0]; i++) {
    fluid->in_whole[own[i].element] = other[i].element;
    fluid->element[own[i].element].file_id = (int64_t)other[i].key;
  }
  fluid->left_out = fluid->whole->entities[3] - fluid->entities[3];
  return WHORL_OK;
}

static whorl_status copy_whole(wh_mesh *fluid) {
  const wh_mesh *whole = fluid->whole;
  wh_pool pool = {.ctx = fluid->ctx};
  wh_mesh *parted = fluid->parted = wh_pool_host(&pool, 1, sizeof *parted, "mesh");
  if (!parted) return pool.status;
  *parted = *whole; /* it borrows all that it does not change */
  parted->element = wh_pool_host(&pool, whole->count, sizeof *parted->element, "mesh elements");
  parted->zone = wh_pool_host(&pool, whole->zone_count + whole->dry_zones + fluid->zone_count,
                              sizeof *parted->zone, "mesh zones");
  parted->pool = pool;
  parted->frames = 0;
  WH_CHECK(pool.status);
  for (int32_t e = 0; e < whole->count; e++) parted->element[e] = whole->element[e];
  for (int32_t z = 0; z < whole->zone_count; z++) parted->zone[z] = whole->zone[z];
  for (int32_t e = 0; e < fluid->count; e++) {
    wh_element *element = &parted->element[fluid->in_whole[e]];
    memcpy(element->entity, fluid->element[e].entity, sizeof element->entity);
    memcpy(element->orientation, fluid->element[e].orientation, sizeof element->orientation);
    memcpy(element->frame, fluid->element[e].frame, sizeof element->frame);
    element->entity[WH_INTERIOR] = element->id;
  }
  return WHORL_OK;
}

static int32_t *zone_in_parted(const wh_mesh *fluid, int32_t f) {
  return &fluid->parted->element[fluid->in_whole[f / 6]].zone[f % 6];
}

static void add_interfaces(const wh_mesh *fluid) {
  wh_mesh *parted = fluid->parted;
  int64_t faces[WH_MAX_ZONES + 1] = {0};
  int32_t place[WH_MAX_ZONES + 1];
  for (int32_t f = 0; f < 6 * fluid->count; f++) {
    const int32_t zone = fluid->element[f / 6].zone[f % 6];
    if (zone != WH_NO_ZONE && *zone_in_parted(fluid, f) == WH_NO_ZONE) faces[zone]++;
  }
  MPI_Allreduce(MPI_IN_PLACE, faces, fluid->zone_count, MPI_INT64_T, MPI_SUM, fluid->ctx->comm);
  for (int32_t z = 0; z < fluid->zone_count; z++) {
    place[z] = parted->zone_count;
    if (faces[z] == 0) continue;
    parted->zone[place[z]] = fluid->zone[z];
    parted->zone[parted->zone_count++].faces = faces[z];
  }
  for (int32_t z = 0; z < parted->dry_zones; z++)
    parted->zone[parted->zone_count + z] = fluid->whole->zone[fluid->whole->zone_count + z];
  for (int32_t f = 0; f < 6 * fluid->count; f++) {
    const int32_t zone = fluid->element[f / 6].zone[f % 6];
    if (zone != WH_NO_ZONE && *zone_in_parted(fluid, f) == WH_NO_ZONE)
      *zone_in_parted(fluid, f) = place[zone];
  }
}

static void mark_wet_zones(const wh_mesh *fluid) {
  wh_mesh *parted = fluid->parted;
  int is_wet[2 * (WH_MAX_ZONES + 1)] = {0};
  for (int32_t f = 0; f < 6 * fluid->count; f++)
    if (*zone_in_parted(fluid, f) != WH_NO_ZONE) is_wet[*zone_in_parted(fluid, f)] = true;
  MPI_Allreduce(MPI_IN_PLACE, is_wet, parted->zone_count, MPI_INT, MPI_MAX, fluid->ctx->comm);
  for (int32_t z = 0; z < parted->zone_count; z++) parted->zone[z].is_wet = is_wet[z];
}

/* An entity becomes one for the fluid, and one for each solid region. Rotated seams are cut open. */
static whorl_status part_entities(wh_mesh *mesh, int dimension, wh_pool *scratch) {
  int part[12], parts = 0;
  for (int p = 0; p < 27; p++)
    if (wh_part_dimension(p) == dimension) part[parts++] = p;
  const size_t items = (size_t)mesh->count * parts;
  int64_t *key = wh_pool_host(scratch, items, 2 * sizeof *key, "entity keys"), *number = key;
  WH_CHECK(wh_agree(mesh->ctx, scratch->status));
  for (size_t i = 0; i < items; i++) {
    const int32_t e = (int32_t)(i / parts);
    uint8_t *frame = &mesh->element[e].frame[part[i % parts]];
    key[2 * i] = (UINT8_MAX + 1) * mesh->element[e].entity[part[i % parts]] + *frame;
    *frame = 0;
    key[2 * i + 1] = wh_is_solid(mesh, e) ? mesh->element[e].region : WH_NO_REGION;
  }
  wh_match same;
  whorl_status st = wh_match_create(mesh->ctx, items, 2, key, &same);
  if (st == WHORL_OK) st = wh_match_number(&same, number, &mesh->entities[dimension]);
  for (size_t i = 0; i < items && st == WHORL_OK; i++)
    mesh->element[i / parts].entity[part[i % parts]] = number[i];
  wh_match_free(&same);
  wh_pool_drop(scratch, key);
  return st;
}

whorl_status wh_join_whole(wh_mesh *fluid) {
  wh_pool scratch = {.ctx = fluid->ctx};
  whorl_status st;
  fluid->whole->has_solids = true;
  WH_TRY(wh_agree(fluid->ctx, find_counterparts(fluid, &scratch)));
  WH_TRY(wh_agree(fluid->ctx, copy_whole(fluid)));
  add_interfaces(fluid);
  mark_wet_zones(fluid);
  for (int dimension = 0; dimension < 3; dimension++)
    WH_TRY(part_entities(fluid->parted, dimension, &scratch));
done:
  wh_pool_free(&scratch);
  return st;
}
