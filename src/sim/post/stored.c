/* What a file holds, as the fields that components ask for. */
#include "sim/post/post.h"

#include "equation/conjugate.h"
#include "flow/show.h"
#include "sem/assemble.h"
#include "sem/vector.h"
#include <string.h>

/* Statistics call their one scalar s. Neko's do not say which it is. */
static const double *values_of(const wh_post *post, const wh_snapshot *s, const char *name) {
  const wh_case *c = post->sim.c;
  const char *averaged = *s->scalar                                ? s->scalar
                         : s->is_mean && c->flow.scalar_count == 1 ? c->scalar_name[0]
                                                                   : "s";
  int field = wh_snapshot_find(s, name);
  if (field < 0 && strcmp(name, averaged) == 0) field = wh_snapshot_find(s, "s");
  const bool is_other =
      strcmp(name, "s") == 0 && strcmp(averaged, "s") != 0 && wh_flow_find_field(post->sim.flow, "s") >= 0;
  return field < 0 || is_other ? NULL : s->values[0][field];
}

whorl_status wh_post_define_fields(wh_post *post, const wh_snapshot *s) {
  wh_fields *fields = post->sim.outputs.named;
  for (int n = 0; n < WH_SNAPSHOT_FIELDS; n++) {
    if (!s->values[0][n] || !s->name[n] || wh_flow_find_field(fields->flow, s->name[n]) >= 0) continue;
    wh_field *field = wh_field_new(fields, (wh_field){.kind = WH_FIXED_FIELD}, 1), *named = field;
    WH_CHECK(wh_fields_define(fields, s->path, s->name[n], &named));
    post->stored[post->stored_count++] = (wh_stored_field){.name = wh_field_name(named), .field = field};
  }
  return WHORL_OK;
}

static whorl_status show_stored(const wh_space *space, wh_stored_field *stored, const double *values) {
  whorl_context *ctx = space->pool.ctx;
  double *vector = stored->field->derive.out;
  stored->is_lacking = !values;
  if (!values)
    return wh_agree(ctx, whorl_memset_async(space->stream, vector, 0xff, space->count * sizeof *vector));
  WH_CHECK(wh_agree(ctx, wh_write_elementwise(space, values, space->split)));
  wh_take_from_owners(space);
  wh_copy_vector(space, space->split, (wh_real *)vector);
  return WHORL_OK;
}

static bool takes_products(const char *type) {
  return strcmp(type, "profiles") == 0 || (strstr(type, "stat") && strcmp(type, "user_stats") != 0);
}

/* What is not linear in the flow has another mean than that of the mean flow. */
static whorl_status check_means(const wh_post *post, const wh_snapshot *s) {
  const wh_case *c = post->sim.c;
  for (const wh_component *part = c->component; part < c->component + c->component_count; part++) {
    const char *type = part->type->key.name;
    if ((strcmp(type, "wall") == 0 || strcmp(type, "force_torque") == 0) &&
        wh_case_has_wall_model(c, post->sim.mesh))
      return WH_CASE_FAULT(
          c,
          "%s: case.simulation_components[%d]: %s holds means, from which the stress of a wall model cannot be found. Give the snapshots",
          c->path, part->index, s->path);
    if (post->sim.progress.step == 1 && takes_products(type))
      wh_warn(
          c->ctx,
          "%s holds means, so the products of %s are those of the mean flow alone. To average the file's own, name them in the fields of user_stats",
          s->path, type);
  }
  return WHORL_OK;
}

whorl_status wh_post_show_solids(wh_post *post, int32_t index, const wh_snapshot *s) {
  const wh_case *c = post->sim.c;
  wh_snapshot whole = {0};
  whorl_status st = WHORL_OK;
  for (int32_t n = 0; n < c->flow.scalar_count; n++) {
    const wh_equation *eq = wh_flow_conjugate(post->sim.flow, WH_FIRST_SCALAR + n);
    if (!eq || !values_of(post, s, c->scalar_name[n])) continue;
    if (!whole.path) WH_TRY(wh_post_read_whole(post, index, &whole));
    const double *values = values_of(post, &whole, c->scalar_name[n]);
    WH_TRY(values ? wh_conjugate_place(eq, values)
                  : WH_CASE_FAULT(c, "%s holds \"%s\" in the fluid alone; leave its solids out of the case",
                                  s->path, c->scalar_name[n]));
  }
done:
  wh_pool_free(&whole.pool);
  return st;
}

whorl_status wh_post_show(wh_post *post, const wh_snapshot *s) {
  wh_flow *flow = post->sim.flow;
  if (s->is_mean) WH_CHECK(check_means(post, s));
  const double **values = wh_pool_host(&post->pool, wh_flow_field_count(flow), sizeof *values, "fields");
  WH_CHECK(wh_agree(post->pool.ctx, post->pool.status));
  for (wh_flow_field n = 0; n < wh_flow_field_count(flow); n++)
    values[n] = values_of(post, s, wh_flow_field_name(flow, n));
  WH_CHECK(wh_case_agree(
      post->sim.c,
      wh_flow_show(flow, &(wh_shown_state){.source = s->path,
                                           .time = s->time,
                                           .is_mean = s->is_mean,
                                           .has_pressure_constant = s->format != WH_WHORL_CHECKPOINT,
                                           .values = values,
                                           .earlier = {s->values[1][0], s->values[1][1], s->values[1][2]}})));
  wh_pool_drop(&post->pool, (void *)values);
  wh_case_take_references(post->sim.c, flow);
  for (wh_stored_field *stored = post->stored; stored < post->stored + post->stored_count; stored++)
    WH_CHECK(show_stored(wh_flow_space(flow), stored, values_of(post, s, stored->name)));
  wh_fields_expire(post->sim.outputs.named);
  return WHORL_OK;
}

whorl_status wh_post_check_use(const wh_post *post, const char *path) {
  for (const wh_stored_field *stored = post->stored; stored < post->stored + post->stored_count; stored++)
    if (stored->is_lacking && stored->field->version == stored->field->all->version)
      return WH_CASE_FAULT(post->sim.c, "%s holds no field \"%s\", which a component needs", path,
                           stored->name);
  return WHORL_OK;
}
