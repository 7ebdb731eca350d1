#include "sem/scratch.h"

void wh_reserve_scratch(const wh_space *space, wh_pool *pool, int fields) {
  WH_ASSERT(space->scratch->lent == 0);
  *space->scratch = (wh_scratch){
      .values = wh_new_vector(space, pool, WHORL_FLOAT64, fields, "scratch vectors"), .fields = fields};
}

/* The gaps between fields stay zero, as in any vector. */
double *wh_borrow(const wh_space *space, int fields) {
  wh_scratch *s = space->scratch;
  WH_ASSERT(s->lent + fields <= s->fields);
  double *vector = s->values + s->lent * space->stride;
  s->lent += fields;
#ifndef NDEBUG
  for (int f = 0; f < fields; f++)
    wh_stream_note(space->stream, whorl_memset_async(space->stream, vector + f * space->stride, 0xff,
                                                     space->count * sizeof *vector));
#endif
  return vector;
}

void wh_return(const wh_space *space, int fields, double *vector) {
  space->scratch->lent -= fields;
  WH_ASSERT(vector == space->scratch->values + space->scratch->lent * space->stride);
}
