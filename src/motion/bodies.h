/* Rigid bodies on springs, on the host. All calls are local.
 *
 * The fluid's force is extrapolated. That alone would be unstable unless a body is three times as heavy as
 * the fluid that it sets in motion. So a virtual mass a little above the fluid's is added on both sides of
 * the equation: implicit on one, and extrapolated on the other. So are a mass and a damper for the viscous
 * layer, which are large enough for a body of no mass at all; a heavy one gets no damper. */
#ifndef WH_MOTION_BODIES_H
#define WH_MOTION_BODIES_H

#include "archive/state.h"
#include "motion/driver.h"
#include "motion/modes.sweeps.h"

/* Of one freedom. Level 0 is that of the step under way, or else of the last. */
typedef struct {
  double position[4], velocity[4], acceleration[4], force[4];
} wh_body_history;

typedef struct {
  const wh_driver *driver;
  int axis;        /* or WH_ANGLE */
  double *mode[2]; /* a rotation has two, for the sine and the cosine */
  wh_body_history history;
} wh_body_freedom;

typedef struct {
  int32_t count;
  wh_body_freedom *freedom;
  double *virtual_mass; /* [freedom][freedom], for the fluid's inertia */
  double *friction; /* [freedom]: at the frequency w, the viscous layer resists by this times the root of w */
  double *work;
  bool has_light_one; /* its damper has been large in the last step */
} wh_bodies;

/* Takes the bodies among the drivers, and registers their state. The pool's status says whether that worked.
 */
void wh_bodies_create(wh_pool *pool, wh_state *state, int32_t count, const wh_driver *const *driver,
                      wh_bodies *bodies);

/* Collective. Lets a body start as the archive's present group has it. */
void wh_body_recall(wh_archive *archive, wh_driver *driver);

/* The displacement that a mode of a freedom has at a point of the body. */
void wh_body_mode(const wh_driver *driver, int axis, int mode, const double at[3], double displacement[3]);

/* The modes of a freedom, with the weights of its position, and of this velocity. */
wh_mode_sum wh_body_sum(const wh_body_freedom *freedom, double velocity);

/* How a freedom swings on its spring, with the added mass as far as that is known. */
typedef struct {
  double frequency, decay; /* in radians; it is 0 if the damper is too strong for any swing */
} wh_swing;

wh_swing wh_body_swing(const wh_bodies *bodies, int32_t i); /* of freedom i */

/* A step, with the coefficients of equation/scheme.h. Those of `ext` are of second order at most, and 0 while
 * the fluid's force is not known. */
typedef struct {
  double time, dt, rate, bdf[3], ext[3];
} wh_body_step;

/* Finds the new level but for its force. False if that is not finite. */
bool wh_bodies_advance(wh_bodies *bodies, const wh_body_step *step);
void wh_bodies_undo(wh_bodies *bodies);

#endif
