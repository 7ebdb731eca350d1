/* Checks and measures that the mesh tests share. All are collective. */
#ifndef TEST_MESH_INSPECT_H
#define TEST_MESH_INSPECT_H

#include "io/mesh_file.h"
#include "support/harness.h"

wh_mesh *load_file(whorl_context *ctx, const char *path);

/* Requires what mesh.h promises of any mesh: dense numbers, one or two elements on a face, zones, halo and
 * order. Nodes that the entities and orientations join must coincide to within `tolerance`, but for multiples
 * of period[d] along axis d. Returns the number of distinct nodes. */
int64_t inspect(const wh_mesh *mesh, int nq, const double period[3], double tolerance);

int64_t count_nodes(const wh_mesh *mesh, int nq);
double volume(const wh_mesh *mesh, int nq);
int64_t count_class(const wh_mesh *mesh, wh_element_class shape);

/* The zones as "label name:faces, ...", valid until the next call. */
const char *zones(const wh_mesh *mesh);
void require_text(const char *file, int line, const char *text, const char *expected);
#define REQUIRE_ZONES(mesh, expected) require_text(__FILE__, __LINE__, zones(mesh), expected)

#endif
