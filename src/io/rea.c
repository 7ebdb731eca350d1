/* The mesh in a .rea file, Nek5000's text form of a case. After the parameters come the corners of the
 * elements, in free format, and then the curves and a line for each face of the fluid, in columns whose
 * widths depend on the number of elements. Every rank goes through all lines, and reads those of its own
 * slices. */
#include "io/nek_mesh.h"

#include "base/c_locale.h"
#include "io/nek_records.h"
#include "io/re2_zones.h"
#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { COLUMNS = 132 }; /* of a line that count, as in Nek5000 */

static char *text_of(wh_records *file) { return (char *)file->record; }

/* Makes the next line the record, filled up with blanks. Returns false at the end, or after a failure. */
static bool has_line(wh_records *file) {
  if (file->status != WHORL_OK) return false;
  int c, length = 0;
  memset(file->record, ' ', COLUMNS);
  file->record[COLUMNS] = '\0';
  while ((c = getc_unlocked(file->stream)) != EOF && c != '\n' && c != '\r')
    if (length < COLUMNS) file->record[length++] = c == '\0' ? ' ' : (unsigned char)c;
  const int next = c == '\r' ? getc_unlocked(file->stream) : '\n';
  if (next != '\n') ungetc(next, file->stream);
  if (ferror(file->stream))
    file->status = wh_fail(file->ctx, WHORL_ERR_INPUT, "cannot read the file: %s", strerror(errno));
  const bool found = file->status == WHORL_OK && (c != EOF || length > 0);
  file->line += found;
  return found;
}

static bool next_line(wh_records *file) {
  if (!has_line(file)) wh_records_refuse(file, "the file is cut off after this line");
  return file->status == WHORL_OK;
}

/* In either case. */
static bool has_words(wh_records *file, const char *words) {
  char line[COLUMNS + 1];
  for (int i = 0; i <= COLUMNS; i++) line[i] = (char)toupper(file->record[i]);
  return strstr(line, words) != NULL;
}

static void read_title(wh_records *file, const char *words, const char *count) {
  if (next_line(file) && !has_words(file, words))
    wh_records_refuse(
        file, "the title \"%s\" should come here: the count of %s is wrong, or a line is missing or extra",
        words, count);
}

/* Reads a number, whose exponent may have Fortran's D, and moves past it. */
static bool take_number(char **text, double *value) {
  char *start = *text;
  for (char *c = start + strspn(start, " \t"); *c && !strchr(" \t,", *c); c++)
    if (*c == 'D' || *c == 'd') *c = 'E';
  *value = strtod(start, text);
  return *text > start && isfinite(*value);
}

/* The first numbers of the line, in free format. Only a comment may follow. */
static void read_numbers(wh_records *file, int count, double *value, const char *what) {
  char *text = text_of(file);
  bool good = true;
  for (int i = 0; i < count; i++) {
    good &= take_number(&text, &value[i]) && strchr(" \t,-", *text);
    text += strspn(text, " \t");
    text += *text == ',';
  }
  if (!good || (*text && strchr("+-.0123456789", *text))) wh_records_refuse(file, "expected %s", what);
}

/* The number in the next `width` columns. Blanks are 0. */
static double read_columns(wh_records *file, int width) {
  char field[COLUMNS], *text = field;
  double value = 0;
  snprintf(field, (size_t)width + 1, "%s", text_of(file) + file->cursor);
  const bool blank = !field[strspn(field, " ")];
  if (!blank && (!take_number(&text, &value) || text[strspn(text, " ")]))
    wh_records_refuse(file, "columns %d to %d must hold one number; each value has its fixed columns",
                      file->cursor + 1, file->cursor + width);
  file->cursor += width;
  return value;
}

