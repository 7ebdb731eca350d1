/* The fluid and the scalars of a .par. */
#include "sim/import/nek.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

enum { MAX_SCALARS = 100 };

/* docs/migrating.md has the norms. */
static void read_tolerance(wh_nek *n, const char *sections, json_object *owner, const char *solver) {
  wh_nek_parts options;
  wh_nek_split(n, wh_nek_take(n, sections, "residualTol"), "+", &options);
  if (options.count == 0) return;
  const bool is_pressure = *solver == 'p';
  const double value = options.count > 1 ? 0 : wh_nek_number_in(n, options.entry, options.part[0].name);
  if (value <= 0 || (is_pressure && n->is_staggered)) {
    wh_nek_note(n, options.entry, "Whorl has no such test, and takes its default tolerance");
    return;
  }
  const bool is_weighted = n->dialect == WH_NEK5000 && !is_pressure;
  wh_put_number(
      owner, wh_import_text(n->im, "%s.%s_tolerance", solver, is_weighted ? "weighted" : "absolute"), value);
}

static void read_terms(wh_nek *n, const char *sections, json_object *owner, const char *what) {
  const wh_par_entry *solver = wh_nek_find(n, sections, "solver");
  if (solver && wh_is_among(solver->value, "none") && wh_nek_take(n, sections, "solver"))
    wh_put_flag(owner, "freeze", true);
  if (!wh_nek_flag(n, wh_nek_take(n, sections, "advection"), true)) wh_put_flag(owner, "advection", false);
  if (n->start) wh_put(owner, "initial_condition", json_object_get(n->start));
  if (n->starts_in_code)
    wh_put(wh_put(owner, "initial_condition", wh_new_typed("expression")), "value",
           wh_new_gap(n->im, "%s for the start, from %s", what,
                      n->dialect == WH_NEK5000 ? "useric" : "UDF_Setup or useric"));
  wh_nek_read_filter(n, sections, owner);
}

static void read_equation(wh_nek *n, json_object *fluid) {
  wh_nek_parts options;
  wh_nek_split(n, wh_nek_take(n, "problemtype", "equation"), "+", &options);
  const bool is_stokes = wh_nek_option(&options, "stokes|steadyStokes");
  if (is_stokes) wh_put_flag(fluid, "advection", false);
  n->scalars_rest = is_stokes && n->dialect != WH_NEK5000;
  n->viscosity_varies = wh_nek_option(&options, "variableViscosity");
  if (wh_nek_flag(n, wh_nek_take(n, "problemtype", "stressFormulation"), false) || n->viscosity_varies)
    wh_put_flag(fluid, "full_stress_formulation", true);
  if (wh_nek_option(&options, "steadyStokes|steadyHeat"))
    wh_nek_gap(n, options.entry, "find the steady state with whorl steady");
  if (wh_nek_option(&options, "incompLinNS|incompLinAdjNS"))
    wh_nek_gap(n, options.entry,
               "Whorl runs the linear equations in whorl stability, about the initial condition");
  n->is_gas = wh_nek_option(&options, "lowMachNS") || n->deeds & WH_USES_LOW_MACH;
  wh_nek_option(&options, "navierStokes|incompNS");
  wh_nek_leave_options(n, &options);
}

static void read_flow_rate(wh_nek *n, json_object *fluid) {
  wh_nek_parts options;
  wh_nek_split(n, wh_nek_take(n, "general", "constFlowRate"), "+", &options);
  if (options.count == 0 || wh_nek_option(&options, "none|no|false")) return;
  const double speed = wh_nek_option_number(n, &options, "meanVelocity",
                                            wh_nek_number(n, wh_nek_take(n, "general", "meanVelocity"), NAN)),
               rate = wh_nek_option_number(
                   n, &options, "meanVolumetricFlow",
                   wh_nek_number(n, wh_nek_take(n, "general", "meanVolumetricFlow"), NAN));
  if (isnan(speed) == isnan(rate))
    wh_nek_refuse(n, options.entry, "either meanVelocity or meanVolumetricFlow with it");
  const char *axis = wh_nek_option(&options, "direction");
  if (!axis && wh_nek_option(&options, "x|y|z")) axis = options.part[0].name;
  wh_nek_option(&options, "bid");
  wh_put(fluid, "flow_rate_force.direction",
         axis && wh_is_among(axis, "x|y|z")
             ? wh_new_number(1 + tolower((unsigned char)*axis) - 'x')
             : wh_new_gap(n->im, "1, 2 or 3 for x, y or z (%s)", wh_nek_place(n, options.entry)));
  const bool is_ring = isnan(speed) && wh_flag(wh_member(n->im->root, "mesh"), "axisymmetric");
  if (is_ring)
    wh_nek_note(n, options.entry, "the rate is multiplied by 2 pi, since Nek5000's is that of one radian");
  wh_put_number(fluid, "flow_rate_force.value", isnan(speed) ? rate * (is_ring ? 2 * M_PI : 1) : speed);
  wh_put_flag(fluid, "flow_rate_force.use_averaged_flow", !isnan(speed));
  wh_nek_leave_options(n, &options);
}

