/* The tree's nodes are the rows of the assembled matrix, and its leaves a rank's elements. There is one mode.
 */
#include "solve/direct/volume.h"

#include "device/room.h"
#include "solve/direct/crown.h"
#include "solve/direct/dissection.h"
#include "solve/rows.h"
#include <stdlib.h>
#include <string.h>

/* Every rank holds a few numbers for each node of the mesh, and the factors of more would fit nowhere. */
enum { MOST_NODES = 30000000 };

static const wh_modes one_mode = {.modes = 1, .factors = 1, .width = 1};

typedef struct {
  wh_pool pool;
  const wh_space *space;
  wh_redistribution *in, *out;
  int32_t first_sum;
  wh_amplitudes amplitudes;
  wh_stages stages;
  wh_crown crown;
} solver;

typedef struct {
  const wh_field_problem *problem;
  wh_pool pool;
  wh_rows rows;
  bool *is_fixed; /* [node of the vector] */
  bool singular;
  int32_t *element;      /* [leaf] */
  int32_t *copies, *row; /* [node of the tree] */
  int32_t points;
  wh_tree tree;
  wh_crown_plan crown;
} builder;

/* ---- The tree ---- */

typedef struct {
  int64_t entity;
  int32_t face; /* 6 times its element, plus its number there */
} face;

static int by_entity(const void *left, const void *right) {
  const int64_t a = ((const face *)left)->entity, b = ((const face *)right)->entity;
  return (a > b) - (a < b);
}

static whorl_status dissect_elements(builder *b, int32_t *formula) {
  const wh_mesh *mesh = b->problem->space->mesh;
  const int32_t faces = 6 * mesh->count;
  face *list = wh_pool_host(&b->pool, faces + 1, sizeof *list, "faces");
  int32_t *neighbour = wh_pool_host(&b->pool, faces, sizeof *neighbour, "neighbours");
  WH_CHECK(b->pool.status);
  for (int32_t f = 0; f < faces; f++) {
    list[f] = (face){mesh->element[f / 6].entity[wh_face_part(f % 6)], f};
    neighbour[f] = -1;
    b->element[f / 6] = f / 6;
  }
  qsort(list, faces, sizeof *list, by_entity);
  for (int32_t i = 1; i < faces; i++) {
    if (list[i].entity != list[i - 1].entity) continue;
    if (mesh->is_plane && list[i].face % 6 >= 4) continue;
    neighbour[list[i].face] = list[i - 1].face / 6;
    neighbour[list[i - 1].face] = list[i].face / 6;
  }
  const wh_cells cells = {.count = mesh->count, .sides = 6, .neighbour = neighbour};
  return wh_dissect(mesh->ctx, &cells, mesh->count, b->element, formula);
}

/* The node of the tree at an element's node n, or -1. */
static int32_t tree_node(const builder *b, int32_t element, int n) {
  const int32_t node = wh_node_of(&b->problem->space->numbering, element, n);
  return b->is_fixed[node] ? -1 : (int32_t)b->rows.of_node[node];
}

static int points_of(const wh_space *space) {
  const int nq = space->reference.nq;
  return nq * nq * wh_layers(space->mesh, nq);
}

static int list_leaf(const builder *b, int32_t leaf, wh_front_node *list) {
  const int points = points_of(b->problem->space);
  for (int n = 0; n < points; n++) list[n].node = tree_node(b, b->element[leaf], n);
  return wh_count_nodes(points, list);
}

static whorl_status grow_tree(builder *b) {
  const wh_space *space = b->problem->space;
  whorl_context *ctx = b->pool.ctx;
  const size_t count = space->mesh->count;
  b->element = wh_pool_host(&b->pool, count, sizeof *b->element, "elements of leaves");
  b->copies = wh_pool_host(&b->pool, b->rows.total, sizeof *b->copies, "copies of nodes");
  b->row = wh_pool_host(&b->pool, b->rows.total, sizeof *b->row, "rows of nodes");
  int32_t *formula = wh_pool_host(&b->pool, 2 * count, sizeof *formula, "dissection");
  int64_t *start = wh_pool_host(&b->pool, count + 1, sizeof *start, "nodes of leaves");
  wh_front_node *node = wh_pool_host(&b->pool, count * points_of(space), sizeof *node, "nodes of leaves");
  WH_CHECK(wh_agree(ctx, dissect_elements(b, formula)));
  for (int32_t leaf = 0; leaf < (int32_t)count; leaf++)
    start[leaf + 1] = start[leaf] + list_leaf(b, leaf, node + start[leaf]);
  for (int64_t i = 0; i < start[count]; i++) b->copies[node[i].node] += node[i].copies;
  MPI_Allreduce(MPI_IN_PLACE, b->copies, (int)b->rows.total, MPI_INT32_T, MPI_SUM, ctx->comm);
  const wh_leaves leaves = {.count = (int32_t)count,
                            .start = start,
                            .node = node,
                            .formula = formula,
                            .copies = b->copies,
                            .condenses = true};
  WH_CHECK(wh_agree(ctx, wh_grow_tree(&leaves, &b->pool, &b->tree)));
  wh_pool_drop(&b->pool, node);
  wh_give_rows(&b->tree, wh_root(&b->tree), b->row, &b->points);
  for (int32_t f = 0; f < b->tree.count; f++) wh_give_rows(&b->tree, b->tree.front[f], b->row, &b->points);
  return wh_plan_crown(&b->tree, (int32_t)b->rows.total, b->copies, &b->pool, &b->crown);
}

