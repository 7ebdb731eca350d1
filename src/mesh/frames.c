/* The rotations of a mesh commute, so the way from one place of a node to another is a *word*: how often each
 * is applied, as the digits of a number. Seams pass words from part to part. A chain that comes back to its
 * start with a rotation lies on the axis. */
#include "mesh/frames.h"

#include "mesh/draft.h"
#include "mesh/match.h"
#include <stdlib.h>
#include <string.h>

enum { PARTS = 27, FACE_PARTS = 9, DIGIT = 256 };

static int64_t word_of_way(int way) {
  return way == 0 ? 0 : way / abs(way) * ((int64_t)1 << 8 * (abs(way) - 1));
}

/* From -pi to pi. What rounding leaves of whole turns is 0. */
static double angle_of_word(const wh_draft *draft, int64_t word) {
  double angle = 0;
  for (int m = 0; m < draft->motions; m++) {
    const int64_t digit = (word % DIGIT + DIGIT + DIGIT / 2) % DIGIT - DIGIT / 2;
    angle += (double)digit * draft->angle[m];
    word = (word - digit) / DIGIT;
  }
  angle = remainder(angle, 2 * M_PI);
  return fabs(angle) < 1e-3 * fabs(draft->angle[0]) ? 0 : angle;
}

/* A part is known by its lowest vertex and the opposite one. */
static void set_key(const int64_t *vertex, int part, int64_t key[2]) {
  int corner[8] = {0}, lowest = 0;
  const int count = wh_part_corners(part, corner);
  for (int c = 1; c < count; c++)
    if (vertex[corner[c]] < vertex[corner[lowest]]) lowest = c;
  key[0] = vertex[corner[lowest]];
  key[1] = vertex[corner[count - 1 - lowest]];
}

/* Items are the parts of this rank's elements, and then the two ends of each link between the parts of
 * periodic faces: the partner's, and the seam's own. */
static void list_items(const wh_draft *draft, int64_t (*key)[2], wh_chain_place *place) {
  const size_t own = PARTS * (size_t)draft->mesh->count;
  for (size_t i = 0; i < own; i++) {
    set_key(draft->vertex[i / PARTS], (int)(i % PARTS), key[i]);
    place[i].chain = PARTS * draft->first + (int64_t)i;
  }
  for (size_t link = 0; link < FACE_PARTS * (size_t)draft->seam_count; link++) {
    const wh_seam *seam = &draft->seam[link / FACE_PARTS];
    int64_t vertex[4];
    for (int c = 0; c < 4; c++) vertex[c] = draft->vertex[seam->element][wh_face_corner(seam->face, c)];
    for (int end = 0; end < 2; end++) {
      set_key(end ? vertex : seam->image, (int)(link % FACE_PARTS), key[own + 2 * link + end]);
      place[own + 2 * link + end].chain = INT64_MAX;
    }
  }
}

/* Passes the lower chain across each link, and marks the links whose ends disagree. Returns whether a chain
 * has changed. */
static bool cross_links(const wh_draft *draft, wh_chain_place *ends) {
  bool changed = false;
  for (size_t link = 0; link < FACE_PARTS * (size_t)draft->seam_count; link++) {
    wh_chain_place *end = ends + 2 * link;
    const int64_t step = word_of_way(draft->seam[link / FACE_PARTS].way);
    changed |= end[0].chain != end[1].chain;
    if (end[0].chain < end[1].chain) end[1] = (wh_chain_place){end[0].chain, end[0].word + step, 0};
    if (end[1].chain < end[0].chain) end[0] = (wh_chain_place){end[1].chain, end[1].word - step, 0};
    const double round = fabs(angle_of_word(draft, end[0].word + step - end[1].word));
    end[0].minus_fold = end[1].minus_fold = round == 0 ? 0 : round > M_PI - 1e-3 ? -2 : -3;
  }
  return changed;
}

