/* What the kernels that move particles share. */
#ifndef WH_PARTICLES_MOTION_H
#define WH_PARTICLES_MOTION_H

#include "backend/sweep.h"
#include "particles/columns.h"
#include "particles/law.h"
#include "particles/terrain.h"

typedef struct {
  wh_sweep on;
  wh_columns columns;
  wh_terrain terrain;
  wh_particle_law law;
  wh_releases releases;
  double time, dt[3]; /* the end of the step; its length, and those of the two before */
  int32_t *counter;
  /* For a release. */
  int levels;        /* of the flow that have been sampled, */
  double earlier[2]; /* and their times from the end of the step */
  bool has_velocity, is_at_points;
  double velocity[3];
  /* For a walk. */
  const int32_t *rows;
  int32_t zones;
  const uint8_t *rule; /* [zone] */
  wh_carrier carrier;
  bool knows_flight; /* the move was the flight that the columns describe */
} wh_motion_args;

#ifdef WH_BITS

#include "particles/flight.h"
#include "particles/grain.h"
#include "particles/locate.h"
#include "particles/rows.h"

/* The part of this step in which the particle has been there. */
WH_BODY double wh_time_aloft(const wh_motion_args *a, int32_t row) {
  const wh_releases *all = &a->releases;
  const double age = a->time - (all->first + floor(a->columns.of[WH_ID][row] / all->amount) * all->interval);
  return age > (1 - 1e-9) * a->dt[0] ? a->dt[0] : age > 1e-9 * a->dt[0] ? age : 0;
}

WH_BODY double wh_flight_time(const wh_motion_args *a, int32_t row, int levels) {
  return levels == 1 ? wh_time_aloft(a, row) : a->dt[0];
}

/* In a frame that turns about x at the rate `spin`. */
WH_BODY wh_stream_ahead wh_extrapolate_stream(const wh_motion_args *a, int32_t row, int levels, double spin) {
  const double s[2] = {-a->dt[1], -a->dt[1] - a->dt[2]};
  double u[3][3];
  for (int j = 0; j < 3; j++) wh_get3(&a->columns, WH_FLUID + 3 * j, row, u[j]);
  return spin == 0 ? wh_fit_stream(levels, s, u) : wh_fit_swirl(levels, s, u, spin, a->dt[0]);
}

/* Round an axis a particle flies in 3D, and then takes the directions of its new place. */
WH_BODY void wh_displace(const wh_motion_args *a, int32_t row, const double way[3], double x[3]) {
  const wh_columns *c = &a->columns;
  for (int d = 0; d < 2; d++) x[d] += way[d];
  if (!a->terrain.is_axisymmetric) {
    x[2] += way[2];
  } else if (x[1] < 0 || way[2] != 0) {
    const double radius = hypot(x[1], way[2]), cosine = x[1] / radius, sine = way[2] / radius;
    x[2] += atan2(way[2], x[1]);
    x[1] = radius;
    WH_LOOP
    for (int first = WH_FLUID; first < c->count - 2; first += 3) {
      const double out = c->of[first + 1][row], round = c->of[first + 2][row];
      c->of[first + 1][row] = cosine * out + sine * round;
      c->of[first + 2][row] = cosine * round - sine * out;
    }
  }
  wh_set3(c, WH_POSITION, row, x);
}

/* Of a face of the boundary. */
WH_BODY bool wh_travels(const wh_motion_args *a, int32_t element, int face) {
  return a->rule[a->terrain.gate[6 * (size_t)element + face].index] & WH_TRAVELS;
}

/* Puts the particle at r in its element. */
WH_BODY void wh_place_at(const wh_motion_args *a, int32_t row, int32_t element, const double r[3]) {
  const wh_mapped at = wh_cell_map(&a->terrain, a->terrain.coordinates, element, r);
  wh_set3(&a->columns, WH_REFERENCE, row, r);
  for (int d = 0; d < 3; d++)
    if (d < 2 || !a->terrain.is_plane) a->columns.of[WH_POSITION + d][row] = at.x[d];
}

#endif
#endif
