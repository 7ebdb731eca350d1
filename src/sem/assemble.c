#include "sem/assemble.h"

#include "mesh/frames.h"
#include "sem/halo.h"
#include "sem/vector.h"
#include "sem/vector.sweeps.h"
#include <string.h>

static void scatter_element(const wh_space *space, int32_t e, wh_element_values *values, double *split) {
  const int nq = space->reference.nq, nodes = nq * nq * nq;
  const wh_part *parts = space->numbering.write + 27 * (size_t)e;
  double mine[3 * WH_MAX_NODES];
  values(space, e, mine);
  for (int k = 0, node = 0; k < wh_layers(space->mesh, nq); k++)
    for (int j = 0; j < nq; j++)
      for (int i = 0; i < nq; i++, node++)
        for (int f = 0; f < 3; f++)
          split[f * space->on_nodes.split_stride + wh_node_at(parts, nq, i, j, k)] = mine[f * nodes + node];
}

whorl_status wh_fill_split(const wh_space *space, wh_element_values *values, double *split) {
  const size_t length = 3 * space->on_nodes.split_stride;
  wh_pool pool = {.ctx = space->pool.ctx};
  double *host = wh_pool_host(&pool, length, sizeof *host, "split vector");
  if (!host) return pool.status;
#pragma omp parallel for schedule(static, WH_GROUP)
  for (int32_t e = 0; e < space->mesh->count; e++) scatter_element(space, e, values, host);
  const whorl_status st = whorl_copy(pool.ctx, split, host, length * sizeof *host);
  wh_pool_free(&pool);
  return st;
}

void wh_collapse(const wh_space *space, int fields) {
  const wh_collapse_args collapse = {.on = space->on_nodes, .fields = fields, .y = space->split};
  wh_complete_halo(space, space->type, fields);
  WH_SWEEP(space, space->type, collapse, collapse);
}

whorl_status wh_mean_of_elements(const wh_space *space, wh_element_values *values, wh_real *mean) {
  wh_pool pool = {.ctx = space->pool.ctx};
  const wh_space wide = wh_in_fp64(space, &pool);
  wh_real *sum = wide.split, *copies = wh_from(&wide, sum, space->on_nodes.split_stride);
  whorl_status st;
  WH_TRY(wh_agree(pool.ctx, pool.status ? pool.status : wh_fill_split(space, values, wide.split)));
  wh_collapse(&wide, 2);
  wh_invert(&wide, copies, copies);
  wh_affine_set(&wide, (wh_affine_args){.c = {1}, .x = {sum}, .weight = copies, .y = sum});
  wh_convert(space, 1, WHORL_FLOAT64, sum, space->type, mean);
  st = wh_agree(pool.ctx, whorl_stream_synchronize(space->stream));
done:
  wh_pool_free(&pool);
  return st;
}

void wh_take_from_owners(const wh_space *space) {
  const size_t owned = space->numbering.nodes.owned;
  wh_stream_note(space->stream,
                 whorl_memset_async(space->stream, wh_from(space, space->split, owned), 0,
                                    (space->on_nodes.split_stride - owned) * wh_type_size(space->type)));
  wh_collapse(space, 1);
}

/* Adds what the factors at one node give to the diagonal of D^T G D, along the three lines through it. */
static void add_to_diagonal(const wh_reference *reference, int axes, int node, const double *factors,
                            double *diagonal) {
  const int nq = reference->nq, step[3] = {1, nq, nq * nq};
  double own[3] = {0};
  if (axes == 2) diagonal[node] += factors[2];
  for (int a = 0; a < axes; a++) {
    const int index = node / step[a] % nq;
    const double *d = reference->derivative + index * nq;
    for (int m = 0; m < nq; m++) diagonal[node + (m - index) * step[a]] += factors[a] * d[m] * d[m];
    own[a] = d[index];
  }
  diagonal[node] +=
      2 * (factors[3] * own[0] * own[1] + factors[4] * own[0] * own[2] + factors[5] * own[1] * own[2]);
}

