/* The two halves of the gradient jump penalty, which lie either side of a sum over the sides of each face.
 * Values on faces are as in sem/sides.h.
 *
 * Behind a face across r, an element is 2 / |grad r| deep, and the face's h^2 is a *share* of the square of
 * that. With w the weight of a point in the face's rule, kappa h^2 |u . n| [ds/dn] dphi/dn dA is then
 *   (4 kappa share w |u . grad r| / |grad r|^2) [J grad r . grad s] (grad r . grad phi / |grad r|^2).
 * The first bracket is a point's *weight*, and the second the jump of its *slope*.
 *
 * Round an axis the factor 2 pi r is applied at the nodes, as for advection. */
#ifndef WH_PHYSICS_SOURCES_JUMP_PENALTY_ELEMENTS_H
#define WH_PHYSICS_SOURCES_JUMP_PENALTY_ELEMENTS_H

#include "backend/elements.h"

/* Sets the weights, and the outward slopes of u. */
typedef struct {
  wh_elements on;
  int fields;
  double kappa;
  const wh_real *velocity, *u;
  const float *shares; /* zero on the boundary */
  size_t face_stride;
  wh_real *slopes, *weights;
} wh_face_slopes_args;

/* Takes the penalty from each element's own copies in the split vector y. */
typedef struct {
  wh_elements on;
  int fields;
  const wh_real *jumps, *weights;
  size_t face_stride;
  wh_real *y;
} wh_jump_penalty_args;

/* For the profile: the points on faces for each node. */
static inline double wh_face_share(const wh_elements *on) {
  const double ratio = on->nq / (on->nq - 1.0);
  return (on->is_plane ? 4 : 6 * ratio) * ratio / (on->nq - 1);
}

#ifdef WH_BITS
#include "backend/slopes.h"
#include "sem/girth.h"

WH_SIZES int face_points(int nq) { return 2 * WH_DIM * nq * wh_depth(nq); }

WH_BODY int face_point(int nq, int face, int p, int q) { return (face * wh_depth(nq) + q) * nq + p; }

WH_BODY bool is_end(int nq, int index) { return index == 0 || index == nq - 1; }

WH_BODY bool is_on_face(int nq, int i, int j, int k) {
  return is_end(nq, i) || is_end(nq, j) || (WH_DIM == 3 && is_end(nq, k));
}

WH_BODY wh_lanes dot_in_mesh(const wh_lanes *a, const wh_lanes *b) {
  return WH_DIM == 3 ? wh_dot(a, b) : a[0] * b[0] + a[1] * b[1];
}

/* grad r, out of the face that a node at this index along r lies on. Returns the node's point there. */
WH_BODY int outward(int nq, const wh_metric *metric, wh_lanes inverse, int axis, const int index[3],
                    wh_lanes across[3]) {
  const bool is_high = index[axis] != 0;
  WH_UNROLL_FIXED
  for (int x = 0; x < 3; x++)
    across[x] = x < WH_DIM ? metric->cofactor[axis][x] * (is_high ? inverse : -inverse) : wh_splat(0);
  return face_point(nq, 2 * axis + is_high, index[axis == 0], index[axis == 2 ? 1 : 2]);
}

