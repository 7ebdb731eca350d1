#include "flow/boundary.h"

#include "equation/follow.h"
#include "equation/inputs.h"
#include "mesh/frames.h"
#include "mesh/parts.h"
#include "sem/assemble.h"
#include "sem/directions.h"
#include "sem/positions.h"

/* What the faces round each listed node add up to, on all ranks: [quantity][node]. */
enum {
  DIRICHLET_AREA = 0,
  SYMMETRY_AREA = 3,
  DONG_NORMAL = 6,    /* area times the normal over the width, */
  DONG_AREA = 9,      /* and area */
  SYMMETRY_AXES = 10, /* sum of n n^T */
  OUTFLOW_AXES = 19,  /* sum of 1 - n n^T */
  POSITION = 28,      /* as the rank that owns the node sees it */
  QUANTITIES = 31
};

typedef struct {
  const wh_space *space;
  const wh_condition *of_zone;
  wh_system *system;
  /* A force or a bend may push across a wall of symmetry, and the pressure must then balance that. */
  bool is_pushed;
  double bend; /* the largest angle between the normals of a slip wall's face, or that a node takes for one */
  double *sum;
  double *rank_of_zone, *rank_of_node; /* of the condition that fixes the velocity, from 1; 0 if none does */
  double *outflow, *u;
  int32_t *velocity_rule, *pressure_rule, projector_count, slots;
  wh_boundary_node *nodes;
  double *projectors, *values, *positions;
} survey;

static double *sum_at(const survey *s, int quantity, int32_t node) {
  return s->sum + (size_t)quantity * s->space->listed + node;
}

/* With no wave round the axis only the axial velocity is free on it. With one wave, a flow may cross it: the
 * other two components are then opposite. */
static void add_axis(const survey *s, int32_t node) {
  static const double fixed[3][9] = {
      {0, 0, 0, 0, 1, 0, 0, 0, 1}, {1, 0, 0, 0, 0.5, 0.5, 0, 0.5, 0.5}, {1, 0, 0, 0, 1, 0, 0, 0, 1}};
  const int waves = (int)fmin(s->space->mesh->wavenumber, 2);
  for (int n = 0; n < 9; n++) *sum_at(s, SYMMETRY_AXES + n, node) += fixed[waves][n];
}

static void add_point(const survey *s, const wh_condition *condition, int32_t node, const double *area) {
  const wh_condition_type *type = condition->type;
  if (type->is_axis) add_axis(s, node);
  const double size = sqrt(wh_dot(area, area));
  const bool dong = condition->backflow_width > 0;
  if (dong) *sum_at(s, DONG_AREA, node) += size;
  for (int x = 0; x < 3; x++) {
    if (type->has_values) *sum_at(s, DIRICHLET_AREA + x, node) += area[x];
    if (type->is_mirror) *sum_at(s, SYMMETRY_AREA + x, node) += area[x];
    if (dong) *sum_at(s, DONG_NORMAL + x, node) += area[x] / condition->backflow_width;
    for (int y = 0; y < 3; y++) {
      const double outer = area[x] / size * (area[y] / size);
      if (type->fixes == WH_FIXES_NORMAL) *sum_at(s, SYMMETRY_AXES + 3 * x + y, node) += outer;
      if (type->fixes == WH_FIXES_TANGENT) *sum_at(s, OUTFLOW_AXES + 3 * x + y, node) += (x == y) - outer;
    }
  }
}

static double sine_between(const double a[3], const double b[3]) {
  double cross[3];
  wh_cross(a, b, cross);
  return sqrt(wh_dot(cross, cross) / wh_dot(a, a) / wh_dot(b, b));
}

