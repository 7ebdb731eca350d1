/* Numbers vertices, edges and faces, and orients them.
 *
 * They are told apart by their vertices before periodic sides are joined, since in a thin mesh different
 * edges have the same vertices afterwards. Seams then link vertex to vertex and edge to edge, and each chain
 * of links takes the number and the direction of its first member. */
#include "mesh/draft.h"
#include "mesh/match.h"

/* The vertices (dimension 0) or edges (1) of this rank's elements, followed by the two ends of each link. */
typedef struct {
  int width; /* vertices of each */
  int parts, part[12];
  size_t own, ends;
  int64_t *key;
  bool *reversed; /* runs against its key */
  int64_t *label; /* twice a name for its chain, plus 1 if its key runs against the chain */
} catalogue;

static void set_key(catalogue *list, size_t item, const int64_t *vertex, int from, int to) {
  const bool reversed = list->reversed[item] = vertex[from] > vertex[to];
  list->key[item * list->width] = vertex[reversed ? to : from];
  list->key[(item + 1) * list->width - 1] = vertex[reversed ? from : to];
}

static void face_vertices(const wh_draft *draft, int32_t e, int face, int64_t vertex[4]) {
  int corner[8] = {0};
  wh_part_corners(wh_face_part(face), corner);
  for (int c = 0; c < 4; c++) vertex[c] = draft->vertex[e][corner[c]];
}

static void list_links(const wh_draft *draft, catalogue *list) {
  static const int round_face[5] = {0, 1, 3, 2, 0};
  size_t item = list->own;
  for (int32_t s = 0; s < draft->seam_count; s++) {
    const wh_seam *seam = &draft->seam[s];
    int64_t vertex[4];
    face_vertices(draft, seam->element, seam->face, vertex);
    for (int end = 0; end < 8; end++, item++) {
      set_key(list, item, end % 2 ? seam->image : vertex, round_face[end / 2],
              round_face[end / 2 + list->width - 1]);
      list->label[item] = INT64_MAX;
    }
  }
}

static whorl_status list_parts(wh_draft *draft, int dimension, catalogue *list) {
  int corner[12][8];
  *list = (catalogue){.width = dimension + 1, .ends = 8 * (size_t)draft->seam_count};
  for (int part = 0; part < 27; part++)
    if (wh_part_dimension(part) == dimension) {
      wh_part_corners(part, corner[list->parts]);
      list->part[list->parts++] = part;
    }
  list->own = (size_t)draft->mesh->count * list->parts;
  const size_t items = list->own + list->ends;
  list->key = wh_pool_host(&draft->scratch, items, list->width * sizeof *list->key, "entity keys");
  list->reversed = wh_pool_host(&draft->scratch, items, sizeof *list->reversed, "entity directions");
  list->label = wh_pool_host(&draft->scratch, items, sizeof *list->label, "entity labels");
  WH_CHECK(wh_agree(draft->ctx, draft->scratch.status));
  size_t item = 0;
  for (int32_t e = 0; e < draft->mesh->count; e++)
    for (int p = 0; p < list->parts; p++, item++) {
      set_key(list, item, draft->vertex[e], corner[p][0], corner[p][dimension]);
      list->label[item] = 2 * (draft->first * list->parts + (int64_t)item);
    }
  list_links(draft, list);
  return WHORL_OK;
}

/* Passes the lower label across each link, and tells whether any changed. */
static bool cross_links(size_t ends, const bool *reversed, int64_t *label) {
  bool changed = false;
  for (size_t end = 0; end < ends; end++) {
    const int64_t offered = label[end ^ 1] ^ (reversed[end] != reversed[end ^ 1]);
    if (offered >= label[end]) continue;
    label[end] = offered;
    changed = true;
  }
  return changed;
}

static whorl_status close_chains(whorl_context *ctx, catalogue *list) {
  int64_t *label = list->ends ? &list->label[list->own] : NULL;
  wh_match links;
  whorl_status st = wh_match_create(ctx, list->ends, 1, label, &links);
  while (st == WHORL_OK) {
    int changed = list->ends && cross_links(list->ends, &list->reversed[list->own], label);
    MPI_Allreduce(MPI_IN_PLACE, &changed, 1, MPI_INT, MPI_MAX, ctx->comm);
    if (!changed) break;
    st = wh_match_reduce(&links, WH_MATCH_LEAST, 1, label);
  }
  wh_match_free(&links);
  return st;
}

/* Leaves in `label` a name for each item's chain, and in `reversed` whether it runs against the chain. */
static whorl_status join_chains(whorl_context *ctx, catalogue *list, wh_match *same) {
  WH_CHECK(wh_match_reduce(same, WH_MATCH_LEAST, 1, list->label));
  WH_CHECK(close_chains(ctx, list));
  WH_CHECK(wh_match_reduce(same, WH_MATCH_LEAST, 1, list->label));
  for (size_t item = 0; item < list->own; item++) {
    list->reversed[item] ^= list->label[item] & 1;
    list->label[item] /= 2;
  }
  wh_match_free(same);
  return wh_match_create(ctx, list->own, 1, list->label, same);
}

