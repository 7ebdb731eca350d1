/* Tries the three directions that the first element suggests, and keeps the best. */
#include "mesh/product/attempt.h"

#include <stdio.h>
#include <string.h>

/* In the order of their worth. */
typedef enum { NO_LAYERS, NO_COLUMNS, FAR, NEAR, EXTRUDED, EXACT } outcome;

/* A miss m makes an iteration with the extrusion's solver gain a factor of about 1/m. */
static const double exact_miss = 1e-4, near_miss = 1;

typedef struct {
  wh_attempt attempt;
  outcome outcome;
  char obstacle[sizeof(((wh_product *)NULL)->obstacle)];
} candidate;

static whorl_status try_direction(candidate *c, int axis) {
  wh_attempt *attempt = &c->attempt;
  whorl_status st;
  c->outcome = NO_LAYERS;
  WH_TRY(wh_find_layers(attempt, axis));
  c->outcome = NO_COLUMNS;
  WH_TRY(wh_find_columns(attempt));
  st = wh_measure_prisms(attempt);
  if (st == WHORL_OK)
    c->outcome = attempt->miss <= exact_miss ? EXACT : EXTRUDED;
  else
    c->outcome = attempt->miss <= near_miss ? NEAR : FAR;
done:
  if (st != WHORL_ERR_INPUT) return st;
  snprintf(c->obstacle, sizeof c->obstacle, "%.*s", (int)sizeof c->obstacle - 1, attempt->pool.ctx->error);
  attempt->pool.ctx->error[0] = '\0';
  return WHORL_OK;
}

/* Many layers leave a small plane to factor. Periodic ones share factors in pairs, and prisms their geometry.
 */
static int worth(const wh_attempt *attempt) {
  return attempt->layering.layers * (attempt->layering.periodic ? 3 : 1) * (attempt->all_prisms ? 4 : 1);
}

static double mean_thickness(const wh_layering *layering) {
  return (layering->height[layering->layers] - layering->height[0]) / layering->layers;
}

/* Rounding in the factors of the plane grows with the square of its elements' aspect ratio, so a direction
 * that is far thinner than another must be the line. */
static bool is_better(const candidate *a, const candidate *b) {
  if (a->outcome != b->outcome) return a->outcome > b->outcome;
  if (a->outcome != EXACT) return a->outcome < FAR || a->attempt.miss <= b->attempt.miss;
  const double ratio = mean_thickness(&a->attempt.layering) / mean_thickness(&b->attempt.layering);
  return ratio < 1e-3 || (ratio < 1e3 && worth(&a->attempt) >= worth(&b->attempt));
}

static whorl_status adopt(wh_mesh *mesh, const wh_attempt *attempt, int axis) {
  wh_layering *layering = &mesh->product.along[axis];
  *layering = attempt->layering;
  layering->height = wh_pool_host(&mesh->pool, layering->layers + 1, sizeof(double), "heights of layers");
  WH_CHECK(wh_agree(mesh->ctx, mesh->pool.status));
  memcpy(layering->height, attempt->layering.height, (layering->layers + 1) * sizeof(double));
  for (int32_t e = 0; e < mesh->count; e++) mesh->element[e].along[axis] = attempt->placing[e];
  return WHORL_OK;
}

whorl_status wh_find_product(wh_draft *draft) {
  wh_mesh *mesh = draft->mesh;
  wh_product *product = &mesh->product;
  candidate candidates[3];
  whorl_status st = WHORL_OK;
  int best = 0, exact = 0;
  for (int axis = 0; axis < 3; axis++)
    candidates[axis] = (candidate){.attempt = {.draft = draft, .pool = {.ctx = draft->ctx}}};
  for (int axis = 0; axis < 3; axis++) {
    WH_TRY(try_direction(&candidates[axis], axis));
    if (is_better(&candidates[axis], &candidates[best])) best = axis;
    exact += candidates[axis].outcome == EXACT;
  }
  const candidate *winner = &candidates[best];
  memcpy(product->obstacle, winner->obstacle, sizeof product->obstacle);
  if (winner->outcome < NEAR) goto done;
  product->axes = exact == 3 ? 3 : 1;
  product->is_extruded = winner->outcome >= EXTRUDED;
  product->miss = winner->attempt.miss;
  for (int32_t e = 0; e < mesh->count; e++) mesh->element[e].is_prism = winner->attempt.is_prism[e];
  for (int axis = 0; axis < product->axes; axis++)
    WH_TRY(adopt(mesh, &candidates[(best + axis) % 3].attempt, axis));
  st = wh_list_columns(&winner->attempt);
done:
  for (int axis = 0; axis < 3; axis++) wh_pool_free(&candidates[axis].attempt.pool);
  return st;
}
