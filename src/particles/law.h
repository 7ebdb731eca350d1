/* What moves a particle, and what ends its flight. */
#ifndef WH_PARTICLES_LAW_H
#define WH_PARTICLES_LAW_H

#include "backend/standard.h"

/* dv/dt = rate (1 + 0.15 (reynolds |u - v|)^0.687) (u - v) + gravity */
typedef struct {
  double rate; /* 0 stands for a tracer */
  double reynolds, gravity[3];
  double restitution;
} wh_particle_law;

/* What a zone does. No wall holds a tracer. */
typedef enum {
  WH_LETS_OUT,
  WH_MIRRORS,
  WH_BOUNCES,
  WH_HOLDS,
  WH_BOUNCES_UNLESS_OPEN, /* these two let out where fluid crosses them */
  WH_HOLDS_UNLESS_OPEN
} wh_zone_rule;

/* Added to the rule of a zone that goes with its nodes. Any other is at rest, though its nodes may slide. */
enum { WH_TRAVELS = 8 };

/* Release n, from 0, is at the time first + n interval, and has the ids from n amount on. */
typedef struct {
  double first, interval, amount;
} wh_releases;

#endif
