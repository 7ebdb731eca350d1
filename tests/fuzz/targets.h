/* What the fuzzer and its replay do with a file, for each parser. */
#ifndef TEST_FUZZ_TARGETS_H
#define TEST_FUZZ_TARGETS_H

#include "io/mesh_file.h"
#include "support/harness.h"

typedef struct {
  const char *name, *ending; /* of the target, and of its files */
  whorl_status (*read)(whorl_context *ctx, const char *path);
} fuzz_target;

/* Up to one with no name. */
extern const fuzz_target fuzz_targets[];

/* Field files, checkpoints and cases are read onto this mesh, of two elements. It lasts from fuzz_start to
 * fuzz_end, which are collective, since to make it takes longer than to read a file. */
extern wh_mesh *fuzz_mesh;
void fuzz_start(whorl_context *ctx);
void fuzz_end(void);

/* Collective. Reads the file as far as the command would before it computes. Requires that the result is
 * sound, or else that the file is refused as bad input, and that no memory stays behind. */
whorl_status fuzz_read(whorl_context *ctx, const fuzz_target *target, const char *path);

/* Collective. Writes small sound files for the target into the working folder, with names that start with
 * "seed". Those of .msh need Gmsh: without it there are none. */
void fuzz_write_seeds(whorl_context *ctx, const fuzz_target *target);

/* The start of a file, as a text. Valid until the next call. */
const char *fuzz_text_of(const char *path);

#endif
