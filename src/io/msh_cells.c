/* Gives the cells of a Gmsh file their corners and curves. A node waits on the rank that its tag picks, and
 * cells ask for their nodes in batches. */
#include "io/msh.h"

#include "mesh/lattice.h"
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { BATCH_NODES = 1 << 18 };

typedef struct {
  wh_msh *in;
  const wh_msh_type *type;
  int index[WH_MSH_MAX_NODES][3];
  int32_t curve_room;
  double z[2]; /* minus the least z, and the greatest */
  double size; /* the largest coordinate */
} placer;

static int compare_nodes(const void *left, const void *right) {
  const int64_t a = *(const int64_t *)left, b = *(const int64_t *)right;
  return (a > b) - (a < b);
}

static whorl_status send_nodes_home(wh_msh *in) {
  whorl_context *ctx = in->pool.ctx;
  int *home = wh_pool_host(&in->pool, in->node_count, sizeof *home, "homes of nodes");
  WH_CHECK(wh_agree(ctx, in->pool.status));
  for (int32_t n = 0; n < in->node_count; n++) home[n] = (int)(in->node[n].tag % ctx->ranks);
  void *arrived;
  WH_CHECK(wh_draft_send(in->draft, in->node_count, home, in->node, sizeof *in->node, &in->pool, &arrived));
  wh_pool_drop(&in->pool, home);
  wh_pool_drop(&in->pool, in->node);
  in->node = arrived;
  in->node_count = in->draft->route.received;
  qsort(in->node, in->node_count, sizeof *in->node, compare_nodes);
  whorl_status st = WHORL_OK;
  for (int32_t n = 1; n < in->node_count && st == WHORL_OK; n++)
    if (in->node[n].tag == in->node[n - 1].tag)
      st = wh_fail(ctx, WHORL_ERR_INPUT, "two nodes have the tag %" PRId64, in->node[n].tag);
  return wh_agree(ctx, st);
}

/* Collective. The positions belong to the draft's scratch. */
static whorl_status fetch_positions(wh_msh *in, int32_t count, const int64_t *tag, double (**position)[3]) {
  whorl_context *ctx = in->pool.ctx;
  wh_draft *draft = in->draft;
  int *home = wh_pool_host(&draft->scratch, count, sizeof *home, "homes of nodes");
  *position = wh_pool_host(&draft->scratch, count, sizeof **position, "positions of nodes");
  WH_CHECK(wh_agree(ctx, draft->scratch.status));
  for (int32_t n = 0; n < count; n++) home[n] = (int)(tag[n] % ctx->ranks);
  void *asked;
  WH_CHECK(wh_draft_send(draft, count, home, tag, sizeof *tag, &draft->scratch, &asked));
  double(*answer)[3] = wh_pool_host(&draft->scratch, draft->route.received, sizeof *answer, "nodes");
  whorl_status st = draft->scratch.status;
  for (int32_t n = 0; n < draft->route.received && st == WHORL_OK; n++) {
    const int64_t *wanted = (const int64_t *)asked + n;
    const wh_msh_node *node = bsearch(wanted, in->node, in->node_count, sizeof *node, compare_nodes);
    if (node)
      memcpy(answer[n], node->position, sizeof *answer);
    else
      st =
          wh_fail(ctx, WHORL_ERR_INPUT, "an element names the node %" PRId64 ", which $Nodes lacks", *wanted);
  }
  WH_CHECK(wh_agree(ctx, st));
  return wh_route_reply(&draft->route, answer, sizeof *answer, *position);
}

/* By the Jacobian at the centre of the straight element. */
static bool is_left_handed(const placer *p, double (*position)[3]) {
  double axis[3][3] = {{0}, {0}, {0, 0, p->type->dimension == 2}}, normal[3];
  for (int c = 0; c < 1 << p->type->dimension; c++)
    for (int a = 0; a < p->type->dimension; a++)
      for (int d = 0; d < 3; d++) axis[a][d] += (p->index[c][a] ? 1 : -1) * (position[c][d] - position[0][d]);
  wh_cross(axis[0], axis[1], normal);
  return wh_dot(normal, axis[2]) < 0;
}

