/* The gradient of the velocity and its rate of strain, for the bodies of the models' kernels. */
#ifndef WH_PHYSICS_MODELS_LES_STRAIN_H
#define WH_PHYSICS_MODELS_LES_STRAIN_H

#include "backend/slopes.h"

/* Keeps 0 / 0 out of a uniform flow. */
#define WH_TINY ((wh_real)(WH_BITS == 32 ? 1e-35 : 1e-290))

WH_BODY wh_lanes eddy_root(wh_lanes a) {
  a = wh_max(a, wh_splat(0));
  for (int lane = 0; lane < WH_LANES; lane++) *wh_lane(&a, lane) = wh_sqrt(*wh_lane(&a, lane));
  return a;
}

/* S : S for the symmetric part S of g. */
WH_BODY wh_lanes strain_squared(wh_lanes g[3][3]) {
  wh_lanes sum = wh_splat(0);
  WH_UNROLL_FIXED
  for (int c = 0; c < 3; c++) {
    const wh_lanes shear = g[c][(c + 1) % 3] + g[(c + 1) % 3][c];
    sum += g[c][c] * g[c][c] + shear * shear / 2;
  }
  return sum;
}

/* Replaces the slopes in r, s, t by those in x, y, z, and sets the mass. */
WH_BODY void eddy_column(int kind, wh_team t, int nq, const wh_real *basis, const wh_elements *on, int i,
                         int j, wh_lanes *columns, wh_lanes *mass) {
  const wh_shape shape = wh_metric_shape(kind, t, nq, basis, on, i, j);
  WH_UNROLL
  for (int k = 0; k < wh_depth(nq); k++) {
    const wh_metric metric = wh_metric_at(&shape, k);
    const wh_lanes inverse = wh_reciprocal(metric.jacobian);
    wh_lanes g[3][3];
    wh_tensor_at(t, nq, &metric, columns, i, j, k, g);
    WH_UNROLL_FIXED
    for (int c = 0; c < 3; c++) {
      const wh_lanes gradient[3] = {inverse * g[c][0], inverse * g[c][1], inverse * g[c][2]};
      wh_set_slopes(wh_pair_at(t.tiles, c, nq, i, j), wh_column(columns, c, nq, i, j), k, gradient);
    }
    mass[k] = wh_weight_at(&shape, k) * metric.jacobian;
  }
}

#endif
