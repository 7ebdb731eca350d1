#include "solve/direct/plane.h"

#include "solve/direct/dissection.h"
#include <stdlib.h>

enum { FREE_IN_A_LAYER = 1, FIXED_IN_A_LAYER = 2 };

typedef struct {
  int64_t key; /* twice the entity, plus 1 for an edge */
  int32_t column, part;
} occurrence;

static int by_key(const void *left, const void *right) {
  const int64_t a = ((const occurrence *)left)->key, b = ((const occurrence *)right)->key;
  return (a > b) - (a < b);
}

static void number_skeleton(wh_plane *plane, occurrence *list) {
  const wh_product *product = &plane->mesh->product;
  size_t count = 0;
  for (int32_t c = 0; c < product->columns; c++)
    for (int part = 0; part < 9; part++)
      if (part != 4) list[count++] = (occurrence){2 * product->column[c].entity[part] + part % 2, c, part};
  qsort(list, count, sizeof *list, by_key);
  for (size_t i = 0; i < count; i++) {
    plane->first[list[i].column][list[i].part] = plane->nodes;
    if (i + 1 == count || list[i + 1].key != list[i].key) plane->nodes += list[i].key % 2 ? plane->nq - 2 : 1;
  }
}

static int32_t any_node(const wh_plane *plane, int32_t column, int p) {
  const int last = plane->nq - 1, i = p % plane->nq, j = p / plane->nq;
  const int part = (i > 0) + (i == last) + 3 * ((j > 0) + (j == last)), along = part % 3 == 1 ? i : j;
  if (part % 2 == 0) return plane->first[column][part];
  return plane->first[column][part] +
         (plane->mesh->product.column[column].reversed[part] ? last - along : along) - 1;
}

int32_t wh_skeleton_node(const wh_plane *plane, int32_t column, int p) {
  const int32_t node = any_node(plane, column, p);
  return plane->copies[node] > 0 ? node : -1;
}

int32_t wh_plane_row(const wh_plane *plane, int32_t leaf, int p) {
  const int interior = wh_interior_point(plane->nq, p);
  return interior >= 0 ? plane->interior_row[leaf] + interior
                       : plane->row[any_node(plane, plane->column[leaf], p)];
}

static whorl_status count_copies(wh_plane *plane, const uint8_t *fixed_faces, uint8_t (*seen)[4]) {
  const wh_mesh *mesh = plane->mesh;
  const int32_t columns = mesh->product.columns;
  const int nq = plane->nq;
  for (int32_t e = 0; e < mesh->count; e++)
    for (int side = 0; side < 4; side++) {
      const wh_element *element = &mesh->element[e];
      seen[element->column][wh_column_side(element->column_corner, side)] |=
          fixed_faces[e] >> wh_side_face(element->along[0], side) & 1 ? FIXED_IN_A_LAYER : FREE_IN_A_LAYER;
    }
  MPI_Allreduce(MPI_IN_PLACE, seen, 4 * columns, MPI_UINT8_T, MPI_BOR, mesh->ctx->comm);
  for (int32_t c = 0; c < columns; c++)
    for (int p = 0; p < nq * nq; p++)
      if (wh_interior_point(nq, p) < 0) plane->copies[any_node(plane, c, p)]++;
  for (int32_t c = 0; c < columns; c++)
    for (int side = 0; side < 4; side++) {
      const double *at = mesh->product.column[c].corner[side % 2 << side / 2];
      if (seen[c][side] == FREE_IN_A_LAYER) continue;
      if (seen[c][side] != FIXED_IN_A_LAYER)
        return wh_fail(mesh->ctx, WHORL_ERR_UNSUPPORTED,
                       "the kind of boundary condition changes along the extrusion from (%g, %g, %g)", at[0],
                       at[1], at[2]);
      plane->has_fixed_side = true;
      for (int n = 0, end = side % 2 * (nq - 1); n < nq; n++)
        plane->copies[any_node(plane, c, side < 2 ? n * nq + end : end * nq + n)] = 0;
    }
  return WHORL_OK;
}

static int list_leaf(const wh_plane *plane, int32_t column, wh_front_node *list) {
  int count = 0;
  for (int p = 0; p < plane->nq * plane->nq; p++)
    if (wh_interior_point(plane->nq, p) < 0) list[count++].node = wh_skeleton_node(plane, column, p);
  return wh_count_nodes(count, list);
}

