/* A flow as a file of any run holds it: a Nek field file, Whorl's VTKHDF, or a checkpoint of Whorl or of
 * Neko. */
#ifndef WH_IO_SNAPSHOT_H
#define WH_IO_SNAPSHOT_H

#include "io/records.h"
#include "mesh/slices.h"
#include <whorl/points.h>

/* The fields are u, v, w, p and then the scalars. */
enum { WH_SNAPSHOT_PRESSURE = 3, WH_SNAPSHOT_SCALARS = 4, WH_SNAPSHOT_FIELDS = 104 };

typedef enum { WH_NEK_FIELDS, WH_NEKO_CHECKPOINT, WH_WHORL_CHECKPOINT, WH_VTKHDF_FIELDS } wh_snapshot_format;

typedef struct {
  wh_pool pool;
  const char *path;
  wh_snapshot_format format;
  int64_t elements;
  int nq;
  double density;       /* by which a checkpoint's pressure is divided, if the fluid's varies; else 0 */
  bool is_flat;         /* 2D, and held here as a layer from z = 0 to 1 */
  int lacked_axis;      /* of a flat one: z, unless it is known to be an average along x or y */
  bool knows_axes;      /* from a file of names */
  bool is_axisymmetric; /* a flat one that says so; a search turns it about the axis to fill a 3D mesh */
  bool is_slab;         /* a checkpoint that says so of its 2D mesh */
  bool has_solids;  /* a checkpoint of which only the scalars with solids were read, on all their elements */
  bool is_single;   /* the precision of its coordinates */
  bool is_shuffled; /* a field file whose ids do not count up */
  bool by_file_id;  /* its order is that of wh_element.file_id, not that of wh_element.id */
  int64_t last_id;  /* the highest, from 1, that the mesh's file gives an element */
  int scalars;      /* that the file has, whether or not they were read */
  double time;
  int levels;   /* in time, from 1 to 3 */
  double dt[2]; /* between them, newest first */
  /* This rank has a run of elements, in the order of their ids. Arrays are [element][k][j][i] on the
   * host, or NULL for what the file lacks. */
  int64_t first;
  int32_t count;
  double *xyz[3], *values[3][WH_SNAPSHOT_FIELDS]; /* [level, newest first][field] */
  /* A Nek file has these only after wh_fld_find_names. */
  bool is_named, is_mean, is_cumulative; /* as in wh_fld, like the next */
  char scalar[256];                      /* empty if it is not known */
  const char *name[WH_SNAPSHOT_FIELDS];
  bool is_derived[WH_SNAPSHOT_FIELDS]; /* known to be no scalar of the flow */
  bool knows_solids;                   /* the file says which they are, or its pressure shows it */
  bool *in_solid;              /* of each element of the run, after wh_snapshot_find_solids; or NULL */
  int64_t solids;              /* how many that has found in all */
  double origin[3], period[3]; /* a search repeats it along each axis that has a period */
} wh_snapshot;

/* Collective. Tells the format by the first bytes. The mesh need not be the file's. A checkpoint of
 * Whorl gives the scalars of these names, which end with NULL, and VTKHDF has those first. For a mesh with
 * solids, a checkpoint gives those that it has. Free snapshot->pool whether or not this fails. */
whorl_status wh_snapshot_read(const wh_mesh *mesh, const char *path, const char *const *scalars,
                              wh_snapshot *snapshot);

static inline bool wh_snapshot_turns(const wh_snapshot *snapshot, const wh_mesh *mesh) {
  return snapshot->is_axisymmetric && mesh->dimension == 3;
}

/* The field of this name, or -1. */
int wh_snapshot_find(const wh_snapshot *snapshot, const char *name);

/* Collective. Gives it the coordinates of another file, which must have its elements and its order. */
whorl_status wh_snapshot_borrow_nodes(wh_snapshot *snapshot, const wh_mesh *mesh, const char *path);

/* What a file's header says. */
typedef struct {
  wh_snapshot_format format;
  double time;
  bool is_step_0;
  bool is_index;             /* of a VTKHDF series, and so no snapshot */
  bool lacks_grid, is_split; /* of a Nek file */
} wh_glance;

whorl_status wh_snapshot_glance(whorl_context *ctx, const char *path, wh_glance *glance); /* Local. */

/* How a snapshot's elements compare with those of a mesh, one for one. */
typedef struct {
  bool has_counterparts; /* there is one for each element of the mesh */
  bool is_elsewhere;     /* there is not, or their nodes lie elsewhere */
  double mismatch;       /* the greatest displacement of a node, as a share of its element's thickness */
  double bulge;          /* the same as a length, if the corners agree; else 0 */
  double jump; /* the greatest of the velocity or a scalar between neighbours, as a share of its range */
} wh_fit;

