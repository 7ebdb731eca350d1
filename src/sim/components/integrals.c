/* A table of integrals over the volume, or over zones. Each is over the fluid, unless its field
 * lives in solids too, or the entry names regions. */
#include "io/csv.h"
#include "sem/assemble.h"
#include "sem/vector.h"
#include "sim/case/solids.h"
#include "sim/component.h"
#include "sim/components/keys.h"
#include "sim/face_fields.h"
#include "sim/solid_fields.h"

typedef struct {
  int count;
  wh_field **field;
  const char *columns;
  double *row;
  bool on_faces;
  bool *zones[2]; /* of the fluid, and with the solids; the first is NULL if some touch no fluid */
  wh_face_fields faces[2];
  bool *regions;        /* or NULL */
  double *mass, volume; /* of those */
  wh_csv table;
} integrals;

static whorl_status read_zones(wh_component *self) {
  integrals *all = self->state;
  const whorl_status st = wh_component_zones(self, &all->zones[0]);
  if (!self->mesh->parted || st == WHORL_ERR_MEMORY) return st;
  if (st != WHORL_OK) all->zones[0] = NULL;
  return wh_component_zones_of(self, self->mesh->parted, &all->zones[1]);
}

static whorl_status read_regions(wh_component *self) {
  integrals *all = self->state;
  const wh_mesh *mesh = self->mesh;
  if (all->on_faces) return WH_CASE_FAULT(self->c, "regions: give these or zones, not both");
  all->regions = wh_pool_host(&self->c->pool, mesh->region_count, sizeof *all->regions, "chosen regions");
  WH_CHECK(self->c->pool.status);
  WH_CHECK(wh_case_find_regions(self->ctx, mesh, wh_member(self->entry, "regions"), "regions", all->regions));
  for (int32_t r = 0; r < mesh->region_count; r++)
    if (all->regions[r] && mesh->region[r].solid && !mesh->region[r].conducts)
      return WH_CASE_FAULT(self->c, "regions: \"%s\" is a solid in which no scalar lives",
                           mesh->region[r].name);
  return WHORL_OK;
}

static whorl_status read_integrals(wh_component *self) {
  integrals *all = self->state;
  all->on_faces = wh_member(self->entry, "zone_id") || wh_member(self->entry, "zone_indices");
  if (all->on_faces) WH_CHECK(read_zones(self));
  if (wh_member(self->entry, "regions") && !self->c->on_model) WH_CHECK(read_regions(self));
  return wh_component_claim(self, "output_file", WH_TABLE_FILE, wh_text(self->entry, "output_file"));
}

static whorl_status add_column(wh_component *self, const char *key, const char *name, const char *value) {
  integrals *all = self->state;
  all->columns = wh_component_add_column(self, all->columns, name);
  wh_field **field = all->field + all->count++;
  WH_CHECK((all->on_faces ? wh_fields_find_on_faces : wh_fields_find)(self->fields, key, value, field));
  const bool is_dry = all->regions || (all->on_faces && !all->zones[0]);
  return self->mesh->parted && (is_dry || wh_field_has_solids(*field)) ? wh_field_lift(field) : WHORL_OK;
}

static whorl_status weigh_regions(wh_component *self, const wh_space *space, wh_pool *work) {
  integrals *all = self->state;
  const int nq = space->reference.nq;
  double *mass = wh_pool_host(work, space->count, sizeof *mass, "mass of regions");
  WH_CHECK(wh_agree(self->ctx, work->status));
  all->volume = 0;
  for (int32_t e = 0; e < space->mesh->count; e++) {
    if (!all->regions[space->mesh->element[e].region]) continue;
    double own[3 * WH_MAX_NODES];
    wh_mass_and_diagonal(space, e, own);
    for (int n = 0; n < nq * nq * wh_layers(space->mesh, nq); n++) {
      mass[wh_node_of(&space->numbering, e, n)] += own[n];
      all->volume += own[n];
    }
  }
  MPI_Allreduce(MPI_IN_PLACE, &all->volume, 1, MPI_DOUBLE, MPI_SUM, self->ctx->comm);
  WH_CHECK(wh_combine_listed(space, WHORL_OP_ADD, mass + space->numbering.nodes.list_start));
  all->mass = wh_pool_upload(&self->shaped, mass, space->count, sizeof *mass, "mass of regions");
  return wh_agree(self->ctx, self->shaped.status);
}

