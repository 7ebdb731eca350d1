#include "sim/resolution/element.h"

#include "mesh/parts.h"
#include "results/spectral_error.h"
#include <math.h>

typedef struct {
  const wh_flow_copy *flow;
  const wh_mesh *mesh;
  const wh_reference *reference;
  int32_t index;
  int nq, nodes; /* the second of all layers */
  double u[3][WH_MAX_NODES], eddy[WH_MAX_NODES];
  double xyz[3 * WH_MAX_NODES]; /* at a boundary, and round an axis */
  wh_metrics metrics[WH_MAX_NODES];
} element;

static void find_strain(const element *e, int node, double s[3][3]) {
  const int nq = e->nq, step[3] = {1, nq, nq * nq}, index[3] = {node % nq, node / nq % nq, node / nq / nq};
  const wh_metrics *m = &e->metrics[node];
  double g[3][3] = {{0}};
  for (int a = 0; a < 3 - e->mesh->is_plane; a++) {
    const double *d = e->reference->derivative + index[a] * nq;
    double slope[3] = {0};
    for (int i = 0, at = node - index[a] * step[a]; i < nq; i++, at += step[a])
      for (int c = 0; c < 3; c++) slope[c] += d[i] * e->u[c][at];
    for (int n = 0; n < 9; n++) g[n / 3][n % 3] += slope[n / 3] * m->cofactor[a][n % 3];
  }
  const double per_jacobian = 1 / m->jacobian;
  if (wh_is_axisymmetric(e->mesh) && !wh_is_on_axis(e->mesh, e->xyz[e->nodes + node])) {
    g[1][2] = -m->jacobian * e->u[2][node] / e->xyz[e->nodes + node];
    g[2][2] = m->jacobian * e->u[1][node] / e->xyz[e->nodes + node];
  }
  for (int n = 0; n < 9; n++) s[n / 3][n % 3] = (g[n / 3][n % 3] + g[n % 3][n / 3]) / 2 * per_jacobian;
}

/* A node of a plane stands for its whole column. */
static double mass_at(const element *e, int node) {
  return wh_node_weight(e->reference, node) * (e->mesh->is_plane ? 2 / e->reference->weight[0] : 1) *
         e->metrics[node].jacobian;
}

static double viscosity_at(const element *e, int node) {
  const wh_flow_copy *flow = e->flow;
  return flow->viscosity ? flow->viscosity[wh_node_of(&flow->space->numbering, e->index, node)]
                         : flow->velocity->diffusivity;
}

static void add_volume(const element *e, double *integral) {
  for (int node = 0; node < e->nq * e->nq * wh_layers(e->mesh, e->nq); node++) {
    double s[3][3], square = 0, cube = 0;
    find_strain(e, node, s);
    for (int i = 0; i < 3; i++) {
      square += wh_dot(s[i], s[i]);
      for (int j = 0; j < 3; j++) cube += s[i][j] * wh_dot(s[i], s[j]);
    }
    const double mass = mass_at(e, node);
    integral[WH_VISCOUS_LOSS] += mass * 2 * viscosity_at(e, node) * square;
    integral[WH_VISCOSITY] += mass * viscosity_at(e, node);
    if (e->flow->eddy) integral[WH_EDDY_LOSS] += mass * 2 * e->eddy[node] * square;
    integral[WH_STRAIN_CUBED] -= mass * cube;
    integral[WH_STRAIN_SIZE] += mass * square * sqrt(square);
    integral[WH_VOLUME] += mass;
  }
}

/* weight u . (u - F u) */
static void add_filter(element *e, double *integral) {
  const int distinct = e->nq * e->nq * wh_layers(e->mesh, e->nq);
  for (int c = 0; c < 3; c++) {
    double *u = e->u[c], filtered[WH_MAX_NODES];
    for (int node = distinct; node < e->nodes; node++) u[node] = u[node - distinct];
    wh_apply_cubed(e->nq, e->nq, e->flow->filter, u, filtered);
    for (int node = 0; node < distinct; node++)
      integral[WH_FILTER_LOSS] +=
          mass_at(e, node) * e->flow->velocity->filter.weight * u[node] * (u[node] - filtered[node]);
  }
}

typedef struct {
  int node, index[3];
  double area, normal[3]; /* out of the fluid */
  double traction[3];     /* viscous, on the fluid, over the density */
} face_point;

static face_point find_face_point(const element *e, int face, int p) {
  face_point at = {0};
  double s[3][3];
  at.node = wh_face_node(e->nq, face, p, at.index);
  wh_face_area(e->reference, e->metrics, face, p, at.normal);
  const double size = sqrt(wh_dot(at.normal, at.normal));
  const double viscosity = viscosity_at(e, at.node) + (e->flow->eddy ? e->eddy[at.node] : 0);
  at.area = size * (e->mesh->is_plane ? 2 / e->reference->weight[0] : 1);
  for (int x = 0; x < 3 && size > 0; x++) at.normal[x] /= size;
  find_strain(e, at.node, s);
  for (int x = 0; x < 3; x++) at.traction[x] = 2 * viscosity * wh_dot(s[x], at.normal);
  return at;
}

