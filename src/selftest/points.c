/* The search for points, and the values there. Each rank has one curved element of a row, and asks for points
 * in its own, in that of the next rank, and outside. */
#include "selftest/trial.h"

#include "base/random.h"
#include "sem/points/kernels.h"
#include <math.h>

WH_COVERS(wh_points_kernels, 8);

enum { POINTS = 81, OUTSIDE = POINTS - 1, FIELDS = 2 };

static void place(int element, const double r[3], double *position, size_t stride) {
  position[0] = 2 * element + r[0] + r[1] * r[1] / 5;
  position[stride] = r[1] + r[2] * r[2] / 6;
  position[2 * stride] = r[2] + r[1] / 7;
}

static double field_at(int field, int order, int element, const double r[3]) {
  return element % 7 + pow(0.5 + 0.2 * r[field] - 0.1 * r[1 - field] + 0.15 * r[2], order);
}

static whorl_status make_locator(wh_trial *t, double *fields, whorl_locator **out) {
  const int nq = t->order + 1, nodes = nq * nq * nq;
  double node[WH_MAX_NQ], *xyz = wh_trial_zeros(t, 3 * (size_t)nodes);
  WH_CHECK(wh_agree(t->ctx, t->pool.status));
  wh_lobatto_rule(nq, node, NULL);
  for (int n = 0; n < nodes; n++) {
    const double r[3] = {node[n % nq], node[n / nq % nq], node[n / nq / nq]};
    place(t->ctx->rank, r, xyz + n, nodes);
    for (int f = 0; f < FIELDS; f++) fields[f * nodes + n] = field_at(f, t->order, t->ctx->rank, r);
  }
  const whorl_locator_mesh mesh = {sizeof mesh, 1, t->order, xyz, xyz + nodes, .z = xyz + 2 * nodes};
  return whorl_locator_create(t->ctx, &mesh, out);
}

static void choose_points(const wh_trial *t, double *position, double *known) {
  for (int p = 0; p < POINTS; p++) {
    const int element = (t->ctx->rank + p % 2) % t->ctx->ranks;
    double r[3];
    for (int a = 0; a < 3; a++) r[a] = p == OUTSIDE ? 3 : 0.95 * wh_random(3 * p + a);
    place(element, r, position + 3 * p, 1);
    for (int f = 0; f < FIELDS; f++)
      known[f * POINTS + p] = p == OUTSIDE ? NAN : field_at(f, t->order, element, r);
  }
}

whorl_status wh_check_points(wh_trial *t) {
  const size_t nq = (size_t)t->order + 1, count = FIELDS * nq * nq * nq, answers = (size_t)FIELDS * POINTS;
  double position[3 * POINTS], known[FIELDS * POINTS], *fields = wh_trial_zeros(t, count);
  const whorl_points_query query = {sizeof query, POINTS, .position = position};
  whorl_locator *locator = NULL;
  whorl_points *points = NULL;
  whorl_status st;
  choose_points(t, position, known);
  WH_TRY(make_locator(t, fields, &locator));
  WH_TRY(whorl_points_find(locator, t->ctx->stream, &query, &points));
  for (whorl_type type = WHORL_FLOAT64; type <= WHORL_FLOAT32; type++) {
    const whorl_points_data data = {sizeof data, type, FIELDS, .u = wh_trial_upload(t, type, fields, count),
                                    .v = wh_trial_upload(t, type, NULL, answers)};
    WH_TRY(wh_agree(t->ctx, t->pool.status));
    WH_TRY(whorl_points_evaluate(points, t->ctx->stream, &data));
    WH_TRY(wh_agree(t->ctx, wh_trial_expect(t, "the values at points", type, data.v, known, answers,
                                            fmax(wh_rounding(type), 1e-9))));
  }
done:
  whorl_points_destroy(points);
  whorl_locator_destroy(locator);
  return st;
}
