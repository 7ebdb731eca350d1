/* It takes the corners and the curves as the file gives them. Nodes and mesh.map would bring in the
 * mathematics library, whose last bit differs between machines. */
#include "mesh/checksum.h"

#include "base/formula_code.h"
#include "mesh/shift.h"

static uint64_t whole(double noise) { return (uint64_t)ldexp(noise + 1, 52); }

/* The faces to an .re2 file's solids that have no record count with the others that have none. So the sum
 * does not depend on whether the two are told apart, and checkpoints from before they were still fit. */
static int32_t zone_number(const wh_mesh *mesh, int32_t zone) {
  const wh_zone *z = mesh->zone;
  return zone -
         (zone > 0 && z[0].unrecorded && !*z[0].name && z[1].label == 0 && z[1].unrecorded && z[1].on_solid);
}

static uint64_t of_element(const wh_mesh *mesh, int32_t e) {
  const wh_element *element = &mesh->element[e];
  double seed = (double)element->id;
  for (int face = 0; face < 6; face++)
    seed = wh_formula_noise(seed, (double[3]){zone_number(mesh, element->zone[face])});
  for (int c = 0; c < 8; c++)
    seed = wh_formula_noise(seed, mesh->unmapped ? mesh->unmapped[e][c] : element->corner[c]);
  return whole(seed);
}

static uint64_t of_curve(const wh_curve *curve) {
  const double kind[3] = {curve->kind, curve->part, curve->radius};
  return whole(wh_formula_noise(wh_formula_noise((double)curve->element, kind), curve->point));
}

int64_t wh_mesh_checksum(const wh_mesh *mesh) {
  const wh_mesh rest = wh_mesh_at_rest(mesh);
  uint64_t sum = 0;
  for (int32_t e = 0; e < mesh->count; e++) sum += of_element(&rest, e);
  for (int32_t n = 0; n < mesh->curve_count; n++) sum += of_curve(&mesh->curve[n]);
  MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_UINT64_T, MPI_SUM, mesh->ctx->comm);
  return (int64_t)(sum >> 1);
}
