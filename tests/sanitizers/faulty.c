/* Commits the fault that its argument names. */
#include <stdlib.h>
#include <string.h>
#include <whorl/whorl.h>

int main(int argc, char **argv) {
  if (argc != 2) return EXIT_FAILURE;
  MPI_Init(NULL, NULL);
  volatile int result = 0;
  for (int copy = 0; copy < 3; copy++) { /* a register may keep one in sight */
    char *schema = whorl_case_schema();
    if (strcmp(argv[1], "overrun") == 0) result = (unsigned char)schema[-1];
    if (strcmp(argv[1], "cast") == 0) result = (int)(1e10 * argc);
    if (strcmp(argv[1], "leak") != 0) free(schema);
  }
  MPI_Finalize();
  return result;
}