static whorl_status check_cost(const builder *b) {
  whorl_context *ctx = b->pool.ctx;
  const wh_tree *crown = &b->crown.tree;
  double operations = b->tree.operations, entries = (double)b->tree.entries,
         host = wh_factoring_bytes(&b->tree, 1);
  MPI_Allreduce(MPI_IN_PLACE, &operations, 1, MPI_DOUBLE, MPI_MAX, ctx->comm);
  operations += crown->operations;
  if (operations > b->problem->most_operations)
    return wh_fail(ctx, WHORL_ERR_UNSUPPORTED, "its set-up would take %.1e operations", operations);
  if (ctx->rank == 0) {
    entries += (double)crown->entries;
    host += 2 * wh_factoring_bytes(crown, 1);
  }
  return wh_require_room(
      ctx, (double)wh_type_size(b->problem->type) * entries + 64 * (double)b->tree.sums + b->problem->reserve,
      host);
}

/* ---- The factors ---- */

static int by_node(const void *key, const void *entry) {
  return *(const int32_t *)key - ((const wh_front_node *)entry)->node;
}

static void add_point(const wh_reference *reference, int axes, const double *factors, int p, const int *place,
                      size_t size, double *matrix) {
  static const int factor_of[3][3] = {{0, 3, 4}, {3, 1, 5}, {4, 5, 2}};
  const int nq = reference->nq, step[3] = {1, nq, nq * nq};
  int row[3 * WH_MAX_NQ];
  double slope[3 * WH_MAX_NQ];
  for (int i = 0; i < axes * nq; i++) {
    const int index = p / step[i / nq] % nq;
    row[i] = place[p + (i % nq - index) * step[i / nq]];
    slope[i] = reference->derivative[index * nq + i % nq];
  }
  for (int j = 0; j < axes * nq; j++)
    for (int i = 0; i < axes * nq && row[j] >= 0; i++)
      if (row[i] >= row[j])
        matrix[row[j] * size + row[i]] += factors[factor_of[i / nq][j / nq]] * slope[i] * slope[j];
}

static void element_matrix(const void *data, int32_t leaf, int32_t factor, double *matrix) {
  const builder *b = data;
  const wh_space *space = b->problem->space;
  const int32_t e = b->element[leaf];
  const int points = points_of(space);
  const wh_front *front = &b->tree.front[b->tree.front_of_leaf[leaf]];
  const wh_front_node *nodes = b->tree.node + front->first;
  const size_t size = front->outer;
  wh_metrics metrics[WH_MAX_NODES];
  int place[WH_MAX_NODES];
  const wh_medium medium = wh_medium_of(b->problem, e);
  const double shift = b->problem->shift * medium.mass / medium.stiffness;
  (void)factor;
  for (int n = 0; n < points; n++) {
    const wh_front_node *found = bsearch(&(int32_t){tree_node(b, e, n)}, nodes, size, sizeof *nodes, by_node);
    place[n] = found ? (int)(found - nodes) : -1;
  }
  wh_element_metrics(space->mesh, e, &space->reference, metrics);
  memset(matrix, 0, size * size * sizeof *matrix);
  for (int p = 0; p < points; p++) {
    double factors[WH_FACTORS];
    wh_node_factors(space->mesh, &space->reference, metrics, p, factors);
    add_point(&space->reference, 3 - space->mesh->is_plane, factors, p, place, size, matrix);
    const double hoop =
        b->problem->has_hoop ? pow(M_PI * metrics[p].cofactor[2][2] / metrics[p].jacobian, 2) : 0;
    if (place[p] >= 0)
      matrix[place[p] * (size + 1)] += (shift + hoop) * factors[6] + (space->mesh->is_plane ? factors[2] : 0);
  }
  for (size_t n = 0; b->problem->medium && n < size * size; n++) matrix[n] *= medium.stiffness;
  if (!b->singular || space->mesh->element[e].id != 0) return;
  size_t tied =
      0; /* by a spring, which picks the constant; beside an axis some nodes have next to no stiffness */
  for (size_t n = 0; n < size && wh_is_axisymmetric(space->mesh); n++)
    if (matrix[n * (size + 1)] > matrix[tied]) tied = n * (size + 1);
  matrix[tied] *= 2;
}

