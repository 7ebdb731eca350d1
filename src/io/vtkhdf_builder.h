/* What a VTKHDF file of one time and the index of a series have in common. Only rank 0 writes through HDF5.
 */
#ifndef WH_IO_VTKHDF_BUILDER_H
#define WH_IO_VTKHDF_BUILDER_H

#include "io/vtkhdf.h"
#include <hdf5.h>

enum { WH_VTK_HEXAHEDRON = 12, WH_VTK_LAGRANGE_QUADRILATERAL = 70 }; /* types of cell */

typedef struct {
  const wh_field_file *file;
  hid_t root; /* the group /VTKHDF. While it is not valid, nothing is added. */
  bool failed;
} wh_vtk_builder;

static inline int wh_vtk_cells(const wh_field_file *file) {
  return file->is_2d ? 1 : (file->nq - 1) * (file->nq - 1) * (file->nq - 1);
}

/* The number of partitions, which are runs of elements. The ranks have no say in it. */
int wh_vtk_parts(const wh_field_file *file);

static inline hid_t wh_vtk_real(const wh_field_file *file) {
  return file->real == sizeof(double) ? H5T_NATIVE_DOUBLE : H5T_NATIVE_FLOAT;
}

/* Notes whether this result of HDF5 is a failure, and returns it. */
static inline hid_t wh_vtk_check(wh_vtk_builder *b, hid_t result) {
  b->failed |= result < 0;
  return result;
}

/* Makes name->unfinished: an unstructured grid with what `fill` adds. */
whorl_status wh_vtk_build(const wh_field_file *file, const wh_whole_file *name,
                          void (*fill)(wh_vtk_builder *b, void *contents), void *contents);

/* Makes name->unfinished from the finished file, with what `change` does to it. `changed` is false, and
 * nothing is made, if that declines or the file is missing or damaged. */
whorl_status wh_vtk_amend(const wh_field_file *file, const wh_whole_file *name,
                          bool (*change)(wh_vtk_builder *b), bool *changed);

/* Adds a dataset of `rows`, or of rows x columns, and any groups on the way. The caller closes it. */
hid_t wh_vtk_create(wh_vtk_builder *b, const char *path, hid_t type, hsize_t rows, int columns, hid_t layout);

/* Adds a contiguous one, writes `values` unless that is NULL, and gives the offset of its first byte. */
int64_t wh_vtk_dataset(wh_vtk_builder *b, const char *path, hid_t type, hsize_t rows, int columns,
                       const void *values);

void wh_vtk_attribute(wh_vtk_builder *b, const char *group, const char *name, hid_t type, hsize_t count,
                      const void *values);

/* The name, without its folder, of the file with this number in the series. */
void wh_vtk_file_name(const char *series, int32_t counter, char name[PATH_MAX]);

/* Takes the cells and their partitions from there. */
void wh_vtk_link_grid(wh_vtk_builder *b, int32_t counter, bool with_points);

#define WH_VTK_POINT_DATA "/VTKHDF/PointData/"

/* Beside what VTK reads: the step, the name of the field that means call s, in bytes, and flags. */
#define WH_VTK_STEP "/Whorl/step"
#define WH_VTK_SCALAR "/Whorl/s"
#define WH_VTK_AXISYMMETRIC "/Whorl/is_axisymmetric"
#define WH_VTK_SOLID "/Whorl/is_solid" /* for each element, if any is */

/* The path for the next block of point data. */
void wh_vtk_block_path(const wh_vtk_builder *b, const wh_block *block, char path[PATH_MAX]);

hid_t wh_vtk_open(const char *path); /* to read */

whorl_status wh_vtk_write_index(const wh_field_file *file);

#endif
