/* A mesh on its way from a source to its final form. Each rank holds a slice of the elements, in file order.
 *
 * A source calls wh_draft_start, fills in the corners and vertices, and adds zones, sides and curves; of a 2D
 * mesh it gives only the bottom. wh_draft_finish does the rest. Calls that return a status are collective.
 * Messages leave out the file's name, which wh_mesh_load puts in front. */
#ifndef WH_MESH_DRAFT_H
#define WH_MESH_DRAFT_H

#include "base/route.h"
#include "mesh/mesh.h"
#include "mesh/parts.h"
#include "mesh/rigid.h"

enum { WH_MAX_ZONES = 1024, WH_NO_PARTNER = -1, WH_NO_REGION = -1, WH_MOST_MOTIONS = 6 };

/* What becomes of a zone's faces between two elements of the fluid. */
typedef enum {
  WH_INNER_WALLS,   /* they are walls of no thickness */
  WH_INNER_IGNORED, /* they are no boundary */
  WH_INNER_DOUBTED  /* the same with a warning, unless the zone has only such faces and gets a condition */
} wh_inner_faces;

/* A face on the boundary, or on a periodic side. */
typedef struct {
  int64_t face;    /* 6 times its element's id, plus its number there */
  int64_t partner; /* the periodic face, numbered likewise, or WH_NO_PARTNER */
  int64_t zone;    /* an index into a table of the source's, or WH_NO_ZONE */
} wh_side;

/* Of two periodic faces, the later one. */
typedef struct {
  int32_t element, face;
  int64_t image[4]; /* the vertex of the other face that each corner falls on */
  int way; /* from the other face to this: 0 for a translation, or a motion from 1, negated for its inverse */
} wh_seam;

/* Of a part among those that periodic sides make one; see mesh/frames.c. */
typedef struct {
  int64_t chain, word, minus_fold;
} wh_chain_place;

typedef struct {
  whorl_context *ctx;
  const wh_mesh_source *source;
  wh_mesh *mesh;
  wh_pool pool;         /* for what follows */
  int64_t first;        /* id of this rank's first element */
  int64_t (*vertex)[8]; /* [element][corner]: any numbers, with periodic sides apart */
  bool has_vertices;    /* if not, they are found from the coordinates */
  int64_t (*partner)[6];
  wh_inner_faces inner[WH_MAX_ZONES + 1]; /* [zone] */
  bool has_own_solids;   /* the file marks them; faces to them with no record then have the label 0 */
  bool skips_own_solids; /* the source only counts them, in their region and in the mesh's left_out */
  const wh_mesh *fluid;  /* if set, the draft is of this one's `whole` */
  int later_block;       /* its boundary records then are those of so many scalars after the temperature */
  int32_t seam_count;
  wh_seam *seam;
  int motions; /* between periodic sides, that are no translations */
  wh_rigid motion[WH_MOST_MOTIONS];
  double angle[WH_MOST_MOTIONS]; /* about the mesh's axis */
  wh_chain_place *place;         /* [element][27], if there are such motions */
  int64_t (*neighbour)[6];       /* id of the element behind each face, or -1 */
  wh_pool scratch;               /* these two are freed after each phase */
  wh_route route;
} wh_draft;

whorl_status wh_draft_create(whorl_context *ctx, const wh_mesh_source *source, wh_draft *draft);
whorl_status wh_draft_start(wh_draft *draft, int dimension, int64_t elements);
whorl_status wh_draft_finish(wh_draft *draft, wh_mesh **out);
void wh_draft_free(wh_draft *draft);

/* Refuses more elements than the ranks can count. */
whorl_status wh_draft_check_size(const wh_draft *draft, double elements);

/* Puts `copies` of each element in its place, with its curves, and deals them to the ranks anew. Copy k of
 * element e, of E, gets the id k E + e if `in_layers`, and then also its vertices and partners. Otherwise it
 * gets e copies + k. */
whorl_status wh_copy_elements(wh_draft *draft, int64_t copies, bool in_layers);

/* The index of the zone with this label and name, which is added if new. All ranks must add the same zones in
 * the same order, and at most WH_MAX_ZONES. */
int32_t wh_draft_zone(wh_draft *draft, int32_t label, const char *name);

/* The same for a zone that a case adds, to a table that may be full. Local. */
whorl_status wh_draft_new_zone(wh_draft *draft, int32_t label, const char *name, int32_t *zone);

/* The largest label of a zone so far, plus 1 if there is room. */
int32_t wh_draft_free_label(const wh_draft *draft);

/* Whether one of the fluid's conditions picks this zone. */
bool wh_has_condition(const wh_mesh_source *source, const wh_zone *zone);

