/* A case file as the settings of the mesh, the flow, the clock and the outputs. case/ has its readers. */
#ifndef WH_SIM_CASE_H
#define WH_SIM_CASE_H

#include "flow/flow.h"
#include "sim/clock.h"
#include "sim/schedule.h"

struct wh_flow;

typedef struct {
  const char *folder, *name;
  bool is_vtkhdf, is_double, at_end, boundary, mesh_in_all_files;
  wh_schedule schedule;
} wh_output_settings;

enum { WH_MAX_SCALARS = 100 };
enum { WH_STEPS_A_SAMPLE = 10 }; /* the most that a mean has by default */

extern const wh_key wh_case_file_keys[];

typedef struct {
  bool wanted;                      /* else only a signal or the time limit leaves one */
  wh_schedule schedule, keeping;    /* the second, of those that stay for good */
  double wall_interval, time_limit; /* in seconds, or 0 */
} wh_checkpoint_settings;

typedef struct {
  whorl_context *ctx;
  wh_pool pool;
  const char *path;
  wh_checked_case checked;
  wh_reader reader;
  wh_mesh_source mesh;
  int dimension; /* that the case asks for or implies, or 0 */
  bool is_axisymmetric;
  const char *why_slab; /* if the mesh is 2D but no plane; see sim/dimension.h */
  wh_flow_settings flow;
  wh_equation_settings *scalar; /* those of `flow` */
  wh_model *model;              /* likewise */
  const char *scalar_name[WH_MAX_SCALARS];
  wh_clock_settings clock;
  wh_output_settings output;
  wh_checkpoint_settings checkpoints;
  bool strict_convergence, allow_stabilization;
  wh_condition *condition; /* in the order of the file, and last the wall that a solid is by default */
  bool is_for_search;
  double driven_until; /* up to this time, inputs that vary would bias a mean of sparse samples */
  bool on_model;       /* the mesh only stands for the real one, to count memory: see footprint.c */
  struct wh_component *component;
  int32_t component_count;
  struct wh_claim *claims; /* the names of the components' files */
} wh_case;

/* Local. Refuses NULL for the path or a setting. */
whorl_status wh_check_case_arguments(whorl_context *ctx, const char *path, const char *const *settings,
                                     int setting_count);

/* Collective. Only one rank reads the file. Needs the C locale. Put *file whether or not this fails. */
whorl_status wh_case_load_json(whorl_context *ctx, const char *path, json_object **file);

/* Collective. Each setting is "key=value", with a key below "case". What depends on zones is left open. */
whorl_status wh_case_read(whorl_context *ctx, const char *path, const char *const *settings,
                          int setting_count, wh_case **out);
/* The same with no need of an end_time, and with the numerics that flow/map.h asks for. */
whorl_status wh_case_read_for_search(whorl_context *ctx, const char *path, const char *const *settings,
                                     int setting_count, wh_case **out);
void wh_case_destroy(wh_case *c); /* Accepts NULL. */

/* Collective. A failure names the mesh's file, or else the case's. The mesh is a plane only if the case asks
 * for one; wh_settle_dimension decides the rest. */
whorl_status wh_case_load_mesh(const wh_case *c, wh_mesh **mesh);
static inline const char *wh_case_mesh_name(const wh_case *c) {
  return c->mesh.path ? c->mesh.path : c->path;
}
/* Local. The first of the map's formulas that keeps a 2D mesh from being a plane, or -1. */
int wh_case_map_across_z(const wh_case *c);

/* Collective. Gives each zone of the mesh its one condition, and reads the components. */
whorl_status wh_case_bind_zones(wh_case *c, const wh_mesh *mesh);
bool wh_case_has_wall_model(const wh_case *c, const wh_mesh *mesh); /* Local, once they are bound. */

/* Local. Refuses a case that needs a callback which flow.callbacks lacks. Part of binding the zones. */
whorl_status wh_case_require_callbacks(wh_case *c);

/* Local. The key of something that makes the flow's equations depend on the flow in a way that only a step
 * knows, or NULL. */
const char *wh_case_coupling(const wh_case *c);

/* Local. Gives the settings the reference values of properties that vary. No flow may be made from them after
 * that. */
void wh_case_take_references(wh_case *c, const struct wh_flow *flow);

static inline json_object *wh_case_rans(const wh_case *c) {
  return wh_member(wh_member(c->checked.root, "fluid"), "rans");
}

/* The key of what moves the mesh, or NULL; and rigid body n, from 0, or NULL beyond the last. */
const char *wh_case_mover(const wh_case *c);
wh_driver *wh_case_body(const wh_case *c, int n);

int wh_case_listed_scalars(const wh_case *c); /* without those of RANS */

/* The object of scalar i, or NULL beyond the last. */
json_object *wh_case_scalar(const wh_case *c, int i);

/* For the files that read a part of the case. */

enum { WH_MAX_NAME = 100 }; /* bytes in that of a field or a file */

#define WH_CASE_FAULT(c, ...) wh_fail((c)->ctx, WHORL_ERR_INPUT, __VA_ARGS__)

/* As in config/reader.h. */
#define wh_case_text(c, ...) wh_reader_text(&(c)->reader, __VA_ARGS__)
#define wh_case_formula(c, text) wh_reader_formula(&(c)->reader, text)
#define wh_case_input_path(c, name) wh_reader_input_path(&(c)->reader, name)

/* `key` names the place of `value`, which may be missing. */
whorl_status wh_case_read_schedule(wh_case *c, const char *control, json_object *value, const char *key,
                                   wh_schedule *schedule);

/* Of a list of conditions, the entry whose zone_indices mean the zone most closely, or -1. */
int wh_case_entry_of_zone(json_object *conditions, const wh_zone *zone);

/* Refuses an entry that picks no zone, or one that is another entry's. `key` names the list. */
whorl_status wh_case_check_picks(wh_case *c, const wh_mesh *mesh, json_object *conditions, const char *key);

/* Sets for each zone of the mesh whether `id`, a label or a name, means it. An id that one of the fluid's
 * conditions has means the same zones as there. A message begins with `key`. */
whorl_status wh_case_find_zones(wh_case *c, const wh_mesh *mesh, const char *id, const char *key,
                                bool **zones);

/* Refuses a name that leads out of the output folder, hides in it, or would act in a pattern or a terminal. A
 * message begins with `key`. */
whorl_status wh_case_check_file_name(wh_case *c, const char *key, const char *name);

whorl_status wh_case_read_mesh(wh_case *c);
bool wh_case_asks_for_plane(const wh_case *c);
whorl_status wh_case_read_time(wh_case *c);
whorl_status wh_case_read_flow(wh_case *c);
whorl_status wh_case_read_output(wh_case *c);
whorl_status wh_case_read_checkpoints(wh_case *c);
whorl_status wh_case_read_motion(wh_case *c); /* after all those */

/* Collective. Agrees on a status, and puts the name of the file before a failure's message. */
static inline whorl_status wh_case_agree(const wh_case *c, whorl_status status) {
  if (status != WHORL_OK) wh_set_error(c->ctx, "%s: %s", c->path, whorl_last_error(c->ctx));
  return wh_agree(c->ctx, status);
}

#endif
