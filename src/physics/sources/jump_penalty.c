/* The gradient jump penalty (Moura, Cassinelli, da Silva, Burman and Sherwin, CMAME 388, 2022).
 *
 * Both sides of a face take one depth h, and the whole normal derivative of the test function. So the term is
 * symmetric, and can only take energy. Without that it feeds thin elements that meet at an angle. */
#include "config/tables.h"
#include "equation/source.h"
#include "mesh/parts.h"
#include "physics/sources/jump_penalty.elements.h"
#include "sem/sides.h"
#include <math.h>

/* Neko takes tau at order 1 alone. */
static const wh_key keys[] = {{"scaling_factor", WH_NUMBER, .preset = "0.8", FROM(0)},
                              {"scaling_exponent", WH_NUMBER, .preset = "4", FROM(0)},
                              {"tau", .role = WH_IGNORED},
                              {0}};

typedef struct {
  double kappa;
  wh_sides sides;
  const float *shares; /* as in wh_face_slopes_args */
  wh_real *values;     /* on faces: the weights, and then each field's slopes */
} penalty;

/* Between equal elements, a bound on the rate at which a jump decays, over the CFL rate and kappa. The node
 * on the face lies in both, and the jumps at their far ends add to it. */
static double decay_per_cfl(int nq) {
  wh_reference reference;
  wh_make_reference(nq, &reference);
  const double *slope = reference.derivative + (nq - 1) * nq;
  double own = 0, far = 0;
  for (int n = 0; n < nq; n++) {
    own += (n == 0 ? 1 : 2) * slope[n] * slope[n] / reference.weight[n];
    far += (n == 0 ? 2 : 1) * slope[n] * slope[nq - 1 - n] / reference.weight[n];
  }
  return 4 * (own + 2 * fabs(far)) * (reference.node[1] - reference.node[0]);
}

static whorl_status read_penalty(const wh_entry *entry, wh_source *source) {
  penalty *own = source->own;
  const int nq = entry->order + 1;
  own->kappa =
      wh_number(entry->json, "scaling_factor") * pow(nq, -wh_number(entry->json, "scaling_exponent"));
  source->decay_per_cfl = own->kappa * decay_per_cfl(nq);
  return WHORL_OK;
}

/* At a point of a face across r: the outward dx/dr, scaled to 1 along the normal, and |grad r|^2 = 4 / h^2.
 */
static void describe_side(const wh_metrics *m, int face, size_t stride, double *to) {
  const int axis = face / 2;
  const double steepness = sqrt(wh_dot(m->cofactor[axis], m->cofactor[axis])) / m->jacobian;
  double along[3];
  wh_cross(m->cofactor[(axis + 1) % 3], m->cofactor[(axis + 2) % 3], along);
  for (int x = 0; x < 3; x++) to[x * stride] = (face % 2 ? 1 : -1) * along[x] / m->jacobian * steepness;
  to[3 * stride] = steepness * steepness;
}

/* From the sums of those over both sides. Where the lines of nodes bend at the face, the jump has a part
 * along it. If that would decay much faster than the CFL number allows for, h is made less. */
static double share_of(const wh_metrics *m, int face, size_t stride, const double *sum) {
  const double bend[3] = {sum[0], sum[stride], sum[2 * stride]}, mean = sum[3 * stride] / 2;
  double along = 0;
  for (int a = 0; a < 3; a++) along += pow(wh_dot(bend, m->cofactor[a]) / m->jacobian, 2);
  return wh_dot(m->cofactor[face / 2], m->cofactor[face / 2]) / (m->jacobian * m->jacobian) /
         (mean + fmax(along - mean / 4, 0));
}

