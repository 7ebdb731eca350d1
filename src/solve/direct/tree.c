#include "solve/direct/tree.h"

#include "solve/direct/dissection.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
  const wh_leaves *leaves;
  wh_pool *pool;
  wh_tree *tree;
  int64_t used, room; /* of the list of nodes */
} grower;

static whorl_status make_room(grower *g, int64_t more) {
  if (g->used + more <= g->room) return WHORL_OK;
  g->room = 2 * (g->used + more);
  wh_front_node *larger = wh_pool_host(g->pool, g->room, sizeof *larger, "nodes of fronts");
  WH_CHECK(g->pool->status);
  if (g->used > 0) memcpy(larger, g->tree->node, g->used * sizeof *larger);
  wh_pool_drop(g->pool, g->tree->node);
  g->tree->node = larger;
  return WHORL_OK;
}

static void append(grower *g, wh_front front) {
  wh_tree *tree = g->tree;
  front.first = g->used;
  front.entry = tree->entries;
  front.first_sum = tree->sums;
  g->used += front.inner + front.outer;
  tree->entries += (int64_t)front.inner * (front.inner + front.outer);
  tree->sums += front.outer;
  tree->operations += front.inner * pow(front.inner + front.outer, 2);
  tree->front[tree->count++] = front;
}

static whorl_status add_leaf(grower *g, int32_t leaf) {
  const int64_t *start = g->leaves->start + leaf;
  const int32_t outer = (int32_t)(start[1] - start[0]);
  WH_CHECK(make_room(g, outer));
  for (int32_t i = 0; i < outer; i++) g->tree->node[g->used + i] = g->leaves->node[start[0] + i];
  g->tree->front_of_leaf[leaf] = g->tree->count;
  append(g, (wh_front){.leaf = leaf, .child = {-1, -1}, .outer = outer});
  return WHORL_OK;
}

/* Lists those of the children's outer nodes that become inner, or those that do not, and returns how many. */
static int32_t merge(const grower *g, const wh_front child[2], bool inner, wh_front_node *out) {
  int32_t next[2] = {0, 0}, count = 0;
  while (next[0] < child[0].outer || next[1] < child[1].outer) {
    wh_front_node head[2] = {{.node = INT32_MAX}, {.node = INT32_MAX}};
    for (int c = 0; c < 2; c++)
      if (next[c] < child[c].outer) head[c] = g->tree->node[child[c].first + child[c].inner + next[c]];
    wh_front_node merged = {.node = head[head[1].node < head[0].node].node, .from = {-1, -1}};
    for (int c = 0; c < 2; c++) {
      if (head[c].node != merged.node) continue;
      merged.copies += head[c].copies;
      merged.from[c] = next[c]++;
    }
    if ((merged.copies == g->leaves->copies[merged.node]) == inner) out[count++] = merged;
  }
  return count;
}

/* The last front is one child, and `other` is the second, or -1. */
static whorl_status add_parent(grower *g, int32_t other) {
  const wh_tree *tree = g->tree;
  const wh_front child[2] = {wh_root(tree), other < 0 ? (wh_front){0} : tree->front[other]};
  wh_front front = {.leaf = -1,
                    .child = {tree->count - 1, other},
                    .height = 1 + child[child[1].height > child[0].height].height};
  WH_CHECK(make_room(g, child[0].outer + child[1].outer + 1));
  front.inner = merge(g, child, true, tree->node + g->used);
  front.outer = merge(g, child, false, tree->node + g->used + front.inner);
  append(g, front);
  return WHORL_OK;
}

whorl_status wh_grow_tree(const wh_leaves *leaves, wh_pool *pool, wh_tree *out) {
  *out = (wh_tree){.front = wh_pool_host(pool, 3 * (size_t)leaves->count, sizeof(wh_front), "fronts")};
  out->front_of_leaf = wh_pool_host(pool, leaves->count, sizeof *out->front_of_leaf, "fronts of leaves");
  int32_t *waiting = wh_pool_host(pool, leaves->count, sizeof *waiting, "fronts without a parent");
  grower g = {.leaves = leaves, .pool = pool, .tree = out};
  WH_CHECK(pool->status);
  for (int32_t term = 0, depth = 0, leaf = 0; term < 2 * leaves->count - 1; term++) {
    const bool joins = leaves->formula[term] == WH_JOIN;
    if (joins) depth -= 2;
    WH_CHECK(joins ? add_parent(&g, waiting[depth]) : add_leaf(&g, leaf++));
    if (!joins && (leaves->condenses || leaves->count == 1)) WH_CHECK(add_parent(&g, -1));
    waiting[depth++] = out->count - 1;
  }
  wh_pool_drop(pool, waiting);
  return WHORL_OK;
}

static int by_node(const void *left, const void *right) {
  return ((const wh_front_node *)left)->node - ((const wh_front_node *)right)->node;
}

/* In a thin periodic mesh, a cell has a node more than once. */
int wh_count_nodes(int count, wh_front_node *list) {
  int distinct = 0;
  qsort(list, count, sizeof *list, by_node);
  for (int i = 0; i < count; i++) {
    if (list[i].node < 0) continue;
    if (distinct == 0 || list[distinct - 1].node != list[i].node)
      list[distinct++] = (wh_front_node){.node = list[i].node};
    list[distinct - 1].copies++;
  }
  return distinct;
}

void wh_give_rows(const wh_tree *tree, wh_front front, int32_t *row, int32_t *last) {
  for (int32_t i = 0; i < front.outer; i++) {
    int32_t *own = &row[tree->node[front.first + front.inner + i].node];
    if (*own == 0) *own = ++*last;
  }
}
