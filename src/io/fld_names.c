#include "io/fld_names.h"

#include "io/input_file.h"
#include <json.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *const usual[] = {"u", "v", "w", "p"};

int32_t wh_fld_counter(const char *path, int *stem) {
  const char *dot = strrchr(path, '.');
  const size_t digits = dot && dot[1] == 'f' ? strspn(dot + 2, "0123456789") : 0;
  if (digits < 5 || digits > 9 || dot[2 + digits]) return -1;
  *stem = (int)(dot - path);
  return (int32_t)strtol(dot + 2, NULL, 10);
}

static json_object *member(json_object *entry, const char *key) { return json_object_object_get(entry, key); }

static size_t length_of(json_object *list) {
  return json_object_is_type(list, json_type_array) ? json_object_array_length(list) : 0;
}

static json_object *read_list(const char *path) {
  return wh_input_file_fault(path) ? NULL : json_object_from_file(path);
}

/* The number of entries that begin no later than this file. */
static size_t entries_up_to(json_object *list, int32_t counter) {
  size_t count = 0;
  while (count < length_of(list) &&
         json_object_get_int(member(json_object_array_get_idx(list, count), "first")) <= counter)
    count++;
  return count;
}

static const char *name_of_slot(const wh_fld *f, int slot) {
  return f->slot_name[slot] ? f->slot_name[slot] : usual[slot];
}

static bool is_usual(const wh_fld *f) {
  for (int slot = 0; slot < 4; slot++)
    if (strcmp(name_of_slot(f, slot), usual[slot]) != 0) return false;
  return f->further_count == 0 && !f->is_mean && !f->axes;
}

static json_object *describe_solids(wh_mesh_note mesh) {
  json_object *runs = json_object_new_array();
  for (int64_t e = 0; e < mesh.elements; e++) {
    if (!mesh.is_solid[e]) continue;
    json_object *run = json_object_new_array();
    json_object_array_add(run, json_object_new_int64(e + 1));
    while (e + 1 < mesh.elements && mesh.is_solid[e + 1]) e++;
    json_object_array_add(run, json_object_new_int64(e + 1));
    json_object_array_add(runs, run);
  }
  return runs;
}

static json_object *describe(const wh_fld *f, wh_mesh_note mesh, int32_t first) {
  json_object *entry = json_object_new_object(), *further = json_object_new_array();
  json_object_object_add(entry, "first", json_object_new_int(first));
  if (f->has_velocity) {
    json_object *velocity = json_object_new_array();
    for (int c = 0; c < 3; c++) json_object_array_add(velocity, json_object_new_string(name_of_slot(f, c)));
    json_object_object_add(entry, "velocity", velocity);
  }
  if (f->has_pressure) json_object_object_add(entry, "pressure", json_object_new_string(name_of_slot(f, 3)));
  for (int n = 0; n < f->further_count; n++)
    json_object_array_add(further, json_object_new_string(f->further[n].name ? f->further[n].name : ""));
  json_object_object_add(entry, "scalars", further);
  if (f->derived) json_object_object_add(entry, "derived", json_object_new_int(f->derived));
  if (f->is_mean) json_object_object_add(entry, "averaged", json_object_new_boolean(true));
  if (f->is_cumulative) json_object_object_add(entry, "cumulative", json_object_new_boolean(true));
  if (f->scalar) json_object_object_add(entry, "s", json_object_new_string(f->scalar));
  if (f->axes) json_object_object_add(entry, "axes", json_object_new_string(f->axes));
  if (mesh.is_axisymmetric) json_object_object_add(entry, "axisymmetric", json_object_new_boolean(true));
  if (mesh.is_solid) json_object_object_add(entry, "solids", describe_solids(mesh));
  return entry;
}

static void print_list(FILE *stream, const void *contents) {
  json_object *list = (json_object *)contents;
  for (size_t n = 0; n < length_of(list); n++)
    fprintf(stream, "%s%s", n ? ",\n " : "[",
            json_object_to_json_string_ext(json_object_array_get_idx(list, n),
                                           JSON_C_TO_STRING_SPACED | JSON_C_TO_STRING_NOSLASHESCAPE));
  fputs("]\n", stream);
}

