#include "sem/scratch.h"

static size_t length_of(const wh_space *space, whorl_type type, int fields) {
  return fields * space->stride * (wh_type_size(type) / sizeof(float));
}

void wh_reserve_scratch(const wh_space *space, wh_pool *pool, int fields) {
  WH_ASSERT(space->scratch->lent == 0);
  *space->scratch = (wh_scratch){.values = wh_new_vector(space, pool, space->type, fields, "scratch vectors"),
                                 .length = length_of(space, space->type, fields)};
}

void *wh_borrow_as(const wh_space *space, whorl_type type, int fields) {
  wh_scratch *s = space->scratch;
  float *vector = s->values + s->lent;
  s->lent += length_of(space, type, fields);
  WH_ASSERT(s->lent <= s->length);
#ifndef NDEBUG
  wh_stream_note(space->stream, whorl_memset_async(space->stream, vector, 0xff,
                                                   length_of(space, type, fields) * sizeof *vector));
#endif
  return vector;
}

void wh_return(const wh_space *space, const void *vector) {
  wh_scratch *s = space->scratch;
  WH_ASSERT((const float *)vector >= s->values && (const float *)vector <= s->values + s->lent);
  s->lent = (const float *)vector - s->values;
}

void *wh_work_vector(wh_workspace *work, whorl_type type, int fields, const char *name) {
  const wh_space *space = work->space;
  const size_t taken = work->taken + length_of(space, type, fields);
  if (taken + length_of(space, space->type, 3) > space->scratch->length)
    return wh_new_vector(space, work->pool, type, fields, name);
  work->taken = taken;
  return space->scratch->values + (space->scratch->length - taken);
}

bool wh_workspace_is_free(const wh_workspace *work) {
  return work->space->scratch->lent + work->taken <= work->space->scratch->length;
}
