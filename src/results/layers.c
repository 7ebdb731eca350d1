/* Each element casts a *shadow* on the kept axes: an interval or a quadrilateral. Elements with the same
 * shadow share its bins. Where the mesh is extruded in a way that suits, its columns or layers are the
 * shadows. Any other mesh will do too if its elements line up, as those beside a step do. */
#include "results/layers.h"

#include "mesh/product/product.h"
#include <math.h>
#include <stdlib.h>

#define SLANT 0.7548776662466927 /* of the line along which shadows are sorted; no grid follows it */
#define TOLERANCE 1e-3           /* as a share of a shadow's shortest side */

typedef struct {
  double key; /* of the centre */
  double corner[4][2], tolerance;
} shadow;

typedef struct {
  const wh_mesh *mesh;
  const wh_space *space;
  wh_pool work;
  int kept, nq;
  const int *axis;
  shadow *shadows; /* distinct, sorted by key, of all ranks */
  int32_t count;
  int32_t *first_bin; /* of each shadow, and then the number of bins */
} survey;

typedef struct {
  double xyz[3 * WH_MAX_NODES];
  int step[2]; /* between nodes along the shadow's axes */
  shadow cast;
  double miss; /* by which the element is not all above it */
} view;

static double coordinate(const survey *s, const view *v, int which, int node) {
  return which < s->kept ? v->xyz[s->axis[which] * s->nq * s->nq * s->nq + node] : 0;
}

/* How far the kept coordinates move along the element's lines that have this step between their nodes. */
static double drift(const survey *s, const view *v, int step) {
  double most = 0;
  for (int node = 0; node < s->nq * s->nq * s->nq; node++)
    for (int a = 0; a < s->kept; a++) {
      const double change =
          fabs(coordinate(s, v, a, node) - coordinate(s, v, a, node - node / step % s->nq * step));
      most = change > most ? change : most;
    }
  return most;
}

static double gap(const double *a, const double *b) { return hypot(a[0] - b[0], a[1] - b[1]); }

static bool follows_product(const survey *s) {
  const wh_product *product = &s->mesh->product;
  const int along = s->kept == 1 ? s->axis[0] : 3 - s->axis[0] - s->axis[1];
  return product->is_extruded && product->along[0].normal[along] > 1 - 1e-7;
}

/* Takes the steps and the corners from the element's column, or from its layer. The longer side comes first,
 * as on other meshes. */
static void look_at_product(const survey *s, const wh_element *element, const int step[3], view *v) {
  const wh_product *product = &s->mesh->product;
  const wh_placing placing = element->along[0];
  for (int a = 0; a < 2; a++)
    v->step[a] = s->kept == 2 ? step[wh_other_axis(placing.axis, a)] : a ? 0 : step[placing.axis];
  const int first = v->step[0];
  const bool turns = s->kept == 2 && drift(s, v, v->step[1]) > (1 + 1e-9) * drift(s, v, first);
  if (turns) v->step[0] = v->step[1], v->step[1] = first;
  for (int c = 0; c < 4; c++)
    for (int a = 0; a < 2; a++)
      v->cast.corner[c][a] =
          s->kept == 2 ? product->column[element->column]
                             .corner[element->column_corner[turns ? c / 2 + c % 2 * 2 : c]][s->axis[a]]
          : a ? 0
              : product->along[0].height[placing.layer + (c % 2 != placing.reversed)];
  v->miss = 0;
}

/* Takes them from the axes along which the kept coordinates move most. */
static void look_at_nodes(const survey *s, const int step[3], view *v) {
  double moves[3];
  int rank[3] = {0, 1, 2}; /* by descending drift */
  for (int d = 0; d < 3; d++) moves[d] = drift(s, v, step[d]);
  for (int pass = 0; pass < 3; pass++) {
    int *pair = rank + pass % 2;
    const int first = pair[0];
    if (moves[first] < moves[pair[1]]) pair[0] = pair[1], pair[1] = first;
  }
  v->step[0] = step[rank[0]];
  v->step[1] = s->kept == 2 ? step[rank[1]] : 0;
  for (int c = 0; c < 4; c++)
    for (int a = 0; a < 2; a++)
      v->cast.corner[c][a] = coordinate(s, v, a, (s->nq - 1) * (c % 2 * v->step[0] + c / 2 * v->step[1]));
  v->miss = moves[rank[s->kept]];
}