static whorl_status grow_tree(wh_plane *plane, wh_pool *pool, wh_pool *scratch) {
  const wh_product *product = &plane->mesh->product;
  for (int32_t c = 0; c < product->columns; c++)
    if (product->column[c].rank == pool->ctx->rank) plane->column[plane->leaves++] = c;
  const size_t leaves = plane->leaves;
  int32_t *formula = wh_pool_host(scratch, 2 * leaves, sizeof *formula, "dissection");
  int64_t *start = wh_pool_host(scratch, leaves + 1, sizeof *start, "nodes of leaves");
  wh_front_node *node = wh_pool_host(scratch, leaves * 4 * (plane->nq - 1), sizeof *node, "nodes of leaves");
  int32_t *neighbour = wh_pool_host(scratch, product->columns, 4 * sizeof *neighbour, "neighbours");
  WH_CHECK(scratch->status);
  for (int32_t i = 0; i < 4 * product->columns; i++) neighbour[i] = product->column[i / 4].neighbour[i % 4];
  const wh_cells cells = {.count = product->columns, .sides = 4, .neighbour = neighbour};
  WH_CHECK(wh_dissect(pool->ctx, &cells, plane->leaves, plane->column, formula));
  for (int32_t leaf = 0; leaf < plane->leaves; leaf++) {
    plane->leaf[plane->column[leaf]] = leaf;
    start[leaf + 1] = start[leaf] + list_leaf(plane, plane->column[leaf], node + start[leaf]);
  }
  const wh_leaves all = {
      .count = plane->leaves, .start = start, .node = node, .formula = formula, .copies = plane->copies};
  return wh_grow_tree(&all, pool, &plane->tree);
}

static whorl_status number_rows(wh_plane *plane, wh_pool *pool) {
  const wh_tree *tree = &plane->tree;
  plane->row = wh_pool_host(pool, plane->nodes, sizeof *plane->row, "rows of nodes");
  plane->interior_row = wh_pool_host(pool, plane->leaves, sizeof *plane->interior_row, "rows of leaves");
  WH_CHECK(pool->status);
  wh_give_rows(tree, wh_root(tree), plane->row, &plane->points);
  for (int32_t leaf = 0; leaf < plane->leaves; leaf++) {
    plane->interior_row[leaf] = plane->points + 1;
    plane->points += plane->interior;
    wh_give_rows(tree, tree->front[tree->front_of_leaf[leaf]], plane->row, &plane->points);
  }
  return WHORL_OK;
}

whorl_status wh_plane_create(const wh_mesh *mesh, int nq, const uint8_t *fixed_faces, wh_pool *pool,
                             wh_plane *out) {
  whorl_context *ctx = mesh->ctx;
  const size_t columns = mesh->product.columns;
  if (columns * nq * nq > INT32_MAX / 4)
    return wh_fail(ctx, WHORL_ERR_UNSUPPORTED, "its plane has too many nodes to factor");
  wh_pool scratch = {.ctx = ctx};
  whorl_status st;
  *out = (wh_plane){.mesh = mesh, .nq = nq, .interior = (nq - 2) * (nq - 2)};
  out->first = wh_pool_host(pool, columns, sizeof *out->first, "nodes of the plane");
  out->column = wh_pool_host(pool, columns, sizeof *out->column, "columns of leaves");
  out->leaf = wh_pool_host(pool, columns, sizeof *out->leaf, "leaves of columns");
  occurrence *list = wh_pool_host(&scratch, 8 * columns, sizeof *list, "entities of the plane");
  uint8_t(*seen)[4] = wh_pool_host(&scratch, columns, sizeof *seen, "fixed sides");
  WH_TRY(wh_agree(ctx, pool->status ? pool->status : scratch.status));
  number_skeleton(out, list);
  out->copies = wh_pool_host(pool, out->nodes, sizeof *out->copies, "copies of nodes");
  WH_TRY(wh_agree(ctx, pool->status));
  WH_TRY(count_copies(out, fixed_faces, seen));
  WH_TRY(wh_agree(ctx, grow_tree(out, pool, &scratch)));
  st = wh_agree(ctx, number_rows(out, pool));
done:
  wh_pool_free(&scratch);
  return st;
}
