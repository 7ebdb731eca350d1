/* There are two ways to label these zones. Neko's converter takes boundary ids only under MSH and EXO, and
 * numbers the other codes itself. Nek5000 takes the id under any code. Whorl follows Nek5000, but not where
 * the fifth numbers are stray, and not for a case that is written in Neko's labels. */
#include "io/re2_zones.h"

#include <stdio.h>
#include <string.h>

enum { ID_SHIFT = 24, LETTERS = (1 << ID_SHIFT) - 1, BLANK = ' ', CLASSES = 6, NO_CLASS = -1 };

/* Whether the letters are one of those in `list`, which has a blank before and after each. */
static bool is_among(const char *letters, const char *list) {
  char padded[8];
  snprintf(padded, sizeof padded, " %.3s ", letters);
  return strstr(list, padded) != NULL;
}

bool wh_re2_is_only_id(const char *letters) { return is_among(letters, " MSH EXO msh exo "); }

int64_t wh_re2_code(const char *letters, int64_t id) {
  int64_t code = id << ID_SHIFT;
  for (int i = 0; i < 3 && letters[i]; i++) code |= (letters[i] & 127) << 8 * i;
  return code;
}

/* The distinct codes of the file, in order of first appearance, and a zone for each. */
typedef struct {
  int count;
  int64_t code[WH_MAX_ZONES];
  int32_t id[WH_MAX_ZONES]; /* that counts, or 0 */
  wh_zone nekos[WH_MAX_ZONES], own[WH_MAX_ZONES];
} table;

static int32_t letters_of(const table *t, int c) { return (int32_t)(t->code[c] & LETTERS); }
static int32_t fifth_number(const table *t, int c) { return (int32_t)(t->code[c] >> ID_SHIFT); }

static void spell(const table *t, int c, char *text) {
  for (int i = 0; i < 4; i++)
    text[i] = (char)(letters_of(t, c) == BLANK ? 0 : letters_of(t, c) >> 8 * i & 127);
}

static int class_of(const table *t, int c) {
  static const char *const classes[CLASSES] = {" W ",       " v V ",   " O o ",
                                               " SYM sym ", " ON on ", " s sl sh shl S SL SH SHL "};
  char letters[4];
  spell(t, c, letters);
  for (int k = 0; k < CLASSES; k++)
    if (is_among(letters, classes[k])) return k;
  return NO_CLASS;
}

/* A code with no id in t->id gets the label of its class, or else none. The classes are labelled in order of
 * first appearance, after the largest id. */
static void label(const table *t, wh_zone *zone) {
  int32_t last = 0, class_label[CLASSES] = {0};
  for (int c = 0; c < t->count; c++) last = t->id[c] > last ? t->id[c] : last;
  for (int c = 0; c < t->count; c++) {
    const int k = t->id[c] ? NO_CLASS : class_of(t, c);
    if (k != NO_CLASS && !class_label[k]) class_label[k] = ++last;
    zone[c].label = k == NO_CLASS ? t->id[c] : class_label[k];
    bool several_ids = false, several_codes = false;
    for (int other = 0; other < t->count; other++) {
      several_ids |= letters_of(t, other) == letters_of(t, c) && t->id[other] != t->id[c];
      several_codes |= letters_of(t, other) != letters_of(t, c) && t->id[other] == t->id[c];
    }
    spell(t, c, several_ids && !several_codes ? zone[c].code : zone[c].name);
  }
}

/* The ids under some letters count if all their records have one. Where Neko has a label for the letters, the
 * ids must also tell faces apart, or else every record of the file must have one. */
static void choose_ids(table *t) {
  bool all_in_file = true;
  for (int c = 0; c < t->count; c++) all_in_file &= fifth_number(t, c) > 0;
  for (int c = 0; c < t->count; c++) {
    bool all = true, several = false;
    for (int other = 0; other < t->count; other++) {
      if (letters_of(t, other) != letters_of(t, c)) continue;
      all &= fifth_number(t, other) > 0;
      several |= other != c;
    }
    if (all && (several || all_in_file || class_of(t, c) == NO_CLASS)) t->id[c] = fifth_number(t, c);
  }
}

static bool has_label(const table *t, const wh_zone *zone, int32_t wanted) {
  for (int c = 0; c < t->count; c++)
    if (zone[c].label == wanted) return true;
  return false;
}

