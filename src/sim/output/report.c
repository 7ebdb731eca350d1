#include "sim/output/report.h"

#include "report/html.h"
#include "report/plots.h"
#include "sim/components/pictures.h"
#include "sim/resolution/resolution.h"
#include <dirent.h>
#include <fnmatch.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { REFRESH_SECONDS = 60, REFRESH_COSTS = 1000 }; /* the least time between reports */
enum { MOST_TABLE_BYTES = 1 << 28 };                 /* which take some seconds to read */
enum { CFL, PRESSURE, VELOCITY, ENERGY, DT, STEP_SECONDS, CURVES };

typedef struct {
  const wh_report *report;
  const wh_case *c;
  const char *state;
  const wh_resolution *resolution; /* or NULL */
  wh_curve_data *curves;           /* [CURVES] */
  wh_plots *plots;
} contents;

static void read_table(const contents *all, const char *name, const char *const *columns, int count) {
  char path[PATH_MAX];
  snprintf(path, sizeof path, "%s/%s", all->report->outputs->folder->path, name);
  for (int i = 0; i < count; i++) all->curves[i].column = columns[i];
  wh_read_curves(path, all->curves, count);
}

static void write_heading(FILE *page, const contents *all) {
  const whorl_progress *now = all->report->now;
  wh_html_begin(page, all->c->path);
  fprintf(page, "<p class=\"state %s\"><b>%s</b> ", all->state, all->state);
  if (all->c->is_for_search)
    fputs("in the search for a steady state, after", page);
  else
    fprintf(page, "at time %.8g of %.8g, after", now->time, now->end_time);
  fprintf(page, " %lld step%s.", (long long)now->step, now->step == 1 ? "" : "s");
  if (*all->report->failure) fputs("<br>", page);
  wh_html_text(page, all->report->failure);
  fputs("</p>\n", page);
}

static void write_facts(FILE *page, const contents *all) {
  whorl_context *ctx = all->c->ctx;
  const wh_mesh *mesh = all->report->outputs->mesh;
  const long long elements = mesh->entities[3], nq = all->c->flow.order + 1;
  whorl_device_info device = {.size = sizeof device};
  whorl_device_describe(whorl_context_device(ctx), &device);
  fprintf(page, "<table><tr><th>Mesh</th><td>%lld elements of order %lld, with %lld points</td></tr>\n",
          elements, nq - 1, elements * nq * nq * wh_layers(mesh, (int)nq));
  fprintf(page, "<tr><th>Run by</th><td>Whorl %s, on %d rank%s (", whorl_version(), ctx->ranks,
          ctx->ranks > 1 ? "s" : "");
  wh_html_text(page, device.name);
  fputs(")</td></tr></table>\n", page);
}

static void write_pictures(FILE *page, const contents *all) {
  bool has_pictures = false;
  fputs("<h2>The last picture</h2>\n", page);
  for (const wh_component *part = all->c->component; part < all->c->component + all->c->component_count;
       part++) {
    wh_whole_file picture;
    if (!wh_draws(part)) continue;
    has_pictures = true;
    if (!wh_last_picture(part, &picture)) {
      fputs("<p>None was due yet.</p>\n", page);
      continue;
    }
    const char *name = strrchr(picture.path, '/') + 1;
    fputs("<figure>", page);
    wh_html_picture(page, picture.path, name);
    fputs("<figcaption><span>", page);
    wh_html_text(page, name);
    fputs("</span></figcaption></figure>\n", page);
  }
  if (!has_pictures)
    fputs(
        "<p>For pictures, add <code>{\"type\": \"slice\"}</code> to the case's <code>simulation_components</code>.</p>\n",
        page);
}

/* A force's table goes by the name of its zone. */
static void write_table(FILE *page, const contents *all, const char *name, const wh_component *part) {
  json_object *entry = part && strcmp(part->type->key.name, "force_torque") == 0 ? part->entry : NULL;
  const char *zone = wh_member(entry, "zone_name") ? wh_text(entry, "zone_name")
                     : entry                       ? wh_component_zone_text(part)
                                                   : NULL;
  fputs(zone ? "<h2>Force on " : "<h2>", page);
  if (zone) wh_html_text(page, zone), fputs(": ", page);
  wh_html_text(page, name);
  fputs("</h2>\n", page);
  wh_write_table(page, wh_folder_path(all->report->outputs->folder, "%s", name).text, all->plots);
}

static int is_table(const struct dirent *entry) {
  return fnmatch("*.csv", entry->d_name, 0) == 0 && strcmp(entry->d_name, WH_HISTORY_FILE) != 0;
}

