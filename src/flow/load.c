#include "flow/load.h"

#include "flow/load.sweeps.h"
#include "mesh/shift.h"
#include "sem/assemble.h"
#include "sem/rotate.h"
#include "sem/skin.h"
#include <string.h>

typedef struct wh_surface {
  const wh_surface_point *points;
  int32_t count;
  const wh_surface_anchor *anchors; /* if the mesh moves, */
  int64_t moves;                    /* and the shape that the points have */
} wh_surface;

static void describe_face(const wh_space *space, int32_t element, int face, wh_surface_point *points) {
  const int nq = space->reference.nq;
  wh_metrics metrics[WH_MAX_NODES];
  double xyz[3 * WH_MAX_NODES];
  const wh_mesh rest = wh_mesh_at_rest(space->mesh);
  wh_element_metrics(&rest, element, &space->reference, metrics);
  wh_mesh_nodes(&rest, element, nq, xyz);
  for (int p = 0; p < nq * nq; p++) {
    int index[3];
    const int node = wh_face_node(nq, face, p, index);
    points[p].element = element;
    points[p].frame = wh_frame_on_device(space, element, node);
    wh_face_area(&space->reference, metrics, face, p, points[p].area);
    for (int a = 0; a < 3; a++) {
      points[p].index[a] = (uint8_t)index[a];
      points[p].position[a] = xyz[a * nq * nq * nq + node];
      for (int x = 0; x < 3; x++)
        points[p].inverse[a][x] = metrics[node].cofactor[a][x] / metrics[node].jacobian;
    }
    if (!wh_is_axisymmetric(space->mesh)) continue;
    points[p].curvature = M_PI * points[p].inverse[2][2];
    points[p].position[2] = 0;
  }
}

static const wh_surface_anchor *make_anchors(wh_pool *pool, const wh_space *space, int32_t zone,
                                             const wh_surface_point *points, int32_t count) {
  const int nq = space->reference.nq;
  wh_surface_anchor *anchors = wh_pool_host(pool, count, sizeof *anchors, "surface points"), *next = anchors;
  for (int32_t f = 0; anchors && f < 6 * space->mesh->count; f++)
    for (int p = 0; space->mesh->element[f / 6].zone[f % 6] == zone && p < nq * nq; p++, next++) {
      next->entry = wh_face_entry_at(space, f / 6, f % 6, p);
      next->node = wh_node_of(&space->numbering, f / 6, wh_face_node(nq, f % 6, p, (int[3]){0}));
      memcpy(next->first, points[next - anchors].position, sizeof next->first);
    }
  const wh_surface_anchor *on_device =
      wh_pool_upload(pool, anchors, count, sizeof *anchors, "surface points");
  wh_pool_drop(pool, anchors);
  return on_device;
}

static void follow_mesh(const wh_space *space, wh_surface *surface) {
  if (surface->moves == wh_mesh_moves(space->mesh)) return;
  const wh_resurface_args args = {wh_sweep_over(space, surface->count),
                                  wh_metrics_table_of(space),
                                  surface->anchors,
                                  space->displacement,
                                  space->on_elements[space->type].turn,
                                  (wh_surface_point *)surface->points};
  WH_SWEEP(space, WHORL_FLOAT64, resurface, args);
  surface->moves = wh_mesh_moves(space->mesh);
}

static whorl_status make_surface(wh_pool *pool, const wh_space *space, int32_t zone, wh_surface *surface) {
  const wh_mesh *mesh = space->mesh;
  const int per_face = space->reference.nq * space->reference.nq;
  int32_t count = 0;
  for (int32_t e = 0; e < mesh->count; e++)
    for (int face = 0; face < 6; face++) count += mesh->element[e].zone[face] == zone ? per_face : 0;
  wh_surface_point *points = wh_pool_host(pool, count, sizeof *points, "surface points");
  WH_CHECK(pool->status);
  for (int32_t e = 0, next = 0; e < mesh->count; e++)
    for (int face = 0; face < 6; face++)
      if (mesh->element[e].zone[face] == zone) {
        describe_face(space, e, face, points + next);
        next += per_face;
      }
  *surface = (wh_surface){.points = wh_pool_upload(pool, points, count, sizeof *points, "surface points"),
                          .count = count,
                          .anchors = mesh->shift ? make_anchors(pool, space, zone, points, count) : NULL};
  wh_pool_drop(pool, points);
  return pool->status;
}

static whorl_status prepare(wh_loads *loads, const wh_system *system, int32_t zone) {
  const wh_space *space = system->space;
  const size_t nq = space->reference.nq;
  if (!loads->surface) {
    loads->surface = wh_pool_host(system->pool, space->mesh->zone_count, sizeof *loads->surface, "surfaces");
    loads->derivative =
        wh_pool_upload(system->pool, space->reference.derivative, nq * nq, sizeof(double), "derivative");
  }
  WH_CHECK(system->pool->status);
  return make_surface(system->pool, space, zone, &loads->surface[zone]);
}

