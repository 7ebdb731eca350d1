/* A balanced tree of bounding boxes, and the walk through it, for C and CUDA. Unlike a uniform grid, it costs
 * the same however unevenly the mesh is refined. */
#ifndef WH_SEM_POINTS_BOX_WALK_H
#define WH_SEM_POINTS_BOX_WALK_H

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

/* nvcc would copy even long functions into each caller, and unroll every loop, which is slow to compile. */
#ifdef __CUDACC__
#define WH_SEARCH static inline __device__
#define WH_SEARCH_APART static __noinline__ __device__ __attribute__((unused))
#define WH_SEARCH_ROLLED _Pragma("unroll 1")
#define WH_SEARCH_UNROLLED _Pragma("unroll")
#else
#define WH_SEARCH static inline
#define WH_SEARCH_APART static inline
#define WH_SEARCH_ROLLED
#define WH_SEARCH_UNROLLED _Pragma("GCC unroll 3")
#endif

/* A tree over n boxes is an array of 2n - 1, with the root first and each first child behind its parent. */
typedef struct {
  double low[3], high[3];
  int32_t item;   /* what a leaf stands for */
  int32_t second; /* the other child; 0 in a leaf */
} wh_box;

/* Starts as {1} for a tree with leaves, and as {0} for an empty one. */
typedef struct {
  int depth;
  int32_t pending[32];
} wh_walk;

/* fmax and fmin are calls into libm on x86, for the sake of NaN. */
WH_SEARCH double wh_larger(double a, double b) { return a > b ? a : b; }
WH_SEARCH double wh_smaller(double a, double b) { return a < b ? a : b; }

WH_SEARCH double wh_box_distance_squared(const wh_box *box, const double point[3]) {
  double sum = 0;
  for (int d = 0; d < 3; d++) {
    const double gap = point[d] - wh_smaller(wh_larger(point[d], box->low[d]), box->high[d]);
    sum += gap * gap;
  }
  return sum;
}

/* The leaf that the nearer branches lead to, in a tree that has leaves. */
WH_SEARCH const wh_box *wh_close_leaf(const wh_box *tree, const double point[3]) {
  const wh_box *box = tree;
  while (box->second) {
    const wh_box *second = &tree[box->second];
    box =
        wh_box_distance_squared(box + 1, point) <= wh_box_distance_squared(second, point) ? box + 1 : second;
  }
  return box;
}

/* The next leaf within `radius` of the point, or NULL. Nearer branches come first, and the radius may shrink
 * from call to call. */
WH_SEARCH const wh_box *wh_next_leaf(const wh_box *tree, wh_walk *walk, const double point[3],
                                     double radius) {
  while (walk->depth > 0) {
    int32_t node = walk->pending[--walk->depth];
    double squared = wh_box_distance_squared(&tree[node], point);
    while (squared <= radius * radius) {
      const int32_t first = node + 1, second = tree[node].second;
      if (!second) return &tree[node];
      const double to_first = wh_box_distance_squared(&tree[first], point);
      const double to_second = wh_box_distance_squared(&tree[second], point);
      if (wh_larger(to_first, to_second) <= radius * radius)
        walk->pending[walk->depth++] = to_first <= to_second ? second : first;
      node = to_first <= to_second ? first : second;
      squared = wh_smaller(to_first, to_second);
    }
  }
  return 0;
}

#endif
