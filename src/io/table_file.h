/* A function of one variable, from two columns of a text file. docs/case.md says what it may look like. */
#ifndef WH_IO_TABLE_FILE_H
#define WH_IO_TABLE_FILE_H

#include "device/pool.h"

/* By its name in the header, or else by its number from 1. */
typedef struct {
  const char *name;
  int number;
} wh_column_choice;

/* Local. `columns` are those of the argument and the value, or NULL for a file that has only these two.
 * *table is in the pool, laid out as base/formula.h says, and linear. */
whorl_status wh_table_file_read(wh_pool *pool, const char *path, const wh_column_choice *columns,
                                double **table);

#endif
