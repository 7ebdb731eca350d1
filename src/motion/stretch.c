#include "motion/stretch.h"

#include "mesh/parts.h"
#include "sem/assemble.h"
#include "sem/directions.h"
#include <lapacke.h>
#include <string.h>

static const double thin = 0.05; /* a second moment, as a share of the sum of all three */

static void multiply(const double a[9], const double b[9], double product[9]) {
  double own[9] = {0};
  for (int n = 0; n < 27; n++) own[n / 3] += a[n / 9 * 3 + n % 3] * b[n % 3 * 3 + n / 3 % 3];
  memcpy(product, own, sizeof own);
}

static void arm_of(const wh_stretcher *w, int32_t node, double arm[3]) {
  for (size_t x = 0; x < 3; x++) arm[x] = w->first[x * w->space->count + node] - w->centre[x];
}

static bool is_own(const wh_stretcher *w, int32_t node) {
  return w->of_node[node - w->space->numbering.nodes.list_start] == w->number;
}

/* Over the points of its faces, so that the ranks have no say: the sums of v arm^T, of the arm, of 1 and of
 * |v|. v is the displacement, or else the arm. */
enum { ARM = 9, POINTS = 12, SIZE, MOMENTS };
static void sum_moments(const wh_stretcher *w, const double *displacement, double sum[MOMENTS]) {
  const wh_space *space = w->space;
  const int points = space->reference.nq * space->reference.nq;
  memset(sum, 0, MOMENTS * sizeof *sum);
  for (int32_t f = 0; f < 6 * space->mesh->count; f++) {
    const int32_t zone = space->mesh->element[f / 6].zone[f % 6];
    for (int p = 0; p < points && zone != WH_NO_ZONE && w->of_zone[zone] == w->number; p++) {
      const int32_t node = space->numbering.nodes.list_start + wh_listed_at(space, f / 6, f % 6, p);
      double arm[3], v[3];
      arm_of(w, node, arm);
      for (size_t x = 0; x < 3; x++) v[x] = displacement ? displacement[x * space->stride + node] : arm[x];
      for (int n = 0; n < 9; n++) sum[n] += v[n / 3] * arm[n % 3];
      for (int x = 0; x < 3; x++) sum[ARM + x] += arm[x];
      sum[POINTS]++;
      sum[SIZE] += sqrt(wh_dot(v, v));
    }
  }
  MPI_Allreduce(MPI_IN_PLACE, sum, MOMENTS, MPI_DOUBLE, MPI_SUM, space->pool.ctx->comm);
}

static void hold_periods(const wh_stretcher *w, int32_t e, double held[9]) {
  const wh_element *element = w->space->mesh->element + e;
  const int nq = w->space->reference.nq;
  for (int c = 0; c < (w->space->mesh->is_plane ? 4 : 8); c++) {
    double leap[3];
    arm_of(w, wh_node_of(&w->space->numbering, e, (nq - 1) * ((c & 1) + nq * ((c >> 1 & 1) + nq * (c >> 2)))),
           leap);
    for (int x = 0; x < 3; x++) leap[x] += w->centre[x] - element->corner[c][x];
    if (sqrt(wh_dot(leap, leap)) < wh_shortest_edge(&element->corner[0][0], 0) / 2) continue;
    for (int n = 0; n < 9; n++) held[n] += leap[n / 3] * leap[n % 3] / wh_dot(leap, leap);
  }
}

static void find_free_directions(wh_stretcher *w, const double *held) {
  const wh_space *space = w->space;
  double all[9] = {[8] = space->mesh->is_plane};
  for (size_t n = 0; n < 9 * (size_t)space->listed; n++)
    if (w->of_node[n % space->listed] == w->number) all[n / space->listed] += held[n];
  for (int32_t e = 0; e < space->mesh->count; e++) hold_periods(w, e, all);
  MPI_Allreduce(MPI_IN_PLACE, all, 9, MPI_DOUBLE, MPI_SUM, space->pool.ctx->comm);
  wh_free_directions(all, 1e-9, w->free);
}

/* With the second moments C, the gain is C / (C^2 + thin^2), and the weight C times that. */
void wh_stretcher_prepare(wh_stretcher *w, const double *held) {
  double moments[MOMENTS], square[9];
  find_free_directions(w, held);
  sum_moments(w, NULL, moments);
  for (int x = 0; x < 3; x++) w->centre[x] += moments[ARM + x] / fmax(moments[POINTS], 1);
  sum_moments(w, NULL, moments);
  w->reach = moments[SIZE] / moments[POINTS];
  const double least = thin * (moments[0] + moments[4] + moments[8]);
  multiply(w->free, moments, moments);
  multiply(moments, w->free, moments);
  multiply(moments, moments, square);
  for (int n = 0; n < 9; n++) square[n] += n % 4 == 0 ? least * least : 0, w->gain[n] = moments[n];
  LAPACKE_dposv_work(LAPACK_COL_MAJOR, 'U', 3, 3, square, 3, w->gain, 3);
  multiply(moments, w->gain, w->weight);
}

void wh_remove_stretch(const wh_stretcher *w, double *displacement, double strain[9]) {
  const wh_space *space = w->space;
  double slope[MOMENTS];
  sum_moments(w, displacement, slope);
  multiply(w->weight, slope, slope);
  multiply(slope, w->gain, slope);
  for (int n = 0; n < 9; n++) {
    strain[n] = (slope[n] + slope[n % 3 * 3 + n / 3]) / 2;
    if (fabs(strain[n]) * w->reach < 1e-12 * slope[SIZE] / slope[POINTS]) strain[n] = 0;
  }
  for (int32_t node = space->numbering.nodes.list_start; node < space->count; node++) {
    double arm[3];
    arm_of(w, node, arm);
    for (size_t x = 0; x < 3 && is_own(w, node); x++)
      displacement[x * space->stride + node] -= wh_dot(strain + 3 * x, arm);
  }
}

void wh_shift_wall(const wh_stretcher *w, int axis, double *displacement) {
  const wh_space *space = w->space;
  memset(displacement, 0, 3 * space->stride * sizeof *displacement);
  for (int32_t node = space->numbering.nodes.list_start; node < space->count; node++)
    for (size_t x = 0; x < 3 && is_own(w, node); x++)
      displacement[x * space->stride + node] = w->free[3 * x + axis];
}

void wh_restore_stretch(const wh_stretcher *w, const double row[3], const double *shift,
                        double *displacement) {
  for (int32_t node = 0; node < w->space->count; node++) {
    double arm[3];
    arm_of(w, node, arm);
    for (size_t at = node; at < 3 * w->space->stride; at += w->space->stride)
      displacement[at] += wh_dot(row, arm) * shift[at];
  }
}
