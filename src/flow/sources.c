/* Source terms. Those that depend on the flow join the advection term and are extrapolated with it; the
 * others are known at the end of the step and need no extrapolation. */
#include "flow/state.h"

#include "mesh/parts.h"

/* Given values at all nodes: a constant, or a vector. */
typedef struct {
  wh_given given;
  double constant, *values;
} nodal;

struct wh_active_source {
  wh_source settings; /* its formulas serve only for creation */
  nodal value[3], rate;
  double *weight; /* of a relaxation: its rate times the mass */
  bool was_on;    /* when the rates were last set */
};

/* Collective. */
static whorl_status make_nodal(wh_flow *flow, const wh_formula *formula, const char *field, nodal *out) {
  if (formula && wh_formula_is_constant(formula)) {
    out->constant = wh_formula_value(formula, (double[3]){0}, 0);
    return WHORL_OK;
  }
  out->given = wh_make_given(&flow->pool, formula, &flow->user, flow->user.callbacks.source, field, NULL);
  out->values = wh_new_vector(flow->space, &flow->pool, WHORL_FLOAT64, 1, "source term");
  WH_CHECK(wh_agree(flow->pool.ctx, flow->pool.status));
  WH_CHECK(wh_flow_need_points(flow));
  if (!out->given.varies) wh_given_evaluate(flow->pool.ctx, &out->given, flow->points, 0, out->values);
  return WHORL_OK;
}

static void update(const wh_flow *flow, const nodal *n, double time) {
  if (n->given.varies) wh_given_evaluate(flow->pool.ctx, &n->given, flow->points, time, n->values);
}

static void weigh(const wh_space *space, const wh_active_source *s) {
  wh_affine_set(space, (wh_affine_args){.constant = s->rate.constant,
                                        .c = {1},
                                        .x = {s->rate.values},
                                        .weight = space->mass,
                                        .y = s->weight});
}

static whorl_status activate(wh_flow *flow, wh_flow_field first, int fields, wh_active_source *s) {
  const wh_source_kind kind = s->settings.kind;
  for (int c = 0; c < fields && (kind == WH_GIVEN_SOURCE || kind == WH_RELAXATION); c++)
    WH_CHECK(make_nodal(flow, s->settings.value[c], wh_flow_field_name(flow, first + c), &s->value[c]));
  if (kind != WH_RELAXATION) return WHORL_OK;
  WH_CHECK(make_nodal(flow, s->settings.rate, NULL, &s->rate));
  s->weight = wh_new_vector(flow->space, &flow->pool, WHORL_FLOAT64, 1, "rate of relaxation");
  WH_CHECK(wh_agree(flow->pool.ctx, flow->pool.status));
  weigh(flow->space, s);
  return WHORL_OK;
}

whorl_status wh_sources_create(wh_flow *flow, const wh_terms *terms, wh_flow_field first, double scale,
                               wh_sources *out) {
  *out = (wh_sources){terms->source_count, first == WH_FIELD_U ? 3 : 1, scale, NULL};
  out->source = wh_pool_host(&flow->pool, out->count, sizeof *out->source, "source terms");
  WH_CHECK(wh_agree(flow->pool.ctx, flow->pool.status));
  for (int32_t n = 0; n < out->count; n++) {
    out->source[n].settings = terms->source[n];
    WH_CHECK(activate(flow, first, out->fields, &out->source[n]));
  }
  return WHORL_OK;
}

static bool acts(const wh_active_source *s, double time) {
  return time >= s->settings.start_time && time <= s->settings.end_time;
}

/* Component c of a source that depends on the flow. */
static wh_affine_args reaction(const wh_flow *flow, const wh_active_source *s, int c) {
  const double *v = s->settings.vector, *reference = s->settings.reference, *u = flow->u[0];
  const size_t stride = flow->space->stride;
  const int next = (c + 1) % 3, last = (c + 2) % 3;
  if (s->settings.kind == WH_RELAXATION)
    return (wh_affine_args){.constant = v[c] * s->value[c].constant,
                            .c = {-v[c], v[c]},
                            .x = {u + c * stride, s->value[c].values},
                            .weight = s->weight};
  if (s->settings.kind == WH_ROTATION)
    return (wh_affine_args){.constant = v[last] * reference[next] - v[next] * reference[last],
                            .c = {v[next], -v[last]},
                            .x = {u + last * stride, u + next * stride},
                            .weight = flow->space->mass};
  const wh_scalar *scalar = &flow->scalar[s->settings.scalar]; /* it has already taken this step */
  return (wh_affine_args){.constant = -v[c] * reference[0],
                          .c = {v[c]},
                          .x = {scalar->u[scalar->settings.terms.frozen ? 0 : 1]},
                          .weight = flow->space->mass};
}

