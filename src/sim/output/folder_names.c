/* A case knows the names of its own tables and pictures, but not those of the case that it replaces. So a
 * hidden file keeps the names that components have claimed since the folder last started over. */
#include "sim/output/folder.h"

#include "io/whole_file.h"
#include "sim/component.h"

#define NAMES_FILE ".whorl-outputs"

json_object *wh_folder_read_names(const wh_folder *folder) {
  json_object *names = json_object_from_file(wh_folder_path(folder, NAMES_FILE).text);
  if (json_object_is_type(names, json_type_object)) return names;
  json_object_put(names);
  return json_object_new_object();
}

static void write_names(FILE *stream, const void *names) {
  fputs(json_object_to_json_string((json_object *)names), stream);
}

whorl_status wh_folder_note_names(const wh_folder *folder, bool starts_over) {
  json_object *names = starts_over ? json_object_new_object() : wh_folder_read_names(folder);
  wh_components_list_files(folder->c, names);
  wh_whole_file file;
  wh_whole_file_name(folder->c->ctx, &file, "%s/" NAMES_FILE, folder->path);
  whorl_status st = WHORL_OK;
  if (json_object_object_length(names) > 0)
    st = wh_whole_file_write(&file, write_names, names);
  else
    remove(file.path);
  json_object_put(names);
  return st;
}
