/* Takes an output folder back to the moment of a checkpoint, which lists its files and the length of each
 * table. Rank 0 does the work. */
#include "sim/output/folder.h"

#include "archive/file.h"
#include "io/fld.h"
#include "io/vtkhdf.h"
#include <dirent.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* A checkpoint must not reach the disk before the rows that it counts on. */
static int64_t settled_length(const char *path) {
  struct stat facts;
  const int file = open(path, O_RDONLY);
  if (file < 0) return 0;
  fsync(file);
  const int64_t length = fstat(file, &facts) == 0 ? facts.st_size : 0;
  close(file);
  return length;
}

static whorl_status take_stock(wh_folder *folder) {
  json_object_object_foreach (folder->tables, name, length) {
    json_object_set_int64(length, settled_length(wh_folder_path(folder, "%s", name).text));
  }
  DIR *directory = opendir(folder->path);
  if (!directory) return wh_folder_fault(folder, "list");
  json_object_put(folder->files);
  folder->files = json_object_new_object();
  for (const struct dirent *entry; (entry = readdir(directory));)
    if (entry->d_name[0] != '.') json_object_object_add(folder->files, entry->d_name, NULL);
  closedir(directory);
  return WHORL_OK;
}

void wh_folder_archive(wh_folder *folder, wh_archive *archive) {
  whorl_context *ctx = folder->c->ctx;
  if (!wh_archive_loads(archive))
    wh_archive_note(archive, wh_agree(ctx, ctx->rank == 0 ? take_stock(folder) : WHORL_OK));
  wh_archive_enter(archive, "folder");
  wh_archive_json(archive, "tables", &folder->tables);
  wh_archive_json(archive, "meanings", &folder->meanings);
  wh_archive_json(archive, "files", &folder->files);
  wh_archive_leave(archive);
  if (wh_archive_status(archive) != WHORL_OK) return;
  if (wh_archive_loads(archive) && !(json_object_is_type(folder->tables, json_type_object) &&
                                     json_object_is_type(folder->meanings, json_type_object) &&
                                     json_object_is_type(folder->files, json_type_object)))
    wh_archive_note(archive,
                    WH_CASE_FAULT(folder->c, "the checkpoint in %s does not list its files", folder->path));
}

static whorl_status cut_table(const wh_folder *folder, const char *name, int64_t length) {
  const wh_path path = wh_folder_path(folder, "%s", name);
  struct stat facts;
  if (stat(path.text, &facts) != 0 || facts.st_size <= length || truncate(path.text, length) == 0)
    return WHORL_OK;
  return wh_folder_fault(folder, "cut back a table in");
}

static whorl_status rewind_file(const wh_folder *folder, const char *name) {
  json_object *length = wh_member(folder->tables, name);
  /* The checkpoint's word alone cuts no file. */
  if (length && fnmatch("*.csv", name, 0) == 0 && wh_folder_is_result(folder, name))
    return cut_table(folder, name, json_object_get_int64(length));
  const char *suffix;
  const bool goes =
      wh_checkpoint_step(name, &suffix) >= 0
          ? strcmp(suffix, WH_ARCHIVE_UNFINISHED) == 0
          : wh_folder_is_result(folder, name) && !json_object_object_get_ex(folder->files, name, NULL);
  if (!goes || remove(wh_folder_path(folder, "%s", name).text) == 0) return WHORL_OK;
  return wh_folder_fault(folder, "remove later results from");
}

/* How the name of a numbered file goes on after that of its series. */
typedef struct {
  const char *infix, *ending; /* before and after the number */
} numbering;

static const numbering of_fld = {"0.f", ""}, of_vtkhdf = {"_", WH_VTKHDF_ENDING}, of_pictures = {".", ".png"};

/* The highest among the files of the last checkpoint, or -1. */
static int32_t last_number(const wh_folder *folder, const char *series, numbering how) {
  int32_t last = -1;
  if (!folder->files) return last;
  char stem[NAME_MAX + 1];
  const int length = snprintf(stem, sizeof stem, "%.*s%s", WH_MAX_NAME, series, how.infix);
  json_object_object_foreach (folder->files, name, nothing) {
    (void)nothing;
    const size_t digits = strncmp(name, stem, length) == 0 ? strspn(name + length, "0123456789") : 0;
    if (digits < 5 || digits > 9 || strcmp(name + length + digits, how.ending) != 0) continue;
    const int32_t number = (int32_t)strtol(name + length, NULL, 10);
    if (number > last) last = number;
  }
  return last;
}

static int32_t number_after(const wh_folder *folder, int32_t last) {
  MPI_Bcast(&last, 1, MPI_INT32_T, 0, folder->c->ctx->comm); /* only rank 0 keeps the list up to date */
  return last + 1;
}

int32_t wh_folder_first_field_file(const wh_folder *folder, const char *series) {
  const int32_t fld = last_number(folder, series, of_fld), vtkhdf = last_number(folder, series, of_vtkhdf);
  return number_after(folder, fld > vtkhdf ? fld : vtkhdf);
}

