/* A binary file has 80 bytes of anything, a count, and 50 bytes for each triangle. It may begin with "solid"
 * as a text does, so its length tells the two apart. */
#include "io/stl.h"

#include "base/c_locale.h"
#include "io/input_file.h"
#include <errno.h>
#include <float.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

enum { HEADER = 84, RECORD = 50, LONGEST_WORD = 127 };

typedef struct {
  wh_pool *pool;
  const char *path;
  FILE *file;
  wh_triangles *triangles;
  int32_t room;
  long line;
  bool starts_line;            /* the last word does */
  char word[LONGEST_WORD + 1]; /* the last; empty at the end of the file */
} reader;

static whorl_status open_file(whorl_context *ctx, const char *path, FILE **file) {
  const char *fault = wh_input_file_fault(path);
  *file = fault ? NULL : fopen(path, "rb");
  return *file ? WHORL_OK
               : wh_fail(ctx, WHORL_ERR_INPUT, "cannot open %s: %s", path, fault ? fault : strerror(errno));
}

static whorl_status read_fault(whorl_context *ctx, const char *path) {
  return wh_fail(ctx, WHORL_ERR_INPUT, "cannot read %s: %s", path, strerror(errno));
}

static uint32_t little_endian(const unsigned char *bytes) {
  return bytes[0] | (uint32_t)bytes[1] << 8 | (uint32_t)bytes[2] << 16 | (uint32_t)bytes[3] << 24;
}

static whorl_status make_room(reader *r, uint32_t room) {
  if (room > WH_MAX_TRIANGLES)
    return wh_fail(r->pool->ctx, WHORL_ERR_INPUT, "%s: there may be %d triangles at most", r->path,
                   WH_MAX_TRIANGLES);
  double(*larger)[3][3] = wh_pool_host(r->pool, room, sizeof *larger, "triangles");
  WH_CHECK(r->pool->status);
  if (r->triangles->count > 0) memcpy(larger, r->triangles->corner, r->triangles->count * sizeof *larger);
  wh_pool_drop(r->pool, r->triangles->corner);
  r->triangles->corner = larger;
  r->room = (int32_t)room;
  return WHORL_OK;
}

static whorl_status read_binary(reader *r, uint32_t count) {
  WH_CHECK(make_room(r, count));
  for (int32_t t = 0; t < r->room; r->triangles->count = ++t) {
    unsigned char record[RECORD];
    if (fread(record, RECORD, 1, r->file) != 1) return read_fault(r->pool->ctx, r->path);
    for (int n = 0; n < 9; n++) {
      const uint32_t bits = little_endian(record + 4 * (3 + n));
      float value;
      memcpy(&value, &bits, sizeof value);
      if (!isfinite(value))
        return wh_fail(r->pool->ctx, WHORL_ERR_INPUT, "%s, triangle %d: a corner is not finite", r->path,
                       t + 1);
      r->triangles->corner[t][n / 3][n % 3] = value;
    }
  }
  return WHORL_OK;
}

