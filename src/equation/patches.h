/* Values that are given on zones of the boundary: Dirichlet values, fluxes and the like. */
#ifndef WH_EQUATION_PATCHES_H
#define WH_EQUATION_PATCHES_H

#include "equation/system.h"

typedef struct wh_patch wh_patch;
typedef struct {
  int32_t count;
  wh_patch *patch; /* the highest priority last */
} wh_patches;

/* Collective. Adds a zone, on which the formula gives the values, or else the callback for `field`. */
whorl_status wh_patches_join(wh_system *system, wh_patches *patches, int32_t zone, int32_t priority,
                             const wh_formula *formula, const char *field);

/* As in wh_given, for a zone that has joined. */
void wh_patches_linearise(wh_patches *patches, int32_t zone, const char *by, bool gives_sink);

/* `set` puts scale times the values into y, and `add` adds the surface integral of that. */
void wh_patches_set(const wh_patches *patches, double time, double scale, wh_real *y);
void wh_patches_add(const wh_patches *patches, double time, double scale, wh_real *y);

/* Collective. Evaluates a zone's values as coefficients, and gives the fault of wh_refuse_negative. */
whorl_status wh_patches_refuse_negative(const wh_patches *patches, int32_t zone, const char *key,
                                        double time);

/* This rank's nodes of a zone, ascending, with their areas on all ranks and the values that were last
 * applied. The arrays are on the device. */
typedef struct {
  int32_t count;
  const int32_t *node;
  const double *area, *values;
} wh_applied;

bool wh_patches_applied(const wh_patches *patches, int32_t zone,
                        wh_applied *applied); /* false if it has not joined */

/* Collective. The integral of those values over a zone, times a vector if that is not NULL; 0 if it has not
 * joined. */
whorl_status wh_patches_integral(const wh_space *space, const wh_patches *patches, int32_t zone,
                                 const wh_real *factor, double *integral);

#endif
