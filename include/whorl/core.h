/* Status codes and the context, which every other part of Whorl works in. */
#ifndef WHORL_CORE_H
#define WHORL_CORE_H

#include <mpi.h>
#include <stddef.h>
#include <stdint.h>

/* Of these headers. whorl_version gives that of the library. */
#define WHORL_VERSION_MAJOR 1
#define WHORL_VERSION_MINOR 1
#define WHORL_VERSION_PATCH 0

#ifdef __cplusplus
extern "C" {
#endif

typedef enum { /* append only */
               WHORL_OK = 0,
               WHORL_ERR_ARGUMENT = 1,    /**< The caller broke a function's contract. */
               WHORL_ERR_MEMORY = 2,      /**< Host or device memory ran out. */
               WHORL_ERR_DEVICE = 3,      /**< There is no such device, or it failed. */
               WHORL_ERR_INPUT = 4,       /**< A case, mesh or other input file is missing or wrong. */
               WHORL_ERR_IO = 5,          /**< Output could not be written. */
               WHORL_ERR_UNSUPPORTED = 6, /**< Valid, but beyond this build or this machine. */
               WHORL_ERR_DIVERGED = 7,    /**< The simulation or a linear solve broke down. */
               WHORL_ERR_COMMUNICATION = 8
} whorl_status;

typedef enum { WHORL_BACKEND_AUTO = 0, WHORL_BACKEND_CPU = 1, WHORL_BACKEND_CUDA = 2 } whorl_backend;
typedef enum {
  WHORL_TRANSPORT_AUTO = 0,    /**< The fastest that works, timed at the start. */
  WHORL_TRANSPORT_MPI = 1,     /**< MPI on host memory; a GPU's data goes through pinned buffers. */
  WHORL_TRANSPORT_GPU_MPI = 2, /**< MPI on device memory, if the MPI library says that it can. */
  WHORL_TRANSPORT_NCCL = 3,
  WHORL_TRANSPORT_NVSHMEM = 4
} whorl_transport;
typedef enum { WHORL_FLOAT64 = 0, WHORL_FLOAT32 = 1, WHORL_INT32 = 2, WHORL_INT64 = 3 } whorl_type;
typedef enum { WHORL_LOG_ERROR = 0, WHORL_LOG_WARNING = 1, WHORL_LOG_INFO = 2 } whorl_log_level;

/** Receives one message, with no newline at its end. The library never prints on its own. */
typedef void whorl_log_function(void *user, whorl_log_level level, const char *message);

typedef struct whorl_context whorl_context;

typedef struct {
  size_t size;             /**< sizeof this struct. New fields go last, and zero always means "default". */
  int32_t backend;         /**< A whorl_backend. By default CUDA, if every rank has a usable GPU. */
  int32_t transport;       /**< A whorl_transport: how ranks exchange device data. */
  whorl_log_function *log; /**< By default messages are dropped. */
  void *log_user;
  /** Points to the number of this rank's GPU. By default a node's ranks take turns. */
  const int32_t *device;
} whorl_context_options;

/** The version, as "major.minor.patch". */
const char *whorl_version(void);

/** Collective over `comm`, which is duplicated. MPI must be initialised, and `options` may be NULL.
 *  On failure *out is NULL, and the reason goes to every rank's log function as an error. */
whorl_status whorl_context_create(MPI_Comm comm, const whorl_context_options *options, whorl_context **out);

/** The same for a communicator given by its Fortran handle, as other languages hold it. */
whorl_status whorl_context_create_f(MPI_Fint comm, const whorl_context_options *options, whorl_context **out);

/** Collective. Accepts NULL. Frees what is still allocated, with a warning, and resets no device. */
void whorl_context_destroy(whorl_context *ctx);

/** The back end in use: never WHORL_BACKEND_AUTO. */
whorl_backend whorl_context_backend(const whorl_context *ctx);

/** The transport in use: never WHORL_TRANSPORT_AUTO. */
whorl_transport whorl_context_transport(const whorl_context *ctx);

/** "auto", "mpi", "gpu-mpi", "nccl" or "nvshmem"; NULL past the last. */
const char *whorl_transport_name(whorl_transport transport);

/** Local. WHORL_OK if this rank has what the transport needs; if not, whorl_last_error says what it lacks. */
whorl_status whorl_transport_available(whorl_context *ctx, whorl_transport transport);

/** Why the last failed call on this context failed. After a collective call it is the same on every rank. */
const char *whorl_last_error(const whorl_context *ctx);

#ifdef __cplusplus
}
#endif
#endif