void wh_mass_and_diagonal(const wh_space *space, int32_t element, double *values) {
  const wh_reference *reference = &space->reference;
  const int nq = reference->nq, nodes = nq * nq * nq;
  wh_metrics metrics[WH_MAX_NODES];
  wh_element_metrics(space->mesh, element, reference, metrics);
  for (int n = 0; n < 3 * nodes; n++) values[n] = 0;
  for (int node = 0; node < nq * nq * wh_layers(space->mesh, nq); node++) {
    double factors[WH_FACTORS];
    wh_node_factors(space->mesh, reference, metrics, node, factors);
    values[node] = factors[WH_FACTORS - 1];
    add_to_diagonal(reference, 3 - space->mesh->is_plane, node, factors, values + nodes);
  }
}

/* The area, the mass for norms, and the mass over the square of the radius. */
static void plane_weights(const wh_space *space, int32_t element, double *values) {
  const wh_reference *reference = &space->reference;
  const int nq = reference->nq, nodes = nq * nq * nq;
  wh_metrics slab[WH_MAX_NODES], ring[WH_MAX_NODES];
  wh_slab_metrics(space->mesh, element, reference, slab);
  wh_element_metrics(space->mesh, element, reference, ring);
  double least = INFINITY;
  for (int n = 0; n < nq * nq; n++) {
    const double w = reference->weight[n % nq] * reference->weight[n / nq],
                 across = M_PI * ring[n].cofactor[2][2];
    values[n] = w * fabs(slab[n].cofactor[2][2]);
    values[nodes + n] = 2 * w * ring[n].jacobian;
    values[2 * nodes + n] = 2 * w * across * across / ring[n].jacobian;
    if (across != 0) least = fmin(least, values[nodes + n]);
  }
  for (int n = 0; n < nq * nq; n++) values[nodes + n] = fmax(values[nodes + n], least);
}

static whorl_status weigh_plane(wh_space *space, const wh_space *wide) {
  const double *split = wide->split;
  const size_t stride = space->on_nodes.split_stride;
  WH_CHECK(wh_agree(space->pool.ctx, wh_fill_split(space, plane_weights, wide->split)));
  wh_collapse(wide, 3);
  wh_total(wide, wide->split, space->sums + 1);
  if (!wh_is_axisymmetric(space->mesh)) return WHORL_OK;
  space->norm_mass = wh_new_vector(space, &space->pool, WHORL_FLOAT32, 1, "mass matrix");
  space->hoop = wh_new_vector(space, &space->pool, space->type, 1, "mass matrix");
  WH_CHECK(wh_agree(space->pool.ctx, space->pool.status));
  wh_convert(space, 1, WHORL_FLOAT64, split + stride, WHORL_FLOAT32, space->norm_mass);
  wh_convert(space, 1, WHORL_FLOAT64, split + 2 * stride, space->type, space->hoop);
  return WHORL_OK;
}

whorl_status wh_assemble_diagonals(wh_space *space) {
  wh_pool pool = {.ctx = space->pool.ctx};
  const wh_space wide = wh_in_fp64(space, &pool);
  const double *split = wide.split;
  space->mass = wh_new_vector(space, &space->pool, space->type, 1, "mass matrix");
  space->mass32 = wh_is_single(space) ? (float *)space->mass
                                      : wh_new_vector(space, &space->pool, WHORL_FLOAT32, 1, "mass matrix");
  space->stiffness_diagonal =
      wh_new_vector(space, &space->pool, WHORL_FLOAT32, 1, "diagonal of the stiffness matrix");
  whorl_status st;
  WH_TRY(wh_agree(pool.ctx, pool.status ? pool.status : space->pool.status));
  WH_TRY(wh_agree(pool.ctx, wh_fill_split(space, wh_mass_and_diagonal, wide.split)));
  wh_collapse(&wide, 2);
  wh_convert(space, 1, WHORL_FLOAT64, split, space->type, space->mass);
  wh_convert(space, 1, WHORL_FLOAT64, split, WHORL_FLOAT32, space->mass32);
  wh_convert(space, 1, WHORL_FLOAT64, split + space->on_nodes.split_stride, WHORL_FLOAT32,
             space->stiffness_diagonal);
  space->norm_mass = space->mass32;
  if (space->mesh->is_plane) WH_TRY(weigh_plane(space, &wide));
  wh_total(space, space->mass, space->sums);
  wh_allreduce(space->stream, space->sums, 2, WHORL_OP_ADD);
  WH_TRY(wh_agree(pool.ctx, wh_read_sums(space, 2)));
  space->volume = space->host_sums[0];
  space->area = space->host_sums[1];
  space->usual_spacing = wh_cell_size(space, (double)space->numbering.global_count);
  space->usual_length = space->mesh->is_plane ? space->volume / space->area : space->usual_spacing;
done:
  wh_pool_free(&pool);
  return st;
}

