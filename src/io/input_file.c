#include "io/input_file.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

const char *wh_input_file_fault(const char *path) {
  struct stat facts;
  if (stat(path, &facts) != 0 || access(path, R_OK) != 0) return strerror(errno);
  if (S_ISDIR(facts.st_mode)) return "it is a folder, not a plain file";
  if (!S_ISREG(facts.st_mode)) return "it is a pipe or a device, not a plain file";
  return facts.st_size == 0 ? "it is empty" : NULL;
}
