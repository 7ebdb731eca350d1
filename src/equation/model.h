/* A model gives a field that equations may use, such as an eddy viscosity. Each type has a file in
 * physics/models, and a line in physics/lists.h. The case lists models among its simulation_components. */
#ifndef WH_EQUATION_MODEL_H
#define WH_EQUATION_MODEL_H

#include "config/reader.h"
#include "equation/system.h"

typedef struct wh_model_type wh_model_type;

typedef struct {
  const wh_model_type *type;
  const char *field, *field_key; /* the name of what it gives, and the key that set it */
  const char *identity;          /* its settings: with others, it is another case */
  bool has_history;              /* its field depends on earlier steps */
  void *own;                     /* type->size bytes */
  /* A copy that is at work has these too. */
  wh_system *system;
  struct wh_equation
      *equation; /* the velocity's and then the scalars', which are not complete before the first step */
  wh_variable *values;
} wh_model;

/* All but `read` are collective. Any may be NULL. */
struct wh_model_type {
  wh_key key;
  size_t size;
  bool is_fixed, is_written; /* it never changes; field files have it */
  bool follows_fields;       /* it is a property, which the flow keeps up to date */
  whorl_status (*read)(const wh_entry *entry, wh_model *model);
  whorl_status (*create)(wh_model *self); /* and sets the field from the start */
  /* Before the first step, once all fields and properties are there. The speed is the boundary's largest. */
  whorl_status (*start)(const wh_model *self, double speed);
  void (*before_step)(const wh_model *self, bool velocity_is_frozen);
};

#endif
