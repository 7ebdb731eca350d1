#include "sim/checkpoint.h"

#include "sim/case/identity.h"
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

static wh_path path_of(const wh_checkpoints *checkpoints, int64_t step, const char *suffix) {
  return wh_folder_path(checkpoints->folder, WH_CHECKPOINT_PREFIX "%08lld.h5%s", (long long)step, suffix);
}

/* Local. The step of the newest checkpoint before `limit`, or -1. */
static int64_t newest_before(const wh_checkpoints *checkpoints, int64_t limit) {
  int64_t newest = -1;
  DIR *directory = opendir(checkpoints->folder->path);
  for (const struct dirent *entry; directory && (entry = readdir(directory));) {
    const char *suffix;
    const int64_t step = wh_checkpoint_step(entry->d_name, &suffix);
    if (step > newest && step < limit && !*suffix) newest = step;
  }
  if (directory) closedir(directory);
  return newest;
}

static bool step_back(wh_checkpoints *checkpoints) {
  const whorl_context *ctx = checkpoints->mesh->ctx;
  if (ctx->rank == 0) checkpoints->step = newest_before(checkpoints, checkpoints->step);
  MPI_Bcast(&checkpoints->step, 1, MPI_INT64_T, 0, ctx->comm);
  return checkpoints->step >= 0;
}

bool wh_checkpoints_step_back(wh_checkpoints *checkpoints, wh_path *path) {
  const bool found = step_back(checkpoints);
  *path = path_of(checkpoints, checkpoints->step, "");
  return found;
}

static whorl_status open_newest(wh_checkpoints *checkpoints, wh_archive **archive) {
  whorl_context *ctx = checkpoints->mesh->ctx;
  checkpoints->step = INT64_MAX;
  for (bool found = step_back(checkpoints); found;) {
    const whorl_status st =
        wh_archive_open(checkpoints->mesh, path_of(checkpoints, checkpoints->step, "").text, archive);
    if (st != WHORL_ERR_INPUT) return st;
    wh_archive_close(*archive);
    *archive = NULL;
    found = step_back(checkpoints);
    if (!found)
      return wh_fail(ctx, st, "%s, and there is no earlier checkpoint. --fresh starts the run again",
                     whorl_last_error(ctx));
    wh_warn(ctx, "%s; falling back to the checkpoint of step %lld", whorl_last_error(ctx),
            (long long)checkpoints->step);
  }
  return WHORL_OK;
}

whorl_status wh_checkpoints_open(wh_checkpoints *checkpoints, wh_archive **archive) {
  *archive = NULL;
  WH_CHECK(open_newest(checkpoints, archive));
  if (!*archive) return WHORL_OK;
  json_object *identity = NULL;
  wh_archive_json(*archive, "case", &identity);
  WH_CHECK(wh_archive_status(*archive));
  const whorl_status st =
      wh_folder_match(checkpoints->folder, identity, path_of(checkpoints, checkpoints->step, "").text);
  checkpoints->had_substeps = wh_identity_has_substeps(identity);
  json_object_put(identity);
  return st;
}

/* Local. Those that were passed over must not count among the last two. */
static whorl_status set_damaged_aside(const wh_checkpoints *checkpoints) {
  for (int64_t step = INT64_MAX; (step = newest_before(checkpoints, step)) > checkpoints->step;) {
    const wh_path path = path_of(checkpoints, step, "");
    if (rename(path.text, path_of(checkpoints, step, WH_DAMAGED_SUFFIX).text) != 0)
      return wh_fail(checkpoints->mesh->ctx, WHORL_ERR_IO, "cannot rename %s: %s", path.text,
                     strerror(errno));
  }
  return WHORL_OK;
}

whorl_status wh_checkpoints_rewind(wh_checkpoints *checkpoints) {
  whorl_context *ctx = checkpoints->mesh->ctx;
  WH_CHECK(wh_agree(ctx, ctx->rank == 0 ? set_damaged_aside(checkpoints) : WHORL_OK));
  return wh_folder_rewind(checkpoints->folder);
}

/* Collective. The heights of the layers that a plane's field files have. */
static void save_heights(const wh_mesh *mesh, int nq, wh_archive *archive) {
  double low[3], high[3], z[WH_MAX_NQ];
  wh_mesh_extent(mesh, low, high);
  for (int k = 0; k < nq; k++) z[k] = low[2] + (high[2] - low[2]) * (1 + mesh->lobatto[nq][k]) / 2;
  wh_archive_reals(archive, "z", z, mesh->has_2d_files ? 1 : nq);
}

