/* Reads a VTKHDF file that Whorl has written. Its points go element by element, so each rank reads one run of
 * rows from each array, and only the number of cells is needed to tell the order. */
#include "io/snapshot.h"
#include "io/vtkhdf_builder.h"
#include <math.h>
#include <string.h>

#define POINTS "/VTKHDF/Points"
#define TYPES "/VTKHDF/Types"

typedef struct {
  wh_snapshot *s;
  hid_t file;
  hsize_t points;
  int next; /* free slot */
  whorl_status status;
} reader;

#define FAULT(r, ...) wh_fail((r)->s->pool.ctx, WHORL_ERR_INPUT, __VA_ARGS__)

/* Rows and columns; no rows if there is no such dataset. */
static void measure(hid_t file, const char *path, hsize_t size[2]) {
  const hid_t dataset = H5Dopen2(file, path, H5P_DEFAULT), space = H5Dget_space(dataset);
  const int rank = H5Sget_simple_extent_ndims(space);
  size[0] = 0, size[1] = 1;
  if (rank == 1 || rank == 2) H5Sget_simple_extent_dims(space, size, NULL);
  H5Sclose(space);
  H5Dclose(dataset);
}

static bool read_rows(hid_t file, const char *path, hsize_t first, hsize_t count, int column,
                      double *values) {
  const hid_t dataset = H5Dopen2(file, path, H5P_DEFAULT), space = H5Dget_space(dataset);
  const hid_t memory = H5Screate_simple(1, &count, NULL);
  const int rank = H5Sget_simple_extent_ndims(space);
  const bool read = (rank == 1 || rank == 2) &&
                    H5Sselect_hyperslab(space, H5S_SELECT_SET, (hsize_t[]){first, column}, NULL,
                                        (hsize_t[]){count, 1}, NULL) >= 0 &&
                    H5Dread(dataset, H5T_NATIVE_DOUBLE, memory, space, H5P_DEFAULT, values) >= 0;
  H5Sclose(memory);
  H5Sclose(space);
  H5Dclose(dataset);
  return read;
}

static whorl_status read_array(const reader *r, const char *path, int columns, double **values) {
  wh_snapshot *s = r->s;
  const size_t nodes = wh_snapshot_nodes(s), stored = nodes / (s->is_flat ? s->nq : 1);
  hsize_t size[2];
  measure(r->file, path, size);
  if (size[0] != r->points || size[1] != (hsize_t)columns)
    return FAULT(r, "%s must have %lld rows of %d", path, (long long)r->points, columns);
  for (int c = 0; c < columns; c++) {
    double *to = values[c] = wh_snapshot_array(s);
    WH_CHECK(s->pool.status);
    if (s->count > 0 && !read_rows(r->file, path, s->first * stored, s->count * stored, c, to))
      return FAULT(r, "%s is damaged", path);
    for (size_t n = s->is_flat ? s->count * nodes : 0; n-- > 0;) to[n] = to[n / nodes * stored + n % stored];
    for (size_t n = s->count * nodes; n-- > 0;)
      if (!isfinite(to[n]))
        return FAULT(r, "%s is not finite in element %lld", path, (long long)(s->first + n / nodes + 1));
  }
  return WHORL_OK;
}

static bool is_single(hid_t file) {
  const hid_t dataset = H5Dopen2(file, POINTS, H5P_DEFAULT), type = H5Dget_type(dataset);
  const size_t bytes = H5Tget_size(type);
  H5Tclose(type);
  H5Dclose(dataset);
  return bytes == sizeof(float);
}

/* An element is (nq - 1)^3 hexahedra on nq^3 points, or one quadrilateral on nq^2. */
static whorl_status read_grid(reader *r) {
  wh_snapshot *s = r->s;
  hsize_t points[2], cells[2];
  double type = 0;
  measure(r->file, POINTS, points);
  measure(r->file, TYPES, cells);
  if (points[0] == 0 || !read_rows(r->file, TYPES, 0, 1, 0, &type))
    return FAULT(r, "it has no grid; the first file of its series, which holds that, must lie beside it");
  r->points = points[0];
  s->is_flat = type == WH_VTK_LAGRANGE_QUADRILATERAL;
  s->is_single = is_single(r->file);
  for (hsize_t nq = 2; nq <= WH_MAX_NQ && (s->is_flat || type == WH_VTK_HEXAHEDRON); nq++) {
    const hsize_t nodes = nq * nq * (s->is_flat ? 1 : nq), elements = r->points / nodes;
    if (r->points % nodes || cells[0] != elements * (s->is_flat ? 1 : (nq - 1) * (nq - 1) * (nq - 1)))
      continue;
    WH_CHECK(wh_snapshot_size(s, (int64_t)elements, (int64_t)nq));
    WH_CHECK(read_array(r, POINTS, 3, s->xyz));
    if (s->is_flat) wh_snapshot_raise(s);
    return WHORL_OK;
  }
  return FAULT(r, "its grid is not one of spectral elements, as Whorl writes them");
}

static bool has_array(const reader *r, const char *name, char path[PATH_MAX]) {
  wh_vtk_block_path(&(wh_vtk_builder){.root = H5I_INVALID_HID}, &(wh_block){.name = name}, path);
  return H5Lexists(r->file, path, H5P_DEFAULT) > 0;
}

static whorl_status read_field(const reader *r, const char *name, int slot) {
  char path[PATH_MAX];
  if (!has_array(r, name, path)) return WHORL_OK;
  r->s->scalars += slot >= WH_SNAPSHOT_SCALARS;
  wh_snapshot_name(r->s, slot, name);
  return read_array(r, path, 1, &r->s->values[0][slot]);
}

