#include "picture/font.h"

#include <math.h>
#include <string.h>

/* A glyph is strokes, with ";" between them. A stroke is points, each two hexadecimal digits x and y, and a
 * point after "~" is the control point of a quadratic curve between its neighbours. Descenders reach down to
 * y = 1, letters stand on 4, small ones reach up to b and capitals to e. The last glyph is the box. */
/* clang-format off */
static const char *const glyphs[96] = {
    /* space ! " # */ "", "0e 08; 04 04", "0e 0b; 3e 3b", "3e 14; 7e 54; 1b 8b; 07 77",
    /* $ */ "6c ~5d 3d ~0d 0b ~09 39 ~69 67 ~65 35 ~15 06; 3f 33",
    /* % */ "14 8e; 2e ~0e 0c ~0a 2a ~4a 4c ~4e 2e; 78 ~58 56 ~54 74 ~94 96 ~98 78",
    /* & ' ( ) */ "84 2b ~0e 3e ~6e 4b 18 ~04 34 ~64 79", "0e 0b", "3f ~0c 09 ~05 32", "0f ~3c 39 ~35 02",
    /* * + , - . / */ "3e 38; 0d 69; 09 6d", "3b 35; 08 68", "15 02", "08 48", "04 04", "03 5f",
    /* 0 1 2 */ "3e ~6e 69 ~64 34 ~04 09 ~0e 3e", "0c 3e 34; 04 64", "0c ~1e 3e ~6e 6b ~69 04 64",
    /* 3 4 */ "0d ~1e 3e ~6e 6c ~69 29 ~69 67 ~64 34 ~14 05", "54 5e 07 77",
    /* 5 6 7 */ "6e 1e 09 ~1a 3a ~6a 67 ~64 34 ~14 05", "5e ~0e 08 ~04 34 ~64 67 ~6a 3a ~1a 08", "0e 6e 24",
    /* 8 */ "39 ~09 0c ~0e 3e ~6e 6c ~69 39 ~09 07 ~04 34 ~64 67 ~69 39",
    /* 9 : ; < */ "14 ~64 6a ~6e 3e ~0e 0b ~08 38 ~58 6a", "0a 0a; 04 04", "1a 1a; 15 02", "6b 08 65",
    /* = > ? */ "0a 6a; 07 67", "0b 68 05", "0d ~1e 3e ~5e 5c ~5a 29 27; 24 24",
    /* @ A */ "6b ~3b 38 ~36 66 6b; 66 ~96 99 ~9e 5e ~0e 08 ~03 63", "04 4e 84; 17 77",
    /* B C */ "04 0e 3e ~6e 6c ~69 39 09; 39 ~79 77 ~74 34 04", "7d ~6e 4e ~0e 09 ~04 44 ~64 75",
    /* D E F */ "04 0e 2e ~7e 79 ~74 24 04", "6e 0e 04 64; 09 59", "6e 0e 04; 09 59",
    /* G H I J */ "7d ~6e 4e ~0e 09 ~04 44 ~64 75 79 49", "0e 04; 7e 74; 09 79", "0e 04", "4e 47 ~44 14 04",
    /* K L M N */ "0e 04; 6e 08; 2a 74", "0e 04 64", "04 0e 46 8e 84", "04 0e 74 7e",
    /* O P */ "4e ~8e 89 ~84 44 ~04 09 ~0e 4e", "04 0e 3e ~6e 6b ~68 38 08",
    /* Q R */ "4e ~8e 89 ~84 44 ~04 09 ~0e 4e; 56 82", "04 0e 3e ~6e 6b ~69 39 09; 39 74",
    /* S T U */ "6d ~5e 3e ~0e 0c ~0a 39 ~68 66 ~64 34 ~14 05", "0e 8e; 4e 44", "0e 08 ~04 44 ~74 78 7e",
    /* V W X Y Z */ "0e 44 8e", "0e 34 6d 94 ce", "0e 74; 7e 04", "0e 49 8e; 49 44", "0e 7e 04 74",
    /* [ backslash ] ^ _ ` */ "3f 0f 02 32", "0f 53", "0f 3f 32 02", "0a 3e 6a", "02 62", "0f 2d",
    /* a b */ "1b 2b ~5b 58 54; 58 38 ~08 06 ~04 24 ~44 56", "0f 04; 09 ~1b 3b ~6b 68 ~64 34 ~14 06",
    /* c d */ "5b 3b ~0b 08 ~04 34 54", "6f 64; 69 ~5b 3b ~0b 08 ~04 34 ~54 66",
    /* e f */ "08 68 ~6b 3b ~0b 08 ~04 34 54", "14 1c ~1f 4f; 0b 4b",
    /* g h */ "6b 64 ~61 31 11; 69 ~5b 3b ~0b 08 ~04 34 ~54 66", "0f 04; 09 ~1b 3b ~5b 58 54",
    /* i j k l */ "0b 04; 0e 0e", "2b 23 ~21 01; 2e 2e", "0f 04; 5b 07; 28 54", "0f 04",
    /* m n */ "0b 04; 09 ~1b 3b ~5b 58 54; 59 ~6b 8b ~ab a8 a4", "0b 04; 09 ~1b 3b ~5b 58 54",
    /* o p */ "3b ~6b 68 ~64 34 ~04 08 ~0b 3b", "0b 01; 09 ~1b 3b ~6b 68 ~64 34 ~14 06",
    /* q r */ "6b 61; 69 ~5b 3b ~0b 08 ~04 34 ~54 66", "0b 04; 08 ~1b 4b",
    /* s t u */ "5b 2b ~0b 09 ~08 28 ~57 56 ~54 24 04", "1d 16 ~14 44; 0b 4b", "0b 07 ~04 24 ~44 56; 5b 54",
    /* v w x y z */ "0b 34 6b", "0b 24 5b 84 ab", "0b 64; 6b 04", "0b 34; 6b 34 ~21 01", "0b 5b 04 54",
    /* { | } */ "4f ~2f 2c ~29 09 ~29 25 ~22 42", "0f 02", "0f ~2f 2c ~29 49 ~29 25 ~22 02",
    /* ~ box */ "08 ~2b 39 ~47 6a", "04 0d 5d 54 04",
};
/* clang-format on */

