/* For files that define keys. */
#ifndef WH_CONFIG_TABLES_H
#define WH_CONFIG_TABLES_H

#include "config/keys.h"
#include <float.h>

#define KEYS(...) ((const wh_key[]){__VA_ARGS__, {0}})
#define KIND(...) (&(const wh_key){__VA_ARGS__})
#define KINDS(...) ((const wh_key *const[]){__VA_ARGS__, NULL})
#define FROM(low) .least = (low), .most = DBL_MAX
#define RANGE(low, high) .least = (low), .most = (high)
#define SQUARABLE 1e150

/* Rows begin with the name and the type, and name only the further fields that they need. */
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"

#endif
