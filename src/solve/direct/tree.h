/* The tree of a multifrontal factorisation (Duff and Reid, ACM Trans. Math. Softw. 9, 1983).
 *
 * A leaf is a dense matrix on some nodes. Any other *front* adds up the matrices of its children, eliminates
 * the *inner* nodes, which no other part of the tree has, and leaves a matrix on the *outer* ones. With K its
 * matrix, it keeps [K_ii^-1, -K_ii^-1 K_io] for each factor: all that a solve needs, up the tree and down
 * again. */
#ifndef WH_SOLVE_DIRECT_TREE_H
#define WH_SOLVE_DIRECT_TREE_H

#include "device/pool.h"

typedef struct {
  int32_t node;
  int32_t copies;  /* that the leaves below have of it */
  int32_t from[2]; /* its place among each child's outer nodes, or -1 */
} wh_front_node;

typedef struct {
  int32_t leaf;     /* its number, or -1 */
  int32_t child[2]; /* or -1 */
  int32_t height;   /* 0 for a leaf */
  int32_t inner, outer;
  int64_t
      first; /* of its nodes in the tree's list: the inner ones, then the outer, each in ascending order */
  int64_t entry;     /* of its kept matrix, [inner][inner + outer] */
  int64_t first_sum; /* among the outer nodes of all fronts */
} wh_front;

typedef struct {
  int32_t count;
  wh_front *front; /* children come before their parent */
  wh_front_node *node;
  int32_t *front_of_leaf;
  int64_t entries, sums; /* of all fronts */
  double operations;     /* to factor it once */
} wh_tree;

/* Leaf l has the nodes from start[l] up to start[l + 1], distinct and ascending. */
typedef struct {
  int32_t count;
  const int64_t *start;
  const wh_front_node *node;
  const int32_t *formula; /* as in dissection.h; the leaves are numbered in the order in which they appear */
  const int32_t *copies;  /* [node]: in all, also in leaves of other trees */
  bool condenses;         /* each leaf gets a front of its own */
} wh_leaves;

/* Makes such a leaf of a list in which only `node` is set, to -1 where there is none. Returns its length. */
int wh_count_nodes(int count, wh_front_node *list);

/* On this rank alone. The host arrays belong to the pool. */
whorl_status wh_grow_tree(const wh_leaves *leaves, wh_pool *pool, wh_tree *out);

/* An empty front if the tree has no leaves. */
static inline wh_front wh_root(const wh_tree *tree) {
  return tree->count > 0 ? tree->front[tree->count - 1] : (wh_front){0};
}

/* Gives the next rows, from 1 on, to those of a front's outer nodes that have none. */
void wh_give_rows(const wh_tree *tree, wh_front front, int32_t *row, int32_t *last);

/* Sets the lower triangle of a leaf's matrix, column by column. Threads call it at once. */
typedef void wh_leaf_matrix(const void *data, int32_t leaf, int32_t factor, double *matrix);

typedef struct {
  int32_t factors;
  wh_leaf_matrix *leaf_matrix;
  const void *data;
  whorl_type type;
  void *kept;   /* on the device, in that type: [entry][factor] */
  double *rest; /* on the host, or NULL: [factor], the lower triangle of the matrix that the root leaves */
} wh_factoring;

/* Of the host, roughly. */
double wh_factoring_bytes(const wh_tree *tree, int32_t factors);

/* On this rank alone. WHORL_ERR_UNSUPPORTED if a matrix is not positive definite, to rounding. */
whorl_status wh_factor_tree(whorl_context *ctx, const wh_tree *tree, const wh_factoring *job);

#endif
