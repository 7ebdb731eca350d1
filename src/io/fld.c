/* The file: a header of 132 characters, a float that shows the byte order, and then sections: the ids of the
 * elements, each block of values, and for each block the least and greatest value of each component. A 2D
 * file lacks the last. */
#include "io/fld.h"

#include "base/c_locale.h"
#include "io/fld_names.h"
#include <errno.h>
#include <math.h>
#include <string.h>

enum {
  HEADER_TEXT = 132,
  HEADER_BYTES = HEADER_TEXT + sizeof(float),
  P0_COLUMN = 93,
  MARK = sizeof WH_FLD_W_MARK - 1
};

/* Nek5000's header goes on with p0 and the kind of the pressure's mesh. That tells scalars from Neko's w. */
static const char P0_AND_MESH[] = "  1.0000000E+00 F";

static void make_id(const wh_field_file *file, const wh_block *block, int64_t id, size_t at, void *entry) {
  (void)file, (void)block, (void)at;
  *(int32_t *)entry = (int32_t)id + 1;
}

static int components_of(const wh_field_file *file, const wh_block *block) {
  return block->components - (file->is_2d && block->components == 3);
}

static void make_values(const wh_field_file *file, const wh_block *block, int64_t id, size_t at,
                        void *entry) {
  (void)id;
  for (int i = 0; i < components_of(file, block); i++)
    wh_store_reals(file, block->values[i] + at, (size_t)i * file->nodes, 1, entry);
}

static void make_w(const wh_field_file *file, const wh_block *block, int64_t id, size_t at, void *entry) {
  (void)id;
  wh_store_reals(file, block->values[2] + at, 0, 1, entry);
}

static void make_ranges(const wh_field_file *file, const wh_block *block, int64_t id, size_t at,
                        void *entry) {
  (void)id;
  float *range = entry;
  for (int i = 0; i < block->components; i++) {
    double least = INFINITY, most = -INFINITY;
    for (const double *value = block->values[i] + at; value < block->values[i] + at + file->nodes; value++) {
      least = *value < least ? *value : least;
      most = *value > most ? *value : most;
    }
    *range++ = (float)least;
    *range++ = (float)most;
  }
}

static void append_section(wh_field_file *file, size_t entry, wh_make_entry *make, const wh_block *block) {
  wh_section *section = &file->section[file->section_count++];
  const int64_t offset =
      section == file->section ? HEADER_BYTES : section[-1].offset + file->total * (int64_t)section[-1].entry;
  *section = (wh_section){offset, entry, make, block};
}

bool wh_fld_put_header(FILE *stream, const wh_fld *f, wh_fld_shape shape, int64_t elements) {
  const float byte_order = 6.54321F;
  char header[2 * HEADER_BYTES], scalars[16] = "";
  const int count =
      f->further_count - (f->further_count > 0) + (shape >= WH_FLD_2D_WITH_W && f->has_velocity);
  if (count > 0) snprintf(scalars, sizeof scalars, "S%02d", count);
  locale_t previous = wh_enter_c_locale();
  const int length = snprintf(
      header, sizeof header, "#std %d %2d %2d %2d %10lld %10lld %20.13E %9d %6d %6d %s%s%s%s%s",
      f->is_double ? 8 : 4, f->nq, f->nq, shape == WH_FLD_3D ? f->nq : 1, (long long)elements,
      (long long)elements, f->time, (int)(f->step % 1000000000), 0, 1, f->has_coordinates ? "X" : "",
      f->has_velocity ? "U" : "", f->has_pressure ? "P" : "", f->further_count > 0 ? "T" : "", scalars);
  wh_leave_c_locale(previous);
  memset(header + length, ' ', HEADER_TEXT - length);
  if (count > 0 && (shape == WH_FLD_2D || shape == WH_FLD_2D_WITH_W))
    memcpy(header + P0_COLUMN, P0_AND_MESH, sizeof P0_AND_MESH - 1);
  if (shape == WH_FLD_2D_WITH_W) memcpy(header + HEADER_TEXT - MARK, WH_FLD_W_MARK, MARK);
  memcpy(header + HEADER_TEXT, &byte_order, sizeof byte_order);
  return fwrite(header, HEADER_BYTES, 1, stream) == 1;
}

