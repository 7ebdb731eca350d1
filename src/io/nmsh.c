/* Neko's mesh format. After the element count and the dimension come the elements, the zone records and the
 * curve records, the last two each behind their count. Neko leaves stale bytes after them. */
#include "io/nek_mesh.h"

#include "mesh/match.h"
#include <inttypes.h>

enum { ZONE_BYTES = 9 * 4, CURVE_BYTES = 4 + 12 * 5 * 8 + 12 * 4 };
enum { PERIODIC = 5, LABELLED = 7 }; /* zone types; the others, from 1, are those of Neko 0.7 and earlier */
enum { ARC = 3, MIDPOINT = 4 };      /* edge types; Neko takes lower ones as straight */

typedef struct {
  wh_records *file;
  wh_draft *draft;
  int64_t *id; /* by which records name this rank's elements */
} reader;

static whorl_status read_elements(reader *in) {
  wh_records *file = in->file;
  wh_draft *draft = in->draft;
  WH_CHECK(wh_records_header(file, 8, "header"));
  file->cursor = 4;
  file->swapped = wh_records_int32(file) >> 24 != 0;
  file->cursor = 0;
  const int32_t elements = wh_records_int32(file), dimension = wh_records_int32(file);
  if ((dimension != 2 && dimension != 3) || elements < 1)
    return wh_fail(file->ctx, WHORL_ERR_INPUT,
                   "this is no .nmsh file: its header gives %d elements in %d dimensions", elements,
                   dimension);
  WH_CHECK(wh_records_section(file, elements, 4 + (28 << dimension), "element"));
  WH_CHECK(wh_draft_start(draft, dimension, elements));
  draft->has_vertices = true;
  in->id = wh_pool_host(&draft->scratch, file->count, sizeof *in->id, "element ids");
  WH_CHECK(wh_agree(file->ctx, draft->scratch.status));
  for (int32_t e = 0; e < file->count && wh_records_next(file); e++) {
    in->id[e] = wh_records_int32(file);
    draft->mesh->element[e].file_id = in->id[e] - 1;
    for (int v = 0; v < 1 << dimension; v++) {
      draft->vertex[e][wh_nek_corner(v)] = wh_records_int32(file);
      for (int d = 0; d < 3; d++)
        draft->mesh->element[e].corner[wh_nek_corner(v)][d] = wh_records_real(file, 8);
    }
  }
  return wh_agree(file->ctx, file->status);
}

/* Collective. Turns ids that records give into positions in the file. */
static whorl_status find_elements(const reader *in, int32_t count, int64_t *named) {
  wh_draft *draft = in->draft;
  const size_t own = draft->mesh->count, items = own + count;
  int64_t *id = wh_pool_host(&draft->scratch, items, sizeof *id, "element ids");
  int64_t *place = wh_pool_host(&draft->scratch, items, sizeof *place, "element positions");
  WH_CHECK(wh_agree(draft->ctx, draft->scratch.status));
  for (size_t i = 0; i < items; i++) {
    id[i] = i < own ? in->id[i] : named[i - own];
    place[i] = i < own ? draft->first + (int64_t)i : INT64_MAX;
  }
  WH_CHECK(wh_match_once(draft->ctx, items, id, WH_MATCH_LEAST, 1, place));
  whorl_status st = WHORL_OK;
  for (size_t i = 0; i < items && st == WHORL_OK; i++) {
    if (i >= own) named[i - own] = place[i];
    if (place[i] == INT64_MAX)
      st = wh_fail(draft->ctx, WHORL_ERR_INPUT,
                   "a %s record names the element id %" PRId64 ", which no element has", in->file->what,
                   id[i]);
    else if (i < own && place[i] != draft->first + (int64_t)i)
      st = wh_fail(draft->ctx, WHORL_ERR_INPUT,
                   "elements %" PRId64 " and %" PRId64 " have the same id, %" PRId64, place[i] + 1,
                   draft->first + (int64_t)i + 1, id[i]);
  }
  return wh_agree(draft->ctx, st);
}

/* Leaves only facet numbers in the side, and the ids of the element and its partner in `named`. A zone's code
 * is 8 times its label plus its type. Words that a type does not use hold garbage. */
static wh_side read_side(wh_records *file, int dimension, int64_t named[2]) {
  int32_t word[9];
  for (int w = 0; w < 9; w++) word[w] = wh_records_int32(file);
  const int64_t type = wh_records_within(file, word[8], 1, LABELLED, "type");
  wh_side side = {wh_records_within(file, word[1], 1, 2 * dimension, "facet") - 1, WH_NO_PARTNER, type};
  named[0] = named[1] = word[0];
  if (type == LABELLED) side.zone += 8 * wh_records_within(file, word[3], 1, INT32_MAX - 8, "label");
  if (type == PERIODIC) {
    named[1] = word[2];
    side.partner = wh_records_within(file, word[3], 1, 2 * dimension, "partner's facet") - 1;
    side.zone = WH_NO_ZONE;
  }
  return side;
}

