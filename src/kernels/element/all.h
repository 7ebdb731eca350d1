/* The bodies of the element kernels, for the file that launches them. It includes its back end's team first.
 *
 * A *team* works on one batch of elements. On a GPU that is one element, and a thread for each line of nodes.
 * On a CPU it is an element in each SIMD lane, and one thread that loops over the lines. So a body is a
 * series of WH_EACH_LINE loops with wh_sync between them, on values of type wh_lanes. It keeps data in
 *   - tiles, which all lines can reach (shared memory), and
 *   - columns, where the line (i, j) along t keeps values from one loop to the next (registers).
 * Each kernel has NAME_needs(nq, m) and NAME_body(team, nq, m, basis, arguments). */
#ifndef WH_KERNELS_ELEMENT_ALL_H
#define WH_KERNELS_ELEMENT_ALL_H

#include "kernels/element/diffusion.h"
#include "kernels/element/helmholtz.h"
#include "kernels/sizes.h"

#if WH_BITS == 32
#include "kernels/element/schwarz.h"
#include "kernels/element/transfer.h"
#define WH_ELEMENT_KERNELS WH_ELEMENT_KERNELS_32
#else
#include "kernels/element/advect.h"
#include "kernels/element/eddy.h"
#include "kernels/element/gradient.h"
#include "kernels/element/monitor.h"
#include "kernels/element/splitting.h"
#define WH_ELEMENT_KERNELS WH_ELEMENT_KERNELS_64
#endif

/* No kernel needs more tiles than this, for m >= nq + 2. */
WH_SIZES int wh_most_tiles(int nq, int m) { return 3 * wh_tile_size(m, m) + 4 * wh_tile_size(nq, nq); }

#endif