/* Sets the points at a column's nodes: to weights from the velocity, or to slopes from a gradient. */
WH_BODY void face_column(int kind, wh_team t, int nq, const wh_real *basis, const wh_face_slopes_args *a,
                         int i, int j, bool weighs, wh_lanes *columns, wh_lanes *faces) {
  const wh_shape shape = wh_metric_shape(kind, t, nq, basis, &a->on, i, j);
  const wh_real scale = (wh_real)(2 * a->kappa * nq * (nq - 1)); /* 4 kappa over the weight of an end */
  WH_UNROLL
  for (int k = 0; k < wh_depth(nq); k++) {
    if (!is_on_face(nq, i, j, k)) continue;
    const int index[3] = {i, j, k};
    const wh_metric metric = wh_metric_at(&shape, k);
    const wh_lanes inverse = wh_reciprocal(metric.jacobian);
    wh_lanes slopes[3], vector[3], across[3];
    if (!weighs) wh_slopes_at(wh_pair_at(t.tiles, 0, nq, i, j), wh_column(columns, 0, nq, i, j), k, slopes);
    WH_UNROLL_FIXED
    for (int x = 0; x < WH_DIM; x++) {
      vector[x] = weighs ? wh_column(columns, x, nq, i, j)[k] : wh_physical(&metric, slopes, x);
      if (!weighs && WH_DIM == 2 && a->on.turn != 0)
        vector[x] *= wh_reciprocal(wh_girth_at(t, nq, &a->on, i, j));
    }
    WH_UNROLL_FIXED
    for (int axis = 0; axis < WH_DIM; axis++) {
      if (!is_end(nq, index[axis])) continue;
      const int point = outward(nq, &metric, inverse, axis, index, across);
      const wh_lanes part = dot_in_mesh(across, vector);
      faces[point] =
          weighs ? scale * wh_weight_at(&shape, k) * wh_abs(part) * wh_reciprocal(dot_in_mesh(across, across))
                 : part;
    }
  }
}

/* Times the factors, unless those are NULL. */
WH_BODY void write_faces(wh_team t, int nq, wh_lanes *faces, const float *factors, wh_real *to) {
  wh_sync();
  WH_EACH_LANE (t, lane, e) {
    const size_t first = (size_t)e * face_points(nq);
    if (t.element + lane < t.end)
      WH_EACH_LINE (t, p, q, nq, wh_depth(nq)) {
        WH_UNROLL_FIXED
        for (int face = 0; face < 2 * WH_DIM; face++) {
          const int at = face_point(nq, face, p, q);
          to[first + at] = *wh_lane(faces + at, lane) * (factors ? wh_fetch(factors + first + at) : 1);
        }
      }
  }
}

WH_SIZES wh_needs face_slopes_needs(int nq, int m) {
  (void)m;
  const wh_needs needs = {nq, 2 * wh_tile_size(nq, nq) + face_points(nq), WH_BITS == 32 ? 80 : 128};
  return needs;
}

WH_BODY void face_slopes_body(wh_team t, int nq, int m, const wh_real *basis, const wh_face_slopes_args *a) {
  (void)m;
  wh_lanes *faces = t.tiles + 2 * wh_tile_size(nq, nq);
  WH_COLUMNS(t, columns, 3, nq);
  WH_UNROLL_FIXED
  for (int c = 0; c < WH_DIM; c++) wh_gather(t, nq, a->on.read, a->velocity + c * a->on.stride, columns, c);
  WH_EACH_LINE (t, i, j, nq, nq) WH_BY_CLASS(t, face_column, t, nq, basis, a, i, j, true, columns, faces);
  write_faces(t, nq, faces, a->shares, a->weights);
  WH_LOOP
  for (int f = 0; f < a->fields; f++) {
    wh_gather(t, nq, a->on.read, a->u + f * a->on.stride, columns, 0);
    wh_gradient(t, nq, basis, 1, columns, columns, t.tiles);
    WH_EACH_LINE (t, i, j, nq, nq) WH_BY_CLASS(t, face_column, t, nq, basis, a, i, j, false, columns, faces);
    write_faces(t, nq, faces, NULL, a->slopes + f * a->face_stride);
  }
}

WH_BODY void read_products(wh_team t, int nq, const wh_real *weights, const wh_real *jumps, wh_lanes *faces) {
  WH_EACH_LANE (t, lane, e) {
    const size_t first = (size_t)e * face_points(nq);
    WH_EACH_LINE (t, p, q, nq, wh_depth(nq)) {
      WH_UNROLL_FIXED
      for (int face = 0; face < 2 * WH_DIM; face++) {
        const int at = face_point(nq, face, p, q);
        *wh_lane(faces + at, lane) = wh_fetch(weights + first + at) * wh_fetch(jumps + first + at);
      }
    }
  }
}

