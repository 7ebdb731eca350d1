/* Makes one chosen allocation of the library fail. Only the library's own calls are redirected, by rewriting
 * its table of imports, so MPI, HDF5 and the sanitizers go on as ever. */
#ifndef TEST_FAILING_MALLOC_H
#define TEST_FAILING_MALLOC_H

#include "support/harness.h"

/* With a GPU it takes over that device's allocations instead, since the CUDA runtime is part of the library.
 */
void failing_malloc_install(whorl_context *ctx);

/* Counts allocations from 0 again, and has this one fail; none if it is negative. */
void failing_malloc_arm(long index);

/* Since then: the allocations asked for, and the blocks that are not freed. */
long failing_malloc_count(void);
long failing_malloc_leaks(void);

void failing_malloc_free(void *block); /* for what the library hands to its caller */

/* Whether allocation `index` of the last run with no failure was the first with its chain of callers. */
bool failing_malloc_is_new_path(long index);

#endif
