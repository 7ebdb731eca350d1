/* Brings each file of a series onto the case's mesh. */
#include "sim/post/post.h"

#include "io/fld_names.h"
#include "sim/start.h"
#include <math.h>
#include <string.h>

/* A Nek file that came with no names has the case's scalars as a start would take them. */
static whorl_status name_by_slots(const wh_case *c, wh_snapshot *s) {
  for (int field = 0; field < WH_SNAPSHOT_SCALARS; field++)
    wh_snapshot_name(s, field, (const char *[]){"u", "v", "w", "p"}[field]);
  for (int slot = 0; WH_SNAPSHOT_SCALARS + slot < WH_SNAPSHOT_FIELDS; slot++) {
    char name[16];
    snprintf(name, sizeof name, slot ? "s%d" : "temperature", slot);
    bool is_free = s->values[0][WH_SNAPSHOT_SCALARS + slot];
    for (int32_t n = 0; n < c->flow.scalar_count; n++) is_free &= strcmp(name, c->scalar_name[n]) != 0;
    if (is_free) wh_snapshot_name(s, WH_SNAPSHOT_SCALARS + slot, name);
  }
  for (int32_t n = 0; n < c->flow.scalar_count && !s->is_mean; n++) {
    const int32_t field = WH_SNAPSHOT_SCALARS + wh_slot_of_scalar(c, s, n);
    if (field < WH_SNAPSHOT_FIELDS) wh_snapshot_name(s, field, c->scalar_name[n]);
  }
  return s->pool.status;
}

static whorl_status read_named(const wh_post *post, const wh_mesh *mesh, const char *path, wh_snapshot *s) {
  const wh_case *c = post->sim.c;
  const char *names[WH_MAX_SCALARS + 1] = {0};
  for (int n = 0; n < WH_MAX_SCALARS && WH_FIRST_SCALAR + n < wh_flow_field_count(post->sim.flow); n++)
    names[n] = wh_flow_field_name(post->sim.flow, WH_FIRST_SCALAR + n);
  WH_CHECK(wh_snapshot_read(mesh, path, names, s));
  if (s->format == WH_NEK_FIELDS) WH_CHECK(wh_agree(c->ctx, wh_fld_find_names(s)));
  if (s->is_axisymmetric && !wh_is_axisymmetric(mesh))
    return WH_CASE_FAULT(c, "%s: case.mesh.axisymmetric: must be set, since %s is axisymmetric", c->path,
                         path);
  return wh_agree(c->ctx, s->is_named ? WHORL_OK : name_by_slots(c, s));
}

/* Of the earlier levels, only a velocity of one step before is of use. */
static void drop_history(wh_snapshot *s) {
  for (int level = 1; level < 3; level++)
    for (int field = 0; field < WH_SNAPSHOT_FIELDS; field++) {
      if (level == 1 && field < 3 && s->levels > 1 && s->format == WH_WHORL_CHECKPOINT) continue;
      wh_pool_drop(&s->pool, s->values[level][field]);
      s->values[level][field] = NULL;
    }
}

static uint64_t checksum_of(const wh_snapshot *s) {
  uint64_t sum = s->lacked_axis, word;
  for (int x = 0; x < 3 && s->xyz[x]; x++)
    for (size_t n = 0; n < s->count * wh_snapshot_nodes(s); n++) {
      memcpy(&word, s->xyz[x] + n, sizeof word);
      sum = (sum ^ word) * UINT64_C(0x9e3779b97f4a7c15);
      sum ^= sum >> 29;
    }
  return sum;
}

/* Other codes' derived fields may jump between elements, so the velocity alone tells whether it belongs. */
static whorl_status fit_velocity(wh_snapshot *s, const wh_mesh *mesh, wh_fit *fit) {
  wh_snapshot part = *s;
  for (int field = 3; field < WH_SNAPSHOT_FIELDS && s->values[0][0]; field++) part.values[0][field] = NULL;
  const whorl_status st = wh_snapshot_fit(&part, mesh, fit);
  s->by_file_id = part.by_file_id;
  return st;
}

static wh_carrier *way_to(wh_post *post, const wh_mesh *mesh) {
  return mesh->has_solids ? &post->to_whole : &post->carrier;
}

