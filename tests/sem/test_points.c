/* Points are made from seeded elements and reference coordinates, which the search must recover, and values
 * are compared with a serial loop. */
#include "support/harness.h"

#include "blocks.h"
#include "guarded.h"

enum { PADDING = 13, LARGEST_CUBE = 16 * 16 * 16 };

typedef struct {
  int32_t count, *element;
  double (*r)[3], (*position)[3];
} sample;

static void wavy(const double u[3], double x[3]) {
  for (int d = 0; d < 3; d++) x[d] = u[d] + 0.3 * u[(d + 1) % 3] + 0.06 * sin(4 * u[(d + 2) % 3] + d);
}

/* Four wall layers, from 1e-5 to 1e-2 thick, around a cylinder whose axis is along no coordinate. */
static void thin_layer(const double u[3], double x[3]) {
  const double layer = floor(4 * u[0]), thickness = 1e-5 * pow(10, layer);
  const double radius = 1 + thickness * (1.0 / 9 + 4 * u[0] - layer), angle = 2 * M_PI * u[1] + 0.3 * u[2];
  x[0] = radius * cos(angle) + u[2];
  x[1] = radius * sin(angle);
  x[2] = u[2] - radius * cos(angle);
}

/* One left-handed element that bends through 270 degrees, far from the origin. */
static void horseshoe(const double u[3], double x[3]) {
  x[0] = 1000 + (1 + u[1]) * cos(1.5 * M_PI * u[0]);
  x[1] = -500 + (1 + u[1]) * sin(1.5 * M_PI * u[0]);
  x[2] = u[2];
}

static void tiny_and_sheared(const double u[3], double x[3]) {
  for (int d = 0; d < 3; d++) x[d] = 1e-9 * (u[d] + (d == 0 ? 50 * u[1] + 5 * u[2] * u[2] : 0));
}

static sample draw(block_mesh *mesh, int32_t count) {
  sample s = {.count = count,
              .element = wh_pool_host(&mesh->pool, count, sizeof *s.element, "elements"),
              .r = wh_pool_host(&mesh->pool, count, sizeof *s.r, "r"),
              .position = wh_pool_host(&mesh->pool, count, sizeof *s.position, "positions")};
  for (int32_t i = 0; i < count; i++) {
    const uint64_t key = ((uint64_t)mesh->pool.ctx->rank << 40) + 4 * (uint64_t)i;
    s.element[i] = (int32_t)(mesh->total * (test_random(key + 3) + 1) / 2);
    for (int d = 0; d < 3; d++)
      s.r[i][d] = 0.999 * sin(M_PI / 2 * test_random(key + d)); /* many near faces */
    block_position(mesh, s.element[i], s.r[i], s.position[i]);
  }
  return s;
}

static whorl_points *find_sample(const block_mesh *mesh, const sample *s, double tolerance) {
  whorl_points *points = block_find(mesh, s->count, s->position[0], 0);
  const whorl_location *at = whorl_points_locations(points);
  for (int32_t i = 0; i < s->count; i++) {
    REQUIRE(at[i].status == WHORL_POINT_INSIDE);
    REQUIRE(block_global_element(mesh, at[i].rank, at[i].element) == s->element[i]);
    for (int d = 0; d < 3; d++) REQUIRE_NEAR(at[i].r[d], s->r[i][d], tolerance);
    REQUIRE(at[i].distance <=
            1e-14 * (fabs(s->position[i][0]) + fabs(s->position[i][1]) + fabs(s->position[i][2])));
  }
  return points;
}

/* Unlike at every node of every field, and exact in either precision. */
static void fill_element(int field, int32_t global, int cube, double *u) {
  for (int n = 0; n < cube; n++)
    u[n] = (float)test_random(((uint64_t)(field + 1) << 48) + (uint64_t)global * cube + n);
}

