/* The Reynolds-averaged models, which close two scalars, "k" and "tau", and give the eddy viscosity. They
 * need the field "wall_distance". */
#ifndef WH_PHYSICS_MODELS_RANS_H
#define WH_PHYSICS_MODELS_RANS_H

#include "equation/model.h"

/* It reads the object that has the key "model". */
extern const wh_model_type wh_rans_model;
extern const wh_model_type wh_distance_model;

/* Near a wall tau is the square of the distance over this times the viscosity. */
#define WH_WALL_TAU 80

#endif
