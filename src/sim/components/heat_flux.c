/* The flux of a scalar through a zone. Conduction is linear in the scalar, so it is a weighted sum over the
 * nodes of the elements there. Where the case gives the flux, a step reports what it has applied. */
#include "io/csv.h"
#include "results/bins.h"
#include "sim/component.h"
#include "sim/components/keys.h"
#include "sim/solid_fields.h"
#include <math.h>

/* The slope and, for the eddies, each component of the area have two bins. The second is for zones with a
 * given flux. */
enum { VALUE, SLOPE, AREA = SLOPE + 2, BINS = AREA + 6 };

typedef struct {
  bool *zones;
  int32_t scalar;
  wh_field *gradient[3];          /* if the conductivity varies */
  wh_field *whole, *conductivity; /* with solids */
  wh_bins bins;
  wh_csv table;
} heat_flux;

static whorl_status read_flux(wh_component *self) {
  heat_flux *h = self->state;
  WH_CHECK(wh_component_scalar(self, &h->scalar));
  if (self->c->flow.scalar[h->scalar].solid_count > 0) self->mesh = self->mesh->parted;
  return wh_component_claim_zone(self, "heat_flux_", &h->zones);
}

/* Lists nq^3 terms of the integral of the normal derivative, nq^2 of that of the value, and 3 nq^2
 * of the area. */
static wh_term *list_face(const wh_space *space, int32_t element, int face, bool is_given, wh_term *terms) {
  const wh_reference *reference = &space->reference;
  const int nq = reference->nq, nodes = nq * nq * nq, step[3] = {1, nq, nq * nq};
  wh_metrics metrics[WH_MAX_NODES];
  wh_element_metrics(space->mesh, element, reference, metrics);
  for (int n = 0; n < nodes; n++)
    terms[n] = (wh_term){
        SLOPE + is_given,
        wh_node_at(space->numbering.read + 27 * (size_t)element, nq, n % nq, n / nq % nq, n / nq / nq), 0};
  for (int p = 0; p < nq * nq; p++) {
    int index[3];
    double area[3];
    const int node = wh_face_node(nq, face, p, index);
    wh_face_area(reference, metrics, face, p, area);
    terms[nodes + p] = (wh_term){VALUE, terms[node].point, hypot(area[0], hypot(area[1], area[2]))};
    for (int a = 0; a < 3; a++) {
      terms[nodes + (1 + a) * nq * nq + p] = (wh_term){AREA + 3 * is_given + a, terms[node].point, area[a]};
      const double *cofactor = metrics[node].cofactor[a];
      const double along =
          (area[0] * cofactor[0] + area[1] * cofactor[1] + area[2] * cofactor[2]) / metrics[node].jacobian;
      for (int m = 0; m < nq; m++)
        terms[node + (m - index[a]) * step[a]].weight += along * reference->derivative[index[a] * nq + m];
    }
  }
  return terms + nodes + 4 * nq * nq;
}

static bool is_chosen(const wh_component *self, int32_t element, int face) {
  const int32_t zone = self->mesh->element[element].zone[face];
  return zone != WH_NO_ZONE && ((const heat_flux *)self->state)->zones[zone];
}

static const wh_equation_settings *settings_of(const wh_component *self) {
  return &self->c->flow.scalar[((const heat_flux *)self->state)->scalar];
}

static bool gives_flux(const wh_component *self, int32_t zone) {
  const wh_equation_settings *s = settings_of(self);
  if (s->solid_count > 0) return zone < s->whole_zones && s->whole_boundary[zone].type->fixes != WH_FIXES_ALL;
  return !s->frozen && s->boundary[zone].type->fixes != WH_FIXES_ALL;
}

