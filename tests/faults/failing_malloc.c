#define _GNU_SOURCE
#include "failing_malloc.h"

#include "device/runtime.h"
#include <errno.h>
#include <execinfo.h>
#include <link.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MOST_ALLOCATIONS = 1 << 17, DEPTH = 32 };

static long asked, failing = -1, held;
static void *blocks; /* a tree of those that are held */
static uint64_t paths[MOST_ALLOCATIONS];

/* A pool takes a block, a record and a place in its tree, and fails alike for all three. So of the last two
 * only the place counts, not the way there. */
static bool must_fail(int depth) {
  if (failing < 0) {
    void *callers[DEPTH];
    const int count = backtrace(callers, depth);
    REQUIRE(asked < MOST_ALLOCATIONS);
    paths[asked] = 0;
    for (int i = 0; i < count; i++)
      paths[asked] = (paths[asked] + (uintptr_t)callers[i]) * 0x9e3779b97f4a7c15U;
  }
  if (asked++ != failing) return false;
  errno = ENOMEM;
  return true;
}

bool failing_malloc_is_new_path(long index) {
  for (long earlier = 0; earlier < index; earlier++)
    if (paths[earlier] == paths[index]) return false;
  return true;
}

static int compare(const void *a, const void *b) {
  return ((uintptr_t)a > (uintptr_t)b) - ((uintptr_t)a < (uintptr_t)b);
}

static void *hold(void *block) {
  if (block && tsearch(block, &blocks, compare)) held++;
  return block;
}

static void let_go(void *block) {
  if (tdelete(block, &blocks, compare)) held--;
}

static void *our_malloc(size_t bytes) { return must_fail(4) ? NULL : hold(malloc(bytes)); }
static void *our_calloc(size_t count, size_t size) {
  return must_fail(DEPTH) ? NULL : hold(calloc(count, size));
}
static char *our_strdup(const char *text) { return must_fail(DEPTH) ? NULL : hold(strdup(text)); }
static FILE *our_open_memstream(char **text, size_t *length) {
  return must_fail(DEPTH) ? NULL : open_memstream(text, length);
}

static void *our_tsearch(const void *key, void **root, int (*order)(const void *, const void *)) {
  return must_fail(3) ? NULL : tsearch(key, root, order);
}

static void *our_realloc(void *block, size_t bytes) {
  if (must_fail(4)) return NULL;
  let_go(block);
  return hold(realloc(block, bytes));
}

static int our_posix_memalign(void **out, size_t alignment, size_t bytes) {
  if (must_fail(DEPTH) || posix_memalign(out, alignment, bytes) != 0) return ENOMEM;
  hold(*out);
  return 0;
}

void failing_malloc_free(void *block) {
  let_go(block);
  free(block);
}

/* Waiting for the disk would take most of the time. */
static int skip_sync(int descriptor) {
  (void)descriptor;
  return 0;
}

static void *replacement(const char *name) {
  const struct {
    const char *name;
    void *function;
  } ours[] = {{"malloc", our_malloc},
              {"calloc", our_calloc},
              {"realloc", our_realloc},
              {"strdup", our_strdup},
              {"tsearch", our_tsearch},
              {"open_memstream", our_open_memstream},
              {"posix_memalign", our_posix_memalign},
              {"free", failing_malloc_free},
              {"fsync", skip_sync},
              {"fdatasync", skip_sync}};
  for (size_t i = 0; i < sizeof ours / sizeof *ours; i++)
    if (strcmp(name, ours[i].name) == 0) return ours[i].function;
  return NULL;
}

/* NOLINTBEGIN(performance-no-int-to-ptr) */
static void redirect(const struct link_map *library, const uintptr_t *entry, int table, int size) {
  const Elf64_Rela *first = (const Elf64_Rela *)entry[table];
  const uintptr_t page = (uintptr_t)sysconf(_SC_PAGESIZE);
  for (const Elf64_Rela *r = first; r < first + entry[size] / sizeof *r; r++) {
    const Elf64_Sym *symbol = (const Elf64_Sym *)entry[DT_SYMTAB] + ELF64_R_SYM(r->r_info);
    void *function = replacement((const char *)entry[DT_STRTAB] + symbol->st_name);
    const uintptr_t slot = library->l_addr + r->r_offset;
    if (!function) continue;
    REQUIRE(mprotect((void *)(slot / page * page), page, PROT_READ | PROT_WRITE) == 0);
    *(void **)slot = function;
  }
}
/* NOLINTEND(performance-no-int-to-ptr) */

static const wh_runtime *gpu;

static const char *allocate_on_gpu(int kind, size_t bytes, void **out) {
  return must_fail(DEPTH) ? "out of memory" : gpu->allocate(kind, bytes, out);
}

void failing_malloc_install(whorl_context *ctx) {
  static wh_runtime ours;
  if (ctx->backend == WHORL_BACKEND_CUDA && !gpu) {
    gpu = ctx->device->runtime;
    ours = *gpu;
    ours.allocate = allocate_on_gpu;
    ctx->device->runtime = &ours;
  }
  if (gpu) return;
  Dl_info place;
  struct link_map *library;
  REQUIRE(dladdr1(whorl_version(), &place, (void **)&library, RTLD_DL_LINKMAP));
  uintptr_t entry[DT_NUM] = {0};
  for (const Elf64_Dyn *d = library->l_ld; d->d_tag != DT_NULL; d++)
    if (d->d_tag < DT_NUM) entry[d->d_tag] = d->d_un.d_val;
  redirect(library, entry, DT_JMPREL, DT_PLTRELSZ);
  redirect(library, entry, DT_RELA, DT_RELASZ);
}

static void keep(void *block) { (void)block; }

void failing_malloc_arm(long index) {
  tdestroy(blocks, keep);
  blocks = NULL;
  asked = held = 0;
  failing = index;
}

long failing_malloc_count(void) { return asked; }
long failing_malloc_leaks(void) { return held; }
