#include "io/msh_scan.h"

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

void wh_msh_refuse(wh_msh_scanner *scan, const char *format, ...) {
  if (!wh_msh_good(scan)) return;
  char cause[WH_MESSAGE_SIZE];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(cause, sizeof cause, format, arguments);
  va_end(arguments);
  scan->file->status =
      wh_fail(scan->file->ctx, WHORL_ERR_INPUT, "%s %" PRId64 "%s%s: %s", scan->binary_file ? "byte" : "line",
              scan->binary_file ? wh_msh_tell(scan).byte : scan->line, *scan->section ? ", in " : "",
              scan->section, cause);
}

static void refuse_end(wh_msh_scanner *scan) {
  wh_msh_refuse(scan, "%s", ferror(scan->file->stream) ? strerror(errno) : "the file is cut off");
}

/* A line ends in LF, CRLF or CR. That is left in the stream, for the next word to count. */
static bool ends_line(int c) { return c == '\n' || c == '\r'; }

bool wh_msh_word(wh_msh_scanner *scan) {
  FILE *stream = scan->file->stream;
  size_t length = 0;
  int c = wh_msh_good(scan) ? getc_unlocked(stream) : EOF;
  for (int before = 0; c == ' ' || (c >= '\t' && c <= '\r'); before = c, c = getc_unlocked(stream))
    scan->line += c == '\r' || (c == '\n' && before != '\r');
  for (; c != EOF && c != ' ' && (c < '\t' || c > '\r'); c = getc_unlocked(stream))
    if (length < sizeof scan->word - 1) scan->word[length++] = (char)(c > ' ' && c < 127 ? c : '?');
  if (ends_line(c)) ungetc(c, stream);
  scan->word[length] = '\0';
  return length > 0;
}

bool wh_msh_quoted(wh_msh_scanner *scan, char *text, size_t size) {
  size_t length = 0;
  int quotes = 0, c;
  while ((c = getc_unlocked(scan->file->stream)) != EOF && !ends_line(c)) {
    quotes += c == '"';
    if (c != '"' && quotes == 1 && ++length < size) text[length - 1] = (char)(c < ' ' ? ' ' : c);
  }
  if (feof(scan->file->stream)) refuse_end(scan);
  if (quotes < 2) wh_msh_refuse(scan, "a name in quotes should follow");
  ungetc(c, scan->file->stream);
  text[length < size ? length : size - 1] = '\0';
  return length < size;
}

void wh_msh_start_data(wh_msh_scanner *scan) {
  scan->binary = scan->binary_file;
  for (int c = 0; scan->binary && c != '\n' && c != EOF;) c = getc_unlocked(scan->file->stream);
}

static void take_bytes(wh_msh_scanner *scan, int bytes, void *value) {
  for (int i = 0; i < bytes && wh_msh_good(scan); i++) {
    const int c = getc_unlocked(scan->file->stream);
    if (c == EOF) refuse_end(scan);
    ((unsigned char *)value)[scan->file->swapped ? bytes - 1 - i : i] = (unsigned char)c;
  }
}

static void take_word(wh_msh_scanner *scan) {
  if (!wh_msh_word(scan) || feof(scan->file->stream))
    refuse_end(scan);
  else if (scan->word[0] == '$')
    wh_msh_refuse(scan, "%s comes too early: a count is wrong, or values are missing", scan->word);
  else if (strlen(scan->word) == sizeof scan->word - 1)
    wh_msh_refuse(scan, "\"%.12s...\" is too long for a number", scan->word);
}

static int64_t take_integer(wh_msh_scanner *scan, int bytes, int64_t low, int64_t high, const char *name) {
  int64_t value = 0;
  int32_t half = 0;
  if (scan->binary) {
    take_bytes(scan, bytes, bytes == sizeof half ? (void *)&half : &value);
    value += half;
  } else {
    char *end;
    take_word(scan);
    value = strtoll(scan->word, &end, 10);
    if (*end) wh_msh_refuse(scan, "the %s is \"%s\", not a whole number", name, scan->word);
  }
  if (value < low || value > high)
    wh_msh_refuse(scan, "the %s is %" PRId64 ", not one of %" PRId64 " to %" PRId64, name, value, low, high);
  return wh_msh_good(scan) ? value : low;
}

int32_t wh_msh_int(wh_msh_scanner *scan, int32_t low, int32_t high, const char *name) {
  return (int32_t)take_integer(scan, sizeof(int32_t), low, high, name);
}

int64_t wh_msh_size(wh_msh_scanner *scan, const char *name) {
  return take_integer(scan, scan->size_bytes, 0, INT64_MAX / 4, name);
}

double wh_msh_real(wh_msh_scanner *scan) {
  double value = 0;
  if (scan->binary) {
    take_bytes(scan, sizeof value, &value);
  } else {
    char *end;
    take_word(scan);
    value = strtod(scan->word, &end);
    if (*end) wh_msh_refuse(scan, "\"%s\" is not a number", scan->word);
  }
  return wh_msh_good(scan) ? value : 0;
}

int64_t wh_msh_count(wh_msh_scanner *scan, const char *things, int values) {
  const int64_t count = wh_msh_size(scan, "count");
  if (count > scan->file->size / 2 / values)
    wh_msh_refuse(scan, "the file is cut off, or a count is wrong: it has no room for %" PRId64 " %s", count,
                  things);
  return wh_msh_good(scan) ? count : 0;
}

void wh_msh_skip(wh_msh_scanner *scan, int64_t values, int bytes) {
  enum { WORTH_A_SEEK = 1024 };
  int64_t ignored;
  if (scan->binary && values >= WORTH_A_SEEK) {
    wh_msh_place place = wh_msh_tell(scan);
    if (values > (scan->file->size - place.byte) / bytes) refuse_end(scan);
    if (wh_msh_good(scan)) place.byte += values * bytes;
    wh_msh_seek(scan, place);
    return;
  }
  for (int64_t i = 0; i < values && wh_msh_good(scan); i++)
    scan->binary ? take_bytes(scan, bytes, &ignored) : take_word(scan);
}

wh_msh_place wh_msh_tell(const wh_msh_scanner *scan) {
  return (wh_msh_place){ftello(scan->file->stream), scan->line};
}

void wh_msh_seek(wh_msh_scanner *scan, wh_msh_place place) {
  if (fseeko(scan->file->stream, place.byte, SEEK_SET) != 0) wh_msh_refuse(scan, "%s", strerror(errno));
  scan->line = place.line;
}
