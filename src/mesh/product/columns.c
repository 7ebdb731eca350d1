/* Follows the elements down through the layers, face to face, and checks that all layers join up alike. */
#include "mesh/product/attempt.h"

#include <stdlib.h>
#include <string.h>

/* What an element tells the one above it. */
typedef struct {
  int64_t entity; /* of its upper face */
  int16_t layer;
  uint8_t orientation;
} roof;

/* What the lowest element of a column tells the others. */
typedef struct {
  int64_t beside[4];
} surroundings;

typedef struct {
  wh_foot foot;
  int16_t layer;
} address;

typedef struct {
  wh_attempt *attempt;
  wh_draft *draft;
  int32_t count;
  wh_pool pool;
  wh_foot *below; /* [element]: the one under it, through the periodic side too; or itself */
  int64_t *ids;   /* [element]: what to fetch next */
} descent;

static int agreed_corner(int c, int orientation) {
  c ^= orientation & (WH_REVERSE_A | WH_REVERSE_B);
  return orientation & WH_SWAP ? (c & 1) << 1 | c >> 1 : c;
}

static wh_foot itself(int64_t id) { return (wh_foot){id, {0, 1, 2, 3}}; }

static wh_foot follow(wh_foot first, wh_foot next) {
  wh_foot both = {.id = next.id};
  for (int c = 0; c < 4; c++) both.corner[c] = next.corner[first.corner[c]];
  return both;
}

static whorl_status refuse(const descent *d, int32_t e, int face, const char *cause) {
  const double *n = d->attempt->layering.normal;
  return wh_bad_element(d->draft->ctx, &d->draft->mesh->element[e], wh_face_part(face),
                        "%s, along (%.3g, %.3g, %.3g)", cause, n[0], n[1], n[2]);
}

static whorl_status link_element(descent *d, int32_t e, roof under) {
  const wh_layering *layering = &d->attempt->layering;
  const wh_element *element = &d->draft->mesh->element[e];
  const wh_placing placing = d->attempt->placing[e];
  const int face = wh_lower_face(placing), part = wh_face_part(face);
  const bool at_end[2] = {placing.layer == 0, placing.layer == layering->layers - 1};
  for (int end = 0; end < 2; end++)
    if ((d->draft->neighbour[e][face ^ end] < 0) != (at_end[end] && !layering->periodic))
      return refuse(d, e, face ^ end, "ends a column that is not as long as the others");
  d->below[e] = itself(d->ids[e]);
  if (d->draft->neighbour[e][face] < 0) return WHORL_OK;
  if (under.entity != element->entity[part] || (under.layer + 1) % layering->layers != placing.layer)
    return refuse(d, e, face, "does not stand on an element of the layer below");
  for (int c = 0; c < 4; c++)
    for (uint8_t other = 0; other < 4; other++)
      if (agreed_corner(other, under.orientation) == agreed_corner(c, element->orientation[part]))
        d->below[e].corner[c] = other;
  return WHORL_OK;
}

static whorl_status link_down(descent *d) {
  whorl_context *ctx = d->draft->ctx;
  roof *own = wh_pool_host(&d->pool, d->count, 2 * sizeof *own, "upper faces");
  WH_CHECK(wh_agree(ctx, d->pool.status));
  int periodic = 0;
  for (int32_t e = 0; e < d->count; e++) {
    const wh_element *element = &d->draft->mesh->element[e];
    const wh_placing placing = d->attempt->placing[e];
    const int face = wh_lower_face(placing), upper = wh_face_part(face ^ 1);
    const int64_t under = d->draft->neighbour[e][face];
    own[e] = (roof){element->entity[upper], placing.layer, element->orientation[upper]};
    d->ids[e] = under < 0 ? element->id : under;
    periodic |= placing.layer == 0 && under >= 0;
  }
  MPI_Allreduce(MPI_IN_PLACE, &periodic, 1, MPI_INT, MPI_MAX, ctx->comm);
  d->attempt->layering.periodic = periodic;
  WH_CHECK(wh_draft_fetch(d->draft, d->count, d->ids, own, sizeof *own, own + d->count));
  whorl_status st = WHORL_OK;
  for (int32_t e = 0; e < d->count && st == WHORL_OK; e++) st = link_element(d, e, own[d->count + e]);
  return wh_agree(ctx, st);
}

