/* A solve moves a vector into a *grid*, [level][point], on the ranks of its columns; turns that into
 * amplitudes; goes up each rank's tree, through the crown and down again; and returns the same way. */
#include "solve/direct/extruded.h"

#include "base/round_up.h"
#include "base/route.h"
#include "device/room.h"
#include "sem/assemble.h"
#include "solve/direct/crown.h"
#include "solve/separable/kernels.h"
#include <math.h>

/* A rank that streams more entries of the crown than this, for each node of a rank, would iterate faster.
 * Small crowns are always cheap. */
enum { MOST_CROWN_A_NODE = 300, CHEAP_CROWN = 1 << 20 };

typedef struct {
  wh_line line;
  wh_modes modes;
  wh_plane plane;
  wh_crown_plan crown;
  bool has_fixed_nodes;
  int32_t stride, first_sum; /* between levels of the grid, and the row after the points */
  size_t values;             /* of all rows; the grid borrows those after the points */
} plan;

typedef struct {
  wh_pool pool;
  const wh_space *space;
  const wh_direct_kernels *kernels;
  void *library;
  wh_redistribution *to_grid, *from_grid;
  wh_line_transform transform;
  wh_amplitudes amplitudes;
  wh_stages stages;
  wh_crown crown;
} solver;

/* ---- The plan ---- */

static whorl_status plan_line(const wh_mesh *mesh, int nq, const uint8_t *fixed_faces, wh_pool *pool,
                              plan *p) {
  const wh_product *product = &mesh->product;
  bool fixed[2];
  if (product->axes == 0) return wh_fail(mesh->ctx, WHORL_ERR_UNSUPPORTED, "%s", product->obstacle);
  if (wh_line_nodes(&product->along[0], nq) > WH_MOST_LINE_NODES)
    return wh_fail(mesh->ctx, WHORL_ERR_UNSUPPORTED, "it has more than %d nodes along its extrusion",
                   WH_MOST_LINE_NODES);
  if (!wh_find_fixed_ends(mesh, 0, fixed_faces, fixed))
    return wh_fail(mesh->ctx, WHORL_ERR_UNSUPPORTED,
                   "an end of its extrusion has two kinds of boundary condition");
  p->has_fixed_nodes = fixed[0] || fixed[1];
  WH_CHECK(wh_measure_line(mesh, 0, nq, pool, &p->line));
  WH_CHECK(wh_find_modes(&p->line, fixed, fmax(1e-9, fmin(product->miss, 1e-2)), pool, &p->modes));
  return p->modes.modes > 0 ? WHORL_OK : wh_fail(mesh->ctx, WHORL_ERR_UNSUPPORTED, "all its nodes are fixed");
}

static whorl_status check_size(const wh_mesh *mesh, const plan *p) {
  whorl_context *ctx = mesh->ctx;
  const double nodes = pow(p->plane.nq - 1, 3) * (double)mesh->entities[3] / ctx->ranks;
  const double factors = (double)wh_slice_length(p->modes.factors, ctx->ranks, 0);
  const double crown_rows = 1 + p->crown.points + (double)p->crown.tree.sums;
  if (factors * (double)p->crown.tree.entries > fmax(MOST_CROWN_A_NODE * nodes, CHEAP_CROWN))
    return wh_fail(ctx, WHORL_ERR_UNSUPPORTED, "%d ranks are too many for its %d modes along the extrusion",
                   ctx->ranks, p->modes.modes);
  if (p->values > INT32_MAX || 2 * factors * crown_rows > INT32_MAX)
    return wh_fail(ctx, WHORL_ERR_UNSUPPORTED, "it has too many nodes on one rank");
  return WHORL_OK;
}

static whorl_status make_plan(const wh_mesh *mesh, int nq, const uint8_t *fixed_faces, wh_pool *pool,
                              plan *p) {
  *p = (plan){0};
  WH_CHECK(plan_line(mesh, nq, fixed_faces, pool, p));
  WH_CHECK(wh_plane_create(mesh, nq, fixed_faces, pool, &p->plane));
  WH_CHECK(wh_plan_crown(&p->plane.tree, p->plane.nodes, p->plane.copies, pool, &p->crown));
  const wh_plane *plane = &p->plane;
  const size_t width = p->modes.width,
               later_rows = plane->tree.sums + (size_t)plane->leaves * plane->interior;
  p->has_fixed_nodes |= plane->has_fixed_side;
  p->stride = (int32_t)wh_round_up(plane->points, 4);
  p->first_sum = 1 + plane->points;
  p->values = (p->first_sum + (later_rows > (size_t)p->stride ? later_rows : (size_t)p->stride)) * width +
              WH_SPARE_VALUES;
  return wh_agree(mesh->ctx, check_size(mesh, p));
}

