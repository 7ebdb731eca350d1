#include "samples.h"

#include "mesh/draft.h"
#include "mesh/sharing.h"
#include <string.h>

/* One of the 24 rotations: the element's new axis a is its old axis[a], reversed if flip[a]. */
typedef struct {
  int axis[3], flip[3];
} rotation;

static rotation rotation_of(int64_t id) {
  const int pick = (int)(12 * (test_random((uint64_t)id) + 1)), odd = pick / 3 % 2;
  rotation r = {.flip = {pick / 6 % 2, pick / 12}};
  r.flip[2] = odd ^ r.flip[0] ^ r.flip[1];
  for (int a = 0; a < 3; a++) r.axis[a] = (pick + (odd ? 2 : 1) * a) % 3;
  return r;
}

static int64_t turned_face(int64_t face) {
  const rotation r = rotation_of(face / 6);
  int a = 0;
  while (r.axis[a] != face % 6 / 2) a++;
  return face / 6 * 6 + 2 * a + (face % 2 ^ r.flip[a]);
}

static void turn_element(wh_draft *draft, int32_t e) {
  wh_element *element = &draft->mesh->element[e];
  const wh_element old = *element;
  const rotation r = rotation_of(old.id);
  int64_t vertex[8], partner[6];
  memcpy(vertex, draft->vertex[e], sizeof vertex);
  memcpy(partner, draft->partner[e], sizeof partner);
  for (int c = 0; c < 8; c++) {
    int from = 0;
    for (int a = 0; a < 3; a++) from |= ((c >> a & 1) ^ r.flip[a]) << r.axis[a];
    memcpy(element->corner[c], old.corner[from], sizeof old.corner[from]);
    draft->vertex[e][c] = vertex[from];
  }
  for (int face = 0; face < 6; face++) {
    const int64_t to = turned_face(6 * old.id + face) % 6;
    element->zone[to] = old.zone[face];
    draft->partner[e][to] = partner[face] == WH_NO_PARTNER ? WH_NO_PARTNER : turned_face(partner[face]);
  }
}

static wh_mesh *finish_turned(wh_draft *draft) {
  wh_mesh *mesh;
  for (int32_t e = 0; e < draft->mesh->count; e++) turn_element(draft, e);
  REQUIRE_OK(draft->ctx, wh_draft_finish(draft, &mesh));
  wh_draft_free(draft);
  return mesh;
}

wh_mesh *turned_box(whorl_context *ctx, sample_box box) {
  wh_mesh_source source = {.box.to = {1, 1, 1}, .map = {NULL, box.bend_y}, .map_nodes = box.bend_y != NULL};
  for (int d = 0; d < 3; d++) {
    source.box.elements[d] = box.elements[d];
    source.box.periodic[d] = box.periodic >> d & 1;
  }
  wh_draft draft;
  REQUIRE_OK(ctx, wh_draft_create(ctx, &source, &draft));
  REQUIRE_OK(ctx, wh_draft_box(&draft, &source));
  for (int32_t c = 0; box.move && c < 8 * draft.mesh->count; c++)
    box.move(draft.mesh->element[c / 8].corner[c % 8]);
  return finish_turned(&draft);
}

/* Quadrilaterals list their points in the order of an element's corners. */
static void extrude(whorl_context *ctx, const double (*point)[2], const int (*quad)[4], int quads, int layers,
                    wh_draft *draft) {
  static const wh_mesh_source plain; /* the draft borrows it */
  REQUIRE_OK(ctx, wh_draft_create(ctx, &plain, draft));
  REQUIRE_OK(ctx, wh_draft_start(draft, 3, (int64_t)quads * layers));
  for (int32_t e = 0; e < draft->mesh->count; e++)
    for (int c = 0; c < 8; c++) {
      wh_element *element = &draft->mesh->element[e];
      const int64_t layer = element->id / quads + c / 4;
      memcpy(element->corner[c], point[quad[element->id % quads][c % 4]], sizeof *point);
      element->corner[c][2] = (double)layer;
    }
}

wh_mesh *turned_pipe(whorl_context *ctx) {
  static const double point[][2] = {{-1, -1}, {1, -1}, {1, 1}, {-1, 1}, {-2, -2}, {2, -2}, {2, 2}, {-2, 2}};
  static const int quad[][4] = {{0, 1, 3, 2}, {4, 5, 0, 1}, {5, 6, 1, 2}, {6, 7, 2, 3}, {7, 4, 3, 0}};
  wh_draft draft;
  extrude(ctx, point, quad, 5, 3, &draft);
  return finish_turned(&draft);
}

wh_mesh *turned_fan(whorl_context *ctx) {
  static const double point[][2] = {{0, -1},  {0, 0},    {0, 1},   {1, -0.4}, {1, 0.4}, {1.5, -1}, {1.5, 0},
                                    {1.5, 1}, {2, -0.4}, {2, 0.4}, {3, -1},   {3, 0},   {3, 1}};
  static const int quad[][4] = {{0, 5, 1, 3}, {1, 4, 2, 7},  {5, 10, 8, 11}, {9, 11, 7, 12},
                                {1, 3, 4, 6}, {6, 8, 9, 11}, {3, 5, 6, 8},   {4, 6, 7, 9}};
  wh_draft draft;
  extrude(ctx, point, quad, 8, 1, &draft);
  for (int32_t e = 0; e < draft.mesh->count; e++) {
    const int64_t id = draft.mesh->element[e].id;
    if (id < 4) draft.partner[e][id / 2] = 6 * (id ^ 2) + (id < 2);
  }
  return finish_turned(&draft);
}

wh_mesh *separate_cubes(whorl_context *ctx, double gap) {
  const double point[][2] = {{0, 0},       {1, 0},       {0, 1},       {1, 1},
                             {1 + gap, 0}, {2 + gap, 0}, {1 + gap, 1}, {2 + gap, 1}};
  static const int quad[][4] = {{0, 1, 2, 3}, {4, 5, 6, 7}};
  wh_draft draft;
  extrude(ctx, point, quad, 2, 1, &draft);
  for (int32_t c = 0; c < 8 * draft.mesh->count; c++)
    draft.vertex[c / 8][c % 8] = 8 * draft.mesh->element[c / 8].id + c % 8;
  draft.has_vertices = true;
  return finish_turned(&draft);
}

void element_places(const wh_part *parts, int32_t element, int nq, int32_t *place) {
  for (int p = 0; p < nq * nq * nq; p++)
    place[p] = wh_node_at(parts + 27 * (size_t)element, nq, p % nq, p / nq % nq, p / (nq * nq));
}

void combine_nodes(whorl_context *ctx, const wh_numbering *numbering, whorl_op op, double *vector) {
  const wh_nodes *n = &numbering->nodes;
  REQUIRE_OK(ctx,
             wh_combine_once(ctx, n->count - n->list_start, numbering->id, 1, op, vector + n->list_start));
}

double sum_over_ranks(const whorl_context *ctx, double value) {
  MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, MPI_SUM, ctx->comm);
  return value;
}
