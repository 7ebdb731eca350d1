#include "particles/tracks.h"

#include "mesh/match.h"
#include "mesh/parts.h"
#include "mesh/rigid.h"
#include "mesh/shift.h"
#include "particles/walk.sweeps.h"
#include "sem/points/locator.h"
#include "sem/taps.h"
#include <string.h>

static int nq_of(const wh_terrain *t, const wh_cell *cell) { return cell->is_curved ? t->basis.nq : 2; }

static int nodes_of(const wh_terrain *t, const wh_cell *cell) {
  const int nq = nq_of(t, cell);
  return nq * nq * (t->is_plane ? 1 : nq);
}

/* Of those along which the flow may vary. */
static double shortest_edge(const wh_mesh *mesh, const wh_element *element) {
  double shortest = INFINITY;
  for (int c = 0; c < 8; c++)
    for (int axis = 0; axis < 3 - mesh->is_plane; axis++)
      shortest = fmin(shortest, wh_distance(element->corner[c], element->corner[c ^ 1 << axis]));
  return shortest;
}

static void describe_cell(const wh_mesh *mesh, const wh_terrain *t, int32_t e, wh_cell *cell,
                          double *coordinates) {
  const int nq = nq_of(t, cell), nodes = nodes_of(t, cell), dimension = 3 - mesh->is_plane;
  double xyz[3 * WH_MAX_NODES], cofactor[3][3], magnitude = 0;
  wh_mesh_nodes(mesh, e, nq, xyz);
  for (int n = 0; n < dimension * nodes; n++) {
    coordinates[cell->first + n] = xyz[n / nodes * nq * nq * nq + n % nodes];
    magnitude = fmax(magnitude, fabs(coordinates[cell->first + n]));
  }
  const wh_mapped middle = wh_cell_map(t, coordinates, e, (double[3]){0});
  const double jacobian = wh_cell_cofactors(&middle, cofactor);
  for (int d = 0; d < dimension; d++) {
    cell->centre[d] = middle.x[d];
    for (int c = 0; c < 3; c++) cell->inverse[d][c] = cofactor[d][c] / jacobian;
  }
  cell->slack = 1e-11 + 64 * DBL_EPSILON * magnitude / shortest_edge(mesh, &mesh->element[e]);
}

static void make_cells(wh_pool *pool, bool moves, wh_tracks *tracks) {
  const wh_mesh *mesh = &tracks->at_rest;
  wh_terrain *t = &tracks->host;
  wh_cell *cell = wh_pool_host(pool, mesh->count, sizeof *cell, "elements for particles");
  int64_t length = 0;
  for (int32_t e = 0; cell && e < mesh->count; e++) {
    const wh_element_class shape = moves ? WH_CURVED : mesh->element[e].shape;
    cell[e] = (wh_cell){.first = length, .is_affine = shape == WH_AFFINE, .is_curved = shape == WH_CURVED};
    length += 3 * nodes_of(t, cell + e);
  }
  double *coordinates = wh_pool_host(pool, length, sizeof *coordinates, "coordinates for particles");
  if (pool->status != WHORL_OK) return;
  t->cell = cell;
  t->coordinates = coordinates;
#pragma omp parallel for schedule(static, 16)
  for (int32_t e = 0; e < mesh->count; e++) describe_cell(mesh, t, e, cell + e, coordinates);
  tracks->device.cell = wh_pool_upload(pool, cell, mesh->count, sizeof *cell, "elements for particles");
  const double **copy[] = {&tracks->device.coordinates, &tracks->device.velocity, &tracks->first};
  for (int n = 0; n < (moves ? 3 : 1); n++)
    *copy[n] = wh_pool_upload(pool, coordinates, length, sizeof *coordinates, "coordinates for particles");
}

/* One side of a face, in words of 8 bytes. */
typedef struct {
  int64_t rank, element;
  double centre[3], angle;
} side;

