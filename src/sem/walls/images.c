/* A periodic pair is two faces that are one entity, and lie apart. Each motion is taken from the widest pair
 * that no other explains, and then again from three far corners of the pairs that it explains. */
#include "sem/walls/images.h"

#include "base/route.h"
#include "sem/walls/frame.h"
#include <stdlib.h>
#include <string.h>

enum { MOST_MOTIONS = 8, MOST_IMAGES = 4096 };

static const double least_turn = 1.5e-3; /* in radians: less is the noise of a translation */
static const wh_image unmoved = {.turn = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};

typedef struct {
  int64_t entity;
  double corner[4][3]; /* in the order on which elements agree */
  double edge;         /* the shortest of its element */
} side;

typedef struct {
  const side *side[2];
  int motion; /* from 1, or 0 while none explains it */
} pair;

/* A corner and its twin. */
typedef struct {
  double at[2][3];
} twins;

static side side_of(const wh_element *element, int face) {
  const int part = wh_face_part(face), flags = element->orientation[part];
  side it = {.entity = element->entity[part], .edge = INFINITY};
  for (int c = 0; c < 4; c++) {
    const int a = c % 2 ^ !!(flags & WH_REVERSE_A), b = c / 2 ^ !!(flags & WH_REVERSE_B);
    const int corner = wh_face_corner(face, c);
    memcpy(it.corner[flags & WH_SWAP ? b + 2 * a : a + 2 * b], element->corner[corner], sizeof *it.corner);
    it.edge = fmin(it.edge, wh_shortest_edge(&element->corner[0][0], corner));
  }
  return it;
}

static int by_entity(const void *a, const void *b) {
  const int64_t first = ((const side *)a)->entity, second = ((const side *)b)->entity;
  return (first > second) - (first < second);
}

/* How far the motion leaves the corners of one side from those of the other. */
static double miss(const wh_image *motion, const side *from, const side *to) {
  double largest = 0, moved[3];
  for (int c = 0; c < 4; c++) {
    wh_image_of(motion, from->corner[c], moved);
    largest = fmax(largest, wh_distance(moved, to->corner[c]));
  }
  return largest;
}

static whorl_status find_pairs(const wh_mesh *mesh, wh_pool *pool, int32_t *count, pair **pairs) {
  whorl_context *ctx = mesh->ctx;
  const int faces = mesh->is_plane ? 4 : 6;
  side *own = wh_pool_host(pool, (size_t)faces * mesh->count, sizeof *own, "inner faces");
  int *to = wh_pool_host(pool, (size_t)faces * mesh->count, sizeof *to, "owners of inner faces");
  WH_CHECK(wh_agree(ctx, pool->status));
  int32_t sent = 0;
  for (int32_t f = 0; f < faces * mesh->count; f++) {
    if (mesh->element[f / faces].zone[f % faces] != WH_NO_ZONE) continue;
    own[sent] = side_of(&mesh->element[f / faces], f % faces);
    to[sent] = (int)(own[sent].entity % ctx->ranks);
    sent++;
  }
  wh_route route = {0};
  whorl_status st;
  WH_TRY(wh_route_plan(ctx, sent, to, &route));
  side *sides = wh_pool_host(pool, route.received, sizeof *sides, "inner faces");
  *pairs = wh_pool_host(pool, route.received / 2, sizeof **pairs, "periodic pairs");
  WH_TRY(wh_agree(ctx, pool->status));
  WH_TRY(wh_route_send(&route, own, sizeof *own, sides));
  if (route.received) qsort(sides, route.received, sizeof *sides, by_entity);
  for (int32_t i = 1; i < route.received; i++) {
    const side *a = &sides[i - 1], *b = &sides[i];
    if (a->entity == b->entity && miss(&unmoved, a, b) > fmax(a->edge, b->edge) / 2)
      (*pairs)[(*count)++] = (pair){.side = {a, b}};
  }
done:
  wh_route_free(&route);
  return st;
}

/* Gives all ranks the record of the one with the highest score, and returns that score. */
static double elect(whorl_context *ctx, double score, void *record, int bytes) {
  struct {
    double score;
    int rank;
  } best = {score, ctx->rank};
  MPI_Allreduce(MPI_IN_PLACE, &best, 1, MPI_DOUBLE_INT, MPI_MAXLOC, ctx->comm);
  MPI_Bcast(record, bytes, MPI_BYTE, best.rank, ctx->comm);
  return best.score;
}

