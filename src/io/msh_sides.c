/* Turns the facets of a Gmsh file into zones, and its periodic links into pairs of faces. */
#include "io/msh.h"

#include "mesh/match.h"
#include "mesh/periodic.h"
#include <string.h>

#define NONE INT64_MAX

/* What the facets with a face's vertices say of it. Items are the faces of this rank, then its facets. */
typedef struct {
  size_t faces, items;
  int64_t *cells;                /* that have the face */
  int64_t *least, *most_negated; /* physical groups */
  int64_t *entity;
} marks;

void wh_msh_sort_four(int64_t key[4]) {
  for (int i = 1; i < 4; i++)
    for (int j = i; j > 0 && key[j] < key[j - 1]; j--) {
      const int64_t lower = key[j];
      key[j] = key[j - 1];
      key[j - 1] = lower;
    }
}

/* Faces that no facet can have share one key: the top and bottom of a 2D mesh, and those inside a split cell.
 * The others of a split cell go by the vertex at the centre of the cell's face, as its facets do by now. */
static void face_key(const wh_msh *in, size_t f, int64_t key[4]) {
  const int dimension = in->draft->mesh->dimension, face = (int)(f % 6);
  const int corners = face >= 2 * dimension ? 0 : in->splits ? face % 2 == 0 : 2 * dimension - 2;
  for (int c = 0; c < 4; c++)
    key[c] = c >= corners
                 ? -1
                 : in->draft->vertex[f / 6][wh_face_corner(face, in->splits ? 2 * dimension - 3 : c)];
}

static void list_keys(const wh_msh *in, const marks *m, int64_t (*key)[4]) {
  for (size_t i = 0; i < m->items; i++) {
    const wh_msh_facet *facet = i < m->faces ? NULL : &in->facet[i - m->faces];
    if (facet)
      memcpy(key[i], facet->corner, sizeof *key);
    else
      face_key(in, i, key[i]);
    wh_msh_sort_four(key[i]);
    const bool grouped = facet && facet->entity.group[0] > 0;
    m->cells[i] = !facet;
    m->least[i] = grouped ? facet->entity.group[0] : NONE;
    m->most_negated[i] = grouped ? -facet->entity.group[1] : NONE;
    m->entity[i] = facet ? facet->entity.tag : NONE;
  }
}

static whorl_status find_marks(wh_msh *in, marks *m) {
  *m = (marks){.faces = 6 * (size_t)in->draft->mesh->count};
  m->items = m->faces + in->facet_count;
  int64_t **columns[] = {&m->cells, &m->least, &m->most_negated, &m->entity};
  for (int c = 0; c < 4; c++) *columns[c] = wh_pool_host(&in->pool, m->items, sizeof(int64_t), "facet marks");
  int64_t(*key)[4] = wh_pool_host(&in->pool, m->items, sizeof *key, "face keys");
  WH_CHECK(wh_agree(in->pool.ctx, in->pool.status));
  list_keys(in, m, key);
  wh_match same;
  whorl_status st = wh_match_create(in->pool.ctx, m->items, 4, (int64_t *)key, &same);
  wh_pool_drop(&in->pool, key);
  for (int c = 0; c < 4 && st == WHORL_OK; c++)
    st = wh_match_reduce(&same, c == 0 ? WH_MATCH_SUM : WH_MATCH_LEAST, 1, *columns[c]);
  wh_match_free(&same);
  const int most =
      2 * in->draft->mesh->dimension - 2; /* pieces that a cell has on one face; a triangle has one less */
  for (size_t i = 0; i < m->items && in->splits; i++) m->cells[i] = (m->cells[i] + most - 1) / most;
  return st;
}

static const char *group_name(const wh_msh *in, int64_t tag) {
  return wh_msh_group_name(in, in->draft->mesh->dimension - 1, tag);
}

/* As when version 2 is saved with Mesh.SaveAll, which puts every element in group 0. */
static void warn_of_empty_groups(const wh_msh *in) {
  const wh_msh_name *first = NULL;
  int empty = 0;
  for (int32_t n = 0; n < in->name_count; n++) {
    const wh_msh_name *name = &in->name[n];
    if (name->dimension != in->draft->mesh->dimension - 1) continue;
    int used = false;
    for (int32_t i = 0; i < in->facet_count && !used; i++)
      used = in->facet[i].entity.group[0] <= name->tag && name->tag <= in->facet[i].entity.group[1];
    MPI_Allreduce(MPI_IN_PLACE, &used, 1, MPI_INT, MPI_MAX, in->pool.ctx->comm);
    if (!used && empty++ == 0) first = name;
  }
  if (first)
    wh_warn(in->pool.ctx, "in the mesh, physical group %d (\"%s\") has no faces%s%s", first->tag, first->name,
            empty > 1 ? ", and neither have others" : "",
            in->legacy ? "; format 2.2 loses the groups if it is saved with Mesh.SaveAll or -save_all" : "");
}

