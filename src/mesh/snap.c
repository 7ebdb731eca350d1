/* Every rank gets all the twins, and does the same with them. The translation between two sides is the median
 * of their vertices' own, which is exact if most of those are. Of a chain of twins, the first stays put. */
#include "mesh/snap.h"

#include "mesh/geometry.h"
#include "mesh/motions.h"
#include <stdlib.h>
#include <string.h>

enum { MOST_TRANSLATIONS = 64 };

typedef struct {
  int64_t key[2];
  double at[3];
  size_t root; /* the node from which `at` derives */
} node;

typedef struct {
  wh_draft *draft;
  size_t twins, nodes;
  wh_twin *twin;
  double (*shift)[3]; /* [twin]: from side 0 to side 1 */
  node *node;
} chains;

static int compare_keys(const void *left, const void *right) {
  const int64_t *a = left, *b = right;
  const int w = a[0] == b[0];
  return (a[w] > b[w]) - (a[w] < b[w]);
}

static int compare_twins(const void *left, const void *right) {
  const wh_twin *a = left, *b = right;
  for (int s = 0; s < 2; s++)
    if (compare_keys(a->key[s], b->key[s])) return compare_keys(a->key[s], b->key[s]);
  if (a->reach != b->reach) return a->reach > b->reach ? -1 : 1;
  return memcmp((const unsigned char *)a->at, (const unsigned char *)b->at, sizeof a->at);
}

static int compare_numbers(const void *left, const void *right) {
  const double a = *(const double *)left, b = *(const double *)right;
  return (a > b) - (a < b);
}

static size_t drop_repeats(size_t count, wh_twin *twin) {
  size_t kept = 0;
  if (count > 0) qsort(twin, count, sizeof *twin, compare_twins);
  for (size_t t = 0; t < count; t++)
    if (kept == 0 || memcmp(twin[t].key, twin[kept - 1].key, sizeof twin->key) != 0) twin[kept++] = twin[t];
  return kept;
}

static whorl_status gather_twins(chains *c, size_t count, wh_twin *twin) {
  whorl_context *ctx = c->draft->ctx;
  wh_pool *pool = &c->draft->scratch;
  int64_t own = (int64_t)drop_repeats(count, twin), total;
  MPI_Allreduce(&own, &total, 1, MPI_INT64_T, MPI_SUM, ctx->comm);
  if (total > INT32_MAX / (int64_t)sizeof *twin)
    return wh_fail(ctx, WHORL_ERR_UNSUPPORTED,
                   "the periodic sides do not match, and are too large to be moved");
  int *bytes = wh_pool_host(pool, ctx->ranks, sizeof *bytes, "counts of periodic vertices");
  int *start = wh_pool_host(pool, ctx->ranks, sizeof *start, "counts of periodic vertices");
  c->twin = wh_pool_host(pool, total, sizeof *c->twin, "periodic vertices");
  c->shift = wh_pool_host(pool, total, sizeof *c->shift, "periodic translations");
  c->node = wh_pool_host(pool, total, 2 * sizeof *c->node, "periodic vertices");
  WH_CHECK(wh_agree(ctx, pool->status));
  const int own_bytes = (int)(own * sizeof *twin);
  MPI_Allgather(&own_bytes, 1, MPI_INT, bytes, 1, MPI_INT, ctx->comm);
  for (int r = 1; r < ctx->ranks; r++) start[r] = start[r - 1] + bytes[r - 1];
  MPI_Allgatherv(twin, own_bytes, MPI_BYTE, c->twin, bytes, start, MPI_BYTE, ctx->comm);
  c->twins = drop_repeats(total, c->twin);
  return WHORL_OK;
}

static bool is_vertex(const wh_twin *twin) { return twin->key[0][0] == twin->key[0][1]; }

static whorl_status refuse(const chains *c, const wh_twin *twin) {
  const double *a = twin->at[0], *b = twin->at[1];
  return wh_fail(
      c->draft->ctx, WHORL_ERR_INPUT,
      "a periodic face does not match its partner: the vertices (%g, %g, %g) and (%g, %g, %g) do not "
      "differ by the translation of their sides",
      a[0], a[1], a[2], b[0], b[1], b[2]);
}

/* Gives each twin of vertices its own shift, and a family from 1 of those with nearly the same, or its
 * negative if the shift is the opposite. */
static whorl_status find_families(const chains *c, int *family, int *families) {
  size_t first[MOST_TRANSLATIONS];
  *families = 0;
  for (size_t t = 0; t < c->twins; t++) {
    if (!is_vertex(&c->twin[t]) || c->twin[t].way != 0) continue;
    double back[3];
    for (int d = 0; d < 3; d++) back[d] = -(c->shift[t][d] = c->twin[t].at[1][d] - c->twin[t].at[0][d]);
    for (int k = 0; k < *families && !family[t]; k++) {
      const double near = fmin(c->twin[t].reach + c->twin[first[k]].reach, 0.4 * sqrt(wh_dot(back, back)));
      if (wh_distance(c->shift[first[k]], c->shift[t]) <= near) family[t] = k + 1;
      if (wh_distance(c->shift[first[k]], back) <= near) family[t] = -(k + 1);
    }
    if (family[t]) continue;
    if (*families == MOST_TRANSLATIONS) return refuse(c, &c->twin[t]);
    first[*families] = t;
    family[t] = ++*families;
  }
  return WHORL_OK;
}

