/* Brinkman terms and sponges: rate amplitude (value - u), component by component. */
#include "config/tables.h"
#include "equation/source.h"
#include "sem/vector.h"
#include <math.h>
#include <string.h>

static const wh_key no_filter[] = {{"type", WH_TEXT, .role = WH_LACKED, .preset = "\"none\""}, {0}};

static const wh_key *const objects[] = {
    KIND("point_zone",
         .keys = KEYS({"name", WH_TEXT, .required = true}, {"filter", WH_OBJECT, .keys = no_filter})),
    KIND("boundary_mesh", .role = WH_LACKED), KIND("file", .role = WH_LACKED), NULL};

static const wh_key brinkman[] = {
    {"brinkman", WH_OBJECT, .required = true,
     .keys = KEYS({"limits", WH_NUMBER, 2, .required = true, FROM(0)}, {"penalty", .role = WH_IGNORED})},
    {"objects", WH_OBJECT, WH_LIST, .required = true, .kinds = objects},
    {"filter", WH_OBJECT, .keys = no_filter},
    {0}};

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

/* The penalty shapes the rate where the indicator is between 0 and 1, which a point zone's never is. */
static whorl_status read_brinkman(const wh_entry *entry, wh_source *source) {
  wh_reader *r = entry->reader;
  json_object *list = wh_member(entry->json, "objects"), *limits = wh_member(entry->json, "brinkman");
  const char *sum = "0";
  for (int i = 0; i < wh_length(list); i++) {
    const char *key = wh_reader_text(r, "%s.objects[%d].name", entry->key, i), *inside;
    WH_CHECK(r->pool->status);
    WH_CHECK(wh_point_zone(r, key, wh_text(wh_item(list, i), "name"), &inside));
    const char *longer = wh_reader_text(r, "%s + %s", sum, inside);
    if (i > 0) wh_pool_drop(r->pool, (char *)sum);
    sum = longer;
    if (sum && strlen(sum) > WH_MAX_ZONE_TEXT)
      return WH_ENTRY_FAULT(entry, ".objects: %s", "these are too many shapes for one term; use several");
  }
  WH_CHECK(r->pool->status);
  source->rate =
      wh_reader_formula(r, wh_reader_text(r, "if(%s, %.17g, %.17g)", sum, wh_number_at(limits, "limits", 1),
                                          wh_number_at(limits, "limits", 0)));
  for (int c = 0; c < 3; c++) {
    ((relaxation *)source->own)->amplitude[c] = 1;
    source->value[c] = wh_reader_formula(r, "0");
  }
  return r->pool->status;
}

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

#define RELAXES                                                                                              \
  .has_values = true, .size = sizeof(relaxation), .suits_axis = suits_axis, .create = create,                \
  .add_at_start = add_force, .stiffness = WH_DECAY, .add_decay = add_decay

const wh_source_type wh_brinkman_source = {
    .key = {"brinkman", .keys = brinkman}, .read = read_brinkman, .title = "the Brinkman term", RELAXES};
const wh_source_type wh_sponge_source = {
    .key = {"sponge", .keys = sponge}, .read = read_sponge, .title = "the sponge", RELAXES};
