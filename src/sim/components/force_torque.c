/* The force and the torque on a zone, in the log and in a table. */
#include "io/csv.h"
#include "sim/components/coefficients.h"
#include "sim/components/keys.h"

#define XYZ(name) "," name "_x," name "_y," name "_z"
#define LOAD_COLUMNS(name) XYZ(name) XYZ("pressure_" name) XYZ("viscous_" name)
#define COLUMNS "step,time" LOAD_COLUMNS("force") LOAD_COLUMNS("torque")

enum { LOADS_END = 2 + 2 * 9 };

typedef struct {
  const char *title;
  bool *zones;
  double centre[3];
  wh_coefficients coefficients;
  wh_csv table;
} force_torque;

static whorl_status read_force(wh_component *self) {
  force_torque *f = self->state;
  WH_CHECK(wh_component_claim_zone(self, "force_torque_", &f->zones));
  f->title = wh_text(self->entry, "zone_name");
  if (!f->title) f->title = wh_case_text(self->c, "Zone %s", wh_component_zone_text(self));
  WH_CHECK(self->c->pool.status);
  wh_triple(self->entry, "center", f->centre);
  return wh_coefficients_read(self, &f->coefficients);
}

static whorl_status open_table(wh_component *self) {
  force_torque *f = self->state;
  return wh_component_table(self, f->coefficients.stream.is_given ? COLUMNS WH_COEFFICIENT_COLUMNS : COLUMNS,
                            &f->table);
}

/* Adds to nine columns: the total, the part of the pressure and that of viscosity. */
static void add_load(double scale, const double pressure[3], const double viscous[3], double columns[9]) {
  for (int i = 0; i < 3; i++) {
    columns[3 + i] += scale * pressure[i];
    columns[6 + i] += scale * viscous[i];
    columns[i] = columns[3 + i] + columns[6 + i];
  }
}

static whorl_status write_row(wh_component *self, const whorl_progress *now) {
  force_torque *f = self->state;
  const double scale = wh_number(self->entry, "scale");
  double row[LOADS_END + WH_COEFFICIENTS] = {(double)now->step, now->time}, *force = row + 2,
                         *torque = force + 9;
  for (int32_t zone = 0; zone < self->mesh->zone_count; zone++) {
    if (!f->zones[zone]) continue;
    wh_load load;
    WH_CHECK(wh_flow_load(self->flow, zone, f->centre, &load));
    add_load(scale, load.pressure_force, load.viscous_force, force);
    add_load(scale, load.pressure_torque, load.viscous_torque, torque);
    wh_coefficients_add(&f->coefficients, &load, row + LOADS_END);
  }
  const int digits = wh_flag(self->entry, "long_print") ? 10 : 6;
  if (wh_flag(self->entry, "log"))
    wh_info(self->ctx, "%s, step %lld: force %.*g %.*g %.*g, torque %.*g %.*g %.*g", f->title,
            (long long)now->step, digits, force[0], digits, force[1], digits, force[2], digits, torque[0],
            digits, torque[1], digits, torque[2]);
  return wh_csv_append(&f->table, row, LOADS_END + (f->coefficients.stream.is_given ? WH_COEFFICIENTS : 0));
}

static whorl_status step(wh_component *self, const whorl_progress *now, wh_due due) {
  const force_torque *f = self->state;
  if (due.compute && now->step > 0) WH_CHECK(write_row(self, now)); /* the start has no pressure yet */
  return now->finished ? wh_coefficients_summarise(self, &f->coefficients, f->title) : WHORL_OK;
}

/* A run that stops leaves its summary too. */
static void describe(wh_component *self, wh_archive *archive) {
  const force_torque *f = self->state;
  if (!wh_archive_loads(archive))
    wh_archive_note(archive, wh_agree(self->ctx, wh_coefficients_summarise(self, &f->coefficients, NULL)));
}

static void close_table(wh_component *self) { wh_csv_close(&((force_torque *)self->state)->table); }

static const wh_key keys[] = {
    ZONE_KEYS,
    {"reference", WH_OBJECT,
     .keys = KEYS({"velocity", WH_NUMBER, 3, .required = true}, {"length", WH_POSITIVE, .required = true},
                  {"density", WH_POSITIVE}, {"area", WH_POSITIVE}, {"span", WH_NUMBER, 3})},
    {"start_time", WH_NUMBER},
    {"zone_name", WH_TEXT},
    {"center", WH_NUMBER, 3, .preset = "[0, 0, 0]"},
    {"scale", WH_NUMBER, .preset = "1"},
    {"log", WH_FLAG, .preset = "true"},
    {"long_print", WH_FLAG, .preset = "false"},
    {"fluid_name", .role = WH_IGNORED},
    TABLE_KEYS,
    {0}};

const wh_component_type wh_force_torque_component = {.key = {"force_torque", .keys = keys},
                                                     .size = sizeof(force_torque),
                                                     .follows_mesh = true,
                                                     .read = read_force,
                                                     .open = open_table,
                                                     .step = step,
                                                     .archive = describe,
                                                     .destroy = close_table};
