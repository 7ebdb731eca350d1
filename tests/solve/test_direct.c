#include "reference.h"

#include "solve/separable/box.h"
#include <omp.h>
#include <string.h>

enum { PADDING = 5, MARKER = 77 };

typedef struct {
  whorl_context *ctx;
  wh_mesh *mesh;
  wh_pool pool;
  wh_numbering numbering;
  wh_box_mesh *box;
  int32_t count;
} subject;

typedef struct {
  whorl_stream *stream;
  wh_direct *direct;
  double *coefficient;
  int fields;
  size_t stride;
  float *b, *x, *work;
} call;

/* Takes the mesh. Only one rank can have a box. */
static bool detect(subject *s, wh_mesh *mesh, int nq) {
  *s = (subject){.ctx = mesh->ctx, .mesh = mesh, .pool = {.ctx = mesh->ctx}};
  REQUIRE_OK(s->ctx, wh_number_nodes(mesh, nq, &s->pool, &s->numbering));
  REQUIRE_OK(s->ctx, wh_box_detect(mesh, &s->numbering, &s->box));
  s->count = s->numbering.nodes.count;
  return s->box != NULL;
}

static void finish(subject *s) {
  wh_box_destroy(s->box);
  wh_pool_free(&s->pool);
  wh_mesh_destroy(s->mesh);
}

static bool is_box(wh_mesh *mesh) {
  subject s;
  const bool found = detect(&s, mesh, 4);
  finish(&s);
  return found;
}

static double *multiply(subject *s, const double coefficient[2], const double *u) {
  const int nq = s->numbering.nq;
  double *v = wh_pool_host(&s->pool, s->count, sizeof *v, "test"), in[MOST_POINTS], out[MOST_POINTS];
  int32_t place[MOST_POINTS];
  for (int32_t e = 0; e < s->mesh->count; e++) {
    element_places(s->numbering.read, e, nq, place);
    for (int p = 0; p < nq * nq * nq; p++) in[p] = u ? u[place[p]] : 1;
    apply_element(s->mesh, e, nq, coefficient, in, out);
    for (int p = 0; p < nq * nq * nq; p++) v[place[p]] += out[p];
  }
  return v;
}

/* Random, zero where fixed, and with no volume mean if the matrix is singular. */
static double *make_solution(subject *s, const uint8_t *fixed, const double coefficient[2], uint64_t seed) {
  double *u = wh_pool_host(&s->pool, s->count, sizeof *u, "test"), integral = 0, volume = 0;
  for (int32_t i = 0; i < s->count; i++) u[i] = fixed[i] ? 0 : 1 + test_random(seed << 32 | i);
  if (coefficient[1] != 0 || memchr(fixed, 1, s->count)) return u;
  const double *mass = multiply(s, (double[]){0, 1}, NULL);
  for (int32_t i = 0; i < s->count; i++) {
    integral += mass[i] * u[i];
    volume += mass[i];
  }
  for (int32_t i = 0; i < s->count; i++) u[i] -= integral / volume;
  return u;
}

static double energy(subject *s, const double coefficient[2], const double *u) {
  const double *v = multiply(s, coefficient, u);
  double sum = 0;
  for (int32_t i = 0; i < s->count; i++) sum += u[i] * v[i];
  return fabs(sum);
}

/* The error in energy is that of FP32. In the values, the condition number amplifies the rounding of b. */
static void require_close(subject *s, const uint8_t *fixed, const double coefficient[2], const double *u,
                          const float *x) {
  double *error = wh_pool_host(&s->pool, s->count, sizeof *error, "test");
  for (int32_t i = 0; i < s->count; i++) {
    REQUIRE_NEAR(x[i], u[i], fixed[i] ? 0 : 1e-4);
    error[i] = x[i] - u[i];
  }
  REQUIRE_NEAR(sqrt(energy(s, coefficient, error)), 0, 2e-6 * sqrt(energy(s, coefficient, u)));
}

static void enqueue(void *data) {
  const call *c = data;
  wh_direct_solve(c->direct, c->stream, c->coefficient, c->fields, c->stride, c->b, c->x, c->work);
}

