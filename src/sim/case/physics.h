/* Between the files that read the physics of a case. An owner is the object of the fluid or of a scalar. */
#ifndef WH_SIM_CASE_PHYSICS_H
#define WH_SIM_CASE_PHYSICS_H

#include "sim/case.h"

wh_entry wh_case_entry(wh_case *c, const char *key, json_object *json, int components);

wh_solver_settings wh_case_read_solver(json_object *solver, int32_t max_iterations);

whorl_status wh_case_read_start(const wh_entry *owner, wh_equation_settings *settings);

/* freeze, advection and source_terms. */
whorl_status wh_case_read_terms(const wh_case *c, const wh_entry *owner, const wh_key *const *kinds,
                                wh_equation_settings *settings);

/* In the order of the file, and then one of the type that holds by default. */
whorl_status wh_case_read_conditions(const wh_entry *owner, const wh_key *const *kinds,
                                     const wh_condition_type *by_default, wh_condition **conditions);

/* The scalars, the models, and the fields that act as eddy diffusivities. */
whorl_status wh_case_read_fields(wh_case *c);

/* A property that may vary: its formula if it does, and then 1 for its value; else NULL, and its value or 0.
 * May set the pool's status. */
const wh_formula *wh_case_property(wh_case *c, const char *key, json_object *owner, const char *member,
                                   double *value);

/* Fields that the case need not list: the density, p0, the viscosity, the wall distance and an eddy
 * viscosity. */
enum { WH_IMPLIED_MODELS = 5 };
whorl_status wh_case_imply_model(wh_case *c, const char *key, wh_model model);

/* After the scalars: low_mach, and the fields of the fluid's properties. And after the fluid's sources. */
whorl_status wh_case_read_fluid_fields(wh_case *c);
whorl_status wh_case_add_gravity(wh_case *c);

/* After the fluid's fields: the wall distance if anything needs it, and fluid.rans. */
whorl_status wh_case_read_rans(wh_case *c);

/* What holds for scalar i on a zone of which the case says nothing; it comes in as no flux. */
whorl_status wh_case_default_condition(wh_case *c, int i, const wh_condition *of_velocity,
                                       wh_condition *condition);

/* Collective, once the zones are bound. Refuses or warns of walls that the wall distance or RANS would get
 * wrong. */
whorl_status wh_case_check_walls(wh_case *c, const wh_mesh *mesh);

/* Once the zones are bound. */
whorl_status wh_case_check_properties(wh_case *c, const wh_mesh *mesh);

/* Collective, once the velocity's zones are bound. Where formulas move all nodes, lets walls move with them,
 * and refuses what they would do to others. */
whorl_status wh_case_bind_motion(wh_case *c, const wh_mesh *mesh, wh_condition *of_zone);

/* The number of a field among those read so far, or -1. The velocity and the pressure all give WH_FIELD_U. */
wh_flow_field wh_case_find_field(const wh_case *c, const char *name);

/* The path of scalar i. It may be NULL, as for wh_case_text. */
const char *wh_case_scalar_key(wh_case *c, int i);

/* Local. Refuses a formula that is not finite at a node where it is first used. */
whorl_status wh_case_try_formulas(wh_case *c, const wh_mesh *mesh);

/* Collective, once the zones are bound. */
whorl_status wh_case_check_axis(wh_case *c, const wh_mesh *mesh);
whorl_status wh_case_check_seam(wh_case *c, const wh_mesh *mesh);

#endif
