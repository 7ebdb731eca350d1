#include "physics/models/les_dynamic.h"

#include "physics/models/les.sweeps.h"
#include "sem/halo.h"
#include "sem/rotate.h"
#include <string.h>

static const double new_share = 0.1; /* of the means, in each step */

/* Other models ignore test_filter, so no table checks it. Neko has its keys in it, or in a "filter" there. */
static whorl_status read_test_filter(const wh_entry *entry, json_object *json, wh_dynamic_model *model) {
  if (!json_object_is_type(json, json_type_object))
    return WH_ENTRY_FAULT(entry, ".test_filter: %s", "must be an object, as must its filter");
  json_object_object_foreach (json, key, value) {
    const bool is_kind = strcmp(key, "elementwise_filter_type") == 0;
    if (strcmp(key, "filter") == 0)
      WH_CHECK(read_test_filter(entry, value, model));
    else if (is_kind && (wh_text_is(json, key, "Boyd") || wh_text_is(json, key, "nonBoyd")))
      model->keeps_ends = wh_text_is(json, key, "Boyd");
    else if (strcmp(key, "type") != 0 || !wh_text_is(json, key, "elementwise"))
      return WH_ENTRY_FAULT(
          entry,
          ".test_filter: cannot take this \"%.80s\"; it has the type \"elementwise\", and the "
          "elementwise_filter_type \"nonBoyd\" or \"Boyd\"",
          key);
  }
  return WHORL_OK;
}

whorl_status wh_dynamic_read(const wh_entry *entry, wh_dynamic_model *model) {
  json_object *filter = wh_member(entry->json, "test_filter");
  if (entry->order < 3)
    return WH_ENTRY_FAULT(entry, ".model: %s", "dynamic_smagorinsky needs a polynomial order of 3 or more");
  return filter ? read_test_filter(entry, filter, model) : WHORL_OK;
}

whorl_status wh_dynamic_create(wh_system *system, wh_dynamic_model *model) {
  static const char *const names[] = {"stress_mean", "model_mean"};
  const wh_space *space = system->space;
  const int nq = space->reference.nq, cut = nq / 2;
  wh_damping damping = {.keeps_ends = model->keeps_ends};
  for (int k = cut - 1; k < nq; k++)
    damping.loss[k] = k < cut ? 0.05 : k == cut ? 0.5 : k == cut + 1 ? 0.95 : 1;
  model->args = (wh_germano_args){.on = space->on_elements[space->type], .ratio = (nq - 1.0) / cut};
  wh_fold_filter(space->type, nq, &damping, &model->args.filter);
  wh_give_tiles(system->pool, space->type, 3 * nq / 2 + 1, &model->args.on);
  for (int n = 0; n < 2; n++) {
    model->mean[n] = wh_new_vector(space, system->pool, space->type, 1, "means of the dynamic model");
    wh_state_vector(&system->state, names[n], space, 1, &model->mean[n]);
  }
  return wh_agree(system->pool->ctx, system->pool->status);
}

void wh_dynamic_update(const wh_system *system, const wh_dynamic_model *model, const wh_real *u,
                       const wh_real *limit, wh_real *eddy) {
  const wh_space *space = system->space;
  wh_germano_args terms = model->args;
  terms.u = u;
  terms.y = space->split;
  terms.on.read = wh_parts_for(space, space->type, WH_OPERANDS({u, 3}));
  WH_ASSEMBLE_SCALARS(space, space->type, germano, terms);
  wh_dynamic_mean_args mean = {.on = space->on_nodes,
                               .split = space->split,
                               .mass = space->mass,
                               .limit = limit,
                               .share = system->steps == 0 ? 1 : new_share,
                               .mean = {model->mean[0], model->mean[1]}};
  mean.y = eddy;
  WH_SWEEP(space, space->type, dynamic_mean, mean);
}
