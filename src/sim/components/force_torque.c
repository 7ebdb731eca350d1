/* The force and the torque on a zone or an immersed body, in the log and in a table. */
#include "io/csv.h"
#include "sim/case/immersed.h"
#include "sim/components/coefficients.h"
#include "sim/components/keys.h"
#include <string.h>
#include <strings.h>

#define XYZ(name) "," name "_x," name "_y," name "_z"
#define LOAD_COLUMNS(name) XYZ(name) XYZ("pressure_" name) XYZ("viscous_" name)
#define COLUMNS "step,time" LOAD_COLUMNS("force") LOAD_COLUMNS("torque")
#define BODY_COLUMNS "step,time" XYZ("force") XYZ("torque")

enum { LOADS_END = 2 + 2 * 9, BODY_END = 2 + 2 * 3 };

typedef struct {
  const char *title;
  const char *body; /* or else: */
  bool *zones;
  double centre[3];
  wh_coefficients coefficients;
  wh_csv table;
} force_torque;

/* The table goes by the name of the file, without its folder and its ending. */
static whorl_status read_body(wh_component *self, const char *body) {
  if (wh_member(self->entry, "zone_id") || wh_member(self->entry, "zone_indices"))
    return WH_CASE_FAULT(self->c, "body: give this or a zone, not both");
  int32_t b = 0;
  while (wh_case_immersed(self->c, b) && !wh_case_immersed_is(self->c, b, body)) b++;
  if (!wh_case_immersed(self->c, b))
    return WH_CASE_FAULT(
        self->c, "body: none of the %d objects of Brinkman terms has the name or the number \"%.80s\"", b,
        body);
  const bool is_number = strcmp(wh_case_immersed(self->c, b)->name, body) != 0;
  const char *slash = strrchr(body, '/'), *name = slash ? slash + 1 : body, *dot = strrchr(name, '.');
  const size_t length = dot && strcasecmp(dot, ".stl") == 0 ? (size_t)(dot - name) : strlen(name);
  return wh_component_claim_for(self, "body", is_number ? "force_torque_body" : "force_torque_",
                                wh_case_text(self->c, "%.*s", (int)length, name));
}

static whorl_status read_force(wh_component *self) {
  force_torque *f = self->state;
  f->body = wh_text(self->entry, "body");
  WH_CHECK(f->body ? read_body(self, f->body) : wh_component_claim_zone(self, "force_torque_", &f->zones));
  f->title = wh_text(self->entry, "zone_name");
  if (!f->title && f->body) f->title = wh_case_text(self->c, "Body %s", f->body);
  if (!f->title) f->title = wh_case_text(self->c, "Zone %s", wh_component_zone_text(self));
  WH_CHECK(self->c->pool.status);
  wh_triple(self->entry, "center", f->centre);
  return wh_coefficients_read(self, &f->coefficients);
}

static whorl_status create(wh_component *self) {
  return ((force_torque *)self->state)->body ? wh_flow_need_points(self->flow) : WHORL_OK;
}

static whorl_status open_table(wh_component *self) {
  static const char *const columns[2][2] = {{COLUMNS, COLUMNS WH_COEFFICIENT_COLUMNS},
                                            {BODY_COLUMNS, BODY_COLUMNS WH_COEFFICIENT_COLUMNS}};
  force_torque *f = self->state;
  const wh_equation_settings *velocity = &self->c->flow.velocity;
  for (int32_t z = 0; !f->body && z < self->mesh->zone_count; z++)
    if (f->zones[z] && (velocity->eddy || velocity->boundary[z].type->fixes == WH_FIXES_NORMAL))
      wh_folder_outdate(self->folder, self->file);
  return wh_component_table(self, columns[f->body != NULL][f->coefficients.stream.is_given], &f->table);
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
  for (int32_t n = 0; f->body ? wh_case_immersed(self->c, n) != NULL : n < self->mesh->zone_count; n++) {
    if (!(f->body ? wh_case_immersed_is(self->c, n, f->body) : f->zones[n])) continue;
    wh_load load;
    WH_CHECK((f->body ? wh_flow_immersed_load : wh_flow_load)(self->flow, n, f->centre, &load));
    add_load(scale, load.pressure_force, load.viscous_force, force);
    add_load(scale, load.pressure_torque, load.viscous_torque, torque);
    wh_coefficients_add(&f->coefficients, &load, row + LOADS_END);
  }
  const int digits = wh_flag(self->entry, "long_print") ? 10 : 6;
  if (wh_flag(self->entry, "log"))
    wh_info(self->ctx, "%s, step %lld: force %.*g %.*g %.*g, torque %.*g %.*g %.*g", f->title,
            (long long)now->step, digits, force[0], digits, force[1], digits, force[2], digits, torque[0],
            digits, torque[1], digits, torque[2]);
  if (f->body) { /* its load has no parts */
    memcpy(force + 3, torque, 3 * sizeof *row);
    memcpy(row + BODY_END, row + LOADS_END, WH_COEFFICIENTS * sizeof *row);
  }
  return wh_csv_append(&f->table, row,
                       (f->body ? BODY_END : LOADS_END) +
                           (f->coefficients.stream.is_given ? WH_COEFFICIENTS : 0));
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
    {"body", WH_ZONE},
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
                                                     .create = create,
                                                     .open = open_table,
                                                     .step = step,
                                                     .archive = describe,
                                                     .destroy = close_table};