whorl_status wh_trace_rotations(wh_draft *draft) {
  if (draft->motions == 0) return WHORL_OK;
  whorl_context *ctx = draft->ctx;
  const size_t own = PARTS * (size_t)draft->mesh->count,
               items = own + (size_t)draft->seam_count * 2 * FACE_PARTS;
  int64_t(*key)[2] = wh_pool_host(&draft->scratch, items, sizeof *key, "entity keys");
  draft->place = wh_pool_host(&draft->pool, items, sizeof *draft->place, "rotations of entities");
  WH_CHECK(wh_agree(ctx, draft->pool.status ? draft->pool.status : draft->scratch.status));
  list_items(draft, key, draft->place);
  wh_match same;
  whorl_status st = wh_match_create(ctx, items, 2, (int64_t *)key, &same);
  for (int changed = true; st == WHORL_OK;) {
    st = wh_match_reduce(&same, WH_MATCH_LEAST, 3, (int64_t *)draft->place);
    if (st != WHORL_OK || !changed) break;
    changed = draft->seam_count > 0 && cross_links(draft, draft->place + own);
    MPI_Allreduce(MPI_IN_PLACE, &changed, 1, MPI_INT, MPI_MAX, ctx->comm);
  }
  wh_match_free(&same);
  return st;
}

/* Over the parts that are one entity, the least of: */
enum { WORD, MINUS_WORD, MINUS_FOLD, BOUNDS };

/* Collective. The home of an entity has its least word. A frame's code is 4 times its word from there, plus
 * its fold. */
static whorl_status find_codes(wh_draft *draft, size_t items, wh_side *code) {
  const wh_mesh *mesh = draft->mesh;
  int64_t *key = wh_pool_host(&draft->scratch, items, sizeof *key, "entity keys");
  int64_t *least = wh_pool_host(&draft->scratch, items, BOUNDS * sizeof *least, "rotations of entities");
  WH_CHECK(wh_agree(draft->ctx, draft->scratch.status));
  for (size_t i = 0; i < items; i++) {
    key[i] = 4 * mesh->element[i / PARTS].entity[i % PARTS] + wh_part_dimension((int)(i % PARTS));
    least[MINUS_WORD * items + i] = -(least[WORD * items + i] = draft->place[i].word);
    least[MINUS_FOLD * items + i] = draft->place[i].minus_fold;
  }
  wh_match same;
  whorl_status st = wh_match_create(draft->ctx, items, 1, key, &same);
  for (size_t b = 0; b < BOUNDS && st == WHORL_OK; b++)
    st = wh_match_reduce(&same, WH_MATCH_LEAST, 1, least + b * items);
  wh_match_free(&same);
  for (size_t i = 0; i < items; i++) {
    const int64_t home = least[WORD * items + i], fold = -least[MINUS_FOLD * items + i];
    code[i].zone = !fold && home == -least[MINUS_WORD * items + i] ? WH_NO_ZONE
                                                                   : 4 * (draft->place[i].word - home) + fold;
  }
  return st;
}

static wh_seam_frame frame_of_code(const wh_draft *draft, int64_t code) {
  const double *axis = draft->mesh->axis;
  wh_seam_frame frame = {.angle = angle_of_word(draft, code / 4), .fold = (int)(code % 4)};
  memcpy(frame.matrix, wh_rotation(axis, frame.angle).matrix, sizeof frame.matrix);
  for (int n = 0; n < 9 && frame.fold; n++) frame.matrix[n / 3][n % 3] = axis[n / 3] * axis[n % 3];
  return frame;
}

