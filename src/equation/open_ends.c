#include "equation/open_ends.h"

#include "mesh/parts.h"
#include "sem/assemble.h"
#include "sem/rotate.h"
#include "sem/vector.h"

/* In a plane, a point stands for its whole column. */
static wh_open_point point_of(const wh_space *space, const wh_metrics *metrics, int32_t e, int face, int p) {
  const wh_reference *reference = &space->reference;
  wh_open_point at = {.element = e};
  const int node = wh_face_node(reference->nq, face, p, at.index);
  const double column = space->mesh->is_plane ? 2 / reference->weight[0] : 1;
  const double weight = column * wh_node_weight(reference, node);
  at.frame = wh_frame_on_device(space, e, node);
  wh_face_area(reference, metrics, face, p, at.area);
  for (int x = 0; x < 3; x++) at.area[x] *= column;
  const double square = wh_dot(at.area, at.area);
  if (square == 0) return at;
  for (int a = 0; a < 3; a++) at.slope[a] = weight * wh_dot(at.area, metrics[node].cofactor[a]) / square;
  at.depth = weight * metrics[node].jacobian / square;
  return at;
}

/* Without points it counts those of each node, in the place of the next. With them it moves each start on to
 * that. */
static void list_points(const wh_space *space, const wh_condition *of_zone, int32_t *start,
                        wh_open_point *point) {
  const int nq = space->reference.nq;
  wh_metrics metrics[WH_MAX_NODES];
  for (int32_t f = 0; f < 6 * space->mesh->count; f++) {
    const int32_t zone = space->mesh->element[f / 6].zone[f % 6];
    if (zone == WH_NO_ZONE || !of_zone[zone].type->fixes_pressure) continue;
    if (point) wh_element_metrics(space->mesh, f / 6, &space->reference, metrics);
    for (int p = 0; p < nq * wh_layers(space->mesh, nq); p++) {
      const int32_t place = start[wh_listed_at(space, f / 6, f % 6, p) + !point]++;
      if (!point) continue;
      point[place] = point_of(space, metrics, f / 6, f % 6, p);
      point[place].zone = zone;
      point[place].is_free = of_zone[zone].type->fixes == WH_FIXES_NOTHING;
      if (of_zone[zone].backflow_width > 0) point[place].depth = 0;
    }
  }
}

/* So the depth follows a mesh that stretches. `end` is that of each node's points. */
static whorl_status share_masses(wh_pool *work, const wh_space *space, const int32_t *end,
                                 wh_open_point *point) {
  double *mass = wh_pool_host(work, space->listed + 1, sizeof *mass, "open boundaries");
  WH_CHECK(work->status);
  WH_CHECK(wh_download(space, wh_from(space, space->mass, space->numbering.nodes.list_start), space->listed,
                       mass));
  for (int32_t node = 0, n = 0; node < space->listed; node++)
    for (; n < end[node]; n++) point[n].depth = mass[node] > 0 ? point[n].depth / mass[node] : 0;
  return WHORL_OK;
}

static whorl_status upload(wh_pool *work, wh_pool *pool, const wh_condition *of_zone, wh_open_ends *ends) {
  const wh_space *space = ends->space;
  const int32_t listed = space->listed;
  const size_t nq = space->reference.nq;
  int32_t *start = wh_pool_host(work, listed + 1, sizeof *start, "open boundaries");
  WH_CHECK(work->status);
  list_points(space, of_zone, start, NULL);
  for (int32_t n = 0; n < listed; n++) start[n + 1] += start[n];
  const int32_t count = start[listed];
  wh_open_point *point = wh_pool_host(work, count + 1, sizeof *point, "open boundaries");
  WH_CHECK(work->status);
  ends->args =
      (wh_enter_args){.on = wh_sweep_over(space, listed),
                      .start = wh_pool_upload(pool, start, listed + 1, sizeof *start, "open boundaries"),
                      .derivative = wh_pool_upload(pool, space->reference.derivative, nq * nq, sizeof(double),
                                                   "open boundaries"),
                      .nq = (int)nq,
                      .axes = 3 - space->mesh->is_plane,
                      .u_parts = wh_vector_parts(space)};
  list_points(space, of_zone, start, point);
  WH_CHECK(share_masses(work, space, start, point));
  ends->args.point = wh_pool_upload(pool, point, count, sizeof *point, "open boundaries");
  return pool->status;
}

