/* whorl steady and whorl stability. */
#include "job.h"
#include "progress.h"

#include <math.h>
#include <stdio.h>

typedef struct {
  const cli_job *job;
  cli_progress progress;
  int signal_number;
  whorl_search_progress last; /* but for what it points to */
} watch;

static void print_modes(const whorl_search_options *search, const whorl_search_progress *now) {
  const bool grows = search->kind == WHORL_OPTIMAL_GROWTH;
  if (now->mode_count > 0) printf("%16s %16s %9s\n", "growth rate", grows ? "gain" : "frequency", "residual");
  for (int32_t n = 0; n < now->mode_count; n++)
    printf("%16.9g %16.9g %9.1e\n", now->growth_rate[n],
           grows ? exp(2 * now->growth_rate[n] * search->growth_time) : now->frequency[n],
           now->mode_residual[n]);
}

static int follow(void *data, const whorl_search_progress *now) {
  watch *w = data;
  w->last = *now;
  cli_search_show(&w->progress, now);
  if (now->finished && cli_is_root()) print_modes(&w->job->search, now);
  w->signal_number = cli_agreed_signal(&(int){0});
  return w->signal_number || now->steps >= w->job->steps;
}

static int search(whorl_context *ctx, cli_job *job, bool *is_cut_short) {
  watch w = {job, cli_progress_begin(job->steps), .last.residual = NAN};
  job->search.callback = follow;
  job->search.callback_data = &w;
  const whorl_status status = whorl_search(ctx, job->case_file, &job->options, &job->search);
  *is_cut_short = !w.last.finished && (w.signal_number || w.last.out_of_time);
  if (status == WHORL_OK)
    cli_search_end(&w.progress, &w.last,
                   w.last.finished ? "" : cli_cause_of_stop(w.signal_number, w.last.out_of_time));
  return cli_report(ctx, status);
}

static int search_modes(whorl_context *ctx, cli_job *job, bool *is_cut_short) {
  if (job->search.kind == 0) job->search.kind = WHORL_DIRECT_MODES;
  return search(ctx, job, is_cut_short);
}

static int steady_main(int argc, char **argv) { return cli_do_job(argc, argv, &cli_steady, search); }

static int stability_main(int argc, char **argv) {
  return cli_do_job(argc, argv, &cli_stability, search_modes);
}

#define STEPS_HELP "stop at the first iteration that ends after N more steps; the search can resume"
#define ITERATIONS_OPTION                                                                                    \
  {                                                                                                          \
    'i', "max-iterations", "fail after so many iterations, counted from the first start", { .name = "N" }    \
  }

static const cli_option steady_options[] = {
    {'e',
     "tolerance",
     "the error that the state may have, as a share of itself; by default 1e-7, or with RANS 1e-4",
     {.name = "X"}},
    ITERATIONS_OPTION,
    CLI_JOB_OPTIONS(STEPS_HELP),
    {0}};

static const cli_option stability_options[] = {
    {'m', "modes", "how many to find, at least; by default 1", {.name = "N"}},
    {'a', "adjoint", "find the adjoint modes", {0}},
    {'g', "growth", "find the disturbances that gain the most energy in the time T", {.name = "T"}},
    {'k', "wavenumber", "along z, or round the axis, of the disturbances of a 2D flow", {.name = "K"}},
    {'e', "tolerance", "the residual that a mode may have; by default 1e-6", {.name = "X"}},
    ITERATIONS_OPTION,
    CLI_JOB_OPTIONS(STEPS_HELP),
    {0}};

const cli_command cli_steady = {
    .name = "steady",
    .summary = "Find a steady state of a case, stable or not.",
    .details =
        "The search starts from the initial condition, and writes what a run writes at its end. If it is stopped, the same command resumes it.",
    .argument = {"CASE", .endings = "json|case"},
    .options = steady_options,
    .parallel = true,
    .main = steady_main};

const cli_command cli_stability = {
    .name = "stability",
    .summary = "Find the leading modes of a steady flow, or its optimal disturbances.",
    .details =
        "The base flow is the case's initial condition, such as the file that `whorl steady` has written. If the search is stopped, the same command resumes it.",
    .argument = {"CASE", .endings = "json|case"},
    .options = stability_options,
    .parallel = true,
    .main = stability_main};
