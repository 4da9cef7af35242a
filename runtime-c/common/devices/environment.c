/* What the user and the job's launcher say about this process's devices. */
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "target.h"

/* Negative if it is not a count. */
static long count_in(const char *variable) {
  const char *text = getenv(variable);
  char *end;
  if (!text || !*text) return -1;
  const long count = strtol(text, &end, 10);
  return *end || count > INT_MAX ? -1 : count;
}

int tdp_devices_asked_for(void) {
  const tdp_call variable = {"TARGETDP_DEVICES", NULL, 0};
  const char *text = getenv(variable.name);
  if (!text || !*text || tdp_has_failed()) return 0;
  const long count = count_in(variable.name);
  if (count < 1 || count > TDP_MOST_DEVICES)
    tdp_fail(&variable, "'%s' is not a number from 1 to %d", text, TDP_MOST_DEVICES);
  return (int)count;
}

/* Slurm lists the tasks of all nodes, as in "4(x3),2". */
static long slurm_tasks_here(void) {
  char *next = getenv("SLURM_STEP_TASKS_PER_NODE");
  long node = count_in("SLURM_NODEID");
  while (next && *next) {
    const long tasks = strtol(next, &next, 10);
    node -= strncmp(next, "(x", 2) == 0 ? strtol(next + 2, &next, 10) : 1;
    if (node < 0) return tasks;
    if ((next = strchr(next, ','))) next++;
  }
  return -1;
}

static bool is_placement_off(void) {
  const tdp_call variable = {"TARGETDP_PLACEMENT", NULL, 0};
  const char *text = getenv(variable.name);
  if (!text || !*text || strcmp(text, "auto") == 0) return false;
  if (strcmp(text, "off") != 0 && !tdp_has_failed()) tdp_fail(&variable, "unknown value '%s'; use auto or off", text);
  return true;
}

tdp_node_share tdp_share_of_node(void) {
  /* Slurm comes last, since its variables reach the ranks of an mpirun inside a batch job. */
  static const struct {
    const char *rank, *ranks;
  } launchers[] = {{"OMPI_COMM_WORLD_LOCAL_RANK", "OMPI_COMM_WORLD_LOCAL_SIZE"},
                   {"MV2_COMM_WORLD_LOCAL_RANK", "MV2_COMM_WORLD_LOCAL_SIZE"},
                   {"MPI_LOCALRANKID", "MPI_LOCALNRANKS"},
                   {"PALS_LOCAL_RANKID", "PALS_LOCAL_SIZE"},
                   {"SLURM_LOCALID", NULL}};
  for (size_t i = 0; i < sizeof launchers / sizeof *launchers && !is_placement_off(); i++) {
    const long rank = count_in(launchers[i].rank);
    if (rank < 0) continue;
    const long ranks = launchers[i].ranks ? count_in(launchers[i].ranks) : slurm_tasks_here();
    return (tdp_node_share){(int)rank, ranks > rank && ranks <= INT_MAX ? (int)ranks : 1, launchers[i].rank};
  }
  return (tdp_node_share){0, 1, NULL};
}