/* All that follow are collective. This finds the counterparts, by place or by id, whichever fits. */
whorl_status wh_snapshot_fit(wh_snapshot *snapshot, const wh_mesh *mesh, wh_fit *fit);
whorl_status wh_snapshot_plan(const wh_snapshot *snapshot, const wh_mesh *mesh, wh_slices *slices);

/* The rounding of the coordinates, as a share of the thickness of the elements, up to 1. */
double wh_snapshot_blur(const wh_snapshot *snapshot);

/* Whether its elements' axis t is known to run along z. */
bool wh_snapshot_stands_upright(const wh_snapshot *snapshot, const wh_mesh *mesh);

/* By how much the velocity or a scalar varies along t, as a share of its size. There are now `count` elements
 * of nq^3 nodes. The solvers of a slab leave some variation in a flow that has none. */
double wh_snapshot_variation(const wh_snapshot *snapshot, int32_t count, int nq);
#define WH_USUAL_SLAB_NOISE 1e-4
#define WH_MOST_SLAB_NOISE 1e-3

/* Gives a snapshot the elements and the coordinates of the mesh that it has been fitted to. */
whorl_status wh_snapshot_take_nodes(wh_snapshot *snapshot, const wh_mesh *mesh);

/* Before fields are dropped. A field file has zeros for the fluid's fields in its solids, so a search for the
 * nodes of a fluid must leave those elements out. */
whorl_status wh_snapshot_find_solids(wh_snapshot *snapshot, const wh_mesh *mesh);

/* These turn the values into those at nq^3 nodes of this rank's elements of the mesh: from the counterparts,
 * or by a search, for which a node may lie up to `reach` outside. */
whorl_status wh_snapshot_by_element(wh_snapshot *snapshot, const wh_mesh *mesh, int nq);
whorl_status wh_snapshot_by_search(wh_snapshot *snapshot, const wh_mesh *mesh, int nq, double reach);

/* The nodes of a mesh, as found in a snapshot. Start from a zeroed one. */
typedef struct {
  wh_pool pool;
  int32_t batches;
  whorl_points **points;
} wh_found_nodes;

/* The same, for a series on one grid: only the first call searches. */
whorl_status wh_snapshot_by_kept_search(wh_snapshot *snapshot, const wh_mesh *mesh, int nq, double reach,
                                        wh_found_nodes *found);
void wh_found_nodes_release(wh_found_nodes *found); /* Local. Leaves it zeroed. */

whorl_status wh_snapshot_locator(const wh_snapshot *snapshot, whorl_locator **locator);

/* The least reach of a search. Meshes of one curved wall differ a little, and so do coordinates in single
 * precision. */
double wh_least_reach(const wh_mesh *mesh);

/* Sets a period along each axis in which the mesh is periodic and passes the snapshot by more than `reach`.
 * Fails if its copies would not join. */
whorl_status wh_snapshot_tile(wh_snapshot *snapshot, const wh_mesh *mesh, double reach);

/* For the readers, which are local. Their messages leave out the path. */

static inline size_t wh_snapshot_nodes(const wh_snapshot *s) { return (size_t)s->nq * s->nq * s->nq; }

/* Checks the sizes, and sets this rank's run. */
whorl_status wh_snapshot_size(wh_snapshot *snapshot, int64_t elements, int64_t nq);

/* An array for the run. On failure it is NULL, and the pool says why. */
double *wh_snapshot_array(wh_snapshot *snapshot);

/* Keeps a copy of a field's name, unless that is NULL or empty. */
void wh_snapshot_name(wh_snapshot *snapshot, int field, const char *name);

/* Sets the z of a flat one. */
void wh_snapshot_raise(wh_snapshot *snapshot);

/* Reads `count` reals of `bytes` each, from an offset that the caller has checked against the file's size. */
whorl_status wh_read_reals(wh_records *file, int64_t offset, int bytes, size_t count, double *values);

whorl_status wh_read_nek_fields(wh_snapshot *snapshot);
whorl_status wh_read_neko_checkpoint(wh_records *file, wh_snapshot *snapshot);
whorl_status wh_read_vtkhdf(wh_snapshot *snapshot, const char *const *scalars);

whorl_status wh_glance_at_nek_fields(whorl_context *ctx, const char *path, wh_glance *glance);
whorl_status wh_glance_at_neko_checkpoint(wh_records *file, wh_glance *glance);
whorl_status wh_glance_at_hdf5(whorl_context *ctx, const char *path, wh_glance *glance);

#endif
