/* mesh.refine: cuts each element into n pieces a direction. It comes after the zones, the solids, the map and
 * the periodic sides, so the domain stays what it is.
 *
 * A piece starts as a copy of its whole. Along an axis, the parts of the pieces have the places 0 to 2n: even
 * ones on the cuts, odd ones between. Each lies within one part of the whole, and is known by that entity
 * and its places in the entity's agreed orientation. */
#include "mesh/draft.h"
#include "mesh/geometry.h"
#include "mesh/match.h"

/* The part of the whole that holds this part of the piece. */
static int holder_of(const wh_mesh *mesh, int64_t id, int part, int place[3]) {
  int holder = 0;
  for (int axis = 0, weight = 1; axis < 3; axis++, weight *= 3) {
    place[axis] = 2 * wh_piece_index(mesh, id, axis) + wh_part_place(part, axis);
    holder += weight * ((place[axis] > 0) + (place[axis] == 2 * wh_cuts_along(mesh, axis)));
  }
  return holder;
}

/* Gives the part's key, and returns its orientation: that of a face that holds it, or else, for an edge, the
 * direction in which its holder runs. */
static uint8_t identify(const wh_mesh *mesh, const wh_element *piece, int part, int64_t key[2]) {
  int place[3], agreed[3] = {0};
  const int holder = holder_of(mesh, piece->id, part, place), flags = piece->orientation[holder];
  const int64_t side = 2 * (int64_t)mesh->cuts + 1;
  bool against = false;
  for (int axis = 0, open = 0; axis < 3; axis++) {
    if (wh_part_place(holder, axis) != 1) continue;
    const bool reversed = open < 2 && flags & (open ? WH_REVERSE_B : WH_REVERSE_A);
    agreed[open++] = reversed ? 2 * wh_cuts_along(mesh, axis) - place[axis] : place[axis];
    against |= reversed && wh_part_place(part, axis) == 1;
  }
  const bool swap = flags & WH_SWAP;
  int64_t entity = piece->entity[holder];
  for (int axis = 0; axis < 3 && holder == WH_INTERIOR; axis++) entity /= wh_cuts_along(mesh, axis);
  key[0] = 4 * entity + wh_part_dimension(holder);
  key[1] = agreed[swap] + side * (agreed[!swap] + side * agreed[2]);
  return (uint8_t)(wh_part_dimension(part) == 2 ? flags : against ? WH_REVERSE_A : 0);
}

/* Parts lie in those of their own dimension or a higher one, so the lower dimensions must come first. */
static whorl_status number_parts(wh_draft *draft, int dimension) {
  wh_mesh *mesh = draft->mesh;
  int part[12], parts = 0;
  for (int p = 0; p < 27; p++)
    if (wh_part_dimension(p) == dimension) part[parts++] = p;
  const size_t items = (size_t)mesh->count * parts;
  int64_t *key = wh_pool_host(&draft->scratch, items, 2 * sizeof *key, "entity keys"), *number = key;
  uint8_t *orientation = wh_pool_host(&draft->scratch, items, sizeof *orientation, "entity directions");
  WH_CHECK(wh_agree(draft->ctx, draft->scratch.status));
  for (size_t i = 0; i < items; i++)
    orientation[i] = identify(mesh, &mesh->element[i / parts], part[i % parts], &key[2 * i]);
  wh_match same;
  whorl_status st = wh_match_create(draft->ctx, items, 2, key, &same);
  if (st == WHORL_OK) st = wh_match_number(&same, number, &mesh->entities[dimension]);
  for (size_t i = 0; i < items && st == WHORL_OK; i++) {
    mesh->element[i / parts].entity[part[i % parts]] = number[i];
    mesh->element[i / parts].orientation[part[i % parts]] = orientation[i];
  }
  wh_match_free(&same);
  wh_pool_free(&draft->scratch);
  return st;
}

static whorl_status find_neighbours(wh_draft *draft) {
  const wh_mesh *mesh = draft->mesh;
  const int32_t faces = 6 * mesh->count;
  int64_t *entity = wh_pool_host(&draft->scratch, faces, sizeof *entity, "faces");
  int64_t *sum = wh_pool_host(&draft->pool, faces, sizeof *sum, "neighbours"); /* of the ids, each plus 1 */
  WH_CHECK(wh_agree(draft->ctx, draft->pool.status ? draft->pool.status : draft->scratch.status));
  for (int32_t f = 0; f < faces; f++) {
    entity[f] = mesh->element[f / 6].entity[wh_face_part(f % 6)];
    sum[f] = draft->first + f / 6 + 1;
  }
  WH_CHECK(wh_match_once(draft->ctx, faces, entity, WH_MATCH_SUM, 1, sum));
  for (int32_t f = 0; f < faces; f++) sum[f] -= draft->first + f / 6 + 2;
  draft->neighbour = (int64_t(*)[6])sum;
  return WHORL_OK;
}

static void shrink(wh_mesh *mesh, int32_t e) {
  wh_element *piece = &mesh->element[e];
  const wh_grid ends = wh_piece_grid(mesh, piece->id, 2);
  double xyz[3][8];
  wh_mesh_grid(mesh, e, &ends, (double *)xyz);
  for (int i = 0; i < 24; i++) piece->corner[i % 8][i / 8] = xyz[i / 8][i % 8];
  for (int face = 0, place[3]; face < 6; face++)
    if (holder_of(mesh, piece->id, wh_face_part(face), place) == WH_INTERIOR) piece->zone[face] = WH_NO_ZONE;
  const wh_element whole = *piece;
  for (int part = 0, place[3]; part < 27 && mesh->frames > 0; part++)
    piece->frame[part] = whole.frame[holder_of(mesh, piece->id, part, place)];
}

whorl_status wh_refine(wh_draft *draft) {
  wh_mesh *mesh = draft->mesh;
  const int32_t cuts = draft->source->refine;
  if (cuts <= 1) return WHORL_OK;
  const int64_t on_face = mesh->dimension == 2 ? cuts : (int64_t)cuts * cuts;
  WH_CHECK(wh_copy_elements(draft, on_face * cuts, false));
  wh_pool_free(&draft->pool);
  mesh->cuts = cuts;
  mesh->periodic_pairs *= on_face;
  for (int32_t z = 0; z < mesh->zone_count + mesh->dry_zones; z++) mesh->zone[z].faces *= on_face;
#pragma omp parallel for schedule(static, 64)
  for (int32_t e = 0; e < mesh->count; e++) shrink(mesh, e);
  for (int dimension = 0; dimension < 3; dimension++) WH_CHECK(number_parts(draft, dimension));
  WH_CHECK(find_neighbours(draft));
  return wh_reshape_elements(draft);
}
