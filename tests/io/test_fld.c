#include "support/scratch.h"

#include "io/fld.h"
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

enum { NQ = 8, NODES = NQ * NQ * NQ, HEADER = 136 };

/* Elements dealt out like cards, from the last to the first. With no coordinates, only their ids matter. */
static wh_mesh deal_elements(whorl_context *ctx, int64_t total) {
  wh_mesh mesh = {
      .ctx = ctx, .entities[3] = total, .element = calloc(total / ctx->ranks + 1, sizeof(wh_element))};
  REQUIRE(mesh.element);
  for (int64_t id = total - 1 - ctx->rank; id >= 0; id -= ctx->ranks) mesh.element[mesh.count++].id = id;
  return mesh;
}

static void read_at(FILE *file, int64_t offset, void *data, size_t bytes) {
  REQUIRE(fseeko(file, offset, SEEK_SET) == 0 && fread(data, 1, bytes, file) == bytes);
}

static void check_element(FILE *file, int64_t total, int64_t id) {
  int32_t number;
  double values[NODES];
  float range[2];
  read_at(file, HEADER + 4 * id, &number, sizeof number);
  read_at(file, HEADER + 4 * total + id * (int64_t)sizeof values, values, sizeof values);
  read_at(file, HEADER + (4 + (int64_t)sizeof values) * total + 8 * id, range, sizeof range);
  REQUIRE(number == id + 1 && range[0] == (float)id && range[1] == (float)(id + NODES - 1));
  for (int i = 0; i < NODES; i++) REQUIRE(values[i] == (double)(id + i));
}

/* Only every `stride`-th element from the last gets values, so that the rest take no memory. */
static void write_and_check(whorl_context *ctx, int64_t total, int64_t stride) {
  const wh_mesh mesh = deal_elements(ctx, total);
  double *pressure = calloc((size_t)mesh.count + 1, NODES * sizeof *pressure);
  REQUIRE(pressure);
  for (int64_t e = 0; e < mesh.count; e++)
    for (int i = 0; i < NODES && (total - 1 - mesh.element[e].id) % stride == 0; i++)
      pressure[e * NODES + i] = (double)(mesh.element[e].id + i);
  const wh_fld fields = {
      .nq = NQ, .is_double = true, .time = 0.25, .step = 12, .has_pressure = true, .pressure = pressure};
  REQUIRE_OK(ctx, wh_fld_write(&mesh, &fields, ".", "a", 3));
  FILE *file = fopen("a0.f00003", "rb");
  REQUIRE(file && access("a0.f00003.part", F_OK) != 0 && access("a0.nek5000", F_OK) == 0);
  char header[133] = "", expected[133];
  read_at(file, 0, header, 132);
  snprintf(expected, sizeof expected,
           "#std 8  8  8  8 %10d %10d  2.5000000000000E-01        12      0      1 %-49s", (int)total,
           (int)total, "P");
  REQUIRE(strcmp(header, expected) == 0);
  for (int64_t id = total - 1; id >= 0; id -= stride) check_element(file, total, id);
  REQUIRE(fseeko(file, 0, SEEK_END) == 0 && ftello(file) == HEADER + total * (4 + 8 * NODES + 8));
  fclose(file);
  free(pressure);
  free(mesh.element);
}

static void writes_in_file_order_in_several_pieces(void **state) { write_and_check(*state, 25001, 1); }

static void writes_with_empty_ranks_over_a_longer_file(void **state) {
  write_and_check(*state, 7, 1);
  MPI_Barrier(MPI_COMM_WORLD);
  write_and_check(*state, 1, 1);
}

static void writes_past_4_gib(void **state) {
  if (!getenv("WHORL_TEST_LARGE")) {
    print_message("set WHORL_TEST_LARGE to write 4.5 GB\n");
    skip();
  }
  write_and_check(*state, 1100000, 997);
}

