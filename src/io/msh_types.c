#include "io/msh_types.h"

enum { ORDERS = 10 };

/* Codes by order, from 1. `nodes` is six times a complete element's count, as a cubic in the order. */
static const struct {
  const char *name;
  int dimension, corners, edges, nodes[4];
  unsigned char complete[ORDERS], incomplete[ORDERS];
} families[] = {{"points", 0, 1, 0, {6}, {15}, {0}},
                {"lines", 1, 2, 1, {6, 6}, {1, 8, 26, 27, 28, 62, 63, 64, 65, 66}, {0}},
                {"quadrilaterals",
                 2,
                 4,
                 4,
                 {6, 12, 6},
                 {3, 10, 36, 37, 38, 47, 48, 49, 50, 51},
                 {0, 16, 39, 40, 41, 57, 58, 59, 60, 61}},
                {"hexahedra",
                 3,
                 8,
                 12,
                 {6, 18, 18, 6},
                 {5, 12, 92, 93, 94, 95, 96, 97, 98},
                 {0, 17, 99, 100, 101, 102, 103, 104, 105}},
                {"triangles",
                 2,
                 3,
                 3,
                 {6, 9, 3},
                 {2, 9, 21, 23, 25, 42, 43, 44, 45, 46},
                 {0, 0, 20, 22, 24, 52, 53, 54, 55, 56}},
                {"tetrahedra",
                 3,
                 4,
                 6,
                 {6, 11, 6, 1},
                 {4, 11, 29, 30, 31, 71, 72, 73, 74, 75},
                 {0, 0, 137, 32, 33, 79, 80, 81, 82, 83}},
                {"prisms",
                 3,
                 6,
                 9,
                 {6, 15, 12, 3},
                 {6, 13, 90, 91, 106, 107, 108, 109, 110},
                 {0, 18, 111, 112, 113, 114, 115, 116, 117}},
                {"pyramids",
                 3,
                 5,
                 8,
                 {6, 13, 9, 2},
                 {7, 14, 118, 119, 120, 121, 122, 123, 124},
                 {0, 19, 125, 126, 127, 128, 129, 130, 131}}};

wh_msh_type wh_msh_type_of(int code) {
  for (unsigned f = 0; f < sizeof families / sizeof *families && code > 0; f++)
    for (int order = 1; order <= ORDERS; order++) {
      const bool complete = families[f].complete[order - 1] == code;
      if (!complete && families[f].incomplete[order - 1] != code) continue;
      const int *c = families[f].nodes, dimension = families[f].dimension, corners = families[f].corners;
      return (wh_msh_type){.code = code,
                           .dimension = dimension,
                           .order = order,
                           .nodes = complete ? (c[0] + order * (c[1] + order * (c[2] + order * c[3]))) / 6
                                             : corners + families[f].edges * (order - 1),
                           .complete = complete,
                           .is_box = corners == 1 << dimension,
                           .name = families[f].name};
    }
  return (wh_msh_type){.code = code};
}

/* A square or cube of nodes inside an element: its first corner, and a step along each of its axes. */
typedef struct {
  int origin[3], step[3][3];
} frame;

typedef struct {
  int (*index)[3];
  int count;
} listing;

/* Corners run counter-clockwise round the bottom, then round the top. */
static const int corner_at[8][3] = {{0, 0, 0}, {1, 0, 0}, {1, 1, 0}, {0, 1, 0},
                                    {0, 0, 1}, {1, 0, 1}, {1, 1, 1}, {0, 1, 1}};

/* Adds the node that lies `steps` from one corner towards another. */
static void add_node(listing *list, const frame *f, int order, int from, int to, int steps) {
  int *index = list->index[list->count++];
  for (int d = 0; d < 3; d++) {
    index[d] = f->origin[d];
    for (int axis = 0; axis < 3; axis++)
      index[d] += f->step[axis][d] *
                  (order * corner_at[from][axis] + steps * (corner_at[to][axis] - corner_at[from][axis]));
  }
}

/* Adds the corners, and then the nodes inside each edge. */
static void add_outline(listing *list, const frame *f, int dimension, int order) {
  static const int square[4][2] = {{0, 1}, {1, 2}, {2, 3}, {3, 0}};
  static const int cube[12][2] = {{0, 1}, {0, 3}, {0, 4}, {1, 2}, {1, 5}, {2, 3},
                                  {2, 6}, {3, 7}, {4, 5}, {4, 7}, {5, 6}, {6, 7}};
  for (int c = 0; c < (order == 0 ? 1 : 1 << dimension); c++) add_node(list, f, order, c, c, 0);
  for (int e = 0; e < (dimension == 2 ? 4 : 12); e++) {
    const int *end = dimension == 2 ? square[e] : cube[e];
    for (int i = 1; i < order; i++) add_node(list, f, order, end[0], end[1], i);
  }
}

static void step_inside(frame *f) {
  for (int d = 0; d < 3; d++) f->origin[d] += f->step[0][d] + f->step[1][d] + f->step[2][d];
}

/* Adds the nodes inside a square, ring by ring. */
static void add_rings(listing *list, frame f, int order) {
  for (order -= 2; order >= 0; order -= 2) {
    step_inside(&f);
    add_outline(list, &f, 2, order);
  }
}

/* Adds the nodes inside the faces of the cube that starts at (inset, inset, inset). */
static void add_faces(listing *list, int inset, int order) {
  /* A face's first corner, and those that its two axes lead to. */
  static const int faces[6][3] = {{0, 3, 1}, {0, 1, 4}, {0, 4, 3}, {1, 2, 5}, {2, 3, 6}, {4, 5, 7}};
  for (int face = 0; face < 6; face++) {
    frame f = {0};
    for (int d = 0; d < 3; d++) {
      const int start = corner_at[faces[face][0]][d];
      f.origin[d] = inset + order * start;
      for (int axis = 0; axis < 2; axis++) f.step[axis][d] = corner_at[faces[face][1 + axis]][d] - start;
    }
    add_rings(list, f, order);
  }
}

void wh_msh_node_indices(const wh_msh_type *type, int (*index)[3]) {
  listing list = {index, 0};
  frame f = {.step = {{1, 0, 0}, {0, 1, 0}, {0, 0, type->dimension == 3}}};
  for (int order = type->order; list.count < type->nodes; order -= 2) {
    add_outline(&list, &f, type->dimension, order);
    if (type->complete && type->dimension == 3) add_faces(&list, f.origin[0], order);
    step_inside(&f);
  }
}
