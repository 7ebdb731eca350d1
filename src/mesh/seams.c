/* Lays each periodic face on its partner, by a translation or a rotation, to find which corners fall
 * together. If some nearly match, it has them moved, and looks again. */
#include "mesh/snap.h"

#include "mesh/motions.h"
#include <inttypes.h>

/* Without mesh.tolerance, a face is moved onto its partner if it misses by up to this share of its width. */
static const double near_share = 0.05;

typedef struct {
  int64_t face, partner; /* numbered as in wh_side */
  int64_t vertex[4];
  double point[9][3]; /* its 3 x 3 nodes */
  wh_quad quad;
} outline;

static outline trace(const wh_draft *draft, int32_t e, int face) {
  outline it = {.face = 6 * (draft->first + e) + face, .partner = draft->partner[e][face]};
  int corner[8] = {0}, count = 0;
  double xyz[3 * 27];
  wh_part_corners(wh_face_part(face), corner);
  for (int c = 0; c < 4; c++) it.vertex[c] = draft->vertex[e][corner[c]];
  it.quad = wh_face_quad(&draft->mesh->element[e], face, draft->mesh->dimension);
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

/* The largest distance between their corners once the first ones coincide. */
static double corner_misfit(const outline *own, const outline *other, int flags) {
  static const int corner[3] = {2, 6, 8};
  double largest = 0;
  for (int c = 0; c < 3; c++) {
    double moved[3];
    for (int d = 0; d < 3; d++)
      moved[d] = own->point[corner[c]][d] - own->point[0][d] + other->point[turned(0, 3, flags)][d];
    largest = fmax(largest, wh_distance(moved, other->point[turned(corner[c], 3, flags)]));
  }
  return largest;
}

typedef struct {
  double exact; /* the misfit that needs no move: a thousandth of the width, or what six digits can miss by */
  double near;  /* the largest that is taken */
  double reach; /* as in wh_twin */
  double width;
} limits;

/* In 2D only the plane counts, since the depth of the layer has no unit. */
static limits limits_of(const wh_draft *draft, const outline *own, const outline *other) {
  const int dimension = draft->mesh->dimension;
  const double given = draft->source->tolerance, share = given > 0 ? given : near_share;
  const double along = wh_distance(own->point[3], own->point[5]);
  const double across =
      dimension == 2 && own->face % 6 < 4 ? along : wh_distance(own->point[1], own->point[7]);
  const double width = fmin(along, across);
  double scale = 0;
  for (int d = 0; d < dimension; d++)
    scale = fmax(scale, fmax(fabs(own->point[4][d]), fabs(other->point[4][d])));
  const double exact = fmin(0.2 * width, fmax(1e-3 * width, 2e-5 * scale));
  const double near = fmax(share * width, given > 0 ? 1e-14 * scale : exact);
  return (limits){.exact = fmin(exact, near),
                  .near = near,
                  .reach = 2 * fmax(near, share * fmax(along, across)),
                  .width = width};
}

/* One look at all the pairs. */
typedef struct {
  wh_draft *draft;
  int8_t (*way)[6]; /* [element][face], as in wh_seam */
  bool has_ways;
  bool moved;   /* the sides have been, so their corners must match now */
  double worst; /* the largest misfit beyond the exact limit, or 0 */
  double at[3]; /* of that face */
  size_t twins;
  wh_twin *twin; /* listed if there is room */
} fitting;

static void set_twin_side(wh_twin *twin, int side, const outline *face, int p) {
  /* The corners at the ends of point p, as points, and then as corners. */
  const int from = p % 2 == 0 ? p : p % 3 == 1 ? p - 1 : p - 3, to = 2 * p - from;
  const int64_t a = face->vertex[from % 3 / 2 + from / 6 * 2], b = face->vertex[to % 3 / 2 + to / 6 * 2];
  twin->key[side][0] = a < b ? a : b;
  twin->key[side][1] = a < b ? b : a;
  for (int d = 0; d < 3; d++)
    twin->at[side][d] = face->point[p][d] - (p % 2 ? (face->point[from][d] + face->point[to][d]) / 2 : 0);
}

static void list_twins(fitting *fit, const outline *own, const outline *other, int flags, double reach,
                       int way) {
  for (int p = 0; p < 9; p++) {
    if (p == 4) continue;
    wh_twin *twin = &fit->twin[fit->twins++];
    twin->reach = reach;
    twin->way = way;
    set_twin_side(twin, 0, other, turned(p, 3, flags));
    set_twin_side(twin, 1, own, p);
  }
}

/* `other` names a face of this rank as its partner. */
static whorl_status join(fitting *fit, const outline *other) {
  wh_draft *draft = fit->draft;
  const int32_t e = (int32_t)(other->partner / 6 - draft->first), face = (int32_t)(other->partner % 6);
  const wh_element *element = &draft->mesh->element[e];
  if (draft->partner[e][face] != other->face || other->face == other->partner)
    return wh_bad_element(draft->ctx, element, wh_face_part(face),
                          "has a face that element %" PRId64
                          " names as its periodic partner, but the two are not a pair",
                          other->face / 6 + 1);
  if (other->partner < other->face) return WHORL_OK;
  const outline own = trace(draft, e, face);
  const int way = fit->way[e][face];
  outline laid = *other;
  if (way != 0) {
    const wh_rigid motion = wh_motion_of_way(draft, way);
    for (int p = 0; p < 9; p++) wh_move_point(&motion, laid.point[p]);
  }
  int best = 0;
  double least = INFINITY;
  for (int flags = 0; flags < 8; flags++) {
    const double gap = misfit(&own, &laid, flags);
    if (gap < least) least = gap, best = flags;
  }
  const limits limit = limits_of(draft, &own, other);
  const bool unmovable = fit->moved && least > limit.exact && corner_misfit(&own, &laid, best) > limit.exact;
  if (!(least <= limit.near) || unmovable)
    return wh_bad_element(draft->ctx, element, wh_face_part(face),
                          "has a periodic face that does not match its partner in element %" PRId64
                          ": after a %s they are %g apart, and %s %g",
                          other->face / 6 + 1, way ? "rotation" : "translation", least,
                          unmovable ? "cannot be moved to within" : "mesh.tolerance allows",
                          unmovable ? limit.exact : limit.near);
  if (least > limit.exact && least > fit->worst) {
    fit->worst = least;
    for (int d = 0; d < 3; d++) fit->at[d] = own.point[4][d];
  }
  if (fit->twin) list_twins(fit, &own, other, best, limit.reach, way);
  wh_seam *seam = &draft->seam[draft->seam_count++];
  *seam = (wh_seam){.element = e, .face = face, .way = way};
  for (int c = 0; c < 4; c++) seam->image[c] = other->vertex[turned(c, 2, best)];
  return WHORL_OK;
}

/* Collective. Those that are no true pairs are left for `join` to refuse. */
static whorl_status find_ways(fitting *fit, int32_t count, const outline *arrived) {
  wh_draft *draft = fit->draft;
  wh_face_pair *pairs = wh_pool_host(&draft->scratch, count, sizeof *pairs, "periodic faces");
  WH_CHECK(wh_agree(draft->ctx, draft->scratch.status));
  for (int32_t i = 0; i < count; i++) {
    const outline *other = &arrived[i];
    const int32_t e = (int32_t)(other->partner / 6 - draft->first), face = (int32_t)(other->partner % 6);
    pairs[i].is_settled = other->partner <= other->face || face >= 2 * draft->mesh->dimension ||
                          draft->partner[e][face] != other->face;
    if (pairs[i].is_settled) continue;
    const outline own = trace(draft, e, face);
    const limits limit = limits_of(draft, &own, other);
    pairs[i] = (wh_face_pair){
        .id = other->face, .side = {other->quad, own.quad}, .reach = fmax(limit.width / 4, 2 * limit.near)};
  }
  WH_CHECK(wh_find_motions(draft, count, pairs));
  for (int32_t i = 0; i < count; i++)
    fit->way[arrived[i].partner / 6 - draft->first][arrived[i].partner % 6] = (int8_t)pairs[i].way;
  wh_pool_drop(&draft->scratch, pairs);
  return WHORL_OK;
}

static void agree_on_worst(fitting *fit) {
  whorl_context *ctx = fit->draft->ctx;
  struct {
    double value;
    int rank;
  } worst = {fit->worst, ctx->rank};
  MPI_Allreduce(MPI_IN_PLACE, &worst, 1, MPI_DOUBLE_INT, MPI_MAXLOC, ctx->comm);
  MPI_Bcast(fit->at, 3, MPI_DOUBLE, worst.rank, ctx->comm);
  fit->worst = worst.value;
}

static whorl_status fit_pairs(fitting *fit) {
  wh_draft *draft = fit->draft;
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
  if (!fit->has_ways) WH_CHECK(find_ways(fit, draft->route.received, arrived));
  wh_pool_drop(&draft->pool, draft->seam);
  draft->seam = wh_pool_host(&draft->pool, draft->route.received, sizeof *draft->seam, "periodic seams");
  draft->seam_count = 0;
  whorl_status st = draft->pool.status;
  for (int32_t i = 0; i < draft->route.received && st == WHORL_OK; i++)
    st = join(fit, (outline *)arrived + i);
  wh_pool_drop(&draft->scratch, arrived);
  wh_pool_drop(&draft->scratch, outlines);
  WH_CHECK(wh_agree(draft->ctx, st));
  agree_on_worst(fit);
  return WHORL_OK;
}

static whorl_status move_sides(wh_draft *draft, int8_t (*way)[6]) {
  whorl_context *ctx = draft->ctx;
  fitting before = {.draft = draft, .way = way, .has_ways = true}, after = before;
  after.moved = true;
  before.twin =
      wh_pool_host(&draft->scratch, draft->seam_count, 8 * sizeof *before.twin, "periodic vertices");
  WH_CHECK(wh_agree(ctx, draft->scratch.status));
  WH_CHECK(fit_pairs(&before));
  double largest;
  WH_CHECK(wh_snap_twins(draft, before.twins, before.twin, &largest));
  WH_CHECK(fit_pairs(&after));
  (draft->source->tolerance > 0 ? wh_info : wh_warn)(
      ctx,
      "in the mesh, periodic faces only nearly match, worst near (%g, %g, %g); vertices are moved by up to %g (mesh.tolerance)",
      before.at[0], before.at[1], before.at[2], largest);
  if (after.worst > 0)
    wh_warn(ctx,
            "in the mesh, periodic faces near (%g, %g, %g) are curved differently, which leaves a gap of %g",
            after.at[0], after.at[1], after.at[2], after.worst);
  return WHORL_OK;
}

whorl_status wh_find_seams(wh_draft *draft) {
  fitting fit = {.draft = draft};
  fit.way = wh_pool_host(&draft->scratch, draft->mesh->count, sizeof *fit.way, "periodic faces");
  WH_CHECK(fit_pairs(&fit));
  if (fit.worst > 0) WH_CHECK(move_sides(draft, fit.way));
  int64_t *pairs = &draft->mesh->periodic_pairs;
  for (int32_t s = 0; s < draft->seam_count; s++) *pairs += draft->seam[s].face < 2 * draft->mesh->dimension;
  MPI_Allreduce(MPI_IN_PLACE, pairs, 1, MPI_INT64_T, MPI_SUM, draft->ctx->comm);
  return WHORL_OK;
}
