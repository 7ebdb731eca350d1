/* Files that have their name only once they are complete. Until then the name ends in WH_UNFINISHED. */
#ifndef WH_IO_WHOLE_FILE_H
#define WH_IO_WHOLE_FILE_H

#include "base/context.h"
#include <limits.h>
#include <stdio.h>

#define WH_UNFINISHED ".part"

typedef struct {
  whorl_context *ctx;
  char path[PATH_MAX], unfinished[PATH_MAX + sizeof WH_UNFINISHED];
} wh_whole_file;

WH_PRINTF(3) void wh_whole_file_name(whorl_context *ctx, wh_whole_file *file, const char *format, ...);

/* Fails with the text of `error`, an errno value. */
whorl_status wh_whole_file_fault(const wh_whole_file *file, int error);

/* Gives the file its name if `status` is good, and removes it otherwise. */
whorl_status wh_whole_file_end(const wh_whole_file *file, whorl_status status);

/* Makes the file, with what `write` puts into the stream. Numbers are formatted in the C locale. */
whorl_status wh_whole_file_write(const wh_whole_file *file, void (*write)(FILE *stream, const void *contents),
                                 const void *contents);

/* Whether `text` is `ending`, as that of a finished or an unfinished file. */
bool wh_is_file_ending(const char *text, const char *ending);

#endif
