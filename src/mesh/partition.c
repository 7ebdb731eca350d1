/* Cuts the graph of face neighbours, and moves each element to its rank. A product is cut by its plane if
 * that pays, so that the direct solver finds whole columns on each rank. In a `whole`, the fluid is where its
 * own mesh has it, and the solids are cut by themselves. */
#include "mesh/cut.h"
#include "mesh/draft.h"
#include "mesh/geometry.h"
#include "mesh/slices.h"

/* With fewer elements a rank than this, the slices of the file balance better than any cut. */
enum { FEWEST_TO_CUT = 4 };

/* Whole columns may give the fullest rank this many times the mean. */
static const double most_load = 1.1;

/* Faces that a rank may share beyond those of a compact cut, for each of its elements. In a step that many
 * cost about as much as moving the pressure to its columns and back would, which is dearer among many ranks.
 */
static double spare_faces(int ranks) { return 0.75 * (1 - 1 / sqrt(ranks)); }

static whorl_status cut_elements(wh_draft *draft, int *to) {
  const int32_t count = draft->mesh->count;
  wh_pool *scratch = &draft->scratch;
  wh_cut_graph graph = {.start = wh_pool_host(scratch, count + 1, sizeof(SCOTCH_Num), "element graph"),
                        .edge = wh_pool_host(scratch, count, 6 * sizeof(SCOTCH_Num), "element graph")};
  SCOTCH_Num *rank = wh_pool_host(scratch, count, sizeof *rank, "partition");
  WH_CHECK(wh_agree(draft->ctx, scratch->status));
  for (int32_t e = 0; e < count; e++) wh_add_vertex(&graph, draft->first + e, 6, draft->neighbour[e]);
  wh_pool_free(&draft->pool);
  WH_CHECK(wh_cut_across(draft->ctx, &graph, rank));
  for (int32_t e = 0; e < count; e++) to[e] = (int)rank[e];
  return WHORL_OK;
}

static whorl_status cut_plane(wh_draft *draft, int *to) {
  const wh_product *product = &draft->mesh->product;
  const int32_t count = product->columns;
  wh_pool *scratch = &draft->scratch;
  wh_cut_graph graph = {.start = wh_pool_host(scratch, count + 1, sizeof(SCOTCH_Num), "column graph"),
                        .edge = wh_pool_host(scratch, count, 4 * sizeof(SCOTCH_Num), "column graph")};
  SCOTCH_Num *rank = wh_pool_host(scratch, count, sizeof *rank, "partition");
  WH_CHECK(scratch->status);
  for (int32_t c = 0; c < count; c++) {
    const int32_t *beside = product->column[c].neighbour;
    wh_add_vertex(&graph, c, 4, (const int64_t[]){beside[0], beside[1], beside[2], beside[3]});
    rank[c] = wh_slice_owner(count, draft->ctx->ranks, c);
  }
  if (count >= FEWEST_TO_CUT * draft->ctx->ranks)
    WH_CHECK(wh_cut_here(draft->ctx, &graph, draft->ctx->ranks, 0.01, rank));
  for (int32_t c = 0; c < count; c++) to[c] = (int)rank[c];
  return WHORL_OK;
}

/* Gives each column a rank, and says whether the elements should go with their columns. */
static whorl_status deal_columns(wh_draft *draft, bool *pays) {
  whorl_context *ctx = draft->ctx;
  const wh_product *product = &draft->mesh->product;
  int *to = wh_pool_host(&draft->scratch, product->columns, sizeof *to, "ranks of columns");
  int32_t *load = wh_pool_host(&draft->scratch, ctx->ranks, sizeof *load, "columns of ranks");
  WH_CHECK(wh_agree(ctx, draft->scratch.status));
  WH_CHECK(wh_agree(ctx, ctx->rank == 0 ? cut_plane(draft, to) : WHORL_OK));
  MPI_Bcast(to, product->columns, MPI_INT, 0, ctx->comm);
  const double elements = (double)draft->mesh->entities[3] / ctx->ranks;
  double faces = 0; /* that a rank would share */
  *pays = product->columns >= FEWEST_TO_CUT * ctx->ranks;
  for (int32_t c = 0; c < product->columns; c++) {
    product->column[c].rank = to[c];
    *pays &= ++load[to[c]] <= most_load * product->columns / ctx->ranks;
    for (int side = 0; side < 4; side++) {
      const int32_t other = product->column[c].neighbour[side];
      if (other >= 0 && to[other] != to[c]) faces += (double)product->along[0].layers / ctx->ranks;
    }
  }
  *pays &=
      faces <= fmin(2.0 * product->columns, 6 * pow(elements, 2.0 / 3)) + spare_faces(ctx->ranks) * elements;
  return WHORL_OK;
}

