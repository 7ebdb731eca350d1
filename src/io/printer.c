#include "io/printer.h"

#include "base/c_locale.h"
#include <errno.h>
#include <string.h>

static void *print_block(void *printer) {
  wh_printer *p = printer;
  FILE *file = p->table.file;
  locale_t previous = wh_enter_c_locale();
  char time[32];
  snprintf(time, sizeof time, "%.17g", p->time);
  for (size_t row = 0; row < p->rows; row++) {
    fputs(time, file);
    for (size_t column = 0; column < p->columns; column++)
      fprintf(file, ",%.17g", p->values[column * p->rows + row]);
    putc('\n', file);
  }
  if (fflush(file) != 0 || ferror(file)) p->error = errno ? errno : EIO;
  wh_leave_c_locale(previous);
  return NULL;
}

whorl_status wh_printer_start(wh_printer *p, double time) {
  if (!p->table.file) return WHORL_OK;
  p->time = time;
  const int error = pthread_create(&p->thread, NULL, print_block, p);
  p->busy = error == 0;
  if (p->busy) return WHORL_OK;
  p->error = error;
  return wh_printer_wait(p);
}

whorl_status wh_printer_wait(wh_printer *p) {
  if (p->busy) pthread_join(p->thread, NULL);
  p->busy = false;
  if (!p->error) return WHORL_OK;
  return wh_fail(p->table.ctx, WHORL_ERR_IO, "cannot write %s: %s", p->table.path, strerror(p->error));
}

void wh_printer_close(wh_printer *p) {
  if (p->busy) pthread_join(p->thread, NULL);
  p->busy = false;
  wh_csv_close(&p->table);
}
