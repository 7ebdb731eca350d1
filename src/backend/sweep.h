/* Sweeps: the kernels that work node by node. Many also finish a split vector (see nodes.h), and sum over the
 * nodes. The body of one is NAME_point(point, arguments), as in point.h, and its arguments begin with a
 * wh_sweep `on`. */
#ifndef WH_BACKEND_SWEEP_H
#define WH_BACKEND_SWEEP_H

#include "backend/kernel.h"
#include "backend/nodes.h"

enum { WH_MAX_VARIANTS = 4, WH_MAX_SUMS = 16, WH_MAX_PARTIALS = 2048 };

/* A scalar that the host never sees: *top / *bottom, or 0 if there is no top or the bottom is 0. */
typedef struct {
  const double *top, *bottom;
} wh_ratio;

typedef struct {
  double partial[WH_MAX_SUMS][WH_MAX_PARTIALS];
  unsigned finished; /* zero between kernels */
} wh_sum_scratch;

/* What every sweep is told. Sums cover the nodes that this rank owns,
 * in an order that depends only on their number. */
typedef struct {
  wh_nodes nodes;
  int32_t first; /* the sweep goes from here to nodes.count */
  int variant;   /* flags that the kernel is specialised for */
  size_t stride, split_stride;
  wh_ratio ratio[2];
  double *sums;
  double *kept; /* if set, it gets sums[0] before that is replaced */
  wh_sum_scratch *scratch;
} wh_sweep;

/* What the boundary conditions leave free at each listed node. */
enum { WH_FREE, WH_FIXED, WH_FIRST_PROJECTOR };
typedef struct {
  const int32_t *rule;     /* [i - list_start]; NULL if every node is free */
  const double *projector; /* [rule - WH_FIRST_PROJECTOR][3][3], onto the free directions of a vector */
} wh_constraint;

#ifndef WH_BITS
/* The reduction is WH_SUM or WH_LARGEST. The rest is as in wh_traffic. */
#define WH_SWEEP_KERNEL(name, arguments, precisions, variants, sum_count, reduction, ...)                    \
  _Static_assert((variants) <= WH_MAX_VARIANTS && (int)(sum_count) <= (int)WH_MAX_SUMS,                      \
                 #name " asks too much");                                                                    \
  WH_DECLARE_KERNEL(name, arguments, precisions,                                                             \
                    a->on.variant < (variants) && ((sum_count) == 0 || a->on.sums), __VA_ARGS__)
#endif

#endif
