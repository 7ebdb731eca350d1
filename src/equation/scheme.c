#include "equation/scheme.h"

static double age(const wh_scheme *scheme, int level) {
  double sum = 0;
  for (int j = 0; j <= level; j++) sum += scheme->dt[j];
  return sum;
}

void wh_scheme_interpolate(const wh_scheme *scheme, int count, double ago, double weight[3]) {
  for (int j = 0; j < 3; j++) {
    weight[j] = j < count;
    for (int m = 0; j < count && m < count; m++)
      if (m != j) weight[j] *= (age(scheme, m) - ago) / (age(scheme, m) - age(scheme, j));
  }
}

void wh_scheme_advance(wh_scheme *scheme, int time_order, bool plain_extrapolation, double dt) {
  scheme->dt[2] = scheme->dt[1];
  scheme->dt[1] = scheme->dt[0];
  scheme->dt[0] = dt;
  if (scheme->levels < 3) scheme->levels++;
  scheme->order = scheme->levels < time_order ? scheme->levels : time_order;
  wh_scheme_interpolate(scheme, scheme->order, 0, scheme->ext);
  scheme->rate = 0;
  for (int j = 0; j < 3; j++) {
    scheme->bdf[j] = scheme->ext[j] / age(scheme, j);
    scheme->rate += scheme->bdf[j];
  }
  if (scheme->order == 2 && scheme->levels == 3 && !plain_extrapolation) {
    double third[3];
    wh_scheme_interpolate(scheme, 3, 0, third);
    for (int j = 0; j < 3; j++) scheme->ext[j] = (2 * third[j] + scheme->ext[j]) / 3;
  }
}
