/* Averages of moments in time and along directions of the mesh, for the components that gather statistics.
 *
 * Each sample is weighted by the time since the one before. A *profile*, which keeps one coordinate, is
 * summed over space at each sample, and kept on the host. Otherwise the sums are fields on the device, and a
 * direction is averaged over only when they are written.
 *
 * Raw moments lose a small variance beside a large mean, so *central* averages keep other sums. Those of a
 * profile are moments about an origin, the means of its first sample. Fields hold the running means, and the
 * sums of products about them (West, Commun. ACM 22, 1979). */
#ifndef WH_SIM_COMPONENTS_AVERAGES_H
#define WH_SIM_COMPONENTS_AVERAGES_H

#include "results/rings.h"
#include "sim/components/series.h"

typedef struct {
  wh_moment_set set;
  wh_field *input[WH_MOMENT_INPUTS]; /* NULL where the set has no use for one */
} wh_moment_group;

/* The moments of central averages: WH_FLUID_BASIC, and then WH_SCALAR_BASIC or nothing. */
enum { WH_CENTRAL_MOMENTS = 16 };
typedef struct {
  const char *name;
  bool is_product;
  int of[2]; /* the places of the means of its factors */
} wh_central_moment;
extern const wh_central_moment wh_central_moments[WH_CENTRAL_MOMENTS];

typedef struct {
  bool central;           /* set before `create` */
  int kept, axis[3];      /* the coordinates that are left */
  bool around;            /* rings.axis */
  const char *coordinate; /* of a profile */
  wh_moment_group group[WH_MAX_SERIES_FIELDS];
  int group_count, moments;
  wh_rings rings;
  wh_bins bins;
  double *position;               /* of the bins */
  double start_time, last_time;   /* the last sample's is NaN if that is unknown */
  double weight;                  /* in the sums */
  double *sums;                   /* [bin][moment] of a profile, or else vectors */
  double *origin, *device_origin; /* [input][bin] */
  wh_series series;               /* unless it is a profile */
} wh_averages;

/* For a component's `read`: start_time, avg_direction, and the name of its output, which `key` gives. */
whorl_status wh_averages_read(wh_component *self, const char *key, wh_averages *a);

/* For `create`, all collective. First add sets of the flow and of `scalar`, which may be NULL, or a field. */
whorl_status wh_averages_add_set(wh_component *self, wh_averages *a, wh_moment_set set, const char *scalar);
whorl_status wh_averages_add_field(wh_component *self, wh_averages *a, const char *name);
whorl_status wh_averages_create(wh_component *self, wh_averages *a);

void wh_averages_release(wh_averages *a);

/* Collective. Adds the flow as it is now, if any time has passed. */
whorl_status wh_averages_sample(wh_component *self, wh_averages *a, const whorl_progress *now);

/* Empties the sums. */
void wh_averages_reset(wh_component *self, wh_averages *a);

/* What must be added to a moment of a central profile to give the mean; 0 for a product. */
double wh_averages_origin(const wh_averages *a, size_t bin, int moment);

/* Collective. Writes the next file of means that are no profile. */
whorl_status wh_averages_write_fields(wh_component *self, wh_averages *a, const whorl_progress *now);

/* Enters a group for these settings, which the caller leaves. False if the archive has no such averages: then
 * they start anew. */
bool wh_averages_enter_archive(wh_component *self, wh_averages *a, wh_archive *archive);

#endif
