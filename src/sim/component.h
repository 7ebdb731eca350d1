/* The entries of case.simulation_components. Each type has a file in components/, with its keys, and a line
 * in components/list.c. docs/results.md describes them. */
#ifndef WH_SIM_COMPONENT_H
#define WH_SIM_COMPONENT_H

#include "archive/archive.h"
#include "sim/fields.h"
#include "sim/output/folder.h"
#include <whorl/simulation.h>

typedef struct {
  wh_schedule schedule;
  bool with_fields; /* is due when they are written, whatever the schedule */
  bool is_for_mean; /* one by steps is then due in every step that follows the case's inputs */
  double delay;     /* a schedule by time counts from this long after the start of the run */
} wh_trigger;

typedef struct wh_component {
  const struct wh_component_type *type;
  whorl_context *ctx;
  wh_case *c;
  const wh_mesh *mesh;
  json_object *entry; /* as checked, with its defaults */
  int index;          /* in the case's list */
  const char *file;   /* the name that it claimed */
  wh_trigger compute, output;
  double seconds; /* that its steps have taken in this job */
  void *state;    /* type->size bytes, zeroed at first */
  /* From `create` on. */
  const wh_folder *folder;
  wh_flow *flow;
  wh_fields *fields;
  wh_pool pool;
  wh_pool shaped; /* for what holds for one shape of a mesh that moves, */
  int64_t shape;  /* and which that is */
} wh_component;

/* What the component's schedules say at this step. */
typedef struct {
  bool compute, output;
} wh_due;

/* Any function may be NULL. They are called in this order. The caller makes the ranks agree on each status,
 * and puts the component's place before a message of `read` or `create`. */
typedef struct wh_component_type {
  wh_key key;
  size_t size;
  bool is_local;     /* before the end of a run, its step cannot fail and the ranks need not meet */
  bool follows_mesh; /* else a case whose mesh moves may not have it */
  /* Local, with the case and the mesh alone. Checks the entry and claims its files. Uses the case's pool. */
  whorl_status (*read)(wh_component *self);
  /* Collective. Finds its fields and allocates, but touches no file: the case may still be refused. */
  whorl_status (*create)(wh_component *self);
  /* Collective. Starts its files. */
  whorl_status (*open)(wh_component *self);
  /* Collective. At the start, which is step 0, and after a step, if either is due or the run has finished. */
  whorl_status (*step)(wh_component *self, const whorl_progress *now, wh_due due);
  /* Collective. Describes all that a resumed run needs, but for the two schedules. */
  void (*archive)(wh_component *self, wh_archive *archive);
  /* Local, whatever came before. The pool is freed afterwards. */
  void (*destroy)(wh_component *self);
} wh_component_type;

/* Theirs, those of the models, and those of Neko that Whorl lacks. */
extern const wh_key *const wh_component_kinds[];
extern const wh_component_type wh_flow_rate_component, wh_bodies_component;

/* For the case and the run. All but the first and the last are collective. */

whorl_status wh_components_read(wh_case *c, const wh_mesh *mesh);
whorl_status wh_components_create(wh_case *c, const wh_folder *folder, wh_flow *flow, wh_fields *fields);
whorl_status wh_components_open(wh_case *c);
whorl_status wh_components_step(wh_case *c, const whorl_progress *now, bool fields_due);
void wh_components_archive(wh_case *c, wh_archive *archive);
void wh_components_destroy(wh_case *c);

/* Whether a component writes a file of this name in the output folder. */
bool wh_components_write(const wh_case *c, const char *file);

/* Adds the names of their files, other than series of fields, as keys; and whether such a list has a file. */
void wh_components_list_files(const wh_case *c, json_object *names);
bool wh_components_listed(json_object *names, const char *file);

/* Collective. If the mesh has moved since `create` or the last call: shows it on the host, frees
 * self->shaped, and calls this. */
whorl_status wh_component_follow_mesh(wh_component *self, whorl_status (*renew)(wh_component *self));

/* For `open`: wh_folder_table for the file that it has claimed. */
whorl_status wh_component_table(const wh_component *self, const char *columns, wh_csv *csv);

/* These mix a number, or the values of an entry's keys, which end with NULL, into a hash. Checkpoints hold
 * the result. */
#define WH_FIRST_HASH UINT64_C(0xcbf29ce484222325)
uint64_t wh_hash_item(uint64_t hash, uint64_t item);
uint64_t wh_hash_keys(uint64_t hash, json_object *entry, const char *const *keys);

/* For `archive`: enters a group that is named after these keys of the entry, so that sums made with other
 * settings are not found. NULL ends the list. */
void wh_component_enter_settings(const wh_component *self, wh_archive *archive, const char *const *keys);

/* For `create`, collective. If any of these fields, which may be NULL, lives in solids too, replaces them,
 * and the component's mesh and fields, as sim/solid_fields.h says. */
whorl_status wh_component_follow_solids(wh_component *self, int count, wh_field **field);
whorl_status wh_component_take_solids(wh_component *self); /* the mesh and the fields, in any case */

/* For `read`. */

typedef enum { WH_TABLE_FILE, WH_SURFACE_FILE, WH_FIELD_FILES, WH_PICTURE_FILES } wh_result_kind;

/* Claims the name of a table, or the stem of numbered files, and sets self->file. Refuses one that is taken
 * or that leads out of the folder. `key` is where it came from. `name` may be a failed wh_case_text. */
whorl_status wh_component_claim(wh_component *self, const char *key, wh_result_kind kind, const char *name);

/* Claims another file, whose name has this ending in place of the ".csv" of self->file. */
whorl_status wh_component_claim_beside(wh_component *self, const char *key, wh_result_kind kind,
                                       const char *ending, const char **name);

/* Unless the entry has a schedule for its output, that goes with the field files. */
void wh_component_follow_fields(wh_component *self);

/* Sets for each zone of the mesh whether the entry's zone_id or zone_indices mean it. */
whorl_status wh_component_zones(wh_component *self, bool **zones);

/* The same for the zones of another mesh. */
whorl_status wh_component_zones_of(wh_component *self, const wh_mesh *mesh, bool **zones);

/* The same, and claims PREFIX + ZONES + ".csv", or ".2.csv" and so on if that is taken. */
whorl_status wh_component_claim_zone(wh_component *self, const char *prefix, bool **zones);

/* Claims such a name for anything else. `id` may be a failed wh_case_text. */
whorl_status wh_component_claim_for(wh_component *self, const char *key, const char *prefix, const char *id);

/* Those zones as the case names them, with "+" between them. NULL leaves the status of the case's pool. */
const char *wh_component_zone_text(const wh_component *self);

/* The number from 0 of the scalar that the entry's "field" names, or of the first. */
whorl_status wh_component_scalar(const wh_component *self, int32_t *scalar);

/* The head of a table with one more name, made harmless. It replaces `columns`, which is NULL or from the
 * case's pool. */
const char *wh_component_add_column(wh_component *self, const char *columns, const char *name);

#endif
