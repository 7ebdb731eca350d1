#include "solve/operator.h"

#include "sem/assemble.h"
#include "sem/helmholtz.elements.h"
#include "sem/rotate.h"
#include "solve/diffusion.elements.h"
#include "solve/operator.sweeps.h"
#include <math.h>

/* How far a plane may be from lying along two axes, as a sine, and still fix one field alone. */
static const double alignment = 1e-6;

/* A bit for each field that a rule fixes, and COUPLED if it mixes the others. */
enum { ALL_FIELDS = 7, COUPLED = 8 };

static int effect_of(int32_t rule, const double *projectors) {
  if (rule < WH_FIRST_PROJECTOR) return rule == WH_FIXED ? ALL_FIELDS : 0;
  const double *p = projectors + 9 * (size_t)(rule - WH_FIRST_PROJECTOR);
  int effect = fabs(p[1]) + fabs(p[2]) + fabs(p[5]) > alignment ? COUPLED : 0;
  for (int f = 0; f < 3; f++) effect |= (p[4 * f] < alignment) << f;
  return effect;
}

static whorl_status download(const wh_operator *op, wh_pool *pool, int32_t **rule, double **projectors) {
  const size_t listed = op->space->listed;
  size_t count = 0;
  *rule = wh_pool_host(pool, listed, sizeof **rule, "constraint");
  WH_CHECK(pool->status);
  if (op->constraint.rule)
    WH_CHECK(whorl_copy(pool->ctx, *rule, op->constraint.rule, listed * sizeof **rule));
  for (size_t n = 0; n < listed; n++)
    if ((*rule)[n] >= WH_FIRST_PROJECTOR + (int64_t)count) count = (*rule)[n] - WH_FIRST_PROJECTOR + 1;
  *projectors = wh_pool_host(pool, 9 * count, sizeof(double), "constraint");
  WH_CHECK(pool->status);
  return whorl_copy(pool->ctx, *projectors, op->constraint.projector, 9 * count * sizeof(double));
}

/* On a rotated seam solvers take polar components, and only one along the axis stays what it was. */
static int axial_field(const wh_mesh *mesh) {
  return (mesh->axis[0] == 1) + 2 * (mesh->axis[1] == 1) + 4 * (mesh->axis[2] == 1);
}

static void find_fixed_faces(wh_operator *op, const int32_t *rule, const double *projectors) {
  const wh_space *space = op->space;
  int seen = 0;
  for (int32_t f = 0; f < 6 * space->mesh->count; f++) {
    if (space->mesh->element[f / 6].zone[f % 6] == WH_NO_ZONE) continue;
    int everywhere = ALL_FIELDS;
    for (int p = 0; p < space->reference.nq * space->reference.nq; p++) {
      const int effect = effect_of(rule[wh_listed_at(space, f / 6, f % 6, p)], projectors);
      everywhere &= effect;
      seen |= effect & COUPLED;
    }
    if (space->mesh->frames > 0 && everywhere != ALL_FIELDS) everywhere &= axial_field(space->mesh);
    seen |= everywhere;
    for (int field = 0; field < op->fields; field++)
      op->fixed_faces[field][f / 6] |= (everywhere >> field & 1) << f % 6;
  }
  MPI_Allreduce(MPI_IN_PLACE, &seen, 1, MPI_INT, MPI_BOR, space->pool.ctx->comm);
  op->has_fixed_faces = seen & ALL_FIELDS;
  op->couples_fields = seen & COUPLED;
}

whorl_status wh_operator_complete(wh_operator *op, wh_pool *pool) {
  const wh_space *space = op->space;
  wh_pool scratch = {.ctx = pool->ctx};
  for (int f = 0; f < op->fields; f++)
    op->fixed_faces[f] = wh_pool_host(pool, space->mesh->count, 1, "fixed faces");
  op->diagonal = space->stiffness_diagonal;
  op->mass32 = op->extra_mass ? wh_new_vector(space, pool, WHORL_FLOAT32, 1, "mass matrix") : space->mass32;
  if (op->media) op->diagonal = op->media->diagonal, op->mass32 = op->media->mass[WHORL_FLOAT32];
  if (op->media ? op->surface != NULL : wh_operator_varies(op)) {
    op->ratio = wh_new_vector(space, pool, WHORL_FLOAT32, 1, "relative eddy diffusivity");
    op->diagonal = wh_new_vector(space, pool, WHORL_FLOAT32, 1, "diagonal of the stiffness matrix");
  }
  int32_t *rule = NULL;
  double *projectors = NULL;
  const whorl_status st =
      wh_agree(pool->ctx, pool->status ? pool->status : download(op, &scratch, &rule, &projectors));
  if (st == WHORL_OK && rule && projectors) find_fixed_faces(op, rule, projectors);
  wh_pool_free(&scratch);
  return st;
}

bool wh_fields_are_alike(const wh_operator *op, int a, int b) {
  int alike = true;
  for (int32_t e = 0; e < op->space->mesh->count; e++)
    alike &= op->fixed_faces[a][e] == op->fixed_faces[b][e];
  MPI_Allreduce(MPI_IN_PLACE, &alike, 1, MPI_INT, MPI_LAND, op->space->pool.ctx->comm);
  return alike;
}

