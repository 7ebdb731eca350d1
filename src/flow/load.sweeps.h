/* The force and the torque on a zone, and what acts at each of its points. */
#ifndef WH_FLOW_LOAD_SWEEPS_H
#define WH_FLOW_LOAD_SWEEPS_H

#include "backend/sweep.h"
#include "flow/wall_values.h"
#include "sem/face_entry.h"

/* A point of a face on which the load is wanted. */
typedef struct {
  int32_t element;
  uint8_t index[3];
  double area[3], position[3], inverse[3][3]; /* n dA, x, and dr_a/dx */
  double curvature;                           /* round an axis, one over the radius */
  const double *frame;                        /* on a rotated seam; or NULL */
} wh_surface_point;

/* Over such points, on a mesh that has moved: renews them. */
typedef struct {
  wh_face_entry entry;
  double first[3]; /* its position at rest */
  int32_t node;
} wh_surface_anchor;

typedef struct {
  wh_sweep on;
  wh_metrics_table table;
  const wh_surface_anchor *anchors;
  const double *displacement;
  double turn; /* as in wh_elements */
  wh_surface_point *points;
} wh_resurface_args;

/* Over such points: twelve sums, as in wh_load of flow/flow.h. */
typedef struct {
  wh_sweep on;
  const wh_surface_point *points;
  int nq;
  const wh_part *read, *read_vector;
  const double *derivative;
  const wh_real *u, *p;
  const wh_real *eddy; /* is added to the viscosity, if it is set */
  double viscosity, pressure_offset, centre[3];
  bool expands;
  /* If a stress is applied to the zone: that at each of a list of nodes, ascending, or else at each point. */
  const int32_t *list;
  int32_t listed;
  const double *traction[3];
  double traction_scale;
} wh_load_args;

/* Over such points: moves the means of wh_flow_wall_values by `share` of the way to the present values. */
typedef struct {
  wh_sweep on;
  wh_load_args load;
  double density, share;
  const wh_real *inertia, *viscosity; /* if they vary: the first over the reference, the second dynamic */
  double *means;
  const wh_real *scalar, *scalar_eddy; /* either may be NULL */
  double conductivity, eddy_conductivity;
  /* If the case gives the flux, it is flux - transfer scalar. Either may be NULL, for 0. */
  bool is_given;
  const int32_t *list;
  int32_t listed;
  const double *flux, *transfer; /* with no list, at each point */
  double flux_scale;
  double rounding; /* of the scalar, relative */
} wh_wall_values_args;

#ifdef WH_BITS

WH_BODY void resurface_point(wh_point p, const wh_resurface_args *a) {
  if (p.region != WH_SINGLE) return;
  const wh_surface_anchor *anchor = a->anchors + p.i;
  wh_surface_point *point = a->points + p.i;
  const double jacobian = wh_entry_metric(a->table, &anchor->entry, 3, 0);
  wh_entry_area(a->table, &anchor->entry, point->area);
  for (int x = 0; x < 3; x++) {
    point->position[x] = anchor->first[x] + a->displacement[x * a->on.stride + anchor->node];
    for (int axis = 0; axis < 3; axis++)
      point->inverse[axis][x] = wh_entry_metric(a->table, &anchor->entry, axis, x) / jacobian;
  }
  point->curvature = a->turn * point->inverse[2][2];
}

WH_BODY int32_t own_node(const wh_load_args *a, const wh_surface_point *point) {
  const uint8_t *at = point->index;
  return wh_node_at(a->read + 27 * (size_t)point->element, a->nq, at[0], at[1], at[2]);
}

WH_BODY void add_gradient(const wh_load_args *a, const wh_surface_point *point, const wh_real *field,
                          int components, double (*gradient)[3]) {
  const wh_part *parts = (components == 3 ? a->read_vector : a->read) + 27 * (size_t)point->element;
  for (int axis = 0; axis < 3; axis++)
    for (int m = 0; m < a->nq; m++) {
      const int32_t node = wh_node_at(parts, a->nq, axis == 0 ? m : point->index[0],
                                      axis == 1 ? m : point->index[1], axis == 2 ? m : point->index[2]);
      const double d = a->derivative[point->index[axis] * a->nq + m];
      for (int c = 0; c < components; c++)
        for (int x = 0; x < 3; x++)
          gradient[c][x] += d * field[c * a->on.stride + node] * point->inverse[axis][x];
    }
}

