#include "flow/spot.h"

#include "flow/parts.h"
#include "mesh/frames.h"
#include "sem/assemble.h"
#include "sem/scratch.h"
#include <math.h>

typedef struct {
  double value;
  int rank;
} ranked_value; /* MPI_DOUBLE_INT */

typedef struct {
  const wh_space *space;
  double *host;  /* three fields */
  double *score; /* [element]: the highest of its nodes, which is infinite for NaN */
  int *node;     /* [element]: where that is */
} search;

static int nodes_of(const wh_space *space) {
  return space->reference.nq * space->reference.nq * space->reference.nq;
}

static double value_at(const search *s, int32_t element, int node, int field) {
  return s->host[field * s->space->stride + wh_node_of(&s->space->numbering, element, node)];
}

static void offer(const search *s, int32_t element, int node, double score) {
  if (isnan(score)) score = INFINITY;
  if (node > 0 && score <= s->score[element]) return;
  s->score[element] = score;
  s->node[element] = node;
}

static whorl_status download(const search *s, const wh_real *vector, int fields) {
  whorl_status st = WHORL_OK;
  for (int f = 0; f < fields && st == WHORL_OK; f++)
    st = wh_download(s->space, wh_field_of(s->space, vector, f), s->space->count,
                     s->host + f * s->space->stride);
  return wh_agree(s->space->pool.ctx, st);
}

static void score_magnitudes(const search *s, int fields) {
#pragma omp parallel for
  for (int32_t e = 0; e < s->space->mesh->count; e++)
    for (int node = 0; node < nodes_of(s->space); node++) {
      double sum = 0;
      for (int field = 0; field < fields; field++) sum += fabs(value_at(s, e, node, field));
      offer(s, e, node, sum);
    }
}

/* As in monitor.elements.h. */
static void score_cfl_rates(const search *s, int32_t element) {
  const wh_reference *reference = &s->space->reference;
  const int nq = reference->nq;
  wh_metrics metrics[WH_MAX_NODES];
  wh_element_metrics(s->space->mesh, element, reference, metrics);
  for (int node = 0; node < nodes_of(s->space); node++) {
    double crossings = 0;
    for (int axis = 0, stride = 1; axis < 3 - s->space->mesh->is_plane; axis++, stride *= nq) {
      const int i = node / stride % nq, before = i - (i > 0), after = i + (i < nq - 1);
      double speed = 0;
      wh_bring_home(wh_frame_at(s->space->mesh, element, nq, node), metrics[node].cofactor[axis]);
      for (int x = 0; x < 3; x++) speed += metrics[node].cofactor[axis][x] * value_at(s, element, node, x);
      crossings += fabs(speed) * (after - before) / (reference->node[after] - reference->node[before]);
    }
    offer(s, element, node, crossings / metrics[node].jacobian);
  }
}

/* Collective. Puts the best node of all ranks into the spot, and returns its score. */
static double choose(const search *s, wh_spot *spot) {
  const wh_mesh *mesh = s->space->mesh;
  int32_t best = 0;
  for (int32_t e = 1; e < mesh->count; e++)
    if (s->score[e] > s->score[best]) best = e;
  ranked_value highest = {mesh->count > 0 ? s->score[best] : -1, mesh->ctx->rank};
  MPI_Allreduce(MPI_IN_PLACE, &highest, 1, MPI_DOUBLE_INT, MPI_MAXLOC, mesh->ctx->comm);
  if (highest.rank == mesh->ctx->rank) {
    double xyz[3 * WH_MAX_NODES];
    wh_mesh_nodes(mesh, best, s->space->reference.nq, xyz);
    spot->element = mesh->element[best].id;
    for (int x = 0; x < 3; x++) spot->position[x] = xyz[x * nodes_of(s->space) + s->node[best]];
  }
  MPI_Bcast(spot, sizeof *spot, MPI_BYTE, highest.rank, mesh->ctx->comm);
  return highest.value;
}

/* Collective. Looks in the host's fields, unless such a value has been found. */
static void look_for_non_finite(const search *s, int fields, wh_spot *spot) {
  if (spot->is_given) return;
  score_magnitudes(s, fields);
  spot->is_given = isinf(choose(s, spot));
}

/* Collective. Leaves the Dirichlet velocities in the host's fields, and zeros at all other nodes. */
static whorl_status download_dirichlet_velocity(const search *s, const wh_boundaries *b, wh_pool *pool) {
  const size_t listed = s->space->listed, stride = s->space->stride;
  wh_boundary_node *nodes;
  double *values;
  WH_CHECK(wh_boundaries_download(b, pool, &nodes, &values));
  for (size_t i = 0; i < 3 * stride; i++) s->host[i] = 0;
  for (size_t n = 0; n < listed; n++)
    for (int c = 0; c < 3 && nodes[n].slot >= 0; c++)
      s->host[c * stride + s->space->numbering.nodes.list_start + n] =
          values[c * b->args.slots + nodes[n].slot];
  return WHORL_OK;
}

