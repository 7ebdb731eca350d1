#include "picture/colours.h"

#include <math.h>
#include <string.h>

enum { STOPS = 9 };

/* Lightness changes steadily from stop to stop, so that the order also shows without colour. */
static const struct {
  const char *name;
  wh_colour stop[STOPS];
} maps[] = {
    [WH_MAP_DIVERGING] = {"diverging",
                          {0x12275c, 0x1f56a3, 0x4a90cc, 0xa0c9e6, 0xfaf9f6, 0xf5b996, 0xe3744d, 0xb5322d,
                           0x630f22}},
    [WH_MAP_SEQUENTIAL] = {"sequential",
                           {0x170f38, 0x252f70, 0x22548f, 0x1b7896, 0x209b94, 0x4cb983, 0x92d172, 0xd3e47d,
                            0xfbf8bd}},
    [WH_MAP_HEAT] = {"heat",
                     {0x0d0814, 0x381345, 0x6d1a58, 0xa22952, 0xd04540, 0xec722e, 0xf8a535, 0xfcd56b,
                      0xfffbdc}},
    [WH_MAP_GRAY] = {
        "gray", {0x000000, 0x202020, 0x404040, 0x606060, 0x808080, 0x9f9f9f, 0xbfbfbf, 0xdfdfdf, 0xffffff}}};

wh_colour_map wh_colour_map_named(const char *name) {
  wh_colour_map map = WH_MAP_GRAY;
  while (map != WH_MAP_AUTO && strcmp(maps[map].name, name) != 0) map--;
  return map;
}

wh_colour wh_mix_colours(wh_colour a, wh_colour b, double share) {
  wh_colour mixed = 0;
  for (int shift = 0; shift < 24; shift += 8)
    mixed |= (wh_colour)((a >> shift & 255) * (1 - share) + (b >> shift & 255) * share + 0.5) << shift;
  return mixed;
}

wh_colour wh_map_colour(wh_colour_map map, double share) {
  const double at = fmin(fmax(share, 0), 1) * (STOPS - 1);
  const int below = at < STOPS - 1 ? (int)at : STOPS - 2;
  return wh_mix_colours(maps[map].stop[below], maps[map].stop[below + 1], at - below);
}