/* Then no case could show which labels it means. The same goes for ids that merge zones of Neko's. */
static bool ids_add_no_label(const table *t) {
  for (int c = 0; c < t->count; c++)
    if (!has_label(t, t->nekos, t->own[c].label) || t->nekos[c].label == 0) return false;
  return true;
}

/* The case's picks, and then its periodic sides, which count as conditions of their own. */
static wh_pick pick_at(const wh_mesh_source *source, int32_t p) {
  if (p < source->pick_count) return source->pick[p];
  p -= source->pick_count;
  return (wh_pick){.id = source->periodic[p / 2][p % 2], .condition = INT32_MAX - p};
}

static int32_t pick_count(const wh_mesh_source *source) {
  return source->pick_count + 2 * source->periodic_count;
}

/* Whether the case picks only zones of Neko's, and gives each exactly one condition. */
static bool suits_nekos_labels(const table *t, const wh_mesh_source *source) {
  for (int32_t p = 0; p < pick_count(source); p++) {
    bool known = strcmp(pick_at(source, p).id, "0") == 0;
    for (int c = 0; c < t->count; c++) known |= wh_zone_is(&t->nekos[c], pick_at(source, p).id);
    if (!known) return false;
  }
  for (int c = 0; c < t->count; c++) {
    int32_t condition = -1;
    for (int32_t p = 0; p < pick_count(source); p++) {
      const wh_pick pick = pick_at(source, p);
      if (pick.condition < 0 || !wh_zone_is(&t->nekos[c], pick.id)) continue;
      if (condition >= 0 && condition != pick.condition) return false;
      condition = pick.condition;
    }
    if (condition < 0 && letters_of(t, c) != BLANK) return false;
  }
  return pick_count(source) > 0;
}

/* Of a number that means a zone of Neko's here, and other faces as a boundary id. */
static void warn_of_two_meanings(const table *t, const wh_draft *draft) {
  for (int32_t p = 0; p < pick_count(draft->source); p++)
    for (int c = 0; c < t->count; c++) {
      const char *id = pick_at(draft->source, p).id;
      if (wh_zone_fit(&t->nekos[c], id) != WH_FITS_LABEL || t->nekos[c].label == 0 ||
          wh_zone_is(&t->own[c], id) || !has_label(t, t->own, t->nekos[c].label))
        continue;
      wh_warn(
          draft->ctx,
          "in the mesh, zone %s is taken for the code %s, as Neko numbers the codes, and not for the boundary id %s; "
          "pick these zones by their codes",
          id, t->nekos[c].name, id);
      return;
    }
}

/* If the fifth numbers are too many to be ids, only those under MSH and EXO are kept. */
static whorl_status list_codes(wh_draft *draft, int32_t count, wh_side *sides, table *t) {
  int64_t *code = wh_pool_host(&draft->scratch, count, sizeof *code, "boundary codes");
  WH_CHECK(wh_agree(draft->ctx, draft->scratch.status));
  for (int32_t i = 0; i < count; i++) code[i] = sides[i].zone;
  const whorl_status st = wh_draft_list_codes(draft, count, sides, t->code, &t->count);
  if (st != WHORL_ERR_INPUT) return st;
  for (int32_t i = 0; i < count; i++) {
    const int64_t letters = code[i] == WH_NO_ZONE ? 0 : code[i] & LETTERS;
    sides[i].zone = letters == BLANK ? WH_NO_ZONE : letters ? letters : code[i];
  }
  return wh_draft_list_codes(draft, count, sides, t->code, &t->count);
}

whorl_status wh_re2_add_sides(wh_draft *draft, int32_t count, wh_side *sides) {
  table *t = wh_pool_host(&draft->scratch, 1, sizeof *t, "boundary codes");
  WH_CHECK(list_codes(draft, count, sides, t));
  for (int c = 0; c < t->count; c++) t->id[c] = letters_of(t, c) ? 0 : fifth_number(t, c);
  label(t, t->nekos);
  choose_ids(t);
  label(t, t->own);
  const bool as_neko = ids_add_no_label(t) || suits_nekos_labels(t, draft->source);
  if (as_neko) warn_of_two_meanings(t, draft);
  int32_t zone[WH_MAX_ZONES];
  for (int c = 0; c < t->count; c++) {
    const wh_zone *chosen = as_neko ? &t->nekos[c] : &t->own[c];
    zone[c] = wh_draft_zone(draft, chosen->label, chosen->name);
    if (*chosen->code) memcpy(draft->mesh->zone[zone[c]].code, chosen->code, sizeof chosen->code);
    if (letters_of(t, c) == BLANK) draft->inner[zone[c]] = WH_INNER_IGNORED;
  }
  return wh_draft_add_sides(draft, count, sides, zone);
}

