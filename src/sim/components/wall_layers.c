/* The tables of a wall's profiles, and of their boundary layers.
 *
 * Over a curved wall the outer flow is not uniform. So the speed U along the wall is compared at each height
 * with the U_i that the largest total pressure of the profile would give there, by Bernoulli:
 * U_i^2 = U^2 + 2 (P_max - P) / rho, with P = p + rho |u|^2 / 2. On a flat plate that is the free stream. */
#include "sim/components/wall.h"

#include "io/table.h"
#include "mesh/parts.h"

enum {
  STATION,
  DISTANCE,
  POINT,
  FIELDS = POINT + 3,
  SPEED = FIELDS + WH_PROFILE_FIELDS,
  Y_PLUS,
  U_PLUS,
  PROFILE_COLUMNS
};
enum {
  FOOT = STATION + 1,
  FRICTION_SPEED = FOOT + 3,
  EDGE_SPEED,
  THICKNESS,
  DISPLACEMENT,
  MOMENTUM,
  SHAPE,
  LAYER_COLUMNS
};

#define EDGE 0.99
#define ROOM 0.8 /* a layer that takes more of its profile has not been seen to end */

typedef double profile_row[PROFILE_COLUMNS];

static void values_at_foot(const wh_wall *w, const wh_wall_station *station, const double *of_rows,
                           double values[WH_WALL_VALUES]) {
  const int32_t *row = w->rows.row_of + (size_t)station->place.face * w->faces.per_face;
  double weight[WH_MAX_NQ * WH_MAX_NQ];
  wh_face_weights(&w->faces, station->place.r, weight);
  for (int p = 0; p < w->faces.per_face; p++)
    for (int n = 0; n < WH_WALL_VALUES; n++)
      values[n] += weight[p] * of_rows[(size_t)row[p] * WH_WALL_VALUES + n];
}

/* Over the density. */
static double total_pressure(const wh_component *self, const profile_row row) {
  return row[FIELDS + WH_PROFILE_PRESSURE] / self->c->flow.velocity.inertia +
         wh_dot(row + FIELDS, row + FIELDS) / 2;
}

/* Returns the number of points before the line first leaves the mesh. */
static int32_t copy_profile(const wh_profiles *p, int32_t s, profile_row *row) {
  const wh_wall_station *station = p->station + s;
  int32_t inside = 0;
  for (int32_t n = 0; n < p->amount; n++) {
    row[n][STATION] = s + 1;
    row[n][DISTANCE] = wh_profile_distance(p, n);
    for (int x = 0; x < 3; x++) row[n][POINT + x] = station->foot[x] - row[n][DISTANCE] * station->normal[x];
    for (int f = 0; f < p->fields; f++)
      row[n][FIELDS + f] = p->means[((size_t)s * p->amount + n) * p->fields + f];
    inside += inside == n && !isnan(row[n][FIELDS]);
  }
  return inside;
}

/* Of the flow along the wall, at this point. */
static void find_direction(const wh_wall_station *station, const profile_row row, double direction[3]) {
  for (int x = 0; x < 3; x++)
    direction[x] = row[FIELDS + x] - wh_dot(row + FIELDS, station->normal) * station->normal[x];
  const double size = sqrt(wh_dot(direction, direction));
  for (int x = 0; x < 3 && size > 0; x++) direction[x] /= size;
}

static double inviscid_speed(const wh_component *self, const profile_row row, const profile_row top) {
  return sqrt(row[SPEED] * row[SPEED] + 2 * (total_pressure(self, top) - total_pressure(self, row)));
}

/* The points are evenly spaced in the root of the distance, which suits the trapezoidal rule: the integrands
 * vanish at both ends. */
static void measure_layer(const wh_component *self, profile_row *row, int32_t top,
                          double layer[LAYER_COLUMNS]) {
  double before = row[0][SPEED] / inviscid_speed(self, row[0], row[top]);
  layer[DISPLACEMENT] =
      row[1][DISTANCE] / 6 * (1 - before); /* Euler and Maclaurin's term for the slope at the wall */
  layer[MOMENTUM] = layer[DISPLACEMENT] * before;
  layer[THICKNESS] = layer[EDGE_SPEED] = NAN;
  for (int32_t n = 1; n <= top; n++) {
    const double inviscid = inviscid_speed(self, row[n], row[top]), share = row[n][SPEED] / inviscid;
    const double weight = 2 * row[n][DISTANCE] / n;
    layer[DISPLACEMENT] += weight * (1 - share);
    layer[MOMENTUM] += weight * share * (1 - share);
    if (isnan(layer[THICKNESS]) && before < EDGE && share >= EDGE) {
      layer[THICKNESS] =
          row[n][DISTANCE] - (share - EDGE) / (share - before) * (row[n][DISTANCE] - row[n - 1][DISTANCE]);
      layer[EDGE_SPEED] = inviscid;
    }
    before = share;
  }
  layer[SHAPE] = layer[DISPLACEMENT] / layer[MOMENTUM];
}

