/* The bodies of the fluid's Brinkman terms, which are counted through all of them. All calls are local. */
#ifndef WH_SIM_CASE_IMMERSED_H
#define WH_SIM_CASE_IMMERSED_H

#include "physics/sources/brinkman.h"
#include "sim/case.h"

/* After the fluid's terms. Gives them their files, and lists a force_torque for each that lacks one. */
whorl_status wh_case_read_immersed(wh_case *c);

const wh_immersed *wh_case_immersed(const wh_case *c, int32_t body); /* NULL beyond the last */

/* Whether the text is the body's name, or its number from 1. */
bool wh_case_immersed_is(const wh_case *c, int32_t body, const char *text);

/* Reads each surface as a run does. */
whorl_status wh_case_check_immersed(const wh_case *c);

#endif
