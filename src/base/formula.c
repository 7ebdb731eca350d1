/* Compiles a formula by precedence climbing, and folds what is constant on the way. */
#include "base/formula.h"

#include "base/c_locale.h"
#include "base/formula_code.h"
#include "base/formula_slope.h"
#include <stdio.h>
#include <stdlib.h>

enum { MAX_LENGTH = 1 << 16, MAX_NESTING = 256, MAX_DIGITS = 400, MAX_NAMES = 2048 };
enum { COMPARISON = 1, SUM, PRODUCT, POWER }; /* from the loosest bond to the tightest */

#define DIGITS "0123456789"
#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_"

static const struct {
  const char *name;
  wh_code code;
} builtins[] = {
    {"x", WH_CODE_X},         {"y", WH_CODE_Y},       {"z", WH_CODE_Z},         {"t", WH_CODE_TIME},
    {"noise", WH_CODE_NOISE}, {"sin", WH_CODE_SIN},   {"cos", WH_CODE_COS},     {"tan", WH_CODE_TAN},
    {"asin", WH_CODE_ASIN},   {"acos", WH_CODE_ACOS}, {"atan", WH_CODE_ATAN},   {"sinh", WH_CODE_SINH},
    {"cosh", WH_CODE_COSH},   {"tanh", WH_CODE_TANH}, {"asinh", WH_CODE_ASINH}, {"acosh", WH_CODE_ACOSH},
    {"atanh", WH_CODE_ATANH}, {"exp", WH_CODE_EXP},   {"log", WH_CODE_LOG},     {"log10", WH_CODE_LOG10},
    {"sqrt", WH_CODE_SQRT},   {"abs", WH_CODE_ABS},   {"sign", WH_CODE_SIGN},   {"floor", WH_CODE_FLOOR},
    {"ceil", WH_CODE_CEIL},   {"erf", WH_CODE_ERF},   {"erfc", WH_CODE_ERFC},   {"pow", WH_CODE_POWER},
    {"min", WH_CODE_MIN},     {"max", WH_CODE_MAX},   {"mod", WH_CODE_MOD},     {"atan2", WH_CODE_ATAN2},
    {"hypot", WH_CODE_HYPOT}, {"if", WH_CODE_IF}};

typedef struct {
  const char *symbol;
  wh_code code;
  int bond;
} infix;

/* A symbol stands before any that is its prefix. */
static const infix infixes[] = {{"**", WH_CODE_POWER, POWER},
                                {"^", WH_CODE_POWER, POWER},
                                {"*", WH_CODE_MULTIPLY, PRODUCT},
                                {"/", WH_CODE_DIVIDE, PRODUCT},
                                {"+", WH_CODE_ADD, SUM},
                                {"-", WH_CODE_SUBTRACT, SUM},
                                {"<=", WH_CODE_LESS_EQUAL, COMPARISON},
                                {"<", WH_CODE_LESS, COMPARISON},
                                {">=", WH_CODE_GREATER_EQUAL, COMPARISON},
                                {">", WH_CODE_GREATER, COMPARISON},
                                {"==", WH_CODE_EQUAL, COMPARISON},
                                {"!=", WH_CODE_NOT_EQUAL, COMPARISON}};

/* A definition that is being written out. */
typedef struct expansion {
  const wh_constant *named;
  const struct expansion *outer;
} expansion;

typedef struct {
  whorl_context *ctx;
  const char *text, *next;
  const expansion *within; /* whose text that is, or NULL */
  const wh_constant *constants;
  int constant_count;
  wh_formula_fields fields;
  wh_formula *formula;
  wh_instruction *program; /* the formula's, with room for an instruction a character */
  size_t count, characters;
  int height, nesting;
  char *names; /* if it numbers its inputs: as the formula keeps them */
  int32_t inputs, name_bytes;
} compiler;

#define FAULT(c, at, format, ...)                                                                            \
  wh_fail((c)->ctx, WHORL_ERR_INPUT, "column %d%s%.80s: " format, (int)((at) - (c)->text) + 1,               \
          (c)->within ? " of the definition of " : "", (c)->within ? (c)->within->named->name : "",          \
          __VA_ARGS__)

static whorl_status resize(compiler *c, size_t instructions, size_t numbers) {
  wh_formula *moved =
      realloc(c->formula, sizeof *moved + instructions * sizeof(wh_instruction) + numbers * sizeof(double));
  if (!moved) return wh_fail(c->ctx, WHORL_ERR_MEMORY, "out of memory for a formula");
  c->formula = moved;
  c->program = (wh_instruction *)(moved + 1);
  return WHORL_OK;
}

