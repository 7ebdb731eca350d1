#ifndef WH_BASE_ROUND_UP_H
#define WH_BASE_ROUND_UP_H

#include <stddef.h>

/* The least multiple of `unit` that is not below `value`. */
static inline size_t wh_round_up(size_t value, size_t unit) { return (value + unit - 1) / unit * unit; }

#endif
