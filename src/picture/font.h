/* Text in pictures, from a font of pen strokes. It has the ASCII characters, and shows others as boxes. */
#ifndef WH_PICTURE_FONT_H
#define WH_PICTURE_FONT_H

#include "picture/canvas.h"

/* `size` is the height of a capital in pixels. */
double wh_text_width(const char *text, double size);

/* The text starts at x, with the middle of its capitals at y. */
void wh_paint_text(const wh_canvas *canvas, double x, double y, const char *text, double size,
                   wh_colour colour);

#endif
