#include "solve/separable/box.h"

#include "base/round_up.h"
#include "solve/separable/grid.h"

struct wh_box_mesh {
  wh_pool pool;
  wh_box_grid grid;
  const wh_direct_kernels *kernels;
  void *library;
  wh_fold_axis solved[3][2][2]; /* by axis and by which ends are fixed; no nodes until it is needed */
  const int32_t *node;          /* the grid's, on the device */
};

struct wh_direct {
  const wh_box_mesh *box;
  wh_fold fold;
};

/* The most values that one field's folded grid can have. */
static size_t largest_grid(const wh_box_grid *grid) {
  const size_t unit = (size_t)2 * WH_BLOCK_UNIT;
  size_t values = 1;
  for (int d = 0; d < 3; d++) values *= wh_round_up(grid->axis[d].nodes, unit);
  return values;
}

size_t wh_direct_work(const wh_box_mesh *box, int fields) { return 2 * largest_grid(&box->grid) * fields; }

static whorl_status prepare(wh_box_mesh *box, const wh_mesh *mesh, const wh_numbering *numbering,
                            bool *usable) {
  WH_CHECK(wh_make_grid(mesh, numbering, &box->pool, &box->grid));
  const whorl_status st = box->kernels->open(&box->pool, &box->library);
  *usable = st == WHORL_OK;
  if (st != WHORL_ERR_UNSUPPORTED) return st;
  wh_info(mesh->ctx, "the mesh is a box, but %s, so the iterative solvers are used",
          whorl_last_error(mesh->ctx));
  return WHORL_OK;
}

whorl_status wh_box_detect(const wh_mesh *mesh, const wh_numbering *numbering, wh_box_mesh **out) {
  *out = NULL;
  if (!wh_suits_box_solver(mesh, numbering->nq)) return WHORL_OK;
  wh_pool pool = {.ctx = mesh->ctx};
  wh_box_mesh *box = wh_pool_host(&pool, 1, sizeof *box, "box");
  WH_CHECK(pool.status);
  box->pool = pool;
  box->kernels = WH_BACKEND(mesh->ctx, wh_direct);
  bool usable = false;
  const whorl_status st = prepare(box, mesh, numbering, &usable);
  if (usable)
    *out = box;
  else
    wh_box_destroy(box);
  return st;
}

void wh_box_destroy(wh_box_mesh *box) {
  if (!box) return;
  box->kernels->close(box->library);
  wh_pool_free(&box->pool);
}

bool wh_box_fixed_sides(const wh_box_mesh *box, const wh_mesh *mesh, const uint8_t *fixed_faces,
                        bool fixed[6]) {
  bool whole = true;
  for (int d = 0; d < 3; d++)
    whole &= wh_find_fixed_ends(mesh, box->grid.along[d], fixed_faces, &fixed[2 * d]);
  return whole;
}

static whorl_status move_to_device(wh_box_mesh *box) {
  const wh_line *axis = box->grid.axis;
  const size_t nodes = (size_t)axis[0].nodes * axis[1].nodes * axis[2].nodes;
  box->node = wh_pool_upload(&box->pool, box->grid.node, nodes, sizeof *box->node, "nodes of the box");
  wh_pool_drop(&box->pool, box->grid.node);
  box->grid.node = NULL;

  return box->pool.status;
}

static whorl_status find_axis(wh_box_mesh *box, int d, const bool fixed_end[2], wh_fold_axis *out) {
  const wh_line *axis = box->grid.axis;
  const bool fixed[2] = {fixed_end[0] && !axis[d].periodic, fixed_end[1] && !axis[d].periodic};
  int first = 0;
  while (first < d && !wh_same_axis(&axis[first], &axis[d])) first++;
  wh_fold_axis *solved = &box->solved[first][fixed[0]][fixed[1]];
  *out = *solved;
  if (!out->nodes) WH_CHECK(wh_diagonalise_axis(&axis[first], fixed, &box->pool, out));
  *solved = *out;
  return WHORL_OK;
}

whorl_status wh_direct_create(wh_box_mesh *box, const bool fixed_side[6], wh_direct **out) {
  *out = NULL;
  if (box->grid.node) WH_CHECK(move_to_device(box));
  wh_direct *direct = wh_pool_host(&box->pool, 1, sizeof *direct, "direct solver");
  WH_CHECK(box->pool.status);
  *direct = (wh_direct){.box = box, .fold = {.node = box->node}};
  for (int d = 0; d < 3; d++) WH_CHECK(find_axis(box, d, &fixed_side[2 * d], &direct->fold.axis[d]));
  *out = direct;
  return WHORL_OK;
}

/* Steps 0 to 2 go forwards along x, y and z, and steps 3 to 5 back along z, y and x. */
static void transform(const wh_box_mesh *box, whorl_stream *stream, const wh_fold *fold, float *const work[2],
                      int step) {
  const int d = step < 3 ? step : 5 - step;
  const wh_fold_axis *a = &fold->axis[(d + 1) % 3], *b = &fold->axis[(d + 2) % 3];
  const wh_transform t = {.axis = fold->axis[d],
                          .lines = fold->fields * a->blocks * a->size * b->blocks * b->size,
                          .backwards = step >= 3,
                          .in = work[step % 2],
                          .out = work[1 - step % 2]};
  box->kernels->transform(stream, box->library, &t);
}

void wh_direct_solve(const wh_direct *direct, whorl_stream *stream, const double *coefficient, int fields,
                     size_t stride, const float *b, float *x, float *grids) {
  const wh_box_mesh *box = direct->box;
  float *const work[2] = {grids, grids + wh_direct_work(box, fields) / 2};
  wh_fold fold = direct->fold;
  fold.fields = fields;
  fold.stride = stride;
  box->kernels->fold(stream, &fold, b, work[0]);
  for (int step = 0; step < 3; step++) transform(box, stream, &fold, work, step);
  box->kernels->divide(stream, &fold, coefficient, work[1]);
  for (int step = 3; step < 6; step++) transform(box, stream, &fold, work, step);
  box->kernels->unfold(stream, &fold, work[0], x);
}