static char peek(compiler *c) {
  c->next += strspn(c->next, " \t\r\n");
  return *c->next;
}

static bool accept(compiler *c, char symbol) {
  if (peek(c) != symbol) return false;
  c->next++;
  return true;
}

static whorl_status expected(compiler *c, const char *what) {
  if (!peek(c)) return FAULT(c, c->next, "expected %s, but the formula ends", what);
  return FAULT(c, c->next, "expected %s, not \"%.12s\"", what, c->next);
}

static whorl_status emit(compiler *c, wh_code code, double number) {
  wh_instruction instruction = {.code = code, .number = number};
  const int operands = wh_code_operands(code);
  c->height += 1 - operands;
  if (c->height > WH_FORMULA_STACK)
    return FAULT(c, c->next, "more than %d values wait for their operation", WH_FORMULA_STACK);
  bool constant = code > WH_CODE_NOISE;
  double value[3] = {0};
  for (int i = 0; i < operands && constant; i++) {
    const wh_instruction *operand = &c->program[c->count - operands + i];
    constant = operand->code == WH_CODE_NUMBER;
    value[i] = operand->number;
  }
  if (constant) {
    const double result = code == WH_CODE_TABLE ? wh_table_value(c->constants[(int)number].table, value[0])
                                                : wh_formula_apply(instruction, value, (double[4]){0}, NULL);
    instruction = (wh_instruction){.code = WH_CODE_NUMBER, .number = result};
    c->count -= operands;
  }
  c->program[c->count++] = instruction;
  return WHORL_OK;
}

static whorl_status parse_number(compiler *c) {
  char digits[MAX_DIGITS], *end;
  snprintf(digits, sizeof digits, "%.*s", MAX_DIGITS - 1, c->next);
  digits[strspn(digits, DIGITS ".eEdD+-")] = '\0';
  char *fortran_exponent = strpbrk(digits, "dD");
  if (fortran_exponent) *fortran_exponent = 'e';
  const double value = strtod(digits, &end);
  if (end == digits) return expected(c, "a number");
  if (!isfinite(value)) return FAULT(c, c->next, "%.*s is too large", (int)(end - digits), digits);
  c->next += end - digits;
  return emit(c, WH_CODE_NUMBER, value);
}

static whorl_status parse_expression(compiler *c, int loosest);

static whorl_status parse_call(compiler *c, const char *start, const char *name, wh_code code,
                               double number) {
  const int needed = wh_code_operands(code);
  if (needed == 0) return emit(c, code, 0);
  if (!accept(c, '(')) return expected(c, "\"(\" after the name of a function");
  int given = 0;
  do {
    WH_CHECK(parse_expression(c, COMPARISON));
    given++;
  } while (accept(c, ','));
  if (!accept(c, ')')) return expected(c, "\",\" or \")\"");
  if (given != needed)
    return FAULT(c, start, "%s takes %d argument%s, not %d", name, needed, needed > 1 ? "s" : "", given);
  return emit(c, code, number);
}

static bool is_word(const char *word, const char *text, size_t length) {
  return strncmp(word, text, length) == 0 && word[length] == '\0';
}

static whorl_status parse_all(compiler *c, const char *text) {
  c->text = c->next = text;
  c->characters += strlen(text);
  if (c->characters > MAX_LENGTH)
    return wh_fail(c->ctx, WHORL_ERR_INPUT, "a formula may have %d characters, not %zu%s", MAX_LENGTH,
                   c->characters, c->within ? " or more with its definitions written out" : "");
  WH_CHECK(resize(c, c->characters, 0));
  WH_CHECK(parse_expression(c, COMPARISON));
  return peek(c) ? expected(c, "an operator") : WHORL_OK;
}

static whorl_status parse_definition(compiler *c, const char *start, const wh_constant *named) {
  for (const expansion *open = c->within; open; open = open->outer)
    if (open->named == named) return FAULT(c, start, "%.80s refers to itself", named->name);
  const char *text = c->text, *next = c->next;
  const expansion here = {named, c->within};
  c->within = &here;
  const whorl_status st = parse_all(c, named->text);
  c->text = text, c->next = next, c->within = here.outer;
  return st;
}

