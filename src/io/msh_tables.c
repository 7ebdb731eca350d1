/* The sections of a Gmsh file but its elements: names, entities, periodic links and nodes. */
#include "io/msh.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static int32_t read_tag(wh_msh_scanner *scan) { return wh_msh_int(scan, -INT32_MAX, INT32_MAX, "tag"); }

void wh_msh_read_names(wh_msh *in) {
  wh_msh_scanner *scan = &in->scan;
  const int64_t count = wh_msh_count(scan, "names", 3);
  in->name = wh_msh_allocate(in, count, sizeof *in->name);
  while (in->name_count < count && wh_msh_good(scan)) {
    wh_msh_name *name = &in->name[in->name_count++];
    name->dimension = wh_msh_int(scan, 0, 3, "dimension");
    name->tag = read_tag(scan);
    if (!wh_msh_quoted(scan, name->name, sizeof name->name)) {
      wh_warn(in->pool.ctx, "the name of physical group %d has over %zu bytes, so only its number counts",
              name->tag, sizeof name->name - 1);
      name->name[0] = '\0';
    }
  }
}

int wh_msh_compare_entities(const void *left, const void *right) {
  const wh_msh_entity *a = left, *b = right;
  return a->dimension != b->dimension ? a->dimension - b->dimension : (a->tag > b->tag) - (a->tag < b->tag);
}

const char *wh_msh_group_name(const wh_msh *in, int dimension, int64_t tag) {
  for (int32_t n = 0; n < in->name_count; n++)
    if (in->name[n].tag == tag && in->name[n].dimension == dimension) return in->name[n].name;
  return "";
}

void wh_msh_add_group(const wh_msh *in, wh_msh_entity *entity, int32_t group) {
  const wh_mesh_source *source = in->draft->source;
  if (group == 0) return;
  if (entity->group[0] == 0 || group < entity->group[0]) entity->group[0] = group;
  if (group > entity->group[1]) entity->group[1] = group;
  if (source->solid_count > 0 &&
      wh_is_listed_solid(source, group, wh_msh_group_name(in, entity->dimension, group)))
    entity->solid = group;
}

static wh_msh_entity read_entity(wh_msh *in, int dimension) {
  wh_msh_scanner *scan = &in->scan;
  wh_msh_entity entity = {.dimension = dimension, .tag = read_tag(scan)};
  wh_msh_skip(scan, dimension == 0 ? 3 : 6, sizeof(double));
  for (int64_t left = wh_msh_count(scan, "physical tags", 1); left > 0 && wh_msh_good(scan); left--)
    wh_msh_add_group(in, &entity, abs(read_tag(scan))); /* the sign is an orientation */
  if (dimension > 0) wh_msh_skip(scan, wh_msh_count(scan, "bounding entities", 1), sizeof(int32_t));
  return entity;
}

void wh_msh_read_entities(wh_msh *in) {
  wh_msh_scanner *scan = &in->scan;
  int64_t count[4];
  wh_msh_start_data(scan);
  for (int d = 0; d < 4; d++) count[d] = wh_msh_count(scan, "entities", 5);
  in->entity = wh_msh_allocate(in, count[1] + count[2] + count[3], sizeof *in->entity);
  for (int d = 0; d < 4; d++)
    for (int64_t i = 0; i < count[d] && wh_msh_good(scan); i++) {
      const wh_msh_entity entity = read_entity(in, d);
      if (d > 0) in->entity[in->entity_count++] = entity;
    }
  if (in->entity) qsort(in->entity, in->entity_count, sizeof *in->entity, wh_msh_compare_entities);
}

/* Version 2 announces the 4 x 4 matrix by a word, and version 4 by its length. */
static bool has_matrix(wh_msh *in) {
  wh_msh_scanner *scan = &in->scan;
  if (in->legacy) {
    const wh_msh_place before = wh_msh_tell(scan);
    if (wh_msh_word(scan) && scan->word[0] == 'A') return true;
    wh_msh_seek(scan, before);
    return false;
  }
  const int64_t values = wh_msh_count(scan, "values", 1);
  if (values != 16) wh_msh_skip(scan, values, sizeof(double));
  return values == 16;
}

/* The pairs of nodes are of no use: a Gmsh built without ANN leaves most of them out. */
static wh_msh_link read_link(wh_msh *in) {
  wh_msh_scanner *scan = &in->scan;
  wh_msh_link link = {.dimension = wh_msh_int(scan, 0, 3, "dimension")};
  link.tag[1] = read_tag(scan);
  link.tag[0] = read_tag(scan);
  link.has_map = has_matrix(in);
  for (int i = 0; i < 16 && link.has_map; i++) {
    const double value = wh_msh_real(scan);
    if (!isfinite(value * value)) wh_msh_refuse(scan, "a transformation is not finite");
    if (i < 12 && i % 4 == 3)
      link.map.shift[i / 4] = value;
    else if (i < 12)
      link.map.matrix[i / 4][i % 4] = value;
    link.turns |= i < 12 && i % 4 < 3 && fabs(value - (i % 5 == 0)) > 1e-6;
  }
  if (!link.turns) link.map = wh_translation(link.map.shift);
  wh_msh_skip(scan, 2 * wh_msh_count(scan, "pairs of nodes", 2), scan->size_bytes);
  return link;
}

