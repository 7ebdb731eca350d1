/* What is solved for: stiffness A + mass B on the values that the boundary conditions leave free. Solvers
 * know the operator only through this file. */
#ifndef WH_SOLVE_OPERATOR_H
#define WH_SOLVE_OPERATOR_H

#include "sem/space.h"
#include "solve/media.h"

typedef struct {
  const wh_space *space;
  int fields; /* 1, or 3 that are solved as one system */
  wh_constraint constraint;
  bool full_stress; /* A is that of grad u plus its transpose */
  wh_real *const
      *eddy; /* if set, A has the coefficient 1 + eddy_scale times the vector that is there at the time */
  double eddy_scale;
  const wh_real
      *surface; /* if set, for one field: A has these further terms on its diagonal, at the listed nodes */
  const wh_real *extra_mass; /* if set, B has these further terms */
  const wh_media *media;     /* if set, in place of that and of an eddy: the coefficients of A and B */
  /* The rest is set by wh_operator_complete. */
  uint8_t *fixed_faces[3]; /* [field][element]: a bit for each face on which that field is fixed */
  bool has_fixed_faces;    /* on any rank */
  bool couples_fields;     /* the constraint does, on a plane that lies along no two axes */
  float *diagonal;         /* of A */
  float *ratio;            /* the eddy's part of the coefficient */
  float *mass32;           /* all of B */
} wh_operator;

/* Collective. The arrays belong to the pool. */
whorl_status wh_operator_complete(wh_operator *op, wh_pool *pool);

static inline bool wh_operator_varies(const wh_operator *op) {
  return op->full_stress || op->eddy || op->surface || op->extra_mass || op->media;
}

/* Whether A maps the constants to zero. */
static inline bool wh_has_free_constant(const wh_operator *op) {
  return !op->has_fixed_faces && op->space->mesh->wavenumber == 0;
}

/* Collective. Whether two fields are fixed on the same faces. */
bool wh_fields_are_alike(const wh_operator *op, int a, int b);

typedef struct {
  whorl_type type;
  const double *coefficients; /* stiffness and mass, on the device; NULL for A alone, of one field */
  const void *x;
  double *product; /* on the device: gets this rank's part of x . result */
} wh_application;

/* Collective, and may be recorded. Leaves the result in space->split. In FP32 an operator that varies is as
 * wh_operator_renew last saw it. */
void wh_operator_apply(const wh_operator *op, wh_application to);

/* The last part of that: adds the surface terms to both. */
void wh_operator_add_surface(const wh_operator *op, wh_application to);

/* And this: adds the terms by which the Laplacian of a vector differs from that of its components round an
 * axis. Those in the split vector are multiplied by `sign`. */
void wh_operator_add_hoop(const wh_operator *op, wh_application to, double sign);

/* And this: adds the extra mass times a factor, and times the coefficient if there are any. */
void wh_operator_add_mass(const wh_operator *op, wh_application to, double factor);

/* Brings the diagonals and the ratio of an operator that varies up to date. */
void wh_operator_renew(const wh_operator *op);

/* The eddy field and its scale. Without one, `spare` serves with a scale of zero. */
const wh_real *wh_operator_eddy(const wh_operator *op, const wh_real *spare, double *scale);

#endif
