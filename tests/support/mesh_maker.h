/* Small meshes for tests, and writers that save them as .nmsh or .re2. Corners and faces are numbered as in
 * mesh/mesh.h. Every rank builds the same mesh. For example:
 *
 *   test_mesh made = test_annulus(2, 0.5, 1, 2, 8, 1, 'C');
 *   wh_mesh *mesh = test_load_mesh(ctx, &made, (test_format){.re2_version = 2});
 *   test_free_mesh(&made); */
#ifndef TEST_MESH_MAKER_H
#define TEST_MESH_MAKER_H

#include "io/mesh_file.h"
#include "support/harness.h"

typedef struct {
  char type;       /* 'm', 'C' or 's' */
  int from, to;    /* the corners at the ends of the edge, or across the face */
  double value[4]; /* the mid-edge point; the radius, positive for a left turn; or the centre and radius */
} test_curve;

/* With all zeros, a face has no record. */
typedef struct {
  int label;
  char code[4]; /* for .re2; if empty, the label is written as a boundary id */
  int partner;  /* 1 + 6 element + face, if periodic */
} test_face;

typedef struct {
  double corner[8][3];
  int vertex[8]; /* from 1 */
  test_face face[6];
  int curves;
  test_curve curve[12];
} test_element;

typedef struct {
  int dimension, count; /* in 2D only corners 0 to 3 and faces 0 to 3 count */
  test_element *element;
} test_mesh;

/* The unit square or cube, with x running fastest. Sides are labelled 1 to 6, or are periodic along axis d if
 * bit d of `periodic` is set. */
test_mesh test_box(int dimension, int nx, int ny, int nz, int periodic);

/* Between two radii, labelled 1 and 2 from the inside, and periodic from z = 0 to 1. Edges round the axis are
 * curves of the given type, 'C' or 'm'. */
test_mesh test_annulus(int dimension, double inner, double outer, int across, int around, int layers,
                       char type);

/* Renumbers an element's corners by one of the cube's 24 rotations. The first 4 are about t: only those suit
 * 2D meshes and arcs. */
void test_rotate_element(test_mesh *mesh, int element, int rotation);
void test_rotate_randomly(test_mesh *mesh, uint64_t seed);

void test_free_mesh(test_mesh *mesh);

typedef struct {
  int re2_version; /* 1 to 4, or 0 for .nmsh */
  bool swapped;    /* in the other byte order */
  int solid;       /* .re2: so many of the last elements are not fluid */
  int hollow;      /* .re2: so many more solid elements are left as a hole in the file */
  int id_step;     /* .nmsh: element e has the id 1 + e (1 + id_step) */
  bool old_zones;  /* .nmsh: labels are written as zone types, as Neko 0.7 did */
} test_format;

/* Local. */
void test_write_mesh(const test_mesh *mesh, test_format format, const char *path);

/* Collective. Writes a temporary file, whose path is valid until the next call. test_remove_mesh deletes it.
 */
const char *test_save_mesh(whorl_context *ctx, const test_mesh *mesh, test_format format);
void test_remove_mesh(whorl_context *ctx, const char *path);

/* Collective. Saves, loads and deletes. */
wh_mesh *test_load_mesh(whorl_context *ctx, const test_mesh *mesh, test_format format);

#endif
