/* Refuses what does not repeat with the rotation between periodic sides. */
#include "sim/case/physics.h"

#include "base/formula_code.h"
#include "mesh/frames.h"
#include "mesh/match.h"
#include "mesh/parts.h"
#include "physics/lists.h"
#include <string.h>

enum { PARTS = 27 };

static const double tolerance = 0.01; /* as a share of the largest value */

/* A vector or a scalar that the case gives, in the volume or on a zone. */
typedef struct {
  int components;
  const wh_formula *const *value;
  const wh_formula *factor; /* or NULL */
  int32_t zone;
  double time;
} given;

/* Its values at the middles of the parts that lie on seams, brought home. */
typedef struct {
  size_t count;
  int64_t *entity, (*agreed)[3];
  struct sample {
    double at[3], value[3];
    const wh_seam_frame *frame;
  } * sample;
  double largest;
} survey;

static bool is_known(const wh_formula *formula) { return formula && !wh_formula_uses_noise(formula); }

/* Of u, v or w from 0, and of nx, ny or nz from 3; else -1. */
static int component_named(const char *name) {
  if (wh_normal_axis(name) >= 0) return 3 + wh_normal_axis(name);
  return strlen(name) == 1 && strchr("uvw", *name) ? *name - 'u' : -1;
}

/* For some velocity and normal at the node's home, and other fields of 1. What a mean is taken of must repeat
 * too, so that stands for it. */
static double value_of(const wh_formula *formula, const struct sample *where, double time) {
  static const double vector[2][3] = {{0.9, -0.3, 0.5}, {0.28, 0.768, 0.576}};
  double at[WH_CODE_FIELD + WH_FORMULA_INPUTS] = {where->at[0], where->at[1], where->at[2]};
  at[WH_CODE_TIME] = time;
  for (int n = 0; n < wh_formula_inputs(formula); n++) {
    const int c = component_named(wh_formula_input(formula, n));
    at[WH_CODE_FIELD + n] = c < 0          ? 1
                            : where->frame ? wh_dot(where->frame->matrix[c % 3], vector[c / 3])
                                           : vector[c / 3][c % 3];
  }
  const wh_instruction *program = wh_formula_program(formula);
  for (size_t i = formula->count; i-- > 0;)
    if (program[i].length > 0)
      at[WH_CODE_FIELD + (int)program[i].number] =
          wh_formula_run_part(formula, i + 1, i + 1 + program[i].length, at);
  return wh_formula_run(formula, at);
}

static bool acts_on(const given *g, const wh_element *element, int part) {
  bool acts = g->zone == WH_NO_ZONE;
  for (int face = 0; face < 6; face++)
    acts |= element->zone[face] == g->zone && wh_part_place(part, face / 2) == 2 * (face % 2);
  return acts;
}

static void sample_element(const wh_mesh *mesh, int32_t e, const given *g, survey *s) {
  double xyz[3][PARTS];
  wh_mesh_nodes(mesh, e, 3, (double *)xyz);
  for (int part = 0; part < PARTS; part++) {
    if (!acts_on(g, &mesh->element[e], part)) continue;
    struct sample one = {{xyz[0][part], xyz[1][part], xyz[2][part]}, .frame = wh_frame_at(mesh, e, 3, part)};
    for (int c = 0; c < g->components; c++)
      one.value[c] =
          value_of(g->value[c], &one, g->time) * (g->factor ? value_of(g->factor, &one, g->time) : 1);
    s->largest = fmax(s->largest, sqrt(wh_dot(one.value, one.value)));
    if (!one.frame) continue;
    if (g->components == 3) wh_bring_home(one.frame, one.value);
    s->entity[s->count] = 4 * mesh->element[e].entity[part] + wh_part_dimension(part);
    memcpy(s->agreed[s->count], one.value, sizeof one.value);
    s->sample[s->count++] = one;
  }
}

static whorl_status compare(wh_case *c, const char *key, bool is_vector, const survey *s) {
  for (size_t n = 0; n < s->count; n++) {
    const struct sample *own = &s->sample[n];
    double other[3];
    memcpy(other, s->agreed[n], sizeof other);
    for (int d = 0; d < 3 && is_vector && own->frame->fold; d++)
      other[d] = wh_dot(own->frame->matrix[d], own->value);
    const double miss = wh_distance(own->value, other);
    if (miss > tolerance * s->largest)
      return WH_CASE_FAULT(c, "%s: %s, but misses that by %.3g at (%g, %g, %g)", key,
                           is_vector
                               ? "the vector must rotate with the periodic sides"
                               : "must not change if the flow is rotated from one periodic side to the other",
                           miss, own->at[0], own->at[1], own->at[2]);
  }
  return WHORL_OK;
}

