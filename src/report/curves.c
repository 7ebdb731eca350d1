#include "report/curves.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_COLUMNS = 64 };

static wh_stretch joined(wh_stretch a, wh_stretch b) {
  const wh_stretch *least = b.value[0] < a.value[0] ? &b : &a, *most = b.value[1] >= a.value[1] ? &b : &a;
  return (wh_stretch){{least->time[0], most->time[1]}, {least->value[0], most->value[1]}};
}

static void add_row(wh_curve_data *curve, double time, double value) {
  if (!isfinite(time) || !isfinite(value)) return;
  if (curve->rows == WH_MAX_STRETCHES * curve->rows_per_stretch) {
    curve->count /= 2;
    curve->rows_per_stretch *= 2;
    for (int i = 0; i < curve->count; i++)
      curve->stretch[i] = joined(curve->stretch[2 * i], curve->stretch[2 * i + 1]);
  }
  const wh_stretch row = {{time, time}, {value, value}};
  if (curve->rows++ % curve->rows_per_stretch == 0) curve->stretch[curve->count++] = row;
  curve->stretch[curve->count - 1] = joined(curve->stretch[curve->count - 1], row);
  curve->sum += value;
  curve->last = value;
}

/* Cuts a line into its first cells. Those that it lacks are empty. */
static void split(char *line, char *cell[MAX_COLUMNS + 1]) {
  for (int i = 0; i < MAX_COLUMNS; i++) {
    cell[i] = line;
    line += strcspn(line, ",\n");
    if (*line) *line++ = '\0';
  }
  cell[MAX_COLUMNS] = line + strlen(line);
}

static int find_column(char *const name[], const char *wanted) {
  int column = 0;
  while (column < MAX_COLUMNS && strcmp(name[column], wanted) != 0) column++;
  return column;
}

static double number(const char *cell) { return *cell ? strtod(cell, NULL) : NAN; }

void wh_read_curves(const char *path, wh_curve_data *curves, int count) {
  for (int i = 0; i < count; i++)
    curves[i] = (wh_curve_data){.column = curves[i].column, .rows_per_stretch = 1};
  FILE *file = fopen(path, "r");
  if (!file) return;
  char *line = NULL, *cell[MAX_COLUMNS + 1];
  size_t room = 0;
  int time = -1, column[MAX_COLUMNS];
  while (getline(&line, &room, file) > 0) {
    split(line, cell);
    if (time < 0) {
      time = find_column(cell, "time");
      for (int i = 0; i < count; i++) column[i] = find_column(cell, curves[i].column);
      continue;
    }
    const double now = number(cell[time]);
    for (int i = 0; i < count; i++) add_row(&curves[i], now, number(cell[column[i]]));
  }
  free(line);
  fclose(file);
}
