/* Gradients across a seam whose sides differ by a quarter turn, and on its axis. */
#include "selftest/trial.h"

#include "io/mesh_file.h"
#include "sem/assemble.h"
#include "sem/cut.h"
#include "sem/positions.h"
#include "sem/scratch.h"
#include "sem/vector.h"
#include "solve/polar.h"

enum { SCALAR, VECTOR, SLOPES = VECTOR + 3, FIELDS = SLOPES + 9 };

/* At each node: s = (x^2 + y^2)(1 + z), its gradient, and the gradient of that. */
static whorl_status sample(wh_trial *t, const wh_space *space, double **values) {
  const size_t count = space->count;
  double *xyz;
  *values = wh_trial_zeros(t, FIELDS * space->stride);
  WH_CHECK(wh_node_positions(space, &t->pool, 0, &xyz));
  for (size_t n = 0; n < count; n++) {
    const double x = xyz[n], y = xyz[count + n], h = 1 + xyz[2 * count + n], square = x * x + y * y;
    const double own[FIELDS] = {square * h, 2 * x * h, 2 * y * h, square, 2 * h, 0, 2 * x,
                                0,          2 * h,     2 * y,     2 * x,  2 * y, 0};
    for (int f = 0; f < FIELDS; f++) (*values)[f * space->stride + n] = own[f];
  }
  return WHORL_OK;
}

static whorl_status check_cut(wh_trial *t, const wh_cut *cut) {
  const wh_space *whole = cut->whole, *open = cut->space;
  const whorl_type type = whole->type;
  double *at_home, *exact;
  WH_CHECK(sample(t, whole, &at_home));
  WH_CHECK(sample(t, open, &exact));
  const wh_real *scalar = wh_trial_upload(t, type, at_home, whole->stride);
  wh_real *vector = wh_trial_upload(t, type, NULL, 3 * whole->stride);
  wh_reserve_scratch(whole, &t->pool, 4);
  double *slopes = wh_trial_upload(t, WHORL_FLOAT64, exact + SLOPES * open->stride, 9 * open->stride);
  WH_CHECK(t->pool.status);
  wh_gradient_of(whole, scalar, vector);
  const wh_real *spread = wh_cut_borrow(cut, (wh_operand){scalar, 1}, 0);
  WH_CHECK(wh_trial_expect(t, "a scalar on a seam", type, spread, exact, open->count, wh_rounding(type)));
  for (int c = 0; c < 3; c++) {
    spread = wh_cut_borrow(cut, (wh_operand){vector, 3}, c);
    WH_CHECK(wh_trial_expect(t, "a vector on a seam", type, spread, exact + (VECTOR + c) * open->stride,
                             open->count, wh_rounding(type)));
  }
  wh_cut_average(cut, WH_OF_TENSOR, slopes);
  return wh_trial_expect(t, "a tensor on a seam", WHORL_FLOAT64, slopes, exact + SLOPES * open->stride,
                         9 * open->stride, wh_rounding(type));
}

/* The gradient of s is radial. */
static whorl_status check_polar(wh_trial *t, const wh_space *space) {
  const size_t stride = space->stride;
  const float *angles;
  double *values, *radial = wh_trial_zeros(t, 3 * stride);
  WH_CHECK(sample(t, space, &values));
  WH_CHECK(wh_polar_angles(space, &t->pool, &angles));
  const double *vector = values + VECTOR * stride;
  void *x = wh_trial_upload(t, space->type, vector, 3 * stride);
  WH_CHECK(t->pool.status);
  for (size_t n = 0; n < stride; n++) {
    radial[n] = hypot(vector[n], vector[stride + n]);
    radial[2 * stride + n] = vector[2 * stride + n];
  }
  wh_to_polar(space, angles, space->type, x, x);
  WH_CHECK(
      wh_trial_expect(t, "the sweep polar", space->type, x, radial, 3 * stride, wh_rounding(WHORL_FLOAT32)));
  wh_from_polar(space, angles, space->type, x, x);
  return wh_trial_expect(t, "the sweep polar", space->type, x, vector, 3 * stride,
                         wh_rounding(WHORL_FLOAT32));
}

static whorl_status check_precision(wh_trial *t, const wh_mesh *mesh, wh_space_use use) {
  wh_space *space = NULL;
  wh_cut *cut = NULL;
  whorl_status st;
  WH_TRY(wh_space_create(mesh, t->order + 1, use, &space));
  WH_TRY(wh_cut_create(space, &cut));
  WH_TRY(check_cut(t, cut));
  st = check_polar(t, space);
done:
  wh_cut_destroy(cut);
  wh_space_destroy(space);
  return st;
}

whorl_status wh_check_seam(wh_trial *t) {
  const char *sides[1][2] = {{"xmin", "ymin"}};
  const wh_mesh_source source = {
      .box = {.to = {1, 1, 1}, .elements = {2, 2, 2}}, .periodic_count = 1, .periodic = sides};
  wh_mesh *mesh;
  WH_CHECK(wh_mesh_load(t->ctx, &source, &mesh));
  whorl_status st = check_precision(t, mesh, WH_FULL_SPACE);
  if (st == WHORL_OK) st = check_precision(t, mesh, WH_SINGLE_SPACE);
  wh_mesh_destroy(mesh);
  return st;
}
