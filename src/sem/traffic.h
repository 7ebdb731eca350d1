/* The bytes that a kernel must move, for the profile: each array that it touches, once. */
#ifndef WH_SEM_TRAFFIC_H
#define WH_SEM_TRAFFIC_H

#include "sem/space.h"

/* `args` are the kernel's arguments. Returns 0 for a kernel that moves too little to matter. */
double wh_traffic(const wh_space *space, whorl_type type, const char *kernel, const void *args);

#endif
