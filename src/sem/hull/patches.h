/* Sets of a hull's triangles, while it is mended. All calls are local. */
#ifndef WH_SEM_HULL_PATCHES_H
#define WH_SEM_HULL_PATCHES_H

#include "sem/hull/pieces.h"

enum { WH_PATCH_SAMPLES = 32 };

/* A *sheet* is made of pieces that meet two at a seam, without sharing corners. A *shell* is a sheet that
 * stands alone, or several that are *tied*: they meet more than two at an edge, or across a gap. */
typedef struct {
  wh_pool *pool;
  wh_hull *hull;
  wh_hull_pieces pieces;
  wh_patches sheets, shells;
  int32_t *partner; /* [side]: the only other one on its seam, or negative */
  bool *is_tied;    /* [sheet] */
  int8_t *facing;   /* [triangle]: 1 as in the file, -1 if turned, and 0 if it bounds nothing */
} wh_mender;

typedef struct {
  double volume; /* with holes closed towards its middle */
  double lead;   /* the share of its area that faces as in the file, less the share that is turned */
  bool is_mixed; /* the lead is too small to tell how the file meant it */
  bool is_flat;
} wh_patch_shape;

wh_patch_shape wh_measure_patch(const wh_mender *m, const wh_patches *all, int32_t p);
void wh_turn_patch(const wh_mender *m, const wh_patches *all, int32_t p, int factor);

/* Sets the weights of its triangles to this multiple of their facing. */
void wh_weigh_patch(const wh_mender *m, const wh_patches *all, int32_t p, int32_t factor);

/* The step through its list that takes WH_PATCH_SAMPLES triangles at most. */
int32_t wh_patch_stride(const wh_patches *all, int32_t p);

/* The winding number just in front of a triangle, or behind it. NaN if it is too thin to have a front. */
double wh_winding_beside(const wh_mender *m, int32_t t, bool in_front);

/* Fails with "the inside is in doubt at (x, y, z), where " and the reason. */
whorl_status wh_doubt(const wh_mender *m, int32_t t, const char *reason);

/* The stages. The first gives the triangles of each sheet one facing. The last needs shells that face out,
 * with their weights, and leaves the hull's weights and dipoles final. */
whorl_status wh_find_sheets(wh_mender *m);
whorl_status wh_find_shells(wh_mender *m);
whorl_status wh_find_cavities(const wh_mender *m);

#endif