static void check_values(block_mesh *mesh, whorl_points *points, const sample *s, whorl_points_data data) {
  whorl_context *ctx = mesh->pool.ctx;
  const int order = data.order ? data.order : mesh->shape.order,
            cube = (order + 1) * (order + 1) * (order + 1);
  data.size = sizeof data;
  data.u_stride = (size_t)mesh->elements * cube + PADDING;
  data.v_stride = (size_t)s->count + PADDING;
  double *u = wh_pool_host(&mesh->pool, data.fields * data.u_stride, sizeof *u, "fields"),
         nodal[LARGEST_CUBE];
  for (int f = 0; f < data.fields; f++)
    for (int32_t e = 0; e < mesh->elements; e++)
      fill_element(f, block_global_element(mesh, ctx->rank, e), cube, u + f * data.u_stride + e * cube);
  data.u = guarded_upload(&mesh->pool, data.type, u, data.fields * data.u_stride);
  data.v = guarded_upload(&mesh->pool, data.type, NULL, data.fields * data.v_stride);
  REQUIRE_OK(ctx, whorl_points_evaluate(points, whorl_context_stream(ctx), &data));
  const double *v = guarded_download(&mesh->pool, data.type, data.v, data.fields * data.v_stride);
  for (int f = 0; f < data.fields; f++, v += data.v_stride) {
    for (int32_t i = 0; i < s->count; i++) {
      fill_element(f, s->element[i], cube, nodal);
      REQUIRE_NEAR(v[i], block_interpolate(order, nodal, whorl_points_locations(points)[i].r),
                   data.type == WHORL_FLOAT64 ? 2e-14 : 2e-6);
    }
    for (int i = 0; i < PADDING; i++) REQUIRE(v[s->count + i] == POISON);
  }
}

static void every_order_on_curved_elements(void **state) {
  for (int order = 1; order <= 15; order++) {
    block_mesh mesh = block_create(*state, (block_shape){.side = {3, 2, 2}, .order = order, .map = wavy});
    const sample s = draw(&mesh, 40 + 7 * mesh.pool.ctx->rank);
    whorl_points *points = find_sample(&mesh, &s, 1e-12);
    whorl_locator_destroy(mesh.locator);
    mesh.locator = NULL;
    check_values(&mesh, points, &s, (whorl_points_data){.type = WHORL_FLOAT32, .fields = 1});
    check_values(&mesh, points, &s, (whorl_points_data){.type = WHORL_FLOAT64, .fields = 3});
    check_values(&mesh, points, &s,
                 (whorl_points_data){.type = WHORL_FLOAT32, .fields = 2, .order = 16 - order});
    whorl_points_destroy(points);
    block_destroy(&mesh);
  }
}

static void hard_elements(void **state) {
  const block_shape shapes[] = {{.side = {4, 5, 1}, .order = 7, .map = thin_layer},
                                {.side = {4, 3, 2}, .order = 2, .map = thin_layer},
                                {.side = {1, 1, 1}, .order = 6, .map = horseshoe},
                                {.side = {3, 3, 2}, .order = 3, .map = tiny_and_sheared}};
  for (size_t n = 0; n < sizeof shapes / sizeof shapes[0]; n++) {
    block_mesh mesh = block_create(*state, shapes[n]);
    const sample s = draw(&mesh, 1000);
    whorl_points_destroy(find_sample(&mesh, &s, 1e-8)); /* rounding over the thinnest element's depth */
    block_destroy(&mesh);
  }
}

/* A chunk holds 32 points of one element, and a GPU block 4 chunks, 128 points or 128 elements. */
static void counts_around_a_block(void **state) {
  static const int32_t counts[] = {0, 1, 31, 32, 33, 96, 127, 128, 129}, elements[] = {1, 127, 128, 129};
  for (size_t e = 0; e < sizeof elements / sizeof elements[0]; e++) {
    block_mesh mesh =
        block_create(*state, (block_shape){.side = {elements[e], 1, 1}, .order = 2, .map = wavy});
    for (size_t c = 0; c < sizeof counts / sizeof counts[0]; c++) {
      const sample s = draw(&mesh, mesh.pool.ctx->rank == mesh.pool.ctx->ranks / 2 ? counts[c] : 0);
      whorl_points *points = find_sample(&mesh, &s, 1e-11);
      check_values(&mesh, points, &s, (whorl_points_data){.fields = 2});
      whorl_points_destroy(points);
    }
    block_destroy(&mesh);
  }
}