static bool is_blank(int c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

/* What cannot be printed becomes a question mark, as does the end of a word that is too long. */
static void next_word(reader *r) {
  int c, length = 0;
  for (r->starts_line = false; is_blank(c = getc_unlocked(r->file)); r->line += c == '\n')
    r->starts_line |= c == '\n' || c == '\r';
  for (; c != EOF && !is_blank(c); c = getc_unlocked(r->file)) {
    if (length < LONGEST_WORD)
      r->word[length++] = (char)(c > ' ' && c <= '~' ? c : '?');
    else
      r->word[length - 1] = '?';
  }
  r->word[length] = '\0';
  ungetc(c, r->file);
}

static bool is_word(const reader *r, const char *word) { return strcasecmp(r->word, word) == 0; }

static whorl_status refuse(const reader *r, const char *wanted) {
  if (ferror(r->file)) return read_fault(r->pool->ctx, r->path);
  return wh_fail(r->pool->ctx, WHORL_ERR_INPUT, "%s, line %ld: expected %s, but found %s%.40s", r->path,
                 r->line, wanted, *r->word ? "" : "the end of the file", r->word);
}

static whorl_status expect(reader *r, const char *word) {
  next_word(r);
  return is_word(r, word) ? WHORL_OK : refuse(r, word);
}

/* After its first word. Programs write anything for the normal of a triangle with no area. */
static whorl_status read_facet(reader *r) {
  if (r->triangles->count == r->room) WH_CHECK(make_room(r, r->room ? 2 * r->room : 64));
  for (int n = 0; n < 5 && !is_word(r, "outer"); n++) next_word(r);
  if (!is_word(r, "outer")) return refuse(r, "outer");
  WH_CHECK(expect(r, "loop"));
  for (int n = 0; n < 9; n++) {
    if (n % 3 == 0) WH_CHECK(expect(r, "vertex"));
    next_word(r);
    char *end;
    const double value = strtod(r->word, &end);
    if (end == r->word || *end || !(fabs(value) <= FLT_MAX)) return refuse(r, "a finite number");
    r->triangles->corner[r->triangles->count][n / 3][n % 3] = value;
  }
  r->triangles->count++;
  WH_CHECK(expect(r, "endloop"));
  return expect(r, "endfacet");
}

/* Whether a loop follows the word "facet", as in a text with no line ends. Reads nothing. */
static bool has_loop(const reader *r) {
  reader ahead = *r;
  const off_t place = ftello(r->file);
  int words = 0;
  do next_word(&ahead);
  while (++words < 5 && !is_word(&ahead, "outer") && !is_word(&ahead, "facet"));
  const bool has_outer = is_word(&ahead, "outer");
  next_word(&ahead);
  return fseeko(r->file, place, SEEK_SET) == 0 && has_outer && is_word(&ahead, "loop");
}

/* A name may have any words, the format's own too. */
static void skip_name(reader *r) {
  do next_word(r);
  while (*r->word &&
         !(is_word(r, "facet") ? r->starts_line || has_loop(r) : r->starts_line && is_word(r, "endsolid")));
}

/* After the first word. There may be several solids. */
static whorl_status read_text(reader *r) {
  do {
    for (skip_name(r); is_word(r, "facet"); next_word(r)) WH_CHECK(read_facet(r));
    if (!is_word(r, "endsolid")) return refuse(r, "facet or endsolid");
    for (int c = 0; c != EOF && c != '\n' && c != '\r';) r->line += (c = getc_unlocked(r->file)) == '\n';
    next_word(r);
  } while (is_word(r, "solid"));
  return *r->word ? refuse(r, "solid") : WHORL_OK;
}

/* A text has no zero where a binary file has its count. */
static whorl_status read_either(reader *r) {
  unsigned char header[HEADER] = {0};
  struct stat facts;
  if (fstat(fileno(r->file), &facts) != 0) return read_fault(r->pool->ctx, r->path);
  const bool has_header = fread(header, 1, HEADER, r->file) == HEADER;
  const uint32_t count = little_endian(header + HEADER - 4);
  const long long length = HEADER + RECORD * (long long)count;
  if (has_header && facts.st_size == length) return read_binary(r, count);
  if (has_header && header[HEADER - 1] == 0)
    return wh_fail(r->pool->ctx, WHORL_ERR_INPUT,
                   "%s: a binary STL file of %u triangles has %lld bytes, but this has %lld", r->path, count,
                   length, (long long)facts.st_size);
  if (fseek(r->file, memcmp(header, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0, SEEK_SET) != 0)
    return read_fault(r->pool->ctx, r->path);
  next_word(r);
  if (is_word(r, "solid")) return read_text(r);
  return wh_fail(r->pool->ctx, WHORL_ERR_INPUT,
                 "%s is no STL file: it has neither the length of a binary one, nor the first word \"solid\"",
                 r->path);
}

whorl_status wh_stl_read(wh_pool *pool, const char *path, wh_triangles *triangles) {
  reader r = {.pool = pool, .path = path, .triangles = triangles, .line = 1};
  *triangles = (wh_triangles){0};
  WH_CHECK(open_file(pool->ctx, path, &r.file));
  locale_t previous = wh_enter_c_locale();
  const whorl_status st = read_either(&r);
  wh_leave_c_locale(previous);
  fclose(r.file);
  WH_CHECK(st);
  return triangles->count > 0 ? WHORL_OK : wh_fail(pool->ctx, WHORL_ERR_INPUT, "%s has no triangles", path);
}

whorl_status wh_stl_checksum(whorl_context *ctx, const char *path, uint64_t *checksum) {
  FILE *file;
  WH_CHECK(open_file(ctx, path, &file));
  unsigned char block[1 << 14];
  uint64_t hash = 0;
  for (size_t length; (length = fread(block, 1, sizeof block - 4, file)) > 0;) {
    memset(block + length, 0, 4);
    for (size_t n = 0; n < length; n += 4)
      hash = (hash ^ hash >> 32 ^ little_endian(block + n)) * UINT64_C(0x9e3779b97f4a7c15) + 1;
  }
  *checksum = hash;
  const whorl_status st = ferror(file) ? read_fault(ctx, path) : WHORL_OK;
  fclose(file);
  return st;
}
