/* Formulas in x, y, z and t, as case files give them. */
#ifndef WH_BASE_FORMULA_H
#define WH_BASE_FORMULA_H

#include "base/context.h"

typedef struct wh_formula wh_formula;

/* A name with a fixed meaning: a number, unless it has a text or a table. */
typedef struct {
  const char *name;
  double value;
  const char *text; /* a formula, which stands for the name as if in brackets */
  /* A function of one argument: n >= 2, then n rising arguments, n values, and n second derivatives, which
   * are 0 if it is linear between them. */
  const double *table;
} wh_constant;

static inline size_t wh_table_length(const double *table) { return 1 + 3 * (size_t)table[0]; }

bool wh_formula_is_name(const char *word);
bool wh_formula_is_built_in(const char *name);

/* On a fault in `text` the status is WHORL_ERR_INPUT, and the message gives the column and the cause. */
whorl_status wh_formula_compile(whorl_context *ctx, const char *text, const wh_constant *constants,
                                int constant_count, wh_formula **out);

/* Further names that a formula may use. `find` gives the number of one, from 0, or -1 if it knows none. */
typedef struct {
  int (*find)(void *user, const char *name, size_t length);
  void *user;
} wh_formula_fields;

/* Takes any name for field 0, to try a formula before the fields are known. */
wh_formula_fields wh_any_field(void);

/* Such a formula can only be run with those fields' values: see formula_code.h. */
whorl_status wh_formula_compile_with(whorl_context *ctx, const char *text, const wh_constant *constants,
                                     int constant_count, wh_formula_fields fields, wh_formula **out);

/* The same, where each such name and each mean(...) is an *input*, which the formula numbers itself. It keeps
 * their names, and the key under which the case gives it. */
whorl_status wh_formula_compile_named(whorl_context *ctx, const char *text, const wh_constant *constants,
                                      int constant_count, wh_formula_fields fields, const char *key,
                                      wh_formula **out);
int wh_formula_inputs(const wh_formula *formula);                       /* 0 for NULL */
const char *wh_formula_input(const wh_formula *formula, int input);     /* its name; "" for a mean */
int wh_formula_find_input(const wh_formula *formula, const char *name); /* or -1, as for NULL */
int wh_normal_axis(const char *name);                                   /* of nx, ny or nz; else -1 */
const char *wh_formula_key(const wh_formula *formula);

void wh_formula_destroy(wh_formula *formula); /* Accepts NULL. */

/* Inputs count as about `guess`, or else 1, and each a little more than the last. That serves only to guess
 * at sizes and at changes in time. */
double wh_formula_guess(const wh_formula *formula, const double position[3], double time, double guess);
double wh_formula_value(const wh_formula *formula, const double position[3], double time);
/* Of one with no inputs: its value, and its derivative by time. */
void wh_formula_course(const wh_formula *formula, const double position[3], double time, double course[2]);
bool wh_formula_uses_time(const wh_formula *formula);
bool wh_formula_uses_position(const wh_formula *formula);
bool wh_formula_names_axis(const wh_formula *formula, int axis); /* x, y or z; noise does not count */
bool wh_formula_uses_noise(const wh_formula *formula);
bool wh_formula_may_jump(const wh_formula *formula); /* it compares or rounds */
bool wh_formula_uses_fields(const wh_formula *formula);
/* How often its slope in time jumps at the rows of linear tables. */
size_t wh_formula_count_kinks(const wh_formula *formula);
bool wh_formula_is_constant(const wh_formula *formula);
bool wh_formula_is_zero(const wh_formula *formula); /* false for NULL */

/* A formula is one block of this size, and a plain copy of the block is a formula too. */
size_t wh_formula_bytes(const wh_formula *formula);

#endif
