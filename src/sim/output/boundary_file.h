/* output_boundary: a field file that shows which condition holds where. */
#ifndef WH_SIM_OUTPUT_BOUNDARY_FILE_H
#define WH_SIM_OUTPUT_BOUNDARY_FILE_H

#include "sim/output/folder.h"

/* Collective. The pressure is the code of the condition on boundary faces, and zero elsewhere. */
whorl_status wh_write_boundary_file(const wh_folder *folder, const wh_mesh *mesh);

#endif
