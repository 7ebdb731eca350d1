/* Turns the physical groups of a Gmsh file's cells into regions. A cell in several belongs to one that is
 * solid, or else to the smaller, so that a group for the whole mesh hides no other. */
#include "io/msh.h"

enum { LEAST, GREATEST, SOLID, GROUPS }; /* of a cell */

whorl_status wh_msh_mark_regions(wh_msh *in) {
  wh_draft *draft = in->draft;
  const wh_mesh *mesh = draft->mesh;
  wh_side(*group)[GROUPS] = wh_pool_host(&draft->scratch, mesh->count, sizeof *group, "groups of cells");
  WH_CHECK(wh_agree(draft->ctx, draft->scratch.status));
  for (int32_t e = 0; e < mesh->count; e++)
    for (int g = 0; g < GROUPS; g++) {
      const int32_t tag = g == SOLID ? in->cell_entity[e].solid : in->cell_entity[e].group[g];
      group[e][g].zone = tag ? tag : WH_NO_ZONE;
    }
  wh_pool_drop(&in->pool, in->cell_entity);
  int64_t code[WH_MAX_ZONES], cells[WH_MAX_ZONES] = {0};
  int codes;
  const whorl_status st = wh_draft_list_codes(draft, GROUPS * mesh->count, (wh_side *)group, code, &codes);
  if (st == WHORL_ERR_INPUT) {
    wh_info(draft->ctx, "in the mesh, the elements are in more than %d physical groups, so none is a region",
            WH_MAX_ZONES);
    return WHORL_OK;
  }
  WH_CHECK(st);
  for (int32_t e = 0; e < mesh->count; e++) {
    if (group[e][LEAST].zone != WH_NO_ZONE) cells[group[e][LEAST].zone]++;
    if (group[e][GREATEST].zone != group[e][LEAST].zone) cells[group[e][GREATEST].zone]++;
  }
  MPI_Allreduce(MPI_IN_PLACE, cells, codes, MPI_INT64_T, MPI_SUM, draft->ctx->comm);
  int32_t region[WH_MAX_ZONES];
  for (int c = 0; c < codes; c++)
    region[c] =
        wh_draft_region(draft, (int32_t)code[c], wh_msh_group_name(in, mesh->dimension, code[c]), false);
  for (int32_t e = 0; e < mesh->count; e++) {
    const int64_t least = group[e][LEAST].zone, greatest = group[e][GREATEST].zone,
                  solid = group[e][SOLID].zone;
    if (least == WH_NO_ZONE) continue;
    mesh->element[e].region = region[solid != WH_NO_ZONE              ? solid
                                     : cells[greatest] < cells[least] ? greatest
                                                                      : least];
  }
  wh_pool_drop(&draft->scratch, group);
  return WHORL_OK;
}
