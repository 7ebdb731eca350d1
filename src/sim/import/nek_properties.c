/* The properties of the fluid, of the scalars and of their solids in a .par. */
#include "sim/import/nek.h"

/* A negative value -a means 1/a. Gives 0 if there is no entry. */
static double diffusion_of(wh_nek *n, const wh_par_entry *entry) {
  const double value = wh_nek_number(n, entry, 0);
  return value < 0 ? -1 / value : value;
}

static double capacity_of(wh_nek *n, const wh_par_entry *entry) {
  const double value = wh_nek_number(n, entry, 1);
  if (value <= 0) wh_nek_refuse(n, entry, "a positive number");
  return value;
}

/* `given` is what the .par says of it, or NULL. */
static void put_gap(wh_nek *n, json_object *owner, const char *key, const char *what,
                    const wh_par_entry *given) {
  wh_put(owner, key,
         wh_new_gap(n->im, "a number or a formula for %s, from %s%s", what,
                    n->dialect == WH_NEK5000 ? "uservp" : "user code",
                    given ? wh_import_text(n->im, " (%s)", wh_nek_place(n, given)) : ""));
}

/* A negative value goes under `inverse_key`, if the other properties allow one. */
static void put_diffusion(wh_nek *n, const wh_par_entry *entry, json_object *owner, const char *key,
                          const char *inverse_key) {
  const double value = wh_nek_number(n, entry, 0);
  if (value < 0 && inverse_key)
    wh_put_number(owner, inverse_key, -value);
  else
    wh_put_number(owner, key, diffusion_of(n, entry));
}

/* A RANS model needs nekRS's hook too, so then the hook says nothing of the fluid. */
static bool is_hooked(const wh_nek *n, bool for_solid) {
  return n->dialect != WH_NEK5000 && n->deeds & WH_SETS_PROPERTIES && (for_solid || !n->has_rans);
}

/* Nek5000 calls uservp for all properties or for none. nekRS's code may set any, so there only those that the
 * .par lacks count as its own. */
static bool is_in_code(const wh_nek *n, const wh_par_entry *given, bool for_solid) {
  return n->uservp_rules || (!given && is_hooked(n, for_solid));
}

static void read_gas(wh_nek *n, json_object *fluid, const wh_par_entry *density) {
  wh_put(
      fluid, "low_mach.gas_constant",
      wh_new_gap(
          n->im,
          "R in rho = p0/(R*temperature), from user code; with no outflow it must be cp*(gamma - 1)/gamma"));
  wh_put(
      fluid, "low_mach.p0",
      wh_new_gap(
          n->im,
          "the thermodynamic pressure at the start; for a scaled rho = 1/temperature it equals gas_constant"));
  if (density) wh_nek_note(n, density, "left out, since fluid.low_mach gives the density");
  if (!wh_nek_flag(n, wh_nek_take(n, "problemtype", "dp0dt"), false) && n->dialect == WH_NEK5000)
    wh_add_note(n->im, "without dp0dt Nek5000 holds p0, but in Whorl it changes if there is no outflow");
}

void wh_nek_read_fluid_properties(wh_nek *n, json_object *fluid) {
  const wh_par_entry *density = wh_nek_take(n, WH_VELOCITY, "density|rho"),
                     *viscosity = wh_nek_take(n, WH_VELOCITY, "viscosity|mu");
  const bool rests = wh_flag(fluid, "freeze");
  n->uservp_rules = wh_nek_flag(n, wh_nek_take(n, "problemtype", "variableProperties"), false);
  n->density = capacity_of(n, density);
  if (n->is_gas)
    read_gas(n, fluid, density);
  else if (!rests && is_in_code(n, density, false))
    put_gap(n, fluid, "rho", "the density", density);
  else if (n->density != 1)
    wh_put_number(fluid, "rho", n->density);
  const bool is_given = diffusion_of(n, viscosity) > 0;
  if (rests && !is_given)
    wh_put_number(fluid, "mu", 1); /* it is required, and does not act */
  else if (!is_given || (!rests && (n->uservp_rules || (n->viscosity_varies && is_hooked(n, false)))))
    put_gap(n, fluid, "mu", "the dynamic viscosity", viscosity);
  else
    put_diffusion(n, viscosity, fluid, "mu", n->is_gas || wh_member(fluid, "rho") ? NULL : "Re");
}