/* Describes each side in `values`, or with `shares` turns their sums into those. */
static void visit_sides(const wh_space *space, const wh_sides *sides, double *values, float *shares) {
  const int nq = space->reference.nq, points = sides->faces * sides->points;
#pragma omp parallel for schedule(static, WH_GROUP)
  for (int32_t e = 0; e < space->mesh->count; e++) {
    wh_metrics metrics[WH_MAX_NODES];
    wh_slab_metrics(space->mesh, e, &space->reference, metrics);
    for (int n = 0; n < points; n++) {
      int index[3] = {0};
      const int face = wh_side_point(space, sides, e, n, index);
      const wh_metrics *m = metrics + (index[2] * nq + index[1]) * nq + index[0];
      const size_t at = (size_t)e * points + n;
      if (!shares)
        describe_side(m, face, sides->stride, values + at);
      else if (space->mesh->element[e].zone[face] == WH_NO_ZONE)
        shares[at] = (float)share_of(m, face, sides->stride, values + at);
    }
  }
}

static whorl_status find_shares(const wh_system *system, penalty *own) {
  const wh_space wide = wh_in_fp64(system->space, NULL);
  const size_t stride = own->sides.stride;
  wh_pool pool = {.ctx = system->pool->ctx};
  double *host = wh_pool_host(&pool, 4 * stride, sizeof *host, "depths of elements");
  float *shares = wh_pool_host(&pool, stride, sizeof *shares, "depths of elements");
  if (host) visit_sides(&wide, &own->sides, host, NULL);
  double *sums = wh_pool_upload(&pool, host, 4 * stride, sizeof *host, "depths of elements");
  whorl_status st;
  WH_TRY(wh_agree(pool.ctx, pool.status));
  wh_sides_add(&wide, &own->sides, 3, sums);
  wh_sides_add(&wide, &own->sides, 1, sums + 3 * stride);
  wh_stream_note(wide.stream, whorl_copy_async(wide.stream, host, sums, 4 * stride * sizeof *host));
  WH_TRY(wh_agree(pool.ctx, whorl_stream_synchronize(wide.stream)));
  visit_sides(&wide, &own->sides, host, shares);
  own->shares = wh_pool_upload(system->pool, shares, stride, sizeof *shares, "depths of elements");
done:
  wh_pool_free(&pool);
  return st;
}

static whorl_status create(wh_active_source *self) {
  const wh_space *space = self->system->space;
  wh_pool *pool = self->system->pool;
  penalty *own = self->own;
  if (space->mesh->frames > 0)
    return wh_fail(
        pool->ctx, WHORL_ERR_UNSUPPORTED,
        "source_terms: gradient_jump_penalty does not work with periodic sides that differ by a rotation; take hpfrt or explicit_filter");
  WH_CHECK(wh_sides_create(space, &own->sides));
  WH_CHECK(find_shares(self->system, own));
  own->values = wh_pool_device(pool, (1 + self->u->components) * own->sides.stride, wh_type_size(space->type),
                               "gradient jumps");
  return wh_agree(pool->ctx, pool->status);
}

static void release(wh_active_source *self) { wh_sides_release(&((penalty *)self->own)->sides); }

static void add_penalty(const wh_active_source *self, const wh_space *space, const wh_real *velocity,
                        const wh_real *u) {
  const penalty *own = self->own;
  const wh_face_slopes_args first = {.on = space->on_elements[space->type],
                                     .fields = self->u->components,
                                     .kappa = own->kappa,
                                     .velocity = velocity,
                                     .u = u,
                                     .shares = own->shares,
                                     .face_stride = own->sides.stride,
                                     .slopes = wh_from(space, own->values, own->sides.stride),
                                     .weights = own->values};
  const wh_jump_penalty_args second = {.on = first.on,
                                       .fields = first.fields,
                                       .jumps = first.slopes,
                                       .weights = first.weights,
                                       .face_stride = first.face_stride,
                                       .y = space->split};
  WH_RUN(space, space->type, face_slopes, first);
  wh_sides_add(space, &own->sides, first.fields, first.slopes);
  wh_mark(space, space->type, "face_sums");
  WH_RUN(space, space->type, jump_penalty, second);
}

const wh_source_type wh_jump_penalty_source = {.key = {"gradient_jump_penalty", .keys = keys},
                                               .size = sizeof(penalty),
                                               .read = read_penalty,
                                               .needs_fixed_mesh = true,
                                               .create = create,
                                               .release = release,
                                               .add_to_advection = add_penalty};
