/* Every type of component. */
#include "physics/lists.h"
#include "sim/components/keys.h"

/* X(name) stands for wh_name_component. */
/* clang-format off */
#define TYPES(X) \
  X(force_torque) X(wall) \
  X(heat_flux) X(probes) X(integrals) X(slice) \
  X(inflow_planes) X(particles) \
  X(curl) X(div) X(divergence) X(grad) X(gradient) X(weak_grad) X(weak_gradient) X(derivative) \
  X(lambda2) X(q_criterion) X(field_writer) \
  X(resolution) X(spectral_error) X(surface) X(isosurface) \
  X(statistics) X(fluid_stats) X(scalar_stats) X(user_stats) X(profiles) X(time_spectra) X(line_spectra)
/* clang-format on */

#define DECLARE(name) extern const wh_component_type wh_##name##_component;
TYPES(DECLARE)

#define KEY_OF(name) &wh_##name##_component.key,
const wh_key *const wh_component_kinds[] = {TYPES(KEY_OF) WH_MODELS(WH_MODEL_KEY) NULL};