/* A GPU sorts points in no fixed order, and brings more than 2^17 locations to the host in pieces. */
static void a_location_does_not_depend_on_the_other_points(void **state) {
  enum { DISTINCT = 301 };
  const whorl_context *ctx = *state;
  const int32_t count = ctx->backend == WHORL_BACKEND_CUDA ? 1000 * DISTINCT : 5 * DISTINCT;
  block_mesh mesh = block_create(*state, (block_shape){.side = {3, 2, 2}, .order = 7, .map = wavy});
  double(*position)[3] = wh_pool_host(&mesh.pool, count, sizeof *position, "positions");
  for (int32_t i = 0; i < 3 * count; i++)
    position[i / 3][i % 3] = 0.6 + 0.6 * test_random(i % (3 * DISTINCT));
  whorl_points *few = block_find(&mesh, DISTINCT, position[0], 0),
               *many = block_find(&mesh, count, position[0], 0);
  for (int32_t i = 0; i < count; i++) {
    const whorl_location *a = &whorl_points_locations(few)[i % DISTINCT],
                         *b = &whorl_points_locations(many)[i];
    REQUIRE(a->status == b->status && a->rank == b->rank && a->element == b->element);
    REQUIRE(a->r[0] == b->r[0] && a->r[1] == b->r[1] && a->r[2] == b->r[2] && a->distance == b->distance);
  }
  whorl_points_destroy(few);
  whorl_points_destroy(many);
  block_destroy(&mesh);
}

static void device_arrays_and_a_stream_of_the_caller(void **state) {
  whorl_context *ctx = *state;
  block_mesh mesh = block_coordinates(ctx, (block_shape){.side = {2, 2, 2}, .order = 4, .map = wavy});
  const sample s = draw(&mesh, 50);
  const size_t nodes = (size_t)mesh.elements * mesh.cube;
  const double *x = guarded_upload(&mesh.pool, WHORL_FLOAT64, mesh.x, 3 * nodes);
  const whorl_locator_mesh description = {sizeof description, mesh.elements, 4, x,
                                          x + nodes,          x + 2 * nodes, 0};
  const whorl_points_query query = {sizeof query, 50,
                                    guarded_upload(&mesh.pool, WHORL_FLOAT64, s.position[0], 150), 0};
  const whorl_points_data data = {
      .size = sizeof data, .u = x, .v = guarded_upload(&mesh.pool, WHORL_FLOAT64, NULL, 50)};
  whorl_stream *stream;
  whorl_points *points;
  REQUIRE_OK(ctx, whorl_stream_create(ctx, WHORL_PRIORITY_HIGH, &stream));
  REQUIRE_OK(ctx, whorl_locator_create(ctx, &description, &mesh.locator));
  REQUIRE_OK(ctx, whorl_points_find(mesh.locator, stream, &query, &points));
  REQUIRE_OK(ctx, whorl_points_evaluate(points, stream, &data));
  REQUIRE_OK(ctx, whorl_stream_synchronize(stream));
  const double *v = guarded_download(&mesh.pool, WHORL_FLOAT64, data.v, 50);
  for (int i = 0; i < 50; i++) REQUIRE_NEAR(v[i], s.position[i][0], 1e-14);
  whorl_points_destroy(points);
  whorl_stream_destroy(stream);
  block_destroy(&mesh);
}

/* Only the last rank is wrong, and all must hear of it. */
#define REFUSED(change, call, status, text)                                                                  \
  (bad = good, ctx->rank == ctx->ranks - 1 ? (void)(change) : (void)0, REQUIRE_ERROR(ctx, call, status, text))

static void bad_meshes_are_refused(void **state) {
  whorl_context *ctx = *state;
  block_mesh mesh = block_coordinates(ctx, (block_shape){.side = {4, 2, 1}, .order = 2});
  const whorl_locator_mesh good = block_description(&mesh);
  whorl_locator_mesh bad;
#define CREATE whorl_locator_create(ctx, &bad, &mesh.locator)
  REFUSED(bad.size = 0, CREATE, WHORL_ERR_ARGUMENT, "size");
  REFUSED(bad.elements = -1, CREATE, WHORL_ERR_ARGUMENT, "-1 elements");
  REFUSED(bad.order = 0, CREATE, WHORL_ERR_ARGUMENT, "between 1 and 15, not 0");
  REFUSED(bad.order = 16, CREATE, WHORL_ERR_UNSUPPORTED, "not 16");
  REFUSED(bad.y = NULL, CREATE, WHORL_ERR_ARGUMENT, "NULL");
  REFUSED(bad.tolerance = NAN, CREATE, WHORL_ERR_ARGUMENT, "tolerance");
  REFUSED(bad.z = bad.y, CREATE, WHORL_ERR_ARGUMENT, "element 0 of rank");
  if (ctx->ranks > 1) REFUSED(bad.order = 1, CREATE, WHORL_ERR_ARGUMENT, "order is 1 on one rank and 2");
  REFUSED(mesh.x[2 * 27] = INFINITY, CREATE, WHORL_ERR_ARGUMENT, "element 2 of rank");
  REFUSED(mesh.x[27 + 5] = NAN, CREATE, WHORL_ERR_ARGUMENT, "element 1 of rank");
  REQUIRE(!mesh.locator);
  block_destroy(&mesh);
}

