/* A library that tests preload into the command, to make one of its ranks meet a fault. The environment has:
 *
 *   FAULT_KIND    what happens: "kill", "full" or "trace" (shim_files.c), "device" or "small_gpu"
 * (shim_device.c) FAULT_AT      at which event, from 1 FAULT_RANK    on which rank FAULT_IN_STEPS  if not
 * zero, the events of a device count from the end of the set-up FAULT_FOLDER  the folder in which changes to
 * files are events FAULT_ROOT    a folder that stands for / where control groups are looked up */
#ifndef TEST_SHIM_H
#define TEST_SHIM_H

#include <dlfcn.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#define REAL(function) ((__typeof__(function) *)dlsym(RTLD_NEXT, #function))

static inline long setting(const char *name) {
  const char *text = getenv(name);
  return text ? strtol(text, NULL, 10) : 0;
}

static inline bool fault_is(const char *kind) {
  const char *fault = getenv("FAULT_KIND");
  return fault && strcmp(fault, kind) == 0 &&
         setting("OMPI_COMM_WORLD_RANK") + setting("PMI_RANK") == setting("FAULT_RANK");
}

#endif
