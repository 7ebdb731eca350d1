/* The set-up of a movement: which driver moves which nodes. */
#ifndef WH_MOTION_DRIVE_H
#define WH_MOTION_DRIVE_H

#include "motion/movement.h"

/* Collective. Sets the members from `drivers` to `bodies`. `first` is as in wh_modes. */
whorl_status wh_drive_nodes(wh_movement *movement, wh_state *state, const wh_movement_settings *settings,
                            const double *first);

#endif
