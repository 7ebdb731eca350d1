/* The boundary conditions of a .par. Entry n of a boundaryTypeMap is for the boundary id n. A mesh with
 * letter codes has no ids until user code gives it some, so there the letters say what a zone is. */
#include "sim/import/nek.h"

#include "sim/case.h"
#include <ctype.h>
#include <string.h>

typedef struct {
  const char *names;         /* in a boundaryTypeMap */
  const char *letters;       /* in a mesh, each between blanks */
  const char *type;          /* Whorl's; NULL if it needs no entry */
  const char *key, *what[2]; /* its value that lives in code, as a whole and for the next key */
} kind;

static const kind velocity_kinds[] = {
    {"none|p|periodic", "", NULL, NULL, {0}},
    {"zeroDirichlet|zeroValue|w|wall", " W ", "no_slip", NULL, {0}},
    {"udfDirichlet|codedFixedValue|v|inlet|dirichlet",
     " v V ",
     "expression_velocity",
     "value",
     {"three formulas for the velocity"}},
    {"udfDirichlet+moving|codedFixedValue+moving|mv",
     " mv ",
     "moving_wall",
     "displacement",
     {"three formulas for the displacement, which is the integral in time of the wall's velocity"}},
    {"zeroNeumann|fixedGradient|zeroGradient|o|outlet|outflow", " O ", "outflow", NULL, {0}},
    {"pressure", " o ", "expression_pressure", "value", {"a formula for the pressure"}},
    {"zeroDirichletN/zeroNeumann|zeroNValue/zeroGradient|sym|slip|symmetry|symx|symy|symz|slipx|slipy|slipz",
     " SYM ",
     "symmetry",
     NULL,
     {0}},
    {"zeroDirichletN/udfNeumann|zeroNValue/codedFixedGradient|shl|traction|shlx|shly|shlz|tractionx|tractiony|tractionz",
     " shl ",
     "shear_stress",
     "value",
     {"three formulas for the traction"}},
    {"zeroDirichletNN/zeroNeumann|zeroNNValue/fixedGradient|on|onx|ony|onz",
     " ON on ",
     "normal_outflow",
     NULL,
     {0}},
    {"a|axis", " A ", "axis", NULL, {0}},
    {0}};

static const kind scalar_kinds[] = {
    {"none|p|periodic|zeroNeumann|zeroGradient|i|insulated|zeroflux|o|outlet|outflow|sym|symmetry|a|axis",
     " I i O o ON on SYM A ",
     NULL,
     NULL,
     {0}},
    {"zeroDirichlet|zeroValue", "", "dirichlet", NULL, {0}},
    {"udfDirichlet|codedFixedValue|t|v|inlet|dirichlet",
     " t T ",
     "expression_dirichlet",
     "value",
     {"a formula for the scalar"}},
    {"udfNeumann|codedFixedGradient|f|flux|neumann",
     " f F ",
     "neumann",
     "flux",
     {"a formula for the flux that enters"}},
    {"r|radiation",
     " r R ",
     "neumann",
     "flux",
     {"the flux hrad*(tinf^4 - s^4), with the scalar's name for s"}},
    {"udfRobin|udfDirichlet/udfNeumann|c|robin|convective|convection",
     " c C ",
     "robin",
     "value",
     {"a formula for the value outside (tinf, or sInfScalar)",
      "a formula for the coefficient of transfer (hc, or h)"}},
    {0}};

/* Whorl's planes face any way, so "zeroDirichletX/..." is read as "zeroDirichletN/...". */
static const kind *kind_named(wh_nek *n, const kind *kinds, const char *given) {
  char name[64] = "";
  for (size_t i = 0; i < sizeof name - 1 && given[i]; i++) {
    const char c = (char)tolower((unsigned char)given[i]);
    name[i] = i > 0 && strchr("xyz", c) && strchr(given + i, '/') ? 'n' : c;
  }
  if (n->dialect == WH_NEK5000 && kinds == velocity_kinds && strcmp(given, "o") == 0)
    strcpy(name, "pressure");
  while (kinds->names && !wh_is_among(name, kinds->names)) kinds++;
  return kinds->names ? kinds : NULL;
}

/* To nekRS, o is an outflow like O. */
static const kind *kind_of_letters(wh_nek *n, const kind *kinds, const char *letters) {
  const char *padded =
      wh_import_text(n->im, " %s ", n->dialect != WH_NEK5000 && !strcmp(letters, "o") ? "O" : letters);
  for (const kind *k = kinds; k->names && *letters; k++)
    if (strstr(k->letters, padded)) return k;
  return NULL;
}

