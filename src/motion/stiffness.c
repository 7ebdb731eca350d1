#include "motion/stiffness.h"

#include "mesh/parts.h"
#include "sem/assemble.h"
#include <string.h>

static const double most_contrast = 1e5; /* by the size of elements */
static const double sharp = 0.9;         /* the length of the mean of the normals at a vertex */
static const double by_layer = 4;
enum { GUARDING_LAYERS = 4 };

/* Its logarithm, from the two shortest of the element's three sides. Mild stretching does not count, so a
 * piston squeezes such a mesh evenly. */
static double stiffness_of(const wh_mesh *mesh, const wh_element *element) {
  double shortest = INFINITY, second = INFINITY;
  for (int axis = 0; axis < mesh->dimension; axis++) {
    double side = 0;
    for (int c = 0; c < 8; c++) side += wh_distance(element->corner[c], element->corner[c ^ 1 << axis]) / 8;
    second = fmin(second, fmax(shortest, side));
    shortest = fmin(shortest, side);
  }
  return -log(second * fmin(second, 3 * shortest));
}

static int32_t vertex_of(const wh_space *space, int32_t e, int c) {
  const int nq = space->reference.nq;
  return wh_node_of(&space->numbering, e, (nq - 1) * ((c & 1) + nq * ((c >> 1 & 1) + nq * (c >> 2)))) -
         space->numbering.nodes.list_start;
}

/* Sets `level` to the mean of those logarithms round each vertex, from 0 on. It has room for their counts
 * too. */
static whorl_status level_vertices(const wh_space *space, double *level) {
  const wh_mesh *mesh = space->mesh;
  double *count = level + space->listed, least = INFINITY;
  for (int32_t e = 0; e < mesh->count; e++) {
    const double own = stiffness_of(mesh, mesh->element + e);
    least = fmin(least, own);
    for (int c = 0; c < 8; c++) level[vertex_of(space, e, c)] += own, count[vertex_of(space, e, c)]++;
  }
  MPI_Allreduce(MPI_IN_PLACE, &least, 1, MPI_DOUBLE, MPI_MIN, mesh->ctx->comm);
  WH_CHECK(wh_combine_listed(space, WHORL_OP_ADD, level));
  WH_CHECK(wh_combine_listed(space, WHORL_OP_ADD, count));
  for (int32_t n = 0; n < space->listed; n++)
    if (count[n] > 0) level[n] = fmin(level[n] / count[n] - least, log(most_contrast));
  return WHORL_OK;
}

static int corner_point(int nq, int c) { return (nq - 1) * (c % 2 + c / 2 * nq); }

/* For each listed node: the sum of the unit normals of the faces that move, or else of those that stay, and
 * their number. */
static whorl_status sum_normals(const wh_space *space, const double *driver_of, bool are_driven,
                                double *sum) {
  const size_t listed = space->listed;
  memset(sum, 0, 4 * listed * sizeof *sum);
  for (int32_t f = 0; f < 6 * space->mesh->count; f++) {
    const int32_t zone = space->mesh->element[f / 6].zone[f % 6];
    if (zone == WH_NO_ZONE || (driver_of[zone] > 0) != are_driven) continue;
    wh_metrics metrics[WH_MAX_NODES];
    wh_slab_metrics(space->mesh, f / 6, &space->reference, metrics);
    for (int c = 0; c < 4; c++) {
      const int p = corner_point(space->reference.nq, c);
      double area[3], *to = sum + wh_listed_at(space, f / 6, f % 6, p);
      wh_face_area(&space->reference, metrics, f % 6, p, area);
      for (size_t x = 0; x < 4; x++) to[x * listed] += x < 3 ? area[x] / sqrt(wh_dot(area, area)) : 1;
    }
  }
  for (size_t x = 0; x < 4; x++) WH_CHECK(wh_combine_listed(space, WHORL_OP_ADD, sum + x * listed));
  return WHORL_OK;
}

