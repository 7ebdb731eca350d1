/* All ranks gather the same batch of wall faces, cut them into nearly flat pieces, and put a tree of boxes
 * round those. A node first tries the piece that was nearest to the node before it, which rules out most. */
#include "sem/distance.h"

#include "base/random.h"
#include "sem/assemble.h"
#include "sem/points/box_tree.h"
#include "sem/positions.h"
#include "sem/walls/images.h"
#include "sem/walls/patch.h"

enum {
  BATCH_NODES = 1 << 21, /* 48 MiB */
  BATCH_FACES = 1 << 15,
  RECENT = 127, /* pieces on which a search starts where the last one ended */
  RUN = 2048    /* nodes that follow each other; the bits do not depend on the threads */
};

typedef struct {
  const wh_space *space;
  wh_pool pool;
  int32_t *face;     /* this rank's walls: 6 times the element, plus the face */
  int64_t *first;    /* [ranks + 1]: the place of each rank's among all */
  bool is_stretched; /* faces of the lowest layer stand for all those over them */
  int32_t images;
  wh_image *image;
  double *position;
  wh_piece *piece; /* of the batch */
  wh_box *tree;
} survey;

/* Where the search of a piece ended. */
typedef struct {
  const wh_piece *piece;
  int32_t image;
  wh_foot foot;
} visit;

/* What a node leaves for the next. */
typedef struct {
  visit recent[RECENT];
  const wh_piece *nearest;
  int32_t image;
} trail;

/* Point p of a face, as a node of the element. */
static int node_on(int nq, int face, int p) {
  const int stride[3] = {1, nq, nq * nq}, axis = face / 2;
  return face % 2 * (nq - 1) * stride[axis] + p % nq * stride[wh_other_axis(axis, 0)] +
         p / nq * stride[wh_other_axis(axis, 1)];
}

static int points_of_face(const wh_space *space) {
  return space->reference.nq * wh_layers(space->mesh, space->reference.nq);
}

static bool crosses_layer(const wh_element *element, int face) { return face / 2 != element->along[0].axis; }

/* Whether the mesh is an extrusion whose layers all have the same walls. */
static whorl_status find_stretch(survey *s, int64_t count) {
  const wh_mesh *mesh = s->space->mesh;
  const int32_t layers = mesh->product.along[0].layers;
  if (mesh->is_plane || !mesh->product.is_extruded) return WHORL_OK;
  /* A hash of each layer's walls, and then how many are not straight. */
  uint64_t *sum = wh_pool_host(&s->pool, layers + 1, sizeof *sum, "walls of layers");
  WH_CHECK(wh_agree(mesh->ctx, s->pool.status));
  for (int64_t i = 0; i < count; i++) {
    const wh_element *element = &mesh->element[s->face[i] / 6];
    const int face = s->face[i] % 6, which = wh_other_axis(element->along[0].axis, 1) == face / 2;
    if (!crosses_layer(element, face)) continue;
    uint64_t key = 16 * (uint64_t)element->column;
    for (int c = 0; c < 4; c++)
      if ((c >> which & 1) == face % 2) key += 1U << element->column_corner[c];
    sum[element->along[0].layer] += (uint64_t)((1 + wh_random(key)) * 0x1p52);
    sum[layers] += !element->is_prism;
  }
  MPI_Allreduce(MPI_IN_PLACE, sum, layers + 1, MPI_UINT64_T, MPI_SUM, mesh->ctx->comm);
  s->is_stretched = sum[layers] == 0;
  for (int32_t layer = 1; layer < layers; layer++) s->is_stretched &= sum[layer] == sum[0];
  return WHORL_OK;
}

static whorl_status list_walls(survey *s, const bool *is_wall, double *distance) {
  const wh_space *space = s->space;
  const wh_mesh *mesh = space->mesh;
  s->face = wh_pool_host(&s->pool, 6 * (size_t)mesh->count, sizeof *s->face, "wall faces");
  s->first = wh_pool_host(&s->pool, mesh->ctx->ranks + 1, sizeof *s->first, "counts of wall faces");
  WH_CHECK(wh_agree(mesh->ctx, s->pool.status));
  for (int32_t n = 0; n < space->count; n++) distance[n] = INFINITY;
  int64_t count = 0;
  for (int32_t f = 0; f < 6 * mesh->count; f++) {
    const int32_t zone = mesh->element[f / 6].zone[f % 6];
    if (zone == WH_NO_ZONE || !is_wall[zone]) continue;
    s->face[count++] = f;
    for (int p = 0; p < points_of_face(space); p++)
      distance[wh_node_of(&space->numbering, f / 6, node_on(space->reference.nq, f % 6, p))] = 0;
  }
  WH_CHECK(find_stretch(s, count));
  if (s->is_stretched) {
    int64_t kept = 0;
    for (int64_t i = 0; i < count; i++) {
      const wh_element *element = &mesh->element[s->face[i] / 6];
      if (element->along[0].layer == 0 || !crosses_layer(element, s->face[i] % 6))
        s->face[kept++] = s->face[i];
    }
    count = kept;
  }
  MPI_Allgather(&count, 1, MPI_INT64_T, s->first + 1, 1, MPI_INT64_T, mesh->ctx->comm);
  for (int r = 0; r < mesh->ctx->ranks; r++) s->first[r + 1] += s->first[r];
  return WHORL_OK;
}

