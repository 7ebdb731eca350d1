/* Keys, as a tree of tables, and the check of a file against it. */
#ifndef WH_CONFIG_KEYS_H
#define WH_CONFIG_KEYS_H

#include "base/formula.h"
#include "config/json_text.h"

typedef enum {
  WH_ANYTHING,
  WH_FLAG,
  WH_INTEGER,
  WH_NUMBER,
  WH_POSITIVE,
  WH_TEXT,
  WH_FORMULA,
  WH_ZONE, /* a label or a name */
  WH_ZONE_PAIR,
  WH_OBJECT
} wh_key_type;

typedef enum {
  WH_DEFINES,      /* with another value, it is another case */
  WH_STEERS,       /* it and all below it may change while the case stays the same */
  WH_IGNORED,      /* accepted, and of no effect here */
  WH_LACKED,       /* a feature of Neko: an error, unless it is off or has its preset value */
  WH_LACKED_OUTPUT /* the same, but a warning */
} wh_key_role;

enum { WH_LIST = -1, WH_LONGEST_LIST = 1024 };

/* A table of keys ends with one that has no name. */
typedef struct wh_key {
  const char *name;
  wh_key_type type;
  int length; /* 0 for a single value; else of the array, or WH_LIST for any */
  wh_key_role role;
  bool required;
  const char *preset;  /* the default, as JSON */
  bool stays_unset;    /* the checked case lacks it unless it is given, so its reader can tell */
  double least, most;  /* of a number, if they differ */
  int longest;         /* of a list; 0 stands for WH_LONGEST_LIST */
  bool sees_flow;      /* a formula may have inputs; a number may be such a formula, and then stays a text */
  bool may_lack_last;  /* of an array */
  const char *choices; /* of a text, with ", " between them */
  const struct wh_key *keys; /* of an object */
  const char *rule;          /* of an object: the schema's "oneOf", for what its reader checks between keys */
  /* Of an object: what its "type" can be, each with a role and further keys. NULL ends the list. */
  const struct wh_key *const *kinds;
  /* Of a list of names: adds them to the checked case, for the keys that follow. */
  whorl_status (*define)(void *user, json_object *list);
} wh_key;

/* The kind that an entry names, or NULL. A type whose first member is its key is found through this. */
const wh_key *wh_find_kind(const wh_key *const *kinds, const char *name);
const wh_key *wh_find_key(const wh_key *table, const char *name); /* or NULL */

/* The JSON Schema of a table, for the caller to free(); NULL if there is no memory. */
char *wh_schema_of(const wh_key *table);

static inline int wh_longest_list(const wh_key *key) { return key->longest ? key->longest : WH_LONGEST_LIST; }

/* A case that fits the tables. */
typedef struct {
  /* The object "case". Defaults are filled in and constants replaced. What is unknown, ignored or lacked is
   * left out, and leaves null in an array. */
  json_object *root;
  json_object *identity; /* path and value of each defining key that differs from its default */
  json_object *named;    /* the constants, numbers and arrays alike */
  wh_constant constant[3 * WH_LONGEST_LIST]; /* the numbers among those, then the tables and definitions */
  int constant_count;
  void *user; /* set before the check, for `define`, which is not called without it */
} wh_checked_case;

/* Warnings begin with `path`, errors with the key. Free `checked` whether or not this fails. */
whorl_status wh_check_keys(whorl_context *ctx, const wh_key *table, const char *path, json_object *file,
                           wh_checked_case *checked);
void wh_checked_case_free(wh_checked_case *checked);

#endif
