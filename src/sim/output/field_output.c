#include "sim/output/field_output.h"

#include "flow/show.h"
#include "io/fld.h"
#include "io/vtkhdf.h"
#include "sem/assemble.h"
#include "sim/solid_fields.h"
#include <string.h>
#include <unistd.h>

static const wh_mesh *mesh_of_files(const wh_field_output *output) {
  return output->mesh->whole ? output->mesh->whole : output->mesh;
}

/* Collective. */
static whorl_status copy_field(wh_field_output *output, int slot, wh_field *added) {
  const wh_space *space = wh_flow_space(output->flow);
  const size_t nq = space->reference.nq;
  output->pool.ctx = output->mesh->ctx;
  if (!output->copy[slot])
    output->copy[slot] = wh_pool_host(&output->pool, mesh_of_files(output)->count,
                                      sizeof(double) * nq * nq * nq, "output field");
  WH_CHECK(wh_agree(output->pool.ctx, output->pool.status));
  if (output->mesh->whole) return wh_read_with_solids(output->flow, slot, added, output->copy[slot]);
  return added ? wh_field_read(added, output->copy[slot])
               : wh_flow_read(output->flow, slot, output->copy[slot]);
}

/* The Nek format keeps its first further field for the temperature. */
static void put_temperature_first(int scalars, wh_further_field *further) {
  int place = 0;
  while (place < scalars && strcmp(further[place].name, "temperature") != 0) place++;
  if (place == scalars) return;
  const wh_further_field temperature = further[place];
  for (int n = place; n > 0; n--) further[n] = further[n - 1];
  further[0] = temperature;
}

/* Collective. Velocity, pressure, the scalars, and then what components have added. */
static whorl_status copy_fields(wh_field_output *output, wh_fld *fields, wh_further_field *further) {
  const int own = WH_FIRST_SCALAR + wh_flow_scalar_count(output->flow);
  int scalars = 0;
  for (int slot = 0; slot < own || wh_fields_added(output->named, slot - own); slot++) {
    wh_field *added = slot < own ? NULL : wh_fields_added(output->named, slot - own);
    if (!added && wh_flow_lacks(output->flow, slot)) continue;
    WH_CHECK(copy_field(output, slot, added));
    scalars += slot >= WH_FIRST_SCALAR && !added;
    if (slot >= WH_FIRST_SCALAR)
      further[fields->further_count++] = (wh_further_field){
          added ? wh_field_name(added) : wh_flow_field_name(output->flow, slot), output->copy[slot]};
  }
  put_temperature_first(scalars, further);
  fields->derived = fields->further_count - scalars;
  for (int i = 0; i < 3; i++) fields->velocity[i] = output->copy[WH_FIELD_U + i];
  fields->pressure = output->copy[WH_FIELD_P];
  return WHORL_OK;
}

static const wh_field_format *format_of(const wh_case *c) {
  return c->output.is_vtkhdf ? &wh_vtkhdf_format : &wh_fld_format;
}

/* Collective. Later files take their mesh from file 0. A resumed run may find none, as under a new name. */
static bool needs_mesh(const wh_field_output *output) {
  const wh_case *c = output->folder->c;
  if (output->files == 0 || c->output.mesh_in_all_files) return true;
  wh_whole_file first;
  format_of(c)->name(c->ctx, (wh_series_file){output->folder->path, c->output.name, 0}, &first);
  int missing = c->ctx->rank == 0 && access(first.path, F_OK) != 0;
  MPI_Bcast(&missing, 1, MPI_INT, 0, c->ctx->comm);
  return missing;
}

static bool has_velocity(const wh_flow *flow) {
  return !wh_flow_lacks(flow, WH_FIELD_U) && !wh_flow_lacks(flow, WH_FIELD_V) &&
         !wh_flow_lacks(flow, WH_FIELD_W);
}

/* Viewers of the Nek format know no names. */
static void log_slots(whorl_context *ctx, const wh_fld *fields) {
  for (int i = 0; i < fields->further_count; i++)
    if (i == 0)
      wh_info(ctx, "In the field files, the temperature is %s", fields->further[i].name);
    else
      wh_info(ctx, "In the field files, scalar %d is %s", i, fields->further[i].name);
}

static whorl_status begin_file(wh_field_output *output, const whorl_progress *now) {
  const wh_case *c = output->folder->c;
  if (output->files == 0) output->files = wh_folder_first_field_file(output->folder, c->output.name);
  wh_further_field further[WH_MAX_FURTHER_FIELDS];
  wh_fld fields = {.nq = c->flow.order + 1,
                   .is_double = c->output.is_double,
                   .time = now->time,
                   .step = now->step,
                   .has_coordinates = needs_mesh(output),
                   .has_velocity = has_velocity(output->flow),
                   .has_pressure = !wh_flow_lacks(output->flow, WH_FIELD_P),
                   .further = further};
  WH_CHECK(copy_fields(output, &fields, further));
  WH_CHECK(wh_flow_show_mesh(output->flow));
  if (output->files == 0 && !c->output.is_vtkhdf) log_slots(c->ctx, &fields);
  const wh_series_file which = {output->folder->path, c->output.name, output->files++};
  return wh_field_file_start(mesh_of_files(output), &fields, format_of(c), which, &output->open);
}

whorl_status wh_field_output_write(wh_field_output *output, const whorl_progress *now) {
  WH_CHECK(wh_field_output_wait(output));
  const double began = MPI_Wtime();
  const whorl_status st = begin_file(output, now);
  output->seconds += MPI_Wtime() - began;
  return st;
}

whorl_status wh_field_output_poll(wh_field_output *output) {
  return output->open && wh_field_file_is_written(output->open) ? wh_field_output_wait(output) : WHORL_OK;
}

whorl_status wh_field_output_wait(wh_field_output *output) {
  if (!output->open) return WHORL_OK;
  const double began = MPI_Wtime();
  const whorl_status st = wh_field_file_finish(output->open);
  output->open = NULL;
  output->seconds += MPI_Wtime() - began;
  return st;
}

void wh_field_output_close(wh_field_output *output) {
  if (wh_field_output_wait(output) != WHORL_OK)
    wh_warn(output->mesh->ctx, "%s", whorl_last_error(output->mesh->ctx));
  wh_pool_free(&output->pool);
}
