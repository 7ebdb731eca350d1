#include "support/mesh_maker.h"

#include <stdlib.h>
#include <string.h>

test_mesh test_box(int dimension, int nx, int ny, int nz, int periodic) {
  const int n[3] = {nx, ny, dimension == 2 ? 1 : nz};
  test_mesh mesh = {dimension, n[0] * n[1] * n[2], NULL};
  mesh.element = calloc(mesh.count, sizeof *mesh.element);
  for (int e = 0; e < mesh.count; e++) {
    test_element *element = &mesh.element[e];
    const int at[3] = {e % nx, e / nx % ny, e / nx / ny}, stride[3] = {1, nx, nx * ny};
    for (int c = 0; c < 8; c++) {
      const int line[3] = {at[0] + c % 2, at[1] + c / 2 % 2, at[2] + c / 4};
      for (int d = 0; d < 3; d++) element->corner[c][d] = (double)line[d] / n[d];
      element->vertex[c] = 1 + line[0] + (nx + 1) * (line[1] + (ny + 1) * line[2]);
    }
    for (int face = 0; face < 2 * dimension; face++) {
      const int d = face / 2, next = at[d] + (face % 2 ? 1 : -1), wrapped = (next + n[d]) % n[d];
      if (next == wrapped) continue;
      if (periodic >> d & 1)
        element->face[face].partner = 1 + 6 * (e + (wrapped - at[d]) * stride[d]) + (face ^ 1);
      else
        element->face[face].label = face + 1;
    }
  }
  return mesh;
}

static void set_polar(double radius, double turns, double z, double *point) {
  point[0] = radius * cos(2 * M_PI * turns);
  point[1] = radius * sin(2 * M_PI * turns);
  point[2] = z;
}

test_mesh test_annulus(int dimension, double inner, double outer, int across, int around, int layers,
                       char type) {
  test_mesh mesh = test_box(dimension, across, around, layers, 4);
  for (int e = 0; e < mesh.count; e++) {
    test_element *element = &mesh.element[e];
    const int sector = e / across % around;
    element->face[2] = element->face[3] = (test_face){0};
    for (int c = 0; c < 1 << dimension; c++) {
      const double radius = inner + (outer - inner) * element->corner[c][0], z = element->corner[c][2];
      const int line = (sector + c / 2 % 2) % around;
      set_polar(radius, (double)line / around, z, element->corner[c]);
      if (c & 2) {
        if (line == 0) element->vertex[c] -= (across + 1) * around;
        continue;
      }
      test_curve *curve = &element->curve[element->curves++];
      *curve = (test_curve){type, c, c + 2, {radius}};
      if (type == 'm') set_polar(radius, (sector + 0.5) / around, z, curve->value);
    }
  }
  return mesh;
}

/* Where a corner goes: 0 to 3 quarter turns about t, and then one of six that each take t another way. */
static int rotated_corner(int corner, int rotation) {
  int r = corner & 1, s = corner >> 1 & 1, t = corner >> 2;
  for (int turn = 0; turn < rotation % 4; turn++) {
    const int old = r;
    r = 1 - s;
    s = old;
  }
  if (rotation / 4 % 2) s = 1 - s, t = 1 - t;
  corner = r + 2 * s + 4 * t;
  return (9 * corner) >> (rotation / 8) & 7;
}

static int rotated_face(int face, int rotation) {
  const int low = (face % 2) << (face / 2), high = low | (7 & ~(1 << (face / 2))); /* corners across it */
  const int corner = rotated_corner(low, rotation), fixed = 7 & ~(corner ^ rotated_corner(high, rotation));
  return 2 * (fixed / 2) + !!(corner & fixed);
}

void test_rotate_element(test_mesh *mesh, int element, int rotation) {
  test_element *it = &mesh->element[element];
  const test_element old = *it;
  for (int c = 0; c < 8; c++) {
    memcpy(it->corner[rotated_corner(c, rotation)], old.corner[c], sizeof old.corner[c]);
    it->vertex[rotated_corner(c, rotation)] = old.vertex[c];
  }
  for (int c = 0; c < old.curves; c++) {
    it->curve[c].from = rotated_corner(old.curve[c].from, rotation);
    it->curve[c].to = rotated_corner(old.curve[c].to, rotation);
  }
  for (int face = 0; face < 6; face++) it->face[rotated_face(face, rotation)] = old.face[face];
  for (int face = 0; face < 6; face++) {
    const int other = old.face[face].partner - 1;
    if (other < 0) continue;
    const int other_face = other / 6 == element ? rotated_face(other % 6, rotation) : other % 6;
    mesh->element[other / 6].face[other_face].partner = 1 + 6 * element + rotated_face(face, rotation);
  }
}

void test_rotate_randomly(test_mesh *mesh, uint64_t seed) {
  for (int e = 0; e < mesh->count; e++) {
    bool flat = mesh->dimension == 2;
    for (int c = 0; c < mesh->element[e].curves; c++) flat |= mesh->element[e].curve[c].type == 'C';
    test_rotate_element(mesh, e, (int)((test_random((seed << 32) + e) + 1) * (flat ? 2 : 12)));
  }
}

void test_free_mesh(test_mesh *mesh) {
  free(mesh->element);
  *mesh = (test_mesh){0};
}