whorl_status wh_combine_listed(const wh_space *space, whorl_op op, double *values) {
  if (!space->halo) return WHORL_OK;
  const int32_t count = space->count - space->numbering.nodes.halo_start;
  double *shared = values + space->listed - count;
  wh_pool pool = {.ctx = space->pool.ctx};
  const whorl_gs_data data = {.size = sizeof data,
                              .values = wh_pool_upload(&pool, shared, count, sizeof *shared, "halo values"),
                              .op = op};
  whorl_status st;
  WH_TRY(wh_agree(pool.ctx, pool.status));
  wh_stream_note(space->stream, whorl_gs_apply(space->halo, space->stream, &data));
  wh_stream_note(space->stream, whorl_copy_async(space->stream, shared, data.values, count * sizeof *shared));
  st = wh_agree(pool.ctx, whorl_stream_synchronize(space->stream));
done:
  wh_pool_free(&pool);
  return st;
}

int32_t wh_listed_at(const wh_space *space, int32_t element, int face, int p) {
  const int nq = space->reference.nq;
  return wh_node_of(&space->numbering, element, wh_face_node(nq, face, p, (int[3]){0})) -
         space->numbering.nodes.list_start;
}

void wh_bring_face_home(const wh_space *space, int32_t element, int face, int p, double vector[3]) {
  const int nq = space->reference.nq;
  wh_bring_home(wh_frame_at(space->mesh, element, nq, wh_face_node(nq, face, p, (int[3]){0})), vector);
}

whorl_status wh_largest_on_zones(const wh_space *space, const double *of_zone, double *values) {
  const int nq = space->reference.nq;
  for (int32_t n = 0; n < space->listed; n++) values[n] = 0;
  for (int32_t e = 0; e < space->mesh->count; e++)
    for (int face = 0; face < 6; face++) {
      const int32_t zone = space->mesh->element[e].zone[face];
      for (int p = 0; zone != WH_NO_ZONE && p < nq * nq; p++) {
        double *value = values + wh_listed_at(space, e, face, p);
        if (of_zone[zone] > *value) *value = of_zone[zone];
      }
    }
  return wh_combine_listed(space, WHORL_OP_MAX, values);
}

/* Narrower values are widened in place, from the last on. */
whorl_status wh_download(const wh_space *space, const wh_real *values, size_t count, double *host) {
  WH_CHECK(whorl_copy(space->pool.ctx, host, values, count * wh_type_size(space->type)));
  for (size_t i = count; wh_is_single(space) && i-- > 0;) {
    float value;
    memcpy(&value, (const char *)host + i * sizeof value, sizeof value);
    host[i] = value;
  }
  return WHORL_OK;
}

