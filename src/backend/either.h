/* For the bodies of sweeps in FP64 that also reach vectors of the step's own precision. */
#ifndef WH_BACKEND_EITHER_H
#define WH_BACKEND_EITHER_H

WH_BODY double wh_read_either(const void *values, bool is_narrow, size_t i) {
  return is_narrow ? ((const float *)values)[i] : ((const double *)values)[i];
}

WH_BODY void wh_write_either(void *values, bool is_narrow, size_t i, double value) {
  if (is_narrow)
    ((float *)values)[i] = (float)value;
  else
    ((double *)values)[i] = value;
}

#endif