static whorl_status write_header(const wh_field_file *file, const wh_fld *f) {
  const wh_fld_shape shape = file->has_w ? WH_FLD_2D_WITH_W : file->is_2d ? WH_FLD_2D : WH_FLD_3D;
  const wh_mesh_note mesh = {file->is_axisymmetric, file->total, file->is_solid};
  WH_CHECK(wh_fld_note_names(file->pool.ctx, f, mesh, file->which));
  FILE *stream = fopen(file->name.unfinished, "w");
  const bool written = stream && wh_fld_put_header(stream, f, shape, file->total);
  return stream && fclose(stream) == 0 && written ? WHORL_OK : wh_whole_file_fault(&file->name, errno);
}

static whorl_status lay_out(wh_field_file *file, const wh_fld *fields) {
  if (file->total > INT32_MAX)
    return wh_fail(file->pool.ctx, WHORL_ERR_UNSUPPORTED,
                   "cannot write %s: the format numbers elements below 2^31", file->name.path);
  if (file->has_w && fields->further_count == WH_MAX_FURTHER_FIELDS)
    return wh_fail(file->pool.ctx, WHORL_ERR_UNSUPPORTED,
                   "cannot write %s: a 2D file holds %d further fields beside w. Use vtkhdf", file->name.path,
                   WH_MAX_FURTHER_FIELDS - 1);
  const wh_block *end = file->block + file->block_count;
  append_section(file, sizeof(int32_t), make_id, NULL);
  for (const wh_block *block = file->block; block < end; block++)
    append_section(file, file->real * components_of(file, block) * file->nodes, make_values, block);
  if (file->has_w)
    append_section(file, file->real * file->nodes, make_w, file->block + fields->has_coordinates);
  for (const wh_block *block = file->block; block < end && !file->is_2d; block++)
    append_section(file, 2 * sizeof(float) * block->components, make_ranges, block);
  return file->pool.ctx->rank == 0 ? write_header(file, fields) : WHORL_OK;
}

static void name_file(whorl_context *ctx, wh_series_file which, wh_whole_file *file) {
  wh_whole_file_name(ctx, file, "%s/%s0.f%05d", which.folder, which.name, which.counter);
}

static void list_series(FILE *stream, const void *last) {
  const wh_series_file *which = last;
  fprintf(stream, "filetemplate: %s%%01d.f%%05d\nfirsttimestep: 0\nnumtimesteps: %d\n", which->name,
          which->counter + 1);
}

whorl_status wh_fld_write_index(whorl_context *ctx, wh_series_file last) {
  wh_whole_file index;
  wh_whole_file_name(ctx, &index, "%s/%s0.nek5000", last.folder, last.name);
  return wh_whole_file_write(&index, list_series, &last);
}

static whorl_status write_index(const wh_field_file *file) {
  return wh_fld_write_index(file->pool.ctx, file->which);
}

const wh_field_format wh_fld_format = {name_file, lay_out, write_index};

whorl_status wh_fld_write(const wh_mesh *mesh, const wh_fld *fields, const char *folder, const char *name,
                          int32_t counter) {
  wh_field_file *file;
  WH_CHECK(wh_field_file_start(mesh, fields, &wh_fld_format, (wh_series_file){folder, name, counter}, &file));
  return wh_field_file_finish(file);
}

bool wh_fld_is_of_series(const char *file, const char *name) {
  if (strncmp(file, name, strlen(name)) != 0) return false;
  const char *rest = file + strlen(name);
  const size_t digits = strncmp(rest, "0.f", 3) == 0 ? strspn(rest + 3, "0123456789") : 0;
  if (digits >= 5) return wh_is_file_ending(rest + 3 + digits, "");
  return wh_is_file_ending(rest, "0.nek5000") || wh_is_file_ending(rest, "0" WH_NAMES_ENDING);
}