static const kind *kind_of_zone(wh_nek *n, const wh_zone *zone) {
  return kind_of_letters(n, velocity_kinds, wh_letters_of(zone));
}

static bool has_type(const kind *k, const char *type) { return k && k->type && strcmp(k->type, type) == 0; }

/* `k` is NULL for a condition that Whorl lacks, which `name` then names. Takes the zone over. */
static void add(wh_nek *n, json_object *owner, const kind *k, const char *name, json_object *zone) {
  wh_import *im = n->im;
  if (k && !k->type) {
    json_object_put(zone);
    return;
  }
  json_object *entry = wh_add_condition(
      owner, k ? json_object_new_string(k->type) : wh_new_gap(im, "Whorl has no condition \"%s\"", name),
      zone);
  const char *from = wh_is_among(name, "V|T|F|C|R") && isupper((unsigned char)*name)
                         ? "the numbers of its records in the mesh, or user code"
                         : "user code";
  if (has_type(k, "moving_wall") && wh_member(wh_member(im->root, "mesh"), "motion")) return;
  if (k && k->key) wh_put(entry, k->key, wh_new_gap(im, "%s, from %s", k->what[0], from));
  if (k && k->what[1]) wh_put(entry, "h", wh_new_gap(im, "%s, from %s", k->what[1], from));
  if (has_type(k, "dirichlet")) wh_put_number(entry, "value", 0);
  if (!has_type(k, "normal_outflow")) return;
  wh_add_note(im, "normal_outflow keeps the tangential velocity that it starts with, so start that at 0");
  if (n->dialect == WH_NEK5000 && strcmp(name, "on") == 0 && n->deeds & WH_SETS_PRESSURE)
    wh_add_gap(
        im,
        "on takes the pressure pa from userbc, but normal_outflow has 0; for another, take expression_pressure, which frees the tangential velocity");
}

static double id_of(wh_nek *n, bool is_fluid, int place) {
  const wh_par_entry *own = is_fluid ? wh_nek_take(n, "mesh", "boundaryIDMapFluid|boundaryIDMapV") : NULL;
  wh_nek_parts ids;
  wh_nek_split(n, own ? own : wh_nek_take(n, "mesh", "boundaryIDMap"), ",", &ids);
  if (!ids.entry) return place + 1;
  if (place < ids.count) return wh_nek_number_in(n, ids.entry, ids.part[place].name);
  wh_nek_refuse(n, ids.entry, "an id for each entry of boundaryTypeMap");
  return 0;
}

static bool has_letters(const wh_mesh *mesh) {
  for (int32_t z = 0; mesh && z < mesh->zone_count; z++)
    if (*wh_letters_of(&mesh->zone[z])) return true;
  return false;
}

static bool has_id(const wh_mesh *mesh, double id) {
  for (int32_t z = 0; mesh && z < mesh->zone_count; z++)
    if (mesh->zone[z].label == id && !*wh_letters_of(&mesh->zone[z])) return true;
  return !mesh;
}

static json_object *unknown_zone(wh_nek *n, const wh_mesh *mesh, const wh_nek_parts *list, int place) {
  return wh_new_gap(n->im, "the zones to which user code gives the id of entry %d (%s); the mesh has: %s",
                    place + 1, wh_nek_place(n, list->entry),
                    wh_describe_zones(mesh->zone, mesh->zone_count).text);
}

static bool is_listed(wh_nek *n, const wh_nek_parts *list, const kind *kinds, const kind *k) {
  for (int i = 0; i < list->count; i++)
    if (kind_named(n, kinds, list->part[i].name) == k) return true;
  return false;
}

/* The first zone whose letters are of this kind, from `after` on, with each code once. Else the zones' count.
 */
static int32_t next_of_kind(wh_nek *n, const kind *k, int32_t after) {
  const wh_mesh *mesh = n->im->mesh;
  for (int32_t z = after; z < mesh->zone_count; z++) {
    bool is_new = *wh_letters_of(&mesh->zone[z]);
    for (int32_t e = 0; e < z; e++)
      is_new &= strcmp(wh_letters_of(&mesh->zone[e]), wh_letters_of(&mesh->zone[z])) != 0;
    if (is_new && kind_of_zone(n, &mesh->zone[z]) == k) return z;
  }
  return mesh->zone_count;
}

