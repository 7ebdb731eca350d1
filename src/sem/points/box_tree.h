/* Builds the trees of sem/points/box_walk.h. */
#ifndef WH_SEM_POINTS_BOX_TREE_H
#define WH_SEM_POINTS_BOX_TREE_H

#include "sem/points/box_walk.h"

/* Fills 2 count - 1 nodes of `tree`, or none for no leaves. Reorders `leaves`. */
void wh_build_box_tree(int32_t count, wh_box *leaves, wh_box *tree);

/* Writes up to 2^depth nodes that together hold all leaves of a tree that has some, and returns how many. */
int wh_cover_box_tree(const wh_box *tree, int32_t node, int depth, wh_box *cover);

#endif
