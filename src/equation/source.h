/* A source term. Each type has a file in physics/sources, and a line in physics/lists.h.
 *
 * One that depends on the flow is taken at the start of a step, and extrapolated with advection. Any other is
 * known at the end of the step, as is a formula: see equation/inputs.h. */
#ifndef WH_EQUATION_SOURCE_H
#define WH_EQUATION_SOURCE_H

#include "config/reader.h"
#include "equation/system.h"

typedef struct wh_source_type wh_source_type;

/* As the case gives it. */
typedef struct {
  const wh_source_type *type;
  double start_time, end_time;
  const wh_formula *value[3]; /* if its type has values; where one is NULL, the user's callback serves */
  const wh_formula *rate;     /* one more, or NULL */
  const char *rate_key;       /* where the case gives that, if it must not be negative */
  const char *off_axis_key;   /* where the case makes it differ round the x axis, or NULL */
  const char *random_key;     /* where the case gives it, if it is random in time, */
  const wh_formula *pace;     /* and a function of time that changes as fast */
  double decay_per_cfl;       /* if it goes with advection: its fastest rate, over the CFL rate */
  bool has_edge;              /* it is a drag that jumps in space, and that the pressure must balance */
  void *own;                  /* type->size bytes */
} wh_source;

/* Relaxes the highest modes of each element at the rate `weight`, as part of the advection kernel. An
 * explicit one takes a share of them after each step instead. */
typedef struct {
  int32_t modes; /* 0 for no filter */
  bool is_explicit;
  double weight, share, start_time, end_time;
} wh_filter;

static inline wh_damping wh_damping_of(const wh_filter *filter, int nq) {
  return wh_parabolic_damping(nq, filter->modes, filter->is_explicit ? filter->share : 1,
                              filter->is_explicit);
}

static inline bool wh_filter_acts(const wh_filter *filter, double time) {
  return filter->modes > 0 && time >= filter->start_time && time <= filter->end_time;
}

/* A formula's values at all nodes: a constant, or a vector. */
typedef struct {
  wh_given given;
  double constant;
  wh_real *values;
} wh_nodal;

/* The drag -(outside + (inside - outside) share) u, and the body of each node. Vectors are on the device. */
typedef struct {
  int32_t count;
  double outside, inside;
  const wh_real *share;
  const uint16_t *body;
} wh_immersion;

/* A source at work. Its formulas have been evaluated for the time of each call. */
typedef struct {
  wh_system *system;
  const wh_variable *u;
  double diffusivity, scale; /* of the equation; the second multiplies what the case gives */
  const wh_source_type *type;
  double start_time, end_time, time; /* the last is that of the call */
  wh_nodal value[3], rate;
  wh_immersion bodies; /* if its type has them */
  const char *rate_key;
  double decay_per_cfl;
  wh_real *own_sink; /* if its type finds one: the rate at which the values fall with the field, at most */
  wh_real *sink;     /* the equation's, if the type is implicit */
  void *own;         /* a copy */
  bool was_on;       /* when its rate was last asked for */
} wh_active_source;

static inline bool wh_source_acts(const wh_active_source *s, double time) {
  return time >= s->start_time && time <= s->end_time;
}

/* How a term that is explicit limits the step. */
typedef enum { WH_DECAY, WH_OSCILLATION, WH_WAVE, WH_STIFFNESS_KINDS } wh_stiffness;

/* Any function may be NULL. All but `read` are collective. */
struct wh_source_type {
  wh_key key;
  bool has_values;
  bool finds_sink, is_implicit;
  bool has_bodies, is_drag;  /* the second, if flow/drag.h applies their drag */
  bool needs_constant_fluid; /* its density and viscosity */
  bool needs_fixed_mesh;
  size_t size;
  whorl_status (*read)(const wh_entry *entry, wh_source *source);
  whorl_status (*read_filter)(const wh_entry *entry, wh_filter *filter); /* in place of all else */
  /* Not collective. Whether what it adds to its formulas is the same all round this axis; NULL if always. */
  bool (*suits_axis)(const wh_source *source, const double axis[3]);
  /* Not collective. For a term that comes in bursts: the longest step from this time, in a flow of this rms
   * speed. It is no less than `least`. */
  double (*longest_step)(const wh_source *source, double time, double speed, double least);
  whorl_status (*create)(wh_active_source *self);
  void (*release)(wh_active_source *self);
  /* For a term that is linear in u, and takes the substeps of advection too. Adds each element's part to its
   * own copies in the split vector of `space`, whose precision the vectors have. */
  void (*add_to_advection)(const wh_active_source *self, const wh_space *space, const wh_real *velocity,
                           const wh_real *u);
  /* These add the term times the mass to a vector whose fields are `stride` apart. */
  void (*add_at_start)(const wh_active_source *self, size_t stride, wh_real *to);
  void (*add_at_end)(const wh_active_source *self, size_t stride, wh_real *to);
  /* Between steps, either adds its rate of decay at each node, or gives a frequency. A wave's is asked for
   * only now and then, as is a rate that does not follow the flow or the time. */
  wh_stiffness stiffness;
  bool follows_flow;
  const char *title; /* for messages on the step */
  void (*add_decay)(const wh_active_source *self, wh_real *rate);
  whorl_status (*frequency)(const wh_active_source *self, double *frequency);
};

/* For add_at_end: the source is its values. */
void wh_add_source_values(const wh_active_source *self, size_t stride, wh_real *to);

/* Evaluates those of its values that see the flow, or only their sink. */
void wh_follow_flow(const wh_active_source *self, double time, bool with_values);

/* For add_decay, where the type finds a sink. */
void wh_add_source_sink(const wh_active_source *self, wh_real *rate);

/* Adds the rate of the drag of its bodies. */
void wh_add_drag_rate(const wh_active_source *self, wh_real *rate);

bool wh_has_drag(int32_t count, const wh_source *source); /* whether any is one; not collective */

/* An entry of one of these kinds, which is a source or else sets the filter. It leaves source->type NULL
 * then. */
whorl_status wh_read_source(const wh_key *const *kinds, const wh_entry *entry, wh_source *source,
                            wh_filter *filter);

#endif
