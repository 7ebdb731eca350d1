/* 3D pictures: `surface` shows zones coloured by a field, and `isosurface` where a field has one value. */
#include "picture/scene.h"

#include "base/c_locale.h"
#include "sem/assemble.h"
#include "sim/components/pictures.h"
#include "sim/resolution/element.h"
#include <string.h>

typedef struct {
  wh_pictures pictures;
  wh_scene scene;
  wh_figure figure;
  wh_field *colour, *shape; /* the second only of an isosurface */
} painter;

static bool is_isosurface(const wh_component *self) {
  return strcmp(self->type->key.name, "isosurface") == 0;
}

/* Without a list, they are the walls: those with no slip, and those with a model. */
static whorl_status read_zones(wh_component *self) {
  const wh_mesh *mesh = self->mesh;
  json_object *list = wh_member(self->entry, "zone_indices");
  bool *zones = wh_pool_host(&self->c->pool, mesh->zone_count, sizeof *zones, "zones of a picture"),
       any = false;
  WH_CHECK(self->c->pool.status);
  ((painter *)self->state)->scene.zones = zones;
  for (int32_t z = 0; z < mesh->zone_count && !list; z++) {
    const wh_condition *condition = &self->c->flow.velocity.boundary[z];
    any |= zones[z] = wh_is_no_slip(condition) || condition->type->follows_mesh || condition->type->apply;
  }
  for (int n = 0; n < wh_length(list); n++) {
    bool *meant;
    WH_CHECK(wh_case_find_zones(self->c, mesh, wh_text_at(self->entry, "zone_indices", n), "zone_indices",
                                &meant));
    for (int32_t z = 0; z < mesh->zone_count; z++) any |= zones[z] |= meant[z];
  }
  if (any || is_isosurface(self)) return WHORL_OK;
  return WH_CASE_FAULT(self->c, "zone_indices: must name a zone to draw%s",
                       list ? "" : ", since the case has no wall");
}

static whorl_status read_direction(wh_component *self, const char *key, double direction[3]) {
  if (!wh_member(self->entry, key)) return WHORL_OK;
  wh_triple(self->entry, key, direction);
  const double largest = fmax(fabs(direction[0]), fmax(fabs(direction[1]), fabs(direction[2])));
  if (largest == 0) return WH_CASE_FAULT(self->c, "%s: must not be zero", key);
  for (int a = 0; a < 3; a++) direction[a] /= largest;
  return WHORL_OK;
}

/* Where there is buoyancy, up is against gravity. */
static void follow_gravity(const wh_case *c, double up[3]) {
  json_object *sources = wh_member(wh_member(c->checked.root, "fluid"), "source_terms");
  for (int n = 0; n < wh_length(sources); n++)
    if (wh_member(wh_item(sources, n), "g")) wh_triple(wh_item(sources, n), "g", up);
  for (int a = 0; a < 3; a++) up[a] = -up[a];
}

static whorl_status read_scene(wh_component *self) {
  painter *p = self->state;
  wh_scene *s = &p->scene;
  s->size = wh_integer(self->entry, "size");
  s->has_mesh_lines = wh_flag(self->entry, "mesh");
  follow_gravity(self->c, s->up);
  WH_CHECK(read_direction(self, "up", s->up));
  WH_CHECK(read_direction(self, "view_from", s->eye));
  for (int a = 0; a < 3; a++) {
    s->box[a][0] = -INFINITY, s->box[a][1] = INFINITY;
    WH_CHECK(wh_read_interval(self, (const char *[]){"x", "y", "z"}[a], s->box[a]));
  }
  WH_CHECK(read_zones(self));
  return wh_pictures_read(self, &p->figure);
}

static bool box_holds_something(const wh_component *self, const wh_scene *s) {
  int found = self->c->on_model;
  for (int32_t e = 0; e < self->mesh->count && !found; e++) {
    bool counts = is_isosurface(self);
    for (int face = 0; face < 6; face++) counts |= wh_shows_face(s, e, face);
    found = counts && wh_is_in_box(self->mesh, e, s->box);
  }
  MPI_Allreduce(MPI_IN_PLACE, &found, 1, MPI_INT, MPI_MAX, self->ctx->comm);
  return found;
}