static whorl_status list_terms(wh_component *self) {
  heat_flux *h = self->state;
  const wh_space *space = wh_fields_space(self->fields);
  const size_t nq = space->reference.nq;
  size_t count = 0;
  for (int32_t e = 0; e < self->mesh->count; e++)
    for (int face = 0; face < 6; face++) count += is_chosen(self, e, face) * nq * nq * (nq + 4);
  wh_term *terms = wh_pool_host(&self->shaped, count, sizeof *terms, "terms of a flux"), *next = terms;
  WH_CHECK(wh_agree(self->ctx, self->shaped.status));
  for (int32_t e = 0; e < self->mesh->count; e++)
    for (int face = 0; face < 6; face++)
      if (is_chosen(self, e, face))
        next = list_face(space, e, face, gives_flux(self, self->mesh->element[e].zone[face]), next);
  WH_CHECK(wh_bins_create(&self->shaped, BINS, wh_moment_count(WH_SCALAR_BASIC), terms, count, &h->bins));
  wh_pool_drop(&self->shaped, terms);
  return WHORL_OK;
}

/* The value that a face's zone gives at a corner of its element as the run ends, or NaN. */
static double given_at(const wh_component *self, const wh_element *element, int face, int corner) {
  const wh_equation_settings *s = settings_of(self);
  const int32_t zone = element->zone[face];
  if (zone == WH_NO_ZONE || (corner >> face / 2 & 1) != face % 2 || s->frozen || gives_flux(self, zone))
    return NAN;
  if (s->solid_count > 0 && zone >= s->whole_zones) return NAN;
  const wh_formula *value = (s->solid_count > 0 ? s->whole_boundary : s->boundary)[zone].value[0];
  return value && wh_formula_inputs(value) == 0
             ? wh_formula_value(value, element->corner[corner], self->c->clock.end)
             : NAN;
}

/* Between two given values that differ at an edge, the exact flux is infinite. */
static void warn_of_jump(const wh_component *self) {
  double most[3] = {0, -INFINITY, -INFINITY}; /* jump, value, and negative value */
  for (int32_t e = 0; e < self->mesh->count; e++)
    for (int n = 0; n < 6 * 8; n++) {
      const double value = given_at(self, self->mesh->element + e, n / 8, n % 8);
      most[1] = fmax(most[1], value), most[2] = fmax(most[2], -value);
      for (int face = 0; face < 6 && is_chosen(self, e, n / 8); face++)
        most[0] = fmax(most[0], fabs(value - given_at(self, self->mesh->element + e, face, n % 8)));
    }
  MPI_Allreduce(MPI_IN_PLACE, most, 3, MPI_DOUBLE, MPI_MAX, self->ctx->comm);
  if (most[0] > fmax(0.25 * (most[1] + most[2]), 1e-6 * fmax(fmax(most[1], most[2]), 1e-3)))
    wh_warn(
        self->ctx,
        "%s: the given value jumps by %.3g at the rim of its zone, so the flux there depends on the mesh, and may be a third of all; let the two values meet, or put a length with no flux between them",
        self->file, most[0]);
}

static whorl_status create(wh_component *self) {
  heat_flux *h = self->state;
  if (self->mesh->has_solids) {
    WH_CHECK(wh_fields_of_conduction(self->fields, WH_FIRST_SCALAR + h->scalar, &h->whole, h->gradient,
                                     &h->conductivity));
    WH_CHECK(wh_component_take_solids(self));
  } else if (settings_of(self)->eddy || settings_of(self)->varying_conductivity) {
    wh_field *scalar;
    WH_CHECK(wh_fields_find(self->fields, "field", settings_of(self)->name, &scalar));
    for (int x = 0; x < 3; x++) h->gradient[x] = wh_field_slope(scalar, x);
    WH_CHECK(wh_agree(self->ctx, self->fields->pool.status));
  }
  return list_terms(self);
}

static whorl_status open_table(wh_component *self) {
  if (settings_of(self)->eddy) wh_folder_outdate(self->folder, self->file);
  warn_of_jump(self);
  return wh_component_table(self, "step,time,flux,mean_flux,mean_value", &((heat_flux *)self->state)->table);
}

