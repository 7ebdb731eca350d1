/* Checks the kernels and the transports against known answers, on the machine at hand. */
#ifndef WHORL_SELFTEST_H
#define WHORL_SELFTEST_H

#include <whorl/core.h>

#ifdef __cplusplus
extern "C" {
#endif

/** One check. It is valid until the report function returns. New fields go last. */
typedef struct {
  const char *name;
  const char *note; /**< What was checked, or why it failed or was skipped. */
  /** A whorl_status. WHORL_ERR_UNSUPPORTED is no failure: this machine or build lacks what is checked. */
  int32_t status;
  double seconds; /**< On this rank. */
} whorl_selftest_row;

typedef void whorl_selftest_function(void *user, const whorl_selftest_row *row);

/** Collective. Every rank checks its own device, and all together check every transport, not only the
 *  context's. Every rank's `report`, which may be NULL, gets the same rows. If any check fails, the others
 *  still run, and the result is WHORL_ERR_DEVICE. */
whorl_status whorl_selftest_run(whorl_context *ctx, whorl_selftest_function *report, void *user);

#ifdef __cplusplus
}
#endif
#endif
