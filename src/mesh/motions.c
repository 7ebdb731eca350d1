/* One pair of faces cannot tell how its sides differ: a rectangle fits its partner in two ways, and a thin
 * sector's nearly by a translation. So each way of one pair is a guess, which takes in the pairs that it
 * fits and is fitted to them anew. The guess that gathers most wins, and the pairs that remain begin again.
 */
#include "mesh/motions.h"

enum { MOST_FAMILIES = 64, MOST_ROUNDS = 16 };

/* Without fluid.cyclic, sides that are off a translation by less than this, as an angle and as a share of the
 * period, count as badly made translates. */
static const double least_turn = 0.01;

typedef struct {
  wh_draft *draft;
  int32_t count;
  wh_face_pair *pair;
  wh_face_pair seed;
} search;

typedef struct {
  wh_rigid motion;
  wh_point_pairs corners; /* of the pairs that it fits */
} family;

typedef struct {
  int from, k; /* the side that the motion moves, or -1 if it fits neither way */
} match;

/* A half turn fits both ways, and rounding must not choose. */
static match match_pair(const search *s, const wh_rigid *motion, const wh_face_pair *pair) {
  match best = {-1, 0};
  double least = pair->reach;
  for (int from = 0; from < 2 && !pair->is_settled; from++) {
    const wh_quad *a = &pair->side[from], *b = &pair->side[!from];
    double centre[3] = {a->centre[0], a->centre[1], a->centre[2]};
    wh_move_point(motion, centre);
    if (!(wh_distance(centre, b->centre) <= least)) continue;
    for (int k = 0; k < 4; k++) {
      const double miss =
          wh_may_meet(k, s->draft->mesh->dimension) ? wh_quad_miss(motion, a, b, k) : INFINITY;
      if (miss < least) least = miss - 1e-4 * pair->reach, best = (match){from, k};
    }
  }
  return best;
}

static wh_point_pairs no_corners(const search *s) {
  wh_point_pairs corners = {0};
  for (int n = 0; n < 6; n++) corners.origin[n / 3][n % 3] = s->seed.side[n / 3].centre[n % 3];
  return corners;
}

/* Collective. */
static family grow(const search *s, wh_rigid guess) {
  family f = {.motion = guess};
  for (int round = 0; round < MOST_ROUNDS; round++) {
    wh_point_pairs corners = no_corners(s);
    for (const wh_face_pair *pair = s->pair; pair - s->pair < s->count; pair++) {
      const match m = match_pair(s, &f.motion, pair);
      if (m.from >= 0) wh_add_quad_pair(&corners, &pair->side[m.from], &pair->side[!m.from], m.k);
    }
    MPI_Allreduce(MPI_IN_PLACE, &corners.sum, sizeof corners.sum / sizeof(double), MPI_DOUBLE, MPI_SUM,
                  s->draft->ctx->comm);
    if (corners.sum.count <= f.corners.sum.count) break;
    f = (family){wh_fit_rigid(&corners, s->draft->mesh->dimension), corners};
  }
  return f;
}

/* Collective. The guesses are the seed's translation, and its best motion for each k. */
static family choose_family(const search *s) {
  const wh_quad *side = s->seed.side;
  double shift[3];
  for (int d = 0; d < 3; d++) shift[d] = side[1].centre[d] - side[0].centre[d];
  family best = grow(s, wh_translation(shift));
  for (int k = 0; k < 4; k++) {
    if (!wh_may_meet(k, s->draft->mesh->dimension)) continue;
    wh_point_pairs corners = no_corners(s);
    wh_add_quad_pair(&corners, &side[0], &side[1], k);
    const family f = grow(s, wh_fit_rigid(&corners, s->draft->mesh->dimension));
    const double more = f.corners.sum.count - best.corners.sum.count;
    if (more > 0 || (more == 0 && wh_rigid_score(&f.motion) < wh_rigid_score(&best.motion))) best = f;
  }
  return best;
}

/* Collective. Returns false if no pair is left. */
static bool choose_seed(search *s) {
  whorl_context *ctx = s->draft->ctx;
  int64_t least = INT64_MAX, own = INT64_MAX;
  for (const wh_face_pair *pair = s->pair; pair - s->pair < s->count; pair++)
    if (!pair->is_settled && pair->id < own) own = pair->id, s->seed = *pair;
  MPI_Allreduce(&own, &least, 1, MPI_INT64_T, MPI_MIN, ctx->comm);
  int holder = own == least ? ctx->rank : 0;
  MPI_Allreduce(MPI_IN_PLACE, &holder, 1, MPI_INT, MPI_MAX, ctx->comm);
  MPI_Bcast(&s->seed, sizeof s->seed, MPI_BYTE, holder, ctx->comm);
  return least < INT64_MAX;
}

/* The largest, over a family: */
enum { RIGID_MISS, SHIFTED_MISS, MAGNITUDE, EXTENT, MEASURES };

/* Collective. */
static void measure(const search *s, const family *f, const wh_rigid *shifted, double largest[MEASURES]) {
  for (const wh_face_pair *pair = s->pair; pair - s->pair < s->count; pair++) {
    const match m = match_pair(s, &f->motion, pair);
    if (m.from < 0) continue;
    const wh_quad *a = &pair->side[m.from], *b = &pair->side[!m.from];
    const double own[MEASURES] = {wh_quad_miss(&f->motion, a, b, m.k), wh_quad_miss(shifted, a, b, m.k),
                                  fmax(wh_magnitude(4, a->corner[0]), wh_magnitude(4, b->corner[0])),
                                  wh_distance(a->corner[0], s->seed.side[0].centre)};
    for (int n = 0; n < MEASURES; n++) largest[n] = fmax(largest[n], own[n]);
  }
  MPI_Allreduce(MPI_IN_PLACE, largest, MEASURES, MPI_DOUBLE, MPI_MAX, s->draft->ctx->comm);
}

