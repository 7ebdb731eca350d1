/* Starts MPI, and shares a node's cores among its ranks. */
#define _GNU_SOURCE
#include "cli.h"

#include <dlfcn.h>
#include <omp.h>
#include <sched.h>
#include <stdlib.h>

/* A lone process needs neither Open MPI's daemon nor its search for networks, which take most of a second. */
static void prepare_single_rank(void) {
  if (getenv("OMPI_COMM_WORLD_SIZE") || getenv("PMIX_RANK") || getenv("PMI_RANK") || getenv("SLURM_STEP_ID"))
    return;
  setenv("OMPI_MCA_ess_singleton_isolated", "1", 0);
  /* Without the daemon, all lone processes would share one session folder and remove it under each other. */
  setenv("OMPI_MCA_orte_create_session_dirs", "0", 0);
  setenv("OMPI_MCA_sharedfp", "^sm", 0); /* it needs that folder */
  setenv("OMPI_MCA_pml", "ob1", 0);
  setenv("OMPI_MCA_btl", "self", 0);
}

/* Collective. Each core that this rank may use counts as one over the number of ranks that may use it. */
static int share_of_cores(void) {
  cpu_set_t mine;
  CPU_ZERO(&mine);
  sched_getaffinity(0, sizeof mine, &mine);
  int users[CPU_SETSIZE];
  for (int core = 0; core < CPU_SETSIZE; core++) users[core] = CPU_ISSET(core, &mine);
  MPI_Comm node;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
  MPI_Allreduce(MPI_IN_PLACE, users, CPU_SETSIZE, MPI_INT, MPI_SUM, node);
  MPI_Comm_free(&node);
  double share = 1e-6; /* against rounding down a whole number */
  for (int core = 0; core < CPU_SETSIZE; core++)
    if (CPU_ISSET(core, &mine)) share += 1.0 / users[core];
  return share < 1 ? 1 : (int)share;
}

/* Whorl's threads call BLAS, so OpenBLAS's own pool would only take cores from them. Its OpenMP build has no
 * pool, and there the same call would limit our threads too. */
static void silence_openblas(void) {
  enum { OWN_POOL = 1 };
  int (*threading)(void) = (int (*)(void))dlsym(RTLD_DEFAULT, "openblas_get_parallel");
  void (*set_threads)(int) = (void (*)(int))dlsym(RTLD_DEFAULT, "openblas_set_num_threads");
  if (threading && set_threads && threading() == OWN_POOL) set_threads(1);
}

void cli_start_ranks(void) {
  prepare_single_rank();
  int provided;
  MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
  const int share = share_of_cores();
  /* With its own binding, OpenMP has already narrowed this thread to one place, and counted the places. */
  if (!getenv("OMP_NUM_THREADS") && omp_get_proc_bind() == omp_proc_bind_false) omp_set_num_threads(share);
  silence_openblas();
}

bool cli_is_root(void) {
  int started, rank = 0;
  MPI_Initialized(&started);
  if (started) MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  return rank == 0;
}
