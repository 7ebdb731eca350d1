/* Files that must be refused, with the place and the cause. */
#include "inspect.h"

#include "support/mesh_maker.h"
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const test_format nmsh = {0}, re2 = {.re2_version = 2};
static const char *program; /* a file that is no mesh */

static void refuse_file(whorl_context *ctx, const char *path, const char *text) {
  wh_mesh *mesh;
  REQUIRE_ERROR(ctx, wh_mesh_load(ctx, &(wh_mesh_source){.path = path}, &mesh), WHORL_ERR_INPUT, text);
  REQUIRE(!mesh && strncmp(whorl_last_error(ctx), path, strlen(path)) == 0);
}

/* Frees the mesh. */
static void refuse(whorl_context *ctx, test_mesh *made, test_format format, const char *text) {
  const char *path = test_save_mesh(ctx, made, format);
  refuse_file(ctx, path, text);
  test_remove_mesh(ctx, path);
  test_free_mesh(made);
}

static void missing_files_are_named(void **state) {
  refuse_file(*state, "no/such/mesh.re2", "cannot open the file");
  refuse_file(*state, ".", "not a plain file");
  refuse_file(*state, program, "must end in .nmsh, .re2, .rea or .msh");
}

static void cut_off_files_are_refused(void **state) {
  whorl_context *ctx = *state;
  test_mesh made = test_annulus(2, 1, 2, 1, 4, 1, 'm');
  for (int version = 0; version <= 4; version += version ? 1 : 3) { /* the others may end after any block */
    const char *path = test_save_mesh(ctx, &made, (test_format){.re2_version = version});
    struct stat facts;
    REQUIRE(stat(path, &facts) == 0);
    MPI_Barrier(ctx->comm);
    for (off_t size = facts.st_size - 1; size >= 0; size -= size > 100 ? 61 : 11) {
      if (ctx->rank == 0) REQUIRE(truncate(path, size) == 0);
      MPI_Barrier(ctx->comm);
      refuse_file(ctx, path, "the file is cut off");
    }
    test_remove_mesh(ctx, path);
  }
  test_free_mesh(&made);
}

static void overwrite(whorl_context *ctx, const char *path, long offset, const void *bytes, size_t size) {
  if (ctx->rank == 0) {
    FILE *stream = fopen(path, "r+b");
    REQUIRE(stream && fseek(stream, offset, SEEK_SET) == 0 && fwrite(bytes, size, 1, stream) == 1);
    REQUIRE(fclose(stream) == 0);
  }
  MPI_Barrier(ctx->comm);
}

static void bad_headers_counts_and_records_are_refused(void **state) {
  enum { ZONES = 8 + 2 * 228 + 4, CURVES = 84 + 2 * 200, SIDES = CURVES + 16 };
  const struct {
    int version, offset;
    const void *bytes;
    size_t size;
    const char *text;
  } cases[] = {
      {0, 0, "#v002   ", 8, "no .nmsh file"},
      {0, 0, &(int32_t){INT32_MAX}, 4,
       "2147483647 element records should follow byte 8, but there is room for 3"},
      {0, 8 + 228, &(int32_t){1}, 4, "elements 1 and 2 have the same id"},
      {0, ZONES - 4, &(int32_t){-3}, 4, "the count of zone records before byte 468 is -3"},
      {0, ZONES, &(int32_t){9}, 4, "names the element id 9"},
      {0, ZONES + 36 + 4, &(int32_t){7}, 4, "zone record 2 (byte 504): the facet is 7"},
      {0, ZONES + 32, &(int32_t){8}, 4, "the type is 8"},
      {0, ZONES + 12, &(int32_t){-1}, 4, "the label is -1"},
      {2, 0, "#v005", 5, "no .re2 file"},
      {2, 14, "  4", 3, "in 4 dimensions"},
      {2, 17, "        3", 9, "2 elements, 3 of them fluid"},
      {2, 80, "abcd", 4, "6.54321"},
      {4, 5, "9999999999999999", 16, "solid element records should follow"},
      {2, CURVES, &(double){1e300}, 8, "1e+300 curve records should follow"},
      {2, CURVES, &(double){0.5}, 8, "the count of curve records before byte 492 is 0.5"},
      {2, SIDES + 9 * 64, &(double){3}, 8,
       "boundary record 10 (byte 1076): the element is 3, not one of 1 to 2"},
      {2, SIDES + 8, &(double){NAN}, 8, "the face is nan"},
      {2, SIDES + 56, "\xff", 1, "its code is not text"},
      {2, SIDES + 56, "P  ", 3, "the periodic partner is 0"},
  };
  test_mesh made = test_box(3, 2, 1, 1, 0);
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
    const char *path = test_save_mesh(*state, &made, (test_format){.re2_version = cases[i].version});
    overwrite(*state, path, cases[i].offset, cases[i].bytes, cases[i].size);
    refuse_file(*state, path, cases[i].text);
    test_remove_mesh(*state, path);
  }
  test_free_mesh(&made);
}

static void stale_bytes_after_a_neko_mesh_are_ignored(void **state) {
  test_mesh made = test_box(3, 2, 1, 1, 0);
  const char *path = test_save_mesh(*state, &made, nmsh);
  overwrite(*state, path, 5000, "old", 3);
  wh_mesh *mesh = load_file(*state, path);
  REQUIRE(inspect(mesh, 2, NULL, 0) == 12);
  wh_mesh_destroy(mesh);
  test_remove_mesh(*state, path);
  test_free_mesh(&made);
}

static test_mesh cube_with_curve(test_curve curve) {
  test_mesh made = test_box(3, 2, 2, 2, 0);
  made.element[7].curve[made.element[7].curves++] = curve;
  return made;
}

