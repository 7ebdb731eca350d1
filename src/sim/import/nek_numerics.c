/* The orders, the dealiasing and the filter of a .par. Nek5000 has the first two in its file SIZE. */
#include "sim/import/nek.h"

#include "io/text_lines.h"
#include <ctype.h>
#include <math.h>
#include <string.h>

enum { LX1, LXD, LX2, LDIM, SIZES };

typedef struct {
  wh_nek *n;
  wh_constant size[SIZES]; /* NAN until they are found */
} size_reader;

/* As "parameter (lx1=8, lxd=3*lx1/2)", in Fortran's fixed form. */
static whorl_status take_size_line(void *user, long number, char *line) {
  size_reader *r = user;
  (void)number;
  if (strchr("cC*", *line)) return WHORL_OK;
  size_t length = 0;
  for (const char *c = line; *c && *c != '!'; c++)
    if (!isspace((unsigned char)*c)) line[length++] = (char)tolower((unsigned char)*c);
  if (length == 0 || line[length - 1] != ')' || strncmp(line, "parameter(", strlen("parameter(")) != 0)
    return WHORL_OK;
  line[length - 1] = '\0';
  char *rest;
  for (char *item = strtok_r(strchr(line, '(') + 1, ",", &rest); item; item = strtok_r(NULL, ",", &rest))
    for (wh_constant *size = r->size; size < r->size + SIZES; size++) {
      double value;
      const size_t name = strlen(size->name);
      if (strncmp(item, size->name, name) == 0 && item[name] == '=' &&
          wh_nek_evaluate(r->n, item + name + 1, r->size, SIZES, &value))
        size->value = floor(value);
    }
  return WHORL_OK;
}

/* Gives the points of dealiasing, or NAN. */
static double read_size(wh_nek *n) {
  wh_import *im = n->im;
  size_reader r = {
      n, {{"lx1", .value = NAN}, {"lxd", .value = NAN}, {"lx2", .value = NAN}, {"ldim", .value = NAN}}};
  if (im->pool.status != WHORL_OK) return NAN;
  const bool is_read = wh_read_lines(im->ctx, wh_import_beside(im, "SIZE"), take_size_line, &r) == WHORL_OK;
  if (r.size[LX1].value >= 2 && r.size[LX1].value < 100)
    n->order = (int)r.size[LX1].value - 1;
  else
    wh_put(im->root, "numerics.polynomial_order",
           wh_new_gap(im, "lx1 - 1, from the file SIZE (%s)",
                      is_read ? "it has no plain lx1" : whorl_last_error(im->ctx)));
  n->is_staggered = r.size[LX2].value < r.size[LX1].value;
  if (n->is_staggered) wh_add_note(im, "SIZE asks for Pn-Pn-2, but the case runs as Pn-Pn");
  if (r.size[LDIM].value == 2 && !wh_flag(wh_member(im->root, "mesh"), "axisymmetric"))
    wh_put_number(im->root, "mesh.dimension", 2);
  return r.size[LXD].value;
}

static void read_order(wh_nek *n) {
  const wh_par_entry *entry = wh_nek_take(n, "general", "polynomialOrder");
  const double order = wh_nek_number(n, entry, 0);
  if (!entry)
    wh_put(n->im->root, "numerics.polynomial_order", wh_new_gap(n->im, "the .par has no polynomialOrder"));
  else if (order < 1 || order > 99 || order != floor(order))
    wh_nek_refuse(n, entry, "a whole number from 1 to 99");
  else
    n->order = (int)order;
}

void wh_nek_read_numerics(wh_nek *n) {
  json_object *root = n->im->root;
  double points = NAN;
  if (n->dialect == WH_NEK5000 && !wh_nek_find(n, "general", "polynomialOrder"))
    points = read_size(n);
  else
    read_order(n);
  if (n->order) wh_put_number(root, "numerics.polynomial_order", n->order);
  if (n->order && n->dialect != WH_NEK5000) points = round(1.5 * (n->order + 1) - 1);
  const wh_par_entry *stepper = wh_nek_take(n, "general", "timeStepper");
  wh_put_number(root, "numerics.time_order",
                stepper ? 1 + wh_nek_choice(n, stepper, "tombo1|tombo2|tombo3|bdf1|bdf2|bdf3") % 3 : 2);
  const bool dealiases = wh_nek_flag(n, wh_nek_take(n, "general", "dealiasing"), true);
  wh_put_flag(root, "numerics.dealias", dealiases);
  if (dealiases)
    points = 1 + wh_nek_number(n, wh_nek_take(n, "general", "cubaturePolynomialOrder"), points - 1);
  if (dealiases && points > 0) wh_put_number(root, "numerics.dealiased_polynomial_order", points);
}