/* Whether the group of item i can be a boundary. Inside the mesh that needs a solid or a condition, and
 * wh_name_faces decides. */
static bool may_bound(const wh_msh *in, const marks *m, size_t i) {
  if (m->least[i] == NONE || m->cells[i] == 0) return false;
  if (m->cells[i] == 1 || in->draft->source->solid_count > 0) return true;
  wh_zone zone = {.label = (int32_t)m->least[i]};
  snprintf(zone.name, sizeof zone.name, "%s", group_name(in, zone.label));
  return wh_has_condition(in->draft->source, &zone);
}

static void warn_of_lost_groups(const wh_msh *in, const marks *m) {
  int64_t lost[2] = {NONE, NONE}; /* the first group off the boundary, and the first that another overrules */
  for (size_t i = m->faces; i < m->items; i++) {
    if (m->least[i] < lost[0] && !may_bound(in, m, i)) lost[0] = m->least[i];
    if (m->cells[i] == 1 && m->least[i] < -m->most_negated[i] && -m->most_negated[i] < lost[1])
      lost[1] = -m->most_negated[i];
  }
  MPI_Allreduce(MPI_IN_PLACE, lost, 2, MPI_INT64_T, MPI_MIN, in->pool.ctx->comm);
  static const char *const faults[2] = {"are not on the boundary; they are ignored",
                                        "are also in a group with a lower number; they count for that one"};
  for (int i = 0; i < 2; i++)
    if (lost[i] != NONE)
      wh_warn(in->pool.ctx, "in the mesh, physical group %d (\"%s\") has faces that %s", (int)lost[i],
              group_name(in, lost[i]), faults[i]);
}

static whorl_status add_zones(wh_msh *in, const marks *m) {
  int32_t count = 0, zone[WH_MAX_ZONES];
  for (size_t f = 0; f < m->faces; f++) count += may_bound(in, m, f);
  wh_side *sides = wh_pool_host(&in->pool, count, sizeof *sides, "boundary faces");
  WH_CHECK(wh_agree(in->pool.ctx, in->pool.status));
  for (size_t f = 0, s = 0; f < m->faces; f++)
    if (may_bound(in, m, f))
      sides[s++] = (wh_side){6 * in->draft->first + (int64_t)f, WH_NO_PARTNER, m->least[f]};
  int64_t code[WH_MAX_ZONES];
  int codes, inside[WH_MAX_ZONES] = {0};
  WH_CHECK(wh_draft_list_codes(in->draft, count, sides, code, &codes));
  for (int32_t s = 0; s < count; s++)
    inside[sides[s].zone] |= m->cells[sides[s].face - 6 * in->draft->first] > 1;
  MPI_Allreduce(MPI_IN_PLACE, inside, codes, MPI_INT, MPI_MAX, in->pool.ctx->comm);
  for (int c = 0; c < codes; c++) {
    zone[c] = wh_draft_zone(in->draft, (int32_t)code[c], group_name(in, code[c]));
    if (inside[c]) in->draft->inner[zone[c]] = WH_INNER_DOUBTED;
  }
  return wh_draft_add_sides(in->draft, count, sides, zone);
}

/* The faces of this rank that a link could concern: those on the boundary or on a saved entity. */
typedef struct {
  const marks *marks;
  int32_t count, *face;
  wh_face_list side[2];
  int unlinked[WH_MAX_ZONES + 1]; /* whether the zone has a boundary face that no link concerns */
} candidates;

static int32_t zone_of(const wh_msh *in, int32_t face) {
  return in->draft->mesh->element[face / 6].zone[face % 6];
}

static void find_unlinked_zones(const wh_msh *in, candidates *c) {
  const wh_mesh *mesh = in->draft->mesh;
  for (int32_t i = 0; i < c->count; i++) {
    const int32_t f = c->face[i], zone = zone_of(in, f);
    if (zone == WH_NO_ZONE || c->marks->cells[f] != 1 || c->unlinked[zone]) continue;
    bool linked = false;
    for (int32_t l = 0; l < in->link_count; l++)
      for (int s = 0; s < 2 && in->link[l].dimension == mesh->dimension - 1; s++)
        linked |= in->link[l].tag[s] == c->marks->entity[f];
    c->unlinked[zone] = !linked;
  }
  MPI_Allreduce(MPI_IN_PLACE, c->unlinked, mesh->zone_count, MPI_INT, MPI_MAX, mesh->ctx->comm);
}

/* To Gmsh a link only says that two sides are meshed alike. So it yields to a condition of the case on a zone
 * that the links would leave without faces, and to any if it is no translation. */
