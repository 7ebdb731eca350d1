/* Brings together the items, on any ranks, that have equal keys. Each distinct key has a home rank, chosen by
 * its hash, so no rank holds more than its share. Calls that return a status are collective. */
#ifndef WH_MESH_MATCH_H
#define WH_MESH_MATCH_H

#include "base/route.h"
#include "device/pool.h"

typedef struct {
  size_t items;
  int32_t count;  /* of distinct keys */
  int32_t *group; /* [item]: which of them it has, numbered in order of first appearance */
} wh_groups;

typedef struct {
  wh_pool pool;
  wh_groups local; /* this rank's items */
  wh_route route;  /* from each local group to its home */
  wh_groups home;  /* what arrives here */
} wh_match;

typedef enum { WH_MATCH_LEAST, WH_MATCH_SUM } wh_match_operation;

/* `keys` has `width` words an item. Free the match whether or not this fails. */
whorl_status wh_match_create(whorl_context *ctx, size_t items, int width, const int64_t *keys,
                             wh_match *match);

/* `values` has `width` words an item. Gives each item the sum over its key, or the row that sorts first. */
whorl_status wh_match_reduce(wh_match *match, wh_match_operation operation, int width, int64_t *values);

/* Numbers the distinct keys from 0, in order of first appearance on rank 0, then on rank 1, and so on. */
whorl_status wh_match_number(wh_match *match, int64_t *numbers, int64_t *total);

/* Accepts a zeroed match. */
void wh_match_free(wh_match *match);

/* Makes a match of one-word keys, reduces over it and frees it. */
whorl_status wh_match_once(whorl_context *ctx, size_t items, const int64_t *keys,
                           wh_match_operation operation, int width, int64_t *values);

uint64_t wh_hash_key(int width, const int64_t *key);

#endif
