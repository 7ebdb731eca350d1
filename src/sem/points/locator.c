/* Prepares a mesh for searches. */
#include "sem/points/locator.h"

#include "base/sized.h"
#include "sem/points/box_tree.h"

#include <float.h>

enum { COVER_DEPTH = 4, COVER_BOXES = 1 << COVER_DEPTH }; /* of each rank's part */
enum { FACES = 6 };

wh_lagrange wh_lobatto_lagrange(int order) {
  wh_lagrange basis = {.nq = order + 1};
  wh_lobatto_rule(basis.nq, basis.node, NULL);
  for (int j = 0; j < basis.nq; j++) {
    double product = 1;
    for (int m = 0; m < basis.nq; m++)
      if (m != j) product *= basis.node[j] - basis.node[m];
    basis.weight[j] = 1 / product;
  }
  return basis;
}

whorl_status wh_check_point_order(whorl_context *ctx, int32_t order) {
  if (order >= 1 && order < WH_MAX_NQ) return WHORL_OK;
  return wh_fail(ctx, order < 1 ? WHORL_ERR_ARGUMENT : WHORL_ERR_UNSUPPORTED,
                 "the order must be between 1 and %d, not %d", WH_MAX_NQ - 1, order);
}

whorl_status wh_check_alike(whorl_context *ctx, const char *name, double value) {
  double most[2] = {-value, value};
  MPI_Allreduce(MPI_IN_PLACE, most, 2, MPI_DOUBLE, MPI_MAX, ctx->comm);
  if (-most[0] == most[1]) return WHORL_OK;
  return wh_fail(ctx, WHORL_ERR_ARGUMENT, "%s is %g on one rank and %g on another", name, 0 - most[0],
                 most[1]);
}

static whorl_status read_mesh(whorl_context *ctx, const whorl_locator_mesh *given, whorl_locator_mesh *mesh) {
  WH_CHECK(wh_read_sized(ctx, "whorl_locator_mesh", given, mesh, sizeof *mesh));
  WH_CHECK(wh_check_point_order(ctx, mesh->order));
  if (mesh->elements < 0 || mesh->elements > INT32_MAX / FACES)
    return wh_fail(ctx, WHORL_ERR_ARGUMENT, "rank %d cannot have %d elements", ctx->rank, mesh->elements);
  if (mesh->elements > 0 && (!mesh->x || !mesh->y || !mesh->z))
    return wh_fail(ctx, WHORL_ERR_ARGUMENT, "the coordinates of rank %d's elements are NULL", ctx->rank);
  if (!(mesh->tolerance >= 0 && isfinite(mesh->tolerance)))
    return wh_fail(ctx, WHORL_ERR_ARGUMENT, "the tolerance of a search cannot be %g", mesh->tolerance);
  return whorl_context_bind(ctx);
}

/* Host arrays that the set-up alone needs. */
typedef struct {
  wh_pool pool;
  wh_box *boxes, *tree, *covers;
  wh_face_centre *faces;
  double *probes;
  whorl_location *behind;
  uint8_t *exposed;
} workspace;

static whorl_status make_workspace(size_t elements, workspace *work) {
  wh_pool *pool = &work->pool;
  work->boxes = wh_pool_host(pool, elements, sizeof(wh_box), "element boxes");
  work->tree = wh_pool_host(pool, 2 * elements, sizeof(wh_box), "a tree of elements");
  work->covers = wh_pool_host(pool, (size_t)pool->ctx->ranks * COVER_BOXES, sizeof(wh_box), "boxes of ranks");
  work->faces = wh_pool_host(pool, FACES * elements, sizeof(wh_face_centre), "face centres");
  work->probes = wh_pool_host(pool, FACES * elements, sizeof(double[3]), "points behind faces");
  work->behind = wh_pool_host(pool, FACES * elements, sizeof(whorl_location), "points behind faces");
  work->exposed = wh_pool_host(pool, elements, 1, "boundary faces");
  return pool->status;
}

static whorl_status make_locator(whorl_context *ctx, const whorl_locator_mesh *given, whorl_locator **out) {
  wh_pool first = {.ctx = ctx};
  whorl_locator *locator = *out = wh_pool_host(&first, 1, sizeof *locator, "a locator");
  if (!locator) return first.status;
  locator->pool = first;
  locator->pinned.ctx = ctx;
  wh_pool *pool = &locator->pool;
  wh_search_mesh *mesh = &locator->mesh;
  *mesh = (wh_search_mesh){
      .basis = wh_lobatto_lagrange(given->order), .elements = given->elements, .rank = ctx->rank};
  const size_t elements = (size_t)given->elements, nq = (size_t)mesh->basis.nq;
  const double *const coordinates[3] = {given->x, given->y, given->z};
  for (int c = 0; c < 3; c++)
    mesh->coordinates[c] = wh_pool_upload(pool, coordinates[c], elements * nq * nq * nq, sizeof(double),
                                          "a locator's coordinates");
  mesh->slabs = wh_pool_device(pool, elements, sizeof(wh_slabs), "element slabs");
  mesh->tree = wh_pool_device(pool, 2 * elements, sizeof(wh_box), "a tree of elements");
  mesh->exposed = wh_pool_device(pool, elements, 1, "boundary faces");
  locator->rank_tree =
      wh_pool_host(pool, 2 * (size_t)ctx->ranks * COVER_BOXES, sizeof(wh_box), "a tree of ranks");
  return pool->status;
}