static whorl_status create_scene(wh_component *self) {
  painter *p = self->state;
  const char *colour = is_isosurface(self) ? "color_by" : "field";
  if (self->mesh->is_plane)
    return WH_CASE_FAULT(self->c,
                         "type: \"%s\" draws a 3D flow, and this one is 2D or axisymmetric; use \"slice\"",
                         self->type->key.name);
  p->scene.space = wh_flow_space(self->flow);
  if (!box_holds_something(self, &p->scene))
    return WH_CASE_FAULT(self->c, "x: with y and z, it leaves nothing in the picture");
  if (is_isosurface(self))
    WH_CHECK(wh_fields_find(self->fields, "field", wh_text(self->entry, "field"), &p->shape));
  return wh_fields_find(self->fields, colour, wh_text(self->entry, colour), &p->colour);
}

static whorl_status copy_field(wh_component *self, wh_pool *pool, wh_field *field, const double **copy) {
  const wh_space *space = wh_flow_space(self->flow);
  const double *vector;
  WH_CHECK(wh_field_values(field, &vector));
  double *host = wh_pool_host(pool, space->count, sizeof *host, "field of a picture");
  *copy = host;
  return wh_agree(self->ctx, pool->status ? pool->status
                                          : wh_download(space, (const wh_real *)vector, space->count, host));
}

/* Fields that mark vortices are shown where they are strongest. In a flow with none they hold only errors,
 * which stay below a small share of its own rate, to the power that they have. */
static double choose_level(const wh_component *self, const wh_scene *scene) {
  static const struct {
    const char *name;
    int sign, power;
  } marks[] = {{"q_criterion", 1, 2}, {"lambda2", -1, 2}, {"enstrophy", 1, 2}, {"vorticity", 1, 1}};
  const double rate = sqrt(2 * wh_flow_now(self->flow)->energy) / wh_cell_size(scene->space, 1);
  if (wh_member(self->entry, "level")) return wh_number(self->entry, "level");
  for (size_t n = 0; n < sizeof marks / sizeof *marks; n++)
    if (wh_text_is(self->entry, "field", marks[n].name))
      return wh_choose_level(scene, marks[n].sign, pow(0.03 * rate, marks[n].power));
  return wh_choose_level(scene, 0, 0);
}

static void write_title(const wh_component *self, double level, char *title, size_t size) {
  const char *field = wh_text(self->entry, "field"), *given = wh_text(self->entry, "title");
  locale_t previous = wh_enter_c_locale();
  if (given || !is_isosurface(self))
    snprintf(title, size, "%s", given ? given : field);
  else
    snprintf(title, size, "%.100s = %.6g, coloured by %.100s", field, level,
             wh_text(self->entry, "color_by"));
  wh_leave_c_locale(previous);
}

static whorl_status draw(wh_component *self, const whorl_progress *now, wh_due due) {
  const painter *p = self->state;
  if (!due.output && !now->finished) return WHORL_OK;
  wh_pool pool = {.ctx = self->ctx};
  wh_scene scene = p->scene;
  wh_figure figure = p->figure;
  wh_whole_file file;
  char title[256];
  whorl_status st;
  WH_TRY(wh_flow_show_mesh(self->flow));
  WH_TRY(copy_field(self, &pool, p->colour, &scene.colour));
  if (p->shape) {
    WH_TRY(copy_field(self, &pool, p->shape, &scene.shape));
    scene.level = choose_level(self, &scene);
  }
  write_title(self, scene.level, title, sizeof title);
  figure.title = title, figure.time = now->time;
  wh_next_picture(self, &file);
  st = wh_draw_scene(&scene, figure, &file);
done:
  wh_pool_free(&pool);
  return st;
}

/* clang-format off */
#define SCENE_KEYS \
    {"zone_indices", WH_ZONE, WH_LIST}, {"view_from", WH_NUMBER, 3}, {"up", WH_NUMBER, 3}, \
    {"x", WH_NUMBER, 2}, {"y", WH_NUMBER, 2}, {"z", WH_NUMBER, 2}, PICTURE_KEYS(1200)
/* clang-format on */

static const wh_key of_surface[] = {{"field", WH_TEXT, .preset = "\"p\""}, SCENE_KEYS, {0}};
static const wh_key of_isosurface[] = {{"field", WH_TEXT, .preset = "\"q_criterion\""},
                                       {"level", WH_NUMBER},
                                       {"color_by", WH_TEXT, .preset = "\"speed\""},
                                       SCENE_KEYS,
                                       {0}};

#define TYPE(kind)                                                                                           \
  const wh_component_type wh_##kind##_component = {.key = {#kind, .keys = of_##kind},                        \
                                                   .size = sizeof(painter),                                  \
                                                   .follows_mesh = true,                                     \
                                                   .read = read_scene,                                       \
                                                   .create = create_scene,                                   \
                                                   .step = draw,                                             \
                                                   .archive = wh_pictures_archive}
TYPE(surface);
TYPE(isosurface);
