/* Sets the case up, with the code that a run uses, on a few small models of its mesh, and counts what that
 * allocates. Memory is linear in the elements and the boundary faces, so three models tell it for any size.
 *
 * A model is a box with the mesh's bounds and zones, and this rank's shares of element classes. A mesh no
 * larger than the models serves as its own. Solids that conduct lie beyond one side, in two sizes. */
#include "sim/footprint.h"

#include "io/mesh_file.h"
#include "mesh/geometry.h"
#include "sim/components/particles.h"
#include "sim/output/outputs.h"
#include "sim/start.h"
#include "solve/direct/extruded.h"
#include "solve/separable/grid.h"
#include "solve/separable/kernels.h"
#include "solve/solver.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Of a plane's solvers: for each node, and for each element's share of the sums between fronts. */
enum { LOW_ORDER_BYTES_IN_A_PLANE = 270, INDEX_BYTES_AN_ORDER = 1050 };

typedef struct {
  const wh_case *c;
  const whorl_check_options *options;
  const wh_mesh *mesh;
  const wh_survey *survey;
  const uint8_t *outflows; /* [element], a bit for each face */
  bool is_grid;            /* so that the box solver applies */
  wh_stand_in stand_in;
  bool on_side[6][WH_MAX_ZONES + 1]; /* whether the zone has a face that looks that way */
  bool bounded[3];                   /* whether any has, along this axis */
  int solids;                        /* elements of solids in a model, for each of its fluid */
} original;

typedef struct {
  double elements, faces, bytes;
  wh_method_kind method;
} sample;

static sample count_parts(const wh_mesh *mesh) {
  sample s = {.elements = mesh->count};
  for (int32_t f = 0; f < 6 * mesh->count; f++) s.faces += mesh->element[f / 6].zone[f % 6] != WH_NO_ZONE;
  return s;
}

static int side_of(const wh_element *element, int face) {
  double centre[3], on_face[3];
  wh_part_centre(element, WH_INTERIOR, centre);
  wh_part_centre(element, wh_face_part(face), on_face);
  int axis = 0;
  for (int d = 1; d < 3; d++)
    if (fabs(on_face[d] - centre[d]) > fabs(on_face[axis] - centre[axis])) axis = d;
  return 2 * axis + (on_face[axis] > centre[axis]);
}

static void find_sides(original *o) {
  const wh_mesh *mesh = o->mesh;
  for (int32_t f = 0; f < 6 * mesh->count; f++) {
    const int32_t zone = mesh->element[f / 6].zone[f % 6];
    if (zone != WH_NO_ZONE) o->on_side[side_of(&mesh->element[f / 6], f % 6)][zone] = true;
  }
  MPI_Allreduce(MPI_IN_PLACE, o->on_side, sizeof o->on_side, MPI_BYTE, MPI_BOR, mesh->ctx->comm);
  for (int side = 0; side < 6; side++)
    o->bounded[side / 2] |= !!memchr(o->on_side[side], true, mesh->zone_count);
}

/* The faces of a side take its zones in turn. A side with none takes any. */
static whorl_status copy_zones(const original *o, wh_mesh *model) {
  model->zone_count = o->mesh->zone_count;
  model->dry_zones = o->mesh->dry_zones;
  model->zone = wh_pool_allocate(&model->pool, WH_POOL_HOST, model->zone_count + model->dry_zones,
                                 sizeof *model->zone, o->mesh->zone, "zones", __FILE__, __LINE__);
  WH_CHECK(model->pool.status);
  for (int32_t z = 0; z < model->zone_count; z++) model->zone[z].faces = 0;
  int32_t last[6] = {0};
  for (int32_t f = 0; f < 6 * model->count; f++) {
    int32_t *zone = &model->element[f / 6].zone[f % 6], *turn = &last[f % 6];
    if (*zone == WH_NO_ZONE) continue;
    for (int32_t tried = 0; tried < model->zone_count; tried++) {
      *turn = (*turn + 1) % model->zone_count;
      if (o->on_side[f % 6][*turn]) break;
    }
    model->zone[ *zone = *turn].faces++;
  }
  return WHORL_OK;
}