/* A mean has no name, and is never shared. */
static whorl_status emit_input(compiler *c, const char *start, size_t length) {
  const char *name = c->names;
  int input = 0;
  for (; input < c->inputs; input++) {
    name += strlen(name) + 1;
    if (length > 0 && is_word(name, start, length)) return emit(c, WH_CODE_FIELD, input);
  }
  if (input == WH_FORMULA_INPUTS || c->name_bytes + length >= MAX_NAMES)
    return FAULT(c, start, "a formula may use %d fields and means at most", WH_FORMULA_INPUTS);
  c->name_bytes += 1 + sprintf(c->names + c->name_bytes, "%.*s", (int)length, start);
  return emit(c, WH_CODE_FIELD, c->inputs++);
}

static whorl_status parse_mean(compiler *c, const char *start) {
  const size_t head = c->count;
  WH_CHECK(emit_input(c, start, 0));
  c->height--;
  accept(c, '(');
  WH_CHECK(parse_expression(c, COMPARISON));
  if (!accept(c, ')')) return expected(c, "an operator or \")\"");
  if (c->program[c->count - 1].code != WH_CODE_NUMBER) {
    c->program[head].length = (int32_t)(c->count - head - 1);
    return WHORL_OK;
  }
  c->program[head] = c->program[--c->count]; /* of a constant */
  c->inputs--, c->name_bytes--;
  return WHORL_OK;
}

static whorl_status parse_name(compiler *c) {
  const char *name = c->next;
  const size_t length = strspn(name, LETTERS DIGITS);
  c->next += length;
  const bool called = peek(c) == '(';
  const wh_constant *named = NULL;
  for (int i = 0; i < c->constant_count && !named; i++)
    if (is_word(c->constants[i].name, name, length)) named = &c->constants[i];
  if (named && named->table && called)
    return parse_call(c, name, named->name, WH_CODE_TABLE, (double)(named - c->constants));
  if (named && !named->table && !called)
    return named->text ? parse_definition(c, name, named) : emit(c, WH_CODE_NUMBER, named->value);
  for (size_t i = 0; i < sizeof builtins / sizeof *builtins; i++)
    if (is_word(builtins[i].name, name, length))
      return parse_call(c, name, builtins[i].name, builtins[i].code, 0);
  if (is_word("pi", name, length)) return emit(c, WH_CODE_NUMBER, M_PI);
  const int field = c->fields.find && !called ? c->fields.find(c->fields.user, name, length) : -1;
  if (field >= 0) return c->names ? emit_input(c, name, length) : emit(c, WH_CODE_FIELD, field);
  if (c->names && called && is_word("mean", name, length)) return parse_mean(c, name);
  if (named && named->table) return FAULT(c, name, "a table takes an argument, as in %.80s(y)", named->name);
  return FAULT(c, name, "unknown %s \"%.*s\"", called ? "function" : "name", (int)length, name);
}

static whorl_status parse_operand(compiler *c) {
  if (accept(c, '+')) return parse_expression(c, POWER);
  if (accept(c, '-')) { /* -x^2 is -(x^2) */
    WH_CHECK(parse_expression(c, POWER));
    return emit(c, WH_CODE_NEGATE, 0);
  }
  if (accept(c, '(')) {
    WH_CHECK(parse_expression(c, COMPARISON));
    return accept(c, ')') ? WHORL_OK : expected(c, "an operator or \")\"");
  }
  if (strspn(c->next, DIGITS ".")) return parse_number(c);
  if (strspn(c->next, LETTERS)) return parse_name(c);
  return expected(c, "a number, a name or \"(\"");
}

static const infix *next_infix(compiler *c) {
  peek(c);
  for (size_t i = 0; i < sizeof infixes / sizeof *infixes; i++)
    if (strncmp(c->next, infixes[i].symbol, strlen(infixes[i].symbol)) == 0) return &infixes[i];
  return NULL;
}

/* Reads on for as long as the operators bind at least as tightly as `loosest`. */
static whorl_status parse_expression(compiler *c, int loosest) {
  if (++c->nesting > MAX_NESTING) return FAULT(c, c->next, "nested more than %d deep", MAX_NESTING);
  WH_CHECK(parse_operand(c));
  bool compared = false;
  for (const infix *op = next_infix(c); op && op->bond >= loosest; op = next_infix(c)) {
    if (compared) return FAULT(c, c->next, "comparisons do not chain: write %s", "(a < x)*(x < b)");
    compared = op->bond == COMPARISON;
    c->next += strlen(op->symbol);
    WH_CHECK(parse_expression(c, op->bond == POWER ? POWER : op->bond + 1));
    WH_CHECK(emit(c, op->code, 0));
  }
  c->nesting--;
  return WHORL_OK;
}

