/* Which of a snapshot's elements are which of a mesh, and whether the two belong together at all. */
#include "io/snapshot.h"

#include "mesh/match.h"
#include "mesh/parts.h"
#include <float.h>
#include <math.h>

enum { JOINTS = 14 }; /* of an element: its vertices and faces */

/* By how much a coordinate may have changed on its way through the file. */
static double rounding(const wh_snapshot *s, double x) {
  return s->is_single && x != 0 ? ldexp(0.51 * FLT_EPSILON, ilogb(x)) : 16 * DBL_EPSILON * fabs(x);
}

/* The normals of the three sides of a cell, each over the cell's thickness along it. */
static void invert(double edge[3][3], double normal[3][3]) {
  for (int a = 0; a < 3; a++)
    for (int x = 0; x < 3; x++) {
      const double *b = edge[(a + 1) % 3], *c = edge[(a + 2) % 3];
      normal[a][x] = b[(x + 1) % 3] * c[(x + 2) % 3] - b[(x + 2) % 3] * c[(x + 1) % 3];
    }
  const double volume = wh_dot(edge[0], normal[0]);
  for (int n = 0; n < 9; n++) normal[n / 3][n % 3] /= volume;
}

/* The same for an element with the shape that this one has at a node. */
static void invert_at(const double *xyz, int nq, const double *rule, int node, double normal[3][3]) {
  double edge[3][3];
  for (int a = 0, step = 1; a < 3; a++, step *= nq) {
    const int i = node / step % nq, way = i == nq - 1 ? -1 : 1;
    for (int x = 0; x < 3; x++) {
      const double *at = xyz + x * nq * nq * nq + node;
      edge[a][x] = 2 * (at[way * step] - at[0]) / (rule[i + way] - rule[i]);
    }
  }
  invert(edge, normal);
}

enum { SHARE, DISTANCE, CORNER_SHARE, MEASURES };

/* A node's displacement is measured against the element's thickness in each direction, so that it shows in a
 * thin wall layer too. */
static void compare_element(const wh_snapshot *s, const wh_mesh *mesh, int32_t e, double *const theirs[3],
                            double *largest) {
  const int nq = s->nq, nodes = nq * nq * nq;
  double ours[3 * WH_MAX_NQ * WH_MAX_NQ * WH_MAX_NQ], diagonal[3];
  wh_mesh_nodes(mesh, e, nq, ours);
  for (int x = 0; x < 3; x++) diagonal[x] = ours[x * nodes + nodes - 1] - ours[x * nodes];
  for (int n = 0; n < nodes; n++) {
    double normal[3][3], shift[3] = {0}, slack[3] = {0};
    for (int x = 0; x < (s->is_flat ? 2 : 3); x++) { /* a 2D file says nothing of z */
      const double given = theirs[x][(size_t)e * nodes + n];
      shift[x] = given - ours[x * nodes + n];
      slack[x] = rounding(s, given);
    }
    invert_at(ours, nq, mesh->lobatto[nq], n, normal);
    for (int a = 0; a < 3; a++) {
      double share = fabs(wh_dot(normal[a], shift));
      for (int x = 0; x < 3; x++) share -= fabs(normal[a][x]) * slack[x];
      largest[SHARE] = fmax(largest[SHARE], share);
    }
    const double distance = sqrt(wh_dot(shift, shift));
    largest[DISTANCE] = fmax(largest[DISTANCE], distance);
    if (n % nq % (nq - 1) + n / nq % nq % (nq - 1) + n / nq / nq % (nq - 1) == 0)
      largest[CORNER_SHARE] = fmax(largest[CORNER_SHARE], distance / sqrt(wh_dot(diagonal, diagonal)));
  }
}

static whorl_status compare_nodes(const wh_snapshot *s, const wh_mesh *mesh, wh_slices *slices, wh_fit *fit) {
  const size_t nodes = wh_snapshot_nodes(s);
  double *theirs[3], largest[MEASURES] = {0};
  for (int x = 0; x < 3; x++)
    theirs[x] = wh_pool_host(&slices->pool, mesh->count, nodes * sizeof(double), "coordinates of a start");
  WH_CHECK(wh_agree(mesh->ctx, slices->pool.status));
  for (int x = 0; x < 3; x++) WH_CHECK(wh_slices_scatter(slices, nodes, s->xyz[x], theirs[x]));
#pragma omp parallel for reduction(max : largest[:MEASURES])
  for (int32_t e = 0; e < mesh->count; e++) compare_element(s, mesh, e, theirs, largest);
  MPI_Allreduce(MPI_IN_PLACE, largest, MEASURES, MPI_DOUBLE, MPI_MAX, mesh->ctx->comm);
  for (int x = 0; x < 3; x++) wh_pool_drop(&slices->pool, theirs[x]);
  fit->mismatch = largest[SHARE];
  fit->is_elsewhere = fit->mismatch > (s->is_single ? 1e-4 : 1e-6);
  fit->bulge = largest[CORNER_SHARE] <= 1e-2 ? largest[DISTANCE] : 0;
  return WHORL_OK;
}