static whorl_status choose_way(wh_post *post, const wh_mesh *mesh, wh_snapshot *s) {
  const wh_case *c = post->sim.c;
  wh_carrier *way = way_to(post, mesh);
  wh_fit fit;
  WH_CHECK(fit_velocity(s, mesh, &fit));
  wh_found_nodes_release(&way->found);
  *way = (wh_carrier){.elements = s->elements,
                      .solids = s->solids,
                      .nq = s->nq,
                      .checksum = checksum_of(s),
                      .by_file_id = s->by_file_id,
                      .searches = s->xyz[0] && (fit.is_elsewhere || s->lacked_axis != 2),
                      .reach = fmax(wh_number(c->checked.root, "mesh2mesh_tolerance"), 2 * fit.bulge)};
  if (!s->xyz[0] && !fit.has_counterparts)
    return WH_CASE_FAULT(
        c,
        "%s has %lld elements, but the mesh has %lld, and neither it nor an earlier file of its series has coordinates",
        s->path, (long long)s->elements, (long long)mesh->entities[3]);
  if (!s->xyz[0] && fit.jump > 1e-2)
    return WH_CASE_FAULT(
        c,
        "%s has no coordinates, and seems to belong to another mesh than the case's: where elements meet, its values jump by %.0f%% of their range",
        s->path, 100 * fit.jump);
  if (mesh->has_solids) return WHORL_OK; /* the rest has been said of the fluid */
  if (way->searches) wh_info(c->ctx, "%s is of another mesh, so its values are interpolated", s->path);
  if (s->is_flat && s->is_mean && !s->knows_axes && !mesh->is_plane)
    wh_warn(
        c->ctx,
        "%s does not say along which axis it is averaged, and is taken for a mean along z. Give its \"axes\" in a .names file",
        s->path);
  if (way->searches) wh_warn_of_blur(s);
  if (s->nq > c->flow.order + 1 && !way->searches)
    wh_warn(c->ctx, "%s is of order %d, and loses detail at the case's. Set numerics.polynomial_order",
            s->path, s->nq - 1);
  return WHORL_OK;
}

static whorl_status find_way(wh_post *post, const wh_mesh *mesh, const wh_listed_snapshot *file,
                             wh_snapshot *s) {
  wh_carrier *way = way_to(post, mesh);
  const char *source = s->xyz[0] ? file->path : file->grid;
  const bool is_alike = !mesh->shift && way->elements == s->elements && way->nq == s->nq &&
                        (!way->searches || way->solids == s->solids);
  if (is_alike && source && way->source && strcmp(source, way->source) == 0) return WHORL_OK;
  if (!s->xyz[0] && source) WH_CHECK(wh_snapshot_borrow_nodes(s, mesh, source));
  int is_same = is_alike && source && way->checksum == checksum_of(s);
  MPI_Allreduce(MPI_IN_PLACE, &is_same, 1, MPI_INT, MPI_LAND, post->sim.ctx->comm);
  if (!is_same) WH_CHECK(choose_way(post, mesh, s));
  way->source = source;
  return WHORL_OK;
}

static whorl_status read_onto(wh_post *post, const wh_mesh *mesh, int32_t index, wh_snapshot *s) {
  const wh_case *c = post->sim.c;
  wh_carrier *way = way_to(post, mesh);
  WH_CHECK(read_named(post, mesh, post->list.file[index].path, s));
  WH_CHECK(wh_snapshot_find_solids(s, mesh));
  if (mesh->has_solids && wh_lacks_solids(s, post->sim.mesh)) {
    memset((void *)s->values, 0, sizeof s->values);
    return WHORL_OK;
  }
  drop_history(s);
  WH_CHECK(find_way(post, mesh, &post->list.file[index], s));
  s->by_file_id = way->by_file_id;
  wh_include_density(c, s);
  WH_CHECK(way->searches ? wh_snapshot_by_kept_search(s, mesh, c->flow.order + 1, way->reach, &way->found)
                         : wh_snapshot_by_element(s, mesh, c->flow.order + 1));
  drop_history(s);
  return wh_require_flat(c, mesh, s);
}

whorl_status wh_post_read(wh_post *post, int32_t index, wh_snapshot *s) {
  return read_onto(post, post->sim.mesh, index, s);
}

whorl_status wh_post_read_whole(wh_post *post, int32_t index, wh_snapshot *s) {
  return read_onto(post, post->sim.mesh->whole, index, s);
}
