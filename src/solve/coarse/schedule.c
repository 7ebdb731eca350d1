#include "solve/coarse/schedule.h"

#include <lapacke.h>
#include <math.h>

enum { LANCZOS_STEPS = 24 };
static const double wanted_reduction = 3;

static double dot(const wh_cycled_system *s, const double *u, const double *v) {
  double sum = 0;
  for (int32_t i = 0; i < s->count; i++) sum += u[i] * v[i];
  MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_DOUBLE, MPI_SUM, s->comm);
  return sum;
}

static double noise(uint64_t key) {
  for (int round = 0; round < 2; round++) key = (key ^ key >> 31) * UINT64_C(0x9e3779b97f4a7c15) + 1;
  return ldexp((double)(key >> 11), -52) - 1;
}

/* The lowest eigenvalue of M A, from above:
 * the coefficients of conjugate gradients give its Lanczos matrix. */
static double lowest_eigenvalue(const wh_cycled_system *s, double *work) {
  double *r = work, *p = r + s->count, *z = p + s->count;
  double diagonal[LANCZOS_STEPS] = {1}, beside[LANCZOS_STEPS], alpha = 1, rho = 1, first_rho = 0;
  for (int32_t i = 0; i < s->count; i++) r[i] = noise((uint64_t)(s->first + i));
  int steps = 0;
  for (; steps < LANCZOS_STEPS; steps++) {
    s->cycle(s->data, r, z);
    const double next_rho = dot(s, r, z), beta = steps ? next_rho / rho : 0;
    if (steps == 0) first_rho = next_rho;
    if (!(next_rho > 1e-20 * first_rho)) break;
    rho = next_rho;
    for (int32_t i = 0; i < s->count; i++) p[i] = z[i] + beta * p[i];
    s->matrix(s->data, p, z);
    const double next_alpha = rho / dot(s, p, z);
    for (int32_t i = 0; i < s->count; i++) r[i] -= next_alpha * z[i];
    diagonal[steps] = 1 / next_alpha + beta / alpha;
    if (steps) beside[steps - 1] = sqrt(beta) / alpha;
    alpha = next_alpha;
  }
  LAPACKE_dsterf_work(steps, diagonal, beside);
  return diagonal[0];
}

wh_schedule wh_choose_schedule(const wh_cycled_system *system, double *work) {
  const double low = fmin(fmax(0.98 * lowest_eigenvalue(system, work), 0.01), 0.98);
  wh_schedule schedule = {.cycles = 1};
  while (schedule.cycles < WH_MOST_CYCLES &&
         cosh(schedule.cycles * acosh((1 + low) / (1 - low))) < wanted_reduction)
    schedule.cycles++;
  for (int k = 0; k < schedule.cycles; k++)
    schedule.weight[k] = 2 / (1 + low - (1 - low) * cos(M_PI * (k + 0.5) / schedule.cycles));
  return schedule;
}
