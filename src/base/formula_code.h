/* A compiled formula is a program for a stack machine. This is its interpreter, for C and CUDA alike. */
#ifndef WH_BASE_FORMULA_CODE_H
#define WH_BASE_FORMULA_CODE_H

#include <math.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#ifdef __CUDACC__
#define WH_FORMULA_STEP static inline __device__
#else
#define WH_FORMULA_STEP static inline
#endif

enum { WH_FORMULA_STACK = 64, WH_FORMULA_INPUTS = 12 };

/* Sorted by how many values they take off the stack. Each leaves one. */
typedef enum {
  WH_CODE_X,
  WH_CODE_Y,
  WH_CODE_Z,
  WH_CODE_TIME,
  WH_CODE_FIELD,
  WH_CODE_NUMBER,
  WH_CODE_NOISE, /* from here on, one operand */
  WH_CODE_NEGATE,
  WH_CODE_SIN,
  WH_CODE_COS,
  WH_CODE_TAN,
  WH_CODE_ASIN,
  WH_CODE_ACOS,
  WH_CODE_ATAN,
  WH_CODE_SINH,
  WH_CODE_COSH,
  WH_CODE_TANH,
  WH_CODE_ASINH,
  WH_CODE_ACOSH,
  WH_CODE_ATANH,
  WH_CODE_EXP,
  WH_CODE_LOG,
  WH_CODE_LOG10,
  WH_CODE_SQRT,
  WH_CODE_ABS,
  WH_CODE_SIGN,
  WH_CODE_FLOOR,
  WH_CODE_CEIL,
  WH_CODE_ERF,
  WH_CODE_ERFC,
  WH_CODE_TABLE,
  WH_CODE_ADD, /* from here on, two */
  WH_CODE_SUBTRACT,
  WH_CODE_MULTIPLY,
  WH_CODE_DIVIDE,
  WH_CODE_POWER,
  WH_CODE_LESS,
  WH_CODE_LESS_EQUAL,
  WH_CODE_GREATER,
  WH_CODE_GREATER_EQUAL,
  WH_CODE_EQUAL,
  WH_CODE_NOT_EQUAL,
  WH_CODE_MIN,
  WH_CODE_MAX,
  WH_CODE_MOD,
  WH_CODE_ATAN2,
  WH_CODE_HYPOT,
  WH_CODE_IF /* three */
} wh_code;

typedef struct {
  wh_code code;
  int32_t length; /* of the instructions behind a WH_CODE_FIELD that is their mean; a run skips them */
  double number;  /* for WH_CODE_NUMBER; which WH_CODE_FIELD; or where a WH_CODE_TABLE begins */
} wh_instruction;

/* One block with no pointers, so that a plain copy serves on the device. The instructions follow it, then the
 * numbers of its tables, and then any names: its key, and those of its inputs. */
struct wh_formula {
  size_t count, table_length;
  int32_t inputs, name_bytes;
};

WH_FORMULA_STEP int wh_code_operands(wh_code code) {
  return (code >= WH_CODE_NOISE) + (code >= WH_CODE_ADD) + (code >= WH_CODE_IF);
}

/* Uniform in [-1, 1). Coordinates are first rounded to multiples of 2^-30, so that the copies of a node,
 * which differ by rounding, get one value. */
WH_FORMULA_STEP double wh_formula_noise(double seed, const double position[3]) {
  uint64_t hash = 0;
  for (int i = 0; i < 4; i++) {
    const double key = (i < 3 ? rint(position[i] * 1073741824.0) : seed) + 0.0; /* -0 becomes 0 */
    uint64_t bits;
    memcpy(&bits, &key, sizeof bits);
    hash ^= bits;
    for (int round = 0; round < 3; round++) hash = ((hash ^ (hash >> 32)) + 1) * UINT64_C(0x9e3779b97f4a7c15);
  }
  return ldexp((double)(hash >> 11), -52) - 1;
}

/* The row at or below an argument that lies within the table. formula.h has the layout. */
WH_FORMULA_STEP size_t wh_table_row(const double *table, double at) {
  size_t low = 0, high = (size_t)table[0] - 1;
  while (high - low > 1) {
    const size_t middle = (low + high) / 2;
    if (at < table[1 + middle])
      high = middle;
    else
      low = middle;
  }
  return low;
}

/* Constant beyond the rows. */
WH_FORMULA_STEP double wh_table_value(const double *table, double at) {
  const size_t last = (size_t)table[0] - 1;
  const double *argument = table + 1, *value = argument + last + 1, *bend = value + last + 1;
  if (at <= argument[0]) return value[0];
  if (at >= argument[last]) return value[last];
  const size_t low = wh_table_row(table, at), high = low + 1;
  const double width = argument[high] - argument[low], b = (at - argument[low]) / width, a = 1 - b;
  return value[low] + (value[high] - value[low]) * b -
         ((1 + a) * bend[low] + (1 + b) * bend[high]) * width * width * a * b / 6;
}

