/* A conforming hexahedral mesh, spread over the ranks. It knows nothing of the polynomial order.
 *
 * An element has coordinates r, s, t in [-1, 1]. Its corner (i, j, k) in {0, 1}^3 has number i + 2j + 4k, and
 * faces 0 to 5 are r = -1, r = +1, s = -1, s = +1, t = -1, t = +1. It falls into 27 parts: along each axis, 0
 * is the low end, 1 the open interval and 2 the high end, and part (a, b, c) has number a + 3b + 9c. So there
 * are 8 vertices, 12 edges, 6 faces and the interior, part 13. */
#ifndef WH_MESH_MESH_H
#define WH_MESH_MESH_H

#include "base/formula.h"
#include "base/polynomial.h"
#include "device/pool.h"

/* From the most general to the least. An element has the last class that describes it to rounding. */
typedef enum { WH_CURVED, WH_TRILINEAR, WH_AFFINE } wh_element_class;

/* How an element sees an edge or face that others share. Let (a, b) be its node indices along the part's open
 * axes, in the order r, s, t (an edge has only a). Reverse a and b as the flags say, then swap them if
 * WH_SWAP is set: that gives the indices on which all elements agree. */
enum { WH_REVERSE_A = 1, WH_REVERSE_B = 2, WH_SWAP = 4 };

enum { WH_NO_ZONE = -1 };

/* How an element lies in the layers of a wh_layering. */
typedef struct {
  int16_t layer;
  uint8_t axis;  /* r, s or t: the one that crosses the layer */
  bool reversed; /* it runs against the normal */
} wh_placing;

typedef struct {
  int64_t id;          /* position among the file's elements that are not left out, from 0 */
  int64_t file_id;     /* by which other programs know it, from 0 */
  double corner[8][3]; /* after mesh.map */
  /* What each part is, with periodic sides joined: a number from 0 among the mesh's vertices, edges, faces or
   * elements, whichever the part is. The numbers do not depend on the number of ranks. In a thin periodic
   * mesh, two parts of one element can be the same. */
  int64_t entity[27];
  uint8_t orientation[27];
  uint8_t frame[27]; /* on a seam whose sides differ by a rotation, one of the mesh's frames from 1; else 0 */
  int32_t zone[6]; /* of each face: an index into the mesh's zones, or WH_NO_ZONE if an element lies behind */
  int32_t region;  /* an index into the mesh's regions */
  wh_element_class shape;
  bool on_halo; /* shares a vertex with an element of another rank */
  /* Its place in the mesh's wh_product, if there is one. */
  bool is_prism; /* to rounding, a face of it moved along the normal at a steady rate */
  wh_placing along[3];
  int32_t column;
  /* The column's corner under each corner of the faces that along[0].axis crosses. Those are numbered as
   * wh_part_corners lists them. */
  uint8_t column_corner[4];
  /* From 1 on this rank, or 0. Prisms with the same section differ only in place and thickness. The elements
   * of a group of the kernels all have one, or none has. */
  int32_t section;
} wh_element;

/* Element kernels see a prism with a section turned so that it is extruded along t. This is the element's own
 * axis that they take for `axis`. */
static inline int wh_own_axis(const wh_element *element, int axis) {
  return element->section ? (element->along[0].axis + 1 + axis) % 3 : axis;
}

/* Flat layers of elements, one on top of another. */
typedef struct {
  double normal[3]; /* of length 1 */
  int32_t layers;
  bool periodic;
  double *height; /* [layers + 1]: of the planes between them, along the normal */
} wh_layering;

/* A quadrilateral of the plane mesh, with the elements that stand on it. Its corners, parts and sides are
 * numbered as those of an element's face t = -1. */
typedef struct {
  int64_t id; /* of the lowest element */
  double corner[4][3];
  int64_t entity[9];    /* of the lowest element's lower face */
  bool reversed[9];     /* an edge runs against the direction on which all agree */
  int32_t neighbour[4]; /* the column beyond each side, or -1 */
  int32_t rank;         /* that has its elements, if the mesh is cut by columns; else a fair share */
} wh_column;

/* A mesh whose elements join up as a plane mesh times a line, and lie nearly as that would. All ranks hold
 * all of this. */
typedef struct {
  int axes;             /* 0: there is no such line; 1: there is one; 3: the mesh is a box, with three */
  wh_layering along[3]; /* the columns run along the first */
  /* The elements are where an extrusion would put them, to the errors that mesh generators make. */
  bool is_extruded;
  double miss; /* the largest relative difference between an element's tangents and an extrusion's */
  int32_t columns;
  wh_column *column; /* in the order of their ids */
  /* Unless it is extruded: what is in the way, as "element 5 near (1, 2, 3) ...". */
  char obstacle[256];
} wh_product;

