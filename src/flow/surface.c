#include "flow/surface.h"

#include "flow/surface.sweeps.h"
#include "mesh/shift.h"
#include "sem/assemble.h"
#include "sem/rotate.h"
#include "sem/skin.h"
#include <string.h>

typedef struct wh_kept_surface {
  const wh_surface_point *points;
  int32_t count;
  const wh_surface_anchor *anchors; /* if the mesh moves, */
  int64_t moves;                    /* and the shape that the points have */
} kept_surface;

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

static void follow_mesh(const wh_space *space, kept_surface *surface) {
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

static whorl_status make_surface(wh_pool *pool, const wh_space *space, int32_t zone, kept_surface *surface) {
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
  *surface = (kept_surface){.points = wh_pool_upload(pool, points, count, sizeof *points, "surface points"),
                            .count = count,
                            .anchors = mesh->shift ? make_anchors(pool, space, zone, points, count) : NULL};
  wh_pool_drop(pool, points);
  return pool->status;
}

static whorl_status prepare(wh_surfaces *all, const wh_system *system, int32_t zone) {
  const wh_space *space = system->space;
  const size_t nq = space->reference.nq;
  if (!all->of_zone) {
    all->of_zone = wh_pool_host(system->pool, space->mesh->zone_count, sizeof *all->of_zone, "surfaces");
    all->derivative =
        wh_pool_upload(system->pool, space->reference.derivative, nq * nq, sizeof(double), "derivative");
  }
  WH_CHECK(system->pool->status);
  return make_surface(system->pool, space, zone, &all->of_zone[zone]);
}

whorl_status wh_need_surface(wh_surfaces *all, const wh_system *system, int32_t zone) {
  if (all->of_zone && all->of_zone[zone].points) return WHORL_OK;
  return wh_agree(system->pool->ctx, prepare(all, system, zone));
}

wh_surface wh_surface_now(const wh_surfaces *all, const wh_space *space, int32_t zone) {
  kept_surface *kept = all->of_zone + zone;
  follow_mesh(space, kept);
  return (wh_surface){.points = kept->points,
                      .count = kept->count,
                      .nq = space->reference.nq,
                      .stride = space->stride,
                      .read = space->parts,
                      .read_vector = wh_vector_parts(space),
                      .derivative = all->derivative};
}
