/* An inlet is a zone whose Dirichlet values come from the code of its condition: from the flow further on,
 * from a model, or from a file. Functions are collective, unless they say otherwise. */
#ifndef WH_EQUATION_INLET_H
#define WH_EQUATION_INLET_H

#include "equation/condition.h"
#include "equation/inlet.sweeps.h"

/* What is known of an inlet from the case and the mesh. */
typedef struct {
  const wh_mesh *mesh;
  int nq;
  int32_t zone;
  const char *field;                        /* the name of the scalar, or NULL */
  const wh_condition *condition, *velocity; /* the second is that of the velocity on the zone */
  double normal[3];                         /* the mean of the inward one, of length 1 or less */
  double area, width;                       /* the second is the diagonal of its box */
  /* On this rank and the host: the points of its faces, and in a wh_inlet its nodes. */
  int32_t count;
  double (*position)[3];
} wh_site;

/* As a share of the width: how far a point that it copies may lie outside a mesh, since two rings of elements
 * follow a curved wall in two ways. */
#define WH_INLET_REACH 1e-3

/* Fills in the members from `normal` on. */
whorl_status wh_site_measure(wh_pool *pool, wh_site *site);

/* Of the points whose fault is not 0, takes the first in space: on all ranks, sets `position` and
 * gives its fault. Gives 0 if there is none. */
int wh_site_first_fault(const wh_site *site, const uint8_t *fault, double position[3]);

typedef struct wh_inlet {
  wh_site site;
  wh_system *system;
  const wh_variable *u, *carrier; /* the second is the velocity */
  void *own;                      /* a copy of the condition's */
  int32_t *listed;                /* on the host: which listed node each is */
  double *spacing;  /* on the host, at each node: the longest edge of its elements over the order */
  double period[3]; /* by which it repeats along each axis, or 0 */
  int32_t owned;    /* the first nodes, which count in sums */
  double *supplied, *sums;
  wh_inlet_args args;
} wh_inlet;

/* `release` may be NULL. */
typedef struct wh_supplier {
  /* Refuses what would fail in a run between these times. The first may be NaN: it is not known yet. */
  whorl_status (*check)(const wh_site *site, double start, double end);
  /* The mesh may be a model that only counts memory, so this asks nothing of its shape. */
  whorl_status (*create)(wh_inlet *self);
  /* Sets self->supplied for the end of the step. `earlier` is the field at its start. */
  whorl_status (*supply)(wh_inlet *self, const wh_real *earlier, double time);
  void (*release)(wh_inlet *self); /* whatever came before */
} wh_supplier;

/* What the types of inlet have alike, after their key. */
#define WH_INLET_TYPE(own, reader, its_supplier)                                                             \
  .fixes = WH_FIXES_ALL, .has_values = true, .code = 7, .strength = 5, .size = sizeof(own),                  \
  .read = (reader), .supplier = &(its_supplier)

/* The inlets of one equation, the strongest first. */
typedef struct {
  int32_t count;
  wh_inlet *inlet;
} wh_inlets;

/* The velocity, as the inlets of any equation see it. */
typedef struct {
  const wh_variable *u;
  const wh_condition *of_zone;
  const int32_t *slot; /* on the host, of each listed node, as in wh_inlet_node */
  double *values;      /* [component][slot]; NULL if it is frozen */
  size_t slots;
} wh_inlet_velocity;

/* Local. Where Dirichlet conditions meet, the highest rank holds. Others have the rank 0. */
double wh_dirichlet_rank(const wh_condition *of_zone, int32_t zones, int32_t zone);

/* Release them whether or not this fails. */
whorl_status wh_inlets_create(wh_system *system, const wh_variable *u, const wh_condition *of_zone,
                              const wh_inlet_velocity *carrier, wh_inlets *inlets);
void wh_inlets_release(wh_inlets *inlets); /* Accepts zeroed ones. */

/* Sets the velocity's slots, or the scalar's newest level, once the other Dirichlet values are there. The
 * velocity comes before the scalars. */
whorl_status wh_inlets_impose(const wh_inlets *inlets, double time);

/* Local, for `read`. Takes the entry's bulk_velocity or bulk_value, if it has one. */
whorl_status wh_read_inlet(const wh_entry *entry, wh_condition *condition);

/* Local. The bulk velocity or value at a time. Fails if that is none. */
whorl_status wh_site_bulk(const wh_site *site, double time, double *bulk);

#define WH_SITE_FAULT(site, format, ...)                                                                     \
  wh_fail((site)->mesh->ctx, WHORL_ERR_INPUT, "%s" format, (site)->condition->key, __VA_ARGS__)

#endif