/* The zone of faces that the velocity has in `of_flow`, which may be WH_NO_ZONE, and that have code c. */
static whorl_status add_thermal_zone(wh_draft *draft, const table *t, int32_t of_flow, int c,
                                     int32_t *index) {
  wh_mesh *mesh = draft->mesh;
  wh_zone zone = of_flow == WH_NO_ZONE ? (wh_zone){0} : mesh->zone[of_flow];
  char letters[4];
  spell(t, c, letters);
  if (t->id[c]) zone.label = t->id[c];
  if (*letters && *zone.name) snprintf(zone.code, sizeof zone.code, "%.3s", zone.name);
  if (*letters) snprintf(zone.name, sizeof zone.name, "%s", letters);
  for (*index = 0; *index < mesh->zone_count; ++*index) {
    const wh_zone *old = &mesh->zone[*index];
    if (old->label == zone.label && strcmp(old->name, zone.name) == 0 && strcmp(old->code, zone.code) == 0)
      return WHORL_OK;
  }
  if (*index >= WH_MAX_ZONES)
    return wh_fail(draft->ctx, WHORL_ERR_INPUT, "there are more than %d boundary zones", WH_MAX_ZONES);
  draft->inner[*index] = of_flow == WH_NO_ZONE ? WH_INNER_IGNORED : draft->inner[of_flow];
  mesh->zone[mesh->zone_count++] = zone;
  return WHORL_OK;
}

/* `face` has the velocity's sides. Each gets a code for its pair of zones, if the temperature has one. */
static whorl_status pair_codes(const wh_draft *draft, const table *t, wh_side *face) {
  for (int32_t f = 0; f < 6 * draft->mesh->count; f++) {
    wh_element *element = &draft->mesh->element[f / 6];
    const int32_t c = element->zone[f % 6];
    if (face[f].partner != WH_NO_PARTNER &&
        (draft->partner[f / 6][f % 6] != face[f].partner || (c != WH_NO_ZONE && letters_of(t, c) != BLANK)))
      return wh_bad_element(
          draft->ctx, element, wh_face_part(f % 6),
          "has a face that is periodic for the velocity, but not in the same way for the temperature");
    element->zone[f % 6] = (int32_t)face[f].zone;
    face[f].zone = c == WH_NO_ZONE ? WH_NO_ZONE : (face[f].zone - WH_NO_ZONE) * WH_MAX_ZONES + c;
  }
  return WHORL_OK;
}

whorl_status wh_re2_add_thermal_sides(wh_draft *draft, int32_t count, wh_side *sides) {
  const wh_mesh *mesh = draft->mesh;
  const int32_t faces = 6 * mesh->count;
  table *t = wh_pool_host(&draft->scratch, 1, sizeof *t, "boundary codes");
  wh_side *face = wh_pool_host(&draft->scratch, faces, sizeof *face, "boundary codes");
  WH_CHECK(list_codes(draft, count, sides, t));
  for (int c = 0; c < t->count; c++) t->id[c] = letters_of(t, c) ? 0 : fifth_number(t, c);
  choose_ids(t);
  int32_t zone[WH_MAX_ZONES];
  for (int c = 0; c < t->count; c++) zone[c] = c;
  for (int32_t f = 0; f < faces; f++) {
    face[f] = (wh_side){.partner = draft->partner[f / 6][f % 6], .zone = mesh->element[f / 6].zone[f % 6]};
    mesh->element[f / 6].zone[f % 6] = WH_NO_ZONE;
  }
  WH_CHECK(wh_draft_add_sides(draft, count, sides, zone));
  WH_CHECK(wh_agree(draft->ctx, pair_codes(draft, t, face)));
  int64_t pair[WH_MAX_ZONES];
  int pairs;
  WH_CHECK(wh_draft_list_codes(draft, faces, face, pair, &pairs));
  for (int p = 0; p < pairs; p++)
    WH_CHECK(add_thermal_zone(draft, t, (int32_t)(pair[p] / WH_MAX_ZONES) + WH_NO_ZONE,
                              (int)(pair[p] % WH_MAX_ZONES), &zone[p]));
  for (int32_t f = 0; f < faces; f++)
    if (face[f].zone != WH_NO_ZONE) mesh->element[f / 6].zone[f % 6] = zone[face[f].zone];
  return WHORL_OK;
}
