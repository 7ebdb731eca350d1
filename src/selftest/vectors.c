/* The sweeps over plain vectors, on so many items that reductions take several stages. */
#include "selftest/trial.h"

#include "gs/pick.sweeps.h"
#include "sem/space.h"
#include "sem/vector.sweeps.h"
#include "solve/ends.sweeps.h"
#include <math.h>

enum { COUNT = 70001, INPUTS = WH_TERMS + 2 };

typedef struct {
  wh_trial *t;
  const wh_space *space;
  whorl_type type;
  double *host[INPUTS], *expected;
  void *x[INPUTS], *y;
} vectors;

static whorl_status check_combine(const vectors *v) {
  wh_combine_args args = {
      .on = wh_sweep_over(v->space, COUNT), .c = {0.5, -2, 3, 0.25, 1, -0.75, 2, 0.125}, .y = v->y};
  args.on.variant = 3;
  for (int j = 0; j < WH_TERMS; j++) {
    args.x[j] = v->x[j];
    for (int i = 0; i < COUNT; i++) v->expected[i] = (j ? v->expected[i] : 0) + args.c[j] * v->host[j][i];
  }
  WH_SWEEP(v->space, v->type, combine, args);
  return wh_trial_expect(v->t, "the sweep combine", v->type, v->y, v->expected, COUNT, wh_rounding(v->type));
}

static whorl_status expect_sums(const vectors *v, const char *name, const double *sums, int count) {
  return wh_trial_expect(v->t, name, WHORL_FLOAT64, v->space->sums, sums, count, wh_rounding(v->type));
}

static whorl_status check_dots(const vectors *v) {
  wh_dots_args args = {.on = wh_sweep_over(v->space, COUNT), .a = v->x[WH_TERMS], .b = v->x[WH_TERMS + 1]};
  double sums[2 * WH_TERMS] = {0};
  for (int j = 0; j < WH_TERMS; j++) args.x[j] = v->x[j];
  for (int n = 0; n < 2 * WH_TERMS; n++)
    for (int i = 0; i < COUNT; i++) sums[n] += v->host[WH_TERMS + n / WH_TERMS][i] * v->host[n % WH_TERMS][i];
  WH_SWEEP(v->space, v->type, dots, args);
  WH_CHECK(expect_sums(v, "the sweep dots", sums, 2 * WH_TERMS));
  args.b = v->x[0];
  WH_SWEEP(v->space, v->type, dot, args);
  return expect_sums(v, "the sweep dot", sums, 1);
}

static whorl_status check_convert(const vectors *v) {
  const whorl_type other = v->type == WHORL_FLOAT32 ? WHORL_FLOAT64 : WHORL_FLOAT32;
  wh_combine_args args = {.on = wh_sweep_over(v->space, COUNT),
                          .c = {3, -0.5},
                          .x = {v->x[0], v->x[1]},
                          .y = wh_trial_upload(v->t, other, NULL, COUNT)};
  WH_CHECK(v->t->pool.status);
  args.on.variant = 1;
  for (int i = 0; i < COUNT; i++) v->expected[i] = 3 * v->host[0][i] - 0.5 * v->host[1][i];
  WH_SWEEP(v->space, v->type, convert, args);
  return wh_trial_expect(v->t, "the sweep convert", other, args.y, v->expected, COUNT,
                         wh_rounding(WHORL_FLOAT32));
}

/* With a mass and a stiffness of 2 at each node, the diagonal is 8, and the stiffness has a quarter of that.
 */
static whorl_status check_relax(const vectors *v) {
  for (int i = 0; i < COUNT; i++) v->expected[i] = 2;
  const float *twos = wh_trial_upload(v->t, WHORL_FLOAT32, v->expected, COUNT);
  const wh_ends_args args = {
      .on = wh_sweep_over(v->space, COUNT),
      .diagonal = {wh_trial_upload(v->t, WHORL_FLOAT32, (double[]){1, 3}, 2), twos, twos, twos, twos, 1},
      .residual.rhs = v->x[0],
      .scale = 1,
      .weight = 4,
      .solution = wh_trial_upload(v->t, v->type, v->host[1], COUNT)};
  WH_CHECK(v->t->pool.status);
  double square = 0;
  for (int i = 0; i < COUNT; i++) {
    v->expected[i] = v->host[1][i] + v->host[0][i] / 8;
    square += v->host[0][i] * v->host[0][i];
  }
  const double sums[WH_RELAX_SUMS] = {[WH_SUM_PLAIN] = square,
                                      [WH_SUM_WEIGHTED] = square / 2,
                                      [WH_SUM_RELAXED] = square / 32,
                                      [WH_SUM_STEP] = square / 8};
  WH_SWEEP(v->space, v->type, cg_relax, args);
  WH_CHECK(expect_sums(v, "the sums of the sweep cg_relax", sums, WH_RELAX_SUMS));
  return wh_trial_expect(v->t, "the sweep cg_relax", v->type, args.solution, v->expected, COUNT,
                         wh_rounding(v->type));
}

