/* Moves the mesh of a space, by formulas and by bodies. All calls are collective.
 *
 * The device always has the present shape. The host has the one that solvers were made for, until the present
 * one is asked for. */
#ifndef WH_MOTION_MOVEMENT_H
#define WH_MOTION_MOVEMENT_H

#include "motion/bodies.h"
#include "motion/modes.h"
#include "sem/reshape.h"

typedef struct {
  const wh_driver *everywhere;     /* or else, */
  const wh_driver *const *of_zone; /* NULL for a zone that stays */
  double time, last_time;          /* of the start, and to which formulas are tried */
  bool is_model;                   /* the mesh only serves to count memory, and stays at rest */
} wh_movement_settings;

typedef struct {
  wh_space *space;
  wh_pool *pool;
  wh_reshaper reshaper;
  int32_t drivers;
  const wh_driver **driver;
  double *driver_of; /* [zone]: its number from 1, or 0; NULL if formulas move all nodes */
  bool has_formulas, is_model;
  wh_modes modes;
  wh_bodies bodies;
  bool is_tangled;             /* the last shape was */
  double *shown, *for_solvers; /* displacements, on the host */
  int64_t shown_moves;
  bool has_loaded_shape; /* `for_solvers` has come from a checkpoint, and is another than it was */
} wh_movement;

/* On a new space, while its mesh is at rest. It borrows the drivers, registers its state, and leaves the
 * shape of the start on the device and on the host. Release it whether or not this fails. */
whorl_status wh_movement_create(wh_space *space, wh_pool *pool, wh_state *state,
                                const wh_movement_settings *settings, wh_movement *movement);
void wh_movement_release(wh_movement *movement); /* Local. Accepts a zeroed one. */

/* Gives the device the shape of this time, with the bodies where they are. A step may be 0 if it is not
 * known. If an element is about to tangle the status is WHORL_ERR_DIVERGED, and the shape must be replaced.
 */
whorl_status wh_movement_place(wh_movement *movement, double time, double step, bool is_thorough);

/* The highest speed that formulas give a node along an axis, at the last shape. */
static inline double wh_movement_speed(const wh_movement *movement) {
  return movement->reshaper.host_sums[WH_SHAPE_EXTRA + WH_TRACE_SUMS - 1];
}

whorl_status wh_movement_show(wh_movement *movement); /* the present shape, on the host */
void wh_movement_show_solvers(const wh_movement *movement);

/* These make the solvers' shape the present one, or give the device the solvers'. */
whorl_status wh_movement_keep_shape(wh_movement *movement);
whorl_status wh_movement_recall_shape(wh_movement *movement);

#endif