/* From the products at a column's points, sets what multiplies the slopes of a test function. */
WH_BODY void test_column(int kind, wh_team t, int nq, const wh_real *basis, const wh_elements *on, int i,
                         int j, const wh_lanes *faces, wh_lanes *column) {
  const wh_shape shape = wh_metric_shape(kind, t, nq, basis, on, i, j);
  WH_UNROLL
  for (int k = 0; k < wh_depth(nq); k++) {
    wh_lanes slopes[3] = {wh_splat(0), wh_splat(0), wh_splat(0)};
    if (is_on_face(nq, i, j, k)) {
      const int index[3] = {i, j, k};
      const wh_metric metric = wh_metric_at(&shape, k);
      const wh_lanes inverse = wh_reciprocal(metric.jacobian);
      WH_UNROLL_FIXED
      for (int axis = 0; axis < WH_DIM; axis++) {
        if (!is_end(nq, index[axis])) continue;
        wh_lanes across[3];
        const wh_lanes product = faces[outward(nq, &metric, inverse, axis, index, across)];
        const wh_lanes over = wh_reciprocal(dot_in_mesh(across, across));
        WH_UNROLL_FIXED
        for (int b = 0; b < WH_DIM; b++)
          slopes[b] += product * (wh_flux(&metric, b, across) * inverse * over);
      }
    }
    wh_set_slopes(wh_pair_at(t.tiles, 0, nq, i, j), column, k, slopes);
  }
}

WH_SIZES wh_needs jump_penalty_needs(int nq, int m) { return face_slopes_needs(nq, m); }

/* A place in y is read once, by the one thread that then writes it. */
WH_BODY void jump_penalty_body(wh_team t, int nq, int m, const wh_real *basis,
                               const wh_jump_penalty_args *a) {
  (void)m;
  wh_lanes *faces = t.tiles + 2 * wh_tile_size(nq, nq);
  WH_COLUMNS(t, columns, 2, nq);
  WH_LOOP
  for (int f = 0; f < a->fields; f++) {
    wh_real *y = a->y + f * a->on.split_stride;
    wh_gather_soon(t, nq, a->on.write, y);
    read_products(t, nq, a->weights, a->jumps + f * a->face_stride, faces);
    wh_sync();
    WH_EACH_LINE (t, i, j, nq, nq)
      WH_BY_CLASS(t, test_column, t, nq, basis, &a->on, i, j, faces, wh_column(columns, 0, nq, i, j));
    wh_gradient_transposed(t, nq, basis, columns, t.tiles);
    wh_gather(t, nq, a->on.write, y, columns, 1);
    WH_EACH_LINE (t, i, j, nq, nq) {
      wh_lanes *term = wh_column(columns, 0, nq, i, j);
      if (WH_DIM == 2 && a->on.turn != 0) *term *= wh_girth_at(t, nq, &a->on, i, j);
      WH_UNROLL
      for (int k = 0; k < wh_depth(nq); k++) wh_column(columns, 1, nq, i, j)[k] -= term[k];
    }
    wh_scatter(t, nq, a->on.write, columns, 1, y);
  }
}

#endif

WH_ELEMENT_KERNEL(face_slopes, wh_face_slopes_args, WH_BOTH, WH_LEVEL_SIZES,
                  .vectors = 3 + (a->u == a->velocity ? 0 : a->fields) +
                             (1 + a->fields + 4 / size) * wh_face_share(&a->on),
                  .per_curved_node = WH_METRICS)
WH_ELEMENT_KERNEL(jump_penalty, wh_jump_penalty_args, WH_BOTH, WH_LEVEL_SIZES,
                  .vectors = (1 + a->fields) * wh_face_share(&a->on), .splits = 2 * a->fields,
                  .per_curved_node = WH_METRICS)

#endif