/* Returns whether the layer has an edge. */
static bool fill_station(const wh_component *self, int32_t s, const double *of_rows, profile_row *row,
                         double layer[LAYER_COLUMNS]) {
  const wh_profiles *p = &((const wh_wall *)self->state)->profiles;
  const int32_t inside = copy_profile(p, s, row);
  int32_t top = 0;
  for (int32_t n = 1; n < inside; n++)
    if (total_pressure(self, row[n]) > total_pressure(self, row[top])) top = n;
  double direction[3];
  find_direction(p->station + s, row[top > 0 ? top : inside / 2], direction);
  layer[STATION] = s + 1;
  for (int x = 0; x < 3; x++) layer[FOOT + x] = p->station[s].foot[x];
  double wall[WH_WALL_VALUES] = {0};
  values_at_foot(self->state, p->station + s, of_rows, wall);
  layer[FRICTION_SPEED] =
      sqrt(sqrt(wh_dot(wall + WH_WALL_FRICTION, wall + WH_WALL_FRICTION)) / wall[WH_WALL_DENSITY]);
  for (int32_t n = 0; n < p->amount; n++) {
    row[n][SPEED] = wh_dot(row[n] + FIELDS, direction);
    row[n][Y_PLUS] =
        row[n][DISTANCE] * layer[FRICTION_SPEED] * wall[WH_WALL_DENSITY] / wall[WH_WALL_VISCOSITY];
    row[n][U_PLUS] = row[n][SPEED] / layer[FRICTION_SPEED];
  }
  measure_layer(self, row, top, layer);
  if (!self->c->flow.density && top > 0 && layer[THICKNESS] <= ROOM * row[inside - 1][DISTANCE]) return true;
  for (int c = EDGE_SPEED; c < LAYER_COLUMNS; c++) layer[c] = NAN;
  return false;
}

whorl_status wh_profiles_write(const wh_component *self, wh_pool *work, const double *of_rows, bool is_last) {
  static const char *const of_layers[LAYER_COLUMNS] = {"station",
                                                       "x",
                                                       "y",
                                                       "z",
                                                       "friction_velocity",
                                                       "edge_velocity",
                                                       "thickness_99",
                                                       "displacement_thickness",
                                                       "momentum_thickness",
                                                       "shape_factor"};
  const wh_profiles *p = &((const wh_wall *)self->state)->profiles;
  if (!p->file) return WHORL_OK;
  const char *const of_profiles[PROFILE_COLUMNS] = {
      "station", "distance", "x",     "y", "z",
      "u",       "v",        "w",     "p", p->fields > WH_PROFILE_SCALAR ? "scalar" : NULL,
      "u_t",     "y_plus",   "u_plus"};
  const size_t points = (size_t)p->stations * p->amount;
  profile_row *rows = wh_pool_host(work, points, sizeof *rows, "table of profiles");
  double(*layers)[LAYER_COLUMNS] = wh_pool_host(work, p->stations, sizeof *layers, "table of layers");
  WH_CHECK(work->status);
  int32_t endless = 0;
  for (int32_t s = 0; s < p->stations; s++)
    endless += !fill_station(self, s, of_rows, rows + (size_t)s * p->amount, layers[s]);
  if (is_last && self->c->flow.density)
    wh_info(self->ctx, "%s: the thicknesses are those of a constant density, so they are nan here",
            p->layers_file);
  else if (is_last && endless > 0)
    wh_info(
        self->ctx,
        "%s: at %d of %d stations the boundary layer has no edge well within profiles.length, and its thicknesses are nan",
        p->layers_file, endless, p->stations);
  WH_CHECK(wh_table_write(self->ctx, self->folder->path, p->file,
                          &(wh_table){PROFILE_COLUMNS, of_profiles, points, *rows}));
  return wh_table_write(self->ctx, self->folder->path, p->layers_file,
                        &(wh_table){LAYER_COLUMNS, of_layers, p->stations, *layers});
}
