/* Colour maps. */
#ifndef WH_PICTURE_COLOURS_H
#define WH_PICTURE_COLOURS_H

#include <stdint.h>

typedef uint32_t wh_colour; /* 0xRRGGBB */

typedef enum { WH_MAP_AUTO, WH_MAP_DIVERGING, WH_MAP_SEQUENTIAL, WH_MAP_HEAT, WH_MAP_GRAY } wh_colour_map;
#define WH_COLOUR_MAP_NAMES "auto, diverging, sequential, heat, gray"

wh_colour_map wh_colour_map_named(const char *name);

/* The colour at a share of the way along a map other than WH_MAP_AUTO. Beyond 0 and 1 it stays the same. */
wh_colour wh_map_colour(wh_colour_map map, double share);

/* From `a` at share 0 to `b` at 1. */
wh_colour wh_mix_colours(wh_colour a, wh_colour b, double share);

#endif