whorl_status wh_read_elementwise(const wh_space *space, const wh_real *vector, double offset,
                                 double *values) {
  const int nq = space->reference.nq;
  wh_pool pool = {.ctx = space->pool.ctx};
  double *host = wh_pool_host(&pool, space->count, sizeof *host, "field");
  whorl_status st;
  WH_TRY(pool.status);
  WH_TRY(wh_download(space, vector, space->count, host));
#pragma omp parallel for
  for (int32_t e = 0; e < space->mesh->count; e++) {
    double *to = values + (size_t)e * nq * nq * nq;
    for (int k = 0; k < nq; k++)
      for (int j = 0; j < nq; j++)
        for (int i = 0; i < nq; i++)
          *to++ = host[wh_node_at(space->numbering.read + 27 * (size_t)e, nq, i, j, k)] + offset;
  }
done:
  wh_pool_free(&pool);
  return st;
}

whorl_status wh_read_component(const wh_space *space, const wh_real *vector, int component, double *values) {
  WH_CHECK(wh_read_elementwise(space, wh_field_of(space, vector, component), -0.0, values));
  if (space->ghosts.count == 0) return WHORL_OK;
  const int nq = space->reference.nq;
  const size_t nodes = (size_t)nq * nq * nq;
  wh_pool pool = {.ctx = space->pool.ctx};
  double *host = wh_pool_host(&pool, 3 * space->stride, sizeof *host, "field");
  const whorl_status st = host ? wh_download(space, vector, 3 * space->stride, host) : pool.status;
  for (int32_t e = 0; st == WHORL_OK && e < space->mesh->count; e++)
    for (int n = 0; n < (int)nodes; n++) {
      const wh_seam_frame *frame = wh_frame_at(space->mesh, e, nq, n);
      if (!wh_is_away(frame)) continue;
      const double *row = frame->matrix[component], *home = host + wh_node_of(&space->numbering, e, n);
      values[e * nodes + n] = 0;
      for (int c = 0; c < 3; c++)
        if (row[c] != 0) values[e * nodes + n] += row[c] * home[c * space->stride];
    }
  wh_pool_free(&pool);
  return st;
}

/* A rank may lack the home of a node that it has. */
static whorl_status write_homes(const wh_space *space, const double *values, wh_real *vector) {
  const int nq = space->reference.nq;
  wh_pool pool = {.ctx = space->pool.ctx};
  double *host = wh_pool_host(&pool, space->count, sizeof *host, "field");
  whorl_status st;
  WH_TRY(wh_agree(pool.ctx, pool.status));
  for (int32_t n = 0; n < space->count; n++) host[n] = -INFINITY;
  for (int32_t e = 0; e < space->mesh->count; e++)
    for (int n = 0; n < nq * nq * nq; n++, values++)
      if (!wh_is_away(wh_frame_at(space->mesh, e, nq, n)))
        host[wh_node_of(&space->numbering, e, n)] = *values;
  WH_TRY(wh_combine_listed(space, WHORL_OP_MAX, host + space->numbering.nodes.list_start));
  void *typed = wh_pool_host(&pool, space->count, wh_type_size(space->type), "field");
  WH_TRY(pool.status);
  for (int32_t n = 0; n < space->count; n++) wh_set_value(space->type, typed, n, host[n]);
  st = whorl_copy(pool.ctx, vector, typed, space->count * wh_type_size(space->type));
done:
  wh_pool_free(&pool);
  return st;
}

whorl_status wh_write_elementwise(const wh_space *space, const double *values, wh_real *vector) {
  if (wh_has_frames(space->mesh)) return write_homes(space, values, vector);
  const int nq = space->reference.nq;
  wh_pool pool = {.ctx = space->pool.ctx};
  void *host = wh_pool_host(&pool, space->count, wh_type_size(space->type), "field");
  if (!host) return pool.status;
  for (int32_t e = 0; e < space->mesh->count; e++)
    for (int k = 0; k < nq; k++)
      for (int j = 0; j < nq; j++)
        for (int i = 0; i < nq; i++)
          wh_set_value(space->type, host, wh_node_at(space->numbering.read + 27 * (size_t)e, nq, i, j, k),
                       *values++);
  const whorl_status st = whorl_copy(pool.ctx, vector, host, space->count * wh_type_size(space->type));
  wh_pool_free(&pool);
  return st;
}
