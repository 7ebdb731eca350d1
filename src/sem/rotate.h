/* Vectors on a seam whose sides differ by a rotation; see mesh/frames.h.
 *
 * A node is stored once, with the components of its home. Each part of an element that sees it otherwise has
 * *ghosts* of its nodes, in the gap behind the last node of every field. They are filled before a kernel that
 * reads vectors, which then gathers by other parts. What it writes for them is rotated back in the split
 * vector. So no element kernel knows of the seam, and no sweep that only works node by node need do so. */
#ifndef WH_SEM_ROTATE_H
#define WH_SEM_ROTATE_H

#include "sem/halo.h"
#include "sem/rotate.sweeps.h"

/* What a kernel gathers: a vector of the space with 3 fields, or a scalar with 1. It may be NULL. */
typedef struct {
  const void *values;
  int fields;
} wh_operand;

enum { WH_MOST_OPERANDS = 6 };
#define WH_OPERANDS(...) ((const wh_operand[WH_MOST_OPERANDS]){__VA_ARGS__})

/* WH_ASSEMBLE for a kernel that reads a vector or writes one. The last arguments are all that it gathers, as
 * {values, fields}. Three fields that it writes are a vector. */
#define WH_ASSEMBLE_FROM(space, type, fields, kernel, args, ...)                                             \
  do {                                                                                                       \
    (args).on.read = wh_parts_for(space, type, WH_OPERANDS(__VA_ARGS__));                                    \
    WH_ASSEMBLE_AS((fields) == 3, (space)->copies, space, type, fields, kernel, args);                       \
  } while (0)

/* Fills their ghosts, if one is a vector, and returns the parts by which an element kernel must read them. */
const wh_part *wh_parts_for(const wh_space *space, whorl_type type,
                            const wh_operand operand[WH_MOST_OPERANDS]);

/* Fills those of one vector, for a sweep that reads it by wh_vector_parts or wh_vector_node. */
void wh_fill_ghosts(const wh_space *space, const wh_real *vector);

/* As space->parts and wh_node_of, for a vector in the element's own frame. */
static inline const wh_part *wh_vector_parts(const wh_space *space) {
  return space->ghosts.count > 0 ? space->ghosts.parts : space->parts;
}
int32_t wh_vector_node(const wh_space *space, int32_t element, int n);

/* On the device: the matrix of that node's frame, or NULL unless it is away from home. */
const double *wh_frame_on_device(const wh_space *space, int32_t element, int n);

/* Rotates back all that elements have written to three fields of the split vector, before they are added. */
void wh_bring_split_home(const wh_space *space, whorl_type type);

/* Completes these arguments from `on` to `matrix`, for so many items of a variant, and sweeps. No rows stand
 * for all. */
void wh_rotate(const wh_space *space, whorl_stream *stream, whorl_type type, int variant, int32_t count,
               wh_rotate_args args);

/* For a space that is being made, on a mesh with frames. The first needs only its numbering. */
int32_t wh_count_ghosts(const wh_space *space);
void wh_make_ghosts(wh_space *space);

#endif