static bool yields_to_case(const wh_msh *in, const candidates *c, const wh_msh_link *link) {
  const wh_mesh *mesh = in->draft->mesh;
  int on_link[WH_MAX_ZONES + 1] = {0};
  for (int s = 0; s < 2; s++)
    for (int32_t i = 0; i < c->side[s].count; i++)
      if (zone_of(in, c->side[s].face[i]) != WH_NO_ZONE) on_link[zone_of(in, c->side[s].face[i])] = true;
  MPI_Allreduce(MPI_IN_PLACE, on_link, mesh->zone_count, MPI_INT, MPI_MAX, mesh->ctx->comm);
  for (int32_t z = 0; z < mesh->zone_count; z++)
    if (on_link[z] && (link->turns || !c->unlinked[z]) && wh_has_condition(in->draft->source, &mesh->zone[z]))
      return true;
  return false;
}

/* Lists the boundary faces on each of the link's entities. For one whose facets the file leaves out, as it
 * does without a physical group, any boundary face that has no facet may be meant. Returns whether the file
 * has facets of both. */
static bool list_sides(const wh_msh *in, candidates *c, const wh_msh_link *link) {
  int saved[2] = {0};
  for (int32_t i = 0; i < c->count; i++)
    for (int s = 0; s < 2; s++) saved[s] |= c->marks->entity[c->face[i]] == link->tag[s];
  MPI_Allreduce(MPI_IN_PLACE, saved, 2, MPI_INT, MPI_MAX, in->pool.ctx->comm);
  for (int s = 0; s < 2; s++) {
    c->side[s].count = 0;
    for (int32_t i = 0; i < c->count; i++) {
      const int32_t f = c->face[i];
      const bool unjoined = in->draft->partner[f / 6][f % 6] == WH_NO_PARTNER;
      if (c->marks->cells[f] == 1 && unjoined && c->marks->entity[f] == (saved[s] ? link->tag[s] : NONE))
        c->side[s].face[c->side[s].count++] = f;
    }
  }
  return saved[0] && saved[1];
}

static bool is_rotation(const wh_rigid *map, int dimension) {
  double axis[3];
  const wh_rigid nearest = wh_rotation(axis, wh_rigid_angle(map, axis));
  for (int d = 0; d < 3; d++)
    if (!(wh_distance(map->matrix[d], nearest.matrix[d]) < 1e-5)) return false;
  return dimension == 3 || map->matrix[2][2] > 1 - 1e-5;
}

static whorl_status follow_link(wh_msh *in, candidates *c, const wh_msh_link *link) {
  char name[80];
  snprintf(name, sizeof name, "the periodic %s %d and %d", link->dimension == 1 ? "curves" : "surfaces",
           link->tag[0], link->tag[1]);
  const bool saved = list_sides(in, c, link);
  int on_boundary = c->side[0].count + c->side[1].count > 0;
  MPI_Allreduce(MPI_IN_PLACE, &on_boundary, 1, MPI_INT, MPI_MAX, in->pool.ctx->comm);
  if (!on_boundary) return WHORL_OK; /* the link only made Gmsh copy a mesh */
  if (yields_to_case(in, c, link)) {
    wh_info(in->pool.ctx, "in the mesh, %s are not joined, since the case gives them a condition", name);
    return WHORL_OK;
  }
  if (!is_rotation(&link->map, in->draft->mesh->dimension))
    return wh_fail(
        in->pool.ctx, WHORL_ERR_UNSUPPORTED,
        "%s are mirrored or scaled against each other, but only translations and rotations can be periodic",
        name);
  if (saved) return wh_join_sides(in->draft, c->side, link->turns ? &link->map : NULL, name);
  if (link->has_map) return wh_join_moved_faces(in->draft, c->side, &link->map);
  return wh_fail(in->pool.ctx, WHORL_ERR_INPUT,
                 "%s have neither elements nor a translation in the file; put them in physical groups", name);
}

static whorl_status follow_links(wh_msh *in, const marks *m) {
  candidates c = {.marks = m};
  for (size_t f = 0; f < m->faces; f++) c.count += m->cells[f] == 1 || m->entity[f] != NONE;
  c.face = wh_pool_host(&in->pool, c.count, sizeof *c.face, "boundary faces");
  for (int s = 0; s < 2; s++) c.side[s].face = wh_pool_host(&in->pool, c.count, sizeof *c.face, "faces");
  WH_CHECK(wh_agree(in->pool.ctx, in->pool.status));
  for (size_t f = 0, i = 0; f < m->faces; f++)
    if (m->cells[f] == 1 || m->entity[f] != NONE) c.face[i++] = (int32_t)f;
  find_unlinked_zones(in, &c);
  for (int32_t l = 0; l < in->link_count; l++)
    if (in->link[l].dimension == in->draft->mesh->dimension - 1) WH_CHECK(follow_link(in, &c, &in->link[l]));
  return WHORL_OK;
}

whorl_status wh_msh_mark_sides(wh_msh *in) {
  marks m;
  WH_CHECK(find_marks(in, &m));
  warn_of_lost_groups(in, &m);
  warn_of_empty_groups(in);
  WH_CHECK(add_zones(in, &m));
  return follow_links(in, &m);
}
