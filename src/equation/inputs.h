/* Evaluates formulas that see the flow. During a step they see it at the end of that step: a field that has
 * not got there yet is extrapolated. All calls are collective. */
#ifndef WH_EQUATION_INPUTS_H
#define WH_EQUATION_INPUTS_H

#include "equation/system.h"

/* Makes what the formula needs of the system, at any points. Accepts NULL. */
whorl_status wh_prepare_inputs(wh_system *system, const wh_formula *formula);

/* Lets formulas see the flow and the normal at points of a zone, which lie on these listed nodes. */
whorl_status wh_attach_points(wh_system *system, int32_t zone, const int32_t *listed, wh_points *points);

/* As in wh_formula_args. Without the name of an input `by`, there is no sink. */
typedef struct {
  void *value, *sink;
  const char *by;
  bool is_wide, at_zero, keeps_larger;
} wh_formula_results;
void wh_evaluate_with_inputs(const wh_given *given, wh_points points, double time,
                             wh_formula_results results);

/* Local. Whether it uses `own`, which may be NULL, or any field that is extrapolated now. */
bool wh_sees_guess(const wh_system *system, const wh_formula *formula, const wh_variable *own);

#endif