/* Sets each element's number among those of its kind, fluid or solid. That of a fluid one is -1 less it. */
static void number_by_kind(const wh_draft *draft, int64_t *number) {
  const wh_mesh *mesh = draft->mesh;
  int64_t own = 0, solid;
  for (int32_t e = 0; e < mesh->count; e++) own += wh_is_solid(mesh, e);
  MPI_Scan(&own, &solid, 1, MPI_INT64_T, MPI_SUM, draft->ctx->comm);
  solid -= own;
  for (int32_t e = 0; e < mesh->count; e++)
    number[e] = wh_is_solid(mesh, e) ? solid++ : -1 - (draft->first + e - solid);
}

static whorl_status follow_fluid(wh_draft *draft, const int64_t *number, wh_slices *slices, int *to) {
  const wh_mesh *fluid = draft->fluid;
  wh_pool *scratch = &draft->scratch;
  WH_CHECK(wh_slices_plan(fluid, slices));
  double *own = wh_pool_host(scratch, fluid->count, sizeof *own, "ranks of the fluid");
  double *run = wh_pool_host(scratch, slices->count, sizeof *run, "ranks of the fluid");
  WH_CHECK(wh_agree(draft->ctx, scratch->status));
  for (int32_t e = 0; e < fluid->count; e++) own[e] = draft->ctx->rank;
  WH_CHECK(wh_slices_gather(slices, 1, own, run));
  for (int32_t e = 0; e < draft->mesh->count; e++)
    to[e] = wh_slice_owner(fluid->entities[3], draft->ctx->ranks, number[e] < 0 ? -1 - number[e] : 0);
  void *asked;
  WH_CHECK(wh_draft_send(draft, draft->mesh->count, to, number, sizeof *number, scratch, &asked));
  int *answer = wh_pool_host(scratch, draft->route.received, sizeof *answer, "ranks of the fluid");
  WH_CHECK(wh_agree(draft->ctx, scratch->status));
  for (int32_t i = 0; i < draft->route.received; i++) {
    const int64_t id = -1 - ((const int64_t *)asked)[i];
    if (id >= 0) answer[i] = (int)run[id - slices->first];
  }
  return wh_route_reply(&draft->route, answer, sizeof *answer, to);
}

static whorl_status cut_solids(wh_draft *draft, const int64_t *number, int *to) {
  const wh_mesh *mesh = draft->mesh;
  const int32_t count = mesh->count, ranks = draft->ctx->ranks;
  const int64_t solids = mesh->entities[3] - draft->fluid->entities[3];
  wh_pool *scratch = &draft->scratch;
  wh_cut_graph graph = {.start = wh_pool_host(scratch, count + 1, sizeof(SCOTCH_Num), "element graph"),
                        .edge = wh_pool_host(scratch, count, 6 * sizeof(SCOTCH_Num), "element graph")};
  SCOTCH_Num *rank = wh_pool_host(scratch, count + 1, sizeof *rank, "partition");
  int64_t *id = wh_pool_host(scratch, count, 6 * sizeof *id, "neighbours");
  int64_t *beside = wh_pool_host(scratch, count, 6 * sizeof *beside, "neighbours");
  WH_CHECK(wh_agree(draft->ctx, scratch->status));
  for (int32_t f = 0; f < 6 * count; f++)
    id[f] = draft->neighbour[f / 6][f % 6] < 0 ? draft->first + f / 6 : draft->neighbour[f / 6][f % 6];
  WH_CHECK(wh_draft_fetch(draft, 6 * count, id, number, sizeof *number, beside));
  for (int32_t e = 0; e < count; e++) {
    if (number[e] < 0) continue;
    rank[graph.count] = wh_slice_owner(solids, ranks, number[e]);
    wh_add_vertex(&graph, number[e], 6, beside + 6 * (size_t)e);
  }
  if (solids >= FEWEST_TO_CUT * (int64_t)ranks) WH_CHECK(wh_cut_across(draft->ctx, &graph, rank));
  for (int32_t e = 0; e < count; e++)
    if (number[e] >= 0) to[e] = (int)*rank++;
  return WHORL_OK;
}

