/* Whether a run will fit in the memory that its ranks have. */
#ifndef WH_SIM_ROOM_H
#define WH_SIM_ROOM_H

#include "sim/footprint.h"

/* Collective, before the flow is set up. Refuses a run that clearly will not, and says what would do. For one
 * that is near a limit, sets c->flow.least_bytes. */
whorl_status wh_check_room(wh_case *c, const whorl_check_options *options, const wh_mesh *mesh,
                           const wh_survey *survey);

/* Local. Adds to the last error what to do, for a run that was not refused and still did not fit. */
void wh_advise_on_memory(whorl_context *ctx);

#endif
