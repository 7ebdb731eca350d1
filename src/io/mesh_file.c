#include "io/mesh_file.h"

#include "io/msh.h"
#include "io/nek_mesh.h"
#include "mesh/whole.h"
#include <string.h>
#include <strings.h>

static const struct {
  const char *ending;
  whorl_status (*read)(wh_records *file, wh_draft *draft);
} formats[] = {{".nmsh", wh_read_nmsh}, {".re2", wh_read_re2}, {".rea", wh_read_rea}, {".msh", wh_read_msh}};

/* An index into the formats, or -1. */
static int format_of(const char *path) {
  const char *ending = strrchr(path, '.');
  for (int f = 0; ending && f < (int)(sizeof formats / sizeof *formats); f++)
    if (strcasecmp(ending, formats[f].ending) == 0) return f;
  return -1;
}

bool wh_is_mesh_file(const char *path) { return format_of(path) >= 0; }

const char *wh_foreign_file(const char *path) {
  static const struct {
    const char *ending, *what;
  } known[] = {
      {".box",
       "this is a .box file, the input of Nek5000's genbox; run genbox for an .re2 mesh, or give mesh.box in the case"},
      {".par",
       "this is a .par file, the parameters of a Nek5000 or nekRS case; whorl import translates it, and its mesh is the .re2 file"},
      {".geo",
       "this is a .geo file, a script from which Gmsh makes a mesh; run gmsh -3 on it, or gmsh -2 in 2D, for a .msh file"},
      {".exo", "this is an Exodus mesh; convert it to .re2 with Nek5000's exo2nek"},
      {".cgns", "this is a CGNS mesh; convert it to .re2 with Nek5000's cgns2nek"}};
  const char *ending = strrchr(path, '.');
  for (size_t k = 0; ending && k < sizeof known / sizeof *known; k++)
    if (strcasecmp(ending, known[k].ending) == 0) return known[k].what;
  return NULL;
}

static whorl_status read_by_ending(const char *path, wh_records *file, wh_draft *draft) {
  const int format = format_of(path);
  if (format >= 0) return formats[format].read(file, draft);
  if (wh_foreign_file(path)) return wh_fail(draft->ctx, WHORL_ERR_INPUT, "%s", wh_foreign_file(path));
  return wh_fail(draft->ctx, WHORL_ERR_INPUT,
                 "the name of a mesh file must end in .nmsh, .re2, .rea or .msh");
}

static whorl_status read_file(const char *path, wh_draft *draft) {
  wh_records file;
  whorl_status st = wh_records_open(draft->ctx, path, &file);
  if (st == WHORL_OK) st = read_by_ending(path, &file, draft);
  wh_records_close(&file);
  return st;
}

static whorl_status load(whorl_context *ctx, const wh_mesh_source *source, bool skips_own_solids,
                         const wh_mesh *fluid, int later_block, wh_mesh **out) {
  wh_draft draft;
  whorl_status st;
  *out = NULL;
  WH_TRY(wh_draft_create(ctx, source, &draft));
  draft.skips_own_solids = skips_own_solids;
  draft.fluid = fluid;
  draft.later_block = later_block;
  WH_TRY(source->path ? read_file(source->path, &draft) : wh_draft_box(&draft, source));
  st = wh_draft_finish(&draft, out);
done:
  wh_draft_free(&draft);
  return st;
}

/* Whether it matters which of the boundary's faces have a solid behind them. */
static bool needs_solids(const wh_mesh_source *source, const wh_mesh *mesh) {
  for (int32_t z = 0; z < mesh->zone_count && mesh->left_out > 0; z++)
    if (mesh->zone[z].unrecorded || !wh_has_condition(source, &mesh->zone[z])) return true;
  return false;
}

static whorl_status name_source(whorl_context *ctx, const wh_mesh_source *source, whorl_status status) {
  if (status != WHORL_OK)
    wh_set_error(ctx, "%s: %s", source->path ? source->path : "mesh.box", whorl_last_error(ctx));
  return status;
}

/* A file's own solids can far outnumber its fluid, and most cases can do without reading them. */
whorl_status wh_mesh_load(whorl_context *ctx, const wh_mesh_source *source, wh_mesh **out) {
  const bool skips =
      source->zone_count + source->region_count + source->solid_count + source->periodic_count == 0;
  whorl_status st = load(ctx, source, skips, NULL, 0, out);
  if (st == WHORL_OK && skips && needs_solids(source, *out)) {
    wh_mesh_destroy(*out);
    st = load(ctx, source, false, NULL, 0, out);
  }
  return name_source(ctx, source, st);
}

whorl_status wh_mesh_load_whole(const wh_mesh_source *source, wh_mesh *fluid) {
  whorl_context *ctx = fluid->ctx;
  whorl_status st = load(ctx, source, false, fluid, 0, &fluid->whole);
  if (st == WHORL_OK) st = wh_join_whole(fluid);
  if (st == WHORL_ERR_INPUT) wh_set_error(ctx, "with the solids that conduct: %s", whorl_last_error(ctx));
  return name_source(ctx, source, st);
}

whorl_status wh_mesh_load_block(const wh_mesh_source *source, const wh_mesh *fluid, int block,
                                wh_mesh **out) {
  return name_source(fluid->ctx, source, load(fluid->ctx, source, false, fluid, block - 1, out));
}