static void bad_elements_are_named_with_their_position(void **state) {
  for (int variant = 0; variant < 2; variant++) {
    const test_format format = variant ? nmsh : re2;
    test_mesh made = test_box(3, 2, 2, 2, 0);
    const test_element old = made.element[5];
    for (int c = 0; c < 8; c++) {
      memcpy(made.element[5].corner[c], old.corner[c ^ 1], sizeof old.corner[c]);
      made.element[5].vertex[c] = old.vertex[c ^ 1];
    }
    refuse(*state, &made, format, "element 6 near (0.75, 0.25, 0.75) is inverted");
    made = cube_with_curve((test_curve){'m', 6, 7, {0.75, 1, 0.3}});
    refuse(*state, &made, format,
           "element 8 near (0.75, 0.75, 0.75) is tangled or collapsed: its scaled Jacobian is -1 at (0.75, ");
    made = test_box(3, 2, 2, 2, 0);
    made.element[7].corner[7][2] = 0.5;
    refuse(*state, &made, format, "is tangled or collapsed: its scaled Jacobian is 0 at (1, 1, 0.5)");
    made = test_box(3, 2, 2, 2, 0);
    made.element[6].corner[3][1] = variant ? NAN : INFINITY;
    refuse(*state, &made, format, "element 7 has a corner that is not finite");
  }
}

static void strong_skew_is_accepted(void **state) {
  test_mesh made = test_box(3, 2, 2, 2, 0);
  for (int i = 0; i < 64; i++) {
    double *x = made.element[i / 8].corner[i % 8];
    x[0] += 50 * x[1] + 20 * x[1] * x[2];
    x[2] *= 1e-4;
  }
  wh_mesh *mesh = test_load_mesh(*state, &made, re2);
  REQUIRE(inspect(mesh, 3, NULL, 1e-13) == 125);
  REQUIRE_NEAR(volume(mesh, 3), 1e-4, 1e-16);
  wh_mesh_destroy(mesh);
  test_free_mesh(&made);
}

static void bad_curves_are_refused(void **state) {
  static const struct {
    test_curve curve;
    const char *text;
  } cases[] = {
      {{'C', 6, 7, {0.25}},
       "element 8 near (0.75, 1, 1) has an arc of radius 0.25, which cannot span its edge"},
      {{'C', 3, 7, {9}}, "the edge is 11, not one of 1 to 8"},
      {{'s', 4, 7, {0.75, 0.75, 0, 1}}, "from the centre of its sphere of radius 1"},
      {{'m', 6, 7, {NAN}}, "a number that is not finite"},
      {{'e', 6, 7, {0}}, "the curve type 'e' is not supported"},
  };
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
    test_mesh made = cube_with_curve(cases[i].curve);
    refuse(*state, &made, re2, cases[i].text);
  }
}

static void a_curve_that_neighbours_lack_gets_a_warning(void **state) {
  whorl_context *ctx = *state;
  for (int shared = 0; shared < 2; shared++) {
    test_mesh made =
        cube_with_curve((test_curve){'m', 6 - 2 * shared, 7 - 2 * shared, {0.75, 1 - 0.5 * shared, 1.1}});
    const int before = ctx->warnings;
    wh_mesh_destroy(test_load_mesh(ctx, &made, re2));
    REQUIRE(ctx->warnings == before + shared);
    test_free_mesh(&made);
  }
}

static void bad_connections_are_refused(void **state) {
  test_mesh made = test_box(3, 3, 1, 1, 0);
  made.element[2] = made.element[1];
  refuse(*state, &made, re2, "element 1 near (0.333333, 0.5, 0.5) has a face that 3 elements share");
  made = test_box(3, 3, 1, 1, 0);
  made.element[2].vertex[7] = 1;
  refuse(*state, &made, nmsh, "element 3 near (1, 1, 1) has a vertex that also lies at (0, 0, 0)");
  made = test_box(3, 2, 1, 1, 0);
  made.element[1].face[0].label = 9;
  refuse(*state, &made, nmsh,
         "element 2 near (0.5, 0.5, 0.5) has a face in boundary zone 9 with another element behind it");
  made = test_box(3, 2, 1, 1, 1);
  made.element[0].face[0].partner = 0;
  refuse(*state, &made, re2,
         "element 1 near (0, 0.5, 0.5) has a face that element 2 names as its periodic partner");
  made = test_box(3, 2, 1, 1, 1);
  made.element[1].corner[7][2] = 1.2;
  refuse(*state, &made, nmsh,
         "element 2 near (1, 0.5, 0.55) has a periodic face that does not match its partner in element 1");
  made = test_box(3, 1, 1, 1, 0); /* a quarter turn apart, and of two sizes */
  for (int c = 1; c < 8; c += 2) made.element[0].corner[c][0] = 2;
  made.element[0].face[0].partner = 1 + 2;
  made.element[0].face[2].partner = 1 + 0;
  refuse(*state, &made, re2, "after a translation they are");
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(missing_files_are_named),
      cmocka_unit_test(cut_off_files_are_refused),
      cmocka_unit_test(bad_headers_counts_and_records_are_refused),
      cmocka_unit_test(stale_bytes_after_a_neko_mesh_are_ignored),
      cmocka_unit_test(bad_elements_are_named_with_their_position),
      cmocka_unit_test(strong_skew_is_accepted),
      cmocka_unit_test(bad_curves_are_refused),
      cmocka_unit_test(a_curve_that_neighbours_lack_gets_a_warning),
      cmocka_unit_test(bad_connections_are_refused),
  };
  program = argv[0];
  return TEST_RUN(argc, argv, tests);
}