static whorl_status factor(solver *s, builder *b) {
  whorl_context *ctx = s->pool.ctx;
  const wh_front root = wh_root(&b->tree);
  const whorl_type type = b->problem->type;
  wh_factoring job = {.factors = 1, .leaf_matrix = element_matrix, .data = b, .type = type};
  s->first_sum = 1 + b->points;
  s->amplitudes = (wh_amplitudes){.type = type, .modes = 1, .factors = 1, .width = 1};
  s->amplitudes.rows =
      wh_pool_device(&s->pool, s->first_sum + b->tree.sums, wh_type_size(type), "rows of the direct solver");
  job.kept = wh_pool_device(&s->pool, b->tree.entries + WH_SPARE_VALUES, wh_type_size(type),
                            "factors of the direct solver");
  job.rest = wh_pool_host(&b->pool, (size_t)root.outer * root.outer + 1, sizeof(double), "shared matrix");
  const wh_solve_layout layout = {.tree = &b->tree,
                                  .type = type,
                                  .kept = job.kept,
                                  .row = b->row,
                                  .first_sum = s->first_sum,
                                  .has_one_mode = true};
  s->stages = wh_make_stages(&s->pool, &layout);
  WH_CHECK(wh_agree(ctx, s->pool.status ? s->pool.status : b->pool.status));
  WH_CHECK(wh_agree(ctx, wh_factor_tree(ctx, &b->tree, &job)));
  const wh_crown_leaf own = {.rest = job.rest, .first_sum = s->first_sum + (int32_t)root.first_sum};
  return wh_crown_create(&b->crown, &one_mode, type, own, &s->pool, &s->crown);
}

/* The right-hand side of a node that this rank owns goes to the first leaf that has it. */
static whorl_status connect_vectors(solver *s, builder *b) {
  whorl_context *ctx = s->pool.ctx;
  const int32_t count = s->space->count;
  wh_place *in = wh_pool_host(&b->pool, b->tree.sums, sizeof *in, "places in vectors"), *next = in;
  wh_place *out = wh_pool_host(&b->pool, count, sizeof *out, "places in rows");
  bool *taken = wh_pool_host(&b->pool, b->rows.owned, sizeof *taken, "nodes with a leaf");
  WH_CHECK(wh_agree(ctx, b->pool.status));
  for (const wh_front *front = b->tree.front; front < b->tree.front + b->tree.count; front++)
    for (int32_t i = 0; i < front->outer; i++) {
      const int64_t node = b->tree.node[front->first + front->inner + i].node - b->rows.first;
      const bool takes = front->leaf >= 0 && node >= 0 && node < b->rows.owned && !taken[node];
      *next++ = takes ? (wh_place){ctx->rank, (int32_t)node} : WH_NOWHERE;
      if (takes) taken[node] = true;
    }
  for (int32_t i = 0; i < count; i++) out[i] = (wh_place){ctx->rank, b->row[b->rows.of_node[i]]};
  WH_CHECK(wh_redistribution_create(ctx, s->amplitudes.type, (int32_t)b->tree.sums, in, &s->in));
  return wh_redistribution_create(ctx, s->amplitudes.type, count, out, &s->out);
}

static whorl_status set_up(solver *s, builder *b) {
  const wh_space *space = s->space;
  if (space->numbering.global_count > MOST_NODES)
    return wh_fail(s->pool.ctx, WHORL_ERR_UNSUPPORTED, "it has more than %d nodes", MOST_NODES);
  WH_CHECK(wh_number_rows(&space->numbering, &b->pool, &b->rows));
  WH_CHECK(wh_find_fixed_nodes(b->problem, &b->pool, &b->is_fixed, &b->singular));
  WH_CHECK(grow_tree(b));
  WH_CHECK(check_cost(b));
  WH_CHECK(factor(s, b));
  return connect_vectors(s, b);
}

/* ---- The solver ---- */

static void apply(void *data, const void *r, void *z) {
  const solver *s = data;
  whorl_context *ctx = s->pool.ctx;
  wh_redistribute(s->in, r, wh_row_of(&s->amplitudes, s->first_sum));
  wh_run_stages(ctx, &s->stages, &s->amplitudes, true);
  wh_crown_solve(ctx, &s->crown, &s->amplitudes);
  wh_run_stages(ctx, &s->stages, &s->amplitudes, false);
  wh_redistribute(s->out, s->amplitudes.rows, z);
  wh_mark(s->space, s->amplitudes.type, "direct solve");
}

static void destroy(void *data) {
  solver *s = data;
  if (!s) return;
  wh_redistribution_destroy(s->in);
  wh_redistribution_destroy(s->out);
  wh_crown_release(&s->crown);
  wh_pool_free(&s->pool);
}

whorl_status wh_volume_inverse(const wh_field_problem *problem, wh_inverse *out) {
  whorl_context *ctx = problem->space->pool.ctx;
  wh_pool pool = {.ctx = ctx};
  builder b = {.problem = problem, .pool = {.ctx = ctx}};
  solver *s = wh_pool_host(&pool, 1, sizeof *s, "direct solver");
  if (s) *s = (solver){.pool = pool, .space = problem->space};
  whorl_status st = wh_agree(ctx, pool.status);
  if (st == WHORL_OK && s) st = set_up(s, &b);
  wh_pool_free(&b.pool);
  if (st == WHORL_OK)
    *out = (wh_inverse){.apply = apply, .destroy = destroy, .data = s, .type = problem->type};
  else
    destroy(s);
  return st;
}