/* A set of boundary faces. Every boundary face is in one zone. Zones are sorted by label, and two with
 * different names can have the same label. */
typedef struct {
  int32_t label;   /* as a Neko case numbers it; 0 for faces that the file gives no label */
  char name[64];   /* an .re2 code, a box side or a physical name; may be empty */
  int64_t faces;   /* on all ranks */
  char code[4];    /* an .re2 code that it shares with other boundary ids, and that picks them all */
  bool on_solid;   /* a solid lies behind each of its faces */
  bool is_wet;     /* in a parted mesh: some of its faces are the fluid's */
  bool unrecorded; /* it has faces of which the source says nothing */
} wh_zone;

/* A set of elements. Every element is in one region. */
typedef struct {
  int32_t label;    /* 0 for elements that nothing gives a region */
  char name[64];    /* may be empty */
  bool solid;       /* it has no flow */
  bool conducts;    /* it is solid, and part of the mesh's `whole` */
  int64_t elements; /* on all ranks, also if they are left out */
} wh_region;

/* See mesh/frames.h. */
typedef struct {
  double angle; /* about the mesh's axis, from the node's home */
  int fold;     /* 0, but on the axis: 2 if half turns alone leave the node in its place, and else 3 */
  /* Takes the node's vector to the element's. On the axis it keeps only the part along that. */
  double matrix[3][3];
} wh_seam_frame;

/* In the order in which they are applied. */
typedef enum { WH_CURVE_MIDPOINT, WH_CURVE_SPHERE, WH_CURVE_ARC, WH_CURVE_NODE } wh_curve_kind;

/* A curved edge or face, before mesh.map. Or a node of mesh/lattice.h: then `part` is its number in the
 * lattice, and `point` its displacement. */
typedef struct {
  int64_t element; /* its id */
  int32_t kind, part;
  double point[3]; /* the middle of the edge, or the centre of the sphere */
  double radius;   /* an arc lies in the x-y plane, and turns left along its axis if this is positive */
} wh_curve;

typedef struct wh_mesh {
  whorl_context *ctx;
  wh_pool pool;
  int dimension; /* of the file: a 2D mesh is held as one periodic layer from z = 0 to 1 */
  /* A 2D mesh on which fields do not vary along z, or vary as one wave; see wh_mesh_flatten. */
  bool is_plane;
  bool has_2d_files; /* else those of a plane repeat it along z */
  double wavenumber; /* along z, or round the axis */
  /* If not 0, the plane turns about the x axis. No radius counts as less than this, which is next to nothing.
   */
  double least_radius;
  int64_t entities[4];    /* vertices, edges, faces and elements on all ranks */
  int64_t left_out;       /* solid elements of the file, on all ranks */
  int64_t periodic_pairs; /* of faces, on all ranks; not those of a 2D mesh's layer */
  int32_t count;          /* elements on this rank, which may have none */
  /* Those on the halo come first; then they are sorted by class, with prisms between the curved and the
   * trilinear ones, and then along a space-filling curve. */
  wh_element *element;
  int32_t zone_count; /* the zones are the same on every rank */
  int32_t dry_zones;  /* these touch no fluid, and follow the others in `zone` */
  wh_zone *zone;
  int32_t region_count; /* on every rank, and with the solid ones */
  wh_region *region;
  int frames; /* 0 unless periodic sides differ by a rotation */
  wh_seam_frame *frame;
  double axis[3];   /* of those rotations, with length 1 */
  double centre[3]; /* a point on the axis of the first */
  int32_t sectors;  /* so many copies of the mesh would fill a whole ring; or 0 */
  wh_product product;
  int32_t sections;
  /* What wh_mesh_nodes works from. */
  int32_t curve_count;
  wh_curve *curve; /* of this rank's elements, sorted by element id and then by kind */
  int lattice_order;
  const wh_formula *map[3];
  bool map_nodes;
  /* If above 1, each element is a piece of one that mesh.refine cut, and has the curves of that whole. */
  int32_t cuts;
  /* [element]: its corners before the map, or those of its whole; only if there is a map, or there are cuts.
   */
  double (*unmapped)[8][3];
  double lobatto[WH_MAX_NQ + 1][WH_MAX_NQ]; /* [nq]: the nodes of that rule */
  /* If any solids conduct: the mesh of those and the fluid, with zones of its own; and the same elements in
   * the same order, but with no node between the fluid and a solid, or between two solids. See mesh/whole.h.
   */
  struct wh_mesh *whole, *parted;
  int32_t *in_whole;      /* [element]: its place in those two, on the same rank */
  bool has_solids;        /* it is one of those two */
  struct wh_shift *shift; /* if it moves: see mesh/shift.h */
} wh_mesh;