static void add_element(survey *s, int32_t e) {
  const wh_space *space = s->space;
  const int nq = space->reference.nq, nodes = nq * nq * nq;
  const int32_t owned = space->numbering.nodes.owned - space->numbering.nodes.list_start;
  wh_metrics metrics[WH_MAX_NODES];
  bool has_metrics = false;
  for (int face = 0; face < 6; face++) {
    const int32_t zone = space->mesh->element[e].zone[face];
    if (zone == WH_NO_ZONE) continue;
    if (!has_metrics) wh_element_metrics(space->mesh, e, &space->reference, metrics);
    has_metrics = true;
    double first[3], area[3];
    wh_face_area(&space->reference, metrics, face, 0, first);
    if (wh_is_axisymmetric(space->mesh)) first[0] = 1, first[1] = 0; /* any other wall bends round the axis */
    for (int p = 0; p < nq * nq; p++) {
      wh_face_area(&space->reference, metrics, face, p, area);
      if (s->of_zone[zone].type->fixes == WH_FIXES_NORMAL) s->bend = fmax(s->bend, sine_between(first, area));
      wh_bring_face_home(space, e, face, p, area);
      add_point(s, s->of_zone + zone, wh_listed_at(space, e, face, p), area);
    }
  }
  /* An element can hold a rank's only copy of a boundary node at an edge or a corner. */
  if (!has_metrics && !space->mesh->element[e].on_halo) return;
  double xyz[3 * WH_MAX_NODES];
  wh_mesh_nodes(space->mesh, e, nq, xyz);
  for (int n = 0; n < nodes; n++) {
    const int32_t node = wh_node_of(&space->numbering, e, n) - space->numbering.nodes.list_start;
    for (int x = 0; node >= 0 && node < owned && x < 3; x++)
      *sum_at(s, POSITION + x, node) = xyz[x * nodes + n];
  }
}

/* On the axis of a rotated seam only the axial velocity is free. */
static void add_seam_axis(const survey *s, int32_t e) {
  const wh_space *space = s->space;
  const int nq = space->reference.nq;
  for (int n = 0; n < nq * nq * wh_layers(space->mesh, nq); n++) {
    const wh_seam_frame *frame = wh_frame_at(space->mesh, e, nq, n);
    if (!frame || !frame->fold) continue;
    const int32_t node = wh_node_of(&space->numbering, e, n) - space->numbering.nodes.list_start;
    for (int m = 0; m < 9; m++)
      *sum_at(s, SYMMETRY_AXES + m, node) += (m % 4 == 0) - frame->matrix[m / 3][m % 3];
  }
}

static whorl_status place_at_homes(wh_pool *pool, const survey *s) {
  double *position;
  WH_CHECK(wh_node_positions(s->space, pool, s->space->numbering.nodes.list_start, &position));
  for (size_t n = 0; n < 3 * (size_t)s->space->listed; n++) sum_at(s, POSITION, 0)[n] = position[n];
  return WHORL_OK;
}

static whorl_status take_survey(wh_pool *pool, const double *is_outflow, const wh_real *u, survey *s) {
  const wh_space *space = s->space;
  const size_t listed = space->listed;
  s->sum = wh_pool_host(pool, QUANTITIES * listed, sizeof(double), "boundary sums");
  s->rank_of_zone = wh_pool_host(pool, space->mesh->zone_count, sizeof(double), "ranks of zones");
  s->rank_of_node = wh_pool_host(pool, listed, sizeof(double), "ranks of boundary nodes");
  s->outflow = wh_pool_host(pool, listed, sizeof(double), "outflow nodes");
  s->u = wh_pool_host(pool, 3 * listed, sizeof(double), "initial boundary values");
  s->velocity_rule = wh_pool_host(pool, listed, sizeof(int32_t), "velocity constraint");
  s->pressure_rule = wh_pool_host(pool, listed, sizeof(int32_t), "pressure constraint");
  s->nodes = wh_pool_host(pool, listed, sizeof *s->nodes, "boundary nodes");
  s->projectors = wh_pool_host(pool, 9 * listed, sizeof(double), "boundary projectors");
  s->values = wh_pool_host(pool, 3 * listed, sizeof(double), "boundary values");
  s->positions = wh_pool_host(pool, 3 * listed, sizeof(double), "boundary positions");
  whorl_status st = pool->status;
  for (int c = 0; st == WHORL_OK && c < 3; c++)
    st = wh_download(space, wh_from(space, u, c * space->stride + space->numbering.nodes.list_start), listed,
                     s->u + c * listed);
  WH_CHECK(wh_agree(pool->ctx, st));
  for (int32_t zone = 0; zone < space->mesh->zone_count; zone++)
    s->rank_of_zone[zone] = wh_dirichlet_rank(s->of_zone, space->mesh->zone_count, zone);
  for (int32_t e = 0; e < space->mesh->count; e++) add_element(s, e);
  for (int32_t e = 0; e < space->mesh->count && wh_has_frames(space->mesh); e++) add_seam_axis(s, e);
  for (int quantity = 0; quantity < QUANTITIES; quantity++)
    WH_CHECK(wh_combine_listed(space, WHORL_OP_ADD, sum_at(s, quantity, 0)));
  if (wh_has_frames(space->mesh)) WH_CHECK(place_at_homes(pool, s));
  WH_CHECK(wh_largest_on_zones(space, s->rank_of_zone, s->rank_of_node));
  return wh_largest_on_zones(space, is_outflow, s->outflow);
}

