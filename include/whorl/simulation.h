/* Runs a case file, one step at a time. docs/case.md describes cases and what they write. */
#ifndef WHORL_SIMULATION_H
#define WHORL_SIMULATION_H

#include <whorl/device.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct whorl_simulation whorl_simulation;

/** What a callback is asked for. Only the library makes one, and new fields go last. */
typedef struct {
  const char *field;     /**< "u", "v", "w", "p", or the name of a scalar. */
  const char *zone_name; /**< For boundary values, the zone's name, which may be empty; otherwise NULL. */
  int32_t zone_label;
  double time;
  size_t count; /**< Never zero. For a source, the points are those of whorl_simulation_points. */
  const double *x, *y, *z;
  whorl_stream *stream; /**< With callbacks_on_device, all work on the arrays must go to this stream. */
} whorl_request;

/** Sets values[i], which is zero at first, for each point of the request. Returns 0, or else the call that
 * led here fails on all ranks. Ranks are asked at different times or not at all, so it must not communicate,
 * nor call this header's functions. Ranks that share a point must give it the same value. */
typedef int whorl_callback(void *data, const whorl_request *request, double *values);

typedef struct {
  size_t size; /**< sizeof this struct. New fields go last, and zero always means "default". */
  const char *output_directory; /**< Replaces the case's own. */
  const char *const *settings;  /**< Changes to the case, such as "time.end_time=2", applied in order. */
  int32_t setting_count;
  int32_t fresh;   /**< If not zero, the run does not resume, and replaces any case's results. */
  int32_t strict;  /**< If not zero, a warning is an error. */
  int32_t profile; /**< If not zero, kernels are timed, and their table is logged at the end. */
  /** For the entries of the case whose type has "user" in it: initial conditions, boundary conditions and
   *  source terms. The last two are asked at every step, for the time at its end. */
  whorl_callback *start, *boundary, *source;
  void *callback_data;
  int32_t callbacks_on_device; /**< If not zero, the arrays that they get are in the device's memory. */
} whorl_simulation_options;

/** Why a run should stop before its end. */
typedef enum {
  WHORL_STOP_BY_TIMELIMIT = 1, /**< The case's job_timelimit has passed. */
  WHORL_STOP_BY_SLURM = 2,     /**< The Slurm job is about to end. */
  WHORL_STOP_BY_FILE = 3       /**< The output folder had an empty file named STOP. */
} whorl_stop_cause;

/** Where a run stands: the last row of its history.csv, or zeros for what no step has measured yet. Only the
 *  library makes one, and new fields go last. */
typedef struct {
  int64_t step;
  double time, start_time, end_time;
  double dt, cfl; /**< Of the last step; the CFL number is that of the field it started from. */
  double energy;  /**< The volume mean of |u|^2 / 2. */
  double step_seconds;
  int32_t pressure_iterations, velocity_iterations;
  int32_t finished;    /**< Not zero once the time is end_time. */
  int32_t out_of_time; /**< Zero, or a whorl_stop_cause. The step that set it wrote a checkpoint. */
} whorl_progress;

/** Collective. Reads the case and its mesh, takes the output folder, and writes what is due at the start.
 *  If the folder holds a checkpoint of the case, it resumes instead, and may be finished already.
 *  Borrows `ctx` until destroyed. `options` may be NULL. On failure *out is NULL; earlier results are removed
 *  only after the case has been accepted. */
whorl_status whorl_simulation_create(whorl_context *ctx, const char *case_file,
                                     const whorl_simulation_options *options, whorl_simulation **out);

/** Collective. Accepts NULL. */
void whorl_simulation_destroy(whorl_simulation *simulation);

/** Collective. Takes one step and writes what is due. A run that has finished or failed takes no more. */
whorl_status whorl_simulation_step(whorl_simulation *simulation);

/** Collective. Writes a checkpoint of the current state, unless there is one. If the case has switched them
 * off, it takes `force` to write one. A run that has failed gets none. */
whorl_status whorl_simulation_checkpoint(whorl_simulation *simulation, int32_t force);

/** Lives as long as the simulation, and follows its steps. But for step_seconds, all ranks see the same. */
const whorl_progress *whorl_simulation_progress(const whorl_simulation *simulation);

/** The number of this rank's points. A point where ranks meet is on each of them. The arrays below have a
 * value for each, and may be on the host or the device. */
size_t whorl_simulation_point_count(const whorl_simulation *simulation);

/** Collective. The positions of the points, and weights with which a sum over all points of all ranks is the
 *  integral over the domain. Any array may be NULL. */
whorl_status whorl_simulation_points(whorl_simulation *simulation, double *x, double *y, double *z,
                                     double *weight);

/** Collective. Copies "u", "v", "w", "p", a scalar or an eddy viscosity. */
whorl_status whorl_simulation_read(whorl_simulation *simulation, const char *field, double *values);

/** Collective. Replaces a field other than an eddy viscosity; the next step goes on from there. Where ranks
 *  meet, the value with a weight above zero holds. Values that are not finite are refused,
 *  and change nothing. */
whorl_status whorl_simulation_write(whorl_simulation *simulation, const char *field, const double *values);

#ifdef __cplusplus
}
#endif
#endif
