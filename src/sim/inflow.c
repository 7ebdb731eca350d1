#include "sim/inflow.h"

#include "base/random.h"
#include "mesh/parts.h"
#include "sem/metrics.h"

enum { NET, CROSSING, MOVING, SUMS }; /* as in wh_inflow */
enum { SETTLED = 5, BETWEEN = 64 };   /* steps; a sudden start is left out of the watch */
enum { UNDER_WAY = 1024 };            /* the step by which a flow should have its speed */
enum { TIMES = 64 };                  /* at which a closed domain is tried */

static double time_of(const wh_case *c, int n) {
  return c->clock.start +
         (n > 0 ? (c->clock.end - c->clock.start) * (n + 0.5 + 0.5 * wh_random(n)) / TIMES : 0);
}

static void add_face(const wh_case *c, const wh_mesh *mesh, const wh_reference *reference, int32_t e,
                     int face, int times, double sum[][SUMS]) {
  const wh_condition *boundary = &c->flow.velocity.boundary[mesh->element[e].zone[face]];
  const int nq = reference->nq, nodes = nq * nq * nq;
  wh_metrics metrics[WH_MAX_NODES];
  double xyz[3 * WH_MAX_NODES];
  wh_element_metrics(mesh, e, reference, metrics);
  wh_mesh_nodes(mesh, e, nq, xyz);
  for (int p = 0; p < nq * nq; p++) {
    int index[3];
    const int node = wh_face_node(nq, face, p, index);
    double area[3], u[3], position[3] = {xyz[node], xyz[nodes + node], xyz[2 * nodes + node]};
    wh_face_area(reference, metrics, face, p, area);
    for (int n = 0; n < times; n++) {
      wh_told_velocity(boundary, position, area, time_of(c, n), u);
      sum[n][NET] -= wh_dot(u, area);
      sum[n][CROSSING] += fabs(wh_dot(u, area));
      sum[n][MOVING] += sqrt(wh_dot(u, u) * wh_dot(area, area));
    }
  }
}

/* What a callback or a file lets in is not known yet, nor is what depends on the flow or on a mesh that
 * moves. */
static bool is_closed(const wh_case *c, const wh_mesh *mesh) {
  if (c->flow.gas.gas_constant > 0 || mesh->shift) return false; /* a gas can be filled */
  for (int32_t z = 0; z < mesh->zone_count; z++) {
    const wh_condition *b = &c->flow.velocity.boundary[z];
    if (b->type->fixes_pressure || (b->type->has_values && !wh_tells_velocity(b))) return false;
    for (int d = 0; d < 3; d++)
      if (wh_formula_inputs(b->value[d]) > 0) return false;
  }
  return true;
}

static bool varies(const wh_case *c, const wh_mesh *mesh) {
  for (int32_t n = 0; n < 4 * mesh->zone_count; n++) {
    const wh_condition *b = &c->flow.velocity.boundary[n / 4];
    const wh_formula *formula = n % 4 < 3 ? b->value[n % 4] : b->bulk;
    if (formula && wh_formula_uses_time(formula)) return true;
  }
  return false;
}

/* The margins cover the error of quadrature, and that of a curved wall which slides along itself. */
static bool warn_of_inflow(const wh_case *c, wh_inflow in, double time) {
  if (!(fabs(in.net) > 1e-3 * in.crossing + 1e-4 * in.moving)) return false;
  wh_warn(
      c->ctx,
      "%s: case.fluid.boundary_conditions: at time %g the net inflow is %.6g, but the domain is closed, so the flow "
      "cannot be free of divergence; %s, or make a zone an outflow",
      c->path, time, in.net, c->mesh.moves ? "keep its volume" : "balance the given velocities");
  return true;
}

double wh_check_inflow(const wh_case *c, const wh_mesh *mesh, bool *warned) {
  const int times = is_closed(c, mesh) && varies(c, mesh) ? TIMES : 1;
  wh_reference reference;
  wh_make_reference(c->flow.order + 1, &reference);
  double sum[TIMES][SUMS] = {{0}}, most = 0;
  for (int32_t f = 0; f < 6 * mesh->count; f++) {
    const int32_t zone = mesh->element[f / 6].zone[f % 6];
    if (zone != WH_NO_ZONE && wh_tells_velocity(&c->flow.velocity.boundary[zone]))
      add_face(c, mesh, &reference, f / 6, f % 6, times, sum);
  }
  MPI_Allreduce(MPI_IN_PLACE, sum, times * SUMS, MPI_DOUBLE, MPI_SUM, c->ctx->comm);
  for (int n = 0; n < times; n++) most = fmax(most, sum[n][CROSSING]);
  *warned = false;
  for (int n = 0; n < times && is_closed(c, mesh) && !*warned; n++)
    *warned = warn_of_inflow(c, (wh_inflow){sum[n][NET], most, sum[n][MOVING]}, time_of(c, n));
  return sum[0][NET];
}

static bool is_due(const wh_case *c, const wh_clock *clock) {
  const int64_t step = clock->step;
  return step >= SETTLED && (step % BETWEEN == 0 || (step & (step - 1)) == 0 || clock->time == c->clock.end);
}

static const char *advice_on(const wh_case *c, bool by_splitting) {
  if (!by_splitting) return "The mesh may be too coarse for this flow, or the pressure tolerance too loose";
  return c->clock.fixed_step > 0
             ? "The timestep is too long for the splitting error of a viscous flow; shorten it, or leave it out"
             : "The step is too long for the splitting error of a viscous flow; lower min_timestep or max_timestep";
}