/* Normals within about 25 degrees of each other count as one. */
static int free_directions(const double axes[9], double projector[9]) {
  return wh_free_directions(axes, 0.05, projector);
}

/* The normals that count as one lean a little into the free directions. */
static void find_bend(survey *s) {
  for (int32_t node = 0; node < s->space->listed; node++) {
    double axes[9], projector[9], leaning = 0;
    for (int n = 0; n < 9; n++) axes[n] = *sum_at(s, SYMMETRY_AXES + n, node);
    const double trace = axes[0] + axes[4] + axes[8];
    if (trace == 0) continue;
    free_directions(axes, projector);
    for (int n = 0; n < 9; n++) leaning += axes[n] * projector[n];
    s->bend = fmax(s->bend, 2 * sqrt(fabs(leaning) / trace));
  }
  MPI_Allreduce(MPI_IN_PLACE, &s->bend, 1, MPI_DOUBLE, MPI_MAX, s->space->pool.ctx->comm);
}

/* The force of a flow rate pushes only if it has a part across a wall. */
static bool is_pushed(const survey *s, bool has_sources, int axis) {
  int pushed = has_sources || s->bend > 1e-5 || s->space->mesh->shift;
  for (int32_t node = 0; node < s->space->listed && axis >= 0; node++)
    pushed |= *sum_at(s, SYMMETRY_AXES + 4 * axis, node) > 1e-10;
  MPI_Allreduce(MPI_IN_PLACE, &pushed, 1, MPI_INT, MPI_LOR, s->space->pool.ctx->comm);
  return pushed;
}

static void constrain_directions(survey *s, int32_t node) {
  double symmetry[9], all[9], allowed[9], *projector = s->projectors + 9 * (size_t)s->projector_count;
  for (int n = 0; n < 9; n++) {
    symmetry[n] = *sum_at(s, SYMMETRY_AXES + n, node);
    all[n] = symmetry[n] + *sum_at(s, OUTFLOW_AXES + n, node);
  }
  const double trace = all[0] + all[4] + all[8];
  if (trace == 0) return;
  s->velocity_rule[node] =
      free_directions(all, projector) ? WH_FIRST_PROJECTOR + s->projector_count++ : WH_FIXED;
  if (trace == symmetry[0] + symmetry[4] + symmetry[8]) return;
  free_directions(symmetry, allowed);
  const size_t listed = s->space->listed;
  s->nodes[node].slot = s->slots++;
  for (int n = 0; n < 9; n++) /* what symmetry allows, but the outflow does not leave free */
    s->values[n / 3 * listed + s->nodes[node].slot] +=
        (allowed[n] - projector[n]) * s->u[n % 3 * listed + node];
}

