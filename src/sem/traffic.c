#include "sem/traffic.h"

#include "base/typed.h"
#include <string.h>

/* In values of the kernel's precision. */
typedef struct {
  double vectors, splits;
  double per_curved_node;
} passes;

static passes cg_passes(const char *kernel, const wh_cg_args *a, double in_fp32, double in_fp64) {
  const double fields = a->on.variant & WH_THREE_FIELDS ? 3 : 1;
  const bool jacobi = a->on.variant & WH_JACOBI;
  const double z = a->z64 ? 1 : in_fp32;
  const double residual = in_fp32 + (jacobi                    ? 1
                                     : in_fp64 == 1 && !a->z64 ? fields * in_fp32
                                                               : 0); /* beside r itself */
  if (!strcmp(kernel, "cg_start"))
    return (passes){residual + fields * (in_fp64 + 1 + jacobi), a->split ? fields * in_fp64 : 0, 0};
  if (!strcmp(kernel, "cg_dots")) return (passes){fields * (z + 1 + a->has_p), 0, 0};
  if (!strcmp(kernel, "cg_update")) return (passes){residual + fields * (2 + !jacobi), fields, 0};
  if (!strcmp(kernel, "cg_finish")) return (passes){in_fp32 + fields * (2 * in_fp64 + 1 + a->has_x), 0, 0};
  return (passes){jacobi + fields * ((jacobi ? 1 : z) + 1 + 2 * a->has_p + a->has_x), 0, 0};
}

static double distinct(const void *const x[WH_TERMS]) {
  int count = 1;
  for (int j = 1; j < WH_TERMS; j++) count += x[j] != x[0];
  return count;
}

static passes varying_passes(const wh_space *space, const char *kernel, const void *args) {
  const int nq = space->reference.nq, variant = ((const wh_sweep *)args)->variant;
  if (!strcmp(kernel, "helmholtz")) {
    const int fields = ((const wh_helmholtz_args *)args)->fields;
    return (passes){fields, fields, WH_FACTORS};
  }
  if (!strcmp(kernel, "advect")) {
    const wh_advect_args *a = args;
    const double finer = (double)a->on.basis.m / nq;
    const double tables = a->fluxes.count ? 3 * a->fluxes.count : WH_COFACTORS + (a->new_fluxes ? 3 : 0);
    return (passes){a->fields + (a->carrier && a->carrier != a->u ? 3 : 0), a->fields,
                    a->carrier ? tables * finer * finer * finer : 1};
  }
  if (!strcmp(kernel, "schwarz"))
    return (passes){1 + 6.0 * nq * nq * space->mesh->count / space->count, 1, 0};
  if (!strcmp(kernel, "residual")) return (passes){1 + (variant & WH_HAS_SOURCE), 1, 0};
  if (!strcmp(kernel, "smooth"))
    return (passes){1 + (variant & WH_HAS_X) + !!(variant & WH_HAS_D) + !!((const wh_level_args *)args)->d, 1,
                    0};
  if (!strcmp(kernel, "average")) return (passes){4 + 3 * (variant & WH_HAS_SOURCE), 3, 0};
  if (!strcmp(kernel, "extrapolate")) return (passes){25 + 3 * (variant & WH_SUBSTEPPED), 3, 0};
  if (!strcmp(kernel, "substep"))
    return (passes){variant & WH_LAST_STAGE ? 7 : variant & WH_FIRST_STAGE ? 10 : 13, 3, 0};
  if (!strcmp(kernel, "combine")) {
    const wh_combine_args *a = args;
    return (passes){(1 + distinct(a->x)) * a->on.nodes.count / space->count, 0, 0};
  }
  if (!strcmp(kernel, "extrapolate_one")) return (passes){9 + (variant & WH_SUBSTEPPED), 1, 0};
  if (!strcmp(kernel, "substep_one"))
    return (passes){variant & WH_LAST_STAGE ? 3 : variant & WH_FIRST_STAGE ? 4 : 5, 1, 0};
  if (!strcmp(kernel, "stress")) return (passes){4 + !!((const wh_diffusion_args *)args)->p, 3, WH_METRICS};
  if (!strcmp(kernel, "eddy_source")) return (passes){variant & WH_ADDS ? 7 : 8, 3, 0};
  if (!strcmp(kernel, "affine")) {
    const wh_affine_args *a = args;
    const double share = 1 - (double)a->on.first / space->count;
    return (passes){share * (1 + (variant & WH_ADDS) + !!a->weight + (a->c[0] != 0) + (a->c[1] != 0)), 0, 0};
  }
  if (!strcmp(kernel, "dots")) return (passes){2 + distinct(((const wh_dots_args *)args)->x), 0, 0};
  return (passes){0, 0, 0};
}

static passes passes_of(const wh_space *space, double size, const char *kernel, const void *args) {
  static const struct {
    const char *kernel;
    passes passes;
  } fixed[] = {{"laplacian", {1, 1, WH_FACTORS - 1}},
               {"refine", {0, 1, 0}},
               {"curl", {3, 3, WH_COFACTORS}},
               {"divergence", {4, 1, WH_METRICS}},
               {"momentum", {4, 3, WH_COFACTORS + WH_FACTORS}},
               {"monitor", {3, 0, WH_METRICS}},
               {"diffusion", {2, 1, WH_FACTORS}},
               {"eddy", {3, 1, WH_METRICS}},
               {"strain", {4, 3, WH_METRICS}},
               {"eddy_mean", {2, 1, 0}},
               {"means", {2, 0, 0}},
               {"eddy_diagonal", {4, 0, 0}},
               {"pressure_residual", {1, 1, 0}},
               {"gradient", {1, 3, WH_COFACTORS}},
               {"pressure_update", {6, 0, 0}}};
  for (size_t n = 0; n < sizeof fixed / sizeof *fixed; n++)
    if (!strcmp(kernel, fixed[n].kernel)) return fixed[n].passes;
  if (!strncmp(kernel, "cg_", 3)) return cg_passes(kernel, args, sizeof(float) / size, sizeof(double) / size);
  return varying_passes(space, kernel, args);
}

double wh_traffic(const wh_space *space, whorl_type type, const char *kernel, const void *args) {
  const double size = (double)wh_type_size(type), nq = space->reference.nq;
  const passes p = passes_of(space, size, kernel, args);
  return size * (p.vectors * space->count + p.splits * space->numbering.nodes.split_count +
                 p.per_curved_node * space->typed[type].on.geometry.curved * nq * nq * nq);
}