static whorl_status bound_elements(whorl_locator *locator, workspace *work) {
  whorl_context *ctx = locator->pool.ctx;
  const int32_t elements = locator->mesh.elements;
  if (elements == 0) return WHORL_OK;
  wh_box *boxes = wh_pool_device(&work->pool, elements, sizeof *boxes, "element boxes");
  wh_face_centre *faces = wh_pool_device(&work->pool, elements, FACES * sizeof *faces, "face centres");
  WH_CHECK(work->pool.status);
  WH_BACKEND(ctx, wh_points_kernels)->bound(ctx->stream, &locator->mesh, boxes, faces);
  WH_CHECK(whorl_copy(ctx, work->boxes, boxes, sizeof *boxes * elements));
  WH_CHECK(whorl_copy(ctx, work->faces, faces, FACES * sizeof *faces * elements));
  for (int32_t e = 0; e < elements; e++)
    if (work->boxes[e].item < 0)
      return wh_fail(ctx, WHORL_ERR_ARGUMENT,
                     "element %d of rank %d is flat, or has a coordinate that is not finite", e, ctx->rank);
  wh_build_box_tree(elements, work->boxes, work->tree);
  return whorl_copy(ctx, (wh_box *)locator->mesh.tree, work->tree, 2 * sizeof(wh_box) * elements);
}

/* Collective. */
static void share_covers(whorl_locator *locator, workspace *work) {
  const whorl_context *ctx = locator->pool.ctx;
  wh_box mine[COVER_BOXES] = {0};
  const int count = locator->mesh.elements ? wh_cover_box_tree(work->tree, 0, COVER_DEPTH, mine) : 0;
  for (int i = 0; i < COVER_BOXES; i++) mine[i].item = i < count ? ctx->rank : -1;
  MPI_Allgather(mine, sizeof mine, MPI_BYTE, work->covers, sizeof mine, MPI_BYTE, ctx->comm);
  for (int i = 0; i < ctx->ranks * COVER_BOXES; i++)
    if (work->covers[i].item >= 0) work->covers[locator->rank_boxes++] = work->covers[i];
  wh_build_box_tree(locator->rank_boxes, work->covers, locator->rank_tree);
}

/* Never below the rounding of the coordinates, or points would be lost between elements. */
static double choose_tolerance(const wh_box *whole, double wanted) {
  double diagonal = 0, largest = 0;
  for (int d = 0; d < 3; d++) {
    diagonal = hypot(diagonal, whole->high[d] - whole->low[d]);
    largest = fmax(largest, fmax(fabs(whole->low[d]), fabs(whole->high[d])));
  }
  return fmax(wanted > 0 ? wanted : 1e-10 * diagonal, 128 * DBL_EPSILON * largest);
}

/* Collective. Without connectivity, a face counts as boundary if no element holds a point just behind it. */
static whorl_status find_exposed_faces(whorl_locator *locator, workspace *work) {
  whorl_context *ctx = locator->pool.ctx;
  const wh_search_mesh *mesh = &locator->mesh;
  const size_t faces = FACES * (size_t)mesh->elements;
  for (size_t f = 0; f < faces; f++) {
    const wh_face_centre *face = &work->faces[f];
    const double push = fmax(1e-3 * face->depth, 4 * mesh->tolerance);
    for (int c = 0; c < 3; c++) work->probes[3 * f + c] = face->centre[c] + push * face->outward[c];
  }
  WH_CHECK(wh_locate(locator, ctx->stream, (int32_t)faces, work->probes, WH_FIND_HELD, work->behind));
  for (size_t f = 0; f < faces; f++)
    if (work->behind[f].status == WHORL_POINT_OUTSIDE) work->exposed[f / FACES] |= 1U << f % FACES;
  return wh_agree(ctx, whorl_copy(ctx, (uint8_t *)mesh->exposed, work->exposed, mesh->elements));
}

whorl_status whorl_locator_create(whorl_context *ctx, const whorl_locator_mesh *mesh, whorl_locator **out) {
  whorl_locator_mesh known;
  whorl_locator *locator = NULL;
  workspace work = {.pool = {.ctx = ctx}};
  whorl_status st;
  *out = NULL;
  WH_TRY(wh_agree(ctx, read_mesh(ctx, mesh, &known)));
  WH_TRY(wh_check_alike(ctx, "the order", known.order));
  WH_TRY(wh_check_alike(ctx, "the tolerance", known.tolerance));
  WH_TRY(wh_agree(ctx, make_locator(ctx, &known, &locator)));
  WH_TRY(wh_agree(ctx, make_workspace(known.elements, &work)));
  WH_TRY(wh_agree(ctx, bound_elements(locator, &work)));
  share_covers(locator, &work);
  locator->mesh.tolerance = choose_tolerance(locator->rank_tree, known.tolerance);
  WH_TRY(find_exposed_faces(locator, &work));
  *out = locator;
  locator = NULL;
done:
  wh_pool_free(&work.pool);
  whorl_locator_destroy(locator);
  return st;
}

void whorl_locator_destroy(whorl_locator *locator) {
  if (!locator) return;
  wh_pool_free(&locator->pinned);
  wh_pool_free(&locator->pool);
}
