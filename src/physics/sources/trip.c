/* The trip of Schlatter and Örlü (J. Fluid Mech. 710, 2012): a force near a line, which is a random Fourier
 * series along it, and passes smoothly to a new one in each interval of time. */
#include "config/tables.h"
#include "equation/source.h"
#include "mesh/parts.h"
#include "physics/sources/trip.sweeps.h"
#include "sem/positions.h"

#define TRIPLE(name) name, WH_NUMBER, 3, .required = true, RANGE(-SQUARABLE, SQUARABLE)

static const wh_key keys[] = {{TRIPLE("start")},
                              {TRIPLE("end")},
                              {TRIPLE("normal")},
                              {"size", WH_POSITIVE, 2, .required = true},
                              {"modes", WH_INTEGER, .required = true, RANGE(1, 10000)},
                              {"interval", WH_POSITIVE, .required = true},
                              {"amplitude", WH_NUMBER, .required = true, FROM(0)},
                              {"steady_amplitude", WH_NUMBER, .preset = "0", FROM(0)},
                              {"seed", WH_INTEGER, .preset = "0", FROM(0)},
                              {0}};

#define FAINTEST 1e-10 /* of the envelope at a node that takes part */

typedef struct {
  const char *key;
  double start[3], length, tangent[3], across[3]; /* the last two are of length 1, and along the wall */
  double size[2], interval, amplitude;
  double drawn[WH_TRIP_SERIES]; /* the draw that each series holds, or NaN */
  wh_trip_args args;
} trip;

/* Returns the length that it had. */
static double normalise(double v[3]) {
  const double length = hypot(hypot(v[0], v[1]), v[2]);
  for (int x = 0; x < 3 && length > 0; x++) v[x] /= length;
  return length;
}

static whorl_status read_trip(const wh_entry *entry, wh_source *source) {
  json_object *json = entry->json;
  trip *t = source->own;
  *t = (trip){.key = entry->key,
              .size = {wh_number_at(json, "size", 0), wh_number_at(json, "size", 1)},
              .interval = wh_number(json, "interval"),
              .amplitude = wh_number(json, "amplitude"),
              .drawn = {NAN, NAN, NAN},
              .args = {.modes = wh_integer(json, "modes"),
                       .seed = wh_integer(json, "seed"),
                       .weight = {wh_number(json, "steady_amplitude")}}};
  double *normal = t->args.direction;
  wh_triple(json, "start", t->start);
  wh_triple(json, "normal", normal);
  for (int x = 0; x < 3; x++) t->tangent[x] = wh_number_at(json, "end", x) - t->start[x];
  t->length = normalise(t->tangent);
  if (t->length == 0) return WH_ENTRY_FAULT(entry, ".end: %s", "must differ from start");
  normalise(normal);
  wh_cross(normal, t->tangent, t->across);
  if (normalise(t->across) < 1e-3)
    return WH_ENTRY_FAULT(entry, ".normal: %s", "must point away from the line, and not be zero");
  wh_cross(t->tangent, t->across, normal);
  source->random_key = entry->key;
  source->pace =
      wh_reader_formula(entry->reader, wh_reader_text(entry->reader, "sin(2*t/%.17g)", t->interval));
  return wh_reader_note(entry->reader, "noise(0)"); /* it varies along z as that does */
}

/* A plane stands for the section through the middle of the line. Beyond its ends the force fades. */
static double envelope_at(const trip *t, const wh_mesh *mesh, const double position[3], double *along) {
  double from[3];
  for (int x = 0; x < 3; x++) from[x] = position[x] - t->start[x];
  if (mesh->is_plane) from[2] = t->tangent[2] * t->length / 2;
  *along = wh_dot(from, t->tangent) / t->length;
  const double r[3] = {wh_dot(from, t->across) / t->size[0], wh_dot(from, t->args.direction) / t->size[1],
                       fmax(0, fabs(*along - 0.5) - 0.5) * t->length / t->size[0]};
  return exp(-wh_dot(r, r));
}

static whorl_status list_nodes(wh_pool *work, wh_active_source *self, double *strongest) {
  const wh_space *space = self->system->space;
  const size_t all = space->count;
  wh_pool *pool = self->system->pool;
  trip *t = self->own;
  int32_t *node = wh_pool_host(work, all, sizeof *node, "nodes of a trip"), count = 0;
  double *position;
  WH_CHECK(wh_node_positions(space, work, 0, &position));
  double *along = position, *envelope = position + all; /* in place of what has been read */
  for (size_t n = 0; n < all; n++) {
    const double at[3] = {position[n], position[all + n], position[2 * all + n]};
    envelope[count] = envelope_at(t, space->mesh, at, along + count);
    *strongest = fmax(*strongest, envelope[count]);
    if (envelope[count] > FAINTEST) node[count++] = (int32_t)n;
  }
  t->args.on = wh_sweep_over(space, count);
  t->args.mass = space->mass;
  t->args.node = wh_pool_upload(pool, node, count, sizeof *node, "nodes of a trip");
  t->args.along = wh_pool_upload(pool, along, count, sizeof *along, "nodes of a trip");
  t->args.envelope = wh_pool_upload(pool, envelope, count, sizeof *envelope, "nodes of a trip");
  t->args.series = wh_pool_device(pool, count, WH_TRIP_SERIES * sizeof(double), "series of a trip");
  return wh_agree(pool->ctx, pool->status);
}

static whorl_status create(wh_active_source *self) {
  const trip *t = self->own;
  wh_pool work = {.ctx = self->system->pool->ctx};
  double strongest = 0;
  const whorl_status st = list_nodes(&work, self, &strongest);
  wh_pool_free(&work);
  WH_CHECK(st);
  MPI_Allreduce(MPI_IN_PLACE, &strongest, 1, MPI_DOUBLE, MPI_MAX, work.ctx->comm);
  if (strongest < 0.3)
    wh_warn(
        work.ctx,
        "%s: no node feels more than %.2g of the trip from (%g, %g, %g); it lies off the mesh, or its size is too small",
        t->key, strongest, t->start[0], t->start[1], t->start[2]);
  return WHORL_OK;
}

static void draw(const wh_space *space, trip *t, int place, double number) {
  if (t->drawn[place] == number) return;
  t->drawn[place] = number;
  t->args.drawn = place;
  t->args.draw = (int64_t)fmod(number, 0x1p62);
  WH_SWEEP(space, WHORL_FLOAT64, trip_series, t->args);
}

static void add_force(const wh_active_source *self, size_t stride, wh_real *to) {
  const wh_space *space = self->system->space;
  trip *t = self->own;
  const double first = floor(self->time / t->interval), p = self->time / t->interval - first;
  const double later = p * p * (3 - 2 * p);
  draw(space, t, 0, 0);
  for (int n = 0; n < 2; n++) {
    const int place = 1 + (fmod(first + n, 2) != 0);
    draw(space, t, place, first + n);
    t->args.weight[place] = t->amplitude * (n ? later : 1 - later);
  }
  t->args.on.stride = stride;
  t->args.y = to;
  WH_SWEEP(space, space->type, trip, t->args);
}

const wh_source_type wh_trip_source = {.key = {"trip", .keys = keys},
                                       .size = sizeof(trip),
                                       .read = read_trip,
                                       .needs_fixed_mesh = true,
                                       .create = create,
                                       .add_at_end = add_force};