void wh_sources_react(const wh_flow *flow, const wh_sources *sources, double time) {
  const wh_space *space = flow->space;
  for (const wh_active_source *s = sources->source; s < sources->source + sources->count; s++) {
    if (s->settings.kind == WH_GIVEN_SOURCE || !acts(s, time)) continue;
    update(flow, &s->rate, flow->now.time);
    if (s->rate.given.varies) weigh(space, s);
    for (int c = 0; c < 3; c++) {
      update(flow, &s->value[c], flow->now.time);
      wh_affine_args args = reaction(flow, s, c);
      args.y = (double *)space->split + c * space->on_nodes.split_stride;
      if (args.c[0] != 0 || args.c[1] != 0) wh_affine_add(space, args);
    }
  }
}

void wh_sources_force(const wh_flow *flow, const wh_sources *sources, double time) {
  const wh_space *space = flow->space;
  for (const wh_active_source *s = sources->source; s < sources->source + sources->count; s++)
    for (int c = 0; c < sources->fields && s->settings.kind == WH_GIVEN_SOURCE && acts(s, time); c++) {
      const nodal *value = &s->value[c];
      update(flow, value, time);
      if (value->values || value->constant != 0)
        wh_affine_add(space, (wh_affine_args){.constant = sources->scale * value->constant,
                                              .c = {sources->scale},
                                              .x = {value->values},
                                              .weight = space->mass,
                                              .y = flow->force + c * space->stride});
    }
}

/* The largest length of the scalar's gradient, after averaging at shared nodes. */
static whorl_status steepest(const wh_flow *flow, const wh_scalar *scalar, double *slope) {
  const wh_space *space = flow->space;
  wh_momentum_args gradient = {
      .on = space->typed[WHORL_FLOAT64].on, .u = flow->u[0], .p = scalar->u[0], .y = space->split};
  const wh_average_args mean = {
      .on = space->on_nodes, .split = space->split, .mass = space->mass, .scale = 1, .y = flow->work};
  WH_ASSEMBLE(space, WHORL_FLOAT64, 3, momentum, gradient);
  WH_SWEEP(space, WHORL_FLOAT64, average, mean);
  for (int c = 0; c < 3; c++) {
    const double *part = flow->work + c * space->stride;
    (c > 0 ? wh_affine_add
           : wh_affine_set)(space, (wh_affine_args){.c = {1}, .x = {part}, .weight = part, .y = flow->work});
  }
  WH_CHECK(wh_largest_of(space, flow->work, 0, slope));
  *slope = sqrt(*slope);
  return WHORL_OK;
}

static whorl_status rate_buoyancy(wh_flow *flow) {
  double square = 0;
  for (const wh_active_source *s = flow->sources.source; s < flow->sources.source + flow->sources.count;
       s++) {
    if (s->settings.kind != WH_BUOYANCY || !acts(s, flow->now.time)) continue;
    const wh_scalar *scalar = &flow->scalar[s->settings.scalar];
    double slope = 0;
    if (!scalar->settings.terms.frozen) WH_CHECK(steepest(flow, scalar, &slope));
    square += slope * sqrt(wh_dot(s->settings.vector, s->settings.vector));
  }
  flow->now.rates.buoyancy = sqrt(square);
  return WHORL_OK;
}

/* Relaxations add up only where they overlap. */
static whorl_status rate_relaxation(wh_flow *flow) {
  int count = 0;
  flow->now.rates.relaxation = 0;
  for (const wh_active_source *s = flow->sources.source; s < flow->sources.source + flow->sources.count;
       s++) {
    if (s->settings.kind != WH_RELAXATION || !acts(s, flow->now.time)) continue;
    const double *v = s->settings.vector, most = fmax(fmax(v[0], v[1]), v[2]);
    update(flow, &s->rate, flow->now.time);
    (count++ > 0 ? wh_affine_add : wh_affine_set)(
        flow->space,
        (wh_affine_args){
            .constant = most * s->rate.constant, .c = {most}, .x = {s->rate.values}, .y = flow->work});
  }
  return count > 0 ? wh_largest_of(flow->space, flow->work, 0, &flow->now.rates.relaxation) : WHORL_OK;
}

whorl_status wh_sources_rate(wh_flow *flow, bool all) {
  double rotation[3] = {0};
  bool switches = false, varies = false;
  for (wh_active_source *s = flow->sources.source; s < flow->sources.source + flow->sources.count; s++) {
    const bool is_on = acts(s, flow->now.time);
    switches |= is_on != s->was_on;
    varies |= is_on && s->rate.given.varies;
    s->was_on = is_on;
    for (int c = 0; c < 3 && is_on && s->settings.kind == WH_ROTATION; c++)
      rotation[c] += s->settings.vector[c];
  }
  flow->now.rates.rotation = sqrt(wh_dot(rotation, rotation));
  if (all || switches) WH_CHECK(rate_buoyancy(flow));
  return switches || varies ? rate_relaxation(flow) : WHORL_OK;
}
