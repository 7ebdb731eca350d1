/* A wall's table, its surface, and its points of separation. */
#include "sim/components/wall.h"

#include "io/table.h"
#include "io/vtp.h"
#include "mesh/parts.h"
#include <string.h>

enum {
  POSITION,
  PRESSURE = 3,
  FRICTION,
  Y_PLUS = FRICTION + 3,
  X_PLUS,
  Z_PLUS,
  CP,
  CF,
  FLUX,
  SCALAR,
  NORMAL,
  AREA = NORMAL + 3,
  CURVE,
  ARC,
  ALONG,
  DURATION,
  COLUMNS
};
enum { LOGGED_CROSSINGS = 8 };

static void name_columns(const wh_component *self, const char *name[COLUMNS]) {
  static const char *const all[COLUMNS] = {
      "x",      "y",      "z",     "p",          "tau_x",     "tau_y",         "tau_z", "y_plus",
      "x_plus", "z_plus", "cp",    "cf",         "heat_flux", "scalar",        "nx",    "ny",
      "nz",     "area",   "curve", "arc_length", "tau_t",     "averaging_time"};
  const wh_wall *w = self->state;
  memcpy(name, all, sizeof all);
  if (self->mesh->is_plane) name[Z_PLUS] = NULL;
  if (!w->stream.is_given) name[CP] = name[CF] = NULL;
  if (w->scalar < 0) name[FLUX] = name[SCALAR] = NULL;
  if (w->rows.segments == 0) name[CURVE] = name[ARC] = name[ALONG] = NULL;
  if (!w->keeps_mean) name[DURATION] = NULL;
}

static double spacing_along(const wh_wall_row *row, const double direction[3]) {
  const double square = wh_dot(direction, direction);
  double sum = 0;
  for (int x = 0; x < 3; x++) sum += direction[x] * wh_dot(row->spread[x], direction);
  return square > 0 ? sqrt(fmax(sum, 0) / square) : 0;
}

/* Along the free stream, as that lies in the wall. Where it stands square on the wall, the size. */
static double streamwise(const wh_free_stream *stream, const double normal[3], const double friction[3]) {
  double along[3];
  for (int x = 0; x < 3; x++) along[x] = stream->direction[x] - wh_dot(stream->direction, normal) * normal[x];
  const double size = sqrt(wh_dot(along, along));
  return size > 1e-6 ? wh_dot(friction, along) / size : sqrt(wh_dot(friction, friction));
}

static void fill_row(const wh_component *self, const wh_wall_row *row, const double *values,
                     double column[COLUMNS]) {
  const wh_wall *w = self->state;
  const double *friction = values + WH_WALL_FRICTION;
  const double per_length =
      sqrt(sqrt(wh_dot(friction, friction)) * values[WH_WALL_DENSITY]) / values[WH_WALL_VISCOSITY];
  double across[3];
  wh_cross(row->normal, friction, across);
  for (int x = 0; x < 3; x++) {
    column[POSITION + x] = x == 2 && self->mesh->is_plane ? 0 : row->position[x];
    column[FRICTION + x] = friction[x];
    column[NORMAL + x] = row->normal[x];
  }
  column[PRESSURE] = values[WH_WALL_PRESSURE];
  column[Y_PLUS] = per_length * row->height;
  column[X_PLUS] = per_length * spacing_along(row, friction);
  column[Z_PLUS] = per_length * spacing_along(row, across);
  if (w->stream.is_given) {
    column[CP] = (column[PRESSURE] - wh_number(w->stream.entry, "pressure")) / w->stream.dynamic_pressure;
    column[CF] = streamwise(&w->stream, row->normal, friction) / w->stream.dynamic_pressure;
  }
  column[FLUX] = values[WH_WALL_FLUX];
  column[SCALAR] = values[WH_WALL_SCALAR];
  column[AREA] = row->area;
  column[CURVE] = row->curve;
  column[ARC] = row->arc;
  column[ALONG] = wh_dot(friction, row->tangent);
  column[DURATION] = w->weight;
}

static whorl_status write_table(const wh_component *self, wh_pool *work, const double *of_rows) {
  const wh_wall_rows *rows = &((const wh_wall *)self->state)->rows;
  double *table = wh_pool_host(work, rows->count, COLUMNS * sizeof *table, "table of a wall");
  WH_CHECK(work->status);
  for (size_t n = 0; n < (size_t)rows->count; n++)
    fill_row(self, rows->row + rows->order[n], of_rows + (size_t)rows->order[n] * WH_WALL_VALUES,
             table + n * COLUMNS);
  const char *name[COLUMNS];
  name_columns(self, name);
  return wh_table_write(self->ctx, self->folder->path, self->file,
                        &(wh_table){COLUMNS, name, rows->count, table});
}

