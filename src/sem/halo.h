/* The nodes that a space shares with other ranks, and the work on them beside that on the rest. */
#ifndef WH_SEM_HALO_H
#define WH_SEM_HALO_H

#include "gs/placed.h"
#include "sem/space.h"

/* Collective. Runs an element kernel whose arguments write to space->split, and completes the nodes that
 * other ranks share. The elements that touch none are worked on meanwhile. This is for scalars; sem/rotate.h
 * has the form for vectors. */
#define WH_ASSEMBLE(space, type, fields, kernel, args)                                                       \
  WH_ASSEMBLE_BY((space)->copies, space, type, fields, kernel, args)

/* For three fields that are no vector. */
#define WH_ASSEMBLE_SCALARS(space, type, kernel, args)                                                       \
  WH_ASSEMBLE_AS(false, (space)->copies, space, type, 3, kernel, args)

#define WH_ASSEMBLE_BY(plan, space, type, fields, kernel, args)                                              \
  do {                                                                                                       \
    if ((fields) == 3) wh_forbid_rotations(space, #kernel);                                                  \
    WH_ASSEMBLE_AS(false, plan, space, type, fields, kernel, args);                                          \
  } while (0)

#define WH_ASSEMBLE_AS(is_vector, plan, space, type, fields, kernel, args)                                   \
  do {                                                                                                       \
    const wh_exchange exchange = {plan, wh_halo_stream(space, &(args).on),                                   \
                                  wh_split_data(space, type, fields)};                                       \
    wh_launch_##kernel(exchange.stream, type, WH_AT_HALO(space, args));                                      \
    if (is_vector) wh_bring_copies_home(space, exchange.stream, type, true);                                 \
    wh_exchange_begin(&exchange);                                                                            \
    wh_launch_##kernel((space)->stream, type, WH_WITHIN(space, args));                                       \
    wh_exchange_end(&exchange);                                                                              \
    wh_halo_join(space, exchange.stream);                                                                    \
    WH_MARK(space, type, kernel, args, (space)->count);                                                      \
    if (is_vector) wh_bring_copies_home(space, (space)->stream, type, false);                                \
  } while (0)

#define WH_AT_HALO(space, args) ((args).on.first = 0, (args).on.end = (space)->halo_elements, &(args))
#define WH_WITHIN(space, args)                                                                               \
  ((args).on.first = (space)->halo_elements, (args).on.end = (space)->mesh->count, &(args))

/* Rotates back the copies in the split vector that the elements at the halo have written, or the others. */
void wh_bring_copies_home(const wh_space *space, whorl_stream *stream, whorl_type type, bool at_halo);

/* Notes a failure if the mesh has a rotated seam, of which this work knows nothing. */
void wh_forbid_rotations(const wh_space *space, const char *name);

/* The stream for the work at the halo, until it is joined: one beside the space's, if such kernels can run
 * side by side. */
whorl_stream *wh_halo_stream(const wh_space *space, const wh_elements *on);
void wh_halo_join(const wh_space *space, const whorl_stream *stream);

typedef struct {
  whorl_gs *plan; /* or NULL for nothing to do */
  whorl_stream *stream;
  whorl_gs_data data;
} wh_exchange;

void wh_exchange_begin(const wh_exchange *exchange);
void wh_exchange_end(const wh_exchange *exchange);

whorl_gs_data wh_split_data(const wh_space *space, whorl_type type, int fields);

/* Collective. Completes the nodes of space->split that other ranks share. */
void wh_complete_halo(const wh_space *space, whorl_type type, int fields);

/* Lists the places of a node's copies in a split vector, under this id, unless `points` is NULL. Returns
 * their number. */
int32_t wh_list_copies(const wh_space *space, int32_t node, int64_t id, wh_placed_point *points);

/* The same for all nodes of the halo, as space->copies has them. */
int32_t wh_list_halo(const wh_space *space, wh_placed_point *points);

/* Collective, for a space that is being made. */
whorl_status wh_plan_halo(wh_space *space);

#endif
