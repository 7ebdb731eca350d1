/* The mesh format of Nek5000 and nekRS. After a text header come the elements, the curve records and one
 * block of boundary records for each field, each behind its count. The elements of the fluid come first, and
 * only their records in the block of the velocity are used. */
#include "io/nek_mesh.h"

#include "io/re2_zones.h"
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { TEXT_BYTES = 80, UNSTATED = -1 };

typedef struct {
  wh_records *file;
  wh_draft *draft;
  int word; /* bytes of each number */
  int64_t total, dimension, fluid;
  int64_t blocks; /* of boundary records; if UNSTATED, they run to the end of the file */
} reader;

/* The format's faces run round the element. */
static const int face_of[6] = {2, 1, 3, 0, 4, 5};

static double read_real(const reader *in) { return wh_records_real(in->file, in->word); }

static double read_integer(const reader *in) {
  return in->word == 4 ? wh_records_int32(in->file) : read_real(in);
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
  wh_records *file = in->file;
  char header[TEXT_BYTES + 1] = "";
  WH_CHECK(wh_records_header(file, TEXT_BYTES + 4, "header"));
  memcpy(header, file->record, TEXT_BYTES);
  const int version = header[4] - '0';
  if (strncmp(header, "#v00", 4) != 0 || version < 1 || version > 4)
    return wh_fail(file->ctx, WHORL_ERR_INPUT, "this is no .re2 file: it does not start with #v001 to #v004");
  const char *text = header + 5;
  in->word = version == 1 ? 4 : 8;
  in->total = header_field(&text, version < 4 ? 9 : 0);
  in->dimension = header_field(&text, version < 4 ? 3 : 0);
  in->fluid = header_field(&text, version < 4 ? 9 : 0);
  in->blocks = version == 4 ? llabs(header_field(&text, 0)) : version == 3 ? 1 : UNSTATED;
  if (in->fluid < 1 || in->fluid > in->total || (in->dimension != 2 && in->dimension != 3))
    return wh_fail(file->ctx, WHORL_ERR_INPUT,
                   "the header is wrong: it gives %" PRId64 " elements, %" PRId64
                   " of them fluid, in %" PRId64 " dimensions",
                   in->total, in->fluid, in->dimension);
  for (int swapped = 0; swapped < 2; swapped++) {
    file->swapped = swapped;
    file->cursor = TEXT_BYTES;
    if (fabs(wh_records_real(file, 4) - 6.54321) < 1e-4) return WHORL_OK;
  }
  return wh_fail(file->ctx, WHORL_ERR_INPUT,
                 "the header is wrong: byte 80 does not start the number 6.54321 in either byte order");
}

static whorl_status read_elements(const reader *in) {
  wh_records *file = in->file;
  const int dimension = (int)in->dimension, corners = 1 << dimension,
            bytes = (1 + dimension * corners) * in->word;
  wh_draft *draft = in->draft;
  const int64_t start = file->end, solids = in->total - in->fluid;
  WH_CHECK(wh_records_section(file, (double)in->fluid, bytes, "element"));
  WH_CHECK(wh_records_section(file, (double)solids, bytes, "solid element"));
  const int64_t end = file->end, taken = draft->skips_own_solids ? in->fluid : in->total;
  file->end = start;
  WH_CHECK(wh_records_section(file, (double)taken, bytes, "element"));
  file->end = end;
  WH_CHECK(wh_draft_start(draft, dimension, taken));
  const int32_t fluid = wh_draft_region(draft, 1, "fluid", false),
                solid = solids > 0 ? wh_draft_region(draft, 2, "solid", true) : fluid;
  draft->has_own_solids = solids > 0;
  draft->mesh->left_out = draft->mesh->region[solid].elements = in->total - taken;
  for (int32_t e = 0; e < file->count && wh_records_next(file); e++) {
    in->draft->mesh->element[e].region = in->draft->first + e < in->fluid ? fluid : solid;
    file->cursor = in->word; /* past the group number */
    for (int i = 0; i < dimension * corners; i++)
      in->draft->mesh->element[e].corner[wh_nek_corner(i % corners)][i / corners] = read_real(in);
  }
  return wh_agree(file->ctx, file->status);
}

/* Collective. Curve and boundary records both hold an element, a side, five numbers and a code. */
static whorl_status enter_block(const reader *in, const char *count_name, const char *what) {
  WH_CHECK(wh_records_header(in->file, in->word, count_name));
  return wh_records_section(in->file, read_integer(in), 8 * in->word, what);
}

typedef struct {
  int64_t element; /* from 0 */
  double side, value[5];
  char code[4]; /* without trailing blanks */
} entry;

static entry read_entry(const reader *in, int letters) {
  entry it = {.element = wh_records_within(in->file, read_integer(in), 1, in->total, "element") - 1};
  it.side = read_integer(in);
  for (int i = 0; i < 5; i++) it.value[i] = read_real(in);
  const unsigned char *code = &in->file->record[in->file->cursor];
  for (int i = 0; i < letters && code[i] != ' ' && code[i] != '\0'; i++) {
    if (code[i] < ' ' || code[i] > '~') wh_records_refuse(in->file, "its code is not text");
    it.code[i] = (char)code[i];
  }
  return it;
}

