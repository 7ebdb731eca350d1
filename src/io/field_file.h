/* What the formats of field files share: a file whose large parts are sections, each with an entry of fixed
 * size for every element, in the order of the mesh file.
 *
 * Each rank gets the values of one run of elements. A format then writes its header and says where the
 * sections lie. From there on a thread of each rank converts and writes, with no call of MPI or of any other
 * library, while the caller goes on. */
#ifndef WH_IO_FIELD_FILE_H
#define WH_IO_FIELD_FILE_H

#include "io/whole_file.h"
#include "mesh/mesh.h"
#include <pthread.h>
#include <stdatomic.h>

enum { WH_MAX_FURTHER_FIELDS = 100 }; /* the Nek format's temperature and 99 scalars */

typedef struct {
  const char *name;
  const double *values;
} wh_further_field;

/* Each field is on the host, as [element][k][j][i] over this rank's elements. */
typedef struct {
  int nq;
  bool is_double;
  double time;
  int64_t step;
  bool has_coordinates, has_velocity, has_pressure; /* the same on all ranks */
  bool keeps_w;                                     /* also in a 2D Nek file, and if it is zero */
  const double *velocity[3], *pressure;
  int further_count; /* at most WH_MAX_FURTHER_FIELDS */
  const wh_further_field *further;
  /* For the names beside a Nek file. */
  const char *slot_name[4];    /* of what stands in for u, v, w and p, or NULL */
  bool is_mean, is_cumulative; /* the second: over all time since one start, and not since the last file */
  const char *scalar;          /* the field that means call s, or NULL. VTKHDF keeps this too. */
  int derived;                 /* the last so many further fields start no scalar of another name */
  const char *axes;            /* of a 2D file, such as "xz"; NULL for x and y */
} wh_fld;

typedef struct wh_field_file wh_field_file;

/* Coordinates, velocity, pressure, or a further field. */
typedef struct {
  const char *name; /* NULL for the coordinates */
  int components;
  const double *values[3];
} wh_block;

/* Makes the entry of the element with this id. Its values in the section's block start at `at`. */
typedef void wh_make_entry(const wh_field_file *file, const wh_block *block, int64_t id, size_t at,
                           void *entry);

typedef struct {
  int64_t offset; /* in bytes, like the next */
  size_t entry;
  wh_make_entry *make;
  const wh_block *block; /* may be NULL */
} wh_section;

enum { WH_MAX_BLOCKS = 3 + WH_MAX_FURTHER_FIELDS, WH_MAX_SECTIONS = 3 + 2 * WH_MAX_BLOCKS };

/* File number `counter` of the series `name` in `folder`. The texts are borrowed. */
typedef struct {
  const char *folder, *name;
  int32_t counter;
} wh_series_file;

typedef struct {
  void (*name)(whorl_context *ctx, wh_series_file which, wh_whole_file *file);
  /* Collective. Rank 0 creates the unfinished file with its header, and every rank sets the sections. */
  whorl_status (*lay_out)(wh_field_file *file, const wh_fld *fields);
  /* On rank 0, once the file has its name. Lists the series up to this file. */
  whorl_status (*write_index)(const wh_field_file *file);
} wh_field_format;

struct wh_field_file {
  wh_pool pool;
  const wh_field_format *format;
  wh_series_file which;
  wh_whole_file name;
  double time;
  int nq, nodes; /* of an element */
  bool moves;    /* the mesh does */
  bool is_2d;    /* as the mesh says: only the first layer of each field counts */
  bool is_axisymmetric;
  bool has_w;        /* a 2D Nek file must hold it */
  size_t real;       /* bytes */
  int64_t total;     /* elements in the mesh */
  uint8_t *is_solid; /* [total] on rank 0, if the mesh has solids */
  int64_t first;     /* this rank writes `count` elements from this id on */
  int32_t count;
  int32_t *place; /* of each of those, in the blocks */
  int block_count, section_count;
  wh_block block[WH_MAX_BLOCKS];
  wh_section section[WH_MAX_SECTIONS];
  char *buffer;
  pthread_t thread;
  bool running;
  atomic_bool written;
  int error; /* the thread's errno */
};

/* Collective. The values of `fields` must stay as they are until the file is finished. */
whorl_status wh_field_file_start(const wh_mesh *mesh, const wh_fld *fields, const wh_field_format *format,
                                 wh_series_file which, wh_field_file **out);

/* Collective. Whether all ranks have written their parts, so that wh_field_file_finish will not wait. */
bool wh_field_file_is_written(const wh_field_file *file);

/* Collective. Waits, gives the file its name or else removes it, and frees `file`. Accepts NULL. */
whorl_status wh_field_file_finish(wh_field_file *file);

/* Stores an element's values in the file's precision, at `to[first]` and from there `stride` reals apart. */
void wh_store_reals(const wh_field_file *file, const double *values, size_t first, size_t stride, void *to);

#endif
