/* The continuous polynomials of one order on a mesh, with all that kernels need to work on them. Work goes to
 * the context's stream, where failures are noted. */
#ifndef WH_SEM_SPACE_H
#define WH_SEM_SPACE_H

#include "device/profile.h"
#include "gs/collective.h"
#include "kernels/sweeps.h"
#include "mesh/numbering.h"
#include "sem/geometry.h"

typedef enum {
  WH_FULL_SPACE, /* both precisions, three fields at a time, and the mass matrix */
  WH_LEVEL_SPACE /* one field in FP32, for multigrid */
} wh_space_use;

typedef struct {
  const wh_element_kernels *elements;
  const wh_sweep_kernels *sweeps;
  wh_elements on; /* all elements */
} wh_typed_space;

typedef struct {
  wh_pool pool;
  const wh_mesh *mesh;
  whorl_stream *stream;
  wh_reference reference;
  wh_numbering numbering;   /* on the host */
  const wh_part *parts;     /* numbering.read on the device; element kernels may have it turned */
  int32_t count, listed;    /* nodes, and those from list_start on */
  size_t stride;            /* between the fields of a vector */
  int32_t halo_elements;    /* whole groups, which hold every element that touches the halo */
  whorl_gs *halo;           /* NULL on one rank */
  wh_sweep on_nodes;        /* all nodes, with their sums going to `sums` */
  wh_typed_space typed[2];  /* by whorl_type */
  void *split;              /* where every element kernel writes */
  void *rows[2];            /* for their terms */
  double *sums, *host_sums; /* WH_MAX_REDUCED each */
  double *mass, *stiffness_diagonal, volume;
} wh_space;

/* Collective. Borrows the mesh. */
whorl_status wh_space_create(const wh_mesh *mesh, int nq, wh_space_use use, wh_space **out);
void wh_space_destroy(wh_space *space); /* Collective. Accepts NULL. */

/* A zeroed vector that belongs to the pool. */
void *wh_new_vector(const wh_space *space, wh_pool *pool, whorl_type type, int fields, const char *name);

/* Gives the kernels the scratch memory that they need with a second grid of m points. */
void wh_give_scratch(wh_pool *pool, const wh_element_kernels *kernels, int m, wh_elements *on);

/* Collective. Runs an element kernel whose arguments write to space->split, and completes the nodes that
 * other ranks share. The elements that touch none are worked on while those travel. */
#define WH_ASSEMBLE(space, type, fields, kernel, args)                                                       \
  do {                                                                                                       \
    (args).on.first = 0;                                                                                     \
    (args).on.end = (space)->halo_elements;                                                                  \
    (space)->typed[type].elements->kernel((space)->stream, &(args));                                         \
    wh_halo_begin(space, type, fields);                                                                      \
    (args).on.first = (space)->halo_elements;                                                                \
    (args).on.end = (space)->mesh->count;                                                                    \
    (space)->typed[type].elements->kernel((space)->stream, &(args));                                         \
    wh_halo_end(space, type, fields);                                                                        \
    wh_mark(space, type, #kernel, &(args));                                                                  \
  } while (0)

void wh_halo_begin(const wh_space *space, whorl_type type, int fields);
void wh_halo_end(const wh_space *space, whorl_type type, int fields);

#define WH_SWEEP(space, type, kernel, args)                                                                  \
  ((space)->typed[type].sweeps->kernel((space)->stream, &(args)), wh_mark(space, type, #kernel, &(args)))

/* Tells the profile, if there is one, that this kernel has just been launched. `args` may be NULL. */
void wh_mark(const wh_space *space, whorl_type type, const char *kernel, const void *args);

/* A sweep over plain items, all of which count in sums. */
wh_sweep wh_sweep_over(const wh_space *space, int32_t count);

/* Reduces the terms that an element kernel left in `rows` into *result, on this rank alone. */
void wh_reduce_rows(const wh_space *space, whorl_type type, const void *rows, whorl_op op, double *result);

/* Waits for the stream, and leaves the first `count` of space->sums in space->host_sums. */
whorl_status wh_read_sums(const wh_space *space, int count);

#endif
