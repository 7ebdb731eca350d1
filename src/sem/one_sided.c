#include "sem/one_sided.h"

#include "mesh/frames.h"
#include "sem/assemble.h"
#include <math.h>

static const double nudge = 1e-3; /* of the way to the next node, which outlasts coordinates in FP32 */

typedef struct {
  wh_space space; /* first, since wh_element_values gets only that */
  const wh_formula *formula;
} sampling;

static double limit_towards(const wh_formula *formula, const double *xyz, int nodes, int node, int inner) {
  double value[3];
  for (int n = 0; n < (inner == node ? 1 : 3); n++) {
    double at[3];
    for (int x = 0; x < 3; x++)
      at[x] = xyz[x * nodes + node] + n * nudge * (xyz[x * nodes + inner] - xyz[x * nodes + node]);
    value[n] = wh_formula_value(formula, at, 0);
  }
  return inner != node && fabs(value[1] - value[0]) > 10 * fabs(value[2] - value[1]) ? value[1] : value[0];
}

/* A node on a rotated seam has the components of its home, so only that counts. */
static void weigh_sides(const wh_space *space, int32_t element, double *values) {
  const int nq = space->reference.nq, nodes = nq * nq * nq;
  double xyz[3 * WH_MAX_NODES];
  wh_metrics metrics[WH_MAX_NODES];
  wh_mesh_nodes(space->mesh, element, nq, xyz);
  wh_slab_metrics(space->mesh, element, &space->reference, metrics);
  for (int node = 0; node < nq * nq * wh_layers(space->mesh, nq); node++) {
    int inner = node;
    for (int axis = 0, step = 1; axis < 3 - space->mesh->is_plane; axis++, step *= nq)
      inner += step * ((node / step % nq == 0) - (node / step % nq == nq - 1));
    const bool is_away = wh_is_away(wh_frame_at(space->mesh, element, nq, node));
    const double mass = is_away ? 0 : wh_node_weight(&space->reference, node) * metrics[node].jacobian;
    values[node] = mass * limit_towards(((const sampling *)space)->formula, xyz, nodes, node, inner);
    values[nodes + node] = mass;
    values[2 * nodes + node] = 0;
  }
}

whorl_status wh_mean_of_sides(const wh_space *space, const wh_formula *formula, wh_real *values) {
  const sampling s = {*space, formula};
  return wh_mean_of_elements(&s.space, weigh_sides, values);
}