static void describe_node(survey *s, int32_t node) {
  wh_boundary_node *to = s->nodes + node;
  const double dong_area = *sum_at(s, DONG_AREA, node);
  for (int x = 0; x < 3; x++) {
    to->dirichlet_area[x] = *sum_at(s, DIRICHLET_AREA + x, node);
    to->symmetry_area[x] = s->is_pushed ? 0 : *sum_at(s, SYMMETRY_AREA + x, node);
    to->dong[x] = dong_area > 0 ? *sum_at(s, DONG_NORMAL + x, node) / dong_area : 0;
  }
  to->slot = -1;
  s->pressure_rule[node] = s->outflow[node] != 0 ? WH_FIXED : WH_FREE;
  if (s->rank_of_node[node] > 0)
    s->velocity_rule[node] = WH_FIXED;
  else
    constrain_directions(s, node);
}

static wh_dirichlet_zone describe_dirichlet(wh_pool *pool, survey *s, int32_t zone) {
  const int32_t listed = s->space->listed;
  const wh_condition_type *type = s->of_zone[zone].type;
  wh_user *user = &s->system->user;
  wh_dirichlet_zone given = {.first = s->slots, .is_inlet = type->supplier || type->follows_mesh};
  for (int32_t node = 0; node < listed; node++) {
    if (s->rank_of_node[node] != s->rank_of_zone[zone]) continue;
    for (int x = 0; x < 3; x++) s->positions[(size_t)x * listed + s->slots] = *sum_at(s, POSITION + x, node);
    s->nodes[node].slot = s->slots++;
    s->nodes[node].carried = type->follows_mesh ? WH_CARRIED : WH_NOT_CARRIED;
  }
  given.count = s->slots - given.first;
  static const char *const names[] = {"u", "v", "w"};
  for (int c = 0; c < 3; c++) {
    given.given[c] = wh_make_given(pool, s->of_zone[zone].value[c], user, user->callbacks.boundary, names[c],
                                   &s->space->mesh->zone[zone]);
    wh_follow_formula(s->system, &given.given[c]);
  }
  return given;
}

static void describe_rims(survey *s) {
  for (wh_boundary_node *node = s->nodes; node < s->nodes + s->space->listed; node++)
    if (node->slot < 0 && wh_dot(node->dirichlet_area, node->dirichlet_area) > 0) {
      node->slot = s->slots++;
      node->carried = WH_CARRIED_ACROSS;
    }
}

static bool is_steady(const survey *s, const wh_boundaries *b) {
  int steady = !s->space->mesh->shift;
  for (int32_t i = 0; i < 3 * b->dirichlet_count; i++)
    steady &= !b->dirichlet[i / 3].given[i % 3].varies && !b->dirichlet[i / 3].is_inlet;
  for (int32_t i = 0; i < 3 * s->space->listed; i++) steady &= s->nodes[i / 3].symmetry_area[i % 3] == 0;
  MPI_Allreduce(MPI_IN_PLACE, &steady, 1, MPI_INT, MPI_LAND, s->space->pool.ctx->comm);
  return steady;
}

static whorl_status upload(wh_pool *pool, survey *s, wh_boundaries *b) {
  const wh_space *space = s->space;
  const size_t listed = space->listed;
  for (int32_t node = 0; node < space->listed; node++) describe_node(s, node);
  for (int32_t zone = 0; zone < space->mesh->zone_count; zone++)
    if (s->of_zone[zone].type->has_values)
      b->dirichlet[b->dirichlet_count++] = describe_dirichlet(pool, s, zone);
  if (space->mesh->shift) describe_rims(s);
  b->values = wh_pool_upload(pool, s->values, 3 * listed, sizeof(double), "boundary values");
  b->positions = wh_pool_upload(pool, s->positions, 3 * listed, sizeof(double), "boundary positions");
  wh_impose_args *a = &b->args;
  *a = (wh_impose_args){.on = space->on_nodes, .values = b->values, .slots = listed};
  a->on.first = a->on.nodes.list_start;
  a->velocity.rule = wh_pool_upload(pool, s->velocity_rule, listed, sizeof(int32_t), "velocity constraint");
  a->velocity.projector =
      wh_pool_upload(pool, s->projectors, s->projector_count, 9 * sizeof(double), "boundary projectors");
  if (b->has_outflow)
    a->pressure.rule = wh_pool_upload(pool, s->pressure_rule, listed, sizeof(int32_t), "pressure constraint");
  a->nodes = wh_pool_upload(pool, s->nodes, listed, sizeof *s->nodes, "boundary nodes");
  a->flux = wh_pool_device(pool, listed, sizeof(double), "surface terms");
  return pool->status;
}