// NOLINTBEGIN(clang-analyzer-core.*): the compiler has checked that operands precede their instruction
/* The result of one instruction, given its operands v[0], v[1], ... and `at`,
 * which is x, y, z, t and the fields. */
WH_FORMULA_STEP double wh_formula_apply(wh_instruction instruction, const double *v, const double *at,
                                        const double *tables) {
  switch (instruction.code) {
  case WH_CODE_X: return at[0];
  case WH_CODE_Y: return at[1];
  case WH_CODE_Z: return at[2];
  case WH_CODE_TIME: return at[3];
  case WH_CODE_FIELD: return at[WH_CODE_FIELD + (int)instruction.number];
  case WH_CODE_NUMBER: return instruction.number;
  case WH_CODE_NOISE: return wh_formula_noise(v[0], at);
  case WH_CODE_NEGATE: return -v[0];
  case WH_CODE_SIN: return sin(v[0]);
  case WH_CODE_COS: return cos(v[0]);
  case WH_CODE_TAN: return tan(v[0]);
  case WH_CODE_ASIN: return asin(v[0]);
  case WH_CODE_ACOS: return acos(v[0]);
  case WH_CODE_ATAN: return atan(v[0]);
  case WH_CODE_SINH: return sinh(v[0]);
  case WH_CODE_COSH: return cosh(v[0]);
  case WH_CODE_TANH: return tanh(v[0]);
  case WH_CODE_ASINH: return asinh(v[0]);
  case WH_CODE_ACOSH: return acosh(v[0]);
  case WH_CODE_ATANH: return atanh(v[0]);
  case WH_CODE_EXP: return exp(v[0]);
  case WH_CODE_LOG: return log(v[0]);
  case WH_CODE_LOG10: return log10(v[0]);
  case WH_CODE_SQRT: return sqrt(v[0]);
  case WH_CODE_ABS: return fabs(v[0]);
  case WH_CODE_SIGN: return (v[0] > 0) - (v[0] < 0);
  case WH_CODE_FLOOR: return floor(v[0]);
  case WH_CODE_CEIL: return ceil(v[0]);
  case WH_CODE_ERF: return erf(v[0]);
  case WH_CODE_ERFC: return erfc(v[0]);
  case WH_CODE_TABLE: return wh_table_value(tables + (size_t)instruction.number, v[0]);
  case WH_CODE_ADD: return v[0] + v[1];
  case WH_CODE_SUBTRACT: return v[0] - v[1];
  case WH_CODE_MULTIPLY: return v[0] * v[1];
  case WH_CODE_DIVIDE: return v[0] / v[1];
  case WH_CODE_POWER: return v[1] == 2 ? v[0] * v[0] : pow(v[0], v[1]);
  case WH_CODE_LESS: return v[0] < v[1];
  case WH_CODE_LESS_EQUAL: return v[0] <= v[1];
  case WH_CODE_GREATER: return v[0] > v[1];
  case WH_CODE_GREATER_EQUAL: return v[0] >= v[1];
  case WH_CODE_EQUAL: return v[0] == v[1];
  case WH_CODE_NOT_EQUAL: return v[0] != v[1];
  case WH_CODE_MIN: return fmin(v[0], v[1]);
  case WH_CODE_MAX: return fmax(v[0], v[1]);
  case WH_CODE_MOD: return v[0] - v[1] * floor(v[0] / v[1]);
  case WH_CODE_ATAN2: return atan2(v[0], v[1]);
  case WH_CODE_HYPOT: return hypot(v[0], v[1]);
  case WH_CODE_IF: return v[0] != 0 ? v[1] : v[2];
  }
  return NAN;
}

WH_FORMULA_STEP const wh_instruction *wh_formula_program(const struct wh_formula *formula) {
  return (const wh_instruction *)(formula + 1);
}

WH_FORMULA_STEP double wh_formula_run_part(const struct wh_formula *formula, size_t first, size_t end,
                                           const double *at) {
  const wh_instruction *program = wh_formula_program(formula);
  double stack[WH_FORMULA_STACK], result = 0;
  int height = 0;
  for (size_t i = first; i < end; i += 1 + program[i].length) {
    height -= wh_code_operands(program[i].code);
    result = wh_formula_apply(program[i], stack + height, at, (const double *)(program + formula->count));
    stack[height++] = result;
  }
  return result;
}

WH_FORMULA_STEP double wh_formula_run(const struct wh_formula *formula, const double *at) {
  return wh_formula_run_part(formula, 0, formula->count, at);
}
// NOLINTEND(clang-analyzer-core.*)

#endif