static double device_bytes(const plan *p, whorl_type type) {
  const whorl_context *ctx = p->plane.mesh->ctx;
  const double entries =
      (double)p->plane.tree.entries * p->modes.factors +
      (double)(p->crown.tree.entries * wh_slice_length(p->modes.factors, ctx->ranks, ctx->rank));
  const double leaves = p->plane.leaves,
               rows = (double)p->values / p->modes.width + 2 * leaves * p->plane.interior;
  const size_t a_row = sizeof(wh_task_result) + sizeof(wh_row_sum) + sizeof(wh_task) / WH_TASK_ROWS;
  return (double)wh_type_size(type) * (entries + leaves * (double)wh_leaf_values(&p->plane) +
                                       (double)p->values + (double)p->modes.modes * p->modes.width) +
         2.0 * sizeof(int32_t) * p->stride * p->modes.modes + rows * (double)a_row;
}

whorl_status wh_extruded_bytes(const wh_mesh *mesh, int nq, whorl_type type, const uint8_t *fixed_faces,
                               double *bytes) {
  wh_pool pool = {.ctx = mesh->ctx};
  plan p;
  const whorl_status st = make_plan(mesh, nq, fixed_faces, &pool, &p);
  if (st == WHORL_OK) *bytes = device_bytes(&p, type);
  wh_pool_free(&pool);
  return st;
}

/* ---- Between vectors and the grid ---- */

/* For each element, asks the rank of its column for the stride of its grid and the rows of the column's
 * points. */
static whorl_status ask_for_rows(const plan *p, wh_route *route, wh_pool *scratch, int32_t **rows) {
  const wh_mesh *mesh = p->plane.mesh;
  const size_t length = 1 + (size_t)p->plane.nq * p->plane.nq;
  int *to = wh_pool_host(scratch, mesh->count, sizeof *to, "ranks of columns");
  int32_t *column = wh_pool_host(scratch, mesh->count, sizeof *column, "columns of elements");
  *rows = wh_pool_host(scratch, mesh->count, length * sizeof **rows, "rows of elements");
  WH_CHECK(wh_agree(mesh->ctx, scratch->status));
  for (int32_t e = 0; e < mesh->count; e++)
    to[e] = mesh->product.column[column[e] = mesh->element[e].column].rank;
  WH_CHECK(wh_route_plan(mesh->ctx, mesh->count, to, route));
  int32_t *asked = wh_pool_host(scratch, route->received, sizeof *asked, "columns of elements");
  int32_t *answers = wh_pool_host(scratch, route->received, length * sizeof *answers, "rows of elements");
  WH_CHECK(wh_agree(mesh->ctx, scratch->status));
  WH_CHECK(wh_route_send(route, column, sizeof *column, asked));
  for (int32_t i = 0; i < route->received; i++) {
    answers[i * length] = p->stride;
    for (int point = 0; point + 1 < (int)length; point++)
      answers[i * length + 1 + point] = wh_plane_row(&p->plane, p->plane.leaf[asked[i]], point);
  }
  return wh_route_reply(route, answers, length * sizeof *answers, *rows);
}

static void place_nodes(const wh_space *space, const plan *p, const int32_t *rows, wh_place *place) {
  const int nq = p->plane.nq;
  for (int32_t e = 0; e < space->mesh->count; e++, rows += 1 + nq * nq) {
    const wh_element *element = &space->mesh->element[e];
    const int32_t rank = space->mesh->product.column[element->column].rank;
    for (int node = 0; node < nq * nq * nq; node++) {
      const int32_t row = rows[1 + wh_column_point(element, nq, node)];
      const int32_t level = wh_line_node(&p->line, element->along[0], node) - p->modes.first_free;
      const bool is_free = row > 0 && level >= 0 && level < p->modes.modes;
      place[wh_node_of(&space->numbering, e, node)] =
          is_free ? (wh_place){rank, level * rows[0] + row - 1} : WH_NOWHERE;
    }
  }
}

/* Products of different sizes round differently, so all ranks take a node that they share from the same grid.
 * Else its copies would drift apart. */
