/* Appends blocks of rows to a table while the next step runs: printing a block takes longer than computing
 * it. Only rank 0 writes, so only there can a call fail. */
#ifndef WH_IO_PRINTER_H
#define WH_IO_PRINTER_H

#include "io/csv.h"
#include <pthread.h>

typedef struct {
  wh_csv table;
  size_t rows, columns;
  double *values; /* [column][row]: the owner's, to fill between `wait` and `start` */
  /* The rest is its own. */
  double time;
  pthread_t thread;
  bool busy;
  int error; /* the thread's errno */
} wh_printer;

/* Each row begins with the time. */
whorl_status wh_printer_start(wh_printer *printer, double time);

/* All blocks are in the file on return. */
whorl_status wh_printer_wait(wh_printer *printer);

void wh_printer_close(wh_printer *printer); /* Accepts a zeroed one. */

#endif
