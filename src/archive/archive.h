/* The state of a run, as named items in a checkpoint. docs/checkpoints.md describes the file.
 *
 * One function describes an object for both saving and loading: it names each item and says where that lives.
 * Every call is collective. The first failure stays in the archive, makes later calls do nothing, and is
 * reported by whoever opened it.
 *
 * An object is made from the case as for a new run, and loaded afterwards. An item that the file lacks, or
 * holds in another size, keeps the value it has, and its call returns false. Items that nobody asks for are
 * ignored. So a name, once released, must keep its meaning for ever: new meanings get new names. */
#ifndef WH_ARCHIVE_ARCHIVE_H
#define WH_ARCHIVE_ARCHIVE_H

#include "sem/space.h"

typedef struct wh_archive wh_archive;

bool wh_archive_loads(const wh_archive *archive); /* else it saves */

/* Items go into this group until it is left. Groups nest. The name may be any text, a user's too. */
WH_PRINTF(2) void wh_archive_enter(wh_archive *archive, const char *format, ...);
void wh_archive_leave(wh_archive *archive);

/* Numbers on the host that are alike on all ranks. */
bool wh_archive_reals(wh_archive *archive, const char *name, double *values, size_t count);
bool wh_archive_real(wh_archive *archive, const char *name, double *value);
bool wh_archive_int64(wh_archive *archive, const char *name, int64_t *value);
bool wh_archive_int32(wh_archive *archive, const char *name, int32_t *value);
bool wh_archive_flag(wh_archive *archive, const char *name, bool *value);

/* An assembled vector, on the device or the host, with its fields space->stride apart. Ranks that share
 * a node must hold the same value for it. The file has it in FP64. Uses no scratch memory of the space. A
 * plane and a slab can load each other's. The space may be one of another mesh than the archive's. */
bool wh_archive_vector(wh_archive *archive, const char *name, const wh_space *space, int fields,
                       wh_real *vector);

/* The same for one that has been multiplied by the mass. */
bool wh_archive_weak_vector(wh_archive *archive, const char *name, const wh_space *space, int fields,
                            wh_real *vector);

/* [element][per_element] over this rank's elements, on the host or the device. */
bool wh_archive_elementwise(wh_archive *archive, const char *name, size_t per_element, double *values);

/* The same over the elements of another mesh. */
bool wh_archive_elementwise_on(wh_archive *archive, const wh_mesh *mesh, const char *name, size_t per_element,
                               double *values);

/* `total` numbers, of which each rank has a run on the host. There must be some. */
bool wh_archive_column(wh_archive *archive, const char *name, int64_t total, int64_t first, int32_t count,
                       double *values);

/* For a failure of the describing function itself, on all ranks alike. */
void wh_archive_note(wh_archive *archive, whorl_status status);

#endif
