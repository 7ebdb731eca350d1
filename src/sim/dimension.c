#include "sim/dimension.h"

#include "sim/checkpoint.h"
#include "sim/start.h"

#include <math.h>
#include <string.h>
#include <strings.h>

const char *wh_flow_kind(const wh_mesh *mesh) {
  return wh_is_axisymmetric(mesh) ? "axisymmetric" : mesh->is_plane ? "2D" : "3D";
}

static bool varies_in(const wh_case *c, const wh_mesh *mesh, int32_t element, const wh_formula *formula) {
  const int nq = c->flow.order + 1, nodes = nq * nq * nq;
  double xyz[3 * WH_MAX_NODES];
  wh_mesh_nodes(mesh, element, nq, xyz);
  for (int n = 0; n < nq * nq; n++) {
    double at[3] = {xyz[n], xyz[nodes + n], xyz[2 * nodes + n]};
    const double lowest = wh_formula_value(formula, at, 0);
    for (int k = 1; k < nq; k++) {
      at[2] = xyz[2 * nodes + k * nq * nq + n];
      const double value = wh_formula_value(formula, at, 0);
      if (value != lowest && !(isnan(value) && isnan(lowest))) return true;
    }
  }
  return false;
}

/* Collective. A formula may name z to no effect, as does a point zone that holds the whole depth. In a case
 * that asks for a plane, noise is that of the plane. */
static bool varies(const wh_case *c, const wh_mesh *mesh, const wh_formula *formula) {
  if (c->dimension == 2 && !wh_formula_names_axis(formula, 2)) return false;
  if (wh_formula_uses_time(formula) || wh_formula_uses_fields(formula)) return true;
  int found = false;
#pragma omp parallel for schedule(static, 16) reduction(|| : found)
  for (int32_t e = 0; e < mesh->count; e++) found = found || varies_in(c, mesh, e, formula);
  MPI_Allreduce(MPI_IN_PLACE, &found, 1, MPI_INT, MPI_LOR, c->ctx->comm);
  return found;
}

static const char *first_that_varies(const wh_case *c, const wh_mesh *mesh) {
  const char *key = NULL;
  for (const wh_noted_formula *noted = c->reader.along_z; noted; noted = noted->earlier)
    if (varies(c, mesh->whole ? mesh->whole : mesh, noted->formula)) key = noted->key;
  return key;
}

static const char *reason_in_case(wh_case *c, const wh_mesh *mesh) {
  if (c->dimension == 3) return "case.mesh.dimension is 3";
  const int axis = wh_case_map_across_z(c);
  if (axis >= 0)
    return wh_case_text(c, "case.mesh.map[%d] %s", axis,
                        axis < 2 ? "varies along z" : "is not a linear function of z alone");
  const char *key = first_that_varies(c, mesh);
  if (key) return wh_case_text(c, "%s varies along z", key);
  for (int use = 0; use < WH_CALLBACK_USES; use++)
    if (c->reader.needs[use]) return "a callback may vary along z, unless case.mesh.dimension is 2";
  return NULL;
}

/* Collective. Sets c->why_slab if the file varies by more than `noise`. One that cannot be read is passed
 * over here, and dealt with by whoever needs it. */
static whorl_status look_at(wh_case *c, const wh_mesh *mesh, const char *path, bool resumes, double noise,
                            bool *is_sound) {
  const char *scalars[WH_MAX_SCALARS + 1] = {0};
  for (int32_t n = 0; n < c->flow.scalar_count; n++) scalars[n] = c->scalar_name[n];
  wh_snapshot s;
  const whorl_status st = wh_snapshot_read(mesh, path, scalars, &s);
  *is_sound = st == WHORL_OK;
  if (*is_sound && resumes && s.is_slab)
    c->why_slab = wh_case_text(c, "the run that left %s was", path);
  else if (*is_sound && !s.is_flat &&
           !(wh_snapshot_stands_upright(&s, mesh) && wh_snapshot_variation(&s, s.count, s.nq) <= noise))
    c->why_slab = wh_case_text(c, "%s varies along z", path);
  wh_pool_free(&s.pool);
  return wh_agree(c->ctx, st == WHORL_ERR_MEMORY ? st : c->pool.status);
}

/* Of the restart file, and then of each initial condition. It may be NULL. */
static const char *start_file(const wh_case *c, int i) {
  json_object *owner = i == 1 ? wh_member(c->checked.root, "fluid") : i > 1 ? wh_case_scalar(c, i - 2) : NULL;
  const char *name = wh_text(wh_member(owner, "initial_condition"), "file_name");
  if (i == 0) name = wh_text(c->checked.root, "restart_file");
  if (i == 1 && !wh_text_is(c->checked.root, "restart_file", "")) return NULL;
  return name && *name ? name : NULL;
}

/* Where a run has started from formulas alone, only its solvers can have seeded a variation. */
static whorl_status look_at_files(wh_case *c, const wh_mesh *mesh, bool resumes) {
  const int starts = 2 + c->flow.scalar_count;
  double noise = WH_MOST_SLAB_NOISE;
  for (int i = 0; i < starts; i++)
    if (start_file(c, i)) noise = WH_USUAL_SLAB_NOISE;
  wh_folder folder = {.c = c, .path = *c->output.folder ? c->output.folder : "."};
  wh_checkpoints checkpoints = {&folder, mesh, .step = INT64_MAX};
  bool is_sound = false;
  for (wh_path path; resumes && wh_checkpoints_step_back(&checkpoints, &path);) {
    WH_CHECK(look_at(c, mesh, path.text, true, noise, &is_sound));
    if (is_sound) return WHORL_OK;
  }
  for (int i = 0; i < starts && !c->why_slab; i++) {
    wh_listed_snapshot file;
    const whorl_status st = start_file(c, i) ? wh_find_start(c, start_file(c, i), &file) : WHORL_ERR_INPUT;
    if (st != WHORL_ERR_INPUT)
      WH_CHECK(st == WHORL_OK ? look_at(c, mesh, file.path, false, noise, &is_sound) : st);
  }
  return WHORL_OK;
}

/* Nek5000 marks an axis with the code A. */
static void warn_of_axis(const wh_case *c, const wh_mesh *mesh) {
  const char *ending = c->mesh.path ? strrchr(c->mesh.path, '.') : NULL;
  bool has_axis = false;
  for (int32_t z = 0; z < mesh->zone_count; z++) has_axis |= wh_zone_is(&mesh->zone[z], "A");
  if (has_axis && ending && (strcasecmp(ending, ".re2") == 0 || strcasecmp(ending, ".rea") == 0))
    wh_warn(
        c->ctx,
        "%s: the zone A of %s is an axis, but the flow is solved as a plane one. Set mesh.axisymmetric, and give that zone the condition axis",
        c->path, c->mesh.path);
}

whorl_status wh_settle_dimension(wh_case *c, wh_mesh *mesh, bool resumes) {
  if (mesh->dimension == 3) return WHORL_OK;
  if (!c->is_axisymmetric) warn_of_axis(c, mesh);
  if (c->dimension == 2) {
    const char *key = first_that_varies(c, mesh);
    if (!key) return WHORL_OK;
    return WH_CASE_FAULT(c, "%s: %s: varies along z, but the flow is %s", c->path, key, wh_flow_kind(mesh));
  }
  c->why_slab = reason_in_case(c, mesh);
  WH_CHECK(wh_agree(c->ctx, c->pool.status));
  if (!c->why_slab) WH_CHECK(look_at_files(c, mesh, resumes));
  if (!c->why_slab) wh_mesh_flatten(mesh);
  return WHORL_OK;
}
