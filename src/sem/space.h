/* The continuous polynomials of one order on a mesh, with all that kernels need to work on them. Work goes to
 * the context's stream, where failures are noted. */
#ifndef WH_SEM_SPACE_H
#define WH_SEM_SPACE_H

#include "backend/sweep.h"
#include "base/typed.h"
#include "device/profile.h"
#include "gs/collective.h"
#include "mesh/numbering.h"
#include "sem/geometry.h"
#include <float.h>

typedef enum {
  WH_FULL_SPACE,   /* in FP64 with kernels in both precisions, three fields at a time, and the mass matrix */
  WH_SINGLE_SPACE, /* the same in FP32 alone */
  WH_LEVEL_SPACE   /* one field in FP32, for multigrid */
} wh_space_use;

/* Vectors to borrow: see sem/scratch.h. */
typedef struct {
  float *values;
  size_t length, lent;
} wh_scratch;

/* Of the nodes on rotated seams: see sem/rotate.h. Those of the elements at the halo come first. */
typedef struct {
  int32_t count, at_halo;
  const int32_t *node, *copy; /* its place in a vector, and in the split vector */
  const uint8_t *frame;
  const double *matrix[3];     /* of each frame, for scalars, vectors and tensors */
  const wh_part *read, *parts; /* in place of those of element kernels, and of the space's */
  wh_part *host_parts;
} wh_ghosts;

typedef struct {
  wh_pool pool;
  const wh_mesh *mesh;
  whorl_stream *stream;
  whorl_type type; /* of a wh_real */
  wh_reference reference;
  wh_numbering numbering;     /* on the host */
  const wh_part *parts;       /* numbering.read on the device; element kernels may have it turned */
  int32_t count, listed;      /* nodes, and those from list_start on */
  size_t stride;              /* between the fields of a vector */
  int32_t halo_elements;      /* whole groups, which hold every element that touches the halo */
  whorl_gs *halo;             /* joins the nodes from halo_start on; NULL on one rank */
  whorl_gs *copies;           /* adds all their copies in `split` into the first; NULL with no peers */
  wh_sweep on_nodes;          /* all nodes, with their sums going to `sums` */
  wh_elements on_elements[2]; /* all of them, by whorl_type */
  void *split;              /* where every element kernel writes; three fields, but for a level on one rank */
  void *rows[2];            /* for their terms */
  double *sums, *host_sums; /* WH_MAX_REDUCED each */
  wh_real *mass;
  float *mass32, *stiffness_diagonal;
  /* What norms of residuals divide by: the mass, but on an axis that of the nodes beside it. */
  float *norm_mass;
  wh_real *hoop;       /* round an axis: the mass over the square of the radius, and 0 on the axis */
  double volume, area; /* the second of a plane */
  double usual_spacing, usual_length; /* of nodes, and the factor of an entry: see wh_usual_entry */
  /* If the mesh moves, three fields each: where the nodes are at rest, how far they are from there at the end
   * of the last step, and how fast they move. See sem/reshape.h. */
  const double *first_position, *displacement;
  const wh_real *mesh_velocity;
  wh_scratch *scratch;
  wh_ghosts ghosts;
} wh_space;

/* Collective. Borrows the mesh. */
whorl_status wh_space_create(const wh_mesh *mesh, int nq, wh_space_use use, wh_space **out);
/* Collective. The same elements, as another mesh joins them. It shares their geometry, the split vector and
 * the scratch with `like`. */
whorl_status wh_space_renumber(const wh_space *like, const wh_mesh *mesh, wh_space **out);
void wh_space_destroy(wh_space *space); /* Collective. Accepts NULL. */

/* Puts a table of parts on the device: as element kernels see the elements, and as they are. */
void wh_upload_parts(wh_space *space, const wh_part *own, const wh_part **for_kernels, const wh_part **plain);

/* A zeroed vector that belongs to the pool. */
void *wh_new_vector(const wh_space *space, wh_pool *pool, whorl_type type, int fields, const char *name);

/* The values from this one on; and those of a field of a vector. */
static inline wh_real *wh_from(const wh_space *space, const wh_real *values, size_t first) {
  return (wh_real *)((const char *)values + first * wh_type_size(space->type));
}

static inline wh_real *wh_field_of(const wh_space *space, const wh_real *vector, int field) {
  return wh_from(space, vector, field * space->stride);
}

static inline bool wh_is_single(const wh_space *space) { return space->type == WHORL_FLOAT32; }

/* The side of each cell, if the domain is cut into so many cubes, or a plane into squares. */
static inline double wh_cell_size(const wh_space *space, double cells) {
  return space->mesh->is_plane ? sqrt(space->area / cells) : cbrt(space->volume / cells);
}

/* A node's usual entry in stiffness A + mass B, on the mesh at rest. */
static inline double wh_usual_entry(const wh_space *space, double stiffness, double mass) {
  return space->usual_length * (stiffness + mass * space->usual_spacing * space->usual_spacing);
}

/* The gap between 1 and the next number. */
static inline double wh_epsilon(const wh_space *space) {
  return wh_is_single(space) ? FLT_EPSILON : DBL_EPSILON;
}

/* The same nodes in FP64, for set-up and results. Of a space in FP32 it has no mass and no element kernels,
 * and its split vector belongs to the pool; it has none if that is NULL. */
wh_space wh_in_fp64(const wh_space *space, wh_pool *pool);

wh_space wh_in_fp32(const wh_space *space); /* likewise, and complete */

/* Gives the kernels the memory for tiles that they need with a second grid of m points. */
void wh_give_tiles(wh_pool *pool, whorl_type type, int m, wh_elements *on);

/* Runs an element kernel that writes no split vector, or none for other ranks. */
#define WH_RUN(space, type, kernel, args)                                                                    \
  (wh_launch_##kernel((space)->stream, type, &(args)), WH_MARK(space, type, kernel, args, (space)->count))

#define WH_SWEEP(space, type, kernel, args)                                                                  \
  (wh_launch_##kernel((space)->stream, type, &(args)),                                                       \
   WH_MARK(space, type, kernel, args, (args).on.nodes.count - (args).on.first))

#define WH_MARK(space, type, kernel, args, nodes)                                                            \
  wh_mark_traffic(space, type, #kernel, wh_traffic_of_##kernel(&(args), (type) == WHORL_FLOAT32 ? 4 : 8),    \
                  nodes)

/* These tell the profile, if there is one, that a kernel has just been launched. */
void wh_mark_traffic(const wh_space *space, whorl_type type, const char *kernel, wh_traffic traffic,
                     int32_t nodes);
void wh_mark(const wh_space *space, whorl_type type, const char *kernel);

/* A sweep over plain items, all of which count in sums. */
wh_sweep wh_sweep_over(const wh_space *space, int32_t count);

/* Reduces the terms that an element kernel left in `rows` into *result, on this rank alone. */
void wh_reduce_rows(const wh_space *space, whorl_type type, const void *rows, whorl_op op, double *result);

/* Waits for the stream, and leaves the first `count` of space->sums in space->host_sums. */
whorl_status wh_read_sums(const wh_space *space, int count);

#endif