static whorl_status make_room_for_curves(placer *p, int more) {
  wh_mesh *mesh = p->in->draft->mesh;
  if (mesh->curve_count + more <= p->curve_room) return WHORL_OK;
  if (p->curve_room > INT32_MAX / 2)
    return wh_fail(mesh->ctx, WHORL_ERR_UNSUPPORTED, "the mesh is too large for %d ranks", mesh->ctx->ranks);
  p->curve_room += p->curve_room / 2 + more;
  wh_curve *larger = wh_pool_host(&mesh->pool, p->curve_room, sizeof *larger, "curves");
  WH_CHECK(mesh->pool.status);
  if (mesh->curve) memcpy(larger, mesh->curve, mesh->curve_count * sizeof *larger);
  wh_pool_drop(&mesh->pool, mesh->curve);
  mesh->curve = larger;
  return WHORL_OK;
}

/* A left-handed cell has r and s exchanged. A quadrilateral is set in each layer of the lattice. */
static whorl_status place_cell(placer *p, int32_t e, double (*position)[3]) {
  wh_draft *draft = p->in->draft;
  wh_element *element = &draft->mesh->element[e];
  const int order = p->type->order, n = order + 1, layers = p->type->dimension == 2 ? n : 1;
  const bool swap = is_left_handed(p, position);
  double lattice[WH_MAX_LATTICE * WH_MAX_LATTICE * WH_MAX_LATTICE][3];
  for (int node = 0; node < p->type->nodes; node++) {
    const int i = p->index[node][swap], j = p->index[node][!swap];
    p->z[0] = fmax(p->z[0], -position[node][2]);
    p->z[1] = fmax(p->z[1], position[node][2]);
    p->size = fmax(p->size, wh_magnitude(1, position[node]));
    for (int k = p->index[node][2]; k < p->index[node][2] + layers; k++) {
      double *point = memcpy(lattice[i + n * (j + n * k)], position[node], sizeof *position);
      if (layers > 1) point[2] = (double)k / order;
      if (i % order || j % order || k % order) continue;
      const int corner = (i + 2 * j + 4 * k) / order;
      memcpy(element->corner[corner], point, sizeof *position);
      draft->vertex[e][corner] = p->in->cell_node[(size_t)e * p->type->nodes + node];
    }
  }
  if (order == 1) return WHORL_OK;
  WH_CHECK(make_room_for_curves(p, n * n * n));
  draft->mesh->curve_count += wh_lattice_curves(draft->mesh, element, p->type->complete, lattice,
                                                &draft->mesh->curve[draft->mesh->curve_count]);
  return WHORL_OK;
}

static whorl_status place_batch(placer *p, int32_t from, int32_t count) {
  wh_msh *in = p->in;
  const int nodes = p->type->nodes;
  double(*position)[3];
  WH_CHECK(fetch_positions(in, count * nodes, &in->cell_node[(size_t)from * nodes], &position));
  whorl_status st = WHORL_OK;
  for (int32_t e = 0; e < count && st == WHORL_OK; e++) st = place_cell(p, from + e, &position[e * nodes]);
  wh_pool_free(&in->draft->scratch);
  return wh_agree(in->pool.ctx, st);
}

static whorl_status require_plane(placer *p) {
  whorl_context *ctx = p->in->pool.ctx;
  double most[3] = {p->z[0], p->z[1], p->size};
  MPI_Allreduce(MPI_IN_PLACE, most, 3, MPI_DOUBLE, MPI_MAX, ctx->comm);
  if (most[0] + most[1] <= 1e-7 * most[2]) return WHORL_OK;
  return wh_fail(
      ctx, WHORL_ERR_INPUT,
      "the mesh has only quadrilaterals, but z runs from %g to %g. A 2D mesh must be parallel to the "
      "x-y plane; a 3D one needs gmsh -3, and a Physical Volume if it has other physical groups",
      -most[0], most[1]);
}

whorl_status wh_msh_place_cells(wh_msh *in) {
  wh_mesh *mesh = in->draft->mesh;
  placer p = {.in = in, .type = &in->census[mesh->dimension].type, .z = {-INFINITY, -INFINITY}};
  wh_msh_node_indices(p.type, p.index);
  mesh->lattice_order = p.type->order;
  in->draft->has_vertices = true;
  WH_CHECK(send_nodes_home(in));
  const int32_t batch = BATCH_NODES / p.type->nodes;
  const int64_t longest = wh_slice_start(mesh->entities[3], mesh->ctx->ranks, 1);
  for (int32_t from = 0; from < longest; from += batch)
    WH_CHECK(place_batch(&p, from, mesh->count - from < batch ? mesh->count - from : batch));
  wh_pool_drop(&in->pool, in->node);
  wh_pool_drop(&in->pool, in->cell_node);
  return mesh->dimension == 2 ? require_plane(&p) : WHORL_OK;
}
