/* Gather-scatter: combines the values of all points that have the same id, on this rank and across ranks.
 *
 * Ids follow gslib's rules. A point with id 0 is left alone. A point with id -k belongs with those of id k,
 * but only receives their result; in the transpose it only contributes. Where nothing contributes, the result
 * is the operation's identity. Each rank combines its points in the order of their indices, and the ranks'
 * results are combined in rank order. WHORL_OP_MIN and WHORL_OP_MAX give NaN if any value is NaN, and hold -0
 * below +0. Integers wrap around.
 *
 * A plan serves one call at a time: order the calls if they are on different streams. In a collective call
 * all ranks give the same fields, type, op and transpose. */
#ifndef WHORL_GS_H
#define WHORL_GS_H

#include <whorl/device.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct whorl_gs whorl_gs;
typedef enum { WHORL_OP_ADD = 0, WHORL_OP_MUL = 1, WHORL_OP_MIN = 2, WHORL_OP_MAX = 3 } whorl_op;

typedef struct {
  size_t size;        /**< sizeof this struct. New fields go last, and zero always means "default". */
  int32_t max_fields; /**< Most fields in one call. Default 3. */
  int32_t assembled;  /**< If set, the plan also holds the maps for whorl_gs_gather and whorl_gs_scatter. */
} whorl_gs_options;

/** What one call works on. Point i of field f is values[f * stride + i]. */
typedef struct {
  size_t size;       /**< sizeof this struct. New fields go last, and zero always means "default". */
  void *values;      /**< Device memory. */
  size_t stride;     /**< In values. Default: the number of points. */
  int32_t fields;    /**< Default 1. */
  int32_t type;      /**< A whorl_type. Default WHORL_FLOAT64. */
  int32_t op;        /**< A whorl_op. Default WHORL_OP_ADD. */
  int32_t transpose; /**< Matters only with negative ids. */
} whorl_gs_data;

/** Collective. Copies `ids` (host, length n) and borrows `ctx`. `options` may be NULL. */
whorl_status whorl_gs_create(whorl_context *ctx, int32_t n, const int64_t *ids,
                             const whorl_gs_options *options, whorl_gs **out);
void whorl_gs_destroy(whorl_gs *gs); /**< Collective. Accepts NULL. */

/** Collective. Every copy of a point gets the same bits, and so does every repeat of the call. Bad
 * arguments are refused without telling the other ranks, which then wait. */
whorl_status whorl_gs_apply(whorl_gs *gs, whorl_stream *stream, const whorl_gs_data *data);

/** The two halves of whorl_gs_apply, given the same data. Work that is put on the stream between them
 * overlaps the exchange. The first reads only points whose id other ranks have too, so that work
 *  may compute the rest. */
whorl_status whorl_gs_begin(whorl_gs *gs, whorl_stream *stream, const whorl_gs_data *data);
whorl_status whorl_gs_end(whorl_gs *gs, whorl_stream *stream, const whorl_gs_data *data);

/** An assembled vector has *count entries, one for each distinct id on this rank. Every id is among the first
 *  *owned on exactly one rank, so global sums run over those. *ids (host, positive) lives as long as the
 * plan. Any of the three may be NULL. */
whorl_status whorl_gs_assembled(const whorl_gs *gs, int32_t *count, int32_t *owned, const int64_t **ids);

/** Collective. Puts each id's result in `assembled` (device), and leaves the points as they are. Its fields
 * lie `stride` values apart; 0 means their length. */
whorl_status whorl_gs_gather(whorl_gs *gs, whorl_stream *stream, const whorl_gs_data *data, void *assembled,
                             size_t stride);

/** Local. Copies each entry to its points. After whorl_gs_gather, that completes whorl_gs_apply. */
whorl_status whorl_gs_scatter(whorl_gs *gs, whorl_stream *stream, const whorl_gs_data *data,
                              const void *assembled, size_t stride);

#ifdef __cplusplus
}
#endif
#endif
