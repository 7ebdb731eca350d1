/* Formulas whose inputs are fields, normals and means. */
#ifndef WH_EQUATION_INPUTS_SWEEPS_H
#define WH_EQUATION_INPUTS_SWEEPS_H

#include "backend/sweep.h"
#include "base/formula_slope.h"

/* A field at a point's node, which is extrapolated if it has three levels; or else scale values[pitch point].
 */
typedef struct {
  const wh_real *level[3];
  const double *values;
  double scale;
  int pitch;
} wh_input;

enum { WH_WITH_SINK = 1 }; /* a variant of `formula` */

/* Over a list of points. `formula` sets the value, if that is wanted. Its variant also finds the *sink*,
 * which is the rate at which the value falls with one input, or 0 if it rises. `formula_mean` sums the mass
 * times the value of some of the instructions. */
typedef struct {
  wh_sweep on;
  const struct wh_formula *formula;
  size_t first, end;
  const double *position; /* or NULL, if it is not used */
  size_t stride;
  double time, ext[3];
  const int32_t *node; /* of each point, or NULL if those are the nodes */
  wh_input input[WH_FORMULA_INPUTS];
  int inputs, by;
  bool is_wide;      /* the results are in FP64 */
  bool at_zero;      /* the value is that of the tangent, where that input is zero */
  bool keeps_larger; /* of the old sink and the new */
  void *value, *sink;
  const wh_real *mass;
} wh_formula_args;

#ifdef WH_BITS

WH_BODY void load_inputs(int32_t point, const wh_formula_args *a, double *at) {
  const int32_t node = a->node ? a->node[point] : point;
  for (int x = 0; x < 3; x++) at[x] = a->position ? a->position[x * a->stride + point] : 0;
  at[WH_CODE_TIME] = a->time;
  WH_LOOP
  for (int n = 0; n < a->inputs; n++) {
    const wh_input *in = a->input + n;
    double value = in->level[0] ? in->level[0][node]
                   : in->values ? in->scale * in->values[in->pitch * point]
                                : NAN;
    if (in->level[1])
      value += a->ext[1] * (in->level[1][node] - value) + a->ext[2] * (in->level[2][node] - value);
    at[WH_CODE_FIELD + n] = value;
  }
}

WH_BODY void set_result(const wh_formula_args *a, void *results, int32_t point, double value) {
  if (a->is_wide)
    ((double *)results)[point] = value;
  else
    ((wh_real *)results)[point] = (wh_real)value;
}

WH_BODY void formula_point(wh_point p, const wh_formula_args *a) {
  if (p.region != WH_SINGLE) return;
  double at[WH_CODE_FIELD + WH_FORMULA_INPUTS], slope = 0;
  load_inputs(p.i, a, at);
  if (!(p.variant & WH_WITH_SINK)) {
    set_result(a, a->value, p.i, wh_formula_run(a->formula, at));
    return;
  }
  const double value = wh_formula_run_with_slope(a->formula, at, a->by, &slope), sink = fmax(-slope, 0.0);
  if (a->value) set_result(a, a->value, p.i, a->at_zero ? value + sink * at[WH_CODE_FIELD + a->by] : value);
  if (a->sink)
    set_result(a, a->sink, p.i, a->keeps_larger ? fmax(sink, (double)((wh_real *)a->sink)[p.i]) : sink);
}

WH_BODY void formula_mean_point(wh_point p, const wh_formula_args *a) {
  if (p.region != WH_SINGLE) return;
  double at[WH_CODE_FIELD + WH_FORMULA_INPUTS];
  load_inputs(p.i, a, at);
  wh_add(p, &a->on, 0, a->mass[p.i] * wh_formula_run_part(a->formula, a->first, a->end, at));
}

#endif

WH_SWEEP_KERNEL(formula, wh_formula_args, WH_BOTH, 2, 0, WH_SUM,
                .vectors = a->inputs + (a->position ? 24 / size : 0) + !!a->value + !!a->sink)
WH_SWEEP_KERNEL(formula_mean, wh_formula_args, WH_BOTH, 1, 1, WH_SUM, .vectors = a->inputs + 1)

#endif
