/* Open boundaries. The pressure is zero, or given, or Dong's against backflow. A normal outflow keeps the
 * tangential velocity that it starts with. */
#include "config/tables.h"
#include "equation/condition.h"

static const wh_key dong[] = {{"delta", WH_POSITIVE, .preset = "0.01"},
                              {"velocity_scale", WH_POSITIVE, .preset = "1"},
                              {"value", .role = WH_LACKED},
                              {0}};

static whorl_status read_dong(const wh_entry *entry, wh_condition *condition) {
  condition->backflow_width = wh_number(entry->json, "velocity_scale") * wh_number(entry->json, "delta");
  return WHORL_OK;
}

static whorl_status read_pressure(const wh_entry *entry, wh_condition *condition) {
  condition->pressure = wh_reader_formula(entry->reader, wh_text(entry->json, "value"));
  return entry->reader->pool->status;
}

#define FREE .fixes = WH_FIXES_NOTHING, .fixes_pressure = true, .strength = 3
#define NORMAL .fixes = WH_FIXES_TANGENT, .fixes_pressure = true, .strength = 2
#define GIVEN(how) .has_pressure = true, .code = 8, .read = (how)

const wh_condition_type wh_outflow_condition = {.key = {"outflow"}, FREE, .code = 3};
const wh_condition_type wh_outflow_dong_condition = {
    .key = {"outflow+dong", .keys = dong}, FREE, .code = 3, .read = read_dong};
const wh_condition_type wh_outflow_user_condition = {
    .key = {"outflow+user"}, FREE, GIVEN(wh_read_user_condition)};
const wh_condition_type wh_user_pressure_condition = {
    .key = {"user_pressure"}, FREE, GIVEN(wh_read_user_condition)};
const wh_condition_type wh_expression_pressure_condition = {
    .key = {"expression_pressure", .keys = KEYS({"value", WH_FORMULA, .required = true, .sees_flow = true})},
    FREE,
    GIVEN(read_pressure)};

const wh_condition_type wh_normal_outflow_condition = {
    .key = {"normal_outflow", .keys = KEYS({"value", .role = WH_LACKED})}, NORMAL, .code = 3};
const wh_condition_type wh_normal_outflow_dong_condition = {
    .key = {"normal_outflow+dong", .keys = dong}, NORMAL, .code = 3, .read = read_dong};
const wh_condition_type wh_normal_outflow_user_condition = {
    .key = {"normal_outflow+user"}, NORMAL, GIVEN(wh_read_user_condition)};
