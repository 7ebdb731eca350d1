#include "sem/points/box_tree.h"

static double middle(const wh_box *box, int axis) { return box->low[axis] + box->high[axis]; }

static int widest_spread(int32_t count, const wh_box *boxes) {
  double widest = -1;
  int axis = 0;
  for (int d = 0; d < 3; d++) {
    double low = INFINITY, high = -INFINITY;
    for (int32_t i = 0; i < count; i++) {
      low = wh_smaller(low, middle(&boxes[i], d));
      high = wh_larger(high, middle(&boxes[i], d));
    }
    if (high - low > widest) widest = high - low, axis = d;
  }
  return axis;
}

/* Hoare's selection: no box before `half` ends up further along the axis than one from there on. */
static void split(int32_t count, wh_box *boxes, int32_t half, int axis) {
  for (int32_t first = 0, last = count - 1; first < last;) {
    const double pivot = middle(&boxes[half], axis);
    int32_t up = first, down = last;
    while (up <= down) {
      while (middle(&boxes[up], axis) < pivot) up++;
      while (middle(&boxes[down], axis) > pivot) down--;
      if (up > down) break;
      const wh_box kept = boxes[up];
      boxes[up++] = boxes[down];
      boxes[down--] = kept;
    }
    if (down < half) first = up;
    if (half < up) last = down;
  }
}

static void build(int32_t count, wh_box *leaves, wh_box *tree, int32_t node) {
  if (count == 1) {
    tree[node] = leaves[0];
    tree[node].second = 0;
    return;
  }
  const int32_t half = count / 2, first = node + 1, second = node + 2 * half;
  split(count, leaves, half, widest_spread(count, leaves));
  build(half, leaves, tree, first);
  build(count - half, leaves + half, tree, second);
  tree[node] = (wh_box){.second = second};
  for (int d = 0; d < 3; d++) {
    tree[node].low[d] = wh_smaller(tree[first].low[d], tree[second].low[d]);
    tree[node].high[d] = wh_larger(tree[first].high[d], tree[second].high[d]);
  }
}

void wh_build_box_tree(int32_t count, wh_box *leaves, wh_box *tree) {
  if (count > 0) build(count, leaves, tree, 0);
}

int wh_cover_box_tree(const wh_box *tree, int32_t node, int depth, wh_box *cover) {
  if (depth == 0 || !tree[node].second) {
    *cover = tree[node];
    return 1;
  }
  const int count = wh_cover_box_tree(tree, node + 1, depth - 1, cover);
  return count + wh_cover_box_tree(tree, tree[node].second, depth - 1, cover + count);
}
