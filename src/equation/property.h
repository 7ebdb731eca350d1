/* A property of the material that a formula gives, at all nodes. All calls are collective. */
#ifndef WH_EQUATION_PROPERTY_H
#define WH_EQUATION_PROPERTY_H

#include "equation/system.h"

typedef struct {
  wh_system *system;
  wh_given given;
  const char *title;
  wh_variable *variable; /* has its values; NULL if the property is constant */
  double least, most;    /* when they were last final */
} wh_property;

/* With no formula it stays zeroed. The values are those of the system's variable of this name, if it
 * `is_field`, and otherwise it registers them under that. */
whorl_status wh_property_create(wh_system *system, const wh_formula *formula, const char *name, bool is_field,
                                const char *title, wh_property *property);

static inline wh_real *wh_property_values(const wh_property *property) {
  return property->variable ? wh_newest(property->variable) : NULL;
}

static inline bool wh_is_guessed(const wh_property *property) {
  return property->variable && property->variable->is_guessed;
}

/* Where it depends on a field that is extrapolated, or on `own`, the values are only a guess. Otherwise this
 * waits, and fails if one is not positive. */
whorl_status wh_property_update(wh_property *property, const wh_variable *own, double time);

/* Waits. Of positive values. */
whorl_status wh_find_bounds(const wh_space *space, const wh_real *values, double *least, double *most);

#endif
