/* Turns the physical groups of a Gmsh file's cells into regions. A cell in several belongs to one that is
 * solid, or else to the smaller, so that a group for the whole mesh hides no other. */
#include "io/msh.h"

whorl_status wh_msh_mark_regions(wh_msh *in) {
  wh_draft *draft = in->draft;
  const wh_mesh *mesh = draft->mesh;
  wh_side *group = wh_pool_host(&draft->scratch, mesh->count, 2 * sizeof *group, "groups of cells");
  WH_CHECK(wh_agree(draft->ctx, draft->scratch.status));
  for (int32_t i = 0; i < 2 * mesh->count; i++) {
    const wh_msh_entity *entity = &in->cell_entity[i / 2];
    group[i].zone = entity->solid ? entity->solid : entity->group[i % 2] ? entity->group[i % 2] : WH_NO_ZONE;
  }
  wh_pool_drop(&in->pool, in->cell_entity);
  int64_t code[WH_MAX_ZONES], cells[WH_MAX_ZONES] = {0};
  int codes;
  const whorl_status st = wh_draft_list_codes(draft, 2 * mesh->count, group, code, &codes);
  if (st == WHORL_ERR_INPUT) {
    wh_info(draft->ctx, "in the mesh, the elements are in more than %d physical groups, so none is a region",
            WH_MAX_ZONES);
    return WHORL_OK;
  }
  WH_CHECK(st);
  for (int32_t i = 0; i < 2 * mesh->count; i++)
    if (group[i].zone != WH_NO_ZONE && (i % 2 == 0 || group[i].zone != group[i - 1].zone))
      cells[group[i].zone]++;
  MPI_Allreduce(MPI_IN_PLACE, cells, codes, MPI_INT64_T, MPI_SUM, draft->ctx->comm);
  int32_t region[WH_MAX_ZONES];
  for (int c = 0; c < codes; c++)
    region[c] =
        wh_draft_region(draft, (int32_t)code[c], wh_msh_group_name(in, mesh->dimension, code[c]), false);
  for (int32_t e = 0; e < mesh->count; e++) {
    const int64_t least = group[2 * e].zone, greatest = group[2 * e + 1].zone;
    if (least != WH_NO_ZONE)
      mesh->element[e].region = region[cells[greatest] < cells[least] ? greatest : least];
  }
  wh_pool_drop(&draft->scratch, group);
  return WHORL_OK;
}