/* The series of a component has the velocity and the pressure under their short names, if at all. */
static whorl_status read_flow(const reader *r) {
  static const char *const names[] = {"u", "v", "w", "p"};
  char path[PATH_MAX];
  if (has_array(r, "velocity", path)) {
    for (int n = 0; n < 4; n++) wh_snapshot_name(r->s, n, names[n]);
    WH_CHECK(read_array(r, path, 3, r->s->values[0]));
    return has_array(r, "pressure", path) ? read_array(r, path, 1, &r->s->values[0][WH_SNAPSHOT_PRESSURE])
                                          : WHORL_OK;
  }
  const bool has_velocity = has_array(r, "u", path) && has_array(r, "v", path) && has_array(r, "w", path);
  for (int n = has_velocity ? 0 : 3; n < 4; n++) WH_CHECK(read_field(r, names[n], n));
  return WHORL_OK;
}

static herr_t read_further(hid_t group, const char *name, const H5L_info_t *link, void *data) {
  (void)group, (void)link;
  reader *r = data;
  const bool is_flow = strcmp(name, "velocity") == 0 || strcmp(name, "pressure") == 0;
  if (is_flow || wh_snapshot_find(r->s, name) >= 0 || r->next == WH_SNAPSHOT_FIELDS) return 0;
  r->status = read_field(r, name, r->next++);
  return r->status != WHORL_OK;
}

static whorl_status read_solids(const reader *r) {
  wh_snapshot *s = r->s;
  if (H5Lexists(r->file, WH_VTK_SOLID, H5P_DEFAULT) <= 0) return WHORL_OK;
  double *flag = wh_pool_host(&s->pool, s->count, sizeof *flag, "solids of a file");
  s->in_solid = wh_pool_host(&s->pool, s->count, sizeof *s->in_solid, "solids of a file");
  WH_CHECK(s->pool.status);
  if (s->count > 0 && !read_rows(r->file, WH_VTK_SOLID, s->first, s->count, 0, flag))
    return FAULT(r, "%s is damaged", WH_VTK_SOLID);
  for (int32_t e = 0; e < s->count; e++) s->in_solid[e] = flag[e] != 0;
  return WHORL_OK;
}

static whorl_status read_file(reader *r, const char *const *scalars) {
  WH_CHECK(read_grid(r));
  WH_CHECK(read_solids(r));
  WH_CHECK(read_flow(r));
  for (; *scalars; scalars++) WH_CHECK(read_field(r, *scalars, r->next++));
  if (H5Literate_by_name(r->file, WH_VTK_POINT_DATA, H5_INDEX_NAME, H5_ITER_INC, NULL, read_further, r,
                         H5P_DEFAULT) < 0)
    return FAULT(r, "it has no point data");
  r->s->is_named = true;
  r->s->is_axisymmetric = r->s->is_flat && H5Lexists(r->file, WH_VTK_AXISYMMETRIC, H5P_DEFAULT) > 0;
  /* Of all means, only those of `statistics` take this format. */
  r->s->is_mean = r->s->is_cumulative =
      wh_snapshot_find(r->s, "uu") >= 0 && wh_snapshot_find(r->s, "pp") >= 0;
  double letter;
  for (size_t n = 0; n < sizeof r->s->scalar - 1 && read_rows(r->file, WH_VTK_SCALAR, n, 1, 0, &letter); n++)
    r->s->scalar[n] = (char)(letter >= 0 && letter < 256 ? (int)letter : '?');
  return r->status != WHORL_OK ? r->status : r->s->pool.status;
}

whorl_status wh_read_vtkhdf(wh_snapshot *s, const char *const *scalars) {
  reader r = {s, .next = WH_SNAPSHOT_SCALARS};
  wh_glance glance;
  WH_CHECK(wh_glance_at_hdf5(s->pool.ctx, s->path, &glance));
  if (glance.is_index) return FAULT(&r, "this is the index of a series; name one of its numbered files");
  s->time = glance.time;
  whorl_status st;
  H5E_BEGIN_TRY {
    r.file = wh_vtk_open(s->path);
    st = read_file(&r, scalars);
    H5Fclose(r.file);
  }
  H5E_END_TRY;
  return st;
}

whorl_status wh_glance_at_hdf5(whorl_context *ctx, const char *path, wh_glance *glance) {
  bool is_vtk, is_index, has_time;
  double time = NAN, step = NAN;
  H5E_BEGIN_TRY {
    const hid_t file = wh_vtk_open(path);
    is_vtk = H5Lexists(file, "VTKHDF", H5P_DEFAULT) > 0;
    is_index = is_vtk && H5Lexists(file, "/VTKHDF/Steps", H5P_DEFAULT) > 0;
    has_time = read_rows(file, is_vtk ? "/VTKHDF/FieldData/TimeValue" : "/flow/time", 0, 1, 0, &time);
    read_rows(file, is_vtk ? WH_VTK_STEP : "/progress/step", 0, 1, 0, &step);
    H5Fclose(file);
  }
  H5E_END_TRY;
  *glance =
      (wh_glance){is_vtk ? WH_VTKHDF_FIELDS : WH_WHORL_CHECKPOINT, time, step == 0, .is_index = is_index};
  if (is_index || (has_time && isfinite(time))) return WHORL_OK;
  return wh_fail(ctx, WHORL_ERR_INPUT, "it is damaged, or neither a checkpoint nor a VTKHDF file of Whorl");
}
