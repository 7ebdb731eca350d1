#include "samples.h"

#include "mesh/overlap.h"
#include "mesh/parts.h"
#include "mesh/sharing.h"

typedef struct {
  whorl_context *ctx;
  const wh_mesh *mesh;
  wh_pool pool;
  wh_numbering numbering;
  int nq, points;
  double extent[3], tolerance;
  double *signature; /* of each node's position, with room for ghosts */
} subject;

static double *zeros(subject *s, size_t count) {
  return wh_pool_host(&s->pool, count, sizeof(double), "test");
}

static void measure_extent(subject *s) {
  for (int d = 0; d < 3; d++) {
    double reach[2] = {-INFINITY, -INFINITY};
    for (int32_t c = 0; c < 8 * s->mesh->count; c++) {
      reach[0] = fmax(reach[0], s->mesh->element[c / 8].corner[c % 8][d]);
      reach[1] = fmax(reach[1], -s->mesh->element[c / 8].corner[c % 8][d]);
    }
    MPI_Allreduce(MPI_IN_PLACE, reach, 2, MPI_DOUBLE, MPI_MAX, s->ctx->comm);
    s->extent[d] = reach[0] + reach[1];
  }
}

/* Tells positions apart, but not periodic images. */
static void element_signatures(const subject *s, int32_t element, double *signature) {
  static double xyz[3 * MOST_POINTS];
  wh_mesh_nodes(s->mesh, element, s->nq, xyz);
  for (int p = 0; p < s->points; p++) {
    signature[p] = 0;
    for (int d = 0; d < 3; d++)
      signature[p] += sqrt(d + 1) * sin(2 * M_PI * xyz[d * s->points + p] / s->extent[d] + d + 0.3);
  }
}

static void require_joined_nodes_coincide(subject *s) {
  const int32_t count = s->numbering.nodes.count;
  double *highest = zeros(s, count), signature[MOST_POINTS];
  int32_t place[MOST_POINTS];
  s->signature = zeros(s, count + (size_t)12 * s->nq * s->nq * s->mesh->count);
  for (int32_t i = 0; i < count; i++) highest[i] = NAN;
  for (int32_t e = 0; e < s->mesh->count; e++) {
    element_signatures(s, e, signature);
    element_places(s->numbering.read, e, s->nq, place);
    for (int p = 0; p < s->points; p++) {
      if (!isnan(highest[place[p]])) REQUIRE_NEAR(signature[p], highest[place[p]], s->tolerance);
      highest[place[p]] = s->signature[place[p]] = signature[p];
    }
  }
  combine_nodes(s->ctx, &s->numbering, WHORL_OP_MAX, highest);
  for (int32_t i = 0; i < count; i++) REQUIRE_NEAR(highest[i], s->signature[i], s->tolerance);
}

static int copies_of(const wh_nodes *n, int32_t node) {
  return node < n->pair_start ? 1 : node < n->list_start ? 2 : 1 + n->copies[node - n->list_start].count;
}

static int32_t place_of_copy(const wh_nodes *n, int32_t node, int copy) {
  if (copy == 0) return node;
  if (node < n->list_start) return node + n->pair_shift;
  return n->copies[node - n->list_start].first + (copy - 1) * n->copies[node - n->list_start].step;
}

/* Nodes lie in the order in which the kernels see an element, which may be turned. */
static int own_point(const subject *s, int32_t e, int seen) {
  const int stride[3] = {1, s->nq, s->nq * s->nq};
  int p = 0;
  for (int a = 0; a < 3; a++) p += seen / stride[a] % s->nq * stride[wh_own_axis(&s->mesh->element[e], a)];
  return p;
}

/* Walks the elements part by part: new nodes must come next in their range, and copies must come in turn. */
static void require_layout(subject *s) {
  const wh_nodes *n = &s->numbering.nodes;
  const int32_t end[] = {n->pair_start, n->list_start, n->halo_start, n->owned, n->count};
  int32_t next[] = {0, end[0], end[1], end[2], end[3]}, read[MOST_POINTS], write[MOST_POINTS];
  double *met = zeros(s, n->count), *written = zeros(s, n->split_count);
  REQUIRE(n->split_count == s->mesh->count * s->points);
  for (int32_t e = 0; e < s->mesh->count; e++) {
    element_places(s->numbering.read, e, s->nq, read);
    element_places(s->numbering.write, e, s->nq, write);
    for (int part = 0; part < 27; part++)
      for (int seen = 0; seen < s->points; seen++) {
        const int p = own_point(s, e, seen);
        bool in_part = true;
        for (int a = 0, rest = p; a < 3 && in_part; a++, rest /= s->nq)
          in_part = wh_part_place(part, a) == (rest % s->nq > 0) + (rest % s->nq == s->nq - 1);
        if (!in_part) continue;
        int range = 0;
        while (range < 4 && read[p] >= end[range]) range++;
        const int copy = (int)met[read[p]]++;
        if (copy == 0) REQUIRE(read[p] == next[range]++);
        REQUIRE(write[p] == place_of_copy(n, read[p], copy) && write[p] < n->split_count &&
                !written[write[p]]++);
      }
  }
  for (int32_t i = 0; i < n->count; i++) REQUIRE(met[i] == copies_of(n, i));
}

