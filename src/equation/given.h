/* Values that a formula or the user's callback gives, and the points at which they are wanted. */
#ifndef WH_EQUATION_GIVEN_H
#define WH_EQUATION_GIVEN_H

#include "backend/formula.h"
#include "sem/space.h"
#include <whorl/simulation.h>

/* As in whorl_simulation_options. */
typedef struct {
  whorl_callback *start, *boundary, *source;
  void *data;
  bool on_device;
} wh_callbacks;

typedef struct {
  wh_callbacks callbacks;
  whorl_status status; /* of the first call that failed on this rank */
} wh_user;

/* On the device: all x, and then all y and all z, `stride` apart. */
typedef struct {
  const double *position;
  size_t count, stride;
  /* For formulas that see the flow: see equation/inputs.h. */
  const struct wh_system *system;
  const int32_t *node;  /* of each point; NULL if they are all the nodes */
  const double *normal; /* `count` apart, on a zone */
} wh_points;

typedef struct {
  const wh_device_formula *formula;
  wh_user *user;
  whorl_callback *callback; /* if there is no formula */
  const char *field;
  const wh_zone *zone;
  const wh_formula *host; /* the formula again */
  double *integrals;      /* on the device, for its means */
  /* If set, the input by which it is linearised. It then gives the sink, or else the tangent's value at zero.
   */
  const char *by;
  bool gives_sink;
  bool follows_flow; /* it has inputs, and is never up to date */
  bool varies;       /* in time, or so */
  double time;       /* of the last update, or NaN */
} wh_given;

/* Borrows all but the formula, whose copy belongs to the pool. `zone` may be NULL. */
wh_given wh_make_given(wh_pool *pool, const wh_formula *formula, wh_user *user, whorl_callback *callback,
                       const char *field, const wh_zone *zone);

/* Local, unless the formula has inputs. Sets `values`, on the device. */
void wh_given_evaluate(whorl_context *ctx, const wh_given *given, wh_points points, double time,
                       double *values);

/* The same for values that are kept, if they are stale: if they do not hold for that time. */
bool wh_given_is_stale(const wh_given *given, double time);
void wh_given_update(whorl_context *ctx, wh_given *given, wh_points points, double time, double *values);

/* Collective, and waits. Fails if a coefficient, which the case gives under `key`, is negative beyond
 * rounding. */
whorl_status wh_refuse_negative(const wh_space *space, const char *key, whorl_type type, const void *values,
                                size_t count, double time);

#endif