static side side_of(const wh_mesh *mesh, int32_t e, int face) {
  const wh_element *element = &mesh->element[e];
  const int frame = element->frame[wh_face_part(face)];
  side own = {mesh->ctx->rank, e, .angle = frame ? mesh->frame[frame - 1].angle : 0};
  for (int n = 0; n < 4 * (3 - mesh->is_plane); n++)
    own.centre[n / 4] += element->corner[wh_face_corner(face, n % 4)][n / 4] / 4;
  return own;
}

/* Collective. Gives each face its two sides, and says which is its own. */
static whorl_status pair_faces(const wh_mesh *mesh, int64_t *key, int64_t *own, side (*pair)[2]) {
  const size_t faces = 6 * (size_t)mesh->count;
  const int64_t first = (int64_t)mesh->ctx->rank << 36;
  for (size_t f = 0; f < faces; f++) {
    key[f] = mesh->element[f / 6].entity[wh_face_part((int)(f % 6))];
    own[f] = first + (int64_t)f;
  }
  wh_match same;
  whorl_status st;
  WH_TRY(wh_match_create(mesh->ctx, faces, 1, key, &same));
  WH_TRY(wh_match_reduce(&same, WH_MATCH_LEAST, 1, own));
  for (size_t f = 0; f < faces; f++) {
    own[f] = own[f] != first + (int64_t)f;
    pair[f][own[f]] = side_of(mesh, (int32_t)(f / 6), (int)(f % 6));
  }
  st = wh_match_reduce(&same, WH_MATCH_SUM, 2 * sizeof(side) / sizeof *own, (int64_t *)pair);
done:
  wh_match_free(&same);
  return st;
}

static wh_jump jump_between(const wh_mesh *mesh, const side *from, const side *to) {
  const wh_rigid turn = from->angle == to->angle ? wh_translation((double[3]){0})
                                                 : wh_rotation(mesh->axis, to->angle - from->angle);
  wh_jump jump;
  memcpy(jump.turn, turn.matrix, sizeof jump.turn);
  for (int d = 0; d < 3; d++) jump.shift[d] = to->centre[d] - wh_dot(turn.matrix[d], from->centre);
  return jump;
}

/* Lists the periodic jumps if there is room, and returns their number. */
static int32_t list_gates(const wh_mesh *mesh, const int64_t *own, side (*pair)[2], wh_gate *gate,
                          wh_jump *jump) {
  int32_t jumps = 0;
  for (size_t f = 0; f < 6 * (size_t)mesh->count; f++) {
    const wh_element *element = &mesh->element[f / 6];
    const side *from = &pair[f][own[f]], *to = &pair[f][!own[f]];
    const int32_t zone = element->zone[f % 6];
    gate[f] = (wh_gate){zone == WH_NO_ZONE ? (int32_t)to->element : -1, (int32_t)to->rank, zone};
    if (zone != WH_NO_ZONE || (from->angle == to->angle &&
                               wh_distance(from->centre, to->centre) < shortest_edge(mesh, element) / 4))
      continue;
    if (jump) jump[jumps] = jump_between(mesh, from, to);
    gate[f].index = jumps++;
  }
  return jumps;
}

static whorl_status make_gates(wh_pool *work, wh_pool *pool, wh_tracks *tracks) {
  const wh_mesh *mesh = &tracks->at_rest;
  const size_t faces = 6 * (size_t)mesh->count;
  int64_t *key = wh_pool_host(work, faces, sizeof *key, "faces");
  int64_t *own = wh_pool_host(work, faces, sizeof *own, "faces");
  side(*pair)[2] = wh_pool_host(work, faces, sizeof *pair, "sides of faces");
  wh_gate *gate = wh_pool_host(pool, faces, sizeof *gate, "faces for particles");
  WH_CHECK(wh_agree(mesh->ctx, work->status ? work->status : pool->status));
  WH_CHECK(pair_faces(mesh, key, own, pair));
  const int32_t jumps = list_gates(mesh, own, pair, gate, NULL);
  wh_jump *jump = wh_pool_host(work, jumps, sizeof *jump, "periodic faces");
  WH_CHECK(wh_agree(mesh->ctx, work->status));
  list_gates(mesh, own, pair, gate, jump);
  tracks->host.gate = gate;
  tracks->device.gate = wh_pool_upload(pool, gate, faces, sizeof *gate, "faces for particles");
  tracks->device.jump = wh_pool_upload(pool, jump, jumps, sizeof *jump, "periodic faces for particles");
  return wh_agree(mesh->ctx, pool->status);
}