static void require_one_owner(subject *s) {
  const wh_nodes *n = &s->numbering.nodes;
  double *holders = zeros(s, n->count), *owners = zeros(s, n->count);
  for (int32_t i = 0; i < n->count; i++) {
    holders[i] = 1;
    owners[i] = i < n->owned;
  }
  combine_nodes(s->ctx, &s->numbering, WHORL_OP_ADD, holders);
  combine_nodes(s->ctx, &s->numbering, WHORL_OP_ADD, owners);
  for (int32_t i = 0; i < n->count; i++) REQUIRE(owners[i] == 1 && (holders[i] > 1) == (i >= n->halo_start));
  REQUIRE(sum_over_ranks(s->ctx, n->owned) == (double)s->numbering.global_count);
}

/* Weighs what lies one step inside a face, and one step outside, by where on the face it is. */
static void weigh_face(const subject *s, const wh_overlap *overlap, int32_t side, double *inside,
                       double *outside) {
  const int nq = s->nq, axis = side % 6 / 2, stride[3] = {1, nq, nq * nq}, high = side % 2;
  int32_t place[MOST_POINTS];
  element_places(s->numbering.read, side / 6, nq, place);
  for (int p = 0; p < nq * nq; p++) {
    const int on =
        p % nq * stride[axis == 0] + p / nq * stride[axis == 2 ? 1 : 2] + high * (nq - 1) * stride[axis];
    const int32_t behind = overlap->node[(size_t)side * nq * nq + p];
    REQUIRE((behind < 0) == (s->mesh->element[side / 6].zone[side % 6] != WH_NO_ZONE));
    const double weight = (5 + s->signature[place[on]]) / (nq * nq);
    *inside += weight * s->signature[place[on + (1 - 2 * high) * stride[axis]]];
    *outside += behind < 0 ? 0 : weight * s->signature[behind];
  }
}

/* What lies outside a face is the sum of what its elements have inside, less one's own. */
static void require_overlap(subject *s) {
  wh_overlap overlap;
  REQUIRE_OK(s->ctx, wh_find_overlap(s->mesh, &s->numbering, &s->pool, &overlap));
  double *ghost = s->signature + s->numbering.nodes.count;
  for (int32_t g = 0; g < overlap.ghosts; g++) {
    ghost[g] = 1e30;
    ghost[overlap.ghosts + g] = s->signature[overlap.source[g]];
  }
  REQUIRE_OK(s->ctx, wh_combine_once(s->ctx, 2 * overlap.ghosts, overlap.id, 1, WHORL_OP_ADD, ghost));
  const int32_t sides = 6 * s->mesh->count;
  double *both = zeros(s, 2 * (size_t)sides), *inside = zeros(s, sides), *outside = zeros(s, sides);
  int64_t *face = wh_pool_host(&s->pool, sides, sizeof *face, "test");
  for (int32_t side = 0; side < sides; side++) {
    weigh_face(s, &overlap, side, &inside[side], &outside[side]);
    face[side] = s->mesh->element[side / 6].entity[wh_face_part(side % 6)] + 1;
    both[side] = inside[side];
    both[sides + side] = overlap.length[side / 2];
  }
  REQUIRE_OK(s->ctx, wh_combine_once(s->ctx, sides, face, 2, WHORL_OP_ADD, both));
  for (int32_t side = 0; side < sides; side++) {
    REQUIRE_NEAR(outside[side], both[side] - inside[side], 20 * s->tolerance);
    REQUIRE_NEAR(overlap.outside[side], both[sides + side] - overlap.length[side / 2], 1e-13);
  }
}

/* Returns the number of distinct nodes. */
static int64_t examine(const wh_mesh *mesh, int nq, double tolerance) {
  subject s = {mesh->ctx, mesh, {.ctx = mesh->ctx}, .nq = nq, .points = nq * nq * nq, .tolerance = tolerance};
  REQUIRE_OK(s.ctx, wh_number_nodes(mesh, nq, &s.pool, &s.numbering));
  measure_extent(&s);
  require_layout(&s);
  require_one_owner(&s);
  require_joined_nodes_coincide(&s);
  if (nq > 2) require_overlap(&s);
  wh_pool_free(&s.pool);
  return s.numbering.global_count;
}

static void stretch(double point[3]) {
  for (int d = 0; d < 3; d++) point[d] *= d + 1 + point[d];
}

