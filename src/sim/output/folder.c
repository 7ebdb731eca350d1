#include "sim/output/folder.h"

#include "archive/file.h"
#include "io/fld.h"
#include "io/vtkhdf.h"
#include "io/whole_file.h"
#include "mesh/checksum.h"
#include "sim/case/identity.h"
#include "sim/component.h"
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_written_in_place(const wh_folder *folder, const char *name) {
  if (fnmatch(".whorl-*", name, 0) == 0) return true;
  return (fnmatch("*.csv", name, 0) == 0 || fnmatch("*" WH_UNFINISHED, name, 0) == 0) &&
         wh_folder_is_result(folder, name);
}

/* A run appends to its tables, cuts them back, and reuses the names of unfinished files. Through a symbolic
 * link, as in a folder copied with `cp -s`, that would change a file elsewhere. */
static whorl_status refuse_links(const wh_folder *folder) {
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

static whorl_status create_and_lock(wh_folder *folder, const char *lock) {
  char path[PATH_MAX];
  if (strlen(folder->path) > WH_LONGEST_PATH)
    return WH_CASE_FAULT(folder->c,
                         "the output folder's path may have %d bytes; try a relative one for %.80s...",
                         WH_LONGEST_PATH, folder->path);
  snprintf(path, sizeof path, "%s/%s", folder->path, lock);
  for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
    *slash = '\0';
    if (mkdir(path, 0777) != 0 && errno != EEXIST) return wh_folder_fault(folder, "create");
    *slash = '/';
  }
  WH_CHECK(refuse_links(folder));
  /* Its files may be writable when it is not, and then the first checkpoint would fail, much later. */
  if (access(folder->path, W_OK) != 0) return wh_folder_fault(folder, "write in");
  folder->owner = fopen(path, "a+e");
  if (!folder->owner) return wh_folder_fault(folder, "write in");
  /* Any other error means a file system without locks, which clusters have. */
  if (flock(fileno(folder->owner), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
    return WH_CASE_FAULT(folder->c, "another run is using the output folder %s", folder->path);
  return WHORL_OK;
}

static bool is_checkpoint(const void *folder, const char *name) {
  const char *suffix;
  (void)folder;
  return wh_checkpoint_step(name, &suffix) >= 0 && !*suffix;
}

bool wh_folder_is_result(const wh_folder *folder, const char *name) {
  const char *suffix;
  return wh_checkpoint_step(name, &suffix) >= 0 || strcmp(name, WH_END_NOTE) == 0 ||
         wh_components_write(folder->c, name) || strcmp(name, WH_HISTORY_FILE) == 0 ||
         (folder->c->is_for_search && strcmp(name, WH_RESIDUAL_FILE) == 0) ||
         wh_is_file_ending(name, WH_REPORT_FILE) || wh_vtkhdf_is_of_series(name, folder->c->output.name) ||
         wh_fld_is_of_series(name, folder->c->output.name) || wh_fld_is_of_series(name, WH_BOUNDARY_SERIES);
}

bool wh_folder_would_replace(const wh_folder *folder, const char *path) {
  char file[PATH_MAX], output[PATH_MAX];
  if (!realpath(path, file) || !realpath(folder->path, output)) return false;
  char *slash = strrchr(file, '/');
  *slash = '\0';
  return strcmp(file, output) == 0 && wh_folder_is_result(folder, slash + 1);
}

/* Leaves in `found` the name of a chosen file in the folder, or "". With `remove`, removes them all. */
static whorl_status scan(const wh_folder *folder, bool (*chosen)(const void *, const char *),
                         const void *data, bool remove, char found[NAME_MAX + 1]) {
  *found = '\0';
  DIR *directory = opendir(folder->path);
  if (!directory) return wh_folder_fault(folder, "list");
  for (const struct dirent *entry; !*found && (entry = readdir(directory));)
    if (chosen(data, entry->d_name) && !(remove && unlinkat(dirfd(directory), entry->d_name, 0) == 0))
      snprintf(found, NAME_MAX + 1, "%s", entry->d_name);
  const whorl_status st = remove && *found ? wh_folder_fault(folder, "remove old results from") : WHORL_OK;
  closedir(directory);
  return st;
}

whorl_status wh_folder_remove(const wh_folder *folder, bool (*chosen)(const void *, const char *),
                              const void *data) {
  char left[NAME_MAX + 1];
  return scan(folder, chosen, data, true, left);
}

static bool is_result(const void *folder, const char *name) { return wh_folder_is_result(folder, name); }

whorl_status wh_folder_match(const wh_folder *folder, json_object *identity, const char *result) {
  const wh_case *c = folder->c;
  const char *key = json_object_is_type(identity, json_type_object)
                        ? wh_identity_difference(c->checked.identity, identity, !c->is_for_search)
                        : "origin";
  if (!key) return WHORL_OK;
  if (strncmp(key, "the ", 4) == 0) key += 4; /* as that of a model begins */
  return WH_CASE_FAULT(folder->c,
                       "%s comes from another case: its %.200s differs. Choose another folder with "
                       "--output, or replace the results with --fresh",
                       result, key);
}

/* A checkpoint says for itself whose it is, so a folder may be copied without its hidden file. */
static whorl_status protect_other_results(const wh_folder *folder) {
  char result[NAME_MAX + 1], checkpoint[NAME_MAX + 1];
  WH_CHECK(scan(folder, is_result, folder, false, result));
  WH_CHECK(scan(folder, is_checkpoint, folder, false, checkpoint));
  if (!*result) return WHORL_OK;
  json_object *theirs = json_object_from_fd(fileno(folder->owner));
  const whorl_status st = theirs || !*checkpoint
                              ? wh_folder_match(folder, theirs, wh_folder_path(folder, "%s", result).text)
                              : WHORL_OK;
  json_object_put(theirs);
  return st;
}

whorl_status wh_folder_lock(wh_case *c, const wh_mesh *mesh, const char *lock, wh_folder *folder) {
  *folder = (wh_folder){.c = c,
                        .mesh = mesh,
                        .path = *c->output.folder ? c->output.folder : ".",
                        .tables = json_object_new_object(),
                        .meanings = json_object_new_object()};
  if (c->mesh.path)
    json_object_object_add(c->checked.identity, "mesh", json_object_new_int64(wh_mesh_checksum(mesh)));
  if (c->mesh.path && mesh->whole)
    json_object_object_add(c->checked.identity, "mesh of the solids",
                           json_object_new_int64(wh_mesh_checksum(mesh->whole)));
  return wh_agree(c->ctx, c->ctx->rank == 0 ? create_and_lock(folder, lock) : WHORL_OK);
}

whorl_status wh_folder_claim(wh_case *c, const wh_mesh *mesh, bool fresh, wh_folder *folder) {
  WH_CHECK(wh_folder_lock(c, mesh, WH_OWNER_FILE, folder));
  return wh_agree(c->ctx, c->ctx->rank == 0 && !fresh ? protect_other_results(folder) : WHORL_OK);
}

whorl_status wh_folder_mark(const wh_folder *folder, bool starts_over) {
  WH_CHECK(wh_folder_note_names(folder, starts_over));
  const int file = fileno(folder->owner);
  if (ftruncate(file, 0) == 0 &&
      json_object_to_fd(file, folder->c->checked.identity, JSON_C_TO_STRING_PRETTY) == 0)
    return WHORL_OK;
  return wh_folder_fault(folder, "write in");
}

whorl_status wh_folder_unfinish(const wh_folder *folder) {
  if (unlink(wh_folder_path(folder, WH_END_NOTE).text) == 0 || errno == ENOENT) return WHORL_OK;
  return wh_folder_fault(folder, "remove old results from");
}

static bool is_old_result(const void *data, const char *name) {
  const wh_folder *folder = data;
  return wh_folder_is_result(folder, name) || wh_components_listed(folder->old_names, name);
}

/* Checkpoints go first, so that a kill leaves none without the results that lead up to it. */
static whorl_status clear_and_mark(wh_folder *folder) {
  folder->old_names = wh_folder_read_names(folder);
  WH_CHECK(wh_folder_unfinish(folder));
  WH_CHECK(wh_folder_remove(folder, is_checkpoint, folder));
  WH_CHECK(wh_folder_remove(folder, is_old_result, folder));
  return wh_folder_mark(folder, true);
}

whorl_status wh_folder_start_over(wh_folder *folder) {
  return wh_agree(folder->c->ctx, folder->owner ? clear_and_mark(folder) : WHORL_OK);
}

void wh_folder_release(wh_folder *folder) {
  if (folder->owner) fclose(folder->owner);
  json_object_put(folder->tables);
  json_object_put(folder->meanings);
  json_object_put(folder->files);
  json_object_put(folder->old_names);
  *folder = (wh_folder){0};
}
