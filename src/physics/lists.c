#include "physics/lists.h"

#include "config/tables.h"

#define CONDITION(name) &wh_##name##_condition.key,
#define SOURCE(name) &wh_##name##_source.key,

static const wh_key overset = {"overset_interface", .role = WH_LACKED}, field = {"field", .role = WH_LACKED};

/* clang-format off */
const wh_key *const wh_velocity_conditions[] = {WH_VELOCITY_CONDITIONS(CONDITION) &overset, NULL};
const wh_key *const wh_scalar_conditions[] = {WH_SCALAR_CONDITIONS(CONDITION) &overset, NULL};
const wh_key *const wh_velocity_sources[] = {WH_FORCES(SOURCE) WH_COMMON_SOURCES(SOURCE) &field, NULL};
const wh_key *const wh_scalar_sources[] = {WH_SCALAR_SOURCES(SOURCE) WH_COMMON_SOURCES(SOURCE) &field, NULL};
const wh_key *const wh_models[] = {WH_MODELS(WH_MODEL_KEY) NULL};
/* clang-format on */