/* Copies each table that is used behind the program. Its instructions, which have had the number of its name,
 * get its place. */
static whorl_status append_tables(compiler *c) {
  size_t length = 0;
  for (int n = c->constant_count - 1; n >= 0; n--) {
    const double *table = c->constants[n].table;
    bool is_used = false;
    for (size_t i = 0; table && i < c->count; i++) {
      if (c->program[i].code != WH_CODE_TABLE || c->program[i].number != n) continue;
      c->program[i].number = -1 - (double)length; /* unlike the number of any name */
      is_used = true;
    }
    if (!is_used) continue;
    WH_CHECK(resize(c, c->count, length + wh_table_length(table)));
    memcpy((double *)(c->program + c->count) + length, table, wh_table_length(table) * sizeof *table);
    length += wh_table_length(table);
  }
  for (size_t i = 0; i < c->count; i++)
    if (c->program[i].code == WH_CODE_TABLE) c->program[i].number = -1 - c->program[i].number;
  *c->formula = (wh_formula){c->count, length, c->inputs, c->name_bytes};
  return WHORL_OK;
}

bool wh_formula_is_name(const char *word) {
  return strspn(word, LETTERS) && !word[strspn(word, LETTERS DIGITS)];
}

bool wh_formula_is_built_in(const char *name) {
  for (size_t i = 0; i < sizeof builtins / sizeof *builtins; i++)
    if (strcmp(builtins[i].name, name) == 0) return true;
  return strcmp(name, "pi") == 0;
}

static int first_field(void *user, const char *name, size_t length) {
  (void)user, (void)name, (void)length;
  return 0;
}

wh_formula_fields wh_any_field(void) { return (wh_formula_fields){.find = first_field}; }

whorl_status wh_formula_compile(whorl_context *ctx, const char *text, const wh_constant *constants,
                                int constant_count, wh_formula **out) {
  return wh_formula_compile_with(ctx, text, constants, constant_count, (wh_formula_fields){0}, out);
}

static whorl_status append_names(compiler *c) {
  const size_t length = c->formula->table_length;
  WH_CHECK(resize(c, c->count, length + c->name_bytes / sizeof(double) + 1));
  memcpy((double *)(c->program + c->count) + length, c->names, c->name_bytes);
  return WHORL_OK;
}

static whorl_status compile(compiler c, const char *text, wh_formula **out) {
  locale_t previous = wh_enter_c_locale();
  whorl_status st = parse_all(&c, text);
  wh_leave_c_locale(previous);
  if (st == WHORL_OK) st = append_tables(&c);
  if (st == WHORL_OK && c.names) st = append_names(&c);
  if (st != WHORL_OK) free(c.formula);
  *out = st == WHORL_OK ? c.formula : NULL;
  return st;
}

whorl_status wh_formula_compile_with(whorl_context *ctx, const char *text, const wh_constant *constants,
                                     int constant_count, wh_formula_fields fields, wh_formula **out) {
  const compiler c = {.ctx = ctx, .constants = constants, .constant_count = constant_count, .fields = fields};
  return compile(c, text, out);
}

whorl_status wh_formula_compile_named(whorl_context *ctx, const char *text, const wh_constant *constants,
                                      int constant_count, wh_formula_fields fields, const char *key,
                                      wh_formula **out) {
  char names[MAX_NAMES];
  compiler c = {
      .ctx = ctx, .constants = constants, .constant_count = constant_count, .fields = fields, .names = names};
  c.name_bytes = 1 + sprintf(names, "%.250s", key);
  return compile(c, text, out);
}

const char *wh_formula_key(const wh_formula *formula) {
  const double *tables = (const double *)(wh_formula_program(formula) + formula->count);
  return formula->name_bytes > 0 ? (const char *)(tables + formula->table_length) : "";
}

int wh_normal_axis(const char *name) {
  return strlen(name) == 2 && name[0] == 'n' && strchr("xyz", name[1]) ? name[1] - 'x' : -1;
}

int wh_formula_inputs(const wh_formula *formula) { return formula ? formula->inputs : 0; }

const char *wh_formula_input(const wh_formula *formula, int input) {
  const char *name = wh_formula_key(formula);
  for (int n = 0; n <= input; n++) name += strlen(name) + 1;
  return name;
}

