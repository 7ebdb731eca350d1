/* A flow as a file of any run holds it: a Nek field file, or a checkpoint of Whorl or of Neko. */
#ifndef WH_IO_SNAPSHOT_H
#define WH_IO_SNAPSHOT_H

#include "io/records.h"
#include "mesh/mesh.h"

/* The fields are u, v, w, p and then the scalars. */
enum { WH_SNAPSHOT_PRESSURE = 3, WH_SNAPSHOT_SCALARS = 4, WH_SNAPSHOT_FIELDS = 104 };

typedef struct {
  wh_pool pool;
  const char *path;
  enum { WH_NEK_FIELDS, WH_NEKO_CHECKPOINT, WH_WHORL_CHECKPOINT } format;
  int64_t elements;
  int nq;
  bool is_flat; /* 2D, and held here as a layer from z = 0 to 1 */
  double time;
  int levels;   /* in time, from 1 to 3 */
  double dt[2]; /* between them, newest first */
  /* This rank has a run of elements, in the order of the mesh file. Arrays are [element][k][j][i] on the
   * host, or NULL for what the file lacks. */
  int64_t first;
  int32_t count;
  double *xyz[3], *values[3][WH_SNAPSHOT_FIELDS]; /* [level, newest first][field] */
} wh_snapshot;

/* Collective. Tells the format by the first bytes. The mesh need not be the file's. A checkpoint of
 * Whorl gives the scalars of these names, which end with NULL. Free snapshot->pool whether
 * or not this fails. */
whorl_status wh_snapshot_read(const wh_mesh *mesh, const char *path, const char *const *scalars,
                              wh_snapshot *snapshot);

/* Collective. Gives a snapshot the coordinates of its mesh. */
whorl_status wh_snapshot_take_nodes(wh_snapshot *snapshot, const wh_mesh *mesh);

/* These three are collective. The first sets the greatest distance between like corners of the snapshot's
 * elements and the mesh's, as a share of the element's diagonal. The others turn the values into those at
 * nq^3 nodes of this rank's elements of the mesh: element by element, or by a search, for which a node may
 * lie up to `reach` outside. */
whorl_status wh_snapshot_mismatch(const wh_snapshot *snapshot, const wh_mesh *mesh, double *mismatch);
whorl_status wh_snapshot_by_element(wh_snapshot *snapshot, const wh_mesh *mesh, int nq);
whorl_status wh_snapshot_by_search(wh_snapshot *snapshot, const wh_mesh *mesh, int nq, double reach);

/* For the readers, which are local. Their messages leave out the path. */

static inline size_t wh_snapshot_nodes(const wh_snapshot *s) { return (size_t)s->nq * s->nq * s->nq; }

/* Checks the sizes, and sets this rank's run. */
whorl_status wh_snapshot_size(wh_snapshot *snapshot, int64_t elements, int64_t nq);

/* An array for the run. On failure it is NULL, and the pool says why. */
double *wh_snapshot_array(wh_snapshot *snapshot);

/* Reads `count` reals of `bytes` each, from an offset that the caller has checked against the file's size. */
whorl_status wh_read_reals(wh_records *file, int64_t offset, int bytes, size_t count, double *values);

whorl_status wh_read_nek_fields(wh_snapshot *snapshot);
whorl_status wh_read_neko_checkpoint(wh_records *file, wh_snapshot *snapshot);

#endif