whorl_status wh_settle_frames(wh_draft *draft) {
  if (draft->motions == 0) return WHORL_OK;
  wh_mesh *mesh = draft->mesh;
  const int32_t items = PARTS * mesh->count;
  wh_side *code = wh_pool_host(&draft->scratch, items, sizeof *code, "frames of entities");
  WH_CHECK(find_codes(draft, items, code));
  wh_pool_drop(&draft->pool, draft->place);
  int64_t codes[WH_MAX_ZONES];
  WH_CHECK(wh_draft_list_codes(draft, items, code, codes, &mesh->frames));
  if (mesh->frames > UINT8_MAX)
    return wh_fail(draft->ctx, WHORL_ERR_UNSUPPORTED, "too many rotated periodic sides meet in the mesh");
  mesh->frame = wh_pool_host(&mesh->pool, mesh->frames, sizeof *mesh->frame, "frames");
  WH_CHECK(wh_agree(draft->ctx, mesh->pool.status));
  for (int f = 0; f < mesh->frames; f++) mesh->frame[f] = frame_of_code(draft, codes[f]);
  for (int32_t i = 0; i < items; i++) mesh->element[i / PARTS].frame[i % PARTS] = (uint8_t)(code[i].zone + 1);
  return WHORL_OK;
}

const wh_seam_frame *wh_frame_at(const wh_mesh *mesh, int32_t element, int nq, int n) {
  if (!wh_has_frames(mesh)) return NULL;
  int part = 0;
  for (int axis = 0, weight = 1; axis < 3; axis++, weight *= 3, n /= nq)
    part += weight * (axis == 2 && mesh->is_plane ? 1 : (n % nq > 0) + (n % nq == nq - 1));
  const int frame = mesh->element[element].frame[part];
  return frame ? &mesh->frame[frame - 1] : NULL;
}

void wh_bring_home(const wh_seam_frame *frame, double vector[3]) {
  const double old[3] = {vector[0], vector[1], vector[2]};
  for (int d = 0; d < 3 && wh_is_away(frame) && !frame->fold; d++)
    vector[d] = frame->matrix[0][d] * old[0] + frame->matrix[1][d] * old[1] + frame->matrix[2][d] * old[2];
}

/* Each frame of an entity becomes an entity. */
static whorl_status renumber(wh_mesh *open, wh_pool *scratch, int dimension) {
  int part[12], parts = 0;
  for (int p = 0; p < PARTS; p++)
    if (wh_part_dimension(p) == dimension) part[parts++] = p;
  const size_t items = (size_t)open->count * parts;
  int64_t *key = wh_pool_host(scratch, items, sizeof *key, "entity keys");
  WH_CHECK(wh_agree(open->ctx, scratch->status));
  for (size_t i = 0; i < items; i++) {
    wh_element *element = &open->element[i / parts];
    key[i] = DIGIT * element->entity[part[i % parts]] + element->frame[part[i % parts]];
    element->frame[part[i % parts]] = 0;
  }
  wh_match same;
  whorl_status st = wh_match_create(open->ctx, items, 1, key, &same);
  if (st == WHORL_OK) st = wh_match_number(&same, key, &open->entities[dimension]);
  for (size_t i = 0; i < items; i++) open->element[i / parts].entity[part[i % parts]] = key[i];
  wh_match_free(&same);
  return st;
}

whorl_status wh_mesh_cut_open(const wh_mesh *mesh, wh_pool *pool, const wh_mesh **open) {
  wh_mesh *copy = wh_pool_host(pool, 1, sizeof *copy, "mesh");
  wh_element *element = wh_pool_host(pool, mesh->count, sizeof *element, "mesh elements");
  WH_CHECK(wh_agree(mesh->ctx, pool->status));
  *copy = *mesh;
  copy->pool = (wh_pool){.ctx = mesh->ctx};
  copy->frames = 0;
  copy->element = element;
  for (int32_t e = 0; e < mesh->count; e++) element[e] = mesh->element[e];
  wh_pool scratch = {.ctx = mesh->ctx};
  whorl_status st = WHORL_OK;
  for (int dimension = 0; dimension < 3 && st == WHORL_OK; dimension++)
    st = renumber(copy, &scratch, dimension);
  wh_pool_free(&scratch);
  *open = copy;
  return st;
}