/* Takes the axis for one of the coordinates', and the angle for a whole part of a turn, if they are within
 * the error of the fit. */
static void round_off(double error, double axis[3], double *angle) {
  for (int d = 0; d < 3; d++)
    if (fabs(axis[d] * *angle) < error && fabs(axis[d]) < 0.01) axis[d] = 0;
  const double length = sqrt(wh_dot(axis, axis)), part = 2 * M_PI / round(2 * M_PI / *angle);
  for (int d = 0; d < 3; d++) axis[d] /= length;
  if (fabs(part - *angle) < error) *angle = part;
  if (*angle == -M_PI) *angle = M_PI;
}

/* Also sets the mesh's centre. */
static void announce(const wh_draft *draft, const wh_rigid *motion, double angle, double rounding) {
  const double *axis = draft->mesh->axis, *shift = motion->shift, pitch = wh_dot(axis, shift);
  double across[3], centre[3];
  wh_cross(axis, shift, across);
  for (int d = 0; d < 3; d++) {
    centre[d] = (shift[d] - pitch * axis[d] + across[d] / tan(angle / 2)) / 2;
    if (fabs(centre[d] * angle) < rounding) centre[d] = 0;
    if (draft->motions == 1) draft->mesh->centre[d] = centre[d];
  }
  wh_info(
      draft->ctx,
      "in the mesh, periodic sides differ by a rotation of %g degrees about (%g, %g, %g) through (%g, %g, %g), "
      "and by %g along that axis",
      angle * 180 / M_PI, axis[0], axis[1], axis[2], centre[0], centre[1], centre[2],
      fabs(pitch) < rounding ? 0 : pitch);
}

static whorl_status add_motion(wh_draft *draft, const family *f, const double largest[MEASURES]) {
  double axis[3], across[3], angle = wh_rigid_angle(&f->motion, axis), *common = draft->mesh->axis;
  const double rounding = 2 * largest[RIGID_MISS] + 3e-7 * largest[MAGNITUDE];
  round_off(rounding / largest[EXTENT], axis, &angle);
  for (int d = 0; d < 3 && draft->motions == 0; d++) common[d] = axis[d];
  wh_cross(axis, common, across);
  if (wh_dot(across, across) > 1e-6)
    return wh_fail(
        draft->ctx, WHORL_ERR_UNSUPPORTED,
        "periodic sides differ by rotations about (%.3g, %.3g, %.3g) and about (%.3g, %.3g, %.3g), "
        "but all such axes must be parallel",
        common[0], common[1], common[2], axis[0], axis[1], axis[2]);
  if (draft->motions == WH_MOST_MOTIONS)
    return wh_fail(draft->ctx, WHORL_ERR_UNSUPPORTED, "periodic sides differ by more than %d rotations",
                   WH_MOST_MOTIONS);
  if (wh_dot(axis, common) < 0) angle = -angle;
  wh_rigid *motion = &draft->motion[draft->motions];
  draft->angle[draft->motions++] = angle;
  *motion = wh_rotation(common, angle);
  wh_fit_shift(&f->corners, motion);
  const double copies = 2 * M_PI / fabs(angle);
  if (fabs(wh_dot(common, motion->shift)) < rounding && fabs(copies - round(copies)) < 1e-6 && copies < 1e4)
    draft->mesh->sectors = (int32_t)round(copies);
  announce(draft, motion, angle, rounding);
  return WHORL_OK;
}

/* Collective. Sets *way to that of the family. */
static whorl_status judge(const search *s, const family *f, int *way) {
  double axis[3], largest[MEASURES] = {0};
  wh_rigid shifted = wh_translation((double[3]){0});
  wh_fit_shift(&f->corners, &shifted);
  measure(s, f, &shifted, largest);
  const double miss = largest[SHIFTED_MISS], period = sqrt(wh_dot(shifted.shift, shifted.shift));
  const bool is_plain = fabs(wh_rigid_angle(&f->motion, axis)) > least_turn || miss > least_turn * period;
  const bool rotates = miss > 10 * largest[RIGID_MISS] &&
                       (s->draft->source->is_cyclic ? miss > 3e-7 * largest[MAGNITUDE]
                                                    : is_plain && miss > 2e-5 * largest[MAGNITUDE]);
  *way = rotates ? s->draft->motions + 1 : 0;
  return rotates ? add_motion(s->draft, f, largest) : WHORL_OK;
}

whorl_status wh_find_motions(wh_draft *draft, int32_t count, wh_face_pair *pairs) {
  search s = {.draft = draft, .count = count, .pair = pairs};
  for (int n = 0; n < MOST_FAMILIES && choose_seed(&s); n++) {
    const family f = choose_family(&s);
    int way = 0;
    if (f.corners.sum.count > 0) WH_CHECK(judge(&s, &f, &way));
    for (wh_face_pair *pair = pairs; pair - pairs < count; pair++) {
      const match m = match_pair(&s, &f.motion, pair);
      if (m.from >= 0) pair->way = m.from == 0 ? way : -way;
      pair->is_settled |= m.from >= 0 || pair->id == s.seed.id;
    }
  }
  return WHORL_OK;
}
