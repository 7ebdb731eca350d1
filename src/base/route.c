#include "base/route.h"

#include <stdlib.h>
#include <string.h>

static whorl_status no_memory(whorl_context *ctx, size_t bytes) {
  return wh_fail(ctx, WHORL_ERR_MEMORY, "no host memory for %zu bytes to send between ranks", bytes);
}

static whorl_status group_by_rank(wh_route *route, const int *to) {
  const size_t ranks = (size_t)route->ctx->ranks, sent = (size_t)route->sent;
  route->send_count = calloc(4 * ranks, sizeof(int));
  if (!route->send_count) return no_memory(route->ctx, 4 * ranks * sizeof(int));
  route->send_start = route->send_count + ranks;
  route->receive_count = route->send_start + ranks;
  route->receive_start = route->receive_count + ranks;
  bool in_order = true;
  for (size_t i = 1; i < sent; i++) in_order &= to[i - 1] <= to[i];
  if (!in_order && !(route->slot = malloc(sent * sizeof(int32_t))))
    return no_memory(route->ctx, sent * sizeof(int32_t));
  for (size_t i = 0; i < sent; i++) {
    if (!in_order) route->slot[i] = route->send_count[to[i]];
    route->send_count[to[i]]++;
  }
  for (size_t r = 1; r < ranks; r++)
    route->send_start[r] = route->send_start[r - 1] + route->send_count[r - 1];
  for (size_t i = 0; i < sent && !in_order; i++) route->slot[i] += route->send_start[to[i]];
  return WHORL_OK;
}

static whorl_status count_arrivals(wh_route *route) {
  MPI_Alltoall(route->send_count, 1, MPI_INT, route->receive_count, 1, MPI_INT, route->ctx->comm);
  for (int r = 0; r < route->ctx->ranks; r++) {
    if (route->receive_count[r] > INT32_MAX - route->received)
      return wh_fail(route->ctx, WHORL_ERR_UNSUPPORTED, "over 2^31 records for one rank: use more ranks");
    route->receive_start[r] = route->received;
    route->received += route->receive_count[r];
  }
  return WHORL_OK;
}

whorl_status wh_route_plan(whorl_context *ctx, int32_t count, const int *to, wh_route *route) {
  *route = (wh_route){.ctx = ctx, .sent = count};
  WH_CHECK(wh_agree(ctx, group_by_rank(route, to)));
  return wh_agree(ctx, count_arrivals(route));
}

/* Counts are in records, not bytes, so a message may exceed 2 GiB. */
static void exchange(const wh_route *route, bool back, const void *from, size_t size, void *to) {
  const int *count[2] = {route->send_count, route->receive_count};
  const int *start[2] = {route->send_start, route->receive_start};
  MPI_Datatype record;
  MPI_Type_contiguous((int)size, MPI_BYTE, &record);
  MPI_Type_commit(&record);
  MPI_Alltoallv(from, count[back], start[back], record, to, count[!back], start[!back], record,
                route->ctx->comm);
  MPI_Type_free(&record);
}

/* Collective. *buffer stays NULL where the records need no reordering. */
static whorl_status make_buffer(const wh_route *route, size_t size, char **buffer) {
  const size_t bytes = (size_t)route->sent * size;
  *buffer = NULL;
  if (size > INT32_MAX)
    return wh_fail(route->ctx, WHORL_ERR_UNSUPPORTED, "a record of %zu bytes is too long for MPI", size);
  *buffer = route->slot ? malloc(bytes) : NULL;
  return wh_agree(route->ctx, route->slot && !*buffer ? no_memory(route->ctx, bytes) : WHORL_OK);
}

whorl_status wh_route_send(const wh_route *route, const void *records, size_t size, void *received) {
  char *buffer;
  whorl_status st;
  WH_TRY(make_buffer(route, size, &buffer));
  for (size_t i = 0; buffer && i < (size_t)route->sent; i++)
    memcpy(buffer + (size_t)route->slot[i] * size, (const char *)records + i * size, size);
  exchange(route, false, buffer ? buffer : records, size, received);
done:
  free(buffer);
  return st;
}

whorl_status wh_route_reply(const wh_route *route, const void *answers, size_t size, void *replies) {
  char *buffer;
  whorl_status st;
  WH_TRY(make_buffer(route, size, &buffer));
  exchange(route, true, answers, size, buffer ? buffer : replies);
  for (size_t i = 0; buffer && i < (size_t)route->sent; i++)
    memcpy((char *)replies + i * size, buffer + (size_t)route->slot[i] * size, size);
done:
  free(buffer);
  return st;
}

void wh_route_free(wh_route *route) {
  free(route->send_count);
  free(route->slot);
  *route = (wh_route){0};
}