whorl_status wh_tracks_create(const wh_space *space, bool moves, wh_pool *pool, wh_tracks *tracks) {
  const wh_mesh *mesh = space->mesh;
  const wh_terrain bare = {wh_lobatto_lagrange(space->reference.nq - 1), wh_lobatto_lagrange(1),
                           mesh->is_plane, wh_is_axisymmetric(mesh), .rank = mesh->ctx->rank};
  *tracks = (wh_tracks){space, wh_mesh_at_rest(mesh), bare, bare, .first = NULL};
  make_cells(pool, moves, tracks);
  wh_pool work = {.ctx = mesh->ctx};
  const whorl_status st = make_gates(&work, pool, tracks);
  wh_pool_free(&work);
  WH_CHECK(st);
  return mesh->shift && mesh->periodic_pairs > 0
             ? wh_wrapper_create(mesh, space->reference.nq, &tracks->wrapper)
             : WHORL_OK;
}

whorl_status wh_tracks_find(const wh_tracks *tracks, wh_pool *work, int32_t count, double *position,
                            double reach, whorl_location *found) {
  const wh_mesh *mesh = tracks->space->mesh;
  double low[3], high[3], *place = wh_pool_host(work, count, 3 * sizeof *place, "places of particles");
  double *image =
      wh_pool_host(work, tracks->wrapper.count > 0 ? count : 0, 3 * sizeof *image, "places of particles");
  WH_CHECK(wh_agree(mesh->ctx, work->status));
  wh_mesh_extent(mesh, low, high);
  if (mesh->is_plane) low[2] = high[2] = (low[2] + high[2]) / 2;
  for (size_t n = 0; n < 3 * (size_t)count; n++)
    place[n] = mesh->is_plane && n % 3 == 2 ? low[2] : position[n];
  WH_CHECK(wh_find_near(mesh, tracks->space->reference.nq, count, place, found));
  const whorl_points_query query = {sizeof query, count, place, reach * wh_distance(low, high)};
  bool moved = false;
  if (tracks->wrapper.count > 0) WH_CHECK(wh_wrap_points(&tracks->wrapper, &query, found, image, &moved));
  if (moved) WH_CHECK(wh_find_near(mesh, tracks->space->reference.nq, count, image, found));
  for (size_t n = 0; n < (size_t)count; n++) {
    if (moved) memcpy(position + 3 * n, image + 3 * n, (3 - mesh->is_plane) * sizeof *image);
    if (!wh_is_within(found + n, query.reach)) found[n].rank = -1;
    if (mesh->is_plane) found[n].r[2] = 0;
  }
  return WHORL_OK;
}

void wh_tracks_follow(const wh_tracks *tracks, const double *displacement, const wh_real *velocity) {
  const wh_space *space = tracks->space;
  const wh_terrain *t = &tracks->device;
  const int nq = t->basis.nq, nodes = nq * nq * wh_layers(space->mesh, nq);
  const wh_deform_args args = {wh_sweep_over(space, space->mesh->count * nodes),
                               nq,
                               nodes,
                               tracks->first,
                               displacement,
                               {space->parts, velocity, space->stride, wh_is_single(space)},
                               (double *)t->coordinates,
                               (double *)t->velocity};
  WH_SWEEP(space, WHORL_FLOAT64, particle_terrain, args);
}
