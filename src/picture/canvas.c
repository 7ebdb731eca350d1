#include "picture/canvas.h"

#include <errno.h>
#include <png.h>

void wh_paint_pixel(const wh_canvas *canvas, int x, int y, wh_colour colour, double opacity) {
  if (x < 0 || x >= canvas->width || y < 0 || y >= canvas->height) return;
  uint8_t *pixel = canvas->pixel[(size_t)y * canvas->width + x];
  if (opacity < 1) colour = wh_mix_colours(pixel[0] << 16 | pixel[1] << 8 | pixel[2], colour, opacity);
  for (int i = 0; i < 3; i++) pixel[i] = (uint8_t)(colour >> (16 - 8 * i));
}

void wh_paint_box(const wh_canvas *canvas, int x, int y, int width, int height, wh_colour colour) {
  for (int j = 0; j < height; j++)
    for (int i = 0; i < width; i++) wh_paint_pixel(canvas, x + i, y + j, colour, 1);
}

whorl_status wh_write_png(const wh_canvas *canvas, const wh_whole_file *file) {
  png_image image = {.version = PNG_IMAGE_VERSION,
                     .width = canvas->width,
                     .height = canvas->height,
                     .format = PNG_FORMAT_RGB};
  errno = 0;
  const bool written = png_image_write_to_file(&image, file->unfinished, false, canvas->pixel, 0, NULL);
  return wh_whole_file_end(file, written ? WHORL_OK : wh_whole_file_fault(file, errno ? errno : EIO));
}