whorl_status wh_open_ends_create(wh_system *system, const wh_condition *of_zone, bool has_substeps,
                                 wh_open_ends *ends) {
  bool is_open = false, is_guarded = true, has_pressure = false, has_inlet = false;
  for (const wh_condition *b = of_zone; b - of_zone < system->space->mesh->zone_count; b++) {
    is_open |= b->type->fixes_pressure;
    is_guarded &= !b->type->fixes_pressure || b->backflow_width > 0;
    has_pressure |= b->type->has_pressure;
    has_inlet |= b->type->has_values && !wh_is_wall(b);
  }
  if (!is_open) return WHORL_OK;
  *ends = (wh_open_ends){system->space, .is_on = !is_guarded && (has_pressure || !has_inlet),
                         .is_barred = has_substeps};
  wh_state_flag(&system->state, "fluid_enters", &ends->is_on);
  wh_pool work = {.ctx = system->pool->ctx};
  const whorl_status st = upload(&work, system->pool, of_zone, ends);
  wh_pool_free(&work);
  return wh_agree(work.ctx, st);
}

const bool *wh_open_ends_fluxes(const wh_open_ends *ends, wh_pool *pool, const wh_condition *of_zone) {
  if (!ends->space) return NULL;
  const int32_t zones = ends->space->mesh->zone_count;
  bool *has = wh_pool_host(pool, zones, sizeof *has, "open boundaries");
  for (int32_t z = 0; has && z < zones; z++)
    has[z] = of_zone[z].transfer || (of_zone[z].type->has_flux && !wh_formula_is_zero(of_zone[z].flux[0]));
  return has ? wh_pool_upload(pool, has, zones, sizeof *has, "open boundaries") : NULL;
}

static void sweep(const wh_open_ends *ends, const wh_real *velocity, const wh_real *s, int fields,
                  wh_open_field field) {
  const wh_space *space = ends->space;
  wh_enter_args args = ends->args;
  wh_fill_ghosts(space, velocity);
  WH_ASSERT(fields < 3 || s == velocity);
  args.on.sums = space->sums;
  args.fields = fields;
  args.s_parts = fields == 3 ? args.u_parts : space->parts;
  args.u = velocity;
  args.s = s;
  args.mass = wh_from(space, space->mass, space->numbering.nodes.list_start);
  args.diffusivity = field.diffusivity;
  args.has_flux = field.has_flux;
  args.y = wh_from(space, space->split, space->numbering.nodes.list_start);
  WH_SWEEP(space, space->type, enter, args);
}

void wh_open_ends_add(const wh_open_ends *ends, const wh_real *velocity, const wh_real *s, int fields,
                      wh_open_field field, wh_real *rhs) {
  if (!ends->is_on || ends->is_barred) return;
  const wh_space *space = ends->space;
  const wh_nodes *nodes = &space->numbering.nodes;
  sweep(ends, velocity, s, fields, field);
  for (int c = 0; c < fields; c++) {
    wh_real *term = wh_from(space, space->split, c * space->on_nodes.split_stride);
    const whorl_gs_data shared = {sizeof shared, wh_from(space, term, nodes->halo_start),
                                  .type = space->type};
    if (space->halo) wh_stream_note(space->stream, whorl_gs_apply(space->halo, space->stream, &shared));
    wh_affine_add(space,
                  (wh_affine_args){
                      .on.first = nodes->list_start, .c = {1}, .x = {term}, .y = wh_field_of(space, rhs, c)});
  }
}

whorl_status wh_open_ends_measure(wh_open_ends *ends, const wh_real *velocity, double diffusivity,
                                  double sums[WH_OPEN_SUMS]) {
  const wh_space *space = ends->space;
  sweep(ends, velocity, NULL, 0, (wh_open_field){.diffusivity = diffusivity});
  wh_allreduce(space->stream, space->sums, WH_OPEN_SUMS, WHORL_OP_ADD);
  WH_CHECK(wh_agree(space->pool.ctx, wh_read_sums(space, WH_OPEN_SUMS)));
  for (int n = 0; n < WH_OPEN_SUMS; n++) sums[n] = space->host_sums[n];
  ends->is_on |= wh_enters_much(sums);
  return WHORL_OK;
}
