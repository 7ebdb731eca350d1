/* The directions that constraints leave free. */
#ifndef WH_SEM_DIRECTIONS_H
#define WH_SEM_DIRECTIONS_H

/* The projector onto those in which a sum of outer products has at most this share of its largest value;
 * returns how many they are. */
int wh_free_directions(const double axes[9], double share, double projector[9]);

#endif
