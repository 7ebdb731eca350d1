/* Between the host's view of elements and the vectors of a space, for set-up and output. Those that
 * reach across ranks are collective. */
#ifndef WH_SEM_ASSEMBLE_H
#define WH_SEM_ASSEMBLE_H

#include "sem/space.h"

/* Sets three fields of nq^3 values, r running fastest. Of a plane only the first layer counts. Threads call
 * it at once. */
typedef void wh_element_values(const wh_space *space, int32_t element, double *values);

/* Such values: the element's mass, and the diagonal of its stiffness matrix. */
void wh_mass_and_diagonal(const wh_space *space, int32_t element, double *values);

/* Puts the values of every element into `split`, a split vector of three fields in FP64 on the device. */
whorl_status wh_fill_split(const wh_space *space, wh_element_values *values, double *split);

/* Sets a vector to the mean over each node's copies: the sum of the first field over that of the second. */
whorl_status wh_mean_of_elements(const wh_space *space, wh_element_values *values, wh_real *mean);

/* Adds up the copies in space->split, also across ranks, so that it starts with a vector for each field. */
void wh_collapse(const wh_space *space, int fields);

/* Gives each node of the split vector's first field the value of the rank that owns it. */
void wh_take_from_owners(const wh_space *space);

/* Sets the members of the space from `mass` to `usual_length`. */
whorl_status wh_assemble_diagonals(wh_space *space);

/* Combines host values, one for each listed node, across the ranks that share the node. */
whorl_status wh_combine_listed(const wh_space *space, whorl_op op, double *values);

/* The listed node at point p of a face on the boundary of the domain. */
int32_t wh_listed_at(const wh_space *space, int32_t element, int face, int p);

/* Takes a vector at that point from the element's frame to the node's; see mesh/frames.h. */
void wh_bring_face_home(const wh_space *space, int32_t element, int face, int p, double vector[3]);

/* Sets each listed node to the largest of 0 and the values of the zones that it lies on. */
whorl_status wh_largest_on_zones(const wh_space *space, const double *of_zone, double *values);

/* Copies values to the host. */
whorl_status wh_download(const wh_space *space, const wh_real *values, size_t count, double *host);

/* values[element][k][j][i] = vector + offset.
 * An offset of 0 turns -0 into 0, and one of -0 keeps all bits. */
whorl_status wh_read_elementwise(const wh_space *space, const wh_real *vector, double offset, double *values);

/* The same for a component of a vector of three fields, as each element sees it. It keeps all bits at home.
 */
whorl_status wh_read_component(const wh_space *space, const wh_real *vector, int component, double *values);

/* Collective. The reverse of both, for values on which all elements that share a node agree. On a rotated
 * seam those at home count. */
whorl_status wh_write_elementwise(const wh_space *space, const double *values, wh_real *vector);

#endif