/* A solve spreads NaN everywhere, so this looks at what went into the solves. `terms` is three fields. */
static whorl_status find_given(const search *s, const wh_flow *flow, const wh_equation *eq, double time,
                               wh_real *terms, wh_pool *pool, wh_spot *spot) {
  const int fields = eq->u->components;
  wh_zero_vector(s->space, 1, terms);
  wh_patches_set(fields == 1 ? &eq->conditions.dirichlet : &flow->pressure.dirichlet, time, 1, terms);
  WH_CHECK(download(s, terms, 1));
  look_for_non_finite(s, 1, spot);
  if (fields > 1 && flow->boundaries.exists) {
    WH_CHECK(download_dirichlet_velocity(s, &flow->boundaries, pool));
    look_for_non_finite(s, 3, spot);
  }
  wh_equation_terms(eq, time, terms);
  WH_CHECK(download(s, terms, fields));
  look_for_non_finite(s, fields, spot);
  return WHORL_OK;
}

static whorl_status find_extreme(const search *s, const wh_flow *flow, wh_flow_field field, bool is_finite,
                                 wh_spot *spot) {
  const wh_variable *v = field == WH_FIELD_P ? NULL : wh_variable_of(flow, field);
  const wh_real *values = !v          ? wh_cg_residual(flow->pressure.solver.method->cg)
                          : is_finite ? wh_newest(v)
                                      : wh_at_start(v);
  WH_CHECK(download(s, values, v ? v->components : 1));
  if (field < WH_FIELD_P) {
#pragma omp parallel for
    for (int32_t e = 0; e < s->space->mesh->count; e++) score_cfl_rates(s, e);
  } else {
    score_magnitudes(s, 1);
  }
  choose(s, spot);
  return WHORL_OK;
}

/* To the nearest node of the face. */
static double distance_to_face(const wh_space *space, int32_t element, int face, const double position[3]) {
  const int nq = space->reference.nq;
  double xyz[3 * WH_MAX_NODES], least = INFINITY;
  wh_mesh_nodes(space->mesh, element, nq, xyz);
  for (int p = 0; p < nq * nq; p++) {
    int index[3];
    const int node = wh_face_node(nq, face, p, index);
    double squares = 0;
    for (int x = 0; x < 3; x++) squares += pow(xyz[x * nodes_of(space) + node] - position[x], 2);
    least = fmin(least, squares);
  }
  return sqrt(least);
}

/* Collective. */
static void find_nearest_zone(const wh_space *space, wh_spot *spot) {
  const wh_mesh *mesh = space->mesh;
  ranked_value nearest = {INFINITY, WH_NO_ZONE}; /* with a zone in place of the rank */
  for (int32_t e = 0; e < mesh->count; e++)
    for (int face = 0; face < 6; face++) {
      const int32_t zone = mesh->element[e].zone[face];
      const double distance =
          zone == WH_NO_ZONE ? INFINITY : distance_to_face(space, e, face, spot->position);
      if (distance < nearest.value) nearest = (ranked_value){distance, zone};
    }
  MPI_Allreduce(MPI_IN_PLACE, &nearest, 1, MPI_DOUBLE_INT, MPI_MINLOC, mesh->ctx->comm);
  spot->zone = nearest.rank;
  spot->distance = nearest.value;
}

whorl_status wh_flow_find_spot(wh_flow *flow, wh_flow_field field, bool is_finite, double time,
                               wh_spot *spot) {
  const wh_space *space = flow->space;
  wh_pool pool = {.ctx = flow->pool.ctx};
  const search s = {space, wh_pool_host(&pool, 3 * space->stride, sizeof *s.host, "fields to search"),
                    wh_pool_host(&pool, space->mesh->count, sizeof *s.score, "scores of elements"),
                    wh_pool_host(&pool, space->mesh->count, sizeof *s.node, "best nodes of elements")};
  const wh_equation *eq = field >= WH_FIRST_SCALAR ? &flow->scalar[field - WH_FIRST_SCALAR] : flow->velocity;
  wh_real *terms = wh_borrow(space, 3);
  *spot = (wh_spot){0};
  whorl_status st;
  WH_TRY(wh_agree(pool.ctx, pool.status));
  WH_TRY(wh_flow_show_mesh(flow));
  if (!is_finite) WH_TRY(find_given(&s, flow, eq, time, terms, &pool, spot));
  if (!spot->is_given) WH_TRY(find_extreme(&s, flow, field, is_finite, spot));
  find_nearest_zone(space, spot);
done:
  wh_return(space, terms);
  wh_pool_free(&pool);
  return st;
}