/* The place of a node in the zone's list, which has it. */
WH_BODY int32_t place_in_list(const int32_t *list, int32_t listed, int32_t node) {
  int32_t low = 0, high = listed - 1;
  WH_LOOP
  while (low < high) {
    const int32_t middle = low + (high - low) / 2;
    if (list[middle] < node)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

/* Replaces the part of a viscous force that lies along the wall by the reaction to the applied stress. */
WH_BODY void take_applied(const wh_load_args *a, int32_t place, const wh_surface_point *point,
                          double *force) {
  const double *area = point->area, square = wh_dot3(area, area), size = sqrt(square);
  double stress[3];
  for (int c = 0; c < 3; c++) stress[c] = a->traction_scale * a->traction[c][place];
  if (a->list && point->frame) {
    const double home[3] = {stress[0], stress[1], stress[2]};
    for (int c = 0; c < 3; c++) stress[c] = wh_dot3(point->frame + 3 * c, home);
  }
  const double normal = wh_dot3(force, area) + size * wh_dot3(stress, area);
  for (int c = 0; c < 3; c++) force[c] = normal / square * area[c] - size * stress[c];
}

/* Over the density, on the area that point i stands for. */
WH_BODY void viscous_force(const wh_load_args *a, int32_t i, int32_t node, double force[3]) {
  const wh_surface_point *point = a->points + i;
  const double viscosity = a->viscosity + (a->eddy ? a->eddy[node] : 0);
  double gradient[3][3] = {{0}};
  add_gradient(a, point, a->u, 3, gradient);
  gradient[1][2] -= point->curvature * a->u[2 * a->on.stride + node];
  gradient[2][2] += a->expands * point->curvature * a->u[a->on.stride + node];
  const double expansion = a->expands ? gradient[0][0] + gradient[1][1] + gradient[2][2] : 0;
  for (int c = 0; c < 3; c++) {
    force[c] = 2 * viscosity * expansion / 3 * point->area[c];
    for (int x = 0; x < 3; x++) force[c] -= viscosity * (gradient[c][x] + gradient[x][c]) * point->area[x];
  }
  if (a->traction[0]) take_applied(a, a->list ? place_in_list(a->list, a->listed, node) : i, point, force);
}

WH_BODY void load_point(wh_point p, const wh_load_args *a) {
  if (p.region != WH_SINGLE) return;
  const wh_surface_point *point = a->points + p.i;
  const int32_t node = own_node(a, point);
  double force[2][3];
  for (int c = 0; c < 3; c++) force[0][c] = (a->p[node] + a->pressure_offset) * point->area[c];
  viscous_force(a, p.i, node, force[1]);
  for (int kind = 0; kind < 2; kind++)
    for (int c = 0; c < 3; c++) {
      const int next = (c + 1) % 3, last = (c + 2) % 3;
      wh_add(p, &a->on, 3 * kind + c, force[kind][c]);
      wh_add(p, &a->on, 6 + 3 * kind + c,
             (point->position[next] - a->centre[next]) * force[kind][last] -
                 (point->position[last] - a->centre[last]) * force[kind][next]);
    }
}

/* A given flux holds, unless a very large transfer coefficient has lost it in the rounding of the scalar. */
WH_BODY double heat_flux(const wh_wall_values_args *a, const wh_surface_point *point, int32_t node,
                         const double *normal) {
  double gradient[1][3] = {{0}};
  add_gradient(&a->load, point, a->scalar, 1, gradient);
  const double conducted =
      (a->conductivity + (a->scalar_eddy ? a->eddy_conductivity * a->scalar_eddy[node] : 0)) *
      wh_dot3(gradient[0], normal);
  if (!a->is_given) return conducted;
  const int32_t place = a->list ? place_in_list(a->list, a->listed, node) : (int32_t)(point - a->load.points);
  const double lost = a->transfer ? a->transfer[place] * a->scalar[node] : 0,
               applied = (a->flux ? a->flux_scale * a->flux[place] : 0) - lost;
  return fabs(conducted - applied) < a->rounding * fabs(lost) ? conducted : applied;
}

WH_BODY void wall_values_point(wh_point p, const wh_wall_values_args *a) {
  if (p.region != WH_SINGLE) return;
  const wh_surface_point *point = a->load.points + p.i;
  const int32_t node = own_node(&a->load, point);
  const double size = sqrt(wh_dot3(point->area, point->area));
  double now[WH_WALL_VALUES] = {0}, force[3], normal[3];
  viscous_force(&a->load, p.i, node, force);
  for (int x = 0; x < 3; x++) normal[x] = point->area[x] / size;
  now[WH_WALL_DENSITY] = a->density * (a->inertia ? a->inertia[node] : 1);
  now[WH_WALL_VISCOSITY] = a->viscosity ? a->viscosity[node] : a->density * a->load.viscosity;
  now[WH_WALL_PRESSURE] = a->density * (a->load.p[node] + a->load.pressure_offset);
  for (int x = 0; x < 3; x++)
    now[WH_WALL_FRICTION + x] = a->density * (force[x] - wh_dot3(force, normal) * normal[x]) / size;
  if (a->scalar) {
    now[WH_WALL_FLUX] = heat_flux(a, point, node, normal);
    now[WH_WALL_SCALAR] = a->scalar[node];
  }
  double *mean = a->means + WH_WALL_VALUES * (size_t)p.i;
  for (int n = 0; n < WH_WALL_VALUES; n++)
    mean[n] = a->share == 1 ? now[n] : mean[n] + a->share * (now[n] - mean[n]);
}

#endif

WH_SWEEP_KERNEL(resurface, wh_resurface_args, WH_FP64, 1, 0, WH_SUM, .vectors = 36)
WH_SWEEP_KERNEL(load, wh_load_args, WH_BOTH, 1, 12, WH_SUM, .vectors = 18 + 9 * a->nq)
WH_SWEEP_KERNEL(wall_values, wh_wall_values_args, WH_BOTH, 1, 0, WH_SUM,
                .vectors = 30 + (a->scalar ? 12 : 9) * a->load.nq)

#endif