static twins twins_of(const pair *it, int c) {
  twins both;
  for (int s = 0; s < 2; s++) memcpy(both.at[s], it->side[s]->corner[c], sizeof *both.at);
  return both;
}

static wh_image motion_of(const twins point[3]) {
  double axis[2][3][3], largest = 0;
  for (int s = 0; s < 2; s++) {
    double leg[2][3];
    for (int i = 0; i < 6; i++) leg[i / 3][i % 3] = point[1 + i / 3].at[s][i % 3] - point[0].at[s][i % 3];
    wh_frame(leg[0], leg[1], axis[s]);
  }
  wh_image motion = {0};
  for (int i = 0; i < 3; i++)
    for (int j = 0; j < 3; j++) {
      for (int k = 0; k < 3; k++) motion.turn[i][j] += axis[1][k][i] * axis[0][k][j];
      largest = fmax(largest, fabs(motion.turn[i][j] - (i == j)));
    }
  if (largest < least_turn) motion = unmoved;
  for (int d = 0; d < 3; d++) motion.shift[d] = point[0].at[1][d] - wh_dot(motion.turn[d], point[0].at[0]);
  return motion;
}

/* Marks the free pairs that the motion explains, and puts their sides in its order. */
static void claim(const wh_image *motion, int number, double stride, int32_t count, pair *pairs) {
  for (pair *it = pairs; it < pairs + count; it++)
    for (int s = 0; s < 2 && !it->motion; s++) {
      const side *from = it->side[s], *to = it->side[!s];
      if (miss(motion, from, to) < 0.02 * (stride + miss(&unmoved, from, to)))
        *it = (pair){{from, to}, number};
    }
}

/* Sets point k to the corner furthest from the first point, or from the line through the first two. */
static void spread_out(whorl_context *ctx, int number, int32_t count, const pair *pairs, int k,
                       twins *point) {
  double best = -1, line[3], leg[3], cross[3];
  for (int d = 0; d < 3; d++) line[d] = point[1].at[0][d] - point[0].at[0][d];
  for (int32_t i = 0; i < count; i++)
    for (int c = 0; c < 4 && pairs[i].motion == number; c++) {
      for (int d = 0; d < 3; d++) leg[d] = pairs[i].side[0]->corner[c][d] - point[0].at[0][d];
      wh_cross(line, leg, cross);
      const double score = k == 1 ? wh_dot(leg, leg) : wh_dot(cross, cross);
      if (score > best) best = score, point[k] = twins_of(&pairs[i], c);
    }
  elect(ctx, best, &point[k], sizeof *point);
}

/* False if all pairs are explained. `start` is a point of the side that the motion leaves. */
static bool next_motion(whorl_context *ctx, int number, int32_t count, pair *pairs, wh_image *motion,
                        double start[3]) {
  twins point[3] = {0};
  double widest = -1;
  for (const pair *it = pairs; it < pairs + count; it++) {
    const side *face = it->side[0];
    const double width =
        fmin(wh_distance(face->corner[0], face->corner[1]), wh_distance(face->corner[0], face->corner[2]));
    if (it->motion || width <= widest) continue;
    widest = width;
    for (int c = 0; c < 3; c++) point[c] = twins_of(it, c);
  }
  if (elect(ctx, widest, point, sizeof point) < 0) return false;
  double stride = 0;
  for (int c = 0; c < 3; c++) {
    const double length = wh_distance(point[c].at[0], point[c].at[1]);
    if (length > stride) stride = length, memcpy(start, point[c].at[0], sizeof *point->at);
  }
  *motion = motion_of(point);
  claim(motion, number, stride, count, pairs);
  for (int k = 1; k < 3; k++) spread_out(ctx, number, count, pairs, k, point);
  *motion = motion_of(point);
  claim(motion, number, stride, count, pairs);
  return true;
}

static void step_of(const wh_image *motion, const double point[3], double step[3]) {
  wh_image_of(motion, point, step);
  for (int d = 0; d < 3; d++) step[d] -= point[d];
}

