#include "physics/study.h"

#include "base/formula.h"
#include <stdlib.h>
#include <string.h>

enum { MAX_CHANGES = 24 };

static const char base[] =
    "{`case`: {`mesh`: {`box`: {`x`: [0, 1], `y`: [0, 1], `z`: [0, 1], `elements`: [2, 2, 1]}},"
    "`time`: {`timestep`: 0.01, `end_time`: 1000}, `output_checkpoints`: false,"
    "`fluid`: {`mu`: 0.1, `output_control`: `never`, `strict_convergence`: true,"
    "`velocity_solver`: {`weighted_tolerance`: 1e-10}, `pressure_solver`: {`weighted_tolerance`: 1e-9}}}}";

static char *quoted(const char *text) {
  char *copy = strdup(text);
  REQUIRE(copy);
  for (char *mark = copy; (mark = strchr(mark, '`'));) *mark = '"';
  return copy;
}

whorl_status study_create(whorl_context *ctx, whorl_simulation_options options, const char *const *changes,
                          whorl_simulation **simulation) {
  char *text = quoted(base), *settings[MAX_CHANGES];
  scratch_write(ctx, "study.json", text);
  free(text);
  int count = 0;
  while (changes[count]) count++;
  REQUIRE(count <= MAX_CHANGES);
  for (int n = 0; n < count; n++) settings[n] = quoted(changes[n]);
  options.setting_count = count;
  options.size = sizeof options;
  options.settings = (const char *const *)settings;
  options.fresh = !options.output_directory;
  options.strict = 1;
  const whorl_status st = whorl_simulation_create(ctx, "study.json", &options, simulation);
  for (int n = 0; n < count; n++) free(settings[n]);
  return st;
}

study study_start(whorl_context *ctx, whorl_simulation_options options, const char *const *changes) {
  study s = {.ctx = ctx};
  REQUIRE_OK(ctx, study_create(ctx, options, changes, &s.simulation));
  s.count = whorl_simulation_point_count(s.simulation);
  s.values = calloc(5 * s.count + 1, sizeof *s.values);
  REQUIRE(s.values);
  for (int x = 0; x < 3; x++) s.position[x] = s.values + (x + 1) * s.count;
  s.weight = s.values + 4 * s.count;
  REQUIRE_OK(ctx,
             whorl_simulation_points(s.simulation, s.position[0], s.position[1], s.position[2], s.weight));
  return s;
}

void study_advance(study *s, int steps) {
  for (int step = 0; step < steps; step++) REQUIRE_OK(s->ctx, whorl_simulation_step(s->simulation));
}

void study_finish(study *s) {
  whorl_simulation_destroy(s->simulation);
  free(s->values);
}

const double *study_read(study *s, const char *field) {
  REQUIRE_OK(s->ctx, whorl_simulation_read(s->simulation, field, s->values));
  return s->values;
}

/* The largest difference, and the largest with the other sign. */
static void differences(study *s, const char *field, const char *exact, double largest[2]) {
  const double *values = study_read(s, field), time = whorl_simulation_progress(s->simulation)->time;
  wh_formula *formula;
  REQUIRE_OK(s->ctx, wh_formula_compile(s->ctx, exact, NULL, 0, &formula));
  largest[0] = largest[1] = -INFINITY;
  for (size_t i = 0; i < s->count; i++) {
    const double at[] = {s->position[0][i], s->position[1][i], s->position[2][i]};
    const double difference = values[i] - wh_formula_value(formula, at, time);
    REQUIRE(isfinite(difference));
    largest[0] = fmax(largest[0], difference);
    largest[1] = fmax(largest[1], -difference);
  }
  wh_formula_destroy(formula);
  MPI_Allreduce(MPI_IN_PLACE, largest, 2, MPI_DOUBLE, MPI_MAX, s->ctx->comm);
}

double study_error(study *s, const char *field, const char *exact) {
  double largest[2];
  differences(s, field, exact, largest);
  return fmax(largest[0], largest[1]);
}

double study_velocity_error(study *s, const char *u, const char *v, const char *w) {
  const double first = study_error(s, "u", u), second = study_error(s, "v", v);
  return fmax(fmax(first, second), study_error(s, "w", w));
}

double study_pressure_error(study *s, const char *exact) {
  double largest[2];
  differences(s, "p", exact, largest);
  return (largest[0] + largest[1]) / 2;
}

double study_integral(study *s, const char *field) {
  const double *values = study_read(s, field);
  double sum = 0;
  for (size_t i = 0; i < s->count; i++) sum += s->weight[i] * values[i];
  MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_DOUBLE, MPI_SUM, s->ctx->comm);
  return sum;
}