/* Solves for known solutions, checks them, and returns the result on the host. */
static float *require_solve(subject *s, call *c, wh_graph *graph, const uint8_t *fixed,
                            const double coefficient[2]) {
  const size_t values = c->fields * c->stride;
  float *host = wh_pool_host(&s->pool, values, sizeof *host, "test");
  const double *u[WH_DIRECT_FIELDS];
  const int fields = c->fields;
  for (size_t i = 0; i < values; i++) host[i] = MARKER;
  REQUIRE_OK(s->ctx, whorl_copy(s->ctx, c->x, host, values * sizeof *host));
  for (int f = 0; f < fields; f++) {
    const double *b = multiply(s, coefficient, u[f] = make_solution(s, fixed, coefficient, f));
    for (int32_t i = 0; i < s->count; i++) host[f * c->stride + i] = fixed[i] ? NAN : (float)b[i];
  }
  REQUIRE_OK(s->ctx, whorl_copy(s->ctx, c->b, host, values * sizeof *host));
  REQUIRE_OK(s->ctx, whorl_copy(s->ctx, c->coefficient, coefficient, 2 * sizeof *coefficient));
  wh_graph_run(graph, c->stream, enqueue, c);
  REQUIRE_OK(s->ctx, whorl_stream_synchronize(c->stream));
  REQUIRE_OK(s->ctx, whorl_copy(s->ctx, host, c->x, values * sizeof *host));
  for (int f = 0; f < fields; f++) {
    const float *x = host + f * c->stride;
    require_close(s, fixed, coefficient, u[f], x);
    for (int i = 0; i < PADDING; i++) REQUIRE(x[s->count + i] == MARKER);
  }
  return host;
}

/* One graph serves a Poisson and a Helmholtz problem. Three fields are solved in place. */
static float *require_solver(subject *s, unsigned fixed_sides, int fields) {
  bool fixed_side[6];
  for (int side = 0; side < 6; side++) fixed_side[side] = fixed_sides >> side & 1;
  call c = {.stream = s->ctx->stream, .fields = fields, .stride = (size_t)s->count + PADDING};
  c.coefficient = wh_pool_device(&s->pool, 2, sizeof *c.coefficient, "test");
  c.b = wh_pool_device(&s->pool, fields * c.stride, sizeof *c.b, "test");
  c.x = fields == 3 ? c.b : wh_pool_device(&s->pool, fields * c.stride, sizeof *c.x, "test");
  c.work = wh_pool_device(&s->pool, wh_direct_work(s->box, fields), sizeof *c.work, "test");
  REQUIRE_OK(s->ctx, wh_direct_create(s->box, fixed_side, &c.direct));
  const uint8_t *fixed = flag_nodes(s->mesh, &s->numbering, fixed_sides, &s->pool);
  wh_graph graph = {0};
  require_solve(s, &c, &graph, fixed, (double[]){0.01, 30});
  float *x = require_solve(s, &c, &graph, fixed, (double[]){1, 0});
  wh_graph_reset(&graph);
  return x;
}

static void require_box(wh_mesh *mesh, int nq) {
  static const unsigned fixed_sides[] = {0, 63, 2 | 4, 4 | 8 | 16};
  const bool alone = mesh->ctx->ranks == 1;
  subject s;
  REQUIRE(detect(&s, mesh, nq) == alone);
  for (int i = 0; alone && i < 4; i++) require_solver(&s, fixed_sides[i], 1 + i % 3);
  finish(&s);
}

static void stretch(double point[3]) {
  point[0] = 5 + point[0] * (1 + point[0]);
  point[1] = tanh(3 * point[1] - 1.5);
  point[2] *= 3;
}

static void even_boxes_are_solved_with_any_periodic_axes(void **state) {
  for (int periodic = 0; periodic < 8; periodic++)
    require_box(turned_box(*state, (sample_box){{4, 5, 4}, .periodic = periodic}), 6);
}

static void stretched_and_thin_boxes_are_solved(void **state) {
  require_box(turned_box(*state, (sample_box){{5, 6, 3}, .move = stretch}), 6);
  require_box(turned_box(*state, (sample_box){{4, 4, 1}, 5, .move = stretch}), 8);
  require_box(turned_box(*state, (sample_box){{24, 1, 2}, 6, .move = stretch}), 4);
}

static void every_order_is_solved(void **state) {
  for (int nq = 2; nq <= WH_MAX_NQ; nq++) {
    require_box(turned_box(*state, (sample_box){{1, 1, 1}, .periodic = nq % 2 * 7}), nq);
    require_box(turned_box(*state, (sample_box){{2, 1, 1}, .periodic = nq / 2 % 2}), nq);
  }
}

static void twist(double point[3]) { point[0] += 1e-3 * point[1] * point[2]; }

static void turn(double point[3]) {
  const double x = point[0], y = point[1];
  point[0] = 0.8 * x - 0.6 * y;
  point[1] = 0.6 * x + 0.8 * y;
}

static void nudge_centre(double point[3]) {
  if (point[0] == 0.5 && point[1] == 0.5 && point[2] == 0.5) point[1] += 1e-3;
}

static void a_box_may_lie_askew(void **state) {
  require_box(turned_box(*state, (sample_box){{3, 4, 2}, .move = turn}), 5);
}

