/* The keys that say where averages are taken. */
#include "sim/components/averages.h"

#include "results/layers.h"
#include <math.h>
#include <string.h>

enum { MAX_RING_POINTS = 1 << 27, MAX_LINES = 1024, MAX_ROWS = 1 << 20 };
static const char *const axis_name[] = {"x", "y", "z"};

static whorl_status read_rings(wh_component *self, wh_rings *rings) {
  double amount[3];
  wh_triple(self->entry, "center", rings->centre);
  wh_triple(self->entry, "amount", amount);
  if (amount[0] < 2 || amount[0] > 1 << 16 || amount[0] * amount[1] * amount[2] > MAX_RING_POINTS)
    return WH_CASE_FAULT(self->c, "amount: there must be 2 to 65536 radii, and 2^27 points at most");
  rings->radii = (int32_t)amount[0];
  rings->angles = (int32_t)amount[1];
  rings->stations = (int32_t)amount[2];
  return WHORL_OK;
}

whorl_status wh_averages_name_direction(wh_component *self, whorl_status status) {
  return status == WHORL_ERR_INPUT ? WH_CASE_FAULT(self->c, "avg_direction: %s", whorl_last_error(self->ctx))
                                   : status;
}

static whorl_status read_direction(wh_component *self, wh_averages *a) {
  const char *direction = wh_text(self->entry, "avg_direction");
  a->around = strncmp(direction, "around_", strlen("around_")) == 0;
  const bool is_2d = self->c->dimension == 2;
  if (is_2d && a->around && (self->c->is_axisymmetric || !strchr(direction, 'z')))
    return WH_CASE_FAULT(self->c, "avg_direction: %s does not suit a 2D mesh; \"x\" gives a profile in y",
                         direction);
  if (is_2d && strchr(direction, 'x') && strchr(direction, 'y'))
    return WH_CASE_FAULT(
        self->c, "avg_direction: %s leaves nothing of a 2D mesh; use the component integrals", direction);
  if (a->around) {
    a->kept = 1;
    a->coordinate = "r";
    a->rings.axis = direction[strlen("around_")] - 'x';
    return read_rings(self, &a->rings);
  }
  for (int axis = 0; axis < (is_2d && strpbrk(direction, "xy") ? 2 : 3); axis++)
    if (!strchr(direction, 'x' + axis)) a->axis[a->kept++] = axis;
  a->coordinate = axis_name[a->axis[0]];
  if (a->kept == 3) return WHORL_OK;
  return wh_averages_name_direction(self,
                                    wh_layers_check(self->mesh, self->c->flow.order + 1, a->kept, a->axis));
}

/* The axis of the list at which a line is repeated; 3 if it has none, and -1 if it has several. */
static int repeating_axis(json_object *line) {
  int axis = 3;
  for (int n = 0; n < 3; n++)
    if (wh_member(line, axis_name[n])) axis = axis == 3 ? n : -1;
  return axis;
}

static whorl_status read_line(wh_component *self, int index, json_object *entry, wh_stations *s) {
  const int axis = repeating_axis(entry);
  if (axis < 0) return WH_CASE_FAULT(self->c, "lines[%d]: give one of x, y and z at most", index);
  json_object *places = axis < 3 ? wh_member(entry, axis_name[axis]) : NULL;
  const int count = places ? wh_length(places) : 1;
  if (count < 1 || s->count + count > MAX_LINES)
    return WH_CASE_FAULT(self->c, "lines[%d]: there must be a line, and %d in all at most", index, MAX_LINES);
  wh_station line = {.amount = wh_integer(entry, "amount"),
                     .clustered = wh_text_is(entry, "spacing", "cosine")};
  wh_triple(entry, "start", line.start);
  wh_triple(entry, "end", line.end);
  bool has_length = false;
  for (int n = 0; n < (self->c->dimension == 2 ? 2 : 3); n++)
    has_length |= line.start[n] != line.end[n] && !strchr(wh_text(self->entry, "avg_direction"), 'x' + n);
  if (!has_length)
    return WH_CASE_FAULT(self->c, "lines[%d]: start and end must differ in a direction that is not averaged",
                         index);
  for (int n = 0; n < count; n++) {
    wh_station *next = s->line + s->count++;
    *next = line;
    if (!places) continue;
    next->start[axis] = json_object_get_double(wh_item(places, n));
    next->end[axis] = next->start[axis] + (line.end[axis] - line.start[axis]);
  }
  return WHORL_OK;
}

static whorl_status read_lines(wh_component *self, wh_averages *a) {
  json_object *lines = wh_member(self->entry, "lines");
  wh_stations *s = &a->stations;
  a->kept = 1;
  a->coordinate = "station,distance,x,y,z";
  s->line = wh_pool_host(&self->c->pool, MAX_LINES, sizeof *s->line, "stations");
  WH_CHECK(self->c->pool.status);
  for (int n = 0; n < wh_length(lines); n++) WH_CHECK(read_line(self, n, wh_item(lines, n), s));
  double rows = 0;
  for (int32_t n = 0; n < s->count; n++) rows += s->line[n].amount;
  if (rows > 0 && rows <= MAX_ROWS) return WHORL_OK;
  return WH_CASE_FAULT(self->c, "lines: they must have 2 to %d points, not %.0f", MAX_ROWS, rows);
}

whorl_status wh_averages_read(wh_component *self, const char *key, wh_averages *a) {
  a->start_time = wh_member(self->entry, "start_time") ? wh_number(self->entry, "start_time") : -INFINITY;
  self->compute.is_for_mean = true;
  self->compute.delay = self->output.delay = fmax(0, a->start_time - self->c->clock.start);
  WH_CHECK(wh_member(self->entry, "lines") ? read_lines(self, a) : read_direction(self, a));
  const char *given = wh_text(self->entry, key), *dot = strrchr(given, '.');
  const bool has_ending = dot && (strcmp(dot, ".csv") == 0 || strcmp(dot, ".fld") == 0);
  const char *name =
      wh_case_text(self->c, "%.*s", (int)(has_ending ? (size_t)(dot - given) : strlen(given)), given);
  WH_CHECK(self->c->pool.status);
  return a->kept == 1 ? wh_component_claim(self, key, WH_TABLE_FILE, wh_case_text(self->c, "%s.csv", name))
                      : wh_series_read(self, key, name, &a->series);
}
