/* Reads what a case wants written, and when. */
#include "sim/case.h"

#include "base/plain_text.h"
#include <math.h>
#include <string.h>

whorl_status wh_case_read_schedule(wh_case *c, const char *control, json_object *value, const char *key,
                                   wh_schedule *schedule) {
  *schedule = (wh_schedule){.kind = WH_NEVER};
  if (strcmp(control, "never") == 0) return WHORL_OK;
  const double number = json_object_get_double(value);
  if (number <= 0) return WH_CASE_FAULT(c, "case.%s: %s requires a positive value here", key, control);
  const bool by_steps = strcmp(control, "tsteps") == 0, by_samples = strcmp(control, "nsamples") == 0;
  if (by_steps && (number != floor(number) || number > 1e15))
    return WH_CASE_FAULT(c, "case.%s: tsteps requires a whole number below 1e15, not %g", key, number);
  schedule->kind = by_steps ? WH_BY_STEPS : WH_BY_TIME;
  schedule->interval = by_samples ? (c->clock.end - c->clock.start) / number : number;
  return WHORL_OK;
}

static whorl_status read_field_schedule(wh_case *c, json_object *fluid) {
  const char *control = wh_text(fluid, "output_control");
  json_object *value = wh_member(fluid, "output_value"), *samples = wh_member(c->checked.root, "nsamples");
  if (control) return wh_case_read_schedule(c, control, value, "fluid.output_value", &c->output.schedule);
  if (value)
    return WH_CASE_FAULT(c, "case.fluid.output_value: requires output_control, to say what it counts");
  if (samples) return wh_case_read_schedule(c, "nsamples", samples, "nsamples", &c->output.schedule);
  c->output.schedule.kind = WH_ONCE;
  return WHORL_OK;
}

whorl_status wh_case_check_file_name(wh_case *c, const char *key, const char *name) {
  if (*name && *name != '.' && strlen(name) <= WH_MAX_NAME && !strpbrk(name, "/\\*?") &&
      wh_is_plain_text(name))
    return WHORL_OK;
  return WH_CASE_FAULT(
      c,
      "%s: must be the plain name of a file, of %d bytes at most, with no leading dot and no /, \\, * or ?; not \"%.200s\"",
      key, WH_MAX_NAME, name);
}

whorl_status wh_case_read_output(wh_case *c) {
  json_object *root = c->checked.root, *fluid = wh_member(root, "fluid");
  c->output = (wh_output_settings){.folder = wh_text(root, "output_directory"),
                                   .name = wh_text(fluid, "output_filename"),
                                   .is_vtkhdf = wh_text_is(fluid, "output_format", "vtkhdf"),
                                   .is_double = wh_text_is(root, "output_precision", "double"),
                                   .at_end = wh_flag(root, "output_at_end"),
                                   .boundary = wh_flag(root, "output_boundary"),
                                   .mesh_in_all_files = wh_flag(fluid, "output_mesh_in_all_files")};
  /* The name becomes part of a C format in the index file, which readers split at blanks. */
  const char *name = c->output.name;
  WH_CHECK(wh_case_check_file_name(c, "case.fluid.output_filename", name));
  if (strpbrk(name, "% ") || strcmp(name, "bdry") == 0)
    return WH_CASE_FAULT(
        c, "case.fluid.output_filename: must be a name other than \"bdry\", with no %% or blank");
  if (wh_text_is(fluid, "output_format", "adios2"))
    wh_warn(c->ctx, "%s: case.fluid.output_format: Whorl does not support \"adios2\", and writes fld",
            c->path);
  return read_field_schedule(c, fluid);
}