/* Each round doubles the distance that an element sees down its column. */
static whorl_status jump_to_feet(descent *d) {
  wh_foot *foot = d->attempt->foot, *next = wh_pool_host(&d->pool, d->count, sizeof *next, "feet of columns");
  WH_CHECK(wh_agree(d->draft->ctx, d->pool.status));
  for (int32_t e = 0; e < d->count; e++)
    foot[e] = d->attempt->placing[e].layer == 0 ? itself(d->draft->first + e) : d->below[e];
  for (int reach = 1; reach < d->attempt->layering.layers - 1; reach *= 2) {
    for (int32_t e = 0; e < d->count; e++) d->ids[e] = foot[e].id;
    WH_CHECK(wh_draft_fetch(d->draft, d->count, d->ids, foot, sizeof *foot, next));
    for (int32_t e = 0; e < d->count; e++) foot[e] = follow(foot[e], next[e]);
  }
  return WHORL_OK;
}

static whorl_status check_seam(descent *d) {
  const wh_foot *foot = d->attempt->foot;
  wh_foot *next = wh_pool_host(&d->pool, d->count, sizeof *next, "feet of columns");
  WH_CHECK(wh_agree(d->draft->ctx, d->pool.status));
  for (int32_t e = 0; e < d->count; e++) d->ids[e] = d->below[e].id;
  WH_CHECK(wh_draft_fetch(d->draft, d->count, d->ids, foot, sizeof *foot, next));
  whorl_status st = WHORL_OK;
  for (int32_t e = 0; e < d->count && st == WHORL_OK; e++) {
    const wh_foot round = follow(d->below[e], next[e]);
    if (round.id != foot[e].id || memcmp(round.corner, foot[e].corner, sizeof round.corner) != 0)
      st =
          refuse(d, e, wh_lower_face(d->attempt->placing[e]), "is periodic with another column than its own");
  }
  return wh_agree(d->draft->ctx, st);
}

static whorl_status check_sides(descent *d) {
  const wh_attempt *attempt = d->attempt;
  surroundings *own = wh_pool_host(&d->pool, d->count, 2 * sizeof *own, "neighbours of columns");
  address *at = wh_pool_host(&d->pool, d->count, 2 * sizeof *at, "columns of neighbours");
  WH_CHECK(wh_agree(d->draft->ctx, d->pool.status));
  for (int32_t e = 0; e < d->count; e++) {
    for (int side = 0; side < 4; side++)
      own[e].beside[side] = d->draft->neighbour[e][wh_side_face(attempt->placing[e], side)];
    at[e] = (address){attempt->foot[e], attempt->placing[e].layer};
    d->ids[e] = attempt->foot[e].id;
  }
  WH_CHECK(wh_draft_fetch(d->draft, d->count, d->ids, own, sizeof *own, own + d->count));
  for (int side = 0; side < 4; side++) {
    for (int32_t e = 0; e < d->count; e++)
      d->ids[e] = own[e].beside[side] < 0 ? d->draft->first + e : own[e].beside[side];
    WH_CHECK(wh_draft_fetch(d->draft, d->count, d->ids, at, sizeof *at, at + d->count));
    whorl_status st = WHORL_OK;
    for (int32_t e = 0; e < d->count && st == WHORL_OK; e++) {
      const address *found = &at[d->count + e];
      const int64_t expected = own[d->count + e].beside[wh_column_side(at[e].foot.corner, side)];
      if ((own[e].beside[side] < 0 ? -1 : found->foot.id) != expected || found->layer != at[e].layer)
        st = refuse(d, e, wh_side_face(attempt->placing[e], side),
                    "has other neighbours than the first element of its column");
    }
    WH_CHECK(wh_agree(d->draft->ctx, st));
  }
  return WHORL_OK;
}

