/* The device memory that a run will need, found without allocating it. */
#ifndef WH_SIM_FOOTPRINT_H
#define WH_SIM_FOOTPRINT_H

#include "sem/survey.h"
#include "sim/case.h"
#include <whorl/check.h>

/* Collective. The peak of the largest rank. `options` are those that the case was read with. Also fails if
 * the case cannot be set up. */
whorl_status wh_find_footprint(const wh_case *c, const whorl_check_options *options, const wh_mesh *mesh,
                               const wh_survey *survey, double *bytes);

#endif
