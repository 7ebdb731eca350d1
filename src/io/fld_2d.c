#include "io/fld_2d.h"

#include "io/fld.h"
#include "io/fld_names.h"

/* Element by element, and in each the components in turn. */
static void write_block(FILE *stream, const wh_fld_2d *flat, int components, const double *const *values) {
  const size_t nodes = (size_t)flat->fields->nq * flat->fields->nq;
  for (size_t first = 0; first < nodes * flat->elements; first += nodes)
    for (int c = 0; c < components; c++) {
      float single[WH_MAX_NQ * WH_MAX_NQ];
      for (size_t n = 0; n < nodes; n++) single[n] = (float)values[c][first + n];
      if (flat->fields->is_double)
        fwrite(values[c] + first, sizeof(double), nodes, stream);
      else
        fwrite(single, sizeof(float), nodes, stream);
    }
}

static void write_contents(FILE *stream, const void *contents) {
  const wh_fld_2d *flat = contents;
  const wh_fld *f = flat->fields;
  wh_fld_put_header(stream, f, WH_FLD_2D_OF_NEKO, flat->elements);
  for (int32_t id = 1; id <= flat->elements; id++) fwrite(&id, sizeof id, 1, stream);
  if (f->has_coordinates) write_block(stream, flat, 2, flat->position);
  if (f->has_velocity) write_block(stream, flat, 2, f->velocity);
  if (f->has_pressure) write_block(stream, flat, 1, &f->pressure);
  for (int n = 0; n < f->further_count; n++) write_block(stream, flat, 1, &f->further[n].values);
  if (f->has_velocity) write_block(stream, flat, 1, f->velocity + 2);
}

whorl_status wh_fld_2d_write(whorl_context *ctx, const wh_fld_2d *flat, wh_series_file which) {
  wh_whole_file file;
  wh_fld_format.name(ctx, which, &file);
  WH_CHECK(
      wh_fld_note_names(ctx, flat->fields, (wh_mesh_note){.is_axisymmetric = flat->is_axisymmetric}, which));
  WH_CHECK(wh_whole_file_write(&file, write_contents, flat));
  return wh_fld_write_index(ctx, which);
}
