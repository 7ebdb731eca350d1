/* The bodies of the sweeps, for the file that launches them. Each is NAME_point(point, arguments). */
#ifndef WH_KERNELS_SWEEP_ALL_H
#define WH_KERNELS_SWEEP_ALL_H

#include "kernels/sweep/cg.h"
#include "kernels/sweep/vector.h"

#if WH_BITS == 32
#include "kernels/sweep/multigrid.h"
#define WH_SWEEPS(X) WH_SWEEPS_TYPED(X) WH_SWEEPS_32(X)
#else
#include "kernels/sweep/boundary.h"
#include "kernels/sweep/load.h"
#include "kernels/sweep/physics.h"
#include "kernels/sweep/step.h"
#define WH_SWEEPS(X) WH_SWEEPS_TYPED(X) WH_SWEEPS_64(X)
#endif

#endif
