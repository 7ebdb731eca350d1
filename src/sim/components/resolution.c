/* The figures behind the report's verdict on resolution, as a table through the run. */
#include "sim/resolution/resolution.h"

#include "sim/components/keys.h"
#include <math.h>

enum { MOST_COLUMNS = 16 + 2 * WH_MAX_SCALARS };

static whorl_status read_resolution(wh_component *self) {
  return wh_component_claim(self, "output_file", WH_TABLE_FILE, wh_text(self->entry, "output_file"));
}

static whorl_status open_table(wh_component *self) {
  wh_case *c = self->c;
  const char *columns =
      wh_case_text(c, "step,time,spectral_error,largest_spectral_error,y_plus,x_plus,z_plus,"
                      "kolmogorov,largest_kolmogorov,imbalance,energy_rate,dissipation,"
                      "model_dissipation,work,boundary_work");
  for (int32_t n = 0; n < 2 * c->flow.scalar_count; n++) {
    char name[WH_MAX_NAME + 32];
    snprintf(name, sizeof name, "%sspectral_error_%s", n % 2 ? "largest_" : "", c->scalar_name[n / 2]);
    columns = wh_component_add_column(self, columns, name);
  }
  WH_CHECK(c->pool.status);
  return wh_component_table(self, columns, self->state);
}

static double *put(double *to, bool is_known, int count, const double *values) {
  for (int n = 0; n < count; n++) *to++ = is_known ? values[n] : NAN;
  return to;
}

static double *put_errors(double *to, bool moves, const wh_field_errors **next) {
  const wh_field_errors errors = moves ? *(*next)++ : (wh_field_errors){0};
  return put(to, moves, 2, (double[]){errors.rms, errors.worst->error});
}

/* Wall units are those of the coarsest zone. */
static double *put_figures(const wh_component *self, const wh_resolution *r, double *to) {
  const wh_energy_balance *e = &r->energy;
  const wh_field_errors *errors = r->field;
  const bool moves = !r->why_no_velocity;
  double units[3] = {0};
  for (const wh_wall_units *w = r->wall; w < r->wall + r->wall_count; w++)
    for (int n = 0; n < 3; n++) units[n] = fmax(units[n], (double[]){w->y_plus, w->x_plus, w->z_plus}[n]);
  to = put_errors(to, moves, &errors);
  to = put(to, r->wall_count > 0, 2, units);
  to = put(to, r->wall_count > 0 && r->dimension == 3, 1, units + 2);
  to = put(to, moves && r->dimension == 3, 2, (double[]){r->kolmogorov, r->largest_kolmogorov});
  to = put(to, moves && !e->obstacle, 2, (double[]){e->imbalance, e->change});
  to = put(to, moves, 2, (double[]){e->viscous, e->eddy + e->filter});
  to = put(to, moves && !e->obstacle, 2, (double[]){e->sources, e->boundaries});
  for (int32_t n = 0; n < self->c->flow.scalar_count; n++)
    to = put_errors(to, wh_flow_moves(self->flow, WH_FIRST_SCALAR + n), &errors);
  return to;
}

static whorl_status write_row(wh_component *self, const whorl_progress *now, wh_due due) {
  if (!due.compute && !now->finished) return WHORL_OK;
  wh_pool pool = {.ctx = self->ctx};
  wh_resolution r;
  double row[MOST_COLUMNS] = {(double)now->step, now->time};
  whorl_status st = wh_measure_resolution(self->c, self->flow, self->c->is_for_search, &pool, &r);
  if (st == WHORL_OK) st = wh_csv_append(self->state, row, put_figures(self, &r, row + 2) - row);
  wh_pool_free(&pool);
  return st;
}

static void close_table(wh_component *self) { wh_csv_close(self->state); }

static const wh_key keys[] = {
    {"output_file", WH_TEXT, .preset = "\"resolution.csv\""}, COMPUTED_EVERY(500), {0}};

const wh_component_type wh_resolution_component = {.key = {"resolution", .keys = keys},
                                                   .size = sizeof(wh_csv),
                                                   .follows_mesh = true,
                                                   .read = read_resolution,
                                                   .open = open_table,
                                                   .step = write_row,
                                                   .destroy = close_table};