/* An old zone type is named by its .re2 code, and labelled with its number plus the largest true label. */
static whorl_status name_zones(wh_draft *draft, int32_t count, wh_side *sides) {
  static const char *const names[8] = {"", "W", "v", "O", "SYM", "", "ON", ""};
  int64_t code[WH_MAX_ZONES], largest = 0;
  int32_t zone[WH_MAX_ZONES];
  int codes;
  WH_CHECK(wh_draft_list_codes(draft, count, sides, code, &codes));
  for (int c = 0; c < codes; c++) largest = code[c] / 8 > largest ? code[c] / 8 : largest;
  for (int c = 0; c < codes; c++)
    zone[c] = wh_draft_zone(draft, (int32_t)(code[c] % 8 == LABELLED ? code[c] / 8 : largest + code[c]),
                            names[code[c] % 8]);
  return wh_draft_add_sides(draft, count, sides, zone);
}

static whorl_status read_zones(const reader *in) {
  wh_records *file = in->file;
  wh_draft *draft = in->draft;
  WH_CHECK(wh_records_header(file, 4, "count of zone records"));
  WH_CHECK(wh_records_section(file, wh_records_int32(file), ZONE_BYTES, "zone"));
  wh_side *sides = wh_pool_host(&draft->scratch, file->count, sizeof *sides, "zone records");
  int64_t(*named)[2] = wh_pool_host(&draft->scratch, file->count, sizeof *named, "zone records");
  WH_CHECK(wh_agree(file->ctx, draft->scratch.status));
  for (int32_t i = 0; i < file->count && wh_records_next(file); i++)
    sides[i] = read_side(file, draft->mesh->dimension, named[i]);
  WH_CHECK(wh_agree(file->ctx, file->status));
  WH_CHECK(find_elements(in, 2 * file->count, (int64_t *)named));
  for (int32_t i = 0; i < file->count; i++) {
    sides[i].face += 6 * named[i][0];
    if (sides[i].partner != WH_NO_PARTNER) sides[i].partner += 6 * named[i][1];
  }
  return name_zones(draft, file->count, sides);
}

/* Lists the record's curved edges, with `index` as their element, and returns how many. */
static int read_edges(wh_records *file, int dimension, int32_t index, wh_curve *curves) {
  double value[12][5];
  int count = 0;
  for (int i = 0; i < 12 * 5; i++) value[i / 5][i % 5] = wh_records_real(file, 8);
  for (int edge = 0; edge < (dimension == 2 ? 4 : 12); edge++) {
    const int64_t type = wh_records_within(file, wh_records_int32(file), 0, MIDPOINT, "type of an edge");
    if (type == ARC && edge >= 8)
      wh_records_refuse(file, "edge %d is an arc, but only edges 1 to 8 can be", edge + 1);
    if (type >= ARC)
      curves[count++] =
          wh_nek_curve(index, edge, type == ARC ? WH_CURVE_ARC : WH_CURVE_MIDPOINT, value[edge]);
  }
  return count;
}

static whorl_status read_curves(const reader *in) {
  wh_records *file = in->file;
  wh_draft *draft = in->draft;
  WH_CHECK(wh_records_header(file, 4, "count of curve records"));
  WH_CHECK(wh_records_section(file, wh_records_int32(file), CURVE_BYTES, "curve"));
  wh_curve *curves = wh_pool_host(&draft->scratch, file->count, 12 * sizeof *curves, "curve records");
  int64_t *named = wh_pool_host(&draft->scratch, file->count, sizeof *named, "curve records");
  WH_CHECK(wh_agree(file->ctx, draft->scratch.status));
  int32_t count = 0;
  for (int32_t i = 0; i < file->count && wh_records_next(file); i++) {
    named[i] = wh_records_int32(file);
    count += read_edges(file, draft->mesh->dimension, i, &curves[count]);
  }
  WH_CHECK(wh_agree(file->ctx, file->status));
  WH_CHECK(find_elements(in, file->count, named));
  for (int32_t c = 0; c < count; c++) curves[c].element = named[curves[c].element];
  return wh_draft_set_curves(draft, count, curves);
}

whorl_status wh_read_nmsh(wh_records *file, wh_draft *draft) {
  reader in = {.file = file, .draft = draft};
  WH_CHECK(read_elements(&in));
  WH_CHECK(read_zones(&in));
  return read_curves(&in);
}