int wh_formula_find_input(const wh_formula *formula, const char *name) {
  for (int n = 0; n < wh_formula_inputs(formula); n++)
    if (strcmp(wh_formula_input(formula, n), name) == 0) return n;
  return -1;
}

void wh_formula_destroy(wh_formula *formula) { free(formula); }

size_t wh_formula_bytes(const wh_formula *formula) {
  return sizeof *formula + formula->count * sizeof(wh_instruction) + formula->table_length * sizeof(double) +
         formula->name_bytes;
}

double wh_formula_guess(const wh_formula *formula, const double position[3], double time, double guess) {
  double at[WH_CODE_FIELD + WH_FORMULA_INPUTS];
  for (int n = 0; n < WH_CODE_FIELD + formula->inputs; n++)
    at[n] = n < 3 ? position[n] : n == 3 ? time : guess * (1 + 0.1 * (n - WH_CODE_FIELD));
  return wh_formula_run(formula, at);
}

double wh_formula_value(const wh_formula *formula, const double position[3], double time) {
  return wh_formula_guess(formula, position, time, 1);
}

void wh_formula_course(const wh_formula *formula, const double position[3], double time, double course[2]) {
  course[0] = wh_formula_run_with_slope(formula, (double[]){position[0], position[1], position[2], time},
                                        WH_BY_TIME, course + 1);
}

static bool uses(const wh_formula *formula, wh_code code) {
  for (size_t i = 0; i < formula->count; i++)
    if (wh_formula_program(formula)[i].code == code) return true;
  return false;
}

bool wh_formula_uses_time(const wh_formula *formula) { return uses(formula, WH_CODE_TIME); }
bool wh_formula_names_axis(const wh_formula *formula, int axis) { return uses(formula, WH_CODE_X + axis); }
bool wh_formula_uses_noise(const wh_formula *formula) { return uses(formula, WH_CODE_NOISE); }
bool wh_formula_uses_fields(const wh_formula *formula) { return uses(formula, WH_CODE_FIELD); }

bool wh_formula_may_jump(const wh_formula *formula) {
  static const wh_code codes[] = {WH_CODE_SIGN,       WH_CODE_FLOOR,   WH_CODE_CEIL,          WH_CODE_LESS,
                                  WH_CODE_LESS_EQUAL, WH_CODE_GREATER, WH_CODE_GREATER_EQUAL, WH_CODE_MOD};
  bool may = false;
  for (size_t n = 0; n < sizeof codes / sizeof *codes; n++) may |= uses(formula, codes[n]);
  return may;
}

bool wh_formula_uses_position(const wh_formula *formula) {
  return uses(formula, WH_CODE_X) || uses(formula, WH_CODE_Y) || uses(formula, WH_CODE_Z) ||
         uses(formula, WH_CODE_NOISE);
}

static size_t count_kinks(const double *table) {
  const size_t rows = (size_t)table[0];
  const double *x = table + 1, *y = x + rows, *bend = y + rows;
  size_t kinks = 0;
  for (size_t i = 1; i + 1 < rows; i++) {
    if (bend[i] != 0) return 0;
    const double before = (y[i] - y[i - 1]) / (x[i] - x[i - 1]),
                 after = (y[i + 1] - y[i]) / (x[i + 1] - x[i]);
    kinks += fabs(after - before) > 1e-9 * fabs(after + before);
  }
  return kinks;
}

size_t wh_formula_count_kinks(const wh_formula *formula) {
  const wh_instruction *program = wh_formula_program(formula);
  const double *tables = (const double *)(program + formula->count);
  bool varies[WH_FORMULA_STACK] = {false};
  size_t kinks = 0;
  int height = 0;
  for (size_t i = 0; i < formula->count; i += 1 + program[i].length) {
    bool own = program[i].code == WH_CODE_TIME;
    for (int n = wh_code_operands(program[i].code); n > 0 && height > 0; n--) own |= varies[--height];
    if (own && program[i].code == WH_CODE_TABLE) kinks += count_kinks(tables + (size_t)program[i].number);
    varies[height++] = own;
  }
  return kinks;
}

bool wh_formula_is_constant(const wh_formula *formula) {
  return formula->count == 1 && wh_formula_program(formula)->code == WH_CODE_NUMBER;
}

bool wh_formula_is_zero(const wh_formula *formula) {
  return formula && wh_formula_is_constant(formula) && wh_formula_value(formula, (double[3]){0}, 0) == 0;
}
