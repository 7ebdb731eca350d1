/* Finds the letters that a scalar has in its own block of a mesh's boundary records. A run has other zones:
 * the velocity's, or with solids the temperature's. So the two are compared face by face. */
#include "sim/import/nek.h"

#include "io/mesh_file.h"
#include "mesh/draft.h"
#include "mesh/parts.h"
#include <math.h>
#include <string.h>

/* Its place in the file, from 0; negative if Nek5000 would not read it. With no flow the temperature's is the
 * first. In nekRS all scalars with solids share the temperature's. */
static int place_of_block(wh_nek *n, const wh_nek_scalar *s) {
  if (n->dialect != WH_NEK5000 && wh_member(s->json, "solids")) return 1;
  const bool lacks_flow = n->dialect == WH_NEK5000 && !wh_nek_find(n, WH_VELOCITY, "");
  const double first = wh_nek_number(n, wh_nek_take(n, "mesh", "firstBCFieldIndex"), 0),
               count = wh_nek_number(n, wh_nek_take(n, "mesh", "numberOfBCFields"), 0),
               place = s->field - (first >= 1 ? first : 1 + lacks_flow);
  const bool is_read = count < 1 || place < count || (place == 1 && n->im->mesh->left_out > 0);
  return is_read && place >= 0 ? (int)place : -1;
}

/* NULL after a fault, which becomes a gap if it is the file's. */
static wh_mesh *load(wh_nek *n, const wh_nek_scalar *s, int place) {
  wh_import *im = n->im;
  wh_mesh *fluid = im->mesh, *mesh = NULL;
  im->pool.status = wh_agree(im->ctx, im->pool.status);
  if (im->pool.status != WHORL_OK) return NULL;
  for (wh_region *r = fluid->region; r < fluid->region + fluid->region_count; r++)
    r->conducts = r->solid && wh_member(s->json, "solids");
  const whorl_status st = wh_mesh_load_block(&im->source, fluid, place, &mesh);
  if (st == WHORL_ERR_INPUT || st == WHORL_ERR_UNSUPPORTED)
    wh_add_gap(im, "check the zones of %s, which could not be read (%s)", s->name, whorl_last_error(im->ctx));
  else
    im->pool.status = st;
  return mesh;
}

/* A face with no record stays in the velocity's zone. One that only this block joins has none. */
static const char *code_of(wh_nek *n, const wh_mesh *coded, int32_t z, bool is_first) {
  const wh_mesh *fluid = n->im->mesh;
  if (z == coded->zone_count) return "P";
  const wh_zone *zone = &coded->zone[z];
  for (const wh_zone *old = fluid->zone; !is_first && old < fluid->zone + fluid->zone_count; old++)
    if (old->label == zone->label && strcmp(old->name, zone->name) == 0 && strcmp(old->code, zone->code) == 0)
      return "";
  return wh_import_text(n->im, "%s", is_first ? wh_letters_of(zone) : zone->name);
}

static void sort_by_id(wh_pool *pool, wh_mesh *mesh) {
  wh_ranking *order = wh_pool_host(pool, mesh->count + 1, sizeof *order, "elements of the mesh");
  for (int32_t e = 0; order && e < mesh->count; e++)
    order[e] = (wh_ranking){(uint64_t)mesh->element[e].id, e};
  if (order) wh_sort_elements(mesh, order);
}

/* A bound is the largest of -x, -y, -z, x, y and z. */
static void widen(double bound[6], const wh_element *element, int face) {
  for (int c = 0; c < 4; c++)
    for (int x = 0; x < 6; x++)
      bound[x] = fmax(bound[x], (x < 3 ? -1 : 1) * element->corner[wh_face_corner(face, c)][x % 3]);
}

/* Both meshes have the same elements on this rank. */
static void compare(wh_nek *n, wh_mesh *coded, bool is_first, wh_nek_block *b) {
  wh_pool *pool = &n->im->pool;
  const int codes = coded->zone_count + 1, pairs = b->mesh->zone_count * codes;
  sort_by_id(pool, b->mesh);
  sort_by_id(pool, coded);
  int64_t *faces = wh_pool_host(pool, pairs + 1, sizeof *faces, "zones of a scalar");
  double(*bound)[6] = wh_pool_host(pool, pairs + 1, sizeof *bound, "zones of a scalar");
  b->patch = wh_pool_host(pool, pairs + 1, sizeof *b->patch, "zones of a scalar");
  if (pool->status == WHORL_OK && coded->count != b->mesh->count)
    pool->status = wh_fail(pool->ctx, WHORL_ERR_INPUT, "%s has changed as it was read", n->im->source.path);
  pool->status = wh_agree(pool->ctx, pool->status);
  if (pool->status != WHORL_OK) return;
  for (int i = 0; i < 6 * pairs; i++) bound[i / 6][i % 6] = -INFINITY;
  for (int32_t f = 0; f < 6 * coded->count; f++) {
    const wh_element *own = &b->mesh->element[f / 6];
    const int32_t zone = own->zone[f % 6], code = coded->element[f / 6].zone[f % 6];
    if (zone == WH_NO_ZONE) continue;
    const int pair = zone * codes + (code == WH_NO_ZONE ? coded->zone_count : code);
    faces[pair]++;
    widen(bound[pair], own, f % 6);
  }
  MPI_Allreduce(MPI_IN_PLACE, faces, pairs, MPI_INT64_T, MPI_SUM, pool->ctx->comm);
  MPI_Allreduce(MPI_IN_PLACE, bound, 6 * pairs, MPI_DOUBLE, MPI_MAX, pool->ctx->comm);
  bool has_letters = false;
  for (int pair = 0; pair < pairs; pair++) {
    if (faces[pair] == 0) continue;
    wh_nek_patch *p = &b->patch[b->count++];
    *p = (wh_nek_patch){&b->mesh->zone[pair / codes], code_of(n, coded, pair % codes, is_first),
                        .faces = faces[pair]};
    for (int x = 0; x < 3; x++) p->low[x] = -bound[pair][x], p->high[x] = bound[pair][3 + x];
    has_letters |= *p->code != '\0';
  }
  if (!has_letters) b->count = 0;
}

wh_nek_block wh_nek_read_block(wh_nek *n, const wh_nek_scalar *s) {
  wh_nek_block b = {.mesh = n->im->mesh};
  if (!b.mesh) return b;
  const int place = place_of_block(n, s);
  if (wh_member(s->json, "solids")) b.mesh = b.whole = load(n, s, 1);
  if (!b.mesh || place < 0 || b.mesh->zone_count == 0) return b;
  const bool is_at_hand = place == 0 || (place == 1 && b.whole);
  wh_mesh *coded = is_at_hand ? NULL : load(n, s, place);
  if (is_at_hand || coded) compare(n, coded ? coded : b.mesh, place == 0, &b);
  wh_mesh_destroy(coded);
  return b;
}
