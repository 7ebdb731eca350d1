/* The way of RANS to its steady state: the flow runs on with local steps. Once it is near, each horizon
 * starts from the best mixture of the last ones' results (Anderson, J. ACM 12, 1965). That takes no
 * derivative, so the closures' kinks do no harm, and the solves may be loose. */
#include "search/steady.h"

#include <cblas.h>
#include <lapacke.h>
#include <math.h>
#include <string.h>

enum { DEEPEST = 15, FEWEST = 4, PATIENCE = 40, LONGEST_HORIZON = 200, ROOM = 3 };

/* A state that has moved further than this gets new steps. A residual below `rounding` is no more than that.
 */
static const double far = 0.1, rounding = 1e-13;

typedef struct {
  int depth, count;                      /* of the horizons that are kept, and of all with these steps */
  double *const *result, *const *change; /* of each */
  double product[DEEPEST][DEEPEST];      /* of the changes */
  double energy;                         /* for which the steps were chosen; the state is in `mean` */
  double least;                          /* residual so far, */
  int since;                             /* and the horizons since */
} course;

static int kept(const course *c) { return c->count < c->depth ? c->count : c->depth; }

static int newest(const course *c) { return (c->count - 1) % c->depth; }

static void copy(const wh_steady *s, const double *from, double *to) {
  memcpy(to, from, s->map.length * sizeof *to);
}

static double distance(const wh_steady *s, const double *a, const double *b) {
  double square = 0;
  for (size_t n = 0; n < s->map.length; n++) square += (a[n] - b[n]) * (a[n] - b[n]);
  MPI_Allreduce(MPI_IN_PLACE, &square, 1, MPI_DOUBLE, MPI_SUM, s->pool.ctx->comm);
  return sqrt(square);
}

static whorl_status choose_steps(wh_steady *s, course *c) {
  const wh_flow *flow = s->map.flow[0];
  c->count = 0;
  s->is_near = true;
  c->energy = wh_flow_now(flow)->energy;
  return wh_map_localise(&s->map, s->search->cfl,
                         s->search->cfl / WH_LOCAL_CFL * wh_accurate_step(s->search, flow));
}

/* Leaves the result in `trial`. */
static whorl_status take_horizon(wh_steady *s, course *c) {
  wh_map *map = &s->map;
  map->error = fmin(fmax(1e-4 * s->search->residual, 1e-14), 1e-6);
  WH_CHECK(wh_map_put(map, s->x));
  bool has_new_steps = !s->is_near;
  WH_CHECK(has_new_steps ? choose_steps(s, c) : wh_map_keep_up(map, s->search->cfl, &has_new_steps));
  if (has_new_steps) {
    c->count = 0;
    wh_steady_rescale(s);
    copy(s, s->x, s->mean);
    WH_CHECK(wh_map_put(map, s->x));
  }
  for (int32_t n = 0; n < s->horizon; n++) {
    WH_CHECK(wh_map_step(map, map->dt));
    if (wh_flow_now(map->flow[0])->energy > 1.5 * c->energy) WH_CHECK(choose_steps(s, c));
  }
  WH_CHECK(wh_map_get(map, s->trial));
  return wh_check_smoothness(map, s->krylov->basis);
}

/* If the flow diverges, the horizon is taken again: from a state that is no mixture, or else with shorter
 * steps. */
static whorl_status insist(wh_steady *s, course *c) {
  whorl_status st;
  while ((st = take_horizon(s, c)) == WHORL_ERR_DIVERGED && s->search->cfl > WH_LOCAL_CFL / 50) {
    if (c->count > 1)
      copy(s, c->result[newest(c)], s->x);
    else
      s->search->cfl *= 0.6;
    s->is_near = false;
    c->count = 0;
  }
  return st;
}