static whorl_status number_vertices_or_edges(wh_draft *draft, int dimension) {
  wh_mesh *mesh = draft->mesh;
  catalogue list;
  wh_match same = {0};
  whorl_status st;
  int periodic = draft->seam_count > 0;
  MPI_Allreduce(MPI_IN_PLACE, &periodic, 1, MPI_INT, MPI_MAX, draft->ctx->comm);
  WH_TRY(list_parts(draft, dimension, &list));
  WH_TRY(wh_match_create(draft->ctx, list.own + list.ends, list.width, list.key, &same));
  wh_pool_drop(&draft->scratch, list.key);
  if (periodic) WH_TRY(join_chains(draft->ctx, &list, &same));
  WH_TRY(wh_match_number(&same, list.label, &mesh->entities[dimension]));
  size_t item = 0;
  for (int32_t e = 0; e < mesh->count; e++)
    for (int p = 0; p < list.parts; p++, item++) {
      mesh->element[e].entity[list.part[p]] = list.label[item];
      mesh->element[e].orientation[list.part[p]] = list.reversed[item] ? WH_REVERSE_A : 0;
    }
done:
  wh_match_free(&same);
  wh_pool_free(&draft->scratch);
  return st;
}

/* A face starts at its lowest vertex, and its first axis leads to the lower of the two beside that. */
static void orient_face(wh_element *element, int face, const int64_t vertex[4], int64_t key[4]) {
  int start = 0;
  for (int c = 1; c < 4; c++)
    if (vertex[c] < vertex[start]) start = c;
  const bool swap = vertex[start ^ 1] > vertex[start ^ 2];
  for (int c = 0; c < 4; c++) key[c] = vertex[start ^ (swap && c % 3 ? 3 - c : c)];
  element->orientation[wh_face_part(face)] =
      (start & 1 ? WH_REVERSE_A : 0) | (start & 2 ? WH_REVERSE_B : 0) | (swap ? WH_SWAP : 0);
}

/* The later face of a periodic pair goes by the vertices of the earlier one. */
static void list_faces(const wh_draft *draft, int64_t *keys) {
  for (int32_t f = 0; f < 6 * draft->mesh->count; f++) {
    int64_t vertex[4];
    face_vertices(draft, f / 6, f % 6, vertex);
    orient_face(&draft->mesh->element[f / 6], f % 6, vertex, &keys[4 * (size_t)f]);
  }
  for (int32_t s = 0; s < draft->seam_count; s++) {
    const wh_seam *seam = &draft->seam[s];
    orient_face(&draft->mesh->element[seam->element], seam->face, seam->image,
                &keys[4 * (6 * (size_t)seam->element + seam->face)]);
  }
}

/* 1 if a face's agreed axes turn counter-clockwise as seen from outside this element, or else 0. */
static int winding(const wh_element *element, int face) {
  return __builtin_parity(element->orientation[wh_face_part(face)]) ^ face % 2 ^ (face / 2 == 1);
}

static whorl_status find_neighbours(wh_draft *draft, wh_match *same) {
  const wh_mesh *mesh = draft->mesh;
  const int32_t faces = 6 * mesh->count;
  int64_t(*sum)[3] = wh_pool_host(&draft->scratch, faces, sizeof *sum, "elements on faces");
  WH_CHECK(wh_agree(draft->ctx, draft->scratch.status));
  for (int32_t f = 0; f < faces; f++) {
    sum[f][0] = 1;
    sum[f][1] = draft->first + f / 6;
    sum[f][2] = winding(&mesh->element[f / 6], f % 6);
  }
  WH_CHECK(wh_match_reduce(same, WH_MATCH_SUM, 3, (int64_t *)sum));
  draft->neighbour = wh_pool_host(&draft->pool, mesh->count, sizeof *draft->neighbour, "neighbours");
  whorl_status st = draft->pool.status;
  for (int32_t f = 0; f < faces && st == WHORL_OK; f++) {
    draft->neighbour[f / 6][f % 6] = sum[f][0] == 2 ? sum[f][1] - (draft->first + f / 6) : -1;
    if (sum[f][0] > 2)
      st = wh_bad_element(draft->ctx, &mesh->element[f / 6], wh_face_part(f % 6),
                          "has a face that %d elements share, but at most two can", (int)sum[f][0]);
    if (sum[f][0] == 2 && sum[f][2] != 1)
      st = wh_bad_element(draft->ctx, &mesh->element[f / 6], wh_face_part(f % 6),
                          "overlaps element %lld: both lie on the same side of a face that they share",
                          (long long)draft->neighbour[f / 6][f % 6] + 1);
  }
  return wh_agree(draft->ctx, st);
}

static whorl_status number_faces(wh_draft *draft) {
  wh_mesh *mesh = draft->mesh;
  const int32_t faces = 6 * mesh->count;
  int64_t *keys = wh_pool_host(&draft->scratch, faces, 4 * sizeof *keys, "face keys"), *numbers = keys;
  WH_CHECK(wh_agree(draft->ctx, draft->scratch.status));
  list_faces(draft, keys);
  wh_pool_drop(&draft->pool, draft->vertex);
  draft->vertex = NULL;
  wh_match same;
  whorl_status st;
  WH_TRY(wh_match_create(draft->ctx, faces, 4, keys, &same));
  WH_TRY(wh_match_number(&same, numbers, &mesh->entities[2]));
  for (int32_t f = 0; f < faces; f++) mesh->element[f / 6].entity[wh_face_part(f % 6)] = numbers[f];
  wh_pool_drop(&draft->scratch, keys);
  st = find_neighbours(draft, &same);
done:
  wh_match_free(&same);
  return st;
}

whorl_status wh_number_entities(wh_draft *draft) {
  WH_CHECK(number_vertices_or_edges(draft, 0));
  WH_CHECK(number_vertices_or_edges(draft, 1));
  return number_faces(draft);
}
