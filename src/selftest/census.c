/* Makes sure that no element kernel or sweep escapes the checks: a profile of them must show every one. */
#include "selftest/trial.h"

#include "device/profile.h"
#include "selftest/kernels.h"

typedef struct {
  const char *name;
  whorl_type type;
} kernel;

#define ROW(name, type) {#name, type},
static const kernel kernels[] = {WH_KERNELS(ROW)};
enum { KERNELS = sizeof kernels / sizeof *kernels };

/* The check's own outcome has been reported already. */
static whorl_status count_launches(wh_trial *t, whorl_status (*check)(wh_trial *t), bool *launched,
                                   bool *has_skipped) {
  WH_CHECK(wh_profile_start(t->ctx));
  *has_skipped |= check(t) == WHORL_ERR_UNSUPPORTED;
  for (int k = 0; k < KERNELS; k++)
    launched[k] |= wh_profile_has(t->ctx->profile, kernels[k].name, kernels[k].type);
  wh_profile_end(t->ctx->profile, 0);
  return t->pool.status;
}

whorl_status wh_check_census(wh_trial *t) {
  static whorl_status (*const checks[])(wh_trial *) = {wh_check_materials,        wh_check_elements,
                                                       wh_check_vectors,          wh_check_multigrid_flow,
                                                       wh_check_direct_flow,      wh_check_substepped_flow,
                                                       wh_check_modelled_flow,    wh_check_extruded_flow,
                                                       wh_check_single_flows,     wh_check_axisymmetric_flow,
                                                       wh_check_inflow_kernels,   wh_check_stabilised_flows,
                                                       wh_check_stratified_flows, wh_check_seam,
                                                       wh_check_solids,           wh_check_moving,
                                                       wh_check_immersed,         wh_check_particles,
                                                       wh_check_open_ends};
  bool launched[KERNELS] = {false}, has_skipped = false;
  for (size_t c = 0; c < sizeof checks / sizeof *checks; c++)
    WH_CHECK(count_launches(t, checks[c], launched, &has_skipped));
  for (int k = 0; k < KERNELS; k++)
    if (!launched[k])
      return wh_fail(t->ctx, has_skipped ? WHORL_ERR_UNSUPPORTED : WHORL_ERR_DEVICE,
                     "no check has reached the kernel %s in %s", kernels[k].name,
                     kernels[k].type == WHORL_FLOAT32 ? "FP32" : "FP64");
  return WHORL_OK;
}
