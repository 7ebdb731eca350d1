/* Measures a mesh at one order, and refuses one that no flow could be computed on. */
#ifndef WH_SEM_SURVEY_H
#define WH_SEM_SURVEY_H

#include "mesh/draft.h"

enum { WH_WORST_ELEMENTS = 5 };

typedef struct {
  int64_t element; /* its id */
  /* The Jacobian over the lengths of its three columns, which is 1 at right angles: the least, and where. */
  double scaled_jacobian, position[3];
  double aspect_ratio; /* of the longest edge to the shortest; in 2D, of those in the plane */
} wh_quality;

/* Of the whole mesh, and the same on all ranks. */
typedef struct {
  double volume, area[WH_MAX_ZONES + 1];
  double bounds[3][2]; /* of the vertices */
  double shortest_edge;
  int64_t in_class[3];
  int worst_count;
  wh_quality worst[WH_WORST_ELEMENTS];
} wh_survey;

/* Collective. Fails if a Jacobian is not positive at one of the nq^3 nodes, or if faces do not conform. The
 * message starts with `name`. */
whorl_status wh_survey_mesh(const wh_mesh *mesh, const char *name, int nq, wh_survey *out);

/* Collective. Fails if a face that is neither joined nor labelled has an element behind it. */
whorl_status wh_refuse_contacts(const wh_mesh *mesh);

#endif