/* Leaves z as it is in a plane. */
static void trace_face(const survey *s, int32_t face, double *nodes) {
  const wh_space *space = s->space;
  const int nq = space->reference.nq;
  double xyz[3 * WH_MAX_NODES];
  wh_mesh_nodes(space->mesh, face / 6, nq, xyz);
  for (int p = 0; p < points_of_face(space); p++)
    for (int d = 0; d < (space->mesh->is_plane ? 2 : 3); d++)
      nodes[3 * p + d] = xyz[d * nq * nq * nq + node_on(nq, face % 6, p)];
  const wh_element *element = &space->mesh->element[face / 6];
  if (!s->is_stretched || !crosses_layer(element, face % 6)) return;
  const wh_layering *along = &space->mesh->product.along[0];
  const bool is_second = wh_other_axis(face % 6 / 2, 1) == element->along[0].axis;
  for (int p = 0; p < nq * nq; p++) {
    const double share = (1 + space->mesh->lobatto[nq][is_second ? p / nq : p % nq]) / 2;
    const double height = (1 - share) * along->height[0] + share * along->height[along->layers];
    const double rise = height - wh_dot(nodes + 3 * p, along->normal);
    for (int d = 0; d < 3; d++) nodes[3 * p + d] += rise * along->normal[d];
  }
}

static int within(int64_t place, int32_t count) { return place < 0 ? 0 : place > count ? count : (int)place; }

/* The nodes of `count` faces from the one with the place `from`. */
static whorl_status gather_faces(const survey *s, wh_pool *pool, int64_t from, int32_t count,
                                 double **nodes) {
  whorl_context *ctx = pool->ctx;
  const int size = 3 * points_of_face(s->space);
  double *all = *nodes = wh_pool_host(pool, count, size * sizeof *all, "nodes of walls");
  int *start = wh_pool_host(pool, ctx->ranks, 2 * sizeof *start, "counts of wall faces");
  WH_CHECK(wh_agree(ctx, pool->status));
  int *length = start + ctx->ranks;
  for (int r = 0; r < ctx->ranks; r++) {
    start[r] = size * within(s->first[r] - from, count);
    length[r] = size * within(s->first[r + 1] - from, count) - start[r];
  }
  const int own = start[ctx->rank] / size, end = own + length[ctx->rank] / size;
#pragma omp parallel for schedule(static, 16)
  for (int i = own; i < end; i++) trace_face(s, s->face[from + i - s->first[ctx->rank]], all + i * size);
  MPI_Allgatherv(MPI_IN_PLACE, 0, MPI_DOUBLE, all, length, start, MPI_DOUBLE, ctx->comm);
  return WHORL_OK;
}

static whorl_status plant_tree(survey *s, wh_pool *pool, int32_t count, double *nodes) {
  const wh_mesh *mesh = s->space->mesh;
  const int nq = s->space->reference.nq, size = 3 * points_of_face(s->space);
  wh_patch *patch = wh_pool_host(pool, count, sizeof *patch, "wall faces");
  int32_t *first = wh_pool_host(pool, count + 1, sizeof *first, "wall faces");
  WH_CHECK(pool->status);
  double matrix[WH_MAX_NQ * WH_MAX_NQ];
  wh_patch_matrix(nq, mesh->lobatto[nq], matrix);
#pragma omp parallel for schedule(static, 16)
  for (int32_t f = 0; f < count; f++)
    patch[f] = wh_fit_patch(nq, wh_layers(mesh, nq), matrix, nodes + f * size);
  for (int32_t f = 0; f < count; f++) first[f + 1] = first[f] + patch[f].cuts[0] * patch[f].cuts[1];
  s->piece = wh_pool_host(pool, first[count], sizeof *s->piece, "pieces of walls");
  s->tree = wh_pool_host(pool, first[count], 2 * sizeof *s->tree, "boxes round walls");
  wh_box *leaves = wh_pool_host(pool, first[count], sizeof *leaves, "boxes round walls");
  WH_CHECK(pool->status);
#pragma omp parallel for schedule(static, 16)
  for (int32_t f = 0; f < count; f++)
    for (int32_t p = first[f]; p < first[f + 1]; p++) {
      s->piece[p] = wh_cut_piece(&patch[f], p - first[f], &leaves[p]);
      leaves[p].item = p;
    }
  wh_build_box_tree(first[count], leaves, s->tree);
  return WHORL_OK;
}

