/* A run appends to its tables, cuts them back, and reuses the names of unfinished files. Through a symbolic
 * link, as in a folder copied with `cp -s`, that would change a file elsewhere. */
#include "sim/output/folder.h"

#include "io/whole_file.h"
#include <dirent.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <sys/stat.h>

static bool is_written_in_place(const wh_folder *folder, const char *name) {
  if (fnmatch(".whorl-*", name, 0) == 0) return true;
  return (fnmatch("*.csv", name, 0) == 0 || fnmatch("*" WH_UNFINISHED, name, 0) == 0) &&
         wh_folder_is_result(folder, name);
}

whorl_status wh_folder_refuse_links(const wh_folder *folder) {
  DIR *directory = opendir(folder->path);
  if (!directory) return wh_folder_fault(folder, "list");
  whorl_status st = WHORL_OK;
  struct stat facts;
  for (const struct dirent *entry; st == WHORL_OK && (entry = readdir(directory));)
    if (is_written_in_place(folder, entry->d_name) &&
        fstatat(dirfd(directory), entry->d_name, &facts, AT_SYMLINK_NOFOLLOW) == 0 &&
        (S_ISLNK(facts.st_mode) || S_ISFIFO(facts.st_mode)))
      st = WH_CASE_FAULT(folder->c,
                         "%s/%s is a link or a pipe, which a run does not write through; copy or remove it",
                         folder->path, entry->d_name);
  closedir(directory);
  return st;
}