/* Collective. Tries it early and late in the run. */
static whorl_status check_given(wh_case *c, const wh_mesh *mesh, const char *key, given g) {
  for (int n = 0; n < g.components; n++)
    if (!is_known(g.value[n]) || (g.factor && !is_known(g.factor))) return WHORL_OK;
  wh_pool pool = {.ctx = c->ctx};
  size_t room = 0;
  for (int32_t e = 0; e < mesh->count; e++)
    for (int part = 0; part < PARTS; part++) room += wh_frame_at(mesh, e, 3, part) != NULL;
  survey s = {.entity = wh_pool_host(&pool, room, sizeof *s.entity, "values on seams"),
              .agreed = wh_pool_host(&pool, room, sizeof *s.agreed, "values on seams"),
              .sample = wh_pool_host(&pool, room, sizeof *s.sample, "values on seams")};
  whorl_status st;
  WH_TRY(wh_agree(c->ctx, pool.status ? pool.status : c->pool.status));
  for (int n = 0; n < 2; n++) {
    g.time = c->clock.start + (n ? M_SQRT1_2 : M_PI / 100) * (c->clock.end - c->clock.start);
    s.count = 0, s.largest = 0;
    for (int32_t e = 0; e < mesh->count; e++) sample_element(mesh, e, &g, &s);
    MPI_Allreduce(MPI_IN_PLACE, &s.largest, 1, MPI_DOUBLE, MPI_MAX, c->ctx->comm);
    WH_TRY(wh_match_once(c->ctx, s.count, s.entity, WH_MATCH_LEAST, 3, (int64_t *)s.agreed));
    WH_TRY(wh_agree(c->ctx, compare(c, key, g.components == 3, &s)));
  }
done:
  wh_pool_free(&pool);
  return st;
}

/* Collective. As at any periodic side, a scalar may jump with the position. So only those are tried that use
 * components. */
static whorl_status check_scalar(wh_case *c, const wh_mesh *mesh, const wh_formula *formula, int32_t zone) {
  for (int n = 0; n < wh_formula_inputs(formula); n++)
    if (component_named(wh_formula_input(formula, n)) >= 0)
      return check_given(c, mesh, wh_formula_key(formula), (given){1, &formula, .zone = zone});
  return WHORL_OK;
}

static whorl_status check_scalars(wh_case *c, const wh_mesh *mesh, const wh_equation_settings *eq) {
  const bool is_scalar = eq != &c->flow.velocity;
  WH_CHECK(check_scalar(c, mesh, eq->varying_conductivity, WH_NO_ZONE));
  WH_CHECK(check_scalar(c, mesh, eq->varying_capacity, WH_NO_ZONE));
  for (int32_t n = 0; n < eq->source_count; n++)
    WH_CHECK(check_scalar(c, mesh, is_scalar ? eq->source[n].value[0] : eq->source[n].rate, WH_NO_ZONE));
  for (int32_t z = 0; z < mesh->zone_count; z++) {
    const wh_condition *b = &eq->boundary[z];
    const wh_formula *const formula[] = {b->pressure, b->transfer, b->value[0], b->flux[0]};
    for (int n = 0; n < (is_scalar ? 4 : 1); n++) WH_CHECK(check_scalar(c, mesh, formula[n], z));
  }
  return WHORL_OK;
}

/* A filter is in the case's list, but is no source. */
static const char *key_of_source(wh_case *c, int32_t n) {
  json_object *list = wh_member(wh_member(c->checked.root, "fluid"), "source_terms");
  int place = 0;
  for (; place < wh_length(list); place++) {
    const wh_key *kind = wh_find_kind(wh_velocity_sources, wh_text(wh_item(list, place), "type"));
    if (!((const wh_source_type *)kind)->read_filter && n-- == 0) break;
  }
  return wh_case_text(c, "case.fluid.source_terms[%d]", place);
}

static whorl_status check_forces(wh_case *c, const wh_mesh *mesh) {
  const double *axis = mesh->axis;
  const int direction = c->flow.flow_rate.direction - 1;
  if (direction >= 0 && axis[direction] < 1 - 1e-9)
    return WH_CASE_FAULT(
        c,
        "case.fluid.flow_rate_force.direction: must be the axis about which the periodic sides are rotated, "
        "(%g, %g, %g). Drive a flow round that by a source term",
        axis[0], axis[1], axis[2]);
  for (int32_t n = 0; n < c->flow.velocity.source_count; n++) {
    const wh_source *source = &c->flow.velocity.source[n];
    const char *key = key_of_source(c, n);
    WH_CHECK(check_given(c, mesh, key, (given){3, source->value, source->rate, .zone = WH_NO_ZONE}));
    if (source->type->suits_axis && !source->type->suits_axis(source, axis))
      return WH_CASE_FAULT(
          c, "%s: must act alike all round the axis about which the periodic sides are rotated, (%g, %g, %g)",
          key, axis[0], axis[1], axis[2]);
  }
  return WHORL_OK;
}

whorl_status wh_case_check_seam(wh_case *c, const wh_mesh *mesh) {
  if (c->mesh.is_cyclic && !wh_has_frames(mesh))
    wh_warn(c->ctx, "case.fluid.cyclic is set, but no periodic sides of the mesh differ by a rotation");
  if (!wh_has_frames(mesh)) return WHORL_OK;
  json_object *list = wh_member(wh_member(c->checked.root, "fluid"), "boundary_conditions");
  for (int32_t z = 0; z < mesh->zone_count; z++) {
    const wh_condition *condition = &c->flow.velocity.boundary[z];
    const char *key =
        wh_case_text(c, "case.fluid.boundary_conditions[%d]", wh_case_entry_of_zone(list, &mesh->zone[z]));
    WH_CHECK(check_given(c, mesh, key, (given){3, condition->value, .zone = z}));
    WH_CHECK(check_given(c, mesh, key, (given){3, condition->flux, .zone = z}));
  }
  WH_CHECK(check_scalars(c, mesh, &c->flow.velocity));
  for (int32_t n = 0; n < c->flow.scalar_count; n++) WH_CHECK(check_scalars(c, mesh, &c->scalar[n]));
  return check_forces(c, mesh);
}
