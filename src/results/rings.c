#include "results/rings.h"

#include "base/route.h"
#include <math.h>

#define REACH 0.01 /* as a share of the outer radius: a meshed wall is not quite a circle */

/* The least and the greatest distance of a wall from the axis, as -least and greatest. Without an inner wall,
 * which faces the axis, the least is 0. */
static void measure_walls(const wh_space *space, const wh_rings *rings, double range[2]) {
  const wh_mesh *mesh = space->mesh;
  const int nq = space->reference.nq, nodes = nq * nq * nq, b = (rings->axis + 1) % 3,
            c = (rings->axis + 2) % 3;
  range[0] = range[1] = -INFINITY;
  for (int32_t e = 0; e < mesh->count; e++)
    for (int face = 0; face < 6; face++) {
      if (mesh->element[e].zone[face] == WH_NO_ZONE) continue;
      double xyz[3 * WH_MAX_NODES], area[3];
      wh_metrics metrics[WH_MAX_NODES];
      wh_mesh_nodes(mesh, e, nq, xyz);
      wh_element_metrics(mesh, e, &space->reference, metrics);
      for (int p = 0; p < nq * nq; p++) {
        const int node = wh_face_node(nq, face, p, (int[3]){0});
        const double y = xyz[b * nodes + node] - rings->centre[b],
                     z = xyz[c * nodes + node] - rings->centre[c];
        const double r = hypot(y, z);
        wh_face_area(&space->reference, metrics, face, p, area);
        const double outwards = area[b] * y + area[c] * z,
                     size = r * hypot(area[rings->axis], hypot(area[b], area[c]));
        if (outwards < -size / 2) range[0] = fmax(range[0], -r);
        if (outwards > size / 2) range[1] = fmax(range[1], r);
      }
    }
  MPI_Allreduce(MPI_IN_PLACE, range, 2, MPI_DOUBLE, MPI_MAX, mesh->ctx->comm);
  if (isinf(range[0])) range[0] = 0;
}

/* Chebyshev points: half a set for a pipe, and a whole one between two walls. */
static void choose_radii(double inner, double outer, int32_t count, double *radius) {
  for (int32_t n = 0; n < count; n++) {
    const double s = sin(M_PI / 2 * n / (count - 1));
    radius[n] = inner > 0 ? inner + (outer - inner) * s * s : outer * s;
  }
}

typedef struct {
  wh_pool work;
  int64_t first; /* this rank's rings, numbered [station][radius] */
  int32_t points;
  double *turn, (*position)[3];
} share;

static void place_points(const wh_rings *rings, const double *radius, double from, double to, share *own) {
  for (int32_t n = 0; n < rings->angles; n++) {
    own->turn[2 * n] = cos(2 * M_PI * n / rings->angles);
    own->turn[2 * n + 1] = sin(2 * M_PI * n / rings->angles);
  }
  for (int32_t p = 0; p < own->points; p++) {
    const int64_t ring = own->first + p / rings->angles, station = ring / rings->radii;
    own->position[p][rings->axis] = from + (to - from) * ((double)station + 0.5) / rings->stations;
    for (int n = 0; n < 2; n++) {
      const int a = (rings->axis + 1 + n) % 3;
      own->position[p][a] =
          rings->centre[a] + radius[ring % rings->radii] * own->turn[2 * (p % rings->angles) + n];
    }
  }
}

/* Of a ring's points, each has an image in every sector. */
static int32_t sectors_of(const wh_mesh *mesh, const wh_rings *rings) {
  return mesh->sectors > 0 && mesh->axis[rings->axis] == 1 ? mesh->sectors : 1;
}

/* The images of point p that the mesh has share its weight. Those just outside count only if none is inside.
 */
static double weight_of(const whorl_location *found, int32_t p, int32_t angles, int32_t sectors,
                        double reach) {
  int32_t inside = 0, near = 0;
  for (int32_t n = p % (angles / sectors); n < angles; n += angles / sectors) {
    const whorl_location *image = &found[p - p % angles + n];
    inside += image->status != WHORL_POINT_OUTSIDE;
    near += image->distance <= reach;
  }
  if (inside > 0) return found[p].status != WHORL_POINT_OUTSIDE ? (double)sectors / inside : 0;
  return found[p].distance <= reach ? (double)sectors / near : 0;
}

static whorl_status make_bins(const wh_space *space, wh_pool *pool, int moments, wh_rings *rings,
                              const double *radius, share *own, wh_bins *bins) {
  double low[3], high[3];
  wh_mesh_extent(space->mesh, low, high);
  own->turn = wh_pool_host(&own->work, rings->angles, sizeof(double[2]), "angles");
  own->position = wh_pool_host(&own->work, own->points, sizeof *own->position, "points of rings");
  wh_term *terms = wh_pool_host(&own->work, own->points, sizeof *terms, "terms of rings");
  WH_CHECK(wh_agree(pool->ctx, own->work.status));
  place_points(rings, radius, low[rings->axis], high[rings->axis], own);
  rings->turn = wh_pool_upload(pool, own->turn, rings->angles, sizeof(double[2]), "angles");
  const whorl_points_query query = {sizeof query, own->points, (double *)own->position,
                                    REACH * radius[rings->radii - 1]};
  WH_CHECK(wh_sampler_create(space, pool, &query, rings->sampler.fields, &rings->sampler));
  const whorl_location *found = whorl_points_locations(rings->sampler.points);
  size_t count = 0;
  for (int32_t p = 0; p < own->points; p++) {
    const double weight = weight_of(found, p, rings->angles, sectors_of(space->mesh, rings), query.reach);
    if (weight > 0)
      terms[count++] = (wh_term){(int32_t)((own->first + p / rings->angles) % rings->radii), p, weight};
  }
  return wh_bins_create(pool, rings->radii, moments, terms, count, bins);
}

whorl_status wh_rings_create(const wh_space *space, wh_pool *pool, int fields, int moments, wh_rings *rings,
                             wh_bins *bins, double **radius) {
  whorl_context *ctx = pool->ctx;
  double range[2];
  measure_walls(space, rings, range);
  if (!(range[1] > -range[0]))
    return wh_fail(ctx, WHORL_ERR_INPUT, "no boundary of the mesh goes round that axis");
  *radius = wh_pool_host(pool, rings->radii, sizeof **radius, "radii");
  WH_CHECK(wh_agree(ctx, pool->status));
  choose_radii(-range[0], range[1], rings->radii, *radius);
  const int32_t sectors = sectors_of(space->mesh, rings);
  rings->angles = (rings->angles + sectors - 1) / sectors * sectors;
  const int64_t total = (int64_t)rings->radii * rings->stations;
  share own = {{.ctx = ctx}, .first = wh_slice_start(total, ctx->ranks, ctx->rank)};
  own.points = (int32_t)wh_slice_length(total, ctx->ranks, ctx->rank) * rings->angles;
  rings->sampler.fields = fields;
  const whorl_status st = make_bins(space, pool, moments, rings, *radius, &own, bins);
  wh_pool_free(&own.work);
  WH_CHECK(st);
  for (int32_t n = 0; n < rings->radii; n++)
    if (bins->weight[n] < (double)rings->angles * rings->stations - 0.5) {
      wh_warn(
          ctx,
          "the mesh is not round about the axis of an average: at radius %g, part of the rings lies outside it and is left out",
          (*radius)[n]);
      break;
    }
  return WHORL_OK;
}
