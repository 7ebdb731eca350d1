#include "guarded.h"

#include "support/harness.h"

enum { GUARD = 33 };

size_t value_bytes(whorl_type type) { return type == WHORL_FLOAT64 ? sizeof(double) : sizeof(float); }

static void *host_array(wh_pool *pool, size_t count, size_t size) {
  void *array = wh_pool_host(pool, count, size, "test values");
  REQUIRE_OK(pool->ctx, pool->status);
  return array;
}

void *typed_copy(wh_pool *pool, whorl_type type, const double *values, size_t count) {
  void *typed = host_array(pool, count, value_bytes(type));
  for (size_t i = 0; i < count; i++) {
    if (type == WHORL_FLOAT64)
      ((double *)typed)[i] = values[i];
    else
      ((float *)typed)[i] = (float)values[i];
  }
  return typed;
}

void *guarded_upload(wh_pool *pool, whorl_type type, const double *values, size_t count) {
  const size_t total = count + 2 * GUARD;
  double *all = host_array(pool, total, sizeof *all);
  for (size_t i = 0; i < total; i++)
    all[i] = values && i >= GUARD && i < GUARD + count ? values[i - GUARD] : POISON;
  char *device =
      wh_pool_upload(pool, typed_copy(pool, type, all, total), total, value_bytes(type), "test values");
  REQUIRE_OK(pool->ctx, pool->status);
  return device + GUARD * value_bytes(type);
}

double *guarded_download(wh_pool *pool, whorl_type type, const void *device, size_t count) {
  const size_t total = count + 2 * GUARD, size = value_bytes(type);
  void *typed = host_array(pool, total, size);
  double *all = host_array(pool, total, sizeof *all);
  REQUIRE_OK(pool->ctx, whorl_copy(pool->ctx, typed, (const char *)device - GUARD * size, total * size));
  for (size_t i = 0; i < total; i++)
    all[i] = type == WHORL_FLOAT64 ? ((double *)typed)[i] : ((float *)typed)[i];
  for (size_t i = 0; i < GUARD; i++) REQUIRE(all[i] == POISON && all[total - 1 - i] == POISON);
  return all + GUARD;
}