static wh_curve make_curve(const reader *in, const entry *it) {
  const bool solid = in->dimension == 3, arc = it->code[0] == 'C';
  if (it->code[0] == 's' && solid) {
    const int face = face_of[wh_records_within(in->file, it->side, 1, 6, "face") - 1];
    return (wh_curve){it->element,
                      WH_CURVE_SPHERE,
                      wh_face_part(face),
                      {it->value[0], it->value[1], it->value[2]},
                      it->value[3]};
  }
  if (!arc && it->code[0] != 'm')
    wh_records_refuse(in->file, "the curve type '%s' is not supported; the types are m, C and, in 3D, s",
                      it->code);
  const int64_t edge = wh_records_within(in->file, it->side, 1, !solid ? 4 : arc ? 8 : 12, "edge") - 1;
  return wh_nek_curve(it->element, (int)edge, arc ? WH_CURVE_ARC : WH_CURVE_MIDPOINT, it->value);
}

static whorl_status read_curves(const reader *in) {
  wh_records *file = in->file;
  WH_CHECK(enter_block(in, "count of curve records", "curve"));
  wh_curve *curves = wh_pool_host(&in->draft->scratch, file->count, sizeof *curves, "curve records");
  WH_CHECK(wh_agree(file->ctx, in->draft->scratch.status));
  int32_t count = 0;
  for (int32_t i = 0; i < file->count && wh_records_next(file); i++) {
    const entry it = read_entry(in, 1);
    if (it.element < in->fluid && it.code[0]) curves[count++] = make_curve(in, &it);
  }
  WH_CHECK(wh_agree(file->ctx, file->status));
  return wh_draft_set_curves(in->draft, count, curves);
}

static bool has_id(const entry *it) {
  return it->value[4] >= 1 && it->value[4] <= WH_RE2_LARGEST_ID && it->value[4] == floor(it->value[4]);
}

/* Some files have a record for every face, with E or a blank for those inside. */
static bool is_side(const reader *in, const entry *it) {
  if (it->element >= in->fluid || strcmp(it->code, "E") == 0) return false;
  return it->code[0] || (has_id(it) && it->side >= 1 && it->side <= 2.0 * (double)in->dimension);
}

static wh_side make_side(const reader *in, const entry *it) {
  wh_records *file = in->file;
  const int64_t faces = 2 * in->dimension;
  wh_side side = {6 * it->element + face_of[wh_records_within(file, it->side, 1, faces, "face") - 1],
                  WH_NO_PARTNER, WH_NO_ZONE};
  if (strcmp(it->code, "P") == 0 || strcmp(it->code, "p") == 0) {
    file->cursor = 2 * in->word; /* from a million elements on, the partner is stored as an integer */
    const double partner = in->total >= 1000000 ? read_integer(in) : read_real(in);
    side.partner = 6 * (wh_records_within(file, partner, 1, in->fluid, "periodic partner") - 1);
    side.partner += face_of[wh_records_within(file, it->value[1], 1, faces, "partner's face") - 1];
  } else if (wh_re2_is_only_id(it->code)) {
    side.zone = wh_re2_code("", wh_records_within(file, it->value[4], 0, WH_RE2_LARGEST_ID, "boundary id"));
  } else {
    side.zone = wh_re2_code(it->code[0] ? it->code : " ", has_id(it) ? (int64_t)it->value[4] : 0);
  }
  return side;
}

static whorl_status read_boundaries(const reader *in) {
  wh_records *file = in->file;
  WH_CHECK(enter_block(in, "count of boundary records", "boundary"));
  wh_side *sides = wh_pool_host(&in->draft->scratch, file->count, sizeof *sides, "boundary records");
  WH_CHECK(wh_agree(file->ctx, in->draft->scratch.status));
  int32_t count = 0;
  for (int32_t i = 0; i < file->count && wh_records_next(file); i++) {
    const entry it = read_entry(in, 3);
    if (is_side(in, &it)) sides[count++] = make_side(in, &it);
  }
  WH_CHECK(wh_agree(file->ctx, file->status));
  return wh_re2_add_sides(in->draft, count, sides);
}

whorl_status wh_read_re2(wh_records *file, wh_draft *draft) {
  reader in = {.file = file, .draft = draft};
  WH_CHECK(read_header(&in));
  WH_CHECK(read_elements(&in));
  WH_CHECK(read_curves(&in));
  if (in.blocks != 0) WH_CHECK(read_boundaries(&in));
  for (int64_t block = 1; in.blocks == UNSTATED ? file->end < file->size : block < in.blocks; block++)
    WH_CHECK(enter_block(&in, "count of boundary records", "scalar boundary"));
  return WHORL_OK;
}
