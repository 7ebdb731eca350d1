/* What the component `particles` writes: the particles, and how many have ended on each zone and body. */
#include "sim/components/particles.h"

#include "io/vtkhdf_points.h"
#include "particles/roll.h"

enum { VALUES = 7 }; /* the id, the position and the velocity */

whorl_status wh_particles_open(wh_component *self) {
  wh_particles *p = self->state;
  if (!p->swarm.ended) return WHORL_OK;
  const char *meaning = wh_case_text(
      self->c, "%016llx", (unsigned long long)wh_hash_keys(WH_FIRST_HASH, self->entry, wh_particle_identity));
  WH_CHECK(self->c->pool.status);
  WH_CHECK(wh_folder_table(self->folder, p->counts_file, p->columns, meaning, &p->counts));
  if (!p->is_table || p->is_muted) return WHORL_OK;
  return wh_folder_table(self->folder, self->file, "time,id,x,y,z,u,v,w", meaning, &p->printer.table);
}

whorl_status wh_particles_count(wh_component *self, double time) {
  wh_particles *p = self->state;
  double *row = p->row;
  row[0] = time;
  row[1] = row[2] = p->swarm.released;
  for (int32_t n = 0; n < p->swarm.ends; n++) row[2] -= row[3 + n] = p->swarm.ended[n];
  return wh_csv_append(&p->counts, row, 3 + p->swarm.ends);
}

static const double *column_of(const wh_particles *p, int value) {
  const int velocity = p->settings.law.rate > 0 ? WH_VELOCITY : WH_FLUID;
  return p->swarm.store.columns.of[value < 4 ? WH_ID + value : velocity + value - 4];
}

static whorl_status write_table(wh_component *self, wh_roll *roll, double time) {
  wh_particles *p = self->state;
  wh_printer *printer = &p->printer;
  WH_CHECK(wh_agree(self->ctx, wh_printer_wait(printer)));
  wh_pool_drop(&self->pool, printer->values);
  printer->rows = roll->count;
  printer->columns = VALUES;
  printer->values = wh_pool_host(&self->pool, roll->count, VALUES * sizeof(double), "particles to write");
  WH_CHECK(wh_agree(self->ctx, self->pool.status));
  for (int n = 0; n < VALUES; n++)
    WH_CHECK(wh_roll_column(roll, column_of(p, n), 1, printer->values + n * printer->rows));
  return wh_printer_start(printer, time);
}

static whorl_status write_cloud(wh_component *self, wh_roll *roll, double time) {
  wh_particles *p = self->state;
  const size_t count = roll->count;
  double *id = wh_pool_host(&roll->pool, count, VALUES * sizeof *id, "particles to write");
  WH_CHECK(wh_agree(self->ctx, roll->pool.status));
  double *position = id + count, *velocity = position + 3 * count;
  WH_CHECK(wh_roll_column(roll, column_of(p, 0), 1, id));
  for (int d = 0; d < 3; d++) {
    WH_CHECK(wh_roll_column(roll, column_of(p, 1 + d), 3, position + d));
    WH_CHECK(wh_roll_column(roll, column_of(p, 4 + d), 3, velocity + d));
  }
  if (p->files == 0) p->files = wh_folder_first_field_file(self->folder, self->file);
  return wh_vtkhdf_write_points(
      self->ctx, (wh_series_file){self->folder->path, self->file, p->files++},
      &(wh_point_cloud){time, roll->total, roll->first, roll->count, id, position, velocity});
}

whorl_status wh_particles_write(wh_component *self, double time) {
  const wh_particles *p = self->state;
  wh_roll roll;
  whorl_status st = wh_roll_create(&p->swarm.store, p->is_table, &roll);
  if (st == WHORL_OK) st = (p->is_table ? write_table : write_cloud)(self, &roll, time);
  wh_roll_free(&roll);
  return wh_agree(self->ctx, st);
}