static void bad_queries_are_refused(void **state) {
  whorl_context *ctx = *state;
  block_mesh mesh = block_create(ctx, (block_shape){.side = {2, 2, 1}, .order = 2});
  const double position[] = {0.1, 0.2, 0.3, 0.4, NAN, 0.6};
  const whorl_points_query good = {.size = sizeof good, .count = 1, .position = position};
  whorl_points_query bad;
  whorl_points *points;
#define FIND whorl_points_find(mesh.locator, whorl_context_stream(ctx), &bad, &points)
  REFUSED(bad.count = -1, FIND, WHORL_ERR_ARGUMENT, "-1 points");
  REFUSED(bad.count = 2, FIND, WHORL_ERR_ARGUMENT, "y of point 1");
  REFUSED(bad.position = NULL, FIND, WHORL_ERR_ARGUMENT, "NULL");
  REFUSED(bad.reach = -1, FIND, WHORL_ERR_ARGUMENT, "reach");
  REQUIRE_ERROR(ctx, whorl_points_find(mesh.locator, NULL, &good, &points), WHORL_ERR_ARGUMENT, "stream");
  REQUIRE(!points);
  block_destroy(&mesh);
}

static void bad_fields_are_refused(void **state) {
  whorl_context *ctx = *state;
  block_mesh mesh = block_create(ctx, (block_shape){.side = {2, 2, 1}, .order = 2});
  const sample s = draw(&mesh, 5);
  whorl_points *points = find_sample(&mesh, &s, 1e-13);
  const whorl_points_data good = {.size = sizeof good, .u = mesh.x, .v = mesh.x};
  whorl_points_data bad;
#define EVALUATE whorl_points_evaluate(points, whorl_context_stream(ctx), &bad)
  REFUSED(bad.type = WHORL_INT64, EVALUATE, WHORL_ERR_ARGUMENT, "not type 3");
  REFUSED(bad.fields = -1, EVALUATE, WHORL_ERR_ARGUMENT, "-1 fields");
  REFUSED(bad.order = 16, EVALUATE, WHORL_ERR_UNSUPPORTED, "not 16");
  REFUSED(bad.u = NULL, EVALUATE, WHORL_ERR_ARGUMENT, "u is NULL");
  REFUSED(bad.v = NULL, EVALUATE, WHORL_ERR_ARGUMENT, "v is NULL");
  REFUSED(bad.u_stride = 26, EVALUATE, WHORL_ERR_ARGUMENT, "u_stride is 26");
  REFUSED(bad.v_stride = 4, EVALUATE, WHORL_ERR_ARGUMENT, "v_stride is 4");
  if (ctx->ranks > 1) REFUSED(bad.fields = 2, EVALUATE, WHORL_ERR_ARGUMENT, "fields is 1 on one rank and 2");
  check_values(&mesh, points, &s, (whorl_points_data){.fields = 1});
  whorl_points_destroy(points);
  block_destroy(&mesh);
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(every_order_on_curved_elements),
                                     cmocka_unit_test(hard_elements),
                                     cmocka_unit_test(counts_around_a_block),
                                     cmocka_unit_test(a_location_does_not_depend_on_the_other_points),
                                     cmocka_unit_test(device_arrays_and_a_stream_of_the_caller),
                                     cmocka_unit_test(bad_meshes_are_refused),
                                     cmocka_unit_test(bad_queries_are_refused),
                                     cmocka_unit_test(bad_fields_are_refused)};
  return TEST_RUN(argc, argv, tests);
}
