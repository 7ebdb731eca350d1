/* Parts the mesh at walls of no thickness: faces that two elements share, and that both have in a zone.
 *
 * Such a face becomes two. A vertex or an edge on it becomes one for each group of the elements round it that
 * still hang together by other faces, so the rim of a plate stays whole. Orientations stay as they are. */
#include "mesh/draft.h"
#include "mesh/match.h"

static bool is_wall(const wh_draft *draft, int32_t e, int face) {
  return draft->mesh->element[e].zone[face] != WH_NO_ZONE && draft->neighbour[e][face] >= 0 &&
         draft->partner[e][face] == WH_NO_PARTNER;
}

/* The face across this axis that holds the part, or -1. */
static int face_with(int part, int axis) {
  return wh_part_place(part, axis) == 1 ? -1 : 2 * axis + wh_part_place(part, axis) / 2;
}

/* The vertices, edges or faces of this rank's elements. Item i is part[i % parts] of element i / parts. */
typedef struct {
  int parts, part[12];
  size_t items;
  int64_t *entity;
  int64_t *walls; /* sides of walls that hold the entity */
  int64_t *group; /* the least item of the mesh that it stays one with; -1 if it is on no wall */
} catalogue;

static whorl_status list_parts(wh_draft *draft, int dimension, catalogue *list) {
  *list = (catalogue){0};
  for (int part = 0; part < 27; part++)
    if (wh_part_dimension(part) == dimension) list->part[list->parts++] = part;
  list->items = (size_t)draft->mesh->count * list->parts;
  list->entity = wh_pool_host(&draft->scratch, list->items, sizeof(int64_t), "entities");
  list->walls = wh_pool_host(&draft->scratch, list->items, sizeof(int64_t), "entities on walls");
  list->group = wh_pool_host(&draft->scratch, list->items, sizeof(int64_t), "sides of walls");
  WH_CHECK(wh_agree(draft->ctx, draft->scratch.status));
  for (size_t i = 0; i < list->items; i++) {
    const int32_t e = (int32_t)(i / list->parts), part = list->part[i % list->parts];
    list->entity[i] = draft->mesh->element[e].entity[part];
    for (int axis = 0; axis < 3; axis++)
      list->walls[i] += face_with(part, axis) >= 0 && is_wall(draft, e, face_with(part, axis));
  }
  WH_CHECK(wh_match_once(draft->ctx, list->items, list->entity, WH_MATCH_SUM, 1, list->walls));
  for (size_t i = 0; i < list->items; i++)
    list->group[i] = list->walls[i] ? draft->first * list->parts + (int64_t)i : -1;
  return WHORL_OK;
}

/* A link leads from an item on a wall through a face that is none. Counts them, and lists them if there is
 * room. */
static size_t list_links(const wh_draft *draft, const catalogue *list, size_t *item, int64_t (*key)[2]) {
  size_t count = 0;
  for (size_t i = 0; i < list->items; i++)
    for (int axis = 0; axis < 3 && list->walls[i]; axis++) {
      const int32_t e = (int32_t)(i / list->parts), face = face_with(list->part[i % list->parts], axis);
      if (face < 0 || draft->neighbour[e][face] < 0 || is_wall(draft, e, face)) continue;
      if (item) {
        item[count] = i;
        key[count][0] = draft->mesh->element[e].entity[wh_face_part(face)];
        key[count][1] = list->entity[i];
      }
      count++;
    }
  return count;
}

static whorl_status find_groups(wh_draft *draft, const catalogue *list) {
  const size_t links = list_links(draft, list, NULL, NULL);
  size_t *item = wh_pool_host(&draft->scratch, links, sizeof *item, "links round walls");
  int64_t(*key)[2] = wh_pool_host(&draft->scratch, links, sizeof *key, "links round walls");
  int64_t *least = wh_pool_host(&draft->scratch, links, sizeof *least, "links round walls");
  WH_CHECK(wh_agree(draft->ctx, draft->scratch.status));
  list_links(draft, list, item, key);
  wh_match same;
  whorl_status st = wh_match_create(draft->ctx, links, 2, (int64_t *)key, &same);
  for (int changed = true; changed && st == WHORL_OK;) {
    for (size_t l = 0; l < links; l++) least[l] = list->group[item[l]];
    st = wh_match_reduce(&same, WH_MATCH_LEAST, 1, least);
    changed = false;
    for (size_t l = 0; l < links; l++)
      if (least[l] < list->group[item[l]]) list->group[item[l]] = least[l], changed = true;
    MPI_Allreduce(MPI_IN_PLACE, &changed, 1, MPI_INT, MPI_MAX, draft->ctx->comm);
  }
  wh_match_free(&same);
  return st;
}

static whorl_status renumber(wh_draft *draft, int dimension, const catalogue *list) {
  wh_mesh *mesh = draft->mesh;
  for (size_t i = 0; i < list->items; i++)
    if (list->walls[i]) list->entity[i] = -1 - list->group[i];
  wh_match same;
  whorl_status st = wh_match_create(draft->ctx, list->items, 1, list->entity, &same);
  if (st == WHORL_OK) st = wh_match_number(&same, list->entity, &mesh->entities[dimension]);
  for (size_t i = 0; i < list->items && st == WHORL_OK; i++)
    mesh->element[i / list->parts].entity[list->part[i % list->parts]] = list->entity[i];
  wh_match_free(&same);
  return st;
}

static whorl_status require_both_sides(const wh_draft *draft, const catalogue *faces) {
  const wh_mesh *mesh = draft->mesh;
  for (int32_t f = 0; f < 6 * mesh->count; f++) {
    const wh_element *element = &mesh->element[f / 6];
    for (int p = 0; p < 6 && is_wall(draft, f / 6, f % 6); p++)
      if (faces->part[p] == wh_face_part(f % 6) && faces->walls[f / 6 * 6 + p] != 2)
        return wh_bad_element(
            draft->ctx, element, faces->part[p],
            "has a face in boundary zone %d with another element behind it, which has it in "
            "none; a wall of no thickness needs a zone on both sides",
            mesh->zone[element->zone[f % 6]].label);
  }
  return WHORL_OK;
}

whorl_status wh_part_at_walls(wh_draft *draft) {
  const int32_t faces = 6 * draft->mesh->count;
  int any = false;
  for (int32_t f = 0; f < faces; f++) any |= is_wall(draft, f / 6, f % 6);
  MPI_Allreduce(MPI_IN_PLACE, &any, 1, MPI_INT, MPI_MAX, draft->ctx->comm);
  for (int dimension = 0; dimension < 3 && any; dimension++) {
    catalogue list;
    WH_CHECK(list_parts(draft, dimension, &list));
    WH_CHECK(dimension < 2 ? find_groups(draft, &list)
                           : wh_agree(draft->ctx, require_both_sides(draft, &list)));
    WH_CHECK(renumber(draft, dimension, &list));
    wh_pool_free(&draft->scratch);
  }
  for (int32_t f = 0; f < faces; f++)
    if (is_wall(draft, f / 6, f % 6)) draft->neighbour[f / 6][f % 6] = -1;
  return WHORL_OK;
}
