#include "sim/components/coefficients.h"

#include "base/c_locale.h"
#include "io/table.h"
#include "mesh/parts.h"
#include "results/oscillation.h"
#include <stdlib.h>
#include <string.h>

static whorl_status read_axes(const wh_component *self, wh_coefficients *all) {
  const double *drag = memcpy(all->axis[WH_DRAG], all->stream.direction, sizeof all->stream.direction);
  double span[3] = {0}, *lift = all->axis[WH_LIFT];
  span[drag[0] == 0 && drag[1] == 0 ? 1 : 2] = 1;
  if (wh_member(all->stream.entry, "span")) wh_triple(all->stream.entry, "span", span);
  wh_cross(span, drag, lift);
  const double size = sqrt(wh_dot(lift, lift));
  if (!(size > 1e-6 * sqrt(wh_dot(span, span))))
    return WH_CASE_FAULT(self->c, "reference.span: must lie across the velocity");
  for (int x = 0; x < 3; x++) lift[x] /= size;
  wh_cross(drag, lift, all->axis[WH_SIDE_FORCE]);
  return WHORL_OK;
}

/* That of a 2D mesh, which a map may have changed. */
static double depth_of(const wh_case *c) {
  const wh_formula *z = c->mesh.map[2];
  return z ? fabs(wh_formula_value(z, (double[]){0, 0, 1}, 0) - wh_formula_value(z, (double[3]){0}, 0)) : 1;
}

whorl_status wh_coefficients_read(wh_component *self, wh_coefficients *all) {
  WH_CHECK(wh_read_free_stream(self, &all->stream));
  if (!all->stream.is_given)
    return wh_member(self->entry, "start_time")
               ? WH_CASE_FAULT(self->c, "start_time: is that of the summary, which needs a reference")
               : WHORL_OK;
  all->length = wh_number(all->stream.entry, "length");
  all->area = wh_number(all->stream.entry, "area");
  if (all->area == 0 &&
      (self->mesh->dimension != 2 || self->c->is_axisymmetric || wh_case_map_across_z(self->c) >= 0))
    return WH_CASE_FAULT(self->c, "reference.area: is required, except in a plane flow");
  if (all->area == 0) all->area = all->length * depth_of(self->c);
  WH_CHECK(read_axes(self, all));
  return wh_component_claim_beside(self, "zone_id", WH_TABLE_FILE, "_summary.csv", &all->summary_file);
}

/* A positive moment turns the nose towards the lift. */
void wh_coefficients_add(const wh_coefficients *all, const wh_load *load, double sums[WH_COEFFICIENTS]) {
  if (!all->stream.is_given) return;
  const double force = all->stream.dynamic_pressure * all->area, *side = all->axis[WH_SIDE_FORCE];
  for (int a = 0; a < 3; a++)
    sums[a] +=
        (wh_dot(load->pressure_force, all->axis[a]) + wh_dot(load->viscous_force, all->axis[a])) / force;
  sums[WH_PITCHING_MOMENT] -=
      (wh_dot(load->pressure_torque, side) + wh_dot(load->viscous_torque, side)) / (force * all->length);
}

enum { WIDTH = 1 + WH_COEFFICIENTS, LONGEST_ROW = 2048 };

/* Keeps the time and the coefficients of up to `room` rows, and returns how many. */
static size_t scan(FILE *file, size_t room, double (*rows)[WIDTH]) {
  char line[LONGEST_ROW];
  size_t count = 0;
  rewind(file);
  while (count < room && fgets(line, sizeof line, file)) {
    double cell[32];
    int cells = 0;
    for (char *at = line, *end; cells < 32 && (cell[cells] = strtod(at, &end), end > at);
         at = end + (*end == ','))
      cells++;
    if (cells <= WIDTH) continue;
    for (int c = 0; c < WIDTH; c++) rows[count][c] = cell[c == 0 ? 1 : cells - WIDTH + c];
    count++;
  }
  return count;
}

static whorl_status read_history(const wh_component *self, wh_pool *work, wh_signals *history) {
  FILE *file = fopen(wh_folder_path(self->folder, "%s", self->file).text, "r");
  if (!file) return wh_folder_fault(self->folder, "read the forces in");
  locale_t previous = wh_enter_c_locale();
  size_t lines = 0;
  for (char line[LONGEST_ROW]; fgets(line, sizeof line, file);) lines++;
  double(*rows)[WIDTH] = wh_pool_host(work, lines, sizeof *rows, "history of forces");
  const size_t count = rows ? scan(file, lines, rows) : 0;
  wh_leave_c_locale(previous);
  fclose(file);
  *history = (wh_signals){count, WIDTH, (const double *)rows};
  return work->status;
}

static whorl_status summarise(const wh_component *self, wh_pool *work, const wh_coefficients *all,
                              const char *title) {
  static const char *const name[] = {"start_time", "end_time", "cd_mean", "cd_rms", "cl_mean", "cl_rms",
                                     "cs_mean",    "cs_rms",   "cm_mean", "cm_rms", "strouhal"};
  wh_signals history = {0};
  WH_CHECK(read_history(self, work, &history));
  if (!history.rows || history.count == 0) return WHORL_OK;
  const double first = history.rows[0], end = history.rows[(history.count - 1) * WIDTH];
  double from = wh_member(self->entry, "start_time") ? fmax(first, wh_number(self->entry, "start_time"))
                                                     : (first + end) / 2;
  if (from > end) return WHORL_OK;
  wh_moments_in_time of[WH_COEFFICIENTS];
  for (int c = 0; c < WH_COEFFICIENTS; c++) of[c] = wh_signal_moments(&history, 1 + c, from);
  const int swinging = of[WH_SIDE_FORCE].rms > of[WH_LIFT].rms ? WH_SIDE_FORCE : WH_LIFT;
  const double size = hypot(of[WH_DRAG].mean, hypot(of[WH_LIFT].mean, of[WH_SIDE_FORCE].mean));
  double frequency[2] = {NAN, NAN};
  if (of[swinging].rms > 1e-4 * size)
    WH_CHECK(wh_signal_frequency(work, &history, 1 + swinging, from, frequency));
  if (frequency[1] > 0) from = end - floor((end - from) * frequency[1]) / frequency[1];
  double row[] = {from, end, [2 + 2 * WH_COEFFICIENTS] = frequency[0] * all->length / all->stream.speed};
  for (int c = 0; c < WH_COEFFICIENTS; c++) {
    of[c] = wh_signal_moments(&history, 1 + c, from);
    row[2 + 2 * c] = of[c].mean;
    row[3 + 2 * c] = of[c].rms;
  }
  if (title)
    wh_info(self->ctx, "%s, from t = %.6g: cd %.6g (rms %.3g), cl %.6g (rms %.3g), Strouhal number %.5g",
            title, from, row[2], row[3], row[4], row[5], row[10]);
  return wh_table_write(self->ctx, self->folder->path, all->summary_file,
                        &(wh_table){sizeof row / sizeof *row, name, 1, row});
}

whorl_status wh_coefficients_summarise(const wh_component *self, const wh_coefficients *all,
                                       const char *title) {
  if (!all->stream.is_given || self->ctx->rank != 0) return WHORL_OK;
  wh_pool work = {.ctx = self->ctx};
  const whorl_status st = summarise(self, &work, all, title);
  wh_pool_free(&work);
  return st;
}
