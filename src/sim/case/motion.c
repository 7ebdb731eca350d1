/* Reads what moves the mesh, and refuses what does not go with that. */
#include "sim/case/physics.h"

#include "physics/lists.h"
#include <string.h>

static json_object *conditions_of(const wh_case *c) {
  return wh_member(wh_member(c->checked.root, "fluid"), "boundary_conditions");
}

const char *wh_case_mover(const wh_case *c) {
  if (c->flow.motion.everywhere) return c->flow.motion.everywhere->key;
  for (int i = 0; i < wh_length(conditions_of(c)); i++)
    if (wh_driver_of(c->condition + i)) return wh_driver_of(c->condition + i)->key;
  return NULL;
}

wh_driver *wh_case_body(const wh_case *c, int n) {
  for (int i = 0; i < wh_length(conditions_of(c)); i++) {
    const wh_driver *driver = wh_driver_of(c->condition + i);
    if (driver && driver->is_body && n-- == 0) return c->condition[i].own;
  }
  return NULL;
}

static whorl_status read_displacement(wh_case *c, json_object *motion) {
  wh_driver *driver = wh_pool_host(&c->pool, 1, sizeof *driver, "motion");
  WH_CHECK(c->pool.status);
  driver->key = c->reader.key = "case.mesh.motion";
  c->flow.motion.everywhere = driver;
  const wh_entry entry = wh_case_entry(c, driver->key, motion, 3);
  return wh_read_formulas(&entry, motion, "displacement", driver->displacement);
}

static whorl_status check_walls(wh_case *c) {
  for (int i = 0; i < wh_length(conditions_of(c)); i++) {
    const wh_condition *wall = c->condition + i;
    if (!wall->type->follows_mesh || !wh_driver_of(wall) == !!c->flow.motion.everywhere) continue;
    return WH_CASE_FAULT(
        c, "case.fluid.boundary_conditions[%d]: %s", i,
        wh_driver_of(wall)
            ? "case.mesh.motion moves this wall too; leave out that, or its own displacement or body"
            : "needs a displacement or a body, or else case.mesh.motion");
  }
  return WHORL_OK;
}

static const char *unfit_term(const wh_case *c, const wh_equation_settings *eq, json_object *owner) {
  for (int32_t n = 0; n < eq->source_count; n++)
    if (eq->source[n].type->needs_fixed_mesh) return eq->source[n].type->key.name;
  const bool is_from_file = wh_text_is(wh_member(owner, "initial_condition"), "type", "field") ||
                            !wh_text_is(c->checked.root, "restart_file", "");
  if (eq->frozen && (is_from_file || eq->user_start)) return "a frozen field that no formula gives";
  return eq->solid_count > 0 ? "conjugate heat transfer" : NULL;
}

static const char *unfit_feature(const wh_case *c) {
  if (c->flow.substep_cfl > 0) return "case.numerics.oifs";
  if (strstr(json_object_to_json_string(c->checked.root), "wall_distance"))
    return "wall_distance in a formula";
  if (c->flow.velocity.frozen && wh_case_body(c, 0)) return "a frozen velocity";
  const char *term = unfit_term(c, &c->flow.velocity, wh_member(c->checked.root, "fluid"));
  for (int32_t n = 0; n < c->flow.scalar_count && !term; n++)
    term = unfit_term(c, c->scalar + n, wh_case_scalar(c, n));
  for (int i = 0; i < wh_length(conditions_of(c)) && !term; i++)
    if (c->condition[i].type->needs_fixed_mesh || c->condition[i].type->supplier)
      term = c->condition[i].type->key.name;
  return term;
}

/* A few kinks are meant, as those of a ramp. */
static void warn_of_driver(const wh_case *c, const wh_driver *driver) {
  enum { MOST_KINKS = 4 };
  const int direction = c->flow.flow_rate.direction - 1;
  if (!driver) return;
  for (int x = 0; x < 3 && !driver->is_body; x++)
    if (wh_formula_count_kinks(driver->displacement[x]) > MOST_KINKS)
      wh_warn(
          c->ctx,
          "%s: %s.displacement[%d]: its velocity jumps at each row of a table, so pressures and forces have spikes; give the table \"interpolation\": \"cubic\"",
          c->path, driver->key, x);
  if (driver->is_body && direction >= 0 && driver->freedom[direction].is_free)
    wh_warn(
        c->ctx,
        "%s: %s: flow_rate_force drives the fluid alone. A pressure gradient would also push this body, with that force times its volume",
        c->path, driver->key);
}

whorl_status wh_case_read_motion(wh_case *c) {
  json_object *motion = wh_member(wh_member(c->checked.root, "mesh"), "motion");
  if (motion) WH_CHECK(read_displacement(c, motion));
  WH_CHECK(check_walls(c));
  if (!wh_case_mover(c)) return WHORL_OK;
  for (int n = 0; wh_case_body(c, n); n++) wh_case_body(c, n)->number = n + 1;
  warn_of_driver(c, c->flow.motion.everywhere);
  for (int i = 0; i < wh_length(conditions_of(c)); i++) warn_of_driver(c, wh_driver_of(c->condition + i));
  c->mesh.moves = c->output.mesh_in_all_files = true;
  c->flow.motion.last_time = c->clock.end;
  const char *unfit = unfit_feature(c);
  return unfit ? wh_fail(c->ctx, WHORL_ERR_UNSUPPORTED, "%s: a mesh that moves does not go with %s",
                         wh_case_mover(c), unfit)
               : WHORL_OK;
}
