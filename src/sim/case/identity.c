#include "sim/case/identity.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define TERMS ".source_terms["
#define OIFS "case.numerics.oifs"

enum { ROOM = 320 }; /* for a path */

/* A key as "case.fluid.source_terms[", 2, "].value". */
typedef struct {
  const char *list, *rest;
  int list_length, index;
} term_key;

static bool split_key(const char *key, term_key *term) {
  const char *terms = strstr(key, TERMS);
  if (!terms) return false;
  char *rest;
  const long index = strtol(terms + strlen(TERMS), &rest, 10);
  *term = (term_key){key, rest, (int)(terms - key + strlen(TERMS)), (int)index};
  return index >= 0 && index < 1 << 16;
}

static bool is_filter(const char *type) {
  return strcmp(type, "\"hpfrt\"") == 0 || strcmp(type, "\"explicit_filter\"") == 0;
}

/* The place of the list's one filter, or one beyond all. */
static int place_of_filter(json_object *identity, const term_key *of) {
  json_object_object_foreach (identity, key, value) {
    term_key term;
    if (value && strncmp(key, of->list, of->list_length) == 0 && split_key(key, &term) &&
        strcmp(term.rest, "].type") == 0 && is_filter(json_object_get_string(value)))
      return term.index;
  }
  return 1 << 17;
}

/* Whether `b` agrees on a key of `a`. The other source terms may have moved, as a filter came or went. */
static bool agrees_for_resume(json_object *a, json_object *b, const char *key, json_object *value) {
  if (strcmp(key, OIFS) == 0 || strcmp(key, "case.numerics.time_order") == 0) return true;
  term_key term;
  if (!split_key(key, &term)) return json_object_equal(value, wh_member(b, key));
  const int filter = place_of_filter(a, &term), among_others = term.index - (term.index > filter);
  if (term.index == filter) return true;
  char moved[ROOM];
  snprintf(moved, sizeof moved, "%.*s%d%s", term.list_length, key,
           among_others + (among_others >= place_of_filter(b, &term)), term.rest);
  return json_object_equal(value, wh_member(b, moved));
}

static const char *unmatched_key(json_object *a, json_object *b, bool for_resume) {
  json_object_object_foreach (a, key, value) {
    if (!(for_resume ? agrees_for_resume(a, b, key, value) : json_object_equal(value, wh_member(b, key))))
      return key;
  }
  return NULL;
}

const char *wh_identity_difference(json_object *a, json_object *b, bool for_resume) {
  const char *key = unmatched_key(a, b, for_resume);
  return key ? key : unmatched_key(b, a, for_resume);
}

bool wh_identity_has_substeps(json_object *identity) { return wh_member(identity, OIFS); }
