/* Gmsh's element types, and the order of their nodes. */
#ifndef WH_IO_MSH_TYPES_H
#define WH_IO_MSH_TYPES_H

#include <stdbool.h>

enum { WH_MSH_MAX_NODES = 1000 };

typedef struct {
  int code, dimension, order;
  int nodes;        /* 0 if the code is unknown */
  bool complete;    /* if not, it has nodes only on its edges */
  bool is_box;      /* a point, line, quadrilateral or hexahedron */
  const char *name; /* in the plural */
} wh_msh_type;

wh_msh_type wh_msh_type_of(int code);

/* For a quadrilateral or hexahedron: the indices of each node along r, s and t, from 0 to the order. */
void wh_msh_node_indices(const wh_msh_type *type, int (*index)[3]);

#endif