/* False if the element has no such shadow. */
static bool look(const survey *s, int32_t element, view *v) {
  const int nq = s->nq, step[3] = {1, nq, nq * nq};
  wh_mesh_nodes(s->mesh, element, nq, v->xyz);
  if (follows_product(s))
    look_at_product(s, &s->mesh->element[element], step, v);
  else
    look_at_nodes(s, step, v);
  double(*corner)[2] = v->cast.corner;
  v->cast.key = 0;
  for (int c = 0; c < 4; c++) v->cast.key += (corner[c][0] + SLANT * corner[c][1]) / 4;
  double side = fmin(gap(corner[0], corner[1]), gap(corner[2], corner[3]));
  if (s->kept == 2) side = fmin(side, fmin(gap(corner[0], corner[2]), gap(corner[1], corner[3])));
  v->cast.tolerance = TOLERANCE * side;
  return v->miss < v->cast.tolerance;
}

/* Exchanges two pairs of corners, if that makes the shadow ascend or turn left. */
static shadow upright(const survey *s, shadow cast) {
  double(*c)[2] = cast.corner;
  const double turn = (c[3][0] - c[0][0]) * (c[2][1] - c[1][1]) - (c[3][1] - c[0][1]) * (c[2][0] - c[1][0]);
  if (s->kept == 1 ? c[0][0] < c[1][0] : turn > 0) return cast;
  shadow mirrored = cast;
  for (int n = 0; n < 8; n++) mirrored.corner[n / 2][n % 2] = c[n / 2 ^ 1][n % 2];
  return mirrored;
}

/* Whether the shadows are the same. If so, corner c of `a` is corner place[c] of `b`. */
static bool matches(const shadow *a, const shadow *b, int place[4]) {
  for (int c = 0; c < 4; c++) {
    for (place[c] = 0; gap(a->corner[c], b->corner[place[c]]) > a->tolerance;)
      if (++place[c] == 4) return false;
  }
  return true;
}

static int32_t find(const shadow *sorted, int32_t count, const shadow *wanted, int place[4]) {
  int32_t low = 0;
  for (int32_t high = count; low < high;) {
    const int32_t middle = low + (high - low) / 2;
    if (sorted[middle].key < wanted->key - 2 * wanted->tolerance)
      low = middle + 1;
    else
      high = middle;
  }
  for (; low < count && sorted[low].key <= wanted->key + 2 * wanted->tolerance; low++)
    if (matches(wanted, sorted + low, place)) return low;
  return -1;
}

static int by_key(const void *a, const void *b) {
  const double first = ((const shadow *)a)->key, second = ((const shadow *)b)->key;
  return (first > second) - (first < second);
}

static int32_t keep_distinct(shadow *shadows, int32_t count) {
  int32_t kept = 0;
  if (count > 0) qsort(shadows, count, sizeof *shadows, by_key);
  for (int32_t n = 0; n < count; n++)
    if (find(shadows, kept, shadows + n, (int[4]){0}) < 0) shadows[kept++] = shadows[n];
  return kept;
}

static whorl_status refuse(const survey *s, int32_t element) {
  const double *at = s->mesh->element[element].corner[0];
  view v;
  look(s, element, &v);
  return wh_fail(
      s->work.ctx, WHORL_ERR_INPUT,
      "this needs a mesh that is %s, but the element at (%g, %g, %g) is not: it misses by %.2g, where %.2g "
      "would pass. Use \"none\" and average the fields afterwards, or mend the mesh",
      s->kept == 1 ? "made of flat layers along the remaining direction" : "extruded in that direction",
      at[0], at[1], at[2], v.miss, v.cast.tolerance);
}

