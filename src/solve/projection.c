#include "solve/projection.h"

#include <math.h>
#include <string.h>

void wh_projection_create(wh_pool *pool, const wh_space *space, int size, wh_projection *projection) {
  *projection = (wh_projection){.space = space, .size = size};
  for (int j = 0; j < size; j++)
    projection->x[j] = wh_new_vector(space, pool, space->type, 1, "earlier solution");
  if (size > 0) projection->image = wh_new_vector(space, pool, space->type, 1, "image of the last solution");
}

/* Solves gram c = b in place by Cholesky's method. A solution that the newer ones nearly span is left out. */
static void solve_small(const wh_projection *p, double *c) {
  const int n = p->count;
  double lower[WH_MAX_DOTS][WH_MAX_DOTS], inverse[WH_MAX_DOTS];
  for (int i = 0; i < n; i++) {
    double rest = p->gram[i][i];
    for (int j = 0; j < i; j++) {
      double entry = p->gram[i][j];
      for (int k = 0; k < j; k++) entry -= lower[i][k] * lower[j][k];
      lower[i][j] = entry * inverse[j];
      rest -= lower[i][j] * lower[i][j];
      c[i] -= lower[i][j] * c[j];
    }
    inverse[i] = rest > (wh_is_single(p->space) ? 1e-5 : 1e-10) * fabs(p->gram[i][i]) ? 1 / sqrt(rest) : 0;
    c[i] *= inverse[i];
  }
  for (int i = n - 1; i >= 0; i--) {
    for (int j = i + 1; j < n; j++) c[i] -= lower[j][i] * c[j];
    c[i] *= inverse[i];
  }
}

/* Makes the place of the oldest solution, or a free one, the first. */
static void age(wh_projection *p) {
  if (p->count < p->size) p->count++;
  wh_real *freed = p->x[p->count - 1];
  for (int i = p->count - 1; i > 0; i--) {
    p->x[i] = p->x[i - 1];
    memcpy(&p->gram[i][1], &p->gram[i - 1][0], i * sizeof(double));
  }
  p->x[0] = freed;
}

whorl_status wh_projection_guess(wh_projection *p, const wh_real *r, bool *is_zero) {
  const int n = p->count;
  const void *x[WH_MAX_DOTS] = {0}, *oldest_first[WH_MAX_DOTS];
  double c[WH_MAX_DOTS] = {0}, with_image[WH_MAX_DOTS], reversed[WH_MAX_DOTS];
  *is_zero = n == 0;
  if (*is_zero) {
    age(p);
    wh_zero_vector(p->space, 1, p->x[0]);
    return WHORL_OK;
  }
  for (int j = 0; j < n; j++) x[j] = p->x[j];
  WH_CHECK(wh_dots(p->space, p->space->type, r, p->image, n, x, c, with_image));
  for (int j = 0; j < n; j++) p->gram[j][0] = with_image[j];
  solve_small(p, c);
  for (int j = 0; j < n; j++) { /* the guess may overwrite the oldest, so that must be the first term */
    oldest_first[j] = x[n - 1 - j];
    reversed[j] = c[n - 1 - j];
  }
  age(p);
  wh_combine(p->space, p->space->type, 1, n, reversed, oldest_first, p->x[0]);
  return WHORL_OK;
}
