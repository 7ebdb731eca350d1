/* Makes a mesh from a file or the built-in box. */
#ifndef WH_IO_MESH_FILE_H
#define WH_IO_MESH_FILE_H

#include "mesh/mesh.h"

/* Collective. Reads, checks, joins and partitions the mesh. No rank holds all of it. */
whorl_status wh_mesh_load(whorl_context *ctx, const wh_mesh_source *source, wh_mesh **out);

/* Collective. Reads it again with the regions that are marked to conduct, and gives it its `whole`. */
whorl_status wh_mesh_load_whole(const wh_mesh_source *source, wh_mesh *fluid);

/* Collective. Such a whole on its own, whose zones are from that block of boundary records. 1 is the
 * temperature's. */
whorl_status wh_mesh_load_block(const wh_mesh_source *source, const wh_mesh *fluid, int block, wh_mesh **out);

/* By its ending. */
bool wh_is_mesh_file(const char *path);

/* What a file of another program is, by its ending, and how to get from it to one that Whorl reads; or NULL.
 */
const char *wh_foreign_file(const char *path);

#endif
