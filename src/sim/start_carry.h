/* Reads a file that a run starts from, and carries its fields onto the run's mesh. All of it is collective.
 */
#ifndef WH_SIM_START_CARRY_H
#define WH_SIM_START_CARRY_H

#include "sim/start.h"

typedef struct {
  wh_case *c;
  const wh_mesh *mesh;
  const wh_folder *folder;                 /* NULL in a check */
  const char *scalars[WH_MAX_SCALARS + 1]; /* their names, up to a NULL */
} wh_starter;

/* The file that this key of the entry names. */
whorl_status wh_read_start(const wh_starter *s, json_object *entry, const char *key, wh_snapshot *snapshot);

/* Gives the snapshot the nodes of restart_mesh_file. */
whorl_status wh_take_restart_nodes(const wh_starter *s, wh_snapshot *snapshot);

/* `advice` says how to get at another mesh. */
whorl_status wh_carry_start(const wh_starter *s, wh_snapshot *snapshot, bool may_search, double reach,
                            const char *advice);

/* The same, onto the shape that a mesh which moves has at this time. */
whorl_status wh_carry_start_at(const wh_starter *s, wh_snapshot *snapshot, double time, bool may_search,
                               double reach, const char *advice);

/* The same, as an initial condition of the type field asks. */
whorl_status wh_carry_start_field(const wh_starter *s, json_object *entry, wh_snapshot *snapshot);

#endif
