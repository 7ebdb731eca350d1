/* Tries the formulas of mesh.zones and mesh.regions on the elements of a draft. */
#ifndef WH_MESH_NAMING_H
#define WH_MESH_NAMING_H

#include "mesh/draft.h"

enum { WH_UNNAMED = -1 };

typedef struct {
  const char *key, *things; /* for messages */
  int32_t count;
  const wh_naming *naming;
  int met[WH_MAX_ZONES]; /* whether each has named anything */
} wh_namings;

/* Finds the first formula that holds at the centre of this part, as it will lie once the element is curved
 * and mapped. `first` is the first entry that gives the same name, or WH_UNNAMED. The curves must be sorted.
 */
whorl_status wh_find_name(const wh_mesh *mesh, wh_namings *list, int32_t element, int part, int32_t *first);

/* Collective. Agrees on `status`, and refuses an entry that has named nothing. */
whorl_status wh_require_all_met(whorl_context *ctx, wh_namings *list, whorl_status status);

#endif
