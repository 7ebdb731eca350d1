/* What the case and the mesh tell of an inlet. */
#include "equation/inlet.h"

#include "mesh/parts.h"

static bool is_on(const wh_site *site, int32_t f) {
  return site->mesh->element[f / 6].zone[f % 6] == site->zone;
}

/* The sums are the normal and the area, and the box is -low and then high. */
static void add_face(wh_site *site, const wh_reference *reference, int32_t f, double sum[4], double box[6]) {
  const int nq = site->nq, nodes = nq * nq * nq;
  wh_metrics metrics[WH_MAX_NODES];
  double xyz[3 * WH_MAX_NODES];
  wh_element_metrics(site->mesh, f / 6, reference, metrics);
  wh_mesh_nodes(site->mesh, f / 6, nq, xyz);
  for (int p = 0; p < nq * nq; p++) {
    double area[3];
    wh_face_area(reference, metrics, f % 6, p, area);
    for (int x = 0; x < 3; x++) sum[x] -= area[x];
    sum[3] += sqrt(wh_dot(area, area));
    if (p >= nq * wh_layers(site->mesh, nq)) continue;
    const int node = wh_face_node(nq, f % 6, p, (int[3]){0});
    for (int x = 0; x < 3; x++) {
      const double at = site->position[site->count][x] = xyz[x * nodes + node];
      box[x] = fmax(box[x], -at);
      box[3 + x] = fmax(box[3 + x], at);
    }
    site->count++;
  }
}

whorl_status wh_site_measure(wh_pool *pool, wh_site *site) {
  const wh_mesh *mesh = site->mesh;
  size_t faces = 0;
  for (int32_t f = 0; f < 6 * mesh->count; f++) faces += is_on(site, f);
  site->count = 0;
  site->position =
      wh_pool_host(pool, faces * site->nq * site->nq, sizeof *site->position, "points of an inlet");
  WH_CHECK(wh_agree(pool->ctx, pool->status));
  wh_reference reference;
  wh_make_reference(site->nq, &reference);
  double sum[4] = {0}, box[6] = {-INFINITY, -INFINITY, -INFINITY, -INFINITY, -INFINITY, -INFINITY};
  for (int32_t f = 0; f < 6 * mesh->count; f++)
    if (is_on(site, f)) add_face(site, &reference, f, sum, box);
  MPI_Allreduce(MPI_IN_PLACE, sum, 4, MPI_DOUBLE, MPI_SUM, pool->ctx->comm);
  MPI_Allreduce(MPI_IN_PLACE, box, 6, MPI_DOUBLE, MPI_MAX, pool->ctx->comm);
  site->area = sum[3];
  site->width = 0;
  for (int x = 0; x < 3 && site->area > 0; x++) {
    site->normal[x] = sum[x] / site->area;
    site->width = hypot(site->width, box[x] + box[3 + x]);
  }
  return WHORL_OK;
}

int wh_site_first_fault(const wh_site *site, const uint8_t *fault, double position[3]) {
  int found = 0;
  for (int x = 0; x < 4; x++) {
    double least = INFINITY;
    for (int32_t n = 0; n < site->count; n++) {
      bool ties = fault[n];
      for (int y = 0; y < x; y++) ties &= site->position[n][y] == position[y];
      if (ties) least = fmin(least, x < 3 ? site->position[n][x] : fault[n]);
    }
    MPI_Allreduce(MPI_IN_PLACE, &least, 1, MPI_DOUBLE, MPI_MIN, site->mesh->ctx->comm);
    if (isinf(least)) break;
    if (x < 3)
      position[x] = least;
    else
      found = (int)least;
  }
  return found;
}

static const char *bulk_key(bool is_scalar) { return is_scalar ? "bulk_value" : "bulk_velocity"; }

/* A scalar's patch needs a formula, whose values the inlet replaces. */
whorl_status wh_read_inlet(const wh_entry *entry, wh_condition *condition) {
  const char *key = bulk_key(entry->components == 1), *text = wh_text(entry->json, key);
  condition->key = entry->key;
  if (text) condition->bulk = wh_reader_formula(entry->reader, text);
  if (entry->components == 1) condition->value[0] = wh_reader_formula(entry->reader, "0");
  WH_CHECK(entry->reader->pool->status);
  if (text && (wh_formula_uses_position(condition->bulk) || wh_formula_uses_fields(condition->bulk)))
    return WH_ENTRY_FAULT(entry, ".%s: is one number for the whole zone, so it may depend only on t", key);
  return WHORL_OK;
}

whorl_status wh_site_bulk(const wh_site *site, double time, double *bulk) {
  *bulk = site->condition->bulk ? wh_formula_value(site->condition->bulk, (double[3]){0}, time) : 0;
  if (isfinite(*bulk) && (site->field || *bulk >= 0)) return WHORL_OK;
  return WH_SITE_FAULT(site, ".%s: must be finite%s, but is %g at time %g", bulk_key(site->field),
                       site->field ? "" : " and not negative", *bulk, time);
}
