#include "config/reader.h"

#include "base/c_locale.h"
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

const char *wh_reader_text(wh_reader *reader, const char *format, ...) {
  locale_t previous = wh_enter_c_locale();
  va_list arguments;
  va_start(arguments, format);
  const size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
  va_end(arguments);
  char *text = wh_pool_host(reader->pool, size, 1, "text of the case");
  va_start(arguments, format);
  if (text) vsnprintf(text, size, format, arguments);
  va_end(arguments);
  wh_leave_c_locale(previous);
  return text;
}

static bool is_fixed_input(const char *name) {
  return wh_normal_axis(name) >= 0 || strcmp(name, "wall_distance") == 0;
}

static bool is_to_note(const wh_reader *reader, const wh_formula *formula) {
  return formula && reader->key && (wh_formula_names_axis(formula, 2) || wh_formula_uses_noise(formula));
}

/* Moves it into the pool. */
static const wh_formula *keep(wh_reader *reader, wh_formula *formula) {
  void *kept = formula ? wh_pool_host(reader->pool, wh_formula_bytes(formula), 1, "formula") : NULL;
  if (kept) memcpy(kept, formula, wh_formula_bytes(formula));
  wh_formula_destroy(formula);
  for (int n = 0; n < wh_formula_inputs(kept) && !reader->sees_flow; n++)
    if (!is_fixed_input(wh_formula_input(kept, n))) reader->sees_flow = reader->key;
  wh_noted_formula *noted =
      is_to_note(reader, kept) ? wh_pool_host(reader->pool, 1, sizeof *noted, "formula") : NULL;
  if (!noted) return kept;
  *noted = (wh_noted_formula){kept, reader->key, reader->along_z};
  reader->along_z = noted;
  return kept;
}

static const wh_formula *compile(wh_reader *reader, const char *text, int constants) {
  wh_formula *formula = NULL;
  if (reader->pool->status == WHORL_OK)
    reader->pool->status = wh_formula_compile_named(reader->ctx, text, reader->checked->constant, constants,
                                                    wh_any_field(), reader->key ? reader->key : "", &formula);
  return keep(reader, formula);
}

const wh_formula *wh_reader_formula(wh_reader *reader, const char *text) {
  return compile(reader, text, reader->checked->constant_count);
}

const wh_formula *wh_reader_own_formula(wh_reader *reader, const char *text) {
  return compile(reader, text, 0);
}

whorl_status wh_reader_note(wh_reader *reader, const char *text) {
  wh_formula *formula;
  const whorl_status st = wh_formula_compile_with(reader->ctx, text, reader->checked->constant,
                                                  reader->checked->constant_count, wh_any_field(), &formula);
  keep(reader, formula);
  return st == WHORL_ERR_MEMORY ? st : reader->pool->status;
}

const char *wh_reader_input_path(wh_reader *reader, const char *name) {
  const char *slash = strrchr(reader->path, '/');
  const int folder = slash && name[0] != '/' ? (int)(slash + 1 - reader->path) : 0;
  const char *beside = wh_reader_text(reader, "%.*s%s", folder, reader->path, name);
  return beside && *name && access(beside, F_OK) == 0 ? beside : name;
}

whorl_status wh_read_formulas(const wh_entry *entry, json_object *object, const char *member,
                              const wh_formula **formula) {
  for (int c = 0; c < entry->components; c++)
    formula[c] = wh_reader_formula(entry->reader, wh_text_at(object, member, c));
  return entry->reader->pool->status;
}

whorl_status wh_need_callback(const wh_entry *entry, wh_callback_use use) {
  static const char *const names[] = {"start", "boundary", "source"};
  wh_reader *reader = entry->reader;
  if (!reader->needs[use])
    reader->needs[use] = wh_reader_text(
        reader,
        "%s.type: Whorl does not support \"%s\" here, unless a program runs the case and gives the %s callback",
        entry->key, wh_text(entry->json, "type"), names[use]);
  return reader->pool->status;
}

whorl_status wh_entry_kind(const wh_key *const *kinds, const wh_entry *entry, const wh_key **kind) {
  const char *name = wh_text(entry->json, "type");
  *kind = wh_find_kind(kinds, name);
  if (*kind && (*kind)->role < WH_IGNORED) return WHORL_OK;
  return WH_ENTRY_FAULT(entry, ".type: unknown type \"%.80s\"", name ? name : "");
}
