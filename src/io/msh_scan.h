/* The values of a Gmsh file, as text or binary. The first failure stays in the file's status, and from then
 * on every value reads as the least allowed. Needs the C locale. */
#ifndef WH_IO_MSH_SCAN_H
#define WH_IO_MSH_SCAN_H

#include "io/records.h"

typedef struct {
  int64_t byte, line;
} wh_msh_place;

typedef struct {
  wh_records *file;
  bool binary_file, binary; /* a binary file has stretches of text */
  int size_bytes;           /* of a count or a tag */
  int64_t line;
  char section[64], word[64];
} wh_msh_scanner;

static inline bool wh_msh_good(const wh_msh_scanner *scan) { return scan->file->status == WHORL_OK; }

/* Fails with "line N, in $SECTION: CAUSE", unless something has failed already. */
WH_PRINTF(2) void wh_msh_refuse(wh_msh_scanner *scan, const char *format, ...);

/* Reads the start of the next word into `word`. Returns false at the end of the file. */
bool wh_msh_word(wh_msh_scanner *scan);

/* Reads the rest of the line, and keeps what fits of its text in quotes. Returns false if that is not all. */
bool wh_msh_quoted(wh_msh_scanner *scan, char *text, size_t size);

/* In a binary file, goes to the next line and reads binary values from there on. */
void wh_msh_start_data(wh_msh_scanner *scan);

/* Gmsh's int, size_t and double. */
int32_t wh_msh_int(wh_msh_scanner *scan, int32_t low, int32_t high, const char *name);
int64_t wh_msh_size(wh_msh_scanner *scan, const char *name);
double wh_msh_real(wh_msh_scanner *scan);

/* A count of things to come, of at least so many values each. The file must have room for them. */
int64_t wh_msh_count(wh_msh_scanner *scan, const char *things, int values);

/* Passes over values that have `bytes` each if they are binary. */
void wh_msh_skip(wh_msh_scanner *scan, int64_t values, int bytes);

wh_msh_place wh_msh_tell(const wh_msh_scanner *scan);
void wh_msh_seek(wh_msh_scanner *scan, wh_msh_place place);

#endif
