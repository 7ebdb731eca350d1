/* Finds at each node the indicator of the bodies of a Brinkman term, and which body it belongs to. */
#include "physics/sources/brinkman.h"

#include "sem/assemble.h"
#include "sem/positions.h"
#include "solve/smooth.h"
#include <float.h>

typedef struct {
  const wh_brinkman *term;
  const wh_space *space;
  wh_pool pool;
  double *position, *mass;
  double *own, *largest; /* indicators: of one body, and of all */
  double *claim;         /* the largest after each has been filtered */
  uint16_t *body;
} survey;

/* Returns the rounding of the corners. They may have passed through FP32, but that must not swell a body that
 * lies far from the origin. */
static double fit(const wh_immersed *body, wh_triangles triangles) {
  double low[3], high[3], scale[3] = {1, 1, 1}, rounding = 0, thinnest = INFINITY;
  wh_triangles_extent(triangles, low, high);
  for (int d = 0; d < 3 && body->is_fitted; d++)
    scale[d] = (body->box[1][d] - body->box[0][d]) / (high[d] - low[d]);
  const double least = fmin(fmin(scale[0], scale[1]), scale[2]);
  for (int d = 0; d < 3; d++) {
    if (body->keeps_shape || scale[d] > 1e100) scale[d] = fmin(least, 1e100);
    rounding = fmax(rounding, FLT_EPSILON * scale[d] * fmax(fabs(low[d]), fabs(high[d])));
    thinnest = fmin(thinnest, scale[d] * (high[d] - low[d]));
    for (int32_t t = 0; t < triangles.count && body->is_fitted; t++)
      for (int c = 0; c < 3; c++)
        triangles.corner[t][c][d] = body->box[0][d] + scale[d] * (triangles.corner[t][c][d] - low[d]);
  }
  return fmin(rounding, 1e-4 * thinnest);
}

whorl_status wh_load_body(wh_pool *pool, const wh_brinkman *term, const wh_immersed *body, wh_hull *hull) {
  wh_triangles triangles;
  whorl_status st = term->read_triangles(pool, body->path, &triangles);
  if (st != WHORL_OK) return wh_fail(pool->ctx, st, "%s.name: %s", body->key, whorl_last_error(pool->ctx));
  st = wh_hull_create(pool, triangles, fit(body, triangles), hull);
  return st == WHORL_OK
             ? st
             : wh_fail(pool->ctx, st, "%s.name: %s: %s", body->key, body->path, whorl_last_error(pool->ctx));
}

static double smooth_step(double t) { return t <= 0 ? 0 : t * t * t * (10 + t * (6 * t - 15)); }

static whorl_status measure_surface(const survey *s, const wh_immersed *body, const wh_hull *hull) {
  whorl_context *ctx = s->pool.ctx;
  const wh_space *space = s->space;
  enum { DOUBTFUL, INSIDE, VOLUME, SUMS };
  double sum[SUMS] = {(double)wh_body_distances(hull, space->count, s->position, body->reach, s->own)};
  for (int32_t n = 0; n < space->count; n++) {
    sum[INSIDE] += s->own[n] == 0;
    s->own[n] = body->is_smooth ? smooth_step(1 - s->own[n] / body->reach) : s->own[n] < INFINITY;
    if (n < space->numbering.nodes.owned) sum[VOLUME] += s->mass[n] * s->own[n];
  }
  MPI_Allreduce(MPI_IN_PLACE, sum, SUMS, MPI_DOUBLE, MPI_SUM, ctx->comm);
  const double *at = hull->opening, *low = hull->tree->low, *high = hull->tree->high;
  if (2 * sum[DOUBTFUL] > sum[INSIDE])
    return wh_fail(ctx, WHORL_ERR_INPUT,
                   "%s.name: %s: the surface is open at (%g, %g, %g), just where the mesh meets it",
                   body->key, body->path, at[0], at[1], at[2]);
  wh_info(ctx, "%s: %d triangles, over a volume of %.6g of the mesh", body->name, hull->triangles.count,
          sum[VOLUME]);
  if (hull->turned > 0) wh_info(ctx, "%s: %d triangles faced the wrong way", body->name, hull->turned);
  if (hull->open_edges > 0)
    wh_info(ctx, "%s: %d edges are open, as at (%g, %g, %g); the gaps are taken as closed", body->name,
            hull->open_edges, at[0], at[1], at[2]);
  if (sum[VOLUME] == 0)
    wh_warn(ctx, "%s: %s holds no node%s; it reaches from (%g, %g, %g) to (%g, %g, %g)", body->key,
            body->name, space->mesh->is_plane ? " in the plane z = 0" : "", low[0], low[1], low[2], high[0],
            high[1], high[2]);
  return WHORL_OK;
}

