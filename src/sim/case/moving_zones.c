/* Finds what formulas for all nodes do to each zone over the run: whether it stays, slides along itself, or
 * moves. */
#include "sim/case/physics.h"

#include "base/random.h"
#include "mesh/draft.h"
#include "mesh/parts.h"
#include "physics/lists.h"

enum { TIMES = 12 };

/* Of a zone, all of which are largest over its faces and the times. A face's lean is its highest speed across
 * over its highest speed. */
enum { MOST_LEAN, LEAST_LEAN_NEGATED, MOST_TURN, FINDINGS };

/* The unit normal at point p, from the positions of the face's points. */
static void find_normal(const wh_reference *reference, double (*at)[3], int p, double normal[3]) {
  const int nq = reference->nq, i = p % nq, j = p / nq;
  double tangent[2][3] = {{0}};
  for (int m = 0; m < nq; m++)
    for (int x = 0; x < 3; x++) {
      tangent[0][x] += reference->derivative[i * nq + m] * (at[j * nq + m][x] - at[p][x]);
      tangent[1][x] += reference->derivative[j * nq + m] * (at[m * nq + i][x] - at[p][x]);
    }
  wh_cross(tangent[0], tangent[1], normal);
  const double length = sqrt(wh_dot(normal, normal));
  for (int x = 0; x < 3; x++) normal[x] /= length;
}

static void follow_face(const wh_case *c, const wh_mesh *mesh, const wh_reference *reference, int32_t f,
                        double noise, double most[FINDINGS]) {
  enum { POINTS = WH_MAX_NQ * WH_MAX_NQ };
  const int nq = reference->nq;
  double xyz[3 * WH_MAX_NODES], first[POINTS][3], at[POINTS][3], velocity[POINTS][3], start[POINTS][3];
  wh_mesh_nodes(mesh, f / 6, nq, xyz);
  for (int n = 0; n < 3 * nq * nq; n++)
    first[n / 3][n % 3] = xyz[n % 3 * nq * nq * nq + wh_face_node(nq, f % 6, n / 3, (int[3]){0})];
  for (int n = 0; n <= TIMES; n++) {
    const double time =
        c->clock.start +
        (n > 0 ? (c->clock.end - c->clock.start) * (n - 0.5 + 0.5 * wh_random(n)) / TIMES : 0);
    for (int i = 0; i < 3 * nq * nq; i++) {
      double own[2];
      wh_formula_course(c->flow.motion.everywhere->displacement[i % 3], first[i / 3], time, own);
      at[i / 3][i % 3] = first[i / 3][i % 3] + own[0];
      velocity[i / 3][i % 3] = own[1];
    }
    double speed = 0, across = 0;
    for (int p = 0; p < nq * nq; p++) {
      double normal[3];
      find_normal(reference, at, p, normal);
      for (int x = 0; x < 3 && n == 0; x++) start[p][x] = normal[x];
      speed = fmax(speed, sqrt(wh_dot(velocity[p], velocity[p])));
      across = fmax(across, fabs(wh_dot(velocity[p], normal)));
      most[MOST_TURN] = fmax(most[MOST_TURN], wh_distance(normal, start[p]));
    }
    if (!(speed > noise)) continue;
    most[MOST_LEAN] = fmax(most[MOST_LEAN], across / speed);
    most[LEAST_LEAN_NEGATED] = fmax(most[LEAST_LEAN_NEGATED], -across / speed);
  }
}

static bool needs_no_survey(const wh_condition *condition) {
  return condition->type->follows_mesh || condition->type->fixes == WH_FIXES_NOTHING;
}

/* A speed that would move no node by more than rounding in the whole run counts as none. */
static void survey_zones(const wh_case *c, const wh_mesh *mesh, const wh_condition *of_zone,
                         double (*found)[FINDINGS]) {
  wh_reference reference;
  double low[3], high[3];
  wh_make_reference(c->flow.order + 1, &reference);
  wh_mesh_extent(mesh, low, high);
  const double noise = 1e-9 * wh_distance(low, high) / (c->clock.end - c->clock.start);
  for (int32_t z = 0; z < mesh->zone_count; z++) found[z][LEAST_LEAN_NEGATED] = -1;
#pragma omp parallel for schedule(dynamic, 96)
  for (int32_t f = 0; f < 6 * mesh->count; f++) {
    const int32_t zone = mesh->element[f / 6].zone[f % 6];
    double own[FINDINGS] = {[LEAST_LEAN_NEGATED] = -1};
    if (zone == WH_NO_ZONE || needs_no_survey(of_zone + zone)) continue;
    follow_face(c, mesh, &reference, f, noise, own);
#pragma omp critical
    for (int n = 0; n < FINDINGS; n++) found[zone][n] = fmax(found[zone][n], own[n]);
  }
  MPI_Allreduce(MPI_IN_PLACE, found, mesh->zone_count * FINDINGS, MPI_DOUBLE, MPI_MAX, mesh->ctx->comm);
}

/* The sides of a piston and those of a moving block look alike, so a wall that both slides and moves is in
 * doubt. */
static whorl_status judge_zone(wh_case *c, const wh_zone *zone, const double found[FINDINGS],
                               wh_condition *condition) {
  static const char key[] = "case.mesh.motion";
  const wh_condition_type *type = condition->type;
  const bool slides = found[MOST_LEAN] < 1e-4;
  condition->is_displaced = !slides;
  if (type->has_values) return WHORL_OK;
  if (type->fixes != WH_FIXES_ALL) {
    const bool turns = found[MOST_TURN] > 1e-4;
    if (!turns && (slides || type->fixes == WH_FIXES_TANGENT)) return WHORL_OK;
    return WH_CASE_FAULT(c, "%s: %s zone %s, which the condition %s does not allow", key,
                         turns ? "turns" : "moves", wh_describe_zones(zone, 1).text, type->key.name);
  }
  if (slides) return WHORL_OK;
  if (-found[LEAST_LEAN_NEGATED] < 0.05)
    return WH_CASE_FAULT(
        c,
        "%s: moves the no_slip zone %s, but in other parts or at other times slides its nodes along it. Give the parts that move "
        "the type moving_wall; case.mesh.zones can name them",
        key, wh_describe_zones(zone, 1).text);
  *condition = (wh_condition){.type = &wh_moving_wall_condition, .priority = condition->priority};
  return WHORL_OK;
}

whorl_status wh_case_bind_motion(wh_case *c, const wh_mesh *mesh, wh_condition *of_zone) {
  double found[WH_MAX_ZONES + 1][FINDINGS] = {{0}};
  if (mesh->shift && mesh->frames > 0)
    return wh_fail(c->ctx, WHORL_ERR_UNSUPPORTED,
                   "%s: a mesh that moves does not go with periodic sides that differ by a rotation",
                   wh_case_mover(c));
  if (!c->flow.motion.everywhere || c->on_model) return WHORL_OK;
  survey_zones(c, mesh, of_zone, found);
  for (int32_t z = 0; z < mesh->zone_count; z++)
    WH_CHECK(judge_zone(c, mesh->zone + z, found[z], of_zone + z));
  return WHORL_OK;
}
