/* Writes test meshes. It shares no table with the readers, so that it checks theirs. */
#include "support/mesh_maker.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const int corner_in_slot[8] = {0, 1, 3, 2, 4, 5, 7, 6};
static const int edge_slots[12][2] = {{0, 1}, {1, 2}, {2, 3}, {3, 0}, {4, 5}, {5, 6},
                                      {6, 7}, {7, 4}, {0, 4}, {1, 5}, {2, 6}, {3, 7}};
static const int re2_face[6] = {4, 2, 1, 3, 5, 6};

typedef struct {
  FILE *stream;
  test_format format;
} writer;

static void put(const writer *out, const void *value, int bytes) {
  for (int i = 0; i < bytes; i++)
    putc_unlocked(((const char *)value)[out->format.swapped ? bytes - 1 - i : i], out->stream);
}

static void put_int32(const writer *out, int32_t value) { put(out, &value, 4); }

static void put_real(const writer *out, double value) {
  const float single = (float)value;
  const bool narrow = out->format.re2_version == 1;
  put(out, narrow ? (const void *)&single : &value, narrow ? 4 : 8);
}

static void put_integer(const writer *out, int value) {
  if (out->format.re2_version < 2)
    put_int32(out, value);
  else
    put_real(out, value);
}

/* Returns the curve's edge or face, from 1, and its five numbers. */
static int curve_side(const test_curve *curve, double value[5]) {
  memcpy(value, curve->value, sizeof curve->value);
  value[4] = 0;
  const int fixed = 7 & ~(curve->from ^ curve->to);
  if (curve->type == 's') return re2_face[2 * (fixed / 2) + !!(curve->from & fixed)];
  for (int i = 0; i < 24; i++) {
    const int *slots = edge_slots[i / 2], backwards = i % 2;
    if (corner_in_slot[slots[backwards]] != curve->from || corner_in_slot[slots[!backwards]] != curve->to)
      continue;
    if (curve->type == 'C' && backwards) value[0] = -value[0];
    return i / 2 + 1;
  }
  return 0;
}

static bool has_record(const test_face *face) { return face->label || face->code[0] || face->partner; }

static int count_records(const test_mesh *mesh, int elements) {
  int count = 0;
  for (int f = 0; f < 6 * elements; f++) count += has_record(&mesh->element[f / 6].face[f % 6]);
  return count;
}

static int nmsh_id(const writer *out, int element) { return 1 + element * (1 + out->format.id_step); }

/* Words without a use get garbage, as from Neko. So do the merged vertex ids, which Whorl has no need of. */
static void write_nmsh_zones(const writer *out, const test_mesh *mesh) {
  put_int32(out, count_records(mesh, mesh->count));
  for (int f = 0; f < 6 * mesh->count; f++) {
    const test_face *face = &mesh->element[f / 6].face[f % 6];
    const int other = face->partner - 1, type = face->partner ? 5 : out->format.old_zones ? face->label : 7;
    int word[9] = {
        nmsh_id(out, f / 6), f % 6 + 1, -77, type == 7 ? face->label : -77, -77, -77, -77, -77, type};
    if (face->partner) word[2] = nmsh_id(out, other / 6), word[3] = other % 6 + 1;
    for (int w = 0; w < 9 && has_record(face); w++) put_int32(out, word[w]);
  }
}

static void write_nmsh_curves(const writer *out, const test_mesh *mesh) {
  int count = 0;
  for (int e = 0; e < mesh->count; e++) count += mesh->element[e].curves > 0;
  put_int32(out, count);
  for (int e = 0; e < mesh->count; e++) {
    const test_element *element = &mesh->element[e];
    if (element->curves == 0) continue;
    double value[12][5] = {{0}}, own[5];
    int type[12] = {0};
    for (int c = 0; c < element->curves; c++) {
      const int edge = curve_side(&element->curve[c], own) - 1;
      memcpy(value[edge], own, sizeof own);
      type[edge] = element->curve[c].type == 'C' ? 3 : 4;
    }
    put_int32(out, nmsh_id(out, e));
    for (int i = 0; i < 60; i++) put_real(out, value[i / 5][i % 5]);
    for (int edge = 0; edge < 12; edge++) put_int32(out, type[edge]);
  }
}

static void write_nmsh(const writer *out, const test_mesh *mesh) {
  put_int32(out, mesh->count);
  put_int32(out, mesh->dimension);
  for (int e = 0; e < mesh->count; e++) {
    put_int32(out, nmsh_id(out, e));
    for (int slot = 0; slot < 1 << mesh->dimension; slot++) {
      put_int32(out, mesh->element[e].vertex[corner_in_slot[slot]]);
      for (int d = 0; d < 3; d++) put_real(out, mesh->element[e].corner[corner_in_slot[slot]][d]);
    }
  }
  write_nmsh_zones(out, mesh);
  write_nmsh_curves(out, mesh);
}