static json_object *read_fluid(wh_nek *n) {
  json_object *fluid = wh_put(n->im->root, "fluid", json_object_new_object());
  read_terms(n, WH_VELOCITY, fluid, "three formulas");
  if (!wh_nek_find(n, WH_VELOCITY, "")) {
    wh_put_flag(fluid, "freeze", true);
    wh_add_note(n->im, "there is no section for the velocity, so it is frozen");
  }
  if (n->im->source.is_cyclic) wh_put_flag(fluid, "cyclic", true);
  read_equation(n, fluid);
  wh_nek_read_fluid_properties(n, fluid);
  read_flow_rate(n, fluid);
  wh_nek_read_velocity_zones(n, fluid);
  read_tolerance(n, WH_VELOCITY, fluid, "velocity_solver");
  read_tolerance(n, "fluid pressure|pressure", fluid, "pressure_solver");
  return fluid;
}

/* fluid.rans has fewer keys for k and tau than a scalar has. */
static void trim_closure(wh_nek *n, const wh_nek_scalar *s) {
  if (wh_member(s->json, "source_terms"))
    wh_add_gap(n->im, "%s has a filter or a penalty, which fluid.rans does not take for it", s->name);
  if (wh_member(s->json, "freeze") || wh_member(s->json, "advection"))
    wh_add_gap(n->im, "%s is frozen or not advected, which fluid.rans does not allow", s->name);
  json_object_object_del(s->json, "source_terms");
  json_object_object_del(s->json, "freeze");
  json_object_object_del(s->json, "advection");
  for (wh_par_entry *e = n->entries; e; e = e->next) {
    if (!wh_is_among(e->section, s->sections) || strcmp(e->section, "scalar") == 0 ||
        !wh_is_among(e->key, WH_DIFFUSION "|transportCoeff|rhoCp|rho|density"))
      continue;
    e->is_taken = true;
    wh_nek_note(n, e, "left out, since fluid.rans gives k and tau the properties of the fluid");
  }
}

static void read_scalar(wh_nek *n, wh_nek_scalar *s) {
  json_object *root = n->im->root;
  s->json = json_object_new_object();
  if (s->is_closure)
    wh_put(root, wh_import_text(n->im, "fluid.rans.%s", s->name), s->json);
  else
    wh_put_text(wh_append(root, "scalars", s->json), "name", s->name);
  read_terms(n, s->sections, s->json, "a formula");
  if (n->scalars_rest) {
    wh_put_flag(s->json, "advection", false);
    wh_add_note(n->im, "%s is not advected, since nekRS's Stokes equations switch off all advection",
                s->name);
  }
  if (s->is_closure)
    trim_closure(n, s);
  else
    wh_nek_read_scalar_properties(n, s);
  wh_nek_read_scalar_zones(n, s);
  read_tolerance(n, s->sections, s->json, "solver");
}

typedef struct {
  int count;
  wh_nek_scalar scalar[1 + MAX_SCALARS + WH_MAX_PARTS];
} roster;

static void enlist(roster *r, const char *name, const char *sections, int field) {
  r->scalar[r->count++] = (wh_nek_scalar){.name = name, .sections = sections, .field = field};
}

static void list_named_scalars(wh_nek *n, roster *r) {
  wh_nek_parts names;
  wh_nek_split(n, wh_nek_take(n, "general", "scalars"), ",", &names);
  for (int i = 0; i < names.count; i++) {
    char *name = (char *)wh_import_text(n->im, "%s", names.part[i].name);
    for (char *c = name; *c; c++) *c = (char)tolower((unsigned char)*c);
    if (*name) enlist(r, name, wh_import_text(n->im, "scalar %s|scalar", name), 2 + i);
  }
}