int32_t wh_folder_first_picture(const wh_folder *folder, const char *series) {
  return number_after(folder, last_number(folder, series, of_pictures));
}

/* If `index` is a series' name and then `ending`, has it end with the last file that is left. */
static whorl_status rewind_index(const wh_folder *folder, const char *index, const char *ending) {
  const int length = (int)strlen(index) - (int)strlen(ending);
  if (length < 1 || strcmp(index + length, ending) != 0 || !wh_folder_is_result(folder, index))
    return WHORL_OK;
  char series[NAME_MAX + 1];
  snprintf(series, sizeof series, "%.*s", length, index);
  const bool is_vtkhdf = strcmp(ending, WH_VTKHDF_ENDING) == 0;
  const wh_series_file last = {folder->path, series,
                               last_number(folder, series, is_vtkhdf ? of_vtkhdf : of_fld)};
  if (last.counter < 0) return WHORL_OK;
  return is_vtkhdf ? wh_vtkhdf_rewind(folder->mesh, folder->c->flow.order + 1, last)
                   : wh_fld_write_index(folder->c->ctx, last);
}

static whorl_status rewind_files(const wh_folder *folder) {
  WH_CHECK(wh_folder_unfinish(folder));
  DIR *directory = opendir(folder->path);
  if (!directory) return wh_folder_fault(folder, "list");
  whorl_status st = WHORL_OK;
  for (const struct dirent *entry; st == WHORL_OK && (entry = readdir(directory));)
    st = rewind_file(folder, entry->d_name);
  closedir(directory);
  WH_CHECK(st);
  json_object_object_foreach (folder->files, name, nothing) {
    WH_CHECK(rewind_index(folder, name, "0.nek5000"));
    WH_CHECK(rewind_index(folder, name, WH_VTKHDF_ENDING));
    (void)nothing;
  }
  return wh_folder_mark(folder, false);
}

whorl_status wh_folder_rewind(const wh_folder *folder) {
  return wh_agree(folder->c->ctx, folder->owner ? rewind_files(folder) : WHORL_OK);
}

/* The length of a file up to the end of its last whole line. */
static int64_t whole_lines(const char *path, int64_t length) {
  FILE *file = fopen(path, "r");
  if (!file) return length;
  while (length > 0 && fseeko(file, length - 1, SEEK_SET) == 0 && fgetc(file) != '\n') length--;
  fclose(file);
  return length;
}

/* Warns of a table that has lost rows since the checkpoint, and removes the rest of a torn one. */
static whorl_status mend_table(const wh_folder *folder, const char *name, bool *has_lost) {
  const wh_path path = wh_folder_path(folder, "%s", name);
  const long long noted = json_object_get_int64(wh_member(folder->tables, name));
  struct stat facts;
  const long long whole = stat(path.text, &facts) == 0 ? whole_lines(path.text, facts.st_size) : 0;
  *has_lost = whole < noted;
  if (!*has_lost) return WHORL_OK;
  wh_warn(folder->c->ctx,
          "%s is shorter than at the checkpoint, with %lld bytes of %lld: some rows are missing", path.text,
          whole, noted);
  return cut_table(folder, name, whole);
}

/* As NAME.1, or under the next free number. */
static whorl_status set_aside(const wh_folder *folder, const char *name, const char *reason) {
  const wh_path path = wh_folder_path(folder, "%s", name);
  if (access(path.text, F_OK) != 0) return WHORL_OK;
  wh_path aside;
  int number = 0;
  do aside = wh_folder_path(folder, "%s.%d", name, ++number);
  while (access(aside.text, F_OK) == 0);
  if (rename(path.text, aside.text) != 0) return wh_folder_fault(folder, "write in");
  wh_info(folder->c->ctx, "%s %s; its earlier rows are in %s", name, reason, aside.text);
  return WHORL_OK;
}

whorl_status wh_folder_table(const wh_folder *folder, const char *name, const char *columns,
                             const char *meaning, wh_csv *csv) {
  whorl_context *ctx = folder->c->ctx;
  const bool has_changed = wh_member(folder->meanings, name) && !wh_text_is(folder->meanings, name, meaning);
  json_object_object_add(folder->meanings, name, json_object_new_string(meaning));
  if (!wh_member(folder->tables, name)) {
    json_object_object_add(folder->tables, name, json_object_new_int64(0));
  } else if (ctx->rank == 0) {
    bool has_lost;
    WH_CHECK(mend_table(folder, name, &has_lost));
    const bool has_blocks = *columns == '#' || strchr(columns, '\n'); /* of rows, which readers count */
    const char *reason = has_changed              ? "has other settings now"
                         : has_lost && has_blocks ? "begins anew"
                                                  : NULL;
    if (!reason && wh_csv_continue(ctx, folder->path, name, columns, csv)) return WHORL_OK;
    WH_CHECK(set_aside(folder, name, reason ? reason : "has other columns now"));
  }
  return wh_csv_create(ctx, folder->path, name, columns, csv);
}

void wh_folder_outdate(const wh_folder *folder, const char *name) {
  if (!wh_member(folder->meanings, name))
    json_object_object_add(folder->meanings, name, json_object_new_string("1.0"));
}