/* Marks the corners at which the sliding of a face ends, unless the domain has a corner there. */
static void mark_pins(const wh_space *space, int32_t e, int face, const int *freedoms, const double *normals,
                      double *is_marked) {
  const int nq = space->reference.nq, nodes = nq * nq * nq;
  double xyz[3 * WH_MAX_NODES];
  wh_mesh_nodes(space->mesh, e, nq, xyz);
  for (int c = 0; c < 4; c++) {
    const int32_t node = wh_listed_at(space, e, face, corner_point(nq, c));
    const int from = wh_face_node(nq, face, corner_point(nq, c), (int[3]){0}),
              to = wh_face_node(nq, face, corner_point(nq, 3 - c), (int[3]){0});
    double leg[3], normal[3];
    for (size_t x = 0; x < 3; x++)
      leg[x] = xyz[x * nodes + to] - xyz[x * nodes + from], normal[x] = normals[x * space->listed + node];
    if (space->mesh->is_plane) leg[2] = 0;
    if (freedoms[node] < freedoms[wh_listed_at(space, e, face, nq + 1)] &&
        normals[3 * (size_t)space->listed + node] > 0 &&
        wh_dot(leg, normal) > -0.01 * sqrt(wh_dot(leg, leg) * wh_dot(normal, normal)))
      is_marked[node] = 1;
  }
}

/* The strain is singular at such pins, and at sharp edges of walls that move, so the elements round them are
 * made nearly rigid. `room` is for five values of each listed node. */
static whorl_status guard(const wh_space *space, const double *driver_of, const int *freedoms, double *level,
                          double *room) {
  const wh_mesh *mesh = space->mesh;
  const size_t listed = space->listed;
  double *is_near = room, *normals = room + listed, *reached = normals;
  WH_CHECK(sum_normals(space, driver_of, true, normals));
  for (size_t n = 0; n < listed; n++) {
    const double faces = normals[3 * listed + n];
    is_near[n] = faces == 0 ? 0
                 : hypot(normals[n], hypot(normals[listed + n], normals[2 * listed + n])) < sharp * faces
                     ? 1
                     : -1;
  }
  WH_CHECK(sum_normals(space, driver_of, false, normals));
  for (size_t n = 0; n < listed; n++)
    if (is_near[n] < 0) is_near[n] = normals[3 * listed + n] = 0; /* a wall's rim takes the sliding along */
  for (int32_t f = 0; f < 6 * mesh->count; f++)
    if (mesh->element[f / 6].zone[f % 6] != WH_NO_ZONE)
      mark_pins(space, f / 6, f % 6, freedoms, normals, is_near);
  WH_CHECK(wh_combine_listed(space, WHORL_OP_MAX, is_near));
  for (int layer = 0; layer < GUARDING_LAYERS; layer++) {
    memset(reached, 0, listed * sizeof *reached);
    for (int32_t e = 0; e < mesh->count; e++) {
      bool touches = false;
      for (int c = 0; c < 8; c++) touches |= is_near[vertex_of(space, e, c)] > 0;
      for (int c = 0; c < 8 && touches; c++) reached[vertex_of(space, e, c)] = 1;
    }
    WH_CHECK(wh_combine_listed(space, WHORL_OP_MAX, reached));
    for (size_t n = 0; n < listed; n++) level[n] += is_near[n] * log(by_layer), is_near[n] = reached[n];
  }
  return WHORL_OK;
}

/* It is continuous, since jumps would leave kinks at the vertices. */
whorl_status wh_stiffen_mesh(const wh_space *space, wh_pool *pool, const double *driver_of,
                             const int *freedoms, wh_real **on_device, wh_medium **medium) {
  const int nq = space->reference.nq;
  double *level = wh_pool_host(pool, space->listed, 6 * sizeof *level, "stiffness of the mesh");
  double *excess = wh_pool_host(pool, space->stride, sizeof *excess, "stiffness of the mesh");
  *medium = wh_pool_host(pool, space->mesh->count, sizeof **medium, "stiffness of the mesh");
  WH_CHECK(wh_agree(pool->ctx, pool->status));
  WH_CHECK(level_vertices(space, level));
  WH_CHECK(guard(space, driver_of, freedoms, level, level + space->listed));
  double matrix[2 * WH_MAX_NQ], corner[8], nodal[WH_MAX_NODES];
  wh_interpolation_matrix(nq, space->reference.node, 2, (double[]){-1, 1}, matrix);
  for (int32_t e = 0; e < space->mesh->count; e++) {
    double mean = 0;
    for (int c = 0; c < 8; c++) mean += (corner[c] = level[vertex_of(space, e, c)]) / 8;
    (*medium)[e] = (wh_medium){exp(mean), 1};
    wh_apply_cubed(nq, 2, matrix, corner, nodal);
    for (int n = 0; n < nq * nq * wh_layers(space->mesh, nq); n++)
      excess[wh_node_of(&space->numbering, e, n)] = expm1(nodal[n]);
  }
  *on_device = wh_pool_upload(pool, excess, space->stride, sizeof *excess, "stiffness of the mesh");
  return wh_agree(pool->ctx, pool->status);
}