/* The moments of a scalar times a vector serve for the eddy diffusivity times the gradient. */
static whorl_status add_eddies(wh_component *self, double conducted[2]) {
  heat_flux *h = self->state;
  const wh_references references = wh_flow_references(self->flow, WH_FIRST_SCALAR + h->scalar);
  const double *eddy;
  WH_CHECK(h->whole ? wh_field_values(h->conductivity, &eddy)
                    : wh_flow_excess(self->flow, WH_FIRST_SCALAR + h->scalar, &eddy));
  wh_moments of = wh_plain_values(eddy);
  of.set = WH_SCALAR_BASIC;
  for (int x = 0; x < 3; x++) WH_CHECK(wh_field_values(h->gradient[x], of.in + WH_IN_U + x));
  WH_CHECK(wh_bins_sum(&h->bins, &of));
  for (int x = 0; x < 6; x++)
    conducted[x / 3] += (h->whole ? references.conductivity : references.inertia * references.eddy_share) *
                        h->bins.host_sums[(AREA + x) * wh_moment_count(of.set) + 1 + x % 3];
  return WHORL_OK;
}

/* Replaces what the gradient gives by what the step applied, unless the two differ by no more than the
 * rounding of the second, as under a very large transfer coefficient. */
static whorl_status take_applied(wh_component *self, double *flux) {
  const heat_flux *h = self->state;
  double applied = 0, rounding = 0;
  for (int32_t zone = 0; zone < self->mesh->zone_count; zone++) {
    double part[2] = {0};
    if (h->zones[zone]) WH_CHECK(wh_flow_applied_flux(self->flow, WH_FIRST_SCALAR + h->scalar, zone, part));
    applied += part[0] - part[1];
    rounding += 45 * wh_flow_epsilon(self->flow) * fabs(part[1]);
  }
  if (!(fabs(*flux - applied) < rounding)) *flux = applied;
  return WHORL_OK;
}

static whorl_status write_row(wh_component *self, const whorl_progress *now, wh_due due) {
  heat_flux *h = self->state;
  if (!due.compute) return WHORL_OK;
  WH_CHECK(wh_component_follow_mesh(self, list_terms));
  const double *values;
  WH_CHECK(h->whole ? wh_field_values(h->whole, &values)
                    : wh_flow_values(self->flow, WH_FIRST_SCALAR + h->scalar, &values));
  const wh_moments of = wh_plain_values(values);
  WH_CHECK(wh_bins_sum(&h->bins, &of));
  const double *sums = h->bins.host_sums, area = h->bins.weight[VALUE];
  const double mean = sums[VALUE] / area;
  const double conductivity =
      h->whole ? 0 : wh_flow_references(self->flow, WH_FIRST_SCALAR + h->scalar).conductivity;
  double conducted[2] = {conductivity * sums[SLOPE], conductivity * sums[SLOPE + 1]};
  if (h->gradient[0]) WH_CHECK(add_eddies(self, conducted));
  if (now->step > 0) WH_CHECK(take_applied(self, &conducted[1]));
  const double flux = (conducted[0] + conducted[1]) * wh_number(self->entry, "scale");
  const double row[] = {(double)now->step, now->time, flux, flux / area, mean};
  return wh_csv_append(&h->table, row, sizeof row / sizeof *row);
}

static void close_table(wh_component *self) { wh_csv_close(&((heat_flux *)self->state)->table); }

static const wh_key keys[] = {
    ZONE_KEYS, {"field", WH_TEXT}, {"scale", WH_NUMBER, .preset = "1"}, TABLE_KEYS, {0}};

const wh_component_type wh_heat_flux_component = {.key = {"heat_flux", .keys = keys},
                                                  .size = sizeof(heat_flux),
                                                  .follows_mesh = true,
                                                  .read = read_flux,
                                                  .create = create,
                                                  .open = open_table,
                                                  .step = write_row,
                                                  .destroy = close_table};
