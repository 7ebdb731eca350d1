/* What those who read a part of a checked case share. All calls are local. */
#ifndef WH_CONFIG_READER_H
#define WH_CONFIG_READER_H

#include "config/keys.h"
#include "device/pool.h"

typedef enum { WH_FOR_START, WH_FOR_BOUNDARY, WH_FOR_SOURCE, WH_CALLBACK_USES } wh_callback_use;

typedef struct wh_noted_formula {
  const wh_formula *formula;
  const char *key;
  const struct wh_noted_formula *earlier;
} wh_noted_formula;

typedef struct {
  whorl_context *ctx;
  wh_pool *pool; /* lives as long as the case */
  const char *path;
  const wh_checked_case *checked;
  json_object *point_zones; /* by name */
  bool is_plane;            /* the case asks for a 2D or axisymmetric flow */
  const char
      *needs[WH_CALLBACK_USES]; /* what to say if the program gives no such callback; NULL if it need not */
  const char *key;              /* of the entry that is being read, or NULL */
  const wh_noted_formula *along_z; /* the last formula of an entry that uses z or noise */
  const char *sees_flow;           /* the first entry with a formula that depends on the flow, or NULL */
} wh_reader;

/* One object of the case, which belongs to the fluid or to a scalar. */
typedef struct {
  wh_reader *reader;
  json_object *json;
  const char *key;       /* its path, for messages */
  int components, order; /* of that field */
  const char *field;     /* its name, if it is a scalar that is being read */
  int32_t scalar_count;
  const char *const *scalar; /* the names of those read so far */
} wh_entry;

#define WH_READER_FAULT(reader, ...) wh_fail((reader)->ctx, WHORL_ERR_INPUT, __VA_ARGS__)

/* The format goes on from the entry's path, as ".name: ..." or ": ...". */
#define WH_ENTRY_FAULT(entry, format, ...)                                                                   \
  WH_READER_FAULT((entry)->reader, "%s" format, (entry)->key, __VA_ARGS__)

/* These give what lives as long as the case. On failure they return NULL, and leave the pool's status. */
WH_PRINTF(2) const char *wh_reader_text(wh_reader *reader, const char *format, ...);
const wh_formula *wh_reader_formula(wh_reader *reader, const char *text);
/* One of Whorl's making, in which no constant of the case hides a field. */
const wh_formula *wh_reader_own_formula(wh_reader *reader, const char *text);

/* Local. Notes a text that may be a formula of fields too, if it uses z or noise. */
whorl_status wh_reader_note(wh_reader *reader, const char *text);

/* The file of this name beside the case file, or else in the working folder. May set the pool's status. */
const char *wh_reader_input_path(wh_reader *reader, const char *name);

/* A formula for each component, from a member of `object` that is one formula or a list of them. */
whorl_status wh_read_formulas(const wh_entry *entry, json_object *object, const char *member,
                              const wh_formula **formula);

/* The kind that the entry's type names. One that is not in the list, or that Whorl lacks, is an error. */
whorl_status wh_entry_kind(const wh_key *const *kinds, const wh_entry *entry, const wh_key **kind);

/* Notes that the entry has a type that only a callback can serve. */
whorl_status wh_need_callback(const wh_entry *entry, wh_callback_use use);

/* Checks case.point_zones, and lists them. */
whorl_status wh_read_point_zones(wh_reader *reader);

enum { WH_MAX_ZONE_TEXT = 60000 }; /* it leaves room for the rest of a formula */

/* The text of a formula that is 1 in the zone of this name, and 0 elsewhere. */
whorl_status wh_point_zone(wh_reader *reader, const char *key, const char *name, const char **text);

#endif
