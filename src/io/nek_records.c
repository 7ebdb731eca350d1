#include "io/nek_records.h"

#include "io/nek_mesh.h"
#include "io/re2_zones.h"
#include <string.h>

/* The format's faces run round the element. */
static const int face_of[6] = {2, 1, 3, 0, 4, 5};

whorl_status wh_nek_start(const wh_nek_mesh *in) {
  wh_draft *draft = in->draft;
  const int64_t taken = draft->skips_own_solids ? in->fluid : in->total;
  WH_CHECK(wh_draft_start(draft, (int)in->dimension, taken));
  draft->has_own_solids = in->total > in->fluid;
  const int32_t fluid = wh_draft_region(draft, 1, "fluid", false),
                solid = draft->has_own_solids ? wh_draft_region(draft, 2, "solid", true) : fluid;
  draft->mesh->left_out = draft->mesh->region[solid].elements = in->total - taken;
  for (int32_t e = 0; e < draft->mesh->count; e++)
    draft->mesh->element[e].region = draft->first + e < in->fluid ? fluid : solid;
  return WHORL_OK;
}

void wh_nek_take_code(const wh_nek_mesh *in, wh_nek_record *it, const unsigned char *code, int letters) {
  for (int i = 0; i < letters && code[i] != ' ' && code[i] != '\0'; i++) {
    if (code[i] < ' ' || code[i] > '~') wh_records_refuse(in->file, "its code is not text");
    it->code[i] = (char)code[i];
  }
}

wh_curve wh_nek_make_curve(const wh_nek_mesh *in, const wh_nek_record *it) {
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

static bool has_id(const wh_nek_record *it) {
  return it->value[4] >= 1 && it->value[4] <= WH_RE2_LARGEST_ID && it->value[4] == floor(it->value[4]);
}

static int64_t covered(const wh_nek_mesh *in) { return in->is_thermal ? in->total : in->fluid; }

/* Some files have a record for every face, with E or a blank for those inside. */
bool wh_nek_is_side(const wh_nek_mesh *in, const wh_nek_record *it) {
  if (it->element >= covered(in) || strcmp(it->code, "E") == 0) return false;
  return it->code[0] || (has_id(it) && it->side >= 1 && it->side <= 2.0 * (double)in->dimension);
}

wh_side wh_nek_make_side(const wh_nek_mesh *in, const wh_nek_record *it) {
  wh_records *file = in->file;
  const int64_t faces = 2 * in->dimension;
  wh_side side = {6 * it->element + face_of[wh_records_within(file, it->side, 1, faces, "face") - 1],
                  WH_NO_PARTNER, WH_NO_ZONE};
  if (strcmp(it->code, "P") == 0 || strcmp(it->code, "p") == 0) {
    side.partner = 6 * (wh_records_within(file, it->value[0], 1, covered(in), "periodic partner") - 1);
    side.partner += face_of[wh_records_within(file, it->value[1], 1, faces, "partner's face") - 1];
  } else if (wh_re2_is_only_id(it->code)) {
    side.zone = wh_re2_code("", wh_records_within(file, it->value[4], 0, WH_RE2_LARGEST_ID, "boundary id"));
  } else {
    side.zone = wh_re2_code(it->code[0] ? it->code : " ", has_id(it) ? (int64_t)it->value[4] : 0);
  }
  return side;
}