/* The divergence is the step times what the mesh misses of the viscous stress, as in a corner. */
static void limit_step(wh_mass_watch *watch, double dt, double share_of_allowed) {
  watch->weighed = dt;
  watch->limit =
      dt * (share_of_allowed > 0.7 ? fmax(0.5 / share_of_allowed, 0.2) : fmax(0.5 / share_of_allowed, 1));
}

static bool warn_of_entry(const wh_case *c, const wh_balance *b, double time) {
  if (b->enters_unguarded)
    wh_warn(
        c->ctx,
        "%s: case.numerics.oifs: at time %g fluid enters through an open zone, which is unstable with substeps; leave this key out, or give the velocity there",
        c->path, time);
  else if (b->enters_freely)
    wh_warn(
        c->ctx,
        "%s: at time %g fluid enters through an open zone, and nothing holds its direction. Under suction or the full stress it may then go far astray; make that zone a normal_outflow, and give any difference of pressure as a source term",
        c->path, time);
  return b->enters_unguarded || b->enters_freely;
}

static whorl_status warn_of_wide_guard(const wh_case *c, const wh_flow *flow, double speed, bool *warned) {
  const wh_mesh *mesh = wh_flow_space(flow)->mesh;
  for (int32_t z = 0; z < mesh->zone_count && !*warned; z++) {
    const double width = c->flow.velocity.boundary[z].backflow_width;
    double given;
    if (width <= speed / 2) continue;
    WH_CHECK(wh_flow_given_speed(flow, &given));
    *warned = width > given / 2;
    if (*warned)
      wh_warn(
          c->ctx,
          "%s: zone %s: velocity_scale times delta is %g, but the flow's speed is %.3g, so the pressure against backflow acts on the outflow too; give that speed as velocity_scale",
          c->path, wh_describe_zones(mesh->zone + z, 1).text, width, fmax(speed, given));
  }
  return WHORL_OK;
}

whorl_status wh_watch_mass(wh_mass_watch *watch, const wh_case *c, wh_flow *flow, const wh_clock *clock,
                           double splitting) {
  const wh_flow_state *now = wh_flow_now(flow);
  watch->most_crossing = fmax(watch->most_crossing, now->inflow.crossing);
  watch->most_speed = fmax(watch->most_speed, sqrt(2 * now->energy));
  if (!watch->of_inflow)
    watch->of_inflow = warn_of_inflow(
        c, (wh_inflow){now->inflow.net, watch->most_crossing, now->inflow.moving}, clock->time);
  const bool is_held = c->clock.fixed_step > 0 || clock->dt <= c->clock.min_step;
  const bool is_viscous = now->dissipation * clock->dt > 0.1, steers = is_viscous && !is_held;
  if (watch->of_inflow ||
      !(is_due(c, clock) || (steers && clock->step >= SETTLED && clock->dt > 1.4 * watch->weighed)))
    return WHORL_OK;
  wh_balance b;
  WH_CHECK(wh_flow_weigh(flow, &b));
  watch->most_crossing = fmax(watch->most_crossing, b.inflow);
  const wh_space *space = wh_flow_space(flow);
  const double area = space->mesh->is_plane ? space->volume / sqrt(space->area) : pow(space->volume, 2.0 / 3);
  const double speed = fmax(watch->most_speed, b.noise);
  if (!watch->of_entry) watch->of_entry = warn_of_entry(c, &b, clock->time);
  if ((clock->step == UNDER_WAY || clock->time == c->clock.end) && speed > b.noise)
    WH_CHECK(warn_of_wide_guard(c, flow, speed, &watch->of_guard));
  const double excess = fabs(b.unmatched) > fabs(b.excess) && !is_viscous ? b.unmatched : b.excess;
  const double lost = b.inflow > 0 ? fabs(excess) / fmax(watch->most_crossing, 1e-2 * speed * area) : 0;
  const double divergent = b.divergent / fmax(speed, b.boundary_speed / 4);
  const bool by_splitting = is_held && splitting > 1e-2;
  const double lost_share = lost / (by_splitting ? 0.01 : 0.02),
               share = fmax(lost_share, divergent / (by_splitting ? 0.01 : 0.05));
  limit_step(watch, clock->dt, steers && share > 0 ? share : 0);
  if (watch->of_balance || !(share > (steers ? 2 : 1))) return WHORL_OK;
  watch->of_balance = true;
  const char *advice = advice_on(c, by_splitting || is_viscous);
  if (lost_share == share)
    wh_warn(c->ctx, "step %lld: mass is not kept: the outflow is %.3g%% too %s for the inflow. %s",
            (long long)clock->step, 100 * lost, excess > 0 ? "small" : "large", advice);
  else
    wh_warn(c->ctx, "step %lld: mass is not kept: the divergence amounts to %.3g%% of the velocity. %s",
            (long long)clock->step, 100 * divergent, advice);
  return WHORL_OK;
}

void wh_mass_watch_archive(wh_mass_watch *watch, wh_archive *archive) {
  wh_archive_enter(archive, "mass");
  wh_archive_real(archive, "most_crossing", &watch->most_crossing);
  wh_archive_real(archive, "most_speed", &watch->most_speed);
  wh_archive_real(archive, "limit", &watch->limit);
  wh_archive_real(archive, "weighed", &watch->weighed);
  wh_archive_leave(archive);
}
