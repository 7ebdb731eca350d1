/* The components that name fields, and add them to the main output or write them to a series of their own. */
#include "sem/assemble.h"
#include "sim/components/keys.h"
#include "sim/components/series.h"
#include "sim/solid_fields.h"

typedef struct {
  int count;
  wh_field *field[WH_MAX_SERIES_FIELDS];
  wh_series series; /* if self->file is set */
} derived;

static whorl_status read_derived(wh_component *self) {
  const char *name = wh_text(self->entry, "output_filename");
  return name ? wh_series_read(self, "output_filename", name, &((derived *)self->state)->series) : WHORL_OK;
}

static whorl_status show(wh_component *self, const char *key, wh_field *field) {
  derived *d = self->state;
  if (d->count == WH_MAX_SERIES_FIELDS)
    return WH_CASE_FAULT(self->c, "fields: there may be %d at most", WH_MAX_SERIES_FIELDS);
  d->series.name[d->count] = wh_field_name(field);
  d->field[d->count++] = field;
  return self->file ? WHORL_OK : wh_fields_add(self->fields, key, field);
}

/* Names the field: computed_field, or else `stem`, and then `ending`. */
static whorl_status define(wh_component *self, const char *stem, const char *ending, wh_field *field) {
  const char *given = wh_text(self->entry, "computed_field");
  const char *name = stem ? wh_case_text(self->c, "%s%s", given ? given : stem, ending) : NULL;
  WH_CHECK(wh_agree(self->ctx, self->c->pool.status));
  WH_CHECK(wh_fields_define(self->fields, "computed_field", name, &field));
  return show(self, "computed_field", field);
}

static const char *const endings[] = {"_x", "_y", "_z"};

static whorl_status find_listed(wh_component *self, int n, wh_field **field) {
  return wh_fields_find(self->fields, "fields",
                        json_object_get_string(wh_item(wh_member(self->entry, "fields"), n)), field);
}

static whorl_status create_curl(wh_component *self) {
  wh_field *vector[3];
  for (int a = 0; a < 3; a++) WH_CHECK(find_listed(self, a, vector + a));
  for (int a = 0; a < 3; a++) WH_CHECK(define(self, "curl", endings[a], wh_field_curl(vector, a)));
  return WHORL_OK;
}

static whorl_status create_divergence(wh_component *self) {
  wh_field *vector[3];
  for (int a = 0; a < 3; a++) WH_CHECK(find_listed(self, a, vector + a));
  return define(self, "divergence", "", wh_field_divergence(vector));
}

static whorl_status create_gradient(wh_component *self) {
  const bool weak = self->type->key.name[0] == 'w';
  const char *name = wh_text(self->entry, "field");
  wh_field *field;
  WH_CHECK(wh_fields_find(self->fields, "field", name, &field));
  const char *stem = wh_case_text(self->c, "%sgradient%s", weak ? "weak_" : "", name);
  for (int a = 0; a < 3; a++) {
    wh_field *slope = wh_field_slope(field, a);
    WH_CHECK(define(self, stem, endings[a], weak ? wh_field_times_mass(slope) : slope));
  }
  return WHORL_OK;
}

static whorl_status create_derivative(wh_component *self) {
  const char *name = wh_text(self->entry, "field"), *direction = wh_text(self->entry, "direction");
  wh_field *field;
  WH_CHECK(wh_fields_find(self->fields, "field", name, &field));
  return define(self, wh_case_text(self->c, "d%s_d%s", name, direction), "",
                wh_field_slope(field, *direction - 'x'));
}

/* The field that has the name of the type. */
static whorl_status create_namesake(wh_component *self) {
  wh_field *field;
  WH_CHECK(wh_fields_find(self->fields, "type", self->type->key.name, &field));
  return wh_member(self->entry, "computed_field") ? define(self, "", "", field) : show(self, "type", field);
}

static whorl_status create_writer(wh_component *self) {
  for (int n = 0; n < wh_length(wh_member(self->entry, "fields")); n++) {
    wh_field *field;
    WH_CHECK(find_listed(self, n, &field));
    WH_CHECK(show(self, "fields", field));
  }
  return WHORL_OK;
}

/* The main output finds them again. */
static whorl_status reach_solids(wh_component *self) {
  derived *d = self->state;
  if (self->file) return wh_component_follow_solids(self, d->count, d->field);
  for (int n = 0; n < d->count; n++)
    if (wh_field_has_solids(d->field[n])) WH_CHECK(wh_field_lift(d->field + n));
  return WHORL_OK;
}

static whorl_status write_own_file(wh_component *self, const whorl_progress *now, wh_due due) {
  derived *d = self->state;
  if (!self->file || d->count == 0 || !(due.output || (now->finished && self->c->output.at_end)))
    return WHORL_OK;
  const wh_space *space = wh_fields_space(self->fields);
  const size_t nq = space->reference.nq, length = nq * nq * nq * self->mesh->count;
  wh_pool work = {.ctx = self->ctx};
  double *values = wh_pool_host(&work, length, d->count * sizeof *values, "output fields");
  whorl_status st;
  WH_TRY(wh_agree(self->ctx, work.status));
  for (int n = 0; n < d->count; n++) WH_TRY(wh_field_read(d->field[n], values + n * length));
  st = wh_series_write(self, &d->series, now, d->count, values);
done:
  wh_pool_free(&work);
  return st;
}

static void describe(wh_component *self, wh_archive *archive) {
  wh_archive_int32(archive, "files", &((derived *)self->state)->series.files);
}

static const wh_key of_vector[] = {
    {"fields", WH_TEXT, 3, .preset = "[\"u\", \"v\", \"w\"]"}, DERIVED_KEYS, {0}};
static const wh_key of_field[] = {{"field", WH_TEXT, .required = true}, DERIVED_KEYS, {0}};
static const wh_key of_derivative[] = {{"field", WH_TEXT, .required = true},
                                       {"direction", WH_TEXT, .required = true, .choices = "x, y, z"},
                                       DERIVED_KEYS,
                                       {0}};
static const wh_key of_velocity[] = {DERIVED_KEYS, {0}};
static const wh_key of_list[] = {{"fields", WH_TEXT, WH_LIST, .required = true}, SERIES_KEYS, {0}};

#define TYPE(kind, its_keys, how)                                                                            \
  static whorl_status make_##kind(wh_component *self) {                                                      \
    WH_CHECK(how(self));                                                                                     \
    return reach_solids(self);                                                                               \
  }                                                                                                          \
  const wh_component_type wh_##kind##_component = {.key = {#kind, .keys = (its_keys)},                       \
                                                   .size = sizeof(derived),                                  \
                                                   .follows_mesh = true,                                     \
                                                   .read = read_derived,                                     \
                                                   .create = make_##kind,                                    \
                                                   .step = write_own_file,                                   \
                                                   .archive = describe}
TYPE(curl, of_vector, create_curl);
TYPE(div, of_vector, create_divergence);
TYPE(divergence, of_vector, create_divergence);
TYPE(grad, of_field, create_gradient);
TYPE(gradient, of_field, create_gradient);
TYPE(weak_grad, of_field, create_gradient);
TYPE(weak_gradient, of_field, create_gradient);
TYPE(derivative, of_derivative, create_derivative);
TYPE(lambda2, of_velocity, create_namesake);
TYPE(q_criterion, of_velocity, create_namesake);
TYPE(field_writer, of_list, create_writer);
