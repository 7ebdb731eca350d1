/* A first pass turns the lenient forms into ones that json-c reads, and keeps every line where it was. */
#include "config/json_text.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_DEPTH = 32, MAX_TOKEN = 400, MAX_CONTAINERS = 1 << 16 };

#define SEPARATORS ",]} \t\r\n"

typedef struct {
  whorl_context *ctx;
  const char *text, *next;
  bool comments; /* are allowed */
  FILE *out;
  const char *string; /* the last one passed */
  int string_length, depth, containers, values;
  json_object *keys[MAX_DEPTH + 1]; /* those met so far in each open object; NULL for an array */
} rewriter;

static int line_of(const char *text, const char *at) {
  int line = 1;
  for (; text < at; text++) line += *text == '\n' || (*text == '\r' && text[1] != '\n');
  return line;
}

#define FAULT(r, format, ...)                                                                                \
  wh_fail((r)->ctx, WHORL_ERR_INPUT, "line %d: " format, line_of((r)->text, (r)->next), __VA_ARGS__)

static whorl_status copy_string(rewriter *r) {
  const char *end = r->next + 1;
  for (; *end != '"'; end++) {
    if (strncmp(end, "\\u0000", 6) == 0) return FAULT(r, "a string may not hold %.6s", end);
    end += *end == '\\';
    if (!*end || *end == '\n') return FAULT(r, "a string lacks its closing %c", '"');
  }
  r->string = r->next;
  r->string_length = (int)(end + 1 - r->next);
  fwrite(r->string, 1, r->string_length, r->out);
  r->next = end + 1;
  return WHORL_OK;
}

static whorl_status copy_number(rewriter *r) {
  const int length = (int)strspn(r->next, "0123456789.eEdD+-");
  char token[MAX_TOKEN], *end;
  snprintf(token, sizeof token, "%.*s", length, r->next);
  char *fortran_exponent = strpbrk(token, "dD");
  if (fortran_exponent) *fortran_exponent = 'e';
  const double value = strtod(token, &end);
  if (end != token + length || !isfinite(value))
    return FAULT(r, "%.*s is not a finite number", (int)fmin(80, strcspn(r->next, SEPARATORS)), r->next);
  fprintf(r->out, "%.17g", value);
  r->next += length;
  return WHORL_OK;
}

static whorl_status skip_comment(rewriter *r) {
  if (!r->comments) return FAULT(r, "unexpected %c", *r->next);
  const bool block = strncmp(r->next, "/*", 2) == 0;
  const char *end = block ? strstr(r->next + 2, "*/") : r->next + strcspn(r->next, "\r\n");
  if (!end) return FAULT(r, "a comment lacks its closing %s", "*/");
  for (end += block ? 2 : 0; r->next < end; r->next++) fputc(*r->next == '\n' ? '\n' : ' ', r->out);
  return WHORL_OK;
}

/* Parsers differ on which of two equal keys holds, so neither may. Escapes are resolved first. */
static whorl_status note_key(rewriter *r) {
  json_object *keys = r->keys[r->depth];
  if (!r->string || !keys) return WHORL_OK;
  char written[MAX_TOKEN];
  snprintf(written, sizeof written, "%.*s", r->string_length, r->string);
  r->string = NULL;
  json_object *string = json_tokener_parse(written);
  const char *key = json_object_get_string(string);
  const bool twice = key && json_object_object_get_ex(keys, key, NULL);
  if (key && !twice) json_object_object_add(keys, key, NULL);
  json_object_put(string);
  return twice ? FAULT(r, "%s is given twice", written) : WHORL_OK;
}

/* What json-c builds takes a hundred times the room of its text, so the limits come first. */
static whorl_status open_container(rewriter *r) {
  if (r->depth == MAX_DEPTH) return FAULT(r, "nested more than %d deep", MAX_DEPTH);
  if (++r->containers > MAX_CONTAINERS)
    return FAULT(r, "a case may have %d objects and arrays at most", MAX_CONTAINERS);
  r->keys[++r->depth] = *r->next == '{' ? json_object_new_object() : NULL;
  return WHORL_OK;
}

static whorl_status copy_token(rewriter *r) {
  const char symbol = *r->next;
  if (symbol == '"') return copy_string(r);
  if (strchr("0123456789.+-", symbol)) return copy_number(r);
  if (strchr("/#!", symbol)) return skip_comment(r);
  if (symbol == '\'') return FAULT(r, "a string takes double quotes, not %c", symbol);
  if (symbol & 0x80)
    return FAULT(r, "quotes, signs and blanks must be ASCII, unlike the first in: %.*s",
                 (int)fmin(40, strcspn(r->next, SEPARATORS)), r->next);
  if (symbol == ',' && ++r->values > WH_MAX_CASE_VALUES)
    return FAULT(r, "a case may have %d values at most", WH_MAX_CASE_VALUES);
  if (symbol == ':') WH_CHECK(note_key(r));
  if (strchr("{[", symbol)) WH_CHECK(open_container(r));
  if (strchr("}]", symbol) && r->depth > 0) json_object_put(r->keys[r->depth--]);
  fputc(*r->next++, r->out);
  return WHORL_OK;
}

