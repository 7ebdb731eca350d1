/* Which file a start means, and how its fields become those of the case. */
#include "sim/start.h"

#include "io/fld_names.h"
#include <string.h>

whorl_status wh_find_start(wh_case *c, const char *name, wh_listed_snapshot *file) {
  *file = (wh_listed_snapshot){.path = wh_case_input_path(c, name)};
  WH_CHECK(wh_case_agree(c, c->pool.status));
  int is_folder = c->ctx->rank == 0 && wh_is_folder(file->path);
  MPI_Bcast(&is_folder, 1, MPI_INT, 0, c->ctx->comm);
  if (!is_folder && wh_fld_counter(file->path, &(int){0}) <= 0) return WHORL_OK;
  wh_snapshot_list list;
  WH_CHECK(wh_list_snapshots(&c->pool, 1, &file->path, (wh_folder_choice){c->output.name, true}, &list));
  *file = list.file[list.count - 1];
  return WHORL_OK;
}

static void move_field(wh_snapshot *s, int from, int to) {
  s->values[0][to] = s->values[0][from], s->values[0][from] = NULL;
  s->name[to] = s->name[from], s->name[from] = NULL;
  s->is_derived[to] = true;
}

void wh_sort_by_names(const wh_case *c, wh_snapshot *s) {
  static const char *const usual[] = {"u", "v", "w", "p"};
  int spare = WH_SNAPSHOT_SCALARS + s->scalars + 1;
  for (int slot = 0; slot < WH_SNAPSHOT_SCALARS; slot++) {
    if (!s->name[slot] || strcmp(s->name[slot], usual[slot]) == 0) continue;
    if (spare < WH_SNAPSHOT_FIELDS) move_field(s, slot, spare++);
    s->values[0][slot] = NULL;
  }
  for (int slot = 0; slot < WH_SNAPSHOT_SCALARS; slot++) {
    const int field = wh_snapshot_find(s, usual[slot]);
    if (field >= WH_SNAPSHOT_SCALARS) move_field(s, field, slot);
  }
  const int mean = s->is_mean ? wh_snapshot_find(s, "s") : -1;
  if (mean >= 0 && *s->scalar)
    s->name[mean] = s->scalar;
  else if (mean >= 0 && c->flow.scalar_count == 1 && wh_snapshot_find(s, c->flow.scalar->name) < 0)
    s->name[mean] = c->flow.scalar->name;
}

void wh_place_mean_scalar(wh_snapshot *s, const char *const *scalars) {
  const int mean = s->is_mean ? wh_snapshot_find(s, "s") : -1;
  for (int n = 0; mean >= 0 && scalars[n]; n++)
    if (!s->values[0][WH_SNAPSHOT_SCALARS + n] && strcmp(scalars[n], s->scalar) == 0)
      move_field(s, mean, WH_SNAPSHOT_SCALARS + n);
}

/* A field file has the temperature first, and the others in the order of the case. With no scalar of that
 * name, the first one takes its block, if the file has such a block. */
static int32_t slot_by_order(const wh_case *c, const wh_snapshot *snapshot, int32_t index) {
  for (int32_t n = 0; n < c->flow.scalar_count; n++)
    if (!strcmp(c->flow.scalar[n].name, "temperature")) return n == index ? 0 : index + (n > index);
  return index + !snapshot->values[0][WH_SNAPSHOT_SCALARS];
}

/* Whether a model or a property gives a field of this name. */
static bool is_implied(const char *name) {
  static const char *const names[] = {"k", "tau", "nut", "wall_distance", "mu", "rho", "p0"};
  for (size_t n = 0; name && n < sizeof names / sizeof *names; n++)
    if (strcmp(name, names[n]) == 0) return true;
  return false;
}

/* A scalar that a named file lacks may have been renamed, so it takes its slot, unless another has that or it
 * holds no such scalar. */
int32_t wh_slot_of_scalar(const wh_case *c, const wh_snapshot *snapshot, int32_t index) {
  if (snapshot->format != WH_NEK_FIELDS) return index;
  const int32_t named = wh_snapshot_find(snapshot, c->flow.scalar[index].name) - WH_SNAPSHOT_SCALARS;
  if (named >= 0) return named;
  const int32_t slot = slot_by_order(c, snapshot, index);
  if (snapshot->is_named && WH_SNAPSHOT_SCALARS + slot < WH_SNAPSHOT_FIELDS) {
    const char *held = snapshot->name[WH_SNAPSHOT_SCALARS + slot];
    const bool is_no_scalar = snapshot->is_mean || snapshot->is_derived[WH_SNAPSHOT_SCALARS + slot];
    if (is_no_scalar || is_implied(held) || is_implied(c->flow.scalar[index].name)) return WH_SNAPSHOT_FIELDS;
  }
  for (int32_t n = 0; n < c->flow.scalar_count; n++)
    if (wh_snapshot_find(snapshot, c->flow.scalar[n].name) == WH_SNAPSHOT_SCALARS + slot)
      return WH_SNAPSHOT_FIELDS;
  return slot;
}

bool wh_lacks_solids(const wh_snapshot *snapshot, const wh_mesh *fluid) {
  if (snapshot->format == WH_WHORL_CHECKPOINT) return !snapshot->has_solids;
  const bool is_other_mesh = snapshot->elements != fluid->whole->entities[3];
  return snapshot->solids == 0 &&
         (snapshot->elements == fluid->entities[3] || (is_other_mesh && snapshot->knows_solids));
}

void wh_include_density(const wh_case *c, wh_snapshot *snapshot) {
  double *pressure =
      snapshot->format == WH_WHORL_CHECKPOINT ? snapshot->values[0][WH_SNAPSHOT_PRESSURE] : NULL;
  for (size_t n = 0; pressure && n < snapshot->count * wh_snapshot_nodes(snapshot); n++)
    pressure[n] *= snapshot->density > 0 ? snapshot->density : c->flow.velocity.inertia;
}

void wh_warn_of_blur(const wh_snapshot *snapshot) {
  const double blur = wh_snapshot_blur(snapshot);
  if (blur > 1e-3)
    wh_warn(
        snapshot->pool.ctx,
        "%s: rounding has moved its nodes by up to %.2g of an element, and what is taken from it is no better than that. "
        "Take a checkpoint, or a file in double precision",
        snapshot->path, blur);
}

whorl_status wh_require_flat(const wh_case *c, const wh_mesh *mesh, const wh_snapshot *snapshot) {
  if (!mesh->is_plane || (snapshot->is_flat && snapshot->lacked_axis == 2)) return WHORL_OK;
  const double share = wh_snapshot_variation(snapshot, mesh->count, c->flow.order + 1);
  if (share > WH_MOST_SLAB_NOISE)
    return WH_CASE_FAULT(c,
                         "%s: case.mesh.dimension: the flow is 2D, but %s varies along z by %.2g of its size",
                         c->path, snapshot->path, share);
  if (share > 1e-6)
    wh_info(c->ctx, "%s varies along z by %.1g of its size, which the 2D flow leaves out", snapshot->path,
            share);
  return WHORL_OK;
}
