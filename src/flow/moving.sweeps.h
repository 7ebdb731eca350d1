/* The parts of a step that only a mesh that moves has. */
#ifndef WH_FLOW_MOVING_SWEEPS_H
#define WH_FLOW_MOVING_SWEEPS_H

#include "flow/impose.h"

/* Over the listed nodes, from 0: renews them, and the positions and values of their slots. */
typedef struct {
  wh_sweep on;
  const double *given, *dong; /* skins of sem/skin.h, or NULL */
  const double *first, *displacement;
  const void *velocity;
  bool is_narrow;
  int32_t list_start;
  wh_boundary_node *nodes;
  double *positions, *values;
} wh_carry_args;

/* Over the listed nodes, from 0. Gives the number, from 1, of one that crosses its skin faster than this. */
typedef struct {
  wh_sweep on;
  const double *skin;
  const void *velocity;
  bool is_narrow;
  int32_t list_start;
  double speed;
} wh_trespass_args;

/* y = u - frame, and the sum is the integral of |u|^2 / 2. */
typedef struct {
  wh_sweep on;
  const wh_real *u, *frame, *mass;
  wh_real *y;
} wh_relative_args;

/* Over the listed nodes, for a body's velocity v = weight[0] mode[0] + weight[1] mode[1]: y is the flux v . n
 * dA. The sums are of that, of |v| dA over walls that move, of the flux times x, and of |v|^2 dA over those
 * walls. Both x and y may be NULL. */
enum { WH_PUSH_NET, WH_PUSH_GROSS, WH_PUSH_PRODUCT, WH_PUSH_SQUARE, WH_PUSH_SUMS };
typedef struct {
  wh_sweep on;
  const wh_boundary_node *nodes;
  const double *mode[2];
  double weight[2];
  bool is_narrow;
  const void *x;
  void *y;
} wh_push_args;

#ifdef WH_BITS
#include "backend/either.h"

WH_BODY void carry_point(wh_point p, const wh_carry_args *a) {
  if (p.region != WH_SINGLE) return;
  const size_t listed = a->on.nodes.count, at = (size_t)a->list_start + p.i;
  wh_boundary_node *node = a->nodes + p.i;
  const double dong_area = a->dong ? a->dong[3 * listed + p.i] : 0;
  for (int x = 0; x < 3 && dong_area > 0; x++) node->dong[x] = a->dong[x * listed + p.i] / dong_area;
  if (node->slot < 0 || !a->given) return;
  double area[3], w[3];
  for (int x = 0; x < 3; x++) {
    node->dirichlet_area[x] = area[x] = a->given[x * listed + p.i];
    w[x] = wh_read_either(a->velocity, a->is_narrow, x * a->on.stride + at);
    a->positions[x * listed + node->slot] =
        a->first[x * a->on.stride + at] + a->displacement[x * a->on.stride + at];
  }
  for (int x = 0; x < 3 && node->carried != WH_NOT_CARRIED; x++)
    a->values[x * listed + node->slot] =
        node->carried == WH_CARRIED ? w[x] : wh_dot3(w, area) / wh_dot3(area, area) * area[x];
}

WH_BODY void trespass_point(wh_point p, const wh_trespass_args *a) {
  if (p.region != WH_SINGLE) return;
  const size_t listed = a->on.nodes.count;
  double flux = 0;
  for (int x = 0; x < 3; x++)
    flux += a->skin[x * listed + p.i] *
            wh_read_either(a->velocity, a->is_narrow, x * a->on.stride + a->list_start + p.i);
  if (fabs(flux) > a->speed * a->skin[3 * listed + p.i]) *p.sums = wh_reduce(WH_LARGEST, *p.sums, p.i + 1.0);
}

WH_BODY void relative_point(wh_point p, const wh_relative_args *a) {
  const double mass = a->mass[p.i];
  wh_real u[3], frame[3];
  for (int c = 0; c < 3; c++)
    u[c] = a->u[c * a->on.stride + p.i], frame[c] = a->frame[c * a->on.stride + p.i];
  for (int c = 0; c < 3; c++) a->y[c * a->on.stride + p.i] = u[c] - frame[c];
  wh_add(p, &a->on, 0, mass / 2 * ((double)u[0] * u[0] + (double)u[1] * u[1] + (double)u[2] * u[2]));
}

WH_BODY void push_point(wh_point p, const wh_push_args *a) {
  if (p.region != WH_LISTED) return;
  const wh_boundary_node *node = a->nodes + (p.i - a->on.nodes.list_start);
  double v[3];
  for (int x = 0; x < 3; x++)
    v[x] =
        a->weight[0] * a->mode[0][x * a->on.stride + p.i] + a->weight[1] * a->mode[1][x * a->on.stride + p.i];
  const double flux = wh_dot3(node->dirichlet_area, v),
               area = sqrt(wh_dot3(node->dirichlet_area, node->dirichlet_area));
  if (a->y) wh_write_either(a->y, a->is_narrow, p.i, flux);
  wh_add(p, &a->on, WH_PUSH_NET, flux);
  wh_add(p, &a->on, WH_PUSH_GROSS, node->carried == WH_NOT_CARRIED ? 0 : area * sqrt(wh_dot3(v, v)));
  wh_add(p, &a->on, WH_PUSH_PRODUCT, a->x ? flux * wh_read_either(a->x, a->is_narrow, p.i) : 0);
  wh_add(p, &a->on, WH_PUSH_SQUARE, node->carried == WH_CARRIED ? area * wh_dot3(v, v) : 0);
}

#endif

WH_SWEEP_KERNEL(carry, wh_carry_args, WH_FP64, 1, 0, WH_SUM, .vectors = 11)
WH_SWEEP_KERNEL(trespass, wh_trespass_args, WH_FP64, 1, 1, WH_LARGEST, .vectors = 7)
WH_SWEEP_KERNEL(relative, wh_relative_args, WH_BOTH, 1, 1, WH_SUM, .vectors = 10)
WH_SWEEP_KERNEL(push, wh_push_args, WH_FP64, 1, WH_PUSH_SUMS, WH_SUM, .vectors = 12)

#endif