static void fails_on_all_ranks_and_leaves_nothing(void **state) {
  whorl_context *ctx = *state;
  const wh_mesh mesh = deal_elements(ctx, 2);
  const wh_fld fields = {.nq = 2, .has_pressure = true, .pressure = (double[16]){0}};
  REQUIRE_ERROR(ctx, wh_fld_write(&mesh, &fields, "missing", "a", 0), WHORL_ERR_IO,
                "cannot write missing/a0.f00000");
  REQUIRE(ctx->rank != 0 || mkdir("a0.f00000", 0777) == 0);
  REQUIRE_ERROR(ctx, wh_fld_write(&mesh, &fields, ".", "a", 0), WHORL_ERR_IO, "Is a directory");
  REQUIRE(access("a0.f00000.part", F_OK) != 0 && access("a0.nek5000", F_OK) != 0);
  free(mesh.element);
}

/* Starts file 0, with 40 elements, and returns once the threads have done their part. */
static wh_field_file *write_in_background(const wh_mesh *mesh) {
  static double zeros[40 * NODES];
  const wh_fld fields = {.nq = NQ, .has_pressure = true, .pressure = zeros};
  wh_field_file *file;
  REQUIRE_OK(mesh->ctx,
             wh_field_file_start(mesh, &fields, &wh_fld_format, (wh_series_file){".", "a", 0}, &file));
  while (!wh_field_file_is_written(file)) sched_yield();
  return file;
}

static void writes_unaided_but_names_the_file_only_when_asked(void **state) {
  whorl_context *ctx = *state;
  const wh_mesh mesh = deal_elements(ctx, 40);
  wh_field_file *file = write_in_background(&mesh);
  struct stat facts;
  REQUIRE(stat("a0.f00000.part", &facts) == 0 && facts.st_size == HEADER + 40 * (4 + 4 * NODES + 8));
  REQUIRE(access("a0.f00000", F_OK) != 0 && access("a0.nek5000", F_OK) != 0);
  REQUIRE_OK(ctx, wh_field_file_finish(file));
  REQUIRE(access("a0.f00000", F_OK) == 0 && access("a0.nek5000", F_OK) == 0);
  free(mesh.element);
}

/* The last rank alone may not write as far as its elements lie. */
static void a_fault_of_one_thread_reaches_all_ranks(void **state) {
  whorl_context *ctx = *state;
  const wh_mesh mesh = deal_elements(ctx, 40);
  struct rlimit usual;
  REQUIRE(getrlimit(RLIMIT_FSIZE, &usual) == 0);
  if (ctx->rank == ctx->ranks - 1)
    REQUIRE(setrlimit(RLIMIT_FSIZE, &(struct rlimit){60000, usual.rlim_max}) == 0);
  wh_field_file *file = write_in_background(&mesh);
  REQUIRE(setrlimit(RLIMIT_FSIZE, &usual) == 0);
  REQUIRE_ERROR(ctx, wh_field_file_finish(file), WHORL_ERR_IO, "cannot write ./a0.f00000: File too large");
  REQUIRE(access("a0.f00000.part", F_OK) != 0 && access("a0.f00000", F_OK) != 0);
  free(mesh.element);
}

static void knows_the_files_of_a_series(void **state) {
  (void)state;
  static const char *const own[] = {"a0.f00000", "a0.f123456", "a0.f00001.part", "a0.nek5000"};
  static const char *const other[] = {"a0.f90", "a0.f00000.keep", "ab0.f00000", "a0.nek5000~"};
  for (int i = 0; i < 4; i++)
    REQUIRE(wh_fld_is_of_series(own[i], "a") && !wh_fld_is_of_series(other[i], "a"));
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {SCRATCH_TEST(writes_in_file_order_in_several_pieces),
                                     SCRATCH_TEST(writes_with_empty_ranks_over_a_longer_file),
                                     SCRATCH_TEST(writes_past_4_gib),
                                     SCRATCH_TEST(writes_unaided_but_names_the_file_only_when_asked),
                                     SCRATCH_TEST(a_fault_of_one_thread_reaches_all_ranks),
                                     SCRATCH_TEST(fails_on_all_ranks_and_leaves_nothing),
                                     cmocka_unit_test(knows_the_files_of_a_series)};
  return TEST_RUN(argc, argv, tests);
}