static whorl_status locate_zones(wh_pool *pool, const survey *s, wh_system *system, wh_boundaries *b) {
  int32_t *node = wh_pool_host(pool, s->slots, sizeof *node, "nodes of a zone");
  WH_CHECK(wh_agree(pool->ctx, pool->status));
  for (int32_t n = 0; n < s->space->listed; n++)
    if (s->nodes[n].slot >= 0) node[s->nodes[n].slot] = n;
  wh_dirichlet_zone *to = b->dirichlet;
  for (int32_t zone = 0; zone < s->space->mesh->zone_count; zone++) {
    if (!s->of_zone[zone].type->has_values) continue;
    to->points =
        (wh_points){.position = b->positions + to->first, .count = to->count, .stride = b->args.slots};
    for (int c = 0; c < 3; c++) WH_CHECK(wh_prepare_inputs(system, s->of_zone[zone].value[c]));
    if (to->given[0].follows_flow || to->given[1].follows_flow || to->given[2].follows_flow)
      WH_CHECK(wh_attach_points(system, zone, node + to->first, &to->points));
    to++;
  }
  return WHORL_OK;
}

static double least_spacing(const wh_space *space) {
  double square = INFINITY; /* of the shortest edge */
  for (const wh_element *e = space->mesh->element; e < space->mesh->element + space->mesh->count; e++)
    for (int n = 0; n < 6 * 8 * 3; n++) {
      const int face = n / 24, from = n / 3 % 8, to = from ^ 1 << n % 3;
      if (e->zone[face] == WH_NO_ZONE || (space->mesh->is_plane && n % 3 == 2)) continue;
      double edge[3];
      for (int x = 0; x < 3; x++) edge[x] = e->corner[to][x] - e->corner[from][x];
      square = fmin(square, wh_dot(edge, edge));
    }
  MPI_Allreduce(MPI_IN_PLACE, &square, 1, MPI_DOUBLE, MPI_MIN, space->pool.ctx->comm);
  return sqrt(square) * (space->reference.node[1] + 1) / 2;
}

whorl_status wh_boundaries_create(const wh_equation *velocity, int pushed_axis, wh_boundaries *boundaries) {
  wh_pool *pool = velocity->system->pool;
  const wh_space *space = velocity->system->space;
  const wh_condition *of_zone = velocity->settings.boundary;
  const int32_t zones = space->mesh->zone_count;
  *boundaries = (wh_boundaries){
      .space = space, .exists = zones > 0 || wh_has_frames(space->mesh), .spacing = least_spacing(space)};
  boundaries->is_outflow = wh_pool_host(pool, zones, sizeof(double), "outflow zones");
  boundaries->dirichlet = wh_pool_host(pool, zones, sizeof(wh_dirichlet_zone), "zones of given velocity");
  WH_CHECK(wh_agree(pool->ctx, pool->status));
  if (!boundaries->exists) return WHORL_OK;
  for (int32_t zone = 0; zone < zones; zone++)
    if (of_zone[zone].type->fixes_pressure || (of_zone[zone].type->is_axis && space->mesh->wavenumber > 0)) {
      boundaries->is_outflow[zone] = 1;
      boundaries->has_outflow = true;
    }
  wh_pool temporary = {.ctx = pool->ctx};
  survey s = {.space = space, .of_zone = of_zone, .system = velocity->system};
  whorl_status st = take_survey(&temporary, boundaries->is_outflow, wh_newest(velocity->u), &s);
  if (st == WHORL_OK) {
    find_bend(&s);
    s.is_pushed = is_pushed(&s, velocity->settings.source_count > 0 || velocity->settings.has_varying_density,
                            pushed_axis);
    boundaries->slips_on_curve = s.bend > 1e-3;
    st = wh_agree(pool->ctx, upload(pool, &s, boundaries));
  }
  if (st == WHORL_OK) st = locate_zones(&temporary, &s, velocity->system, boundaries);
  if (st == WHORL_OK) boundaries->is_steady = is_steady(&s, boundaries);
  wh_pool_free(&temporary);
  return st;
}

