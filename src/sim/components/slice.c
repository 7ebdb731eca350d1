#include "sim/components/slice.h"

#include "picture/view.h"
#include "sim/components/pictures.h"
#include <math.h>

typedef struct {
  wh_pictures pictures;
  wh_plane asked;
  wh_view view;
  wh_field *field;
} slice;

static whorl_status read_slice(wh_component *self) {
  slice *s = self->state;
  json_object *entry = self->entry;
  s->asked = (wh_plane){.point = {NAN, NAN, NAN}, .size = wh_integer(entry, "size")};
  s->view.has_mesh_lines = wh_flag(entry, "mesh");
  if (wh_member(entry, "point")) wh_triple(entry, "point", s->asked.point);
  if (wh_member(entry, "normal")) {
    const double *n = s->asked.normal;
    wh_triple(entry, "normal", s->asked.normal);
    if (n[0] == 0 && n[1] == 0 && n[2] == 0) return WH_CASE_FAULT(self->c, "normal: must not be zero");
    if (self->c->dimension == 2 && wh_axis_of(n) != 2)
      return WH_CASE_FAULT(self->c, "normal: must lie along z, since the mesh is 2D. For a line, use probes");
  }
  WH_CHECK(wh_read_interval(self, "horizontal", s->asked.window[0]));
  WH_CHECK(wh_read_interval(self, "vertical", s->asked.window[1]));
  return wh_pictures_read(self, &s->view.figure);
}

/* A single layer needs no word on where it is cut. */
static void label_figure(wh_component *self) {
  slice *s = self->state;
  wh_figure *f = &s->view.figure;
  const double *point = s->view.plane.point;
  const int across = wh_axis_of(s->view.plane.normal);
  const char *field = wh_text(self->entry, "field");
  if (wh_member(self->entry, "title"))
    f->title = wh_text(self->entry, "title");
  else if (across == 2 && self->mesh->dimension == 2)
    f->title = field;
  else if (across >= 0)
    f->title = wh_case_text(self->c, "%s at %c = %.4g", field, 'x' + across, point[across]);
  else
    f->title = wh_case_text(self->c, "%s through (%.4g, %.4g, %.4g)", field, point[0], point[1], point[2]);
}

wh_plane wh_slice_plane(const wh_component *self, const wh_mesh *mesh) {
  wh_plane plane = ((const slice *)self->state)->asked;
  if (mesh->is_plane && wh_axis_of(plane.normal) == 2) plane.point[2] = NAN;
  return plane;
}

static whorl_status cut_mesh(wh_component *self) {
  slice *s = self->state;
  wh_view_release(&s->view);
  s->view.plane = wh_slice_plane(self, self->mesh);
  if (!wh_plane_fit(self->mesh, &s->view.plane))
    return WH_CASE_FAULT(self->c, "point: the plane through (%g, %g, %g) misses the mesh",
                         s->view.plane.point[0], s->view.plane.point[1], s->view.plane.point[2]);
  label_figure(self);
  WH_CHECK(wh_agree(self->ctx, self->c->pool.status));
  return wh_view_create(wh_fields_space(self->fields), &self->shaped, &s->view);
}

static whorl_status create_slice(wh_component *self) {
  slice *s = self->state;
  WH_CHECK(wh_fields_find(self->fields, "field", wh_text(self->entry, "field"), &s->field));
  WH_CHECK(wh_component_follow_solids(self, 1, &s->field));
  WH_CHECK(cut_mesh(self));
  return s->view.has_fluid
             ? WHORL_OK
             : WH_CASE_FAULT(self->c, "horizontal: with vertical, it leaves no fluid in the picture");
}

static whorl_status draw(wh_component *self, const whorl_progress *now, wh_due due) {
  slice *s = self->state;
  if (!due.output && !now->finished) return WHORL_OK;
  const double *vector;
  WH_CHECK(wh_component_follow_mesh(self, cut_mesh));
  WH_CHECK(wh_field_values(s->field, &vector));
  wh_whole_file file;
  wh_next_picture(self, &file);
  s->view.figure.time = now->time;
  return wh_view_draw(&s->view, vector, &file);
}

static void destroy_slice(wh_component *self) { wh_view_release(&((slice *)self->state)->view); }

static const wh_key keys[] = {{"field", WH_TEXT, .preset = "\"speed\""},
                              {"normal", WH_NUMBER, 3},
                              {"point", WH_NUMBER, 3},
                              {"horizontal", WH_NUMBER, 2},
                              {"vertical", WH_NUMBER, 2},
                              PICTURE_KEYS(800),
                              {0}};

const wh_component_type wh_slice_component = {.key = {"slice", .keys = keys},
                                              .size = sizeof(slice),
                                              .follows_mesh = true,
                                              .read = read_slice,
                                              .create = create_slice,
                                              .step = draw,
                                              .archive = wh_pictures_archive,
                                              .destroy = destroy_slice};
