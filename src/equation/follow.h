/* What must be renewed whenever the mesh of a system has moved. On a mesh at rest these do nothing. All calls
 * are collective, and all that they make belongs to the system's pool. */
#ifndef WH_EQUATION_FOLLOW_H
#define WH_EQUATION_FOLLOW_H

#include "equation/system.h"
#include "sem/skin.h"

static inline bool wh_mesh_is_moving(const wh_system *system) { return system->space->mesh->shift; }

/* The function gets a copy of the data. It may depend on nothing but the shape, since it also runs at a
 * resume. */
typedef void wh_follow(const wh_system *system, const void *data);
whorl_status wh_follow_mesh(wh_system *system, wh_follow *follow, const void *data, size_t size);

void wh_run_followers(const wh_system *system); /* in the order in which they came */

/* Renews the arrays that `to` names from `position` on, for so many of its nodes. A zone is for areas and
 * normals. */
whorl_status wh_follow_nodes(wh_system *system, int32_t zone, size_t count, wh_place_args to);

/* Gives a skin that follows, with the factors of wh_skin_create. Only on a mesh that moves. */
whorl_status wh_follow_skin(wh_system *system, const double *factor, wh_skin **skin);

/* Keeps `values` in proportion to this power of the mass. */
whorl_status wh_follow_mass(wh_system *system, double power, wh_real *values);

/* y = base (x + offset)^power; local. */
void wh_rescale(const wh_space *space, const wh_real *base, const wh_real *x, double offset, double power,
                wh_real *y);

/* Lets a formula of position vary, as it does at nodes that move. */
void wh_follow_formula(const wh_system *system, wh_given *given);

#endif