void wh_boundaries_evaluate(const wh_boundaries *b, double time, bool first) {
  for (const wh_dirichlet_zone *zone = b->dirichlet; zone < b->dirichlet + b->dirichlet_count; zone++)
    for (int c = 0; c < 3; c++)
      if (!zone->is_inlet && (first || zone->given[c].varies))
        wh_given_evaluate(b->space->pool.ctx, &zone->given[c], zone->points, time,
                          b->values + c * b->args.slots + zone->first);
}

whorl_status wh_boundaries_download(const wh_boundaries *b, wh_pool *pool, wh_boundary_node **nodes,
                                    double **values) {
  const size_t listed = b->space->listed;
  *nodes = wh_pool_host(pool, listed, sizeof **nodes, "boundary nodes");
  *values = wh_pool_host(pool, 3 * listed, sizeof **values, "boundary values");
  whorl_status st = pool->status;
  if (st == WHORL_OK) st = whorl_copy(pool->ctx, *nodes, b->args.nodes, listed * sizeof **nodes);
  if (st == WHORL_OK) st = whorl_copy(pool->ctx, *values, b->values, 3 * listed * sizeof **values);
  return wh_agree(pool->ctx, st);
}

whorl_status wh_boundaries_speed(const wh_boundaries *b, double *speed) {
  wh_pool pool = {.ctx = b->space->pool.ctx};
  const size_t listed = b->space->listed;
  wh_boundary_node *nodes;
  double *u;
  *speed = 0;
  if (!b->exists) return WHORL_OK;
  const whorl_status st = wh_boundaries_download(b, &pool, &nodes, &u);
  for (size_t n = 0; st == WHORL_OK && n < listed; n++)
    *speed = fmax(*speed, hypot(hypot(u[n], u[listed + n]), u[2 * listed + n]));
  MPI_Allreduce(MPI_IN_PLACE, speed, 1, MPI_DOUBLE, MPI_MAX, pool.ctx->comm);
  wh_pool_free(&pool);
  return st;
}

/* Copies what normal outflows keep of the initial velocity between its slots and a vector. Those slots come
 * before the ones of Dirichlet velocities. */
static void exchange_kept(const wh_boundaries *b, const wh_boundary_node *nodes, double *values,
                          double *vector, bool to_slots) {
  const wh_space *space = b->space;
  const int32_t slots = b->dirichlet_count > 0 ? b->dirichlet[0].first : space->listed;
  for (int32_t n = 0; n < space->listed; n++)
    for (int c = 0; c < 3 && nodes[n].slot >= 0 && nodes[n].slot < slots; c++) {
      double *slot = values + c * b->args.slots + nodes[n].slot;
      double *node = vector + c * space->stride + space->numbering.nodes.list_start + n;
      *(to_slots ? slot : node) = *(to_slots ? node : slot);
    }
}

void wh_boundaries_describe(void *boundaries, wh_archive *archive) {
  const wh_boundaries *b = boundaries;
  const wh_space *space = b->space;
  const size_t listed = space->listed;
  wh_pool pool = {.ctx = space->pool.ctx};
  const wh_space wide = wh_in_fp64(space, NULL);
  wh_boundary_node *nodes;
  double *values, *vector = wh_pool_host(&pool, 3 * space->stride, sizeof *vector, "kept velocity");
  whorl_status st;
  WH_TRY(wh_boundaries_download(b, &pool, &nodes, &values));
  exchange_kept(b, nodes, values, vector, false);
  if (wh_archive_vector(archive, "kept_velocity", &wide, 3, (wh_real *)vector) && wh_archive_loads(archive)) {
    exchange_kept(b, nodes, values, vector, true);
    st = wh_agree(pool.ctx, whorl_copy(pool.ctx, b->values, values, 3 * listed * sizeof *values));
  }
done:
  wh_archive_note(archive, st);
  wh_pool_free(&pool);
}
