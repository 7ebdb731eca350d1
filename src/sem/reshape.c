#include "sem/reshape.h"

#include "mesh/shift.h"
#include "sem/halo.h"
#include "sem/positions.h"
#include "sem/reshape.sweeps.h"

static wh_tables tables_of(const wh_space *space, bool are_metrics) {
  const wh_geometry *wide = &space->on_elements[WHORL_FLOAT64].geometry,
                    *narrow = &space->on_elements[WHORL_FLOAT32].geometry;
  return are_metrics ? (wh_tables){(double *)wide->metrics, (float *)narrow->metrics}
                     : (wh_tables){(double *)wide->factors, (float *)narrow->factors};
}

static void prepare_kernel(wh_pool *pool, wh_reshaper *r) {
  const wh_space *space = r->space;
  const wh_mesh *mesh = space->mesh;
  const int nq = space->reference.nq;
  double squares[WH_MAX_NQ * WH_MAX_NQ];
  wh_fold_squared_slopes(nq, space->reference.derivative, squares);
  r->args = (wh_reshape_args){
      .on = space->on_elements[space->type],
      .first = wh_make_first_shape(pool, mesh, &space->reference),
      .displacement = r->displacement,
      .squares = wh_pool_upload(pool, squares, wh_folded_size(nq, nq), sizeof *squares, "basis"),
      .metrics = tables_of(space, true),
      .factors = tables_of(space, false),
      .narrow_lanes = wh_teams_for(pool->ctx, WHORL_FLOAT32, 2, 0).lanes,
      .half_depth = mesh->count > 0 ? (mesh->element->corner[4][2] - mesh->element->corner[0][2]) / 2 : 0,
      .least_radius = mesh->least_radius,
      .y = r->wide.split,
      .rows = space->rows[0]};
  if (!wh_is_single(space)) return;
  r->args.on.basis = wh_make_basis(pool, WHORL_FLOAT64, nq, (wh_second_grid){0});
  wh_give_tiles(pool, WHORL_FLOAT64, 0, &r->args.on);
}

whorl_status wh_reshaper_create(wh_space *space, wh_pool *pool, double **first, wh_reshaper *r) {
  *r = (wh_reshaper){.space = space,
                     .wide = wh_in_fp64(space, pool),
                     .displacement = wh_new_vector(space, pool, WHORL_FLOAT64, 3, "displacement"),
                     .velocity = wh_new_vector(space, pool, space->type, 3, "velocity of the mesh"),
                     .first_volume = space->volume,
                     .first_area = space->area,
                     .sums = wh_pool_device(pool, WH_SHAPE_SUMS, sizeof(double), "sums"),
                     .host_sums = wh_pool_pinned(pool, WH_SHAPE_SUMS, sizeof(double), "sums")};
  double *position = wh_new_vector(space, pool, WHORL_FLOAT64, 3, "positions of nodes");
  prepare_kernel(pool, r);
  WH_CHECK(wh_node_positions(space, pool, 0, first));
  for (double *y = *first + space->count; y < *first + 2 * (size_t)space->count; y++)
    if (wh_is_on_axis(space->mesh, *y)) *y = 0;
  whorl_status st = WHORL_OK;
  for (size_t x = 0; x < 3 && st == WHORL_OK; x++)
    st = whorl_copy(pool->ctx, position + x * space->stride, *first + x * space->count,
                    space->count * sizeof(double));
  space->first_position = position;
  space->displacement = r->displacement;
  space->mesh_velocity = r->velocity;
  return wh_agree(pool->ctx, st);
}

whorl_status wh_reshape(const wh_reshaper *r) {
  wh_space *space = r->space;
  wh_reshape_args args = r->args;
  WH_ASSEMBLE_AS(false, r->wide.copies, &r->wide, WHORL_FLOAT64, 2 + !!space->hoop, reshape, args);
  wh_reweigh_args weights = {.on = space->on_nodes,
                             .split = args.y,
                             .is_narrow = wh_is_single(space),
                             .mass = space->mass,
                             .hoop = space->hoop,
                             .mass32 = space->mass32,
                             .diagonal = space->stiffness_diagonal,
                             .norm_mass = space->norm_mass};
  weights.on.sums = r->sums + WH_SHAPE_VOLUME;
  WH_SWEEP(space, WHORL_FLOAT64, reweigh, weights);
  wh_reduce_rows(space, WHORL_FLOAT64, args.rows, WHORL_OP_MAX, r->sums + WH_SHAPE_FALL);
  wh_allreduce_runs(space->stream,
                    (wh_reduced[WH_MOST_RUNS]){{r->sums, 1, false}, {r->sums + 1, WH_SHAPE_SUMS - 1, true}});
  wh_stream_note(space->stream,
                 whorl_copy_async(space->stream, r->host_sums, r->sums, WH_SHAPE_SUMS * sizeof(double)));
  WH_CHECK(whorl_stream_synchronize(space->stream));
  space->volume = r->host_sums[WH_SHAPE_VOLUME];
  space->area = r->first_area * (space->volume / r->first_volume); /* round an axis, roughly */
  space->mesh->shift->moves++;
  return WHORL_OK;
}