/* `own` may be NULL. */
static whorl_status cast_own(const survey *s, shadow *own) {
  const int32_t count = s->mesh->count;
  int32_t odd = count;
#pragma omp parallel for schedule(static) reduction(min : odd)
  for (int32_t e = 0; e < count; e++) {
    view v;
    if (!look(s, e, &v) && e < odd) odd = e;
    if (own) own[e] = upright(s, v.cast);
  }
  return odd < count ? refuse(s, odd) : WHORL_OK;
}

/* MPI counts in an int. */
static whorl_status too_many(const survey *s) {
  return wh_fail(s->work.ctx, WHORL_ERR_UNSUPPORTED, "the averages would have more than 2^31 values");
}

static whorl_status collect_shadows(survey *s) {
  whorl_context *ctx = s->work.ctx;
  enum { DOUBLES = sizeof(shadow) / sizeof(double) };
  shadow *own = wh_pool_host(&s->work, s->mesh->count, sizeof *own, "shadows");
  int *length = wh_pool_host(&s->work, 2 * ctx->ranks + 1, sizeof *length, "shadows of each rank");
  WH_CHECK(wh_agree(ctx, s->work.status != WHORL_OK ? s->work.status : cast_own(s, own)));
  const int32_t distinct = keep_distinct(own, s->mesh->count);
  int64_t total = distinct;
  MPI_Allreduce(MPI_IN_PLACE, &total, 1, MPI_INT64_T, MPI_SUM, ctx->comm);
  if (total > INT32_MAX / DOUBLES) return too_many(s);
  const int mine = DOUBLES * distinct;
  int *start = length + ctx->ranks;
  MPI_Allgather(&mine, 1, MPI_INT, length, 1, MPI_INT, ctx->comm);
  for (int r = 0; r < ctx->ranks; r++) start[r + 1] = start[r] + length[r];
  s->shadows = wh_pool_host(&s->work, start[ctx->ranks], sizeof(double), "shadows");
  s->first_bin =
      wh_pool_host(&s->work, start[ctx->ranks] / DOUBLES + 1, sizeof *s->first_bin, "bins of shadows");
  WH_CHECK(wh_agree(ctx, s->work.status));
  MPI_Allgatherv(own, mine, MPI_DOUBLE, s->shadows, length, start, MPI_DOUBLE, ctx->comm);
  s->count = keep_distinct(s->shadows, start[ctx->ranks] / DOUBLES);
  return WHORL_OK;
}

/* Intervals that touch share the bin between them. */
static whorl_status number_bins(survey *s) {
  for (int32_t n = 0; n < s->count; n++) {
    const shadow *here = s->shadows + n;
    const double space =
        s->kept == 1 && n + 1 < s->count ? here[1].corner[0][0] - here->corner[1][0] : INFINITY;
    if (space < -here->tolerance)
      return wh_fail(s->work.ctx, WHORL_ERR_INPUT,
                     "this needs a mesh that is made of flat layers, but two overlap at %c = %g",
                     "xyz"[s->axis[0]], here -> corner[1][0]);
    if (s->first_bin[n] > INT32_MAX / s->kept - s->nq * s->nq) return too_many(s);
    s->first_bin[n + 1] =
        s->first_bin[n] + (s->kept == 2 ? s->nq * s->nq : s->nq - (space <= here->tolerance));
  }
  return WHORL_OK;
}

/* Lists a term for each node of the element, and notes the positions of its bins.
 * False if it fits no shadow. */
