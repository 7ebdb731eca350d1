#include "solve/cg_parts.h"

#include <math.h>

static bool meets(double norm, double goal) { return goal == 0 || norm <= goal; }

bool wh_cg_is_within(double factor, const wh_cg_task *task, const wh_cg_result *r) {
  if (r->last.weighted < factor * task->least_residual || r->error < factor * task->least_error) return true;
  return meets(r->last.plain, factor * task->goal.plain) &&
         meets(r->last.weighted, factor * task->goal.weighted) && meets(r->error, factor * task->error) &&
         meets(r->last.weighted, factor * task->reduction * r->first.weighted);
}

bool wh_cg_is_slow(const wh_cg *cg, const wh_cg_task *task, const wh_cg_result *r) {
  enum { WATCHED = 2, GOOD_REDUCTION = 3, MUCH = 2 };
  return cg->problem.preconditioner.apply_heavily && r->iterations >= WATCHED &&
         !wh_cg_is_within(MUCH, task, r) &&
         r->last.weighted * pow(GOOD_REDUCTION, r->iterations) > r->first.weighted;
}

wh_norms wh_cg_norms(const wh_cg *cg, const double *sums, double scale) {
  const double volume = cg->problem.op->space->volume;
  return (wh_norms){sqrt(sums[WH_SUM_PLAIN] / volume) / scale,
                    sqrt(sums[WH_SUM_WEIGHTED] / cg->args.diagonal.unit_mass / volume) / scale};
}

/* The steps of conjugate gradients are orthogonal in energy, so the square of the error is the sum of those
 * of the steps to come (Hestenes and Stiefel, J. Res. Natl. Bur. Stand. 49, 1952). They are taken to shrink
 * as the residual does. */
void wh_cg_take_stock(const wh_cg *cg, const wh_cg_task *task, double scale, wh_cg_result *r) {
  const double *sums = cg->last_sums, before = r->last.weighted,
               product = sums[is_jacobi(cg) ? EARLIER_RZ : FLEXIBLE_RZ];
  r->last = wh_cg_norms(cg, sums, scale);
  const double step =
      sums[PQ] > 0 ? fabs(product) / sqrt(sums[PQ] * cg->problem.op->space->volume) / scale : 0;
  const double usual =
      cg->strength == LIGHT ? fmax(cg->usual_factor, 1.0 / LIGHT_REDUCTION) : cg->usual_factor;
  const double factor = fmax(fmax(usual, task->least_factor), fmin(r->last.weighted / before, 0.9));
  r->error = step * factor / sqrt(1 - factor * factor);
  if (r->iterations == 1 && before > 0) r->gain = (wh_gain){r->last.weighted / before, r->error / before};
}

bool wh_cg_is_trusted(const wh_cg *cg, const wh_cg_task *task, wh_cg_result *r) {
  wh_cg_result hoped = *r;
  hoped.last = (wh_norms){task->gain.residual * r->first.plain, task->gain.residual * r->first.weighted};
  hoped.error = task->gain.error * r->first.weighted;
  if (!cg->problem.preconditioner.is_steady || task->gain.residual == 0 || !wh_cg_is_within(1, task, &hoped))
    return false;
  *r = hoped;
  return true;
}

bool wh_cg_judge(const wh_cg *cg, const wh_cg_task *task, wh_cg_result *r) {
  const double trusted = cg->problem.type == WHORL_FLOAT32 ? 1e-5 : 1e-14;
  r->outcome = WH_CG_FAILED;
  if (!isfinite(r->first.weighted + r->last.weighted)) return true;
  if (r->last.weighted <= trusted * r->first.weighted) r->outcome = WH_CG_AT_ROUNDING;
  if (cg->last_sums[WH_SUM_PLAIN] < 1e-60) r->outcome = WH_CG_AT_ROUNDING; /* nothing of it is left in FP32 */
  /* One iteration can overshoot that mark, and a direct solve has no residual to show. */
  r->last.plain = fmax(r->last.plain, trusted / 10 * r->first.plain);
  r->last.weighted = fmax(r->last.weighted, trusted / 10 * r->first.weighted);
  if (wh_cg_is_within(1, task, r)) r->outcome = WH_CG_CONVERGED;
  return r->outcome != WH_CG_FAILED || r->iterations >= task->max_iterations;
}

/* What a Jacobi step leaves of a residual with these sums, with a margin. */
static double relaxed_share(const double *sums) {
  return sums[WH_SUM_WEIGHTED] > 0 ? 1.5 * sqrt(sums[WH_SUM_RELAXED] / sums[WH_SUM_WEIGHTED]) : 0;
}

bool wh_cg_ends_by_relaxing(const wh_cg *cg, const wh_cg_task *task, const double *sums, wh_cg_result *r) {
  if (!task->may_relax || !is_jacobi(cg)) return false;
  const double share = fmax(relaxed_share(sums), 1e-6 * r->first.weighted / r->last.weighted);
  wh_cg_result hoped = *r;
  hoped.last = (wh_norms){share * r->last.plain, share * r->last.weighted};
  hoped.outcome = WH_CG_CONVERGED;
  if (!wh_cg_is_within(1, task, &hoped)) return false;
  *r = hoped;
  return true;
}

wh_cg_result wh_cg_relaxed(const wh_cg *cg, const wh_cg_task *task, double scale, double margin) {
  const double share = margin * relaxed_share(cg->first_sums);
  wh_cg_result r = {.iterations = 1, .first = wh_cg_norms(cg, cg->first_sums, scale)};
  r.last = (wh_norms){share * r.first.plain, share * r.first.weighted};
  r.could_relax = share < 0.25 && wh_cg_is_within(1, task, &r);
  r.outcome = r.could_relax ? WH_CG_CONVERGED : isfinite(r.last.weighted) ? WH_CG_AT_ROUNDING : WH_CG_FAILED;
  return r;
}

wh_cg_result wh_cg_first_result(const wh_cg *cg, const wh_cg_task *task, double scale) {
  const wh_norms first = wh_cg_norms(cg, cg->first_sums, scale);
  return (wh_cg_result){.first = first,
                        .last = first,
                        .error = task->length * first.weighted,
                        .could_relax = wh_cg_relaxed(cg, task, scale, 1.25).could_relax};
}

void wh_cg_learn(const wh_cg *cg, const wh_cg_task *task, double scale, const double *sums, double earlier_rz,
                 wh_cg_result r) {
  wh_cg_habit *habit = task->habit;
  if (!habit || !is_jacobi(cg) || habit->iterations > 0 || r.iterations > WH_MOST_UNWATCHED) return;
  if (r.iterations < WH_MOST_UNWATCHED)
    habit->fall[r.iterations - 1] = earlier_rz > 0 ? sums[0] / earlier_rz : 0;
  r.last = wh_cg_norms(cg, sums, scale);
  habit->relaxes = !wh_cg_is_within(1, task, &r) && wh_cg_ends_by_relaxing(cg, task, sums, &r);
  if (wh_cg_is_within(1, task, &r)) habit->iterations = r.iterations;
}
