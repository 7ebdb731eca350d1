/* The scalar and its flux on the outer faces of solids. */
#include "sim/components/wall.h"

#include "gs/pick.sweeps.h"
#include "sim/solid_fields.h"

enum { VALUE, CONDUCTIVITY, GRADIENT, INPUTS = GRADIENT + 3 };

typedef struct wh_dry_wall {
  wh_field *input[INPUTS];
  size_t count;         /* of points */
  const int32_t *node;  /* on the device, like the next */
  double *picked;       /* [input][point] */
  double *host, *means; /* copies of that, and of the wall's */
} dry_wall;

whorl_status wh_dry_wall_create(wh_component *self) {
  wh_wall *w = self->state;
  const wh_faces *faces = &w->faces;
  const size_t count = (size_t)faces->count * faces->per_face;
  dry_wall *d = w->dry = wh_pool_host(&self->pool, 1, sizeof *d, "wall");
  int32_t *node = wh_pool_host(&self->pool, count, sizeof *node, "nodes of faces");
  WH_CHECK(wh_agree(self->ctx, self->pool.status));
  for (size_t p = 0; p < count; p++) {
    const wh_zone_face face = faces->face[p / faces->per_face];
    node[p] = wh_node_of(
        &faces->space->numbering, face.element,
        wh_face_node(faces->space->reference.nq, face.face, (int)(p % faces->per_face), (int[3]){0}));
  }
  d->count = count;
  d->node = wh_pool_upload(&self->pool, node, count, sizeof *node, "nodes of faces");
  d->picked = wh_pool_device(&self->pool, count, INPUTS * sizeof(double), "values on a wall");
  d->host = wh_pool_host(&self->pool, count, INPUTS * sizeof(double), "values on a wall");
  d->means = wh_pool_host(&self->pool, count, WH_WALL_VALUES * sizeof(double), "means on a wall");
  WH_CHECK(wh_agree(self->ctx, self->pool.status));
  return wh_fields_of_conduction(self->fields, w->scalar, d->input + VALUE, d->input + GRADIENT,
                                 d->input + CONDUCTIVITY);
}

static whorl_status move_means(const wh_component *self, double share) {
  const wh_wall *w = self->state;
  const dry_wall *d = w->dry;
  const size_t count = d->count, bytes = count * WH_WALL_VALUES * sizeof *d->means;
  const double unit = wh_flow_references(self->flow, w->scalar).conductivity;
  WH_CHECK(whorl_copy(self->ctx, d->host, d->picked, count * INPUTS * sizeof *d->host));
  WH_CHECK(whorl_copy(self->ctx, d->means, w->means, bytes));
  for (size_t p = 0; p < count; p++) {
    double slope = 0, *mean = d->means + p * WH_WALL_VALUES;
    for (size_t x = 0; x < 3; x++) slope += d->host[(GRADIENT + x) * count + p] * w->faces.point[p].normal[x];
    mean[WH_WALL_DENSITY] = mean[WH_WALL_VISCOSITY] = 1; /* for wall units of 0 */
    mean[WH_WALL_FLUX] =
        (1 - share) * mean[WH_WALL_FLUX] + share * unit * d->host[CONDUCTIVITY * count + p] * slope;
    mean[WH_WALL_SCALAR] = (1 - share) * mean[WH_WALL_SCALAR] + share * d->host[VALUE * count + p];
  }
  return whorl_copy(self->ctx, w->means, d->means, bytes);
}

whorl_status wh_dry_wall_sample(wh_component *self, double share) {
  const dry_wall *d = ((const wh_wall *)self->state)->dry;
  const wh_space *space = wh_fields_space(self->fields);
  for (int n = 0; n < INPUTS; n++) {
    const double *values;
    WH_CHECK(wh_field_values(d->input[n], &values));
    const wh_pick_args pick = {.on = wh_sweep_over(space, (int32_t)d->count),
                               .index = d->node,
                               .x = values,
                               .y = d->picked + n * d->count};
    WH_SWEEP(space, WHORL_FLOAT64, pick, pick);
  }
  return wh_agree(self->ctx, move_means(self, share));
}