static whorl_status cut_whole(wh_draft *draft, int *to) {
  int64_t *number = wh_pool_host(&draft->scratch, draft->mesh->count, sizeof *number, "numbers of elements");
  WH_CHECK(wh_agree(draft->ctx, draft->scratch.status));
  number_by_kind(draft, number);
  wh_slices slices;
  const whorl_status st = follow_fluid(draft, number, &slices, to);
  wh_slices_free(&slices);
  WH_CHECK(st);
  return cut_solids(draft, number, to);
}

static whorl_status move_curves(wh_draft *draft, const int *element_to) {
  wh_mesh *mesh = draft->mesh;
  int *to = wh_pool_host(&draft->scratch, mesh->curve_count, sizeof *to, "owners of curves");
  WH_CHECK(wh_agree(draft->ctx, draft->scratch.status));
  for (int32_t c = 0; c < mesh->curve_count; c++) to[c] = element_to[mesh->curve[c].element - draft->first];
  void *arrived;
  WH_CHECK(
      wh_draft_send(draft, mesh->curve_count, to, mesh->curve, sizeof *mesh->curve, &mesh->pool, &arrived));
  wh_pool_drop(&mesh->pool, mesh->curve);
  mesh->curve = arrived;
  mesh->curve_count = draft->route.received;
  wh_sort_curves(mesh);
  return WHORL_OK;
}

/* Once they are sorted by rank, elements are sent from where they lie, with no copy in between. */
static whorl_status move_elements(wh_draft *draft, int *to) {
  wh_mesh *mesh = draft->mesh;
  wh_ranking *order = wh_pool_host(&draft->scratch, mesh->count, sizeof *order, "element order");
  WH_CHECK(wh_agree(draft->ctx, draft->scratch.status));
  for (int32_t e = 0; e < mesh->count; e++) order[e] = (wh_ranking){(uint64_t)to[e], e};
  wh_sort_elements(mesh, order);
  for (int32_t e = 0; e < mesh->count; e++) to[e] = (int)order[e].key;
  void *arrived;
  if (wh_keeps_unmapped(mesh)) {
    WH_CHECK(
        wh_draft_send(draft, mesh->count, to, mesh->unmapped, sizeof *mesh->unmapped, &mesh->pool, &arrived));
    wh_pool_drop(&mesh->pool, mesh->unmapped);
    mesh->unmapped = arrived;
  }
  WH_CHECK(
      wh_draft_send(draft, mesh->count, to, mesh->element, sizeof *mesh->element, &mesh->pool, &arrived));
  wh_pool_drop(&mesh->pool, mesh->element);
  mesh->element = arrived;
  mesh->count = draft->route.received;
  return WHORL_OK;
}

whorl_status wh_partition(wh_draft *draft) {
  whorl_context *ctx = draft->ctx;
  const wh_mesh *mesh = draft->mesh;
  const int64_t elements = mesh->entities[3];
  bool by_columns = false;
  if (ctx->ranks == 1) return WHORL_OK;
  if (elements > SCOTCH_NUMMAX / 6)
    return wh_fail(ctx, WHORL_ERR_UNSUPPORTED, "a mesh this large needs PT-Scotch with 64-bit integers");
  if (mesh->product.axes > 0) WH_CHECK(deal_columns(draft, &by_columns));
  if (!draft->fluid && elements < FEWEST_TO_CUT * (int64_t)ctx->ranks) return WHORL_OK;
  int *to = wh_pool_host(&draft->scratch, mesh->count, sizeof *to, "partition");
  WH_CHECK(wh_agree(ctx, draft->scratch.status));
  for (int32_t e = 0; e < mesh->count && by_columns; e++)
    to[e] = mesh->product.column[mesh->element[e].column].rank;
  if (draft->fluid || !by_columns) WH_CHECK((draft->fluid ? cut_whole : cut_elements)(draft, to));
  WH_CHECK(move_curves(draft, to));
  return move_elements(draft, to);
}
