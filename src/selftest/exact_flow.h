/* A few steps of a flow with one scalar, whose fields are linear in space and time. The scheme makes no error
 * in those, at any order. */
#ifndef WH_SELFTEST_EXACT_FLOW_H
#define WH_SELFTEST_EXACT_FLOW_H

#include "flow/flow.h"
#include "selftest/trial.h"

enum { WH_EXACT_FIELDS = WH_FIRST_SCALAR + 1, WH_BOX_SIDES = 6 };

/* The second has tolerances that let terms be rounded, and the third has none. Both take more steps. */
typedef enum { WH_TIGHT_FLOW, WH_LOOSE_FLOW, WH_SINGLE_FLOW } wh_flow_variant;

/* The settings point into this, so it must stay where it is. */
typedef struct {
  wh_mesh *mesh;
  const wh_formula *exact[WH_EXACT_FIELDS]; /* u, v, w, p up to a constant, and the scalar */
  wh_flow_settings settings;
  wh_condition boundary[WH_BOX_SIDES];
  wh_equation_settings scalar;
  wh_condition scalar_boundary[WH_BOX_SIDES];
  wh_source source, heating;
  wh_model eddy;
  json_object *json; /* that the settings were read from, or NULL */
  /* Set by running it: */
  wh_flow *flow;
  int most_iterations; /* of the pressure, in any step */
  size_t count;
  double *values[WH_EXACT_FIELDS]; /* at the end: [element][k][j][i] */
} wh_exact_flow;

/* Each of these sets up a flow, which must be released whether or not that fails. */
typedef whorl_status wh_flow_recipe(wh_trial *t, wh_exact_flow *f);
wh_flow_recipe wh_curved_shear, wh_box_shear, wh_extruded_shear, wh_substepped_shear, wh_modelled_shear;
wh_flow_recipe wh_plane_shear, wh_modelled_plane, wh_swirling_strain;
wh_flow_recipe wh_stabilised_shear, wh_stabilised_extrusion, wh_stabilised_plane;
wh_flow_recipe wh_stratified_shear, wh_stratified_plane;

/* The shear flows have the velocity (1, WH_SHEAR_V (x - t), WH_SHEAR_W (x - t)), and a uniform force that
 * the pressure balances. */
#define WH_SHEAR_V 0.6
#define WH_SHEAR_W (-0.4)
static const double wh_shear_force[3] = {0.3, -0.5, 0.8};

#endif