/* Lowers the square `known` to that of the distance to the piece. */
static void try_piece(const survey *s, const wh_piece *piece, int32_t image, const double point[3],
                      double *known, trail *last) {
  visit *it = &last->recent[(piece - s->piece + 7 * image) % RECENT];
  if (it->piece != piece || it->image != image) {
    it->piece = piece;
    it->image = image;
    wh_middle_foot(piece, &it->foot);
  }
  const double squared = wh_piece_distance_squared(piece, point, *known, &it->foot);
  if (squared < *known) *known = squared, last->nearest = piece, last->image = image;
}

/* The square of the distance to the batch, or `known` if that is less. */
static double search(const survey *s, const double point[3], double known, trail *last) {
  const wh_piece *tried = last->nearest;
  const int32_t tried_image = last->image;
  double moved[3];
  wh_image_of(&s->image[tried_image], point, moved);
  if (tried && wh_piece_bound(tried, moved) < known) try_piece(s, tried, tried_image, moved, &known, last);
  for (int32_t i = 0; i < s->images; i++) {
    wh_image_of(&s->image[i], point, moved);
    if (wh_box_distance_squared(s->tree, moved) >= known) continue;
    wh_walk walk = {.depth = 1};
    for (const wh_box *leaf; (leaf = wh_next_leaf(s->tree, &walk, moved, sqrt(known)));) {
      const wh_piece *piece = &s->piece[leaf->item];
      if ((piece != tried || i != tried_image) && wh_piece_bound(piece, moved) < known)
        try_piece(s, piece, i, moved, &known, last);
    }
  }
  return known;
}

static void search_all(const survey *s, double *squared) {
  const size_t count = s->space->count;
#pragma omp parallel for schedule(dynamic)
  for (size_t run = 0; run < count; run += RUN) {
    trail last = {.nearest = NULL};
    for (size_t n = run; n < count && n < run + RUN; n++) {
      const double point[3] = {s->position[n], s->position[count + n],
                               s->space->mesh->is_plane ? 0 : s->position[2 * count + n]};
      if (squared[n] > 0) squared[n] = search(s, point, squared[n], &last);
    }
  }
}

whorl_status wh_wall_distance_in_batches(const wh_space *space, const bool *is_wall, int32_t batch,
                                         double *distance) {
  whorl_context *ctx = space->pool.ctx;
  survey s = {.space = space, .pool = {.ctx = ctx}};
  wh_pool of_batch = {.ctx = ctx};
  whorl_status st;
  WH_TRY(list_walls(&s, is_wall, distance));
  const int64_t total = s.first[ctx->ranks];
  if (total == 0) goto done;
  WH_TRY(wh_find_images(space->mesh, &s.pool, &s.images, &s.image));
  WH_TRY(wh_node_positions(space, &s.pool, 0, &s.position));
  for (int64_t from = 0; from < total; from += batch) {
    const int32_t count = within(total - from, batch);
    double *nodes;
    WH_TRY(gather_faces(&s, &of_batch, from, count, &nodes));
    WH_TRY(wh_agree(ctx, plant_tree(&s, &of_batch, count, nodes)));
    search_all(&s, distance);
    wh_pool_free(&of_batch);
  }
  for (int32_t n = 0; n < space->count; n++) distance[n] = sqrt(distance[n]);
  st = wh_combine_listed(space, WHORL_OP_MIN, distance + space->count - space->listed);
done:
  wh_pool_free(&of_batch);
  wh_pool_free(&s.pool);
  return st;
}

whorl_status wh_wall_distance(const wh_space *space, const bool *is_wall, double *distance) {
  const int32_t faces = BATCH_NODES / points_of_face(space);
  return wh_wall_distance_in_batches(space, is_wall, within(faces, BATCH_FACES), distance);
}
