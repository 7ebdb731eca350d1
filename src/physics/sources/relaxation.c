/* Sponges: rate amplitude (value - u), component by component. */
#include "config/tables.h"
#include "equation/source.h"
#include "sem/vector.h"
#include <math.h>

static const wh_key sponge[] = {
    {"amplitudes", WH_NUMBER, 3, .required = true, FROM(0)},
    {"fringe", WH_FORMULA},
    {"baseflow", WH_OBJECT, .required = true,
     .keys =
         KEYS({"method", WH_TEXT, .role = WH_LACKED, .preset = "\"constant\""}, {"value", WH_FORMULA, 3})},
    {"fringe_registry_name", .role = WH_IGNORED},
    {"baseflow_registry_prefix", .role = WH_IGNORED},
    {"dump_fields", .role = WH_LACKED_OUTPUT},
    {"dump_file_name", .role = WH_IGNORED},
    {0}};

typedef struct {
  double amplitude[3];
  wh_real *weight; /* the rate times the mass */
} relaxation;

static whorl_status read_sponge(const wh_entry *entry, wh_source *source) {
  json_object *base = wh_member(entry->json, "baseflow");
  if (!wh_member(entry->json, "fringe"))
    return wh_fail(
        entry->reader->ctx, WHORL_ERR_UNSUPPORTED,
        "%s.fringe: Whorl does not support a sponge whose fringe comes from user code; give it as a formula",
        entry->key);
  source->rate = wh_reader_formula(entry->reader, wh_text(entry->json, "fringe"));
  wh_triple(entry->json, "amplitudes", ((relaxation *)source->own)->amplitude);
  if (!wh_member(base, "value")) return WH_ENTRY_FAULT(entry, ".baseflow.value: %s", "this key is required");
  return wh_read_formulas(entry, base, "value", source->value);
}

/* Components that a rotation mixes must relax alike. */
static bool suits_axis(const wh_source *source, const double axis[3]) {
  const double *a = ((const relaxation *)source->own)->amplitude;
  for (int c = 0; c < 3; c++)
    if (axis[c] != 0 && a[(c + 1) % 3] != a[(c + 2) % 3]) return false;
  return true;
}

static void weigh(const wh_active_source *self) {
  const wh_space *space = self->system->space;
  wh_affine_set(space, (wh_affine_args){.constant = self->rate.constant,
                                        .c = {1},
                                        .x = {self->rate.values},
                                        .weight = space->mass,
                                        .y = ((const relaxation *)self->own)->weight});
}

static whorl_status create(wh_active_source *self) {
  wh_pool *pool = self->system->pool;
  ((relaxation *)self->own)->weight =
      wh_new_vector(self->system->space, pool, self->system->space->type, 1, "rate of relaxation");
  WH_CHECK(wh_agree(pool->ctx, pool->status));
  weigh(self);
  return WHORL_OK;
}

static void add_force(const wh_active_source *self, size_t stride, wh_real *to) {
  const wh_space *space = self->system->space;
  const relaxation *own = self->own;
  if (self->rate.given.varies || space->mesh->shift) weigh(self);
  for (int c = 0; c < 3; c++) {
    const double a = own->amplitude[c];
    if (a != 0)
      wh_affine_add(
          space, (wh_affine_args){.constant = a * self->value[c].constant,
                                  .c = {-a, a},
                                  .x = {wh_field_of(space, wh_at_start(self->u), c), self->value[c].values},
                                  .weight = own->weight,
                                  .y = wh_from(space, to, c * stride)});
  }
}

static void add_decay(const wh_active_source *self, wh_real *rate) {
  const double *a = ((const relaxation *)self->own)->amplitude, most = fmax(fmax(a[0], a[1]), a[2]);
  wh_affine_add(self->system->space, (wh_affine_args){.constant = most * self->rate.constant,
                                                      .c = {most},
                                                      .x = {self->rate.values},
                                                      .y = rate});
}

const wh_source_type wh_sponge_source = {.key = {"sponge", .keys = sponge},
                                         .read = read_sponge,
                                         .title = "the sponge",
                                         .has_values = true,
                                         .size = sizeof(relaxation),
                                         .suits_axis = suits_axis,
                                         .create = create,
                                         .add_at_start = add_force,
                                         .stiffness = WH_DECAY,
                                         .add_decay = add_decay};
