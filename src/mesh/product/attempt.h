/* An attempt to see a draft as a plane mesh times a line along one direction.
 *
 * The stages are collective. One that finds an obstacle returns WHORL_ERR_INPUT, with a message that names an
 * element. */
#ifndef WH_MESH_PRODUCT_ATTEMPT_H
#define WH_MESH_PRODUCT_ATTEMPT_H

#include "mesh/draft.h"
#include "mesh/product/product.h"

enum { WH_MOST_LAYERS = 4096 };

/* The lowest element of an element's column. */
typedef struct {
  int64_t id;
  uint8_t corner[4]; /* as wh_element.column_corner */
} wh_foot;

typedef struct {
  wh_draft *draft;
  wh_pool pool;
  wh_layering layering;
  wh_placing *placing; /* [element], as are the next two */
  wh_foot *foot;
  bool *is_prism;
  bool all_prisms;
  double miss; /* as in wh_product */
} wh_attempt;

/* The stages, in order. The first begins with the normal of the first element's faces across `axis`. */
whorl_status wh_find_layers(wh_attempt *attempt, int axis);
whorl_status wh_find_columns(wh_attempt *attempt);
whorl_status wh_measure_prisms(wh_attempt *attempt); /* sets `miss` even if it finds an obstacle */

/* Gives the mesh the attempt's columns. */
whorl_status wh_list_columns(const wh_attempt *attempt);

#endif