/* An element may be given a more general class than it needs. Sections are counted apart. */
static void copy_classes(const wh_mesh *mesh, wh_mesh *model) {
  int32_t in_class[3] = {0};
  for (int32_t e = 0; e < mesh->count; e++)
    in_class[mesh->element[e].section ? WH_AFFINE : mesh->element[e].shape]++;
  for (int32_t e = 0; e < model->count; e++) {
    wh_element *element = &model->element[e];
    const double place = (e + 0.5) / model->count * mesh->count;
    element->shape = place < in_class[WH_CURVED]                            ? WH_CURVED
                     : place < in_class[WH_CURVED] + in_class[WH_TRILINEAR] ? WH_TRILINEAR
                                                                            : WH_AFFINE;
  }
}

static whorl_status load_with_solids(const original *o, wh_case *c, wh_mesh_source source, wh_mesh **out) {
  const int d = o->bounded[0] ? 0 : o->bounded[1] ? 1 : 2;
  wh_naming solid = {"solid", wh_case_formula(c, wh_case_text(c, "%c > %.17g", 'x' + d, source.box.to[d]))};
  WH_CHECK(c->pool.status);
  source.box.to[d] += o->solids * (source.box.to[d] - source.box.from[d]);
  source.box.elements[d] *= 1 + o->solids;
  source.region_count = source.solid_count = 1;
  source.region = &solid;
  source.solid = &solid.name;
  WH_CHECK(wh_mesh_load(c->ctx, &source, out));
  (*out)->region[1].conducts = true;
  return wh_mesh_load_whole(&source, *out);
}

static whorl_status copy_shape(const wh_mesh *mesh, wh_mesh *model) {
  if (model->whole) WH_CHECK(copy_shape(mesh->whole, model->whole));
  if (model->parted) WH_CHECK(copy_shape(mesh->parted, model->parted));
  model->dimension = mesh->dimension;
  copy_classes(mesh, model);
  return wh_is_axisymmetric(mesh) ? wh_mesh_revolve(model) : WHORL_OK;
}

static whorl_status make_model(const original *o, wh_case *c, const int32_t *elements, wh_mesh **out) {
  wh_mesh_source source = {.box.lacks_z = o->mesh->is_plane, .moves = o->mesh->shift};
  for (int d = 0; d < 3; d++) {
    source.box.from[d] = o->survey->bounds[d][0];
    source.box.to[d] = o->survey->bounds[d][1];
    source.box.elements[d] = elements[d];
    source.box.periodic[d] = !o->bounded[d];
  }
  WH_CHECK(o->solids > 0 ? load_with_solids(o, c, source, out) : wh_mesh_load(c->ctx, &source, out));
  WH_CHECK(copy_shape(o->mesh, *out));
  return copy_zones(o, *out);
}

/* A model is smaller than its original, but must take the same solvers. */
static void forbid_direct_solves(const original *o, wh_case *c) {
  c->flow.pressure_solver.iterative |= !o->is_grid;
  if (o->is_grid && wh_patience_before_box(o->mesh, c->flow.order + 1) == 0) return;
  c->flow.velocity.solver.iterative = true;
  for (int32_t n = 0; n < c->flow.scalar_count; n++) c->scalar[n].solver.iterative = true;
}

static int leave_zero(void *data, const whorl_request *request,
                      double *values) { /* NOLINT: its type is given */
  (void)data, (void)request, (void)values;
  return 0;
}

/* A program's own callbacks are not asked about a model. */
static wh_callbacks stand_ins(wh_callbacks given) {
  return (wh_callbacks){given.start ? leave_zero : NULL, given.boundary ? leave_zero : NULL,
                        given.source ? leave_zero : NULL, NULL, false};
}

