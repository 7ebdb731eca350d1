/* The points of a zone's faces, with what it takes to find gradients there. */
#ifndef WH_FLOW_SURFACE_H
#define WH_FLOW_SURFACE_H

#include "equation/system.h"
#include "flow/surface_point.h"

/* Start from a zeroed one. All that it gets belongs to the system's pool. */
typedef struct {
  struct wh_kept_surface *of_zone;
  const double *derivative;
} wh_surfaces;

whorl_status wh_need_surface(wh_surfaces *all, const wh_system *system, int32_t zone); /* Collective. */

/* Of a zone that has been asked for, in the present shape of the mesh. */
wh_surface wh_surface_now(const wh_surfaces *all, const wh_space *space, int32_t zone);

#endif
