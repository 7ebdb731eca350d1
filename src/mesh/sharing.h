/* What ranks tell each other about the things they share, during set-up. */
#ifndef WH_MESH_SHARING_H
#define WH_MESH_SHARING_H

#include "device/pool.h"
#include <whorl/gs.h>

/* Collective. One gather-scatter on host arrays: values[field][n], for up to three fields. */
whorl_status wh_combine_once(whorl_context *ctx, int32_t n, const int64_t *ids, int fields, whorl_op op,
                             double *values);

#endif
