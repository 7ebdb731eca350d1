/* Part of every program of a build with WHORL_SANITIZE: the sanitizers' options, and what keeps the leaks of
 * other libraries out of their reports. */
#include <mpi.h>
#include <sanitizer/lsan_interface.h>

// NOLINTBEGIN(bugprone-reserved-identifier): the sanitizers look for these names

/* A report has a status of its own, since tests expect 1 of a run that fails. They also ask for too much
 * memory on purpose, and preload libraries. */
const char *__asan_default_options(void) {
  return "exitcode=99:allocator_may_return_null=1:verify_asan_link_order=0:quarantine_size_mb=32";
}

const char *__ubsan_default_options(void) { return "exitcode=99:print_stacktrace=1"; }
const char *__lsan_default_options(void) { return "print_suppressions=0"; }

/* Open MPI loses what the threads of its process manager allocate, and a name for each file that it opens.
 * HDF5 loses a header whose checksum is wrong. Whorl frees no block that one of these has allocated. */
const char *__lsan_default_suppressions(void) {
  return "leak:libevent\nleak:libpmix\nleak:mca_sharedfp_\nleak:libhdf5\n";
}

// NOLINTEND(bugprone-reserved-identifier)

/* A library that is unloaded takes its pointers along, and its name from the report. */
int dlclose(void *library) {
  (void)library;
  return 0;
}

/* Open MPI never frees much of what it allocates as it starts. */
int MPI_Init_thread(int *argc, char ***argv, int required, int *provided) {
  __lsan_disable();
  const int result = PMPI_Init_thread(argc, argv, required, provided);
  __lsan_enable();
  return result;
}

int MPI_Init(int *argc, char ***argv) { return MPI_Init_thread(argc, argv, MPI_THREAD_SINGLE, &(int){0}); }

/* Here it loses a text. Only a test calls this. */
int MPI_Intercomm_create(MPI_Comm local, int leader, MPI_Comm bridge, int remote, int tag, MPI_Comm *out) {
  __lsan_disable();
  const int result = PMPI_Intercomm_create(local, leader, bridge, remote, tag, out);
  __lsan_enable();
  return result;
}