static void boxes_of_any_thickness_have_each_node_once(void **state) {
  static const sample_box boxes[] = {{{1, 1, 1}, .periodic = 7},     {{2, 1, 1}, .periodic = 7},
                                     {{2, 2, 2}, .periodic = 7},     {{4, 4, 1}, .periodic = 7},
                                     {{1, 1, 1}, .periodic = 0},     {{5, 4, 3}, .move = stretch},
                                     {{3, 2, 4}, 5, .move = stretch}};
  for (const sample_box *box = boxes; box < boxes + sizeof boxes / sizeof *boxes; box++) {
    wh_mesh *mesh = turned_box(*state, *box);
    for (int nq = 2; nq <= 5; nq += 3) {
      int64_t nodes = 1;
      for (int d = 0; d < 3; d++) nodes *= box->elements[d] * (nq - 1) + !(box->periodic >> d & 1);
      REQUIRE(examine(mesh, nq, 1e-13) == nodes);
    }
    wh_mesh_destroy(mesh);
  }
}

static void a_lone_periodic_element_meets_itself(void **state) {
  wh_mesh *mesh = turned_box(*state, (sample_box){{1, 1, 1}, .periodic = 7});
  wh_pool pool = {.ctx = *state};
  wh_numbering numbering;
  REQUIRE_OK(*state, wh_number_nodes(mesh, 5, &pool, &numbering));
  int with[9] = {0};
  for (int32_t i = 0; i < numbering.nodes.count; i++) with[copies_of(&numbering.nodes, i)]++;
  if (mesh->count) REQUIRE(with[1] == 27 && with[2] == 27 && with[4] == 9 && with[8] == 1);
  wh_pool_free(&pool);
  wh_mesh_destroy(mesh);
}

static void a_five_block_pipe_has_the_same_nodes_on_any_ranks_at_every_order(void **state) {
  wh_mesh *mesh = turned_pipe(*state);
  for (int order = 1; order < WH_MAX_NQ; order++)
    REQUIRE(examine(mesh, order + 1, 1e-13) == (5 * order * order + 2 * order + 1) * (3 * order + 1));
  wh_mesh_destroy(mesh);
}

static void an_element_with_only_an_edge_on_the_seam_is_joined(void **state) {
  wh_mesh *mesh = turned_fan(*state);
  REQUIRE(examine(mesh, 5, 1e-13) == (8 * 16 + 2 * 4) * 5);
  wh_mesh_destroy(mesh);
}

static void lengths_are_those_of_the_elements(void **state) {
  wh_mesh *mesh = turned_box(*state, (sample_box){{3, 2, 2}, .move = stretch});
  wh_pool pool = {.ctx = *state};
  wh_numbering numbering;
  wh_overlap overlap;
  REQUIRE_OK(*state, wh_number_nodes(mesh, 4, &pool, &numbering));
  REQUIRE_OK(*state, wh_find_overlap(mesh, &numbering, &pool, &overlap));
  for (int32_t i = 0; i < 3 * mesh->count; i++) {
    const wh_element *element = &mesh->element[i / 3];
    REQUIRE_NEAR(overlap.length[i], wh_distance(element->corner[0], element->corner[1 << i % 3]), 1e-14);
  }
  wh_pool_free(&pool);
  wh_mesh_destroy(mesh);
}

static void too_many_nodes_on_one_rank_fail_on_all(void **state) {
  whorl_context *ctx = *state;
  const wh_mesh huge = {.ctx = ctx, .count = ctx->rank == ctx->ranks - 1 ? 1 << 22 : 0};
  wh_pool pool = {.ctx = ctx};
  wh_numbering numbering;
  REQUIRE_ERROR(ctx, wh_number_nodes(&huge, 8, &pool, &numbering), WHORL_ERR_UNSUPPORTED, "use more ranks");
  REQUIRE_ERROR(ctx, wh_number_nodes(&huge, 17, &pool, &numbering), WHORL_ERR_ARGUMENT, "order is 16");
}

static void nodes_of_real_meshes_coincide(void **state) {
  static const char *const files[] = {"neko/hemi/hemi.nmsh", "re2/hemi.re2", "re2/pipe_periodic.re2",
                                      "neko/2d_cylinder/2d_cylinder.nmsh"};
  for (size_t i = 0; i < sizeof files / sizeof *files; i++) {
    wh_mesh *mesh;
    REQUIRE_OK(*state, wh_mesh_load(*state, &(wh_mesh_source){.path = test_data(files[i])}, &mesh));
    examine(mesh, 4, 1e-5);
    wh_mesh_destroy(mesh);
  }
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(boxes_of_any_thickness_have_each_node_once),
      cmocka_unit_test(a_lone_periodic_element_meets_itself),
      cmocka_unit_test(a_five_block_pipe_has_the_same_nodes_on_any_ranks_at_every_order),
      cmocka_unit_test(an_element_with_only_an_edge_on_the_seam_is_joined),
      cmocka_unit_test(lengths_are_those_of_the_elements),
      cmocka_unit_test(too_many_nodes_on_one_rank_fail_on_all),
      cmocka_unit_test(nodes_of_real_meshes_coincide),
  };
  return TEST_RUN(argc, argv, tests);
}
