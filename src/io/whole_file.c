#include "io/whole_file.h"

#include "base/c_locale.h"
#include <errno.h>
#include <stdarg.h>
#include <string.h>
#include <unistd.h>

void wh_whole_file_name(whorl_context *ctx, wh_whole_file *file, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(file->path, sizeof file->path, format, arguments);
  va_end(arguments);
  snprintf(file->unfinished, sizeof file->unfinished, "%s" WH_UNFINISHED, file->path);
  file->ctx = ctx;
}

whorl_status wh_whole_file_fault(const wh_whole_file *file, int error) {
  return wh_fail(file->ctx, WHORL_ERR_IO, "cannot write %s: %s", file->path, strerror(error));
}

whorl_status wh_whole_file_end(const wh_whole_file *file, whorl_status status) {
  if (status == WHORL_OK && rename(file->unfinished, file->path) != 0)
    status = wh_whole_file_fault(file, errno);
  if (status != WHORL_OK) unlink(file->unfinished);
  return status;
}

whorl_status wh_whole_file_write(const wh_whole_file *file, void (*write)(FILE *stream, const void *contents),
                                 const void *contents) {
  FILE *stream = fopen(file->unfinished, "w");
  if (!stream) return wh_whole_file_fault(file, errno);
  locale_t previous = wh_enter_c_locale();
  write(stream, contents);
  wh_leave_c_locale(previous);
  const bool failed = ferror(stream);
  return wh_whole_file_end(file, fclose(stream) != 0 || failed ? wh_whole_file_fault(file, errno) : WHORL_OK);
}

bool wh_is_file_ending(const char *text, const char *ending) {
  const size_t length = strlen(ending);
  return strncmp(text, ending, length) == 0 && (!text[length] || strcmp(text + length, WH_UNFINISHED) == 0);
}
