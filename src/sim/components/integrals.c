/* A table of volume integrals. */
#include "io/csv.h"
#include "sem/vector.h"
#include "sim/component.h"
#include "sim/components/keys.h"

typedef struct {
  int count;
  wh_field **field;
  const char *columns;
  double *row;
  wh_csv table;
} integrals;

static whorl_status read_integrals(wh_component *self) {
  return wh_component_claim(self, "output_file", WH_TABLE_FILE, wh_text(self->entry, "output_file"));
}

static whorl_status add_column(wh_component *self, const char *key, const char *name, const char *value) {
  integrals *all = self->state;
  all->columns = wh_component_add_column(self, all->columns, name);
  return wh_fields_find(self->fields, key, value, all->field + all->count++);
}

static whorl_status create(wh_component *self) {
  static const char *const usual[] = {"energy", "enstrophy", "dissipation"};
  integrals *all = self->state;
  json_object *names = wh_member(self->entry, "fields"), *formulas = wh_member(self->entry, "formulas");
  const int most = 3 + wh_length(names) + wh_length(formulas);
  all->field = wh_pool_host(&self->pool, most, sizeof(wh_field *), "integrands");
  all->row = wh_pool_host(&self->pool, 2 + most, sizeof *all->row, "integrals");
  all->columns = wh_case_text(self->c, "step,time");
  WH_CHECK(wh_agree(self->ctx, self->pool.status));
  for (int n = 0; n < 3 && !names && !formulas; n++) WH_CHECK(add_column(self, "fields", usual[n], usual[n]));
  for (int n = 0; n < wh_length(names); n++) {
    const char *name = json_object_get_string(wh_item(names, n));
    WH_CHECK(add_column(self, "fields", name, name));
  }
  for (int n = 0; n < wh_length(formulas); n++)
    WH_CHECK(add_column(self, "formulas", wh_text(wh_item(formulas, n), "name"),
                        wh_text(wh_item(formulas, n), "value")));
  return self->c->pool.status;
}

static whorl_status open_table(wh_component *self) {
  integrals *all = self->state;
  return wh_component_table(self, all->columns, &all->table);
}

static whorl_status write_row(wh_component *self, const whorl_progress *now, wh_due due) {
  integrals *all = self->state;
  const wh_space *space = wh_flow_space(self->flow);
  if (!due.compute) return WHORL_OK;
  WH_CHECK(wh_flow_need_mass(self->flow));
  all->row[0] = (double)now->step;
  all->row[1] = now->time;
  for (int n = 0; n < all->count; n++) {
    const double *values;
    WH_CHECK(wh_field_values(all->field[n], &values));
    WH_CHECK(wh_agree(self->ctx, wh_integral(space, (const wh_real *)values, all->row + 2 + n)));
    if (wh_flag(self->entry, "mean")) all->row[2 + n] /= space->volume;
  }
  return wh_csv_append(&all->table, all->row, 2 + all->count);
}

static void close_table(wh_component *self) { wh_csv_close(&((integrals *)self->state)->table); }

static const wh_key keys[] = {
    {"fields", WH_TEXT, WH_LIST},
    {"formulas", WH_OBJECT, WH_LIST,
     .keys = KEYS({"name", WH_TEXT, .required = true}, {"value", WH_TEXT, .required = true})},
    {"mean", WH_FLAG, .preset = "false"},
    {"output_file", WH_TEXT, .preset = "\"integrals.csv\""},
    TABLE_KEYS,
    {0}};

const wh_component_type wh_integrals_component = {.key = {"integrals", .keys = keys},
                                                  .size = sizeof(integrals),
                                                  .read = read_integrals,
                                                  .create = create,
                                                  .open = open_table,
                                                  .step = write_row,
                                                  .destroy = close_table};