void wh_keep_axial(const double centre[3], double force[3], double torque[3]) {
  force[1] = force[2] = 0;
  torque[1] = -centre[2] * force[0];
  torque[2] = centre[1] * force[0];
}

static whorl_status describe_zone(wh_loads *loads, const wh_equation *velocity, const wh_pressure *pressure,
                                  int32_t zone, wh_load_args *args) {
  const wh_space *space = velocity->system->space;
  if (!loads->surface || !loads->surface[zone].points)
    WH_CHECK(wh_agree(space->pool.ctx, prepare(loads, velocity->system, zone)));
  wh_surface *surface = loads->surface + zone;
  follow_mesh(space, surface);
  wh_stress applied = {0};
  if (velocity->u->is_advanced) wh_conditions_stress(&velocity->conditions, zone, &applied);
  *args = (wh_load_args){.on = wh_sweep_over(space, surface->count),
                         .points = surface->points,
                         .nq = space->reference.nq,
                         .read = space->parts,
                         .read_vector = wh_vector_parts(space),
                         .derivative = loads->derivative,
                         .u = wh_newest(velocity->u),
                         .p = pressure->p,
                         .eddy = velocity->eddy ? wh_newest(velocity->eddy) : NULL,
                         .viscosity = velocity->settings.diffusivity,
                         .expands = pressure->expansion,
                         .list = applied.node,
                         .listed = applied.count,
                         .traction = {applied.values[0], applied.values[1], applied.values[2]},
                         .traction_scale = applied.scale};
  wh_fill_ghosts(space, args->u);
  return wh_pressure_offset(pressure, &args->pressure_offset);
}

whorl_status wh_find_load(wh_loads *loads, const wh_equation *velocity, const wh_pressure *pressure,
                          int32_t zone, const double centre[3], wh_load *load) {
  const wh_space *space = velocity->system->space;
  whorl_context *ctx = space->pool.ctx;
  wh_load_args args;
  WH_CHECK(describe_zone(loads, velocity, pressure, zone, &args));
  for (int x = 0; x < 3 && !wh_is_axisymmetric(space->mesh); x++) args.centre[x] = centre[x];
  WH_SWEEP(space, space->type, load, args);
  const int sums = sizeof *load / sizeof(double);
  wh_allreduce(space->stream, space->sums, sums, WHORL_OP_ADD);
  WH_CHECK(wh_agree(ctx, wh_read_sums(space, sums)));
  for (int n = 0; n < sums; n++) space->host_sums[n] *= pressure->density;
  memcpy(load, space->host_sums, sizeof *load);
  if (!wh_is_axisymmetric(space->mesh)) return WHORL_OK;
  wh_keep_axial(centre, load->pressure_force, load->pressure_torque);
  wh_keep_axial(centre, load->viscous_force, load->viscous_torque);
  return WHORL_OK;
}

static void describe_scalar(const wh_equation *scalar, int32_t zone, wh_wall_values_args *args) {
  const wh_equation_settings *settings = &scalar->settings;
  args->scalar = wh_newest(scalar->u);
  args->scalar_eddy = scalar->eddy ? wh_newest(scalar->eddy) : NULL;
  args->conductivity = settings->conductivity;
  args->eddy_conductivity = settings->inertia * settings->eddy_share;
  args->rounding = 45 * wh_epsilon(scalar->system->space);
  wh_applied applied = {0};
  args->is_given = scalar->u->is_advanced && !scalar->conjugate &&
                   !wh_patches_applied(&scalar->conditions.dirichlet, zone, &applied);
  if (wh_patches_applied(&scalar->conditions.flux[0], zone, &applied)) args->flux = applied.values;
  if (wh_patches_applied(&scalar->conditions.transfer, zone, &applied)) args->transfer = applied.values;
  args->list = applied.node;
  args->listed = applied.count;
  const wh_active_condition *active = wh_conditions_active(&scalar->conditions, zone);
  args->flux_scale = active ? settings->inertia : 1;
  if (active) args->flux = active->type->apply(active, NULL).values[0];
}

whorl_status wh_find_wall_values(wh_loads *loads, const wh_equation *velocity, const wh_pressure *pressure,
                                 const wh_equation *scalar, int32_t zone, double share, double *means) {
  const wh_space *space = velocity->system->space;
  wh_wall_values_args args = {.density = pressure->density,
                              .share = share,
                              .means = means,
                              .inertia = velocity->material.inertia,
                              .viscosity = wh_property_values(&velocity->material.conductivity)};
  WH_CHECK(describe_zone(loads, velocity, pressure, zone, &args.load));
  args.on = args.load.on;
  if (scalar) describe_scalar(scalar, zone, &args);
  WH_SWEEP(space, space->type, wall_values, args);
  return WHORL_OK;
}