static void add_by_letters(wh_nek *n, json_object *owner, const kind *of_velocity, const kind *k,
                           const char *name) {
  const wh_mesh *mesh = n->im->mesh;
  for (int32_t z = -1; (z = next_of_kind(n, of_velocity, z + 1)) < mesh->zone_count;) {
    const char *letters = wh_letters_of(&mesh->zone[z]);
    add(n, owner, k, name ? name : letters, json_object_new_string(letters));
  }
}

static void read_letters(wh_nek *n, const wh_nek_parts *list, json_object *fluid) {
  const wh_mesh *mesh = n->im->mesh;
  /* With no flow the letters are the temperature's, and an outflow leaves the frozen velocity as it is. */
  const kind *stand_in = wh_nek_find(n, WH_VELOCITY, "") ? NULL : kind_named(n, velocity_kinds, "outflow");
  bool contradicts = false;
  for (const kind *k = velocity_kinds + 1;; k++) {
    const kind *known = k->names ? k : NULL;
    add_by_letters(n, fluid, known, known ? known : stand_in, NULL);
    contradicts |=
        is_listed(n, list, velocity_kinds, known) != (next_of_kind(n, known, 0) < mesh->zone_count);
    if (!known) break;
  }
  if (contradicts && list->entry)
    wh_nek_gap(n, list->entry,
               "the conditions follow the mesh's letters, which differ from this list; check them");
}

/* Faces with no record are often made periodic in code. */
static void add_remaining(wh_nek *n, json_object *fluid) {
  const wh_mesh *mesh = n->im->mesh;
  for (const wh_zone *zone = mesh->zone; zone < mesh->zone + mesh->zone_count; zone++) {
    if (*wh_letters_of(zone) || zone->on_solid ||
        wh_case_entry_of_zone(wh_member(fluid, "boundary_conditions"), zone) >= 0)
      continue;
    wh_add_condition(
        fluid,
        wh_new_gap(
            n->im,
            "the .par has no condition for these %lld faces; if user code joins them, use mesh.periodic instead",
            (long long)zone->faces),
        wh_new_number(zone->label));
  }
}

void wh_nek_read_velocity_zones(wh_nek *n, json_object *fluid) {
  const wh_mesh *mesh = n->im->mesh;
  wh_nek_parts list;
  wh_nek_split(n, wh_nek_take(n, WH_VELOCITY, "boundaryTypeMap"), ",", &list);
  if (has_letters(mesh)) read_letters(n, &list, fluid);
  for (int i = 0; i < list.count; i++) {
    const double id = id_of(n, true, i);
    if (has_id(mesh, id) || !has_letters(mesh))
      add(n, fluid, kind_named(n, velocity_kinds, list.part[i].name), list.part[i].name,
          has_id(mesh, id) ? wh_new_number(id) : unknown_zone(n, mesh, &list, i));
  }
  if (mesh) add_remaining(n, fluid);
}

/* The kind of the velocity's entry at this place, if no other entry has it and some letters do. */
static const kind *telling_kind(wh_nek *n, int place) {
  wh_nek_parts list;
  wh_nek_split(n, wh_nek_find(n, WH_VELOCITY, "boundaryTypeMap"), ",", &list);
  const kind *k = place < list.count ? kind_named(n, velocity_kinds, list.part[place].name) : NULL;
  for (int i = 0; k && i < list.count; i++)
    if (i != place && kind_named(n, velocity_kinds, list.part[i].name) == k) return NULL;
  return k && next_of_kind(n, k, 0) < n->im->mesh->zone_count ? k : NULL;
}

static bool is_wall_in_list(wh_nek *n, int place) {
  wh_nek_parts list;
  wh_nek_split(n, wh_nek_find(n, WH_VELOCITY, "boundaryTypeMap"), ",", &list);
  return place < list.count && has_type(kind_named(n, velocity_kinds, list.part[place].name), "no_slip");
}