static whorl_status agree_on_places(const wh_space *space, wh_pool *scratch, wh_place *place) {
  double *key = wh_pool_host(scratch, space->listed, sizeof *key, "places of shared nodes");
  WH_CHECK(wh_agree(scratch->ctx, scratch->status));
  place += space->numbering.nodes.list_start;
  for (int32_t n = 0; n < space->listed; n++) key[n] = ldexp(place[n].rank, 31) + place[n].index + 1;
  WH_CHECK(wh_combine_listed(space, WHORL_OP_MAX, key));
  for (int32_t n = 0; n < space->listed; n++)
    place[n] = (wh_place){(int32_t)((int64_t)key[n] >> 31), (int32_t)((int64_t)key[n] & INT32_MAX) - 1};
  return WHORL_OK;
}

/* A point that ranks share is in the grid of each. Its owner's value goes to one of them, and the crown adds
 * them. */
static whorl_status connect_grid(solver *s, const plan *p, wh_pool *scratch) {
  const wh_space *space = s->space;
  whorl_context *ctx = s->pool.ctx;
  const int32_t grid = p->stride * p->modes.modes;
  wh_route route = {0};
  int32_t *rows;
  const whorl_status st = ask_for_rows(p, &route, scratch, &rows);
  wh_route_free(&route);
  WH_CHECK(st);
  wh_place *in_grid = wh_pool_host(scratch, space->count, sizeof *in_grid, "places in the grid");
  wh_place *in_vector = wh_pool_host(scratch, grid, sizeof *in_vector, "places in vectors");
  WH_CHECK(wh_agree(ctx, scratch->status));
  place_nodes(space, p, rows, in_grid);
  WH_CHECK(wh_reverse_places(ctx, space->numbering.nodes.owned, in_grid, grid, in_vector));
  WH_CHECK(agree_on_places(space, scratch, in_grid));
  WH_CHECK(wh_redistribution_create(ctx, space->type, space->count, in_grid, &s->from_grid));
  return wh_redistribution_create(ctx, space->type, grid, in_vector, &s->to_grid);
}

/* ---- The solver ---- */

static whorl_status allocate(solver *s, const plan *p, const double *shift, void **kept) {
  const whorl_type type = s->space->type;
  const wh_modes *modes = &p->modes;
  wh_pool *pool = &s->pool;
  WH_CHECK(s->kernels->open(pool, &s->library));
  *kept = wh_pool_device(pool, p->plane.tree.entries * modes->factors, wh_type_size(type),
                         "factors of the direct solver");
  s->amplitudes =
      (wh_amplitudes){.type = type, .modes = modes->modes, .factors = modes->factors, .width = modes->width};
  s->amplitudes.shift = wh_pool_upload_as(pool, type, shift, modes->modes, "eigenvalues of a line");
  s->amplitudes.rows = wh_pool_device(pool, p->values, wh_type_size(type), "amplitudes of the direct solver");
  s->transform = (wh_line_transform){.type = type,
                                     .points = p->plane.points,
                                     .modes = modes->modes,
                                     .stride = p->stride,
                                     .width = modes->width};
  s->transform.basis =
      wh_pool_upload_as(pool, type, modes->basis, (size_t)modes->modes * modes->width, "modes of a line");
  WH_CHECK(pool->status);
  s->transform.amplitudes = wh_row_of(&s->amplitudes, 1);
  s->transform.values = wh_row_of(&s->amplitudes, p->first_sum);
  return WHORL_OK;
}

static whorl_status factor(solver *s, const plan *p, const wh_field_problem *problem, wh_pool *scratch) {
  whorl_context *ctx = s->pool.ctx;
  const wh_plane *plane = &p->plane;
  const wh_front root = wh_root(&plane->tree);
  wh_leaf_set leaves;
  wh_factoring job = {.factors = p->modes.factors,
                      .leaf_matrix = wh_condensed_matrix,
                      .data = &leaves,
                      .type = s->space->type};
  job.rest = wh_pool_host(scratch, (size_t)job.factors * root.outer * root.outer + 1, sizeof(double),
                          "shared matrix");
  double *shift = wh_pool_host(scratch, p->modes.modes, sizeof *shift, "eigenvalues of a line");
  WH_CHECK(wh_agree(ctx, scratch->status));
  for (int32_t m = 0; m < p->modes.modes; m++)
    shift[m] = p->modes.eigenvalue[m % job.factors] + (problem->medium ? 0 : problem->shift);
  WH_CHECK(wh_agree(ctx, allocate(s, p, shift, &job.kept)));
  WH_CHECK(wh_condense_leaves(plane, problem, scratch, &leaves));
  leaves.shift = shift;
  if (!p->has_fixed_nodes && !problem->medium && plane->mesh->product.column[0].rank == ctx->rank)
    leaves.tied_leaf = plane->leaf[0];
  const wh_solve_layout layout = {.tree = &plane->tree,
                                  .type = job.type,
                                  .kept = job.kept,
                                  .row = plane->row,
                                  .first_sum = p->first_sum,
                                  .leaves = &leaves};
  s->stages = wh_make_stages(&s->pool, &layout);
  WH_CHECK(wh_agree(ctx, s->pool.status ? s->pool.status : wh_factor_tree(ctx, &plane->tree, &job)));
  const wh_crown_leaf own = {.rest = job.rest, .first_sum = p->first_sum + (int32_t)root.first_sum};
  return wh_crown_create(&p->crown, &p->modes, job.type, own, &s->pool, &s->crown);
}