static bool list_terms(const survey *s, int32_t e, wh_term *terms, double *position) {
  const int nq = s->nq;
  view v;
  int place[4];
  look(s, e, &v);
  const int32_t found = find(s->shadows, s->count, &v.cast, place);
  if (found < 0) return false;
  wh_metrics metrics[WH_MAX_NODES];
  wh_element_metrics(s->mesh, e, &s->space->reference, metrics);
  const int at[4] = {0, 1, nq, nq + 1}; /* of the corners, in units of nq - 1 bins */
  const int32_t origin = s->first_bin[found] + (nq - 1) * at[place[0]];
  for (int node = 0; node < nq * nq * nq; node++) {
    int32_t bin = origin;
    for (int a = 0; a < s->kept; a++) bin += node / v.step[a] % nq * (at[place[1 + a]] - at[place[0]]);
    const int32_t point = wh_node_of(&s->space->numbering, e, node);
    terms[node] = (wh_term){bin, point, wh_node_weight(&s->space->reference, node) * metrics[node].jacobian};
    for (int a = 0; a < s->kept; a++) {
      double *known = position + (size_t)a * s->first_bin[s->count] + bin;
      if (coordinate(s, &v, a, node) > *known) *known = coordinate(s, &v, a, node);
    }
  }
  return true;
}

/* A bin with any fluid is the fluid's alone, as it would be without the solids. */
static whorl_status prefer_fluid(survey *s, wh_term *terms) {
  const int32_t count = s->first_bin[s->count];
  const size_t nodes = (size_t)s->nq * s->nq * s->nq;
  uint8_t *is_wet = wh_pool_host(&s->work, count, sizeof *is_wet, "bins with fluid");
  WH_CHECK(wh_agree(s->work.ctx, s->work.status));
  for (size_t n = 0; n < s->mesh->count * nodes; n++)
    is_wet[terms[n].bin] |= !wh_is_solid(s->mesh, (int32_t)(n / nodes));
  MPI_Allreduce(MPI_IN_PLACE, is_wet, count, MPI_UINT8_T, MPI_BOR, s->work.ctx->comm);
  for (size_t n = 0; n < s->mesh->count * nodes; n++)
    if (is_wet[terms[n].bin] && wh_is_solid(s->mesh, (int32_t)(n / nodes))) terms[n].weight = 0;
  return WHORL_OK;
}

static whorl_status fill_bins(survey *s, wh_pool *pool, int moments, wh_bins *bins, double **position) {
  whorl_context *ctx = pool->ctx;
  const int32_t count = s->first_bin[s->count], elements = s->mesh->count;
  const size_t nodes = (size_t)s->nq * s->nq * s->nq;
  wh_term *terms = wh_pool_host(&s->work, elements, nodes * sizeof *terms, "terms of bins");
  *position = wh_pool_host(pool, count, s->kept * sizeof(double), "positions of bins");
  whorl_status st = s->work.status != WHORL_OK ? s->work.status : pool->status;
  for (int32_t n = 0; st == WHORL_OK && n < s->kept * count; n++) (*position)[n] = -INFINITY;
  for (int32_t e = 0; st == WHORL_OK && e < elements; e++)
    if (!list_terms(s, e, terms + e * nodes, *position)) st = refuse(s, e);
  WH_CHECK(wh_agree(ctx, st));
  MPI_Allreduce(MPI_IN_PLACE, *position, s->kept * count, MPI_DOUBLE, MPI_MAX, ctx->comm);
  if (s->mesh->has_solids) WH_CHECK(prefer_fluid(s, terms));
  return wh_bins_create(pool, count, moments, terms, elements * nodes, bins);
}

whorl_status wh_layers_create(const wh_space *space, wh_pool *pool, int kept, const int *axis, int moments,
                              wh_bins *bins, double **position) {
  survey s = {space->mesh, space, {.ctx = pool->ctx}, kept, space->reference.nq, .axis = axis};
  whorl_status st;
  WH_TRY(collect_shadows(&s));
  WH_TRY(number_bins(&s));
  st = fill_bins(&s, pool, moments, bins, position);
done:
  wh_pool_free(&s.work);
  return st;
}

whorl_status wh_layers_check(const wh_mesh *mesh, int nq, int kept, const int *axis) {
  return cast_own(&(survey){mesh, .work = {.ctx = mesh->ctx}, .kept = kept, .nq = nq, .axis = axis}, NULL);
}
