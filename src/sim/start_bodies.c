/* Bodies on springs go on from where a restart file has them. */
#include "sim/start.h"

#include "archive/file.h"
#include "motion/bodies.h"

whorl_status wh_restart_bodies(wh_case *c, const wh_mesh *mesh, const wh_snapshot *snapshot) {
  if (!wh_case_body(c, 0)) return WHORL_OK;
  if (snapshot->format != WH_WHORL_CHECKPOINT) {
    wh_warn(c->ctx, "%s does not hold the motion of bodies, so they start at their own position and velocity",
            snapshot->path);
    return WHORL_OK;
  }
  wh_archive *archive;
  const whorl_status st = wh_archive_open(mesh, snapshot->path, &archive);
  if (st == WHORL_OK) {
    wh_archive_enter(archive, "flow");
    wh_archive_enter(archive, "motion");
    for (int n = 0; wh_case_body(c, n); n++) wh_body_recall(archive, wh_case_body(c, n));
    wh_archive_leave(archive);
    wh_archive_leave(archive);
  }
  WH_CHECK(wh_archive_close(archive));
  return st;
}