static whorl_status prepare_sums(wh_component *self) {
  integrals *all = self->state;
  for (int side = 0; side < 2 && all->on_faces; side++)
    for (int n = 0; n < all->count; n++) {
      if (!!all->field[n]->all->parts != side) continue;
      WH_CHECK(wh_face_fields_create(&self->shaped, all->zones[side], all->count, all->field,
                                     wh_fields_space(all->field[n]->all), &all->faces[side]));
      break;
    }
  if (!all->regions || all->count == 0) return WHORL_OK;
  wh_pool work = {.ctx = self->ctx};
  const whorl_status st = weigh_regions(self, wh_fields_space(all->field[0]->all), &work);
  wh_pool_free(&work);
  return st;
}

static whorl_status create(wh_component *self) {
  static const char *const usual[] = {"energy", "enstrophy", "dissipation"};
  integrals *all = self->state;
  json_object *names = wh_member(self->entry, "fields"), *formulas = wh_member(self->entry, "formulas");
  const int most = 3 + wh_length(names) + wh_length(formulas);
  all->field = wh_pool_host(&self->pool, most, sizeof(wh_field *), "integrands");
  all->row = wh_pool_host(&self->pool, 2 + most, sizeof *all->row, "integrals");
  all->columns = wh_case_text(self->c, "step,time");
  WH_CHECK(wh_agree(self->ctx, self->pool.status));
  for (int n = 0; n < 3 && !names && !formulas; n++) WH_CHECK(add_column(self, "fields", usual[n], usual[n]));
  for (int n = 0; n < wh_length(names); n++) {
    const char *name = json_object_get_string(wh_item(names, n));
    WH_CHECK(add_column(self, "fields", name, name));
  }
  for (int n = 0; n < wh_length(formulas); n++)
    WH_CHECK(add_column(self, "formulas", wh_text(wh_item(formulas, n), "name"),
                        wh_text(wh_item(formulas, n), "value")));
  WH_CHECK(prepare_sums(self));
  return self->c->pool.status;
}

static whorl_status open_table(wh_component *self) {
  integrals *all = self->state;
  return wh_component_table(self, all->columns, &all->table);
}

static whorl_status over_volume(wh_component *self, wh_field *field, double *integral) {
  const integrals *all = self->state;
  const wh_space *space = wh_fields_space(field->all);
  const double *values;
  WH_CHECK(wh_fields_need_mass(field->all));
  WH_CHECK(wh_field_values(field, &values));
  return wh_agree(self->ctx, all->regions ? wh_dots(space, WHORL_FLOAT64, all->mass, all->mass, 1,
                                                    (const void *[]){values}, integral, NULL)
                                          : wh_integral(space, (const wh_real *)values, integral));
}

static whorl_status write_row(wh_component *self, const whorl_progress *now, wh_due due) {
  integrals *all = self->state;
  if (!due.compute) return WHORL_OK;
  if (all->on_faces || all->regions) WH_CHECK(wh_component_follow_mesh(self, prepare_sums));
  all->row[0] = (double)now->step;
  all->row[1] = now->time;
  for (int n = 0; n < all->count; n++) {
    double *integral = all->row + 2 + n;
    wh_face_fields *faces = &all->faces[!!all->field[n]->all->parts];
    const double size = all->on_faces  ? wh_face_fields_area(faces)
                        : all->regions ? all->volume
                                       : wh_fields_space(all->field[n]->all)->volume;
    WH_CHECK(all->on_faces ? wh_face_integral(faces, all->field[n], integral)
                           : over_volume(self, all->field[n], integral));
    if (wh_flag(self->entry, "mean")) *integral /= size;
  }
  return wh_csv_append(&all->table, all->row, 2 + all->count);
}

static void close_table(wh_component *self) { wh_csv_close(&((integrals *)self->state)->table); }

static const wh_key keys[] = {
    ZONE_KEYS,
    {"regions", WH_ZONE, WH_LIST},
    {"fields", WH_TEXT, WH_LIST},
    {"formulas", WH_OBJECT, WH_LIST,
     .keys = KEYS({"name", WH_TEXT, .required = true}, {"value", WH_TEXT, .required = true})},
    {"mean", WH_FLAG, .preset = "false"},
    {"output_file", WH_TEXT, .preset = "\"integrals.csv\""},
    TABLE_KEYS,
    {0}};

const wh_component_type wh_integrals_component = {.key = {"integrals", .keys = keys},
                                                  .size = sizeof(integrals),
                                                  .follows_mesh = true,
                                                  .read = read_integrals,
                                                  .create = create,
                                                  .open = open_table,
                                                  .step = write_row,
                                                  .destroy = close_table};