static whorl_status find_translations(const chains *c) {
  int *family = wh_pool_host(&c->draft->scratch, c->twins, sizeof *family, "periodic translations"), families;
  double *value = wh_pool_host(&c->draft->scratch, c->twins, sizeof *value, "periodic translations");
  WH_CHECK(c->draft->scratch.status);
  WH_CHECK(find_families(c, family, &families));
  for (int k = 1; k <= families; k++) {
    double median[3];
    for (int d = 0; d < 3; d++) {
      size_t count = 0;
      for (size_t t = 0; t < c->twins; t++)
        if (abs(family[t]) == k) value[count++] = family[t] > 0 ? c->shift[t][d] : -c->shift[t][d];
      qsort(value, count, sizeof *value, compare_numbers);
      const double low = value[(count - 1) / 2], high = value[count / 2];
      median[d] = fabs(low) < fabs(high) ? low : high;
    }
    for (size_t t = 0; t < c->twins; t++) {
      if (abs(family[t]) != k) continue;
      double exact[3];
      for (int d = 0; d < 3; d++) exact[d] = family[t] > 0 ? median[d] : -median[d];
      if (wh_distance(exact, c->shift[t]) > c->twin[t].reach) return refuse(c, &c->twin[t]);
      memcpy(c->shift[t], exact, sizeof exact);
    }
  }
  return WHORL_OK;
}

static node *find_node(const chains *c, int64_t a, int64_t b) {
  const int64_t key[2] = {a < b ? a : b, a < b ? b : a};
  return bsearch(key, c->node, c->nodes, sizeof *c->node, compare_keys);
}

static void place_nodes(chains *c) {
  for (size_t n = 0; n < 2 * c->twins; n++) {
    memcpy(c->node[n].key, c->twin[n / 2].key[n % 2], sizeof c->node->key);
    memcpy(c->node[n].at, c->twin[n / 2].at[n % 2], sizeof c->node->at);
  }
  qsort(c->node, 2 * c->twins, sizeof *c->node, compare_keys);
  for (size_t n = 0; n < 2 * c->twins; n++) {
    if (c->nodes > 0 && compare_keys(c->node[n].key, c->node[c->nodes - 1].key) == 0) continue;
    c->node[c->nodes] = c->node[n];
    c->node[c->nodes].root = c->nodes;
    c->nodes++;
  }
  for (bool changed = true; changed;) {
    changed = false;
    for (size_t t = 0; t < c->twins; t++) {
      node *end[2];
      for (int s = 0; s < 2; s++) end[s] = find_node(c, c->twin[t].key[s][0], c->twin[t].key[s][1]);
      if (end[0]->root == end[1]->root) continue;
      const int moved = end[0]->root < end[1]->root;
      for (int d = 0; d < 3; d++) end[moved]->at[d] = end[!moved]->at[d] + (moved ? 1 : -1) * c->shift[t][d];
      if (c->twin[t].way != 0) {
        const wh_rigid motion = wh_motion_of_way(c->draft, (moved ? 1 : -1) * (int)c->twin[t].way);
        (is_vertex(&c->twin[t]) ? wh_move_point : wh_rotate_vector)(&motion, end[moved]->at);
      }
      end[moved]->root = end[!moved]->root;
      changed = true;
    }
  }
}

/* Adds the middle of its chord to each mid-edge point, or takes it off. */
static void add_chords(const wh_draft *draft, double sign) {
  const wh_mesh *mesh = draft->mesh;
  for (int32_t n = 0; n < mesh->curve_count; n++) {
    wh_curve *curve = &mesh->curve[n];
    if (curve->kind != WH_CURVE_MIDPOINT) continue;
    double middle[3];
    wh_part_centre(&mesh->element[curve->element - draft->first], curve->part, middle);
    for (int d = 0; d < 3; d++) curve->point[d] += sign * middle[d];
  }
}

static void copy_bulges(const chains *c) {
  const wh_mesh *mesh = c->draft->mesh;
  for (int32_t n = 0; n < mesh->curve_count; n++) {
    wh_curve *curve = &mesh->curve[n];
    if (curve->kind != WH_CURVE_MIDPOINT) continue;
    const int64_t *vertex = c->draft->vertex[curve->element - c->draft->first];
    int corner[8] = {0};
    wh_part_corners(curve->part, corner);
    const node *edge = find_node(c, vertex[corner[0]], vertex[corner[1]]);
    if (edge) memcpy(curve->point, edge->at, sizeof edge->at);
  }
}

static double move_corners(const chains *c) {
  const wh_mesh *mesh = c->draft->mesh;
  double largest = 0;
  for (size_t i = 0; i < 8 * (size_t)mesh->count; i++) {
    const int64_t vertex = c->draft->vertex[i / 8][i % 8];
    const node *found = find_node(c, vertex, vertex);
    if (!found) continue;
    largest = fmax(largest, wh_distance(mesh->element[i / 8].corner[i % 8], found->at));
    memcpy(mesh->element[i / 8].corner[i % 8], found->at, sizeof found->at);
  }
  return largest;
}

whorl_status wh_snap_twins(wh_draft *draft, size_t count, wh_twin *twin, double *largest) {
  chains c = {.draft = draft};
  WH_CHECK(gather_twins(&c, count, twin));
  WH_CHECK(wh_agree(draft->ctx, find_translations(&c)));
  place_nodes(&c);
  const bool with_curves =
      !wh_mesh_has_map(draft->mesh); /* else they lie before the map, and the corners after */
  if (with_curves) add_chords(draft, -1);
  if (with_curves) copy_bulges(&c);
  *largest = move_corners(&c);
  if (with_curves) add_chords(draft, 1);
  MPI_Allreduce(MPI_IN_PLACE, largest, 1, MPI_DOUBLE, MPI_MAX, draft->ctx->comm);
  return wh_reshape_elements(draft);
}
