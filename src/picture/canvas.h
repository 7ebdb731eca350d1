/* A picture in memory. Pixel (0, 0) is at the top left. What is drawn beyond the edges is dropped. */
#ifndef WH_PICTURE_CANVAS_H
#define WH_PICTURE_CANVAS_H

#include "io/whole_file.h"
#include "picture/colours.h"

typedef struct {
  int width, height;
  uint8_t (*pixel)[3];
} wh_canvas;

void wh_paint_pixel(const wh_canvas *canvas, int x, int y, wh_colour colour, double opacity);
void wh_paint_box(const wh_canvas *canvas, int x, int y, int width, int height, wh_colour colour);

whorl_status wh_write_png(const wh_canvas *canvas, const wh_whole_file *file);

#endif
