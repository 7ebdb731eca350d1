#include "sem/wrap.h"

#include "mesh/shift.h"
#include "sem/taps.h"
#include "sem/walls/images.h"
#include <string.h>

static double share_along(const double vector[3], const double axis[3]) {
  return wh_dot(vector, axis) / wh_dot(axis, axis);
}

static void add_if_independent(wh_wrapper *w, const double period[3]) {
  double *across = memcpy(w->across[w->count], period, sizeof *w->across);
  for (int i = 0; i < w->count; i++) {
    const double share = share_along(across, w->across[i]);
    for (int x = 0; x < 3; x++) across[x] -= share * w->across[i][x];
  }
  if (wh_dot(across, across) > 1e-6 * wh_dot(period, period))
    memcpy(w->period[w->count++], period, sizeof *w->period);
}

whorl_status wh_wrapper_create(const wh_mesh *mesh, int nq, wh_wrapper *wrapper) {
  const wh_mesh rest = wh_mesh_at_rest(mesh);
  wh_pool work = {.ctx = mesh->ctx};
  int32_t count = 0;
  wh_image *images;
  *wrapper = (wh_wrapper){.mesh = mesh, .nq = nq};
  const whorl_status st = wh_find_images(&rest, &work, &count, &images);
  for (int32_t i = 1; st == WHORL_OK && i < count && wrapper->count < 3; i++)
    add_if_independent(wrapper, images[i].shift);
  wh_pool_free(&work);
  return st;
}

typedef struct {
  const whorl_points_query *query;
  double middle[3];       /* of the mesh */
  int32_t count, *number; /* of the points that are still outside */
  double (*tried)[3];
  whorl_location *found;
} strays;

/* Of each point, the image that lies so many periods from the one nearest the middle. */
static whorl_status try_images(const wh_wrapper *w, const int offset[3], strays *s, double *place) {
  for (int32_t n = 0; n < s->count; n++) {
    double *point = memcpy(s->tried[n], s->query->position + 3 * (size_t)s->number[n], sizeof *s->tried);
    for (int i = w->count - 1; i >= 0; i--) {
      const double periods =
          offset[i] + round(share_along(s->middle, w->across[i]) - share_along(point, w->across[i]));
      for (int x = 0; x < 3; x++) point[x] += periods * w->period[i][x];
    }
  }
  WH_CHECK(wh_find_near(w->mesh, w->nq, s->count, (double *)s->tried, s->found));
  int32_t left = 0;
  for (int32_t n = 0; n < s->count; n++)
    if (wh_is_within(s->found + n, s->query->reach))
      memcpy(place + 3 * (size_t)s->number[n], s->tried[n], sizeof *s->tried);
    else
      s->number[left++] = s->number[n];
  s->count = left;
  return WHORL_OK;
}

static int32_t count_all(const wh_wrapper *w, int32_t count) {
  MPI_Allreduce(MPI_IN_PLACE, &count, 1, MPI_INT32_T, MPI_SUM, w->mesh->ctx->comm);
  return count;
}

static int alternate(int n) { return n % 2 ? (n + 1) / 2 : -n / 2; }

static whorl_status wrap(const wh_wrapper *w, wh_pool *work, const whorl_points_query *query,
                         const whorl_location *found, double *place, bool *moved) {
  strays s = {.query = query, .number = wh_pool_host(work, query->count, sizeof *s.number, "points outside")};
  for (int32_t n = 0; s.number && n < query->count; n++)
    if (!wh_is_within(found + n, query->reach)) s.number[s.count++] = n;
  s.tried = wh_pool_host(work, s.count, sizeof *s.tried, "points outside");
  s.found = wh_pool_host(work, s.count, sizeof *s.found, "points outside");
  WH_CHECK(wh_agree(work->ctx, work->status));
  const int32_t outside = count_all(w, s.count);
  double low[3], high[3];
  wh_mesh_extent(w->mesh, low, high);
  for (int x = 0; x < 3; x++) s.middle[x] = (low[x] + high[x]) / 2;
  int span[3] = {1, 1, 1}; /* the images along each period that may lie in the mesh's box */
  for (int i = 0; i < w->count; i++) {
    const double *across = w->across[i];
    double half = 0;
    for (int x = 0; x < 3; x++) half += fabs(across[x]) * (high[x] - s.middle[x]);
    span[i] += 2 * (int)(half / wh_dot(across, across) + 0.6);
  }
  int32_t left = outside;
  for (int n = 0; n < span[0] * span[1] * span[2] && left > 0; n++) {
    const int offset[3] = {alternate(n % span[0]), alternate(n / span[0] % span[1]),
                           alternate(n / span[0] / span[1])};
    WH_CHECK(try_images(w, offset, &s, place));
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
