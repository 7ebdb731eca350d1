/* Turns the codes and the boundary ids of an .re2 file's records into zones. */
#ifndef WH_IO_RE2_ZONES_H
#define WH_IO_RE2_ZONES_H

#include "mesh/draft.h"

enum { WH_RE2_LARGEST_ID = INT32_MAX - 8 };

/* Whether these letters say only that the fifth number is a boundary id. */
bool wh_re2_is_only_id(const char *letters);

/* For a side's `zone`. The letters are "" if they said only that, and " " if the record has none. An id of 0
 * is none. */
int64_t wh_re2_code(const char *letters, int64_t id);

/* Collective. Adds sides whose `zone` is such a code, or WH_NO_ZONE. */
whorl_status wh_re2_add_sides(wh_draft *draft, int32_t count, wh_side *sides);

/* Collective. The same for those of the temperature, after the velocity's. Their letters become the names of
 * zones, and their ids the labels. A zone keeps the velocity's letters as its code, and its label if it has
 * no id. */
whorl_status wh_re2_add_thermal_sides(wh_draft *draft, int32_t count, wh_side *sides);

#endif
