/* Finds points in a curved mesh of hexahedra that is spread over the ranks, and evaluates fields there.
 *
 * Coordinates and fields are element-wise. With n = order + 1 Gauss-Lobatto-Legendre nodes a direction, node
 * (i, j, k) of element e is at ((e n + k) n + j) n + i. Any rank may have no elements, or no points. */
#ifndef WHORL_POINTS_H
#define WHORL_POINTS_H

#include <whorl/device.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct whorl_locator whorl_locator; /**< A mesh, prepared for searches. */
typedef struct whorl_points whorl_points;   /**< Points that have been found, prepared for evaluation. */

typedef struct {
  size_t size;             /**< sizeof this struct. New fields go last, and zero always means "default". */
  int32_t elements;        /**< On this rank. */
  int32_t order;           /**< 1 to 15, the same on every rank. */
  const double *x, *y, *z; /**< Host or device memory. */
  double tolerance;        /**< A length. By default 1e-10 of the diagonal of the mesh's bounding box. */
} whorl_locator_mesh;

typedef struct {
  size_t size;            /**< sizeof this struct. New fields go last, and zero always means "default". */
  int32_t count;          /**< The points that this rank asks for. They may lie anywhere. */
  const double *position; /**< x, y and z of each point in turn. Host or device memory. */
  double reach; /**< Outside points up to this far away take the values of the mesh's nearest point. */
} whorl_points_query;

typedef enum {
  WHORL_POINT_INSIDE = 0,   /**< That includes faces, edges and vertices between elements. */
  WHORL_POINT_BOUNDARY = 1, /**< Within the tolerance, either way, of a face with no element behind it. */
  WHORL_POINT_OUTSIDE = 2
} whorl_point_status;

/** The point of the mesh that is nearest to the one asked for. It comes in arrays, so it never grows. */
typedef struct {
  int32_t status;        /**< A whorl_point_status. */
  int32_t rank, element; /**< The element's number on that rank. Both are -1 if the mesh is empty. */
  double r[3];           /**< Reference coordinates, in [-1, 1], along i, j and k. */
  double distance;
} whorl_location;

/** What one evaluation works on. All ranks give the same type, number of fields and order. */
typedef struct {
  size_t size;     /**< sizeof this struct. New fields go last, and zero always means "default". */
  int32_t type;    /**< WHORL_FLOAT64, the default, or WHORL_FLOAT32. */
  int32_t fields;  /**< Default 1. */
  int32_t order;   /**< Of the fields, 1 to 15. By default the mesh's. */
  const void *u;   /**< Device memory. Field f starts at u[f * u_stride]. */
  size_t u_stride; /**< In values. Default: the number of nodes on this rank. */
  void *v;         /**< Device memory. Field f at point p goes to v[f * v_stride + p]. */
  size_t v_stride; /**< In values. Default: the number of points that this rank asked for. */
} whorl_points_data;

/** Collective. Copies the coordinates, after the work on the context's own stream, and borrows `ctx`. */
whorl_status whorl_locator_create(whorl_context *ctx, const whorl_locator_mesh *mesh, whorl_locator **out);
void whorl_locator_destroy(whorl_locator *locator); /**< Accepts NULL. */

/** Collective. Searches on the stream, and waits for the end. The result may outlive the locator. */
whorl_status whorl_points_find(whorl_locator *locator, whorl_stream *stream, const whorl_points_query *query,
                               whorl_points **out);
void whorl_points_destroy(whorl_points *points); /**< Accepts NULL. */

/** Host memory that belongs to `points`: a location for each point, in the order asked. */
const whorl_location *whorl_points_locations(const whorl_points *points);

/** Collective. An outside point beyond the query's reach gets NaN. On one rank this only puts work on the
 *  stream; on several it also waits for the stream, to exchange the values. */
whorl_status whorl_points_evaluate(whorl_points *points, whorl_stream *stream, const whorl_points_data *data);

#ifdef __cplusplus
}
#endif
#endif