whorl_status wh_find_columns(wh_attempt *attempt) {
  wh_draft *draft = attempt->draft;
  descent d = {.attempt = attempt, .draft = draft, .count = draft->mesh->count, .pool = {.ctx = draft->ctx}};
  whorl_status st;
  attempt->foot = wh_pool_host(&attempt->pool, d.count, sizeof *attempt->foot, "feet of columns");
  d.below = wh_pool_host(&d.pool, d.count, sizeof *d.below, "elements below");
  d.ids = wh_pool_host(&d.pool, d.count, sizeof *d.ids, "elements to fetch");
  WH_TRY(wh_agree(draft->ctx, attempt->pool.status ? attempt->pool.status : d.pool.status));
  WH_TRY(link_down(&d));
  WH_TRY(jump_to_feet(&d));
  if (attempt->layering.periodic) WH_TRY(check_seam(&d));
  st = check_sides(&d);
done:
  wh_pool_free(&d.pool);
  return st;
}

/* ---- The table of columns ---- */

static int compare_ids(const void *key, const void *column) {
  const int64_t a = *(const int64_t *)key, b = ((const wh_column *)column)->id;
  return (a > b) - (a < b);
}

static int32_t column_of(const wh_product *product, int64_t foot) {
  const wh_column *found = bsearch(&foot, product->column, product->columns, sizeof *found, compare_ids);
  return found ? (int32_t)(found - product->column) : -1;
}

static void describe_column(const wh_element *element, wh_placing placing, wh_column *column) {
  static const int step[3] = {1, 3, 9};
  column->id = element->id;
  for (int c = 0; c < 4; c++)
    memcpy(column->corner[c], element->corner[wh_face_corner(wh_lower_face(placing), c)], sizeof(double[3]));
  for (int p = 0; p < 9; p++) {
    const int part = 2 * placing.reversed * step[placing.axis] +
                     p % 3 * step[wh_other_axis(placing.axis, 0)] +
                     p / 3 * step[wh_other_axis(placing.axis, 1)];
    column->entity[p] = element->entity[part];
    column->reversed[p] = p % 2 && element->orientation[part] & WH_REVERSE_A;
  }
}

/* Each rank has filled its own run of the table. */
static void share_columns(const wh_draft *draft, const int *length, const int *start) {
  MPI_Datatype type;
  MPI_Type_contiguous(sizeof(wh_column), MPI_BYTE, &type);
  MPI_Type_commit(&type);
  MPI_Allgatherv(MPI_IN_PLACE, 0, type, draft->mesh->product.column, length, start, type, draft->ctx->comm);
  MPI_Type_free(&type);
}

whorl_status wh_list_columns(const wh_attempt *attempt) {
  wh_draft *draft = attempt->draft;
  whorl_context *ctx = draft->ctx;
  wh_mesh *mesh = draft->mesh;
  wh_product *product = &mesh->product;
  product->columns = (int32_t)(mesh->entities[3] / attempt->layering.layers);
  product->column = wh_pool_host(&mesh->pool, product->columns, sizeof *product->column, "columns");
  int *length = wh_pool_host(&draft->scratch, 2 * ctx->ranks + 1, sizeof *length, "columns of each rank");
  WH_CHECK(wh_agree(ctx, mesh->pool.status ? mesh->pool.status : draft->scratch.status));
  int *start = length + ctx->ranks, mine = 0;
  for (int32_t e = 0; e < mesh->count; e++) mine += attempt->placing[e].layer == 0;
  MPI_Allgather(&mine, 1, MPI_INT, length, 1, MPI_INT, ctx->comm);
  for (int r = 0; r < ctx->ranks; r++) start[r + 1] = start[r] + length[r];
  WH_ASSERT(start[ctx->ranks] == product->columns);
  wh_column *next = product->column + start[ctx->rank];
  for (int32_t e = 0; e < mesh->count; e++)
    if (attempt->placing[e].layer == 0) describe_column(&mesh->element[e], attempt->placing[e], next++);
  share_columns(draft, length, start);
  for (int32_t e = 0; e < mesh->count; e++) {
    wh_element *element = &mesh->element[e];
    element->column = column_of(product, attempt->foot[e].id);
    memcpy(element->column_corner, attempt->foot[e].corner, sizeof element->column_corner);
    for (int side = 0; side < 4 && attempt->placing[e].layer == 0; side++)
      product->column[element->column].neighbour[side] =
          column_of(product, draft->neighbour[e][wh_side_face(attempt->placing[e], side)]);
  }
  share_columns(draft, length, start);
  return WHORL_OK;
}
