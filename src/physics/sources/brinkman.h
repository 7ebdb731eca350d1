/* What the case must know of a Brinkman term, to give it its files. */
#ifndef WH_PHYSICS_SOURCES_BRINKMAN_H
#define WH_PHYSICS_SOURCES_BRINKMAN_H

#include "equation/source.h"
#include "sem/hull/hull.h"

typedef struct {
  const char *key, *name;
  const wh_formula *zone; /* 1 inside a point zone; or else: */
  const char *path;
  bool is_smooth, is_fitted, keeps_shape;
  double reach, box[2][3];
} wh_immersed;

/* The `own` of a source whose type has bodies. */
typedef struct {
  const char *key;
  double limits[2], penalty, radius; /* the last of the filter, or 0 */
  int32_t count;
  wh_immersed *body;
  /* The case sets these. A model of the mesh, on which memory is counted, has no use for the files. */
  whorl_status (*read_triangles)(wh_pool *pool, const char *path, wh_triangles *triangles);
  const bool *is_on_model;
  wh_real *weight; /* of an explicit term at work: the rate times the mass */
} wh_brinkman;

/* Whether the fluid is inside the objects. All that is round them is then one body, which counts as the
 * first. */
static inline bool wh_is_hollow(const wh_brinkman *term) { return term->limits[0] > term->limits[1]; }

/* Local. Reads the surface of a body that has a file, and puts it in its place. */
whorl_status wh_load_body(wh_pool *pool, const wh_brinkman *term, const wh_immersed *body, wh_hull *hull);

/* Collective. Sets the bodies of the source, whose pool they belong to. */
whorl_status wh_immerse_bodies(const wh_brinkman *term, wh_active_source *source);

#endif
