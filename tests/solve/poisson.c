#include "poisson.h"

#include <math.h>
#include <string.h>

void poisson_open(poisson *p, wh_mesh *mesh, int nq, unsigned labels) {
  *p = (poisson){.ctx = mesh->ctx, .mesh = mesh, .pool = {.ctx = mesh->ctx}};
  REQUIRE_OK(p->ctx, wh_space_create(mesh, nq, WH_FULL_SPACE, &p->space));
  const wh_space *space = p->space;
  p->fixed = flag_nodes(mesh, &space->numbering, labels, &p->pool);
  p->scratch = wh_new_vector(space, &p->pool, WHORL_FLOAT64, 2, "test");
  int32_t *rule = wh_pool_host(&p->pool, space->listed, sizeof *rule, "test");
  for (int32_t n = 0; n < space->listed; n++)
    rule[n] = p->fixed[space->numbering.nodes.list_start + n] ? WH_FIXED : WH_FREE;
  p->solver = (wh_solver){.op = {.space = space, .fields = 1}, .options.name = "pressure"};
  p->solver.op.constraint.rule = wh_pool_upload(&p->pool, rule, space->listed, sizeof *rule, "test");
  REQUIRE_OK(p->ctx, wh_operator_complete(&p->solver.op, &p->pool));
  REQUIRE_OK(p->ctx, wh_box_detect(mesh, &space->numbering, &p->solver.options.box));
}

void poisson_close(poisson *p) {
  wh_solver_release(&p->solver);
  wh_box_destroy(p->solver.options.box);
  wh_pool_free(&p->pool);
  wh_space_destroy(p->space);
  wh_mesh_destroy(p->mesh);
}

whorl_status poisson_use(poisson *p, wh_method_kind kind, double shift) {
  const wh_method_request request = {.kind = kind,
                                     .op = &p->solver.op,
                                     .box = p->solver.options.box,
                                     .shift = shift,
                                     .is_laplacian = shift == 0,
                                     .most_operations = INFINITY};
  wh_solver_release(&p->solver);
  p->shift = shift;
  WH_CHECK(wh_method_create(&request, &p->solver.method));
  wh_cg_set_operator(p->solver.method->cg, 1, shift);
  return WHORL_OK;
}

static double *new_vector(poisson *p) {
  return wh_pool_host(&p->pool, p->space->count, sizeof(double), "test");
}

double *poisson_noise(poisson *p, uint64_t seed) {
  double *u = new_vector(p);
  for (int32_t i = 0; i < p->space->numbering.nodes.owned; i++)
    u[i] = p->fixed[i] ? 0 : test_random(seed << 48 | (uint64_t)p->ctx->rank << 32 | (uint64_t)i);
  combine_nodes(p->ctx, &p->space->numbering, WHORL_OP_ADD, u);
  return u;
}

double *poisson_multiply(poisson *p, double stiffness, double mass, const double *u) {
  const int nq = p->space->reference.nq;
  double *v = new_vector(p), in[MOST_POINTS], out[MOST_POINTS];
  int32_t place[MOST_POINTS];
  for (int32_t e = 0; e < p->mesh->count; e++) {
    element_places(p->space->numbering.read, e, nq, place);
    for (int n = 0; n < nq * nq * nq; n++) in[n] = u ? u[place[n]] : 1;
    apply_element(p->mesh, e, nq, (double[]){stiffness, mass}, in, out);
    for (int n = 0; n < nq * nq * nq; n++) v[place[n]] += out[n];
  }
  combine_nodes(p->ctx, &p->space->numbering, WHORL_OP_ADD, v);
  return v;
}

double poisson_dot(const poisson *p, const double *a, const double *b) {
  double sum = 0;
  for (int32_t i = 0; i < p->space->numbering.nodes.owned; i++) sum += a[i] * b[i];
  return sum_over_ranks(p->ctx, sum);
}

static double weighted_norm(const poisson *p, const double *r, const double *mass) {
  double sum = 0;
  for (int32_t i = 0; i < p->space->numbering.nodes.owned; i++)
    sum += p->fixed[i] ? 0 : r[i] * r[i] / mass[i];
  return sqrt(sum_over_ranks(p->ctx, sum));
}

int poisson_solve(poisson *p, double floor) {
  const int32_t count = p->space->count;
  const double *mass = poisson_multiply(p, 0, 1, NULL);
  double *b = poisson_noise(p, 1), *x = new_vector(p);
  const bool singular = p->shift == 0 && !p->solver.op.has_fixed_faces;
  const double mean = singular ? poisson_dot(p, b, mass) / p->space->volume : 0;
  for (int32_t i = 0; i < count; i++) b[i] = (b[i] - mean) * mass[i];
  const wh_cg_task task = {.residual.rhs = p->scratch,
                           .solution = wh_field_of(p->space, p->scratch, 1),
                           .reduction = 1e-8,
                           .max_iterations = 2000};
  wh_cg_result result;
  REQUIRE_OK(p->ctx, whorl_copy(p->ctx, p->scratch, b, count * sizeof *b));
  REQUIRE_OK(p->ctx, whorl_copy(p->ctx, task.solution, x, count * sizeof *x));
  REQUIRE_OK(p->ctx, wh_cg_solve(p->solver.method->cg, &task, &result));
  REQUIRE(result.outcome == WH_CG_CONVERGED);
  REQUIRE_OK(p->ctx, whorl_copy(p->ctx, x, task.solution, count * sizeof *x));
  double *r = poisson_multiply(p, 1, p->shift, x), *shared = new_vector(p);
  for (int32_t i = 0; i < count; i++) r[i] -= b[i];
  REQUIRE_NEAR(weighted_norm(p, r, mass) / weighted_norm(p, b, mass), 0, 1e-8 + floor);
  for (int32_t i = 0; i < count; i++) shared[i] = x[i];
  combine_nodes(p->ctx, &p->space->numbering, WHORL_OP_MAX, shared);
  for (int32_t i = 0; i < count; i++) REQUIRE(x[i] == (p->fixed[i] ? 0 : shared[i]));
  return result.iterations;
}