static void put_re2_record(const writer *out, int element, int side, const double value[5],
                           const char *code) {
  put_integer(out, element + 1);
  put_integer(out, side);
  const bool whole = code[0] == 'P' && out->format.hollow >= 1000000; /* too large for a float */
  if (whole) put_integer(out, (int)value[0]);
  for (int i = whole; i < 5; i++) put_real(out, value[i]);
  fprintf(out->stream, "%-*s", out->format.re2_version == 1 ? 4 : 8, code);
}

static void write_re2_curves(const writer *out, const test_mesh *mesh) {
  int count = 0;
  for (int e = 0; e < mesh->count; e++) count += mesh->element[e].curves;
  put_integer(out, count);
  for (int e = 0; e < mesh->count; e++)
    for (int c = 0; c < mesh->element[e].curves; c++) {
      const test_curve *curve = &mesh->element[e].curve[c];
      double value[5];
      const int side = curve_side(curve, value);
      put_re2_record(out, e, side, value, (char[]){curve->type, '\0'});
    }
}

/* Every record has `same_code`, unless that is NULL. */
static void write_re2_boundaries(const writer *out, const test_mesh *mesh, int elements,
                                 const char *same_code) {
  put_integer(out, count_records(mesh, elements));
  for (int f = 0; f < 6 * elements; f++) {
    const test_face *face = &mesh->element[f / 6].face[f % 6];
    const int other = face->partner - 1, other_element = other / 6 + 1;
    double value[5] = {0, 0, 0, 0, face->label};
    if (face->partner) value[0] = other_element, value[1] = re2_face[other % 6];
    const char *code = face->partner ? "P" : face->code[0] ? face->code : "MSH";
    if (has_record(face)) put_re2_record(out, f / 6, re2_face[f % 6], value, same_code ? same_code : code);
  }
}

static void write_re2(const writer *out, const test_mesh *mesh) {
  const int version = out->format.re2_version, fluid = mesh->count - out->format.solid,
            width = version < 4 ? 9 : 16;
  char header[81];
  snprintf(header, sizeof header, "#v00%d%*d%3d%*d%s hdr", version, width, mesh->count + out->format.hollow,
           mesh->dimension, width, fluid, version < 4 ? "" : "   2");
  fprintf(out->stream, "%-80s", header);
  put(out, &(float){6.54321F}, 4);
  for (int e = 0; e < mesh->count; e++) {
    put_integer(out, 0);
    for (int d = 0; d < mesh->dimension; d++)
      for (int slot = 0; slot < 1 << mesh->dimension; slot++)
        put_real(out, mesh->element[e].corner[corner_in_slot[slot]][d]);
  }
  const off_t element_bytes = (off_t)(mesh->dimension == 2 ? 9 : 25) * (version == 1 ? 4 : 8);
  REQUIRE(fseeko(out->stream, out->format.hollow * element_bytes, SEEK_CUR) == 0);
  write_re2_curves(out, mesh);
  write_re2_boundaries(out, mesh, fluid, NULL);
  if (version != 3) write_re2_boundaries(out, mesh, mesh->count, "t");
}

void test_write_mesh(const test_mesh *mesh, test_format format, const char *path) {
  const writer out = {fopen(path, "wb"), format};
  REQUIRE(out.stream);
  (format.re2_version ? write_re2 : write_nmsh)(&out, mesh);
  REQUIRE(fclose(out.stream) == 0);
}

const char *test_save_mesh(whorl_context *ctx, const test_mesh *mesh, test_format format) {
  static char path[256];
  if (ctx->rank == 0) {
    char folder[] = P_tmpdir "/whorl-mesh-XXXXXX";
    REQUIRE(mkdtemp(folder));
    snprintf(path, sizeof path, "%s/mesh.%s", folder, format.re2_version ? "re2" : "nmsh");
    test_write_mesh(mesh, format, path);
  }
  MPI_Bcast(path, sizeof path, MPI_CHAR, 0, ctx->comm);
  return path;
}

void test_remove_mesh(whorl_context *ctx, const char *path) {
  MPI_Barrier(ctx->comm);
  if (ctx->rank != 0) return;
  char folder[256];
  snprintf(folder, sizeof folder, "%.*s", (int)(strrchr(path, '/') - path), path);
  REQUIRE(unlink(path) == 0 && rmdir(folder) == 0);
}

wh_mesh *test_load_mesh(whorl_context *ctx, const test_mesh *mesh, test_format format) {
  const wh_mesh_source source = {.path = test_save_mesh(ctx, mesh, format)};
  wh_mesh *loaded;
  const whorl_status status = wh_mesh_load(ctx, &source, &loaded);
  test_remove_mesh(ctx, source.path);
  REQUIRE_OK(ctx, status);
  return loaded;
}
