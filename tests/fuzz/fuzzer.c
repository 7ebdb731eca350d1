/* The entry points for libFuzzer: `fuzzer --TARGET [libFuzzer's arguments]`, as tools/fuzz runs it. It works
 * in the current folder, and puts the seeds into corpus/. */
#define _GNU_SOURCE
#include "targets.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static whorl_context *context;
static const fuzz_target *target;
static char path[32];
static int input;

/* Stands in for that of the tests' harness. */
void test_fail(const char *file, int line, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  fprintf(stderr, "%s:%d: ", file, line);
  vfprintf(stderr, format, arguments);
  fputc('\n', stderr);
  va_end(arguments);
  abort();
}

/* The readers want a name with the right ending. The input is both parts of a field file that is split in
 * two. */
static void name_input(void) {
  char file[32];
  input = memfd_create("input", 0);
  snprintf(file, sizeof file, "/proc/self/fd/%d", input);
  for (int part = 1; part >= 0; part--) {
    snprintf(path, sizeof path, "input%d%s", part, target->ending);
    unlink(path);
    REQUIRE(input >= 0 && symlink(file, path) == 0);
  }
}

int LLVMFuzzerInitialize(int *argc, char ***argv) {
  const char *name = *argc > 1 && strncmp((*argv)[1], "--", 2) == 0 ? (*argv)[1] + 2 : "";
  for (target = fuzz_targets; target->name && strcmp(target->name, name) != 0;) target++;
  if (!target->name) test_fail(__FILE__, __LINE__, "there is no target \"%s\"", name);
  setenv("OMPI_MCA_opal_signal", "", 1); /* libFuzzer leaves alone a signal that has a handler */
  MPI_Init(NULL, NULL);
  const whorl_context_options options = {.size = sizeof options, .backend = WHORL_BACKEND_CPU};
  REQUIRE(whorl_context_create(MPI_COMM_WORLD, &options, &context) == WHORL_OK);
  fuzz_start(context);
  name_input();
  if (mkdir("corpus", 0777) == 0) {
    REQUIRE(chdir("corpus") == 0);
    fuzz_write_seeds(context, target);
    REQUIRE(chdir("..") == 0);
  }
  return 0;
}

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);

/* Near 1, or of any size up to 10^range. */
static double any_number(unsigned seed, double range) {
  return (seed & 16 ? -1 : 1) * pow(10, (seed & 8 ? 1.5 : range) * test_random(seed + 1));
}

/* A vertex stands in a binary file once for each of its elements, and a change to one copy is refused early.
 */
static void change_all_copies(uint8_t *data, size_t size, size_t place, unsigned seed) {
  const size_t width = seed & 4 ? sizeof(double) : sizeof(float);
  const double number = any_number(seed, width == sizeof(double) ? 325 : 39);
  uint8_t old[sizeof(double)], fresh[sizeof(double)];
  memcpy(old, data + place, width);
  memcpy(fresh, width == sizeof(double) ? (const void *)&number : &(float){(float)number}, width);
  if (seed & 32) LLVMFuzzerMutate(memcpy(fresh, old, width), width, width);
  for (uint8_t *at = data; (at = memmem(at, data + size - at, old, width)); at += width)
    memcpy(at, fresh, width);
}

/* Replaces the next number in a text, and returns the new size. */
static size_t change_number(uint8_t *data, size_t size, size_t room, size_t place, unsigned seed) {
  while (place < size && !isdigit(data[place])) place++;
  size_t end = place;
  while (end < size && data[end] && strchr("0123456789.e-", data[end])) end++;
  char text[32];
  const size_t length = seed & 4 ? snprintf(text, sizeof text, "%.3g", any_number(seed, 325))
                                 : snprintf(text, sizeof text, "%.0f", any_number(seed, 20));
  if (size - (end - place) + length > room) return size;
  memmove(data + place + length, data + end, size - end);
  memcpy(data + place, text, length);
  return size - (end - place) + length;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed) {
  if (seed % 4 != 0 || size < sizeof(double)) return LLVMFuzzerMutate(data, size, room);
  const size_t place = (size_t)(fabs(test_random(seed)) * (double)(size - sizeof(double)));
  if (!memchr(data, 0, size)) return change_number(data, size, room, place, seed);
  change_all_copies(data, size, place, seed);
  return size;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  REQUIRE(pwrite(input, data, size, 0) == (ssize_t)size && ftruncate(input, (off_t)size) == 0);
  fuzz_read(context, target, path);
  return 0;
}
