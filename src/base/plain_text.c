#include "base/plain_text.h"

#include <string.h>

/* The bytes of the first character, or 0 if it is malformed or controls a terminal. */
static int plain_length(const char *text) {
  static const unsigned least[] = {0, 0, 0xA0, 0x800, 0x10000};
  const unsigned char *byte = (const unsigned char *)text;
  if (*byte < 0xC0 || *byte > 0xF4) return *byte >= ' ' && *byte <= '~';
  const int length = 2 + (*byte >= 0xE0) + (*byte >= 0xF0);
  unsigned code = *byte & 0x7F >> length;
  for (int i = 1; i < length; i++) {
    if (byte[i] >> 6 != 2) return 0;
    code = code << 6 | (byte[i] & 0x3F);
  }
  const bool surrogate = code >= 0xD800 && code < 0xE000;
  return code >= least[length] && code <= 0x10FFFF && !surrogate ? length : 0;
}

bool wh_is_plain_text(const char *text) {
  while (plain_length(text)) text += plain_length(text);
  return !*text;
}

void wh_make_plain_text(char *text) {
  for (int length; *text; text += length ? length : 1) {
    length = plain_length(text);
    if (!length && strncmp(text, "\n  ", 3) != 0) *text = '?';
  }
}
