#include "flow/swirl.h"

#include "equation/follow.h"
#include "sem/scratch.h"
#include <math.h>

typedef struct {
  wh_real *weight; /* the mass over the radius */
} swirl;

static void weigh(const wh_system *system, const void *data) {
  const wh_space *space = system->space;
  wh_real *weight = ((const swirl *)data)->weight;
  wh_convert(space, 1, WHORL_FLOAT64, system->points.position + system->points.stride, space->type, weight);
  wh_affine_set(space, (wh_affine_args){.c = {1}, .x = {weight}, .weight = space->hoop, .y = weight});
}

static whorl_status create(wh_active_source *self) {
  wh_system *system = self->system;
  const wh_space *space = system->space;
  ((swirl *)self->own)->weight = wh_new_vector(space, system->pool, space->type, 1, "mass matrix");
  WH_CHECK(wh_agree(system->pool->ctx, system->pool->status));
  WH_CHECK(wh_need_points(system));
  weigh(system, self->own);
  return wh_follow_mesh(system, weigh, self->own, sizeof(swirl));
}

/* The mass times w / r. */
static wh_real *borrow_rotation(const wh_active_source *self, const wh_real *u) {
  const wh_space *space = self->system->space;
  wh_real *rotation = wh_borrow(space, 1);
  wh_affine_set(space, (wh_affine_args){.c = {1},
                                        .x = {wh_field_of(space, u, 2)},
                                        .weight = ((const swirl *)self->own)->weight,
                                        .y = rotation});
  return rotation;
}

static void add_force(const wh_active_source *self, size_t stride, wh_real *to) {
  const wh_space *space = self->system->space;
  const wh_real *u = wh_at_start(self->u);
  wh_real *rotation = borrow_rotation(self, u);
  for (int c = 1; c < 3; c++)
    wh_affine_add(space, (wh_affine_args){.c = {c == 1 ? 1 : -1},
                                          .x = {wh_field_of(space, u, 3 - c)},
                                          .weight = rotation,
                                          .y = wh_from(space, to, c * stride)});
  wh_return(space, rotation);
}

/* Inertial waves are up to twice as fast as the rotation. */
static whorl_status find_frequency(const wh_active_source *self, double *frequency) {
  const wh_space *space = self->system->space;
  wh_real *rotation = borrow_rotation(self, wh_newest(self->u)), *inverse = wh_borrow(space, 1);
  wh_invert(space, space->mass, inverse);
  wh_affine_set(space, (wh_affine_args){.c = {2}, .x = {rotation}, .weight = inverse, .y = rotation});
  wh_affine_set(space, (wh_affine_args){.c = {1}, .x = {rotation}, .weight = rotation, .y = rotation});
  const whorl_status st = wh_largest_of(space, rotation, 0, frequency);
  wh_return(space, rotation);
  *frequency = sqrt(*frequency);
  return st;
}

static const wh_source_type swirl_source = {.size = sizeof(swirl),
                                            .create = create,
                                            .add_at_start = add_force,
                                            .stiffness = WH_WAVE,
                                            .title = "the swirl",
                                            .frequency = find_frequency};

void wh_add_swirl(const wh_mesh *mesh, wh_pool *pool, wh_equation_settings *velocity) {
  if (!wh_is_axisymmetric(mesh) || velocity->no_advection) return;
  wh_source *longer = wh_pool_host(pool, velocity->source_count + 1, sizeof *longer, "source terms");
  if (!longer) return;
  for (int32_t n = 0; n < velocity->source_count; n++) longer[n] = velocity->source[n];
  longer[velocity->source_count++] =
      (wh_source){.type = &swirl_source, .start_time = -INFINITY, .end_time = INFINITY};
  velocity->source = longer;
}
