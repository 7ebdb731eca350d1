/* whorl post: a run whose states come from files. */
#include "sim/post/post.h"

#include "flow/show.h"
#include "sim/room.h"
#include <stdlib.h>
#include <whorl/post.h>

/* Values that code would give to the start, the boundary or a source are those of the files. */
static int give_nothing(void *data, const whorl_request *request,
                        double *values) { // NOLINT(readability-non-const-parameter)
  (void)data, (void)request, (void)values;
  return 0;
}

/* The last file stands in for the start, which decides whether a 2D mesh has a 2D flow. */
static whorl_status adapt_case(wh_post *post) {
  wh_case *c = post->sim.c;
  char last[PATH_MAX];
  if (wh_case_body(c, 0))
    return wh_fail(c->ctx, WHORL_ERR_UNSUPPORTED,
                   "%s.body: whorl post cannot tell where a body on springs is", wh_case_body(c, 0)->key);
  if (realpath(post->list.file[post->list.count - 1].path, last))
    json_object_object_add(c->checked.root, "restart_file", json_object_new_string(last));
  c->is_for_search = false;
  c->output.is_double = wh_text_is(c->checked.root, "output_precision", "double");
  c->flow.callbacks = (wh_callbacks){.start = give_nothing, .boundary = give_nothing, .source = give_nothing};
  for (int use = 0; use < WH_CALLBACK_USES; use++) c->reader.needs[use] = NULL;
  wh_settings_for_show(&c->flow, c->scalar);
  return wh_post_set_times(post);
}

static whorl_status check_components(const wh_post *post) {
  if (post->sim.c->component_count == 0)
    return WH_CASE_FAULT(post->sim.c, "case.simulation_components: there is none to apply to the files");
  return wh_post_check_times(post);
}

static whorl_status make_flow(wh_post *post, int32_t count, const char *const *files, bool names_folder) {
  whorl_simulation *sim = &post->sim;
  wh_case *c = sim->c;
  WH_CHECK(wh_list_snapshots(&post->pool, count, files, (wh_folder_choice){.series = c->output.name},
                             &post->list));
  WH_CHECK(wh_case_agree(c, adapt_case(post)));
  WH_CHECK(wh_run_read_mesh(sim, false, &(wh_survey){0}));
  WH_CHECK(wh_case_agree(c, check_components(post)));
  WH_CHECK(wh_post_claim_folder(post, names_folder));
  wh_run_describe(sim);
  WH_CHECK(wh_case_agree(c, wh_flow_create(sim->mesh, &c->flow, &sim->flow)));
  return wh_outputs_begin(c, &sim->folder, sim->mesh, sim->flow, &sim->outputs);
}

/* The first file says which fields there are. */
static whorl_status make_components(wh_post *post, const wh_snapshot *first) {
  whorl_simulation *sim = &post->sim;
  WH_CHECK(wh_post_define_fields(post, first));
  return wh_components_create(sim->c, &sim->folder, sim->flow, sim->outputs.named);
}

static whorl_status open_outputs(wh_post *post) {
  whorl_simulation *sim = &post->sim;
  WH_CHECK(wh_post_clear_folder(post));
  sim->report.outputs = &sim->outputs;
  WH_CHECK(wh_components_open(sim->c));
  wh_report_set_up(&sim->report, WHORL_OK);
  return WHORL_OK;
}

static whorl_status load_file(wh_post *post, int32_t index) {
  whorl_simulation *sim = &post->sim;
  wh_snapshot snapshot = {0};
  whorl_status st;
  WH_TRY(wh_case_agree(sim->c, wh_flow_move_mesh(sim->flow, post->list.file[index].time)));
  WH_TRY(wh_post_read(post, index, &snapshot));
  sim->progress = (whorl_progress){.step = index + !wh_post_has_start(&post->list),
                                   .time = snapshot.time,
                                   .start_time = sim->c->clock.start,
                                   .end_time = sim->c->clock.end,
                                   .dt = wh_post_weight(&post->list, index)};
  if (index == 0) WH_TRY(make_components(post, &snapshot));
  if (snapshot.is_cumulative) WH_TRY(wh_post_check_overlap(post, index));
  WH_TRY(wh_post_show_solids(post, index, &snapshot));
  st = wh_post_show(post, &snapshot);
  sim->report.lacks_state = snapshot.is_mean || wh_flow_lacks(sim->flow, WH_FIELD_U);
done:
  wh_pool_free(&snapshot.pool);
  return st;
}

static whorl_status take_file(wh_post *post, int32_t index) {
  whorl_simulation *sim = &post->sim;
  const char *path = post->list.file[index].path;
  WH_CHECK(load_file(post, index));
  WH_CHECK(wh_run_refuse_warnings(sim, sim->earlier_warnings));
  if (index == 0) WH_CHECK(open_outputs(post));
  sim->progress.energy = wh_flow_now(sim->flow)->energy;
  sim->progress.finished = index == post->list.count - 1;
  wh_info(sim->ctx, "file %d of %d: %s, time %.15g", index + 1, post->list.count, path, sim->progress.time);
  wh_post_set_triggers(post, index);
  WH_CHECK(wh_components_step(sim->c, &sim->progress, true));
  if (wh_post_writes_fields(post)) WH_CHECK(wh_field_output_write(&sim->outputs.fields, &sim->progress));
  return wh_post_check_use(post, path);
}

static whorl_status take_files(wh_post *post) {
  for (int32_t index = 0; index < post->list.count; index++) WH_CHECK(take_file(post, index));
  WH_CHECK(wh_field_output_wait(&post->sim.outputs.fields));
  return wh_run_refuse_warnings(&post->sim, post->sim.earlier_warnings);
}

static whorl_status check_files(whorl_context *ctx, int32_t count, const char *const *files) {
  if (count < 1) return wh_fail(ctx, WHORL_ERR_ARGUMENT, "there must be at least one file");
  for (int32_t n = 0; n < count; n++)
    if (!files || !files[n]) return wh_fail(ctx, WHORL_ERR_ARGUMENT, "file %d is NULL", n);
  return WHORL_OK;
}

whorl_status whorl_post(whorl_context *ctx, const char *case_file, const whorl_simulation_options *options,
                        int32_t file_count, const char *const *files) {
  whorl_context_bind(ctx);
  WH_CHECK(wh_agree(ctx, check_files(ctx, file_count, files)));
  wh_post post = {.pool = {.ctx = ctx}};
  whorl_simulation_options chosen;
  whorl_status st = wh_run_read_case(&post.sim, ctx, case_file, options, true, &chosen);
  if (st == WHORL_OK) st = make_flow(&post, file_count, files, chosen.output_directory);
  if (st == WHORL_OK) st = take_files(&post);
  if (st == WHORL_ERR_MEMORY) wh_advise_on_memory(ctx);
  if (st != WHORL_OK && post.sim.report.outputs) wh_report_note(&post.sim.report, st);
  wh_found_nodes_release(&post.carrier.found);
  wh_found_nodes_release(&post.to_whole.found);
  wh_run_release(&post.sim);
  wh_pool_free(&post.pool);
  return st;
}