/* On a model with so many elements along each axis, or on the mesh itself if that is NULL. */
static whorl_status set_up(const original *o, whorl_context *ctx, const int32_t *elements, sample *s) {
  wh_case *c = NULL;
  wh_mesh *mesh = NULL;
  wh_flow *flow = NULL;
  wh_outputs outputs = {0};
  wh_folder folder = {.path = ""};
  size_t peak;
  whorl_status st;
  WH_TRY(wh_case_read(ctx, o->c->path, o->options->settings, o->options->setting_count, &c));
  WH_TRY(elements ? make_model(o, c, elements, &mesh) : wh_case_load_mesh(c, &mesh));
  if (o->mesh->is_plane) wh_mesh_flatten(mesh);
  if (elements) forbid_direct_solves(o, c);
  c->flow.stand_in = o->stand_in;
  if (o->stand_in == WH_JACOBI_STANDS_IN &&
      (o->mesh->is_plane ? !o->c->flow.pressure_solver.iterative : wh_is_direct(WH_BY_EXTRUSION, o->mesh)))
    c->flow.pressure_solver.projection_size = 0;
  c->flow.callbacks = stand_ins(o->c->flow.callbacks);
  c->on_model = c->flow.motion.is_model = elements != NULL;
  for (int32_t n = 0; elements && n < c->flow.scalar_count; n++)
    c->scalar[n].initial[0] = NULL; /* it need not be finite outside the real mesh */
  WH_TRY(wh_case_bind_zones(c, mesh));
  folder.c = c;
  WH_TRY(elements ? wh_case_agree(c, wh_flow_create(mesh, &c->flow, &flow))
                  : wh_start_flow(c, mesh, &folder, &flow));
  WH_TRY(wh_outputs_create(c, &folder, mesh, flow, &outputs));
  for (wh_flow_field field = 0; field < wh_flow_field_count(flow) && c->component_count > 0; field++) {
    const double *values; /* some get their room when they are first written */
    WH_TRY(wh_flow_values(flow, field, &values));
  }
  WH_TRY(whorl_memory_used(ctx, WHORL_MEMORY_DEVICE, NULL, &peak));
  *s = count_parts(mesh);
  s->method = wh_flow_pressure_method(flow);
  s->bytes = (double)peak + (wh_flow_multiplies_matrices(flow) ? WH_CUBLAS_WORKSPACE : 0);
done:
  wh_outputs_close(&outputs);
  wh_flow_destroy(flow);
  wh_case_destroy(c);
  wh_mesh_destroy(mesh);
  return st;
}

/* Each sample has a context of its own, which logs nothing and counts from zero. */
static whorl_status take_sample(const original *o, const int32_t *elements, sample *s) {
  const whorl_context_options options = {.size = sizeof options, .backend = WHORL_BACKEND_CPU};
  whorl_context *ctx;
  whorl_status st = whorl_context_create(MPI_COMM_SELF, &options, &ctx);
  if (st != WHORL_OK) return wh_fail(o->c->ctx, st, "cannot make a context in which to count memory");
  st = set_up(o, ctx, elements, s);
  if (st != WHORL_OK) wh_set_error(o->c->ctx, "%s", whorl_last_error(ctx));
  whorl_context_destroy(ctx);
  return st;
}

static int compare_faces(const void *left, const void *right) { return memcmp(left, right, sizeof(int64_t)); }

/* Local. Those that this rank shares with another: they are in no zone, and occur once here. */
static whorl_status count_halo_faces(const wh_mesh *mesh, double *count) {
  wh_pool pool = {.ctx = mesh->ctx};
  int64_t *face = wh_pool_host(&pool, mesh->count, 6 * sizeof *face, "faces");
  WH_CHECK(pool.status);
  size_t listed = 0;
  for (int32_t f = 0; f < 6 * mesh->count; f++)
    if (mesh->element[f / 6].zone[f % 6] == WH_NO_ZONE)
      face[listed++] = mesh->element[f / 6].entity[wh_face_part(f % 6)];
  qsort(face, listed, sizeof *face, compare_faces);
  *count = (double)listed;
  for (size_t i = 1; i < listed; i++) *count -= 2 * (face[i] == face[i - 1]);
  wh_pool_free(&pool);
  return WHORL_OK;
}

/* The models are a cube, a cube half as wide, and a slab with the first one's elements but more faces. */
static whorl_status extrapolate(const original *o, int32_t width, double *bytes) {
  const int dimension = o->mesh->dimension, thin = o->bounded[0] ? 0 : o->bounded[1] ? 1 : 2;
  int32_t elements[3][3] = {{1, 1, 1}, {1, 1, 1}, {1, 1, 1}};
  for (int d = 0; d < dimension; d++) {
    elements[0][d] = width;
    elements[1][d] = width / 2;
    elements[2][d] = d == thin ? width / 4 : width * 4 / (dimension - 1);
  }
  sample cube, small, slab;
  WH_CHECK(take_sample(o, elements[0], &cube));
  WH_CHECK(take_sample(o, elements[1], &small));
  double per_face = 0;
  if (o->bounded[thin]) {
    WH_CHECK(take_sample(o, elements[2], &slab));
    per_face = (slab.bytes - cube.bytes) / (slab.faces - cube.faces);
  }
  const double per_element =
      (cube.bytes - small.bytes - per_face * (cube.faces - small.faces)) / (cube.elements - small.elements);
  sample own = count_parts(o->mesh);
  double halo = 0; /* at order N, such a face adds N^2 / 2 nodes to the N^3 of an element */
  if (o->c->ctx->ranks > 1) WH_CHECK(count_halo_faces(o->mesh, &halo));
  own.elements += halo / (2 * o->c->flow.order);
  *bytes = cube.bytes + per_element * (own.elements - cube.elements) + per_face * (own.faces - cube.faces);
  return WHORL_OK;
}

