/* Gmsh's mesh format, versions 2.2 and 4.1, and what the files of its reader share.
 *
 * Every rank walks through the whole file, and keeps the small tables and its own slice of the nodes and
 * elements. Cells are the elements of the highest dimension, and facets those of one dimension less. Unless
 * all cells are quadrilaterals or hexahedra, each is split into pieces, as in msh_split.h, and those are the
 * draft's elements. A rank keeps each cell of which it has a piece. */
#ifndef WH_IO_MSH_H
#define WH_IO_MSH_H

#include "io/msh_scan.h"
#include "io/msh_split.h"
#include "mesh/draft.h"

/* Collective. */
whorl_status wh_read_msh(wh_records *file, wh_draft *draft);

typedef struct {
  int64_t tag;
  double position[3];
} wh_msh_node;

/* A curve, surface or volume of the model, with the least and the greatest of its physical groups, or 0. */
typedef struct {
  int32_t dimension, tag, group[2];
  int32_t solid; /* a group of it that mesh.solid has, or 0 */
} wh_msh_entity;

typedef struct {
  int32_t dimension, tag;
  char name[sizeof((wh_zone *)0)->name];
} wh_msh_name;

typedef struct {
  int32_t dimension, tag[2]; /* the original entity, and its copy */
  bool has_map, turns;
  wh_rigid map;
} wh_msh_link;

typedef struct {
  int64_t corner[4]; /* a triangle's last is -1 */
  wh_msh_entity entity;
} wh_msh_facet;

/* The elements of one family. */
typedef struct {
  int64_t count, repeats;
  wh_msh_type type;
  bool mixed; /* `type` is not the only one */
} wh_msh_census;

typedef struct {
  wh_msh_scanner scan;
  wh_draft *draft;
  wh_pool pool;
  bool legacy; /* version 2 */
  int32_t name_count, entity_count, link_count, node_count, facet_count;
  wh_msh_name *name;
  wh_msh_entity *entity; /* sorted */
  wh_msh_link *link;
  wh_msh_node *node;
  wh_msh_facet *facet;
  wh_msh_census census[WH_MSH_FAMILIES];
  wh_msh_place elements;      /* where that section starts */
  wh_msh_entity *cell_entity; /* [element of the draft] */
  bool splits;
  int order, most_nodes; /* of the cells */
  int32_t cell_count;
  int64_t first_piece; /* of this rank's first cell; it may belong to an earlier rank */
  wh_msh_splitter *splitter[WH_MSH_FAMILIES]; /* of the cells' families, if they are split */
  uint8_t *cell_family;
  int64_t *cell_node; /* [cell][most_nodes]: tags, in Gmsh's order */
} wh_msh;

static inline int wh_msh_pieces(const wh_msh *in, const wh_msh_type *cell) {
  return in->splits ? cell->corners : 1;
}

/* Room for `count` items, or NULL once anything has failed. */
void *wh_msh_allocate(wh_msh *in, int64_t count, size_t size);

int wh_msh_compare_entities(const void *left, const void *right);

/* That of a physical group, or "". */
const char *wh_msh_group_name(const wh_msh *in, int dimension, int64_t tag);

/* Puts the entity in a further physical group; 0 is none. */
void wh_msh_add_group(const wh_msh *in, wh_msh_entity *entity, int32_t group);

void wh_msh_sort_four(int64_t key[4]);

/* These read a section, and leave a failure in the scanner. */
void wh_msh_read_names(wh_msh *in);
void wh_msh_read_entities(wh_msh *in);
void wh_msh_read_links(wh_msh *in);
void wh_msh_read_nodes(wh_msh *in);
void wh_msh_count_elements(wh_msh *in);

/* Collective, and in this order. */
whorl_status wh_msh_read_elements(wh_msh *in);
whorl_status wh_msh_find_vertices(wh_msh *in);
whorl_status wh_msh_send_nodes_home(wh_msh *in);
whorl_status wh_msh_untangle(wh_msh *in);
whorl_status wh_msh_place_cells(wh_msh *in);
whorl_status wh_msh_mark_regions(wh_msh *in);
whorl_status wh_msh_mark_sides(wh_msh *in);

enum { WH_MSH_BATCH_NODES = 1 << 18 };

/* Once the nodes are at home: one of this rank, or NULL. */
wh_msh_node *wh_msh_own_node(const wh_msh *in, int64_t tag);

/* Collective. Those of any rank. The positions belong to the draft's scratch. */
whorl_status wh_msh_fetch_positions(wh_msh *in, int32_t count, const int64_t *tag, double (**position)[3]);

#endif