/* A resumed run may have gone back to before the last entries. */
whorl_status wh_fld_note_names(whorl_context *ctx, const wh_fld *fields, wh_mesh_note mesh,
                               wh_series_file which) {
  wh_whole_file file;
  wh_whole_file_name(ctx, &file, "%s/%s0" WH_NAMES_ENDING, which.folder, which.name);
  json_object *old = read_list(file.path), *list = json_object_new_array();
  const size_t kept = entries_up_to(old, which.counter - 1);
  for (size_t n = 0; n < kept; n++)
    json_object_array_add(list, json_object_get(json_object_array_get_idx(old, n)));
  json_object *last = kept ? json_object_array_get_idx(old, kept - 1) : NULL;
  json_object *as_last = describe(fields, mesh, json_object_get_int(member(last, "first")));
  if (!json_object_equal(last, as_last)) json_object_array_add(list, describe(fields, mesh, which.counter));
  const bool is_settled =
      old ? json_object_equal(old, list) : is_usual(fields) && !mesh.is_axisymmetric && !mesh.is_solid;
  const whorl_status st = is_settled ? WHORL_OK : wh_whole_file_write(&file, print_list, list);
  json_object_put(as_last);
  json_object_put(list);
  json_object_put(old);
  return st;
}

/* Leaves the velocity's three names, the pressure's and those of `further` fields on their slots. Neko's 2D
 * files end with the third component. */
static bool hand_out(wh_snapshot *s, const char *const *name, int further) {
  double *const *values = s->values[0];
  const bool ends_with_w = s->is_flat && values[0] && s->scalars == further + 1;
  if (s->scalars != further && !ends_with_w) return false;
  for (int slot = 0, next = 0; slot < WH_SNAPSHOT_FIELDS; slot++) {
    if (!values[slot] || (ends_with_w && slot == 2)) continue;
    const int place = slot < WH_SNAPSHOT_SCALARS ? slot : next < further ? WH_SNAPSHOT_SCALARS + next++ : 2;
    wh_snapshot_name(s, slot, name[place]);
  }
  s->is_named = true;
  return true;
}

static const char *text_at(json_object *list, size_t n) {
  return n < length_of(list) ? json_object_get_string(json_object_array_get_idx(list, n)) : NULL;
}

static bool take_entry(wh_snapshot *s, json_object *entry) {
  const char *name[WH_SNAPSHOT_FIELDS] = {0}, *axes = json_object_get_string(member(entry, "axes"));
  const size_t further = length_of(member(entry, "scalars"));
  if (further > WH_MAX_FURTHER_FIELDS) return false;
  for (int c = 0; c < 3; c++) name[c] = text_at(member(entry, "velocity"), c);
  name[WH_SNAPSHOT_PRESSURE] = json_object_get_string(member(entry, "pressure"));
  for (size_t n = 0; n < further; n++) name[WH_SNAPSHOT_SCALARS + n] = text_at(member(entry, "scalars"), n);
  s->is_mean = json_object_get_boolean(member(entry, "averaged"));
  s->is_cumulative = json_object_get_boolean(member(entry, "cumulative"));
  if (member(entry, "s"))
    snprintf(s->scalar, sizeof s->scalar, "%s", json_object_get_string(member(entry, "s")));
  s->knows_axes = true;
  s->is_axisymmetric = s->is_flat && json_object_get_boolean(member(entry, "axisymmetric"));
  const int derived = json_object_get_int(member(entry, "derived"));
  for (size_t n = 0; n < further; n++) s->is_derived[WH_SNAPSHOT_SCALARS + n] = (int)(further - n) <= derived;
  if (axes && s->is_flat) s->lacked_axis = !strchr(axes, 'x') ? 0 : !strchr(axes, 'y') ? 1 : 2;
  return hand_out(s, name, (int)further);
}

/* Returns false unless they are runs of the file's elements, in order. */
static bool take_solids(wh_snapshot *s, json_object *runs) {
  bool *in_solid = wh_pool_host(&s->pool, s->count, sizeof *in_solid, "solids of a file");
  int64_t last = 0;
  for (size_t n = 0; n < length_of(runs) && in_solid; n++) {
    json_object *run = json_object_array_get_idx(runs, n);
    if (length_of(run) != 2) return false;
    const int64_t from = json_object_get_int64(json_object_array_get_idx(run, 0));
    if (from <= last) return false;
    last = json_object_get_int64(json_object_array_get_idx(run, 1));
    if (last < from || last > s->elements) return false;
    for (int64_t e = from - 1; e < last; e++)
      if (e >= s->first && e < s->first + s->count) in_solid[e - s->first] = true;
  }
  s->knows_solids = json_object_is_type(runs, json_type_array);
  s->in_solid = s->knows_solids ? in_solid : NULL;
  return s->knows_solids;
}