/* fluid.rans holds k and tau at 0 on walls by itself. */
static void read_scalar_list(wh_nek *n, const wh_nek_scalar *s, const wh_mesh *mesh,
                             const wh_nek_parts *list) {
  for (int i = 0; i < list->count; i++) {
    const char *name = list->part[i].name;
    const double id = id_of(n, false, i);
    const kind *k = kind_named(n, scalar_kinds, name),
               *of_velocity = has_id(mesh, id) || mesh != n->im->mesh ? NULL : telling_kind(n, i);
    if (s->is_closure && has_type(k, "expression_dirichlet") && is_wall_in_list(n, i)) continue;
    if (of_velocity)
      add_by_letters(n, s->json, of_velocity, k, name);
    else
      add(n, s->json, k, name, has_id(mesh, id) ? wh_new_number(id) : unknown_zone(n, mesh, list, i));
  }
}

/* The name or else the label of the patch's zone, if that picks only faces with its code; or NULL. */
static const char *pick_of(wh_nek *n, const wh_nek_block *b, const wh_nek_patch *patch) {
  const char *const ids[] = {wh_letters_of(patch->zone), wh_import_text(n->im, "%d", patch->zone->label)};
  for (int i = !*ids[0]; i < 2; i++) {
    bool fits = true;
    for (const wh_nek_patch *p = b->patch; p < b->patch + b->count; p++)
      fits &= !wh_zone_is(p->zone, ids[i]) || strcmp(p->code, patch->code) == 0;
    if (fits) return ids[i];
  }
  return NULL;
}

static json_object *part_of_zone(wh_nek *n, const wh_nek_patch *p) {
  return wh_new_gap(
      n->im,
      "a name from mesh.zones for the %lld faces of zone %s that have the code %s for this scalar; they lie from (%g, %g, %g) to (%g, %g, %g)",
      (long long)p->faces, wh_describe_zones(p->zone, 1).text, p->code, p->low[0], p->low[1], p->low[2],
      p->high[0], p->high[1], p->high[2]);
}

static void read_scalar_letters(wh_nek *n, const wh_nek_scalar *s, const wh_nek_block *b) {
  for (const wh_nek_patch *p = b->patch; p < b->patch + b->count; p++) {
    const kind *k = kind_of_letters(n, scalar_kinds, p->code);
    if (!*p->code || (s->is_closure && has_type(kind_of_zone(n, p->zone), "no_slip"))) continue;
    const char *pick = pick_of(n, b, p);
    bool is_new = true;
    for (const wh_nek_patch *earlier = b->patch; pick && earlier < p; earlier++)
      is_new &= !wh_zone_is(earlier->zone, pick);
    if (!is_new) continue;
    add(n, s->json, k, p->code,
        !pick                           ? part_of_zone(n, p)
        : isdigit((unsigned char)*pick) ? wh_new_number(p->zone->label)
                                        : json_object_new_string(pick));
  }
}

static bool contradicts_letters(wh_nek *n, const wh_nek_parts *list, const wh_nek_block *b) {
  for (const kind *k = scalar_kinds + 1; k->names; k++) {
    bool is_in_mesh = false;
    for (int i = 0; i < b->count; i++) is_in_mesh |= kind_of_letters(n, scalar_kinds, b->patch[i].code) == k;
    if (is_in_mesh != is_listed(n, list, scalar_kinds, k)) return true;
  }
  return false;
}

/* User code gives a fluid its ids by the velocity's letters, and a mesh with solids by the temperature's. */
void wh_nek_read_scalar_zones(wh_nek *n, const wh_nek_scalar *s) {
  wh_nek_parts list;
  wh_nek_split(n, wh_nek_take(n, s->sections, "boundaryTypeMap"), ",", &list);
  const bool needs_block = wh_member(s->json, "solids") || (!list.entry && !wh_flag(s->json, "freeze"));
  const wh_nek_block b = needs_block ? wh_nek_read_block(n, s) : (wh_nek_block){.mesh = n->im->mesh};
  if (list.entry && (b.count == 0 || has_id(b.mesh, id_of(n, false, 0)))) {
    read_scalar_list(n, s, b.mesh, &list);
  } else if (b.count > 0) {
    read_scalar_letters(n, s, &b);
    if (list.entry && contradicts_letters(n, &list, &b))
      wh_nek_gap(n, list.entry,
                 "the conditions follow the mesh's letters, which differ from this list; check them");
  } else if (needs_block && (!b.mesh || b.mesh->zone_count > 0)) {
    wh_put(
        s->json, "boundary_conditions",
        wh_new_gap(
            n->im,
            "a list of the conditions that user code sets, since neither the .par nor the mesh has any; [] %s",
            s->is_closure ? "takes those of fluid.rans" : "insulates all zones"));
  }
  wh_mesh_destroy(b.whole);
}
