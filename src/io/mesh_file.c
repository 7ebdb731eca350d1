#include "io/mesh_file.h"

#include "mesh/draft.h"

whorl_status wh_mesh_load(whorl_context *ctx, const wh_mesh_source *source, wh_mesh **out) {
  wh_draft draft;
  whorl_status st;
  *out = NULL;
  WH_TRY(wh_draft_create(ctx, source, &draft));
  WH_TRY(source->path ? wh_fail(ctx, WHORL_ERR_INPUT, "the format is unknown")
                      : wh_draft_box(&draft, source));
  st = wh_draft_finish(&draft, out);
done:
  wh_draft_free(&draft);
  if (st != WHORL_OK)
    wh_set_error(ctx, "%s: %s", source->path ? source->path : "mesh.box", whorl_last_error(ctx));
  return st;
}
