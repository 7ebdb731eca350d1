/* A boundary condition. Each type has a file in physics/conditions, and a line in physics/lists.h. Other code
 * asks a condition what it does, never which it is. */
#ifndef WH_EQUATION_CONDITION_H
#define WH_EQUATION_CONDITION_H

#include "config/reader.h"
#include "equation/patches.h"
#include "motion/driver.h"

typedef struct wh_condition_type wh_condition_type;

/* As the case gives it. Where its type says that it has a formula and that is NULL, the user's callback
 * serves. */
typedef struct {
  const wh_condition_type *type;
  int32_t priority;           /* where two Dirichlet values meet, the higher one holds */
  const wh_formula *value[3]; /* Dirichlet values */
  const wh_formula *flux[3];  /* what enters through a unit area: of a scalar, or of momentum */
  const wh_formula *transfer; /* if set, a scalar's flux is less by this times the scalar */
  const char *transfer_key;   /* where the case gives that */
  const wh_formula *pressure;
  double backflow_width; /* if not 0, the pressure opposes what enters faster than about this */
  /* If set, this scalar takes a condition of that type, with the same `own`, where it has no other. */
  const char *scalar;
  const wh_condition_type *for_scalar;
  const wh_formula *scalar_value;                /* what drives that, for the step to follow */
  enum { WH_BY_TYPE, WH_WALL, WH_NO_WALL } wall; /* what the case says of a Dirichlet velocity */
  bool is_displaced; /* formulas for all nodes move its zone, and not only along itself */
  /* Of an inlet: see inlet.h. Without formulas for its velocity, no callback serves. */
  const wh_formula *bulk; /* its bulk velocity or value, if that is held */
  const char *key, *file; /* where the case gives it, and what it reads or NULL */
  void *own;              /* type->size bytes */
} wh_condition;

/* A condition at work on one zone. */
typedef struct {
  wh_system *system;
  const wh_variable *u;
  double time; /* at the end of the step for which it is applied */
  int32_t zone;
  const wh_condition_type *type;
  void *own; /* a copy for this zone */
} wh_active_condition;

/* A flux of momentum over the density, on nodes as in wh_applied. Without nodes it is at the points of the
 * zone's faces, by element, face and point: where faces meet at an angle, each has its own. */
typedef struct {
  int32_t count;
  const int32_t *node;
  const double *values[3];
  double scale;
} wh_stress;

/* Any function may be NULL. */
struct wh_condition_type {
  wh_key key;
  enum { WH_FIXES_NOTHING, WH_FIXES_NORMAL, WH_FIXES_TANGENT, WH_FIXES_ALL } fixes;
  bool fixes_pressure;
  bool has_values, has_flux, has_pressure; /* else they are zero */
  bool needs_constant_fluid;               /* its density and viscosity */
  bool needs_fixed_mesh;
  bool follows_mesh; /* its values are the mesh's velocity; `own` is then a wh_driver, which may drive nothing
                      */
  bool is_mirror;    /* the flow is symmetric about it */
  bool is_axis;      /* it fixes what a smooth flow of the mesh's wavenumber lacks there */
  int code, strength; /* what output_boundary writes, and which of two it shows where they meet */
  size_t size;
  whorl_status (*read)(const wh_entry *entry, wh_condition *condition);
  whorl_status (*create)(wh_active_condition *self); /* collective */
  /* For a flux that depends on the flow: adds the integrals over this rank's faces to the first copies in
   * `split`. If that is NULL, it says what the last step applied. */
  wh_stress (*apply)(const wh_active_condition *self, wh_real *split);
  const struct wh_supplier *supplier; /* of its Dirichlet values, if it is an inlet */
  /* These are collective. One comes before each step, and one gives the integral of a scalar's last flux. */
  whorl_status (*check)(const wh_active_condition *self);
  whorl_status (*integrate)(const wh_active_condition *self, double *integral);
};

/* That by which it moves the mesh, or NULL. */
const wh_driver *wh_driver_of(const wh_condition *condition);

/* Of a velocity's: a no-slip, moving or modelled wall, a velocity of zero, or one that the case calls a wall.
 */
bool wh_is_wall(const wh_condition *condition);

/* What holds for a scalar where the case says nothing. */
extern const wh_condition_type wh_no_flux_condition;

/* Whether the case tells what velocity it gives, at least in the mean. */
static inline bool wh_tells_velocity(const wh_condition *condition) {
  return condition->value[0] || condition->bulk;
}

/* That velocity, on the host. `outward` is the normal, of any length. */
void wh_told_velocity(const wh_condition *condition, const double position[3], const double outward[3],
                      double time, double u[3]);

/* For `read`, where the entry has "value", or a callback serves. */
whorl_status wh_read_dirichlet_values(const wh_entry *entry, wh_condition *condition);
whorl_status wh_read_user_condition(const wh_entry *entry, wh_condition *condition);

/* An entry of one of these kinds. */
whorl_status wh_read_condition(const wh_key *const *kinds, const wh_entry *entry, wh_condition *condition);

#endif
