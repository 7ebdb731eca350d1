/* The interface of libwhorl_nvshmem.so, which holds all that needs NVSHMEM. So libwhorl starts without it.
 *
 * A lane carries a part of the run for one peer, and a block of threads serves it. In round r, a lane puts
 * its items in half r % 2 of the peer's inbox, with the signal r; then it waits for the peer's signal r, and
 * copies out.
 *
 * Two halves are enough. Every lane signals both ways in every round, even with no items. Our put r + 2
 * follows, in stream order, our wait for the peer's put r + 1, and that followed the peer's whole wait r. So
 * the peer has read half r % 2 of its inbox, and our put r has left our outbox. Each half has a signal of its
 * own, so puts may overtake one another. */
#ifndef WH_GS_TRANSPORT_MODULE_NVSHMEM_H
#define WH_GS_TRANSPORT_MODULE_NVSHMEM_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
  uint64_t round; /* the last one finished. It is on the device, so that a graph can replay an exchange. */
  int32_t rank, remote_lane;
  int32_t send_start, send_count, remote_start, receive_start, receive_count; /* in items */
} wh_lane;

typedef struct {
  int32_t lanes;
  wh_lane *lane; /* device */
  /* Symmetric: */
  uint64_t *signal;     /* [lane][2] */
  char *inbox, *outbox; /* [2][half] */
  size_t half;          /* bytes */
} wh_mailbox;

typedef struct {
  char bytes[128];
} wh_nvshmem_id;

/* Calls return NULL, or the text of their failure. */
typedef struct {
  const char *version; /* of Whorl */
  const char *(*make_id)(wh_nvshmem_id *id);
  /* Collective, as are the next three. */
  const char *(*open)(const wh_nvshmem_id *id, int rank, int ranks);
  void (*close)(void);
  void *(*allocate)(size_t bytes); /* the same size on every rank; uninitialised */
  void (*release)(void *memory);
  const char *(*put)(void *stream, wh_mailbox mailbox, const char *send, size_t item);
  const char *(*wait)(void *stream, wh_mailbox mailbox, char *receive, size_t item);
} wh_nvshmem_module;

__attribute__((visibility("default"))) extern const wh_nvshmem_module whorl_nvshmem_module;

#ifdef __cplusplus
}
#endif
#endif
