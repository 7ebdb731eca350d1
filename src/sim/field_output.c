#include "sim/field_output.h"

#include "io/fld.h"

whorl_status wh_field_output_write(wh_field_output *output, const whorl_progress *now) {
  const wh_case *c = output->folder->c;
  const int nq = c->flow.order + 1;
  wh_pool pool = {.ctx = c->ctx};
  double *field[4];
  for (int i = 0; i < 4; i++)
    field[i] = wh_pool_host(&pool, output->mesh->count, sizeof(double) * nq * nq * nq, "output field");
  const wh_fld fields = {.nq = nq,
                         .is_double = c->output.is_double,
                         .time = now->time,
                         .step = now->step,
                         .has_coordinates = output->files == 0 || c->output.mesh_in_all_files,
                         .has_velocity = true,
                         .has_pressure = true,
                         .velocity = {field[WH_FIELD_U], field[WH_FIELD_V], field[WH_FIELD_W]},
                         .pressure = field[WH_FIELD_P]};
  whorl_status st;
  WH_TRY(wh_agree(c->ctx, pool.status));
  for (int i = 0; i < 4; i++) WH_TRY(wh_flow_read(output->flow, (wh_flow_field)i, field[i]));
  st = wh_fld_write(output->mesh, &fields, output->folder->path, c->output.name, output->files++);
done:
  wh_pool_free(&pool);
  return st;
}

whorl_status wh_field_output_wait(wh_field_output *output) { return wh_agree(output->mesh->ctx, WHORL_OK); }
