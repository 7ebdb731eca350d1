/* Gives a context a back end of our own. With "device", each wait for a stream is an event, and the device is
 * lost at the chosen one. With "small_gpu", the device has FAULT_AT MiB free. */
#define _GNU_SOURCE
#include "shim.h"

#include "device/runtime.h"
#include <whorl/simulation.h>

static const wh_runtime *sound;
static wh_runtime faulty;

static const char *finish_stream(void *stream) {
  static long events;
  const char *failure = sound->finish_stream(stream);
  return ++events >= setting("FAULT_AT") ? "it has fallen off the bus" : failure;
}

static const char *available(size_t *bytes) {
  *bytes = (size_t)setting("FAULT_AT") << 20;
  return NULL;
}

whorl_status whorl_simulation_create(whorl_context *ctx, const char *case_file,
                                     const whorl_simulation_options *options, whorl_simulation **out) {
  sound = ctx->device->runtime;
  faulty = *sound;
  ctx->device->runtime = &faulty;
  if (fault_is("small_gpu")) faulty.available = available;
  if (fault_is("device") && !setting("FAULT_IN_STEPS")) faulty.finish_stream = finish_stream;
  const whorl_status status = REAL(whorl_simulation_create)(ctx, case_file, options, out);
  if (fault_is("device")) faulty.finish_stream = finish_stream;
  return status;
}
