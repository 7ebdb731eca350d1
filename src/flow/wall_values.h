/* What acts at a point of a wall. */
#ifndef WH_FLOW_WALL_VALUES_H
#define WH_FLOW_WALL_VALUES_H

enum {
  WH_WALL_PRESSURE,
  WH_WALL_FRICTION, /* three components: the part along the wall of the viscous force on a unit area of it */
  WH_WALL_FLUX = WH_WALL_FRICTION + 3, /* of a scalar, into the fluid */
  WH_WALL_SCALAR,
  WH_WALL_DENSITY,
  WH_WALL_VISCOSITY, /* dynamic, and without that of eddies */
  WH_WALL_VALUES
};

#endif