/* It is not averaged along any axis. */
static whorl_status write_surface(const wh_component *self, wh_pool *work, const double *values) {
  const wh_wall *w = self->state;
  const int nq = w->faces.space->reference.nq, layers = wh_layers(self->mesh, nq);
  const size_t kept = (size_t)nq * layers;
  double *table = wh_pool_host(work, w->faces.total * kept, COLUMNS * sizeof *table, "surface of a wall");
  WH_CHECK(work->status);
  for (size_t n = 0; n < w->faces.total * kept; n++) {
    const size_t p = n / kept * w->faces.per_face + n % kept;
    const wh_wall_row row = wh_row_of_point(w->faces.whole + p);
    fill_row(self, &row, values + p * WH_WALL_VALUES, table + n * COLUMNS);
  }
  const char *name[COLUMNS];
  name_columns(self, name);
  wh_vtp_array array[COLUMNS] = {{"p", PRESSURE, 1}, {"tau", FRICTION, 3}, {"normal", NORMAL, 3}};
  wh_vtp surface = {wh_flow_now(self->flow)->time, w->faces.total, nq, layers, COLUMNS, table, 3, array};
  for (int c = Y_PLUS; c < NORMAL; c++)
    if (name[c]) array[surface.array_count++] = (wh_vtp_array){name[c], c, 1};
  wh_whole_file file;
  wh_whole_file_name(self->ctx, &file, "%s/%s", self->folder->path, w->surface_file);
  return wh_vtp_write(&file, &surface);
}

/* The size below which friction along the curves has no sign. A flow along the span, as in a pipe, has none.
 */
static double friction_along(const wh_wall_rows *rows, const double *of_rows, double *along) {
  double largest = 0, largest_along = 0;
  for (size_t r = 0; r < (size_t)rows->count; r++) {
    const double *friction = of_rows + r * WH_WALL_VALUES + WH_WALL_FRICTION;
    along[r] = wh_dot(friction, rows->row[r].tangent);
    largest = fmax(largest, sqrt(wh_dot(friction, friction)));
    largest_along = fmax(largest_along, fabs(along[r]));
  }
  return rows->faces->space->mesh->is_plane || largest_along > 0.1 * largest ? 1e-5 * largest : INFINITY;
}

/* The flow leaves the wall where the friction converges, and meets it where that diverges. */
static whorl_status write_separation(const wh_component *self, wh_pool *work, const double *of_rows,
                                     bool is_last) {
  static const char *const name[] = {"x", "y", "z", "separates"};
  const wh_wall *w = self->state;
  double *along = wh_pool_host(work, w->rows.count, sizeof *along, "friction along a wall");
  double(*table)[4] = wh_pool_host(work, w->rows.count, sizeof *table, "points of separation");
  wh_crossing *found = wh_pool_host(work, w->rows.count, sizeof *found, "points of separation");
  WH_CHECK(work->status);
  const int32_t count =
      wh_find_crossings(&w->rows, along, friction_along(&w->rows, of_rows, along), false, found);
  for (int32_t n = 0; n < count; n++) {
    double *at = table[n];
    wh_wall_locate(w, found[n].place, at, (double[3]){0});
    at[3] = found[n].falls;
    if (is_last && count <= LOGGED_CROSSINGS)
      wh_info(self->ctx, "%s: the flow %s at (%.6g, %.6g, %.6g)", self->file,
              found[n].falls ? "separates" : "attaches", at[0], at[1], at[2]);
  }
  return wh_table_write(self->ctx, self->folder->path, w->separation_file,
                        &(wh_table){4, name, count, *table});
}

void wh_wall_locate(const wh_wall *w, wh_face_place place, double position[3], double normal[3]) {
  const wh_wall_row *row = w->rows.row + w->rows.row_of[(size_t)place.face * w->faces.per_face];
  wh_face_locate(&w->faces, place, position, normal);
  for (int x = 0; x < 3; x++)
    if (w->averaged[x]) position[x] = x == 2 && w->faces.space->mesh->is_plane ? 0 : row->position[x];
}

static whorl_status write_all(const wh_component *self, wh_pool *work, const double *values, bool is_last) {
  const wh_wall *w = self->state;
  double *of_rows = wh_pool_host(work, w->rows.count, WH_WALL_VALUES * sizeof *of_rows, "rows of a wall");
  WH_CHECK(work->status);
  wh_wall_rows_average(&w->rows, WH_WALL_VALUES, values, of_rows);
  WH_CHECK(write_table(self, work, of_rows));
  WH_CHECK(write_surface(self, work, values));
  if (w->rows.segments > 0) WH_CHECK(write_separation(self, work, of_rows, is_last));
  return wh_profiles_write(self, work, of_rows, is_last);
}

whorl_status wh_wall_write(const wh_component *self, const double *values, bool is_last) {
  wh_pool work = {.ctx = self->ctx};
  const whorl_status st = write_all(self, &work, values, is_last);
  wh_pool_free(&work);
  return st;
}
