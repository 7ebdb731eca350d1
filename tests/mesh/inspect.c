#include "inspect.h"

#include "mesh/parts.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_NODES = WH_MAX_NQ * WH_MAX_NQ * WH_MAX_NQ };

wh_mesh *load_file(whorl_context *ctx, const char *path) {
  wh_mesh *mesh;
  REQUIRE_OK(ctx, wh_mesh_load(ctx, &(wh_mesh_source){.path = path}, &mesh));
  return mesh;
}

/* The number of a node among all the mesh's: those of vertices first, then of edges, faces and elements. */
static int64_t node_number(const wh_mesh *mesh, const wh_element *element, int nq, int p) {
  const int index[3] = {p % nq, p / nq % nq, p / nq / nq}, inner = nq - 2;
  int part = 0, dimension = 0, open[3] = {0};
  for (int axis = 0, stride = 1; axis < 3; axis++, stride *= 3) {
    const int place = (index[axis] > 0) + (index[axis] == nq - 1);
    part += stride * place;
    if (place == 1) open[dimension++] = index[axis] - 1;
  }
  const int flags = element->orientation[part];
  const int a = flags & WH_REVERSE_A ? inner - 1 - open[0] : open[0];
  const int b = flags & WH_REVERSE_B ? inner - 1 - open[1] : open[1];
  REQUIRE(element->entity[part] >= 0 && element->entity[part] < mesh->entities[dimension]);
  int64_t start = 0, size = 1;
  for (int d = 0; d < dimension; d++, size *= inner) start += mesh->entities[d] * size;
  return start + element->entity[part] * size + (flags & WH_SWAP ? b + inner * a : a + inner * b) +
         inner * inner * open[2];
}

static void require_conforming(const wh_mesh *mesh, int nq, int64_t nodes, const double period[3],
                               double tolerance) {
  static double xyz[3 * MOST_NODES];
  const int points = nq * nq * nq;
  double *least = malloc(3 * nodes * sizeof *least);
  for (int64_t i = 0; i < 3 * nodes; i++) least[i] = INFINITY;
  for (int pass = 0; pass < 2; pass++) {
    for (int32_t e = 0; e < mesh->count; e++) {
      wh_mesh_nodes(mesh, e, nq, xyz);
      for (int p = 0; p < points; p++) {
        double *known = &least[3 * node_number(mesh, &mesh->element[e], nq, p)];
        for (int d = 0; d < 3; d++) {
          const double x = xyz[d * points + p];
          if (pass == 0) known[d] = fmin(known[d], x);
          if (pass == 1)
            REQUIRE_NEAR(period && period[d] ? remainder(x - known[d], period[d]) : x - known[d], 0,
                         tolerance);
        }
      }
    }
    if (pass == 0) MPI_Allreduce(MPI_IN_PLACE, least, (int)(3 * nodes), MPI_DOUBLE, MPI_MIN, mesh->ctx->comm);
  }
  for (int64_t i = 0; i < 3 * nodes; i++) REQUIRE(isfinite(least[i]));
  free(least);
}

/* For each entity of one dimension: how many element parts it is, or on how many ranks it lies. */
static int *count_uses(const wh_mesh *mesh, int dimension, bool once_a_rank) {
  int *uses = calloc(mesh->entities[dimension], sizeof *uses);
  for (int32_t e = 0; e < mesh->count; e++)
    for (int part = 0; part < 27; part++)
      if (wh_part_dimension(part) == dimension) {
        int *count = &uses[mesh->element[e].entity[part]];
        *count = once_a_rank ? 1 : *count + 1;
      }
  MPI_Allreduce(MPI_IN_PLACE, uses, (int)mesh->entities[dimension], MPI_INT, MPI_SUM, mesh->ctx->comm);
  return uses;
}

