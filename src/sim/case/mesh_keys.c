/* The keys under case.mesh. docs/meshes.md explains them. */
#include "sim/case/mesh_keys.h"

#include "config/tables.h"

static const wh_key naming[] = {
    {"name", WH_TEXT, .required = true}, {"where", WH_FORMULA, .required = true}, {0}};

static const char with_or_without_z[] =
    "[{\"required\": [\"z\"], \"properties\": {\"elements\": {\"minItems\": 3}, \"periodic\": {\"minItems\": 3}}},"
    "{\"not\": {\"required\": [\"z\"]},"
    "\"properties\": {\"elements\": {\"maxItems\": 2}, \"periodic\": {\"maxItems\": 2}}}]";

const wh_key wh_mesh_keys[] = {
    {"box", WH_OBJECT, .rule = with_or_without_z,
     .keys = KEYS({"x", WH_NUMBER, 2, .required = true}, {"y", WH_NUMBER, 2, .required = true},
                  {"z", WH_NUMBER, 2},
                  {"elements", WH_INTEGER, 3, .required = true, FROM(1), .may_lack_last = true},
                  {"periodic", WH_FLAG, 3, .preset = "[false, false, false]", .stays_unset = true,
                   .may_lack_last = true})},
    {"dimension", WH_INTEGER, RANGE(2, 3)},
    {"axisymmetric", WH_FLAG, .preset = "false"},
    {"extrude", WH_OBJECT,
     .keys = KEYS({"z", WH_NUMBER, 2, .required = true}, {"layers", WH_INTEGER, .required = true, FROM(1)},
                  {"periodic", WH_FLAG, .preset = "false"})},
    {"refine", WH_INTEGER, RANGE(1, 1000), .preset = "1", .stays_unset = true},
    {"map", WH_FORMULA, 3},
    {"map_nodes", WH_FLAG, .preset = "false"},
    {"motion", WH_OBJECT, .keys = KEYS({"displacement", WH_FORMULA, 3, .required = true})},
    {"periodic", WH_ZONE_PAIR, WH_LIST},
    {"zones", WH_OBJECT, WH_LIST, .keys = naming},
    {"regions", WH_OBJECT, WH_LIST, .keys = naming},
    {"solid", WH_ZONE, WH_LIST},
    {"tolerance", WH_POSITIVE},
    {0}};
