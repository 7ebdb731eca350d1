#include "sim/folder.h"

#include "base/formula_code.h"
#include "io/fld.h"
#include "io/vtkhdf.h"
#include "sim/component.h"
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define OWNER_FILE ".whorl-case"

static whorl_status fault(const wh_folder *folder, const char *action) {
  return wh_fail(folder->c->ctx, WHORL_ERR_IO, "cannot %s the output folder %s: %s", action, folder->path,
                 strerror(errno));
}

/* Collective. A checksum of the elements' shapes and zones, whichever ranks hold them. */
static int64_t mesh_checksum(const wh_mesh *mesh) {
  uint64_t sum = 0;
  for (int32_t e = 0; e < mesh->count; e++) {
    const wh_element *element = &mesh->element[e];
    double xyz[3][27], seed = (double)element->id;
    wh_mesh_nodes(mesh, e, 3, xyz[0]);
    for (int face = 0; face < 6; face++) seed = wh_formula_noise(seed, (double[3]){element->zone[face]});
    for (int i = 0; i < 27; i++) seed = wh_formula_noise(seed, (double[3]){xyz[0][i], xyz[1][i], xyz[2][i]});
    sum += (uint64_t)ldexp(seed + 1, 52);
  }
  MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_UINT64_T, MPI_SUM, mesh->ctx->comm);
  return (int64_t)(sum >> 1);
}

static whorl_status create_and_lock(wh_folder *folder) {
  char path[PATH_MAX];
  if (strlen(folder->path) + strlen(folder->c->output.name) > WH_FLD_MAX_PATH)
    return WH_CASE_FAULT(
        folder->c,
        "the output folder and output_filename may have %d bytes together; try a relative path for %.80s...",
        WH_FLD_MAX_PATH, folder->path);
  snprintf(path, sizeof path, "%s/" OWNER_FILE, folder->path);
  for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
    *slash = '\0';
    if (mkdir(path, 0777) != 0 && errno != EEXIST) return fault(folder, "create");
    *slash = '/';
  }
  folder->owner = fopen(path, "a+");
  if (!folder->owner) return fault(folder, "write in");
  /* Any other error means a file system without locks, which clusters have. */
  if (flock(fileno(folder->owner), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
    return WH_CASE_FAULT(folder->c, "another run is using the output folder %s", folder->path);
  return WHORL_OK;
}

static bool is_result(const wh_folder *folder, const char *name) {
  return wh_components_write(folder->c, name) || strcmp(name, WH_HISTORY_FILE) == 0 ||
         fnmatch(WH_FORCE_FILE_PREFIX "*.csv", name, 0) == 0 ||
         wh_vtkhdf_is_of_series(name, folder->c->output.name) ||
         wh_fld_is_of_series(name, folder->c->output.name) || wh_fld_is_of_series(name, WH_BOUNDARY_SERIES);
}

/* Leaves in `found` the name of a result in the folder, or "". With `remove`, it removes them all instead. */
static whorl_status scan(const wh_folder *folder, bool remove, char found[NAME_MAX + 1]) {
  *found = '\0';
  DIR *directory = opendir(folder->path);
  if (!directory) return fault(folder, "list");
  for (const struct dirent *entry; !*found && (entry = readdir(directory));)
    if (is_result(folder, entry->d_name) && !(remove && unlinkat(dirfd(directory), entry->d_name, 0) == 0))
      snprintf(found, NAME_MAX + 1, "%s", entry->d_name);
  const whorl_status st = remove && *found ? fault(folder, "remove old results from") : WHORL_OK;
  closedir(directory);
  return st;
}

/* A key of `a` that `b` lacks or has another value for, or NULL. */
static const char *unmatched_key(json_object *a, json_object *b) {
  json_object_object_foreach (a, key, value) {
    if (!json_object_equal(value, wh_member(b, key))) return key;
  }
  return NULL;
}

static whorl_status protect_other_results(const wh_folder *folder) {
  char result[NAME_MAX + 1];
  WH_CHECK(scan(folder, false, result));
  if (!*result) return WHORL_OK;
  json_object *ours = folder->c->checked.identity, *theirs = json_object_from_fd(fileno(folder->owner));
  const bool known = json_object_is_type(theirs, json_type_object);
  const char *key = known ? unmatched_key(ours, theirs) : "origin";
  if (!key) key = unmatched_key(theirs, ours);
  if (key)
    wh_set_error(folder->c->ctx,
                 "%s/%s comes from another case: its %.200s differs. Choose another folder with "
                 "--output, or replace the results with --fresh",
                 folder->path, result, key);
  json_object_put(theirs);
  return key ? WHORL_ERR_INPUT : WHORL_OK;
}

whorl_status wh_folder_claim(wh_case *c, const wh_mesh *mesh, bool fresh, wh_folder *folder) {
  *folder = (wh_folder){
      .c = c, .path = *c->output.folder ? c->output.folder : ".", .tables = json_object_new_object()};
  if (c->mesh.path)
    json_object_object_add(c->checked.identity, "mesh", json_object_new_int64(mesh_checksum(mesh)));
  whorl_status st = WHORL_OK;
  if (c->ctx->rank == 0) st = create_and_lock(folder);
  if (c->ctx->rank == 0 && st == WHORL_OK && !fresh) st = protect_other_results(folder);
  return wh_agree(c->ctx, st);
}

static whorl_status clear_and_mark(const wh_folder *folder) {
  char left[NAME_MAX + 1];
  WH_CHECK(scan(folder, true, left));
  const int file = fileno(folder->owner);
  if (ftruncate(file, 0) == 0 &&
      json_object_to_fd(file, folder->c->checked.identity, JSON_C_TO_STRING_PRETTY) == 0)
    return WHORL_OK;
  return fault(folder, "write in");
}

whorl_status wh_folder_start_over(wh_folder *folder) {
  return wh_agree(folder->c->ctx, folder->owner ? clear_and_mark(folder) : WHORL_OK);
}

/* A table whose columns have changed on a resume is kept as NAME.1, or under the next free number. */
whorl_status wh_folder_table(const wh_folder *folder, const char *name, const char *columns, wh_csv *csv) {
  whorl_context *ctx = folder->c->ctx;
  if (!wh_member(folder->tables, name)) {
    json_object_object_add(folder->tables, name, json_object_new_int64(0));
  } else if (wh_csv_continue(ctx, folder->path, name, columns, csv)) {
    return WHORL_OK;
  } else if (access(csv->path, F_OK) == 0) {
    char aside[PATH_MAX + 16];
    int number = 0;
    do snprintf(aside, sizeof aside, "%s.%d", csv->path, ++number);
    while (access(aside, F_OK) == 0);
    if (rename(csv->path, aside) != 0) return fault(folder, "write in");
    wh_info(ctx, "%s has other columns now; its earlier rows are in %s", name, aside);
  }
  return wh_csv_create(ctx, folder->path, name, columns, csv);
}

void wh_folder_release(wh_folder *folder) {
  if (folder->owner) fclose(folder->owner);
  json_object_put(folder->tables);
  *folder = (wh_folder){0};
}