/* With a swirl, Nek5000's temperature is that velocity. */
static void list_numbered_scalars(wh_nek *n, roster *r) {
  const wh_par_entry *swirl = wh_nek_take(n, "problemtype", "swirl");
  if (wh_nek_flag(n, swirl, false)) {
    wh_nek_gap(n, swirl, "the swirl is w, not the temperature: give its start and boundary values there");
    for (wh_par_entry *e = n->entries; e; e = e->next) e->is_taken |= strcmp(e->section, "temperature") == 0;
  } else if (wh_nek_find(n, "temperature", "")) {
    enlist(r, "temperature", "temperature", 2);
  }
  const double count = wh_nek_number(n, wh_nek_take(n, "general", "nScalars"), 0);
  const bool from_zero = wh_nek_find(n, "scalar00", "");
  for (int i = !from_zero; i < MAX_SCALARS; i++) {
    const char *name = wh_import_text(n->im, "scalar%02d", i);
    if (i + from_zero <= count || wh_nek_find(n, name, ""))
      enlist(r, name, wh_import_text(n->im, "%s|scalar", name), 2 + i);
  }
}

/* The place of k, which tau follows; or -1. Numbered ones are taken for the first pair with no diffusivity,
 * and else for the first pair. */
static int find_closure(wh_nek *n, const roster *r) {
  int found = -1;
  for (int i = 0; i + 1 < r->count; i++)
    if (strcmp(r->scalar[i].name, "k") == 0 && strcmp(r->scalar[i + 1].name, "tau") == 0) return i;
  for (int i = 0; i + 1 < r->count && n->deeds & WH_USES_RANS; i++) {
    const wh_nek_scalar *s = &r->scalar[i];
    if (strcmp(s->name, "temperature") == 0) continue;
    if (!wh_nek_find(n, s[0].sections, WH_DIFFUSION) && !wh_nek_find(n, s[1].sections, WH_DIFFUSION))
      return i;
    if (found < 0) found = i;
  }
  return found;
}

/* nekRS's default is k-tau. */
static json_object *model_of(wh_nek *n) {
  switch (n->deeds & (WH_USES_RANS | WH_NAMES_K_TAU | WH_NAMES_SST | WH_NAMES_DDES | WH_NAMES_OTHER_MODEL)) {
  case WH_USES_RANS:
  case WH_USES_RANS | WH_NAMES_K_TAU: return json_object_new_string("k-tau");
  case WH_USES_RANS | WH_NAMES_SST: return json_object_new_string("sst");
  case WH_USES_RANS | WH_NAMES_DDES: return json_object_new_string("ddes");
  default:
    return wh_new_gap(
        n->im, "k-tau, sst or ddes, as user code chooses; Whorl has no IDDES, and solves for tau = 1/omega");
  }
}

static void start_closure(wh_nek *n, roster *r, int k, json_object *fluid) {
  wh_nek_scalar *s = &r->scalar[k];
  wh_put(fluid, "rans.model", model_of(n));
  if (strcmp(s[1].name, "tau") != 0)
    wh_add_gap(n->im, "check that user code takes %s and %s for k and tau, as fluid.rans now does", s[0].name,
               s[1].name);
  s[0].name = "k";
  s[1].name = "tau";
  s[0].is_closure = s[1].is_closure = true;
  bool is_last = true;
  for (int i = k + 2; i < r->count; i++) is_last &= strcmp(r->scalar[i].name, "temperature") == 0;
  if (!is_last && (n->start || wh_member(n->im->root, "restart_file")))
    wh_add_gap(
        n->im,
        "k and tau now come after the other scalars, so start each scalar by the initial condition field, with its target_index");
  if (r->count > 2)
    wh_add_note(n->im,
                "the other scalars get the eddy diffusivity nut/0.85; a scalar's Pr_t changes that number");
}

void wh_nek_read_fields(wh_nek *n) {
  roster r = {0};
  list_numbered_scalars(n, &r);
  list_named_scalars(n, &r);
  const int k = find_closure(n, &r);
  n->has_rans = k >= 0;
  json_object *fluid = read_fluid(n);
  if (n->has_rans)
    start_closure(n, &r, k, fluid);
  else if (n->deeds & WH_USES_RANS)
    wh_add_gap(n->im, "user code sets up a RANS model; give it as fluid.rans");
  for (int i = 0; i < r.count; i++) read_scalar(n, &r.scalar[i]);
}
