/* A shell that lies wholly in the solid is a cavity if, in the file, it faces against the shells that make
 * that solid. Its weight then cancels them all. Shells are judged from the outermost inwards. */
#include "sem/hull/patches.h"

#include <stdlib.h>

typedef struct {
  int32_t depth;  /* how many others enclose it */
  int32_t solid;  /* the winding number round it, of those of less depth */
  int32_t sample; /* the triangle at which that was found */
  int32_t weight;
  int sign; /* 1 if it faces out in the file, -1 if in, and 0 if that is unclear */
  bool is_flat;
} shell;

/* The least winding number just outside it. */
static int32_t winding_round(const wh_mender *m, int32_t p, int32_t *sample) {
  const wh_patches *all = &m->shells;
  double least = INFINITY;
  for (int32_t at = all->first[p]; at < all->first[p + 1] && least > 0; at += wh_patch_stride(all, p)) {
    const double winding = round(wh_winding_beside(m, all->triangle[at], true));
    if (winding < least) least = winding, *sample = all->triangle[at];
  }
  return isfinite(least) ? (int32_t)least : 0;
}

/* Takes the shells of less than this depth. As in the file, a solid that is inside out counts as negative. */
static void weigh(const wh_mender *m, const shell *all, int32_t depth, bool as_in_file) {
  for (int32_t p = 0; p < m->shells.count; p++) {
    const int32_t weight = as_in_file ? abs(all[p].weight) * all[p].sign : all[p].weight;
    wh_weigh_patch(m, &m->shells, p, all[p].depth < depth ? weight : 0);
  }
  wh_find_dipoles(m->hull);
}

static whorl_status judge(const wh_mender *m, shell *all, int32_t depth) {
  weigh(m, all, depth, false);
#pragma omp parallel for schedule(dynamic, 16)
  for (int32_t p = 0; p < m->shells.count; p++)
    if (all[p].depth == depth) all[p].solid = winding_round(m, p, &all[p].sample);
  weigh(m, all, depth, true);
  for (shell *own = all; own < all + m->shells.count; own++) {
    if (own->depth != depth || own->is_flat) continue;
    if (own->solid <= 0) {
      own->weight = 1 - own->solid;
      continue;
    }
    const double round_it = own->sign * round(wh_winding_beside(m, own->sample, true));
    if (fabs(round_it) != own->solid)
      return wh_doubt(
          m, own->sample,
          "a shell lies within others, and their triangles face too unevenly to tell if it is a cavity");
    if (round_it < 0) own->weight = -own->solid;
  }
  return WHORL_OK;
}

whorl_status wh_find_cavities(const wh_mender *m) {
  const int32_t count = m->shells.count;
  shell *all = wh_pool_host(m->pool, count, sizeof *all, "shells of a surface");
  WH_CHECK(m->pool->status);
  int32_t signs = 0;
  for (int32_t p = 0; p < count; p++) {
    const wh_patch_shape shape = wh_measure_patch(m, &m->shells, p);
    all[p] = (shell){.weight = 1,
                     .sign = shape.is_mixed   ? 0
                             : shape.lead > 0 ? 1
                                              : -1,
                     .is_flat = shape.is_flat};
    signs += all[p].sign;
  }
  if (count == 1 || abs(signs) == count) return WHORL_OK;
#pragma omp parallel for schedule(dynamic, 16)
  for (int32_t p = 0; p < count; p++) all[p].depth = winding_round(m, p, &all[p].sample);
  for (int32_t depth = 0; depth < INT32_MAX;) {
    int32_t next = INT32_MAX;
    for (int32_t p = 0; p < count; p++)
      if (all[p].depth > depth && all[p].depth < next) next = all[p].depth;
    if ((depth = next) < INT32_MAX) WH_CHECK(judge(m, all, depth));
  }
  weigh(m, all, INT32_MAX, false);
  return WHORL_OK;
}