/* Also finds by how much more the results have differed than their changes. */
static void remember(wh_steady *s, course *c) {
  const int at = c->count++ % c->depth;
  copy(s, s->trial, c->result[at]);
  copy(s, s->trial, c->change[at]);
  cblas_daxpy((int)s->map.length, -1, s->x, 1, c->change[at], 1);
  s->amplification = c->count > 1 ? fmax(0.9 * s->amplification, 1) : 1;
  for (int n = 0; n < kept(c); n++)
    c->product[at][n] = c->product[n][at] = wh_state_dot(&s->map, s->map.length, c->change[at], c->change[n]);
  for (int n = 0; n < kept(c); n++) {
    const double square = c->product[at][at] - 2 * c->product[at][n] + c->product[n][n];
    if (square > 0)
      s->amplification = fmax(s->amplification, distance(s, s->trial, c->result[n]) / sqrt(square));
  }
  s->search->residual = sqrt(c->product[at][at]);
}

/* With the weights, of sum 1, under which the changes cancel best. A penalty keeps them moderate. */
static void mix(const wh_steady *s, const course *c) {
  const int count = kept(c);
  double matrix[DEEPEST][DEEPEST], weight[DEEPEST], sum = 0;
  memcpy(matrix, c->product, sizeof matrix);
  for (int n = 0; n < count; n++) matrix[n][n] *= 1 + 1e-4, weight[n] = 1;
  if (LAPACKE_dposv_work(LAPACK_COL_MAJOR, 'L', count, 1, *matrix, DEEPEST, weight, count)) return;
  for (int n = 0; n < count; n++) sum += weight[n];
  memset(s->x, 0, s->map.length * sizeof *s->x);
  for (int n = 0; n < count; n++) cblas_daxpy((int)s->map.length, weight[n] / sum, c->result[n], 1, s->x, 1);
}

/* An error may also be on its way through the domain, or be slower than those that have shown themselves. */
static bool is_accurate(const wh_steady *s, const course *c) {
  const double passage =
      wh_crossing_time(s->search, s->map.flow[0]) / (s->horizon * s->map.dt * s->map.stretch);
  const double amplification = fmax(3 * fmax(s->amplification, passage), wh_hidden_amplification(s));
  return s->search->residual <= rounding * fmax(1, wh_state_norm(&s->map, s->x)) ||
         (c->count >= FEWEST && s->search->residual * amplification <= s->search->tolerance);
}

/* What does not fall is too slow for the horizon, or is fed by the steps. */
static bool has_stalled(wh_steady *s, course *c) {
  if (s->search->residual < 0.9 * c->least) c->least = s->search->residual, c->since = 0;
  if (c->since++ < PATIENCE) return false;
  c->least = INFINITY;
  if (s->horizon < LONGEST_HORIZON) s->horizon *= 2;
  if (s->search->cfl > WH_LOCAL_CFL / 2) s->search->cfl *= 0.8;
  return true;
}

whorl_status wh_settle(wh_steady *s, bool *has_converged) {
  wh_search *search = s->search;
  const int depth = (int)fmin(DEEPEST, (s->krylov->most - ROOM) / 2.0);
  course c = {.depth = depth,
              .result = s->krylov->basis + ROOM,
              .change = s->krylov->basis + ROOM + depth,
              .energy = wh_flow_now(s->map.flow[0])->energy,
              .least = INFINITY};
  copy(s, s->x, s->mean);
  *has_converged = false;
  if (isnan(search->residual)) search->residual = 1;
  while (!wh_search_is_spent(search)) {
    WH_CHECK(insist(s, &c));
    search->method = c.count > 1 ? "mixing" : "marching";
    remember(s, &c);
    copy(s, s->trial, s->x);
    WH_CHECK(wh_search_count(search));
    if (is_accurate(s, &c)) WH_CHECK(wh_rests_meanwhile(s, search->residual, has_converged));
    if (*has_converged) break;
    if (has_stalled(s, &c)) {
      s->is_near = false;
    } else if (distance(s, s->x, s->mean) > far) {
      s->is_near = false;
      search->cfl = fmin(1.2 * search->cfl, WH_LOCAL_CFL); /* what has cut it may have passed */
    }
    if (s->is_near && c.count > 1) mix(s, &c);
  }
  return WHORL_OK;
}
