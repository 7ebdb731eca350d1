#include "sem/tensor/kernels.h"

#include "base/sized.h"
#include "base/typed.h"
#include <whorl/tensor.h>

static whorl_status check_shape(whorl_context *ctx, const whorl_tensor_data *data, int32_t entries) {
  if (data->type != WHORL_FLOAT64 && data->type != WHORL_FLOAT32)
    return wh_fail(ctx, WHORL_ERR_ARGUMENT,
                   "a tensor product takes WHORL_FLOAT64 or WHORL_FLOAT32, not type %d", data->type);
  if (data->elements < 0 || entries < 0)
    return wh_fail(ctx, WHORL_ERR_ARGUMENT, "a tensor product cannot have %d %s",
                   data->elements < 0 ? data->elements : entries,
                   data->elements < 0 ? "elements" : "entries");
  const bool too_small = data->from < 1 || data->to < 1;
  if (too_small || data->from > WH_MAX_NQ || data->to > WH_MAX_NQ)
    return wh_fail(ctx, too_small ? WHORL_ERR_ARGUMENT : WHORL_ERR_UNSUPPORTED,
                   "a tensor product from %d to %d points: both must be between 1 and %d", data->from,
                   data->to, WH_MAX_NQ);
  return WHORL_OK;
}

static whorl_status check_arrays(whorl_context *ctx, const whorl_tensor_data *data, int32_t entries) {
  if (!data->a || !data->b || !data->c)
    return wh_fail(ctx, WHORL_ERR_ARGUMENT, "a matrix of a tensor product is NULL");
  if (!data->v || (!data->u && data->elements > 0))
    return wh_fail(ctx, WHORL_ERR_ARGUMENT, "%s of a tensor product is NULL", data->v ? "u" : "v");
  const size_t value = wh_type_size(data->type);
  const uintptr_t u = (uintptr_t)data->u, v = (uintptr_t)data->v;
  if (u < v + value * entries * data->to * data->to * data->to &&
      v < u + value * data->elements * data->from * data->from * data->from)
    return wh_fail(ctx, WHORL_ERR_ARGUMENT, "u and v of a tensor product overlap");
  return WHORL_OK;
}

static whorl_status apply(whorl_stream *stream, const whorl_tensor_data *data, int32_t entries,
                          const int32_t *list) {
  whorl_context *ctx = stream->ctx;
  WH_CHECK(check_shape(ctx, data, entries));
  if (entries == 0) return WHORL_OK;
  WH_CHECK(check_arrays(ctx, data, entries));
  WH_CHECK(whorl_context_bind(ctx));
  const wh_tensor_args args = {.from = data->from,
                               .to = data->to,
                               .elements = data->elements,
                               .entries = entries,
                               .list = list,
                               .matrix = {data->a, data->b, data->c},
                               .u = data->u,
                               .v = data->v};
  WH_BACKEND(ctx, wh_tensor_kernels)->apply[data->type](stream, &args);
  return stream->status;
}

whorl_status whorl_tensor_apply(whorl_stream *stream, const whorl_tensor_data *data) {
  if (!stream) return WHORL_ERR_ARGUMENT;
  whorl_tensor_data known;
  WH_CHECK(wh_read_sized(stream->ctx, "whorl_tensor_data", data, &known, sizeof known));
  return apply(stream, &known, known.elements, NULL);
}

whorl_status whorl_tensor_apply_list(whorl_stream *stream, const whorl_tensor_data *data, int32_t entries,
                                     const int32_t *list) {
  if (!stream) return WHORL_ERR_ARGUMENT;
  whorl_tensor_data known;
  WH_CHECK(wh_read_sized(stream->ctx, "whorl_tensor_data", data, &known, sizeof known));
  if (entries > 0 && !list)
    return wh_fail(stream->ctx, WHORL_ERR_ARGUMENT, "the list of a tensor product is NULL");
  return apply(stream, &known, entries, list);
}