/* As wh_draft_zone, for regions. Elements start in region 0, which has neither label nor name. */
int32_t wh_draft_region(wh_draft *draft, int32_t label, const char *name, bool solid);

/* Whether mesh.solid has this label or name. */
bool wh_is_listed_solid(const wh_mesh_source *source, int32_t label, const char *name);

/* Whether the elements of a region stay in the mesh. It may be WH_NO_REGION. */
static inline bool wh_keeps_region(const wh_draft *draft, int32_t region) {
  return region != WH_NO_REGION &&
         (!draft->mesh->region[region].solid || draft->mesh->region[region].conducts);
}

/* For each face of this rank, the region of the element that has the same vertices, or WH_NO_REGION. The list
 * belongs to the draft's scratch. */
whorl_status wh_look_behind_faces(wh_draft *draft, int32_t (**region)[6]);

/* For sides whose `zone` still holds a code of the source's own, not negative: lists the distinct codes of
 * all ranks in order of first appearance, and puts an index into that list in their place. */
whorl_status wh_draft_list_codes(wh_draft *draft, int32_t count, wh_side *sides, int64_t codes[WH_MAX_ZONES],
                                 int *code_count);

/* Any rank may give the sides and curves of any element. Curves are given once. The table `zone` turns a
 * side's zone into one of the mesh's. */
whorl_status wh_draft_add_sides(wh_draft *draft, int32_t count, const wh_side *sides, const int32_t *zone);
whorl_status wh_draft_set_curves(wh_draft *draft, int32_t count, const wh_curve *curves);

/* Sends record i to rank to[i]. What arrives, draft->route.received records, belongs to `pool`. */
whorl_status wh_draft_send(wh_draft *draft, int32_t count, const int *to, const void *records, size_t size,
                           wh_pool *pool, void **arrived);

/* `own` has a record for each element of this rank's slice. Fetches those of `count` elements of any rank. */
whorl_status wh_draft_fetch(wh_draft *draft, int32_t count, const int64_t *ids, const void *own, size_t size,
                            void *fetched);

/* The rank whose slice holds this element. */
static inline int wh_draft_owner(const wh_draft *draft, int64_t id) {
  return wh_slice_owner(draft->mesh->entities[3], draft->ctx->ranks, id);
}

/* Leaves the message "element N near (x, y, z) CAUSE", with the centre of that part, counting from 1. */
WH_PRINTF(4)
void wh_blame_element(whorl_context *ctx, const wh_element *element, int part, const char *format, ...);
#define wh_bad_element(...) (wh_blame_element(__VA_ARGS__), WHORL_ERR_INPUT)

typedef struct {
  uint64_t key;
  int32_t element;
} wh_ranking;

/* Sorts this rank's elements by key. `order` has an entry for each, and is left with the sorted keys. */
void wh_sort_elements(wh_mesh *mesh, wh_ranking *order);

/* Classes and checks the elements again, after their corners have moved. */
whorl_status wh_reshape_elements(wh_draft *draft);

/* The built-in source. */
whorl_status wh_draft_box(wh_draft *draft, const wh_mesh_source *source);

/* The phases of wh_draft_finish, in order. */
whorl_status wh_find_vertices(wh_draft *draft);
whorl_status wh_close_cracks(wh_draft *draft);
whorl_status wh_extrude(wh_draft *draft);
whorl_status wh_choose_regions(wh_draft *draft);
whorl_status wh_name_faces(wh_draft *draft);
whorl_status wh_leave_out_solids(wh_draft *draft);
whorl_status wh_align_corners(wh_draft *draft);
whorl_status wh_settle_curves(wh_draft *draft);
whorl_status wh_shape_elements(wh_draft *draft);
whorl_status wh_join_zones(wh_draft *draft);
whorl_status wh_find_seams(wh_draft *draft);
whorl_status wh_trace_rotations(wh_draft *draft);
whorl_status wh_number_entities(wh_draft *draft);
whorl_status wh_part_at_walls(wh_draft *draft);
whorl_status wh_settle_frames(wh_draft *draft);
whorl_status wh_settle_zones(wh_draft *draft);
whorl_status wh_look_for_gaps(wh_draft *draft);
whorl_status wh_refine(wh_draft *draft);
whorl_status wh_find_product(wh_draft *draft);
whorl_status wh_partition(wh_draft *draft);
whorl_status wh_order_elements(wh_draft *draft);
whorl_status wh_share_sections(wh_draft *draft);
whorl_status wh_loosen_elements(wh_draft *draft); /* if the mesh is to move */

#endif