/* Collective. The width of a field's range, or enough of its size to hide rounding. */
static double find_range(const wh_snapshot *s, const double *values, double *least) {
  double bound[2] = {-INFINITY, -INFINITY};
  for (size_t n = 0; n < s->count * wh_snapshot_nodes(s); n++) {
    bound[0] = fmax(bound[0], -values[n]);
    bound[1] = fmax(bound[1], values[n]);
  }
  MPI_Allreduce(MPI_IN_PLACE, bound, 2, MPI_DOUBLE, MPI_MAX, s->pool.ctx->comm);
  *least = -bound[0];
  return fmax(bound[0] + bound[1], 1e-4 * fmax(bound[0], bound[1]));
}

/* The value at each vertex and the root mean square over each face, on a scale from 0 to 1. Neither depends
 * on how the element is turned. */
static void describe_joints(int nq, const double *values, double least, double range, double *joint) {
  for (int c = 0; c < 8; c++)
    joint[c] = (values[(nq - 1) * (c % 2 + nq * (c / 2 % 2 + nq * (c / 4)))] - least) / range;
  const int step[3] = {1, nq, nq * nq};
  for (int face = 0; face < 6; face++) {
    const int a = face / 2;
    const double *first = values + face % 2 * (nq - 1) * step[a];
    double squares = 0;
    for (int p = 0; p < nq * nq; p++) {
      const double value = (first[p % nq * step[(a + 1) % 3] + p / nq * step[(a + 2) % 3]] - least) / range;
      squares += value * value;
    }
    joint[8 + face] = sqrt(squares) / nq;
  }
}

static void name_joints(const wh_element *element, int64_t *key) {
  for (int c = 0; c < 8; c++) key[c] = 2 * element->entity[2 * (c % 2 + 3 * (c / 2 % 2) + 9 * (c / 4))];
  static const int part_of_face[6] = {12, 14, 10, 16, 4, 22};
  for (int face = 0; face < 6; face++) key[8 + face] = 2 * element->entity[part_of_face[face]] + 1;
  /* Components do jump across a rotated seam. */
  for (int j = 0; j < JOINTS; j++)
    key[j] = 256 * key[j] + element->frame[j < 8 ? wh_corner_part(j) : part_of_face[j - 8]];
}

/* The pressure is left out, since that of Pn-Pn-2 does jump. The velocity's components share one scale. */
static whorl_status find_jump(const wh_snapshot *s, const wh_mesh *mesh, wh_slices *slices, double *jump) {
  const size_t items = JOINTS * (size_t)mesh->count;
  const double unit = 0x1p40; /* a match takes whole numbers */
  double *run = wh_pool_host(&slices->pool, s->count, JOINTS * sizeof *run, "joints of a start");
  double *mine = wh_pool_host(&slices->pool, items, sizeof *mine, "joints of a start");
  int64_t *word = wh_pool_host(&slices->pool, items, sizeof *word, "joints of a start");
  WH_CHECK(wh_agree(mesh->ctx, slices->pool.status));
  for (int32_t e = 0; e < mesh->count; e++) name_joints(&mesh->element[e], word + JOINTS * (size_t)e);
  wh_match match;
  whorl_status st;
  double least, speed = 0;
  WH_TRY(wh_match_create(mesh->ctx, items, 1, word, &match));
  for (int c = 0; c < 3 && s->values[0][c]; c++) speed = fmax(speed, find_range(s, s->values[0][c], &least));
  for (int field = 0; field < WH_SNAPSHOT_FIELDS; field++) {
    const double *values = s->values[0][field];
    if (!values || field == WH_SNAPSHOT_PRESSURE) continue;
    const double range = fmax(find_range(s, values, &least), field < 3 ? speed : 0);
    if (!isnormal(range)) continue;
    for (size_t e = 0; e < (size_t)s->count; e++)
      describe_joints(s->nq, values + e * wh_snapshot_nodes(s), least, range, run + e * JOINTS);
    WH_TRY(wh_slices_scatter(slices, JOINTS, run, mine));
    for (size_t i = 0; i < items; i++) word[i] = (int64_t)(unit * fmin(mine[i], 1));
    WH_TRY(wh_match_reduce(&match, WH_MATCH_LEAST, 1, word));
    for (size_t i = 0; i < items; i++) *jump = fmax(*jump, mine[i] - (double)word[i] / unit);
  }
  MPI_Allreduce(MPI_IN_PLACE, jump, 1, MPI_DOUBLE, MPI_MAX, mesh->ctx->comm);
done:
  wh_match_free(&match);
  return st;
}

whorl_status wh_snapshot_plan(const wh_snapshot *s, const wh_mesh *mesh, wh_slices *slices) {
  return s->by_file_id ? wh_slices_plan_by_file_id(mesh, s->elements, slices) : wh_slices_plan(mesh, slices);
}

static whorl_status try_numbering(wh_snapshot *s, const wh_mesh *mesh, bool by_file_id, wh_fit *fit) {
  s->by_file_id = by_file_id;
  *fit = (wh_fit){.has_counterparts = true};
  wh_slices slices;
  whorl_status st = wh_snapshot_plan(s, mesh, &slices);
  if (st == WHORL_OK && s->xyz[0]) st = compare_nodes(s, mesh, &slices, fit);
  if (st == WHORL_OK) st = find_jump(s, mesh, &slices, &fit->jump);
  wh_slices_free(&slices);
  return st;
}

