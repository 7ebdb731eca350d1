/* Which scalars and other fields a case has. */
#include "sim/case/physics.h"

#include "flow/flow.h"
#include <string.h>

int wh_case_listed_scalars(const wh_case *c) {
  return wh_flag(wh_member(c->checked.root, "scalar"), "enabled")
             ? 1
             : wh_length(wh_member(c->checked.root, "scalars"));
}

/* Those of RANS come last. */
json_object *wh_case_scalar(const wh_case *c, int i) {
  json_object *single = wh_member(c->checked.root, "scalar");
  const int beyond = i - wh_case_listed_scalars(c);
  if (beyond >= 0) return beyond < 2 ? wh_member(wh_case_rans(c), beyond ? "tau" : "k") : NULL;
  return wh_flag(single, "enabled") ? single : wh_item(wh_member(c->checked.root, "scalars"), i);
}

const char *wh_case_scalar_key(wh_case *c, int i) {
  if (i >= wh_case_listed_scalars(c))
    return i > wh_case_listed_scalars(c) ? "case.fluid.rans.tau" : "case.fluid.rans.k";
  const bool single = wh_case_scalar(c, i) == wh_member(c->checked.root, "scalar");
  return single ? "case.scalar" : wh_case_text(c, "case.scalars[%d]", i);
}

wh_flow_field wh_case_find_field(const wh_case *c, const char *name) {
  const wh_flow_settings *flow = &c->flow;
  if (strlen(name) == 1 && strchr("uvwp", *name)) return WH_FIELD_U;
  for (int32_t n = 0; n < flow->scalar_count; n++)
    if (!strcmp(name, flow->scalar[n].name)) return WH_FIRST_SCALAR + n;
  for (int32_t n = 0; n < flow->model_count; n++)
    if (!strcmp(name, flow->model[n].field)) return WH_FIRST_SCALAR + flow->scalar_count + n;
  return -1;
}