#define FLUID "u", "v", "w", "p", "pp", "uu", "vv", "ww", "uv", "uw", "vw"
#define SLOPES(a, b) a "_d" b "_dx", a "_d" b "_dy", a "_d" b "_dz"

/* In the order of the slots. The basic sets are the first 11 and the first 5. */
/* clang-format off */
static const char *const of_fluid[] = {
    FLUID, "uuu", "vvv", "www", "uuv", "uuw", "uvv", "uvw", "vvw", "uww", "vww", "uuuu", "vvvv", "wwww", "ppp",
    "pppp", "pu", "pv", "pw", SLOPES("p", "u"), SLOPES("p", "v"), SLOPES("p", "w"),
    "e_uu", "e_vv", "e_ww", "e_uv", "e_uw", "e_vw"};
static const char *const of_scalar[] = {
    "us", "vs", "ws", "s", "ss", "sss", "ssss", "uss", "vss", "wss", "uus", "vvs", "wws", "uvs", "uws", "vws", "ps",
    SLOPES("p", "s"), SLOPES("u", "s"), SLOPES("v", "s"), SLOPES("w", "s"),
    SLOPES("s", "u"), SLOPES("s", "v"), SLOPES("s", "w"), "e_ss", "e_us", "e_vs", "e_ws"};
static const char *const of_both[] = {FLUID, "s", "us", "vs", "ws", "ss"};
/* clang-format on */

static void guess_statistics(wh_snapshot *s) {
  static const struct {
    const char *word, *const *name;
    int count;
  } layouts[] = {{"scalar_stats", of_scalar, 5}, {"scalar_stats", of_scalar, 42}, {"statistics", of_both, 11},
                 {"statistics", of_both, 16},    {"stats", of_fluid, 11},         {"stats", of_fluid, 44}};
  const char *slash = strrchr(s->path, '/'), *file = slash ? slash + 1 : s->path;
  if (!s->values[0][0] || !s->values[0][WH_SNAPSHOT_PRESSURE]) return;
  s->is_mean = strstr(file, "_stats");
  for (size_t n = 0; n < sizeof layouts / sizeof *layouts && !s->is_named && !strstr(file, "user_"); n++)
    if (strstr(file, layouts[n].word))
      s->is_mean |= hand_out(s, layouts[n].name, layouts[n].count - WH_SNAPSHOT_SCALARS);
}

whorl_status wh_fld_find_names(wh_snapshot *s) {
  int stem = 0;
  const int32_t counter = wh_fld_counter(s->path, &stem);
  char path[PATH_MAX];
  snprintf(path, sizeof path, "%.*s" WH_NAMES_ENDING, stem, s->path);
  const bool exists = counter >= 0 && access(path, F_OK) == 0;
  json_object *list = exists ? read_list(path) : NULL;
  const size_t entries = entries_up_to(list, counter);
  const bool is_list = length_of(list) > 0;
  json_object *entry = entries ? json_object_array_get_idx(list, entries - 1) : NULL;
  const bool fits = entries ? take_entry(s, entry) : !exists || is_list;
  const bool solids_fit = !fits || !member(entry, "solids") || take_solids(s, member(entry, "solids"));
  if (!entries) guess_statistics(s);
  json_object_put(list);
  if (!solids_fit)
    return wh_fail(
        s->pool.ctx, WHORL_ERR_INPUT,
        "%s: entry %zu: solids: must list [first, last] in order, among the %lld elements of %s; correct or remove it",
        path, entries, (long long)s->elements, s->path);
  if (fits) return s->pool.status;
  if (!is_list)
    return wh_fail(s->pool.ctx, WHORL_ERR_INPUT, "%s: is not a JSON list of names; correct or remove it",
                   path);
  return wh_fail(s->pool.ctx, WHORL_ERR_INPUT,
                 "%s: entry %zu does not name the %d scalars of %s; correct or remove it", path, entries,
                 s->scalars, s->path);
}