static int32_t model_width(const original *o) {
  const bool low_order = o->c->flow.order < 5; /* then models are cheap, and must outweigh the fixed costs */
  return o->mesh->dimension == 3 ? (low_order ? 12 : 8) : (low_order ? 40 : 24);
}

static bool is_small(const original *o) {
  return o->c->ctx->ranks == 1 && o->mesh->count <= 2 * pow(model_width(o), o->mesh->dimension);
}

/* Those of the full space, and on the dealiasing grid. */
static double section_bytes(const original *o) {
  const double nq = o->c->flow.order + 1, m = fmax(nq, o->c->flow.dealias_points);
  const double bytes = sizeof(float) + (o->c->flow.is_single ? 0 : sizeof(double));
  return (o->mesh->sections + (o->mesh->whole ? o->mesh->whole->sections : 0)) * bytes *
         ((WH_FACTORS + WH_METRICS) * nq * nq + WH_COFACTORS * m * m);
}

/* A model has no rotated seam. The space that is cut open at one has its own masses, maps and parts, and
 * copies of the fields. */
static double cut_bytes(const original *o) {
  const double nodes = pow(o->c->flow.order, 3 - o->mesh->is_plane), mass = o->c->flow.is_single ? 8 : 16;
  const double copies = o->c->flow.is_single || o->c->component_count == 0 ? 0 : 3 + o->c->flow.scalar_count;
  return o->mesh->frames ? o->mesh->count * (nodes * (mass + 5 + 8 * copies) + sizeof(wh_part) * 4 * 27.0)
                         : 0;
}

static whorl_status count_bytes(original *o, sample *s) {
  if (is_small(o)) return take_sample(o, NULL, s);
  find_sides(o);
  o->solids = o->mesh->whole != NULL;
  WH_CHECK(wh_agree(o->c->ctx, extrapolate(o, model_width(o), &s->bytes)));
  if (o->solids++ > 0) {
    const double solids = (double)o->mesh->whole->entities[3] / (double)o->mesh->entities[3] - 1;
    double with_more = 0;
    WH_CHECK(wh_agree(o->c->ctx, extrapolate(o, model_width(o), &with_more)));
    s->bytes += (solids - 1) * (with_more - s->bytes);
  }
  s->bytes += section_bytes(o) + cut_bytes(o) + wh_particles_bytes(o->c);
  MPI_Allreduce(MPI_IN_PLACE, &s->bytes, 1, MPI_DOUBLE, MPI_MAX, o->c->ctx->comm);
  return WHORL_OK;
}

whorl_status wh_find_least_footprint(const wh_case *c, const whorl_check_options *options,
                                     const wh_mesh *mesh, const wh_survey *survey, double *bytes) {
  original o = {.c = c,
                .options = options,
                .mesh = mesh,
                .survey = survey,
                .stand_in = mesh->is_plane ? WH_JACOBI_STANDS_IN : WH_MULTIGRID_STANDS_IN};
  sample s = {0};
  o.is_grid = !mesh->is_plane && !mesh->shift && wh_suits_box_solver(mesh, c->flow.order + 1);
  WH_CHECK(count_bytes(&o, &s));
  *bytes = s.bytes;
  return WHORL_OK;
}

/* Finds whether the box solver can take the pressure, and else what the extruded solver would need. */
static whorl_status plan_direct_solver(const original *o, wh_footprint *out) {
  const wh_mesh *mesh = o->mesh;
  const uint8_t *outflows = o->outflows;
  bool is_box = o->is_grid, fixed[2];
  for (int axis = 0; axis < 3; axis++) is_box = is_box && wh_find_fixed_ends(mesh, axis, outflows, fixed);
  whorl_status st = is_box ? WHORL_OK
                           : wh_extruded_bytes(mesh, o->c->flow.order + 1,
                                               o->c->flow.is_single ? WHORL_FLOAT32 : WHORL_FLOAT64, outflows,
                                               &out->factor_bytes);
  MPI_Allreduce(MPI_IN_PLACE, &out->factor_bytes, 1, MPI_DOUBLE, MPI_MAX, mesh->ctx->comm);
  if (st == WHORL_OK && mesh->product.is_extruded) out->method = is_box ? WH_BY_BOX : WH_BY_EXTRUSION;
  snprintf(out->obstacle, sizeof out->obstacle, "%s",
           st == WHORL_OK ? mesh->product.obstacle : whorl_last_error(mesh->ctx));
  return st == WHORL_ERR_UNSUPPORTED ? WHORL_OK : st;
}

