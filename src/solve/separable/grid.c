#include "solve/separable/grid.h"

#include "base/round_up.h"

/* The box's length over the least distance of two nodes. The rounding of an FP32 solution leaves a residual
 * that grows with its square. */
static const double most_fineness = 1e5;

bool wh_suits_box_solver(const wh_mesh *mesh, int nq) {
  if (mesh->ctx->ranks > 1 || mesh->product.axes < 3) return false;
  double values = 1, longest = 0, thinnest = INFINITY;
  for (const wh_layering *a = mesh->product.along; a < mesh->product.along + 3; a++) {
    if (wh_line_nodes(a, nq) > WH_MOST_LINE_NODES) return false;
    values *= (double)wh_round_up(wh_line_nodes(a, nq), (size_t)2 * WH_BLOCK_UNIT);
    longest = fmax(longest, a->height[a->layers] - a->height[0]);
    for (int32_t l = 0; l < a->layers; l++) thinnest = fmin(thinnest, a->height[l + 1] - a->height[l]);
  }
  return values <= INT32_MAX && longest <= most_fineness * thinnest * (1 + mesh->lobatto[nq][1]) / 2;
}

static void order_axes(const wh_product *product, int along[3]) {
  double best = -1;
  for (int order = 0; order < 6; order++) {
    const int x = order / 2, y = (x + 1 + order % 2) % 3, z = 3 - x - y;
    const double fit = fabs(product->along[x].normal[0]) + fabs(product->along[y].normal[1]) +
                       fabs(product->along[z].normal[2]);
    if (fit > best) best = fit, along[0] = x, along[1] = y, along[2] = z;
  }
}

whorl_status wh_make_grid(const wh_mesh *mesh, const wh_numbering *numbering, wh_pool *pool,
                          wh_box_grid *out) {
  const int nq = numbering->nq;
  order_axes(&mesh->product, out->along);
  out->node = wh_pool_host(pool, numbering->nodes.count, sizeof *out->node, "nodes of the box");
  for (int d = 0; d < 3; d++) WH_CHECK(wh_measure_line(mesh, out->along[d], nq, pool, &out->axis[d]));
  WH_ASSERT((int64_t)out->axis[0].nodes * out->axis[1].nodes * out->axis[2].nodes == numbering->nodes.count);
  for (int32_t e = 0; e < mesh->count; e++)
    for (int n = 0; n < nq * nq * nq; n++) {
      int32_t at = 0;
      for (int d = 2; d >= 0; d--)
        at = at * out->axis[d].nodes + wh_line_node(&out->axis[d], mesh->element[e].along[out->along[d]], n);
      out->node[at] = wh_node_of(numbering, e, n);
    }
  return WHORL_OK;
}
