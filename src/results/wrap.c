#include "results/wrap.h"

#include "mesh/shift.h"
#include "sem/taps.h"
#include <string.h>

whorl_status wh_wrapper_create(const wh_mesh *mesh, int nq, wh_pool *pool, wh_wrapper *wrapper) {
  const wh_mesh rest = wh_mesh_at_rest(mesh);
  *wrapper = (wh_wrapper){.mesh = mesh, .nq = nq};
  return wh_find_images(&rest, pool, &wrapper->count, &wrapper->images);
}

/* Moves a point by whole periods, for as long as that brings it nearer. */
static void approach(const wh_wrapper *w, const double goal[3], double point[3]) {
  for (int32_t i = 1; i < w->count; i++) {
    double moved[3];
    wh_image_of(w->images + i, point, moved);
    if (!(wh_distance(moved, goal) < wh_distance(point, goal))) continue;
    memcpy(point, moved, sizeof moved);
    i = 0;
  }
}

typedef struct {
  int32_t count, *number; /* of the points that are still outside */
  double (*near)[3], (*tried)[3];
  whorl_location *found;
} strays;

static whorl_status try_image(const wh_wrapper *w, const wh_image *image, double reach, strays *s,
                              double *place) {
  for (int32_t n = 0; n < s->count; n++) wh_image_of(image, s->near[n], s->tried[n]);
  WH_CHECK(wh_find_near(w->mesh, w->nq, s->count, (double *)s->tried, s->found));
  int32_t left = 0;
  for (int32_t n = 0; n < s->count; n++) {
    if (wh_is_within(s->found + n, reach)) {
      memcpy(place + 3 * (size_t)s->number[n], s->tried[n], sizeof *s->tried);
      continue;
    }
    s->number[left] = s->number[n];
    memmove(s->near[left++], s->near[n], sizeof *s->near);
  }
  s->count = left;
  return WHORL_OK;
}

static int32_t count_all(const wh_wrapper *w, int32_t count) {
  MPI_Allreduce(MPI_IN_PLACE, &count, 1, MPI_INT32_T, MPI_SUM, w->mesh->ctx->comm);
  return count;
}

static whorl_status wrap(const wh_wrapper *w, wh_pool *work, const whorl_points_query *query,
                         const whorl_location *found, double *place, bool *moved) {
  strays s = {.number = wh_pool_host(work, query->count, sizeof *s.number, "points outside")};
  for (int32_t n = 0; s.number && n < query->count; n++)
    if (!wh_is_within(found + n, query->reach)) s.number[s.count++] = n;
  s.near = wh_pool_host(work, s.count, sizeof *s.near, "points outside");
  s.tried = wh_pool_host(work, s.count, sizeof *s.tried, "points outside");
  s.found = wh_pool_host(work, s.count, sizeof *s.found, "points outside");
  WH_CHECK(wh_agree(work->ctx, work->status));
  const int32_t outside = count_all(w, s.count);
  double low[3], high[3];
  wh_mesh_extent(w->mesh, low, high);
  const double middle[3] = {(low[0] + high[0]) / 2, (low[1] + high[1]) / 2, (low[2] + high[2]) / 2};
  for (int32_t n = 0; n < s.count; n++) {
    memcpy(s.near[n], query->position + 3 * (size_t)s.number[n], sizeof *s.near);
    approach(w, middle, s.near[n]);
  }
  int32_t left = outside;
  for (int32_t i = 0; i < w->count && left > 0; i++) {
    WH_CHECK(try_image(w, w->images + i, query->reach, &s, place));
    left = count_all(w, s.count);
  }
  *moved = left < outside;
  return WHORL_OK;
}

whorl_status wh_wrap_points(const wh_wrapper *wrapper, const whorl_points_query *query,
                            const whorl_location *found, double *place, bool *moved) {
  wh_pool work = {.ctx = wrapper->mesh->ctx};
  if (query->count > 0) memcpy(place, query->position, 3 * sizeof *place * query->count);
  const whorl_status st = wrap(wrapper, &work, query, found, place, moved);
  wh_pool_free(&work);
  return st;
}
