/* A call of whorl_post. All functions are collective, unless they say otherwise. */
#ifndef WH_SIM_POST_POST_H
#define WH_SIM_POST_POST_H

#include "io/snapshot.h"
#include "io/snapshot_list.h"
#include "sim/run.h"

/* How the values of one grid come onto the mesh. A series finds that out once. */
typedef struct {
  const char *source; /* the last file with these coordinates, or NULL if there were none */
  int64_t elements, solids;
  int nq;
  uint64_t checksum; /* of this rank's coordinates */
  bool by_file_id, searches;
  double reach;
  wh_found_nodes found;
} wh_carrier;

/* A field of the files that is none of the flow's, such as a Reynolds stress. */
typedef struct {
  const char *name;
  wh_field *field;
  bool is_lacking; /* in this file */
} wh_stored_field;

typedef struct {
  whorl_simulation sim;
  wh_pool pool;
  wh_snapshot_list list;
  double *start_time; /* [component]: it leaves out the files before this */
  wh_carrier carrier, to_whole;
  int stored_count;
  wh_stored_field stored[WH_SNAPSHOT_FIELDS];
} wh_post;

/* ---- weights.c, which is local ---- */

/* Whether the first file is the start of a run, which has no pressure yet. */
bool wh_post_has_start(const wh_snapshot_list *list);

/* The time for which a file stands in an average. */
double wh_post_weight(const wh_snapshot_list *list, int32_t index);

/* Before the components are read: sets the case's clock, and moves their start_time to suit the files. */
whorl_status wh_post_set_times(wh_post *post);

/* Once they are read. Refuses files over which one cannot average. */
whorl_status wh_post_check_times(const wh_post *post);

/* For a file of cumulative means. Refuses to average it with an earlier one. */
whorl_status wh_post_check_overlap(const wh_post *post, int32_t index);

/* Sets what the components do with this file. */
void wh_post_set_triggers(wh_post *post, int32_t index);

/* ---- carry.c ---- */

/* Reads a file with its names, and leaves its values at the nodes of the mesh. Free its pool in any case. */
whorl_status wh_post_read(wh_post *post, int32_t index, wh_snapshot *snapshot);

/* The same at the nodes of the mesh's `whole`. */
whorl_status wh_post_read_whole(wh_post *post, int32_t index, wh_snapshot *snapshot);

/* ---- stored.c ---- */

/* Gives components the further fields of the first file, by name. */
whorl_status wh_post_define_fields(wh_post *post, const wh_snapshot *snapshot);

/* Before that: gives the solids their values, for the scalars that the snapshot of this file has. */
whorl_status wh_post_show_solids(wh_post *post, int32_t index, const wh_snapshot *snapshot);

/* Makes the snapshot the state of the flow and of those fields. */
whorl_status wh_post_show(wh_post *post, const wh_snapshot *snapshot);

/* Local. Fails if a component has used one that this file lacks. */
whorl_status wh_post_check_use(const wh_post *post, const char *path);

/* ---- folder.c ---- */

/* Chooses and locks the folder, which is never that of a run. */
whorl_status wh_post_claim_folder(wh_post *post, bool is_named);

/* Removes the files that this call will write anew, and marks the folder. */
whorl_status wh_post_clear_folder(wh_post *post);

/* Local. It writes field files only for the fields that components add to them. */
static inline bool wh_post_writes_fields(const wh_post *post) {
  return wh_fields_added(post->sim.outputs.named, 0);
}

#endif
