/* The coefficients of an operator for one field, if they jump from element to element. */
#ifndef WH_SOLVE_MEDIA_H
#define WH_SOLVE_MEDIA_H

#include <stdbool.h>
#include <whorl/device.h>

typedef struct {
  double stiffness, mass;
} wh_medium;

/* Their owner keeps them up to date. Pairs go by whorl_type. */
typedef struct {
  void *stiffness[2]; /* the coefficient of A, as a split vector */
  void *ratio[2];     /* that of B, as its mean by mass at each node */
  void *mass[2];      /* B with that coefficient */
  float *diagonal;    /* of A with its own */
  float *norm_mass;   /* the space's, times the square of the ratio: then a norm bounds the error */
  wh_medium *usual;   /* [element], on the host: for preconditioners */
  bool is_rough;      /* the coefficients may be far from those */
  const void *of_elements[2][2]; /* if they are exactly those: both again, on the device, for whole groups */
} wh_media;

/* Returns whether they go by elements. */
static inline bool wh_media_for_kernel(const wh_media *media, whorl_type type, const void **stiffness,
                                       const void **mass) {
  const void *const *own = media->of_elements[type];
  *stiffness = own[0] ? own[0] : media->stiffness[type];
  *mass = own[0] ? own[1] : media->ratio[type];
  return own[0];
}

#endif