/* Each element keeps its interior, and each halving of the mesh adds as much again to the separators, until
 * they reach across it. */
static double plane_factor_bytes(const original *o) {
  const double order = o->c->flow.order, inner = (order - 1) * (order - 1),
               all = (double)o->mesh->entities[3];
  double faces = 0, most = o->mesh->count;
  for (int32_t z = 0; z < o->mesh->zone_count; z++) faces += (double)o->mesh->zone[z].faces;
  MPI_Allreduce(MPI_IN_PLACE, &most, 1, MPI_DOUBLE, MPI_MAX, o->c->ctx->comm);
  const double width = fmin(sqrt(all), 4 * all / fmax(faces, 1));
  const double entries = inner * (inner + 4 * order) + order * order * fmax(7, 7.5 * log2(width) - 7);
  return most * (sizeof(float) * entries + INDEX_BYTES_AN_ORDER * order);
}

/* A small one is set up as it is. */
static whorl_status find_for_plane(original *o, wh_footprint *out) {
  const bool iterates = o->c->flow.pressure_solver.iterative;
  const double order = o->c->flow.order;
  sample s = {.method = iterates ? WH_BY_LOW_ORDER : WH_BY_VOLUME};
  if (!is_small(o)) o->stand_in = WH_JACOBI_STANDS_IN;
  WH_CHECK(count_bytes(o, &s));
  *out = (wh_footprint){s.bytes, s.method, .is_certain = true};
  if (is_small(o)) return WHORL_OK;
  if (!iterates) out->factor_bytes = plane_factor_bytes(o);
  out->bytes +=
      iterates ? LOW_ORDER_BYTES_IN_A_PLANE * order * order * (double)o->mesh->entities[3] / o->c->ctx->ranks
               : out->factor_bytes;
  return WHORL_OK;
}

static whorl_status find_for_volume(original *o, wh_footprint *out) {
  sample s = {0};
  o->is_grid = !o->mesh->shift && wh_suits_box_solver(o->mesh, o->c->flow.order + 1);
  *out = (wh_footprint){.method = WH_BY_MULTIGRID,
                        .obstacle = "case.fluid.pressure_solver.type is \"iterative\""};
  if (!o->c->flow.pressure_solver.iterative) WH_CHECK(plan_direct_solver(o, out));
  if (!is_small(o))
    o->stand_in = out->method == WH_BY_EXTRUSION ? WH_JACOBI_STANDS_IN : WH_MULTIGRID_STANDS_IN;
  WH_CHECK(count_bytes(o, &s));
  out->bytes = s.bytes + (o->stand_in == WH_JACOBI_STANDS_IN ? out->factor_bytes + WH_CUBLAS_WORKSPACE : 0);
  out->is_certain = is_small(o) || out->method != WH_BY_MULTIGRID;
  if (is_small(o)) out->method = s.method;
  return WHORL_OK;
}

whorl_status wh_find_footprint(const wh_case *c, const whorl_check_options *options, const wh_mesh *mesh,
                               const wh_survey *survey, wh_footprint *out) {
  wh_pool pool = {.ctx = mesh->ctx};
  uint8_t *outflows = wh_pool_host(&pool, mesh->count, sizeof *outflows, "fixed faces");
  original o = {.c = c, .options = options, .mesh = mesh, .survey = survey, .outflows = outflows};
  whorl_status st;
  WH_TRY(wh_agree(pool.ctx, pool.status));
  for (int32_t f = 0; f < 6 * mesh->count; f++) {
    const int32_t zone = mesh->element[f / 6].zone[f % 6];
    if (zone != WH_NO_ZONE) outflows[f / 6] |= c->flow.velocity.boundary[zone].type->fixes_pressure << f % 6;
  }
  if (!is_small(&o) && !c->flow.velocity.frozen) /* a model has one piece */
    WH_TRY(wh_case_agree(c, wh_require_determined(mesh, outflows, "pressure")));
  st = mesh->is_plane ? find_for_plane(&o, out) : find_for_volume(&o, out);
done:
  wh_pool_free(&pool);
  return st;
}
