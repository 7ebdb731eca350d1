/* A flow's steps as a map from one state to another, for the searches. All calls are collective.
 *
 * A *state* is an array on the host. It has a *block* for each field that moves, with the nodes that this
 * rank owns. Values are weighed, so that the plain inner product is the mean over the volume. */
#ifndef WH_FLOW_MAP_H
#define WH_FLOW_MAP_H

#include "flow/flow.h"

/* What the steps before a state were. */
typedef enum {
  WH_AS_IF_STEADY, /* the same, which keeps a steady state as it is */
  WH_NO_HISTORY,   /* none: the scheme starts at first order, with short steps */
  /* The blocks of the fields are followed by those of their first and second differences in time. The
   * eigenvalues are then exactly those of the scheme. */
  WH_WITH_HISTORY
} wh_history;

typedef struct {
  wh_flow_field field;
  double unit; /* the value that counts as 1 */
} wh_unknown;

typedef struct {
  /* The flows must be in FP64 and without substeps, and at third order unless they have local steps. If there
   * are two, their fields are the real and imaginary parts of one, and lie one after the other. */
  wh_flow *flow[2];
  int halves, count;
  wh_unknown *unknown;
  wh_history history;
  double time;  /* at which formulas are taken, throughout */
  double error; /* that a step may leave, as a share of a field */
  double dt;
  double stretch; /* with local steps: the longest over dt, which is the shortest */
  int64_t steps;  /* taken so far */
  /* The rest is set by wh_map_complete. */
  wh_pool pool;
  size_t block, half, level,
      length;   /* values of a block, of a flow's fields, of all fields, and of a state */
  double *root; /* of each node's share of the volume */
  double *staging;
  double *pace;    /* with local steps: of each element, the CFL number of a unit step that they allow for */
  bool has_failed; /* in the last step */
} wh_map;

/* Refuses a flow whose steps depend on more than a state. Local. */
whorl_status wh_map_admit(const wh_flow *flow);

/* The same for what only steps can show: a closed gas whose mass has changed since a state was put. Local. */
whorl_status wh_map_require_mass(const wh_map *map);

/* Free its pool whether or not this fails. */
whorl_status wh_map_complete(wh_map *map);

/* Zeroed, or NULL with the fault in the pool. Local. */
double *wh_new_state(const wh_map *map, wh_pool *pool);

whorl_status wh_map_put(wh_map *map, const double *state);
whorl_status wh_map_get(const wh_map *map, double *state);

/* Whether the flow was made for local steps. Such a map keeps the last pressure as its first guess. Local. */
bool wh_map_is_local(const wh_map *map);

/* Gives each element the step at which it has this CFL number in the flow as it is now, but none more than
 * `longest`. Sets dt and the stretch. */
whorl_status wh_map_localise(wh_map *map, double cfl, double longest);

/* Shortens those steps where the flow has outrun them by far, if it has. */
whorl_status wh_map_keep_up(wh_map *map, double cfl, bool *has_changed);

/* These go on from the last state that was put, or from where the last call ended. They fail with
 * WHORL_ERR_DIVERGED if a step is far too long, a solve fails, or a property turns bad; a state may then be
 * put again. */
whorl_status wh_map_step(wh_map *map, double dt);
whorl_status wh_map_advance(wh_map *map, int32_t steps);

/* out = the map of `in` over so many steps. They may be the same. */
whorl_status wh_map_apply(wh_map *map, int32_t steps, const double *in, double *out);

/* Of the first `count` values of states, over all ranks. */
double wh_state_dot(const wh_map *map, size_t count, const double *a, const double *b);
double wh_state_norm(const wh_map *map, const double *state);

/* Noise in the fields, which depends on the nodes' positions alone. */
whorl_status wh_map_noise(const wh_map *map, double *state);

/* Makes a vector of the flows' space from a block, and undoes its weights if it is of this unknown, unless
 * that is negative. The vector is the space's split one. */
whorl_status wh_map_spread(const wh_map *map, const double *block, int unknown, const double **vector);

/* Saves or loads the first `count` values of a state. Returns false if the file lacks them. */
bool wh_map_archive(const wh_map *map, struct wh_archive *archive, const char *name, size_t count,
                    double *state);

#endif