/* All that the case has written, by name. The history and a search's residuals have their own place. */
static void write_tables(FILE *page, const contents *all) {
  const wh_folder *folder = all->report->outputs->folder;
  all->plots->most_bytes = MOST_TABLE_BYTES;
  struct dirent **list = NULL;
  const int count = scandir(folder->path, &list, is_table, alphasort);
  for (int n = 0; n < count; n++) {
    const char *name = list[n]->d_name;
    const wh_component *owner = NULL;
    for (const wh_component *part = all->c->component; part < all->c->component + all->c->component_count;
         part++)
      if (part->file && strcmp(part->file, name) == 0) owner = part;
    if (wh_folder_is_result(folder, name) && (owner || strcmp(name, WH_RESIDUAL_FILE) != 0))
      write_table(page, all, name, owner);
    free(list[n]);
  }
  free(list);
}

static void write_resolution(FILE *page, const contents *all) {
  fputs("<h2>Resolution</h2>\n", page);
  if (all->resolution)
    wh_write_verdict(page, all->resolution, all->curves + ENERGY);
  else
    fputs(
        "<p>There is no verdict. It is given when a run finishes or stops, when a search succeeds, and for a file that holds a whole instant.</p>\n",
        page);
}

static void write_history(FILE *page, const contents *all) {
  const wh_curve_data *curve = all->curves;
  const wh_chart charts[] = {
      {"CFL number", WH_SHOW_FROM_ZERO, 1, .curves = curve + CFL},
      {"Iterations", WH_SHOW_FROM_ZERO, 2, curve + PRESSURE, .legend = {"pressure", "velocity"}},
      {"Time step", WH_SHOW_FROM_ZERO, 1, .curves = curve + DT},
      {"Kinetic energy", WH_SHOW_ALL, 1, .curves = curve + ENERGY}};
  if (curve->rows == 0) return;
  fputs("<h2>Steps</h2>\n<div class=\"charts\">\n", page);
  for (size_t i = 0; i < sizeof charts / sizeof *charts; i++) wh_write_chart(page, &charts[i]);
  fputs("</div>\n", page);
}

static void write_residuals(FILE *page, const contents *all) {
  read_table(all, WH_RESIDUAL_FILE, (const char *[]){"residual"}, 1);
  for (wh_stretch *s = all->curves->stretch; s < all->curves->stretch + all->curves->count; s++)
    for (int end = 0; end < 2; end++) s->value[end] = log10(fmax(s->value[end], 1e-20));
  all->curves->last = log10(fmax(all->curves->last, 1e-20));
  fputs("<h2>The search</h2>\n<div class=\"charts\">\n", page);
  wh_write_chart(page, &(wh_chart){"log10 of the residual", WH_SHOW_ALL, 1, .curves = all->curves});
  fputs("</div>\n", page);
}

/* Returns the seconds. `file` may be NULL. */
static double write_share(FILE *page, const char *what, const char *file, double seconds, double total) {
  if (seconds <= 0) return 0;
  fprintf(page, "<tr><th>%s%s", what, file ? ": " : "");
  if (file) wh_html_text(page, file);
  fputs("</th><td class=\"number\">", page);
  wh_html_duration(page, seconds);
  fprintf(
      page,
      "</td><td class=\"number\">%.1f%%</td><td class=\"bar\"><div style=\"width:%.1f%%\"></div></td></tr>\n",
      100 * seconds / total, 100 * seconds / total);
  return seconds;
}

static void write_time(FILE *page, const contents *all) {
  const wh_report *report = all->report;
  const wh_curve_data *steps = all->curves + STEP_SECONDS;
  const double total = report->written - report->began;
  fprintf(page, "<h2>Where the time went</h2>\n<p>This job took %lld step%s in ", (long long)report->steps,
          report->steps == 1 ? "" : "s");
  wh_html_duration(page, total);
  if (report->steps > 0) {
    fputs(". The solver's part of a step was ", page);
    wh_html_duration(page, report->solver / (double)report->steps);
  }
  if (steps->rows > report->steps) {
    fputs(". With those of earlier jobs, the steps took ", page);
    wh_html_duration(page, steps->sum);
  }
  fputs(".</p>\n<table>\n", page);
  double listed = write_share(page, "Set-up", NULL, report->set_up, total);
  listed += write_share(page, "Solver", NULL, report->solver, total);
  listed += write_share(page, "Field files", NULL, report->outputs->fields.seconds, total);
  listed += write_share(page, "Checkpoints", NULL, report->checkpoints, total);
  for (const wh_component *part = all->c->component; part < all->c->component + all->c->component_count;
       part++)
    listed += write_share(page, part->type->key.name, part->file, part->seconds, total);
  listed += write_share(page, "The verdict on resolution", NULL, report->verdict, total);
  write_share(page, "All else", NULL, total - listed, total);
  fputs("</table>\n<p><code>whorl run --profile</code> divides the solver's time among its kernels.</p>\n",
        page);
}