static whorl_status read_counts(wh_nek_mesh *in) {
  wh_records *file = in->file;
  bool found = false;
  while (!found && has_line(file)) found = has_words(file, "MESH DATA");
  WH_CHECK(file->status);
  if (!found)
    return wh_fail(file->ctx, WHORL_ERR_INPUT,
                   "this is no .rea file in ASCII or UTF-8, or it is cut off: it has no line \"MESH DATA\"");
  double count[3] = {0};
  file->what = "mesh data";
  if (next_line(file))
    read_numbers(file, 3, count, "three counts: of the elements, the dimensions and the fluid's elements");
  if (count[0] < 0)
    wh_records_refuse(
        file,
        "the count of elements is negative, which means that the mesh is in the .re2 file of the same name; use that");
  if (16 * count[0] > (double)file->size)
    wh_records_refuse(file, "the file is cut off, or the count is wrong: it has no room for %.15g elements",
                      count[0]);
  in->total = wh_records_within(file, count[0], 1, INT64_MAX / 64, "count of elements");
  in->dimension = wh_records_within(file, count[1], 2, 3, "dimension");
  in->fluid = wh_records_within(file, count[2], 1, in->total, "count of the fluid's elements");
  return file->status;
}

/* Each has a title, and then a line for each coordinate of its bottom, and of its top. */
static whorl_status read_elements(const wh_nek_mesh *in) {
  wh_records *file = in->file;
  const wh_mesh *mesh = in->draft->mesh;
  const int dimension = mesh->dimension;
  for (int64_t e = -in->draft->first; e < in->total - in->draft->first && next_line(file); e++)
    for (int row = 0; row < dimension * (dimension - 1) && next_line(file); row++) {
      if (e < 0 || e >= mesh->count) continue;
      double value[4];
      read_numbers(file, 4, value, "four coordinates of corners");
      for (int c = 0; c < 4; c++)
        mesh->element[e].corner[wh_nek_corner(4 * (row / dimension) + c)][row % dimension] = value[c];
    }
  read_title(file, "CURVED SIDE", "elements");
  return wh_agree(file->ctx, file->status);
}

static wh_nek_record read_curve(const wh_nek_mesh *in) {
  wh_records *file = in->file;
  const bool few = in->total < 1000;
  file->cursor = 0;
  wh_nek_record it = {.side = read_columns(file, few ? 3 : 2)};
  const double element = read_columns(file, few ? 3 : in->total < 1000000 ? 6 : 12);
  it.element = wh_records_within(file, element, 1, in->total, "element") - 1;
  for (int i = 0; i < 5; i++) it.value[i] = read_columns(file, 14);
  wh_nek_take_code(in, &it, &file->record[file->cursor + 1], 1);
  const char *rest = text_of(file) + file->cursor;
  if (!it.code[0] && rest[strspn(rest, " ")])
    wh_records_refuse(file, "the type of the curve must be in column %d", file->cursor + 2);
  return it;
}

static whorl_status read_curves(const wh_nek_mesh *in) {
  wh_records *file = in->file;
  whorl_context *ctx = file->ctx;
  double stated = 0;
  file->what = "curved sides";
  if (next_line(file)) read_numbers(file, 1, &stated, "the count of curved sides");
  const int64_t total = wh_records_within(file, stated, 0, 18 * in->total, "count of curved sides"),
                first = wh_slice_start(total, ctx->ranks, ctx->rank),
                own = wh_slice_length(total, ctx->ranks, ctx->rank);
  wh_curve *curves = wh_pool_host(&in->draft->scratch, own, sizeof *curves, "curve records");
  WH_CHECK(wh_agree(ctx, file->status ? file->status : in->draft->scratch.status));
  int32_t count = 0;
  for (int64_t i = 0; i < total && next_line(file); i++) {
    if (i < first || i >= first + own) continue;
    const wh_nek_record it = read_curve(in);
    if (it.element < wh_nek_shaped(in) && it.code[0]) curves[count++] = wh_nek_make_curve(in, &it);
  }
  read_title(file, "BOUNDARY CONDITIONS", "curved sides");
  WH_CHECK(wh_agree(ctx, file->status));
  return wh_draft_set_curves(in->draft, count, curves);
}