static whorl_status parse_plain(whorl_context *ctx, const char *text, size_t length, json_object **out) {
  json_tokener *tokener = json_tokener_new_ex(MAX_DEPTH + 1);
  if (!tokener) return wh_fail(ctx, WHORL_ERR_MEMORY, "out of memory for JSON");
  json_tokener_set_flags(tokener, JSON_TOKENER_VALIDATE_UTF8);
  *out = json_tokener_parse_ex(tokener, text, (int)length + 1);
  const enum json_tokener_error error = json_tokener_get_error(tokener);
  const size_t parsed = json_tokener_get_parse_end(tokener);
  json_tokener_free(tokener);
  if (error == json_tokener_success && parsed >= length) return WHORL_OK;
  json_object_put(*out);
  *out = NULL;
  const char *cause = error ? json_tokener_error_desc(error) : "more follows the closing brace";
  return wh_fail(ctx, WHORL_ERR_INPUT, "line %d: bad JSON: %s", line_of(text, text + parsed), cause);
}

static whorl_status parse(whorl_context *ctx, const char *text, size_t length, bool comments,
                          json_object **out) {
  static const char byte_order_mark[] = "\xEF\xBB\xBF";
  char *plain = NULL;
  size_t plain_length = 0;
  rewriter r = {ctx, text, text, comments, .out = open_memstream(&plain, &plain_length)};
  *out = NULL;
  if (!r.out) return wh_fail(ctx, WHORL_ERR_MEMORY, "out of memory for JSON");
  if (strncmp(text, byte_order_mark, strlen(byte_order_mark)) == 0) r.next += strlen(byte_order_mark);
  whorl_status st = WHORL_OK;
  if (strlen(text) < length) st = FAULT(&r, "this is not %s text: it holds zero bytes", "UTF-8");
  while (st == WHORL_OK && *r.next) st = copy_token(&r);
  while (r.depth > 0) json_object_put(r.keys[r.depth--]);
  if (fclose(r.out) != 0) st = wh_fail(ctx, WHORL_ERR_MEMORY, "out of memory for JSON");
  if (st == WHORL_OK) st = parse_plain(ctx, plain, plain_length, out);
  free(plain);
  return st;
}

whorl_status wh_json_parse(whorl_context *ctx, const char *text, size_t length, json_object **out) {
  return parse(ctx, text, length, true, out);
}

/* Finds the member or item `name` of `parent`, and replaces it with *child if `replace` is set. A missing one
 * becomes an object. Returns NULL, or why it cannot. */
static const char *enter(json_object *parent, const char *name, bool replace, json_object **child) {
  const bool in_array = json_object_is_type(parent, json_type_array);
  if (!in_array && !json_object_is_type(parent, json_type_object)) return "follows a plain value";
  char *end;
  const long index = strtol(name, &end, 10);
  if (in_array && (*end || index < 0 || index > wh_length(parent))) return "is no index of the array";
  if (!replace) {
    *child = in_array ? wh_item(parent, (int)index) : wh_member(parent, name);
    if (*child) return NULL;
    *child = json_object_new_object();
  }
  const int failed = in_array ? json_object_array_put_idx(parent, index, *child)
                              : json_object_object_add(parent, name, *child);
  return failed ? "does not fit in memory" : NULL;
}

whorl_status wh_json_set(whorl_context *ctx, json_object *root, const char *setting) {
  char path[MAX_TOKEN], *rest;
  const char *equals = strchr(setting, '=');
  snprintf(path, sizeof path, "%.*s", equals ? (int)(equals - setting) : 0, setting);
  const char *name = strtok_r(path, ".[]", &rest);
  if (!equals || !name)
    return wh_fail(ctx, WHORL_ERR_INPUT, "setting \"%s\": the form is key=value", setting);
  json_object *value, *parent = root;
  const whorl_status st = parse(ctx, equals + 1, strlen(equals + 1), false, &value);
  if (st == WHORL_ERR_MEMORY || (st != WHORL_OK && strspn(equals + 1, "[{")))
    return wh_fail(ctx, st, "setting \"%.200s\": %s", setting, whorl_last_error(ctx));
  if (st != WHORL_OK) value = json_object_new_string(equals + 1);
  while (name) {
    const char *next = strtok_r(NULL, ".[]", &rest);
    json_object *child = value;
    const char *fault = enter(parent, name, !next, &child);
    if (fault) {
      json_object_put(value);
      return wh_fail(ctx, WHORL_ERR_INPUT, "setting \"%.200s\": \"%s\" %s", setting, name, fault);
    }
    parent = child;
    name = next;
  }
  return WHORL_OK;
}

bool wh_text_is(json_object *object, const char *key, const char *text) {
  const char *found = wh_text(object, key);
  return found && strcmp(found, text) == 0;
}

char *wh_json_text(json_object *value) {
  const char *text = json_object_to_json_string_ext(value, JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED |
                                                               JSON_C_TO_STRING_NOSLASHESCAPE);
  return text ? strdup(text) : NULL;
}
