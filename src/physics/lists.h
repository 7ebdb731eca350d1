/* Every boundary condition, source term and model. X(name) stands for wh_name_condition, _source or _model.
 */
#ifndef WH_PHYSICS_LISTS_H
#define WH_PHYSICS_LISTS_H

#include "equation/condition.h"
#include "equation/model.h"
#include "equation/source.h"

/* clang-format off */
#define WH_VELOCITY_CONDITIONS(X) \
  X(no_slip) X(moving_wall) \
  X(velocity_value) X(expression_velocity) X(user_velocity) \
  X(blasius_profile) \
  X(recycled) X(synthetic_eddies) X(inflow_planes) \
  X(symmetry) X(axis) \
  X(outflow) X(outflow_dong) X(outflow_user) X(user_pressure) X(expression_pressure) \
  X(normal_outflow) X(normal_outflow_dong) X(normal_outflow_user) \
  X(shear_stress) \
  X(wall_model)

#define WH_SCALAR_CONDITIONS(X) \
  X(dirichlet) X(expression_dirichlet) X(user) X(user_dirichlet) \
  X(recycled_scalar) X(scalar_planes) \
  X(neumann) \
  X(robin)

#define WH_FORCES(X) \
  X(constant_force) X(expression_force) \
  X(boussinesq) \
  X(coriolis) \
  X(centrifugal) \
  X(trip) \
  X(brinkman) X(sponge) \
  X(darcy_forchheimer)

#define WH_SCALAR_SOURCES(X) \
  X(constant) X(expression)

#define WH_COMMON_SOURCES(X) \
  X(user) \
  X(hpfrt) X(explicit_filter) \
  X(jump_penalty)

#define WH_MODELS(X) \
  X(les)
/* clang-format on */

#define WH_DECLARE_CONDITION(name) extern const wh_condition_type wh_##name##_condition;
#define WH_DECLARE_SOURCE(name) extern const wh_source_type wh_##name##_source;
#define WH_DECLARE_MODEL(name) extern const wh_model_type wh_##name##_model;
WH_VELOCITY_CONDITIONS(WH_DECLARE_CONDITION)
WH_SCALAR_CONDITIONS(WH_DECLARE_CONDITION)
WH_FORCES(WH_DECLARE_SOURCE)
WH_SCALAR_SOURCES(WH_DECLARE_SOURCE)
WH_COMMON_SOURCES(WH_DECLARE_SOURCE)
WH_MODELS(WH_DECLARE_MODEL)

#define WH_MODEL_KEY(name) &wh_##name##_model.key,

/* As the kinds of a key, with those of Neko that Whorl lacks. */
extern const wh_key *const wh_velocity_conditions[], *const wh_scalar_conditions[];
extern const wh_key *const wh_velocity_sources[], *const wh_scalar_sources[], *const wh_models[];

#endif