/* nekRS 23 has no key for it: its temperature lives in any solid. */
static bool is_conjugate(wh_nek *n, const wh_nek_scalar *s) {
  const wh_mesh *mesh = n->im->mesh;
  wh_nek_parts domain;
  wh_nek_split(n, wh_nek_take(n, s->sections, "mesh"), "+", &domain);
  wh_nek_option(&domain, "fluid");
  const bool is_named = wh_nek_option(&domain, "solid");
  wh_nek_leave_options(n, &domain);
  const bool is_asked =
      wh_nek_flag(n, wh_nek_take(n, s->sections, "conjugateHeatTransfer"), false) || is_named;
  if (!mesh) return is_asked;
  if (is_asked && mesh->left_out == 0)
    wh_add_note(n->im, "%s has no solids, since the mesh has none", s->name);
  return mesh->left_out > 0 && (is_asked || (n->dialect == WH_NEKRS_23 && s->field == 2));
}

/* Unless something says otherwise, a solid has the fluid's values. */
static void read_solid(wh_nek *n, const wh_nek_scalar *s, const wh_par_entry *fluids_diffusion,
                       const wh_par_entry *fluids_capacity) {
  const wh_par_entry *diffusion = wh_nek_take(n, s->sections, "diffusionCoeffSolid|conductivitySolid"),
                     *capacity = wh_nek_take(n, s->sections, "transportCoeffSolid|rhoCpSolid");
  const double lambda = diffusion_of(n, diffusion ? diffusion : fluids_diffusion);
  json_object *solid = wh_append(s->json, "solids", json_object_new_object());
  wh_append(solid, "regions", json_object_new_string("solid"));
  if (lambda == 0 || is_in_code(n, diffusion, true))
    put_gap(n, solid, "lambda", "the solid's conductivity", diffusion);
  else
    wh_put_number(solid, "lambda", lambda);
  if (is_in_code(n, capacity, true))
    put_gap(n, solid, "cp", "the solid's rho*cp", capacity);
  else
    wh_put_number(solid, "cp", capacity_of(n, capacity ? capacity : fluids_capacity));
  if (n->deeds & WH_SETS_SOURCE)
    wh_put(solid, "source",
           wh_new_gap(n->im, "a formula for the source in a unit volume of the solid, from user code"));
}

void wh_nek_read_scalar_properties(wh_nek *n, const wh_nek_scalar *s) {
  const wh_par_entry *capacity = wh_nek_take(n, s->sections, "transportCoeff|rhoCp|rho|density"),
                     *diffusion = wh_nek_take(n, s->sections, WH_DIFFUSION);
  const bool rests = wh_flag(s->json, "freeze");
  const double cp = capacity_of(n, capacity) / n->density;
  const bool density_is_known =
                 !n->is_gas &&
                 !json_object_is_type(wh_member(wh_member(n->im->root, "fluid"), "rho"), json_type_string),
             cp_is_known = rests || (density_is_known && !is_in_code(n, capacity, false));
  if (diffusion_of(n, diffusion) > 0 && (rests || !n->uservp_rules))
    put_diffusion(n, diffusion, s->json, "lambda", cp_is_known && cp == 1 ? "Pe" : NULL);
  else if (!rests)
    put_gap(n, s->json, "lambda", "the conductivity", diffusion);
  if (!cp_is_known)
    put_gap(n, s->json, "cp", "rho*cp over the fluid's density", capacity);
  else if (cp != 1)
    wh_put_number(s->json, "cp", cp);
  if (!is_conjugate(n, s)) return;
  if (rests)
    wh_add_note(n->im, "%s is left out of the solids, since it is frozen", s->name);
  else
    read_solid(n, s, diffusion, capacity);
}
