/* Lays each periodic face on its partner, by a translation, to find which corners fall together. */
#include "mesh/draft.h"

#include <inttypes.h>

typedef struct {
  int64_t face, partner; /* numbered as in wh_side */
  int64_t vertex[4];
  double point[9][3]; /* its 3 x 3 nodes */
} outline;

static outline trace(const wh_draft *draft, int32_t e, int face) {
  outline it = {.face = 6 * (draft->first + e) + face, .partner = draft->partner[e][face]};
  int corner[8] = {0}, count = 0;
  double xyz[3 * 27];
  wh_part_corners(wh_face_part(face), corner);
  for (int c = 0; c < 4; c++) it.vertex[c] = draft->vertex[e][corner[c]];
  wh_mesh_nodes(draft->mesh, e, 3, xyz);
  for (int p = 0; p < 27; p++) {
    if (wh_part_place(p, face / 2) != 2 * (face % 2)) continue;
    for (int d = 0; d < 3; d++) it.point[count][d] = xyz[27 * d + p];
    count++;
  }
  return it;
}

/* Where point p of an n x n grid goes under these orientation flags. */
static int turned(int p, int n, int flags) {
  const int a = flags & WH_REVERSE_A ? n - 1 - p % n : p % n,
            b = flags & WH_REVERSE_B ? n - 1 - p / n : p / n;
  return flags & WH_SWAP ? b + n * a : a + n * b;
}

/* The largest distance between the faces' nodes once their centres coincide. */
static double misfit(const outline *own, const outline *other, int flags) {
  double largest = 0;
  for (int p = 0; p < 9; p++) {
    double moved[3];
    for (int d = 0; d < 3; d++) moved[d] = own->point[p][d] - own->point[4][d] + other->point[4][d];
    largest = fmax(largest, wh_distance(moved, other->point[turned(p, 3, flags)]));
  }
  return largest;
}

/* A thousandth of the face's width, or what six digits can miss by if that is more. */
static double tolerance(const outline *own, const outline *other) {
  const double width =
      fmin(wh_distance(own->point[3], own->point[5]), wh_distance(own->point[1], own->point[7]));
  const double scale = fmax(wh_magnitude(1, own->point[4]), wh_magnitude(1, other->point[4]));
  return fmin(0.2 * width, fmax(1e-3 * width, 2e-5 * scale));
}

/* `other` names a face of this rank as its partner. */
static whorl_status join(wh_draft *draft, const outline *other) {
  const int32_t e = (int32_t)(other->partner / 6 - draft->first), face = (int32_t)(other->partner % 6);
  const wh_element *element = &draft->mesh->element[e];
  if (draft->partner[e][face] != other->face || other->face == other->partner)
    return wh_bad_element(draft->ctx, element, wh_face_part(face),
                          "has a face that element %" PRId64
                          " names as its periodic partner, but the two are not a pair",
                          other->face / 6 + 1);
  if (other->partner < other->face) return WHORL_OK;
  const outline own = trace(draft, e, face);
  int best = 0;
  double least = INFINITY;
  for (int flags = 0; flags < 8; flags++) {
    const double gap = misfit(&own, other, flags);
    if (gap < least) least = gap, best = flags;
  }
  if (!(least <= tolerance(&own, other)))
    return wh_bad_element(draft->ctx, element, wh_face_part(face),
                          "has a periodic face that does not match its partner in element %" PRId64
                          ": after a translation they are %g apart",
                          other->face / 6 + 1, least);
  wh_seam *seam = &draft->seam[draft->seam_count++];
  *seam = (wh_seam){.element = e, .face = face};
  for (int c = 0; c < 4; c++) seam->image[c] = other->vertex[turned(c, 2, best)];
  return WHORL_OK;
}

whorl_status wh_find_seams(wh_draft *draft) {
  const int64_t *partner = (const int64_t *)draft->partner;
  const int32_t faces = 6 * draft->mesh->count;
  int32_t count = 0;
  for (int32_t f = 0; f < faces; f++) count += partner[f] != WH_NO_PARTNER;
  outline *outlines = wh_pool_host(&draft->scratch, count, sizeof *outlines, "periodic faces");
  int *to = wh_pool_host(&draft->scratch, count, sizeof *to, "owners of periodic faces");
  WH_CHECK(wh_agree(draft->ctx, draft->scratch.status));
  for (int32_t f = 0, i = 0; f < faces; f++) {
    if (partner[f] == WH_NO_PARTNER) continue;
    outlines[i] = trace(draft, f / 6, f % 6);
    to[i++] = wh_draft_owner(draft, partner[f] / 6);
  }
  void *arrived;
  WH_CHECK(wh_draft_send(draft, count, to, outlines, sizeof *outlines, &draft->scratch, &arrived));
  draft->seam = wh_pool_host(&draft->pool, draft->route.received, sizeof *draft->seam, "periodic seams");
  whorl_status st = draft->pool.status;
  for (int32_t i = 0; i < draft->route.received && st == WHORL_OK; i++)
    st = join(draft, (outline *)arrived + i);
  int64_t *pairs = &draft->mesh->periodic_pairs;
  for (int32_t s = 0; s < draft->seam_count; s++) *pairs += draft->seam[s].face < 2 * draft->mesh->dimension;
  MPI_Allreduce(MPI_IN_PLACE, pairs, 1, MPI_INT64_T, MPI_SUM, draft->ctx->comm);
  return wh_agree(draft->ctx, st);
}