/* How often the motion must be repeated each way: more than once if the mesh leans over its period. */
static int reach_of(const wh_mesh *mesh, const wh_image *motion, const double start[3]) {
  const double(*turn)[3] = motion->turn;
  double axis[3] = {turn[2][1] - turn[1][2], turn[0][2] - turn[2][0], turn[1][0] - turn[0][1]}, first[3];
  const double sine = sqrt(wh_dot(axis, axis)) / 2, cosine = (turn[0][0] + turn[1][1] + turn[2][2] - 1) / 2;
  if (sine < least_turn && cosine < 0) return 1;
  step_of(motion, start, first);
  if (sine == 0) memcpy(axis, first, sizeof axis);
  double frame[3][3], range[2] = {-INFINITY, -INFINITY};
  wh_frame(axis, first, frame);
  const double pitch = wh_dot(first, frame[0]), stride = sqrt(wh_dot(first, first));
  const bool advances = fabs(pitch) > 0.01 * stride;
  for (int64_t c = 0; c < 8 * (int64_t)mesh->count; c++) {
    const double *corner = mesh->element[c / 8].corner[c % 8];
    double step[3];
    step_of(motion, corner, step);
    const double x = wh_dot(step, frame[1]), y = wh_dot(step, frame[2]);
    if (!advances && hypot(x, y) < 0.01 * stride) continue; /* on the axis */
    const double periods = advances ? wh_dot(corner, frame[0]) / pitch : atan2(y, x) / atan2(sine, cosine);
    range[0] = fmax(range[0], -periods);
    range[1] = fmax(range[1], periods);
  }
  MPI_Allreduce(MPI_IN_PLACE, range, 2, MPI_DOUBLE, MPI_MAX, mesh->ctx->comm);
  const double most = advances ? MOST_IMAGES : M_PI / atan2(sine, cosine) + 0.5;
  return (int)fmax(1, fmin(range[0] + range[1] + 0.75, most));
}

/* The image, and then the motion or its inverse. */
static wh_image follow(const wh_image *image, const wh_image *motion, bool backwards) {
  wh_image both = {0};
  for (int i = 0; i < 3; i++) {
    for (int k = 0; k < 3; k++) {
      const double entry = backwards ? motion->turn[k][i] : motion->turn[i][k];
      for (int j = 0; j < 3; j++) both.turn[i][j] += entry * image->turn[k][j];
      both.shift[i] += entry * (image->shift[k] - (backwards ? motion->shift[k] : 0));
    }
    if (!backwards) both.shift[i] += motion->shift[i];
  }
  return both;
}

static whorl_status list_images(const wh_mesh *mesh, wh_pool *scratch, int32_t *count, wh_image *images) {
  int32_t pair_count = 0;
  pair *pairs = NULL;
  WH_CHECK(find_pairs(mesh, scratch, &pair_count, &pairs));
  wh_image motion;
  double start[3] = {0};
  for (int number = 1; next_motion(mesh->ctx, number, pair_count, pairs, &motion, start); number++) {
    const int reach = reach_of(mesh, &motion, start), before = *count;
    if (number > MOST_MOTIONS || before * (2 * reach + 1) > MOST_IMAGES)
      return wh_fail(mesh->ctx, WHORL_ERR_UNSUPPORTED,
                     "the distance to the wall would need over %d copies of the mesh: its periodic sides are "
                     "too many, or lean over too many periods, as near (%g, %g, %g)",
                     MOST_IMAGES, start[0], start[1], start[2]);
    for (int32_t i = 0; i < before; i++)
      for (int way = 0; way < 2; way++)
        for (int k = 0; k < reach; k++, ++*count)
          images[*count] = follow(&images[k ? *count - 1 : i], &motion, way);
  }
  return WHORL_OK;
}

whorl_status wh_find_images(const wh_mesh *mesh, wh_pool *pool, int32_t *count, wh_image **images) {
  *images = wh_pool_host(pool, MOST_IMAGES, sizeof **images, "periodic images");
  WH_CHECK(wh_agree(mesh->ctx, pool->status));
  **images = unmoved;
  *count = 1;
  wh_pool scratch = {.ctx = mesh->ctx};
  const whorl_status st = list_images(mesh, &scratch, count, *images);
  wh_pool_free(&scratch);
  return st;
}