static whorl_status check_reductions(const vectors *v) {
  const wh_total_args args = {.on = wh_sweep_over(v->space, COUNT), .values = v->x[0]};
  double total = 0, extremes[2] = {0};
  for (int i = 0; i < COUNT; i++) {
    total += v->host[0][i];
    extremes[0] = fmax(extremes[0], v->host[0][i]);
    extremes[1] = fmax(extremes[1], -v->host[0][i]);
  }
  WH_SWEEP(v->space, v->type, total, args);
  WH_CHECK(expect_sums(v, "the sweep total", &total, 1));

  WH_SWEEP(v->space, v->type, largest, args);
  WH_CHECK(expect_sums(v, "the sweep largest", extremes, 1));
  WH_SWEEP(v->space, v->type, extremes, args);
  return expect_sums(v, "the sweep extremes", extremes, 2);
}

static whorl_status check_pick(const vectors *v) {
  for (int i = 0; i < COUNT; i++)
    v->expected[i] = i % 3 == 0 ? WH_PICK_OTHER - i : i % 7 == 0 ? WH_PICK_ZERO : 37 * i % COUNT;
  const wh_pick_args args = {.on = wh_sweep_over(v->space, COUNT),
                             .index = wh_trial_upload(v->t, WHORL_INT32, v->expected, COUNT),
                             .x = v->x[0],
                             .other = v->x[1],
                             .y = v->y};
  WH_CHECK(v->t->pool.status);
  for (int i = 0; i < COUNT; i++)
    v->expected[i] = i % 3 == 0 ? v->host[1][i] : i % 7 == 0 ? 0 : v->host[0][37 * i % COUNT];
  WH_SWEEP(v->space, v->type, pick, args);
  return wh_trial_expect(v->t, "the sweep pick", v->type, v->y, v->expected, COUNT, wh_rounding(v->type));
}

/* Two runs, from three parts. */
static whorl_status check_reduce(const vectors *v) {
  enum { ADDED = 5, ALL = 12 };
  double *y = v->y;
  const wh_reduce_args args = {.on = wh_sweep_over(v->space, ALL),
                               .run = {{y, ADDED, false}, {y + ADDED, ALL - ADDED, true}},
                               .parts = 3,
                               .partials = v->x[0],
                               .packed = y + ALL};
  for (int i = 0; i < ALL; i++) {
    const double *x = v->host[0] + i;
    v->expected[i] = v->expected[ALL + i] =
        i < ADDED ? x[0] + x[ALL] + x[2 * ALL] : fmax(fmax(x[0], x[ALL]), x[2 * ALL]);
  }
  WH_SWEEP(v->space, WHORL_FLOAT64, reduce, args);
  return wh_trial_expect(v->t, "the sweep reduce", WHORL_FLOAT64, y, v->expected, (size_t)2 * ALL, 0);
}

/* The first input holds the three fields, a third of it each. */
static whorl_status check_length(const vectors *v) {
  enum { THIRD = COUNT / 3 };
  wh_unary_args args = {.on = wh_sweep_over(v->space, THIRD), .x = v->x[0], .y = v->y};
  args.on.stride = THIRD;
  for (int i = 0; i < THIRD; i++)
    v->expected[i] = hypot(hypot(v->host[0][i], v->host[0][THIRD + i]), v->host[0][2 * THIRD + i]);
  WH_SWEEP(v->space, v->type, length, args);
  return wh_trial_expect(v->t, "the sweep length", v->type, v->y, v->expected, THIRD, wh_rounding(v->type));
}

static whorl_status check_type(wh_trial *t, const wh_space *space, whorl_type type) {
  vectors v = {t, space, type, .expected = wh_trial_zeros(t, COUNT),
               .y = wh_trial_upload(t, type, NULL, COUNT)};
  for (int j = 0; j < INPUTS; j++) {
    v.host[j] = wh_trial_noise(t, COUNT, j);
    v.x[j] = wh_trial_upload(t, type, v.host[j], COUNT);
  }
  WH_CHECK(t->pool.status);
  WH_CHECK(check_combine(&v));
  WH_CHECK(check_dots(&v));
  WH_CHECK(check_reductions(&v));
  WH_CHECK(check_convert(&v));
  WH_CHECK(check_relax(&v));
  WH_CHECK(check_length(&v));
  if (type == WHORL_FLOAT64) WH_CHECK(check_reduce(&v));
  return check_pick(&v);
}

whorl_status wh_check_vectors(wh_trial *t) {
  wh_mesh *mesh;
  wh_space *space = NULL;
  whorl_status st;
  WH_TRY(wh_trial_mesh(t, WH_AFFINE, &mesh));
  WH_TRY(wh_space_create(mesh, t->order + 1, WH_FULL_SPACE, &space));
  WH_TRY(check_type(t, space, WHORL_FLOAT64));
  st = check_type(t, space, WHORL_FLOAT32);
done:
  wh_space_destroy(space);
  wh_mesh_destroy(mesh);
  return st;
}
