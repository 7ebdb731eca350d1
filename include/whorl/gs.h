/* Gather-scatter: combines the values of all points that have the same id, on this rank and across ranks. */
#ifndef WHORL_GS_H
#define WHORL_GS_H

#include <whorl/device.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct whorl_gs whorl_gs;
typedef enum { WHORL_ADD = 0, WHORL_MUL = 1, WHORL_MIN = 2, WHORL_MAX = 3 } whorl_op;

typedef struct {
  size_t size;        /**< sizeof this struct. New fields go last, and zero always means "default". */
  int32_t max_fields; /**< Most fields in one call. Default 3. */
} whorl_gs_options;

/** What one call works on. Point i of field f is values[f * stride + i]. */
typedef struct {
  size_t size;       /**< sizeof this struct. New fields go last, and zero always means "default". */
  void *values;      /**< Device memory. */
  size_t stride;     /**< In values. Default: the number of points. */
  int32_t fields;    /**< Default 1. */
  int32_t type;      /**< A whorl_type. Default WHORL_FLOAT64. */
  int32_t op;        /**< A whorl_op. Default WHORL_ADD. */
  int32_t transpose; /**< Matters only with negative ids. */
} whorl_gs_data;

/** Collective. Copies `ids` (host, length n) and borrows `ctx`. `options` may be NULL. */
whorl_status whorl_gs_create(whorl_context *ctx, int32_t n, const int64_t *ids,
                             const whorl_gs_options *options, whorl_gs **out);
void whorl_gs_destroy(whorl_gs *gs); /**< Collective. Accepts NULL. */

/** Collective. Every copy of a point gets the same bits, and so does every repeat of the call. */
whorl_status whorl_gs_apply(whorl_gs *gs, whorl_stream *stream, const whorl_gs_data *data);

/** The two halves of whorl_gs_apply. Work that is put on the stream between them overlaps the exchange. */
whorl_status whorl_gs_begin(whorl_gs *gs, whorl_stream *stream, const whorl_gs_data *data);
whorl_status whorl_gs_end(whorl_gs *gs, whorl_stream *stream, const whorl_gs_data *data);

#ifdef __cplusplus
}
#endif
#endif
