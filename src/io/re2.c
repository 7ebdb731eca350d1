/* The mesh format of Nek5000 and nekRS. After a text header come the elements, the curve records and one
 * block of boundary records for each field, each behind its count. The elements of the fluid come first, and
 * only their records in the block of the velocity are used. Where solids conduct, the next block follows. */
#include "io/nek_mesh.h"

#include "io/nek_records.h"
#include "io/re2_zones.h"
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { TEXT_BYTES = 80, UNSTATED = -1 };

typedef struct {
  wh_nek_mesh mesh;
  int word;        /* bytes of each number */
  int64_t blocks;  /* of boundary records; if UNSTATED, they run to the end of the file */
  int64_t skipped; /* elements whose records of faces have been taken already */
} reader;

static double read_real(const reader *in) { return wh_records_real(in->mesh.file, in->word); }

static double read_integer(const reader *in) {
  return in->word == 4 ? wh_records_int32(in->mesh.file) : read_real(in);
}

/* The whole number in the next `width` columns, or else 0. A width of 0 reaches to the next blank. */
static int64_t header_field(const char **text, int width) {
  char field[TEXT_BYTES + 1], *end;
  snprintf(field, width ? (size_t)width + 1 : sizeof field, "%s", *text);
  const long long value = strtoll(field, &end, 10);
  *text += width ? width : end - field;
  return value < -INT64_MAX ? 0 : value;
}

static whorl_status read_header(reader *in) {
  wh_records *file = in->mesh.file;
  char header[TEXT_BYTES + 1] = "";
  WH_CHECK(wh_records_header(file, TEXT_BYTES + 4, "header"));
  memcpy(header, file->record, TEXT_BYTES);
  const int version = header[4] - '0';
  if (strncmp(header, "#v00", 4) != 0 || version < 1 || version > 4)
    return wh_fail(file->ctx, WHORL_ERR_INPUT, "this is no .re2 file: it does not start with #v001 to #v004");
  const char *text = header + 5;
  in->word = version == 1 ? 4 : 8;
  in->mesh.total = header_field(&text, version < 4 ? 9 : 0);
  in->mesh.dimension = header_field(&text, version < 4 ? 3 : 0);
  in->mesh.fluid = header_field(&text, version < 4 ? 9 : 0);
  in->blocks = version == 4 ? llabs(header_field(&text, 0)) : version == 3 ? 1 : UNSTATED;
  if (in->mesh.fluid < 1 || in->mesh.fluid > in->mesh.total ||
      (in->mesh.dimension != 2 && in->mesh.dimension != 3))
    return wh_fail(file->ctx, WHORL_ERR_INPUT,
                   "the header is wrong: it gives %" PRId64 " elements, %" PRId64
                   " of them fluid, in %" PRId64 " dimensions",
                   in->mesh.total, in->mesh.fluid, in->mesh.dimension);
  for (int swapped = 0; swapped < 2; swapped++) {
    file->swapped = swapped;
    file->cursor = TEXT_BYTES;
    if (fabs(wh_records_real(file, 4) - 6.54321) < 1e-4) return WHORL_OK;
  }
  return wh_fail(file->ctx, WHORL_ERR_INPUT,
                 "the header is wrong: byte 80 does not start the number 6.54321 in either byte order");
}

static whorl_status read_elements(const reader *in) {
  wh_records *file = in->mesh.file;
  const int dimension = (int)in->mesh.dimension, corners = 1 << dimension,
            bytes = (1 + dimension * corners) * in->word;
  wh_draft *draft = in->mesh.draft;
  const int64_t start = file->end, solids = in->mesh.total - in->mesh.fluid;
  WH_CHECK(wh_records_section(file, (double)in->mesh.fluid, bytes, "element"));
  WH_CHECK(wh_records_section(file, (double)solids, bytes, "solid element"));
  const int64_t end = file->end, taken = draft->skips_own_solids ? in->mesh.fluid : in->mesh.total;
  file->end = start;
  WH_CHECK(wh_records_section(file, (double)taken, bytes, "element"));
  file->end = end;
  WH_CHECK(wh_nek_start(&in->mesh));
  for (int32_t e = 0; e < file->count && wh_records_next(file); e++) {
    file->cursor = in->word; /* past the group number */
    for (int i = 0; i < dimension * corners; i++)
      in->mesh.draft->mesh->element[e].corner[wh_nek_corner(i % corners)][i / corners] = read_real(in);
  }
  return wh_agree(file->ctx, file->status);
}

