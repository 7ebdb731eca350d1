/* Runs cases through the public API. Each is a list of changes, in which ` stands for ", to this one: fluid
 * at rest in a unit cube of 2 x 2 x 1 elements, with mu = 0.1, order 7, steps of 0.01 and tight tolerances.
 */
#ifndef TEST_STUDY_H
#define TEST_STUDY_H

#include "support/scratch.h"

typedef struct {
  whorl_context *ctx;
  whorl_simulation *simulation;
  size_t count;
  double *position[3], *weight;
  double *values; /* of the field that was read last */
} study;

#define CHANGES(...) ((const char *const[]){__VA_ARGS__, NULL})
#define STUDY(ctx, ...) study_start(ctx, (whorl_simulation_options){0}, CHANGES(__VA_ARGS__))

#define PERIODIC "mesh.box.periodic=[true, true, true]"
#define CHANNEL "mesh.box.periodic=[true, false, true]"
#define ALL_SIDES "`zone_indices`: [1, 2, 3, 4, 5, 6]"
#define TIGHT "`solver`: {`weighted_tolerance`: 1e-11}"
#define START(values) "fluid.initial_condition={`type`: `expression`, `value`: [" values "]}"

whorl_status study_create(whorl_context *ctx, whorl_simulation_options options, const char *const *changes,
                          whorl_simulation **simulation);
study study_start(whorl_context *ctx, whorl_simulation_options options, const char *const *changes);
void study_advance(study *s, int steps);
void study_finish(study *s);

const double *study_read(study *s, const char *field);

/* The largest difference from a formula at any point. */
double study_error(study *s, const char *field, const char *exact);
double study_velocity_error(study *s, const char *u, const char *v, const char *w);

/* The same, less the constant that makes it smallest. */
double study_pressure_error(study *s, const char *exact);

double study_integral(study *s, const char *field);

#endif