void wh_msh_read_links(wh_msh *in) {
  if (!in->legacy) wh_msh_start_data(&in->scan);
  const int64_t count = wh_msh_count(&in->scan, "periodic links", 4);
  in->link = wh_msh_allocate(in, count, sizeof *in->link);
  while (in->link_count < count && wh_msh_good(&in->scan)) in->link[in->link_count++] = read_link(in);
}

static void read_position(wh_msh_scanner *scan, wh_msh_node *node) {
  for (int d = 0; d < 3; d++) node->position[d] = wh_msh_real(scan);
  if (!isfinite(wh_dot(node->position, node->position)))
    wh_msh_refuse(scan, "node %" PRId64 " has a coordinate that is not finite", node->tag);
}

static int64_t clamp(int64_t value, int64_t most) { return value < 0 ? 0 : value > most ? most : value; }

/* A block has all its tags, and then all its positions. This rank's nodes start at its node `first`, and at
 * most `room` remain in the file. Returns how many it has. */
static int64_t read_node_block(wh_msh *in, int64_t first, int64_t room) {
  wh_msh_scanner *scan = &in->scan;
  const int dimension = wh_msh_int(scan, 0, 3, "dimension");
  read_tag(scan);
  const int extra = wh_msh_int(scan, 0, 1, "flag for parametric nodes") * dimension;
  const int64_t count = wh_msh_count(scan, "nodes", 4);
  if (count > room) wh_msh_refuse(scan, "the blocks hold more nodes than the section's count");
  const int64_t from = clamp(first, count), to = clamp(first + in->node_count, count);
  wh_msh_skip(scan, from, scan->size_bytes);
  for (int64_t i = from; i < to && wh_msh_good(scan); i++)
    in->node[i - first].tag = wh_msh_size(scan, "node tag");
  wh_msh_skip(scan, count - to, scan->size_bytes);
  wh_msh_skip(scan, from * (3 + extra), sizeof(double));
  for (int64_t i = from; i < to && wh_msh_good(scan); i++) {
    read_position(scan, &in->node[i - first]);
    wh_msh_skip(scan, extra, sizeof(double));
  }
  wh_msh_skip(scan, (count - to) * (3 + extra), sizeof(double));
  return count;
}

/* With Mesh.SaveParametric, a node is followed by its entity, and by its place on that curve or surface. */
static void read_parametric_nodes(wh_msh *in, int64_t first, int64_t total) {
  wh_msh_scanner *scan = &in->scan;
  for (int64_t n = 0; n < total && wh_msh_good(scan); n++) {
    wh_msh_node node = {.tag = wh_msh_size(scan, "node tag")};
    read_position(scan, &node);
    const int dimension = wh_msh_int(scan, 0, 3, "dimension");
    read_tag(scan);
    wh_msh_skip(scan, dimension % 3, sizeof(double));
    if (n >= first && n < first + in->node_count) in->node[n - first] = node;
  }
}

static void read_legacy_nodes(wh_msh *in, int64_t first, int64_t total) {
  wh_msh_scanner *scan = &in->scan;
  wh_msh_start_data(scan);
  if (strcmp(scan->section, "$ParametricNodes") == 0) {
    read_parametric_nodes(in, first, total);
    return;
  }
  const int words = scan->binary ? 7 : 4; /* of a node: a binary one has 28 bytes */
  wh_msh_skip(scan, words * first, 4);
  for (int32_t i = 0; i < in->node_count && wh_msh_good(scan); i++) {
    in->node[i].tag = wh_msh_size(scan, "node tag");
    read_position(scan, &in->node[i]);
  }
  wh_msh_skip(scan, words * (total - first - in->node_count), 4);
}

void wh_msh_read_nodes(wh_msh *in) {
  wh_msh_scanner *scan = &in->scan;
  const whorl_context *ctx = in->pool.ctx;
  if (!in->legacy) wh_msh_start_data(scan);
  const int64_t blocks = in->legacy ? 0 : wh_msh_count(scan, "blocks", 4),
                total = wh_msh_count(scan, "nodes", 4);
  const int64_t first = wh_slice_start(total, ctx->ranks, ctx->rank);
  const int64_t own = wh_slice_start(total, ctx->ranks, ctx->rank + 1) - first;
  in->node = wh_msh_allocate(in, own, sizeof *in->node);
  in->node_count = in->node ? (int32_t)own : 0;
  if (in->legacy) {
    read_legacy_nodes(in, first, total);
    return;
  }
  int64_t seen = 0;
  wh_msh_skip(scan, 2, scan->size_bytes);
  for (int64_t b = 0; b < blocks && wh_msh_good(scan); b++)
    seen += read_node_block(in, first - seen, total - seen);
  if (seen < total) wh_msh_refuse(scan, "the blocks hold fewer nodes than the section's count");
}