/* u . traction - (p + |u|^2 / 2) u . n */
static void add_open_face(const element *e, int face, double *integral) {
  for (int p = 0; p < e->nq * wh_layers(e->mesh, e->nq); p++) {
    const face_point at = find_face_point(e, face, p);
    const double u[3] = {e->u[0][at.node], e->u[1][at.node], e->u[2][at.node]};
    const double pressure = e->flow->p[wh_node_of(&e->flow->space->numbering, e->index, at.node)];
    const double carried = e->flow->velocity->no_advection ? 0 : wh_dot(u, u) / 2;
    const double work = wh_dot(u, at.traction), out = wh_dot(u, at.normal);
    integral[WH_BOUNDARY_GAIN] += at.area * (work - (pressure + carried) * out);
    integral[WH_BOUNDARY_TRAFFIC] += at.area * (fabs(work) + (fabs(pressure) + carried) * fabs(out));
  }
}

/* From node `from` to node `to` of the line along an axis through a point. */
static void find_chord(const element *e, const face_point *at, int axis, int from, int to, double chord[3]) {
  const int step = axis == 0 ? 1 : axis == 1 ? e->nq : e->nq * e->nq;
  const double *line = e->xyz + at->node - at->index[axis] * step;
  for (int x = 0; x < 3; x++) chord[x] = line[x * e->nodes + to * step] - line[x * e->nodes + from * step];
}

/* The mean spacings of a face's two families of lines, projected along `way` and across it. */
static void find_spacings(const element *e, int face, const face_point *at, const double way[3],
                          double spacing[2]) {
  double across[3], along[3], chord[3], square[2] = {0};
  wh_cross(at->normal, way, across);
  wh_cross(across, at->normal, along);
  const double size = wh_dot(across, across);
  for (int n = 0; n < 2 - e->mesh->is_plane && size > 0; n++) {
    find_chord(e, at, wh_other_axis(face / 2, n), 0, e->nq - 1, chord);
    square[0] += e->mesh->is_plane ? wh_dot(chord, chord) : pow(wh_dot(chord, along), 2) / size;
    square[1] += e->mesh->is_plane ? 0 : pow(wh_dot(chord, across), 2) / size;
  }
  for (int n = 0; n < 2; n++) spacing[n] = sqrt(square[n]) / (e->nq - 1);
}

/* The direction of the flow is that of the face's mean friction, which turbulence turns less than a node's.
 */
static void add_wall(const element *e, int face, double *wall) {
  const int points = e->nq * wh_layers(e->mesh, e->nq), on = face % 2 * (e->nq - 1);
  face_point at[WH_MAX_NQ * WH_MAX_NQ];
  double way[3] = {0};
  for (int p = 0; p < points; p++) {
    at[p] = find_face_point(e, face, p);
    for (int x = 0; x < 3; x++) way[x] += at[p].area * at[p].traction[x];
  }
  for (const face_point *a = at; a < at + points; a++) {
    double shear[3], first[3], spacing[2];
    wh_cross(a->normal, a->traction, shear);
    find_chord(e, a, face / 2, on, face % 2 ? on - 1 : 1, first);
    find_spacings(e, face, a, way, spacing);
    const double speed = pow(wh_dot(shear, shear), 0.25), per_length = speed / viscosity_at(e, a->node);
    const double y_plus = fabs(wh_dot(first, a->normal)) * per_length;
    const double figure[] = {1, speed, y_plus, spacing[0] * per_length, spacing[1] * per_length};
    for (int n = 0; n < WH_LARGEST_Y_PLUS; n++) wall[n] += a->area * figure[n];
    wall[WH_LARGEST_Y_PLUS] = fmax(wall[WH_LARGEST_Y_PLUS], y_plus);
  }
}

void wh_measure_element(const wh_flow_copy *flow, int32_t index, wh_element_figures *figures) {
  const wh_space *space = flow->space;
  const int32_t *zone = space->mesh->element[index].zone;
  element e; /* which is large, so it is not zeroed */
  e.flow = flow, e.mesh = space->mesh, e.reference = &space->reference, e.index = index;
  e.nq = space->reference.nq, e.nodes = e.nq * e.nq * e.nq;
  for (int c = 0; c < 3; c++) wh_element_values_of(space, index, flow->u + (size_t)c * space->count, e.u[c]);
  if (flow->eddy) wh_element_values_of(space, index, flow->eddy, e.eddy);
  wh_element_metrics(e.mesh, index, e.reference, e.metrics);
  bool needs_positions = wh_is_axisymmetric(e.mesh);
  for (int face = 0; face < 6; face++) needs_positions |= zone[face] != WH_NO_ZONE;
  if (needs_positions) wh_mesh_nodes(e.mesh, index, e.nq, e.xyz);
  add_volume(&e, figures->integral);
  if (flow->filters) add_filter(&e, figures->integral);
  for (int face = 0; face < 6; face++) {
    const wh_condition *condition = zone[face] == WH_NO_ZONE ? NULL : &flow->velocity->boundary[zone[face]];
    if (!condition || condition->type->is_mirror || condition->type->is_axis) continue;
    if (wh_is_no_slip(condition))
      add_wall(&e, face, figures->wall[face]);
    else
      add_open_face(&e, face, figures->integral);
  }
}
