#include "reference.h"

#include "mesh/parts.h"

/* The three lines of nodes through one node, and the row of the derivative matrix along each. */
typedef struct {
  int nq, first[3], stride[3];
  const double *row[3];
} star;

static void gradient(const star *s, const double *u, double slope[3]) {
  for (int a = 0; a < 3; a++) {
    slope[a] = 0;
    for (int m = 0; m < s->nq; m++) slope[a] += s->row[a][m] * u[s->first[a] + m * s->stride[a]];
  }
}

/* Adds the stiffness integral at one point, and returns the Jacobian there. */
static double add_point(const star *s, const double *xyz, double weight, const double *u, double *v) {
  double along[3][3], cofactor[3][3], slope[3], flux[3] = {0};
  for (int c = 0; c < 3; c++) gradient(s, xyz + c * s->nq * s->stride[2], along[c]);
  for (int c = 0; c < 3; c++) wh_cross(along[(c + 1) % 3], along[(c + 2) % 3], cofactor[c]);
  const double jacobian = wh_dot(along[0], cofactor[0]);
  gradient(s, u, slope);
  for (int c = 0; c < 3; c++)
    for (int a = 0; a < 3; a++) flux[a] += cofactor[c][a] * wh_dot(cofactor[c], slope) * weight / jacobian;
  for (int a = 0; a < 3; a++)
    for (int m = 0; m < s->nq; m++) v[s->first[a] + m * s->stride[a]] += s->row[a][m] * flux[a];
  return jacobian;
}

void apply_element(const wh_mesh *mesh, int32_t element, int nq, const double coefficient[2], const double *u,
                   double *v) {
  static double xyz[3 * MOST_POINTS], node[WH_MAX_NQ], weight[WH_MAX_NQ], derivative[WH_MAX_NQ * WH_MAX_NQ];
  static int prepared;
  if (prepared != nq) {
    wh_lobatto_rule(prepared = nq, node, weight);
    wh_derivative_matrix(nq, node, derivative);
  }
  wh_mesh_nodes(mesh, element, nq, xyz);
  for (int p = 0; p < nq * nq * nq; p++) v[p] = 0;
  for (int p = 0; p < nq * nq * nq; p++) {
    star s = {.nq = nq, .stride = {1, nq, nq * nq}};
    double w = 1;
    for (int a = 0; a < 3; a++) {
      const int i = p / s.stride[a] % nq;
      s.first[a] = p - i * s.stride[a];
      s.row[a] = derivative + i * nq;
      w *= weight[i];
    }
    const double jacobian = add_point(&s, xyz, coefficient[0] * w, u, v);
    v[p] += coefficient[1] * w * jacobian * u[p];
  }
}

uint8_t *flag_nodes(const wh_mesh *mesh, const wh_numbering *numbering, unsigned labels, wh_pool *pool) {
  const int nq = numbering->nq, stride[3] = {1, nq, nq * nq};
  double *found = wh_pool_host(pool, numbering->nodes.count, sizeof *found, "test");
  uint8_t *flag = wh_pool_host(pool, numbering->nodes.count, sizeof *flag, "test");
  int32_t place[MOST_POINTS];
  for (int32_t side = 0; side < 6 * mesh->count; side++) {
    const int32_t zone = mesh->element[side / 6].zone[side % 6];
    if (zone == WH_NO_ZONE || !(labels >> (mesh->zone[zone].label + 31) % 32 & 1)) continue;
    element_places(numbering->read, side / 6, nq, place);
    for (int p = 0; p < nq * nq * nq; p++)
      if (p / stride[side % 6 / 2] % nq == side % 2 * (nq - 1)) found[place[p]] = 1;
  }
  combine_nodes(mesh->ctx, numbering, WHORL_OP_MAX, found);
  for (int32_t i = 0; i < numbering->nodes.count; i++) flag[i] = found[i] > 0;
  return flag;
}