static void require_zones_on_boundary(const wh_mesh *mesh) {
  int *elements = count_uses(mesh, 2, false), *faces = calloc(mesh->zone_count + 1, sizeof *faces);
  for (int32_t e = 0; e < mesh->count; e++)
    for (int face = 0; face < 6; face++) {
      const int32_t zone = mesh->element[e].zone[face];
      REQUIRE(zone < mesh->zone_count);
      REQUIRE(elements[mesh->element[e].entity[wh_face_part(face)]] == (zone == WH_NO_ZONE ? 2 : 1));
      if (zone != WH_NO_ZONE) faces[zone]++;
    }
  MPI_Allreduce(MPI_IN_PLACE, faces, mesh->zone_count, MPI_INT, MPI_SUM, mesh->ctx->comm);
  for (int32_t z = 0; z < mesh->zone_count; z++) REQUIRE(faces[z] == mesh->zone[z].faces);
  free(elements);
  free(faces);
}

static void require_halo_and_order(const wh_mesh *mesh) {
  int *ranks = count_uses(mesh, 0, true), *copies = count_uses(mesh, 3, false), last_group = 0;
  for (int32_t e = 0; e < mesh->count; e++) {
    const wh_element *element = &mesh->element[e];
    bool shared = false;
    for (int c = 0; c < 8; c++) shared |= ranks[element->entity[wh_corner_part(c)]] > 1;
    const int group = 4 * !shared + (element->shape == WH_AFFINE ? 3
                                     : element->is_prism         ? 1
                                                                 : 2 * (int)element->shape);
    REQUIRE(element->on_halo == shared && group >= last_group);
    REQUIRE(element->entity[WH_INTERIOR] == element->id && copies[element->id] == 1);
    last_group = group;
  }
  free(ranks);
  free(copies);
}

int64_t count_nodes(const wh_mesh *mesh, int nq) {
  int64_t nodes = 0;
  for (int d = 3; d >= 0; d--) nodes = nodes * (nq - 2) + mesh->entities[d];
  return nodes;
}

int64_t inspect(const wh_mesh *mesh, int nq, const double period[3], double tolerance) {
  const int64_t nodes = count_nodes(mesh, nq);
  require_conforming(mesh, nq, nodes, period, tolerance);
  require_zones_on_boundary(mesh);
  require_halo_and_order(mesh);
  return nodes;
}

double volume(const wh_mesh *mesh, int nq) {
  static double xyz[3 * MOST_NODES];
  double node[WH_MAX_NQ], weight[WH_MAX_NQ], derivative[WH_MAX_NQ * WH_MAX_NQ], total = 0;
  wh_lobatto_rule(nq, node, weight);
  wh_derivative_matrix(nq, node, derivative);
  for (int32_t e = 0; e < mesh->count; e++) {
    double sum = 0;
    wh_mesh_nodes(mesh, e, nq, xyz);
    for (int p = 0; p < nq * nq * nq; p++) {
      double column[3][3] = {{0}}, normal[3], weights = 1;
      for (int axis = 0, stride = 1; axis < 3; axis++, stride *= nq) {
        const int i = p / stride % nq;
        weights *= weight[i];
        for (int d = 0; d < 3; d++)
          for (int m = 0; m < nq; m++)
            column[axis][d] += derivative[i * nq + m] * xyz[d * nq * nq * nq + p + (m - i) * stride];
      }
      wh_cross(column[0], column[1], normal);
      sum += weights * wh_dot(normal, column[2]);
    }
    total += sum;
  }
  MPI_Allreduce(MPI_IN_PLACE, &total, 1, MPI_DOUBLE, MPI_SUM, mesh->ctx->comm);
  return total;
}

int64_t count_class(const wh_mesh *mesh, wh_element_class shape) {
  int64_t count = 0;
  for (int32_t e = 0; e < mesh->count; e++) count += mesh->element[e].shape == shape;
  MPI_Allreduce(MPI_IN_PLACE, &count, 1, MPI_INT64_T, MPI_SUM, mesh->ctx->comm);
  return count;
}

const char *zones(const wh_mesh *mesh) {
  static char text[1024];
  int length = 0;
  text[0] = '\0';
  for (const wh_zone *zone = mesh->zone; zone < mesh->zone + mesh->zone_count; zone++)
    length += snprintf(text + length, sizeof text - length, "%s%d%s%s:%d", length ? ", " : "", zone->label,
                       zone->name[0] ? " " : "", zone->name, (int)zone->faces);
  return text;
}

void require_text(const char *file, int line, const char *text, const char *expected) {
  if (strcmp(text, expected) != 0) test_fail(file, line, "\"%s\", not \"%s\"", text, expected);
}
