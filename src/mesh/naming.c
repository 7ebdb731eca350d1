#include "mesh/naming.h"

#include "mesh/geometry.h"
#include <string.h>

/* wh_shape_elements has not run yet, so the element is shaped in a mesh of its own. */
static void final_centre(const wh_mesh *mesh, int32_t e, int part, double centre[3]) {
  wh_mesh alone = *mesh;
  wh_element element = mesh->element[e];
  double xyz[3][27];
  alone.element = &element;
  alone.unmapped = &mesh->element[e].corner;
  element.shape = WH_CURVED;
  for (int c = 0; c < 8; c++) wh_map_point(mesh, element.corner[c]);
  wh_mesh_nodes(&alone, 0, 3, (double *)xyz);
  for (int d = 0; d < 3; d++) centre[d] = xyz[d][part];
}

whorl_status wh_find_name(const wh_mesh *mesh, wh_namings *list, int32_t element, int part, int32_t *first) {
  double at[3];
  final_centre(mesh, element, part, at);
  *first = WH_UNNAMED;
  for (int32_t n = 0; n < list->count; n++) {
    const double value = wh_formula_value(list->naming[n].where, at, 0);
    if (isnan(value))
      return wh_fail(mesh->ctx, WHORL_ERR_INPUT, "%s[%d].where is not a number at (%g, %g, %g)", list->key, n,
                     at[0], at[1], at[2]);
    if (value == 0) continue;
    list->met[n] = true;
    *first = 0;
    while (strcmp(list->naming[*first].name, list->naming[n].name) != 0) ++*first;
    break;
  }
  return WHORL_OK;
}

whorl_status wh_require_all_met(whorl_context *ctx, wh_namings *list, whorl_status status) {
  WH_CHECK(wh_agree(ctx, status));
  MPI_Allreduce(MPI_IN_PLACE, list->met, list->count, MPI_INT, MPI_MAX, ctx->comm);
  for (int32_t n = 0; n < list->count; n++)
    if (!list->met[n])
      return wh_fail(ctx, WHORL_ERR_INPUT, "%s[%d]: the formula of \"%s\" holds at the centre of no %s%s",
                     list->key, n, list->naming[n].name, list->things,
                     n > 0 ? " that earlier entries leave" : "");
  return WHORL_OK;
}
