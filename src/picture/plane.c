#include "picture/plane.h"

#include "mesh/parts.h"
#include <math.h>
#include <string.h>

enum { NQ = 5, NODES = NQ * NQ * NQ }; /* enough to bound a curved element to a fraction of a pixel */

static void normalise(double v[3]) {
  const double length = hypot(hypot(v[0], v[1]), v[2]);
  for (int i = 0; i < 3; i++) v[i] /= length;
}

static int largest_component(const double v[3]) {
  const int larger = fabs(v[1]) > fabs(v[0]);
  return fabs(v[2]) >= fabs(v[larger]) ? 2 : larger;
}

int wh_axis_of(const double vector[3]) {
  const int axis = largest_component(vector);
  return vector[(axis + 1) % 3] == 0 && vector[(axis + 2) % 3] == 0 ? axis : -1;
}

typedef struct {
  double negated_low[3], high[3]; /* so that all are maxima */
  double thickest;                /* the greatest extent of one element along the last direction */
} extent;

/* Collective. Of the elements along three directions; with `cut`, only of those that reach that value along
 * the last. */
static extent measure(const wh_mesh *mesh, const double *const direction[3], const double *cut) {
  double most[7] = {-INFINITY, -INFINITY, -INFINITY, -INFINITY, -INFINITY, -INFINITY, 0};
#pragma omp parallel for reduction(max : most)
  for (int32_t e = 0; e < mesh->count; e++) {
    double xyz[3][NODES], low[3] = {INFINITY, INFINITY, INFINITY},
                          high[3] = {-INFINITY, -INFINITY, -INFINITY};
    wh_mesh_nodes(mesh, e, NQ, xyz[0]);
    for (int n = 0; n < NODES; n++)
      for (int d = 0; d < 3; d++) {
        const double along = wh_dot(direction[d], (double[3]){xyz[0][n], xyz[1][n], xyz[2][n]});
        low[d] = along < low[d] ? along : low[d];
        high[d] = along > high[d] ? along : high[d];
      }
    const double slack = 1e-9 * (high[2] - low[2]);
    if (cut && (*cut < low[2] - slack || *cut > high[2] + slack)) continue;
    for (int d = 0; d < 3; d++) {
      most[d] = fmax(most[d], -low[d]);
      most[3 + d] = fmax(most[3 + d], high[d]);
    }
    most[6] = fmax(most[6], high[2] - low[2]);
  }
  extent all;
  MPI_Allreduce(most, &all, 7, MPI_DOUBLE, MPI_MAX, mesh->ctx->comm);
  return all;
}

/* Through the middle of the mesh, across z. But a mesh that is longest along z, as pipes are, is cut
 * lengthwise, unless it is a single layer. */
static void choose_defaults(const wh_mesh *mesh, wh_plane *plane) {
  const extent box = measure(
      mesh, (const double *[3]){(double[3]){1, 0, 0}, (double[3]){0, 1, 0}, (double[3]){0, 0, 1}}, NULL);
  double side[3];
  for (int i = 0; i < 3; i++) {
    side[i] = box.high[i] + box.negated_low[i];
    const double middle = (box.high[i] - box.negated_low[i]) / 2;
    if (isnan(plane->point[i])) plane->point[i] = fabs(middle) > 1e-10 * side[i] ? middle : 0;
  }
  const bool lengthwise = side[2] > 1.01 * fmax(side[0], side[1]) && box.thickest < 0.99 * side[2];
  if (!plane->normal[largest_component(plane->normal)]) plane->normal[lengthwise ? 0 : 2] = 1;
}

/* Up is y, or z on a plane across y, as far as the plane allows. The other axis points the positive way. */
static void choose_axes(wh_plane *plane) {
  const double *n = plane->normal;
  double *right = plane->axis[0], *up = plane->axis[1];
  const int vertical = largest_component(n) == 1 ? 2 : 1;
  for (int i = 0; i < 3; i++) up[i] = (i == vertical) - n[vertical] * n[i];
  normalise(up);
  wh_cross(up, n, right);
  const double sign = copysign(1, right[largest_component(right)]);
  for (int i = 0; i < 3; i++) right[i] = sign * right[i] + 0.0;
}

bool wh_plane_fit(const wh_mesh *mesh, wh_plane *plane) {
  choose_defaults(mesh, plane);
  normalise(plane->normal);
  choose_axes(plane);
  const double cut = wh_dot(plane->point, plane->normal);
  const extent reach =
      measure(mesh, (const double *[3]){plane->axis[0], plane->axis[1], plane->normal}, &cut);
  if (isinf(reach.high[0])) return false;
  double side[2];
  for (int d = 0; d < 2; d++) {
    double *window = plane->window[d];
    if (window[0] == window[1])
      memcpy(window, (double[2]){-reach.negated_low[d], reach.high[d]}, sizeof(double[2]));
    side[d] = window[1] - window[0];
  }
  /* A very slender window is stretched, or nothing would show. */
  plane->pixel = fmax(side[0], side[1]) / plane->size;
  plane->width = (int)lround(fmax(side[0] / plane->pixel, plane->size / 16.0));
  plane->height = (int)lround(fmax(side[1] / plane->pixel, plane->size / 16.0));
  return true;
}

void wh_plane_pixels(const wh_plane *plane, double (*position)[3]) {
  const double(*window)[2] = plane->window, cut = wh_dot(plane->point, plane->normal);
  for (int j = 0; j < plane->height; j++)
    for (int i = 0; i < plane->width; i++, position++) {
      const double right = window[0][0] + (i + 0.5) / plane->width * (window[0][1] - window[0][0]);
      const double up = window[1][1] - (j + 0.5) / plane->height * (window[1][1] - window[1][0]);
      for (int x = 0; x < 3; x++)
        (*position)[x] = right * plane->axis[0][x] + up * plane->axis[1][x] + cut * plane->normal[x];
    }
}