static bool is_better(const wh_fit *fit, const wh_fit *than) {
  if (fit->is_elsewhere != than->is_elsewhere) return than->is_elsewhere;
  return than->jump > 1e-6 && fit->jump < 0.1 * than->jump;
}

/* Neko numbers the elements of a field file by the ids in its mesh file, and Whorl by their places there.
 * Nothing in a file says which, so where the two differ, both are tried. */
whorl_status wh_snapshot_fit(wh_snapshot *s, const wh_mesh *mesh, wh_fit *fit) {
  int found[2] = {0}; /* a file id that is not the place, and one that the file cannot have */
  for (const wh_element *e = mesh->element; e < mesh->element + mesh->count; e++) {
    found[0] |= e->file_id != e->id;
    found[1] |= e->file_id < 0 || e->file_id >= s->elements;
  }
  MPI_Allreduce(MPI_IN_PLACE, found, 2, MPI_INT, MPI_LOR, mesh->ctx->comm);
  const bool by_place = s->elements == mesh->entities[3];
  const bool by_file_id = s->elements == mesh->entities[3] + mesh->left_out && !found[1];
  *fit = (wh_fit){.is_elsewhere = true};
  if ((!by_place && !by_file_id) || wh_snapshot_turns(s, mesh)) return WHORL_OK;
  const bool likelier = by_file_id && (!by_place || s->is_shuffled);
  WH_CHECK(try_numbering(s, mesh, likelier, fit));
  if (!by_place || !by_file_id || !found[0]) return WHORL_OK;
  wh_fit other;
  WH_CHECK(try_numbering(s, mesh, !likelier, &other));
  if (is_better(&other, fit))
    *fit = other;
  else
    s->by_file_id = likelier;
  return WHORL_OK;
}

double wh_snapshot_blur(const wh_snapshot *s) {
  const size_t nodes = wh_snapshot_nodes(s);
  double blur = 0;
  for (size_t first = 0; first < s->count * nodes; first += nodes) {
    double edge[3][3], normal[3][3], slack[3];
    for (int x = 0; x < 3; x++) {
      const double *at = s->xyz[x] + first;
      for (int a = 0, step = s->nq - 1; a < 3; a++, step *= s->nq) edge[a][x] = at[step] - at[0];
      slack[x] = rounding(s, fmax(fabs(at[0]), fabs(at[nodes - 1])));
    }
    invert(edge, normal);
    for (int n = 0; n < 9; n++) blur = fmax(blur, fmin(fabs(normal[n / 3][n % 3]) * slack[n % 3], 1));
  }
  MPI_Allreduce(MPI_IN_PLACE, &blur, 1, MPI_DOUBLE, MPI_MAX, s->pool.ctx->comm);
  return blur;
}

/* Collective. The most by which values differ along t, the negated least of them and the greatest. */
static void measure_columns(whorl_context *ctx, const double *values, int32_t count, int nq, double most[3]) {
  const size_t layer = (size_t)nq * nq, nodes = layer * nq;
  most[0] = 0;
  most[1] = most[2] = -INFINITY;
  for (size_t n = 0; n < count * nodes; n++) {
    most[0] = fmax(most[0], fabs(values[n] - values[n - n % nodes + n % layer]));
    most[1] = fmax(most[1], -values[n]);
    most[2] = fmax(most[2], values[n]);
  }
  MPI_Allreduce(MPI_IN_PLACE, most, 3, MPI_DOUBLE, MPI_MAX, ctx->comm);
}

bool wh_snapshot_stands_upright(const wh_snapshot *s, const wh_mesh *mesh) {
  if (!s->xyz[0])
    return s->elements == mesh->entities[3] || s->elements == mesh->entities[3] + mesh->left_out;
  for (int x = 0; x < 2; x++) {
    double most[3];
    measure_columns(mesh->ctx, s->xyz[x], s->count, s->nq, most);
    if (most[0] > 1e-6 * fmax(most[1], most[2])) return false;
  }
  return true;
}

/* The velocity's components share one scale. A scalar's is its range, or enough of its size to hide rounding.
 */
double wh_snapshot_variation(const wh_snapshot *s, int32_t count, int nq) {
  double share = 0, change = 0, speed = DBL_MIN, most[3];
  for (int field = 0; field < WH_SNAPSHOT_FIELDS; field++) {
    if (!s->values[0][field] || field == WH_SNAPSHOT_PRESSURE) continue;
    measure_columns(s->pool.ctx, s->values[0][field], count, nq, most);
    const double size = fmax(most[1], most[2]);
    if (field < WH_SNAPSHOT_PRESSURE)
      change = fmax(change, most[0]), speed = fmax(speed, size);
    else if (most[0] > 0)
      share = fmax(share, most[0] / fmax(most[1] + most[2], 1e-2 * size));
  }
  return fmax(share, change / speed);
}