static void other_meshes_are_refused(void **state) {
  REQUIRE(!is_box(turned_box(*state, (sample_box){{3, 3, 3}, .move = twist})));
  REQUIRE(!is_box(turned_box(*state, (sample_box){{4, 4, 4}, .move = nudge_centre})));
  REQUIRE(!is_box(turned_pipe(*state)));
  REQUIRE(!is_box(turned_fan(*state)));
  REQUIRE(!is_box(separate_cubes(*state, 0)));
  REQUIRE(!is_box(separate_cubes(*state, 1)));
}

static void curved_elements_serve_if_each_axis_is_stretched_alone(void **state) {
  wh_formula *alone, *wavy;
  REQUIRE_OK(*state, wh_formula_compile(*state, "y + 0.1 * sin(2 * pi * y)", NULL, 0, &alone));
  REQUIRE_OK(*state, wh_formula_compile(*state, "y + 0.01 * sin(2 * pi * x)", NULL, 0, &wavy));
  require_box(turned_box(*state, (sample_box){{2, 4, 2}, 1, .bend_y = alone}), 6);
  REQUIRE(!is_box(turned_box(*state, (sample_box){{2, 2, 2}, .bend_y = wavy}))); /* its corners do not move */
  wh_formula_destroy(alone);
  wh_formula_destroy(wavy);
}

static void sides_are_fixed_whole_or_not_at_all(void **state) {
  subject s;
  if (detect(&s, turned_box(*state, (sample_box){{3, 2, 2}, .periodic = 2}), 3))
    for (int side = 0; side < 6; side++) {
      uint8_t faces[12] = {0}, *last = NULL;
      bool fixed[6];
      for (int32_t f = 0; f < 6 * s.mesh->count; f++) {
        const int32_t zone = s.mesh->element[f / 6].zone[f % 6];
        if (zone != WH_NO_ZONE && s.mesh->zone[zone].label == side + 1) *(last = &faces[f / 6]) = 1 << f % 6;
      }
      REQUIRE(wh_box_fixed_sides(s.box, s.mesh, faces, fixed));
      for (int other = 0; other < 6; other++) REQUIRE(fixed[other] == (other == side && side / 2 != 1));
      if (last) *last = 0;
      REQUIRE(wh_box_fixed_sides(s.box, s.mesh, faces, fixed) == !last);
    }
  REQUIRE(s.box || s.ctx->ranks > 1);
  finish(&s);
}

static void bits_do_not_depend_on_the_threads(void **state) {
  const int threads = omp_get_max_threads();
  subject s;
  if (detect(&s, turned_box(*state, (sample_box){{8, 7, 6}, 4, .move = stretch}), 8)) {
    omp_set_num_threads(1);
    const float *first = require_solver(&s, 12, 1);
    omp_set_num_threads(3);
    REQUIRE(memcmp(first, require_solver(&s, 12, 1), s.count * sizeof *first) == 0);
    omp_set_num_threads(threads);
  }
  REQUIRE(s.box || s.ctx->ranks > 1);
  finish(&s);
}

static void boxes_in_files_are_found(void **state) {
  static const struct {
    const char *path;
    bool box;
  } files[] = {{"neko/tgv/512.nmsh", true},   {"neko/rayleigh_benard/box.nmsh", true},
               {"neko/lid/lid2d.nmsh", true}, {"neko/turb_channel/box.nmsh", true},
               {"re2/turbChannel.re2", true}, {"re2/hemi.re2", false}};
  const whorl_context *ctx = *state;
  for (size_t i = 0; i < sizeof files / sizeof *files; i++) {
    wh_mesh *mesh;
    REQUIRE_OK(*state, wh_mesh_load(*state, &(wh_mesh_source){.path = test_data(files[i].path)}, &mesh));
    if (is_box(mesh) != (files[i].box && ctx->ranks == 1)) test_fail(__FILE__, __LINE__, "%s", files[i].path);
  }
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(even_boxes_are_solved_with_any_periodic_axes),
      cmocka_unit_test(stretched_and_thin_boxes_are_solved),
      cmocka_unit_test(every_order_is_solved),
      cmocka_unit_test(a_box_may_lie_askew),
      cmocka_unit_test(other_meshes_are_refused),
      cmocka_unit_test(curved_elements_serve_if_each_axis_is_stretched_alone),
      cmocka_unit_test(sides_are_fixed_whole_or_not_at_all),
      cmocka_unit_test(bits_do_not_depend_on_the_threads),
      cmocka_unit_test(boxes_in_files_are_found),
  };
  return TEST_RUN(argc, argv, tests);
}
