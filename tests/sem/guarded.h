/* Device arrays of either precision, filled from doubles, between guard values that must survive. */
#ifndef TEST_GUARDED_H
#define TEST_GUARDED_H

#include "device/pool.h"

/* What an output holds until it is written. */
#define POISON 0x1p100

size_t value_bytes(whorl_type type);

/* Host values in the given precision. */
void *typed_copy(wh_pool *pool, whorl_type type, const double *values, size_t count);

/* A device array of these values, or of POISON if they are NULL. It is aligned only to its type. */
void *guarded_upload(wh_pool *pool, whorl_type type, const double *values, size_t count);

/* Reads such an array back. Fails the test if a guard has changed. */
double *guarded_download(wh_pool *pool, whorl_type type, const void *device, size_t count);

#endif