/* Its place in the list tells the element and the face: the columns for them are too narrow in large meshes.
 */
static wh_nek_record read_face(const wh_nek_mesh *in, int64_t element, int face) {
  wh_records *file = in->file;
  const bool many = in->total >= 1000000;
  wh_nek_record it = {.element = element, .side = face + 1};
  wh_nek_take_code(in, &it, &file->record[1], 3);
  if (!it.code[0] && (file->record[0] != ' ' || file->record[2] != ' '))
    wh_records_refuse(file, "the code of face %d of element %" PRId64 " must start in column 2", face + 1,
                      element + 1);
  file->cursor = many ? 16 : 10;
  for (int i = 0; i < 5 && strcmp(it.code, "E") != 0; i++) it.value[i] = read_columns(file, many ? 18 : 14);
  return it;
}

/* Goes past the title of the fluid's faces, or without a flow that of the temperature's, as an .re2 file
 * would. Returns for how many elements they are listed. */
static int64_t find_faces(const wh_nek_mesh *in) {
  for (int field = 0; field < 2; field++) {
    read_title(in->file, "BOUNDARY CONDITIONS", "curved sides");
    if (!has_words(in->file, "NO ")) return field == 0 ? in->fluid : in->total;
  }
  return 0;
}

/* Ends on the line after the list, if there is one. */
static whorl_status read_faces(const wh_nek_mesh *in, int64_t listed) {
  wh_records *file = in->file;
  wh_draft *draft = in->draft;
  const int faces = 2 * draft->mesh->dimension;
  wh_side *sides =
      wh_pool_host(&draft->scratch, draft->mesh->count, faces * sizeof *sides, "boundary records");
  WH_CHECK(wh_agree(file->ctx, draft->scratch.status));
  int32_t count = 0;
  for (int64_t f = 0; f < faces * listed && next_line(file); f++) {
    if (f / faces < draft->first || f / faces >= draft->first + draft->mesh->count) continue;
    if (has_words(file, "BOUNDARY CONDITIONS"))
      wh_records_refuse(file, "the list ends too soon: each element needs a line for each of its %d faces",
                        faces);
    const wh_nek_record it = read_face(in, f / faces, (int)(f % faces));
    if (wh_nek_is_side(in, &it)) sides[count++] = wh_nek_make_side(in, &it);
  }
  if (has_line(file) && file->record[0] == ' ' && isalpha(file->record[1]) && !has_words(file, "BOUNDARY"))
    wh_records_refuse(file, "the list should have ended: each element needs a line for each of its %d faces",
                      faces);
  WH_CHECK(wh_agree(file->ctx, file->status));
  return (in->is_thermal ? wh_re2_add_thermal_sides : wh_re2_add_sides)(draft, count, sides);
}

static whorl_status read_boundaries(wh_nek_mesh *in) {
  wh_records *file = in->file;
  file->what = "boundary conditions";
  WH_CHECK(read_faces(in, find_faces(in)));
  in->is_thermal = in->draft->fluid && !in->draft->later_block && has_words(file, "THERMAL BOUNDARY") &&
                   !has_words(file, "NO ");
  return in->is_thermal ? read_faces(in, in->total) : WHORL_OK;
}

whorl_status wh_read_rea(wh_records *file, wh_draft *draft) {
  wh_nek_mesh in = {.file = file, .draft = draft};
  locale_t previous = wh_enter_c_locale();
  whorl_status st;
  WH_TRY(wh_agree(file->ctx, read_counts(&in)));
  WH_TRY(wh_nek_start(&in));
  WH_TRY(read_elements(&in));
  WH_TRY(read_curves(&in));
  st = read_boundaries(&in);
done:
  wh_leave_c_locale(previous);
  return st;
}
