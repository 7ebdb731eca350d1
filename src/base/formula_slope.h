/* Runs a formula together with its derivative by one of its inputs or by time, for C and CUDA alike. */
#ifndef WH_BASE_FORMULA_SLOPE_H
#define WH_BASE_FORMULA_SLOPE_H

#include "base/formula_code.h"

// NOLINTBEGIN(clang-analyzer-core.*): the compiler has checked that operands precede their instruction

WH_FORMULA_STEP double wh_table_slope(const double *table, double at) {
  const size_t rows = (size_t)table[0];
  const double *argument = table + 1, *value = argument + rows, *bend = value + rows;
  if (!(at >= argument[0] && at < argument[rows - 1])) return 0;
  const size_t row = wh_table_row(table, at);
  const double width = argument[row + 1] - argument[row], b = (at - argument[row]) / width, a = 1 - b;
  return (value[row + 1] - value[row]) / width +
         ((3 * b * b - 1) * bend[row + 1] - (3 * a * a - 1) * bend[row]) * width / 6;
}

/* Of an instruction whose operands are v and whose result is r, by operand n. A jump has none. */
WH_FORMULA_STEP double wh_partial_slope(wh_instruction instruction, const double *v, double r, int n,
                                        const double *tables) {
  const double x = v[0], over_root_pi = 0.56418958354775628;
  switch (instruction.code) {
  case WH_CODE_NEGATE: return -1;
  case WH_CODE_SIN: return cos(x);
  case WH_CODE_COS: return -sin(x);
  case WH_CODE_TAN: return 1 + r * r;
  case WH_CODE_ASIN: return 1 / sqrt(1 - x * x);
  case WH_CODE_ACOS: return -1 / sqrt(1 - x * x);
  case WH_CODE_ATAN: return 1 / (1 + x * x);
  case WH_CODE_SINH: return sqrt(1 + r * r);
  case WH_CODE_COSH: return sinh(x);
  case WH_CODE_TANH: return 1 - r * r;
  case WH_CODE_ASINH: return 1 / sqrt(x * x + 1);
  case WH_CODE_ACOSH: return 1 / sqrt(x * x - 1);
  case WH_CODE_ATANH: return 1 / (1 - x * x);
  case WH_CODE_EXP: return r;
  case WH_CODE_LOG: return 1 / x;
  case WH_CODE_LOG10: return 0.43429448190325183 / x;
  case WH_CODE_SQRT: return 0.5 / r;
  case WH_CODE_ABS: return (x > 0) - (x < 0);
  case WH_CODE_ERF: return 2 * over_root_pi * exp(-x * x);
  case WH_CODE_ERFC: return -2 * over_root_pi * exp(-x * x);
  case WH_CODE_TABLE: return wh_table_slope(tables + (size_t)instruction.number, x);
  case WH_CODE_ADD: return 1;
  case WH_CODE_SUBTRACT: return 1 - 2 * n;
  case WH_CODE_MULTIPLY: return v[1 - n];
  case WH_CODE_DIVIDE: return (n ? -r : 1) / v[1];
  case WH_CODE_POWER: return n ? r * log(x) : x != 0 ? v[1] * r / x : v[1] == 1;
  case WH_CODE_MIN:
  case WH_CODE_MAX: return n == (r != x);
  case WH_CODE_MOD: return n ? -floor(x / v[1]) : 1;
  case WH_CODE_ATAN2: return (n ? -x : v[1]) / (x * x + v[1] * v[1]);
  case WH_CODE_HYPOT: return v[n] / r;
  case WH_CODE_IF: return n == (x != 0 ? 1 : 2);
  default: return 0;
  }
}

enum { WH_BY_TIME = -2 }; /* in place of an input */

/* A factor that is not finite, as that of a root at 0, counts as 0. A mean counts as fixed. */
WH_FORMULA_STEP double wh_formula_run_with_slope(const struct wh_formula *formula, const double *at,
                                                 int input, double *slope) {
  const wh_instruction *program = wh_formula_program(formula);
  const double *tables = (const double *)(program + formula->count);
  double stack[WH_FORMULA_STACK], slopes[WH_FORMULA_STACK], result = 0;
  int height = 0;
  *slope = 0;
  for (size_t i = 0; i < formula->count; i += 1 + program[i].length) {
    const int operands = wh_code_operands(program[i].code);
    height -= operands;
    result = wh_formula_apply(program[i], stack + height, at, tables);
    *slope = input == WH_BY_TIME ? program[i].code == WH_CODE_TIME
                                 : program[i].code == WH_CODE_FIELD && program[i].number == input;
    for (int n = 0; n < operands; n++) {
      if (slopes[height + n] == 0) continue;
      const double part =
          slopes[height + n] * wh_partial_slope(program[i], stack + height, result, n, tables);
      *slope += isfinite(part) ? part : 0;
    }
    slopes[height] = *slope;
    stack[height++] = result;
  }
  return result;
}

// NOLINTEND(clang-analyzer-core.*)

#endif