/* Collective. Curve and boundary records both hold an element, a side, five numbers and a code. */
static whorl_status enter_block(const reader *in, const char *count_name, const char *what) {
  WH_CHECK(wh_records_header(in->mesh.file, in->word, count_name));
  return wh_records_section(in->mesh.file, read_integer(in), 8 * in->word, what);
}

static wh_nek_record read_entry(const reader *in, int letters) {
  wh_nek_record it = {
      .element = wh_records_within(in->mesh.file, read_integer(in), 1, in->mesh.total, "element") - 1};
  it.side = read_integer(in);
  for (int i = 0; i < 5; i++) it.value[i] = read_real(in);
  wh_nek_take_code(&in->mesh, &it, &in->mesh.file->record[in->mesh.file->cursor], letters);
  return it;
}

static whorl_status read_curves(const reader *in) {
  wh_records *file = in->mesh.file;
  WH_CHECK(enter_block(in, "count of curve records", "curve"));
  wh_curve *curves = wh_pool_host(&in->mesh.draft->scratch, file->count, sizeof *curves, "curve records");
  WH_CHECK(wh_agree(file->ctx, in->mesh.draft->scratch.status));
  int32_t count = 0;
  for (int32_t i = 0; i < file->count && wh_records_next(file); i++) {
    const wh_nek_record it = read_entry(in, 1);
    if (it.element < wh_nek_shaped(&in->mesh) && it.code[0])
      curves[count++] = wh_nek_make_curve(&in->mesh, &it);
  }
  WH_CHECK(wh_agree(file->ctx, file->status));
  return wh_draft_set_curves(in->mesh.draft, count, curves);
}

static whorl_status read_boundaries(const reader *in) {
  wh_records *file = in->mesh.file;
  WH_CHECK(enter_block(in, "count of boundary records", "boundary"));
  wh_side *sides = wh_pool_host(&in->mesh.draft->scratch, file->count, sizeof *sides, "boundary records");
  WH_CHECK(wh_agree(file->ctx, in->mesh.draft->scratch.status));
  int32_t count = 0;
  for (int32_t i = 0; i < file->count && wh_records_next(file); i++) {
    wh_nek_record it = read_entry(in, 3);
    file->cursor = 2 * in->word; /* from a million elements on, a periodic partner is stored as an integer */
    if (in->mesh.total >= 1000000) it.value[0] = read_integer(in);
    if (it.element >= in->skipped && wh_nek_is_side(&in->mesh, &it))
      sides[count++] = wh_nek_make_side(&in->mesh, &it);
  }
  WH_CHECK(wh_agree(file->ctx, file->status));
  return (in->mesh.is_thermal ? wh_re2_add_thermal_sides : wh_re2_add_sides)(in->mesh.draft, count, sides);
}

whorl_status wh_read_re2(wh_records *file, wh_draft *draft) {
  reader in = {.mesh = {file, draft}};
  WH_CHECK(read_header(&in));
  WH_CHECK(read_elements(&in));
  WH_CHECK(read_curves(&in));
  const int64_t first_block = file->end;
  if (in.blocks != 0) WH_CHECK(read_boundaries(&in));
  in.mesh.is_thermal = draft->fluid;
  int64_t block = 1;
  for (; in.blocks == UNSTATED ? file->end < file->size : block < in.blocks; block++)
    WH_CHECK(block == 1 + draft->later_block && draft->fluid
                 ? read_boundaries(&in)
                 : enter_block(&in, "count of boundary records", "scalar boundary"));
  if (!draft->fluid || block > 1 || in.blocks == 0) return WHORL_OK;
  file->end = first_block; /* a lone block serves the solids too */
  in.skipped = in.mesh.fluid;
  return read_boundaries(&in);
}