enum { CAPITAL = 10, MIDDLE = 9, SPACE = 2, PIECES = 6 /* of a curve */, MAX_LINES = 12 * PIECES };
#define GAP 2.7  /* between glyphs */
#define PEN 0.66 /* its radius */

typedef struct {
  double x, y;
} point;

typedef struct {
  int count;
  point line[MAX_LINES][2];
  double width;
} outline;

static int digit(char c) { return c <= '9' ? c - '0' : c - 'a' + 10; }

static void draw_to(outline *o, point *pen, point to) {
  o->line[o->count][0] = *pen;
  o->line[o->count++][1] = *pen = to;
  o->width = fmax(o->width, to.x);
}

static void curve_to(outline *o, point *pen, point control, point to) {
  const point from = *pen;
  for (int i = 1; i <= PIECES; i++) {
    const double t = (double)i / PIECES, a = (1 - t) * (1 - t), b = 2 * t * (1 - t), c = t * t;
    draw_to(o, pen, (point){a * from.x + b * control.x + c * to.x, a * from.y + b * control.y + c * to.y});
  }
}

static point next_point(const char **text) {
  const char *at = *text + strspn(*text, " ;~");
  *text = at + 2;
  return (point){digit(at[0]), digit(at[1])};
}

static outline trace(unsigned char character) {
  const char *text = glyphs[character >= ' ' && character <= '~' ? character - ' ' : 95];
  outline o = {.width = *text ? 0 : SPACE};
  point pen = {0, 0};
  for (bool first = true; *text; first = false) {
    const bool moves = first || *text == ';', curves = text[1] == '~';
    const point p = next_point(&text);
    if (moves) o.width = fmax(o.width, (pen = p).x);
    if (curves) curve_to(&o, &pen, p, next_point(&text));
    if (!moves && !curves) draw_to(&o, &pen, p);
  }
  return o;
}

/* From the nearest stroke. Dots count as nearer, which makes them bolder. */
static double distance(const outline *o, point p) {
  double nearest = INFINITY;
  for (int i = 0; i < o->count; i++) {
    const point a = o->line[i][0], along = {o->line[i][1].x - a.x, o->line[i][1].y - a.y};
    const double square = along.x * along.x + along.y * along.y;
    const double t =
        square > 0 ? fmin(fmax(((p.x - a.x) * along.x + (p.y - a.y) * along.y) / square, 0), 1) : 0;
    const double x = p.x - a.x - t * along.x, y = p.y - a.y - t * along.y;
    nearest = fmin(nearest, sqrt(x * x + y * y) - (square > 0 ? 0 : PEN / 2));
  }
  return nearest;
}

static bool continues_character(char byte) { return (byte & 0xc0) == 0x80; }

double wh_text_width(const char *text, double size) {
  double width = 0;
  for (; *text; text++) width += continues_character(*text) ? 0 : trace(*text).width + GAP;
  return fmax(width - GAP, 0) * size / CAPITAL;
}

void wh_paint_text(const wh_canvas *canvas, double x, double y, const char *text, double size,
                   wh_colour colour) {
  const double unit = size / CAPITAL;
  for (; *text && x < canvas->width; text++) {
    if (continues_character(*text)) continue;
    const outline o = trace(*text);
    for (int j = (int)(y - size); j <= y + size; j++)
      for (int i = (int)(x - 2 * unit); i <= x + (o.width + 2) * unit; i++) {
        const double away = distance(&o, (point){(i + 0.5 - x) / unit, MIDDLE - (j + 0.5 - y) / unit});
        const double opacity = (PEN - away) * unit + 0.5;
        if (opacity > 0) wh_paint_pixel(canvas, i, j, colour, opacity);
      }
    x += (o.width + GAP) * unit;
  }
}