/* With its coordinates, a run on another mesh can start from it. */
static void save_mesh(const wh_checkpoints *checkpoints, const wh_mesh *mesh, wh_archive *archive) {
  int32_t order = checkpoints->folder->c->flow.order;
  int64_t elements = mesh->entities[3];
  const int nq = order + 1;
  const size_t axes = 3 - mesh->is_plane, nodes = (size_t)nq * nq * wh_layers(mesh, nq), width = axes * nodes;
  wh_pool pool = {.ctx = mesh->ctx};
  double *xyz = wh_pool_host(&pool, mesh->count, width * sizeof *xyz, "coordinates of a checkpoint");
  wh_archive_note(archive, wh_agree(pool.ctx, pool.status));
#pragma omp parallel for
  for (int32_t e = 0; e < (xyz ? mesh->count : 0); e++) {
    double all[3 * WH_MAX_NODES];
    wh_mesh_nodes(mesh, e, nq, all);
    for (size_t a = 0; a < axes; a++)
      memcpy(xyz + e * width + a * nodes, all + a * nq * nq * nq, nodes * sizeof *xyz);
  }
  wh_archive_enter(archive, mesh->has_solids ? "whole_mesh" : "mesh");
  wh_archive_int32(archive, "order", &order);
  wh_archive_int64(archive, "elements", &elements);
  wh_archive_elementwise_on(archive, mesh, "nodes", width, xyz);
  if (mesh->is_plane) save_heights(mesh, nq, archive);
  if (wh_is_axisymmetric(mesh)) wh_archive_flag(archive, "is_axisymmetric", &(bool){true});
  if (mesh->dimension == 2 && !mesh->is_plane) wh_archive_flag(archive, "is_slab", &(bool){true});
  wh_archive_leave(archive);
  wh_pool_free(&pool);
}

whorl_status wh_checkpoints_write(wh_checkpoints *checkpoints, int64_t step, wh_describe_run *describe,
                                  void *run) {
  wh_archive *archive;
  const whorl_status st = wh_archive_create(checkpoints->mesh, path_of(checkpoints, step, "").text, &archive);
  if (st == WHORL_OK) {
    json_object *identity = checkpoints->folder->c->checked.identity;
    wh_archive_json(archive, "case", &identity);
    save_mesh(checkpoints, checkpoints->mesh, archive);
    if (checkpoints->mesh->whole) save_mesh(checkpoints, checkpoints->mesh->whole, archive);
    describe(run, archive);
  }
  WH_CHECK(wh_archive_close(archive));
  WH_CHECK(st);
  checkpoints->step = step;
  checkpoints->wrote = MPI_Wtime();
  return WHORL_OK;
}

whorl_status wh_checkpoints_mark(const wh_checkpoints *checkpoints, int64_t step) {
  whorl_context *ctx = checkpoints->mesh->ctx;
  whorl_status st = WHORL_OK;
  if (ctx->rank == 0) {
    const int file = open(path_of(checkpoints, step, WH_KEEP_SUFFIX).text, O_WRONLY | O_CREAT | O_EXCL, 0666);
    if (file >= 0 ? close(file) != 0 : errno != EEXIST) st = wh_folder_fault(checkpoints->folder, "write in");
  }
  return wh_agree(ctx, st);
}

static bool is_marked(const wh_checkpoints *checkpoints, int64_t step) {
  return access(path_of(checkpoints, step, WH_KEEP_SUFFIX).text, F_OK) == 0;
}

void wh_checkpoints_prune(const wh_checkpoints *checkpoints, int64_t calm_step) {
  enum { KEPT = 2 };
  if (checkpoints->mesh->ctx->rank != 0) return;
  int all = 0, calm = 0;
  for (int64_t step = INT64_MAX; (step = newest_before(checkpoints, step)) >= 0;) {
    all++;
    calm += step <= calm_step;
    if (all > KEPT && (step > calm_step || calm > KEPT) && !is_marked(checkpoints, step))
      remove(path_of(checkpoints, step, "").text);
  }
}

void wh_checkpoints_remove_after(wh_checkpoints *checkpoints, int64_t last) {
  checkpoints->step = INT64_MAX;
  while (step_back(checkpoints) && checkpoints->step > last) {
    if (checkpoints->mesh->ctx->rank != 0) continue;
    const wh_path path = path_of(checkpoints, checkpoints->step, "");
    if (is_marked(checkpoints, checkpoints->step))
      rename(path.text, path_of(checkpoints, checkpoints->step, WH_DIVERGED_SUFFIX).text);
    else
      remove(path.text);
  }
}

wh_checkpoint_need wh_checkpoints_due(wh_checkpoints *checkpoints, const whorl_progress *now,
                                      bool is_overdue) {
  const wh_checkpoint_settings *settings = &checkpoints->folder->c->checkpoints;
  const double elapsed = now->time - now->start_time;
  wh_schedule keeping = settings->keeping;
  keeping.reached = checkpoints->schedule.reached; /* which is all the state that it needs */
  const bool scheduled = wh_schedule_fires(&checkpoints->schedule, now->step, elapsed, now->dt);
  if (now->step > 0 && wh_schedule_fires(&keeping, now->step, elapsed, now->dt)) return WH_DUE_FOR_GOOD;
  return settings->wanted && (now->finished || (now->step > 0 && (scheduled || is_overdue))) ? WH_DUE
                                                                                             : WH_NONE_DUE;
}

whorl_status wh_checkpoints_note_end(const wh_checkpoints *checkpoints, bool loads, wh_describe_run *describe,
                                     void *run) {
  const wh_path path = wh_folder_path(checkpoints->folder, WH_END_NOTE);
  int exists = !loads || access(path.text, F_OK) == 0;
  MPI_Bcast(&exists, 1, MPI_INT, 0, checkpoints->mesh->ctx->comm);
  if (!exists) return WHORL_OK;
  wh_archive *archive;
  const whorl_status st =
      (loads ? wh_archive_open : wh_archive_create)(checkpoints->mesh, path.text, &archive);
  if (st == WHORL_OK) describe(run, archive);
  WH_CHECK(wh_archive_close(archive));
  return st;
}