/* Names the boundary faces, or the elements, at whose centre `where` is not zero. */
typedef struct {
  const char *name;
  const wh_formula *where;
} wh_naming;

/* A label or a name by which a case picks zones. */
typedef struct {
  const char *id;
  int32_t condition; /* the entry of the fluid's conditions that has it, or -1 for any other use */
} wh_pick;

typedef struct {
  const char *path; /* a .nmsh, .re2 or .msh file, or NULL for the box */
  struct {
    double from[3], to[3];
    int32_t elements[3];
    bool periodic[3];
    bool lacks_z; /* it is a 2D mesh */
  } box;
  const wh_formula *map[3]; /* new x, y and z, or NULL; borrowed for the life of the mesh */
  bool map_nodes;           /* the map moves every node, not only the vertices */
  bool moves;               /* in time */
  struct {
    double from, to;
    int32_t layers; /* 0 leaves the mesh as it is */
    bool periodic;
  } extrude;
  int32_t refine; /* parts a direction; 0 stands for 1 */
  int32_t periodic_count;
  const char *(*periodic)[2]; /* pairs of zones to join, as for wh_zone_fit; one zone may hold both sides */
  bool is_cyclic;             /* even a slight rotation between periodic sides is meant */
  double tolerance; /* for joining vertices and periodic faces, as a share of the edge; 0 for the defaults */
  int32_t zone_count, region_count, solid_count, pick_count;
  wh_naming *zone, *region;
  const char **solid; /* labels or names of regions */
  wh_pick *pick;      /* they decide where a file can be read in two ways */
} wh_mesh_source;

/* How closely an id means a zone. Where two ids mean the same zone, the closer one takes it. */
typedef enum { WH_NO_FIT, WH_FITS_LOOSELY, WH_FITS_LABEL, WH_FITS_NAME } wh_closeness;

/* `id` is a name, or a label in digits. Several zones can share either. A shared code fits loosely, and so
 * does a name that reads as a label. */
wh_closeness wh_zone_fit(const wh_zone *zone, const char *id);
wh_closeness wh_name_fit(int32_t label, const char *name, const char *id);
static inline bool wh_zone_is(const wh_zone *zone, const char *id) {
  return wh_zone_fit(zone, id) != WH_NO_FIT;
}

typedef struct {
  char text[1024];
} wh_zone_text;

/* Their labels and names, for a message. */
wh_zone_text wh_describe_zones(const wh_zone *zone, int32_t count);

typedef wh_zone_text wh_region_text;

/* The same of the regions of the fluid, the solid ones, or both. */
wh_region_text wh_describe_regions(const wh_mesh *mesh, bool fluid, bool solid);

static inline bool wh_is_solid(const wh_mesh *mesh, int32_t element) {
  return mesh->region[mesh->element[element].region].solid;
}

/* Logs the solid regions, and the others if there are several. */
void wh_log_regions(const wh_mesh *mesh);

/* Collective. Accepts NULL. wh_mesh_load, in io/mesh_file.h, makes a mesh. */
void wh_mesh_destroy(wh_mesh *mesh);

/* Makes a 2D mesh a plane one, before anything is built on it. Elements keep their nq^3 nodes, but all those
 * along t are one. */
void wh_mesh_flatten(wh_mesh *mesh);

/* Collective. The same for one that turns about the x axis. Fails if it crosses that. */
whorl_status wh_mesh_revolve(wh_mesh *mesh);

static inline bool wh_is_axisymmetric(const wh_mesh *mesh) { return mesh->least_radius > 0; }

/* Of the n points along t of a grid, those that differ. */
static inline int wh_layers(const wh_mesh *mesh, int n) { return mesh->is_plane ? 1 : n; }

/* Whether a point at this y is on the axis, if there is one, to the rounding of a file. */
static inline bool wh_is_on_axis(const wh_mesh *mesh, double y) {
  return y < 1e5 * mesh->least_radius && wh_is_axisymmetric(mesh);
}

/* Collective. The box round the mesh's corners. */
void wh_mesh_extent(const wh_mesh *mesh, double low[3], double high[3]);

/* Collective. What makes a mass or a force of a 2D mesh one of a unit depth; 1 for any other. */
double wh_mesh_depth(const wh_mesh *mesh);

/* The coordinates of an element's nq^3 Gauss-Lobatto nodes, r running fastest: all x, then all y, then all z.
 * nq is 2 to WH_MAX_NQ. Threads may call it at once. */
void wh_mesh_nodes(const wh_mesh *mesh, int32_t element, int nq, double *xyz);

#endif
