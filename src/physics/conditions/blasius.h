/* A laminar boundary layer, which serves as a start too. In it u varies with z, v with x and w with y. */
#ifndef WH_PHYSICS_CONDITIONS_BLASIUS_H
#define WH_PHYSICS_CONDITIONS_BLASIUS_H

#include "config/reader.h"

extern const wh_key wh_blasius_keys[];

whorl_status wh_read_blasius(const wh_entry *entry, const wh_formula *velocity[3]);

#endif
