/* Surfaces in the STL format, as text or binary. All calls are local. */
#ifndef WH_IO_STL_H
#define WH_IO_STL_H

#include "sem/hull/hull.h"

/* Gives at least one triangle, with finite corners, in the pool. Normals are not read. */
whorl_status wh_stl_read(wh_pool *pool, const char *path, wh_triangles *triangles);

/* Of the file's bytes. */
whorl_status wh_stl_checksum(whorl_context *ctx, const char *path, uint64_t *checksum);

#endif