static void write_page(FILE *page, const void *argument) {
  static const char *const columns[CURVES] = {"cfl", "pressure_iterations", "velocity_iterations", "energy",
                                              "dt",  "step_seconds"};
  const contents *all = argument;
  if (!all->c->is_for_search) read_table(all, WH_HISTORY_FILE, columns, CURVES);
  write_heading(page, all);
  write_facts(page, all);
  write_pictures(page, all);
  write_resolution(page, all);
  write_tables(page, all);
  (all->c->is_for_search ? write_residuals : write_history)(page, all);
  write_time(page, all);
  wh_html_end(page, all->c->checked.root);
}

static void write_report(wh_report *report, const char *state, const wh_resolution *resolution) {
  const wh_case *c = report->outputs->c;
  if (c->ctx->rank != 0) return;
  char error[WH_MESSAGE_SIZE]; /* the run's own must outlast a fault here */
  memcpy(error, c->ctx->error, sizeof error);
  report->written = MPI_Wtime();
  wh_pool pool = {.ctx = c->ctx};
  wh_whole_file file;
  wh_whole_file_name(c->ctx, &file, "%s/" WH_REPORT_FILE, report->outputs->folder->path);
  const contents all = {report,
                        c,
                        state,
                        resolution,
                        wh_pool_host(&pool, CURVES, sizeof *all.curves, "curves"),
                        wh_pool_host(&pool, 1, sizeof *all.plots, "plots")};
  if (pool.status != WHORL_OK || wh_whole_file_write(&file, write_page, &all) != WHORL_OK)
    wh_warn(c->ctx, "%s", whorl_last_error(c->ctx));
  else if (all.plots->lacked_memory)
    wh_warn(c->ctx, "the report lacks plots of probes, for want of memory");
  wh_pool_free(&pool);
  memcpy(c->ctx->error, error, sizeof error);
  report->cost = MPI_Wtime() - report->written;
}

void wh_report_note(wh_report *report, whorl_status status) {
  const bool due =
      !report->written || MPI_Wtime() > report->written + fmax(REFRESH_SECONDS, REFRESH_COSTS * report->cost);
  if (status != WHORL_OK)
    snprintf(report->failure, sizeof report->failure, "%s", whorl_last_error(report->outputs->c->ctx));
  else if (due && !report->now->finished)
    write_report(report, "Running", NULL);
}

/* What the outputs of the start took is listed with them. */
void wh_report_set_up(wh_report *report, whorl_status status) {
  if (!report->outputs) return;
  const wh_case *c = report->outputs->c;
  report->set_up = MPI_Wtime() - report->began - report->outputs->fields.seconds - report->checkpoints;
  for (int32_t i = 0; i < c->component_count; i++) report->set_up -= c->component[i].seconds;
  wh_report_note(report, status);
}

static void warn_of_coarse_walls(const wh_case *c, const wh_resolution *r) {
  for (const wh_wall_units *w = r->wall; wh_case_rans(c) && w < r->wall + r->wall_count; w++)
    if (w->y_plus > WH_MOST_RANS_Y_PLUS)
      wh_warn(
          c->ctx,
          "%s: case.fluid.rans: the first nodes off zone %d lie at y+ %.2g in the mean, so its friction is wrong; refine the mesh until that is below 1",
          c->path, w->label, w->y_plus);
}

/* After a failure the state means nothing, and some ranks may be gone. */
void wh_report_end(wh_report *report) {
  if (!report->outputs) return;
  if (*report->failure) {
    write_report(report, "Failed", NULL);
    return;
  }
  const wh_case *c = report->outputs->c;
  const bool finished = report->now->finished;
  const double began = MPI_Wtime();
  char error[WH_MESSAGE_SIZE];
  memcpy(error, c->ctx->error, sizeof error);
  wh_pool pool = {.ctx = c->ctx};
  wh_resolution resolution;
  const bool has_state = (finished || !c->is_for_search) && !report->lacks_state;
  const whorl_status st =
      has_state ? wh_measure_resolution(c, report->outputs->flow, c->is_for_search, &pool, &resolution)
                : WHORL_OK;
  if (st != WHORL_OK)
    wh_warn(c->ctx, "the report gets no verdict on resolution: %s", whorl_last_error(c->ctx));
  else if (has_state)
    warn_of_coarse_walls(c, &resolution);
  memcpy(c->ctx->error, error, sizeof error);
  report->verdict = MPI_Wtime() - began;
  write_report(report, finished ? "Finished" : "Stopped", has_state && st == WHORL_OK ? &resolution : NULL);
  wh_pool_free(&pool);
}
