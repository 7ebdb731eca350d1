/* Linear combinations and inner products of the vectors of a space. */
#ifndef WH_SEM_VECTOR_H
#define WH_SEM_VECTOR_H

#include "sem/affine.h"
#include "sem/space.h"

void wh_copy_vector(const wh_space *space, const wh_real *from, wh_real *to);
void wh_zero_vector(const wh_space *space, int fields, wh_real *vector);

/* y = the sum of c[j] x[j] over j < count, for each field. y may be x[0]. */
void wh_combine(const wh_space *space, whorl_type type, int fields, int count, const double *c,
                const void *const *x, void *y);

/* The same from the space's precision to this one, for one term or two. */
void wh_combine_as(const wh_space *space, whorl_type type, int fields, int count, const double *c,
                   const wh_real *const *x, void *y);

/* y = x, for each field, from one precision to another or the same. */
void wh_convert(const wh_space *space, int fields, whorl_type from, const void *x, whorl_type to, void *y);

/* Sets y to weight (constant + c[0] x[0] + c[1] x[1]), or adds that, from node on.first on. The weight and
 * each x may be NULL. */
void wh_affine_set(const wh_space *space, wh_affine_args args);
void wh_affine_add(const wh_space *space, wh_affine_args args);

/* y = (source + scale times the sum of the copies in the split vector) / mass, for three fields. The split
 * vector is of this type, and the source may be NULL. */
void wh_average(const wh_space *space, whorl_type type, const wh_real *source, double scale, wh_real *y);

/* y = the sum of the copies in the split vector, whose halo is complete. */
void wh_add_copies(const wh_space *space, int fields, wh_real *y);

void wh_divide_by_mass(const wh_space *space, const wh_real *x,
                       wh_real *y);                                   /* for three fields; y may be x */
void wh_invert(const wh_space *space, const wh_real *x, wh_real *y);  /* y = 1 / x */
void wh_lengths(const wh_space *space, const wh_real *x, wh_real *y); /* of three fields; y may be x */

/* Collective. Of a scalar, averaged by mass where elements meet. y may be x. Uses the split vector. */
void wh_gradient_of(const wh_space *space, const wh_real *x, wh_real *y);

/* Leaves this rank's part of the sum over the nodes in *sum, on the device. */
void wh_total(const wh_space *space, const wh_real *field, double *sum);
void wh_own_integral(const wh_space *space, const wh_real *field, double *sum); /* likewise */

enum { WH_MAX_DOTS = WH_MAX_REDUCED / 2 };

/* Collective, and waits. with_a[j] = a . x[j] and with_b[j] = b . x[j] for j < count, for one field. with_b
 * may be NULL. */
whorl_status wh_dots(const wh_space *space, whorl_type type, const void *a, const void *b, int count,
                     const void *const *x, double *with_a, double *with_b);

typedef struct {
  double nodal_square, mean, square; /* means over the nodes, and over the volume */
} wh_means;

/* Collective, and wait. These are for one field. The largest is that from node `first` on, or 0 if that is
 * more. */
whorl_status wh_means_of(const wh_space *space, const wh_real *field, wh_means *means);
whorl_status wh_largest_of(const wh_space *space, const wh_real *field, int32_t first, double *largest);

/* Collective, and waits. The volume mean of |u|^2, for three fields. */
whorl_status wh_mean_square(const wh_space *space, const wh_real *u, double *square);

/* Collective, and waits. The volume mean of |grad f|^2, summed over the fields. Uses the split vector. */
whorl_status wh_square_slope(const wh_space *space, int fields, const wh_real *vector, double *mean);

/* Collective. The volume is on the device. */
void wh_remove_mean(const wh_space *space, const double *volume, wh_real *field);

/* Collective, and waits. The integral of one field over the domain. */
whorl_status wh_integral(const wh_space *space, const wh_real *field, double *integral);

#endif