static whorl_status indicate(const survey *s, const wh_immersed *body) {
  const size_t count = s->space->count;
  if (body->zone) {
    int any = false;
#pragma omp parallel for schedule(static, 1024) reduction(|| : any)
    for (size_t n = 0; n < count; n++) {
      const double point[3] = {s->position[n], s->position[count + n], s->position[2 * count + n]};
      s->own[n] = wh_formula_value(body->zone, point, 0) != 0;
      any = any || s->own[n] != 0;
    }
    MPI_Allreduce(MPI_IN_PLACE, &any, 1, MPI_INT, MPI_LOR, s->pool.ctx->comm);
    if (!any) wh_warn(s->pool.ctx, "%s: the point zone %s holds no node", body->key, body->name);
    return WHORL_OK;
  }
  wh_pool pool = {.ctx = s->pool.ctx};
  wh_hull hull;
  whorl_status st = wh_agree(pool.ctx, wh_load_body(&pool, s->term, body, &hull));
  if (st == WHORL_OK) st = measure_surface(s, body, &hull);
  wh_pool_free(&pool);
  return st;
}

static whorl_status filter(const survey *s, double *values) {
  const whorl_status st = s->term->radius > 0 ? wh_smooth(s->space, s->term->radius, values) : WHORL_OK;
  return st == WHORL_OK
             ? st
             : wh_fail(s->pool.ctx, st, "%s.filter: %s", s->term->key, whorl_last_error(s->pool.ctx));
}

/* Point zones come first, since they see a plane at its own height. The first of equal claims holds. */
static whorl_status take_bodies(survey *s, bool zones) {
  const size_t count = s->space->count;
  for (size_t n = 0; n < count && !zones && s->space->mesh->is_plane; n++) s->position[2 * count + n] = 0;
  for (int32_t b = 0; b < s->term->count; b++) {
    if ((s->term->body[b].zone != NULL) != zones) continue;
    WH_CHECK(indicate(s, &s->term->body[b]));
    for (size_t n = 0; n < count; n++) s->largest[n] = wh_larger(s->largest[n], s->own[n]);
    if (s->term->count > 1) WH_CHECK(filter(s, s->own));
    for (size_t n = 0; n < count; n++)
      if (s->own[n] > s->claim[n] || (s->own[n] == s->claim[n] && b < s->body[n]))
        s->claim[n] = s->own[n], s->body[n] = (uint16_t)b;
  }
  return WHORL_OK;
}

static whorl_status immerse(survey *s) {
  const wh_space *space = s->space;
  double **const vector[] = {&s->mass, &s->own, &s->largest, &s->claim};
  for (int n = 0; n < 4; n++) *vector[n] = wh_pool_host(&s->pool, space->count, sizeof(double), "bodies");
  s->body = wh_pool_host(&s->pool, space->count, sizeof *s->body, "bodies");
  WH_CHECK(wh_agree(s->pool.ctx, s->pool.status));
  if (s->term->is_on_model && *s->term->is_on_model) return WHORL_OK;
  WH_CHECK(wh_node_positions(space, &s->pool, 0, &s->position));
  WH_CHECK(wh_agree(s->pool.ctx, wh_download(space, space->mass, space->count, s->mass)));
  WH_CHECK(take_bodies(s, true));
  WH_CHECK(take_bodies(s, false));
  WH_CHECK(filter(s, s->largest));
  const double q = s->term->penalty;
  for (double *x = s->largest; x < s->largest + space->count; x++)
    *x = *x >= 1 ? 1 : *x > 0 ? *x * (q + 1) / (q + *x) : 0;
  for (int32_t n = 0; n < space->count && wh_is_hollow(s->term); n++)
    s->largest[n] = 1 - s->largest[n], s->body[n] = 0;
  return WHORL_OK;
}

whorl_status wh_immerse_bodies(const wh_brinkman *term, wh_active_source *source) {
  const wh_space *space = source->system->space;
  wh_pool *pool = source->system->pool;
  survey s = {.term = term, .space = space, .pool = {.ctx = pool->ctx}};
  whorl_status st;
  WH_TRY(immerse(&s));
  source->bodies =
      (wh_immersion){.count = term->count,
                     .outside = fmin(term->limits[0], term->limits[1]),
                     .inside = fmax(term->limits[0], term->limits[1]),
                     .share = wh_pool_upload_as(pool, space->type, s.largest, space->count, "bodies"),
                     .body = wh_pool_upload(pool, s.body, space->count, sizeof *s.body, "bodies")};
  st = wh_agree(pool->ctx, pool->status);
done:
  wh_pool_free(&s.pool);
  return st;
}
