/* An inlet that takes the values of a plane further on, as they were at the start of the step. */
#include "config/tables.h"
#include "equation/inlet.h"
#include "mesh/parts.h"
#include "physics/lists.h"
#include "sem/taps.h"

typedef struct {
  bool has_offset; /* else a scalar takes that of the velocity */
  double offset[3];
  wh_taps taps;
} recycling;

static whorl_status read_recycling(const wh_entry *entry, wh_condition *condition) {
  recycling *r = condition->own;
  r->has_offset = wh_member(entry->json, "offset");
  if (r->has_offset) wh_triple(entry->json, "offset", r->offset);
  return wh_read_inlet(entry, condition);
}

/* Or NULL. */
static const double *offset_of(const wh_site *site) {
  const recycling *r = site->condition->own;
  if (!r->has_offset && site->velocity->type == &wh_recycled_condition) r = site->velocity->own;
  return r->has_offset ? r->offset : NULL;
}

static whorl_status shift_points(wh_pool *pool, const wh_site *site, double **shifted) {
  const double *offset = offset_of(site);
  *shifted = wh_pool_host(pool, site->count, sizeof *site->position, "points of a recycling plane");
  WH_CHECK(wh_agree(pool->ctx, pool->status));
  for (int32_t n = 0; n < 3 * site->count; n++)
    (*shifted)[n] =
        site->position[n / 3][n % 3] + (offset && n % 3 < 3 - site->mesh->is_plane ? offset[n % 3] : 0);
  return WHORL_OK;
}

static whorl_status require_inside(wh_pool *pool, const wh_site *site, const double *offset) {
  whorl_location *found = wh_pool_host(pool, site->count, sizeof *found, "locations");
  uint8_t *is_outside = wh_pool_host(pool, site->count, 1, "locations");
  double *shifted, at[3];
  WH_CHECK(shift_points(pool, site, &shifted));
  WH_CHECK(wh_find_near(site->mesh, site->nq, site->count, shifted, found));
  for (int32_t n = 0; n < site->count; n++)
    is_outside[n] = !wh_is_within(found + n, WH_INLET_REACH * site->width);
  if (!wh_site_first_fault(site, is_outside, at)) return WHORL_OK;
  return WH_SITE_FAULT(
      site,
      ".offset: the recycling plane lies outside the mesh at (%g, %g, %g), which the point (%g, %g, %g) of zone %s would copy",
      at[0] + offset[0], at[1] + offset[1], at[2] + (site->mesh->is_plane ? 0 : offset[2]), at[0], at[1],
      at[2], wh_describe_zones(&site->mesh->zone[site->zone], 1).text);
}

static whorl_status check(const wh_site *site, double start, double end) {
  const double *offset = offset_of(site);
  const wh_zone_text zone = wh_describe_zones(&site->mesh->zone[site->zone], 1);
  (void)start, (void)end;
  if (!offset)
    return WH_SITE_FAULT(site, ".offset: is required, since the velocity is not recycled on zone %s",
                         zone.text);
  wh_pool pool = {.ctx = site->mesh->ctx};
  const whorl_status st = require_inside(&pool, site, offset);
  wh_pool_free(&pool);
  WH_CHECK(st);
  if (wh_dot(offset, site->normal) > WH_INLET_REACH * site->width) return WHORL_OK;
  return WH_SITE_FAULT(site, ".offset: (%g, %g, %g) does not lead away from zone %s into the flow", offset[0],
                       offset[1], offset[2], zone.text);
}

static whorl_status create(wh_inlet *self) {
  wh_pool work = {.ctx = self->system->pool->ctx};
  double *shifted;
  whorl_status st;
  WH_TRY(shift_points(&work, &self->site, &shifted));
  st = wh_taps_create(self->system->space, self->system->pool, self->u->components, self->site.count, shifted,
                      &((recycling *)self->own)->taps);
done:
  wh_pool_free(&work);
  return st;
}

static whorl_status supply(wh_inlet *self, const wh_real *earlier, double time) {
  (void)time;
  wh_taps_read(&((const recycling *)self->own)->taps, earlier, self->supplied);
  return WHORL_OK;
}

static void release(wh_inlet *self) { wh_taps_release(&((recycling *)self->own)->taps); }

static const wh_supplier supplier = {check, create, supply, release};

#define OFFSET "offset", WH_NUMBER, 3, RANGE(-SQUARABLE, SQUARABLE)

const wh_condition_type wh_recycled_condition = {
    .key = {"recycled",
            .keys = KEYS({OFFSET, .required = true}, {"bulk_velocity", WH_FORMULA, .required = true})},
    WH_INLET_TYPE(recycling, read_recycling, supplier)};

const wh_condition_type wh_recycled_scalar_condition = {
    .key = {"recycled", .keys = KEYS({OFFSET}, {"bulk_value", WH_FORMULA})},
    WH_INLET_TYPE(recycling, read_recycling, supplier)};
