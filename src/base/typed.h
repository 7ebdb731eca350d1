/* Host arrays whose whorl_type is known only at run time. */
#ifndef WH_BASE_TYPED_H
#define WH_BASE_TYPED_H

#include <whorl/core.h>

static inline size_t wh_type_size(whorl_type type) {
  return type == WHORL_FLOAT32 || type == WHORL_INT32 ? 4 : 8;
}

static inline void wh_set_value(whorl_type type, void *array, size_t i, double value) {
  switch (type) {
  case WHORL_FLOAT64: ((double *)array)[i] = value; break;
  case WHORL_FLOAT32: ((float *)array)[i] = (float)value; break;
  case WHORL_INT32: ((int32_t *)array)[i] = (int32_t)value; break;
  case WHORL_INT64: ((int64_t *)array)[i] = (int64_t)value; break;
  }
}

static inline double wh_get_value(whorl_type type, const void *array, size_t i) {
  switch (type) {
  case WHORL_FLOAT32: return ((const float *)array)[i];
  case WHORL_INT32: return ((const int32_t *)array)[i];
  case WHORL_INT64: return (double)((const int64_t *)array)[i];
  default: return ((const double *)array)[i];
  }
}

#endif