/* A column's middle element stands for all. */
static whorl_status check_media(const wh_field_problem *problem, wh_pool *scratch) {
  const wh_mesh *mesh = problem->space->mesh;
  const int32_t columns = mesh->product.columns;
  double(*most)[4] = wh_pool_host(scratch, columns, sizeof *most, "coefficients of columns");
  WH_CHECK(wh_agree(mesh->ctx, scratch->status));
  for (int32_t e = 0; e < mesh->count; e++) {
    const wh_medium m = problem->medium[e];
    const double own[4] = {m.stiffness, 1 / m.stiffness, m.mass, 1 / m.mass};
    for (int n = 0; n < 4; n++)
      most[mesh->element[e].column][n] = fmax(most[mesh->element[e].column][n], own[n]);
  }
  MPI_Allreduce(MPI_IN_PLACE, most, 4 * columns, MPI_DOUBLE, MPI_MAX, mesh->ctx->comm);
  for (int32_t c = 0; c < columns; c++)
    if (most[c][0] * most[c][1] > 4 || most[c][2] * most[c][3] > 4)
      return wh_fail(mesh->ctx, WHORL_ERR_UNSUPPORTED, "its materials change along the extrusion");
  return WHORL_OK;
}

static void apply(void *data, const void *r, void *z) {
  const solver *s = data;
  whorl_context *ctx = s->pool.ctx;
  wh_line_transform transform = s->transform;
  wh_redistribute(s->to_grid, r, transform.values);
  s->kernels->transform_line(ctx->stream, s->library, &transform);
  wh_mark(s->space, transform.type, "into modes");
  wh_run_stages(ctx, &s->stages, &s->amplitudes, true);
  wh_crown_solve(ctx, &s->crown, &s->amplitudes);
  wh_run_stages(ctx, &s->stages, &s->amplitudes, false);
  wh_mark(s->space, transform.type, "plane solves");
  transform.backwards = true;
  s->kernels->transform_line(ctx->stream, s->library, &transform);
  wh_redistribute(s->from_grid, transform.values, z);
  wh_mark(s->space, transform.type, "out of modes");
}

static void destroy(void *data) {
  solver *s = data;
  if (!s) return;
  wh_redistribution_destroy(s->to_grid);
  wh_redistribution_destroy(s->from_grid);
  wh_crown_release(&s->crown);
  s->kernels->close(s->library);
  wh_pool_free(&s->pool);
}

whorl_status wh_extruded_inverse(const wh_field_problem *problem, wh_inverse *out) {
  const wh_space *space = problem->space;
  whorl_context *ctx = space->pool.ctx;
  wh_pool pool = {.ctx = ctx}, scratch = {.ctx = ctx};
  solver *s = wh_pool_host(&pool, 1, sizeof *s, "direct solver");
  if (s) *s = (solver){.pool = pool, .space = space, .kernels = WH_BACKEND(ctx, wh_direct)};
  plan p;
  whorl_status st;
  WH_TRY(wh_agree(ctx, pool.status));
  WH_TRY(make_plan(space->mesh, space->reference.nq, problem->fixed_faces, &scratch, &p));
  if (problem->medium) WH_TRY(check_media(problem, &scratch));
  WH_TRY(wh_require_room(ctx, device_bytes(&p, space->type) + problem->reserve,
                         wh_factoring_bytes(&p.plane.tree, p.modes.factors)));
  WH_TRY(factor(s, &p, problem, &scratch));
  WH_TRY(connect_grid(s, &p, &scratch));
  *out = (wh_inverse){.apply = apply, .destroy = destroy, .data = s, .type = space->type};
  s = NULL;
done:
  destroy(s);
  wh_pool_free(&scratch);
  return st;
}