/* NAN if a ratio gives them, and the order is not known. */
static double filtered_modes(wh_nek *n, const char *sections, wh_nek_parts *options) {
  const double modes = wh_nek_number(n, wh_nek_take(n, sections, "filterModes"), NAN),
               ratio = wh_nek_number(n, wh_nek_take(n, sections, "filterCutoffRatio"), NAN),
               count = wh_nek_option_number(n, options, "nModes", modes),
               share = wh_nek_option_number(n, options, "cutoffRatio", ratio);
  if (!isnan(count)) return count;
  if (isnan(share)) return 1;
  if (n->dialect == WH_NEK5000 && fabs(1 - share) < 0.01) return 0;
  return n->order ? fmax(n->dialect == WH_NEK5000, round((n->order + 1) * (1 - share))) : NAN;
}

/* Nek5000 keeps one less than the number of modes, and takes 0 for no filter in these cases. */
static bool is_switched_off(wh_nek *n, double modes) {
  return modes == 0 ||
         (n->dialect == WH_NEK5000 && modes == 1 && wh_nek_find(n, "general", "filterModes|meanVelocity"));
}

static void add_filter(wh_nek *n, const char *sections, wh_nek_parts *options, const char *type, bool is_news,
                       json_object *owner) {
  const wh_par_entry *entry = options->entry;
  const double modes = filtered_modes(n, sections, options),
               weight = wh_nek_option_number(n, options, "scalingCoeff",
                                             wh_nek_number(n, wh_nek_take(n, sections, "filterWeight"), NAN));
  if (is_switched_off(n, modes) || (weight <= 0 && strcmp(type, "hpfrt") != 0)) {
    if (is_news) wh_nek_note(n, entry, "left out, since these settings switch the filter off there");
    return;
  }
  json_object *filter = wh_append(owner, "source_terms", wh_new_typed(type));
  const wh_par_entry *ratio = wh_nek_find(n, sections, "filterCutoffRatio");
  wh_put(filter, "filter_modes",
         isnan(modes) ? wh_new_gap(n->im, "(order + 1)(1 - ratio), rounded, and at least 1 (%s)",
                                   wh_nek_place(n, ratio ? ratio : entry))
                      : wh_new_number(modes));
  wh_put(filter, "filter_weight",
         isnan(weight) ? wh_new_gap(n->im, "%s has no weight", wh_nek_place(n, entry))
                       : wh_new_number(fabs(weight)));
}

/* In nekRS, methods that are joined share their one scalingCoeff. */
void wh_nek_read_filter(wh_nek *n, const char *own_sections, json_object *owner) {
  const char *sections = wh_import_text(n->im, "%s|general", own_sections);
  const wh_par_entry *entry = wh_nek_find(n, sections, "regularization|filtering");
  if (!entry) return;
  const bool is_news = !entry->is_taken; /* that of [GENERAL] serves several fields */
  wh_nek_parts options;
  wh_nek_split(n, wh_nek_take(n, sections, "regularization|filtering"), "+", &options);
  if (wh_nek_option(&options, "none")) return;
  if (wh_nek_option(&options, "gjp")) {
    json_object *penalty = wh_append(owner, "source_terms", wh_new_typed("gradient_jump_penalty"));
    const double factor = wh_nek_option_number(n, &options, "scalingCoeff", NAN);
    if (!isnan(factor)) wh_put_number(penalty, "scaling_factor", factor);
  }
  if (wh_nek_option(&options, "hpfrt"))
    add_filter(n, sections, &options, "hpfrt", is_news, owner);
  else if (wh_nek_option(&options, "explicit"))
    add_filter(n, sections, &options, "explicit_filter", is_news, owner);
  if (is_news && wh_nek_option(&options, "avm"))
    wh_nek_gap(n, entry,
               "Whorl has no artificial viscosity; the source term gradient_jump_penalty may serve instead");
  else if (is_news)
    wh_nek_leave_options(n, &options);
}