const wh_real *wh_operator_eddy(const wh_operator *op, const wh_real *spare, double *scale) {
  *scale = op->eddy ? op->eddy_scale : 0;
  return op->eddy ? *op->eddy : spare;
}

static void apply_varying(const wh_operator *op, wh_application to) {
  const wh_space *space = op->space;
  wh_diffusion_args args = {.on = space->on_elements[to.type],
                            .coefficients = to.coefficients,
                            .stiffness = 1,
                            .eddy_scale = 1,
                            .eddy = op->ratio,
                            .x = to.x,
                            .y = space->split,
                            .rows = space->rows[0]};
  if (to.type == WHORL_FLOAT64) args.eddy = wh_operator_eddy(op, space->mass, &args.eddy_scale);
  if (op->media) args.by_element = wh_media_for_kernel(op->media, to.type, &args.eddy, &args.capacity);
  if (op->fields == 3)
    WH_ASSEMBLE_FROM(space, to.type, 3, stress, args, {args.x, 3}, {args.eddy, 1});
  else
    WH_ASSEMBLE(space, to.type, 1, diffusion, args);
}

void wh_operator_apply(const wh_operator *op, wh_application to) {
  const wh_space *space = op->space;
  wh_helmholtz_args args = {.on = space->on_elements[to.type],
                            .fields = op->fields,
                            .coefficients = to.coefficients,
                            .x = to.x,
                            .y = space->split,
                            .rows = space->rows[0]};
  WH_ASSERT(to.coefficients || (op->fields == 1 && !op->surface && !op->extra_mass));
  if (op->full_stress || op->eddy || op->surface || op->media)
    apply_varying(op, to);
  else if (to.coefficients)
    WH_ASSEMBLE_FROM(space, to.type, args.fields, helmholtz, args, {args.x, args.fields});
  else
    WH_ASSEMBLE(space, to.type, 1, laplacian, args);
  wh_reduce_rows(space, to.type, space->rows[0], WHORL_OP_ADD, to.product);
  wh_operator_add_surface(op, to);
  wh_operator_add_hoop(op, to, 1);
  wh_operator_add_mass(op, to, 1);
}

void wh_operator_add_mass(const wh_operator *op, wh_application to, double factor) {
  const wh_space *space = op->space;
  if (!op->extra_mass) return;
  wh_mass_term_args args = {.on = space->on_nodes,
                            .coefficients = to.coefficients,
                            .rest = to.product,
                            .factor = factor,
                            .mass = op->extra_mass,
                            .x = to.x,
                            .y = space->split};
  args.on.variant = (op->fields == 3 ? WH_MASS_OF_THREE : 0) | (wh_is_single(space) ? 0 : WH_MASS_IN_FP64);
  args.on.sums = to.product;
  WH_SWEEP(space, to.type, mass_term, args);
}

void wh_operator_add_hoop(const wh_operator *op, wh_application to, double sign) {
  const wh_space *space = op->space;
  if (!space->hoop || op->fields == 1 || op->full_stress) return;
  wh_hoop_term_args args = {.on = space->on_nodes,
                            .coefficients = to.coefficients,
                            .rest = to.product,
                            .sign = sign,
                            .wavenumber = space->mesh->wavenumber,
                            .hoop = space->hoop,
                            .x = to.x,
                            .y = space->split};
  args.on.variant = wh_is_single(space) ? 0 : WH_HOOP_IN_FP64;
  args.on.sums = to.product;
  WH_SWEEP(space, to.type, hoop_term, args);
}

void wh_operator_add_surface(const wh_operator *op, wh_application to) {
  const wh_space *space = op->space;
  if (!op->surface) return;
  wh_surface_term_args args = {.on = space->on_nodes,
                               .coefficients = to.coefficients,
                               .surface = op->surface,
                               .is_wide = !wh_is_single(space),
                               .rest = to.product,
                               .x = to.x,
                               .y = space->split};
  args.on.first = args.on.nodes.list_start;
  args.on.sums = to.product;
  WH_SWEEP(space, to.type, surface_term, args);
}

/* The diagonal of the full stress is that of A times 4/3, as a mean over the components. */
void wh_operator_renew(const wh_operator *op) {
  const wh_space *space = op->space;
  if (op->media && !op->surface) return;
  wh_varying_diagonal_args args = {.on = space->on_nodes,
                                   .stiffness = op->media ? op->media->diagonal : space->stiffness_diagonal,
                                   .surface = op->surface,
                                   .excess = op->full_stress ? 4.0 / 3 : 1,
                                   .mass = space->mass32,
                                   .extra_mass = op->extra_mass,
                                   .whole_mass = op->mass32,
                                   .ratio = op->ratio,
                                   .diagonal = op->diagonal};
  args.eddy = wh_operator_eddy(op, space->mass, &args.eddy_scale);
  WH_SWEEP(space, space->type, varying_diagonal, args);
}
